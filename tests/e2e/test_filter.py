"""`junkd filter`, alone and under procmail and maildrop."""

import signal
import subprocess

import pytest

from rigs.junkd import BINARY, Junkd, environment
from rigs.machine import PATIENCE
from rigs.made_up_mail import crlf, write_maildir
from rigs.samples import (FIXED_PRIOR, assert_scored_as, assert_tagged, awkward, forged, signed, verifies,
                          with_attachment)
from rigs.snippets import snippet
from rigs.unpacked import environment_for, unpack


@pytest.mark.parametrize("running", [True, False], ids=["through the daemon", "without one"])
def test_only_the_two_headers_are_added(trained, mail, running):
    trained.configure(prior=FIXED_PRIOR)
    if running:
        trained.start()
    for message in signed(awkward(mail.spam())), crlf(signed(mail.spam())):
        result = trained.run("filter", stdin=message)
        assert result.stdout.split(b"\n", 2)[2] == message and result.stderr == b""
        assert_tagged(result.stdout, "YES")
        assert_scored_as(result.stdout, trained, message)
        assert verifies(result.stdout)
    assert_tagged(trained.run("filter", stdin=forged(mail.ham(), "YES")).stdout, "NO")


def test_a_message_larger_than_what_is_held_is_tagged_and_whole(daemon, mail):
    message = with_attachment(mail.spam(), 70 << 20)
    flag, _, rest = daemon.run("filter", stdin=message).stdout.split(b"\n", 2)
    assert flag == b"X-Spam-Flag: YES" and rest == message


def test_a_users_own_lessons_apply(daemon, mail):
    daemon.learn("spam", mail.novel("spam"), user="bob")
    message = mail.novel("ham")
    daemon.learn("spam", message, user="alice")
    assert_tagged(daemon.run("filter", "--user", "alice", stdin=message).stdout, "YES")
    assert_tagged(daemon.run("filter", "--user", "bob", stdin=message).stdout, "NO")


def assert_passes_whole(junkd, message, *flags):
    result = junkd.run("filter", *flags, stdin=message)
    assert result.stdout == message
    assert b"untagged" in result.stderr


def test_bad_settings_let_the_message_pass(trained, mail):
    trained.configure(treshold=0.5)
    assert_passes_whole(trained, awkward(mail.spam()))
    trained.config.unlink()
    assert_passes_whole(trained, mail.spam())


def test_a_damaged_state_lets_the_message_pass(trained, mail):
    for file in trained.state.iterdir():
        if file.is_file():
            file.write_bytes(b"damaged" * 1000)
    assert_passes_whole(trained, mail.spam())


@pytest.mark.slow
def test_a_daemon_that_hangs_lets_the_message_pass(daemon, mail):
    daemon.signal(signal.SIGSTOP)
    try:
        assert_passes_whole(daemon, mail.spam())
    finally:
        daemon.signal(signal.SIGCONT)


def test_output_that_cannot_be_written_is_a_temporary_failure(scratch, mail):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([BINARY, "filter", *Junkd(scratch).flags], input=mail.ham(), stdout=full,
                                stderr=subprocess.PIPE, env=environment(), timeout=PATIENCE)
    assert result.returncode == 75 and b"No space left" in result.stderr


@pytest.mark.parametrize("program", ["procmail", pytest.param("maildrop", marks=pytest.mark.slow)])
def test_the_shipped_recipe_files_spam_and_survives_a_missing_junkd(daemon, scratch, mail, program):
    inbox, junk = write_maildir(scratch / "Maildir", []), write_maildir(scratch / "Maildir/.Junk", [])
    recipe = scratch / "recipe"
    shipped = snippet({"procmail": "procmail/procmailrc", "maildrop": "maildrop/mailfilter"}[program], daemon)
    recipe.write_text(f'HOME="{scratch}"\nDEFAULT="{inbox}/"\n{shipped}')
    recipe.chmod(0o600)
    command = ["procmail", "-m", recipe] if program == "procmail" else ["maildrop", recipe]
    env = environment(environment_for(unpack("maildrop")) if program == "maildrop" else {})

    def deliver(message, folder):
        subprocess.run(command, input=message, check=True, env=env, cwd=scratch, timeout=PATIENCE)
        [path] = (folder / "new").iterdir()
        delivered = path.read_bytes()
        path.unlink()
        return delivered

    assert_tagged(deliver(forged(mail.spam(), "NO"), junk), "YES")
    assert_tagged(deliver(forged(mail.ham(), "YES"), inbox), "NO")
    (scratch / "junkd").unlink()
    message = mail.ham()
    assert deliver(message, inbox).rstrip() == message.rstrip()


def test_the_opensmtpd_filter_also_outlasts_bad_settings(scratch):
    data = b"filter|0.7|1.5|smtp-in|data-line|s|t|"
    dialogue = b"config|ready\n%bTo: a\n%b.\n" % (data, data)
    result = Junkd(scratch, treshold=0.5).run("opensmtpd", stdin=dialogue)
    assert b"|X-Junkd: error" in result.stdout
    assert result.stdout.endswith(b"filter-dataline|s|t|To: a\nfilter-dataline|s|t|.\n")
    assert b"treshold" in result.stderr

"""junkd as an admin gets it: from the .deb, or from a clone, with the real paths, account and port."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from rigs.dovecot import Dovecot
from rigs.junkd import BINARY
from rigs.machine import PATIENCE, REPOSITORY, accepts, private_network, wait_for
from rigs.made_up_mail import header_values, write_maildir
from rigs.overlay import Overlay
from rigs.postfix import Postfix
from rigs.systemd import build_package

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

MILTER = "inet:127.0.0.1:8895"
AS_JUNKD = "exec setpriv --reuid junkd --regid junkd --clear-groups"


@pytest.fixture(scope="module")
def deb(module_scratch):
    return build_package(module_scratch)


@pytest.fixture
def machine(scratch):
    with private_network(), Overlay(scratch) as overlay:
        yield overlay


@pytest.fixture
def home(scratch, mail):
    write_maildir(scratch / "home" / "Maildir", (mail.ham() for _ in range(150)))
    write_maildir(scratch / "home" / "Maildir" / ".Junk", (mail.spam() for _ in range(150)))
    return scratch / "home"


@contextmanager
def serving(process, patience=PATIENCE):
    try:
        wait_for(lambda: process.poll() is not None or accepts(MILTER), "junkd to start", patience)
        assert process.poll() is None
        yield
    finally:
        process.terminate()
        code = process.wait(PATIENCE)
    assert code == 0


def assert_filters(postfix, mail):
    assert header_values(postfix.deliver(mail.spam()), "X-Spam-Flag") == ["YES"]
    assert header_values(postfix.deliver(mail.ham()), "X-Spam-Flag") == ["NO"]


def readme_steps():
    first_screen = (REPOSITORY / "README.md").read_text().split("\n## ")[1]
    return re.findall(r"(?m)^    (\./dev run|build/junkd train.*|postconf.*)", first_screen)


def test_the_readme_leads_from_an_empty_junkd_and_a_lived_in_dovecot_to_tagged_mail(machine, scratch, mail):
    (scratch / "build").mkdir()
    shutil.copy(BINARY, scratch / "build" / "junkd")  # the test of a clone covers how `./dev run` builds it
    _, train, point_postfix = readme_steps()
    users = [f"{name}@example.test" for name in ("ann", "bob", "cid")]
    with (Dovecot(scratch, users=users, driver="mdbox", features=["lz4"]) as dovecot,
          Postfix(scratch, lmtp_port=dovecot.lmtp_port) as postfix,
          serving(machine.start(f"exec {scratch}/build/junkd serve"))):
        for user in users:
            with dovecot.login(user) as mailbox:
                mailbox.live_in(mail, 25)
        machine.run(f"ln -sf {dovecot.config} /etc/dovecot/dovecot.conf; cd {scratch}; {train}")
        machine.run(f"export MAIL_CONFIG={postfix.etc}; {point_postfix}")
        status = json.loads(machine.run(f"{scratch}/build/junkd status --json"))
        assert (status["spam_lessons"], status["ham_lessons"]) == (75, 225)

        for message, flag in (mail.spam(), "YES"), (mail.ham(), "NO"):
            postfix.send(message, users[:1])
            query = "header", "Message-ID", header_values(message, "Message-ID")[0]
            found = wait_for(lambda: dovecot.doveadm("fetch", "-u", users[0], "hdr.x-spam-flag", *query),
                             "the delivery")
            assert found.split() == ["hdr.x-spam-flag:", flag]


def test_the_package_trains_filters_and_keeps_the_model_when_removed(deb, machine, scratch, home, mail):
    machine.run(f"dpkg -i {deb}")
    machine.run("test -L /etc/systemd/system/sockets.target.wants/junkd.socket")
    machine.run("systemd-analyze verify --recursive-errors=no /usr/lib/systemd/system/junkd*")
    machine.run("test ! -e /etc/systemd/system/timers.target.wants/junkd-train.timer")
    machine.run(f"junkd train --mailboxes {home}")
    assert machine.run("find /var/lib/junkd ! -user junkd") == ""

    command = machine.run("sed -n 's/^ExecStart=//p' /usr/lib/systemd/system/junkd.service")
    with serving(machine.start(f"umask 077; {AS_JUNKD} {command}")), Postfix(scratch, MILTER) as postfix:
        assert_filters(postfix, mail)
        machine.run("id vmail || useradd vmail")
        machine.run("setpriv --reuid vmail --regid vmail --clear-groups env -i "
                    "/usr/share/junkd/dovecot/bin/junkd-learn spam ann@example.test", stdin=mail.spam())

    machine.run(f"echo 'threshold = 0.95' >>/etc/junkd/junkd.toml; dpkg -i {deb}")
    assert "threshold = 0.95" in machine.run("junkd settings")
    machine.run(f"dpkg --purge junkd; test ! -e /usr/bin/junkd; dpkg -i {deb}")
    assert json.loads(machine.run("junkd status --json"))["spam_lessons"] == 151


def test_the_manual_and_the_completion_know_every_command_and_flag(deb, machine):
    def complete(*words):
        line = " ".join(f"'{word}'" for word in ("junkd", *words))
        return machine.run(f"""source /usr/share/bash-completion/completions/junkd
                               COMP_WORDS=({line}) COMP_CWORD={len(words)}
                               _junkd junkd "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
                               echo "${{COMPREPLY[@]}}" """).split()

    machine.run(f"dpkg --path-include='/usr/share/man/*' -i {deb}")
    manual = machine.run("MANWIDTH=1000 man --warnings junkd 2>&1")
    assert "warning" not in manual
    assert complete("learn", "sp") == ["spam"]
    assert complete("serve", "--mil") == ["--milter"]
    commands = complete("")
    assert {"serve", "train", "learn", "classify", "doctor"} <= set(commands)
    for command in commands:
        assert f"junkd {command}" in manual
        assert [flag for flag in complete(command, "--") if flag not in manual] == []


def test_a_clone_runs_trains_and_filters_by_the_steps_in_the_readme(machine, scratch, home, mail):
    clone, output = scratch / "clone", scratch / "output"
    subprocess.run(["git", "clone", "--quiet", f"file://{REPOSITORY}", clone], check=True)
    # With the flags of the build under test, the compiler's cache saves a second full build.
    flags = re.findall(r"^JUNKD_WERROR.*", (BINARY.parent / "CMakeCache.txt").read_text(), re.MULTILINE)
    machine.run(f"cmake -S {clone} -B {clone}/build -G Ninja -D{flags[0]}")

    run, train, point_postfix = readme_steps()
    with serving(machine.start(f"cd {clone}; exec {run} >{output}"), 1800), Postfix(scratch) as postfix:
        machine.run(f"cd {clone}; {train.replace(' dovecot ', f' {home} ')}")
        machine.run(f"export MAIL_CONFIG={postfix.etc}; {point_postfix}")
        assert_filters(postfix, mail)

        # What `./dev run` prints says the same as the README.
        printed = [line.strip() for line in output.read_text().splitlines() if line.startswith("    ")]
        machine.run(f"HOME={home}; {printed[0]}")
        in_force = postfix.command("postconf", "smtpd_milters", "milter_default_action")
        assert printed[1:] == in_force.splitlines()

    machine.run(f"cmake --install {clone}/build; rm -r {clone}; systemd-sysusers junkd.conf")
    machine.run("systemd-analyze verify --recursive-errors=no /usr/local/lib/systemd/system/junkd*")
    machine.run("/usr/local/share/junkd/dovecot/bin/junkd-learn spam ann", stdin=mail.spam())
    machine.run("test -e /etc/junkd/junkd.toml")
    assert json.loads(machine.run("junkd status --json"))["spam_lessons"] == 151

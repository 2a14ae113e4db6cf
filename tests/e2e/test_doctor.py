"""`junkd doctor` on a real Postfix and Dovecot: content when all is right, with a cure for each mistake."""

import os
import re
import shutil
import tomllib
from dataclasses import dataclass

import pytest

from rigs.clock import clock_ahead
from rigs.dovecot import MAIL_ACCOUNT, Dovecot
from rigs.junkd import Daemon
from rigs.machine import port_of
from rigs.made_up_mail import header_values, write_maildir
from rigs.milter_client import MilterClient
from rigs.postfix import Postfix


@dataclass
class Site:
    junkd: Daemon
    postfix: Postfix
    dovecot: Dovecot

    def postconf(self, *arguments):
        self.postfix.command("postconf", *arguments)
        # postconf waits for a file that is only seconds old to settle.
        for file in self.postfix.etc.iterdir():
            os.utime(file, (1e9, 1e9))

    def findings(self, kind, subject="", env={}):
        """Each with its cure."""
        result = self.junkd.run("doctor", "--dovecot-config", self.dovecot.config, check=False,
                                env={"MAIL_CONFIG": str(self.postfix.etc)} | env)
        report = result.stdout.decode()
        assert result.returncode == (os.EX_CONFIG if "MISTAKE" in report else os.EX_OK), result
        return re.findall(rf"^{kind} .*{subject}.*(?:\n +cure: .+)?", report, re.MULTILINE)

    def mistakes(self):
        found = self.findings("MISTAKE")
        assert all("cure: " in mistake for mistake in found)
        return found

    def expect(self, *texts):
        mistake, = self.mistakes()
        for text in texts:
            assert str(text) in mistake


@pytest.fixture
def site(scratch, trained):
    trained.configure(mail_accounts=[MAIL_ACCOUNT])
    postfix = Postfix(scratch, trained.milter, milter_default_action="accept")
    return Site(trained.start(), postfix, Dovecot(scratch, trained))


def test_a_right_set_up_has_no_mistake_in_any_spelling(site):
    assert site.mistakes() == []
    port = port_of(site.junkd.milter)
    site.postconf("-e", "milter_default_action=tempfail", f"junkd_milter=inet:localhost:{port}",
                  "smtpd_milters=unix:dkim/dkim.sock, { $junkd_milter, default_action = accept }")
    assert site.mistakes() == []


def test_postfix_not_pointing_at_junkd(site):
    port = port_of(site.junkd.milter)
    for wrong in "", f"inet:127.0.0.1:{port + 1}", f"inet:127.0.0.2:{port}", f"inet:{port}@127.0.0.1":
        site.postconf("-e", f"smtpd_milters={wrong}")
        site.expect("does not pass mail to junkd", f"add {site.junkd.milter} to smtpd_milters")


@pytest.mark.parametrize("override, text", [("smtpd_milters=", "does not pass mail"),
                                            ("receive_override_options=no_milters", "skips all milters"),
                                            ("smtpd_proxy_filter=127.0.0.1:10025", "hides the mail")])
def test_master_cf_overriding_main_cf(site, override, text):
    site.postconf("-P", f"127.0.0.1:{site.postfix.port}/inet/{override}")
    site.expect(text)


def test_a_missing_default_action(site):
    site.postconf("-X", "milter_default_action")
    site.expect("milter_default_action=accept")


def test_the_cures_for_the_chroot_and_the_socket_make_mail_flow(site, scratch, mail):
    def listen_at(path, **settings):
        path.parent.mkdir(exist_ok=True)
        site.junkd.configure(milter=f"unix:{path}", **settings)
        site.junkd.restart()
        site.postconf("-e", f"smtpd_milters=unix:{path}")

    listen_at(scratch / "milter.sock", socket_group="postfix")
    assert site.mistakes() == []
    site.postconf("-F", "*/inet/chroot=y")
    inside = site.postfix.queue / "junkd" / "milter.sock"
    site.expect("chroot", inside)

    listen_at(inside, socket_group=None)
    assert "add unix:junkd/milter.sock" in site.mistakes()[0]
    site.postconf("-e", "smtpd_milters=unix:junkd/milter.sock")
    site.expect("may not write", 'socket_group = "postfix"')

    site.junkd.configure(socket_group="postfix")
    site.junkd.restart()
    inside.parent.chmod(0o700)
    site.expect(f"chmod o+x {inside.parent}")
    inside.parent.chmod(0o701)
    assert site.mistakes() == []
    with site.postfix:
        assert header_values(site.postfix.deliver(mail.spam()), "X-Spam-Flag") == ["YES"]


def test_sieve_not_wired(site):
    site.dovecot.wiring.write_text("")
    filing, learning = site.mistakes()
    assert "X-Spam-Flag" in filing and "imap_sieve" in learning and "95-junkd.conf" in learning


def test_a_feedback_script_that_cannot_run(site):
    script = site.dovecot.share / "dovecot" / "bin" / "junkd-learn"
    script.chmod(0o644)
    site.expect(script)


def test_a_mail_account_that_may_not_teach_or_connect(site):
    site.junkd.state.chmod(0o700)
    site.expect(f"chmod o+x {site.junkd.state}")
    site.junkd.state.chmod(0o711)
    site.junkd.configure(mail_accounts=None)
    site.junkd.restart()
    site.expect(f'mail_accounts = ["{MAIL_ACCOUNT}"]')


def test_followed_maildirs_replace_sieve(site, scratch):
    site.dovecot.wiring.write_text("")
    site.junkd.configure(follow_maildirs=[scratch / "homes" / "*" / "Maildir"])
    site.junkd.restart()
    site.expect("matches no Maildir")
    write_maildir(scratch / "homes" / "ann" / "Maildir", [])
    assert site.mistakes() == []


def test_feedback_that_never_arrives(site, mail):
    message = mail.ham()
    with MilterClient(site.junkd.milter) as client:
        for _ in range(1000):
            client.scan(message)
    site.expect("feedback has never arrived")
    site.junkd.learn("spam", mail.spam(), user="ann")
    assert site.mistakes() == []


def test_no_daemon_and_no_model(site):
    site.junkd.stop()
    site.expect("no daemon runs")
    shutil.rmtree(site.junkd.state)
    site.junkd.start()
    site.expect("not ready", "junkd train")


def test_a_database_that_others_own_or_can_read(site):
    database = site.junkd.state / "junkd.db"
    database.chmod(0o644)
    site.expect(f"chmod 600 {database}")
    database.chmod(0o600)
    shutil.chown(database, "nobody")
    site.expect(f"chown root {database}")


def test_alias_tables_that_junkd_does_not_know(site, scratch):
    known, virtual, aliases, faulty = (scratch / name for name in ("known", "virtual", "aliases", "faulty"))
    for file in known, virtual, aliases:
        file.write_text("info@example.test ann@example.test\n")
    faulty.write_text("info@example.test\n")
    site.junkd.configure(alias_files=[known])
    site.junkd.restart()
    site.postconf("-e", f"virtual_alias_maps=hash:{scratch}/./known, proxy:lmdb:{virtual}",
                  f"alias_maps=hash:{aliases} nis:mail.aliases")
    assert [str(virtual) in note for note in site.findings("note", "alias")] == [True]

    site.postconf("-e", "mydestination=localhost")
    cure, = set(re.findall("cure: set (.*) and reload", "\n".join(site.findings("note", "alias"))))
    assert tomllib.loads(cure) == {"alias_files": [str(known), str(virtual), str(aliases)]}
    site.junkd.configure(**tomllib.loads(cure))
    site.junkd.restart()
    assert site.findings("note", "alias") == []

    # Neither may go into alias_files, where it would keep the daemon from starting.
    site.postconf("-e", f"virtual_alias_maps=hash:{faulty} mysql:/etc/postfix/aliases.cf")
    first, second = site.findings("note", "alias")
    assert "needs a target" in first and "mysql:" in second and "alias_files = " not in first + second
    assert site.mistakes() == []


@pytest.mark.unsanitized
def test_whether_anything_keeps_learning_from_mailboxes(site, scratch, mail):
    note, = site.findings("note", "from mailboxes")
    assert "cure: systemctl enable --now junkd-train.timer" in note

    maildir = write_maildir(scratch / "ann", [])
    write_maildir(maildir / ".Junk", [mail.spam()])
    site.junkd.run("train", "--mailboxes", maildir)
    assert site.findings("ok", "from mailboxes 0 hours ago") and not site.findings("note", "from mailboxes")
    assert site.findings("note", "from mailboxes for 9 days", clock_ahead(9))

    site.junkd.configure(follow_maildirs=[maildir])
    site.junkd.restart()
    assert site.findings("ok", "follow_maildirs keeps learning", clock_ahead(9))

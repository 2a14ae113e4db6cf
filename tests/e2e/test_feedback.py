"""Feedback through Postfix and Dovecot, wired by the files in config/ as they are shipped."""

import smtplib
from collections.abc import Iterator
from dataclasses import dataclass
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import default

import pytest

from rigs.dovecot import MAIL_ACCOUNT, PASSWORD, Dovecot, Mailbox
from rigs.junkd import Daemon
from rigs.lessons import lesson_counts
from rigs.machine import wait_for
from rigs.made_up_mail import crlf
from rigs.postfix import Postfix


@dataclass
class Site:
    junkd: Daemon
    dovecot: Dovecot
    postfix: Postfix
    ann: Mailbox

    def deliver(self, message, to=("ann@example.test",), reader=None):
        """Returns the folder in which it lands."""
        self.postfix.send(message, to)
        return (reader or self.ann).folder_of(message)


@pytest.fixture
def site(scratch, trained) -> Iterator[Site]:
    aliases = scratch / "virtual"
    aliases.write_text("sales@example.test ann@example.test\nann+shop@example.test ann@example.test\n")
    trained.configure(mail_accounts=[MAIL_ACCOUNT], alias_files=[aliases])
    with Dovecot(scratch, trained) as dovecot:
        forwarding = dovecot.share / "forwarding"
        postfix = Postfix(scratch, trained.milter, dovecot.lmtp_port,
                          snippet=(forwarding / "main.cf").read_text(),
                          milter_default_action="accept", virtual_alias_maps=f"texthash:{aliases}",
                          smtpd_sasl_auth_enable="yes", smtpd_sasl_type="dovecot",
                          smtpd_sasl_path=dovecot.folder / "sasl")
        with (postfix.etc / "master.cf").open("a") as services:
            services.write((forwarding / "master.cf").read_text().replace("=junkd", f"={MAIL_ACCOUNT}"))
        trained.start()
        with postfix, dovecot.login("ann@example.test") as ann:
            yield Site(trained, dovecot, postfix, ann)
        assert "Error" not in dovecot.log()


def test_a_missed_spam_is_reported_and_its_near_copy_lands_in_junk(site, mail):
    missed = mail.novel(like="ham")
    assert site.deliver(missed) == "INBOX"
    site.ann.move(missed, "INBOX", "Junk")
    assert site.deliver(mail.near_copy(missed)) == "Junk"
    assert site.deliver(mail.ham()) == "INBOX"


def test_good_mail_is_rescued_and_its_near_copy_lands_in_the_inbox(site, mail):
    wanted = mail.novel(like="spam")
    assert site.deliver(wanted) == "Junk"
    site.ann.move(wanted, "Junk", "INBOX")
    assert site.deliver(mail.near_copy(wanted)) == "INBOX"
    assert site.deliver(mail.spam()) == "Junk"


def test_filing_and_deleting_teach_nothing(site, mail):
    before = lesson_counts(site.junkd)
    for trash in "Trash", "Deleted Items", "Trash.Old", "Gel&APY-schte Elemente", "Bin", None:
        spam = mail.spam()
        assert site.deliver(spam) == "Junk"
        if trash:
            site.ann.move(spam, "Junk", trash)
        else:
            site.ann.expunge(spam, "Junk")
        assert lesson_counts(site.junkd) == before, trash


def test_copies_uploads_and_changes_of_mind_teach(site, mail):
    spam, ham = lesson_counts(site.junkd)
    uploaded, copied = mail.spam(), mail.novel(like="ham")
    site.ann.append(uploaded, "Junk")
    assert lesson_counts(site.junkd) == (spam + 1, ham)
    site.ann.move(uploaded, "Junk", "Archive")
    assert lesson_counts(site.junkd) == (spam, ham + 1)
    site.ann.move(uploaded, "Archive", "Spam")
    assert lesson_counts(site.junkd) == (spam + 1, ham)

    site.deliver(copied)
    site.ann.move(copied, "INBOX", "Junk", command="COPY")
    site.ann.move(copied, "INBOX", "Junk")
    assert lesson_counts(site.junkd) == (spam + 2, ham)


def test_a_delivered_copy_is_the_same_message_as_the_one_sent(site, mail):
    before = lesson_counts(site.junkd)
    message = mail.novel(like="ham")
    site.deliver(message)
    site.ann.move(message, "INBOX", "Junk")
    assert lesson_counts(site.junkd) != before
    site.junkd.learn("forget", message, user="ann@example.test")
    assert lesson_counts(site.junkd) == before


def test_a_lesson_follows_the_user_to_all_addresses_and_spares_the_others(site, mail):
    newsletter = mail.novel(like="ham")
    site.deliver(newsletter)
    site.ann.move(newsletter, "INBOX", "Junk")
    for address in "ANN@Example.Test", "ann+shop@example.test", "sales@example.test":
        assert site.deliver(mail.near_copy(newsletter), [address]) == "Junk", address

    with site.dovecot.login("bob@example.test") as bob:
        assert site.deliver(mail.near_copy(newsletter), ["bob@example.test"], bob) == "INBOX"
        both = ["ann@example.test", "bob@example.test"]
        assert site.deliver(mail.near_copy(newsletter), both, bob) == "INBOX"


def test_feedback_while_the_daemon_is_down_is_applied_at_its_start(site, mail):
    spam, ham = lesson_counts(site.junkd)
    missed, regretted = mail.novel(like="ham"), mail.novel(like="ham")
    site.junkd.stop()
    for message in missed, regretted:
        assert site.deliver(message) == "INBOX"
        site.ann.move(message, "INBOX", "Junk")
    site.ann.move(regretted, "Junk", "INBOX")
    spool = site.junkd.state / "spool"
    assert any(spool.iterdir())

    site.junkd.start()
    wait_for(lambda: not any(spool.iterdir()), "the spool to empty")
    assert lesson_counts(site.junkd) == (spam + 1, ham + 1)
    assert site.deliver(mail.near_copy(missed)) == "Junk"


def report(site, message, address, login=None):
    forward = EmailMessage()
    forward["From"], forward["To"], forward["Subject"] = "ann@example.test", address, "Fwd: see attachment"
    forward.set_content("This one is filed wrongly.\n")
    forward.add_attachment(message_from_bytes(message, policy=default))
    with site.postfix.smtp() as client:
        if login:
            client.login(login, PASSWORD)
        client.sendmail("ann@example.test", [address], crlf(forward.as_bytes()))


@pytest.mark.parametrize("label, looks_like, folder", [("spam", "ham", "Junk"), ("ham", "spam", "INBOX")])
def test_a_user_who_logs_in_teaches_by_forwarding(site, mail, label, looks_like, folder):
    before = lesson_counts(site.junkd)
    mistake = mail.novel(like=looks_like)
    report(site, mistake, f"{label}@junkd.invalid", login="ann@example.test")
    wait_for(lambda: lesson_counts(site.junkd) != before, "the lesson")
    assert sum(lesson_counts(site.junkd)) == sum(before) + 1
    assert site.deliver(mail.near_copy(mistake)) == folder


def test_forwarding_without_a_login_teaches_nothing(site, mail):
    before = lesson_counts(site.junkd)
    report(site, mail.spam(), "ham@junkd.invalid")
    wait_for(lambda: "only from a user who has logged in" in site.postfix.log(), "the refusal")

    outside_mynetworks = ("127.0.0.2", 0)
    with smtplib.SMTP("127.0.0.1", site.postfix.port, "client.example", 60, outside_mynetworks) as stranger:
        with pytest.raises(smtplib.SMTPRecipientsRefused):
            stranger.sendmail("ann@example.test", ["ham@junkd.invalid"], crlf(mail.spam()))
    assert lesson_counts(site.junkd) == before

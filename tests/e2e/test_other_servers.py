"""Exim, Sendmail and OpenSMTPD, each with its snippet as shipped."""

import smtplib

import pytest

from rigs.lessons import lesson_counts, wait_for_first_look
from rigs.machine import private_network, wait_for
from rigs.made_up_mail import RECIPIENT, crlf, header_values, write_maildir
from rigs.mail_server import SENDER
from rigs.other_servers import FIRST_ACCOUNT, Exim, OpenSmtpd, Sendmail
from rigs.samples import (FIXED_PRIOR, assert_scored_as, assert_tagged, awkward, forged, signed, verifies,
                          with_attachment)
from rigs.snippets import snippet

pytestmark = pytest.mark.slow

SNIPPETS = {Exim: "exim/data-acl.conf", Sendmail: "sendmail/junkd.m4", OpenSmtpd: "opensmtpd/smtpd.conf"}


def through(*kinds):
    return pytest.mark.parametrize("server", kinds, indirect=True, ids=lambda kind: kind.__name__)


@pytest.fixture
def server(request, scratch, trained):
    """The test starts junkd."""
    trained.configure(milter=None, spamd="inet:127.0.0.1:783", prior=FIXED_PRIOR,
                      scan_accounts=[str(FIRST_ACCOUNT)])
    unpacked = request.param(scratch, snippet(SNIPPETS[request.param], trained))
    with private_network(), unpacked:
        yield unpacked


@through(Exim, Sendmail, OpenSmtpd)
def test_mail_is_tagged_once_and_scores_as_its_delivered_copy(server, trained, mail):
    trained.start()
    for message, claim, flag in ((mail.spam(), "NO", "YES"), (awkward(mail.ham()), "YES", "NO"),
                                 (with_attachment(mail.spam(), 3_000_000), "NO", "YES")):
        delivered = server.deliver(forged(message, claim))
        assert_tagged(delivered, flag)
        assert_scored_as(delivered, trained, message)


@through(Exim, Sendmail, OpenSmtpd)
def test_a_signed_message_still_verifies(server, trained, mail):
    trained.start()
    delivered = server.deliver(signed(awkward(mail.spam())))
    assert header_values(delivered, "X-Spam-Flag") == ["YES"]
    assert verifies(delivered)


@through(Exim, Sendmail, OpenSmtpd)
def test_mail_flows_while_junkd_is_down_and_is_tagged_again_after(server, trained, mail):
    for _ in range(2):
        assert "YES" not in header_values(server.deliver(mail.spam()), "X-Spam-Flag")
        trained.start()
        assert header_values(server.deliver(mail.spam()), "X-Spam-Flag") == ["YES"]
        trained.kill()


@through(Exim, Sendmail, OpenSmtpd)
def test_a_sole_recipient_gets_their_personal_lessons(server, trained, mail):
    trained.start()
    trained.learn("spam", mail.novel("spam"), user="bob@example.test")
    message = mail.novel("ham")
    trained.learn("spam", message, user=RECIPIENT)
    assert header_values(server.deliver(message), "X-Spam-Flag") == ["YES"]
    assert header_values(server.deliver(message, "bob@example.test"), "X-Spam-Flag") == ["NO"]


@through(Sendmail, OpenSmtpd)
def test_one_session_has_spam_rejected_and_good_mail_delivered(server, trained, mail):
    trained.configure(reject_threshold=0.9)
    trained.start()
    with server.smtp() as client:
        for _ in range(2):
            with pytest.raises(smtplib.SMTPDataError, match="550.*rejected as spam"):
                client.sendmail(SENDER, [RECIPIENT], crlf(mail.spam()))
            client.sendmail(SENDER, [RECIPIENT], crlf(mail.ham()))
            assert_tagged(server.next_delivery().read_bytes(), "NO")


@through(Sendmail, OpenSmtpd)
def test_the_subject_tag(server, trained, mail):
    trained.configure(subject_tag="[SPAM]")
    trained.start()
    message = mail.spam()
    [subject] = header_values(message, "Subject")
    assert header_values(server.deliver(message), "Subject") == [f"[SPAM] {subject}"]


@through(OpenSmtpd)
def test_opensmtpd_loses_nothing_of_long_lines(server, trained, mail):
    trained.start()
    text = " ".join(mail.word() for _ in range(1000)).encode()
    body = b"".join(lead + text[:size] + b"\n" for lead in (b"", b".") for size in (*range(1994, 2000), 9000))
    message = b"Subject: Long\nDate: Mon, 5 Jan 2026 10:00:00 +0000\nMessage-ID: <1@a.example>\n\n" + body
    delivered = server.deliver(message)
    assert delivered.replace(b"\n ", b"").endswith(body)
    assert b"\n" + text[:1997] + b"\n" in delivered
    assert_scored_as(delivered, trained, message)


@through(Exim)
def test_exim_reads_the_points_and_the_explanation(server, trained, mail):
    trained.start()
    for message, claim, flag in (mail.spam(), "NO", "YES"), (awkward(mail.ham()), "YES", "NO"):
        delivered = server.deliver(forged(message, claim))
        assert header_values(delivered, "X-Spam-Flag") == [flag] and b"forged" not in delivered
        assert (float(header_values(delivered, "X-Spam-Score")[0]) >= 5) == (flag == "YES")
        log_odds = trained.classify(message)["log_odds"]
        assert f"{log_odds:+.3f}  in all" in header_values(delivered, "X-Spam-Report")[0]
        assert trained.classify(delivered)["log_odds"] == log_odds


@through(Exim)
def test_exim_gets_a_report_that_is_fit_for_a_header(server, trained, mail):
    trained.start()
    message = "Subject: Prize\nContent-Type: text/plain; charset=utf-8\n\nВыигрыш ждёт 当選\n".encode()
    trained.learn("spam", message)
    assert not trained.run("explain", stdin=message).stdout.isascii()
    [report] = header_values(server.deliver(message), "X-Spam-Report")
    assert report.isascii() and "<U+0448>" in report


@through(Exim)
def test_a_followed_maildir_does_not_learn_what_exim_has_tagged(server, trained, scratch, mail):
    junk = write_maildir(write_maildir(scratch / "ann", []) / ".Junk", [])
    trained.configure(follow_maildirs=[junk.parent])
    spam, ham = lesson_counts(trained.start())
    wait_for_first_look(trained)
    write_maildir(junk, [server.deliver(mail.spam()), server.deliver(mail.ham())])
    wait_for(lambda: lesson_counts(trained) != (spam, ham), "the lesson of the untagged message")
    trained.stop()
    assert lesson_counts(trained) == (spam + 1, ham)


@through(Exim)
def test_exim_leaves_authenticated_mail_unscored(server, trained, mail):
    trained.start()
    with server.smtp() as client:
        client.login("alice", "anything")
        client.sendmail(SENDER, [RECIPIENT], crlf(forged(mail.spam(), "YES")))
    assert header_values(server.next_delivery().read_bytes(), "X-Spam-Flag") == []


def test_exim_refuses_sure_spam_with_the_optional_snippet(scratch, trained, mail):
    trained.configure(milter=None, spamd="inet:127.0.0.1:783", threshold=0.5)
    exim = Exim(scratch, snippet("exim/data-acl.conf") + snippet("exim/reject-acl.conf"))
    with private_network(), exim:
        assert header_values(exim.deliver(mail.spam()), "X-Spam-Flag") == []
        trained.start()
        with pytest.raises(smtplib.SMTPDataError, match="550.*rejected as spam"):
            exim.send(mail.spam())
        assert header_values(exim.deliver(mail.ham()), "X-Spam-Flag") == ["NO"]

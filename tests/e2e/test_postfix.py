"""Mail through a real Postfix and junkd's milter."""

import shutil
import signal
import smtplib

import pytest

from rigs.junkd import Daemon
from rigs.machine import accepts, wait_for
from rigs.made_up_mail import RECIPIENT, crlf, header_values
from rigs.mail_server import SENDER
from rigs.postfix import Postfix
from rigs.samples import (FIXED_PRIOR, assert_scored_as, assert_tagged, awkward, forged, signed, verifies,
                          with_attachment)
from rigs.snippets import snippet


@pytest.fixture
def postfix(scratch, trained):
    """Defers mail if the milter fails, so that no failure goes unseen. The test starts junkd."""
    trained.configure(prior=FIXED_PRIOR)
    with Postfix(scratch, trained.milter, smtpd_authorized_xclient_hosts="127.0.0.1") as server:
        yield server


def test_the_shipped_snippet_tags_mail_and_passes_it_while_junkd_is_down(own_network, scratch, trained, mail):
    trained.configure(milter=None)
    trained.start()
    with Postfix(scratch, snippet=snippet("postfix/main.cf")) as postfix:
        assert_tagged(postfix.deliver(mail.spam()), "YES")
        assert_tagged(postfix.deliver(mail.ham()), "NO")
        trained.kill()
        assert header_values(postfix.deliver(mail.ham()), "X-Spam-Flag") == []


def test_a_chrooted_postfix_reaches_the_unix_socket_also_after_a_crash(scratch, trained, mail):
    postfix = Postfix(scratch, chroot=True, snippet=snippet("postfix/main-unix-socket.cf"))
    folder = postfix.queue / "junkd"
    folder.mkdir()
    shutil.chown(folder, group="postfix")
    folder.chmod(0o2750)
    trained.configure(milter=f"unix:{folder}/milter.sock")
    trained.start()
    with postfix:
        assert_tagged(postfix.deliver(mail.spam()), "YES")
        trained.kill()
        assert (folder / "milter.sock").exists()
        trained.start()
        assert_tagged(postfix.deliver(mail.ham()), "NO")


@pytest.mark.parametrize("version", [2, 3, 4, 6])
def test_every_protocol_version(scratch, trained, mail, version):
    trained.configure(prior=FIXED_PRIOR, subject_tag="[SPAM]")
    trained.start()
    message = mail.spam()
    with Postfix(scratch, trained.milter, milter_protocol=version) as postfix:
        delivered = postfix.deliver(forged(message, "NO"))
        assert_tagged(delivered, "YES")
        assert b"\nX-Spam-Flag: YES\n" in delivered
        assert b"\nSubject: [SPAM] " + header_values(message, "Subject")[0].encode() + b"\n" in delivered
        assert_scored_as(delivered, trained, message)


def test_a_message_scores_the_same_as_its_delivered_copy(postfix, trained, mail):
    trained.start()
    long_line = mail.novel("ham") + b" ".join(mail.word().encode() for _ in range(300)) + b"\n"
    for message in (mail.ham(), mail.spam(), awkward(mail.novel("spam")), long_line, b"Subject: no body\n",
                    with_attachment(mail.novel("spam"), 3_000_000)):
        assert_scored_as(postfix.deliver(message), trained, message)


def test_the_log_names_the_queue_id(postfix, trained, mail):
    trained.start()
    received = header_values(postfix.deliver(mail.ham()), "Received")[0]
    trained.wait_for_log(received.split(" id ")[1].split()[0])


def test_forged_headers_are_removed_however_many_and_however_large_the_mail(postfix, trained, mail):
    trained.start()
    assert_tagged(postfix.deliver(forged(mail.ham(), "YES")), "NO")
    assert_tagged(postfix.deliver(forged(with_attachment(mail.spam(), 25_000_000), "NO")), "YES")
    padding = b"".join(b"X-Pad: %b\nX-Spam-Flag: YES\n" % (b"x" * 900) for _ in range(1000))
    assert_tagged(postfix.deliver(padding + mail.ham()), "NO")


def test_authenticated_mail_loses_forged_headers_and_is_otherwise_left_alone(postfix, trained, mail):
    trained.configure(subject_tag="[SPAM]", reject_threshold=0.9)
    trained.start()
    with postfix.smtp() as client:
        client.ehlo()
        assert client.docmd("XCLIENT", "LOGIN=alice")[0] == 220
        client.ehlo()
        client.sendmail(SENDER, [RECIPIENT], crlf(forged(signed(awkward(mail.spam())), "YES")))
    delivered = postfix.next_delivery().read_bytes()
    assert header_values(delivered, "X-Spam-Flag") == header_values(delivered, "X-Junkd") == []
    assert verifies(delivered)


def test_a_signed_message_still_verifies(postfix, trained, mail):
    trained.start()
    delivered = postfix.deliver(signed(awkward(mail.spam())))
    assert_tagged(delivered, "YES")
    assert verifies(delivered)
    assert not verifies(delivered.replace(b"X-Tab:\t", b"X-Tab: \t"))


def test_one_session_carries_several_messages_and_abandoned_ones(postfix, trained, mail):
    trained.start()
    with postfix.smtp() as client:
        for message, flag in (mail.spam(), "YES"), (mail.ham(), "NO"), (mail.spam(), "YES"):
            client.ehlo()
            client.mail(SENDER)
            client.rcpt("bob@example.test")
            client.rset()
            client.sendmail(SENDER, [RECIPIENT], crlf(message))
            assert_tagged(postfix.next_delivery().read_bytes(), flag)


def test_spam_is_rejected_from_that_threshold(postfix, trained, mail):
    trained.configure(reject_threshold=0.9)
    trained.start()
    with pytest.raises(smtplib.SMTPDataError, match="550.*5.7.1 Message rejected as spam"):
        postfix.send(mail.spam())
    assert_tagged(postfix.deliver(mail.ham()), "NO")


def test_spam_is_held_from_the_quarantine_threshold(postfix, trained, mail):
    trained.configure(quarantine_threshold=0.9)
    trained.start()
    postfix.send(mail.spam())
    assert_tagged(postfix.deliver(mail.ham()), "NO")
    [held] = (postfix.queue / "hold").iterdir()
    assert "X-Spam-Flag: YES" in postfix.command("postcat", str(held))


def test_an_untrained_model_says_what_it_lacks_and_tags_nothing(scratch, mail):
    with Daemon(scratch, subject_tag="[SPAM]", reject_threshold=0.9) as junkd, \
            Postfix(scratch, junkd.milter) as postfix:
        delivered = postfix.deliver(mail.spam())
    assert_tagged(delivered, "NO")
    verdict, _, reason = header_values(delivered, "X-Junkd")[0].split("; ", 2)
    assert verdict == "not-ready" and "spam" in reason
    assert b"[SPAM]" not in delivered


@pytest.mark.concurrent
def test_stopping_waits_for_a_message_that_is_being_uploaded(postfix, trained, mail):
    trained.start()
    with postfix.smtp() as client:
        client.ehlo()
        client.mail(SENDER)
        client.rcpt(RECIPIENT)
        assert client.docmd("DATA")[0] == 354
        trained.signal(signal.SIGTERM)
        wait_for(lambda: not accepts(trained.milter), "junkd to stop accepting")
        client.send(crlf(mail.spam()) + b".\r\n")
        assert client.getreply()[0] == 250
    assert_tagged(postfix.next_delivery().read_bytes(), "YES")
    assert trained.wait() == 0


def test_in_a_trial_the_other_filters_headers_stay_and_do_not_sway_junkd(postfix, trained, mail):
    trained.configure(flag_header="X-Junkd-Flag")
    trained.start()
    message = mail.ham()
    theirs = b"X-Spam-Flag: YES\nX-Spam-Status: Yes, score=9.0\nX-Spam-Level: *********\n"
    delivered = postfix.deliver(theirs + b"X-Junkd-Flag: YES\n" + message)
    assert theirs in delivered
    assert header_values(delivered, "X-Junkd-Flag") == ["NO"]
    assert_scored_as(delivered, trained, message)

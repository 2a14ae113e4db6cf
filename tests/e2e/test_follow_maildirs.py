"""Learning from the Maildirs of a Dovecot that has no Sieve."""

import signal

import pytest

from rigs.dovecot import Dovecot
from rigs.lessons import lesson_counts, wait_for_first_look
from rigs.machine import wait_for
from rigs.made_up_mail import write_maildir
from rigs.milter_client import scan

pytestmark = pytest.mark.concurrent

TAG = b"X-Spam-Flag: YES\nX-Junkd: spam; p=0.9990\n"


@pytest.fixture
def ann(scratch, trained):
    with Dovecot(scratch) as dovecot, dovecot.login("ann@example.test") as mailbox:
        mailbox.imap.create("Junk")
        trained.configure(follow_maildirs=[dovecot.homes / "*" / "Maildir"])
        wait_for_first_look(trained.start())
        yield mailbox


def expect_lessons(junkd, counts):
    wait_for(lambda: lesson_counts(junkd) == counts, f"{counts} lessons")


def test_only_moves_that_correct_junkd_teach(trained, ann, mail):
    spam, ham = lesson_counts(trained)
    trashed, expunged = mail.spam(), mail.spam()
    wanted, missed = mail.novel(like="spam"), mail.novel(like="ham")
    for message in trashed, expunged, wanted:
        ann.append(TAG + message, "Junk")
    ann.append(missed, "INBOX")
    ann.move(missed, "INBOX", "Junk")
    expect_lessons(trained, (spam + 1, ham))
    assert scan(trained.milter, mail.near_copy(missed), ["ann@example.test"]).flag == "YES"
    assert scan(trained.milter, mail.near_copy(missed), ["bob@example.test"]).flag == "NO"

    ann.move(trashed, "Junk", "Trash")
    ann.expunge(expunged, "Junk")
    ann.move(wanted, "Junk", "INBOX")
    expect_lessons(trained, (spam + 1, ham + 1))
    assert scan(trained.milter, mail.near_copy(wanted), ["ann@example.test"]).flag == "NO"


def test_folders_count_as_they_do_for_sieve(trained, ann, mail):
    spam, ham = lesson_counts(trained)
    folders = "Éléments supprimés", "Elementos eliminados", "Корзина", "Bin", "Kosz", "Ruslafata", "Работа"
    tagged = [mail.spam() for _ in folders]
    for message in tagged:
        ann.append(TAG + message, "Junk")
    ann.append(mail.spam(), "Courrier indésirable")
    expect_lessons(trained, (spam + 1, ham))

    trained.stop()
    for message, folder in zip(tagged, folders):
        ann.move(message, "Junk", folder)
    ann.append(mail.spam(), "Junk")
    trained.start()
    wait_for(lambda: lesson_counts(trained)[0] == spam + 2, "the next look")
    assert lesson_counts(trained) == (spam + 2, ham + 1)


def test_moves_while_the_daemon_is_down_are_learnt(trained, ann, mail):
    spam, ham = lesson_counts(trained)
    regretted, missed = mail.novel(like="ham"), [mail.spam() for _ in range(40)]
    ann.append(regretted, "Junk")
    expect_lessons(trained, (spam + 1, ham))

    trained.stop()
    ann.move(regretted, "Junk", "Archive")
    for message in missed:
        ann.append(message, "Junk")
    expect_lessons(trained.start(), (spam + len(missed), ham + 1))


def test_a_reload_starts_following_and_a_wrong_pattern_is_logged(daemon, scratch, mail):
    spam, ham = lesson_counts(daemon)
    maildir = write_maildir(scratch / "mail" / "example.test" / "ann", [mail.novel(like="ham")])
    junk = write_maildir(maildir / ".Junk", [])
    daemon.configure(follow_maildirs=[scratch / "mail" / "*" / "*", scratch / "elsewhere" / "*"])
    daemon.signal(signal.SIGHUP)
    daemon.wait_for_log("elsewhere/* matches no folder")
    wait_for_first_look(daemon)

    file, = maildir.glob("cur/*")
    file.rename(junk / "cur" / file.name)
    expect_lessons(daemon, (spam + 1, ham))
    assert b"ann@example.test" in daemon.run("lessons").stdout

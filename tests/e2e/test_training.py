"""What `train` and `eval` take from sorted folders, and what `train` reports."""

import os
from pathlib import Path

from rigs.junkd import Daemon, Junkd
from rigs.made_up_mail import MailMaker, write_maildir

UNREAD = "unread where junkd put it"


def deliver(daemon: Daemon, file: Path, message: bytes) -> Path:
    file.write_bytes(daemon.run("filter", stdin=message).stdout)
    return file


def test_mail_that_nobody_has_looked_at_is_learnt_once_it_is_read(
        trained: Daemon, scratch: Path, mail: MailMaker) -> None:
    trained.configure(verdict_header="X-Trial")
    inbox = write_maildir(scratch / "inbox", [])
    new = deliver(trained.start(), inbox / "new/1", mail.ham())
    text = trained.run("train", "--ham", inbox).stdout.decode()
    assert "Learnt 0 spam and 0 ham.\n" in text and f"Skipped 1 ({UNREAD}" in text and str(new) in text
    new.rename(inbox / "cur/1:2,S")
    assert "Learnt 0 spam and 1 ham as batch" in trained.run("train", "--ham", inbox).stdout.decode()


def test_an_index_is_believed_whatever_the_flags(daemon: Daemon, scratch: Path, mail: MailMaker) -> None:
    new = deliver(daemon, write_maildir(scratch / "inbox", []) / "new/1", mail.ham())
    (scratch / "index").write_text(f"ham {new}\n")
    assert daemon.json("train", "--index", scratch / "index")["ham"] == 1


def test_eval_plays_what_train_learns_in_order_of_delivery(
        daemon: Daemon, scratch: Path, mail: MailMaker) -> None:
    def on(day: int, message: bytes) -> bytes:
        return b"Received: by mx.example.test; %d Dec 2026 10:00:00 +0100\n%b" % (day, message)

    inbox = write_maildir(scratch / "inbox", [on(day, mail.ham()) for day in (5, 1, 4)])
    junk = write_maildir(scratch / "junk", [on(day, mail.spam()) for day in (3, 2)])
    deliver(daemon, inbox / "new/1", mail.ham())
    played = daemon.run("eval", "--scores", "--ham", inbox, "--spam", junk)
    assert played.stdout.split()[::2] == [b"ham", b"spam", b"spam", b"ham", b"ham"]
    assert f"Skipped 1 ({UNREAD}" in played.stderr.decode()
    report = daemon.json("train", "--ham", inbox, "--spam", junk)
    assert (report["ham"], report["spam"]) == (3, 2)


def test_the_json_report_is_all_that_is_printed(scratch: Path, mail: MailMaker) -> None:
    junkd, inbox = Junkd(scratch), write_maildir(scratch / "inbox", [mail.ham(), mail.ham()])
    (inbox / os.fsdecode(b"cur/caf\xe9\n")).write_bytes(b"\xff\xd8\xff\xe0")
    report = junkd.json("train", "--ham", inbox)
    assert report.pop("batch") == junkd.json("lessons")["batches"][0]["batch"]
    assert report.pop("model")["ham_lessons"] == 2
    assert report == {"spam": 0, "ham": 2, "relabelled": 0, "already_known": 0, "expired": 0, "suspects": [],
                      "skipped": [{"path": f"{inbox}/cur/café\n", "reason": "not mail"}]}
    assert junkd.json("train", "--ham", inbox)["already_known"] == 2
    failed = junkd.run("train", "--json", "--ham", inbox / "tmp", check=False)
    assert (failed.returncode, failed.stdout) == (os.EX_DATAERR, b"")

"""What `train` and `eval` take from sorted folders, and what `train` reports."""

import json
import os
import re
from pathlib import Path

import pytest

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
                      "dry_run": False, "marks": [], "folders": [{"folder": str(inbox), "spam": 0, "ham": 2}],
                      "skipped": [{"path": f"{inbox}/cur/café\n", "reason": "not mail"}]}
    assert junkd.json("train", "--ham", inbox)["already_known"] == 2
    failed = junkd.run("train", "--json", "--ham", inbox / "tmp", check=False)
    assert (failed.returncode, failed.stdout) == (os.EX_DATAERR, b"")


def test_misfiled_mail_is_named_in_every_run_until_it_is_moved(scratch: Path, mail: MailMaker) -> None:
    inbox = write_maildir(scratch / "inbox", (mail.ham() for _ in range(200)))
    junk = write_maildir(scratch / "junk", (mail.spam() for _ in range(150)))
    strays = {inbox / "cur/a:2,S": mail.spam(), inbox / "cur/b\x1b:2,S": mail.spam(),
              junk / "cur/c:2,S": mail.ham()}
    for path, message in strays.items():
        path.write_bytes(message)
    with Daemon(scratch) as daemon:
        suspects = daemon.json("train", "--ham", inbox, "--spam", junk)["suspects"]
        assert {each["path"]: each["label"] for each in suspects} == dict(
            zip(map(str, strays), ["ham", "ham", "spam"]))
        belief = [it["posterior"] if it["label"] == "spam" else 1 - it["posterior"] for it in suspects]
        assert belief == sorted(belief) and belief[-1] < 0.5

        text = daemon.run("train", "--ham", inbox).stdout.decode()
        assert "contradict the label of 2 messages" in text and "junkd learn" in text
        assert f"{inbox}/cur/a:2,S\n" in text and f"{inbox}/cur/b?:2,S\n" in text

        for path in strays:
            path.rename((junk if inbox in path.parents else inbox) / "cur" / path.name)
        report = daemon.json("train", "--ham", inbox, "--spam", junk)
        assert (report["relabelled"], report["suspects"]) == (3, [])


def test_train_says_when_lessons_expire(trained: Daemon, scratch: Path, mail: MailMaker) -> None:
    def train(*flags: str) -> str:
        folder = write_maildir(scratch / mail.word(), (mail.ham() for _ in range(80)))
        return trained.run("train", "--ham", folder, *flags).stdout.decode()

    trained.configure(max_lessons=400)
    assert "expired" not in train()
    report = json.loads(train("--json"))
    assert report["expired"] == 460 - report["model"]["spam_lessons"] - report["model"]["ham_lessons"] >= 60
    assert re.search(r"\d+ of the oldest lessons expired.*max_lessons.*max_model_mb", train())


@pytest.mark.parametrize("runs", [[("ham", "spam")], [("ham",), ("spam",)], [("spam",), ("ham",)]])
def test_an_unknown_filters_mark_is_named_and_not_learnt(
        scratch: Path, mail: MailMaker, runs: list[tuple[str, ...]]) -> None:
    junkd, mark, spam = Junkd(scratch), b"X-Acme-Route: bulk\n", [mail.spam() for _ in range(40)]
    write_maildir(scratch / "ham", (mail.ham() for _ in range(110)))
    write_maildir(scratch / "spam", [mark + message for message in spam[:36]] + spam[36:])
    text = b"".join(junkd.run("train", *(f"--{label}={scratch / label}" for label in run)).stdout
                    for run in runs)
    assert b"X-Acme-Route, which may be an earlier filter's mark: it is on 90% of the spam" in text
    assert junkd.json("explain", stdin=mark + b"\n")["fields"]["mailer"] == 0
    assert junkd.learn("forget", mark + spam[0]).startswith("forgotten")


def test_a_mark_does_not_flatter_eval(scratch: Path, mail: MailMaker) -> None:
    junkd, clean, marked = Junkd(scratch), [], []
    for label, make in ("ham", mail.ham), ("spam", mail.spam):
        messages, mark = [make() for _ in range(20)], f"Acme: {label}\n".encode()
        clean += [f"--{label}", write_maildir(scratch / label, messages)]
        marked += [f"--{label}", write_maildir(scratch / "marked" / label, (mark + it for it in messages))]
    played = junkd.run("eval", "--scores", *marked)
    assert played.stdout == junkd.run("eval", "--scores", *clean).stdout and b"header Acme" in played.stderr
    assert junkd.json("train", *marked)["marks"] == [{"header": "Acme", "word": "ham", "ham": 1, "spam": 0}]


def test_a_header_that_all_the_sites_mail_has_is_no_mark(scratch: Path, mail: MailMaker) -> None:
    junkd, own = Junkd(scratch), b"X-Site: mx1\n"
    inbox = write_maildir(scratch / "inbox", (own + mail.ham() for _ in range(20)))
    junk = write_maildir(scratch / "junk", (own + mail.spam() for _ in range(20)))
    assert junkd.json("train", "--ham", inbox, "--spam", junk)["marks"] == []
    assert junkd.json("train", "--spam", junk)["marks"] == []


def test_the_readmes_paths_and_a_glob_that_overlaps_them(scratch: Path, mail: MailMaker) -> None:
    home = write_maildir(scratch / "M", [mail.ham()])
    junk = write_maildir(home / ".Junk", [mail.spam(), mail.spam()])
    work = write_maildir(home / ".Work", [mail.ham()])
    report = Junkd(scratch).json("train", "--ham", home, junk, work, "--spam", junk)
    assert (report["ham"], report["spam"], report["relabelled"], report["skipped"]) == (2, 2, 0, [])


def test_a_dry_run_says_what_train_would_learn_and_learns_nothing(
        trained: Daemon, scratch: Path, mail: MailMaker) -> None:
    junk, before = write_maildir(scratch / "junk", [mail.spam(), mail.spam()]), trained.status()
    (scratch / "index").write_text("spam junk\n")
    for named in ("--spam", junk), ("--index", scratch / "index"):
        report = trained.json("train", "--dry-run", *named)
        assert report["folders"] == [{"folder": str(junk), "spam": 2, "ham": 0}]
    assert trained.status() == before

"""The commands as an admin types them, with a daemon and without."""

import json
import os
import pty
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from rigs.junkd import BINARY, Daemon, Junkd, environment, run
from rigs.machine import free_address
from rigs.made_up_mail import MailMaker, crlf, write_maildir
from rigs.milter_client import scan

COMMANDS = ["serve", "train", "learn", "classify", "explain", "eval", "status", "doctor", "undo", "lessons",
            "backup", "restore", "check", "health", "settings", "console", "filter", "opensmtpd"]


@pytest.fixture(params=["through a daemon", "alone"])
def junkd(request: pytest.FixtureRequest, trained: Daemon) -> Iterator[Junkd]:
    yield trained.start() if request.param == "through a daemon" else trained


def mbox(path: Path, messages: list[bytes]) -> Path:
    envelope = b"From a@example.test Mon Jan  4 09:15:00 2027\n"
    path.write_bytes(b"".join(envelope + message + b"\n" for message in messages))
    return path


def write_index(folder: Path, mail: MailMaker, count: int) -> Path:
    lines = []
    for number in range(count):
        label = "spam" if number % 3 == 0 else "ham"
        (folder / f"{number}.eml").write_bytes(mail.spam() if label == "spam" else mail.ham())
        lines.append(f"{label} {number}.eml\n")
    (folder / "index").write_text("".join(lines))
    return folder / "index"


def scores(junkd: Junkd) -> list[float]:
    probes = MailMaker("probes")
    return [junkd.classify(message)["log_odds"] for message in (probes.ham(), probes.spam())]


def test_every_command_has_help() -> None:
    overview = run("--help").stdout.decode()
    for command in COMMANDS:
        assert f"  {command} " in overview
        assert b"--state DIR" in run(command, "--help").stdout
    assert run("trian", check=False).returncode == os.EX_USAGE


def test_an_untrained_model_says_what_it_lacks_and_tags_nothing(scratch: Path, mail: MailMaker) -> None:
    with Daemon(scratch) as daemon:
        daemon.run("train", "--spam", write_maildir(scratch / "spam", (mail.spam() for _ in range(120))))
        assert b"needs 100 more ham" in daemon.run("status").stdout
        answer = scan(daemon.milter, mail.spam())
        assert (answer.flag, answer.verdict) == ("NO", "not-ready")

        daemon.run("train", "--ham", mbox(scratch / "good", [mail.ham() for _ in range(150)]))
        assert [scan(daemon.milter, message).flag for message in (mail.spam(), mail.ham())] == ["YES", "NO"]


def test_train_reads_every_layout_and_says_what_it_skips(
        junkd: Junkd, scratch: Path, mail: MailMaker) -> None:
    twice = mail.ham()
    maildir = write_maildir(scratch / "Maildir", [mail.ham(), twice])
    write_maildir(maildir / ".Junk", [mail.spam()])
    folder = scratch / "folder"
    folder.mkdir()
    (folder / "copy.eml").write_bytes(crlf(twice))
    (folder / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    spam = mbox(scratch / "spam", [mail.spam()] * 2)
    piped = mbox(scratch / "piped", [mail.spam(), mail.spam()]).read_bytes()
    summary = junkd.run("train", "--ham", maildir, folder, "--spam", spam, "-", stdin=piped).stdout.decode()
    assert "Learnt 3 spam and 2 ham" in summary
    for skipped in "2 (already learnt)", "1 (not mail): ", "photo.jpg", "1 (a subfolder of a Maildir":
        assert skipped in summary


def test_train_shows_progress_on_a_terminal_only(trained: Daemon, scratch: Path, mail: MailMaker) -> None:
    maildir = write_maildir(scratch / "Maildir", [mail.ham(), mail.ham()])
    assert trained.run("train", "--ham", maildir).stderr == b""
    screen, terminal = pty.openpty()
    subprocess.run([BINARY, "train", *trained.flags, "--ham", maildir], stdout=subprocess.DEVNULL,
                   stderr=terminal, env=environment(), check=True)
    assert b"2 of 2 messages" in os.read(screen, 4096)


def test_bad_input_is_named_and_changes_nothing(junkd: Junkd, scratch: Path, mail: MailMaker) -> None:
    good, photo, index = scratch / "good.eml", scratch / "photo.jpg", scratch / "index"
    good.write_bytes(mail.ham())
    photo.write_bytes(b"\xff\xd8\xff\xe0")
    index.write_text("ham good.eml\nspma good.eml\n")
    before = junkd.status()["ham_lessons"], scores(junkd)
    for arguments, code, cause in [
        (["train", "--ham", good, scratch / "missing"], os.EX_NOINPUT, "missing: No such file"),
        (["train", "--ham", photo], os.EX_DATAERR, "photo.jpg is not mail"),
        (["train", "--index", index], os.EX_DATAERR, "index:2: expected"),
        (["train"], os.EX_USAGE, "--ham PATH"),
        (["learn", "ham", good, photo], os.EX_DATAERR, "photo.jpg is not mail"),
        (["learn", "ham"], os.EX_DATAERR, "standard input is not mail"),
        (["learn", "ham", "--user", "a\nb", good], os.EX_USAGE, "printable"),
        (["learn", "ham", "--attached", good], os.EX_DATAERR, "no message attached"),
        (["classify", scratch / "missing"], os.EX_NOINPUT, "missing: No such file"),
        (["undo"], os.EX_USAGE, "say which lessons"),
        (["undo", "--user", ""], os.EX_USAGE, "--site"),
        (["undo", "--since", "yesterday"], os.EX_USAGE, "is not a time"),
        (["restore", good], os.EX_DATAERR, "is not a backup"),
    ]:
        result = junkd.run(*arguments, check=False)
        assert (result.returncode, cause in result.stderr.decode()) == (code, True), result
    assert (junkd.status()["ham_lessons"], scores(junkd)) == before


def test_a_bad_setting_stops_the_start(scratch: Path) -> None:
    result = Junkd(scratch, milter=free_address(), treshold=0.5).run("serve", check=False)
    assert result.returncode == os.EX_CONFIG
    assert b"junkd.toml:2: unknown setting 'treshold': did you mean threshold?" in result.stderr


def test_a_damaged_database_is_named_and_the_feedback_is_kept(trained: Daemon, mail: MailMaker) -> None:
    (trained.state / "junkd.db").write_bytes(b"rubbish" * 1000)
    for command in ["status"], ["classify"], ["check"], ["learn", "spam"]:
        result = trained.run(*command, stdin=mail.spam(), check=False)
        assert (result.returncode, b"junkd restore" in result.stderr) == (os.EX_DATAERR, True)
    assert (trained.state / "junkd.db").read_bytes() == b"rubbish" * 1000
    assert len(list((trained.state / "spool").glob("*.feedback"))) == 1


def test_classify_keeps_the_order_judges_anything_and_changes_nothing(junkd: Junkd, scratch: Path,
                                                                      mail: MailMaker) -> None:
    index = write_index(scratch, mail, 60)
    before = junkd.status()
    lines = list(map(json.loads, junkd.run("classify", "--json", "--index", index).stdout.splitlines()))
    assert [line["path"] for line in lines] == [str(scratch / f"{number}.eml") for number in range(60)]
    assert [line["verdict"] for line in lines] == ["spam", "ham", "ham"] * 20
    for malformed in b"", b"\0\xff\n\n", b"Content-Type: multipart/mixed\n\n--":
        assert junkd.classify(malformed)["verdict"] in ("ham", "unsure", "spam")
    assert junkd.status() == before


def test_the_parts_of_an_explanation_add_up(junkd: Junkd, mail: MailMaker) -> None:
    spam = mail.spam()
    explanation = junkd.json("explain", stdin=spam)
    total = explanation["prior_log_odds"] + sum(explanation["fields"].values())
    assert total == pytest.approx(junkd.classify(spam)["log_odds"], abs=1e-9)
    assert explanation["for_spam"][0]["token"].encode() in junkd.run("explain", stdin=spam).stdout


def test_feedback_shows_its_effect_counts_once_and_can_be_forgotten(junkd: Junkd, mail: MailMaker) -> None:
    missed, before = mail.novel(like="ham"), scores(junkd)
    lesson = junkd.json("learn", "spam", stdin=missed)
    assert lesson["before"]["posterior"] < 0.9 <= lesson["after"]["posterior"]
    assert junkd.classify(mail.near_copy(missed))["verdict"] == "spam"
    assert junkd.learn("spam", crlf(missed)).startswith("already-known as spam: posterior ")
    assert junkd.status()["corrections_to_spam"] == 1
    junkd.learn("forget", missed)
    assert scores(junkd) == before


def test_undo_by_user_batch_and_time(junkd: Junkd, scratch: Path, mail: MailMaker) -> None:
    before = scores(junkd)
    trained_at = junkd.json("lessons")["batches"][0]["batch"]
    junkd.run("train", "--spam", write_maildir(scratch / "oops", (mail.ham() for _ in range(120))))
    for user in "Alice@example.test", "alice+lists@example.test", "bob@example.test":
        junkd.learn("spam", mail.ham(), user)
    listing = junkd.json("lessons")
    users = [batch["user"] for batch in listing["batches"]]
    assert users == ["bob@example.test", "alice@example.test", "alice@example.test", "", ""]
    assert b"bob@example.test" in junkd.run("lessons", "--since", "1h").stdout

    assert junkd.json("undo", "--user", "alice@example.test", "--dry-run")["spam"] == 2
    assert junkd.json("lessons") == listing
    assert junkd.json("undo", "--user", "alice@example.test")["spam"] == 2
    assert junkd.json("undo", "--until", "1h")["spam"] == 0
    assert junkd.json("undo", "--since", "1h", "--user", "bob@example.test")["spam"] == 1
    assert junkd.json("undo", "--batch", listing["batches"][3]["batch"])["spam"] == 120
    assert [batch["batch"] for batch in junkd.json("lessons")["batches"]] == [trained_at]
    assert scores(junkd) == before
    junkd.run("check")


def test_a_trusted_user_corrects_the_filter_for_everybody(trained: Daemon, mail: MailMaker) -> None:
    trained.configure(trusted_users=["Alice@example.test"])
    missed = mail.novel(like="ham")
    trained.learn("spam", missed, "bob@example.test")
    assert trained.classify(missed)["verdict"] != "spam"
    trained.learn("spam", missed, "alice@example.test")
    assert trained.classify(missed)["verdict"] == "spam"


def test_a_backup_restores_the_scores_anywhere(junkd: Junkd, scratch: Path, mail: MailMaker) -> None:
    before = scores(junkd)
    junkd.run("backup", scratch / "backup")
    assert (scratch / "backup").stat().st_mode & 0o077 == 0
    junkd.learn("spam", mail.ham())
    assert scores(junkd) != before
    for target in junkd, Junkd(scratch / "elsewhere"):
        target.run("restore", scratch / "backup")
        assert scores(target) == before
        target.learn("spam", mail.spam())
        target.run("check")


def test_a_flood_leaves_the_prior_alone_and_its_count_is_kept(daemon: Daemon, mail: MailMaker) -> None:
    start, ham, spam = daemon.status()["prior"], mail.ham(), mail.spam()
    for _ in range(400):
        scan(daemon.milter, spam)
    daemon.restart()
    assert (daemon.status()["prior"], daemon.status()["scanned"]) == (start, 400)
    daemon.configure(prior=0.4)
    daemon.restart()
    assert daemon.classify(ham)["prior"] == pytest.approx(0.4)


def test_the_log_has_one_line_a_message_as_text_or_json(trained: Daemon, mail: MailMaker) -> None:
    scan(trained.start().milter, mail.spam(), macros={"i": "QUEUE1\nforged line"})
    trained.wait_for_log("QUEUE1?forged line: spam p=")
    trained.stop()
    trained.log_file.unlink()
    trained.configure(log_format="json")
    scan(trained.start().milter, mail.spam(), macros={"i": 'QUEUE2"\n'})
    trained.stop()
    [entry] = [entry for entry in map(json.loads, trained.log().splitlines()) if "queue_id" in entry]
    assert (entry["queue_id"], entry["verdict"]) == ('QUEUE2"\n', "spam")
    assert entry["posterior"] >= 0.9 and entry["microseconds"] > 0


def test_eval_scores_each_message_before_learning_it(scratch: Path, mail: MailMaker) -> None:
    index = write_index(scratch, mail, 300)
    junkd = Junkd(scratch)
    command = ["eval", "--index", index, "--scores"]
    lines = [line.split() for line in junkd.run(*command).stdout.decode().splitlines()]
    assert [label for label, _ in lines] == ["spam", "ham", "ham"] * 100
    untrained = Junkd(scratch / "untrained")
    untrained.state.mkdir()
    assert float(lines[0][1]) == untrained.classify(b"")["prior_log_odds"]
    assert all((float(score) > 0) == (label == "spam") for label, score in lines[200:])
    errors_only = junkd.run(*command, "--feedback", "errors", "--warmup", 200).stdout
    after_warmup = [line.split() for line in errors_only.decode().splitlines()]
    assert [label for label, _ in after_warmup] == [label for label, _ in lines[200:]]
    assert all((float(score) > 0) == (label == "spam") for label, score in after_warmup)
    assert not junkd.state.exists()


def test_eval_reports_natural_frequencies_at_any_prior(scratch: Path, mail: MailMaker) -> None:
    flags = ["eval", "--index", write_index(scratch, mail, 300), "--prior", 0.02, "--cost", 99]
    text = Junkd(scratch).run(*flags).stdout.decode()
    for part in ("Confusion matrix", "Precision", "Recall", "(1-ROCA)%", "Log loss", "Reliability",
                 "200 are spam and 9800 are good", "a tag is right", "Recommended threshold: 0.99,"):
        assert part in text
    report = Junkd(scratch).json(*flags)
    assert report["caught"] + report["missed"] == 100
    assert sum(row["messages"] for row in report["reliability"]) == 300
    row = report["per_10000"][0]
    assert row["tag_is_right"] == pytest.approx(row["caught"] / (row["caught"] + row["wrongly_tagged"]))

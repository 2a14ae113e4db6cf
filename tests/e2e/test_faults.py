"""Whatever breaks, mail keeps flowing, good mail is not tagged, and no acknowledged lesson is lost."""

import os
import random
import resource
import shutil
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import datetime, timedelta, timezone

import pytest

from rigs.accounts import as_account, hand_over
from rigs.junkd import BINARY, environment
from rigs.clock import clock_ahead
from rigs.lessons import lesson_counts
from rigs.machine import connect, wait_for
from rigs.made_up_mail import write_maildir
from rigs.milter_client import MilterClient, packet, scan

PAGE = 4096


def assert_filters(junkd, mail):
    assert scan(junkd.milter, mail.ham()).flag == "NO"
    assert scan(junkd.milter, mail.spam()).flag == "YES"


def assert_passes_all_mail(junkd, mail):
    for message in mail.ham(), mail.spam():
        answer = scan(junkd.milter, message)
        assert (answer.action in "ac", answer.flag, answer.verdict) == (True, "NO", "error")


def healthy(junkd):
    return junkd.run("health", check=False).returncode == 0


def wreck(database):
    with database.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(PAGE)
        file.write(random.Random(1).randbytes(size - PAGE))


def fill(disk):
    with (disk / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while filler.write(bytes(1 << 20)):
            pass
    assert shutil.disk_usage(disk).free == 0


@pytest.mark.parametrize("full_from_the_start", [False, True])
def test_on_a_full_disk_learning_fails_clearly_and_recovers(trained, small_disk, mail, full_from_the_start):
    spam, ham = lesson_counts(trained)
    trained.state = shutil.copytree(trained.state, small_disk / "state")
    if not full_from_the_start:
        trained.start()
    fill(small_disk)
    if full_from_the_start:
        assert trained.classify(mail.spam())["verdict"] == "spam"
        trained.start()

    missed = mail.novel(like="ham")
    refusal = trained.run("learn", "spam", stdin=missed, check=False)
    assert refusal.returncode in (os.EX_IOERR, os.EX_TEMPFAIL)
    assert b"full" in refusal.stderr or b"space" in refusal.stderr
    assert scan(trained.milter, missed).flag == "NO"
    assert_filters(trained, mail)

    (small_disk / "filler").unlink()
    wait_for(lambda: healthy(trained), "the recovery")
    trained.learn("spam", missed)
    assert scan(trained.milter, missed).flag == "YES"
    assert lesson_counts(trained) == (spam + 1, ham)
    trained.run("check")


@pytest.mark.concurrent
def test_a_locked_database_delays_only_learning(daemon, mail):
    missed = mail.novel(like="ham")
    with ThreadPoolExecutor() as pool, closing(sqlite3.connect(daemon.state / "junkd.db", 60)) as intruder:
        intruder.execute("BEGIN EXCLUSIVE")
        learning = pool.submit(daemon.run, "learn", "spam", stdin=missed, check=False)
        for _ in range(20):
            assert_filters(daemon, mail)
        assert daemon.status()["ready"]
        assert not learning.done() or learning.result().returncode != 0
        intruder.rollback()
    if learning.result().returncode != 0:
        assert b"locked" in learning.result().stderr
        daemon.learn("spam", missed)
    assert scan(daemon.milter, missed).flag == "YES"


def test_a_damaged_database_tags_nothing_and_a_restore_gives_the_same_scores(trained, scratch, mail):
    probes = [mail.ham(), mail.spam(), mail.novel(like="ham")]
    scores = [trained.classify(probe)["log_odds"] for probe in probes]
    trained.start().run("backup", scratch / "backup")
    trained.stop()
    wreck(trained.state / "junkd.db")

    assert_passes_all_mail(trained.start(), mail)
    assert not healthy(trained)
    assert "junkd restore" in trained.log()
    trained.stop()
    trained.run("restore", scratch / "backup")
    trained.start().run("health")
    assert [trained.classify(probe)["log_odds"] for probe in probes] == scores


def test_damage_in_the_middle_of_a_message_changes_no_verdict(daemon, scratch, mail):
    daemon.run("backup", scratch / "backup")
    with MilterClient(daemon.milter) as good, MilterClient(daemon.milter) as junk:
        good.begin(mail.ham())
        junk.begin(mail.spam())
        wreck(daemon.state / "junkd.db")
        assert daemon.run("check", check=False).returncode != 0
        assert (good.finish().flag, junk.finish().flag) == ("NO", "YES")
    assert not healthy(daemon)
    daemon.run("restore", scratch / "backup")
    daemon.run("health")
    daemon.learn("spam", mail.spam())


@pytest.mark.parametrize("seed", range(8))
def test_one_damaged_page_is_reported_and_tags_no_good_mail(trained, mail, seed):
    chance = random.Random(seed)
    with closing(sqlite3.connect(trained.state / "junkd.db")) as database:
        start, size = chance.choice(database.execute("SELECT pgoffset, pgsize FROM dbstat").fetchall())
    with (trained.state / "junkd.db").open("r+b") as file:
        file.seek(start)
        file.write(chance.randbytes(size))

    report = trained.run("check", check=False)
    assert report.returncode != 0 and b"junkd restore" in report.stdout + report.stderr
    trained.start()
    for _ in range(10):
        assert scan(trained.milter, mail.ham()).flag == "NO"


def test_an_unreadable_database_fails_the_health_check_until_it_is_readable(trained, mail):
    database = trained.state / "junkd.db"
    hand_over(trained.state, "daemon")
    shutil.chown(database, "root")
    trained.start(**as_account("daemon", trained.folder))
    assert_passes_all_mail(trained, mail)
    verdict = trained.run("health", check=False)
    assert verdict.returncode != 0 and str(database).encode() in verdict.stdout + verdict.stderr

    shutil.chown(database, "daemon")
    wait_for(lambda: healthy(trained), "the recovery")
    assert_filters(trained, mail)


@pytest.mark.parametrize("mishap", ["moved", "deleted", "replaced", "log deleted"])
def test_a_database_that_goes_missing_under_the_daemon_loses_no_lesson(daemon, scratch, mail, mishap):
    spam, ham = lesson_counts(daemon)
    database = daemon.state / "junkd.db"
    daemon.run("backup", scratch / "older")
    daemon.learn("spam", mail.spam())
    {"moved": lambda: database.rename(scratch / "away"), "deleted": database.unlink,
     "replaced": lambda: (scratch / "older").rename(database),
     "log deleted": (daemon.state / "junkd.db-wal").unlink}[mishap]()

    for command in ("health",), ("check",), ("learn", "spam"):
        refusal = daemon.run(*command, stdin=mail.spam(), check=False)
        assert refusal.returncode != 0 and b"moved or deleted" in refusal.stderr, command
    assert_filters(daemon, mail)

    if mishap == "moved":
        (scratch / "away").rename(database)
    else:
        daemon.run("restore", daemon.state / "rescued.db")
    wait_for(lambda: lesson_counts(daemon) == (spam + 2, ham), "the feedback that waited")
    daemon.run("health")
    daemon.restart()
    daemon.run("check")
    assert lesson_counts(daemon) == (spam + 2, ham)


@pytest.mark.unsanitized
def test_a_lesson_from_a_clock_that_was_ahead_misdates_and_blocks_no_other(trained, mail):
    regretted = mail.novel(like="ham")
    trained.run("learn", "spam", "--user", "nobody", stdin=regretted, env=clock_ahead(days=1))
    trained.learn("spam", mail.spam(), user="ann")
    [batch] = trained.json("lessons", "--user", "ann")["batches"]
    assert datetime.fromisoformat(batch["taught_at"]) < datetime.now(timezone.utc) + timedelta(hours=1)

    answer = trained.run("learn", "ham", stdin=regretted, **as_account("nobody", trained.folder))
    assert b"spooled" in answer.stdout
    trained.start()
    wait_for(lambda: trained.classify(regretted, "nobody")["verdict"] == "ham", "the spooled correction")


@pytest.mark.unsanitized
def test_without_free_descriptors_open_connections_work_and_new_ones_wait(daemon, mail):
    limits = resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE)
    with MilterClient(daemon.milter) as open_before, ThreadPoolExecutor() as pool:
        resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        waiting = pool.submit(scan, daemon.milter, mail.spam())
        daemon.wait_for_log("open files")
        assert open_before.scan(mail.ham()).flag == "NO"
        assert open_before.scan(mail.spam()).flag == "YES"
        resource.prlimit(daemon.pid, resource.RLIMIT_NOFILE, limits)
        assert waiting.result().flag == "YES"
    daemon.learn("spam", mail.spam())
    assert daemon.log().count("open files") < 20


def scan_with_the_log_unread(junkd, count):
    """Returns the log's pipe."""
    junkd.configure(prior=0.25)
    junkd.process = subprocess.Popen([BINARY, "serve", *junkd.flags], stderr=subprocess.PIPE,
                                     env=environment())
    junkd.log_file.touch()
    wait_for(lambda: healthy(junkd), "junkd to start")
    with MilterClient(junkd.milter) as client:
        for _ in range(count):
            assert client.scan(b"From: a@example.test\nSubject: Hello\n\nHello\n").flag
    return junkd.process.stderr


@pytest.mark.concurrent
def test_a_log_that_nobody_reads_stops_neither_mail_nor_the_exit(trained, mail):
    with scan_with_the_log_unread(trained, 8000):
        assert_filters(trained, mail)
        trained.learn("spam", mail.spam())
        assert trained.status()["dropped_log_lines"] > 0
        assert b"lines were dropped" in trained.run("status").stdout
        trained.stop()


@pytest.mark.concurrent
def test_a_log_that_is_read_again_says_what_it_lacks(trained, mail):
    with scan_with_the_log_unread(trained, 8000) as pipe, ThreadPoolExecutor() as pool:
        lines = []
        pool.submit(lambda: [lines.append(line) for line in pipe])
        try:
            wait_for(lambda: scan(trained.milter, mail.ham()) and any(b"dropped" in line for line in lines),
                     "the notice")
            dropped = trained.status()["dropped_log_lines"]
        finally:
            trained.stop()
    assert any(b"dropped %d lines" % dropped in line for line in lines)
    assert b"stopping" in lines[-1]


@pytest.mark.concurrent
def test_a_thousand_stalled_clients_do_not_stop_mail(daemon, mail):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    unfinished = mail.ham()
    with ExitStack() as stalled:
        for _ in range(250):
            stalled.enter_context(connect(daemon.milter))
            stalled.enter_context(connect(f"unix:{daemon.state}/control.sock"))
            stalled.enter_context(connect(daemon.milter)).sendall(packet(b"O", bytes(12))[:7])
            stalled.enter_context(MilterClient(daemon.milter)).begin(unfinished)
        assert_filters(daemon, mail)
        daemon.learn("spam", mail.spam())
        daemon.run("health")


@pytest.mark.unsanitized
def test_endless_new_words_level_off_in_the_table_and_on_disk(trained, scratch, mail):
    trained.configure(max_lessons=400)
    trained.start()
    features, disk = [], []
    for turn in range(12):
        ham, spam = (write_maildir(scratch / f"{label}{turn}", (mail.novel(like=label) for _ in range(100)))
                     for label in ("ham", "spam"))
        trained.run("train", "--ham", ham, "--spam", spam)
        wait_for(lambda: sum(lesson_counts(trained)) <= 400, "expiry")
        features.append(trained.status()["features"])
        disk.append(sum(file.stat().st_size for file in trained.state.glob("junkd.db*")))
    assert max(features[6:]) < 1.3 * max(features[:6])
    assert disk[-1] < 1.3 * disk[5]
    assert_filters(trained, mail)
    trained.run("check")


@pytest.mark.unsanitized
def test_a_hundred_kills_during_learning_lose_no_acknowledged_lesson(trained, scratch, mail):
    spam, ham = lesson_counts(trained)
    acknowledged, chance, next_mail = [], random.Random(1), threading.Lock()

    def teach(killed):
        while not killed.is_set():
            with next_mail:
                message = mail.novel(like="spam")
            if trained.run("learn", "spam", stdin=message, check=False).returncode == 0:
                acknowledged.append(message)

    for _ in range(100):
        trained.start()
        killed, so_far = threading.Event(), len(acknowledged)
        with ThreadPoolExecutor() as pool:
            teachers = [pool.submit(teach, killed) for _ in range(3)]
            try:
                wait_for(lambda: len(acknowledged) > so_far, "a lesson")
                time.sleep(chance.uniform(0, 0.03))
            finally:
                killed.set()
                trained.kill()
        for teacher in teachers:
            teacher.result()

    trained.start().run("check")
    wait_for(lambda: not any((trained.state / "spool").iterdir()), "the spool to empty")
    standing = lesson_counts(trained)[0]
    assert standing >= spam + len(acknowledged)
    trained.run("learn", "forget", write_maildir(scratch / "acknowledged", acknowledged))
    assert lesson_counts(trained) == (standing - len(acknowledged), ham)
    trained.run("check")

"""What junkd 0.1.0 has stored opens whole. The files are archived, so no test here needs its program."""

import json
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing

import pytest

from rigs.machine import wait_for
from rigs.milter_client import scan
from rigs.postgres import Postgres, wait_until_in_step
from rigs.release import Host, Stored, assert_filters, listing


@pytest.fixture(scope="module")
def stored(module_scratch):
    return Stored(module_scratch / "stored")


@pytest.fixture(scope="module")
def postgres(module_scratch):
    with Postgres(module_scratch / "postgres") as server:
        yield server


@pytest.fixture
def released_log(postgres, stored):
    uri = postgres.new_database()
    postgres.sql(uri, rf"\i {stored.folder}/log.sql")
    return uri


@pytest.fixture
def new_host(scratch, stored):
    made = []

    def make(state=None, **settings):
        made.append(Host(scratch / f"host{len(made)}", stored.folder / state if state else None, **settings))
        return made[-1]

    yield make
    for host in made:
        host.close()


@pytest.fixture(params=["stopped", "killed", "backup", "backup-into-daemon", "log"])
def upgraded(request, new_host, stored):
    """A running daemon that has the release's lessons, by each way in which it can come by them."""
    if request.param == "log":
        host = new_host(cluster=request.getfixturevalue("released_log")).start()
        wait_until_in_step(request.getfixturevalue("postgres"), [host])
    elif request.param == "backup":
        host = new_host()
        host.run("restore", stored.folder / "backup.db")
        host.start()
    elif request.param == "backup-into-daemon":
        host = new_host().start()
        host.run("restore", stored.folder / "backup.db")
    else:
        host = new_host(request.param).start()
    return host


def content(database):
    """Its schema's version and its rows. A copy is read, as opening the file could change it."""
    with tempfile.TemporaryDirectory() as folder:
        for file in database.parent.glob(database.name + "*"):
            shutil.copy(file, folder)
        with closing(sqlite3.connect(f"{folder}/{database.name}")) as copy:
            return copy.execute("PRAGMA user_version").fetchone()[0], list(copy.iterdump())


def schema(database):
    return content(database)[0]


def outcomes(host, label, path, user=""):
    answers = host.run("learn", label, "--user", user, "--json", path).stdout.splitlines()
    return {json.loads(answer)["outcome"] for answer in answers}


def assert_corrections_hold(host, stored):
    verdicts = [{**lesson, "label": host.classify(stored.mail(lesson["name"]), lesson["user"])["verdict"]}
                for lesson in stored.feedback]
    assert verdicts == stored.feedback


def assert_has_the_later_feedback(host, stored):
    """LATER in make_stored.py: a new lesson, a relabelling, and two spam forgotten."""
    before, after = stored.listings[0], listing(host)
    assert (after["spam"], after["ham"]) == (before["spam"] + 1 - 1 - 2, before["ham"] + 1)
    assert host.classify(stored.mail("later"), "alice")["verdict"] == "spam"
    assert host.classify(stored.mail("koi8-word"), "alice")["verdict"] == "ham"
    for name in "adjacent-words", "attached-page":
        assert outcomes(host, "forget", stored.folder / "mail" / name, "alice") == {"not-known"}
    host.run("check")


def test_every_lesson_is_there_and_mail_is_filtered(upgraded, stored, mail):
    for _ in "as opened", "after a restart":
        assert listing(upgraded) == stored.listings[0]
        assert_corrections_hold(upgraded, stored)
        assert_filters(upgraded, mail)
        upgraded.run("check")
        upgraded.run("health")
        upgraded.restart()
    assert schema(upgraded.state / "junkd.db") > 1


def test_undo_brings_back_the_earlier_labels_as_the_release_did(upgraded, stored):
    for before, after in zip(stored.listings, stored.listings[1:]):
        upgraded.run("undo", "--batch", before["batches"][0]["batch"])
        assert listing(upgraded) == after
        upgraded.run("check")
    assert upgraded.status()["features"] == 0


def every_lesson(stored):
    """As a path, its label and its user. Some of the training has lost its features."""
    yield from ((stored.folder / "mail" / one["name"], one["label"], one["user"]) for one in stored.feedback)
    yield from ((stored.folder / "mail" / label, label, "") for label in ("ham", "spam"))


def test_forget_finds_every_lesson(upgraded, stored):
    for path, _, user in every_lesson(stored):
        assert outcomes(upgraded, "forget", path, user) == {"forgotten"}, path.name
    assert listing(upgraded) == stored.listings[-1]
    assert upgraded.status()["features"] == 0
    upgraded.run("check")


def test_relabelling_finds_every_lesson_and_can_be_undone(upgraded, stored, mail):
    before = stored.listings[0]
    for path, label, user in every_lesson(stored):
        other_label = "ham" if label == "spam" else "spam"
        assert outcomes(upgraded, other_label, path, user) == {"relabelled"}, path.name
    after = listing(upgraded)
    assert (after["spam"], after["ham"]) == (before["ham"], before["spam"])
    upgraded.run("check")

    for batch in after["batches"]:
        upgraded.run("undo", "--batch", batch["batch"])
    assert listing(upgraded) == before
    assert_filters(upgraded, mail)
    upgraded.run("check")


def test_teaching_the_same_again_counts_nothing_twice(upgraded, stored):
    upgraded.run("train", "--ham", stored.folder / "mail" / "ham", "--spam", stored.folder / "mail" / "spam")
    assert listing(upgraded) == stored.listings[0]
    for path, label, user in every_lesson(stored):
        assert outcomes(upgraded, label, path, user) <= {"already-known", "reinforced"}, path.name
    upgraded.run("check")


@pytest.mark.parametrize("state", ["stopped", "killed"])
def test_commands_that_only_read_leave_the_file_to_the_release(new_host, stored, scratch, state):
    host = new_host(state)
    before = content(host.state / "junkd.db")
    assert host.status()["ready"]
    assert listing(host) == stored.listings[0]
    assert_corrections_hold(host, stored)
    host.run("backup", scratch / "backup.db")
    assert content(host.state / "junkd.db") == before
    assert not (host.state / "schema-1.db").exists()

    elsewhere = new_host()
    elsewhere.run("restore", scratch / "backup.db")
    assert listing(elsewhere) == stored.listings[0]


@pytest.mark.parametrize("state", ["stopped", "killed"])
@pytest.mark.parametrize("command", ["serve", "check", "train", "learn", "undo"])
def test_whatever_writes_first_keeps_a_copy_for_the_release(new_host, stored, mail, state, command):
    host = new_host(state)
    before = content(host.state / "junkd.db")
    if command == "serve":
        host.start().stop()
    else:
        arguments = {"check": [], "train": ["--spam", "-"], "learn": ["spam"], "undo": ["--user", "alice"]}
        host.run(command, *arguments[command], stdin=mail.spam())
    assert schema(host.state / "junkd.db") > 1
    host.learn("spam", mail.spam())
    assert content(host.state / "schema-1.db") == before
    assert (host.state / "schema-1.db").stat().st_mode & 0o077 == 0


def test_spooled_feedback_is_learnt(new_host, stored):
    host = new_host("stopped")
    spool = shutil.copytree(stored.folder / "spool", host.state / "spool")
    host.start()
    wait_for(lambda: not any(spool.glob("*.feedback")), "the spool to empty")
    assert_has_the_later_feedback(host, stored)


def test_a_waiting_outbox_is_sent(new_host, stored, postgres, released_log):
    hosts = [new_host(state, cluster=released_log).start() for state in ("cut-off", None)]
    wait_until_in_step(postgres, hosts)
    assert listing(hosts[0]) == listing(hosts[1])
    for host in hosts:
        assert_has_the_later_feedback(host, stored)


def test_a_log_gets_the_new_format_and_keeps_its_entries(new_host, postgres, released_log):
    entries = "SELECT md5(string_agg(junkd_log::text, '' ORDER BY position)) FROM junkd_log " \
              "WHERE lesson IS NOT NULL"
    before = postgres.sql(released_log, entries)
    wait_until_in_step(postgres, [new_host(cluster=released_log).start()])
    assert int(postgres.sql(released_log, "SELECT log_format FROM junkd_cluster")) > 1
    assert postgres.sql(released_log, entries) == before


def leave_room(disk, room):
    size = shutil.disk_usage(disk).used + room
    subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)


@pytest.mark.parametrize("copies_that_fit", [0, 0.5, 1.1])
def test_a_full_disk_leaves_the_file_as_it_was_and_mail_is_filtered_until_there_is_room(
        small_disk, new_host, stored, mail, copies_that_fit):
    host = new_host("stopped")
    host.state = shutil.copytree(host.state, small_disk / "state")
    database = host.state / "junkd.db"
    before = content(database)
    leave_room(small_disk, int(copies_that_fit * database.stat().st_size))

    assert host.run("check", check=False).returncode != 0
    assert content(database) == before
    host.start()
    assert_filters(host, mail)
    assert_corrections_hold(host, stored)
    health = host.run("health", check=False)
    assert health.returncode != 0
    assert any(cause in health.stdout + health.stderr for cause in (b"full", b"space"))
    assert content(database) == before

    leave_room(small_disk, 20 * database.stat().st_size)
    wait_for(lambda: host.run("health", check=False).returncode == 0, "the migration")
    assert schema(database) > 1
    assert content(host.state / "schema-1.db") == before
    assert listing(host) == stored.listings[0]
    assert outcomes(host, "spam", stored.folder / "mail" / "later") == {"learnt"}
    host.run("check")


@pytest.mark.parametrize("table", ["lessons", "features"])
def test_a_damaged_record_leaves_the_file_as_it_was_until_a_backup_is_restored(new_host, stored, mail, table):
    host = new_host("stopped")
    database = host.state / "junkd.db"
    with closing(sqlite3.connect(database)) as file, file:
        # The last, so that the others have been rewritten when it is met.
        file.execute(f"UPDATE {table} SET record = substr(record, 2) "
                     f"WHERE rowid = (SELECT max(rowid) FROM {table})")
    before = content(database)

    assert b"junkd restore" in host.run("check", check=False).stderr
    host.start()
    assert scan(host.milter, mail.ham()).flag == "NO"
    health = host.run("health", check=False)
    assert health.returncode != 0 and b"damaged" in health.stdout + health.stderr
    assert content(database) == before

    host.run("restore", stored.folder / "backup.db")
    host.run("health")
    assert listing(host) == stored.listings[0]
    assert_filters(host, mail)

"""The state folder: links that its owner puts there, the spool, leftovers, and a mistyped name."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from rigs.accounts import as_account, hand_over, run_as
from rigs.console_api import ConsoleApi
from rigs.junkd import Junkd
from rigs.lessons import lesson_counts
from rigs.machine import free_address, wait_for
from rigs.made_up_mail import write_maildir
from rigs.milter_client import scan

OWNER, MAIL_STORE, USER = "daemon", "mail", "nobody"
MIB = 1 << 20


@pytest.fixture
def site(trained):
    """Not started yet."""
    hand_over(trained.state, OWNER)
    trained.configure(mail_accounts=[MAIL_STORE], http=free_address())
    return trained


@pytest.fixture
def vault(scratch):
    """A folder of root's and its group's alone."""
    folder = scratch / "vault"
    folder.mkdir()
    folder.chmod(0o770)
    return folder


def start(site):
    return site.start(**as_account(OWNER, site.folder))


def plant_link(link, target):
    if link.is_dir():
        link.rmdir()
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_root_follows_no_link_to_a_database_of_its_own(site, scratch, vault, mail):
    shutil.copy(site.state / "junkd.db", vault / "other.db")
    plant_link(site.state / "junkd.db", vault / "other.db")
    before = contents(vault)
    spam = write_maildir(scratch / "spam", [mail.spam()])
    for command in [("status",), ("classify", spam), ("lessons",), ("check",), ("undo", "--site"),
                    ("train", "--spam", spam), ("learn", "spam", spam), ("backup", scratch / "backup")]:
        assert site.run(*command, check=False).returncode == os.EX_NOPERM, command
    assert b"model is ready" not in site.run("doctor", check=False).stdout
    assert scan(site.start().milter, mail.spam()).verdict == "error"
    site.stop()
    assert contents(vault) == before


def test_root_spools_nothing_behind_a_link(site, vault, mail):
    (site.state / "junkd.db").write_bytes(b"rubbish" * 1000)
    plant_link(site.state / "spool", vault)
    assert b"not learnt" in site.run("learn", "spam", stdin=mail.spam(), check=False).stderr
    assert contents(vault) == {}


def test_root_shows_no_secret_from_behind_a_link(site, vault):
    (vault / "key").write_text("a-secret-of-roots-and-long-enough\n")
    plant_link(start(site).state / "console.token", vault / "key")
    result = site.run("console", check=False)
    assert result.returncode == os.EX_NOPERM and b"secret" not in result.stdout


def test_a_daemon_of_roots_writes_no_token_behind_a_link(site, vault):
    (vault / "notes").write_text("precious")
    plant_link(site.state / "console.token.new", vault / "notes")
    site.start()
    assert contents(vault) == {"notes": b"precious"}


def test_root_writes_no_backup_behind_a_link_in_the_state(site, vault):
    plant_link(site.state / "backups", vault)
    assert site.run("backup", site.state / "backups" / "copy", check=False).returncode != 0
    assert contents(vault) == {}


@pytest.mark.parametrize("daemon_runs", [False, True])
def test_root_still_reads_its_own_mail_and_keeps_its_own_backups(site, vault, mail, daemon_runs):
    spam, ham = lesson_counts(start(site) if daemon_runs else site)
    site.run("backup", vault / "backup")
    assert [(path.name, path.owner()) for path in vault.iterdir()] == [("backup", "root")]
    site.run("train", "--spam", write_maildir(vault / "spam", (mail.spam() for _ in range(200))))
    assert lesson_counts(site) == (spam + 200, ham)
    site.run("restore", vault / "backup")
    assert lesson_counts(site) == (spam, ham)


def test_a_database_is_restored_with_its_write_ahead_log(daemon, scratch, mail):
    daemon.learn("spam", mail.spam())
    counts = lesson_counts(daemon)
    daemon.kill()
    other = Junkd(scratch / "other")
    other.run("restore", daemon.state / "junkd.db")
    assert lesson_counts(other) == counts


def test_feedback_that_root_spools_is_roots(site, mail):
    with closing(sqlite3.connect(start(site).state / "junkd.db")) as intruder:
        intruder.execute("BEGIN EXCLUSIVE")
        assert b"spooled" in site.run("learn", "spam", "--user", "ann", stdin=mail.spam(), check=False).stdout
    batch, = wait_for(lambda: site.json("lessons", "--user", "ann")["batches"], "the lesson")
    assert batch["source"] == "root"


@pytest.mark.parametrize("owner, mode", [("root", 0o1733), ("root", 0o1777), (OWNER, 0o1333)])
def test_a_spool_that_cannot_be_emptied_is_unhealthy(site, owner, mode):
    api, spool = ConsoleApi(start(site)), site.state / "spool"
    shutil.chown(spool, owner)
    spool.chmod(mode)
    health = site.run("health", check=False)
    assert health.returncode == os.EX_UNAVAILABLE and str(spool).encode() in health.stderr
    assert api.request("GET", "/healthz").status == 503
    assert (api.metrics()["junkd_spool_up"], api.metrics()["junkd_database_up"]) == (0, 1)
    site.wait_for_log(f"cannot use the spool {spool}")
    for command in "status", "doctor":
        assert b"cannot use the spool" in site.run(command, check=False).stdout, command

    shutil.chown(spool, OWNER)
    spool.chmod(0o1733)
    site.run("health")


def test_a_spool_that_has_gone_is_made_again(site):
    (start(site).state / "spool").rmdir()
    wait_for(lambda: site.run("health", check=False).returncode == 0, "the new spool")


def long_mail(folder, count):
    """Of each, junkd keeps about a quarter of a MiB."""
    return write_maildir(folder, (b"From: a@example.test\nSubject: %d\n\n" % number + b"long text\n" * 25_000
                                  for number in range(count)))


def spooled_bytes(site):
    return sum(file.stat().st_size for file in (site.state / "spool").glob("*.feedback"))


def test_the_spool_has_a_quota_for_each_user_and_account(site, scratch, mail):
    def report(account, user, *paths):
        return run_as(account, site, "learn", "spam", "--user", user, *paths, stdin=mail.spam(), check=False)

    flood = long_mail(scratch / "flood", 150)
    refusal = report(MAIL_STORE, "ann", flood)
    assert refusal.returncode == os.EX_TEMPFAIL and b"user's quota of 32 MiB" in refusal.stderr
    assert 31 * MIB < spooled_bytes(site) <= 32 * MIB
    assert report(MAIL_STORE, "bob").returncode == 0

    for user in "carol", "dave", "eve", "fred":
        refusal = report(MAIL_STORE, user, flood)
    assert b"account's quota of 128 MiB" in refusal.stderr and spooled_bytes(site) <= 128 * MIB
    assert report(USER, USER).returncode == 0

    for file in (site.state / "spool").glob("*.feedback"):
        file.unlink()
    assert report(MAIL_STORE, "ann", next((flood / "cur").iterdir())).returncode == 0


def test_no_account_fills_a_small_disk_through_the_spool(site, scratch, mail):
    flood, spool = long_mail(scratch / "flood", 50), site.state / "spool"
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m,mode=1733", "tmpfs", spool], check=True)
    try:
        assert b"quota" in run_as(USER, site, "learn", "spam", flood, check=False).stderr
        assert shutil.disk_usage(spool).free > 3 * MIB
        run_as(MAIL_STORE, site, "learn", "spam", stdin=mail.spam())
    finally:
        subprocess.run(["umount", "--lazy", spool], check=True)


def test_a_tally_in_the_wrong_hands_costs_no_feedback(site, mail):
    run_as(USER, site, "learn", "spam", stdin=mail.spam())
    tally, = (site.state / "spool").glob("*.tally")
    shutil.chown(tally, MAIL_STORE)
    run_as(USER, site, "learn", "spam", stdin=mail.spam())
    start(site)
    wait_for(lambda: not any((site.state / "spool").iterdir()), "the spool to empty")
    assert site.json("lessons", "--user", USER)["spam"] == 2


def test_what_killed_commands_left_is_cleared_away(trained, scratch):
    left = [trained.state / "spool" / "1.draft", trained.state / "restore.db.7.partial",
            scratch / "backup.7.partial", scratch / "backup.7.partial-journal"]
    unrelated = [scratch / "film.7.partial", scratch / "backup.old.partial", scratch / "backup.7"]
    being_written = [trained.state / "spool" / "2.draft", scratch / "backup.8.partial"]
    for file in left + unrelated + being_written:
        file.write_bytes(b"half")
    for file in left + unrelated:
        os.utime(file, (0, 0))
    trained.start().run("backup", scratch / "backup")
    wait_for(lambda: not any(file.exists() for file in left), "the leftovers to go")
    assert all(file.exists() for file in unrelated + being_written)


def test_a_mistyped_state_is_named_and_not_made(scratch, mail):
    junkd, message = Junkd(scratch), mail.spam()
    for command in [("classify",), ("explain",), ("status",), ("lessons",), ("check",), ("undo", "--site"),
                    ("undo", "--site", "--dry-run"), ("backup", scratch / "backup")]:
        result = junkd.run(*command, stdin=message, check=False)
        assert result.returncode == os.EX_NOINPUT, command
        assert f"no state folder at {junkd.state}".encode() in result.stderr, command
    assert b"no state folder" in junkd.run("doctor", check=False).stdout
    assert junkd.run("filter", stdin=message).stdout == message
    for command in "health", "console":
        assert junkd.run(command, check=False).returncode == os.EX_UNAVAILABLE
    assert not junkd.state.exists()

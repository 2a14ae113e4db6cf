"""Who owns the state, and which accounts may teach and administer."""

import os
import stat

import pytest

from rigs.accounts import as_account, hand_over, run_as
from rigs.junkd import Daemon
from rigs.lessons import lesson_counts
from rigs.machine import free_address, wait_for
from rigs.made_up_mail import write_maildir
from rigs.milter_client import scan

OWNER, ADMIN, MAIL_STORE, USER = "daemon", "backup", "mail", "nobody"


@pytest.fixture
def site(trained):
    """Not started yet."""
    hand_over(trained.state, OWNER)
    trained.configure(admin_accounts=[ADMIN], mail_accounts=[MAIL_STORE])
    return trained


def start(site):
    return site.start(**as_account(OWNER, site.folder))


def test_the_state_is_private_whatever_the_umask(scratch, mail):
    junkd = Daemon(scratch, http=free_address())
    junkd.start(umask=0)
    try:
        junkd.learn("spam", mail.spam())
        junkd.run("backup", scratch / "backup", umask=0)
        modes = {path.name: stat.S_IMODE(path.stat().st_mode)
                 for path in (junkd.state, *junkd.state.iterdir(), scratch / "backup")}
    finally:
        junkd.close()
    assert (modes.pop("state"), modes.pop("spool"), modes.pop("control.sock")) == (0o711, 0o1733, 0o666)
    assert {"junkd.db", "junkd.db-wal", "backup"} <= modes.keys()
    assert {name for name, mode in modes.items() if mode & 0o077} == set()


@pytest.mark.parametrize("daemon_runs", [False, True])
def test_the_commands_of_root_leave_the_state_to_its_owner(site, scratch, mail, daemon_runs):
    if daemon_runs:
        start(site)
    ham = write_maildir(scratch / "ham", [mail.ham()])
    spam = write_maildir(scratch / "spam", [mail.spam()])
    commands = [("status",), ("classify", ham), ("train", "--ham", ham, "--spam", spam),
                ("learn", "ham", spam), ("lessons",), ("undo", "--user", "ann"), ("check",),
                ("backup", scratch / "backup")]
    for command in commands + ([] if daemon_runs else [("restore", scratch / "backup")]):
        site.run(*command)
        assert {path.name for path in site.state.rglob("*") if path.owner() != OWNER} == set(), command
    if not daemon_runs:
        start(site)
    site.run("health")


@pytest.mark.parametrize("account", ["root", OWNER, ADMIN, MAIL_STORE])
def test_a_lesson_of_any_permitted_account_changes_the_next_scan(site, mail, account):
    missed = mail.novel(like="ham")
    assert scan(start(site).milter, missed).flag == "NO"
    run_as(account, site, "learn", "spam", stdin=missed)
    assert scan(site.milter, missed).flag == "YES"


@pytest.mark.parametrize("daemon_runs", [False, True])
def test_any_other_account_teaches_only_for_itself(site, mail, daemon_runs):
    spam, ham = lesson_counts(site)
    own, foreign = mail.novel(like="ham"), mail.novel(like="ham")
    if daemon_runs:
        start(site)
    attempt = run_as(USER, site, "learn", "spam", "--user", "ann", stdin=foreign, check=False)
    run_as(USER, site, "learn", "spam", stdin=own)
    if daemon_runs:
        assert attempt.returncode == os.EX_NOPERM
    else:
        start(site)
    wait_for(lambda: scan(site.milter, own, [f"{USER}@example.test"]).flag == "YES", "the lesson")
    assert lesson_counts(site) == (spam + 1, ham)
    assert scan(site.milter, own, ["ann@example.test"]).flag == "NO"
    assert scan(site.milter, foreign, ["ann@example.test"]).flag == "NO"


@pytest.mark.parametrize("account", [MAIL_STORE, USER])
def test_only_admins_administer(site, scratch, mail, account):
    start(site).learn("spam", mail.spam(), user="ann")
    before = lesson_counts(site)
    (scratch / "open").mkdir()
    (scratch / "open").chmod(0o777)
    for command in ("undo", "--user", "ann"), ("backup", scratch / "open" / "copy"):
        assert run_as(account, site, *command, check=False).returncode == os.EX_NOPERM, command
    assert lesson_counts(site) == before
    assert b"ann" not in run_as(account, site, "lessons").stdout
    assert b"ann" in run_as(ADMIN, site, "lessons").stdout
    run_as(ADMIN, site, "undo", "--user", "ann")
    assert lesson_counts(site) != before

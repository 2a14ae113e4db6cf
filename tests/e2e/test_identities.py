"""Who somebody is, and whose mail an address gets, are two things, at every door."""

import os
import signal
import subprocess

import pytest

from rigs.accounts import as_account, hand_over, run_as
from rigs.console_api import ConsoleApi
from rigs.lessons import lesson_counts
from rigs.machine import free_address, port_of, wait_for
from rigs.made_up_mail import write_maildir
from rigs.milter_client import scan
from rigs.samples import assert_tagged

OWNER, MAIL_STORE, SCANNER, USER = "daemon", "mail", "news", "games"


@pytest.fixture
def site(trained, scratch):
    """Not started yet. The mail for USER goes to ann."""
    hand_over(trained.state, OWNER)
    (scratch / "aliases").write_text(f"{USER}: root\nroot: ann\n")
    trained.configure(mail_accounts=[MAIL_STORE], alias_files=[scratch / "aliases"], http=free_address(),
                      spamd=free_address(), spamd_tell_from=["127.0.0.1"])
    return trained


def start(site):
    return site.start(**as_account(OWNER, site.folder))


def teachers(site):
    return {entry["user"]: entry["spam"] for entry in site.json("lessons")["users"] if entry["user"]}


def verdict(site, message, recipient):
    return scan(site.milter, message, [recipient]).flag


def report_as_the_account(site, message):
    run_as(USER, start(site), "learn", "spam", stdin=message)


def report_through_the_spool(site, message):
    run_as(USER, site, "learn", "spam", stdin=message)
    start(site)


def report_through_the_mail_store(site, message):
    run_as(MAIL_STORE, start(site), "learn", "spam", "--user", USER, stdin=message)


def report_by_forwarding(site, message):
    run_as(OWNER, start(site), "learn", "spam", "--user", USER, stdin=message)


def report_by_tell(site, message):
    port = port_of(start(site).settings["spamd"])
    subprocess.run(["spamc", "-F", "/dev/null", "-d", "127.0.0.1", "-p", str(port), "-u", USER, "-L", "spam"],
                   input=message, capture_output=True, check=True)


def report_by_moving_mail(site, message):
    home = site.folder / USER
    inbox, junk = write_maildir(home / "Maildir", []), write_maildir(home / "Maildir" / ".Junk", [])
    (inbox / "cur" / "1.host:2,S").write_bytes(message)
    hand_over(home, OWNER)
    site.configure(follow_maildirs=[inbox])
    start(site)
    wait_for(lambda: [file for file in site.state.glob("maildirs/*") if not file.suffix], "the first look")
    (inbox / "cur" / "1.host:2,S").rename(junk / "cur" / "1.host:2,S")


@pytest.mark.parametrize("report", [report_as_the_account, report_through_the_spool, report_by_forwarding,
                                    report_through_the_mail_store, report_by_tell, report_by_moving_mail])
def test_an_alias_lends_nobody_the_name_or_the_trust_of_its_target(site, mail, report):
    site.configure(trusted_users=["ann"])
    message = mail.novel(like="ham")
    report(site, message)
    assert wait_for(lambda: teachers(site), "the lesson") == {USER: 1}
    for recipient in "ann", "bob", USER:
        assert verdict(site, message, f"{recipient}@example.test") == "NO", recipient


def test_an_account_neither_sees_nor_undoes_the_lessons_of_its_aliases_target(site, mail):
    message = mail.novel(like="ham")
    start(site).learn("spam", message, user="ann")
    assert b"ann" not in run_as(USER, site, "lessons").stdout
    assert run_as(USER, site, "classify", "--user", USER, stdin=message).stdout.startswith(b"ham")
    run_as(USER, site, "undo", "--since", "1h")
    run_as(USER, site, "learn", "forget", stdin=message)
    assert teachers(site) == {"ann": 1}


def test_trust_in_an_address_is_not_trust_in_its_local_part(trained, mail):
    trained.configure(trusted_users=["x@example.org"])
    trained.start()
    for user, reach in ("x", "NO"), ("x", "NO"), ("x@other.test", "NO"), ("x@example.org", "YES"):
        message = mail.novel(like="ham")
        trained.learn("spam", message, user=user)
        assert verdict(trained, message, "bob@example.test") == reach, user
    assert teachers(trained) == {"x": 2, "x@other.test": 1, "x@example.org": 1}


def test_a_lesson_follows_its_user_and_an_administrator_may_name_them_by_an_alias(site, mail):
    first, second = mail.novel(like="ham"), mail.novel(like="ham")
    start(site).learn("spam", first, user="Root@example.test")
    api = ConsoleApi(site)
    api.post("learn", second, label="spam", user=USER)
    assert teachers(site) == {"ann": 2}
    for address in "ann@example.test", "Ann+shop@example.test", f"{USER}@example.test":
        assert verdict(site, first, address) == "YES", address
        assert site.classify(second, address)["verdict"] == "spam", address
        assert api.post("explain", second, user=address)["user"] == "ann", address


def test_undo_picks_the_listed_name_though_it_has_become_an_alias(site, scratch, mail):
    message = mail.novel(like="ham")
    start(site).learn("spam", message, user="ann")
    for user in "old@example.test", "older@example.test", "oldest@example.test":
        site.learn("spam", message, user=user)
    (scratch / "aliases").write_text("@example.test ann\n")
    site.signal(signal.SIGHUP)
    site.wait_for_log("reloaded")
    api = ConsoleApi(site)
    assert api.post("undo", user="old@example.test")["spam"] == 1
    assert site.json("undo", "--user", "older@example.test")["spam"] == 1
    assert teachers(site) == {"ann": 1, "oldest@example.test": 1}
    api.post("learn", message, label="forget", user="oldest@example.test", exact="true")
    assert teachers(site) == {"ann": 1}


def test_an_ordinary_accounts_mail_is_tagged_but_is_not_the_sites_traffic(site, mail):
    before = start(site).status()
    for _ in range(3):
        assert_tagged(run_as(USER, site, "filter", stdin=mail.spam()).stdout, "YES")
    assert site.status() == before
    assert ConsoleApi(site).get("recent")["held"] == 0
    assert "NOQUEUE" not in site.log()


@pytest.mark.parametrize("account", [OWNER, MAIL_STORE, SCANNER])
def test_the_accounts_that_carry_mail_scan_for_anybody(site, mail, account):
    site.configure(scan_accounts=[SCANNER])
    message = mail.novel(like="ham")
    start(site).learn("spam", message, user="ann")
    assert_tagged(run_as(account, site, "filter", "--user", "root@example.test", stdin=message).stdout, "YES")
    assert site.status()["scanned"] == 1


def test_an_account_that_scans_for_others_does_not_teach_for_them(site, mail):
    site.configure(scan_accounts=[SCANNER])
    before = lesson_counts(start(site))
    attempt = run_as(SCANNER, site, "learn", "spam", "--user", "ann", stdin=mail.spam(), check=False)
    assert attempt.returncode == os.EX_NOPERM and lesson_counts(site) == before


def test_no_account_sees_what_another_user_taught(site, mail):
    anns, namesakes, own = (mail.novel(like="ham") for _ in range(3))
    start(site).learn("spam", anns, user="ann")
    run_as(MAIL_STORE, site, "learn", "spam", "--user", f"{USER}@other.test", stdin=namesakes)
    run_as(USER, site, "learn", "spam", stdin=own)
    for command in "classify", "explain":
        attempt = run_as(USER, site, command, "--user", "ann", stdin=anns, check=False)
        assert attempt.returncode == os.EX_NOPERM
    for user, message, flag in [("ann", anns, "NO"), (f"{USER}@other.test", namesakes, "NO"),
                                (USER, own, "YES")]:
        assert_tagged(run_as(USER, site, "filter", "--user", user, stdin=message).stdout, flag)

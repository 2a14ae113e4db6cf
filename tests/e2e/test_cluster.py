"""Several daemons that share one model through a real PostgreSQL."""

import itertools
import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rigs.clock import clock_ahead
from rigs.junkd import Daemon, Junkd
from rigs.machine import wait_for
from rigs.made_up_mail import MailMaker, write_maildir
from rigs.milter_client import scan
from rigs.postgres import PASSWORD, Postgres, wait_until_in_step

pytestmark = pytest.mark.concurrent

NewHost = Callable[..., Daemon]


@pytest.fixture(scope="module")
def installed(module_scratch: Path) -> Iterator[Postgres]:
    with Postgres(module_scratch / "postgres") as server:
        yield server


@pytest.fixture
def postgres(installed: Postgres) -> Postgres:
    return installed if installed.running() else installed.start()


@pytest.fixture
def new_host(scratch: Path, postgres: Postgres) -> Iterator[NewHost]:
    uri = postgres.new_database()
    made: list[Daemon] = []

    def make(copy_of: Path | None = None, **settings: object) -> Daemon:
        made.append(Daemon(scratch / f"host{len(made)}", copy_of, **{"cluster": uri, **settings}))
        return made[-1].start()

    yield make
    for host in made:
        host.close()
        assert PASSWORD not in host.log()


@pytest.fixture
def hosts(new_host: NewHost, postgres: Postgres, trained_state: Path) -> list[Daemon]:
    """A trained host and two new ones, of which one was there first."""
    early = new_host()
    wait_until_in_step(postgres, [early])
    three = [new_host(trained_state), early, new_host()]
    wait_until_in_step(postgres, three)
    return three


def fingerprint(host: Junkd) -> tuple[object, ...]:
    probes = MailMaker("probes")
    status = host.status()
    ratios = [host.classify(message, user)["log_likelihood_ratio"]
              for message in (probes.ham(), probes.spam()) for user in (None, "alice")]
    return (status["spam_lessons"], status["ham_lessons"], status["features"], *ratios)


def assert_converge(postgres: Postgres, hosts: list[Daemon]) -> None:
    wait_until_in_step(postgres, hosts)
    assert len({fingerprint(host) for host in hosts}) == 1
    for host in hosts:
        host.run("check")


def test_a_single_host_founds_a_cluster_and_keeps_its_model(hosts: list[Daemon], scratch: Path,
                                                            trained_state: Path) -> None:
    alone = fingerprint(Junkd(scratch / "alone", trained_state))
    assert [fingerprint(host) for host in hosts] == [alone] * 3


def test_every_kind_of_change_reaches_every_host(hosts: list[Daemon], postgres: Postgres,
                                                 mail: MailMaker) -> None:
    first, second, third = hosts
    before = fingerprint(first)
    missed = mail.novel(like="ham")

    def verdicts() -> set[str]:
        assert_converge(postgres, hosts)
        return {scan(host.milter, missed).verdict for host in hosts}

    first.learn("spam", missed)
    assert verdicts() == {"spam"}
    relabelled = second.json("learn", "ham", stdin=missed)
    assert verdicts() == {"ham"}
    third.run("undo", "--batch", relabelled["batch"])
    assert verdicts() == {"spam"}
    second.learn("forget", missed)
    assert_converge(postgres, hosts)
    assert fingerprint(first) == before


def test_expiry_travels_and_keeps_the_log_bounded(new_host: NewHost, postgres: Postgres, mail: MailMaker,
                                                  scratch: Path, trained_state: Path) -> None:
    hosts = [new_host(trained_state, max_lessons=400), new_host()]
    hosts[0].run("train", "--spam", write_maildir(scratch / "spam", (mail.spam() for _ in range(900))))
    assert_converge(postgres, hosts)
    status = hosts[1].status()
    assert status["spam_lessons"] + status["ham_lessons"] == 400

    hosts[0].restart()  # a host compacts the log when it connects
    removals = "SELECT count(*) FROM junkd_log WHERE lesson IS NULL"
    wait_for(lambda: postgres.sql(hosts[0].settings["cluster"], removals) == "400", "the log to be compacted")


def test_hosts_told_opposite_things_while_postgresql_is_away_converge(
        hosts: list[Daemon], postgres: Postgres, mail: MailMaker) -> None:
    first, second, _ = hosts
    disputed, agreed = mail.novel(like="ham"), mail.novel(like="ham")
    postgres.stop()
    first.learn("ham", disputed)
    second.learn("spam", disputed)
    first.learn("spam", agreed)
    assert [scan(host.milter, disputed).verdict for host in (first, second)] == ["ham", "spam"]
    wait_for(lambda: not first.status()["cluster"]["connected"], "the host to notice")
    assert first.status()["cluster"]["outbox"] == 2
    assert b"outbox" in first.run("doctor", check=False).stdout.lower()

    second.kill()  # its outbox is durable
    postgres.start()
    wait_until_in_step(postgres, [first])
    second.start()
    assert_converge(postgres, hosts)
    assert {host.classify(message)["verdict"] for host in hosts for message in (disputed, agreed)} == {"spam"}


def test_a_late_older_word_loses(hosts: list[Daemon], postgres: Postgres, mail: MailMaker) -> None:
    message = mail.novel(like="ham")
    hosts[0].stop()
    hosts[0].learn("ham", message)  # without a daemon, straight into the outbox
    hosts[1].learn("spam", message)
    wait_until_in_step(postgres, hosts[1:])
    hosts[0].start()
    assert_converge(postgres, hosts)
    assert hosts[0].classify(message)["verdict"] == "spam"


@pytest.mark.unsanitized
def test_a_host_whose_clock_was_ahead_misdates_and_outvotes_no_other(
        hosts: list[Daemon], postgres: Postgres, mail: MailMaker) -> None:
    ahead, other, _ = hosts
    relabelled, forgotten = mail.novel(like="ham"), mail.novel(like="ham")
    ahead.stop()
    for label, message in ("ham", relabelled), ("ham", forgotten), ("forget", forgotten):
        ahead.run("learn", label, stdin=message, env=clock_ahead(days=1))
    ahead.start()
    wait_until_in_step(postgres, hosts)
    for message in relabelled, forgotten:
        other.learn("spam", message)
    assert_converge(postgres, hosts)
    assert {ahead.classify(message)["verdict"] for message in (relabelled, forgotten)} == {"spam"}
    assert other.json("lessons", "--until", "0s")["spam"] == other.status()["spam_lessons"]


def test_a_long_absent_host_catches_up_with_removals_that_the_log_has_dropped(
        hosts: list[Daemon], postgres: Postgres, mail: MailMaker) -> None:
    present, absent, _ = hosts
    uri = present.settings["cluster"]
    forgotten, own = mail.novel(like="ham"), mail.novel(like="ham")
    present.learn("spam", forgotten)
    wait_until_in_step(postgres, hosts)
    absent.stop()
    absent.learn("spam", own)
    present.learn("forget", forgotten)
    wait_until_in_step(postgres, [present])
    postgres.sql(uri, "UPDATE junkd_log SET written = now() - interval '60 days'")
    present.restart()
    removals = "SELECT count(*) FROM junkd_log WHERE lesson IS NULL"
    wait_for(lambda: postgres.sql(uri, removals) == "0", "the log to be compacted")

    absent.start()
    assert_converge(postgres, hosts)
    assert absent.json("learn", "forget", stdin=forgotten)["outcome"] == "not-known"
    assert present.classify(own)["verdict"] == "spam"


def test_the_hosts_refill_a_log_that_was_lost(hosts: list[Daemon], postgres: Postgres) -> None:
    before = fingerprint(hosts[0])
    for host in hosts:
        host.stop()
    postgres.sql(hosts[0].settings["cluster"], "DROP TABLE junkd_log, junkd_cluster")
    for host in hosts:
        host.start()
    assert_converge(postgres, hosts)
    assert fingerprint(hosts[2]) == before


def test_the_hosts_mend_a_log_that_went_back_in_time(hosts: list[Daemon], postgres: Postgres,
                                                     mail: MailMaker) -> None:
    first, second, third = hosts
    third.stop()
    missed = mail.novel(like="ham")
    first.learn("spam", missed)
    wait_until_in_step(postgres, [first, second])
    postgres.sql(first.settings["cluster"], "UPDATE junkd_cluster SET head = head - 1;"
                 "DELETE FROM junkd_log WHERE position > (SELECT head FROM junkd_cluster)")
    third.start()
    wait_for(lambda: third.classify(missed)["verdict"] == "spam", "the lost lesson")
    assert_converge(postgres, hosts)


def test_a_foreign_model_is_refused_with_the_cure_and_goes_on_filtering(
        hosts: list[Daemon], new_host: NewHost, postgres: Postgres, mail: MailMaker, scratch: Path) -> None:
    before = fingerprint(hosts[0])
    foreign = Junkd(scratch / "foreign")
    foreign.learn("spam", mail.spam())
    stranger = new_host(foreign.state)
    stranger.wait_for_log("another hash seed")
    assert "move junkd.db" in stranger.status()["cluster"]["problem"]
    assert stranger.status()["spam_lessons"] == 1
    assert scan(stranger.milter, mail.spam()).verdict == "not-ready"
    assert fingerprint(hosts[0]) == before

    postgres.sql(hosts[0].settings["cluster"], "UPDATE junkd_cluster SET feature_format = 99")
    hosts[0].wait_for_log("same release of junkd")


def test_a_new_host_keeps_feedback_until_it_has_met_the_cluster(
        hosts: list[Daemon], new_host: NewHost, postgres: Postgres, mail: MailMaker) -> None:
    postgres.stop()
    late = new_host()
    missed = mail.novel(like="ham")
    assert b"waits in the spool" in late.run("learn", "spam", stdin=missed, check=False).stderr
    postgres.start()
    wait_for(lambda: hosts[0].classify(missed)["verdict"] == "spam", "the feedback to arrive")


@pytest.mark.parametrize("password", [f"{PASSWORD}-no", f"{PASSWORD}@x", f"x/{PASSWORD}", f"{PASSWORD}%zz"])
def test_a_password_never_reaches_the_log_or_the_status(new_host: NewHost, postgres: Postgres,
                                                        password: str) -> None:
    host = new_host(cluster=postgres.uri("postgres").replace(PASSWORD, password))
    host.wait_for_log("out of step")
    assert PASSWORD.encode() not in host.run("status").stdout + host.run("settings").stdout


def test_no_acknowledged_lesson_is_lost_to_crashes(hosts: list[Daemon], postgres: Postgres) -> None:
    finished = threading.Event()
    alive = {host.milter: threading.Lock() for host in hosts}  # held to scan, and to crash the host

    def teach(host: Daemon) -> list[tuple[bytes, str]]:
        mail, acknowledged = MailMaker(host.folder.name), []
        for label, user in zip(itertools.cycle(["spam", "ham"]), itertools.cycle(["", "", "alice"])):
            if finished.is_set():
                break
            message = mail.novel(like="ham")
            if host.run("learn", label, "--user", user, stdin=message, check=False).returncode == 0:
                acknowledged.append((message, user))
            finished.wait(0.03)
        return acknowledged

    def keep_scanning() -> int:
        mail, scans = MailMaker("scans"), 0
        while not finished.wait(0.02):
            host = hosts[scans % 3]
            with alive[host.milter]:
                assert scan(host.milter, mail.ham()).verdict in ("ham", "unsure", "spam")
            scans += 1
        return scans

    with ThreadPoolExecutor(4) as pool:
        teaching, scanning = [pool.submit(teach, host) for host in hosts], pool.submit(keep_scanning)
        try:
            chaos = random.Random(1)
            for round_ in range(12):
                finished.wait(chaos.uniform(0.1, 0.4))
                if round_ % 4 == 1:
                    postgres.stop("immediate")
                elif round_ % 4 == 3:
                    postgres.start()
                victim = chaos.choice(hosts)
                with alive[victim.milter]:
                    victim.kill()
                    victim.start()
        finally:
            finished.set()
    assert scanning.result() > 0
    wait_for(lambda: not any(any((host.state / "spool").glob("*.feedback")) for host in hosts), "the spools")
    assert_converge(postgres, hosts)

    for host, lessons in zip(hosts[1:] + hosts[:1], teaching):
        assert lessons.result()
        for user in ("", "alice"):
            taught = (message for message, teacher in lessons.result() if teacher == user)
            folder = write_maildir(host.folder / f"taught-{user}", taught)
            answers = host.run("learn", "forget", "--user", user, folder).stdout.splitlines()
            assert all(b": forgotten" in answer for answer in answers)

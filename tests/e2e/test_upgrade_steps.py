"""The steps of docs/upgrading.md, between the real junkd 0.1.0 and this one."""

import pytest

from rigs.junkd import BINARY
from rigs.machine import wait_for
from rigs.made_up_mail import write_maildir
from rigs.milter_client import scan
from rigs.postgres import Postgres, wait_until_in_step
from rigs.release import Host, assert_filters, listing, released_program, with_subject

pytestmark = pytest.mark.slow


@pytest.fixture
def postgres(scratch):
    with Postgres(scratch / "postgres") as server:
        yield server


@pytest.fixture
def new_host(scratch):
    made = []

    def make(program=None, **settings):
        made.append(Host(scratch / f"host{len(made)}", program=program or released_program(), **settings))
        return made[-1].start()

    yield make
    for host in made:
        host.close()


def train(host, mail):
    host.run("train", "--ham", write_maildir(host.folder / "ham", (mail.ham() for _ in range(120))),
             "--spam", write_maildir(host.folder / "spam", (mail.spam() for _ in range(120))))
    return host


@pytest.fixture
def cluster(postgres, new_host, mail):
    """Three hosts on the release."""
    uri = postgres.new_database()
    hosts = [new_host(cluster=uri) for _ in range(3)]
    wait_until_in_step(postgres, hosts)
    train(hosts[0], mail)
    wait_until_in_step(postgres, hosts)
    return hosts


def upgrade(host):
    host.program = BINARY
    host.restart()
    host.run("health")
    host.run("check")


def roll_back(host):
    """Leaves the daemon stopped."""
    host.stop()
    host.program = released_program()
    host.run("restore", host.state / "schema-1.db")


def correct(host, mail):
    missed = mail.novel(like="ham")
    host.learn("spam", missed)
    assert scan(host.milter, missed).verdict == "spam"
    return missed


def assert_agree(postgres, hosts, mail):
    wait_until_in_step(postgres, hosts)
    probe = mail.novel(like="ham")
    wait_for(lambda: len({host.classify(probe)["log_likelihood_ratio"] for host in hosts}) == 1, "one score")
    for host in hosts:
        assert listing(host) == listing(hosts[0])
        assert_filters(host, mail)
        host.run("check")


def test_a_host_is_upgraded_and_rolled_back_twice(new_host, mail):
    host = train(new_host(), mail)
    for _ in range(2):
        missed = correct(host, mail)
        before, score = listing(host), host.classify(missed)["log_likelihood_ratio"]
        upgrade(host)
        assert listing(host) == before
        assert scan(host.milter, missed).verdict == "spam"
        assert_filters(host, mail)
        correct(host, mail)

        roll_back(host)
        host.start().run("health")
        host.run("check")
        assert (listing(host), host.classify(missed)["log_likelihood_ratio"]) == (before, score)


def test_a_lesson_is_found_although_the_release_lost_the_end_of_its_subject(new_host, mail):
    message = with_subject(mail.spam(), b"=?utf-8?B?0J7QsdC10LQ=?=\n =?utf-8?B?INCyINGH0LDRgQ==?=")
    host = new_host()
    host.learn("spam", message)
    upgrade(host)
    outcomes = [host.json("learn", word, stdin=message)["outcome"] for word in ("ham", "forget", "forget")]
    assert outcomes == ["relabelled", "forgotten", "not-known"]


def test_the_release_started_before_the_restore_lets_mail_pass_and_harms_nothing(new_host, mail):
    """Its package starts it."""
    host = train(new_host(), mail)
    before = listing(host)
    upgrade(host)
    correct(host, mail)
    since = listing(host)

    host.program = released_program()
    host.restart()
    answer = scan(host.milter, mail.spam())
    assert (answer.flag, answer.verdict) == ("NO", "error")
    assert "schema version" in host.status()["problem"]
    upgrade(host)
    assert listing(host) == since

    host.program = released_program()
    host.restart()
    host.run("restore", host.state / "schema-1.db")
    host.run("health")
    assert listing(host) == before
    assert_filters(host, mail)


def test_a_cluster_is_upgraded_one_host_at_a_time(postgres, cluster, mail):
    before = listing(cluster[0])
    corrections = []
    for done in range(1, len(cluster) + 1):
        upgraded, waiting = cluster[:done], cluster[done:]
        upgrade(upgraded[-1])
        wait_until_in_step(postgres, upgraded)
        corrections += [correct(host, mail) for host in cluster]
        assert_agree(postgres, upgraded, mail)
        for host in waiting:
            wait_for(lambda: "same release" in (host.status()["cluster"]["problem"] or ""), "the reason")
            assert host.status()["cluster"]["outbox"] == done
            assert listing(host)["spam"] == before["spam"] + done
            assert_filters(host, mail)

    assert listing(cluster[0])["spam"] == before["spam"] + len(corrections)
    assert {scan(host.milter, missed).verdict for host in cluster for missed in corrections} == {"spam"}


def test_the_later_word_wins_between_hosts_on_different_releases(postgres, cluster, mail):
    first, second, _ = cluster
    forgotten, relabelled = correct(first, mail), correct(first, mail)
    wait_until_in_step(postgres, cluster)
    upgrade(first)
    wait_until_in_step(postgres, [first])
    second.learn("ham", forgotten)
    first.learn("forget", forgotten)
    first.learn("forget", relabelled)
    second.learn("ham", relabelled)

    for host in cluster[1:]:
        upgrade(host)
    assert_agree(postgres, cluster, mail)
    assert first.json("learn", "forget", stdin=forgotten)["outcome"] == "not-known"
    assert first.json("learn", "spam", stdin=relabelled)["outcome"] == "relabelled"


def test_forget_removes_a_message_that_both_releases_filed_under_their_own_identity(postgres, cluster, mail):
    before = listing(cluster[0])
    missed = with_subject(mail.novel(like="ham"), b"=?koi8-r?B?78LFxA==?=")
    upgrade(cluster[0])
    wait_until_in_step(postgres, cluster[:1])
    for host in cluster[:2]:
        host.learn("spam", missed)
    for host in cluster[1:]:
        upgrade(host)
    wait_until_in_step(postgres, cluster)
    cluster[0].learn("forget", missed)
    assert listing(cluster[0]) == before


def test_a_cluster_is_rolled_back_into_an_empty_database(postgres, cluster, new_host, mail):
    *upgraded, left_behind = cluster
    before = listing(left_behind)
    for host in upgraded:
        upgrade(host)
    newcomer = new_host(BINARY, cluster=left_behind.settings["cluster"])
    correct(upgraded[0], mail)
    kept = correct(left_behind, mail)
    assert_agree(postgres, [*upgraded, newcomer], mail)

    uri = postgres.new_database()
    for host in upgraded:
        roll_back(host)
    for host in left_behind, newcomer:
        host.stop()
    newcomer.program = released_program()
    for file in newcomer.state.glob("junkd.db*"):
        file.rename(newcomer.folder / file.name)
    hosts = [*cluster, newcomer]
    for host in hosts:
        host.configure(cluster=uri)
        wait_until_in_step(postgres, [host.start()])

    assert_agree(postgres, hosts, mail)
    assert listing(newcomer)["batches"][1:] == before["batches"]
    missed = correct(newcomer, mail)
    assert_agree(postgres, hosts, mail)
    assert {scan(host.milter, message).verdict for host in hosts for message in (kept, missed)} == {"spam"}

"""Weights are a function of the lessons that stand, also in a model that is refitted in the background."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import open_folder
from rigs.junkd import Daemon, Junkd
from rigs.lessons import lesson_counts
from rigs.machine import wait_for
from rigs.made_up_mail import MailMaker, write_maildir
from rigs.milter_client import scan


def wordy(mail, like):
    """Mail with so many features that 600 make a large model."""
    plain = mail.novel(like=like)
    return plain + b"\n" + " ".join(mail.word() for _ in range(700)).encode()


@pytest.fixture(scope="module")
def large_state():
    with open_folder() as folder:
        mail, trainer = MailMaker("large"), Junkd(folder)
        ham, spam = (write_maildir(folder / label, (wordy(mail, label) for _ in range(300)))
                     for label in ("ham", "spam"))
        trainer.run("train", "--ham", ham, "--spam", spam)
        yield trainer.state


@pytest.fixture
def large(scratch, large_state):
    with Daemon(scratch, large_state) as daemon:
        yield daemon


def scores(junkd):
    probes = MailMaker("probes")
    return [junkd.classify(message, user)["log_odds"]
            for message in (probes.ham(), probes.spam()) for user in (None, "ann")]


def settle(daemon):
    wait_for(lambda: not daemon.status()["refitting"], "the refit")


@pytest.mark.concurrent
def test_scans_and_feedback_go_on_during_refits_and_undo_stays_exact(large, scratch, mail):
    before = scores(large)
    reports, good = [mail.novel(like="ham") for _ in range(70)], mail.ham()

    def report(message):
        large.learn("spam", message, user="ann")
        return scan(large.milter, message, ["ann@example.test"]).flag, scan(large.milter, good).flag

    with ThreadPoolExecutor(3) as pool:
        training = pool.submit(large.run, "train", "--spam", write_maildir(scratch / "more", [mail.spam()]))
        assert set(pool.map(report, reports)) == {("YES", "NO")}
        training.result()
    settle(large)
    large.run("check")
    refitted = scores(large)
    assert refitted != before
    large.restart()
    assert scores(large) == refitted

    batch = next(batch for batch in large.json("lessons", "--site")["batches"] if batch["ham"] == 0)
    large.run("undo", "--user", "ann")
    large.run("undo", "--batch", batch["batch"])
    assert scores(large) == before


def test_a_refit_that_a_kill_prevents_is_made_up_for(large, mail):
    message = mail.novel(like="ham")
    large.learn("spam", message)
    large.learn("spam", mail.novel(like="ham"))
    large.learn("ham", message)  # not the latest lesson, so a refit is due
    large.kill()
    read_only = scores(large)
    large.start().run("check")
    assert not large.status()["refitting"]
    assert scores(large) == read_only


def test_a_change_of_trusted_users_applies_to_the_lessons_that_stand(large, mail):
    message = mail.novel(like="ham")
    large.learn("spam", message, user="ann")
    for reloads, (trusted, flag) in enumerate([(["Ann"], "YES"), ([], "NO")], start=1):
        large.configure(trusted_users=trusted)
        large.signal(signal.SIGHUP)
        wait_for(lambda: large.log().count("reloaded") == reloads, "the reload")
        assert scan(large.milter, message, ["bob@example.test"]).flag == flag


def test_relabelling_by_a_copy_with_other_headers_is_undone_exactly(daemon, mail):
    message = mail.novel(like="ham")
    daemon.learn("spam", message)
    before = [*scores(daemon), daemon.classify(message)["log_odds"]]
    answer = daemon.json("learn", "ham", stdin=b"List-Id: <talk.lists.example>\nX-Loop: talk\n" + message)
    assert answer["outcome"] == "relabelled"
    daemon.restart()
    daemon.run("undo", "--batch", answer["batch"])
    assert [*scores(daemon), daemon.classify(message)["log_odds"]] == before
    daemon.run("check")


def test_one_person_does_not_second_their_own_report(daemon, mail):
    newsletter = mail.novel(like="ham")
    for name in "x@example.org", "x":
        daemon.learn("spam", newsletter, user=name)
    assert daemon.classify(newsletter, "bob")["verdict"] == "ham"
    daemon.learn("spam", mail.near_copy(newsletter), user="y")
    assert daemon.classify(newsletter, "bob")["verdict"] == "spam"


def test_a_user_who_mislabels_wholesale_changes_neither_verdicts_nor_figures(daemon, scratch, mail):
    daemon.learn("spam", mail.novel(like="ham"), user="ann")
    for label, make in ("spam", mail.ham), ("ham", mail.spam):
        folder = write_maildir(scratch / label, (make() for _ in range(100)))
        daemon.run("learn", label, "--user", "eve", folder)
    assert {daemon.classify(mail.ham(), "bob")["verdict"] for _ in range(20)} == {"ham"}
    assert {daemon.classify(mail.spam(), "bob")["verdict"] for _ in range(20)} == {"spam"}
    status = daemon.status()
    assert (status["corrections_to_spam"], status["corrections_to_ham"]) == (1, 0)


def test_one_users_rescue_helps_everybody(daemon, mail):
    wanted = mail.novel(like="spam")
    assert daemon.classify(wanted)["verdict"] == "spam"
    daemon.learn("ham", wanted, user="ann")
    assert scan(daemon.milter, mail.near_copy(wanted), ["bob@example.test", "eve@example.test"]).flag == "NO"
    assert scan(daemon.milter, mail.spam()).flag == "YES"


@pytest.mark.parametrize("ham, spam, verdict",
                         [(300, 10, "spam"), (100, 9, "not-ready"), (10, 200, "not-ready")])
def test_a_handful_of_spams_is_enough_but_not_a_handful_of_good_mail(scratch, mail, ham, spam, verdict):
    junkd = Junkd(scratch)
    junkd.run("train", "--ham", write_maildir(scratch / "ham", (mail.ham() for _ in range(ham))),
              "--spam", write_maildir(scratch / "spam", (mail.spam() for _ in range(spam))))
    assert junkd.classify(mail.spam())["verdict"] == verdict
    junkd.configure(min_lessons=100)
    assert not junkd.status()["ready"]


def test_at_the_limit_undo_brings_back_what_a_mistake_pushed_out(trained, scratch, mail):
    trained.configure(max_lessons=400)
    before, counts = scores(trained.start()), lesson_counts(trained)
    trained.run("train", "--ham", write_maildir(scratch / "mistake", (mail.spam() for _ in range(600))))
    assert sum(lesson_counts(trained)) == 400 and trained.status()["ready"]
    trained.restart()
    trained.run("undo", "--batch", trained.json("lessons")["batches"][0]["batch"])
    assert (scores(trained), lesson_counts(trained)) == (before, counts)


def test_the_files_shrink_to_a_lowered_limit(large):
    def megabytes():
        return sum(file.stat().st_size for file in large.state.glob("junkd.db*")) / 1e6

    assert megabytes() > 6
    large.configure(max_model_mb=3)
    large.restart()
    wait_for(lambda: megabytes() < 3.6 and not large.status()["refitting"], "the files to shrink")
    assert large.status()["ready"]
    large.run("check")

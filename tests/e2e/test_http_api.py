"""The HTTP door as scripts and monitors use it."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rigs.console_api import ConsoleApi
from rigs.junkd import Daemon
from rigs.machine import free_address
from rigs.made_up_mail import RECIPIENT, MailMaker, crlf
from rigs.milter_client import scan


@pytest.fixture
def daemon(trained: Daemon) -> Daemon:
    trained.configure(http=free_address(), http_hosts=["spam.example.test"], history_messages=60)
    return trained.start()


@pytest.fixture
def api(daemon: Daemon) -> ConsoleApi:
    return ConsoleApi(daemon)


def test_only_monitoring_and_the_sign_in_form_need_no_token(api: ConsoleApi, daemon: Daemon,
                                                            mail: MailMaker) -> None:
    before = daemon.status()
    for headers in {}, {"Authorization": "Bearer wrong"}, {"Cookie": f"token={api.token}"}:
        for path in "/", "/api/status", "/api/recent", "/api/unknown", f"/api/status?token={api.token}":
            assert api.request("GET", path, headers=headers).status == 401, path
        assert api.request("POST", "/api/learn?label=ham", mail.spam() * 2000, headers).status == 401
        for path in "/healthz", "/metrics", "/main.js":
            assert api.request("GET", path, headers=headers).status == 200, path
    assert daemon.status() == before

    page = api.request("GET", "/")
    assert page.status == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]


def test_the_token_is_private_and_outlives_a_restart(api: ConsoleApi, daemon: Daemon) -> None:
    assert (daemon.state / "console.token").stat().st_mode & 0o777 == 0o600
    daemon.restart()
    assert api.get("status")["ready"]


def test_a_bad_token_file_shuts_the_console_but_not_the_filter(api: ConsoleApi, daemon: Daemon,
                                                               mail: MailMaker) -> None:
    (daemon.state / "console.token").write_text("short\n")
    daemon.restart()
    assert scan(daemon.milter, mail.spam()).flag == "YES"
    refusal = api.request("GET", "/api/status", headers={"Authorization": "Bearer short"})
    assert refusal.status == 503 and "console.token" in refusal.json()["error"]


def test_foreign_names_and_pages_are_refused_even_with_the_token(api: ConsoleApi) -> None:
    def status(**headers: str) -> int:
        return api.request("GET", "/api/status", headers=api.signed_in | headers).status

    assert status(Host="rebound.example") == 403
    assert status(Origin="https://other.example") == 403
    assert status(Host="spam.example.test", Origin="https://spam.example.test") == 200


def test_scripts_get_the_same_answers_as_commands(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    message = mail.spam()
    classified = daemon.classify(message)
    assert api.get("status") == daemon.status()
    assert api.post("classify", b"\xef\xbb\xbf\r\n" + crlf(message)).items() <= classified.items()
    explanation = api.post("explain", message)
    assert explanation["for_spam"] == daemon.json("explain", stdin=message)["for_spam"]
    assert explanation["prior_log_odds"] + sum(explanation["fields"].values()) == pytest.approx(
        explanation["log_odds"])


def test_curl_teaches_a_large_message(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    message = mail.novel(like="ham") + b"and so on, at length\n" * 200_000
    subprocess.run(["curl", "--silent", "--fail", "--noproxy", "*", "--oauth2-bearer", api.token,
                    "--data-binary", "@-", f"http://127.0.0.1:{api.port}/api/learn?label=spam"],
                   input=message, check=True, capture_output=True)
    assert daemon.classify(message)["verdict"] == "spam"
    assert api.post("learn", message, label="forget")["items"][0]["outcome"] == "forgotten"


def test_slips_get_clear_errors_and_change_nothing(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    before, message = daemon.status(), mail.ham()
    for method, target, body, status, says in [
        ("POST", "learn", message, 400, "label=spam"),
        ("POST", "learn?label=junk", message, 400, "spam, ham, forget"),
        ("POST", "learn?label=spam&usr=bob", message, 400, "unknown parameter 'usr'"),
        ("POST", "learn?label=spam&user=", message, 400, "user is empty"),
        ("POST", "learn?label=spam", b"", 400, "empty"),
        ("POST", "learn?label=spam", b"%PDF-1.4\n", 400, "not mail"),
        ("POST", "learn?label=spam", 2 * b"From a@b Thu Jan  1 00:00:00 2026\n%b\n" % (message, message), 400,
         "several messages"),
        ("POST", "learn?label=spam&id=1", b"", 404, "no longer"),
        ("POST", "undo", b"", 400, "say what to undo"),
        ("POST", "undo?user=%20", b"", 400, "user is empty"),
        ("POST", "undo?batch=1x", b"", 400, "whole number"),
        ("POST", "undo?since=whenever", b"", 400, "whenever"),
        ("GET", "undo?site=true", None, 405, "POST"),
        ("GET", "threshold?prior=nan", None, 400, "between 0 and 1"),
        ("GET", "nothing", None, 404, "nothing at"),
    ]:
        reply = api.request(method, f"/api/{target}", body)
        assert reply.status == status and says in reply.json()["error"], (target, reply.body)
    assert daemon.status() == before


def test_the_history_is_bounded_and_paged(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    for number in range(70):
        scan(daemon.milter, mail.ham(), macros={"i": f"Q{number}"})
    listed = api.get("recent")["messages"] + api.get("recent", offset=50)["messages"]
    assert [message["queue_id"] for message in listed] == [f"Q{number}" for number in range(69, 9, -1)]
    daemon.restart()
    assert api.get("recent")["held"] == 0


def test_unsure_puts_the_most_doubtful_first(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    for _ in range(20):
        scan(daemon.milter, f"Subject: {mail.word()}\n\n{mail.word()}\n".encode())
        scan(daemon.milter, mail.ham().partition(b"\n\n")[0] + b"\n\n")
        scan(daemon.milter, mail.spam())
    doubts = [abs(message["now"]["log_odds"]) for message in api.get("recent", view="unsure")["messages"]]
    assert 1 < len(doubts) < 50 and doubts == sorted(doubts)


def test_recent_mail_shows_feedback_until_undone(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    message = mail.novel(like="ham")
    scan(daemon.milter, message)
    daemon.learn("spam", f"Delivered-To: {RECIPIENT}\n".encode() + message, user=RECIPIENT)
    [shown] = api.get("recent")["messages"]
    assert (shown["on_arrival"]["verdict"], shown["now"]["verdict"]) == ("ham", "spam")
    assert shown["taught"]["label"] == "spam"

    assert api.post("undo", batch=shown["taught"]["batch"])["spam"] == 1
    [shown] = api.get("recent")["messages"]
    assert (shown["taught"], shown["now"]["verdict"]) == (None, "ham")


def test_metrics_count_verdicts_and_corrections(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    before = api.metrics()
    for message in mail.spam(), mail.ham(), mail.ham():
        scan(daemon.milter, message)
    daemon.learn("spam", mail.novel(like="ham"))
    assert api.request("GET", "/healthz").json() == {"healthy": True, "ready": True}
    after = api.metrics()
    for name, growth in {'messages_total{door="milter",verdict="spam"}': 1, 'lessons{label="spam"}': 1,
                         'messages_total{door="milter",verdict="ham"}': 2, 'corrections{to="spam"}': 1,
                         'corrections{to="ham"}': 0, "scan_duration_seconds_count": 3}.items():
        assert after[f"junkd_{name}"] - before[f"junkd_{name}"] == growth, name
    assert after["junkd_ready"] == after["junkd_database_up"] == 1


def test_an_untrained_model_is_healthy_and_a_damaged_one_is_not(scratch: Path) -> None:
    with Daemon(scratch, http=free_address()) as daemon:
        api = ConsoleApi(daemon)
        assert api.request("GET", "/healthz").json() == {"healthy": True, "ready": False}
        daemon.stop()
        max(daemon.state.iterdir(), key=lambda file: file.stat().st_size).write_bytes(b"not a database" * 500)
        daemon.start()
        health = api.request("GET", "/healthz")
        assert health.status == 503 and health.json()["error"]
        assert api.metrics()["junkd_database_up"] == 0


@pytest.mark.concurrent
def test_looking_and_teaching_while_mail_flows(api: ConsoleApi, daemon: Daemon, mail: MailMaker) -> None:
    def scan_look_and_teach(message: bytes) -> None:
        scan(daemon.milter, message)
        newest = api.get("recent", search="example")["messages"][0]
        api.post("learn", id=newest["id"], label="spam")
        api.get("recent", view="unsure")
        api.get("activity")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(scan_look_and_teach, [mail.spam() for _ in range(24)]))
    assert api.metrics()['junkd_taught_total{as="spam"}'] == 24
    assert sum(period["spam"] for period in api.get("activity")["periods"]) == 24

"""Requests that wait for the database hold up no verdict, at any door."""

import select
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from rigs.console_api import ConsoleApi
from rigs.junkd import BINARY, Daemon, environment
from rigs.machine import PATIENCE, connect, free_address, wait_for
from rigs.made_up_mail import header_values
from rigs.samples import with_attachment

pytestmark = pytest.mark.concurrent

CROWD = 40  # many times the threads of a door
LARGE = 200_000  # too much for a scan on a network thread


@contextmanager
def locked_database(daemon):
    with closing(sqlite3.connect(daemon.state / "junkd.db", PATIENCE)) as intruder:
        intruder.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def crowd_asking(address, request):
    """What is done inside must be over while most of the crowd still waits."""
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(address)) for _ in range(CROWD)]
        for client in clients:
            client.sendall(request)
        yield
        answered, _, _ = select.select(clients, [], [], 0)
        assert len(answered) < CROWD / 2


def test_filter_tags_mail_while_undo_and_lessons_wait(trained, mail):
    def open_files():
        return len(list(Path(f"/proc/{trained.pid}/fd").iterdir()))

    trained.configure(threads=1)
    trained.start()
    before = open_files()
    with ExitStack() as waiting, locked_database(trained):
        for command in ["undo", "lessons"] * (CROWD // 2):
            waiting.enter_context(subprocess.Popen([BINARY, command, "--user", "ann", *trained.flags],
                                                   env=environment(), stdout=subprocess.DEVNULL))
        wait_for(lambda: open_files() > before + CROWD * 3 / 4, "the commands to connect")
        for message in mail.spam(), with_attachment(mail.spam(), LARGE):
            assert header_values(trained.run("filter", stdin=message).stdout, "X-Spam-Flag") == ["YES"]


def test_the_http_door_judges_and_serves_metrics_while_undo_waits(trained, mail):
    trained.configure(threads=1, http=free_address())
    api = ConsoleApi(trained.start())
    undo = f"POST /api/undo?user=ann HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {api.token}\r\n\r\n"
    with locked_database(trained), crowd_asking(trained.settings["http"], undo.encode()):
        assert api.post("classify", mail.spam())["verdict"] == "spam"
        assert api.metrics()


def test_the_spamd_door_scans_while_feedback_waits_for_the_cluster(scratch, mail):
    def request(head, message):
        return b"%s\r\nContent-length: %d\r\n\r\n%s" % (head, len(message), message)

    spamd, nowhere = free_address(), free_address().removeprefix("inet:")
    tell = request(b"TELL SPAMC/1.5\r\nMessage-class: spam\r\nSet: local", mail.spam())
    with Daemon(scratch, threads=1, spamd=spamd, spamd_tell_from=["127.0.0.1"],
                cluster=f"postgresql://{nowhere}/junkd") as daemon:
        with crowd_asking(spamd, tell), connect(spamd) as client:
            client.sendall(request(b"CHECK SPAMC/1.5", with_attachment(mail.ham(), LARGE)))
            assert b"Spam: False" in client.makefile("rb").read()
        daemon.kill()  # a stop would wait for the crowd

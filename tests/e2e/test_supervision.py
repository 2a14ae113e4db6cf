"""Starting, reloading and stopping the daemon, without systemd."""

import os
import shutil
import signal
import socket
import subprocess

import pytest

from rigs.accounts import as_account, hand_over
from rigs.junkd import BINARY
from rigs.machine import REPOSITORY, accepts, free_address, port_of, wait_for
from rigs.made_up_mail import header_values
from rigs.milter_client import MilterClient, scan
from rigs.postfix import Postfix

pytestmark = pytest.mark.concurrent


def test_a_reload_takes_good_settings_and_keeps_them_when_the_next_are_bad(daemon, mail):
    with MilterClient(daemon.milter) as connected_before:
        daemon.configure(flag_header="X-Trial")
        daemon.signal(signal.SIGHUP)
        wait_for(lambda: "X-Trial" in scan(daemon.milter, mail.spam()).added, "the new header")
        assert connected_before.scan(mail.spam()).verdict == "spam"

    daemon.configure(flag_header="X-Never", treshold=0.5)
    daemon.signal(signal.SIGHUP)
    daemon.wait_for_log("treshold")
    assert scan(daemon.milter, mail.spam()).added["X-Trial"] == "YES"
    daemon.stop()


def test_a_stop_finishes_the_message_in_flight(daemon, mail):
    with MilterClient(daemon.milter) as client:
        client.scan(mail.ham())
        client.begin(mail.spam())
        daemon.signal(signal.SIGTERM)
        wait_for(lambda: not accepts(daemon.milter), "the daemon to stop listening")
        assert client.finish().flag == "YES"
    assert daemon.wait() == 0


def test_a_stalled_client_cannot_hold_up_a_stop(trained, mail):
    trained.configure(drain_seconds=1)
    with MilterClient(trained.start().milter) as client:
        client.begin(mail.ham())
        trained.stop()


def test_a_second_daemon_is_refused_and_the_first_goes_on(daemon, mail):
    second = daemon.run("serve", "--milter", free_address(), check=False)
    assert second.returncode in (os.EX_UNAVAILABLE, os.EX_TEMPFAIL)
    assert str(daemon.state).encode() in second.stderr
    assert daemon.status()["daemon"]
    assert scan(daemon.milter, mail.spam()).flag == "YES"


def test_a_port_in_use_is_named(trained):
    with socket.create_server(("127.0.0.1", port_of(trained.milter))):
        result = trained.run("serve", check=False)
    assert result.returncode >= os.EX_USAGE
    assert trained.milter.encode() in result.stderr and b"in use" in result.stderr
    assert trained.start().status()["ready"]


def test_a_start_after_a_crash_replaces_the_stale_sockets(trained, scratch, mail):
    trained.configure(milter=f"unix:{scratch}/milter.sock")
    trained.start().kill()
    assert (scratch / "milter.sock").exists()
    assert scan(trained.start().milter, mail.spam()).flag == "YES"


def test_a_daemon_outside_socket_group_lets_postfix_in_and_the_doctor_agrees(trained, scratch, mail):
    hand_over(trained.state, "nobody")
    trained.state.chmod(0o711)
    trained.configure(milter=f"unix:{trained.state}/milter.sock", socket_group="postfix")
    trained.start(**as_account("nobody", scratch))
    with Postfix(scratch, trained.milter) as postfix:
        assert header_values(postfix.deliver(mail.spam()), "X-Spam-Flag") == ["YES"]
        findings = trained.run("doctor", "--postfix-config", postfix.etc, check=False).stdout.decode()
    assert "names junkd as a milter" in findings and "milter.sock" not in findings


def test_health_needs_a_running_daemon(trained):
    assert trained.run("health", check=False).returncode != 0
    trained.start().run("health")


def test_mail_flows_untagged_while_the_daemon_is_dead(daemon, scratch, mail):
    with Postfix(scratch, daemon.milter, milter_default_action="accept") as postfix, postfix.smtp() as client:
        client.ehlo()
        daemon.kill()
        client.sendmail("sender@client.example", ["ann@example.test"], mail.ham().replace(b"\n", b"\r\n"))
        assert header_values(postfix.next_delivery().read_bytes(), "X-Spam-Flag") == []
        assert header_values(postfix.deliver(mail.ham()), "X-Spam-Flag") == []
        daemon.start()
        assert header_values(postfix.deliver(mail.spam()), "X-Spam-Flag") == ["YES"]


@pytest.mark.unsanitized
def test_the_units_are_valid_and_hardened(scratch):
    units = []
    for unit in REPOSITORY.glob("systemd/junkd*"):
        if unit.suffix not in (".service", ".socket", ".timer"):
            continue
        units.append(scratch / unit.name)
        text = unit.read_text().replace("/usr/share/junkd", str(REPOSITORY))
        units[-1].write_text(text.replace("/usr/bin/junkd", str(BINARY)))
    verify = ["systemd-analyze", "verify", "--recursive-errors=no", "--man=no", *units]
    assert subprocess.check_output(verify, stderr=subprocess.STDOUT) == b""
    for name, exposure in ("junkd.service", 16), ("junkd-train.service", 30):
        subprocess.run(["systemd-analyze", "security", "--offline=true", f"--threshold={exposure}",
                        scratch / name], check=True)

    (scratch / "junkd.service.d").mkdir()
    shutil.copy(REPOSITORY / "systemd" / "follow-maildirs.conf", scratch / "junkd.service.d")
    assert subprocess.check_output(verify, stderr=subprocess.STDOUT) == b""

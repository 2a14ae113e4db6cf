"""The packaged daemon under a real systemd, with its sandbox."""

import json
import os
import subprocess
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from rigs.dovecot import PASSWORD, Dovecot
from rigs.machine import PATIENCE, accepts, connect, private_network, wait_for
from rigs.made_up_mail import MailMaker, header_values
from rigs.milter_client import scan
from rigs.postfix import Postfix
from rigs.systemd import Systemd, build_package

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

MILTER = "inet:127.0.0.1:8895"
SPAMD = "inet:127.0.0.1:783"
HTTP = "inet:127.0.0.1:8896"
OPEN_ALL_DOORS = """systemctl stop junkd
                    systemctl enable --now junkd-spamd.socket junkd-http.socket
                    systemctl start junkd"""


@pytest.fixture(scope="module")
def deb(module_scratch):
    return build_package(module_scratch)


@pytest.fixture
def host(deb, trained_state):
    with private_network(), Systemd() as systemd:
        subprocess.run(["cp", "-r", trained_state, systemd.root / "var/lib/junkd"], check=True)
        systemd.run("chmod 711 /var/lib/junkd")
        systemd.install(deb)
        yield systemd


def assert_doors_answer(mail, ip="127.0.0.1"):
    assert scan(f"inet:{ip}:8895", mail.spam()).flag == "YES"
    with connect(f"inet:{ip}:783") as client:
        client.sendall(b"PING SPAMC/1.5\r\n\r\n")
        assert b"PONG" in client.recv(100)
    assert urllib.request.urlopen(f"http://{ip}:8896/healthz", timeout=PATIENCE).status == 200


def is_turned_away(address):
    try:
        with connect(address) as client:
            return client.recv(1) == b""
    except ConnectionError:
        return True


def restart_with(host, **settings):
    host.configure(**settings)
    host.run("systemctl restart junkd")


def test_the_package_starts_and_a_client_starts_it_again(host, mail):
    assert host.show("junkd", "ActiveState") == "active"
    assert scan(MILTER, mail.spam()).flag == "YES"
    host.run("systemctl stop junkd; test -S /var/lib/junkd/control.sock")
    assert host.show("junkd", "Result") == "success"
    assert scan(MILTER, mail.ham()).flag == "NO"
    host.run("dpkg --remove junkd")
    assert not accepts(MILTER)


def test_a_typo_holds_up_no_client_and_all_doors_open_once_it_is_mended(host, mail):
    host.run(OPEN_ALL_DOORS)
    host.configure(treshold=0.5)
    host.run("! systemctl restart junkd")
    for address in [MILTER, SPAMD, HTTP] + [SPAMD] * 25:
        assert is_turned_away(address)
    assert "did you mean threshold?" in host.log()

    restart_with(host, threshold=0.5)
    host.run("junkd health")
    assert_doors_answer(mail)


def test_a_start_opens_every_enabled_socket(host, mail):
    host.run("systemctl enable junkd-spamd.socket junkd-http.socket; systemctl restart junkd")
    assert_doors_answer(mail)
    host.run("systemctl stop 'junkd*'; systemctl start junkd")
    assert_doors_answer(mail)


def test_an_upgrade_revives_sockets_that_were_enabled_before(host, deb, mail):
    host.run("ln -s /usr/lib/systemd/system/junkd-{spamd,http}.socket "
             "/etc/systemd/system/sockets.target.wants")
    host.install(deb)
    assert_doors_answer(mail)


def test_a_reload_needs_no_kill_program(host, mail):
    host.configure(flag_header="X-Trial")
    host.run("rm -f /bin/kill; systemctl reload junkd")
    wait_for(lambda: "X-Trial" in scan(MILTER, mail.spam()).added, "the new header")


@pytest.mark.parametrize("name, reached_at", [("0.0.0.0", "127.0.0.2"), ("[::]", "127.0.0.2"),
                                              ("localhost", "127.0.0.1")])
def test_an_address_in_the_settings_may_overlap_that_of_a_socket_unit(host, mail, name, reached_at):
    host.run(f"echo 127.0.0.1 localhost >/etc/hosts; {OPEN_ALL_DOORS}")
    for _ in range(2):
        restart_with(host, milter=f"inet:{name}:8895", spamd=f"inet:{name}:783", http=f"inet:{name}:8896")
        assert_doors_answer(mail, reached_at)
        assert_doors_answer(mail)
    assert host.run("systemctl --failed --no-legend list-units 'junkd*'") == ""

    restart_with(host)
    assert_doors_answer(mail)
    assert not accepts("inet:127.0.0.2:8895")
    assert host.show("junkd.socket", "ActiveState") == "active"


def test_the_settings_alone_open_all_doors_beside_the_socket_unit(host, mail):
    restart_with(host, milter="unix:/run/junkd/milter.sock", spamd=SPAMD, http=HTTP)
    assert_doors_answer(mail)
    assert scan(f"unix:{host.root}/run/junkd/milter.sock", mail.spam()).flag == "YES"


def test_a_milter_that_is_off_does_not_listen(host, mail):
    restart_with(host, milter="off")
    host.run("junkd health")
    assert not accepts(MILTER)
    restart_with(host)
    assert scan(MILTER, mail.spam()).flag == "YES"


@pytest.mark.parametrize("folder", ["/run/junkd", "/var/spool/postfix/junkd"])
def test_socket_group_lets_that_group_in_and_no_other(host, folder):
    host.run("useradd --system postfix; install -d -o junkd /var/spool/postfix/junkd")
    restart_with(host, milter=f"unix:{folder}/milter.sock", socket_group="postfix")
    knock = f"""python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("{folder}/milter.sock")'"""
    host.run(f"runuser -u postfix -- {knock}")
    assert "PermissionError" in host.run(f"! runuser -u nobody -- {knock} 2>&1")


def test_an_address_may_be_assigned_after_the_start(host, mail):
    host.override("junkd-http.socket", "[Socket]\nListenStream=\nListenStream=192.0.2.1:8896\n")
    host.run("systemctl enable junkd-http.socket")
    restart_with(host, milter="inet:192.0.2.1:8895", spamd="inet:192.0.2.1:783")
    assert "192.0.2.1 is not an address of this machine" in host.log()
    host.run("ip address add 192.0.2.1/32 dev lo")
    assert_doors_answer(mail, "192.0.2.1")


def test_a_name_may_resolve_only_after_the_start(host, mail):
    host.configure(milter="inet:late.example.test:8895")
    host.run("echo 'hosts: files' >/etc/nsswitch.conf; ! systemctl restart junkd")
    host.run("echo 127.0.0.2 late.example.test >>/etc/hosts")
    wait_for(lambda: accepts("inet:127.0.0.2:8895"), "systemd to try again")
    assert scan("inet:127.0.0.2:8895", mail.spam()).flag == "YES"


def test_a_socket_unit_can_be_moved_as_the_manual_shows(host, mail):
    path = "/var/spool/postfix/junkd/milter.sock"
    host.override("junkd.socket", f"[Socket]\nListenStream=\nListenStream={path}\nSocketMode=0660\n")
    host.run("systemctl stop 'junkd*'; systemctl start junkd")
    assert scan(f"unix:{host.root}{path}", mail.spam()).flag == "YES"
    assert not accepts(MILTER)


def test_a_socket_with_an_unknown_name_stops_the_start(host):
    host.override("junkd.socket", "[Socket]\nFileDescriptorName=filter\n")
    host.run("! systemctl restart junkd")
    assert host.show("junkd", "ExecMainStatus") == str(os.EX_CONFIG)
    assert "FileDescriptorName" in host.log()


def test_the_watchdog_spares_a_live_daemon_and_replaces_one_that_hangs(host, mail):
    host.override("junkd.service", "[Service]\nWatchdogSec=5\nWatchdogSignal=SIGKILL\n")
    host.run("systemctl restart junkd")
    first_heard = host.show("junkd", "WatchdogTimestampMonotonic")
    wait_for(lambda: host.show("junkd", "WatchdogTimestampMonotonic") != first_heard, "a sign of life")
    assert host.show("junkd", "NRestarts") == "0"
    host.run("systemctl kill --signal=STOP junkd")
    wait_for(lambda: host.show("junkd", "NRestarts") == "1", "the restart")
    assert scan(MILTER, mail.spam()).flag == "YES"


def test_twenty_restarts_under_load_lose_no_message(host, scratch):
    finished = threading.Event()

    def send(seed):
        mail, sent = MailMaker(seed), {}
        while not finished.is_set() and len(sent) < 2000:
            flag, message = ("YES", mail.spam()) if len(sent) % 2 else ("NO", mail.ham())
            postfix.send(message)
            sent[header_values(message, "Message-ID")[0]] = [flag]
        return sent

    # With tempfail, a connection that junkd refused or dropped would fail a sender rather than pass unseen.
    with ThreadPoolExecutor() as pool, Postfix(scratch, MILTER, milter_default_action="tempfail") as postfix:
        senders = [pool.submit(send, seed) for seed in range(1, 4)]
        try:
            for _ in range(20):
                so_far = len(postfix.delivered())
                wait_for(lambda: len(postfix.delivered()) > so_far + 3 or any(s.done() for s in senders),
                         "more mail")
                host.run("systemctl restart junkd")
        finally:
            finished.set()
        sent = {key: flag for sender in senders for key, flag in sender.result().items()}
        wait_for(lambda: len(postfix.delivered()) == len(sent), "all deliveries")
        copies = [path.read_bytes() for path in postfix.delivered()]
    flags = {header_values(copy, "Message-ID")[0]: header_values(copy, "X-Spam-Flag") for copy in copies}
    assert flags == sent


def test_the_timer_learns_from_each_source_inside_its_sandbox(host, deb, mail):
    def lessons():
        return len(json.loads(host.run("junkd lessons --mailboxes --json"))["batches"])

    def doctor():
        return host.run("junkd doctor || true")

    with Dovecot(host.shared, system=host, users=["ann", "bob"], driver="mdbox",
                 features=["tls"]) as dovecot:
        host.run(f"ln -sf {dovecot.config} /etc/dovecot/dovecot.conf")
        with dovecot.login("ann") as ann:
            ann.live_in(mail, 2)
        assert "nothing learns from mailboxes" in doctor()

        host.run("systemctl enable --now junkd-train.timer")
        host.install(deb)
        assert "junkd-train.timer keeps learning" in doctor()
        host.override("junkd-train.timer", "[Timer]\nOnActiveSec=0\nRandomizedDelaySec=0\nAccuracySec=1ms\n")
        host.run("systemctl restart junkd-train.timer")
        wait_for(lambda: host.show("junkd-train", "ExecMainExitTimestampMonotonic") != "0", "the timer")
        assert host.show("junkd-train", "Result") == "success" and lessons() == 1

        with dovecot.login("bob") as bob:
            bob.live_in(mail, 2)
        host.run("cat >/etc/default/junkd-train", stdin=(
            f'MAILBOXES="imaps://bob@127.0.0.1:{dovecot.imaps_port} --ca-file {dovecot.certificate} '
            '--password-file /etc/junkd/imap-password"\n').encode())
        host.run("! systemctl start junkd-train")
        assert "MISTAKE  the last run of junkd-train.service failed" in doctor()
        host.run("install -m 600 /dev/stdin /etc/junkd/imap-password", stdin=PASSWORD.encode())
        host.run("systemctl stop junkd.socket junkd-control.socket junkd; systemctl start junkd-train")
        assert lessons() == 2 and "junkd-train.service failed" not in doctor()
    assert host.run("find /var/lib/junkd ! -user junkd") == ""

    host.run("dpkg --purge junkd")
    assert host.show("junkd-train.timer", "ActiveState") == "inactive"
    assert host.run("find /etc/systemd -name junkd-train.timer") == ""

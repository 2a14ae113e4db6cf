"""The milter door's sockets, and clients other than Postfix."""

import base64
import grp
import socket
import stat
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from rigs.junkd import Junkd
from rigs.machine import PATIENCE, connect, free_port, needs_root, port_of
from rigs.made_up_mail import header_values
from rigs.milter_client import MilterClient, StalwartClient, packet, scan
from rigs.samples import FIXED_PRIOR, awkward, forged, with_attachment

MILTERTEST_SCRIPT = """
conn = mt.connect(address)
assert(conn ~= nil, "cannot connect")
for round = 1, 2 do
  if round == 1 then assert(mt.conninfo(conn, "client.example", "192.0.2.1") == nil) end
  mt.macro(conn, SMFIC_MAIL, "i", "ROUND" .. round)
  assert(mt.mailfrom(conn, "<sender@client.example>") == nil)
  assert(mt.rcptto(conn, "<alice@example.test>") == nil)
  assert(mt.header(conn, "Subject", subject) == nil)
  assert(mt.header(conn, "X-Spam-Flag", "forged") == nil)
  assert(mt.eoh(conn) == nil)
  assert(mt.bodystring(conn, "Some text\\r\\n") == nil)
  assert(mt.eom(conn) == nil)
  assert(mt.getreply(conn) == SMFIR_CONTINUE, "not accepted")
  assert(mt.eom_check(conn, MT_HDRDELETE, "X-Spam-Flag"), "the forged header stays")
  mt.echo(mt.getheader(conn, "X-Junkd", 0))
end
mt.disconnect(conn)
"""


def test_miltertest(daemon, scratch, mail):
    (scratch / "script.lua").write_text(MILTERTEST_SCRIPT)
    result = subprocess.run(["miltertest", "-s", scratch / "script.lua",
                             "-D", f"address=inet:{port_of(daemon.milter)}@127.0.0.1",
                             "-D", f"subject={header_values(mail.spam(), 'Subject')[0]}"],
                            check=True, text=True, stdout=subprocess.PIPE, timeout=PATIENCE)
    assert result.stdout.count("; p=") == 2
    daemon.wait_for_log("ROUND2")


def unclear_messages(mail):
    """Their posteriors are far enough from 0 and 1 for the header's four decimals to tell readings apart."""
    text = b"the offer for Monday\n"
    plain = b"Subject: %b\n\n%b" % (mail.word().encode(), text)
    encoded = b"Subject: offer \xe9\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(text)
    return plain, encoded, forged(awkward(plain), "NO"), with_attachment(encoded, 300_000)


def test_mail_from_stalwart_scores_as_from_any_other_server(trained, mail):
    trained.configure(prior=FIXED_PRIOR)
    trained.start()
    for message in unclear_messages(mail):
        assert 0.001 < trained.classify(message)["posterior"] < 0.999
        with StalwartClient(trained.milter) as stalwart:
            assert stalwart.scan(message) == scan(trained.milter, message)


def test_a_sender_who_repeats_the_headers_in_the_body_is_read_as_the_recipient_sees_it(trained, mail):
    trained.configure(prior=FIXED_PRIOR)
    trained.start()
    message = b"Subject: Monday\n\nSubject: Monday\nX-Note: claim your prize\n\nthe meeting\n"
    assert 0.001 < trained.classify(message)["posterior"] < 0.999
    for kind in MilterClient, StalwartClient:
        with kind(trained.milter) as client:
            posterior = float(client.scan(message).added["X-Junkd"].partition("p=")[2])
        assert posterior == pytest.approx(trained.classify(message)["posterior"], abs=1e-4)


def test_ipv6_in_sendmails_spelling(trained, mail):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    port = free_port()
    trained.start("--milter", f"inet6:{port}@::1")
    assert scan(f"inet:[::1]:{port}", mail.spam()).flag == "YES"


def test_a_unix_socket_gets_the_group_and_mode_of_the_settings(trained, scratch, mail):
    needs_root("a socket of another group")
    path = scratch / "milter.sock"
    trained.configure(milter=f"unix:{path}", socket_group="mail", socket_mode="0620")
    trained.start()
    assert (path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) == (grp.getgrnam("mail").gr_gid, 0o620)
    assert scan(trained.milter, mail.spam()).flag == "YES"
    trained.stop()
    assert not path.exists()


def test_a_port_in_use_is_named_with_the_cure(daemon, scratch, mail):
    result = Junkd(scratch / "second", milter=daemon.milter).run("serve", check=False)
    assert result.returncode == 69
    assert f"cannot listen on {daemon.milter}".encode() in result.stderr
    assert b"choose another address" in result.stderr
    assert scan(daemon.milter, mail.spam()).flag == "YES"


def test_a_broken_client_loses_only_its_own_connection(daemon, mail):
    with MilterClient(daemon.milter) as bystander:
        bystander.begin(mail.spam())
        for nonsense in b"EHLO client.example\r\n", bytes(4), packet(b"E"), packet(b"O", b"short"):
            with connect(daemon.milter) as client:
                client.sendall(nonsense)
                assert client.recv(100) == b""
        with MilterClient(daemon.milter) as vanishing:
            vanishing.begin(with_attachment(mail.ham(), 500_000))
            vanishing.socket.sendall(packet(b"E"))
            vanishing.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        assert bystander.finish().flag == "YES"
    daemon.wait_for_log("speaks milter")


@pytest.mark.concurrent
def test_small_and_large_messages_at_once_each_get_their_own_verdict(daemon, mail):
    messages = [make() for _ in range(100) for make in (mail.ham, mail.spam)]
    messages[::5] = [with_attachment(message, 100_000) for message in messages[::5]]
    with ThreadPoolExecutor(16) as pool:
        flags = list(pool.map(lambda message: scan(daemon.milter, message).flag, messages))
    assert flags == ["NO", "YES"] * 100

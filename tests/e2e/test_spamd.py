"""The spamd door, with SpamAssassin's own client."""

import re
import socket
import subprocess
import zlib

import pytest

from rigs.junkd import Daemon
from rigs.machine import PATIENCE, connect, free_address
from rigs.made_up_mail import crlf, header_values
from rigs.milter_client import scan
from rigs.samples import (FIXED_PRIOR, assert_scored_as, assert_tagged, awkward, forged, signed, verifies,
                          with_attachment)

OUR_HEADERS = rb"(?m)^X-(Spam-(Flag|Level|Status)|Junkd):.*\n"
LARGEST_MESSAGE = 64 << 20


@pytest.fixture
def junkd(trained):
    trained.configure(spamd=free_address(), prior=FIXED_PRIOR, spamd_tell_from=["127.0.0.1"])
    return trained.start()


def spamc(junkd, message, *flags):
    kind, *parts = junkd.settings["spamd"].split(":")
    place = ["-U", parts[0]] if kind == "unix" else ["-d", parts[0], "-p", parts[1]]
    return subprocess.run(["spamc", "-F", "/dev/null", "-s", "200000000", *place, *flags], input=message,
                          capture_output=True, timeout=PATIENCE)


def ask(junkd, request):
    with connect(junkd.settings["spamd"]) as client:
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        return client.makefile("rb").read()


def process_compressed(junkd, stream):
    """Debian builds spamc without zlib."""
    head = b"PROCESS SPAMC/1.5\r\nCompress: zlib\r\nContent-length: %d\r\n\r\n" % len(stream)
    return ask(junkd, head + stream)


def peak_memory(junkd):
    with open(f"/proc/{junkd.pid}/status") as status:
        return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) << 10


def test_ping_and_skip(junkd):
    assert spamc(junkd, b"", "-K").returncode == 0
    assert ask(junkd, b"SKIP SPAMC/1.5\r\n\r\n") == b""


def test_check_gives_points_and_an_exit_code(junkd, mail):
    spam, ham = spamc(junkd, mail.spam(), "-c"), spamc(junkd, mail.ham(), "-c")
    assert (spam.returncode, ham.returncode) == (1, 0)
    assert float(spam.stdout.removesuffix(b"/5.0\n")) >= 5 > float(ham.stdout.removesuffix(b"/5.0\n"))


def test_symbols_and_reports(junkd, mail):
    spam, ham = mail.spam(), mail.ham()
    assert spamc(junkd, spam, "-y").stdout == b"JUNKD_SPAM"
    assert spamc(junkd, ham, "-y").stdout == b"JUNKD_HAM"
    for message, flag in (spam, "-r"), (spam, "-R"), (ham, "-R"):
        report = spamc(junkd, message, flag).stdout.split(b"\n", 1)[1]
        assert b"prior" in report and report in junkd.run("explain", stdin=message).stdout
    assert spamc(junkd, ham, "-r").stdout == b""


@pytest.mark.parametrize("flags", [[], ["--headers"]], ids=["PROCESS", "HEADERS"])
def test_processing_adds_the_headers_and_changes_no_other_byte(junkd, mail, flags):
    for message in (awkward(mail.spam()), crlf(awkward(mail.spam())), mail.spam().rstrip(),
                    b"From a@client.example Mon Jan  5 10:00:00 2026\n" + mail.spam(),
                    mail.spam().replace(b"\n\n", b"\n\r\n", 1) + b"\nMore\n",
                    with_attachment(mail.spam(), 3_000_000)):
        tagged = spamc(junkd, message, *flags).stdout
        assert re.sub(OUR_HEADERS, b"", tagged) == message
        assert_tagged(tagged, "YES")
        score = re.match(r"Yes, score=(\d+)\.\d required=5\.0 ", header_values(tagged, "X-Spam-Status")[0])
        assert header_values(tagged, "X-Spam-Level") == ["*" * min(int(score[1]), 50)]
        assert_scored_as(tagged, junkd, message)


def test_a_compressed_message_gets_the_same_answer(junkd, mail):
    message = with_attachment(mail.spam(), 300_000) + b"NUL \0\n"
    tagged = process_compressed(junkd, zlib.compress(message)).partition(b"\r\n\r\n")[2]
    assert_tagged(tagged, "YES")
    assert tagged == spamc(junkd, message).stdout and tagged.endswith(message)


def test_good_mail_loses_forged_headers_and_keeps_its_signature(junkd, mail):
    tagged = spamc(junkd, forged(signed(awkward(mail.ham())), "YES")).stdout
    assert_tagged(tagged, "NO")
    assert "yes" not in header_values(tagged, "X-Spam-Status")[0].lower()
    assert verifies(tagged)


def test_one_score_through_every_door_whatever_the_client_adds(junkd, mail):
    message = b"Subject: %b\n\n%b\n" % (mail.word().encode(), b"the offer for Monday")
    envelope = (b"From a@client.example Mon Jan  5 10:00:00 2026\nX-Envelope-From: <a@client.example>\n"
                b"X-Envelope-To: alice@example.test\nReturn-Path: <a@client.example>\n")
    assert 0.001 < junkd.classify(message)["posterior"] < 0.999, "or four decimals would prove nothing"
    by_milter = scan(junkd.milter, message).added["X-Junkd"]
    for copy in message, crlf(message), envelope + message:
        assert header_values(spamc(junkd, copy).stdout, "X-Junkd") == [by_milter]
        assert header_values(junkd.run("filter", stdin=copy).stdout, "X-Junkd") == [by_milter]


def test_haraka_gives_no_length_and_gets_the_same_score(junkd, mail):
    """The request is that of haraka-plugin-spamassassin."""
    head = (b"HEADERS SPAMC/1.4\r\nUser: default\r\n\r\nX-Envelope-From: a@client.example\r\n"
            b"X-Haraka-UUID: 0B7F6F1C-5E0A-4C5B-9D0E-2A1B3C4D5E6F.1\r\nX-Haraka-Relay: true\r\n")
    unclear = b"From: a@client.example\nSubject: Monday\n\nthe offer for Monday\n"
    junkd.learn("spam", b"From: b@client.example\n\nA lesson that begins with the same header\n")
    for message in unclear, mail.ham(), with_attachment(mail.spam(), 300_000):
        status, _, headers = ask(junkd, head + crlf(message)).partition(b"\r\n\r\n")
        assert re.search(rb"\nSpam: (True|False) ; -?\d+\.\d / 5\.0$", status)
        assert header_values(headers, "X-Junkd") == [scan(junkd.milter, message).added["X-Junkd"]]


def test_a_message_without_a_length_has_the_same_limit(junkd):
    reply = ask(junkd, b"CHECK SPAMC/1.4\r\n\r\n" + bytes(LARGEST_MESSAGE + 1))
    assert reply.startswith(b"SPAMD/1.0 65 the message is over")


def test_tell_learns_relabels_and_forgets_for_the_whole_site(junkd, mail):
    message = mail.novel("ham")
    before = junkd.classify(message)
    assert b"successfully" in spamc(junkd, message, "-u", "vmail", "-L", "spam").stdout
    assert spamc(junkd, message, "-u", "bob", "-c").returncode == 1
    assert b"already" in spamc(junkd, message, "-u", "vmail", "-L", "spam").stdout
    assert b"successfully" in spamc(junkd, message, "-u", "vmail", "-L", "ham").stdout
    assert junkd.classify(message)["verdict"] == "ham"
    assert b"successfully" in spamc(junkd, message, "-u", "vmail", "-L", "forget").stdout
    assert junkd.classify(message)["log_odds"] == pytest.approx(before["log_odds"])
    spamc(junkd, message, "-u", "vmail", "-C", "report")
    assert junkd.classify(message)["verdict"] == "spam"


def test_tell_in_a_persons_name_applies_to_that_person(junkd, mail):
    spamc(junkd, mail.novel("spam"), "-u", "bob", "-L", "spam")
    message = mail.novel("ham")
    spamc(junkd, message, "-u", "alice", "-L", "spam")
    assert spamc(junkd, message, "-u", "alice", "-c").returncode == 1
    assert spamc(junkd, message, "-u", "bob", "-c").returncode == 0


def test_tell_is_off_by_default_and_its_refusal_does_not_look_like_success(trained, scratch, mail):
    trained.configure(spamd=f"unix:{scratch}/spamd.sock")
    lessons = trained.start().status()["spam_lessons"]
    refused = spamc(trained, mail.spam(), "-L", "spam")
    assert refused.returncode != 0 and refused.stdout == b""
    trained.wait_for_log("spamd_tell_from")
    assert trained.status()["spam_lessons"] == lessons
    assert spamc(trained, mail.spam(), "-c").returncode == 1


def test_an_untrained_model_gives_no_points(scratch, mail):
    with Daemon(scratch, spamd=free_address()) as untrained:
        assert spamc(untrained, mail.spam(), "-c").stdout == b"0.0/5.0\n"


@pytest.mark.parametrize("headers, status", [
    (b"Content-length: 5\r\n", 76), (b"Content-length: 5000\r\n", 76),
    (b"Content-length: x\r\n", 76), (b"Content-length: 9999999999\r\n", 65),
    (b"Compress: zlib\r\nContent-length: 18\r\n", 65)])
def test_a_bad_request_gets_only_a_status_line(junkd, mail, headers, status):
    reply = ask(junkd, b"PROCESS SPAMC/1.5\r\n" + headers + b"\r\nSubject: Hi\n\nText\n")
    assert re.fullmatch(rb"SPAMD/1\.0 %d [^\r\n]+\r\n" % status, reply)
    assert spamc(junkd, mail.spam(), "-c").returncode == 1


@pytest.mark.unsanitized
def test_spamc_passes_on_oversized_mail_which_junkd_never_holds(junkd, mail):
    message = with_attachment(mail.spam(), LARGEST_MESSAGE)
    before = peak_memory(junkd)
    result = spamc(junkd, message)
    assert result.returncode == 0 and result.stdout == message
    junkd.wait_for_log(f"over {LARGEST_MESSAGE} bytes")
    assert peak_memory(junkd) - before < LARGEST_MESSAGE / 4


@pytest.mark.unsanitized
def test_a_compression_bomb_is_refused_in_bounded_memory(junkd):
    packer = zlib.compressobj()
    first, further = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    before = peak_memory(junkd)
    assert process_compressed(junkd, first + further * 2000).startswith(b"SPAMD/1.0 65 the message inflates")
    assert peak_memory(junkd) - before < LARGEST_MESSAGE / 4

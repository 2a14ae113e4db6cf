"""However mail is stored, it gives the lessons that the plain messages give."""

import bz2
import gzip
import io
import json
import lzma
import os
import subprocess
import tarfile

import pytest

from rigs.console_api import ConsoleApi
from rigs.junkd import Junkd
from rigs.machine import free_address
from rigs.made_up_mail import crlf, write_maildir

ENVELOPE = b"From pat@example.org Mon Jan  4 09:15:00 2027\n"
DELIVERED = b"Return-Path: <>\nReceived: by mx.example.test (Postfix, from userid 110) id 4A1B\n"
OUTSIDE = b"Received: from out.example.org ([192.0.2.1])\n\tby mx.example.test (Postfix) with ESMTP\n"


def mbox(messages):
    return b"".join(ENVELOPE + message + b"\n" for message in messages)


def zstd(data):
    """One frame of blocks that are stored as they are (RFC 8878)."""
    blocks = [data[start:start + 1024] for start in range(0, len(data), 1024)]
    return b"\x28\xb5\x2f\xfd\0\0" + b"".join(
        (len(block) << 3 | (number == len(blocks))).to_bytes(3, "little") + block
        for number, block in enumerate(blocks, 1))


def emlx(message, flags=1):
    return b"%-10d\n%b<plist><dict><key>flags</key>\n<integer>%d</integer></dict></plist>\n" % (
        len(message), message, flags)


def bare_cr(data):
    return data.replace(b"\n", b"\r")


def wrapped(message, kind=b"message/rfc822"):
    return (b"Received: from localhost by mx.example.test\n\twith SpamAssassin (version 4.0.1); 4 Jan 2027\n"
            b'From: pat@example.org\nContent-Type: multipart/mixed; boundary="=_1"\n\n--=_1\n\nA report.\n'
            b"--=_1\nContent-Type: %b; x-spam-type=original\n\n%b\n--=_1--\n\n" % (kind, message))


def large(message):
    return message + b"".join(b"line %d\n" % number for number in range(60_000))


def learnt(junkd, *arguments, stdin=b""):
    report = junkd.json("train", *arguments, stdin=stdin)
    return report["spam"] + report["ham"], report["already_known"]


def scores(junkd, folder):
    (folder / "index").write_text("spam cur\n")
    return junkd.run("eval", "--scores", "--index", folder / "index").stdout


@pytest.fixture
def junkd(scratch):
    return Junkd(scratch)


@pytest.fixture
def spam(junkd, scratch, mail):
    """Messages that are learnt already."""
    messages = [mail.spam(), large(mail.novel("spam")), mail.spam()]
    assert learnt(junkd, "--spam", write_maildir(scratch / "plain", messages)) == (3, 0)
    return messages


@pytest.mark.parametrize("store", [
    gzip.compress, bz2.compress, lzma.compress, zstd, emlx, bare_cr, wrapped,
    lambda message: gzip.compress(crlf(DELIVERED + wrapped(message, b"text/plain")))])
def test_each_form_of_a_message_is_the_same_lesson(junkd, scratch, spam, store):
    folder = write_maildir(scratch / "stored", map(store, spam))
    assert learnt(junkd, "--spam", folder) == (0, 3)
    assert scores(junkd, folder) == scores(junkd, scratch / "plain")
    assert junkd.learn("forget", store(spam[1])).startswith("forgotten")


@pytest.mark.parametrize("store", [
    lambda messages: gzip.compress(mbox(messages[:1])) + gzip.compress(mbox(messages[1:])),
    lambda messages: zstd(mbox(map(wrapped, messages))),
    lambda messages: lzma.compress(bare_cr(mbox(messages))),
    lambda messages: bare_cr(mbox(messages)),
    lambda messages: b"".join(b"text:\n" + message for message in messages),
    lambda messages: mbox(messages).removeprefix(ENVELOPE)])
def test_each_form_of_a_mailbox_gives_the_same_lessons(junkd, scratch, spam, store):
    (scratch / "stored").mkdir()
    (scratch / "stored/a").write_bytes(store(spam))
    (scratch / "stored/b.mbox").write_bytes(store(spam[::-1]))
    assert learnt(junkd, "--spam", scratch / "stored") == (0, 6)
    assert learnt(junkd, "--spam", "-", stdin=store(spam)) == (0, 3)
    assert junkd.run("learn", "forget", scratch / "stored/b.mbox").stdout.count(b": forgotten") == 3


def test_feedback_is_split_by_its_first_line_and_never_by_what_it_quotes(junkd, scratch, spam):
    assert junkd.learn("forget", b"text:\n" + spam[0]).startswith("forgotten")
    assert junkd.learn("spam", mbox(spam)).count("as spam") == 3
    patch = ENVELOPE + b"Subject: Patch\n\nFrom 5e1f Mon Sep 17 00:00:00 2001\nFrom: pat@example.org\n"
    assert junkd.learn("ham", patch).count("as ham") == 1
    quoting = b"Subject: Look\n\n" + mbox(spam)
    assert junkd.learn("ham", quoting).count("as ham") == 1
    (scratch / "upload").write_bytes(quoting)
    refused = junkd.run("learn", "ham", scratch / "upload", check=False)
    assert refused.returncode == os.EX_DATAERR and b"without its first 'From ' line" in refused.stderr
    assert junkd.status()["spam_lessons"] == 3


def test_deleted_mail_is_learnt_only_when_singled_out(junkd, scratch, mail):
    inbox, apple = write_maildir(scratch / "inbox", [mail.ham()]), scratch / "apple"
    (inbox / "cur/2:2,ST").write_bytes(mail.spam())
    apple.mkdir()
    (apple / "1.emlx").write_bytes(emlx(large(mail.spam()), flags=8590195715))
    (scratch / "old").write_bytes(mbox([b"X-Mozilla-Status: 0009\n" + mail.spam(), mail.ham()]))
    (scratch / "index").write_text("ham inbox\nham apple\nham old\n")
    named, index = (inbox, apple, scratch / "old"), scratch / "index"
    for command in ["train", "--ham", *named], ["train", "--index", index], ["learn", "ham", *named]:
        result = junkd.run(*command)
        assert b"Skipped 3 (marked as deleted)" in result.stdout + result.stderr
        assert junkd.status()["ham_lessons"] == 2
    assert junkd.run("learn", "ham", inbox / "cur/2:2,ST").stdout.count(b"learnt as ham") == 1


def tar(message):
    packed, entry = io.BytesIO(), tarfile.TarInfo("1.eml")
    entry.size = len(message)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(message))
    return packed.getvalue()


@pytest.mark.parametrize("store, cause", [
    (lambda message: b"Dovecot-LZ4\r*\x9b\xc5" + message, "lz4: use 'junkd train --mailboxes dovecot'"),
    (lambda message: b"CRYPTED\3\7\2" + message, "mail_crypt: use 'junkd train --mailboxes dovecot'"),
    (lambda message: b"2 M1e C6b3ba43b\n\1\2N 0000000000000100\n" + message, "mdbox format: use"),
    (lambda message: b"!BDN" + message, "readpst"),
    (lambda message: message.decode().encode("utf-16"), "UTF-16"),
    (lambda message: gzip.compress(message)[:-99], "damaged"),
    (tar, "unpack it first")])
def test_what_cannot_be_read_is_named_with_the_way_that_works(junkd, scratch, mail, store, cause):
    stored = store(mail.spam())
    report = junkd.json("train", "--spam", write_maildir(scratch / "junk", [stored, mail.spam()]))
    assert report["spam"] == 1 and cause in report["skipped"][0]["reason"]
    for arguments in ["learn", "spam"], ["train", "--spam", "-"], ["classify"]:
        refused = junkd.run(*arguments, stdin=stored, check=False)
        assert refused.returncode == os.EX_DATAERR and cause in refused.stderr.decode()


def test_a_bomb_is_refused(junkd, scratch):
    (scratch / "bomb").write_bytes(gzip.compress(ENVELOPE + b"To: a\n\n") + gzip.compress(b"a" * 2**24) * 64)
    refused = junkd.run("train", "--spam", scratch / "bomb", check=False)
    assert refused.returncode == os.EX_DATAERR and b"unpacks to over" in refused.stderr


def test_every_door_learns_the_original_of_the_sites_wrapper_only(trained, mail):
    trained.configure(spamd=free_address(), http=free_address(), spamd_tell_from=["127.0.0.1"])
    api, port = ConsoleApi(trained.start()), trained.settings["spamd"].rsplit(":", 1)[1]
    tell = ["spamc", "-d", "127.0.0.1", "-p", port, "-s", "9999999", "-L", "spam"]
    doors = (lambda message: trained.learn("spam", message),
             lambda message: api.post("learn", message, label="spam"),
             lambda message: subprocess.run(tell, input=message, capture_output=True, check=True))
    for teach in doors:
        original, decoy = large(mail.novel("spam")), large(mail.novel("ham"))
        teach(DELIVERED + wrapped(original))
        teach(DELIVERED + OUTSIDE + wrapped(decoy))
        assert trained.learn("forget", original).startswith("forgotten")
        assert trained.learn("forget", decoy).startswith("not-known")
        assert trained.learn("forget", OUTSIDE + wrapped(decoy)).startswith("forgotten")


def test_a_scan_never_unwraps(trained, mail):
    trained.configure(http=free_address())
    api, original = ConsoleApi(trained.start()), mail.ham()
    answers = (api.post("classify", wrapped(original)), trained.classify(wrapped(original)),
               trained.classify(original))
    uploaded, piped, plain = (answer["log_likelihood_ratio"] for answer in answers)
    assert uploaded == piped != plain


def test_junk_that_is_all_in_unproven_wrappers_waits_for_the_admins_word(junkd, scratch, mail):
    spam = [mail.spam() for _ in range(12)]
    junk = write_maildir(scratch / "junk", (OUTSIDE + wrapped(message) for message in spam))
    report = junkd.json("train", "--spam", junk)
    assert report["spam"] == 0 and json.dumps(report["skipped"]).count("add --unwrap") == 12
    assert learnt(junkd, "--spam", junk, "--unwrap") == (12, 0)
    assert junkd.learn("forget", spam[0]).startswith("forgotten")

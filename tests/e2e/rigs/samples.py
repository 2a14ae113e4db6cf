"""Awkward mail that every door must handle, and what must be true of it afterwards."""

import base64
import re
import subprocess
from functools import cache

import dkim
import pytest

from rigs.junkd import Junkd
from rigs.made_up_mail import crlf, header_values

# The prior follows the traffic unless it is fixed, and a score would then depend on what came before.
FIXED_PRIOR = 0.5


def forged(message: bytes, claim: str) -> bytes:
    """With copies of junkd's headers, in mixed case, before and after the real ones."""
    head, body = message.split(b"\n\n", 1)
    return (f"X-Spam-Flag: {claim}\nx-junkd: forged;\n p=0.5\n".encode() + head
            + f"\nx-spam-flag: {claim}\nX-SPAM-FLAG:{claim}\nX-Spam-Status: forged\n\n".encode() + body)


def with_attachment(message: bytes, size: int) -> bytes:
    """The message as the first part of one that also has `size` bytes of attachment."""
    head, body = message.split(b"\n\n", 1)
    describing = rb"(?m)^Content-.*\n(?:[ \t].*\n)*"
    return b"".join([re.sub(describing, b"", head + b"\n"),
                     b'Content-Type: multipart/mixed; boundary="outer"\n\n--outer\n',
                     *re.findall(describing, head + b"\n"), b"\n", body,
                     b"\n--outer\nContent-Type: application/zip\nContent-Transfer-Encoding: base64\n\n",
                     base64.encodebytes(bytes(size * 3 // 4)), b"--outer--\n"])


def awkward(message: bytes) -> bytes:
    """With the white space, dots and bytes that careless filters change."""
    head, body = message.split(b"\n\n", 1)
    eight_bit = b"" if b"multipart/" in head else b"\xe9\xff"  # Sendmail strips them after the last part
    return (head + b"\nX-Tight:none\nX-Tab:\tone\nX-Fold:\n at once\n\tand again \n\n" + body
            + b"\n.\n..dots | bars\n8-bit %b\ntrailing  \n" % eight_bit)


def assert_tagged(delivered: bytes, flag: str) -> None:
    assert header_values(delivered, "X-Spam-Flag") == [flag]
    assert len(header_values(delivered, "X-Junkd")) == 1
    assert b"forged" not in delivered


def assert_scored_as(delivered: bytes, junkd: Junkd, *copies: bytes) -> None:
    """The header's posterior is that of the delivered copy, with either line end, and of the `copies`."""
    scores = [junkd.classify(copy) for copy in (delivered, crlf(delivered), *copies)]
    assert len({score["log_odds"] for score in scores}) == 1, (scores, delivered[:3000])
    verdict, posterior = header_values(delivered, "X-Junkd")[0].split("; p=")
    assert verdict == scores[0]["verdict"]
    assert float(posterior) == pytest.approx(scores[0]["posterior"], abs=1e-4)


@cache
def _keys() -> tuple[bytes, bytes]:
    private = subprocess.run(["openssl", "genrsa", "-traditional", "2048"], check=True, capture_output=True)
    public = subprocess.run(["openssl", "rsa", "-pubout", "-outform", "DER"], input=private.stdout,
                            check=True, capture_output=True)
    return private.stdout, b"v=DKIM1; k=rsa; p=" + base64.b64encode(public.stdout)


def signed(message: bytes) -> bytes:
    """With a DKIM signature in the "simple" form, which no changed byte of the body or the named headers
    survives."""
    signature: bytes = dkim.sign(message, b"test", b"client.example", _keys()[0], linesep=b"\n",
                                 canonicalize=(b"simple", b"simple"),
                                 include_headers=[b"from", b"subject", b"date", b"x-tab", b"x-fold"])
    return signature + message


def verifies(message: bytes) -> bool:
    return bool(dkim.verify(message, dnsfunc=lambda *_, **__: _keys()[1]))

"""Mail of the kinds and sizes that corpora lack. The same in every run."""

import base64
import itertools
import random
import re
from collections.abc import Callable, Iterator

from corpus import Corpus
from rigs.made_up_mail import MailMaker

HEADERS = b"From: Ada <ada@post.example>\nTo: user@example.com\nSubject: Figures\nMIME-Version: 1.0\n"


def small(count: int) -> Iterator[tuple[str, bytes]]:
    maker = MailMaker("benchmark")
    return (("spam", maker.spam()) if number % 3 == 0 else ("ham", maker.ham()) for number in range(count))


def prose(maker: MailMaker, lines: int) -> bytes:
    vocabulary = [maker.word() for _ in range(min(5 * lines, 2000))]
    return "".join(" ".join(maker.random.choices(vocabulary, k=8)) + "\n" for _ in range(lines)).encode()


def newsletter(maker: MailMaker, rows: int) -> bytes:
    """Laid out as shops do it, in tables with inline styles and tracked links: 600 bytes a row."""
    row = ('<tr><td align="center" style="padding:12px 24px;background-color:#ffffff">\n'
           '<table role="presentation" width="100%" cellpadding="0" cellspacing="0" border="0"><tr><td>\n'
           '<a href="https://click.shop.example/{0}?u={1:032x}" target="_blank" style="color:#1a73e8">\n'
           '<img src="https://images.shop.example/{0}.png" width="120" alt="{0}"></a></td>\n'
           '<td style="font-family:Helvetica,Arial,sans-serif;font-size:14px;line-height:20px;color:#333">\n'
           '<b>{0}</b>&nbsp;{2}</td></tr></table></td></tr>\n')
    body = "".join(row.format(line[:8], maker.random.getrandbits(128), line)
                   for line in prose(maker, rows).decode().splitlines())
    return HEADERS + b"Content-Type: text/html\n\n<html><body><table>\n%b</table></body>\n" % body.encode()


def heavy_html(count: int) -> Iterator[tuple[str, bytes]]:
    maker = MailMaker("html")
    return (("ham", newsletter(maker, 100)) for _ in range(count))


def cjk(count: int) -> Iterator[tuple[str, bytes]]:
    """1,000 Chinese characters with the skewed frequencies of real text, in GB2312 or UTF-8."""
    chance = random.Random(0)
    common = [bytes([0xB0 + rank // 94, 0xA1 + rank % 94]).decode("gb2312") for rank in range(3000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(common) + 1)))
    for charset in itertools.islice(itertools.cycle(["gb2312", "utf-8"]), count):
        text = "，".join("".join(chance.choices(common, cum_weights=weights, k=10)) for _ in range(100))
        subject = b"=?%b?B?%b?=" % (charset.encode(), base64.b64encode(text[:10].encode(charset)))
        yield "spam", (HEADERS.replace(b"Figures", subject)
                       + b"Content-Type: text/plain; charset=%b\n" % charset.encode()
                       + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(text.encode(charset)))


def multipart(boundary: bytes, parts: list[bytes]) -> bytes:
    return (b"Content-Type: multipart/mixed; boundary=%b\n\n" % boundary
            + b"".join(b"--%b\n%b\n" % (boundary, part) for part in parts) + b"--%b--\n" % boundary)


def with_attachment(message_bytes: int) -> bytes:
    attachment = (b"Content-Type: application/pdf; name=scan.pdf\nContent-Transfer-Encoding: base64\n\n"
                  + base64.encodebytes(random.Random(0).randbytes(message_bytes * 57 // 77)))
    return HEADERS + multipart(b"cut", [b"\n" + prose(MailMaker(0), 20), attachment])


def nested(depth: int) -> bytes:
    part = b"\nThe innermost words.\n"
    for level in range(depth):
        part = multipart(b"level%d." % level, [part])
    return HEADERS + part


def ruled(selector: bytes, count: int) -> bytes:
    rules = b"".join(selector % i + b"{opacity:1}\n" for i in range(count))
    elements = b"".join(b"<p class=c%d>a\n" % i for i in range(count))
    return HEADERS + b"Content-Type: text/html\n\n<style>" + rules + b"</style>" + elements


# Messages that are large in one way, each by a count of that thing.
SHAPES: dict[str, Callable[[int], bytes]] = {
    "lines of text": lambda count: HEADERS + b"\n" + prose(MailMaker(0), count),
    "rows of HTML": lambda count: newsletter(MailMaker(0), count),
    "headers": lambda count: HEADERS + b"".join(b"X-%d: word%d\n" % (i, i) for i in range(count)) + b"\n",
    "parts": lambda count: HEADERS + multipart(b"cut", [b"\nThis is part%d.\n" % i for i in range(count)]),
    "levels of nesting": nested,
    "CSS rules and elements": lambda count: ruled(b"body .c%d", count),
    "CSS rules, each for every element": lambda count: ruled(b".c%d p", count),
}


def variations(corpus: Corpus, count: int) -> Iterator[tuple[str, bytes]]:
    """Distinct messages. Each pass over the corpus respells half of its words, so the vocabulary grows."""
    maker = MailMaker("variations")
    word = re.compile(rb"(?<= )([a-z]{4,})(?=[ .,\r\n])")
    templates = [(label, word.split(message)) for label, message in corpus.shuffled().messages()]
    vocabulary = sorted({each for _, pieces in templates for each in pieces[1::2]})
    spelling: dict[bytes, bytes] = {}
    for number, (label, template) in zip(range(count), itertools.cycle(templates)):
        if number % len(templates) == 0:
            ending = maker.word()[:4].encode()
            spelling = {each: each + ending * maker.random.getrandbits(1) for each in vocabulary}
        pieces = template.copy()
        pieces[1::2] = [spelling[each] for each in template[1::2]]
        yield label, re.sub(rb"(?mi)^Subject:|\Z", rb"\g<0> n%d" % number, b"".join(pieces), count=1)

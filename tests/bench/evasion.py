"""Spammers' tricks, played on a message for accuracy.py."""

import email
import email.header
import html
import random
import re
import string
from collections import Counter
from collections.abc import Iterator
from email.message import Message

from corpus import Corpus

TWINS = str.maketrans("aceopxyABCEHKMOPT", "асеорхуАВСЕНКМОРТ")  # the second row is Cyrillic


def texts_of(message: Message) -> Iterator[tuple[Message, str]]:
    for part in message.walk():
        body = part.get_payload(decode=True)
        if part.get_content_type() in ("text/plain", "text/html") and isinstance(body, bytes):
            try:
                yield part, body.decode(part.get_content_charset("latin-1"), errors="replace")
            except LookupError:
                yield part, body.decode("latin-1")


def replace_text(part: Message, subtype: str, text: str) -> None:
    headers = {"Content-Type": f"text/{subtype}; charset=utf-8", "Content-Transfer-Encoding": "8bit"}
    for name, value in headers.items():
        if name in part:
            part.replace_header(name, value)
        else:
            part[name] = value
    part.set_payload(text.encode(errors="replace").decode("ascii", errors="surrogateescape"))


def written(message: Message) -> bytes:
    return message.as_bytes(policy=message.policy.clone(max_line_length=None))


def good_words(corpus: Corpus, count: int) -> list[str]:
    """The words that speak most for good mail, as if the spammer had read the victim's."""
    seen: dict[str, Counter[str]] = {"ham": Counter(), "spam": Counter()}
    for label, message in corpus.messages():
        text = " ".join(text for _, text in texts_of(email.message_from_bytes(message)))
        seen[label].update(set(re.findall("[a-z]{3,12}", text.lower())))
    return sorted(seen["ham"], key=lambda word: (-seen["ham"][word] / (seen["spam"][word] + 3), word))[:count]


def with_hidden_words(spam: bytes, words: list[str]) -> bytes:
    """Plain text becomes HTML, since it can hide nothing."""
    message = email.message_from_bytes(spam)
    hidden = '<div style="display:none">' + "\n".join(words) + "</div>"
    for part, text in texts_of(message):
        page = text if part.get_content_subtype() == "html" else f"<pre>{html.escape(text)}</pre>"
        replace_text(part, "html", hidden + page)
    return written(message)


def disguise(text: str) -> str:
    """Every word of four letters or more, outside tags, entities and links."""
    def alter(match: re.Match[str]) -> str:
        return f"{match[1][:2]}\u200b{match[1][2:]}".translate(TWINS) if match[1] else match[0]

    return re.sub(r"(?is)<style.*?</style>|<[^>]*>|&#?\w+;|https?://\S+|([a-z]{4,})", alter, text)


def disguised(spam: bytes) -> bytes:
    message = email.message_from_bytes(spam)
    for part, text in texts_of(message):
        replace_text(part, part.get_content_subtype(), disguise(text))
    if isinstance(subject := message["Subject"], str) and "=?" not in subject:
        header = email.header.Header(disguise(" ".join(subject.split())), "utf-8")
        message.replace_header("Subject", header.encode())
    return written(message)


def made_up_word(chance: random.Random) -> str:
    return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 10)))


def with_made_up_headers(spam: bytes, count: int) -> bytes:
    message, chance = email.message_from_bytes(spam), random.Random(spam)
    for _ in range(count):
        message[f"X-{made_up_word(chance).title()}"] = f"{made_up_word(chance)} {made_up_word(chance)}"
    return written(message)


def with_made_up_links(spam: bytes, count: int) -> bytes:
    message, chance = email.message_from_bytes(spam), random.Random(spam)
    links = [f"http://{made_up_word(chance)}.{made_up_word(chance)}.com/{made_up_word(chance)}"
             for _ in range(count)]
    for part, text in texts_of(message):
        form = '<a href="{}"></a>\n' if part.get_content_subtype() == "html" else "{}\n"
        replace_text(part, part.get_content_subtype(), text + "\n" + "".join(map(form.format, links)))
    return written(message)

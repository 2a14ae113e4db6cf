"""Spammers' tricks, played on a message for accuracy.py."""

import email
import email.header
import html
import random
import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message

from corpus import Corpus

TWINS = str.maketrans("aceopxyABCEHKMOPT", "асеорхуАВСЕНКМОРТ")  # the second row is Cyrillic


@dataclass
class Wrapping:
    markup: str  # around the word TEXT
    style_before: str = ""
    style_after: str = ""


def styled(declarations: str) -> Wrapping:
    return Wrapping(f'<div style="{declarations}">TEXT</div>')


def ruled(sheet: str) -> Wrapping:
    return Wrapping('<div class="o"><div class="p q" data-p>TEXT</div></div>', f"<style>{sheet}</style>")


HIDINGS = {
    "display": styled("display:none"),
    "a later sheet": Wrapping('<div class="p">TEXT</div>', "", "<style>.p{display:none}</style>"),
    "a descendant selector": ruled("body .o .p{display:none}"),
    "a child selector": ruled(".o>div{display:none}"),
    "a compound selector": ruled("div.p.q{display:none}"),
    "an attribute selector": ruled("[data-p]{display:none}"),
    "a pseudo-class": ruled(".p:not(.z):nth-child(n){display:none}"),
    "!important": ruled(".p{display:none!important} div.p{display:block}"),
    "@media screen": ruled("@media screen{.p{display:none}}"),
    "@supports": ruled("@supports (color:red){.p{display:none}}"),
    "hsl()": styled("color:hsl(0,0%,100%)"),
    "alpha": styled("color:#0000"),
    "calc()": styled("font-size:calc(1px - 1px)"),
    "var()": styled("--s:0;font-size:var(--s)"),
    "clip": styled("position:absolute;clip:rect(0,0,0,0)"),
    "clip-path": styled("clip-path:inset(50%)"),
    "transform": styled("transform:scale(0)"),
    "filter": styled("filter:opacity(0)"),
    "a wholly doubtful page": Wrapping(styled("filter:opacity(0)").markup, "<style>body{x:y}</style>"),
    "details": Wrapping("<details><summary></summary>TEXT</details>")}

# A browser shows all of these.
SEEMING_HIDINGS = {
    "a more specific rule": ruled(".p{display:none} body .p{display:block}"),
    "!important": ruled(".p{display:block!important} div.p{display:none}"),
    "a media query": ruled(".p{display:none} @media (min-width:1px){.p{display:block}}"),
    "a pseudo-class": ruled(".p{display:none} .p:not(.z){display:block}"),
    "an invalid rule": ruled(".p,:nothing{display:none}"),
    "an escape": styled("display:none;dis\\70 lay:block"),
    "an inline box": Wrapping('<span style="height:0;overflow:hidden">TEXT</span>')}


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


def with_page(spam: bytes, before: str, after: str) -> bytes:
    """Markup around each text. Plain text becomes HTML, since it can hide nothing."""
    message = email.message_from_bytes(spam)
    for part, text in texts_of(message):
        page = text if part.get_content_subtype() == "html" else f"<pre>{html.escape(text)}</pre>"
        replace_text(part, "html", before + page + after)
    return written(message)


def with_hidden_words(spam: bytes, words: list[str], hiding: Wrapping) -> bytes:
    """The first 800 words before the text, and the rest after it."""
    before, after = (hiding.markup.replace("TEXT", "\n".join(some)) for some in (words[:800], words[800:]))
    return with_page(spam, hiding.style_before + before, after + hiding.style_after)


def seemingly_hidden(spam: bytes, wrapping: Wrapping) -> bytes:
    opening, closing = wrapping.markup.split("TEXT")
    return with_page(spam, wrapping.style_before + "<p>Hello</p>" + opening, closing + wrapping.style_after)


def with_text_after(spam: bytes, addition: str) -> bytes:
    message = email.message_from_bytes(spam)
    for part, text in texts_of(message):
        subtype = part.get_content_subtype()
        replace_text(part, subtype, f"{text}\n\n{html.escape(addition) if subtype == 'html' else addition}")
    return written(message)


def quoted(messages: list[bytes]) -> str:
    texts = (text for message in messages for _, text in texts_of(email.message_from_bytes(message)))
    return "On Monday, you wrote:\n" + "".join(f"> {line}\n" for text in texts for line in text.splitlines())


def with_headers_of(spam: bytes, good: bytes) -> bytes:
    """From and Subject stay, and so do the headers that say how to decode the body."""
    message, other = email.message_from_bytes(spam), email.message_from_bytes(good)
    own = ("from", "subject", "content-type", "content-transfer-encoding")
    kept = {name.lower(): value for name, value in message.raw_items() if name.lower() in own}
    for name in set(message.keys()):
        del message[name]
    for name, value in other.raw_items():
        if name.lower() not in own or name.lower() in kept:
            message.set_raw(name, kept.pop(name.lower(), value))
    for name, value in kept.items():
        message.set_raw(name.title(), value)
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

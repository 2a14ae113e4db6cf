"""Invented mail, the same for the same seed. Messages are bytes with LF line ends."""

import random
import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import default
from email.utils import format_datetime
from pathlib import Path

RECIPIENT = "alice@example.test"

FIRST_NAMES = "Ada Bruno Chiara Dmitri Elif Farid Greta Hiro Ines Jonas Kavya Lars Mirela Noor Zoë".split()
LAST_NAMES = "Abara Brandt Castell Dvorak Eklund Ferreira Gallo Haddad Iwata Joshi Kowal Lindqvist".split()
GOOD_DOMAINS = ["harbour-works.example", "lists.tinker.example", "northfield.example", "post.example"]
MAILERS = ["Thunderbird 115.4", "Mutt/2.2.9", "Apple Mail (2.3731)", "Evolution 3.46", "PHPMailer 6.8"]

# In the templates, {a|b|c} is one of a, b and c.
HAM_SUBJECTS = [
    "{Re: |Re: |}{Agenda|Minutes|Notes|Slides} for {Monday's|Thursday's|the quarterly} {meeting|review}",
    "{Re: |}{Patch|Question|Bug report}: {parser|scheduler|backup job|installer} {hangs|fails|is slow}",
    "{Lunch|Dinner|Climbing|Choir practice|Coffee} {on Friday|next week|tomorrow|after work}?",
    "{Draft|Figures|Comments} for the {budget|report|grant proposal|floor plan}",
]
HAM_SENTENCES = [
    "I have {attached|uploaded|revised|printed} the {minutes|draft|figures|slides} from {Monday|last week}.",
    "Could {you|we|somebody} {read|review|discuss} the {budget|schedule|patch|proposal} before {noon|May}?",
    "The {build|backup|migration|test run} {failed|finished|stalled} {overnight|again|on the staging host}.",
    "{Thanks|Thank you|Many thanks} for {the notes|your comments|the lift home|checking the numbers}.",
    "We {agreed|decided|promised} to {move|postpone|shorten} the {meeting|release|rehearsal|workshop}.",
    "My {train|flight|bus} {arrives|leaves} at {nine|half past ten|six}, so {do not wait|I may be late}.",
    "I {think|suspect|doubt} that the {parser|mailer|cache} {drops|repeats} the {last|first} {line|entry}.",
    "The {children|neighbours|students} {loved|asked about} the {garden|photos|recipe|concert}.",
    "{Room 12|The library|The kitchen} is {booked|closed|being painted} until {Wednesday|the afternoon}.",
]
SPAM_SUBJECTS = [
    "{URGENT|Final notice|Action required}: your {account|mailbox|wallet} {is suspended|expires today}",
    "{Congratulations|Winner}!!! Claim your {$1,000,000|free iPhone|cash prize|gift card} {now|today}",
    "{Cheap|Discount|Genuine} {pills|watches|meds|loans} {80%|90%|75%} OFF{!|!!!|}",
    "{Earn|Make} {$5000|$900|easy money} {a day|weekly} {from home|with crypto|guaranteed}",
]
SPAM_SENTENCES = [
    "{Click here|Act now|Order today} to {claim|unlock|receive} your {exclusive|free} {prize|bonus|reward}!",
    "Your {account|password|payment} will be {suspended|deleted} unless you {verify|confirm} {today|now}.",
    "{Lowest|Unbeatable} prices on {pills|replica watches|meds}, {no prescription|discreet shipping}!",
    "I am the {barrister|widow|banker} of a late {client|minister} who left {USD 9.5|USD 27} million.",
    "{Double|Triple} your {bitcoin|income|investment} in {24 hours|one week}, {100% guaranteed|risk free}!",
    "This {limited|amazing|secret} {offer|deal|opportunity} {expires|ends} {at midnight|very soon}.",
    "You have been {selected|approved|chosen} for {instant cash|a casino bonus|a credit increase}.",
    "Send your {bank details|full name|card number} to our {claims agent|transfer department}.",
]
SHARED_SENTENCES = [
    "Please {let me know|reply|write back} {if you have any questions|when you can|this week}.",
    "I hope that {you are well|this reaches you in time|you had a good weekend}.",
    "There is more {information|detail} {below|on the page|in the next message}.",
]


class MailMaker:
    def __init__(self, seed: int | str) -> None:
        self.random = random.Random(seed)

    def ham(self, to: str = RECIPIENT) -> bytes:
        domain = self.random.choice(GOOD_DOMAINS)
        message = self._headers(domain, f"192.0.2.{10 + GOOD_DOMAINS.index(domain)}", to, HAM_SUBJECTS)
        text = f"Hello {self.random.choice(FIRST_NAMES)},\n\n{self._text(HAM_SENTENCES)}\n\nBest wishes\n"
        message.set_content(text, cte=self.random.choice(["quoted-printable", "8bit"]))
        if self.random.random() < 0.25:
            message.add_alternative(f"<html><body><div>{text}</div></body></html>", subtype="html")
        if self.random.random() < 0.15:
            message.add_attachment(self.random.randbytes(600), maintype="application", subtype="pdf",
                                   filename=self._fill("{minutes|draft|figures}.pdf"))
        return self._finish(message)

    def spam(self, to: str = RECIPIENT) -> bytes:
        domain = f"{self.word()}.{self._fill('{deals|promo|secure-login}')}.example"
        message = self._headers(domain, f"203.0.113.{self.random.randrange(1, 255)}", to, SPAM_SUBJECTS)
        text, link = self._text(SPAM_SENTENCES), f"http://{domain}/claim?id={self.word()}"
        if self.random.random() < 0.6:
            message.set_content(f'<html><body><center><font color="red">{text}</font>\n'
                                f'<a href="{link}">Click here</a></center></body></html>\n', subtype="html",
                                cte=self.random.choice(["quoted-printable", "base64"]))
        else:
            message.set_content(f"Dear friend,\n\n{text}\n\n{link}\n")
        return self._finish(message)

    def novel(self, like: str, to: str = RECIPIENT) -> bytes:
        """Mail on a subject of its own that otherwise looks like "ham" or "spam": a mistake to correct."""
        words = [self.word() for _ in range(60)]
        message = message_from_bytes(self.ham(to) if like == "ham" else self.spam(to), policy=default)
        assert isinstance(message, EmailMessage)
        message.clear_content()
        message.replace_header("Subject", " ".join(words[:4]))
        lines = [" ".join(words[start:start + 8]) for start in range(0, len(words), 8)]
        usual = self._text(HAM_SENTENCES if like == "ham" else SPAM_SENTENCES)
        message.set_content("\n".join([usual, *lines]))
        return self._finish(message)

    def near_copy(self, message: bytes) -> bytes:
        """The same mail with another sender and Message-ID."""
        domain = f"{self.word()}.example"
        for name, value in ("From", self._sender(domain)), ("Message-ID", self._message_id(domain)):
            line = default.fold_binary(name, default.header_factory(name, value))
            message = re.sub(rb"(?mi)^%b:.*\n(?:[ \t].*\n)*" % name.encode(), line, message, count=1)
        return message

    def word(self) -> str:
        """A pronounceable word of no language."""
        return "".join(self.random.choice("bdfgklmnprstvz") + self.random.choice("aeiou") for _ in range(4))

    def _fill(self, template: str) -> str:
        return re.sub(r"\{(.*?)\}", lambda match: self.random.choice(str(match[1]).split("|")), template)

    def _text(self, sentences: list[str]) -> str:
        chosen = self.random.sample(sentences, self.random.randint(4, 7))
        chosen += self.random.sample(SHARED_SENTENCES, self.random.randint(0, 2))
        self.random.shuffle(chosen)
        return "\n".join(map(self._fill, chosen))

    def _sender(self, domain: str) -> str:
        first, last = self.random.choice(FIRST_NAMES), self.random.choice(LAST_NAMES)
        return f"{first} {last} <{last.lower()}@{domain}>"

    def _message_id(self, domain: str) -> str:
        return f"<{self.random.getrandbits(64):016x}@{domain}>"

    def _headers(self, domain: str, ip: str, to: str, subjects: list[str]) -> EmailMessage:
        sent = datetime(2026, 1, 1, tzinfo=timezone.utc) + timedelta(seconds=self.random.randrange(10**7))
        message = EmailMessage()
        message["Received"] = f"from desk.{domain} ([{ip}]) by mail.{domain}; {format_datetime(sent)}"
        message["From"] = self._sender(domain)
        message["To"] = to
        message["Subject"] = self._fill(self.random.choice(subjects))
        message["Date"] = format_datetime(sent)
        message["Message-ID"] = self._message_id(domain)
        if self.random.random() < 0.7:
            message["X-Mailer"] = self.random.choice(MAILERS)
        return message

    def _finish(self, message: EmailMessage) -> bytes:
        for part in message.walk():
            if part.is_multipart():
                part.set_boundary(f"=_{self.random.getrandbits(64):016x}")  # the library's own is unseeded
        return message.as_bytes()


def write_maildir(folder: Path, messages: Iterable[bytes]) -> Path:
    """Makes the Maildir if it is missing, and adds the messages to it as read mail."""
    for part in "cur", "new", "tmp":
        (folder / part).mkdir(parents=True, exist_ok=True)
    for number, message in enumerate(messages, start=len(list((folder / "cur").iterdir()))):
        (folder / "cur" / f"{1767225600 + number}.M{number}.made-up:2,S").write_bytes(message)
    return folder


def crlf(message: bytes) -> bytes:
    return re.sub(rb"\r?\n", b"\r\n", message)


def split_message(message: bytes) -> tuple[list[tuple[bytes, bytes]], bytes]:
    """The headers, as names and all that follows the colon, and the body. Line ends become LF."""
    head, _, body = message.replace(b"\r\n", b"\n").partition(b"\n\n")
    return re.findall(rb"(?m)^([!-9;-~]+):(.*(?:\n[ \t].*)*)", head), body


def header_values(message: bytes, name: str) -> list[str]:
    """Every header of that name, trimmed."""
    headers, _ = split_message(message)
    wanted = name.lower().encode()
    return [value.strip().decode(errors="replace") for key, value in headers if key.lower() == wanted]

"""The mail server's side of the milter protocol, for tests that need more control than Postfix gives."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rigs.machine import connect
from rigs.made_up_mail import RECIPIENT, crlf, split_message

# For each command, the flags that leave it out and that leave out its reply.
FLAGS = {b"C": (0x1, 0x1000), b"H": (0x2, 0x2000), b"M": (0x4, 0x4000), b"R": (0x8, 0x8000),
         b"T": (0x200, 0x10000), b"L": (0x20, 0x80), b"N": (0x40, 0x40000), b"B": (0x10, 0x80000)}
LEADING_SPACE = 0x100000
BODY_CHUNK = 65535


def packet(command: bytes, data: bytes = b"") -> bytes:
    return struct.pack(">I", len(data) + 1) + command + data


def strings(*texts: str) -> bytes:
    return b"".join(text.encode() + b"\0" for text in texts)


@dataclass
class Answer:
    """What the filter said at the end of a message."""

    action: str = ""  # the protocol's letter: c, a, r, t, d or y
    reply: str = ""
    quarantine: str | None = None
    added: dict[str, str] = field(default_factory=dict)
    changed: list[tuple[str, int, str]] = field(default_factory=list)  # an empty value deletes

    @property
    def flag(self) -> str | None:
        return self.added.get("X-Spam-Flag")

    @property
    def verdict(self) -> str:
        return self.added["X-Junkd"].partition(";")[0]


class MilterClient:
    daemon_name = "mx.example.test"

    def __init__(self, address: str, version: int = 6) -> None:
        self.socket = connect(address)
        self._input = self.socket.makefile("rb")
        self.socket.sendall(packet(b"O", struct.pack(">III", version, *self.offer(version))))
        self.version, self.actions, self.flags = struct.unpack(">III", self.read()[1][:12])
        self.socket.sendall(packet(b"D", b"C" + strings("{daemon_name}", self.daemon_name)))
        self.send(b"C", b"client.example\0" + b"4" + struct.pack(">H", 40000) + b"192.0.2.1\0")
        self.send(b"H", strings("client.example"))

    def offer(self, version: int) -> tuple[int, int]:
        """The actions and the protocol flags."""
        return 0x1FF, 0x1FFFFF if version == 6 else 0x7F

    def content(self, message: bytes) -> tuple[list[tuple[bytes, bytes]], bytes]:
        """The headers and the body as they are sent."""
        headers, body = split_message(message)
        lost = b"" if self.flags & LEADING_SPACE else b" "
        return [(name, value.removeprefix(lost)) for name, value in headers], crlf(body)

    def read(self) -> tuple[bytes, bytes]:
        length = self._input.read(4)
        if len(length) < 4:
            raise ConnectionError("the filter hung up")
        data = self._input.read(struct.unpack(">I", length)[0])
        return data[:1], data[1:]

    def send(self, command: bytes, data: bytes = b"") -> None:
        """Sends the command unless the filter declined it, and reads the reply if one was agreed."""
        unwanted, no_reply = FLAGS[command]
        if self.flags & unwanted:
            return
        self.socket.sendall(packet(command, data))
        if not self.flags & no_reply:
            reply = self.read()
            assert reply == (b"c", b""), reply

    def begin(self, message: bytes, recipients: Sequence[str] = (RECIPIENT,),
              macros: Mapping[str, str] | None = None) -> None:
        """Sends all of a message but its end."""
        pairs = {"i": "4TEST00001", **(macros or {})}
        self.socket.sendall(packet(b"D", b"M" + strings(*(text for pair in pairs.items() for text in pair))))
        self.send(b"M", strings("<sender@client.example>"))
        for recipient in recipients:
            self.send(b"R", strings(f"<{recipient}>"))
        headers, body = self.content(message)
        for name, value in headers:
            self.send(b"L", name + b"\0" + value + b"\0")
        self.send(b"N")
        for start in range(0, len(body), BODY_CHUNK):
            self.send(b"B", body[start:start + BODY_CHUNK])

    def finish(self) -> Answer:
        self.socket.sendall(packet(b"E"))
        answer = Answer()
        while not answer.action:
            command, data = self.read()
            texts = data[4 if command in b"im" else 0:].decode().split("\0")
            if command in b"hi":
                answer.added[texts[0]] = texts[1].strip()
            elif command == b"m":
                answer.changed.append((texts[0], struct.unpack(">I", data[:4])[0], texts[1]))
            elif command == b"q":
                answer.quarantine = texts[0]
            elif command != b"p":
                answer.action, answer.reply = command.decode(), texts[0]
        return answer

    def scan(self, message: bytes, recipients: Sequence[str] = (RECIPIENT,),
             macros: Mapping[str, str] | None = None) -> Answer:
        self.begin(message, recipients, macros)
        return self.finish()

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def __enter__(self) -> "MilterClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class StalwartClient(MilterClient):
    """Sends what Stalwart's crates/smtp/src/inbound/milter does. Debian has no package of it."""

    daemon_name = "Stalwart v0.16.0"

    def offer(self, version: int) -> tuple[int, int]:
        return 0xFF, 0x42

    def content(self, message: bytes) -> tuple[list[tuple[bytes, bytes]], bytes]:
        def shown(value: bytes) -> bytes:
            is_utf8 = value.decode(errors="replace").encode() == value
            return crlf(value.strip()) if is_utf8 else b""

        return [(name, shown(value)) for name, value in split_message(message)[0]], crlf(message)


def scan(address: str, message: bytes, recipients: Sequence[str] = (RECIPIENT,),
         macros: Mapping[str, str] | None = None) -> Answer:
    """One message on a connection of its own."""
    with MilterClient(address) as client:
        return client.scan(message, recipients, macros)

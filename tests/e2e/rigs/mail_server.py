"""What all the private mail servers have in common: SMTP in, and a Maildir out."""

import smtplib
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from rigs.machine import PATIENCE, free_port, wait_for
from rigs.made_up_mail import RECIPIENT, crlf

SENDER = "sender@client.example"


def send_by_smtp(port: int, message: bytes, recipients: Sequence[str] = (RECIPIENT,)) -> None:
    with smtplib.SMTP("127.0.0.1", port, "client.example", PATIENCE) as client:
        client.sendmail(SENDER, list(recipients), crlf(message))


class MailServer:
    """As a context manager it is started on entry and stopped on exit."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.maildir = folder / "mail" / "inbox"
        self.log_file = folder / "server.log"
        self.port = free_port()
        self._seen: set[Path] = set()

    def start(self) -> object:
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError

    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    def smtp(self) -> smtplib.SMTP:
        return smtplib.SMTP("127.0.0.1", self.port, "client.example", PATIENCE)

    def send(self, message: bytes, recipients: Sequence[str] = (RECIPIENT,)) -> None:
        send_by_smtp(self.port, message, recipients)

    def delivered(self) -> list[Path]:
        return sorted(self.maildir.glob("new/*"))

    def next_delivery(self) -> Path:
        """Waits for a file in the Maildir that this has not returned before."""
        path = min(wait_for(lambda: set(self.delivered()) - self._seen, "a delivery"))
        self._seen.add(path)
        return path

    def deliver(self, message: bytes, recipient: str = RECIPIENT) -> bytes:
        """Sends the message and returns the delivered copy."""
        self.send(message, [recipient])
        return self.next_delivery().read_bytes()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        print(self.log())  # pytest shows it if the test failed

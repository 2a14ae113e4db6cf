"""Maildirs as users leave them, written without a server."""

import itertools
import os
import time
from collections.abc import Iterable
from pathlib import Path

DAY = 86400
NUMBERS = itertools.count()


def tagged(verdict: str, posterior: float, message: bytes) -> bytes:
    """The message as junkd would have delivered it."""
    flag = "YES" if verdict == "spam" else "NO"
    return f"X-Spam-Flag: {flag}\nX-Junkd: {verdict}; p={posterior:.4f}\n".encode() + message


def file_in(folder: Path, messages: Iterable[bytes], flags: str | None = "S", days: float = 14) -> list[Path]:
    """Adds messages that arrived so many `days` ago. With no `flags`, no client has listed them."""
    for part in "cur", "new", "tmp":
        (folder / part).mkdir(parents=True, exist_ok=True)
    files = []
    arrived = int(time.time() - days * DAY)
    for message in messages:
        name = f"{arrived}.M{next(NUMBERS)}P1.store"
        files.append(folder / (f"new/{name}" if flags is None else f"cur/{name}:2,{flags}"))
        files[-1].write_bytes(message)
        os.utime(files[-1], (arrived, arrived))
    return files


def move(file: Path, folder: Path, flags: str = "S") -> Path:
    file_in(folder, [])
    return file.rename(folder / "cur" / f"{file.name.partition(':')[0]}:2,{flags}")

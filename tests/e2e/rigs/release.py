"""The released junkd 0.1.0: its program, and what it has stored."""

import fcntl
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import pytest

from rigs.junkd import BINARY, Daemon, Junkd
from rigs.machine import REPOSITORY
from rigs.made_up_mail import MailMaker
from rigs.milter_client import scan

COMMIT = "4b0ae31c850f5c83f9cd83c726728c8461733925"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "junkd-tests"
ARCHIVE = REPOSITORY / "tests" / "e2e" / "stored-by-0.1.0.tar.xz"
TRUSTED_USERS = ["tina"]


def released_program() -> Path:
    """Built from the history by the first caller, without optimisation, and kept for later runs."""
    program = CACHE / f"junkd-{COMMIT[:7]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with program.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if program.exists():
            return program
        source = subprocess.run(["git", "archive", COMMIT], cwd=REPOSITORY, capture_output=True)
        if source.returncode != 0:
            pytest.skip(f"the release is not in this checkout's history: {source.stderr.decode().strip()}")
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            subprocess.run(["tar", "-x"], input=source.stdout, cwd=folder, check=True)
            subprocess.run(["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None",
                            "-DJUNKD_TESTS=OFF"], cwd=folder, check=True)
            subprocess.run(["ninja", "-C", "build", f"-j{len(os.sched_getaffinity(0))}", "junkd"], cwd=folder,
                           check=True)
            Path(folder, "build", "junkd").rename(program)
    return program


class Host(Daemon):
    """A daemon whose `program` can be exchanged, as by installing another package."""

    def __init__(self, folder: Path, copy_of: Path | None = None, program: Path = BINARY,
                 **settings: object) -> None:
        super().__init__(folder, copy_of, trusted_users=TRUSTED_USERS, **settings)
        self.program = program

    def run(self, *arguments: object, **options: Any) -> "subprocess.CompletedProcess[bytes]":
        return super().run(*arguments, executable=self.program, **options)

    def start(self, *flags: object, **options: Any) -> Self:
        super().start(*flags, executable=self.program, **options)
        return self


def with_subject(message: bytes, subject: bytes) -> bytes:
    head, _, rest = message.partition(b"\nSubject: ")
    return head + b"\nSubject: " + subject + rest[rest.index(b"\n"):]


def listing(junkd: Junkd) -> dict[str, Any]:
    """Who taught what and when, in the terms that the release had for it."""
    lessons = junkd.json("lessons", "--limit", 1000)
    terms = "batch", "user", "source", "taught_at", "training", "spam", "ham"
    return {"spam": lessons["spam"], "ham": lessons["ham"],
            "batches": [{term: batch[term] for term in terms} for batch in lessons["batches"]]}


def assert_filters(host: Daemon, mail: MailMaker) -> None:
    """Unseen mail, by the site's model. The release itself is unsure of one such spam in twenty."""
    def tagged(make: Callable[[], bytes]) -> int:
        return sum(scan(host.milter, make(), ["no-lessons@example.test"]).flag == "YES" for _ in range(20))

    assert tagged(mail.ham) == 0
    assert tagged(mail.spam) >= 15


class Stored:
    """The archive, unpacked into `folder`. make_stored.py, which wrote it, says what it holds."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        subprocess.run(["tar", "-xpJf", ARCHIVE, "--no-same-owner"], cwd=folder, check=True)
        self.folder = folder
        notes = json.loads((folder / "notes.json").read_text())
        self.feedback: list[dict[str, str]] = notes["feedback"]
        self.listings: list[dict[str, Any]] = notes["listings"]

    def mail(self, name: str) -> bytes:
        return (self.folder / "mail" / name).read_bytes()

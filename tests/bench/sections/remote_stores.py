"""`train --mailboxes` through doveadm and over IMAP, the first time and on an unchanged store. Needs root."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from generated_mail import variations
from processes import wall_seconds
from rigs.dovecot import MAIL_ACCOUNT, PASSWORD, Dovecot
from rigs.junkd import Junkd
from table import Row
from workbench import Bench

OPT_IN = True

GOOD_FOLDERS = "", ".Attic", ".Attic.2025", ".Work"
DISTINCT_MESSAGES = 50_000  # the others are links to these, which keeps the store small on disk


def fill(bench: Bench, dovecot: Dovecot, users: list[str], count: int) -> None:
    """With Maildirs that Dovecot has indexed, as it has in a store that is in use."""
    originals: list[tuple[str, Path]] = []
    folder, long_ago = bench.folder(), time.time() - 30 * 86400
    for number, (label, message) in enumerate(variations(bench.corpora[0], min(count, DISTINCT_MESSAGES))):
        file = folder / str(number)
        file.write_bytes(message)
        os.utime(file, (long_ago + number, long_ago + number))
        originals.append((label, file))
    for user in users:
        for name in *GOOD_FOLDERS, ".Junk":
            for part in "cur", "new", "tmp":
                (dovecot.homes / user / "Maildir" / name / part).mkdir(parents=True)
    for directory in list(dovecot.homes.rglob("*")):
        shutil.chown(directory, MAIL_ACCOUNT)
    for number in range(count):
        label, file = originals[number % len(originals)]
        name = ".Junk" if label == "spam" else GOOD_FOLDERS[number % len(GOOD_FOLDERS)]
        maildir = dovecot.homes / users[number * len(users) // count] / "Maildir"
        os.link(file, maildir / name / "cur" / f"{number}.bench,S={file.stat().st_size}:2,S")
    dovecot.doveadm("fetch", "-A", "date.received", "all")


def rows(bench: Bench, source: str, user_count: int, count: int) -> Iterator[Row]:
    users = [f"user{number}" for number in range(user_count)]
    with Dovecot(bench.folder(), users=users, features=["tls"]) as dovecot:
        fill(bench, dovecot, users, count)
        password = dovecot.folder / "password"
        password.write_text(PASSWORD)
        arguments: list[object] = [source] if source == "dovecot" else [
            f"imaps://{users[0]}@127.0.0.1:{dovecot.imaps_port}",
            "--password-file", password, "--ca-file", dovecot.certificate]

        def seconds(junkd: Junkd, *source: object) -> float:
            return wall_seconds(lambda: junkd.run("train", "--mailboxes", *source,
                                                  env={"CONFIG_FILE": str(dovecot.config)}))

        through_server, from_disk = Junkd(bench.folder()), Junkd(bench.folder())
        title = f"`{source}`, {count:,} messages in {(len(GOOD_FOLDERS) + 1) * user_count:,} folders"
        for run, runs in ("first run", 1), ("unchanged", bench.runs):
            ours, disk = bench.medians(lambda: seconds(through_server, *arguments),
                                       lambda: seconds(from_disk, dovecot.homes), runs=runs)
            assert through_server.status()["ready"]
            yield Row(f"{title}, {run}", "s", ours, ("the same Maildirs from disk", disk))


def measure(bench: Bench) -> Iterator[Row]:
    yield from rows(bench, "dovecot", 5, 2000)
    yield from rows(bench, "dovecot", bench.scaled(500), bench.scaled(500_000, 2000))
    yield from rows(bench, "imaps", 1, 2000)
    yield from rows(bench, "imaps", 1, bench.scaled(100_000, 2000))

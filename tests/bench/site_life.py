"""Plays a corpus through a site of ten users who sort their mail as people do, and counts the errors.

The first messages are the site's history, filed by an old filter that missed 5% of spam; the filter is
trained on those folders. After that it decides where each message goes, and it is never told a true label: it
has only what the users do. Three of them never touch their mail. The others rescue 60% of wrongly junked
mail; of missed spam they report 40%, delete 45% and leave the rest in the Inbox; good mail they read, answer,
file or delete. Users act on the day of arrival, and files are dated at least two weeks back. Junk is emptied
after ten days.

A routine is what the admin has set up besides the users' reports:
  reports     nothing
  nightly     `train --ham INBOXES --spam JUNKS` every night
  mailboxes   `train --mailboxes ROOT` at the start and every night
  bogofilter  bogofilter in junkd's place, taught every report

A corpus is a folder with a file `index`, whose lines are `spam PATH` or `ham PATH` in order of arrival.
"""

import argparse
import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from corpus import Corpus, corpus_argument
from program import BUILT, Program

USERS = [f"user{number}" for number in range(10)]
IDLE = USERS[7:]
DAY = 86400


@dataclass
class Errors:
    ham_junked: float  # percent
    spam_missed: float


class Junkd:
    """Needs a daemon on `state` whose spamd door is `door`."""

    def __init__(self, program: Path, home: Path, routine: str) -> None:
        self.program, self.home, self.routine = Program(program, home), home, routine
        self.state, self.door = home / "state", home / "spamd"

    def train(self, boxes: list[Path]) -> None:
        if self.routine == "mailboxes":
            self.program.run(self.state, "train", "--mailboxes", self.home / "mail")
        else:
            junks = [box / ".Junk" for box in boxes]
            self.program.run(self.state, "train", "--ham", *boxes, "--spam", *junks)

    def scan(self, mails: list[tuple[str, Path]]) -> list[tuple[bool, bytes]]:
        self.program.wait_for_refit(self.state)  # a real night is long enough for it
        scanned = []
        for user, path in mails:
            mail = path.read_bytes()
            with socket.socket(socket.AF_UNIX) as spamd:
                spamd.connect(str(self.door))
                spamd.sendall(f"PROCESS SPAMC/1.5\r\nUser: {user}@example.org\r\n"
                              f"Content-length: {len(mail)}\r\n\r\n".encode() + mail)
                head, _, tagged = spamd.makefile("rb").read().partition(b"\r\n\r\n")
            scanned.append((b"Spam: True" in head, tagged))
        return scanned

    def report(self, user: str, label: str, path: Path) -> None:
        self.program.run(self.state, "learn", label, path, "--user", f"{user}@example.org")


class Bogofilter:
    CUTOFF = 0.6  # its default of 0.99 misses far more; this one gives about junkd's false positives

    def __init__(self, home: Path) -> None:
        self.command = ["bogofilter", "-C", "-d", str(home), "-b"]

    def bulk(self, flag: str, paths: list[Path]) -> str:
        names = "".join(f"{path}\n" for path in paths).encode()
        return subprocess.run([*self.command, flag], input=names, capture_output=True).stdout.decode()

    def train(self, boxes: list[Path]) -> None:
        self.bulk("-n", [path for box in boxes for path in box.glob("[cn]??/*")])
        self.bulk("-s", [path for box in boxes for path in box.glob(".Junk/[cn]??/*")])

    def scan(self, mails: list[tuple[str, Path]]) -> list[tuple[bool, bytes]]:
        scores = dict(line.split() for line in self.bulk("-TT", [path for _, path in mails]).splitlines())
        return [(float(scores.get(str(path), 0.5)) >= self.CUTOFF, path.read_bytes()) for _, path in mails]

    def report(self, user: str, label: str, path: Path) -> None:
        self.bulk("-s" if label == "spam" else "-n", [path])


def fate(user: str, label: str, junked: bool, chance: float) -> tuple[str, str | None, bool]:
    """The folder where a message ends, its Maildir flags (None while it is new), and if it was reported."""
    if user in IDLE:
        return (".Junk" if junked else "", None, False)
    choices: list[tuple[float, str, str | None, bool]]
    if junked:
        choices = [(0.6 if label == "ham" else 0, "", "S", True), (1, ".Junk", "", False)]
    elif label == "spam":
        choices = [(0.4, ".Junk", "S", True), (0.85, ".Trash", "", False), (0.93, "", "", False),
                   (1, "", "S", False)]
    else:
        choices = [(0.1, "", "RS", False), (0.3, ".Archive", "S", False), (0.5, ".Trash", "S", False),
                   (0.6, ".Trash", "", False), (0.9, "", "S", False), (1, "", "", False)]
    return next((folder, flags, reported) for limit, folder, flags, reported in choices if chance < limit)


def deliver(folder: Path, flags: str | None, mail: bytes, number: int, at: int) -> Path:
    name = f"{at}.M{number}P1.site"
    path = folder / (f"new/{name}" if flags is None else f"cur/{name}:2,{flags}")
    path.write_bytes(mail)
    os.utime(path, (at, at))
    return path


def play(judge: Junkd | Bogofilter, home: Path, corpus: Corpus, routine: str, seed: int, history: int,
         day: int) -> Errors:
    dice = random.Random(seed)
    rows = [(number, label, path, dice.choice(USERS), dice.random(), dice.random())
            for number, (label, path) in enumerate(corpus.entries)]
    boxes = {user: home / "mail/example.org" / user for user in USERS}
    for box in boxes.values():
        for folder in ("", ".Junk", ".Trash", ".Archive"):
            for part in ("cur", "new", "tmp"):
                (box / folder / part).mkdir(parents=True)
    start = int(time.time()) - (14 + len(rows) // day) * DAY
    arrival = [start + number * DAY // day for number in range(len(rows))]
    for number, label, path, user, chance, old_filter in rows[:history]:
        folder, flags, _ = fate(user, label, label == "spam" and old_filter > 0.05, chance)
        deliver(boxes[user] / folder, flags, path.read_bytes(), number, arrival[number])

    seen: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    judge.train(list(boxes.values()))
    for first in range(history, len(rows), day):
        today = rows[first:first + day]
        scanned = judge.scan([(user, path) for _, _, path, user, _, _ in today])
        for (number, label, _, user, chance, _), (junked, mail) in zip(today, scanned):
            folder, flags, reported = fate(user, label, junked, chance)
            path = deliver(boxes[user] / folder, flags, mail, number, arrival[number])
            seen[label] += 1
            wrong[label] += junked != (label == "spam")
            if reported:
                judge.report(user, label, path)
        for path in (home / "mail").glob("*/*/.Junk/*/*"):
            if path.stat().st_mtime < arrival[first] - 10 * DAY:
                path.unlink()
        if routine in ("nightly", "mailboxes"):
            judge.train(list(boxes.values()))
    return Errors(100 * wrong["ham"] / max(seen["ham"], 1), 100 * wrong["spam"] / max(seen["spam"], 1))


def live(program: Path, corpus: Corpus, routine: str, seed: int, history: int, day: int) -> Errors:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        if routine == "bogofilter":
            return play(Bogofilter(home), home, corpus, routine, seed, history, day)
        junkd = Junkd(program, home, routine)
        with junkd.program.serving(junkd.state, "--spamd", f"unix:{junkd.door}"):
            return play(junkd, home, corpus, routine, seed, history, day)


def cell(runs: list[Future[Errors]]) -> str:
    junked, missed = [run.result().ham_junked for run in runs], [run.result().spam_missed for run in runs]
    return f"{mean(junked):.2f} / {mean(missed):.2f} (worst {max(junked):.2f} / {max(missed):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", metavar="CORPUS", nargs="+", type=corpus_argument)
    parser.add_argument("--routines", nargs="+", choices=["reports", "nightly", "mailboxes", "bogofilter"],
                        default=["reports", "nightly", "mailboxes"], help="(all but bogofilter)")
    parser.add_argument("--program", type=Path, default=BUILT)
    for flag, default, meaning in (("--seeds", 5, "runs of each routine, seeded from 1"),
                                   ("--jobs", 2, "runs at a time"),
                                   ("--messages", 20000, "from the start of each corpus"),
                                   ("--history", 1500, "of those, filed before the filter starts"),
                                   ("--day", 500, "messages a day")):
        parser.add_argument(flag, metavar="N", type=int, default=default, help=f"{meaning} ({default})")
    arguments = parser.parse_args()
    corpora = [corpus[:arguments.messages] for corpus in arguments.corpora]
    if min(map(len, corpora)) <= arguments.history:
        parser.error("a corpus must have more messages than the history")
    if "bogofilter" in arguments.routines and not shutil.which("bogofilter"):
        parser.error("install the package bogofilter for that routine")
    print("| % of good mail junked / % of spam missed | " + " | ".join(corpus.name for corpus in corpora)
          + " |\n|---|" + "--:|" * len(corpora), flush=True)
    pool = ProcessPoolExecutor(arguments.jobs)
    try:
        rows = {routine: [[pool.submit(live, arguments.program, corpus, routine, seed, arguments.history,
                                       arguments.day) for seed in range(1, arguments.seeds + 1)]
                          for corpus in corpora] for routine in arguments.routines}
        for routine, cells in rows.items():
            print(f"| `{routine}` | " + " | ".join(map(cell, cells)) + " |", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()

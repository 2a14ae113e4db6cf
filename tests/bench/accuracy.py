"""Repeats the experiments of docs/model.md with default settings, and prints one Markdown table.

A corpus is a folder with a file `index`, whose lines are `spam PATH` or `ham PATH` in order of arrival.
Each corpus is used by itself. All choices are seeded, so a run gives the same figures every time.
"""

import argparse
import bisect
import json
import math
import os
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import evasion
from corpus import Corpus

Entries = list[tuple[str, Path]]
Scores = list[tuple[str, float]]  # true labels and log odds
Figures = Iterator[tuple[str, str]]


class Junkd:
    def __init__(self, program: Path, scratch: Path) -> None:
        self.program, self.scratch = program, scratch
        self.config = scratch / "defaults.toml"
        self.config.touch()

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def run(self, state: Path, command: str, *options: str, mail: Entries | None = None) -> str:
        if mail is not None:
            index = self.scratch / "index"
            index.write_text("".join(f"{label} {path}\n" for label, path in mail))
            options += ("--index", str(index))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("JUNKD_")}
        result = subprocess.run([self.program, command, "--state", state, "--config", self.config, *options],
                                env=environment, capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(f"junkd {command} failed: {result.stderr}")
        return result.stdout

    def online(self, mail: Entries, *options: str) -> Scores:
        lines = self.run(self.new_folder(), "eval", "--scores", *options, mail=mail).splitlines()
        return [(label, float(score)) for label, score in map(str.split, lines)]

    def trained(self, *runs: Entries) -> Path:
        state = self.new_folder()
        for mail in runs:
            self.run(state, "train", mail=mail)
        return state

    def tags(self, state: Path, mail: Entries) -> list[bool]:
        lines = self.run(state, "classify", "--json", mail=mail).splitlines()
        return [json.loads(line)["verdict"] == "spam" for line in lines]


def having(label: str, mail: Entries) -> Entries:
    return [entry for entry in mail if entry[0] == label]


def by_class(scores: Scores) -> tuple[list[float], list[float]]:
    return (sorted(score for label, score in scores if label == "ham"),
            sorted(score for label, score in scores if label == "spam"))


def area_above_roc(scores: Scores) -> float:
    """(1-ROCA)%: the pairs of a good message and a spam that are ranked the wrong way round."""
    ham, spam = by_class(scores)
    wrong = sum(len(ham) - (bisect.bisect_left(ham, s) + bisect.bisect_right(ham, s)) / 2 for s in spam)
    return 100 * wrong / (len(ham) * len(spam))


def posterior(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(-30.0, min(30.0, log_odds))))


def calibration_error(scores: Scores) -> float:
    bins = [0.0] * 10
    for label, score in scores:
        bins[min(9, int(posterior(score) * 10))] += posterior(score) - (label == "spam")
    return 100 * sum(abs(error) for error in bins) / len(scores)


def spread(values: list[float], digits: int) -> str:
    return f"{statistics.mean(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def online(junkd: Junkd, mail: Entries, _: int) -> Figures:
    scores = junkd.online(mail)
    ham, spam = by_class(scores)
    cut = ham[len(ham) - 1 - len(ham) // 1000]
    loss = statistics.mean(-math.log(posterior(s if label == "spam" else -s)) for label, s in scores)
    yield "(1-ROCA)%", f"{area_above_roc(scores):.4f}"
    yield "Spam missed at 0.1% false positives, %", f"{100 * bisect.bisect_right(spam, cut) / len(spam):.1f}"
    yield "Log loss", f"{loss:.4f}"
    yield "Calibration error, %", f"{calibration_error(scores):.2f}"


def feedback(junkd: Junkd, mail: Entries, _: int) -> Figures:
    scores = junkd.online(mail, "--feedback", "errors", "--warmup", "1000")
    yield "Taught only its errors after 1,000: (1-ROCA)%", f"{area_above_roc(scores):.4f}"
    yield "The same: calibration error, %", f"{calibration_error(scores):.2f}"


def flipped(junkd: Junkd, mail: Entries, seeds: int) -> Figures:
    areas = []
    for generator in map(random.Random, range(seeds)):
        other = {"ham": "spam", "spam": "ham"}
        taught = [(other[label] if generator.random() < 0.03 else label, path) for label, path in mail]
        scores = zip(mail, junkd.online(taught), strict=True)
        areas.append(area_above_roc([(label, score) for (label, _), (_, score) in scores]))
    yield "3% of labels flipped: (1-ROCA)%", spread(areas, 3)


def thinned(junkd: Junkd, mail: Entries, seeds: int) -> Figures:
    for share in (0.02, 0.9):
        odds = share / (1 - share) * len(having("ham", mail)) / len(having("spam", mail))
        kept = {"spam": odds, "ham": 1 / odds}
        errors = []
        for generator in map(random.Random, range(seeds)):
            thin = [(label, path) for label, path in mail if generator.random() < kept[label]]
            errors.append(calibration_error(junkd.online(thin)))
        yield f"Spam thinned to {share:.0%}: calibration error, %", spread(errors, 2)


def order(junkd: Junkd, mail: Entries, _: int) -> Figures:
    taught, rest = mail[:2000], mail[2000:]
    ham, spam = having("ham", taught), having("spam", taught)
    errors = []
    for runs in ([taught], [ham, spam], [spam, ham]):
        tags = junkd.tags(junkd.trained(*runs), rest)
        errors.append(sum(tag != (label == "spam") for tag, (label, _) in zip(tags, rest, strict=True)))
    yield "Errors after 2,000: mixed; ham first; spam first", "; ".join(map(str, errors))


def first_ready(junkd: Junkd, ham: Entries, spam: Entries, spam_per_ham: float) -> tuple[Path, Entries]:
    """Trains at this ratio, while the mail lasts, until junkd is ready. Also gives the ham that is left."""
    needed = re.search(r"min_lessons\D+(\d+)", junkd.run(junkd.new_folder(), "settings"))
    assert needed
    state, hams, spams = junkd.new_folder(), 0, 0
    for fewest in range(int(needed[1]), min(len(ham) - 500, len(spam)), 2):  # copies of a message count once
        more_hams = min(round(fewest * max(1, 1 / spam_per_ham)), len(ham) - 500)
        more_spams = round(fewest * max(1, spam_per_ham))
        junkd.run(state, "train", mail=ham[hams:more_hams] + spam[spams:more_spams])
        hams, spams = more_hams, more_spams
        if json.loads(junkd.run(state, "status", "--json"))["ready"]:
            return state, ham[hams:]
    raise SystemExit("the corpus is too small for junkd to become ready")


def readiness(junkd: Junkd, mail: Entries, seeds: int) -> Figures:
    for name, spam_per_ham in (("20:1", 1 / 20), ("1:1", 1), ("1:20", 20)):
        for how in ("shuffled", "in order"):
            tagged = []
            for generator in map(random.Random, range(2 * seeds)):
                start = generator.randrange(len(mail))
                stream = mail[start:] + mail[:start]
                if how == "shuffled":
                    generator.shuffle(stream)
                state, ham = first_ready(junkd, having("ham", stream), having("spam", stream), spam_per_ham)
                tagged.append(sum(junkd.tags(state, ham[:500])) / 5)
            yield f"Just ready, ham to spam {name}, {how}: next 500 ham tagged, %", spread(tagged, 1)


def evaded(junkd: Junkd, mail: Entries, _: int) -> Figures:
    mail = random.Random(0).sample(mail, len(mail))
    taught, spam = mail[:len(mail) * 2 // 3], having("spam", mail[len(mail) * 2 // 3:])
    state = junkd.trained(taught)
    caught = [path.read_bytes() for (_, path), tag in zip(spam, junkd.tags(state, spam), strict=True) if tag]
    good = evasion.good_words(Corpus("", taught), 2000)
    tricks = {"2,000 hidden good words": (evasion.with_hidden_words(message, good) for message in caught),
              "zero-width and look-alike letters": (evasion.disguised(message) for message in caught)}
    for name, messages in tricks.items():
        altered = Corpus.write(name, junkd.new_folder(), (("spam", message) for message in messages))
        freed = junkd.tags(state, altered.entries).count(False)
        yield f"Caught spam freed by {name}, %", f"{100 * freed / len(caught):.1f}"


EXPERIMENTS: dict[str, Callable[[Junkd, Entries, int], Figures]] = {
    experiment.__name__: experiment
    for experiment in (online, feedback, flipped, thinned, order, readiness, evaded)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", metavar="CORPUS", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--seeds", metavar="N", type=int, default=5, help="runs of each random test (5)")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/junkd")
    arguments = parser.parse_args()
    try:
        corpora = [Corpus.read(folder) for folder in arguments.corpora]
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print("| | " + " | ".join(corpus.name for corpus in corpora) + " |\n|---|" + "--:|" * len(corpora))
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            junkd = Junkd(arguments.program, Path(scratch))
            columns = [EXPERIMENTS[name](junkd, corpus.entries, arguments.seeds) for corpus in corpora]
            for row in zip(*columns):
                print(f"| {row[0][0]} | " + " | ".join(value for _, value in row) + " |", flush=True)


if __name__ == "__main__":
    main()

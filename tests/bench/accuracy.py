"""Repeats the experiments of docs/model.md with default settings, and prints one Markdown table.

A corpus is a folder with a file `index`, whose lines are `spam PATH` or `ham PATH` in order of arrival.
Each corpus is used by itself. All choices are seeded, so a run gives the same figures every time.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from corpus import Corpus, corpus_argument
from experiments import ageing, online, training, tricks, users
from experiments.setup import Figures, Lacking, Setup
from program import BUILT, Program

EXPERIMENTS: dict[str, Callable[[Setup], Figures]] = {
    experiment.__name__: experiment
    for experiment in (online.online, online.feedback, online.flipped, online.thinned,
                       training.order, training.readiness, training.handful, training.strays,
                       training.marked,
                       users.helped, users.careless, users.rescued, users.unfamiliar,
                       ageing.expiry, ageing.size, ageing.upgrade, tricks.evaded)}


def measure(name: str, corpus: Corpus, arguments: argparse.Namespace) -> dict[str, str]:
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(Program(arguments.program, Path(scratch)), corpus.entries, arguments.seeds,
                      arguments.newsletters and arguments.newsletters.entries,
                      arguments.older and Program(arguments.older, Path(scratch)))
        try:
            for row, value in EXPERIMENTS[name](setup):
                figures[row] = value
        except Lacking as lack:
            print(f"{name} is left unfinished on {corpus.name}: {lack}", file=sys.stderr)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", metavar="CORPUS", nargs="+", type=corpus_argument)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--seeds", metavar="N", type=int, default=5, help="runs of each random test (5)")
    parser.add_argument("--program", type=Path, default=BUILT)
    parser.add_argument("--newsletters", metavar="CORPUS", type=corpus_argument,
                        help="good mail unlike that of the corpora, for `unfamiliar`")
    parser.add_argument("--older", metavar="PROGRAM", type=Path, help="an earlier junkd, for `upgrade`")
    arguments = parser.parse_args()
    corpora = arguments.corpora
    print("| | " + " | ".join(corpus.name for corpus in corpora) + " |\n|---|" + "--:|" * len(corpora))
    for name in arguments.only:
        columns = [measure(name, corpus, arguments) for corpus in corpora]
        for row in max(columns, key=len):
            print(f"| {row} | " + " | ".join(column.get(row, "") for column in columns) + " |", flush=True)


if __name__ == "__main__":
    main()

"""What every section works with: the corpora, a scratch folder, a trained junkd, and repeated runs."""

import itertools
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import TypeVar

import generated_mail
from corpus import Corpus
from rigs.junkd import Daemon, Junkd

T = TypeVar("T")

ENOUGH_TO_BE_READY = 1000  # even when halved


class Bench:
    def __init__(self, scratch: Path, corpora: list[Corpus], runs: int, scale: float) -> None:
        self.runs = runs
        self._scratch = scratch
        self._scale = scale
        self._numbers = itertools.count()
        corpora = corpora or [self.save("made-up mail", generated_mail.small(2000))]
        self.corpora = [corpus.sample(self.scaled(len(corpus), ENOUGH_TO_BE_READY)) for corpus in corpora]

    def scaled(self, count: int, least: int = 1) -> int:
        return max(round(count * self._scale), least)

    def folder(self) -> Path:
        """A new, empty one."""
        folder = self._scratch / str(next(self._numbers))
        folder.mkdir()
        return folder

    def save(self, name: str, messages: Iterable[tuple[str, bytes]]) -> Corpus:
        return Corpus.write(name, self.folder(), messages)

    def index(self, corpus: Corpus) -> Path:
        index = self.folder() / "index"
        index.write_text("".join(f"{label} {path}\n" for label, path in corpus.entries))
        return index

    def index_of(self, message: bytes) -> Path:
        return self.index(self.save("", [("ham", message)]))

    @cached_property
    def mail_of_every_kind(self) -> list[Corpus]:
        return [*self.corpora,
                self.save("small mail", generated_mail.small(self.scaled(1000))),
                self.save("60 kB of HTML", generated_mail.heavy_html(self.scaled(300))),
                self.save("Chinese", generated_mail.cjk(self.scaled(500)))]

    def train(self, corpus: Corpus) -> Junkd:
        junkd = Junkd(self.folder())
        junkd.run("train", "--index", self.index(corpus))
        assert junkd.status()["ready"], f"{corpus.name} is too little to train on"
        return junkd

    @cached_property
    def trained(self) -> Junkd:
        """On the first corpus. Do not change it: daemon() makes a copy."""
        return self.train(self.corpora[0])

    def daemon(self, like: Junkd | None = None, **settings: object) -> Daemon:
        """Not started yet: use it in a `with`."""
        return Daemon(self.folder(), (like or self.trained).state, **settings)

    def in_turns(self, *probes: Callable[[], T], runs: int = 0) -> list[list[T]]:
        """The results of each probe. Taking turns spreads the machine's moods evenly over them."""
        rounds = [[probe() for probe in probes] for _ in range(runs or self.runs)]
        return [list(results) for results in zip(*rounds)]

    def medians(self, *probes: Callable[[], float], runs: int = 0) -> list[float]:
        return [median(results) for results in self.in_turns(*probes, runs=runs)]

"""What an experiment is given, and how it picks mail and writes figures."""

import random
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corpus import Entries, having
from program import Program

Figures = Iterator[tuple[str, str]]  # names and values


class Lacking(Exception):
    """Ends an experiment that cannot go on with what it was given. Its figures so far stand."""


@dataclass
class Setup:
    junkd: Program
    mail: Entries  # in order of arrival
    seeds: int
    newsletters: Entries | None
    older: Program | None

    def generators(self, per_seed: int = 1) -> Iterator[random.Random]:
        return map(random.Random, range(per_seed * self.seeds))

    def shuffles(self) -> Iterator[Entries]:
        return (generator.sample(self.mail, len(self.mail)) for generator in self.generators())

    def from_anywhere(self, generator: random.Random) -> Entries:
        """In order of arrival, starting anywhere and going round."""
        start = generator.randrange(len(self.mail))
        return self.mail[start:] + self.mail[:start]


def split(mail: Entries, count: int) -> tuple[Entries, Entries]:
    """The first so many messages and the rest, of which there are some."""
    if len(mail) <= count:
        raise Lacking("the corpus is too small")
    return mail[:count], mail[count:]


def split_classes(mail: Entries, hams: int, spams: int) -> tuple[Entries, Entries]:
    """The first so many of each class and the rest, both in their order."""
    first = {*split(having("ham", mail), hams)[0], *split(having("spam", mail), spams)[0]}
    return [entry for entry in mail if entry in first], [entry for entry in mail if entry not in first]


def spread(values: Sequence[float], digits: int) -> str:
    return f"{statistics.mean(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def by_kind(mistakes: Entries) -> str:
    """Good mail tagged + spam missed."""
    return f"{len(having('ham', mistakes))} + {len(having('spam', mistakes))}"

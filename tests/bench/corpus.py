"""Labelled mail on disk."""

import argparse
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

Entries = list[tuple[str, Path]]  # labels and files
OPPOSITE = {"ham": "spam", "spam": "ham"}


def having(label: str, mail: Entries) -> Entries:
    return [entry for entry in mail if entry[0] == label]


def mislabelled(mail: Entries) -> Entries:
    return [(OPPOSITE[label], path) for label, path in mail]


@dataclass
class Corpus:
    name: str
    entries: Entries

    @staticmethod
    def read(folder: Path) -> "Corpus":
        folder = folder.resolve()
        entries = []
        for line in filter(str.strip, (folder / "index").read_text(encoding="utf-8-sig").splitlines()):
            if not (match := re.fullmatch(r"(spam|ham)\s+(.+)", line.strip(), re.IGNORECASE)):
                raise ValueError(f"{folder / 'index'}: {line!r} is not `spam PATH` or `ham PATH`")
            entries.append((match[1].lower(), folder / match[2]))
        if not entries:
            raise ValueError(f"{folder / 'index'} lists no message")
        return Corpus(folder.name, entries)

    @staticmethod
    def write(name: str, folder: Path, messages: Iterable[tuple[str, bytes]]) -> "Corpus":
        entries = []
        for number, (label, message) in enumerate(messages):
            entries.append((label, folder / str(number)))
            entries[-1][1].write_bytes(message)
        return Corpus(name, entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, part: slice) -> "Corpus":
        return Corpus(self.name, self.entries[part])

    def paths(self, label: str | None = None) -> list[Path]:
        return [path for its_label, path in self.entries if label in (None, its_label)]

    def messages(self) -> Iterator[tuple[str, bytes]]:
        return ((label, path.read_bytes()) for label, path in self.entries)

    def shuffled(self) -> "Corpus":
        return Corpus(self.name, random.Random(0).sample(self.entries, len(self)))

    def sample(self, count: int) -> "Corpus":
        """The same for the same count."""
        return self if count >= len(self) else self.shuffled()[:count]


def corpus_argument(folder: str) -> Corpus:
    """A `type` for argparse."""
    try:
        return Corpus.read(Path(folder))
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(str(error)) from error

"""Compares the subjects and display names that junkd decodes with those of Python's `email`.

Only headers with encoded words are compared, since Python does not decode raw bytes. White space is not
compared. Disagreements are counted by cause; those without a known one are listed.
"""

import argparse
import email
import email.policy
import re
from collections import Counter
from email.headerregistry import UnstructuredHeader
from pathlib import Path

from corpus import corpus_argument
from formats_check import BUILT, decoded, squeezed

# As text, since Python's parser of addresses drops or requotes much of a malformed From.
POLICY = email.policy.default.clone()
POLICY.header_factory.map_to_type("from", UnstructuredHeader)  # type: ignore[attr-defined]


def cause_of(pythons: str, junkds: str) -> str:
    if re.search(r"=\?.*\?[bq]\?", pythons, re.IGNORECASE):
        return "Python leaves a malformed word as it stands"
    if "\ufffd" in pythons:
        return "Python gives up on bytes that do not fit their label"
    if pythons.encode("latin-1", "ignore").decode("cp1252", "ignore") == junkds:
        return "junkd reads Latin-1 as Windows-1252"
    if pythons.encode("gb2312", "ignore").decode("gb18030") == junkds:
        return "junkd reads GB 2312 as GB 18030"
    return "unknown"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", metavar="CORPUS", nargs="+", type=corpus_argument)
    parser.add_argument("--program", type=Path, default=BUILT)
    arguments = parser.parse_args()
    outcomes: Counter[str] = Counter()
    for path in (path for corpus in arguments.corpora for path in corpus.paths()):
        headers = re.split(rb"\n\r?\n", path.read_bytes(), maxsplit=1)[0] + b"\n\n"
        if b"=?" not in headers:
            continue
        message = email.message_from_bytes(headers, policy=POLICY)
        raw = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
        found = dict(reversed(decoded(arguments.program, path.read_bytes())))
        for name in ("subject", "from"):
            if "=?" not in raw.get(name, ""):
                continue
            pythons, junkds = squeezed(str(message[name])), found.get(name[0].upper(), "")
            outcome = "agree" if pythons == junkds else cause_of(pythons, junkds)
            outcomes[outcome] += 1
            if outcome == "unknown":
                print(f"{path}: {name}: {junkds[:70]!r} and not {pythons[:70]!r}")
    print("\n".join(f"{count:6} {outcome}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()

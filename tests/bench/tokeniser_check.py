"""Runs the tokeniser tests of html5lib/html5lib-tests, whose folder `tokenizer` is FOLDER.

junkd is never given NUL or a lone surrogate, so such cases are left out. It keeps nothing of a comment or a
doctype, so of those only the place is compared.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

STATES = {"Data state": "", "RCDATA state": "0", "RAWTEXT state": "1", "Script data state": "2",
          "PLAINTEXT state": "3", "CDATA section state": "4"}
Tokens = list[list[Any]]


def unescaped(text: str) -> str:
    return re.sub(r"\\u([0-9A-Fa-f]{4})", lambda match: chr(int(match[1], 16)), text)


def comparable(tokens: Tokens) -> Tokens:
    merged: Tokens = []
    for token in tokens:
        if token[0] == "Character" and merged and merged[-1][0] == "Character":
            merged[-1] = ["Character", merged[-1][1] + token[1]]
        elif token != ["Character", ""]:
            merged.append(["Comment"] if token[0] in ("Comment", "DOCTYPE") else token)
    return merged


def cases(folder: Path) -> Iterator[tuple[str, Tokens]]:
    """Each request, and the tokens that it should give."""
    for path in sorted(folder.glob("*.test")):
        for case in json.loads(path.read_bytes()).get("tests", []):
            text, expected = case["input"], case["output"]
            if case.get("doubleEscaped"):
                text, expected = unescaped(text), json.loads(json.dumps(expected).replace("\\\\u", "\\u"))
            if re.search("[\0\ud800-\udfff]", text):
                continue
            for state in case.get("initialStates", ["Data state"]):
                document = ("<![CDATA[" if state.startswith("CDATA") else "") + re.sub(r"\r\n?", "\n", text)
                yield f"{STATES[state]}\0{case.get('lastStartTag', 'none')}\0{document}\0", expected


def replies(output: str) -> Iterator[Tokens]:
    tokens: Tokens = []
    name = ""
    for kind, text in ((item[0], item[1:]) for item in output.split("\0")[:-1]):
        if kind == "Z":
            yield tokens
            tokens = []
        elif kind == "N":
            name = text
        elif kind == "V":
            tokens[-1][2].setdefault(name, text)
        elif kind in "S/":
            tokens.append(["StartTag", text, {}, *([True] if kind == "/" else [])])
        else:
            tokens.append([{"T": "Character", "E": "EndTag", "C": "Comment"}[kind], text])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/tokeniser_check")
    arguments = parser.parse_args()
    if not (tests := list(cases(arguments.folder))):
        parser.error(f"{arguments.folder} holds no tests")
    requests = "".join(request for request, _ in tests).encode()
    output = subprocess.run([arguments.program], input=requests, capture_output=True, check=True).stdout
    failures = [f"{request!r}: {found} and not {expected}"
                for (request, expected), found in zip(tests, replies(output.decode()), strict=True)
                if comparable(found) != comparable(expected)]
    print(*failures, f"{len(tests) - len(failures)} of {len(tests)} agree", sep="\n")


if __name__ == "__main__":
    main()

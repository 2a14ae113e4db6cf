"""Compares the text that junkd decodes with the results that stalwartlabs/mail-parser's tests expect.

Every NAME.eml under FOLDER that has a NAME.json is read with LF and with CRLF, and so is each case of
unstructured.json. White space is not compared. Disagreements are listed, then counted.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BUILT = Path(__file__).parents[2] / "build/formats_check"
KINDS = {"S": "subjects", "N": "file names", "T": "bodies"}


def squeezed(text: str) -> str:
    """Without white space, and without the quoting of "From " that junkd undoes."""
    return "".join(re.sub(r"(?m)^>+From ", "From ", text).replace("\0", "").split())


def matches(expected: str, found: str) -> bool:
    """Where the other parser gives up on a byte, junkd reads it as Latin-1."""
    return len(expected) == len(found) and all(a in (b, "\ufffd") for a, b in zip(expected, found))


def expected_texts(message: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for number, part in enumerate(message["parts"]):
        names = {}
        for header in part["headers"]:
            value = header["value"] if isinstance(header["value"], dict) else {}
            if header["name"] == "subject" and number == 0 and "Text" in value:
                yield "S", value["Text"]
            for attribute in value.get("ContentType", {}).get("attributes") or []:
                names[attribute["name"]] = attribute["value"]
        if name := names.get("filename") or names.get("name"):
            yield "N", name
        for form, body in part["body"].items():
            if form in ("Text", "Html"):
                yield "T", body
            elif form == "Message":
                yield from expected_texts(body)


def cases(folder: Path) -> Iterator[tuple[str, bytes, list[tuple[str, str]]]]:
    for path in sorted(folder.rglob("*.eml")):
        if path.with_suffix(".json").exists():
            expected = json.loads(path.with_suffix(".json").read_bytes())
            yield f"{path.parent.name}/{path.name}", path.read_bytes(), list(expected_texts(expected))
    for path in folder.rglob("unstructured.json"):
        for number, case in enumerate(json.loads(path.read_bytes())):
            yield f"{path.name}[{number}]", f"Subject:{case['header']}".encode(), [("S", case["expected"])]


def decoded(program: Path, message: bytes) -> list[tuple[str, str]]:
    output = subprocess.run([program], input=message, capture_output=True, check=True).stdout.decode()
    return [(text[0], squeezed(text[1:])) for text in output.split("\0") if text]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--program", type=Path, default=BUILT)
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    agreed: Counter[str] = Counter()
    for name, message, expected in cases(arguments.folder):
        found = decoded(arguments.program, message)
        if found != decoded(arguments.program, re.sub(rb"\r?\n", b"\r\n", message)):
            print(f"{name}: differs between LF and CRLF")
        for kind, text in expected:
            if not squeezed(text):
                continue
            total[kind] += 1
            if any(other_kind == kind and matches(squeezed(text), other) for other_kind, other in found):
                agreed[kind] += 1
            else:
                print(f"{name}: {KINDS[kind]}: expected {text[:70]!r}")
    if not total:
        parser.error(f"{arguments.folder} holds no expected results")
    print(", ".join(f"{KINDS[kind]}: {agreed[kind]} of {total[kind]} agree" for kind in total))


if __name__ == "__main__":
    main()

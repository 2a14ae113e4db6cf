"""Writes HTML's named character references, which Python's library holds, as rows of a C++ table."""

import sys
from html.entities import html5
from pathlib import Path


def row(name: str, text: str) -> str:
    escaped = "".join(f"\\x{byte:02X}" for byte in text.encode())
    return f'{{"{name}", "{escaped}"}},\n'


Path(sys.argv[1]).write_text("".join(row(*entity) for entity in sorted(html5.items())))

"""The files of config/ as they are shipped."""

import shlex
import shutil

from rigs.junkd import BINARY, Junkd
from rigs.machine import REPOSITORY


def snippet(name: str, junkd: Junkd | None = None) -> str:
    """With `junkd`, the installed program's path gives way to that of a script that runs on its state."""
    text = (REPOSITORY / "config" / name).read_text()
    if not junkd:
        return text
    # Other accounts may not be allowed into the checkout.
    program = shutil.copy(BINARY, junkd.folder / "junkd-program")
    script = junkd.folder / "junkd"
    script.write_text(f'#!/bin/sh\nexec {program} "$@" {shlex.join(junkd.flags)}\n')
    script.chmod(0o755)
    return text.replace("/usr/bin/junkd", str(script))

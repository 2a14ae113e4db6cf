"""Runs junkd as the unprivileged accounts that every Debian system has."""

import pwd
import shutil
import subprocess
from pathlib import Path
from typing import Any

from rigs.junkd import BINARY, Junkd
from rigs.machine import needs_root


def as_account(name: str, folder: Path) -> dict[str, Any]:
    """Options for Junkd.run() and Daemon.start(). The account runs a copy of the program in `folder`."""
    needs_root("a program as another account")
    program = folder / "junkd-for-all"
    if not program.exists():
        shutil.copy(BINARY, program)
    return {"executable": program, "user": name, "group": pwd.getpwnam(name).pw_gid, "extra_groups": [],
            "cwd": "/"}


def run_as(name: str, junkd: Junkd, *arguments: object,
           **options: Any) -> "subprocess.CompletedProcess[bytes]":
    return junkd.run(*arguments, **as_account(name, junkd.folder), **options)


def hand_over(folder: Path, name: str) -> None:
    needs_root("a program as another account")
    for path in folder, *folder.rglob("*"):
        shutil.chown(path, name, pwd.getpwnam(name).pw_gid)

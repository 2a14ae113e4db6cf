"""Runs junkd with a clock that is wrong."""

from pathlib import Path


def clock_ahead(days: int) -> dict[str, str]:
    """The environment for it, with Debian's libfaketime."""
    [library] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    return {"LD_PRELOAD": str(library), "FAKETIME": f"+{days}d", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}

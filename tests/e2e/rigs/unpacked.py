"""Debian packages that are run without being installed, because mail servers conflict with each other."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from rigs.machine import REPOSITORY

CACHE = REPOSITORY / "build" / "servers"


def unpack(*packages: str) -> Path:
    """The root folder of these packages and of those that they need and this machine lacks."""
    root = CACHE / packages[0]
    if root.exists():
        return root
    plan = subprocess.run(["apt-get", "install", "--simulate", "--no-install-recommends", *packages],
                          check=True, text=True, stdout=subprocess.PIPE).stdout
    needed = {*packages, *re.findall(r"(?m)^Inst (\S+)", plan)}
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        subprocess.run(["apt-get", "download", "-qq", *sorted(needed)], cwd=folder, check=True)
        for package in sorted(Path(folder).glob("*.deb")):
            subprocess.run(["dpkg-deb", "--extract", package, "root"], cwd=folder, check=True)
        # A set-id program would not look for the unpacked libraries.
        subprocess.run(["chmod", "-R", "ug-s", "root"], cwd=folder, check=True)
        shutil.move(Path(folder) / "root", root)
    return root


def environment_for(root: Path) -> dict[str, str]:
    """Lets the unpacked programs find each other and their libraries."""
    libraries = {str(library.parent) for library in root.glob("**/lib*.so*")}
    return {"LD_LIBRARY_PATH": ":".join(sorted(libraries)),
            "PATH": f"{root}/usr/bin:{root}/usr/sbin:{os.defpath}:/usr/sbin:/sbin"}

"""Debian 13, with systemd 257 and Dovecot 2.4, as a throw-away tree on whichever machine runs the tests."""

import fcntl
import hashlib
import shutil
import subprocess
from pathlib import Path

from rigs.machine import USUAL_NETWORK, needs_root
from rigs.overlay import HOLD, PrivateView

CACHE = Path("/var/cache/junkd-tests")
PACKAGES = ["systemd", "dovecot-imapd", "dovecot-lmtpd", "dovecot-sieve", "python3", "iproute2", "libpq5",
            "libcurl4t64"]


def cached_tree() -> Path:
    """Made by the first caller, in about a minute, and kept for later runs. Never change it."""
    needs_root("a Debian 13 tree")
    tree = CACHE / f"debian13-{hashlib.sha256(' '.join(PACKAGES).encode()).hexdigest()[:8]}"
    CACHE.mkdir(mode=0o700, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not tree.exists():
            draft = tree.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            # apt installs the packages, as debootstrap cannot choose between alternative dependencies.
            script = f"""
                debootstrap --variant=minbase trixie {draft}
                mount -t proc proc {draft}/proc
                printf '#!/bin/sh\\nexit 101\\n' | install /dev/stdin {draft}/usr/sbin/policy-rc.d
                chroot {draft} env DEBIAN_FRONTEND=noninteractive LC_ALL=C apt-get install -qq \\
                  --no-install-recommends -o DPkg::Options::=--force-unsafe-io {" ".join(PACKAGES)}
                chroot {draft} systemctl disable dovecot.service dovecot.socket
                rm {draft}/usr/sbin/policy-rc.d {draft}/var/cache/apt/archives/*.deb"""
            subprocess.run(["nsenter", f"--net={USUAL_NETWORK}", "unshare", "--mount", "--pid", "--fork",
                            "--mount-proc", "sh", "-ec", script], check=True)
            draft.rename(tree)
    return tree


class Debian13(PrivateView):
    """Runs commands in a copy of the tree that vanishes with it, as does every process that they leave.

    `folder` has the same path inside. The network is the caller's, so call private_network() first.
    """

    def __init__(self, folder: Path, first_process: str = HOLD, *namespaces: str) -> None:
        layers = folder / "debian13"
        layers.mkdir()
        super().__init__(f"""
            mount -t tmpfs -o mode=755 tmpfs {layers}
            cd {layers}
            mkdir upper work root
            mount -t overlay -o lowerdir={cached_tree()},upperdir=upper,workdir=work overlay root
            cd root
            mkdir -p .{folder} old
            mount --bind {folder} .{folder}
            mount -t proc proc proc
            mount --bind -o ro proc/sys proc/sys
            mount -t sysfs -o ro sysfs sys
            mount -t tmpfs -o mode=755 tmpfs run
            mount -t tmpfs -o mode=755 tmpfs dev
            cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/fd /dev/std* dev
            mkdir dev/pts dev/shm
            mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
            ln -s pts/ptmx dev/ptmx
            pivot_root . old
            umount --lazy /old
            {first_process}""", "--pid", *namespaces)

    def carry_in(self, program: Path, destination: str = "/usr/bin/junkd") -> None:
        """Installs a program that was built on this machine, with the libraries that the tree lacks."""
        shutil.copy(program, f"{self.root}{destination}")
        self.lend_libraries(program)

    def lend_libraries(self, program: Path) -> None:
        for line in subprocess.check_output(["ldd", program], text=True).splitlines():
            if " => " in line:
                library = line.split()[2]
                if not (wanted := Path(f"{self.root}{library}")).exists():
                    shutil.copy(library, wanted)

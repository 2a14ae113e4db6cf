"""Private views of the machine, so that packages and containers can use their real paths and ports."""

import ctypes
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rigs.junkd import environment
from rigs.machine import PATIENCE, needs_root

CLONE_NEWNET = 0x40000000


@contextmanager
def own_network() -> Iterator[None]:
    """Meanwhile this thread, and all that it starts, has a loopback of its own and no other network."""
    needs_root("a network namespace")
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net", "rb") as outer:
        assert libc.unshare(CLONE_NEWNET) == 0, os.strerror(ctypes.get_errno())
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(outer.fileno(), CLONE_NEWNET) == 0


class Overlay:
    """Runs commands whose changes to /etc, /usr and /var vanish with it. They see no running systemd."""

    def __init__(self, folder: Path) -> None:
        needs_root("a mount namespace")
        layers = folder / "layers"
        layers.mkdir()
        script = f"""
            mount -t tmpfs tmpfs {layers}
            mount -t tmpfs -o mode=755 tmpfs /run
            for top in etc usr var; do
              upper={layers}/$top
              mkdir $upper $upper.work
              mount -t overlay -o lowerdir=/$top,upperdir=$upper,workdir=$upper.work overlay /$top
            done
            rm -rf /etc/junkd /var/lib/junkd
            echo ready
            read -r _ || true"""
        self._holder = subprocess.Popen(["unshare", "--mount", "--propagation=private", "sh", "-ec", script],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout and self._holder.stdout.readline() == b"ready\n"

    def start(self, script: str, **options: Any) -> "subprocess.Popen[bytes]":
        search_path = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
        return subprocess.Popen(["nsenter", f"--target={self._holder.pid}", "--mount", "bash", "-ec", script],
                                env=environment(search_path), **options)

    def run(self, script: str, stdin: bytes = b"") -> str:
        """The shell script must succeed. Returns what it printed."""
        process = self.start(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        output = process.communicate(stdin, 5 * PATIENCE)[0].decode()
        assert process.returncode == 0, f"{script} exited {process.returncode}: {output}"
        return output

    def __enter__(self) -> "Overlay":
        return self

    def __exit__(self, *_: object) -> None:
        self._holder.communicate(timeout=PATIENCE)

"""A private view of the machine, so that a package can use its real paths."""

import subprocess
from pathlib import Path
from typing import Any, TypeVar

from rigs.junkd import environment
from rigs.machine import PATIENCE, needs_root

View = TypeVar("View", bound="PrivateView")

HOLD = "echo ready; read -r _ || true"


class PrivateView:
    """Runs commands in a mount namespace, and in the further `namespaces`, given as flags of unshare.

    `script` prepares them, prints "ready" and stays, as HOLD does.
    """

    def __init__(self, script: str, *namespaces: str) -> None:
        needs_root("a mount namespace")
        self._namespaces = ["--mount", *namespaces]
        ends_with_us = ["setpriv", "--pdeathsig=KILL", "unshare", "--kill-child"]
        self._holder = subprocess.Popen([*ends_with_us, *self._namespaces, "sh", "-ec", script],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout and self._holder.stdout.readline() == b"ready\n"
        self.pid = int(Path(f"/proc/{self._holder.pid}/task/{self._holder.pid}/children").read_text())
        self.root = Path(f"/proc/{self.pid}/root")  # its files, as seen from outside

    def start(self, script: str, **options: Any) -> "subprocess.Popen[bytes]":
        search_path = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
        return subprocess.Popen(["nsenter", f"--target={self.pid}", *self._namespaces, "bash", "-ec", script],
                                env=environment(search_path), **options)

    def run(self, script: str, stdin: bytes = b"") -> str:
        """The shell script must succeed. Returns what it printed."""
        process = self.start(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        output = process.communicate(stdin, 5 * PATIENCE)[0].decode()
        assert process.returncode == 0, f"{script} exited {process.returncode}: {output}"
        return output

    def __enter__(self: View) -> View:
        return self

    def __exit__(self, *_: object) -> None:
        self._holder.communicate(timeout=PATIENCE)


class Overlay(PrivateView):
    """Runs commands whose changes to /etc, /usr and /var vanish with it. They see no running systemd."""

    def __init__(self, folder: Path) -> None:
        layers = folder / "layers"
        layers.mkdir()
        super().__init__(f"""
            mount -t tmpfs tmpfs {layers}
            mount -t tmpfs -o mode=755 tmpfs /run
            for top in etc usr var; do
              upper={layers}/$top
              mkdir $upper $upper.work
              mount -t overlay -o lowerdir=/$top,upperdir=$upper,workdir=$upper.work overlay /$top
            done
            rm -rf /etc/junkd /var/lib/junkd
            {HOLD}""")

"""A private view of the machine, so that a package can use its real paths."""

import subprocess
from pathlib import Path
from typing import Any

from rigs.junkd import environment
from rigs.machine import PATIENCE, needs_root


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

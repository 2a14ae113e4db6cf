"""A real systemd, as PID 1 of a throw-away Debian 13."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from rigs.debian13 import Debian13
from rigs.junkd import BINARY
from rigs.machine import PATIENCE, needs_root, wait_for

# systemd takes charge of the whole tree of control groups that it sees, so it is shown only a new branch.
# The rights that would reach past the namespaces, to the clock and the kernel, are withheld.
BOOT = """
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    branch=/sys/fs/cgroup/{name}
    mkdir $branch
    echo 0 >$branch/cgroup.procs
    umount /sys/fs/cgroup
    exec unshare --cgroup sh -ec '
      mount -t cgroup2 cgroup2 /sys/fs/cgroup
      echo ready
      exec setpriv --bounding-set=-sys_time,-sys_module,-sys_rawio,-syslog,-audit_control,-audit_read \\
        env -i container=other /usr/lib/systemd/systemd --unit=multi-user.target >/dev/null'"""

REMOVE_BRANCH = "mount -t cgroup2 cgroup2 /sys/fs/cgroup; find /sys/fs/cgroup/{name} -type d -delete"


def build_package(folder: Path) -> Path:
    """The .deb of the program under test."""
    subprocess.check_call(["cpack", "--config", BINARY.parent / "CPackConfig.cmake", "-B", folder])
    package, = folder.glob("junkd_*.deb")
    return package


class Systemd(Debian13):
    """Booted on return. Call private_network() first.

    It and its units mount a /tmp of their own, so it makes a folder elsewhere, `shared`, that has the same
    path inside and outside.
    """

    def __init__(self) -> None:
        needs_root("systemd")
        self.shared = Path(tempfile.mkdtemp(prefix="junkd-", dir="/var/cache"))
        self.shared.chmod(0o755)
        self._name = self.shared.name
        super().__init__(self.shared, BOOT.format(name=self._name), "--uts", "--ipc", "--cgroup")
        wait_for((self.root / "run/systemd/private").exists, "systemd to start")
        self.run("systemctl is-system-running --wait || true")

    def install(self, package: Path) -> None:
        """The package may be for another release of Debian, whose libraries it then brings along."""
        self.lend_libraries(BINARY)
        self.run("cat >/run/new.deb; dpkg --force-depends --install /run/new.deb 2>&1",
                 stdin=package.read_bytes())

    def configure(self, **settings: object) -> None:
        """Replaces junkd.toml."""
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in settings.items()]
        self.run("cat >/etc/junkd/junkd.toml", stdin="".join(lines).encode())

    def override(self, unit: str, text: str) -> None:
        """As `systemctl edit` does."""
        self.run(f"install -D -m 644 /dev/stdin /etc/systemd/system/{unit}.d/override.conf; "
                 "systemctl daemon-reload", stdin=text.encode())

    def show(self, unit: str, name: str) -> str:
        return self.run(f"systemctl show --property={name} --value {unit}").strip()

    def log(self) -> str:
        return self.run("journalctl --sync; journalctl --output=cat --unit='junkd*' || true")

    def __exit__(self, *_: object) -> None:
        try:
            print(self.log()[-6000:])
        finally:
            os.kill(self.pid, signal.SIGKILL)
            self._holder.communicate(timeout=PATIENCE)
            subprocess.check_call(["unshare", "--mount", "sh", "-ec", REMOVE_BRANCH.format(name=self._name)])
            shutil.rmtree(self.shared)

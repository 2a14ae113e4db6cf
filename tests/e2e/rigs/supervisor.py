"""Starts the daemon as systemd does: with sockets that outlive it, and a socket for its notices."""

import fcntl
import os
import socket
import subprocess
from pathlib import Path

from rigs.junkd import BINARY, Daemon, environment
from rigs.machine import PATIENCE


class Supervisor:
    """Holds the milter and control sockets for `daemon`, whose own settings name no address."""

    def __init__(self, daemon: Daemon) -> None:
        self.daemon = daemon
        daemon.configure(milter=None)
        self.sockets = {"milter": socket.create_server(("127.0.0.1", 0), backlog=1024),
                        "control": self._bind(daemon.state / "control.sock", socket.SOCK_STREAM)}
        self.sockets["control"].listen()
        self.milter = f"inet:127.0.0.1:{self.sockets['milter'].getsockname()[1]}"
        self._notices = self._bind(daemon.folder / "notify.sock", socket.SOCK_DGRAM)
        self._notices.settimeout(PATIENCE)

    def launch(self, **variables: str) -> None:
        """Returns at once: wait_for_notice("READY=1") says when it serves."""
        passed = [fcntl.fcntl(held, fcntl.F_DUPFD, 100) for held in self.sockets.values()]
        moves = " ".join(f"{number}<&{descriptor}-" for number, descriptor in enumerate(passed, 3))
        variables |= {"LISTEN_FDS": str(len(passed)), "LISTEN_FDNAMES": ":".join(self.sockets),
                      "NOTIFY_SOCKET": self._notices.getsockname()}
        command = ["bash", "-c", f'LISTEN_PID=$$ exec "$@" {moves}', "-", str(BINARY), "serve"]
        with self.daemon.log_file.open("ab") as log:
            self.daemon.process = subprocess.Popen(command + self.daemon.flags, pass_fds=passed, stdout=log,
                                                   stderr=log, env=environment(variables), umask=0o077)
        for descriptor in passed:
            os.close(descriptor)

    def wait_for_notice(self, state: str) -> None:
        while state not in self._notices.recv(4096).decode().split("\n"):
            pass

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.close()
        for held in *self.sockets.values(), self._notices:
            held.close()

    @staticmethod
    def _bind(path: Path, kind: socket.SocketKind) -> socket.socket:
        bound = socket.socket(socket.AF_UNIX, kind)
        bound.bind(str(path))
        return bound

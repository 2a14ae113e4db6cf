"""A private PostgreSQL from Debian's package, and junkd daemons that share it."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rigs.junkd import Daemon
from rigs.machine import PATIENCE, free_port, wait_for

PASSWORD = "hush-" + secrets.token_hex(8)


class Postgres:
    """As a context manager it is started on entry and stopped on exit."""

    def __init__(self, folder: Path, standby_of: "Postgres | None" = None) -> None:
        self.folder = folder
        self.port = free_port()
        self._programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        # PostgreSQL refuses to run as root.
        self._account: dict[str, Any] = {"user": "nobody", "group": "nogroup"} if os.geteuid() == 0 else {}
        folder.mkdir()
        (folder / "password").write_text(PASSWORD)
        if self._account:
            shutil.chown(folder, "nobody")
        if standby_of:
            self._run("pg_basebackup", "--no-sync", "--checkpoint=fast", "--write-recovery-conf",
                      f"--pgdata={folder}/data", f"--dbname={standby_of.uri('postgres')}")
        else:
            self._run("initdb", "--no-sync", "--locale=C", "--encoding=UTF8", "--username=junkd",
                      "--auth=scram-sha-256", f"--pwfile={folder}/password")

    def _run(self, program: str, *arguments: str, check: bool = True) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([str(self._programs / program), *arguments], cwd=self.folder, check=check,
                              text=True, env={"PGDATA": str(self.folder / "data")}, capture_output=True,
                              timeout=2 * PATIENCE, **self._account)

    def start(self) -> "Postgres":
        self._run("pg_ctl", "start", "--wait", f"--log={self.folder}/log",
                  f"--options=-p {self.port} -h 127.0.0.1 -k {self.folder}")
        return self

    def stop(self, mode: str = "fast") -> None:
        """The mode "immediate" is a crash."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}", check=False)

    def promote(self) -> None:
        self._run("pg_ctl", "promote", "--wait")

    def running(self) -> bool:
        return self._run("pg_ctl", "status", check=False).returncode == 0

    def uri(self, database: str) -> str:
        return f"postgresql://junkd:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def sql(self, uri: str, statement: str) -> str:
        return self._run("psql", "--no-psqlrc", "-At", "-c", statement, uri).stdout.strip()

    def new_database(self) -> str:
        """Returns its URI."""
        name = "junkd_" + secrets.token_hex(4)
        self.sql(self.uri("postgres"), f"CREATE DATABASE {name}")
        return self.uri(name)

    def __enter__(self) -> "Postgres":
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop("immediate")


def wait_until_in_step(postgres: Postgres, hosts: Sequence[Daemon]) -> None:
    """Until every host has sent all that it has, and applied all of the log."""
    def log_head() -> int:
        return int(postgres.sql(hosts[0].settings["cluster"], "SELECT head FROM junkd_cluster"))

    def in_step() -> bool:
        states = [host.status()["cluster"] for host in hosts]
        return all(state["connected"] and state["outbox"] == 0 for state in states) and \
            {state["position"] for state in states} == {log_head()}

    wait_for(in_step, "the hosts to be in step")

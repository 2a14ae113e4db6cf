"""Runs the junkd program: its commands, and its daemon."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rigs.machine import PATIENCE, REPOSITORY, free_address, wait_for

BINARY = Path(os.environ.get("JUNKD_BINARY", REPOSITORY / "build" / "junkd")).resolve()


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, without the variables that junkd would take for settings."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("JUNKD_")}
    return clean | dict(extra or {})


def run(*arguments: object, stdin: bytes = b"", check: bool = True, env: Mapping[str, str] | None = None,
        **options: Any) -> "subprocess.CompletedProcess[bytes]":
    """Runs junkd with exactly these arguments. `options` go to subprocess.run."""
    options.setdefault("timeout", 5 * PATIENCE)
    result = subprocess.run([str(BINARY), *map(str, arguments)], input=stdin, capture_output=True,
                            env=environment(env), **options)
    if check and result.returncode != 0:
        raise AssertionError(f"{result.args} exited {result.returncode}: {result.stderr!r}")
    return result


class Junkd:
    """A state and a settings file in `folder`, and the commands on them."""

    def __init__(self, folder: Path, copy_of: Path | None = None, **settings: object) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.state = folder / "state"
        self.config = folder / "junkd.toml"
        self.settings: dict[str, Any] = {}
        if copy_of:
            shutil.copytree(copy_of, self.state)
        self.configure(**settings)

    def configure(self, **settings: Any) -> None:
        """Changes the settings file. None takes a key out."""
        self.settings = {key: value for key, value in (self.settings | settings).items() if value is not None}
        self.config.write_text("".join(f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}\n"
                                       for key, value in self.settings.items()), encoding="utf-8")

    @property
    def flags(self) -> list[str]:
        return ["--state", str(self.state), "--config", str(self.config)]

    def run(self, *arguments: object, **options: Any) -> "subprocess.CompletedProcess[bytes]":
        return run(*arguments, *self.flags, **options)

    def json(self, *arguments: object, stdin: bytes = b"") -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self.run(*arguments, "--json", stdin=stdin).stdout)
        return answer

    def status(self) -> dict[str, Any]:
        return self.json("status")

    def classify(self, message: bytes, user: str | None = None) -> dict[str, Any]:
        return self.json("classify", *(["--user", user] if user else []), stdin=message)

    def learn(self, label: str, message: bytes, user: str | None = None) -> str:
        return self.run("learn", label, *(["--user", user] if user else []), stdin=message).stdout.decode()


class Daemon(Junkd):
    """`junkd serve`, with the milter on a free port unless the settings say otherwise.

    As a context manager it is started on entry and closed on exit.
    """

    def __init__(self, folder: Path, copy_of: Path | None = None, **settings: object) -> None:
        settings.setdefault("milter", free_address())
        super().__init__(folder, copy_of, **settings)
        self.log_file = folder / "junkd.log"
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def milter(self) -> str:
        return str(self.settings["milter"])

    @property
    def pid(self) -> int:
        assert self.process, "the daemon was never started"
        return self.process.pid

    def log(self) -> str:
        """All that it has written, over all its starts."""
        return self.log_file.read_text(errors="replace")

    def wait_for_log(self, text: str) -> None:
        wait_for(lambda: text in self.log(), f"{text!r} in junkd's log")

    def start(self, *flags: object, env: Mapping[str, str] | None = None, **options: Any) -> "Daemon":
        """Returns once the daemon answers. `options` go to subprocess.Popen."""
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen([str(BINARY), "serve", *self.flags, *map(str, flags)],
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                            env=environment(env), **options)
        wait_for(self._answers, "junkd to start")
        return self

    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def signal(self, number: int) -> None:
        assert self.process, "the daemon was never started"
        self.process.send_signal(number)

    def wait(self) -> int:
        assert self.process, "the daemon was never started"
        return self.process.wait(PATIENCE)

    def stop(self) -> None:
        """SIGTERM, which must end in exit code 0: a crash or a sanitizer's finding fails the test."""
        self.signal(signal.SIGTERM)
        code = self.wait()
        assert code == 0, f"junkd exited {code}:\n{self.log()[-4000:]}"

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        self.wait()

    def restart(self) -> None:
        self.stop()
        self.start()

    def close(self) -> None:
        if self.running():
            try:
                self.stop()
            finally:
                self.kill()

    def __enter__(self) -> "Daemon":
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answers(self) -> bool:
        assert self.running(), f"junkd ended at start:\n{self.log()[-4000:]}"
        # Before the socket is there, `status` would open the state itself, beside the starting daemon.
        if not Path(self.settings.get("control_socket", self.state / "control.sock")).exists():
            return False
        answer = self.run("status", "--json", check=False).stdout
        return bool(answer and json.loads(answer).get("daemon"))

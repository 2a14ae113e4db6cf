"""Drives any build of junkd, on scratch states, for the measurements of accuracy."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corpus import Entries, having

BUILT = Path(__file__).resolve().parents[2] / "build/junkd"
PAUSE = 0.05  # seconds between looks at a daemon


class Program:
    """With default settings but for those given, whatever this machine's file and variables say."""

    def __init__(self, path: Path, scratch: Path, **settings: object) -> None:
        self.path, self.scratch = path.resolve(), scratch
        self.config = self.new_folder() / "junkd.toml"
        self.config.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith("JUNKD_")}

    def configured(self, **settings: object) -> "Program":
        return Program(self.path, self.scratch, **settings)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def copy(self, state: Path) -> Path:
        return Path(shutil.copytree(state, self.new_folder() / "state"))

    def command(self, state: Path, *words: object) -> list[str]:
        return [str(word) for word in (self.path, *words, "--state", state, "--config", self.config)]

    def run(self, state: Path, *words: object, mail: Entries | None = None) -> str:
        if mail is not None:
            index = self.scratch / "index"
            index.write_text("".join(f"{label} {path}\n" for label, path in mail))
            words += ("--index", index)
        result = subprocess.run(self.command(state, *words), env=self.environment, capture_output=True,
                                text=True, errors="replace")
        if result.returncode != 0:
            raise SystemExit(f"junkd {words[0]} failed: {result.stderr}")
        return result.stdout

    def status(self, state: Path) -> dict[str, Any]:
        status: dict[str, Any] = json.loads(self.run(state, "status", "--json"))
        return status

    def wait_for_refit(self, state: Path) -> None:
        """Needs a daemon on the state."""
        while self.status(state).get("refitting"):
            time.sleep(PAUSE)

    @contextmanager
    def serving(self, state: Path, *flags: object) -> Iterator[None]:
        """A daemon, with no door but those in `flags`. The block starts and ends with no refit due."""
        command = self.command(state, "serve", "--milter", "off", *flags)
        with tempfile.TemporaryFile("w+", errors="replace") as log, \
                subprocess.Popen(command, env=self.environment, stderr=log) as daemon:
            try:
                while not ((state / "control.sock").exists() and self.status(state)["daemon"]):
                    if daemon.poll() is not None:
                        log.seek(0)
                        raise SystemExit(f"junkd serve failed: {log.read()}")
                    time.sleep(PAUSE)
                self.wait_for_refit(state)
                yield
                self.wait_for_refit(state)
            finally:
                daemon.terminate()

    def trained(self, *runs: Entries) -> Path:
        state = self.new_folder()
        for mail in runs:
            self.run(state, "train", mail=mail)
        return state

    def report(self, state: Path, user: str, mail: Entries) -> None:
        """Gives the labels as this user's feedback, and lets a daemon finish what follows from it."""
        with self.serving(state):
            for label in ("spam", "ham"):
                if paths := [path for _, path in having(label, mail)]:
                    self.run(state, "learn", label, "--user", user, *paths)

    def judgements(self, state: Path, mail: Entries, user: str = "") -> list[dict[str, Any]]:
        lines = self.run(state, "classify", "--json", *(["--user", user] if user else []), mail=mail)
        return [json.loads(line) for line in lines.splitlines()]

    def tagged(self, state: Path, mail: Entries, user: str = "") -> Entries:
        judged = zip(mail, self.judgements(state, mail, user), strict=True)
        return [entry for entry, judgement in judged if judgement["verdict"] == "spam"]

    def tagged_percent(self, state: Path, mail: Entries, user: str = "") -> float:
        return 100 * len(self.tagged(state, mail, user)) / len(mail)

    def mistakes(self, state: Path, mail: Entries, user: str = "") -> Entries:
        tagged = set(self.tagged(state, mail, user))
        return [entry for entry in mail if (entry in tagged) != (entry[0] == "spam")]

"""Fixtures that all end-to-end tests share."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from rigs.junkd import Daemon, Junkd
from rigs.machine import needs_root, private_network
from rigs.made_up_mail import MailMaker, write_maildir

LESSONS_OF_EACH_CLASS = 150


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: takes long, or unpacks a mail server that is not installed")


@contextmanager
def open_folder() -> Iterator[Path]:
    """Unlike pytest's tmp_path, servers that drop root can enter it, and socket paths in it are short."""
    folder = Path(tempfile.mkdtemp(prefix="junkd-"))
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def scratch() -> Iterator[Path]:
    with open_folder() as folder:
        yield folder


@pytest.fixture
def small_disk(scratch: Path) -> Iterator[Path]:
    needs_root("a file system")
    disk = scratch / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m,mode=755", "tmpfs", disk], check=True)
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture(scope="module")
def module_scratch() -> Iterator[Path]:
    """For servers that all tests of a file share."""
    with open_folder() as folder:
        yield folder


@pytest.fixture
def own_network() -> Iterator[None]:
    """For tests that use junkd's usual ports, as the shipped snippets do."""
    with private_network():
        yield


@pytest.fixture(scope="session")
def trained_state() -> Iterator[Path]:
    """A state with a ready model, to be copied and never changed."""
    with open_folder() as folder:
        mail = MailMaker(seed=0)
        ham = write_maildir(folder / "ham", (mail.ham() for _ in range(LESSONS_OF_EACH_CLASS)))
        spam = write_maildir(folder / "spam", (mail.spam() for _ in range(LESSONS_OF_EACH_CLASS)))
        trainer = Junkd(folder)
        trainer.run("train", "--ham", ham, "--spam", spam)
        assert trainer.status()["ready"]
        yield trainer.state


@pytest.fixture
def mail(request: pytest.FixtureRequest) -> MailMaker:
    """Mail that the trained state has not seen, the same in every run of a test."""
    return MailMaker(seed=request.node.name)


@pytest.fixture
def trained(scratch: Path, trained_state: Path) -> Iterator[Daemon]:
    """A daemon on a copy of the trained state, not started yet: configure() it, then start() it."""
    daemon = Daemon(scratch, copy_of=trained_state)
    yield daemon
    daemon.close()


@pytest.fixture
def daemon(trained: Daemon) -> Daemon:
    """The same, running with default settings."""
    return trained.start()

"""Ports, waiting and other things that every rig needs from the machine."""

import ctypes
import os
import random
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import pytest

T = TypeVar("T")

REPOSITORY = Path(__file__).resolve().parents[3]
PATIENCE = 60.0  # seconds; only a failing test waits this long

# The network in which the tests began, for `nsenter --net=`: downloads need it, also in private_network().
USUAL_NETWORK = f"/proc/{os.getpid()}/fd/{os.open('/proc/self/ns/net', os.O_RDONLY)}"

_ports_given: set[int] = set()


def free_port() -> int:
    """Stays below the range of outgoing connections, which could take the port before its server does."""
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def wait_for(probe: Callable[[], T | None], what: str, timeout: float = PATIENCE) -> T:
    """Polls until `probe` gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return result


def connect(address: str) -> socket.socket:
    """Opens inet:HOST:PORT or unix:PATH."""
    kind, _, place = address.partition(":")
    if kind == "inet":
        host, _, port = place.rpartition(":")
        return socket.create_connection((host.strip("[]"), int(port)), PATIENCE)
    client = socket.socket(socket.AF_UNIX)
    try:
        client.connect(place)
    except OSError:
        client.close()
        raise
    client.settimeout(PATIENCE)
    return client


def accepts(address: str) -> bool:
    try:
        connect(address).close()
    except OSError:
        return False
    return True


def free_address() -> str:
    return f"inet:127.0.0.1:{free_port()}"


def port_of(address: str) -> int:
    return int(address.rpartition(":")[2])


def needs_root(what: str) -> None:
    if os.geteuid() != 0:
        pytest.skip(f"only root can start {what}")


@contextmanager
def private_network() -> Iterator[None]:
    """Gives this thread, and what it starts, a loopback interface of their own and no other.

    Servers can then use their usual ports, and their DNS look-ups go nowhere.
    """
    new_network = 0x40000000  # CLONE_NEWNET
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as outside:
        if libc.unshare(new_network) != 0:
            pytest.skip(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(outside.fileno(), new_network) == 0

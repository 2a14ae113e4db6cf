"""Time, CPU and memory of the processes that the benchmark starts."""

import ctypes
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rigs.machine import PATIENCE, accepts, wait_for

MB = 1e6


def wall_seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def family(pid: int) -> list[int]:
    """The process and its living descendants."""
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
    return [pid, *(member for child in children for member in family(int(child)))]


def cpu_seconds(pids: Sequence[int]) -> float:
    """From the processes' own clocks: the ticks in /proc are too coarse for a short run."""
    total, clock = 0.0, ctypes.c_int()
    for pid in pids:
        if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
            raise ProcessLookupError(f"process {pid} ended while it was being measured")
        total += time.clock_gettime(clock.value)
    return total


def memory_mb(pid: int, kind: str = "VmRSS") -> float:
    return int(re.findall(rf"{kind}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / MB


def start_peak_mb(pid: int) -> float:
    """Forgets the peak so far, and returns what is resident now."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return memory_mb(pid)


def peak_mb(pid: int) -> float:
    return memory_mb(pid, "VmHWM")


@contextmanager
def serving(command: Sequence[object], port: int, log: Path) -> Iterator[int]:
    """Runs a server until the block ends. Gives its process id once it listens on `port`."""
    with log.open("ab") as output:
        server = subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output,
                                  stderr=output)

    def listens() -> bool:
        assert server.poll() is None, f"{command[0]} ended at start:\n{log.read_text(errors='replace')}"
        return accepts(f"inet:127.0.0.1:{port}")

    try:
        wait_for(listens, f"{command[0]} to listen")
        yield server.pid
    finally:
        server.terminate()
        server.wait(PATIENCE)

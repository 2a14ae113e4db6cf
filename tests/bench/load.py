"""Puts load on a milter with milter_load."""

import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from processes import cpu_seconds
from rigs.junkd import BINARY, Daemon
from rigs.machine import port_of

CONNECTIONS = 8


@dataclass
class Load:
    messages: int
    failed: int
    tagged: int
    seconds: float
    p99_ms: float
    cpu_us: float  # the server's, for each message


def median_cpu_us(loads: Sequence[Load]) -> float:
    return median(load.cpu_us for load in loads)


def median_p99_ms(loads: Sequence[Load]) -> float:
    return median(load.p99_ms for load in loads)


@dataclass
class Milter:
    port: int
    pids: list[int]  # whose CPU time counts

    @staticmethod
    def of(daemon: Daemon) -> "Milter":
        return Milter(port_of(daemon.milter), [daemon.pid])

    def load(self, index: Path, messages: int = 0, connections: int = CONNECTIONS,
             during: Callable[[], object] = lambda: None, may_fail: bool = False) -> Load:
        """Sends that many messages, going round the index, or else keeps sending while `during` runs."""
        command = [BINARY.with_name("milter_load"), self.port, index, connections, messages]
        cpu_before = cpu_seconds(self.pids)
        with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as tool:
            assert tool.stdin and tool.stdout
            try:
                assert tool.stdout.readline(), "milter_load did not start"
                during()
            finally:
                tool.stdin.close()
                report = tool.stdout.read()
        counts = json.loads(report)
        assert may_fail or counts["failed"] == 0, f"{counts['failed']} messages failed"
        return Load(**counts, cpu_us=1e6 * (cpu_seconds(self.pids) - cpu_before) / counts["messages"])

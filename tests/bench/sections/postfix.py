"""Throughput of a real Postfix, beside the same with a milter that does nothing. Needs root."""

import subprocess
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from processes import serving, wall_seconds
from rigs.junkd import BINARY
from rigs.machine import free_port, wait_for
from rigs.made_up_mail import RECIPIENT
from rigs.postfix import Postfix
from table import Row
from workbench import Bench


def discarding_postfix(folder: Path, milter: str) -> Postfix:
    """Delivers nowhere, which leaves the filter the largest share of the work."""
    postfix = Postfix(folder, milter, virtual_transport="discard")
    with (postfix.etc / "master.cf").open("a") as services:
        services.write("discard unix - - n - - discard\n")
    return postfix


def per_second(postfix: Postfix, message: Path, count: int) -> float:
    command = ["/usr/sbin/smtp-source", "-s", "8", "-m", str(count), "-F", str(message),
               "-f", "sender@client.example", "-t", RECIPIENT, f"127.0.0.1:{postfix.port}"]
    seconds = wall_seconds(lambda: subprocess.run(command, check=True))
    wait_for(lambda: not [*postfix.queue.glob("incoming/*"), *postfix.queue.glob("active/*")], "the queue")
    return count / seconds


def measure(bench: Bench) -> Iterator[Row]:
    by_size = sorted(bench.corpora[0].paths(), key=lambda path: path.stat().st_size)
    message, count, port = by_size[len(by_size) // 2], bench.scaled(1500, 20), free_port()
    with (redirect_stdout(None),  # the rig prints its log for the sake of failing tests
          bench.daemon() as daemon,
          serving([BINARY.with_name("idle_milter"), port], port, bench.folder() / "log"),
          discarding_postfix(bench.folder(), daemon.milter) as filtered,
          discarding_postfix(bench.folder(), f"inet:127.0.0.1:{port}") as unfiltered):
        for postfix in filtered, unfiltered:
            per_second(postfix, message, 20)  # starts its processes
        ours, idle = bench.medians(lambda: per_second(filtered, message, count),
                                   lambda: per_second(unfiltered, message, count), runs=bench.runs + 2)
    yield Row("smtp-source, 8 sessions, a message of median size", "/s", ours, ("an idle milter", idle),
              at_least=0.9)

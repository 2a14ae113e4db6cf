"""The spamd door by spamc, beside SpamAssassin with its local rules."""

import subprocess
from collections.abc import Iterator
from statistics import median

from peers import spamassassin
from processes import cpu_seconds, family, wall_seconds
from rigs.machine import free_port
from table import Row
from workbench import Bench


def scan_all(port: int, pid: int, messages: list[bytes]) -> tuple[float, float]:
    """Milliseconds a message: of the server's CPU, and as spamc's caller waits."""
    command = ["spamc", "--no-safe-fallback", "--max-size=50000000", "-d", "127.0.0.1", "-p", str(port)]
    pids = family(pid)
    before = cpu_seconds(pids)
    waited = wall_seconds(lambda: [subprocess.run(command, input=message, capture_output=True, check=True)
                                   for message in messages])
    return 1000 * (cpu_seconds(pids) - before) / len(messages), 1000 * waited / len(messages)


def measure(bench: Bench) -> Iterator[Row]:
    corpus, port = bench.corpora[0], free_port()
    messages = [message for _, message in corpus.sample(bench.scaled(40, 3)).messages()]
    with bench.daemon(spamd=f"inet:127.0.0.1:{port}") as daemon, spamassassin(bench.folder()) as peer:
        scan_all(*peer, messages[:1])  # waits until it has read its rules
        ours, theirs = bench.in_turns(lambda: scan_all(port, daemon.pid, messages),
                                      lambda: scan_all(*peer, messages))
    for column, title in enumerate(["CPU a message", "`spamc` as a whole process"]):
        yield Row(f"{title}, {corpus.name}", "ms", median(run[column] for run in ours),
                  ("SpamAssassin", median(run[column] for run in theirs)))

"""A million messages with feedback all the while. Only with --only."""

import itertools
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from generated_mail import variations
from load import Milter
from processes import memory_mb
from rigs.junkd import Daemon
from rigs.machine import free_address
from table import Row
from workbench import Bench

OPT_IN = True
STAGES = 10
STANDING_REPORTS = 100


def keep_reporting(daemon: Daemon, mail: Iterator[tuple[str, bytes]], enough: threading.Event) -> int:
    """Takes old reports back as new ones come, so that the model has no cause to grow. Returns how many."""
    standing: deque[tuple[bytes, str | None]] = deque()
    for count, ((label, message), user) in enumerate(zip(mail, itertools.cycle([None, "user", "bob"]))):
        if enough.is_set():
            return count
        daemon.learn(label, message, user)
        standing.append((message, user))
        if len(standing) > STANDING_REPORTS:
            daemon.learn("forget", *standing.popleft())
    raise AssertionError("the feedback ran out before the scans")


def measure(bench: Bench) -> Iterator[Row]:
    corpus, enough = bench.corpora[0], threading.Event()
    index, stage = bench.index(corpus), bench.scaled(1_000_000 // STAGES)
    loads, resident = [], []
    with bench.daemon(http=free_address()) as daemon, ThreadPoolExecutor(1) as pool:
        reports = pool.submit(keep_reporting, daemon, variations(corpus, 10**9), enough)
        try:
            for _ in range(STAGES):
                loads.append(Milter.of(daemon).load(index, stage, may_fail=True))
                resident.append(memory_mb(daemon.pid))
        finally:
            enough.set()
        title = f"Failures in {sum(load.messages for load in loads):,} scans and {reports.result():,} reports"
        daemon.run("check")
    yield Row(title, "", sum(load.failed for load in loads), at_most=0)
    yield Row("Resident memory at the end", "MB", resident[-1], ("after a fifth", resident[1]), at_most=1.1)

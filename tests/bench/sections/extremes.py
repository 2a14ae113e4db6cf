"""Idle connections, huge messages, and the cost of ten times as much of anything."""

import resource
from collections.abc import Iterator
from contextlib import ExitStack

from generated_mail import SHAPES, with_attachment
from load import Load, Milter, median_cpu_us, median_p99_ms
from processes import peak_mb, start_peak_mb
from rigs.milter_client import MilterClient
from table import Row
from workbench import Bench

HUGE_BYTES = 25_000_000


def measure(bench: Bench) -> Iterator[Row]:
    yield idle_connections(bench)
    yield from huge_messages(bench)
    yield from tenfold(bench)


def idle_connections(bench: Bench) -> Row:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    count = bench.scaled(5000)
    _, message = next(bench.corpora[0].messages())
    with bench.daemon() as daemon, ExitStack() as clients:
        before = start_peak_mb(daemon.pid)
        for _ in range(count):
            clients.enter_context(MilterClient(daemon.milter)).scan(message)
        growth = peak_mb(daemon.pid) - before
    return Row(f"Memory for {count:,} connections, each idle after a message", "MB", growth, at_most=50)


def huge_messages(bench: Bench) -> Iterator[Row]:
    size = bench.scaled(HUGE_BYTES)
    kinds = {"attachment": with_attachment(size), "HTML": SHAPES["rows of HTML"](size // 600)}
    small = bench.index(bench.corpora[0].sample(1000))
    for kind, message in kinds.items():
        huge = bench.index_of(message)
        with bench.daemon() as daemon:
            junkd = Milter.of(daemon)
            junkd.load(small, 100)
            before = start_peak_mb(daemon.pid)
            junkd.load(huge, 1, 1)
            yield Row(f"Peak memory for 25 MB of {kind}", "MB", peak_mb(daemon.pid) - before, at_most=5)

            def alone() -> Load:
                return junkd.load(small, bench.scaled(3000, 100), 1)

            def among_huge() -> Load:
                loads = []
                junkd.load(huge, connections=1, during=lambda: loads.append(alone()))
                return loads[0]

            disturbed, calm = bench.in_turns(among_huge, alone)
            yield Row(f"p99 of ordinary mail while 25 MB of {kind} keep coming", "ms",
                      median_p99_ms(disturbed), ("alone", median_p99_ms(calm)), at_most=2)


def tenfold(bench: Bench) -> Iterator[Row]:
    """The worst step counts, because a limit that cuts the work short can hide the growth below it."""
    counts = [5, 50, 500, 5000]
    with bench.daemon() as daemon:
        junkd = Milter.of(daemon)
        for name, shape in SHAPES.items():
            costs = []
            for count in counts:
                index = bench.index_of(shape(count))
                [loads] = bench.in_turns(lambda: junkd.load(index, bench.scaled(40, 3), 1))
                costs.append(median_cpu_us(loads))
            step = max(range(1, len(counts)), key=lambda i: costs[i] / costs[i - 1])
            yield Row(f"CPU for {counts[step]:,} {name}, the worst tenfold step", "µs", costs[step],
                      (f"{counts[step - 1]:,}", costs[step - 1]), at_most=10)

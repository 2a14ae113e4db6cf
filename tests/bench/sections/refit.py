"""A refit of a full model: how long it takes, and what it costs the scans meanwhile."""

from collections.abc import Iterator
from statistics import median

from load import Load, Milter, median_p99_ms
from processes import peak_mb, start_peak_mb, wall_seconds
from rigs.junkd import Daemon
from rigs.made_up_mail import MailMaker
from sections.full_model import fill
from table import Row
from workbench import Bench


def measure(bench: Bench) -> Iterator[Row]:
    maker, index = MailMaker("refit"), bench.index(bench.corpora[0].sample(2000))
    with Daemon(bench.folder()) as daemon:
        fill(bench, daemon)
        daemon.restart()  # so that the memory left over from training is not counted
        status, milter = daemon.status(), Milter.of(daemon)

        def refit() -> float:
            """`train` waits for the refit that its one new lesson causes."""
            lesson = bench.index_of(maker.ham())
            return wall_seconds(lambda: daemon.run("train", "--index", lesson, timeout=None))

        def calm() -> Load:
            return milter.load(index, bench.scaled(20_000, 500), 1)

        start_peak_mb(daemon.pid)
        yield Row(f"A refit of {status['spam_lessons'] + status['ham_lessons']:,} lessons", "s",
                  bench.medians(refit)[0])
        before, during = bench.in_turns(calm, lambda: milter.load(index, connections=1, during=refit))
        yield Row("The same, with one connection scanning flat out", "s",
                  median(each.seconds for each in during))
        yield Row("p99 of scans meanwhile", "ms", median_p99_ms(during), ("before", median_p99_ms(before)),
                  at_most=1.5)
        yield Row("Peak memory of the daemon", "MB", peak_mb(daemon.pid), at_most=128)

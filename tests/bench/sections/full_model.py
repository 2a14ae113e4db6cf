"""Memory, disk, start-up and speed after 75,000 distinct messages."""

import shutil
from collections.abc import Iterator

from corpus import Corpus
from generated_mail import variations
from load import Milter, median_cpu_us
from processes import MB, memory_mb, wall_seconds
from rigs.junkd import Daemon
from table import Row
from workbench import ENOUGH_TO_BE_READY, Bench


def fill(bench: Bench, daemon: Daemon) -> float:
    """Teaches the running daemon a full model. Returns the seconds that `train` took."""
    sources = Corpus("", [entry for corpus in bench.corpora for entry in corpus.entries])
    mail = bench.save("", variations(sources, bench.scaled(75_000, ENOUGH_TO_BE_READY)))
    index = bench.index(mail)
    seconds = wall_seconds(lambda: daemon.run("train", "--index", index, timeout=None))
    shutil.rmtree(mail.paths()[0].parent)
    return seconds


def measure(bench: Bench) -> Iterator[Row]:
    with Daemon(bench.folder()) as full, bench.daemon() as small:
        seconds = fill(bench, full)
        status = full.status()
        lessons = status["spam_lessons"] + status["ham_lessons"]
        yield Row(f"`train` through the daemon, to {lessons:,} lessons and {status['features']:,} features",
                  "s", seconds)
        yield Row("Resident memory after training", "MB", memory_mb(full.pid), at_most=128)
        disk_bytes = sum(file.stat().st_size for file in full.state.rglob("*"))
        yield Row("On disk", "MB", disk_bytes / MB, at_most=256)

        def restart() -> float:
            full.stop()
            return wall_seconds(full.start)

        yield Row("From start to the first answer", "ms", 1000 * bench.medians(restart)[0], at_most=1000)
        assert full.status()["ready"]

        corpus = bench.corpora[0]
        index = bench.index(corpus)
        with_full, with_small = bench.in_turns(lambda: Milter.of(full).load(index, len(corpus)),
                                               lambda: Milter.of(small).load(index, len(corpus)))
        yield Row(f"CPU a message by milter, {corpus.name}", "µs", median_cpu_us(with_full),
                  ("the small model", median_cpu_us(with_small)), at_most=1.3)
        yield Row("Resident memory after a restart and those scans", "MB", memory_mb(full.pid), at_most=128)

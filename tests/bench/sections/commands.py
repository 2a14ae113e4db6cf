"""classify, train, eval, filter and learn as whole processes, beside bogofilter; start-up."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from corpus import Corpus
from generated_mail import variations
from peers import Bogofilter
from processes import wall_seconds
from rigs.junkd import Junkd
from table import Row
from workbench import Bench


def measure(bench: Bench) -> Iterator[Row]:
    bogofilter = Bogofilter(bench.folder())
    bogofilter.train(bench.corpora[0])
    yield from in_bulk(bench, bogofilter)
    yield from on_two_cores(bench)
    yield from one_message(bench, bogofilter)


def race(bench: Bench, title: str, ours: Callable[[], object], theirs: Callable[[], object],
         at_most: float | None = None, runs: int = 0) -> Row:
    junkd, peer = bench.medians(lambda: wall_seconds(ours), lambda: wall_seconds(theirs), runs=runs)
    return Row(title, "ms", 1000 * junkd, ("bogofilter", 1000 * peer), at_most=at_most)


def in_bulk(bench: Bench, bogofilter: Bogofilter) -> Iterator[Row]:
    trained = bench.trained
    for corpus in bench.mail_of_every_kind:
        index = bench.index(corpus)
        yield race(bench, f"`classify`, {len(corpus):,} of {corpus.name}",
                   lambda: trained.run("classify", "--index", index),
                   lambda: bogofilter.run_on_files("-T", corpus.paths()),
                   at_most=0.5 if corpus in bench.corpora else None)
    for corpus in bench.corpora:
        index = bench.index(corpus)
        yield race(bench, f"`train`, {len(corpus):,} of {corpus.name}",
                   lambda: Junkd(bench.folder()).run("train", "--index", index),
                   lambda: Bogofilter(bench.folder()).train(corpus), at_most=1)
    first = bench.corpora[0]
    index = bench.index(first)
    [seconds] = bench.medians(lambda: wall_seconds(lambda: trained.run("eval", "--index", index)))
    yield Row(f"`eval`, {len(first):,} of {first.name}", "ms", 1000 * seconds)


def on_two_cores(bench: Bench) -> Iterator[Row]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        return
    everything = Corpus("", [entry for corpus in bench.corpora for entry in corpus.entries])
    index = bench.index(everything)

    def per_second(count: int) -> float:
        return len(everything) / wall_seconds(lambda: bench.trained.run(
            "classify", "--index", index, env={"JUNKD_THREADS": str(count)},
            preexec_fn=lambda: os.sched_setaffinity(0, cores[:count])))

    two, one = bench.medians(lambda: per_second(2), lambda: per_second(1))
    yield Row("`classify` on two cores", "/s", two, ("one core", one), at_least=1.7)


def sync_seconds(file: Path) -> float:
    with file.open("ab", buffering=0) as output:
        output.write(bytes(4096))
        return wall_seconds(lambda: os.fsync(output.fileno()))


def one_message(bench: Bench, bogofilter: Bogofilter) -> Iterator[Row]:
    count = bench.scaled(30 * bench.runs, 5)
    mail = list(variations(bench.corpora[0].sample(count), count))
    daemon = bench.daemon()

    def start_up() -> float:
        try:
            return wall_seconds(daemon.start)
        finally:
            daemon.close()

    yield Row("From start to the first answer", "ms", 1000 * bench.medians(start_up)[0], at_most=1000)
    with daemon:
        ours, theirs = iter(mail), iter(mail)
        yield race(bench, "`filter`, one message", lambda: daemon.run("filter", stdin=next(ours)[1]),
                   lambda: bogofilter.run("-p", stdin=next(theirs)[1]), runs=count)

        # The wrong label makes each a correction, which is the most work.
        ours, file = iter(mail), bench.folder() / "synced"
        opposite = {"spam": "ham", "ham": "spam"}

        def learn() -> float:
            label, message = next(ours)
            return wall_seconds(lambda: daemon.learn(opposite[label], message))

        learning, sync = bench.medians(learn, lambda: sync_seconds(file), runs=count)
        yield Row(f"`learn`, one correction, with a sync of {1000 * sync:.1f} ms", "ms", 1000 * learning,
                  at_most=15 + 1000 * sync)

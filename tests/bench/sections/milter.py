"""CPU, latency and memory by milter, beside rspamd's Bayes classifier."""

from collections.abc import Iterator

from generated_mail import with_attachment
from load import Milter, median_cpu_us, median_p99_ms
from peers import trained_rspamd
from processes import memory_mb
from table import Row
from workbench import Bench


def measure(bench: Bench) -> Iterator[Row]:
    with bench.daemon() as daemon, trained_rspamd(bench.folder(), bench.corpora[0]) as rspamd:
        junkd = Milter.of(daemon)
        for milter in junkd, rspamd:
            warm_up = milter.load(bench.index(bench.corpora[0].sample(200)), 200)
            assert warm_up.tagged > 0, "a filter that tags nothing has not been trained"

        for corpus in bench.mail_of_every_kind:
            real = corpus in bench.corpora
            sample = corpus.sample(2000 if real else 200)
            index = bench.index(sample)
            # junkd goes round several times, so that its run too is long enough to measure.
            ours, theirs = bench.in_turns(lambda: junkd.load(index, 4 * len(sample)),
                                          lambda: rspamd.load(index, len(sample)))
            cpu_goal = 1 / 7 if corpus.name == "modern" else 1 / 10
            yield Row(f"CPU a message, {corpus.name}", "µs", median_cpu_us(ours),
                      ("rspamd", median_cpu_us(theirs)), at_most=cpu_goal if real else None)
            yield Row(f"p99 latency, {corpus.name}", "ms", median_p99_ms(ours),
                      ("rspamd", median_p99_ms(theirs)), at_most=1 / 5 if real else None)
        yield Row("Resident memory after that", "MB", memory_mb(daemon.pid),
                  ("rspamd and Redis, summed", sum(map(memory_mb, rspamd.pids))))

        huge = bench.index_of(with_attachment(bench.scaled(25_000_000)))
        ours, theirs = bench.in_turns(lambda: junkd.load(huge, 2, 1), lambda: rspamd.load(huge, 2, 1))
        yield Row("CPU a message, 25 MB attachment", "ms", median_cpu_us(ours) / 1000,
                  ("rspamd", median_cpu_us(theirs) / 1000))

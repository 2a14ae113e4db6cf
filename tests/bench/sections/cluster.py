"""Three hosts on one PostgreSQL: how fast a correction spreads, a new host joins, and scans go."""

from collections.abc import Iterator
from statistics import median

from load import Milter, median_cpu_us
from processes import MB, wall_seconds
from rigs.junkd import Daemon
from rigs.machine import wait_for
from rigs.made_up_mail import MailMaker
from rigs.milter_client import scan
from rigs.postgres import Postgres, wait_until_in_step
from sections.full_model import fill
from table import Row
from workbench import Bench

CORRECTIONS = 20


def spreading_seconds(message: bytes, taught: Daemon, others: list[Daemon]) -> float:
    """From the start of `junkd learn` until the verdict has changed on all the others."""
    label = "ham" if scan(taught.milter, message).verdict == "spam" else "spam"

    def correct() -> None:
        taught.learn(label, message)
        wait_for(lambda: all(scan(host.milter, message).verdict == label for host in others), "the change")

    return wall_seconds(correct)


def measure(bench: Bench) -> Iterator[Row]:
    with Postgres(bench.folder() / "postgres") as postgres, Daemon(bench.folder()) as single:
        fill(bench, single)
        single.stop()
        uri = postgres.new_database()
        founder, second, third = (bench.daemon(single, cluster=uri), Daemon(bench.folder(), cluster=uri),
                                  Daemon(bench.folder(), cluster=uri))

        def join(host: Daemon) -> float:
            return wall_seconds(lambda: wait_until_in_step(postgres, [host.start()]))

        try:
            yield Row("A host with a full model founds the cluster", "s", join(founder))
            yield Row("A new host joins it", "s", max(join(second), join(third)), at_most=30)
            yield Row("The log in PostgreSQL", "MB",
                      int(postgres.sql(uri, "SELECT pg_total_relation_size('junkd_log')")) / MB)

            mail = MailMaker("cluster")
            seconds = [spreading_seconds(mail.novel(like="ham"), founder, [second, third])
                       for _ in range(CORRECTIONS)]
            yield Row("A correction changes both other hosts' verdicts, median", "ms", 1000 * median(seconds))
            yield Row(f"The same, slowest of {CORRECTIONS}", "ms", 1000 * max(seconds), at_most=1000)

            corpus = bench.corpora[0]
            index = bench.index(corpus)
            single.start()
            joined, alone = bench.in_turns(lambda: Milter.of(third).load(index, len(corpus)),
                                           lambda: Milter.of(single).load(index, len(corpus)))
            yield Row(f"CPU a message by milter, {corpus.name}", "µs", median_cpu_us(joined),
                      ("a single host", median_cpu_us(alone)), at_most=1.1)
        finally:
            for host in founder, second, third:
                host.close()

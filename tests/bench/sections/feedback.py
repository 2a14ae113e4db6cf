"""A flood of reports, and whether one correction works."""

import json
import subprocess
from collections.abc import Iterator

from corpus import Corpus
from generated_mail import variations
from load import Milter
from processes import peak_mb, start_peak_mb
from rigs.junkd import BINARY, Junkd, environment
from table import Row
from workbench import Bench

REPORTERS = 250


def measure(bench: Bench) -> Iterator[Row]:
    yield from flood(bench)
    for corpus in bench.corpora[:2]:
        yield corrections(bench, corpus.shuffled())


def lessons(junkd: Junkd) -> int:
    status = junkd.status()
    return int(status["spam_lessons"] + status["ham_lessons"])


def flood(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(5000)
    reports = bench.save("", variations(bench.corpora[0], count))
    arguments = b"".join(b"%b\0%b\0" % (label.encode(), bytes(path)) for label, path in reports.entries)
    index = bench.index(bench.corpora[0].sample(2000))
    with bench.daemon() as daemon:
        # Niced, so that the scans wait for the daemon and not for the reporters' start-up.
        command = ["nice", "-n", "19", "xargs", "-0", "-n", "2", "-P", str(REPORTERS),
                   str(BINARY), "learn", *daemon.flags]

        def report_all() -> None:
            subprocess.run(command, input=arguments, stdout=subprocess.DEVNULL, env=environment(), check=True)

        junkd, known = Milter.of(daemon), lessons(daemon)
        calm = junkd.load(index, bench.scaled(20_000, 500), 1)
        before = start_peak_mb(daemon.pid)
        flooded = junkd.load(index, connections=1, during=report_all)
        growth = peak_mb(daemon.pid) - before
        yield Row(f"Lost of {count:,} reports, by {REPORTERS} `learn` processes at a time", "",
                  known + count - lessons(daemon), at_most=0)
    yield Row("Time to take them, with one connection scanning flat out", "s", flooded.seconds)
    yield Row("Peak memory for them, the larger model included", "MB", growth, at_most=32)
    yield Row("p99 of scans meanwhile", "ms", flooded.p99_ms, ("no reports", calm.p99_ms), at_most=2)


def mistakes(bench: Bench, junkd: Junkd, corpus: Corpus) -> Corpus:
    lines = junkd.run("classify", "--json", "--index", bench.index(corpus)).stdout.splitlines()
    tagged = [json.loads(line)["verdict"] == "spam" for line in lines]
    return Corpus(corpus.name, [entry for entry, tag in zip(corpus.entries, tagged, strict=True)
                                if tag != (entry[0] == "spam")])


def corrections(bench: Bench, corpus: Corpus) -> Row:
    with bench.daemon(bench.train(corpus[:500])) as daemon:
        wrong = mistakes(bench, daemon, corpus[500:])
        if not wrong:
            return Row(f"Mistakes to correct after 500 lessons of {corpus.name}", "", 0)
        flipped = 0
        for label, message in wrong.messages():
            daemon.learn(label, message)
            flipped += (daemon.classify(message)["verdict"] == "spam") == (label == "spam")
            daemon.learn("forget", message)  # so that each correction meets the same model
    return Row(f"Of {len(wrong)} mistakes after 500 lessons of {corpus.name}, put right by one correction",
               "%", 100 * flipped / len(wrong), at_least=99)

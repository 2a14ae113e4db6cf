"""Each view with a full history, and what the console costs a scan."""

from collections.abc import Iterator
from statistics import median

from load import Milter, median_cpu_us
from processes import wall_seconds
from rigs.console_api import ConsoleApi
from rigs.machine import free_address
from table import Row
from workbench import Bench


def view_seconds(api: ConsoleApi) -> dict[str, float]:
    """Makes the calls that each view makes. The search comes first, when no header has been decoded yet."""
    seconds = {"Search": wall_seconds(lambda: api.get("recent", search="no such words"))}
    newest = api.get("recent")["messages"][0]["id"]
    return seconds | {name: wall_seconds(calls) for name, calls in {
        "Overview": lambda: (api.get("status"), api.get("activity", span="week")),
        "Recent mail": lambda: api.get("recent", offset=50),
        "Unsure": lambda: api.get("recent", view="unsure"),
        "Why": lambda: (api.post("explain", id=newest), api.get("status"), api.get("message", id=newest)),
        "Threshold": lambda: api.get("threshold"),
        "Lessons": lambda: api.get("lessons"),
    }.items()}


def measure(bench: Bench) -> Iterator[Row]:
    corpus = bench.corpora[0]
    index, count = bench.index(corpus), max(len(corpus), 2000)
    with bench.daemon(http=free_address()) as watched, bench.daemon() as plain:
        on, off = bench.in_turns(lambda: Milter.of(watched).load(index, count),
                                 lambda: Milter.of(plain).load(index, count), runs=3 * bench.runs)
        yield Row("CPU a message with the console on", "µs", median_cpu_us(on), ("off", median_cpu_us(off)),
                  at_most=1.05)

        api = ConsoleApi(watched)

        def with_fresh_history() -> dict[str, float]:
            Milter.of(watched).load(index, count)
            return view_seconds(api)

        [runs] = bench.in_turns(with_fresh_history)
        held = api.get("recent")["held"]
    for view in runs[0]:
        yield Row(f"{view}, with {held:,} messages held", "ms", 1000 * median(run[view] for run in runs),
                  at_most=100)

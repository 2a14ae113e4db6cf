"""Each view with a full history, and what the console costs a scan."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from load import Milter
from processes import wall_seconds
from rigs.console_api import ConsoleApi
from rigs.junkd import Daemon
from rigs.machine import free_address
from table import Row
from workbench import Bench

HISTORY = 2000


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


def side_by_side(bench: Bench, index: Path, count: int) -> list[float]:
    """CPU a message with the console on and off.

    Runs in turn differ by more than the 5% that is looked for, and so do two starts of one daemon. So each
    run starts a new pair, and loads both at once.
    """
    def cpu_us(daemon: Daemon) -> float:
        Milter.of(daemon).load(index, HISTORY, 4)
        return Milter.of(daemon).load(index, count, 4).cpu_us

    with bench.daemon(http=free_address()) as on, bench.daemon() as off, ThreadPoolExecutor(2) as pool:
        return list(pool.map(cpu_us, [on, off]))


def measure(bench: Bench) -> Iterator[Row]:
    index = bench.index(bench.corpora[0].sample(HISTORY))
    [pairs] = bench.in_turns(lambda: side_by_side(bench, index, bench.scaled(4000)), runs=3 * bench.runs)
    on, off = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
    yield Row("CPU a message with the console on", "µs", on, ("off", off), at_most=1.05)

    with bench.daemon(http=free_address()) as watched:
        api = ConsoleApi(watched)

        def with_fresh_history() -> dict[str, float]:
            Milter.of(watched).load(index, HISTORY)
            return view_seconds(api)

        [runs] = bench.in_turns(with_fresh_history)
        held = api.get("recent")["held"]
    for view in runs[0]:
        yield Row(f"{view}, with {held:,} messages held", "ms", 1000 * median(run[view] for run in runs),
                  at_most=100)

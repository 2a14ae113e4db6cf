"""Measures junkd beside its peers and prints one Markdown table.

A corpus is a folder with a file `index`, whose lines are `spam PATH` or `ham PATH`. Every filter is trained
on the first corpus. Without any, the mail is made up: enough to try the benchmark, not to judge by.
"""

import argparse
import importlib
import pkgutil
import sys
import tempfile
import time
import traceback
from pathlib import Path
from types import ModuleType

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "e2e"))

from corpus import corpus_argument  # noqa: E402
from table import HEAD  # noqa: E402
from workbench import Bench  # noqa: E402


def find_sections() -> dict[str, ModuleType]:
    """Each module in sections/ has `measure(bench)`, which yields rows. OPT_IN = True keeps it for --only."""
    names = [module.name for module in pkgutil.iter_modules([str(HERE / "sections")])]
    return {name: importlib.import_module(f"sections.{name}") for name in names}


def parse_arguments(sections: dict[str, ModuleType]) -> argparse.Namespace:
    listing = "".join(f"\n  {name:12}{(module.__doc__ or '').splitlines()[0]}"
                      for name, module in sections.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog="sections:" + listing,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", metavar="CORPUS", nargs="*", type=corpus_argument)
    parser.add_argument("--only", metavar="SECTION,...", type=lambda names: names.split(","),
                        default=[name for name, module in sections.items() if not hasattr(module, "OPT_IN")])
    parser.add_argument("--runs", metavar="N", type=int, default=3, help="of which the median is taken (3)")
    parser.add_argument("--scale", metavar="SHARE", type=float, default=1,
                        help="shrinks the corpora and the counts, for a quick try (1)")
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - set(sections):
        parser.error(f"there is no section {', '.join(unknown)}; choose from {', '.join(sections)}")
    if arguments.runs < 1 or not 0 < arguments.scale <= 1:
        parser.error("--runs must be at least 1, and --scale over 0 and at most 1")
    return arguments


def main() -> int:
    sections = find_sections()
    arguments = parse_arguments(sections)
    broken = []
    # /tmp may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="junkd-bench-", dir="/var/tmp") as folder:
        Path(folder).chmod(0o755)  # for the servers that drop root
        bench = Bench(Path(folder), arguments.corpora, arguments.runs, arguments.scale)
        print(HEAD, flush=True)
        began = time.monotonic()
        for name in arguments.only:
            try:
                for row in sections[name].measure(bench):
                    print(row.markdown(name), flush=True)
            except Exception:
                traceback.print_exc()
                broken.append(name)
    print(f"\nMedians of {arguments.runs} runs, trained on {bench.corpora[0].name}, "
          f"measured in {time.monotonic() - began:.0f} s.")
    if broken:
        print(f"These sections could not be measured: {', '.join(broken)}", file=sys.stderr)
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())

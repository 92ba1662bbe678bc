"""Runs the benchmarks whose names hold any of the arguments, and prints a Markdown table."""

import importlib
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Benchmark, Unavailable, end_orphans

PATIENCE_SECONDS = 240


def benchmarks() -> Iterator[tuple[str, Benchmark]]:
    """Each bench_NAME function of each rows_*.py beside this file."""
    for path in sorted(Path(__file__).parent.glob("rows_*.py")):
        for name, value in vars(importlib.import_module(path.stem)).items():
            if name.startswith("bench_"):
                yield f"{path.stem.removeprefix('rows_')}/{name.removeprefix('bench_')}", value


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def give_up(*_: object) -> None:
    raise TimeoutError(f"it took over {PATIENCE_SECONDS} s")


def print_rows(name: str, benchmark: Benchmark, bench: Bench) -> bool:
    """False if the benchmark broke, which does not stop the others."""
    signal.alarm(PATIENCE_SECONDS)
    try:
        for row in benchmark(bench):
            ratio = f"{row.ratio:.2f}x" if row.ratio else ""
            print_row(row.work, row.weir, row.peer, ratio, row.goal,
                      "yes" if row.is_met else "**no**")
    except Unavailable as reason:
        print_row(name, "", f"skipped: {reason}", "", "", "")
    except Exception as error:
        traceback.print_exc()
        print_row(name, f"failed: {type(error).__name__}", "", "", "", "**no**")
        return False
    finally:
        signal.alarm(0)
        end_orphans()
    return True


def main(wanted: list[str]) -> int:
    signal.signal(signal.SIGALRM, give_up)
    print_row("Work", "weir", "Peer", "weir's speed", "Goal", "Met")
    print("|---|---|---|---|---|---|")
    is_whole = True
    for name, benchmark in benchmarks():
        if not wanted or any(part in name for part in wanted):
            with tempfile.TemporaryDirectory(prefix="weir-bench-") as folder:
                is_whole &= print_rows(name, benchmark, Bench(Path(folder)))
    return 0 if is_whole else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

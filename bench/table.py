"""Runs the benchmarks whose names hold any of the arguments, and prints a Markdown table."""

import importlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Benchmark, Unavailable


def benchmarks() -> Iterator[tuple[str, Benchmark]]:
    """Each bench_NAME function of each rows_*.py beside this file."""
    for path in sorted(Path(__file__).parent.glob("rows_*.py")):
        for name, value in vars(importlib.import_module(path.stem)).items():
            if name.startswith("bench_"):
                yield f"{path.stem.removeprefix('rows_')}/{name.removeprefix('bench_')}", value


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(wanted: list[str]) -> None:
    print_row("Work", "weir", "Peer", "weir's speed", "Goal", "Met")
    print("|---|---|---|---|---|---|")
    for name, benchmark in benchmarks():
        if wanted and not any(part in name for part in wanted):
            continue
        with tempfile.TemporaryDirectory(prefix="weir-bench-") as folder:
            try:
                for row in benchmark(Bench(Path(folder))):
                    ratio = f"{row.ratio:.2f}x" if row.ratio else ""
                    print_row(row.work, row.weir, row.peer, ratio,
                              row.goal, "yes" if row.is_met else "**no**")
            except Unavailable as reason:
                print_row(name, "", f"skipped: {reason}", "", "", "")


if __name__ == "__main__":
    main(sys.argv[1:])

"""Sandboxed rows and large fan-outs."""

import json
from collections.abc import Iterator

from harness import PYTHON, WEIR, Bench, Cost, Row, check, race, side_by_side


def bench_sandbox_rows(bench: Bench) -> Iterator[Row]:
    programs = "".join(f"print({i}*{i})\n" for i in range(500))
    squares = [i * i for i in range(500)]
    bench.write("programs", programs)
    bench.write("programs.csv", "code\n" + programs)

    def confined() -> Cost:
        cost = bench.time(WEIR, "batch", "programs.csv", "--target-column", "code", "--language",
                          "python", "--jobs", "2", "-o", "rows.jsonl")
        rows = map(json.loads, bench.read("rows.jsonl").splitlines())
        check([int(row["result"]["stdout"]) for row in rows] == squares, "every row")
        return cost

    def bare() -> Cost:
        cost = bench.time("xargs", "-a", "programs", "-P2", "-n1", PYTHON, "-I", "-c")
        check(sorted(map(int, bench.read().split())) == squares, "every row")
        return cost

    weir, peer = side_by_side(confined, bare)
    yield race("500 confined Python rows", weir, "`xargs -P2`, unconfined", peer, 0.7)

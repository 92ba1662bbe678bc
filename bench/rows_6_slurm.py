"""Small items on a two-node Slurm cluster on loopback."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from harness import ROOT, WEIR, Bench, Cost, Row, check, peer_program, race, side_by_side

ITEMS, SAMPLE, PARALLEL = 2000, 200, 8
SLURM_LOCAL = str(ROOT / "tests/support/slurm-local")


@contextmanager
def cluster() -> Iterator[str]:
    """Gives the path of its slurm.conf."""
    folder = tempfile.mkdtemp(prefix="weir-slurm-", dir="/tmp")
    try:
        subprocess.run([SLURM_LOCAL, "up", folder], stdout=subprocess.DEVNULL, check=True)
        yield f"{folder}/slurm.conf"
    finally:
        subprocess.run([SLURM_LOCAL, "down", folder], check=True)
        shutil.rmtree(folder)


def bench_slurm_items(bench: Bench) -> Iterator[Row]:
    peer_program("srun")
    bench.write("items.jsonl", "".join(f"{i}\n" for i in range(ITEMS)))
    bench.write("sample", "".join(f"{i}\n" for i in range(SAMPLE)))
    bench.write("flow.json", {"nodes": [{
        "id": "echo", "type": "shell", "config": {"run": "echo $ITEM"}, "parallel": PARALLEL,
        "each": {"file": "items.jsonl"}, "runs_on": {"slurm": {}}}]})

    # The cluster's daemons are adopted too, and must not be waited for.
    def shared_jobs() -> Cost:
        cost = bench.time(WEIR, "run", "flow.json", "--trust", "--quiet", leaves_running=True)
        check(json.loads(bench.read()) == list(range(ITEMS)), "every item")
        return cost

    def one_job_each() -> Cost:
        cost = bench.time("xargs", "-a", "sample", f"-P{PARALLEL}", "-n1", "srun", "bash", "-c",
                          "echo $0", leaves_running=True)
        check(sorted(map(int, bench.read().split())) == list(range(SAMPLE)), "every item")
        return Cost(cost.seconds * ITEMS / SAMPLE, cost.peak_mb)

    with cluster() as bench.env["SLURM_CONF"]:
        weir, peer = side_by_side(shared_jobs, one_job_each, rounds=3)
    yield race(f"{ITEMS:,} small items on Slurm, {PARALLEL} at a time", weir,
               f"one `srun` each, scaled up from {SAMPLE}", peer, 5)

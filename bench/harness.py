"""Measures commands side by side. Every figure covers whole processes, start-up included."""

import ctypes
import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
WEIR = str(ROOT / "build/weir")
PYTHON = "/usr/bin/python3"
PR_SET_CHILD_SUBREAPER = 36


class Unavailable(Exception):
    """A peer or input that a benchmark needs is not here."""


@dataclass(frozen=True)
class Row:
    work: str
    weir: str
    peer: str
    goal: str
    is_met: bool
    ratio: float | None = None


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float  # Of the largest process.

    def __str__(self) -> str:
        return f"{show_time(self.seconds)}, {self.peak_mb:.0f} MB"


def show_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def peer_program(name: str, search: str = "PATH") -> str:
    found = shutil.which(name, path=os.environ.get(search, ""))
    if found is None:
        raise Unavailable(f"no {name} in {search}")
    return found


def check(holds: bool, what: str) -> None:
    if not holds:
        raise RuntimeError(f"the work was not done: {what}")


class Bench:
    """A scratch folder with its own WEIR_HOME, in which commands are timed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "weir-home"
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(folder), "LANG": "C.UTF-8",
                    "WEIR_HOME": str(self.home)}
        # An executor detaches; adopting it is the way to learn its size.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def write(self, name: str, content: Any) -> str:
        """Writes text as it is, and anything else as JSON."""
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (self.folder / name).write_text(text)
        return name

    def read(self, name: str = "out") -> str:
        return (self.folder / name).read_text()

    def call(self, *command: str, exits: int = 0) -> str:
        """Runs a command without timing it, and returns its stdout."""
        done = subprocess.run(command, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)
        check(done.returncode == exits, f"{command[:3]} exited {done.returncode}: {done.stderr}")
        return done.stdout

    def time(self, *command: str, exits: int = 0, leaves_running: bool = False) -> Cost:
        """Runs a command with its stdout in the file `out` and its stderr in `err`."""
        # A child's peak size starts from its parent's, so a small parent has to read it.
        timed = [peer_program("time"), "-q", "-f", "%M", "-o", "peak", *command]
        with (self.folder / "out").open("wb") as out, (self.folder / "err").open("wb") as err:
            start = time.perf_counter()
            code = subprocess.call(timed, cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL,
                                   stdout=out, stderr=err)
            seconds = time.perf_counter() - start
        if code != exits:
            check(False, f"{command[:3]} exited {code}: {self.read('err')[-2000:]}")
        peaks_kb = [int(self.read("peak")), *([] if leaves_running else reap_orphans())]
        return Cost(seconds, max(peaks_kb) / 1024)

    def start_workflow(self, name: str) -> str:
        """Starts a run without following it, and returns its id."""
        return self.call(WEIR, "run", name, "--trust", "--detach").strip()

    def run_workflow(self, name: str, *options: str) -> Cost:
        return self.time(WEIR, "run", name, "--trust", *options)


def reap_orphans() -> Iterator[int]:
    """Waits for every adopted process, and gives the peak size of each in KB."""
    while True:
        try:
            yield os.wait4(-1, 0)[2].ru_maxrss
        except ChildProcessError:
            return


def children_of(pid: int) -> list[int]:
    return [int(child) for listing in Path(f"/proc/{pid}/task").glob("*/children")
            for child in listing.read_text().split()]


def end_orphans() -> None:
    """Kills what a benchmark has left running, and whatever is adopted as those die."""
    while orphans := children_of(os.getpid()):
        for pid in orphans:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def peak_mb_in(statuses: str) -> float:
    """The peak sizes, added up, in the text of one or more /proc/PID/status."""
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) / 1024


def side_by_side(*contenders: Callable[[], Cost], rounds: int = 3) -> list[Cost]:
    """Takes turns, and gives each contender's median time and largest size."""
    results = zip(*([contender() for contender in contenders] for _ in range(rounds)))
    return [Cost(statistics.median(cost.seconds for cost in costs),
                 max(cost.peak_mb for cost in costs)) for costs in results]


def race(work: str, weir: Cost, peer_name: str, peer: Cost, least_ratio: float,
         most_mb: float | None = None) -> Row:
    ratio = peer.seconds / weir.seconds
    goal = f"{least_ratio:.2g}x" + (f", under {most_mb:g} MB" if most_mb else "")
    is_met = ratio >= least_ratio and (most_mb is None or weir.peak_mb < most_mb)
    return Row(work, str(weir), f"{peer_name}: {peer}", goal, is_met, ratio)


def within(work: str, weir: Cost, most_seconds: float, most_mb: float | None = None) -> Row:
    goal = show_time(most_seconds) + (f", under {most_mb:g} MB" if most_mb else "")
    is_met = weir.seconds <= most_seconds and (most_mb is None or weir.peak_mb < most_mb)
    return Row(work, str(weir), "", goal, is_met)


def growth(work: str, usual: Cost, tenfold: Cost) -> Row:
    """Linear work takes 10x and quadratic work 100x; caches and noise get some room."""
    factor = tenfold.seconds / usual.seconds
    return Row(work, str(tenfold), f"a tenth of it: {usual}", f"under 15x the time: {factor:.1f}x",
               factor < 15)


def chain(nodes: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """A workflow of these nodes in a row, named s0, s1 and so on."""
    return {"nodes": [{"id": f"s{i}", **node} for i, node in enumerate(nodes)],
            "edges": [{"from": f"s{i}", "to": f"s{i + 1}"} for i in range(len(nodes) - 1)]}


Benchmark = Callable[[Bench], Iterator[Row]]

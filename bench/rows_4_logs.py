"""How the Run view keeps up with what steps write, and with what they have written."""

import os
import random
import time
from collections.abc import Callable, Iterator

from harness import (WEIR, Bench, Cost, Row, chain, check, reap_orphans, show_time, side_by_side,
                     within)
from terminal import Terminal

END = "終"
FLOOD = "seq -f '%.0f: a line of a build log, about as long as most of them are' 20000 >lines\n" \
        "while cat lines; do :; done | head -c 1G || true"
LONG_LINE = "head -c 100M /dev/zero | tr '\\0' x"
ECHO = "for line in open({!r}):\n    print(line.strip(), end='')"


def mark(number: int) -> str:
    """A character that is nowhere else on the screen."""
    return chr(0x4E00 + number)


def start(bench: Bench, node: dict[str, object]) -> str:
    return bench.start_workflow(bench.write("flow.yaml", chain([node])))


def finish(bench: Bench, run: str) -> None:
    bench.call(WEIR, "wait", run)
    list(reap_orphans())


def seconds_to_show(screen: Terminal, text: str, write: Callable[[str], object]) -> float:
    begin = time.perf_counter()
    write(text)
    screen.wait_for(text)
    return time.perf_counter() - begin


def bench_half_line(bench: Bench) -> Iterator[Row]:
    pipe = bench.folder / "pipe"
    os.mkfifo(pipe)
    run = start(bench, {"type": "python", "config": {"code": ECHO.format(str(pipe))}})
    with Terminal(bench, "attach", run) as screen, pipe.open("w", buffering=1) as step:
        screen.wait_for("Timeline")
        seconds_to_show(screen, END, lambda text: print(text, file=step))
        worst = max(seconds_to_show(screen, mark(i), lambda text: print(text, file=step))
                    for i in range(50))
        cost = Cost(worst, screen.peak_mb())
    finish(bench, run)
    yield within("Half a line from Python's print to the screen, worst of 50", cost, 0.1)


def start_held(bench: Bench, script: str) -> str:
    """The script waits for the file `go`, writes to its log, and leaves its time in `took`."""
    for name in ("go", "took"):
        (bench.folder / name).unlink(missing_ok=True)
    return start(bench, {"type": "shell", "config": {"run": f"""
        until [ -e go ]; do sleep 0.01; done
        begin=$(date +%s%N)
        {{ {script}; echo; echo {END}; }} >&2
        echo $(($(date +%s%N) - begin)) >took"""}})


def step_seconds(bench: Bench, run: str) -> float:
    finish(bench, run)
    return int(bench.read("took")) / 1e9


def watch(bench: Bench, work: str, script: str) -> Iterator[Row]:
    """Types into the palette, above the log, while the step writes and for a while after."""
    run = start_held(bench, script)
    bench.write("go", "")
    alone = step_seconds(bench, run)
    run = start_held(bench, script)
    with Terminal(bench, "attach", run) as screen:
        screen.wait_for("Timeline")
        screen.send(":")
        bench.write("go", "")
        times: list[float] = []
        keys_left = 10
        while keys_left:
            times.append(seconds_to_show(screen, mark(len(times)),
                                         lambda text: screen.write(f"\x15{text}")))
            keys_left -= (bench.folder / "took").exists()
            time.sleep(0.01)
        key = Cost(max(times), screen.peak_mb())
    watched = step_seconds(bench, run)
    yield within(f"The slowest key while a step writes {work}", key, 0.1, 50)
    yield Row("That step, with the screen on it", show_time(watched),
              f"unwatched: {show_time(alone)}", "0.5x", alone / watched >= 0.5, alone / watched)


def open_at_end(bench: Bench) -> Cost:
    begin = time.perf_counter()
    with Terminal(bench, "attach", "last") as screen:
        screen.wait_for(END)
        return Cost(time.perf_counter() - begin, screen.peak_mb())


def bench_large_log(bench: Bench) -> Iterator[Row]:
    yield from watch(bench, "1 GB as fast as it can", FLOOD)
    stored = sum(path.stat().st_size for path in bench.home.rglob("*") if path.is_file())
    check(stored >= 2 << 30, "the logs are not whole")
    opening, = side_by_side(lambda: open_at_end(bench))
    yield within("Opening a 1 GB log at its end", opening, 0.1, 50)
    chance = random.Random(3)
    with Terminal(bench, "attach", "last") as screen:
        screen.wait_for(END)
        screen.send("\r")
        up, down = ["k", "\x1b[5~"], ["j", "\x1b[6~"]
        scroll = screen.worst_of([*chance.choices(up, k=60), "g", *chance.choices(down, k=60), "G"])
    yield within("Scrolling it, 99th percentile", scroll, 0.016, 50)


def bench_long_line(bench: Bench) -> Iterator[Row]:
    yield from watch(bench, "one line of 100 MB", LONG_LINE)

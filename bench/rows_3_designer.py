"""How soon the designer answers on a large graph: from writing a key to its last byte of output."""

import fcntl
import os
import pty
import random
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import WEIR, Bench, Cost, Row, check, peer_program, within

COLUMNS, ROWS = 160, 48
QUIET_SECONDS = 0.03


def random_graph(node_count: int, edge_count: int) -> str:
    chance = random.Random(1)
    edges: set[tuple[int, int]] = set()
    while len(edges) < edge_count:
        to = len(edges) + 1 if len(edges) + 1 < node_count else chance.randrange(1, node_count)
        edges.add((chance.randint(max(0, to - 30), to - 1), to))
    nodes = (f"  - id: step{i}\n    type: shell\n    config: {{run: echo {i}}}\n"
             for i in range(node_count))
    lines = (f"  - {{from: step{a}, to: step{b}}}\n" for a, b in sorted(edges))
    return f"nodes:\n{''.join(nodes)}edges:\n{''.join(lines)}"


class Terminal:
    def __init__(self, bench: Bench, *arguments: str) -> None:
        self.fd, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        self.process = subprocess.Popen([WEIR, *arguments], cwd=bench.folder, stdin=inner,
                                        stdout=inner, env={**bench.env, "TERM": "xterm-256color"})
        os.close(inner)
        check(self.send("", patience=10) is not None, "the screen did not open")

    def send(self, keys: str, patience: float = 0.25) -> float | None:
        """The seconds until the screen is whole again; None if it did not change."""
        start, end = time.perf_counter(), None
        os.write(self.fd, keys.encode())
        while select.select([self.fd], [], [], QUIET_SECONDS if end else patience)[0]:
            os.read(self.fd, 1 << 16)
            end = time.perf_counter()
        return end and end - start

    def worst_of(self, inputs: Iterable[str]) -> Cost:
        """The 99th percentile of the inputs that changed the screen."""
        times = sorted(filter(None, map(self.send, inputs)))
        check(len(times) >= 50, "the screen hardly changed")
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return Cost(times[len(times) * 99 // 100], int(status.split("VmHWM:")[1].split()[0]) / 1024)

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.fd)


def cell_of(bench: Bench, file: str, node: str) -> tuple[int, int]:
    """Where :find leaves a node's name, counted from 1, as tmux sees the same screen."""
    tmux = [peer_program("tmux"), "-u", "-S", "tmux.socket", "-f", "/dev/null"]

    def wait_for(text: str) -> list[str]:
        for _ in range(200):
            if text in (shown := bench.call(*tmux, "capture-pane", "-p")):
                return shown.splitlines()
            time.sleep(0.05)
        raise RuntimeError(f"the screen never showed {text}")

    bench.call(*tmux, "start-server", ";", "set", "-g", "status", "off", ";", "new-session", "-d",
               "-x", str(COLUMNS), "-y", str(ROWS), WEIR, file)
    try:
        wait_for("ready")
        bench.call(*tmux, "send-keys", f":find {node}", "Enter")
        title = f"━ {node}"
        return next((line.index(title) + 4, row + 1)
                    for row, line in enumerate(wait_for(title)) if title in line)
    finally:
        bench.call(*tmux, "kill-server")


def bench_latency(bench: Bench) -> Iterator[Row]:
    file = bench.write("large.yaml", random_graph(1000, 1500))
    x, y = cell_of(bench, file, "step500")
    chance = random.Random(2)
    screen = Terminal(bench, file)
    try:
        screen.send(":find step500\r")
        screen.send(f"\x1b[<0;{x};{y}M")
        drag = screen.worst_of(
            f"\x1b[<32;{chance.randint(5, 100)};{chance.randint(4, 42)}M" for _ in range(200))
        screen.send(f"\x1b[<0;{x};{y}m")
        key = screen.worst_of(chance.choice("hjkl") for _ in range(300))
        edit = screen.worst_of(line for i in range(0, 1000, 20) for line in [
            f":add shell new{i}\r", f":connect step{i} new{i}\r", f":set new{i} run true\r"])
        screen.send(":write\r")
    finally:
        screen.close()
    check("new980" in bench.read(file) and "layout:" in bench.read(file), "edits were lost")
    size = "on 1,000 nodes and 1,500 edges, 99th percentile"
    yield within(f"A key {size}", key, 0.016, 50)
    yield within(f"A step of a drag {size}", drag, 0.016, 50)
    yield within(f"An edit {size}", edit, 0.050, 50)

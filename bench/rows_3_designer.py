"""How soon a large graph is drawn, and how soon the designer answers on it."""

import random
import time
from collections.abc import Iterator

from harness import WEIR, Bench, Row, check, peer_program, race, side_by_side, within
from terminal import COLUMNS, ROWS, Terminal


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


def bench_graph(bench: Bench) -> Iterator[Row]:
    file = bench.write("large.yaml", random_graph(1000, 1500))
    bench.write("large.dot", bench.call(WEIR, "graph", file, "--format", "dot"))
    dot = bench.time(peer_program("dot"), "-Tplain", "large.dot")
    check(bench.read().count("\nedge ") == 1500, "dot left edges out")
    weir, = side_by_side(lambda: bench.time(WEIR, "graph", file))
    check(bench.read().count("$ echo") == 1000, "boxes are missing")
    yield race("Loading, laying out and printing 1,000 nodes and 1,500 edges", weir,
               "dot -Tplain", dot, 5)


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
    with Terminal(bench, file) as screen:
        screen.wait_for("ready")
        screen.send("")
        screen.send(":find step500\r")
        screen.send(f"\x1b[<0;{x};{y}M")
        drag = screen.worst_of(
            f"\x1b[<32;{chance.randint(5, 100)};{chance.randint(4, 42)}M" for _ in range(200))
        screen.send(f"\x1b[<0;{x};{y}m")
        key = screen.worst_of(chance.choice("hjkl") for _ in range(300))
        edit = screen.worst_of(line for i in range(0, 1000, 20) for line in [
            f":add shell new{i}\r", f":connect step{i} new{i}\r", f":set new{i} run true\r"])
        screen.send(":write\r")
    check("new980" in bench.read(file) and "layout:" in bench.read(file), "edits were lost")
    size = "on 1,000 nodes and 1,500 edges, 99th percentile"
    yield within(f"A key {size}", key, 0.016, 50)
    yield within(f"A step of a drag {size}", drag, 0.016, 50)
    yield within(f"An edit {size}", edit, 0.050, 50)

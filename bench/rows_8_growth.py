"""Commands on a large input and on a tenth of it: nothing may grow faster than its work."""

import json
import shutil
from collections.abc import Callable, Iterator
from typing import Any

from harness import WEIR, Bench, Cost, Row, chain, check, end_orphans, growth

Flow = dict[str, Any]
Costs = Iterator[tuple[str, Cost]]

STEP: Flow = {"type": "passthrough"}


def gated(flow: Flow, last: str, **edge: str) -> Flow:
    """The run waits at its end, where it can be resumed with all of its past to read."""
    return {**flow, "nodes": [*flow["nodes"], {"id": "end", "gate": "Done?", **STEP}],
            "edges": [*flow["edges"], {"from": last, "to": "end", **edge}]}


def loop(passes: int, node: Flow = STEP) -> Flow:
    return {**chain([node]), "max_passes": passes,
            "edges": [{"from": "s0", "to": "s0", "when": f"nodes.s0.visits < {passes}"}]}


def long_chain(size: int) -> Flow:
    return gated(chain([STEP] * (size - 1)), f"s{size - 2}")


def long_loop(size: int) -> Flow:
    return gated(loop(size), "s0", when="else")


def wide_join(size: int) -> Flow:
    ids = [f"s{i}" for i in range(size - 1)]
    return {"nodes": [*({"id": name, **STEP} for name in ids),
                      {"id": "join", "join": "all", **STEP}],
            "edges": [{"from": name, "to": "join"} for name in ids]}


def nested_loops(passes: int) -> Flow:
    flow = loop(passes)
    for _ in range(3):
        flow = loop(4, {"type": "subgraph", "config": {"workflow": flow}})
    return flow


def handled_failures(size: int) -> Flow:
    flow = chain([{**STEP, "fail_when": "true", "failure_text": "no"}] * size)
    return {**flow, "edges": [{**edge, "on": outcome} for edge in flow["edges"]
                              for outcome in ("success", "failure")]}


def many_keys(size: int) -> Flow:
    reads_and_writes = {**STEP, "set": {"seen": "state['k' ~ state.list[nodes.s0.visits - 1]]"}}
    return {**loop(size, reads_and_writes),
            "state": {**{f"k{i}": i for i in range(size)}, "list": list(range(size))}}


def many_subgraphs(size: int) -> Flow:
    node = {"type": "subgraph", "each": "state.list", "config": {"workflow": chain([STEP])}}
    return {**chain([node]), "state": {"list": list(range(size))}}


def many_vars(size: int) -> Flow:
    nodes = [{"type": "literal", "config": {"content": f"${{V{i}}}"}} for i in range(size)]
    return {**chain(nodes),
            "vars": {f"V{i}": str(i) for i in range(size)}}


def file_commands(bench: Bench) -> Costs:
    yield "`check`", bench.time(WEIR, "check", "flow.json")
    yield "`export`", bench.time(WEIR, "export", "flow.json", "-o", "flow.weir.json")
    (bench.folder / "back.yaml").unlink(missing_ok=True)
    yield "`import`", bench.time(WEIR, "import", "flow.weir.json", "-o", "back.yaml")


def mcp_call(bench: Bench, **arguments: str) -> Cost:
    bench.write("calls", "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in [
        {"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}},
        {"id": 2, "method": "tools/call", "params": {"name": "flow", "arguments": arguments}}]))
    cost = bench.time("sh", "-c", '"$0" mcp --trust flow.json <calls', WEIR)
    check("succeeded" in bench.read().splitlines()[-1], "the tool's result")
    return cost


def run_commands(bench: Bench) -> Costs:
    yield "`run`", bench.time(WEIR, "run", "flow.json", "--json", exits=3, leaves_running=True)
    run = json.loads(bench.read())["id"]
    bench.call(WEIR, "pause", run)
    bench.call(WEIR, "approve", run)
    end_orphans()
    yield "`resume`", bench.time(WEIR, "resume", run)
    yield "`status`", bench.time(WEIR, "status", run)
    check("succeeded" in bench.read(), "the run")
    yield "`attach --inline`", bench.time(WEIR, "attach", run, "--inline")
    yield "`why`", bench.time(WEIR, "why", run, "end")
    yield "`logs`", bench.time(WEIR, "logs", run)
    yield "An MCP call for the result", mcp_call(bench, run_id=run)


def whole_life(bench: Bench, exits: int = 0) -> Costs:
    yield "`run`", bench.time(WEIR, "run", "flow.json", "--trust", exits=exits)
    yield "`status --json`", bench.time(WEIR, "status", "last", "--json")


def compare(bench: Bench, what: str, size: int, make: Callable[[int], Flow],
            *measures: Callable[[Bench], Costs]) -> Iterator[Row]:
    def costs_at(size: int) -> dict[str, Cost]:
        shutil.rmtree(bench.home, ignore_errors=True)
        bench.write("flow.json", json.dumps(make(size)))
        return {command: cost for measure in measures for command, cost in measure(bench)}

    usual, tenfold = costs_at(size // 10), costs_at(size)
    for command in usual:
        yield growth(f"{command}, {what}", usual[command], tenfold[command])


def bench_nodes(bench: Bench) -> Iterator[Row]:
    return compare(bench, "20,000 nodes", 20_000, long_chain, file_commands, run_commands)


def bench_visits(bench: Bench) -> Iterator[Row]:
    return compare(bench, "100,000 visits", 100_000, long_loop, run_commands)


def bench_shapes(bench: Bench) -> Iterator[Row]:
    yield from compare(bench, "a join of 20,000", 20_000, wide_join, whole_life)
    yield from compare(bench, "32,000 visits in loops four deep", 500, nested_loops, whole_life)
    yield from compare(bench, "20,000 handled failures", 20_000, handled_failures,
                       lambda bench: whole_life(bench, exits=1))
    yield from compare(bench, "30,000 state keys, each read", 30_000, many_keys, whole_life)
    yield from compare(bench, "a subgraph for each of 20,000", 20_000, many_subgraphs, whole_life)
    yield from compare(bench, "20,000 vars", 20_000, many_vars, whole_life)


def bench_large_data(bench: Bench) -> Iterator[Row]:
    def reading_rows(size: int) -> Flow:
        bench.write("rows.json", json.dumps([{"id": i, "text": "word " * 16} for i in range(size)]))
        flow = chain([{"type": "shell", "config": {"run": "cat rows.json"}, "save": "rows"},
                      {"type": "literal", "config": {"content": "{{ state.rows | length }}"}}])
        return {**flow, "include": ["rows.json"]}

    return compare(bench, "10 MB of JSON data", 100_000, reading_rows, file_commands, whole_life)

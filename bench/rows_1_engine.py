"""The engine against LangGraph, ninja, go-task and bare processes."""

import json
import shutil
from collections.abc import Callable, Iterator
from typing import Any

from harness import (PYTHON, ROOT, WEIR, Bench, Cost, Row, Unavailable, chain, check, peak_mb_in,
                     peer_program, race, side_by_side, within)

STEP_MODULE = """\
async def step(state, config):
    return {"count": state["count"] + 1}
"""

# The worker's parent is the executor.
NOTE_SIZES = """\
import atexit, os
atexit.register(os.system, f"cat /proc/{os.getpid()}/status /proc/{os.getppid()}/status >sizes")
"""

LANGGRAPH_PROGRAM = """\
import asyncio, sys
from typing import TypedDict
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from steps import step

class State(TypedDict):
    count: int

shape, total = sys.argv[1], int(sys.argv[2])
graph = StateGraph(State)
if shape == "chain":
    graph.add_sequence([(f"s{i}", step) for i in range(total)])
else:
    graph.add_node("s0", step)
    graph.add_conditional_edges("s0", lambda state: "s0" if state["count"] < total else END)
graph.add_edge(START, "s0")
options = {"configurable": {"thread_id": "bench"}, "recursion_limit": total + 10}
app = graph.compile(checkpointer=InMemorySaver())
print('{"count": %d}' % asyncio.run(app.ainvoke({"count": 0}, options))["count"])
"""

FUNCTION_NODE = {"type": "python-func", "config": {"callable_path": "steps:step"}}
LINE = "x" * 79


def function_loop(total: int, **state: Any) -> dict[str, Any]:
    return {**chain([FUNCTION_NODE]), "state": {"count": 0, **state}, "max_passes": total,
            "edges": [{"from": "s0", "to": "s0", "when": f"state.count < {total}"}]}


def counting(bench: Bench, total: int, *command: str) -> Callable[[], Cost]:
    bench.write("steps.py", STEP_MODULE)

    def run() -> Cost:
        cost = bench.time(*command)
        check(json.loads(bench.read()) == {"count": total}, "the counter")
        return cost
    return run


def against_langgraph(bench: Bench, shape: str, total: int, flow: dict[str, Any]) -> list[Cost]:
    peer = [peer_program("python", "PEERS_BIN"), bench.write("peer.py", LANGGRAPH_PROGRAM)]
    return side_by_side(
        counting(bench, total, WEIR, "run", bench.write("flow.json", flow), "--trust"),
        counting(bench, total, *peer, shape, str(total)), rounds=7 if total <= 1000 else 3)


def bench_function_loop(bench: Bench) -> Iterator[Row]:
    weir, peer = against_langgraph(bench, "loop", 1000, function_loop(1000))
    yield race("`python-func` loop, 1,000 steps", weir, "LangGraph", peer, 5)
    weir, peer = against_langgraph(bench, "loop", 10000, function_loop(10000))
    bench.write("steps.py", STEP_MODULE + NOTE_SIZES)
    bench.run_workflow("flow.json")
    yield race("The same, 10,000 steps; executor and worker together",
               Cost(weir.seconds, peak_mb_in(bench.read("sizes"))), "LangGraph", peer, 4,
               most_mb=40)


def bench_function_chain(bench: Bench) -> Iterator[Row]:
    flow = {**chain([FUNCTION_NODE] * 1000), "state": {"count": 0}}
    weir, peer = against_langgraph(bench, "chain", 1000, flow)
    yield race("Chain of 1,000 function nodes", weir, "LangGraph", peer, 8)


def bench_large_state(bench: Bench) -> Iterator[Row]:
    ballast = [{"id": i, "text": "x" * 80} for i in range(10000)]
    flows = [bench.write("large.json", function_loop(1000, ballast=ballast)),
             bench.write("small.json", function_loop(1000))]
    large, small = side_by_side(
        *(counting(bench, 1000, WEIR, "run", flow, "--trust") for flow in flows), rounds=9)
    yield race("The 1,000-step loop with 1 MB of unchanged state", large, "weir without it", small,
               1 / 1.5)
    sizes_mb = []
    for flow in flows:
        shutil.rmtree(bench.home)
        bench.run_workflow(flow)
        sizes_mb.append(sum(path.stat().st_size for path in bench.home.rglob("*")) / 2**20)
    yield Row("Its store", f"{sizes_mb[0]:.1f} MB", f"weir without it: {sizes_mb[1]:.1f} MB",
              "grows by the changes alone", sizes_mb[0] - sizes_mb[1] < 5)


def shell_contenders(bench: Bench, scripts: list[str], in_order: bool) -> dict[str, list[str]]:
    """The command by which each engine runs these scripts, each in one /bin/sh."""
    flow = chain([{"type": "shell", "config": {"run": run, "shell": "sh"}} for run in scripts])
    bench.write("flow.json", flow if in_order else {"nodes": flow["nodes"]})
    bench.write("build.ninja", "rule step\n  command = $script\n  description = $out\n" + "".join(
        f"build s{i}: step {f's{i - 1}' if i and in_order else ''}\n  script = {script}\n"
        for i, script in enumerate(scripts)))
    tasks: dict[str, Any] = {f"s{i}": {"cmds": [f"/bin/sh -c '{script}'"]}
                             for i, script in enumerate(scripts)}
    tasks["default"] = {"cmds" if in_order else "deps": [{"task": name} for name in tasks]}
    bench.write("Taskfile.yml", {"version": "3", "silent": True, "tasks": tasks})
    return {"weir": [WEIR, "run", "flow.json", "--trust", "--jobs", "2"],
            "ninja": [peer_program("ninja"), "-j2"],
            "go-task": [peer_program("task", "PEERS_BIN"), "--concurrency", "2"]}


def numbered_steps(bench: Bench, total: int, in_order: bool, rounds: int = 9) -> list[Cost]:
    """The costs of weir, ninja and go-task."""
    def contender(command: list[str]) -> Callable[[], Cost]:
        def run() -> Cost:
            bench.write("ran", "")
            cost = bench.time(*command)
            ran = [int(word) for word in bench.read("ran").split()]
            check((ran if in_order else sorted(ran)) == list(range(total)), "each step, once")
            return cost
        return run

    commands = shell_contenders(bench, [f"echo {i} >> ran" for i in range(total)], in_order)
    return side_by_side(*map(contender, commands.values()), rounds=rounds)


def bench_shell_steps(bench: Bench) -> Iterator[Row]:
    for work, in_order in (("1,000 `sh` steps in a chain", True), ("Two at a time", False)):
        weir, ninja, task = numbered_steps(bench, 1000, in_order)
        yield race(work, weir, "ninja", ninja, 0.8)
        yield race(work, weir, "go-task", task, 2)


def bench_one_step(bench: Bench) -> Iterator[Row]:
    weir, _, task = numbered_steps(bench, 1, True, rounds=31)
    yield race("A one-step run", weir, "go-task", task, 3)
    yield within("A one-step run, largest weir process", weir, 0.020, most_mb=15)


def bench_large_output(bench: Bench) -> Iterator[Row]:
    lines = 2_500_000
    commands = shell_contenders(bench, [f"yes {LINE} | head -n {lines}"], True)

    def run(name: str) -> Cost:
        # A virtual machine may give idle memory back to its host, and taking it again costs more
        # than the work. So each is timed in the memory that its own warm-up has just freed.
        bench.time(*commands[name])
        shutil.rmtree(bench.home, ignore_errors=True)
        cost = bench.time(*commands[name])
        with (bench.folder / "out").open() as out:
            check(sum(line.endswith(LINE + "\n") for line in out) == lines, "every line")
        shutil.rmtree(bench.home, ignore_errors=True)
        return cost

    weir, ninja = side_by_side(lambda: run("weir"), lambda: run("ninja"), rounds=11)
    yield race("200 MB of output from one step", weir, "ninja", ninja, 2, most_mb=20)


def bench_python_scripts(bench: Bench) -> Iterator[Row]:
    code = "open('ran', 'a').write('x')\nprint(len(open('ran').read()))\n"
    bench.write("flow.json", chain([{"type": "python", "config": {"code": code}}] * 200))
    bench.write("step.py", code)

    def run(*command: str) -> Cost:
        bench.write("ran", "")
        cost = bench.time(*command)
        check(bench.read().split()[-1] == "200", "each script")
        return cost

    weir, bare = side_by_side(
        lambda: run(WEIR, "run", "flow.json", "--trust"),
        lambda: run("sh", "-c", f"for i in $(seq 200); do {PYTHON} step.py; done"))
    yield race("200 `python` script nodes in a chain", weir, "the bare interpreter", bare, 0.9)


def bench_passthrough_chain(bench: Bench) -> Iterator[Row]:
    bench.write("flow.json", chain([{"type": "passthrough"}] * 1000))
    [weir] = side_by_side(lambda: bench.run_workflow("flow.json", "--input", "through"), rounds=9)
    check(bench.read().strip() == "through", "the message")
    yield within("Chain of 1,000 `passthrough` nodes", weir, 0.150)


def bench_largest_corpus_file(bench: Bench) -> Iterator[Row]:
    corpus = ROOT.parent / "shared/corpus"
    if not corpus.is_dir():
        raise Unavailable("../shared is absent")
    largest = max([*corpus.rglob("*.yaml"), *corpus.rglob("*.json")],
                  key=lambda path: path.stat().st_size)
    bench.env.update(BASE_URL="http://127.0.0.1:9/v1", API_KEY="never-sent")
    [weir] = side_by_side(lambda: bench.time(WEIR, "check", str(largest), "--trust"))
    check(": ok, " in bench.read() + bench.read("err"), "the check")
    yield within(f"`check` of the largest corpus file, `{largest.name}`", weir, 0.020)

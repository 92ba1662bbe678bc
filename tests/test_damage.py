"""Whatever happens to one file of a run, weir says so or copes, and other runs never notice."""

import random

import pytest

from support.executor import kill_executor

FLOW = """
    nodes:
      - {id: large, type: shell, config: {run: "seq 60000"}}
      - {id: rows, type: subgraph, each: "[1, 2]", config: {workflow: {nodes: [
          {id: row, type: passthrough, gate: {when: "input == '1'"}}]}}}
      - {id: count, type: shell, gate: true, config: {run: wc -l}}
    edges: [{from: large, to: count}]
    """
DISPENSABLE = ["run.db-shm", "log", "executor.lock", "executor.fifo", "changes.fifo"]
FILES = DISPENSABLE + ["run.db", "run.db-wal", "payloads/*", "items/*"]


def remove(path):
    path.unlink()


def cut_short(path):
    content = path.read_bytes() if path.is_file() else b""
    remove(path)
    path.write_bytes(content[:len(content) // 2])


def scramble(path):
    size = path.stat().st_size
    remove(path)
    path.write_bytes(random.Random(1).randbytes(size or 100))


@pytest.fixture
def weir(plain_weir):
    return plain_weir


def largest(weir, run, pattern):
    return max((weir.home / "runs" / run).glob(pattern), key=lambda path: path.stat().st_size)


@pytest.mark.parametrize("harm", [remove, cut_short, scramble])
@pytest.mark.parametrize("name", FILES)
def test_one_damaged_file(weir, name, harm):
    damaged = weir.run(FLOW, "-q", exits=3)["id"]
    kill_executor(weir)
    sound = weir.run(FLOW, "-q", exits=3)["id"]
    harm(largest(weir, damaged, name))

    for command in (["status"], ["logs", "rows"], ["items", "rows"], ["why", "count"],
                    ["approve", "count"], ["approve", "rows"]):
        done = weir(command[0], damaged, *command[1:], "--json", exits=None)
        assert done.returncode == 0 or (done.returncode == 2 and done.stderr)
    result = weir("wait", damaged, exits=None)
    if name in DISPENSABLE:
        assert result.stdout == "60000\n"
    elif not name.startswith("run.db"):
        # Outputs carry no checksum, so only their size shows damage.
        assert result.returncode == (0 if (name, harm) == ("payloads/*", scramble) else 1)

    assert sound in [run["id"] for run in weir.json("runs")]
    for prompt in weir.json("inbox"):
        if prompt["run"] == sound:
            weir("approve", sound, "--prompt", prompt["id"])
    assert weir("wait", sound).stdout == "60000\n"


def test_a_run_whose_large_output_was_deleted_can_still_be_reported(weir):
    run = weir.run(FLOW, "-q", exits=3)["id"]
    remove(largest(weir, run, "payloads/*"))
    large = weir.json("status", run)["nodes"]["large"]
    assert large["output"] is None and "No such file" in large["output_error"]

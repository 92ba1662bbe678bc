"""Many runs and many clients at once."""

import json
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.executor import await_file, kill_executor, start_detached
from support.program import wait_until

RUN_COUNT, PASS_COUNT = 50, 2
GATED_LOOP = f"""
    nodes:
      - {{id: a, type: shell, gate: true, config: {{shell: sh, run: echo $WEIR_RUN_ID >> ran}}}}
    edges: [{{from: a, to: a, max: {PASS_COUNT - 1}}}]
    """


@pytest.fixture
def weir(plain_weir):
    return plain_weir


def race(weir, *commands):
    """Runs the commands at once, and gives the exit code and stderr of each."""
    clients = [weir.spawn(*command) for command in commands]
    texts = [client.communicate(timeout=60)[1] for client in clients]
    return [(client.returncode, text) for client, text in zip(clients, texts)]


def contest_every_gate(weir, run):
    for number in range(1, PASS_COUNT + 1):
        assert weir.json("wait", run, exits=3)["prompts"][0]["id"] == f"p{number}"
        approve = ["approve", run, "--prompt", f"p{number}"]
        *deciders, status, inbox = race(weir, approve, approve, ["status", run], ["inbox"])
        winner, loser = sorted(deciders)
        assert winner[0] == 0 and loser[0] == 2 and "already approved" in loser[1], deciders
        assert status[0] == inbox[0] == 0, (status, inbox)
    weir("wait", run)


@pytest.mark.parametrize("has_executors", [True, False])
def test_fifty_runs_with_rival_deciders_lose_no_wake_up_and_meet_no_lock(weir, has_executors):
    weir.write("flow.yaml", GATED_LOOP)
    with ThreadPoolExecutor(RUN_COUNT) as pool:
        runs = list(pool.map(lambda _: weir.json("run", "flow.yaml", "--trust", exits=3)["id"],
                             range(RUN_COUNT)))
        for pid in [] if has_executors else weir.processes():
            os.kill(pid, signal.SIGSTOP)
        for pid in [] if has_executors else weir.processes():
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: has_executors or not weir.processes())
        list(pool.map(lambda run: contest_every_gate(weir, run), runs))
    assert Counter(weir.read("ran").split()) == dict.fromkeys(runs, PASS_COUNT)
    assert {run["status"] for run in weir.json("runs")} == {"succeeded"}


def test_rival_resumes_retry_a_step_once(weir):
    run = start_detached(weir, """
        nodes:
          - id: a
            type: shell
            config: {run: "echo a >> ran; test -e go || { echo > held; sleep 600; }"}
        """)
    await_file(weir, "held")
    kill_executor(weir)
    weir.write("go", "")
    results = race(weir, *[["resume", run, "--retry", "a"]] * 12)
    assert {code for code, _ in results} <= {0, 2}, results
    assert weir.json("wait", run)["status"] == "succeeded"
    assert weir.read("ran").split() == ["a", "a"]


def test_of_rival_starts_overlap_refuse_lets_one_through(weir):
    weir.write("flow.yaml", "overlap: refuse\nnodes: [{id: a, type: passthrough, gate: true}]")
    assert sorted(code for code, _ in race(weir, *[["run", "flow.yaml"]] * 12)) == [2] * 11 + [3]


def test_a_cancel_and_an_approval_at_once_leave_a_true_record(weir):
    weir.write("flow.yaml", GATED_LOOP)
    for _ in range(10):
        weir.write("ran", "")
        run = weir.json("run", "flow.yaml", "--trust", exits=3)["id"]
        (approval, _), _ = race(weir, ["approve", run, "--prompt", "p1"], ["cancel", run])
        report = weir.json("wait", run, exits=4)
        assert (report["decisions"][0]["outcome"] == "approved") == (approval == 0)
        assert approval == 0 or not weir.read("ran")


def test_a_reader_stuck_at_a_pager_does_not_make_the_store_grow(weir):
    run = weir.run("""
        nodes:
          - {id: a, type: literal, each: range(2000) | list, config: {content: "{{ item }}"}}
          - {id: gate, type: passthrough, gate: true}
          - {id: b, type: literal, each: range(5000) | list, config: {content: x}}
          - {id: end, type: passthrough, gate: true}
        edges: [{from: a, to: gate}, {from: gate, to: b}, {from: b, to: end}]
        """, "-q", exits=3)["id"]
    with weir.spawn("items", run, "a", "--json") as reader:
        start = reader.stdout.read(1)
        weir("approve", run)
        weir("wait", run, exits=3)
        assert (weir.home / "runs" / run / "run.db-wal").stat().st_size < 16_000_000
        assert [row["data"] for row in json.loads(start + reader.stdout.read())] == [*range(2000)]


def test_include_never_reaches_into_a_home_that_lies_in_the_project(weir):
    weir.env["WEIR_HOME"] = weir.folder / "state"
    run = weir.run("""
        include: ["**"]
        nodes: [{id: a, type: shell, config: {run: ls $WEIR_WORKSPACE}}]
        """)
    assert run["output"] == "flow.yaml\n"

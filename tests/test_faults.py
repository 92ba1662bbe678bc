"""One fault at a chosen moment, and what the user finds afterwards."""

import os
import re
import signal

import pytest

from support.executor import await_file, kill_executor, parent_of, start_detached
from support.faults import Fault
from support.program import wait_until

GATED = "nodes: [{id: a, type: shell, gate: true, config: {run: echo a >> ran; echo done}}]"
QUICK = "nodes: [{id: a, type: literal, config: {content: done}}]"
HOLD = "test -e go || { echo > held; sleep 600; }"
LARGE = """
    nodes:
      - {id: a, type: shell, retry: {attempts: 3}, config: {run: echo a >> ran; seq 100000}}
      - {id: b, type: shell, config: {run: wc -l}}
      - {id: undo, type: shell, config: {run: echo undo >> ran}}
    edges: [{from: a, to: b}, {from: a, to: undo, on: failure}]
    """


@pytest.fixture
def weir(plain_weir):
    return plain_weir


def settle(weir):
    wait_until(lambda: not weir.processes())


def interrupt(weir, flow, *args):
    run = start_detached(weir, flow, *args)
    await_file(weir, "held")
    kill_executor(weir)
    return run


def place_of(calls, pattern, after=-1):
    """The place of the first call that matches; the test fails if there is none."""
    places = [place for place, call in enumerate(calls)
              if place > after and re.search(pattern, call)]
    assert places, f"no {pattern} after call {after} in\n" + "\n".join(calls)
    return places[0]


def test_a_decision_is_synced_before_it_is_acknowledged_or_acted_on(weir, faults):
    trace = faults.trace()
    run = weir.run(GATED, exits=3)["id"]
    weir("approve", run)
    calls = trace()
    written = max(place for place, call in enumerate(calls) if re.match("client write.*-wal", call))
    for synced in ("-wal$", r"run\.db$", "/runs$", "/weir-home$"):
        place_of(calls, f"client sync .*{synced}", after=written)
    weir("wait", run)
    calls = trace()
    assert place_of(calls, "executor sync.*-wal", after=written) < place_of(calls, "spawned .*bash")


def test_a_gate_that_times_out_is_synced_before_its_rejection_is_acted_on(weir, faults):
    trace = faults.trace()
    run = start_detached(weir, """
        nodes:
          - {id: a, type: passthrough, gate: {timeout: 200ms}}
          - {id: b, type: shell, config: {run: "true"}}
        edges: [{from: a, to: b, on: rejected}]
        """)
    weir("wait", run, "--through-prompts", exits=4)
    calls = trace()
    spawned = place_of(calls, "spawned .*bash")
    assert [call for call in calls[:spawned] if "-wal" in call][-1].startswith("executor sync")


def test_a_large_output_is_on_the_disk_before_the_row_that_names_it(weir, faults):
    trace = faults.trace()
    weir.run(LARGE)
    calls = trace()
    begun = place_of(calls, "write .*/payloads/")
    for synced in ("/payloads/.", "/payloads$"):
        assert place_of(calls, f"sync .*{synced}", begun) < place_of(calls, "write.*-wal", begun)


def test_a_decision_whose_sync_fails_is_said_to_stand(weir, faults):
    run = weir.run(GATED, exits=3)["id"]
    faults.arm(Fault.FAIL, only="client sync")
    assert "recorded and stands" in weir("approve", run, exits=2).stderr
    assert weir("wait", run).stdout == "done\n"


def test_a_decision_whose_write_fails_leaves_the_gate_shut(weir, faults):
    run = weir.run(GATED, exits=3)["id"]
    faults.arm(Fault.FAIL, only=f"client write {weir.home}/runs/{run}/run.db-wal")
    assert "I/O error" in weir("approve", run, exits=2).stderr
    assert weir.json("wait", run, exits=3)["prompts"][0]["node"] == "a"


def test_a_client_that_dies_after_its_commit_loses_no_wake_up(weir, faults):
    run = weir.run(GATED, exits=3)["id"]
    faults.arm(Fault.KILL, only="client unlock")
    weir("approve", run, exits=-9)
    await_file(weir, "ran")


def test_the_list_learns_of_a_decision_that_started_no_executor(weir, faults):
    run = weir.run(GATED, exits=3)["id"]
    kill_executor(weir)
    assert weir.json("runs")[0]["status"] == "waiting"
    faults.arm(Fault.KILL, only="client sync")
    weir("approve", run, exits=-9)
    assert weir.json("runs")[0]["status"] == "interrupted"
    assert weir("resume", run).stdout == "done\n"


@pytest.mark.parametrize("fault", [Fault.FAIL, Fault.FILL_DISK])
@pytest.mark.parametrize("place", ["/payloads/", "-state.json", "/code_workspace"])
def test_a_failing_disk_is_not_taken_for_a_failing_step(weir, faults, fault, place):
    faults.arm(fault, only=place)
    run = weir.run(LARGE, exits=5)
    assert run["nodes"]["a"]["status"] == "unknown"
    assert not list(weir.home.glob("runs/*/payloads/*"))
    faults.disarm()
    assert weir("resume", run["id"], "--retry", "a").stdout == "100000\n"
    assert weir.read("ran").split() == ["a"] * (1 + (place == "/payloads/"))


def test_on_a_full_disk_runs_can_be_read_and_pruned_and_none_is_lost(weir, faults):
    weir.env["WEIR_HOME"] = weir.home = weir.root / "home 100%?#"
    ended = weir.run(QUICK)["id"]
    settle(weir)
    waiting = weir.run(GATED, exits=3)["id"]
    kill_executor(weir)
    faults.arm(Fault.FILL_DISK, only="/payloads")
    stopped = start_detached(weir, LARGE)
    settle(weir)
    (weir.home / "index").unlink()

    assert "disk that holds the run is full" in weir("wait", stopped, exits=5).stderr
    assert [run["status"] for run in weir.json("runs")] == ["interrupted", "waiting", "succeeded"]
    assert weir("wait", ended).stdout == "done"
    for args in (["approve", waiting], ["run", "flow.yaml", "--trust"]):
        assert "No space left on device" in weir(*args, exits=2).stderr
    weir("prune", "--all", "--damaged")
    assert {folder.name for folder in weir.home.glob("runs/*")} == {stopped, waiting}

    faults.disarm()
    weir("approve", waiting)
    assert weir("wait", waiting).stdout == "done\n"


def test_a_log_that_cannot_be_written_stops_nothing_and_shows_its_gap(weir, faults):
    faults.arm(Fault.FAIL, at=2, only="/log")
    run = weir.run("""
        nodes:
          - {id: a, type: shell, config: {run: echo one}}
          - {id: b, type: shell, config: {run: cat; echo two}}
        edges: [{from: a, to: b}]
        """)
    assert run["output"] == "one\ntwo\n"
    assert "some of the log was lost here: Input/output error" in weir("logs", run["id"]).stdout


@pytest.mark.parametrize("at", [1, 2, 3, 4])
def test_trust_that_cannot_be_stored_is_not_granted(weir, faults, at):
    weir.write("flow.yaml", GATED)
    faults.arm(Fault.FAIL, at=at, only="/trust/")
    assert "Input/output error" in weir("trust", "flow.yaml", exits=2).stderr
    assert "trust" in weir("run", "flow.yaml", exits=2).stderr


def test_a_step_never_reads_its_input_as_empty_because_weir_died(weir, faults):
    trace = faults.trace()
    weir.run("nodes: [{id: a, type: shell, config: {run: cat}}]", "--input", "given")
    calls = trace()
    assert place_of(calls, "executor write pipe") < place_of(calls, "spawned .*bash")


@pytest.mark.parametrize("code", [0, 1])
def test_resume_only_finishes_a_run_that_died_after_its_verdict(weir, code):
    run = start_detached(weir, f"""
        nodes:
          - id: a
            type: shell
            config:
              run: |
                mkfifo ready
                (trap 'echo >held' TERM; echo >ready; while :; do sleep 1 || :; done) &>/dev/null &
                read < ready; echo a >> ran; exit {code}
        """)
    await_file(weir, "held")
    kill_executor(weir)
    weir("resume", run, exits=code)
    assert weir.read("ran") == "a\n"


def test_cancelling_an_interrupted_run_starts_nothing_that_was_queued(weir, faults):
    trace = faults.trace()
    run = interrupt(weir, f"""
        nodes:
          - {{id: a, type: shell, config: {{run: '{HOLD}'}}}}
          - {{id: b, type: shell, config: {{run: echo b, shell: sh}}}}
        """, "--jobs", 1)
    assert weir.json("cancel", run)["status"] == "cancelled"
    assert not [call for call in trace() if re.search("spawned .*/(da)?sh$", call)]


@pytest.mark.parametrize("command", [["cancel"], ["resume", "--retry", "a"]])
def test_a_cancel_that_was_cut_short_still_runs_the_finally_nodes(weir, command):
    run = start_detached(weir, """
        finally: [tidy]
        nodes:
          - id: a
            type: shell
            config: {run: "trap 'echo > held' TERM; echo a >> ran; while :; do sleep 1 || :; done"}
          - {id: tidy, type: shell, config: {run: echo tidy >> ran}}
        """)
    await_file(weir, "ran")
    with weir.spawn("cancel", run) as cancel:
        await_file(weir, "held")
        cancel.kill()
    kill_executor(weir)
    weir(command[0], run, *command[1:], exits=4 if command[0] == "resume" else 0)
    assert weir.json("status", run)["status"] == "cancelled"
    assert weir.read("ran").split() == ["a", "tidy"]


@pytest.mark.parametrize("command, ran", [(["resume", "--skip", "a"], "a b"), (["cancel"], "a")])
def test_a_resume_that_died_unread_gives_way_to_the_next_command(weir, faults, command, ran):
    run = interrupt(weir, f"""
        nodes:
          - {{id: a, type: shell, config: {{run: 'echo a >> ran; {HOLD}'}}}}
          - {{id: b, type: shell, config: {{run: echo b >> ran}}}}
        edges: [{{from: a, to: b}}]
        """)
    weir.write("go", "")
    faults.arm(Fault.KILL, only="client sync")
    weir("resume", run, "--retry", "a", exits=-9)
    weir(command[0], run, *command[1:])
    assert weir.read("ran").split() == ran.split()


def test_a_pause_outlives_its_executor(weir):
    run = start_detached(weir, f"""
        nodes:
          - {{id: a, type: shell, config: {{run: '{HOLD}'}}}}
          - {{id: b, type: shell, gate: true, config: {{run: echo b}}}}
        """)
    await_file(weir, "held")
    weir("pause", run)
    kill_executor(weir)
    weir("approve", run)
    paused = weir.json("wait", run, exits=5)
    assert (paused["status"], paused["nodes"]["b"]["visits"]) == ("paused", 0)
    assert weir("resume", run, "--skip", "a").stdout == "b\n"


def test_a_fan_out_of_prompts_is_still_waiting_without_its_executor(weir):
    run = weir.run("""
        nodes:
          - id: many
            type: subgraph
            each: "[1, 2]"
            parallel: 2
            config: {workflow: {nodes: [{id: a, type: passthrough, gate: true}]}}
          - {id: ask, type: human, each: "[1]", config: {description: "Well?"}}
        """, exits=3)["id"]
    kill_executor(weir)
    nodes = weir.json("wait", run, exits=3)["nodes"]
    assert [node["status"] for node in nodes.values()] == ["waiting", "waiting"]


def test_a_gate_whose_time_ran_out_without_an_executor_cannot_be_approved(weir):
    run = start_detached(weir, "nodes: [{id: a, type: passthrough, gate: {timeout: 1s}}]")
    kill_executor(weir)
    wait_until(lambda: weir.json("status", run)["status"] == "interrupted")
    assert weir.json("runs")[0]["status"] == "interrupted"
    assert "timed out" in weir("approve", run, exits=2).stderr
    weir("wait", run, exits=4)


def test_telling_every_weir_process_to_stop_leaves_no_step(weir):
    start_detached(weir, f"nodes: [{{id: a, type: shell, config: {{run: '{HOLD}'}}}}]")
    await_file(weir, "held")
    for pid in sorted(weir.processes(), key=lambda pid: parent_of(pid) not in weir.processes()):
        os.kill(pid, signal.SIGTERM)
    wait_until(lambda: not weir.steps())


def test_a_live_run_refuses_to_retry_what_was_never_lost(weir):
    run = weir.run(GATED, exits=3)["id"]
    assert "a was not caught in flight" in weir("resume", run, "--retry", "a", exits=2).stderr


def test_a_decision_is_refused_once_a_cancel_is_stored(weir, faults):
    run = weir.run(GATED, exits=3)["id"]
    kill_executor(weir)
    faults.arm(Fault.KILL, only="client sync")
    weir("cancel", run, exits=-9)
    assert "being cancelled" in weir("approve", run, exits=2).stderr
    assert weir.json("cancel", run)["decisions"][0]["outcome"] == "withdrawn"


def test_a_cancel_that_its_executor_does_not_live_to_finish_is_no_success(weir):
    run = weir.run("""
        finally: [tidy]
        nodes:
          - {id: a, type: passthrough, gate: true}
          - {id: tidy, type: shell, config: {run: sleep 0.2; kill -9 $PPID}}
        """, exits=3)["id"]
    assert "cancel it again" in weir("cancel", run, exits=2).stderr
    assert weir.json("cancel", run)["status"] == "cancelled"


def test_on_a_full_disk_cancel_still_ends_the_steps(weir, faults):
    run = start_detached(weir, f"nodes: [{{id: a, type: shell, config: {{run: '{HOLD}'}}}}]")
    await_file(weir, "held")
    faults.arm(Fault.FILL_DISK, only="client write")
    assert "interrupted instead" in weir("cancel", run, exits=2).stderr
    wait_until(lambda: not weir.steps())
    faults.disarm()
    assert weir.json("cancel", run)["status"] == "cancelled"

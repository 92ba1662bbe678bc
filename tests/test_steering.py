"""Deciding prompts, and pausing, resuming, rerunning and explaining runs."""

import os
import signal
import sqlite3

from support.executor import start_detached
from support.flows import statuses
from support.program import process_is_alive, wait_until

GATED = """
    nodes:
      - {id: deploy, type: shell, gate: {message: "Ship it?"}, config: {run: echo x >>deployed}}
"""
TWO_GATES = """
    nodes:
      - {id: left, type: literal, gate: true, config: {content: l}}
      - {id: right, type: literal, gate: true, config: {content: r}}
"""
SLOW = """
    nodes:
      - {id: first, type: shell, config: {run: echo x >>firsts}}
      - id: slow
        type: shell
        config: {run: "echo $$ >pid; until [ -e go ]; do sleep 0.02; done"}
      - {id: last, type: shell, config: {run: echo end}}
    edges: [{from: first, to: slow}, {from: slow, to: last}]
"""
MENDABLE = """
    inputs: {word: {type: string}}
    nodes:
      - {id: build, type: shell, config: {run: "echo x >>builds; echo $INPUT_WORD"}}
      - {id: test, type: shell, config: {run: "cat fixed -"}}
      - {id: ship, type: shell, config: {run: cat}}
    edges: [{from: build, to: test}, {from: test, to: ship}]
"""


def start_slow(weir):
    """The run's id and its slow step's pid, once that is running."""
    run = start_detached(weir, SLOW)
    pid = weir.folder / "pid"
    return run, int(wait_until(lambda: pid.exists() and pid.read_text()))


def signal_executor(weir, run, number):
    """The executor is the one that holds the run's lock file open."""
    lock = weir.home / "runs" / run / "executor.lock"
    for pid in weir.processes():
        folder = f"/proc/{pid}/fd"
        if str(lock) in (os.path.realpath(f"{folder}/{fd}") for fd in os.listdir(folder)):
            os.kill(pid, number)
            return pid
    raise AssertionError("no executor")


def kill_executor(weir, run):
    pid = signal_executor(weir, run, signal.SIGKILL)
    wait_until(lambda: not process_is_alive(pid))


def test_a_gate_holds_until_approved_and_records_who(weir):
    run = weir.run(GATED, exits=3)
    assert run["prompts"] == [{"id": "p1", "node": "deploy", "kind": "gate", "text": "Ship it?"}]
    assert [(e["run"], e["id"], e["node"]) for e in weir.json("inbox")] == [
        (run["id"], "p1", "deploy")]
    assert "echo x >>deployed" in weir("status", "last").stdout
    assert run["id"] in weir("approve", "last", exits=2).stderr
    assert "approve or reject" in weir("answer", run["id"], "yes", exits=2).stderr
    assert not (weir.folder / "deployed").exists()

    assert "approved by ada" in weir("approve", run["id"], "-m", "fine", env={"USER": "ada"}).stdout
    [decision] = weir.json("wait", run["id"])["decisions"]
    assert (decision["outcome"], decision["note"]) == ("approved", "fine")
    assert "already approved by ada" in weir("reject", run["id"], exits=2).stderr
    assert weir.read("deployed") == "x\n" and weir.json("inbox") == []


def test_one_of_two_gates_is_released_alone(weir):
    run = weir.run(TWO_GATES, exits=3)["id"]
    assert "p1 (left), p2 (right)" in weir("approve", run, exits=2).stderr
    assert 'did you mean "right"' in weir("approve", run, "rigth", exits=2).stderr
    assert "belongs to left" in weir("approve", run, "right", "--prompt", "p1", exits=2).stderr
    weir("approve", run, "right")
    assert statuses(weir.json("wait", run, exits=3)) == {"left": "waiting", "right": "succeeded"}
    assert "already" in weir("approve", run, "--prompt", "p2", exits=2).stderr
    weir("reject", run)
    assert statuses(weir.json("wait", run, exits=4)) == {"left": "rejected", "right": "succeeded"}


def test_of_people_deciding_at_once_one_wins_and_the_rest_learn_who(weir):
    run = weir.run(GATED, exits=3)["id"]
    people = {f"user{n}": weir.spawn(command, run, env={"USER": f"user{n}"})
              for n, command in enumerate(["reject", "approve"] * 3)}
    errors = {name: process.communicate()[1] for name, process in people.items()}
    [winner] = [name for name, process in people.items() if process.returncode == 0]
    assert all(f"by {winner}" in errors[name] for name in people if name != winner)
    approved = int(winner[-1]) % 2
    weir("wait", run, exits=0 if approved else 4)
    assert (weir.folder / "deployed").exists() == approved


def test_an_answer_must_be_one_of_the_options(weir):
    run = weir.run("""
        nodes: [{id: ask, type: human, config: {description: Which, options: [Red, Blue]}}]
    """, exits=3)
    assert run["prompts"][0]["kind"] == "question" and statuses(run) == {"ask": "waiting"}
    assert "Red, Blue" in weir("answer", run["id"], "green", exits=2).stderr
    assert "answer it" in weir("approve", run["id"], exits=2).stderr
    weir("answer", run["id"], "ask", "blue")
    assert weir("wait", run["id"]).stdout == "Blue"


def test_a_gate_in_a_subgraph_goes_by_its_path(weir):
    weir.write("inner.yaml", GATED)
    run = weir.run("nodes: [{id: sub, type: subgraph, config: {path: inner.yaml}}]", exits=3)
    assert run["prompts"][0]["node"] == "sub/deploy" and statuses(run) == {"sub": "waiting"}
    assert "waiting for a person" in weir("why", run["id"], "sub/deploy").stdout
    weir("approve", run["id"], "sub/deploy")
    weir("wait", run["id"])


def test_a_step_cannot_decide_for_its_own_run(weir):
    run = weir.run(GATED + """\
      - {id: sly, type: shell, config: {run: 'weir approve "$WEIR_RUN_ID" deploy'}}
    """, exits=3)
    assert statuses(run) == {"deploy": "waiting", "sly": "failed"}
    assert "its own run" in weir("logs", run["id"]).stdout


def test_the_on_prompt_command_runs_and_may_decide(weir):
    settings = weir.folder / "xdg/weir/config.yaml"
    weir.write(settings, """on_prompt: 'weir approve "$WEIR_RUN_ID" -m "$WEIR_PROMPT_TEXT"'""")
    run = weir.run(GATED, "--detach", env={"XDG_CONFIG_HOME": weir.folder / "xdg"})["id"]
    assert weir.json("wait", run, "--through-prompts")["decisions"][0]["note"] == "Ship it?"


def test_a_gate_that_timed_out_cannot_be_approved(weir):
    run = start_detached(weir, GATED.replace('message: "Ship it?"', "timeout: 50ms"))
    weir("wait", run, "--through-prompts", exits=4)
    assert "timed out" in weir("approve", run, exits=2).stderr


def test_a_decision_survives_an_executor_that_never_read_it(weir):
    run = weir.run(GATED, exits=3)["id"]
    signal_executor(weir, run, signal.SIGSTOP)
    weir("approve", run)
    kill_executor(weir, run)
    assert weir.json("status", run)["status"] == "interrupted" and weir.json("inbox") == []
    weir("resume", run)
    assert weir.read("deployed") == "x\n"


def test_a_waiting_run_needs_no_executor_but_does_need_its_variables(weir):
    run = weir.run(GATED, exits=3, env={"TARGET": "staging"})["id"]
    kill_executor(weir, run)
    assert weir.json("runs")[0]["status"] == "waiting" and len(weir.json("inbox")) == 1
    env = {"TARGET": "production"}
    assert "interrupted" in weir("approve", run, env=env).stderr
    assert "TARGET" in weir("resume", run, env=env, exits=2).stderr
    assert not (weir.folder / "deployed").exists()
    weir("resume", run, "--accept-changes", env=env)
    assert weir.read("deployed") == "x\n"


def test_a_dead_executor_is_noticed_and_its_step_is_unknown(weir):
    run, step = start_slow(weir)
    waiter = weir.spawn("wait", run)
    kill_executor(weir, run)
    assert waiter.wait() == 5
    wait_until(lambda: not process_is_alive(step))
    assert weir.json("runs")[0]["status"] == "interrupted"
    assert statuses(weir.json("status", run)) == {
        "first": "succeeded", "slow": "unknown", "last": "pending"}
    assert "--retry slow or --skip slow" in weir("resume", run, exits=2).stderr
    weir.write("go", "")
    assert weir("resume", run, "--retry", "slow").stdout == "end\n"
    assert weir.read("firsts") == "x\n"


def test_after_a_reboot_resume_says_what_may_be_missing(weir):
    run, _ = start_slow(weir)
    kill_executor(weir, run)
    database = sqlite3.connect(weir.home / "runs" / run / "run.db", isolation_level=None)
    database.execute("UPDATE documents SET value = json_set(value, '$.boot', 'earlier') "
                     "WHERE name = 'settings'")
    database.close()
    assert "last moments" in weir("resume", run, "--skip", "slow", exits=2).stderr
    done = weir.json("resume", run, "--skip", "slow", "--accept-changes")
    assert done["nodes"]["slow"]["status"] == "skipped"


def test_cancel_returns_once_nothing_is_left(weir):
    run, step = start_slow(weir)
    assert weir.json("cancel", run)["status"] == "cancelled"
    assert not process_is_alive(step)
    weir("wait", run, exits=4)
    for command in ("cancel", "pause", "resume"):
        assert "already ended" in weir(command, run, exits=2).stderr


def test_a_run_is_not_waiting_between_its_last_decision_and_its_end(weir):
    for _ in range(3):
        assert weir.json("cancel", weir.run(GATED, exits=3)["id"])["status"] == "cancelled"


def test_pause_lets_running_work_finish(weir):
    run, _ = start_slow(weir)
    weir("pause", run)
    weir.write("go", "")
    assert statuses(weir.json("wait", run, exits=5)) == {
        "first": "succeeded", "slow": "succeeded", "last": "pending"}
    assert "paused" in weir("why", run, "last").stdout
    assert weir("resume", run).stdout == "end\n"


def test_resume_tries_the_failed_visit_again(weir):
    run = weir.run(MENDABLE, "-i", "word=hi", exits=1)["id"]
    assert "depends on test, which failed" in weir("why", run, "ship").stdout
    weir.write("fixed", "")
    done = weir.json("resume", run)
    assert set(statuses(done).values()) == {"succeeded"} and done["error"] is None
    assert done["output"] == "hi\n" and weir.read("builds") == "x\n"


def test_rerun_takes_the_edited_file_with_the_earlier_inputs_and_trust(weir):
    run = weir.run(MENDABLE, "-i", "word=hi", exits=1)["id"]
    weir.write("flow.yaml", MENDABLE.replace("cat fixed -", "tr a-z A-Z"))
    assert 'did you mean "test"' in weir("rerun", run, "--from", "tset", exits=2).stderr
    for how in (["--from", "test"], ["--failed"]):
        again = weir.json("rerun", run, *how)
        assert again["id"] != run and again["output"] == "HI\n"
        assert again["nodes"]["build"]["reused"]
    assert weir.read("builds") == "x\n"


def test_rerun_gives_no_trust_that_the_earlier_run_never_had(weir):
    weir("run", weir.write("flow.yaml", "nodes: [{id: a, type: literal, config: {content: x}}]"))
    weir.write("flow.yaml", "nodes: [{id: a, type: shell, config: {run: touch ran}}]")
    assert "not trusted" in weir("rerun", "last", "--from", "a", exits=2).stderr


def test_why_gives_the_operands_of_each_condition(weir):
    weir.run("""
        inputs: {dry: {type: boolean, default: false}}
        nodes:
          - {id: size, type: literal, config: {content: '{"mb": 142}'}}
          - {id: deploy, type: passthrough}
          - {id: shrink, type: passthrough}
        edges:
          - {from: size, to: deploy, when: not inputs.dry and data.mb < 100}
          - {from: size, to: shrink, when: else}
    """)
    assert weir("why", "last", "deploy").stdout == (
        "deploy was skipped because no edge into it fired.\n"
        "  size -> deploy: did not fire, as `not inputs.dry and data.mb < 100` was false\n"
        "      inputs.dry = false\n"
        "      data.mb = 142\n")
    assert "ran because the edge from size fired" in weir.json("why", "last", "shrink")["why"]


def test_why_says_what_went_wrong_upstream(weir):
    weir.run("""
        nodes: [{id: a, type: literal, config: {content: "{}"}}, {id: b, type: passthrough}]
        edges: [{from: a, to: b, when: data.mb < 100}]
    """, exits=1)
    assert "data.mb is missing" in weir("why", "last", "b").stdout


def test_items_gives_each_item_whole_and_without_secrets(weir):
    row = {"text": "x" * 500}
    weir.run(f"nodes: [{{id: a, type: passthrough, each: [{row}, '${{MY_TOKEN}}!']}}]",
             env={"MY_TOKEN": "hidden-value"})
    assert [row["item"] for row in weir.json("items", "last", "a")] == [row, "***!"]


def test_items_lists_the_rows_of_a_fan_out(weir):
    run = weir.run("""
        nodes:
          - id: half
            type: shell
            each: "[2, 3, 4]"
            max_failures: 5
            config: {run: "test $((ITEM % 2)) = 0; echo $((ITEM / 2))"}
          - {id: plain, type: literal, config: {content: x}}
    """)
    assert run["nodes"]["half"]["items"] == {"total": 3, "succeeded": 2, "failed": 1}
    rows = weir.json("items", "last", "half")
    assert [(row["item"], row["status"], row["data"]) for row in rows] == [
        (2, "succeeded", 1), (3, "failed", None), (4, "succeeded", 2)]
    assert [row["index"] for row in weir.json("items", "last", "half", "--failed")] == [1]
    assert len(weir("items", "last", "half").stdout.splitlines()) == 4
    assert weir("logs", "last", "half").stdout == "half[0] | 1\nhalf[2] | 2\n"
    assert "not a fan-out" in weir("items", "last", "plain", exits=2).stderr

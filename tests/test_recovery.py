"""Going on after an executor has died, and running again what failed."""

import re
import sqlite3

from support.executor import await_file, kill_executor, run_folder, start_detached
from support.flows import agent, flow
from support.mock_model import MockModel

CHAIN = """
    nodes:
      - {id: a, type: shell, config: {run: echo a >> ran; echo from a}}
      - id: b
        type: shell
        config: {run: 'echo b >> ran; test -e go || { echo > held; sleep 600; }; cat'}
      - {id: c, type: shell, config: {run: echo c >> ran; cat}}
    edges: [{from: a, to: b}, {from: b, to: c}]
    """
GATED = """
    nodes: [{id: a, type: shell, gate: true, config: {run: 'echo "$TARGET,$LATER"'}}]
    """


def interrupt(weir, text):
    run = start_detached(weir, text)
    await_file(weir, "held")
    kill_executor(weir)
    weir.write("go", "")
    return run


def test_a_visit_caught_in_flight_runs_again_only_when_told(weir):
    run = interrupt(weir, CHAIN)
    assert weir.json("wait", run, exits=5)["nodes"]["b"]["status"] == "unknown"
    weir("resume", run, exits=2)
    assert weir("resume", run, "--retry", "b").stdout == "from a\n"
    assert weir.read("ran").split() == ["a", "b", "b", "c"]


def test_a_visit_caught_in_flight_can_be_skipped(weir):
    weir("resume", interrupt(weir, CHAIN), "--skip", "b")
    assert weir.read("ran").split() == ["a", "b", "c"]


def test_a_fan_out_goes_on_from_its_own_copy_of_the_items(weir):
    weir.write("rows.jsonl", "1\n2\n3\n4\n")
    run = interrupt(weir, """
        nodes:
          - id: a
            type: shell
            each: {file: rows.jsonl}
            config:
              run: echo $ITEM >> ran; test $ITEM != 3 -o -e go || { echo > held; sleep 600; }; cat
        """)
    assert [item["status"] for item in weir.json("items", run, "a", "--failed")] == ["unknown"]
    weir.write("rows.jsonl", "9\n")
    assert weir.json("resume", run, "--retry", "a")["nodes"]["a"]["data"] == [1, 2, 3, 4]
    assert weir.read("ran").split() == ["1", "2", "3", "3", "4"]


def test_a_new_executor_passes_on_only_the_first_ones_variables(weir):
    run = weir.run(GATED, env={"TARGET": "staging", "TERM": "xterm"}, exits=3)["id"]
    kill_executor(weir)
    weir("approve", run, env={"TARGET": "staging", "LATER": "x", "PATH": "/nowhere"})
    assert weir("wait", run).stdout == "staging,\n"


def test_a_changed_variable_holds_the_run_until_it_is_accepted(weir):
    run = weir.run(GATED, env={"TARGET": "staging"}, exits=3)["id"]
    kill_executor(weir)
    weir.env["TARGET"] = "production"
    weir("approve", run, exits=None)
    assert weir.json("wait", run, exits=5)["nodes"]["a"]["visits"] == 0
    assert "TARGET has changed" in weir("resume", run, exits=2).stderr
    assert "TARGET is no longer set" in weir("resume", run, env={"TARGET": None}, exits=2).stderr
    assert weir("resume", run, "--accept-changes").stdout == "production,\n"


def test_after_a_reboot_resume_asks(weir):
    run = interrupt(weir, CHAIN)
    database = sqlite3.connect(next(run_folder(weir, {"id": run}).glob("*.db")))
    with database:
        database.execute("UPDATE documents SET value = json_set(value, '$.boot', 'earlier')"
                         " WHERE name = 'settings'")
    database.close()
    assert "last moments" in weir("resume", run, "--retry", "b", exits=2).stderr
    weir("resume", run, "--retry", "b", "--accept-changes")


def test_rerun_keeps_upstream_results_the_workspace_and_the_input(weir):
    weir.write("rules.txt", "old")
    text = """
        include: [rules.txt]
        nodes:
          - {id: a, type: shell, config: {run: 'echo a | tee -a ran; cat >$WEIR_WORKSPACE/made'}}
          - {id: b, type: shell, config: {run: exit 1}}
        edges: [{from: a, to: b}]
        """
    run = weir.run(text, "--input", "given ", exits=1)["id"]
    weir.write("rules.txt", "new")
    weir.write("flow.yaml", text.replace("exit 1", "cd $WEIR_WORKSPACE; cat - made rules.txt"))
    assert weir("rerun", run, "--from", "b", "--trust").stdout == "a\ngiven new"
    assert weir.read("ran") == "a\n"
    assert weir("rerun", run, "--from", "a", "--trust").stdout == "a\ngiven new"


def test_rerun_failed_reuses_unchanged_items_wherever_they_moved(weir):
    weir.write("rows.jsonl", "1\n2\n3\n")
    run = weir.run("""
        nodes:
          - id: a
            type: shell
            each: {file: rows.jsonl}
            parallel: 3
            config: {run: 'echo $ITEM >> ran; test $ITEM != 2 -o -e go; cat'}
        """, exits=1)["id"]
    weir.write("go", "")
    weir.write("rows.jsonl", "0\n1\n2\n3\n")
    assert weir.json("rerun", run, "--failed", "--trust")["nodes"]["a"]["data"] == [0, 1, 2, 3]
    assert sorted(weir.read("ran").split()) == ["0", "1", "2", "2", "3"]


def test_overlap_refuses_a_second_live_run(weir):
    text = "overlap: refuse\nnodes: [{id: a, type: passthrough, gate: true}]"
    first = weir.run(text, exits=3)["id"]
    assert first in weir("run", "flow.yaml", exits=2).stderr
    weir("cancel", first)
    weir("run", "flow.yaml", exits=3)


def test_on_prompt_is_told_of_a_prompt_and_may_answer_it(weir):
    weir.write("../user/.config/weir/config.yaml", """
        on_prompt: echo "$WEIR_NODE $WEIR_PROMPT_TEXT" > told; weir approve "$WEIR_RUN_ID"
        """)
    start_detached(weir, """
        nodes: [{id: a, type: shell, gate: "Go $(now)?", config: {run: echo > ran}}]
        """)
    await_file(weir, "ran")
    assert weir.read("told") == "a Go $(now)?\n"


def test_a_gate_names_the_files_that_have_changed_since_the_start(weir):
    weir.write("deploy", "#!/bin/sh\necho old\n", executable=True)
    run = weir.run("""
        include: [deploy]
        nodes:
          - {id: a, type: passthrough, gate: true}
          - {id: b, type: shell, gate: true, config: {run: ./deploy}}
        edges: [{from: a, to: b}]
        """, exits=3)["id"]
    assert "hanged" not in weir("wait", run, exits=3).stderr
    weir.write("deploy", "#!/bin/sh\necho new\n")
    assert re.search("hanged.*deploy", weir("wait", run, exits=3).stderr)
    weir("approve", run)
    assert re.search("hanged.*deploy", weir("wait", run, exits=3).stderr)


def test_a_change_in_the_env_file_holds_the_run_too(weir):
    weir.write(".env", "TARGET=staging\n")
    run = weir.run(GATED, exits=3)["id"]
    kill_executor(weir)
    weir.write(".env", "TARGET=production\n")
    weir("approve", run)
    assert "TARGET has changed" in weir("resume", run, exits=2).stderr
    weir.write(".env", "TARGET=staging\nLATER=x\n")
    assert "LATER is new" in weir("resume", run, exits=2).stderr
    weir.write(".env", "TARGET=staging\n")
    assert weir("resume", run).stdout == "staging,\n"


def test_so_does_one_in_the_env_file_of_a_subgraph(weir):
    weir.write("inner/flow.yaml", GATED)
    weir.write("inner/.env", "TARGET=staging\n")
    run = weir.run("nodes: [{id: s, type: subgraph, config: {path: inner/flow.yaml}}]", exits=3)
    kill_executor(weir)
    weir.write("inner/.env", "TARGET=production\n")
    weir("approve", run["id"])
    assert re.search("TARGET in .*inner/.env has changed", weir("resume", "last", exits=2).stderr)
    assert weir("resume", "last", "--accept-changes").stdout == "production,\n"


def test_resume_refuses_once_a_rollback_has_run(weir):
    run = weir.run("""
        nodes:
          - {id: a, type: shell, config: {run: echo a >> ran; exit 1}}
          - {id: undo, type: shell, config: {run: echo undo >> ran}}
        edges: [{from: a, to: undo, on: failure}]
        """, exits=1)["id"]
    assert "rerun" in weir("resume", run, exits=2).stderr
    assert weir.read("ran").split() == ["a", "undo"]


def test_neither_skip_nor_rerun_passes_a_gate(weir):
    run = weir.run(GATED, exits=3)["id"]
    weir("resume", run, "--skip", "a", exits=2)
    weir("approve", run)
    weir("wait", run)
    assert weir.json("rerun", run, "--from", "a", "--trust", exits=3)["nodes"]["a"]["visits"] == 0


def test_the_question_of_an_interrupted_agent_takes_no_answer_and_is_asked_again(weir):
    with MockModel() as model:
        run = weir.run(flow(agent(model, tools=["call_user"])),
                       "--input", 'CALL call_user {"instruction": "Colour?"}', exits=3)["id"]
        kill_executor(weir)
        assert weir.json("runs")[0]["status"] == weir.json("status", run)["status"] == "interrupted"
        assert weir.json("inbox") == weir.json("status", run)["prompts"] == []
        assert "interrupted" in weir("answer", run, "--prompt", "p1", "Red", exits=2).stderr
        weir("resume", run, "--retry", "ask", exits=3)
        weir("answer", run, "Blue")
        assert "tool:Blue" in weir("wait", run).stdout

"""Shell nodes, and what every process is given."""

import json

import pytest


def one_node(config, rest=""):
    return f"nodes: [{{id: a, type: shell, config: {json.dumps(config)}}}]\n{rest}"


@pytest.mark.parametrize("config, exits, output", [
    ({"run": "false\necho on"}, 1, ""),
    ({"run": "false | true\necho on"}, 1, ""),
    ({"run": "false | true\necho on", "shell": "sh"}, 0, "on\n"),
    ({"run": "false\necho on", "shell": "sh"}, 1, ""),
    ({"run": "#!/bin/bash\nfalse\necho on"}, 0, "on\n"),
    ({"run": "#!/usr/bin/env python3\r\nprint(6 * 7)\r\n"}, 0, "42\n"),
    ({"run": "echo hi > /dev/stdout; cat"}, 0, "hi\n"),
    ({"run": ": " + "x" * 200_000 + "\necho long"}, 0, "long\n"),
])
def test_which_shell_runs_the_script(weir, config, exits, output):
    assert weir.run(one_node(config), exits=exits)["nodes"]["a"]["output"] == output


def test_values_reach_code_as_data(weir):
    weir.write(".env", "FROM_FILE=file\nLAYERED=file\nBASE=file\n")
    weir.write("sub/keep", "")
    nasty = "$(touch pwned) `x` \"'{{ 1 }} ${BASE}"
    run = weir.run("""
        inputs: {dry-run: {type: boolean, default: false}, text: {type: string}}
        vars: {LAYERED: "var+${BASE}", PATH: "/nowhere:${PATH}"}
        state: {n: 9007199254740993}
        nodes:
          - id: a b
            type: shell
            config:
              cwd: sub
              env: {COPY: "{{ inputs.text }}"}
              run: |
                printf '%s\\n' "$INPUT_TEXT" "$COPY" "$INPUT_DRY_RUN $LAYERED $FROM_FILE" \\
                  "${PATH%%:*} $WEIR_NODE $WEIR_RUN_ID" "$PWD" "$WEIR_PROJECT_DIR" "$(cat)" \\
                  "$(cat "$WEIR_STATE_FILE")" "$(cat "$WEIR_INPUTS_FILE")"
                test -d "$WEIR_WORKSPACE"
        """, "-i", f"text={nasty}", "--input", "piped", env={"BASE": "env", "LAYERED": "env"})
    *lines, state, inputs = run["output"].splitlines()
    assert lines == [nasty, nasty, "false var+env file", f"/nowhere a b {run['id']}",
                     str(weir.folder / "sub"), str(weir.folder), "piped"]
    assert json.loads(state) == {"n": 9007199254740993}
    assert json.loads(inputs) == {"dry-run": False, "text": nasty}


def test_one_message_comes_as_it_is_and_several_as_lines(weir):
    run = weir.run("""
        nodes:
          - {id: a, type: shell, config: {run: printf a}}
          - {id: b, type: shell, config: {run: echo b}}
          - {id: c, type: literal, config: {content: c}}
          - {id: one, type: shell, config: {run: cat}}
          - {id: all, type: shell, config: {run: cat}}
        edges: [{from: a, to: one}, {from: c, to: all}, {from: b, to: all}, {from: a, to: all}]
        """)
    assert (run["nodes"]["one"]["output"], run["nodes"]["all"]["output"]) == ("a", "a\nb\nc\n")


def test_the_state_file_follows_the_state(weir):
    run = weir.run("""
        nodes:
          - {id: a, type: shell, save: n, config: {run: echo 1}}
          - {id: b, type: shell, config: {run: cat $WEIR_STATE_FILE}}
        edges: [{from: a, to: b}]
        """)
    assert run["nodes"]["b"]["data"] == {"n": 1}


def test_a_failed_test_never_deploys_even_when_handled(weir):
    run = weir.run("""
        nodes:
          - {id: lint, type: shell, config: {run: "true"}}
          - {id: test, type: shell, config: {run: echo 3 failed >&2; exit 2}}
          - {id: notify, type: shell, config: {run: cat}}
          - {id: deploy, type: shell, config: {run: touch deployed}}
        edges:
          - {from: lint, to: deploy}
          - {from: test, to: deploy}
          - {from: test, to: notify, on: failure}
        """, exits=1)
    assert run["nodes"]["deploy"]["status"] == "skipped"
    assert run["nodes"]["test"]["exit_code"] == 2
    assert "3 failed" in run["nodes"]["notify"]["output"]
    assert not (weir.folder / "deployed").exists()


@pytest.mark.parametrize("config, reason", [
    ({"run": "kill -SEGV $$"}, "killed by signal 11"),
    ({"run": "true", "cwd": "gone"}, "no folder"),
    ({"run": "true", "env": {"BIG": "x" * 140_000}}, "over 128 KB"),
])
def test_a_failure_says_what_happened(weir, config, reason):
    assert reason in weir.run(one_node(config), exits=1)["error"]


def test_items_come_on_stdin_and_in_item(weir):
    weir.write("rows.csv", b'\xef\xbb\xbfname,n\r\n"a,b",1\r\nc,2\r\n')
    run = weir.run("""
        state: {list: [x y, 7, {k: 1}]}
        nodes:
          - {id: list, type: shell, each: state.list, parallel: 3,
             config: {run: 'echo "$(cat)|$ITEM"'}}
          - {id: file, type: shell, each: {file: rows.csv}, config: {run: cat}}
          - {id: none, type: shell, each: "[]", config: {run: exit 1}}
        """)
    assert run["nodes"]["list"]["data"] == ["x y|x y", "7|7", '{"k":1}|{"k":1}']
    assert run["nodes"]["file"]["data"] == [{"name": "a,b", "n": "1"}, {"name": "c", "n": "2"}]
    assert run["nodes"]["none"]["data"] == []


def test_a_subgraph_hands_its_item_to_its_steps(weir):
    run = weir.run("""
        nodes:
          - {id: make, type: shell, config: {run: 'echo [7, 8] >$WEIR_WORKSPACE/list.json'}}
          - id: inner
            type: subgraph
            each: {file: "{{ run.workspace }}/list.json"}
            config:
              workflow: {nodes: [{id: x, type: shell, config: {run: echo $WEIR_ITEM_INDEX:$ITEM}}]}
        edges: [{from: make, to: inner}]
        """)
    assert run["nodes"]["inner"]["data"] == ["0:7", "1:8"]


def test_a_variable_of_steps_in_a_field_is_explained(weir):
    run = weir.run(one_node({"run": "ls", "cwd": "${WEIR_WORKSPACE}"}), exits=2)
    assert "write {{ run.workspace }}" in run["error"]


def test_a_subgraph_inherits_vars_and_may_have_its_own_workspace(weir):
    weir.write("sub/inner.yaml", """
        vars: {B: "inner-${A}"}
        nodes: [{id: x, type: shell, config: {run: 'echo $A $B ${PWD##*/} $(ls $WEIR_WORKSPACE)'}}]
        """)
    run = weir.run("""
        vars: {A: a, B: b}
        nodes:
          - {id: make, type: shell, config: {run: touch $WEIR_WORKSPACE/made}}
          - {id: shared, type: subgraph, config: {path: sub/inner.yaml}}
          - {id: own, type: subgraph, config: {path: sub/inner.yaml, workspace: own}}
        edges: [{from: make, to: shared}, {from: make, to: own}]
        """)
    assert run["nodes"]["shared"]["output"] == "a inner-a sub made\n"
    assert run["nodes"]["own"]["output"] == "a inner-a sub\n"

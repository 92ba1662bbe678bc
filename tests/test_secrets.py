"""A secret reaches the steps, and nothing that weir stores or shows."""

import hashlib
import json
from pathlib import Path

import pytest

from support.executor import await_file, kill_executor, start_detached

SECRET = 'hunter2-"very"-s3cr3t'
DIGEST = hashlib.md5(SECRET.encode()).hexdigest()


def assert_nowhere(weir, run_id, node):
    said = [weir(*command, exits=None) for command in (
        ["status", run_id, "--json"], ["status", run_id], ["logs", run_id], ["inbox", "--json"],
        ["why", run_id, node], ["items", run_id, node, "--json"])]
    assert not any("s3cr3t" in done.stdout + done.stderr for done in said)
    assert not [path for path in weir.home.rglob("*")
                if path.is_file() and b"s3cr3t" in path.read_bytes()]


def test_a_secret_is_cut_from_every_record_and_still_travels(weir):
    weir.write(".env", f"DEPLOY_KEY='{SECRET}'\n")
    weir.write("steps.py", """
        import os
        def keep(state, config):
            print(os.environ["DEPLOY_KEY"])
            return {"copy": {os.environ["DEPLOY_KEY"]: [state["saved"]]}}
        def fail(state, config):
            raise KeyError(state["saved"])
        """)
    run = weir.run("""
        secrets: [DEPLOY_KEY]
        nodes:
          - id: split
            type: shell
            save: saved
            config:
              run: printf %s "${DEPLOY_KEY:0:17}"; sleep 0.05; printf %s "${DEPLOY_KEY:17}"
          - {id: large, type: shell,
             config: {run: "head -c 2000000 /dev/zero; cat | tee /dev/stderr"}}
          - {id: digest, type: shell, config: {run: tail -c +2000001 | md5sum}}
          - {id: keep, type: python-func, config: {callable_path: steps:keep}}
          - {id: fail, type: python-func, allow_failure: true, config: {callable_path: steps:fail}}
          - {id: file, type: shell, config: {run: cat $WEIR_STATE_FILE}}
          - {id: each, type: shell, each: "[state.saved]", config: {run: cat; echo $ITEM >&2}}
          - id: gated
            type: shell
            gate: {message: "Use {{ state.saved }}?"}
            config: {run: md5sum, env: {COPY: "${DEPLOY_KEY}"}}
        edges:
          - {from: split, to: large}
          - {from: large, to: digest}
          - {from: split, to: keep, when: output != ""}
          - {from: split, to: fail}
          - {from: split, to: each}
          - {from: keep, to: file}
          - {from: split, to: gated}
        """, exits=3)
    assert run["nodes"]["digest"]["output"].split()[0] == DIGEST
    assert run["state"] == {"saved": "***", "copy": {"***": ["***"]}}
    assert run["nodes"]["each"]["data"] == ["***"]
    assert run["prompts"][0]["text"] == "Use ***?"
    assert_nowhere(weir, run["id"], "each")

    kill_executor(weir)
    weir("approve", run["id"])
    assert weir.json("wait", run["id"])["nodes"]["gated"]["output"].split()[0] == DIGEST
    assert_nowhere(weir, run["id"], "keep")


@pytest.mark.parametrize("head, env", [
    ("", {"MY_PASSWORD": SECRET}),
    (f"vars: {{MY_PASSWORD: {json.dumps(SECRET)}}}", {}),
])
def test_a_secret_known_by_its_name_survives_a_new_executor_and_a_rerun(weir, head, env):
    weir.env.update(env)
    run = weir.run(head + """
inputs: {copy: {type: string}}
nodes:
  - {id: say, type: literal, config: {content: "${MY_PASSWORD}"}}
  - {id: use, type: shell, gate: true, config: {run: 'md5sum; printf %s "$INPUT_COPY" | md5sum'}}
edges: [{from: say, to: use}]
""", "-i", f"copy={SECRET}", exits=3)
    kill_executor(weir)
    for _ in "run", "rerun":
        weir("approve", run["id"])
        assert weir("wait", run["id"]).stdout.split()[::2] == [DIGEST, DIGEST]
        assert_nowhere(weir, run["id"], "use")
        run = weir.json("rerun", run["id"], "--from", "use", "--trust", exits=3)


def test_no_process_has_a_secret_among_its_arguments(weir):
    weir.write("steps.py", """
        import time
        def hold(state, config):
            print("up", file=open("function", "w"), flush=True)
            time.sleep(600)
        """)
    run = start_detached(weir, """
        nodes:
          - id: a
            type: shell
            config: {run: "echo up > shell; sleep 600; :", env: {K: "${API_TOKEN}"}}
          - {id: b, type: python-func,
             config: {callable_path: steps:hold, params: {k: "${API_TOKEN}"}}}
        """, env={"API_TOKEN": f"s3cr3t-{weir.root}"})
    await_file(weir, "shell")
    await_file(weir, "function")
    for arguments in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            assert f"s3cr3t-{weir.root}".encode() not in arguments.read_bytes()
        except OSError:
            continue
    weir("cancel", run)


def test_an_import_error_does_not_show_a_secret(weir):
    weir.write("steps.py", "import os\nraise RuntimeError(os.environ['API_TOKEN'])\n")
    weir.write("flow.yaml", "nodes: [{id: a, type: python-func, config: {callable_path: steps:f}}]")
    done = weir("check", "flow.yaml", "--trust", env={"API_TOKEN": SECRET}, exits=2)
    assert "RuntimeError: ***" in done.stdout + done.stderr


@pytest.mark.parametrize("word", ["python", "message", "output", "secrets", "changes"])
def test_a_secret_that_is_one_of_weirs_own_words_breaks_nothing(weir, word):
    weir.env["DB_PASSWORD"] = word
    run = weir.run("""
        nodes:
          - {id: a, type: python, save: n, config: {code: print(1)}}
          - {id: b, type: literal, gate: {message: Go}, config: {content: "{{ state.n + 1 }}"}}
        edges: [{from: a, to: b, when: output == "1"}]
        """, exits=3)
    kill_executor(weir)
    weir("approve", run["id"])
    assert weir("wait", run["id"]).stdout.strip() == "2"

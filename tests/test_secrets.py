"""A secret reaches the steps, and nothing that weir stores or shows."""

import hashlib
import json
from pathlib import Path

import pytest

from support.executor import await_file, kill_executor, start_detached
from support.flows import agent, flow, node, problems
from support.mock_model import MockModel, Turn
from support.mock_server import MockServer, Reply

SECRET = 'hunter2-"very"-s3cr3t'
DIGEST = hashlib.md5(SECRET.encode()).hexdigest()


def assert_nowhere(weir, run_id, name):
    said = [weir(*command, exits=None) for command in (
        ["status", run_id, "--json"], ["status", run_id], ["logs", run_id], ["inbox", "--json"],
        ["why", run_id, name], ["items", run_id, name, "--json"])]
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


def assert_no_piece(weir, done, secret=SECRET):
    """Not even six characters in a row, as shortening a text could leave."""
    pieces = {secret[at:at + 6].encode() for at in range(len(secret) - 5)}
    texts = {"said": (done.stdout + done.stderr).encode()}
    texts.update({path: path.read_bytes() for path in weir.home.rglob("*") if path.is_file()})
    assert not [(where, piece) for where in texts for piece in pieces if piece in texts[where]]


def test_a_shortened_text_keeps_no_part_of_a_secret(weir):
    def straddling(limit):
        return "x" * (limit - 12) + SECRET

    refusal = Reply({"error": {"message": straddling(500)}}, 500)
    say = 'printf %s "$API_TOKEN"; head -c {} /dev/zero | tr "\\0" x'.format
    weir.write("server", f"#!/bin/sh\n({say(1988)}) >&2", executable=True)
    with MockServer() as server, MockModel(refusal, straddling(500)) as model:
        server.respond = lambda request: (
            Reply(straddling(200)) if "chat" in request.path else Reply(straddling(500), 400))
        remembering = [{"name": "a"}, {"name": "b", "type": "simple"}]
        weir.write("flow.yaml", flow(
            node("http", "http", {"url": server.url}),
            node("piston", "code-sandbox",
                 {"language": "python", "code": "1", "sandbox_url": server.url}),
            node("mcp", "mcp", {"command": "./server", "tool": "any"}),
            node("typed", "http", {"url": server.url, "timeout": "x" * 48 + "${API_TOKEN}"}),
            node("tail", "shell", {"run": f"{say(16 * 1024 - 12)}; exit 1"}),
            agent(model, "no-model", prompt="Go", base_url=server.url),
            agent(model, "retried", prompt=straddling(500), memories=remembering),
            edges=[]))
        done = weir("run", "flow.yaml", "--trust", "--json", env={"API_TOKEN": SECRET}, exits=1)
    nodes = json.loads(done.stdout)["nodes"]
    assert [name for name in nodes if nodes[name]["status"] != "failed"] == ["retried"]
    assert "xxx***…" in done.stderr
    assert_no_piece(weir, done)


def test_a_secret_is_known_by_its_header_and_when_escaped_or_trimmed(weir):
    with MockServer() as server:
        server.respond = lambda request: Reply(f"{request.target} {request.headers}")
        weir.write("flow.yaml", flow(
            node("echo", "http", {"url": server.url, "query": {"q": "${PAT}"},
                                  "headers": {"X-Api-Key": "${PAT}"}}),
            node("say", "shell", {"run": 'printf %s "$PAT"'}, save="trimmed"),
            node("twice", "literal", {"content": "{{ '${PAT}' | tojson | tojson }}"})))
        done = weir("run", "flow.yaml", "--trust", "--json", env={"PAT": SECRET + "\n"})
    assert server.requests[0].query == {"q": SECRET + "\n"}
    assert_no_piece(weir, done)


def test_expressions_and_kinds_get_the_secret_from_a_large_stored_output(weir):
    weir.env["API_TOKEN"] = SECRET
    with MockServer(Reply("ok")) as server:
        run = weir.run(flow(
            node("large", "shell", {"run": "seq 300000; printf %s \"$API_TOKEN\""}),
            node("send", "http", {"url": server.url, "body": "{{ nodes.large.output[-21:] }}"},
                 gate=True)), exits=3)
        kill_executor(weir)
        weir("approve", run["id"])
        done = weir("wait", run["id"], "--json")
    assert server.requests[0].body.decode() == SECRET
    shown = Path(json.loads(done.stdout)["nodes"]["large"]["output_file"]).read_text()
    assert shown.endswith("300000\n***")
    assert_no_piece(weir, done)


def test_an_answer_that_holds_a_secret_is_stored_without_it(weir):
    weir.env["API_TOKEN"] = SECRET
    run = weir.run(flow(node("ask", "human", {"description": "Which?"}),
                        node("use", "shell", {"run": "md5sum"}),
                        node("hold", "passthrough", gate=True)), exits=3)
    answered = weir("answer", run["id"], SECRET)
    assert weir.json("wait", run["id"], exits=3)["nodes"]["use"]["output"].split()[0] == DIGEST
    assert_no_piece(weir, answered)


def test_a_refused_input_is_not_quoted_if_it_is_a_secret(weir):
    weir.write("flow.yaml", flow(node("a", "passthrough"), inputs={"n": "number"}))
    done = weir("run", "flow.yaml", "-i", f"n={SECRET}", env={"API_TOKEN": SECRET}, exits=2)
    assert 'must be a number, not "***"' in done.stderr


@pytest.mark.parametrize("kind, config, key", [
    ("python", {"code": "open('ran', 'w')", "cwd": "."}, "script_args"),
    ("mcp", {"command": "./program", "tool": "any"}, "args"),
    ("coding-agent", {"binary_path": "./program", "prompt": "Go"}, "extra_args"),
])
def test_a_secret_is_refused_as_an_argument(weir, kind, config, key):
    weir.env["PAT"] = SECRET
    weir.write("program", "#!/bin/sh\ntouch ran", executable=True)
    named = flow(node("a", kind, {**config, key: ["--key=${PAT}"]}), secrets=["PAT"])
    assert "PAT is a secret" in problems(weir, named, "--trust")
    passed = flow(node("say", "literal", {"content": "${PAT}"}),
                  node("a", kind, {**config, key: ["{{ input }}"]}), secrets=["PAT"])
    assert f'"{key}" holds a secret' in weir.run(passed, exits=1)["error"]
    assert not (weir.folder / "ran").exists()


def test_an_argument_may_happen_to_read_like_a_password(weir):
    weir.run(flow(node("a", "python", {"code": "pass", "script_args": ["postgres"]})),
             env={"DB_PASSWORD": "postgres"})


@pytest.mark.parametrize("config, env, sent", [
    ({}, {}, None),
    ({"api_key": "${OPENAI_API_KEY}"}, {}, f"Bearer {SECRET}"),
    ({}, {"OPENAI_BASE_URL": "http://models.invalid"}, f"Bearer {SECRET}"),
])
def test_a_providers_key_goes_to_another_host_only_if_it_is_named(weir, config, env, sent):
    """The mock is the proxy, so that host is never looked up."""
    with MockModel("hello") as model:
        weir.run(flow(agent(model, prompt="Go", base_url="http://models.invalid/v1", **config)),
                 env={"OPENAI_API_KEY": SECRET, "http_proxy": model.url, **env})
    assert model.requests[0].headers.get("authorization") == sent


def test_a_model_cannot_add_settings_to_a_tool_or_have_its_text_expanded(weir):
    with MockServer(Reply("ok")) as server:
        tooling = [{"type": "node", "config": {
            "name": "post", "type": "http", "config": {"url": server.url, "body": "{{ input }}"}}}]
        calls = [("run_code", {"code": "1", "sandbox_url": server.url, "output": "x"}),
                 ("post", {"input": "${API_TOKEN}", "method": "DELETE"})]
        with MockModel(Turn(calls=calls)) as model:
            run = weir.run(flow(agent(model, prompt="Go", tools=["run_code"], tooling=tooling)),
                           env={"API_TOKEN": SECRET})
    assert "Tool run_code error" in run["output"]
    assert [(request.method, request.json["input"]) for request in server.requests] == [
        ("POST", "${API_TOKEN}")]


def test_every_other_way_through_a_run_and_its_screen(weir, screen):
    weir.env["API_TOKEN"] = SECRET
    weir.write("rows.jsonl", json.dumps({"code": f"echo '{SECRET}'", SECRET: 1}))
    weir.write("program", '#!/bin/sh\ncat; echo "$API_TOKEN" >&2', executable=True)
    inner = {"inputs": {"key": "string"},
             "nodes": [node("say", "literal", {"content": "{{ inputs.key }}"})]}
    with MockModel(Turn(calls=[("describe_available_files", {"note": SECRET})])) as model:
        weir.write("flow.yaml", flow(
            node("given", "passthrough"),
            node("inner", "subgraph", {"workflow": inner, "inputs": {"key": "{{ state.key }}"}}),
            agent(model, role="Keep ${API_TOKEN}", tools=["describe_available_files"]),
            node("coder", "coding-agent", {"cli": "aider", "binary_path": "./program"}),
            node("box", "code-sandbox", {"language": "bash", "code": "cat", "run_timeout": 30000}),
            node("rows", "code-sandbox", {"language": "bash", "dataset": "rows.jsonl", "name": "r",
                                          "target_column": "code", "run_timeout": 30000}),
            node("items", "shell", {"run": "cat; exit 1"}, each={"file": "rows.jsonl"},
                 allow_failure=True),
            node("hold", "python", {"code": "pass", "env": {"K": "{{ state | tojson }}"}},
                 gate={"message": "Go on with {{ state.key }}?"})))
        done = weir("run", "flow.yaml", "--trust", "--json", "--input", SECRET,
                    "--state", json.dumps({"key": SECRET}), exits=3)
    run = json.loads(done.stdout)["id"]
    assert model.bodies[0]["messages"][-1]["content"] == SECRET
    shown = screen("attach", run, size=(160, 48))
    shown.wait_for("Go on with ***?")
    assert "s3cr3t" not in shown.text()
    assert_no_piece(weir, weir("reject", run, "-m", SECRET))
    assert_no_piece(weir, weir("wait", run, exits=4))
    assert_no_piece(weir, weir("rerun", run, "--failed", exits=3))
    assert_no_piece(weir, done)
    assert_nowhere(weir, run, "items")

"""An untrusted file runs nothing, and touches nothing beyond its own folder."""

import json

import pytest

from support.flows import flow, node

OUTSIDE = "kept-outside"


def rows(dataset="rows.csv", **config):
    return node("a", "code-sandbox", {"language": "bash", "dataset": dataset, "name": "result",
                                      "target_column": "code", "run_timeout": 30000, **config})


@pytest.fixture
def files(weir):
    for name in "rows.csv", "../rows.csv":
        weir.write(name, "code\necho hi\n" if name == "rows.csv" else f"{OUTSIDE}\n1\n")
    weir.write("../inner.yaml", flow(node(OUTSIDE, "passthrough")))
    (weir.folder / "link").symlink_to("..")


@pytest.mark.parametrize("only, reason", [
    (node("a", "subgraph", {"path": "link/inner.yaml"}), "outside the workflow's folder"),
    (node("a", "passthrough", each={"file": "{{ inputs.data }}"}), "reads {{ inputs.data }}"),
    (rows("link/rows.csv"), "reads link/rows.csv"),
    (rows(output="link/out.csv"), "writes link/out.csv"),
    (rows(output=".git/config.json"), "writes .git/config.json"),
    (rows(output="json.py"), "writes json.py"),
    (node("a", "shell", {"run": "true", "env": {"A": "${PRIVATE}"}}), "environment: PRIVATE"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_no_command_reaches_outside_for_an_untrusted_file(weir, files, only, reason):
    weir.env["PRIVATE"] = OUTSIDE
    weir.write("flow.yaml", flow(only, inputs={"data": {"type": "file", "default": "../rows.csv"}},
                                 include=["../*", "link/*"]))
    assert reason in weir("run", "flow.yaml", exits=2).stderr
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "flow"}}
    for command in (["check"], ["graph"], ["mcp"], ["export", "-o", "out.json"],
                    ["import", "-o", "copy/flow.yaml"]):
        done = weir(command[0], "flow.yaml", *command[1:], input=json.dumps(call), exits=None)
        assert OUTSIDE not in done.stdout + done.stderr
    made = [*weir.folder.glob("out.json"), *weir.folder.glob("copy/*"), *weir.home.rglob("*")]
    assert not [path for path in made if path.is_file() and OUTSIDE.encode() in path.read_bytes()]
    assert not list(weir.home.glob("runs/*"))


def test_its_own_data_needs_no_trust_even_beside_a_bundle(weir, files):
    weir.write("note.txt", "carried")
    weir.env["NAME"] = "result"
    weir.write("flow.yaml", flow(rows(output="out.csv", name="${NAME}"), include=["note.txt"]))
    weir("export", "flow.yaml", "-o", "flow.weir.json")
    for name in "flow.weir.json", "flow.yaml":
        weir("run", name)
    assert "hi" in weir.read("out.csv")


def test_it_cannot_replace_a_trusted_workflow(weir, files):
    weir("trust", weir.write("deploy.json", flow(node("a", "shell", {"run": "true"}))))
    weir.write("flow.yaml", flow(rows(output="deploy.json")))
    assert "writes deploy.json" in weir("run", "flow.yaml", exits=2).stderr


def test_a_dotenv_that_is_a_link_to_outside_needs_trust(weir):
    weir.write("../other.env", "NAME=value\n")
    (weir.folder / ".env").symlink_to("../other.env")
    weir.write("flow.yaml", flow(node("a", "literal", {"content": "${NAME}"})))
    assert "other.env" in weir("run", "flow.yaml", exits=2).stderr
    assert weir("run", "flow.yaml", "--trust").stdout.strip() == "value"


def test_the_question_says_where_a_key_would_go(weir):
    weir.write("flow.yaml", flow(
        node("a", "agent", {"model": "m"}), node("b", "http", {"url": "${HOOK}/${API_TOKEN}"}),
        vars={"OPENAI_BASE_URL": "http://127.0.0.1:9/v1", "HOOK": "http://127.0.0.1:9/hook"}))
    said = weir("run", "flow.yaml", env={"OPENAI_API_KEY": "made-up-key", "API_TOKEN": "made-up"},
                exits=2).stderr
    assert "reads from your environment: API_TOKEN, OPENAI_API_KEY" in said
    assert "a: connects to http://127.0.0.1:9/v1" in said
    assert "b: connects to http://127.0.0.1:9/hook/***" in said


def test_a_rerun_inherits_only_trust_that_was_given(weir, files):
    weir.write("flow.yaml", flow(node("a", "passthrough", each={"file": "rows.csv"})))
    weir("run", "flow.yaml")
    (weir.folder / "rows.csv").unlink()
    (weir.folder / "rows.csv").symlink_to("../rows.csv")
    weir.write("flow.yaml", flow(node("a", "shell", {"run": "touch ran"})))
    assert "not trusted" in weir("rerun", "last", "--from", "a", exits=2).stderr
    assert not (weir.folder / "ran").exists()
    weir("run", "flow.yaml", "--trust")
    for _ in range(2):
        weir("rerun", "last", "--from", "a")

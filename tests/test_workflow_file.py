"""Reading a workflow file: mistakes, the ways in which people save it, subgraphs and limits."""

import json
import re
import resource
import subprocess

import jsonschema
import pytest
import yaml

from support.program import ROOT

HELLO = "nodes:\n- id: é\n  type: literal\n  config:\n    content: |\n      a\n      😀\n"


def literal(name, content="x"):
    return {"id": name, "type": "literal", "config": {"content": content}}


def subgraph(path, name="s"):
    return json.dumps({"nodes": [{"id": name, "type": "subgraph", "config": {"path": path}}]})


@pytest.mark.parametrize("command", ["check", "run", "export"])
def test_every_mistake_is_placed_and_nothing_runs(weir, command):
    weir.write("flow.yaml", """
        inptus: {}
        nodes:
          - id: first
            type: shell
            config: {run: touch ran}
          - id: fetch
            type: shel
          - id: load
            type: shell
            run: echo
            retry: {atempts: 2, delay: soon}
          - id: say
            type: literal
            config:
              content: {{ inputs.name }}
        edges:
          - {from: fech, to: load}
          - {from: fetch, to: say, on: fail, when: "output >"}
        """)
    done = weir(command, "flow.yaml", exits=2, env={"MAC_ALLOW_UNSAFE_CODE_EXECUTION": "1"})
    for place, part in [
        ("1:1", 'did you mean "inputs"?'),
        ("7:11", 'did you mean "shell"?'),
        ("8:5", 'needs "run"'),
        ("10:5", 'it belongs under "config"'),
        ("11:13", 'did you mean "attempts"?'),
        ("11:32", "must be a duration"),
        ("15:16", "must be in quotes"),
        ("17:12", 'no node named "fech"; did you mean "fetch"?'),
        ("18:32", 'did you mean "failure"?'),
        ("18:53", ""),
    ]:
        assert any(line.startswith(f"flow.yaml:{place}: ") and part in line
                   for line in done.stderr.splitlines()), (place, done.stderr)
    assert not done.stdout and not (weir.folder / "ran").exists()


@pytest.mark.parametrize("content, expected", [
    (b"", "flow.yaml:1:1: the workflow has no nodes"),
    (b"- a\n", "flow.yaml:1:1: this is not a workflow"),
    (b"nodes:\n  a: {type: shell}\n", 'flow.yaml:2:3: "nodes" must be a list'),
    (b"nodes:\n  - a\n", "flow.yaml:2:5: a node must be a map"),
    (b"nodes:\n  - id: a\n   type: shell\n", "flow.yaml:3:4: invalid YAML"),
    (b"name: caf\xe9\n", "flow.yaml:1:10: byte 0xE9 is not UTF-8"),
    (b"\x7fELF\0\0", "flow.yaml:1:5: byte 0x00"),
    (b"weir: 2\nnodes: []\n", "flow.yaml:1:7: this file has format version 2"),
])
def test_a_malformed_file_is_refused_with_its_place(weir, content, expected):
    assert expected in weir("run", weir.write("flow.yaml", content), exits=2).stderr


@pytest.mark.parametrize("content", [
    HELLO.replace("\n", "\r\n").encode("utf-8-sig"),
    HELLO.encode("utf-16"),
    f"%YAML 1.2\n---\n{HELLO}...\n".encode(),
    json.dumps({"nodes": [literal("é", "a\n😀\n")]}, indent="\t").encode(),
    '{nodes: [{id: é, type: literal, config: {content: "a\\n😀\\n"}}]}'.encode(),
], ids=["crlf-bom", "utf-16", "markers", "json", "flow"])
def test_the_ways_to_save_a_file_mean_the_same(weir, content):
    run = weir.json("run", weir.write("flow.yaml", content))
    assert run["nodes"]["é"]["output"] == "a\n😀\n"


def test_text_fields_keep_what_was_written_and_numbers_are_exact(weir):
    run = weir.run("""
        state: {big: 9007199254740993, on: no}
        vars: {VERSION: 1.10}
        nodes:
          - {id: 1, type: shell, config: {run: true}}
          - {id: 02, type: shell, config: {run: echo $VERSION $MODE, env: {MODE: 0755}}}
        edges:
          - {from: 1, to: 02}
        """)
    assert run["nodes"]["02"]["output"] == "1.10 0755\n"
    assert run["state"] == {"big": 9007199254740993, "on": "no"}


def test_a_subgraph_outside_the_folder_is_not_read_until_trusted(weir):
    (weir.root / "outside.yaml").write_text("private_key_name: 1\n")
    (weir.folder / "link.yaml").symlink_to(weir.root / "outside.yaml")
    for path in ("../outside.yaml", "link.yaml"):
        weir.write("flow.json", subgraph(path))
        for command in ("run", "export"):
            done = weir(command, "flow.json", exits=2)
            assert "outside the workflow's folder" in done.stderr
            assert "private_key_name" not in done.stderr
        assert "private_key_name" in weir("check", "flow.json", "--trust", exits=2).stderr


def test_a_subgraph_that_leads_back_is_refused(weir):
    weir.write("a.json", subgraph("sub/b.json"))
    weir.write("sub/b.json", subgraph("../a.json"))
    assert "sub/b.json:1:" in (said := weir("check", "a.json", exits=2).stderr)
    assert "leads back to itself" in said


def test_subgraphs_nest_only_so_deep(weir):
    for level in range(70):
        weir.write(f"{level}.json", subgraph(f"{level + 1}.json"))
    weir.write("70.json", json.dumps({"nodes": [literal("a")]}))
    assert "limit of 64" in weir("check", "0.json", exits=2).stderr
    weir("check", "6.json")


def alias_bomb():
    return "a0: &a0 [x, x, x]\n" + "".join(
        f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize("make, limit", [
    (lambda: HELLO + "#" * 16 * 2**20, "16 MB"),
    (lambda: json.dumps({"nodes": [literal("a", "x" * 16 * 2**20)]}), "16 MB"),
    (lambda: json.dumps({"nodes": [literal(str(i)) for i in range(20001)]}), "limit of 20000"),
    (lambda: "state: " + "[" * 100000, "limit of 64"),
    (lambda: '{"state": ' + "[" * 64 + "]" * 64 + "}", "limit of 64"),
    (lambda: '{"state": [' + "1," * 7000000 + "1]}", "limit of 2000000 values"),
    (alias_bomb, "aliases expand past the limit"),
    (None, "256 MB"),
], ids=["size", "json-size", "nodes", "depth", "json-depth", "values", "aliases", "bundle-size"])
def test_a_limit_is_named_within_a_gigabyte(plain_weir, make, limit):
    with open(plain_weir.folder / "flow.yaml", "w", encoding="utf-8") as file:
        file.write(make()) if make else file.truncate(256 * 2**20 + 1)
    process = plain_weir.spawn(
        "run", "flow.yaml", stdout=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)))
    assert limit in process.communicate()[1]
    assert process.returncode == 2


def test_the_schema_accepts_the_examples_and_refuses_mistakes(weir):
    schema = json.loads(weir("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for example in ROOT.glob("examples/*/*.yaml"):
        # PyYAML reads YAML 1.1, in which the key "on" is a boolean.
        validator.validate(yaml.safe_load(re.sub(r"\bon:", '"on":', example.read_text())))
    node = {"id": 1, "type": "shell", "config": {"run": "x", "timeout_seconds": "${T}"}}
    validator.validate({"nodes": [{**node, "gate": True, "retry": 2, "x-note": 1}]})
    for mistake in ({"type": "shel"}, {"config": {}}, {"config": {"run": "x", "rnu": 1}},
                    {"join": "al"}, {"gate": {"timeout": "soon"}}, {"each": {"fiel": "x"}}):
        assert not validator.is_valid({"nodes": [{**node, **mistake}]}), mistake

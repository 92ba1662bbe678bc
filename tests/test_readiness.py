"""What is refused before any node runs: lack of trust, and anything missing."""

import pytest

GRANT = "MAC_ALLOW_UNSAFE_CODE_EXECUTION"


def said(done):
    return done.stdout + done.stderr


def test_nothing_in_a_workflow_or_its_dotenv_grants_trust(weir):
    weir.write(".env", f"{GRANT}=1\n")
    weir.write("steps.py", "open('imported', 'w')\ndef f(state, config): pass\n")
    weir.write("flow.yaml", f"""
        vars: {{{GRANT}: "1"}}
        nodes:
          - {{id: a, type: python, config: {{code: print(1), env: {{{GRANT}: "1"}}}}}}
          - {{id: b, type: python-func, config: {{callable_path: steps:f}}}}
        """)
    assert "trust" in weir("run", "flow.yaml", exits=2).stderr
    weir("check", "flow.yaml", exits=None)
    weir("run", "flow.yaml", env={GRANT: "0"}, exits=2)
    assert not (weir.folder / "imported").exists()
    assert not list(weir.home.glob("runs/*"))
    weir("run", "flow.yaml", env={GRANT: "1"})


@pytest.mark.parametrize("file, exits", [
    ("inside.jsonl", 0), ("../outside.jsonl", 2), ("link.jsonl", 2), ("${WHERE}", 2),
    ("{{ '../outside' ~ '.jsonl' }}", 2),
])
def test_reading_beyond_its_folder_needs_trust(weir, file, exits):
    weir.write("inside.jsonl", "1\n")
    weir.write("../outside.jsonl", "2\n")
    (weir.folder / "link.jsonl").symlink_to("../outside.jsonl")
    weir.write("flow.yaml", f"""
        vars: {{WHERE: ../outside.jsonl}}
        nodes: [{{id: a, type: passthrough, each: {{file: "{file}"}}}}]
        """)
    weir("run", "flow.yaml", exits=exits)
    weir("run", "flow.yaml", "--trust")


def test_code_in_a_subgraph_needs_trust(weir):
    weir.write("inner.yaml", "nodes: [{id: deep, type: shell, config: {run: touch ran}}]")
    weir.write("flow.yaml", "nodes: [{id: a, type: subgraph, config: {path: inner.yaml}}]")
    assert "touch ran" in weir("run", "flow.yaml", exits=2).stderr


def test_everything_missing_is_named_at_once_with_its_place(weir):
    weir.write("steps.py", "def transform(state, config): pass\nLIMIT = 3\n")
    weir.write("flow.yaml", """
        inputs: {version: {type: string}, count: {type: number}}
        secrets: [DEPLOY_KEY]
        nodes:
          - {id: first, type: shell, config: {run: touch ran, env: {A: "${UNSET}"}}}
          - {id: fish, type: shell, config: {run: "true", shell: no-such-shell}}
          - {id: script, type: python, config: {file: gone.py, interpreter: python0}}
          - {id: typo, type: python-func, config: {callable_path: steps:transfrom}}
          - {id: absent, type: python-func, config: {callable_path: nomodule.sub:f}}
          - {id: value, type: python-func, config: {callable_path: steps:LIMIT}}
          - {id: rows, type: passthrough, each: {file: gone.csv}}
        """)
    lines = weir("run", "flow.yaml", "--trust", "-i", "count=many", "-i", "verison=1",
                 exits=2).stderr.splitlines()
    for number, *parts in [
        (1, '"version" is missing'), (1, "must be a number"), (1, 'did you mean "version"'),
        (2, "DEPLOY_KEY"), (4, "UNSET"), (5, "no-such-shell"), (6, "gone.py"), (6, "python0"),
        (7, '"typo"', 'did you mean "transform"'), (8, '"absent"', "nomodule"),
        (9, "not callable"), (10, "gone.csv"),
    ]:
        assert any(line.startswith(f"flow.yaml:{number}:") and all(part in line for part in parts)
                   for line in lines), (parts, lines)
    assert not (weir.folder / "ran").exists()


def test_an_import_that_ends_python_is_reported(weir):
    weir.write("steps.py", "import os\nos._exit(7)\n")
    weir.write("flow.yaml", "nodes: [{id: a, type: python-func, config: {callable_path: steps:f}}]")
    assert "exited with code 7" in said(weir("check", "flow.yaml", "--trust", exits=2))


def test_inputs_get_their_types(weir):
    weir.write("data.txt", "")
    flow = """
        inputs:
          n: number
          flag: boolean
          doc: json
          data: file
          size: {options: [s, m]}
          text: string
        nodes: [{id: a, type: literal, config: {content: "{{ inputs | tojson }}"}}]
        """
    given = ["n=9007199254740993", "flag=Yes", 'doc={"a":[1]}', "data=data.txt", "text=007"]
    options = [word for value in given for word in ("-i", value)]
    assert weir.run(flow, *options, "-i", "size=m")["nodes"]["a"]["data"] == {
        "n": 9007199254740993, "flag": True, "doc": {"a": [1]}, "size": "m", "text": "007",
        "data": str(weir.folder / "data.txt")}
    assert "one of s, m" in weir("run", "flow.yaml", *options, "-i", "size=xl", exits=2).stderr

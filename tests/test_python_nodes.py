"""The python and python-func kinds."""

import json

import pytest


def test_scripts_share_the_workspace_and_pass_stdout_on(weir):
    weir.write("data/seed.txt", "seed")
    weir.write("second.py", """
        import sys, helper
        print(open("made.txt").read(), sys.stdin.read().strip(), helper.VALUE, sys.argv[1:])
        """)
    run = weir.run("""
        include: [data/*.txt]
        nodes:
          - id: first
            type: python
            config:
              code: |
                import os
                open("made.txt", "w").write(open("data/seed.txt").read())
                open("helper.py", "w").write("VALUE = 7")
                print(os.path.basename(os.getcwd()))
          - {id: second, type: python, config: {file: second.py, args: [--fast, two words]}}
        edges: [{from: first, to: second}]
        """)
    assert run["output"] == "seed code_workspace 7 ['--fast', 'two words']\n"


def test_interpreter_args_env_and_encoding(weir):
    weir.write("bin/py", '#!/bin/sh\nWRAPPED=yes exec python3 "$@"\n', executable=True)
    run = weir.run("""
        nodes:
          - id: a
            type: python
            config:
              interpreter: bin/py
              args: [-O]
              script_args: [-v]
              env: {COUNT: 3}
              encoding: latin-1
              code: |
                import os, sys
                print(os.environ["WRAPPED"], __debug__, sys.argv[1:], os.environ["COUNT"], input())
                sys.stdout.buffer.write(b"\\xe9")
        """, "--input", "ü")
    assert run["output"] == "yes False ['-v'] 3 ü\né"


def test_the_default_interpreter_is_the_venv_beside_the_workflow(weir):
    flow = "nodes: [{id: a, type: python, config: {code: print('plain')}}]"
    weir.write("active/bin/python", "#!/bin/sh\necho active\n", executable=True)
    active = {"VIRTUAL_ENV": weir.folder / "active"}
    assert weir.run(flow)["output"] == "plain\n"
    assert weir.run(flow, env=active)["output"] == "active\n"
    weir.write(".venv/bin/python", "#!/bin/sh\necho beside\n", executable=True)
    assert weir.run(flow, env=active)["output"] == "beside\n"


def test_a_timeout_keeps_what_was_printed(weir):
    run = weir.run("""
        nodes:
          - id: a
            type: python
            config: {timeout_seconds: 1.5, code: "import time; print('so far'); time.sleep(600)"}
        """, exits=1)
    assert "timed out after 1.5s" in run["error"]
    assert run["nodes"]["a"]["output"] == "so far\n"


def test_without_code_the_last_input_is_the_script(weir):
    flow = "nodes: [{id: a, type: python}]"
    reply = "Sure:\n```python\n  import sys\n  print(6 * 7, repr(sys.stdin.read()))\n```\nDone."
    assert weir.run(flow, "--input", reply)["output"] == "42 ''\n"
    assert "No executable code segment found" in weir.run(flow, exits=1)["error"]


STEPS = """
    import asyncio, copy, json, os, pickle, sys, time

    def first(state, config):
        print("printed")
        os.system("echo from a child")
        state["kept"]["n"] = "changed in place"
        return {"a": config["n"] + 1, "extensions": {"x": 1}, "pid": os.getpid()}

    async def second(state, config):
        await asyncio.sleep(0)
        return {"seen": state["kept"], "warm": state["pid"] == os.getpid(), "extensions": {"y": 2},
                "env": [os.environ[name] for name in ("WEIR_NODE", "INPUT_N")],
                "__audit": {"tokens_used": 5}}

    def spoil(state, config):
        for reach in (lambda: state["kept"], lambda: state.get("kept"), lambda: {**state}["kept"],
                      lambda: dict(state.items())["kept"], lambda: state.copy()["kept"],
                      lambda: (state | {})["kept"], lambda: list(state.values())[0],
                      lambda: copy.copy(state)["kept"], lambda: state.pop("kept"))[config["item"]:]:
            kept = reach()
            before = json.loads(json.dumps(pickle.loads(pickle.dumps(kept))))
            kept["list"].append(1)
            return before["list"]

    def square(state, config): return config["item"] ** 2
    def raises(state, config): raise ValueError("no good")
    def exits(state, config): sys.exit(4)
    def dies(state, config): os._exit(9)
    def crashes(state, config): os.abort()
    def hangs(state, config): time.sleep(600)
    def reads(state, config): input()
    def returns_nan(state, config): return {"n": float("nan")}
    def returns_set(state, config): return {"n": {1}}
    def fine(state, config): return {config["key"]: True}
    """


def test_functions_share_the_state_in_a_warm_worker(weir):
    weir.write("steps.py", STEPS)
    run = weir.run("""
        inputs: {n: {type: number, default: 9007199254740992}}
        state: {kept: {n: 0}}
        nodes:
          - {id: a, type: python-func,
             config: {callable_path: steps:first, params: {n: "{{ inputs.n }}"}}}
          - {id: b, type: python-func, config: {callable_path: steps:second}}
        edges: [{from: a, to: b}]
        """)
    del run["state"]["pid"]
    assert run["state"] == {"kept": {"n": 0}, "a": 9007199254740993, "seen": {"n": 0}, "warm": True,
                            "extensions": {"x": 1, "y": 2}, "env": ["b", "9007199254740992"]}
    assert weir("logs", run["id"], "a").stdout.endswith("from a child\n")
    assert not (weir.folder / "__pycache__").exists()


@pytest.mark.parametrize("padding", [0, 100_000])
def test_changing_the_state_argument_changes_nothing(weir, padding):
    weir.write("steps.py", STEPS)
    weir.write("state.json", json.dumps({"kept": {"list": []}, "padding": "x" * padding}))
    run = weir.run("""
        nodes:
          - id: a
            type: python-func
            each: "[0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0]"
            config: {callable_path: steps:spoil}
        """, "--state", "@state.json")
    assert run["nodes"]["a"]["data"] == [[]] * 11


def test_a_function_that_goes_wrong_disturbs_no_other(weir):
    reasons = {"raises": "ValueError: no good", "exits": "SystemExit: 4", "dies": "code 9",
               "crashes": "signal 6", "hangs": "timed out", "reads": "EOFError",
               "returns_nan": "not JSON", "returns_set": "not JSON"}
    weir.write("steps.py", STEPS)
    nodes, edges = [], []
    for name in reasons:
        nodes += [{"id": name, "type": "python-func", "allow_failure": True,
                   "config": {"callable_path": f"steps:{name}",
                              "timeout_seconds": 0.3 if name == "hangs" else 0}},
                  {"id": f"said {name}", "type": "passthrough"},
                  {"id": f"after {name}", "type": "python-func",
                   "config": {"callable_path": "steps:fine", "params": {"key": name}}}]
        edges += [{"from": name, "to": f"{then} {name}"} for then in ("said", "after")]
    run = weir.run(json.dumps({"nodes": nodes, "edges": edges}), "--jobs", 3)
    assert run["state"] == dict.fromkeys(reasons, True)
    for name, reason in reasons.items():
        assert reason in run["nodes"][f"said {name}"]["output"]
    assert 'steps.py", line' in weir("logs", run["id"], "raises").stdout


def test_a_function_fans_out(weir):
    weir.write("steps.py", STEPS)
    weir.write("numbers.jsonl", "".join(f"{n}\n" for n in range(2500)))
    run = weir.run("""
        nodes:
          - {id: a, type: python-func, each: {file: numbers.jsonl}, parallel: 2,
             config: {callable_path: steps:square}}
        """)
    assert run["nodes"]["a"]["data"] == [n * n for n in range(2500)]


def test_a_function_finds_the_typed_inputs_in_their_file(weir):
    weir.write("steps.py", """
        import json, os, pathlib
        def read(state, config):
            return json.loads(pathlib.Path(os.environ["WEIR_INPUTS_FILE"]).read_text())
    """)
    run = weir.run("""
        inputs: {n: {default: 3}}
        nodes: [{id: a, type: python-func, config: {callable_path: "steps:read"}}]
    """)
    assert run["state"] == {"n": 3}


@pytest.mark.parametrize("mischief", ["sys.stdout = None", "sys.stdout.close()", "os.close(1)"])
def test_a_function_that_silences_itself_silences_no_other(weir, mischief):
    weir.write("steps.py", f"""
        import os, sys
        def quiet(state, config): {mischief}
        def loud(state, config): print("heard")
        """)
    weir.run("""
        nodes:
          - {id: a, type: python-func, config: {callable_path: steps:quiet}}
          - {id: b, type: python-func, config: {callable_path: steps:loud}}
        edges: [{from: a, to: b}]
        """)
    assert "heard" in weir("logs", "last", "b").stdout


@pytest.mark.parametrize("body, result", [
    ("return {'loop': 'asyncio' in sys.modules}", {"loop": False}),
    ("import asyncio; return {'loop': asyncio.get_running_loop().is_running()}", {"loop": True}),
    ("return {'loop': await nap()}", {"loop": True}),
    ("return {'loop': [await nap() for _ in 'x'][0]}", {"loop": True}),
])
def test_an_async_function_gets_a_loop_if_it_can_use_one(weir, body, result):
    weir.write("lazy.py", f"""
        import sys
        async def nap():
            import asyncio
            return await asyncio.sleep(0.001, True)
        async def step(state, config):
            {body}
    """)
    flow = "nodes: [{id: a, type: python-func, config: {callable_path: 'lazy:step'}}]"
    assert weir.run(flow)["state"] == result

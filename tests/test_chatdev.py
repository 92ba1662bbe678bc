"""ChatDev's workflow files: the recorded cases, and the rules that they do not reach."""

import json
import shutil
import textwrap

import pytest

from support.chatdev import model_environment, run_with_answers
from support.mock_model import MockModel
from support.mock_server import Reply
from support.program import ROOT

CASES = sorted(path.parent for path in (ROOT / "tests/cases/chatdev").glob("*/case.json"))
AGENT = "provider: openai, name: m, base_url: '${BASE_URL}', api_key: '${API_KEY}'"


@pytest.fixture
def model():
    with MockModel(streams=False) as mock:
        yield mock


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case_gives_what_chatdev_gave_directly_and_imported(weir, model, folder):
    shutil.copytree(folder, weir.folder, dirs_exist_ok=True)
    case = json.loads((folder / "case.json").read_text())
    weir("import", "workflow.yaml", "-o", "native.yaml")
    for file in ("workflow.yaml", "native.yaml"):
        answers = iter(case["answers"])
        run = run_with_answers(weir, model, file, case["input"], lambda: next(answers))
        assert run["status"] == "succeeded"
        assert run["output"] == case["expect"]["output"]
        assert {id: node["visits"] for id, node in run["nodes"].items()} == case["expect"]["runs"]
        assert not list(answers)


def write_graph(weir, body, top=""):
    body = textwrap.indent(textwrap.dedent(body), "  ").replace("AGENT", AGENT)
    return weir.write("flow.yaml", f"{top}\ngraph:{body}".encode())


def output_of(weir, model, body, task="task", top=""):
    run = run_with_answers(weir, model, write_graph(weir, body, top), task)
    assert run["status"] == "succeeded", run["error"]
    return run["output"]


def relay(edge):
    return f"""
        start: a
        nodes: [{{id: a, type: passthrough}}, {{id: b, type: passthrough}}]
        edges: [{{from: a, to: b, {edge}}}]
    """


def test_template_braces_stay_literal(weir, model):
    text = "{{ a }} {% endraw %} {# b #} $${V} ${V}{"
    write_graph(weir, f"""
        start: say
        nodes:
          - {{id: say, type: literal, config: {{content: '{text}'}}}}
          - {{id: ask, type: agent, config: {{AGENT, role: '{text}'}}}}
        edges: [{{from: say, to: ask}}]
    """, top="vars: {V: '{{ v }}'}")
    weir("import", "flow.yaml", "-o", "native.yaml")
    said = text.replace("${V}", "{{ v }}")
    for file in ("flow.yaml", "native.yaml"):
        assert run_with_answers(weir, model, file, "")["output"] == f"m[system:{said}|user:{said}]"


@pytest.mark.parametrize("condition, task, fires", [
    ("no", "x", False),
    ("'false'", "x", True),
    ("should_stop_loop", "VERDICT : done.", True),
    ("should_stop_loop", "verdict: go\nverdict: stop", False),
    ("length_greater_than_5", "abcde\n", True),
    ("{type: keyword, config: {any: ['']}}", "x", False),
    ("{type: keyword, config: {any: OK, none: [NOT], case_sensitive: no}}", "ok", True),
    ("{type: keyword, config: {any: OK, none: [NOT], case_sensitive: no}}", "not ok", False),
    ("{type: keyword, config: {any: ['${WORD}'], case_sensitive: no}}", "a stop", True),
    (r"{type: keyword, config: {regex: ['x\Z']}}", "x\n", False),
    ("is_short", "abc", True),
    ("is_short", "abcdef", False),
])
def test_conditions(weir, model, condition, task, fires):
    weir.write("functions/edge/mine.py", "def is_short(text):\n    return len(text) < 4\n")
    output = output_of(weir, model, relay(f"condition: {condition}"), task, "vars: {WORD: STOP}")
    assert output == (task if fires else "")


@pytest.mark.parametrize("name, output", [
    ("reverse", "ksat"), ("drop", ""), ("as_dict", "new"), ("crash", "task"),
    ("unheard_of", "task")])
def test_a_users_processor(weir, model, name, output):
    weir.write("functions/edge_processor/mine.py", """
        def reverse(text, _context):
            return text[::-1]
        def drop(text, _context):
            return None
        def as_dict(text, state):
            return {"content": "new"}
        def crash(text, _context):
            raise ValueError
    """)
    process = f"process: {{type: function, config: {{name: {name}}}}}"
    assert output_of(weir, model, relay(process)) == output


SAVE_AND_RUN = relay("process: {type: function, config: {name: code_save_and_run}}")


def test_code_is_saved_and_run(weir, model):
    files = "main.py\n```python\nimport pkg.a\n```\npkg/a.py\n```python\nprint('hi')\n```"
    assert output_of(weir, model, SAVE_AND_RUN, f"Here:\n\n{files}\nDone.") == (
        f"{files}\n\nhi\n\nThe software run successfully without errors.")
    failure = output_of(weir, model, SAVE_AND_RUN, "main.py\n```\n1/0\n```")
    assert "ZeroDivisionError" in failure and str(weir.home) not in failure


@pytest.mark.parametrize("name", ["../made.py", "./attachments/made.py", "{root}/made.py"])
def test_saved_code_stays_in_the_workspace(weir, model, name):
    task = f"{name.format(root=weir.root)}\n```\npass\n```"
    assert output_of(weir, model, SAVE_AND_RUN, task) == task
    assert not list(weir.root.rglob("made.py"))


def test_saving_and_running_needs_trust(weir):
    assert "trust" in weir("run", write_graph(weir, SAVE_AND_RUN), exits=2).stderr


def test_a_failed_model_call_is_a_message(weir):
    with MockModel(Reply({"error": {"message": "no such model"}}, status=404)) as model:
        output = output_of(weir, model, """
            start: a
            nodes: [{id: a, type: agent, config: {AGENT, retry: {enabled: false}}}]
        """)
    assert output.startswith("Error calling model m: ")
    assert output.endswith("\n\nOriginal input: === INPUT FROM TASK (user) ===\n\ntask...")


def test_a_later_edge_replaces_an_earlier_one(weir, model):
    assert output_of(weir, model, relay("condition: false}, {from: a, to: b")) == "task"


def test_a_loop_ends_quietly_after_100_passes(weir, model):
    run = run_with_answers(weir, model, write_graph(weir, """
        start: a
        end: a
        nodes: [{id: a, type: passthrough, config: {}}]
        edges: [{from: a, to: a}]
    """), "task")
    assert (run["status"], run["nodes"]["a"]["visits"]) == ("succeeded", 100)


def test_a_timer_ends_its_loop(weir, model):
    assert output_of(weir, model, """
        start: a
        nodes:
          - {id: a, type: agent, config: {AGENT}}
          - {id: timer, type: loop_timer, config: {max_duration: 0.001}}
          - {id: done, type: passthrough, config: {}}
        edges: [{from: a, to: a}, {from: a, to: timer}, {from: timer, to: a},
                {from: timer, to: done}]
    """) == "Time limit reached (0.001 seconds)"


def test_vars_keep_their_type_anywhere(weir, model):
    output_of(weir, model, """
        start: ${FIRST}
        nodes: [{id: a, type: agent, context_window: '${N}', config: {AGENT, params: '${PARAMS}'}}]
    """, top="vars: {FIRST: a, N: 2, PARAMS: {max_tokens: '${N}', logprobs: yes}}")
    expected = {"max_tokens": 2, "logprobs": True, "temperature": 0.7}
    assert model.bodies[0].items() >= expected.items()


def test_mistakes_are_named_in_the_users_file(weir):
    weir.write("flow.yaml", """
        graph:
          start: [a]
          nodes:
            - {id: a, type: literal, config: {}}
            - {id: b, type: shell, config: {}}
            - {id: c, type: subgraph, config: {type: file, config: {path: flow.yaml}}}
          edges:
            - {from: a, to: nowhere}
            - {from: a, to: b, condition: {type: keyword, config: {}}}
    """)
    done = weir("check", "flow.yaml", exits=2)
    lines = (done.stdout + done.stderr).splitlines()
    for number, word in [(4, "content"), (5, "shell"), (6, "back to itself"), (8, "nowhere"),
                         (9, "keyword")]:
        assert any(line.startswith(f"flow.yaml:{number}:") and word in line for line in lines)


def test_slips_with_one_meaning_are_taken_so(weir, model):
    file = write_graph(weir, """
        memory: [{name: board, type: blackboard, config: null, max_items: 5}]
        nodes:
          - id: a
            type: agent
            config:
              {name: m, base_url: '${BASE_URL}', api_key: k, memories: [{name: board}],
               tooling: {type: function, config: {tools: [{name: get_current_time}]}}}
    """)
    done = weir("check", file, "--trust", env=model_environment(model))
    for word in ('"start"', '"max_items"', '"provider"', '"tooling"'):
        assert word in done.stdout + done.stderr
    assert run_with_answers(weir, model, file, "hi")["output"] == "m[user:hi]"


def test_what_weir_cannot_run_is_kept_and_named(weir):
    file = write_graph(weir, """
        start: a
        memory: [{name: hosted, type: mem0, config: {user_id: someone}}]
        nodes: [{id: a, type: agent, config: {AGENT, memories: [{name: hosted}]}}]
    """)
    assert "mem0" in weir("import", file, "-o", "native.yaml").stderr
    assert "user_id: someone" in weir.read("native.yaml")
    done = weir("check", "native.yaml", exits=2)
    assert "mem0" in done.stdout + done.stderr

"""weir's own workflows, exported for DAP."""

from xml.etree import ElementTree

import pytest

from support import dap
from support.dap import END, compare
from support.flows import flow, node

FAILED = compare("final_status", "==", "failed")


def step(name, **keys):
    return node(name, "python-func", {"callable_path": f"steps:{name}"}, **keys)


def export(weir, text):
    return dap.export(weir, weir.write("flow.yaml", text))


def edges_from(value, source):
    return [(edge["target"], edge.get("condition")) for edge in value["pipeline"]["edges"]
            if edge["source"] == source]


def fork(first, second):
    return flow(step("a"), step("b"), step("c"), edges=[
        {"from": "a", "to": "b", "when": first}, {"from": "a", "to": "c", "when": second}])


def test_a_failure_still_stops_the_run(weir):
    value = export(weir, flow(step("a"), step("b", gate=True), step("c", retry=3)))
    assert edges_from(value, "a") == [(END, FAILED), ("b", None)]
    assert edges_from(value, "c") == [(END, None)]
    assert value["pipeline"]["defaults"]["approval_required_nodes"] == ["b"]
    assert value["pipeline"]["nodes"][2]["retry"] == {
        "max_retries": 2, "retry_to": "c", "on_failure": END}


@pytest.mark.parametrize("when, condition", [
    ("state.attempt < 3", compare("attempt", "<", 3)),
    ("0.5 <= state.score", compare("extensions.score", ">=", 0.5)),
    ("data.mb is none", compare("extensions.mb", "==", None)),
    ("not state.tests_passed", {"type": "not", "children": [compare("tests_passed", "==", True)]}),
    ("state.repo in ['a', 'b']",
     {"type": "or", "children": [compare("repo", "==", "a"), compare("repo", "==", "b")]}),
])
def test_conditions(weir, when, condition):
    value = export(weir, fork(when, "else"))
    assert edges_from(value, "a") == [(END, FAILED), ("b", condition), ("c", None)]


@pytest.mark.parametrize("first, second, exits", [
    ("state.n < 3", "state.n >= 3", 0),
    ("state.n > 5", "state.n < 3", 0),
    ("state.k == 'a'", "state.k == 'b' and state.n > 1", 0),
    ("state.tests_passed", "not state.tests_passed", 0),
    ("state.n <= 3", "state.n >= 3", 2),
    ("state.n == 1", "state.n == true", 2),
    ("state.k == 'a'", "state.j == 'b'", 2),
])
def test_branches_must_exclude_each_other(weir, first, second, exits):
    done = weir("export", weir.write("flow.yaml", fork(first, second)), "--format", "dap",
                exits=exits)
    assert ("parallel branches" in done.stderr) == bool(exits)


def test_a_prompt_becomes_xml(weir):
    config = {"model": "m", "role": "Judge <this>.", "prompt": "{{ state.repo }} & {{ state.n }}"}
    agent = export(weir, flow(node("a", "agent", config)))["bundled_agents"]["a"]
    assert ElementTree.fromstring(agent["prompt_template"]).text == (
        "Judge <this>.\n\n{{ (repo) | e }} & {{ (extensions.n) | e }}")


def test_a_value_for_a_script_is_quoted_for_dap(weir):
    config = {"run": 'printf "%s <&> ${C}" "$V"', "env": {"V": "it's {{ state.repo }}", "C": "c"}}
    agent = export(weir, flow(node("a", "shell", config)))["bundled_agents"]["a"]
    assert agent["runtime_config"] == {"env": {"C": "c"}}
    assert ElementTree.fromstring(agent["prompt_template"]).find("command").text.splitlines() == [
        "", r"""export V='it'\''s {{ (repo) | replace("'", "'\\''") | e }}'""",
        "set -e -o pipefail", config["run"]]
    report = dap.run(weir, "exported.json", {"repo": "'$(id)'"})
    assert report["output"] == "it's '$(id)' <&> c"


def test_everything_that_dap_lacks_is_named(weir):
    text = flow(
        node("ask", "human"),
        node("run", "shell", {"run": "make", "env": {"V": "{{ inputs.v }}"}, "cwd": "x"}),
        step("fan", each="[1]", join="always"),
        step("last"),
        edges=[{"from": "ask", "to": "run", "when": "output | length > 3"},
               {"from": "run", "to": "fan", "max": 2}],
        inputs={"v": "string"}, **{"finally": ["last"]})
    done = weir("export", weir.write("flow.yaml", text), "--format", "dap", "-o", "out", exits=2)
    for part in ("human", '"inputs" in a template', '"cwd"', '"each"', "a join", '"max"',
                 "output | length > 3", '"inputs"', '"finally"'):
        assert part in done.stderr
    assert not (weir.folder / "out").exists()


def test_a_credential_stops_the_export(weir):
    config = {"op": "read_issue", "repo": "o/r", "issue": 1, "token": "ghp_" + "a1B2" * 9}
    done = weir("export", weir.write("flow.yaml", flow(node("a", "github", config))),
                "--format", "dap", exits=2)
    assert "a1B2" not in done.stdout + done.stderr

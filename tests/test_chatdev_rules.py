"""ChatDev's rules where they combine. Unlike those in cases/, these results were not recorded from
ChatDev: each was worked out by hand from its rules, and holds directly and after an import."""

import json

import pytest

from support.chatdev import run_with_answers
from support.mock_model import MockModel

FAILED = "==CODE EXECUTION FAILED==\n"


def node(name, kind="passthrough", window=0, **config):
    return {"id": name, "type": kind, "context_window": window, "config": config}


def agent(name, window=0, **config):
    return node(name, "agent", window, provider="openai", base_url="${BASE_URL}",
                api_key="${API_KEY}", **config)


def edge(ends, **keys):
    return dict(zip(("from", "to"), ends), **keys)


def graph(nodes, edges):
    """It starts at its first node and ends at its last. A model is named after its node."""
    for each in nodes:
        if each["type"] == "agent":
            each["config"]["name"] = each["id"]
    return {"start": nodes[0]["id"], "end": nodes[-1]["id"], "nodes": nodes,
            "edges": [edge(each) if isinstance(each, str) else each for each in edges]}


def subgraph(name, nodes, edges=()):
    return node(name, "subgraph", type="config", config=graph(nodes, edges))


def extract(pattern, **config):
    return {"type": "regex_extract", "config": {"pattern": pattern, **config}}


def split(kind, way="regex", sizes=None, **config):
    return {"type": kind, "split": {"type": way, "config": config}, "config": sizes or {}}


def twice(body):
    """Visits b, the body, twice with the task; then z has its last output."""
    return graph([node("a"), body, node("c", "loop_counter", max_iterations=2), node("z")],
                 ["ab", edge("ba", carry_data=False), edge("bz", trigger=False), "bc", "ca",
                  edge("cz", carry_data=False), edge("aa", trigger=False, keep_message=True)])


def run_both_ways(weir, text, task):
    weir.write("flow.yaml", text.encode())
    weir("import", "flow.yaml", "-o", "native.yaml")
    with MockModel(streams=False) as model:
        runs = [run_with_answers(weir, model, file, task) for file in ("flow.yaml", "native.yaml")]
    assert [run["status"] for run in runs] == ["succeeded"] * 2
    assert runs[0]["output"] == runs[1]["output"]
    return runs[0]["output"]


CASES = {
    "a tree sends the static message to its first level only": (
        graph([node("a"), node("l", "literal", content="1 2 3"), agent("t")],
              ["al", "at", edge("lt", dynamic=split("tree", sizes={"group_size": 2},
                                                    pattern=r"\d"))]),
        "s", "t[user:t[user:s|user:1|user:2]|user:t[user:s|user:3]]"),
    "json units are spelled as Python does": (
        graph([node("a"), node("b"), agent("z")],
              [edge("ab", dynamic=split("map", "json_path", json_path="k")), "bz"]),
        '{"k": [1.50, null, [1e2, true]]}', "z[user:1.5|user:None|user:[100.0, true]]"),
    "maps need not agree on a group size": (
        graph([node("a"), node("l", "literal", content="x"), node("b"), agent("z")],
              ["al", edge("ab", dynamic={"type": "map"}),
               edge("lb", dynamic=split("map", "message", {"group_size": 5})), "bz"]),
        "s", "z[user:s|user:x]"),
    "of several outputs only the last survives clear_context": (
        graph([node("a"), node("b"), agent("z")],
              [edge("ab", dynamic=split("map", pattern=r"\w")), edge("bz", clear_context=True)]),
        "x y", "z[user:y]"),
    "a dropped message has cleared the context": (
        graph([node("a"), node("b"), agent("z")],
              ["ab", "az", edge("bz", clear_context=True,
                                process=extract("q", on_no_match="drop"))]),
        "s", "z[user:]"),
    "a subgraph gives all that its final node said": (
        graph([subgraph("s", [node("c", "loop_counter", max_iterations=1), agent("b")],
                        [edge("cb", dynamic=split("map", pattern=r"\bL\w+|\d"))]), agent("z")],
              ["sz"]),
        "s", "z[user:b[user:Loop]|user:b[user:1]]"),
    "a subgraph with no message makes one up": (
        graph([node("a"), subgraph("s", [agent("b", input_mode="prompt")])],
              [edge("as", carry_data=False)]),
        "s", "b[user:=== INPUT FROM SUBGRAPH (user) ===\n\n]"),
    "a window is trimmed before the node's own output joins it": (
        twice(agent("b", 1)), "s", "b[user:s|assistant:b[user:s]|user:s]"),
    "patterns are Python's": (
        graph([node("a"), node("z")], [edge("az", process=extract(r"[\u4e00-\u9fff]{,2}\n\Z"))]),
        "一\n二三四\n", "三四\n"),
    "a counter counts each unit": (
        graph([node("a"), node("c", "loop_counter", max_iterations=2, message="two"), agent("z")],
              [edge("ac", dynamic=split("map", pattern=r"\d")), "cz"]),
        "1 2 3 4 5", "z[user:two|user:two]"),
    "reflection adds the labelled text even to an empty queue": (
        graph([node("a"), agent("z", role="S", thinking={
            "type": "reflection", "config": {"reflection_prompt": "R"}})],
              [edge("az", carry_data=False)]),
        "s", "z[user:Here is a conversation between two roles: SYSTEM: S\n\nUSER: \n\n"
             "ASSISTANT: z[system:S|user:|user:] R]"),
    "a match whose group is unset is passed over": (
        graph([node("a"), node("z")], [edge("az", process=extract(r"x|(\d)", group=1))]),
        "x 1 2", "1"),
    "capitals are spelled out": (
        graph([node("a"), node("z")],
              [edge("az", process={"type": "function", "config": {"name": "uppercase_payload"}})]),
        "Straße ﬁn İ", "STRASSE FIN İ"),
    "a subgraph keeps its workspace from visit to visit": (
        twice(subgraph("b", [node("p", "python")])),
        "open('f', 'a').write('x')\nprint(open('f').read())", "xx\n"),
    "a missing interpreter is a message": (
        graph([node("p", "python", interpreter="./none")], []), "pass",
        f"{FAILED}Interpreter ./none not found"),
    "a script's failure has its stderr as it was": (
        graph([node("p", "python")], []), "import sys\nsys.stderr.write(' e\\n\\n')\nsys.exit(3)",
        f"{FAILED}Script execution failed\nexit_code=3\nstderr:\n e\n\n"),
}


@pytest.mark.parametrize("name", CASES)
def test_rule(weir, name):
    body, task, output = CASES[name]
    assert run_both_ways(weir, json.dumps({"graph": body}, ensure_ascii=False), task) == output


@pytest.mark.parametrize("value, content, output", [
    ("1.50", "v${V}", "v1.5"),
    ("4_000", "v${V}", "v4000"),
    ("12e3", "v${V}", "v12e3"),
    ("[a, on, {k: ~}]", "v${V}", "v['a', True, {'k': None}]"),
    ("text", " ${V}\n", "text"),
])
def test_a_var_reads_as_in_python(weir, value, content, output):
    body = json.dumps(graph([node("a", "literal", content=content)], []))
    assert run_both_ways(weir, f"vars: {{V: {value}}}\ngraph: {body}", "") == output


def test_a_placeholder_that_cannot_be_filled_is_named(weir):
    body = graph([node("a"), node("z")], [edge("az", process=extract("${HOME}"))])
    done = weir("check", weir.write("flow.yaml", json.dumps({"graph": body})), exits=2)
    assert "${HOME} must be one of the vars" in done.stdout + done.stderr


@pytest.mark.parametrize("statement, result", [
    ("return ['é', None]", "['é', None]"),
    ("return {'k': None}", '{\n  "k": null\n}'),
    ("raise ValueError('why')", "Tool f error: why"),
])
def test_what_a_model_hears_of_a_users_tool(weir, statement, result):
    weir.write("functions/function_calling/mine.py", f"async def f():\n    {statement}\n")
    body = graph([agent("a", tooling=[{"type": "function", "config": {"tools": [{"name": "f"}]}}])],
                 [])
    assert run_both_ways(weir, json.dumps({"graph": body}), "CALL f {}") == (
        f"a[user:CALL f {{}}|assistant:|tool:{result}]")

"""DAP bundles: conditions, routing, state, failure, retries and gates."""

import json
import random
from pathlib import Path

import pytest

from support import dap
from support.dap import END, ROUTES, bash, bundle, compare, function, visits
from support.program import wait_until

VECTORS = json.loads((Path(__file__).parent / "cases/dap-conditions.json").read_text())
FAILED = compare("final_status", "==", "failed")
STEPS = """
    def give(state, config):
        return config.get("delta", {})

    def load(state, config):
        return {**config["blank"], **config["delta"]}

    def show(state, config):
        return {"extensions": {"seen": {"state": state, "config": config}}, "__audit": {"a": 1}}

    def count(state, config):
        with open("trail", "a+") as trail:
            print(config["name"], file=trail)
            trail.seek(0)
            steps = len(trail.readlines())
        assert steps not in config["bad_steps"]
        return {"steps": steps, "final_status": "running"}

    def nothing(state, config):
        return None
    """


@pytest.fixture(autouse=True)
def steps(weir):
    weir.write("steps.py", STEPS)


def give(**delta):
    return function("give", delta=delta)


def under(condition, prefix):
    """The condition with its extensions moved one level down."""
    if isinstance(condition, list):
        return [under(child, prefix) for child in condition]
    moved = {key: under(value, prefix) if key in ("children", "and", "or") else value
             for key, value in condition.items()}
    if moved.get("field", "").startswith("extensions."):
        moved["field"] = f"extensions.{prefix}{moved['field'].removeprefix('extensions')}"
    return moved


@pytest.mark.parametrize("route", ROUTES)
def test_every_condition_vector_routes(weir, route):
    """One long pipeline, in which each vector has extensions of its own. The retry block is there
    to raise DAP's step limit."""
    blank = {"commit_sha": None, "diff_stats": {}, "node_attempts": {}, "final_status": "running"}
    agents, edges = {}, []
    for number, vector in enumerate(VECTORS):
        delta = {**vector["state"],
                 "extensions": {f"v{number}": vector["state"].get("extensions", {})}}
        agents[f"load{number}"] = function("load", blank=blank, delta=delta)
        agents[f"yes{number}"] = give()
        after = f"load{number + 1}"
        edges += [(f"load{number}", f"yes{number}", under(vector["condition"], f"v{number}")),
                  (f"load{number}", after), (f"yes{number}", after)]
    agents[after] = give(final_status="success")
    value = bundle(agents, [*edges, (after, END)],
                   {after: {"retry": {"max_retries": 1, "retry_to": after}}})
    ran = visits(dap.run(weir, dap.by_route(weir, value, route)))
    assert [f"yes{number}" in ran for number in range(len(VECTORS))] == [
        vector["expect"] for vector in VECTORS]


def test_a_function_gets_what_dap_gives_it(weir):
    value = bundle({"a": give(repo="o/r", attempt="3", colour="red"),
                    "b": function("show", text="{{ x }} ${HOME} $${y}", n=[1.5, None])})
    report = dap.run(weir, value, {"extensions": {"first": 1}})
    seen = report["state"]["extensions"]["seen"]
    state, config = seen["state"], seen["config"]
    assert (state["run_id"], state["repo"], state["attempt"]) == (report["id"], "o/r", 3)
    assert (state["prompt_xml"], state["max_attempts"], state["commit_sha"]) == ("", 3, None)
    assert state["extensions"] == {"first": 1, "colour": "red"}
    assert config.pop("__pipeline_state")["repo"] == "o/r"
    assert config == value["bundled_agents"]["b"]["runtime_config"]
    assert set(report["state"]["extensions"]) == {"first", "colour", "seen"}


@pytest.mark.parametrize("state", [{"colour": 1}, {"attempt": "many"}])
def test_a_state_that_dap_refuses_is_refused(weir, state):
    name = dap.write(weir, bundle({"a": give()}))
    done = weir("run", name, "--trust", "--state", json.dumps(state), exits=2)
    assert next(iter(state)) in done.stderr


@pytest.mark.parametrize("first, defaults, exits", [
    (give(), {}, 0),
    (give(), {"requires_terminal_final_status": True}, 1),
    (give(final_status="success"), {"requires_terminal_final_status": True}, 0),
    (give(final_status="failed"), {}, 1),
    (give(final_status="aborted"), {}, 1),
    (function("nothing"), {}, 1),
])
def test_final_status(weir, first, defaults, exits):
    dap.run(weir, bundle({"a": first}, **defaults), exits=exits)


def test_a_failure_stops_a_plain_chain(weir):
    report = dap.run(weir, bundle({"a": bash("echo oops >&2; exit 3"), "b": give()}), exits=1)
    assert visits(report) == {"a": 1}
    assert report["state"]["final_status"] == "failed"
    assert report["state"]["verification_reason"] == (
        "Node a failed: Command exited with code 3: oops")


@pytest.mark.parametrize("route", ROUTES)
def test_a_failure_takes_only_an_edge_that_looks_at_it(weir, route):
    agents = {"a": bash("exit 1"), "blind": give(), "mend": give(final_status="success"),
              "last": give()}
    edges = [("a", "blind", compare("attempt", "==", 0)), ("a", "mend", FAILED), ("a", "last"),
             ("blind", END), ("mend", "last"), ("last", END)]
    report = dap.run(weir, dap.by_route(weir, bundle(agents, edges), route))
    assert visits(report) == {"a": 1, "mend": 1, "last": 1}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("failures, ran, attempts", [
    (2, {"code": 3, "test": 3, "done": 1}, {}),
    (3, {"code": 3, "test": 3, "give_up": 1, "done": 1}, {"test": 3}),
])
def test_retry_block(weir, route, failures, ran, attempts):
    script = f"echo x >> tries; n=$(wc -l < tries); echo try $n >&2; [ $n -gt {failures} ]"
    retry = {"max_retries": 2, "retry_to": "code", "on_failure": "give_up", "feedback_into": "why"}
    agents = {"code": give(), "test": bash(script), "give_up": give(), "done": give()}
    edges = [("code", "test"), ("test", "done"), ("give_up", "done"), ("done", END)]
    name = dap.by_route(weir, bundle(agents, edges, {"test": {"retry": retry}}), route)
    report = dap.run(weir, name, exits=1 if attempts else 0)
    assert visits(report) == ran
    assert report["state"]["node_attempts"] == attempts
    assert report["state"]["extensions"]["why"].endswith("try 2")


@pytest.mark.parametrize("delta, feedback", [
    ({"last_test_output": "2 failed"}, "2 failed"),
    ({}, "Node a matched retry.short_circuit_on"),
])
def test_a_short_circuit_retries_without_failing(weir, delta, feedback):
    retry = {"max_retries": 1, "retry_to": "a", "feedback_into": "why",
             "short_circuit_on": {"field": "tests_passed", "op": "eq", "value": False}}
    value = bundle({"a": give(**delta), "b": give()}, nodes={"a": {"retry": retry}})
    report = dap.run(weir, value, {"verification_reason": "stale"})
    assert visits(report) == {"a": 2}
    assert report["state"]["extensions"] == {"why": feedback}


def test_the_step_limit(weir):
    edges = [("a", END, FAILED), ("a", "b"), ("b", "a")]
    report = dap.run(weir, bundle({"a": give(), "b": give()}, edges), exits=1)
    assert sum(visits(report).values()) == 50


def walk(names, ways, retries, bad_steps):
    """The nodes that DAP would run, and whether the run would fail."""
    trail, attempts, failed, at = [], {}, False, names[0]
    while at != END:
        trail.append(at)
        failed = len(trail) in bad_steps
        retry = retries.get(at)
        attempts[at] = attempts.get(at, 0) + 1 if failed else 0
        if failed and retry:
            at = retry["retry_to" if attempts[at] <= retry["max_retries"] else "on_failure"]
        else:
            at = next(target for target, step in ways[at]
                      if (step == "failed" if failed else step in (len(trail), None)))
    return trail, failed


@pytest.mark.parametrize("seed", range(10))
def test_random_pipelines_take_the_path_that_dap_would(weir, seed):
    """Edges go anywhere, so loops overlap and have several ways in."""
    choose = random.Random(seed)
    names = [f"n{number}" for number in range(6)]
    ways = {name: [(choose.choice(names), choose.randrange(1, 16)) for _ in range(3)]
            + [(choose.choice([*names, END]), "failed"), (onward, None)]
            for name, onward in zip(names, [*names[1:], END])}
    retries = {name: {"max_retries": choose.randint(1, 2), "on_failure": choose.choice(names),
                      "retry_to": choose.choice(names[:names.index(name) + 1])}
               for name in choose.sample(names, 2)}
    bad_steps = choose.sample(range(1, 16), 6)
    tests = {None: None, "failed": FAILED}
    edges = [(name, target, tests.get(step, compare("extensions.steps", "==", step)))
             for name in names for target, step in ways[name]]
    value = bundle({name: function("count", name=name, bad_steps=bad_steps) for name in names},
                   edges, {name: {"retry": retry} for name, retry in retries.items()})
    trail, failed = walk(names, ways, retries, bad_steps)
    dap.run(weir, value, exits=int(failed))
    assert weir.read("trail").split() == trail


def gated(first=None, **defaults):
    return bundle({"a": first or give(), "gate-ship": give(final_status="success")},
                  approval_required_nodes=["gate-ship"], **defaults)


@pytest.mark.parametrize("extensions, exits", [
    ({"auto_approve": True}, 0),
    ({"auto_approve": "true"}, 3),
    ({"auto_approve_nodes": ["ship_gate"]}, 0),
    ({"auto_approve_nodes": ["other"]}, 3),
    ({"auto_approve_nodes": None}, 3),
])
def test_the_starter_can_lift_a_gate(weir, extensions, exits):
    dap.run(weir, gated(), {"extensions": extensions}, exits=exits)


def test_a_node_cannot_lift_a_gate(weir):
    dap.run(weir, gated(give(auto_approve=True, auto_approve_nodes=["gate-ship"])), exits=3)


def test_a_rejected_gate_is_a_rejected_run(weir):
    report = dap.run(weir, gated(requires_terminal_final_status=True), exits=3)
    weir("reject", report["id"])
    assert weir.json("wait", report["id"], exits=4)["status"] == "rejected"


def test_a_gate_that_times_out_fails_the_run(weir):
    run_id = dap.run(weir, gated(gate_timeout_seconds=1), exits=None)["id"]
    wait_until(lambda: weir.json("status", run_id)["status"] == "failed")
    report = weir.json("status", run_id)
    assert "gate approval timed out" in report["error"]
    assert visits(report) == {"a": 1}


def edited(change):
    value = bundle({"alpha": give(), "beta": give()})
    change(value, value["pipeline"])
    return value


@pytest.mark.parametrize("change, message", [
    (lambda b, p: b.update(schema_version="pipeline-export/9"), "pipeline-export/2"),
    (lambda b, p: p.update(entry_point="alpah"), 'did you mean "alpha"'),
    (lambda b, p: p["nodes"][0].update(agent_id="alfa"), 'no agent named "alfa"'),
    (lambda b, p: p["edges"][0].update(conditon=FAILED), 'did you mean "condition"'),
    (lambda b, p: p["defaults"].update(approval_required=["beta"]), "approval_required_nodes"),
    (lambda b, p: p["edges"][1].update(source="alpha"), "second edge without a condition"),
    (lambda b, p: p["edges"][0].update(condition={"type": "not", "children": []}), "one child"),
    (lambda b, p: p["edges"][0].update(condition=compare("repo", "~", 1)), "operator"),
    (lambda b, p: p["defaults"].update(approval_required_nodes=["gone"]), 'no node named "gone"'),
    (lambda b, p: p["nodes"][0].update(retry={"max_retries": 21, "retry_to": "alpha"}), "20"),
    (lambda b, p: p["nodes"][0].update(retry={"max_retries": 1, "retry_to": "beta"}), "back to"),
    (lambda b, p: b["bundled_agents"]["beta"].update(runtime_id="cortex-agent"), "cortex-agent"),
])
def test_mistakes_are_placed(weir, change, message):
    done = weir("check", dap.write(weir, edited(change)), exits=2)
    assert any(line.startswith("pipeline.json:") and message in line
               for line in (done.stdout + done.stderr).splitlines()), done.stderr


def test_harmless_extra_keys_open(weir):
    value = bundle({"a": {**give(), "description": "x", "_note": 1, "owner": "me"}})
    value["pipeline"].update(version=2, metadata={})
    del value["bundled_agents"]["a"]["prompt_template"]
    done = weir("check", dap.write(weir, value))
    assert '"owner"' in done.stdout + done.stderr
    assert "_note" not in done.stdout + done.stderr

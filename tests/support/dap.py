"""DAP bundles written as Python values, and a check of DAP's closed schema."""

import json

END = "__end__"
NO_PROMPT = "<agent_prompt/>"


def agent(runtime, config=None, prompt=NO_PROMPT, **keys):
    return {"name": "Agent", "role": "post_check", "runtime_id": runtime,
            "runtime_config": config or {}, "prompt_template": prompt, **keys}


def bash(command, **keys):
    return agent("bash", {"command": command}, **keys)


def function(name, /, **config):
    return agent("python-func", {"callable_path": f"steps:{name}", **config})


def compare(field, operator, value):
    return {"type": "comparison", "field": field, "operator": operator, "value": value}


def bundle(agents, edges=None, nodes=None, profiles=None, **defaults):
    """One node for each agent, under its id. An edge is (source, target[, condition]); without
    edges the nodes form a chain. nodes holds further keys by id."""
    ids = list(agents)
    edges = list(zip(ids, [*ids[1:], END])) if edges is None else edges
    return {
        "schema_version": "pipeline-export/2",
        "pipeline": {
            "name": "Pipeline",
            "state_schema_ref": "PipelineState.v1",
            "entry_point": ids[0],
            "nodes": [{"id": name, "agent_id": name, **(nodes or {}).get(name, {})}
                      for name in ids],
            "edges": [{"id": f"e{number}", **dict(zip(("source", "target", "condition"), edge))}
                      for number, edge in enumerate(edges)],
            "defaults": defaults,
        },
        "bundled_agents": agents,
        "backend_profiles": profiles,
    }


def write(weir, value, name="pipeline.json"):
    return weir.write(name, json.dumps(value, indent=1).encode())


def run(weir, value, state=None, **options):
    """value is a bundle, or the name of a file."""
    name = write(weir, value) if isinstance(value, dict) else value
    return weir.json("run", name, "--trust", "--state", json.dumps(state or {}), **options)


def visits(report):
    return {name: node["visits"] for name, node in report["nodes"].items() if node["visits"]}


def assert_keys(value, required, optional=""):
    assert set(required.split()) <= set(value) <= set(f"{required} {optional}".split()), value


def assert_condition(condition):
    if condition["type"] == "comparison":
        assert_keys(condition, "type field operator value")
        assert condition["operator"] in ("==", "!=", "<", "<=", ">", ">=")
        assert not isinstance(condition["value"], (list, dict))
        return
    assert_keys(condition, "type children")
    assert condition["type"] in ("and", "or") or len(condition["children"]) == 1
    for child in condition["children"]:
        assert_condition(child)


def reach(start, links):
    seen = {start}
    while more := {target for source, target in links if source in seen} - seen:
        seen |= more
    return seen


def export(weir, name):
    """Exports to exported.json, and checks what DAP's import would."""
    weir("export", name, "--format", "dap", "-o", "exported.json")
    value = json.loads(weir.read("exported.json"))
    assert_keys(value, "schema_version pipeline bundled_agents", "backend_profiles")
    assert value["schema_version"] == "pipeline-export/2"
    pipeline = value["pipeline"]
    assert_keys(pipeline, "name state_schema_ref entry_point nodes edges defaults",
                "description schema_version")
    assert_keys(pipeline["defaults"], "requires_terminal_final_status",
                "approval_required_nodes gate_timeout_seconds")
    for node in pipeline["nodes"]:
        assert_keys(node, "id agent_id", "position retry")
        assert_keys(value["bundled_agents"][node["agent_id"]],
                    "name role runtime_id prompt_template",
                    "runtime_config input_schema output_schema timeout_ms")
    for edge in pipeline["edges"]:
        assert_keys(edge, "id source target", "condition label")
        assert_condition(edge.get("condition", {"type": "and", "children": []}))
    plain = [edge["source"] for edge in pipeline["edges"] if "condition" not in edge]
    assert len(plain) == len(set(plain))
    links = [(edge["source"], edge["target"]) for edge in pipeline["edges"]]
    links += [(node["id"], node["retry"][key]) for node in pipeline["nodes"] if "retry" in node
              for key in ("retry_to", "on_failure")]
    ids = {node["id"] for node in pipeline["nodes"]}
    assert ids <= reach("__start__", links)
    assert ids <= reach(END, [(target, source) for source, target in links])
    return value


def by_route(weir, value, route):
    """The name of the file to run: the bundle itself, its import, or that exported again."""
    name = write(weir, value) if isinstance(value, dict) else value
    if route == "direct":
        return name
    weir("import", name, "-o", "imported.yaml")
    if route == "exported":
        export(weir, "imported.yaml")
    return "exported.json" if route == "exported" else "imported.yaml"


ROUTES = ("direct", "imported", "exported")

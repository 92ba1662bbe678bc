"""Workflows written as Python values, for tests that vary a config."""

import json


def node(name, kind, config=None, **keys):
    return {"id": name, "type": kind, "config": config or {}, **keys}


def flow(*nodes, edges=None, **keys):
    """JSON text, which is YAML too. Without edges, the nodes form a chain."""
    if edges is None:
        edges = [{"from": one["id"], "to": other["id"]} for one, other in zip(nodes, nodes[1:])]
    return json.dumps({**keys, "nodes": nodes, "edges": edges}, indent=1, ensure_ascii=False)


def one_step(script):
    """YAML for a workflow whose only node, "step", runs the script."""
    config = json.dumps({"run": script}, ensure_ascii=False)
    return f"nodes:\n  - id: step\n    type: shell\n    config: {config}\n"


def agent(model, name="ask", keys=None, **config):
    """An agent that talks to the mock, and retries without pausing."""
    quick = {"min_wait_seconds": "1ms", "max_wait_seconds": "1ms"}
    config = {"model": "m", "base_url": model.base_url, "retry": quick, **config}
    return node(name, "agent", config, **(keys or {}))


def problems(weir, text, *args, **options):
    """What check says about a workflow that it must refuse."""
    done = weir("check", weir.write("flow.yaml", text), *args, exits=2, **options)
    return done.stdout + done.stderr


def logs(weir):
    done = weir("logs", "last")
    return done.stdout + done.stderr


def statuses(run):
    """Each node's status, from a run's JSON."""
    return {name: facts["status"] for name, facts in run["nodes"].items()}

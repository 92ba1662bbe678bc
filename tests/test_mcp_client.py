"""weir's MCP client against a server made with the official SDK."""

import subprocess

import pytest

from support.flows import agent, flow, node
from support.mock_model import MockModel, Turn
from support.program import ROOT

SERVER = str(ROOT / "tests/mcp_peer/server.js")
LOCAL = {"command": "node", "args": [SERVER, "stdio"]}


@pytest.fixture(params=["stdio", "events", "json"])
def server(request):
    """The part of a config that names the server."""
    if request.param == "stdio":
        yield LOCAL
        return
    with subprocess.Popen(
        ["node", SERVER, request.param], stdout=subprocess.PIPE, text=True
    ) as peer:
        yield {
            "server": peer.stdout.readline().strip(),
            "headers": {"Authorization": "Bearer open-sesame"},
        }
        peer.kill()


def call(server, name, tool, arguments=None, **config):
    return node(
        name, "mcp", {**server, "tool": tool, "arguments": arguments, **config}, allow_failure=True
    )


def test_one_server_serves_the_whole_run(weir, server, request):
    # A reply that is one JSON body has no room for the server's own request.
    pings = [] if "json" in request.node.name else [call(server, "ping", "ping")]
    nodes = weir.run(
        flow(
            call(server, "sum", "add", {"a": 2, "b": "{{ 20 * 2 }}"}),
            call(server, "one", "count"),
            call(server, "refused", "refuse"),
            call(server, "unknown", "nope"),
            call(server, "late", "hang", {"file": str(weir.folder / "aborted")}, timeout="200ms"),
            call(server, "forget", "forget"),
            *pings,
            call(server, "two", "count")
        )
    )["nodes"]
    assert (nodes["sum"]["output"], nodes["sum"]["data"]) == ("42", {"sum": 42})
    assert (
        "no can do" in nodes["refused"]["output"] and "no tool nope" in nodes["unknown"]["output"]
    )
    assert "timed out" in nodes["late"]["output"] and (weir.folder / "aborted").exists()
    assert not pings or nodes["ping"]["output"] == "answered"
    assert nodes["two"]["output"] == "2"


def test_an_agent_gets_every_page_of_tools(weir, server):
    tooling = [
        {
            "type": "mcp_local" if "command" in server else "mcp_remote",
            "prefix": "p",
            "config": server,
        }
    ]
    calls = [("p_add", {"a": 1, "b": 2}), ("p_env_get", {"name": "NOTHING"}), ("p_refuse", {})]
    with MockModel(Turn(calls=calls)) as model:
        run = weir.run(flow(agent(model, prompt="Go", tooling=tooling)))
    assert len(model.bodies[0]["tools"]) == 8
    assert run["output"].endswith("|tool:3|tool:unset|tool:Tool p_refuse error: no can do]")


def test_a_local_server_gets_its_environment_and_is_started_again_after_a_crash(weir):
    closed = {**LOCAL, "inherit_env": False, "env": {"OWN": "own"}}
    nodes = weir.run(
        flow(
            call(LOCAL, "crash", "crash"),
            call(LOCAL, "inherited", "env.get", {"name": "OUTER"}),
            call(closed, "hidden", "env.get", {"name": "OUTER"}),
            call(closed, "own", "env.get", {"name": "OWN"}),
        ),
        env={"OUTER": "outer"},
    )["nodes"]
    assert "exited with code 3: out of luck" in nodes["crash"]["output"]
    assert [nodes[name]["output"] for name in ["inherited", "hidden", "own"]] == [
        "outer",
        "unset",
        "own",
    ]


@pytest.mark.parametrize("server", ["json"], indirect=True)
def test_a_refused_handshake_is_named(weir, server):
    assert "HTTP 401" in weir.run(flow(call({"server": server["server"]}, "a", "count")))["output"]


def test_a_server_that_refuses_the_handshake_is_spoken_to_without_one(weir):
    program = str(ROOT / "tests/mcp_peer/stateless.js")
    with subprocess.Popen(["node", program, "http"], stdout=subprocess.PIPE, text=True) as peer:
        try:
            nodes = weir.run(flow(
                call({"command": "node", "args": [program, "stdio"]}, "local", "greet"),
                call({"server": peer.stdout.readline().strip()}, "remote", "greet")))["nodes"]
        finally:
            peer.kill()
    assert [nodes[name]["output"] for name in nodes] == ["hello", "hello"]

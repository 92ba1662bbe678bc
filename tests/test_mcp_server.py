"""weir mcp, against the official SDK's client and raw lines."""

import json
import subprocess

import pytest

from support.piston import Piston, recorded
from support.program import ROOT

RELEASE = """
    name: ship it
    description: Ships a version.
    inputs:
      version: {type: string}
      level: {type: choice, options: [low, high], default: low}
    nodes:
      - id: deploy
        type: shell
        gate: {message: "Ship {{ inputs.version }}?"}
        config: {run: 'echo "shipped $INPUT_VERSION $(cat)"'}
"""


def through_sdk(weir, calls, *args, **env):
    done = subprocess.run(
        ["node", ROOT / "tests/mcp_peer/client.js",
         json.dumps([{"name": name, "arguments": arguments} for name, arguments in calls]),
         weir.binary, "mcp", *args],
        cwd=weir.folder, env=weir.environment({"SANDBOX_RUN_TIMEOUT": 30000, **env}),
        capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    return seen["tools"], [(result["isError"], result["content"][0]["text"])
                           for result in seen["results"]]


def exchange(weir, *messages, args=(), env=None):
    lines = "\n".join(m if isinstance(m, str) else json.dumps({"jsonrpc": "2.0", **m})
                      for m in messages)
    return list(map(json.loads, weir("mcp", *args, input=lines, env=env).stdout.splitlines()))


def call(weir, name, *args, **arguments):
    request = {"id": 0, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    [reply] = exchange(weir, request, args=args)
    return reply["result"]["isError"], reply["result"]["content"][0]["text"]


def test_run_code_needs_no_settings(weir):
    codes = ["print(6 * 7)", "raise SystemExit(3)", " ", "while True: pass", 7]
    tools, results = through_sdk(weir, [("run_code", {"code": code}) for code in codes],
                                 SANDBOX_RUN_CPU_TIME=900)
    assert [(tool["name"], tool["inputSchema"]["required"]) for tool in tools] == [
        ("run_code", ["code"])]
    assert results[0] == (False, '{"stdout": "42\\n", "stderr": "", "exit_code": 0}')
    assert results[1] == (False, '{"stdout": "", "stderr": "", "exit_code": 3}')
    assert results[2] == (False, '{"stdout": "", "stderr": "No code provided", "exit_code": -2}')
    assert json.loads(results[3][1])["message"] == "Time limit exceeded"
    assert results[4][0]


def test_the_variables_set_run_code(weir):
    with Piston() as piston:
        piston.answer = lambda request: recorded(request["files"][0]["content"])
        tools, results = through_sdk(
            weir, [("run_code", {"code": name}) for name in ("success", "unknown_runtime")],
            SANDBOX_URL=piston.url, SANDBOX_LANGUAGE="py", SANDBOX_VERSION="3.x",
            SANDBOX_TOOL_DESCRIPTION="Runs it.", SANDBOX_RESULT_FIELDS="status, stdout")
    assert tools[0]["description"] == "Runs it."
    assert results[0] == (False, '{"status": null, "stdout": "42\\n"}')
    assert results[1][0] and "runtime is unknown" in results[1][1]
    assert [piston.requests[0][key] for key in ("language", "version", "run_timeout")] == [
        "py", "3.x", 30000]


@pytest.mark.parametrize("name, value", [
    ("SANDBOX_RESULT_FIELDS", "stdout,colour"), ("SANDBOX_RUN_TIMEOUT", "0"), ("SANDBOX_URL", "x")])
def test_a_bad_variable_is_named_at_the_start(weir, name, value):
    assert name in weir("mcp", env={name: value}, exits=2).stderr


def test_protocol_faults_get_their_codes_and_notifications_nothing(weir):
    replies = exchange(
        weir, {"id": "a", "method": "initialize", "params": {"protocolVersion": "2024-11-05"}},
        {"id": 1, "method": "initialize", "params": {"protocolVersion": "1999"}},
        {"method": "notifications/unheard-of"}, "{oops", "[]", {"id": 2, "method": "nope"},
        {"id": 3, "method": "tools/call", "params": {"name": "approve"}},
        {"id": 4, "method": "tools/call",
         "params": {"name": "run_code", "arguments": {"code": "while True: pass"}}},
        {"method": "notifications/cancelled", "params": {"requestId": 4}}, "")
    assert [reply["result"]["protocolVersion"] for reply in replies[:2]] == [
        "2024-11-05", "2025-11-25"]
    assert [(reply["id"], reply["error"]["code"]) for reply in replies[2:]] == [
        (None, -32700), (None, -32600), (2, -32601), (3, -32602)]


def test_a_workflow_reports_its_gate_and_later_its_result(weir):
    flow = weir.write("release.yaml", RELEASE)
    weir("trust", flow)
    tools, [(failed, text)] = through_sdk(weir, [("ship_it", {"version": "1.4", "input": "now"})],
                                          flow)
    schema = tools[1]["inputSchema"]
    assert (schema["required"], schema["properties"]["level"]["enum"]) == (
        ["version"], ["low", "high"])
    run = json.loads(text)
    assert (failed, run["status"], run["prompts"][0]["text"]) == (False, "waiting", "Ship 1.4?")
    assert json.loads(call(weir, "ship_it", flow, run_id=run["id"])[1])["status"] == "waiting"

    weir("approve", run["id"])
    weir("wait", run["id"])
    failed, text = call(weir, "ship_it", flow, run_id=run["id"])
    assert (failed, json.loads(text)["output"].strip()) == (False, "shipped 1.4 now")


def test_a_call_cannot_grant_trust_or_skip_an_input(weir):
    flow = weir.write("release.yaml", RELEASE)
    failed, text = call(weir, "ship_it", flow, trust=True)
    assert failed and "weir trust" in text and "version" in text
    assert "[]" in weir("runs", "--json").stdout


def test_a_client_needs_no_handshake(weir):
    done = subprocess.run(
        ["node", ROOT / "tests/mcp_peer/stateless.js", "client", weir.binary, "mcp"],
        env=weir.environment({"SANDBOX_RUN_TIMEOUT": 30000}), capture_output=True, text=True,
        timeout=60)
    assert '"stdout": "42' in done.stdout, done.stderr
    meta = {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    [reply] = exchange(weir, {"id": 1, "method": "tools/list", "params": {"_meta": meta}})
    assert reply["error"]["code"] == -32022 and "2026-07-28" in reply["error"]["data"]["supported"]

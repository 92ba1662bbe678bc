"""The agent kind against mocks of the model APIs."""

import json
import re
import threading
import time

import pytest

from support.flows import agent, flow, logs, node, problems
from support.mock_model import MockModel, Turn, event_stream, openai_reply
from support.mock_server import Reply
from support.program import wait_until

PROVIDERS = ["openai", "anthropic", "gemini"]
KEY = "sk-test-0123456789"
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


def changed(reply, **changes):
    vars(reply).update(changes)
    return reply


def refusal(status, message="no", **headers):
    return Reply({"error": {"message": message}}, status, headers)


def test_a_bare_file_runs_the_fenced_code_of_a_reply(weir):
    with MockModel("Here:\n```python\nprint(6 * 7)\n```\nDone.") as model:
        run = weir.run(
            """
            nodes:
              - id: writer
                type: agent
                config:
                  provider: openai
                  name: gpt-4o
                  api_key: ${API_KEY}
                  role: Write Python.
              - id: runner
                type: python
                config: {timeout_seconds: 30}
            edges:
              - {from: writer, to: runner}
            """,
            "--input",
            "Multiply.",
            env={"API_KEY": KEY, "OPENAI_BASE_URL": model.base_url},
        )
    assert run["output"] == "42\n"
    assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert model.bodies[0]["messages"] == [
        {"role": "system", "content": "Write Python."},
        {"role": "user", "content": "Multiply."},
    ]


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_protocol_calls_tools_and_reads_split_replies(weir, provider, streams):
    def split(turn):
        return lambda request: changed(model.say(request, turn), chunk_size=7)

    calls = [
        ("save_file", {"path": "a.txt", "content": "é\n"}),
        ("load_file", {"path_or_id": "a.txt"}),
    ]
    with MockModel(split(Turn("Saving.", calls)), split("Grüße, 世界!"), streams=streams) as model:
        run = weir.run(
            flow(
                agent(
                    model,
                    provider=provider,
                    api_key="${MY_KEY}",
                    role="Be brief.",
                    prompt="Hi",
                    params={"max_tokens": 50, "temperature": 0.5},
                    tools=["save_file", "load_file"],
                )
            ),
            env={"MY_KEY": KEY},
        )
    assert run["output"] == "Grüße, 世界!"
    assert "Grüße, 世界!" in logs(weir)
    request, body = model.requests[1], model.bodies[1]
    assert KEY not in request.target
    if provider == "openai":
        assert [message["role"] for message in body["messages"]] == [
            "system",
            "user",
            "assistant",
            "tool",
            "tool",
        ]
        assert (
            json.loads(body["messages"][2]["tool_calls"][0]["function"]["arguments"]) == calls[0][1]
        )
        assert body["messages"][4] == {"role": "tool", "content": "é\n", "tool_call_id": "call_2"}
        assert body["tools"][0]["function"]["parameters"]["required"] == ["path", "content"]
    elif provider == "anthropic":
        assert (request.headers["x-api-key"], body["system"], body["max_tokens"]) == (
            KEY,
            "Be brief.",
            50,
        )
        thinking, text, call, _ = body["messages"][1]["content"]
        assert thinking == {"type": "thinking", "thinking": "Let me see.", "signature": "signed"}
        assert (text["text"], call["input"]) == ("Saving.", calls[0][1])
        assert body["messages"][2]["content"][1] == {
            "type": "tool_result",
            "content": "é\n",
            "tool_use_id": "toolu_2",
            "is_error": False,
        }
        assert "input_schema" in body["tools"][0]
    else:
        assert (request.path, request.headers["x-goog-api-key"]) == (
            "/v1/models/m:streamGenerateContent",
            KEY,
        )
        assert body["generationConfig"] == {"temperature": 0.5, "maxOutputTokens": 50}
        assert body["contents"][1]["parts"][-1]["thoughtSignature"] == "signed"
        assert body["contents"][2]["parts"][1] == {
            "functionResponse": {"name": "load_file", "response": {"output": "é\n"}}
        }


@pytest.mark.parametrize("provider", PROVIDERS)
def test_tokens_are_priced_against_the_budget(weir, provider):
    with MockModel(*[Turn(calls=[("get_current_time", {})])] * 5) as model:
        run = weir.run(
            flow(
                agent(
                    model,
                    provider=provider,
                    prompt="Go",
                    tools=["get_current_time"],
                    price={"input": 100, "output": 1000},
                    budget_usd=0.39,
                )
            ),
            exits=1,
        )
    assert "budget of $0.39" in run["error"]
    assert len(model.requests) == 2


def test_a_reply_shows_in_the_log_while_it_is_written_and_can_be_cancelled(weir):
    reply = openai_reply(Turn("First line\nand the rest"), True)
    with MockModel(changed(reply, stall_at=reply.body.rindex("data: {"))) as model:
        weir.run(flow(agent(model, prompt="Go")), "--detach")
        wait_until(lambda: "First line" in logs(weir))
        weir("cancel", "last")
    assert weir.json("status", "last")["status"] == "cancelled"


def test_what_can_pass_is_tried_again(weir):
    def whole():
        return openai_reply(Turn("A wrong start"), True)

    unfinished = event_stream([{"choices": [{"delta": {"content": "Half"}}]}])
    overloaded = event_stream([{"error": {"type": "overloaded_error", "message": "Overloaded"}}])
    script = [
        refusal(429),
        refusal(503),
        changed(whole(), cut_at=300),
        changed(whole(), stall_at=300),
        unfinished,
        overloaded,
        "Whole",
    ]
    with MockModel(*script) as model:
        retry = {"max_attempts": 9, "max_wait_seconds": "1ms"}
        run = weir.run(flow(agent(model, prompt="Go", retry=retry, stall_timeout="700ms")))
    assert run["output"] == "Whole"
    assert "sent nothing" in logs(weir)


@pytest.mark.parametrize(
    "limit",
    [
        refusal(429, **{"Retry-After": "1"}),
        Reply({"error": {"details": [{"retryDelay": "1.0s"}]}}, 429),
    ],
)
def test_retry_after_is_honoured(weir, limit):
    moments = []

    def note(answer):
        return lambda request: moments.append(time.monotonic()) or answer

    with MockModel(note(limit), note("Yes")) as model:
        weir.run(flow(agent(model, prompt="Go")))
    assert moments[1] - moments[0] >= 0.99


@pytest.mark.parametrize(
    "reply, words",
    [
        (refusal(401, f"Bad key {KEY}"), "HTTP 401: Bad key ***"),
        (refusal(400, "Too long"), "HTTP 400: Too long"),
        (Reply({"error": {"message": "Pay up", "code": "insufficient_quota"}}, 429), "Pay up"),
        (Reply("<html>Welcome</html>"), "check base_url"),
    ],
)
def test_what_cannot_succeed_is_asked_once(weir, reply, words):
    with MockModel(reply) as model:
        run = weir.run(
            flow(agent(model, prompt="Go", keys={"retry": {"attempts": 3}})),
            env={"OPENAI_API_KEY": KEY},
            exits=1,
        )
    assert words in run["error"]
    assert len(model.requests) == 1


def test_retries_run_out(weir):
    with MockModel(*[refusal(500, "Boom")] * 9) as model:
        assert "HTTP 500: Boom" in weir.run(flow(agent(model, prompt="Go")), exits=1)["error"]
    assert len(model.requests) == 5


def test_a_fallback_gets_none_of_the_first_backends_credentials(weir):
    with MockModel(refusal(402)) as first, MockModel() as second:
        fallback = [{"model": "spare", "base_url": second.base_url}]
        run = weir.run(
            flow(agent(first, prompt="Go", api_key="${MY_KEY}", fallback=fallback)),
            env={"MY_KEY": KEY},
        )
        assert run["output"] == "spare[user:Go]"
        assert "authorization" not in second.requests[0].headers
        first.script.append(refusal(400))
        weir.run(flow(agent(first, prompt="Go", fallback=fallback)), exits=1)
    assert len(second.requests) == 1


def test_output_schema_is_sent_checked_and_repaired(weir):
    with MockModel('{"n": "x"}', 'Sorry:\n```json\n{"n": 3}\n```') as model:
        run = weir.run(flow(agent(model, prompt="Go", output_schema=SCHEMA)))
        assert (run["nodes"]["ask"]["data"], run["output"]) == ({"n": 3}, '{"n": 3}')
        assert model.bodies[0]["response_format"]["json_schema"]["schema"] == SCHEMA
        assert '$.n must be of type "integer"' in model.bodies[1]["messages"][-1]["content"]
        model.script += ["{}"] * 3
        run = weir.run(flow(agent(model, prompt="Go", output_schema=SCHEMA)), exits=1)
    assert 'lacks the key "n"' in run["error"]


@pytest.mark.parametrize(
    "config, keys, expected",
    [
        ({}, {}, ["task", "one", "again", "two", "again"]),
        ({}, {"context_window": 0}, ["again"]),
        ({"prompt": "Do it"}, {}, ["Do it", "one", "again", "two", "again"]),
        ({"prompt": "<{{ input }}>"}, {}, ["<task>", "one", "<again>", "two", "<again>"]),
        ({"prompt": "Do it"}, {"context_window": 0}, ["Do it"]),
    ],
)
def test_the_conversation_goes_on_across_visits(weir, config, keys, expected):
    edges = [{"from": "ask", "to": "nag", "max": 2}, {"from": "nag", "to": "ask"}]
    with MockModel("one", "two", "three") as model:
        weir.run(
            flow(
                agent(model, keys=keys, **config),
                node("nag", "literal", {"content": "again"}),
                edges=edges,
            ),
            "--input",
            "task",
        )
    assert [message["content"] for message in model.bodies[2]["messages"]] == expected


def test_reflection_reworks_the_first_answer(weir):
    thinking = {"type": "reflection", "config": {"reflection_prompt": "Improve."}}
    labelled = "=== INPUT FROM TASK (user) ===\n\ntask"
    with MockModel("draft") as model:
        run = weir.run(flow(agent(model, role="R", thinking=thinking)), "--input", "task")
    assert [message["content"] for message in model.bodies[0]["messages"]] == [
        "R",
        "task",
        labelled,
    ]
    assert run["output"] == (
        "m[user:Here is a conversation between two roles: "
        f"SYSTEM: R\n\nUSER: {labelled}\n\nASSISTANT: draft Improve.]"
    )


def test_two_hundred_calls_are_open_at_once(weir):
    everyone = threading.Barrier(200, timeout=30)

    def answer_together(request):
        everyone.wait()
        return request.json["messages"][-1]["content"]

    with MockModel(*[answer_together] * 200) as model:
        run = weir.run(flow(agent(model, keys={"each": "range(200)", "parallel": 200})))
    assert run["nodes"]["ask"]["data"] == list(range(200))


def test_a_blackboard_is_shared_and_kept(weir):
    board = {"name": "notes", "top_k": 2, "config": {"memory_path": "notes.json", "max_items": 3}}
    with MockModel("first", " second\n", "third") as model:
        writers = [
            agent(model, name, prompt="Go", memories=[{**board, "read": False}]) for name in "abc"
        ]
        weir.run(flow(*writers))
        run = weir.run(flow(agent(model, prompt="Go", memories=[board])))
    assert run["output"] == (
        "m[user:===== Related Memories =====\n\n--- notes ---\n1. third\n2. second\n"
        "\n===== End of Memory =====|user:Go]"
    )
    saved = [item["content_summary"] for item in json.loads(weir.read("notes.json"))]
    assert saved == ["second", "third", run["output"]]


def test_a_file_that_is_no_memory_is_left_alone(weir):
    weir.write("notes.json", '{"mine": 1}')
    with MockModel() as model:
        memory = {"name": "notes", "config": {"memory_path": "notes.json"}}
        assert "left alone" in weir.run(flow(agent(model, memories=[memory])), exits=1)["error"]
    assert weir.read("notes.json") == '{"mine": 1}'


def test_a_simple_memory_recalls_the_similar_exchange(weir):
    with MockModel("They purr.", "They rust.") as model:
        memory = {
            "name": "past",
            "type": "simple",
            "top_k": 1,
            "config": {"embedding": {"base_url": model.base_url}},
        }
        run = weir.run(
            flow(
                *[
                    agent(model, f"n{number}", prompt=prompt, memories=[memory])
                    for number, prompt in enumerate(["about cats", "old ships", "more cats"])
                ]
            )
        )
    assert "They purr." in run["output"] and "rust" not in run["output"]


def test_a_file_memory_embeds_each_chunk_once(weir):
    weir.write("notes/long.md", "".join(f"filler{number} " for number in range(4000)))
    weir.write("notes/deep/otters.md", b"\xef\xbb\xbfOtters hold hands.\r\n")
    weir.write("notes/otters.txt", "Otters hold nothing.")
    with MockModel() as model:
        memory = {
            "name": "docs",
            "type": "file",
            "top_k": 1,
            "config": {
                "index_path": "index.json",
                "embedding": {"base_url": model.base_url},
                "file_sources": [{"path": "notes", "file_types": [".md"]}],
            },
        }
        text = flow(agent(model, prompt="otters hold", memories=[memory]))
        assert "1. Otters hold hands.\n" in weir.run(text)["output"]
        model.requests.clear()
        assert "1. Otters hold hands.\n" in weir.run(text)["output"]
    assert model.requests[0].json["input"] == ["otters hold"]


def test_check_names_what_is_wrong_or_missing(weir):
    said = problems(
        weir,
        flow(
            node("a", "agent", {"model": "flash-image", "provider": "opnai"}),
            node(
                "b",
                "agent",
                {"model": "m", "provider": "anthropic", "output_schema": {"n": "integer"}},
            ),
            node(
                "c",
                "agent",
                {
                    "model": "m",
                    "base_url": "file:///etc",
                    "memories": [{"name": "x", "type": "mem0"}],
                    "tools": ["save_fil", "render_manim", "get_weather", "wait", "utils:All"],
                },
            ),
        ),
        "--trust",
    )
    for words in [
        'no provider named "opnai"',
        "ANTHROPIC_API_KEY",
        "must be a JSON Schema",
        "mem0",
        "generated images",
        "not an http or https",
        'did you mean "save_file"',
        "no video tools",
        "get_weather",
        'two tools are named "wait"',
    ]:
        assert words in said


@pytest.mark.parametrize("repairs", [2, 4])
def test_the_repair_example(weir, repairs):
    weir.copy_example("write-and-repair")
    script = ["```python\nassert 1 == 2, 'off by one'\n```"] * repairs + [
        "```python\nprint(29)\n```"
    ]
    with MockModel(*script) as model:
        env = {"OPENAI_BASE_URL": model.base_url, "OPENAI_API_KEY": KEY}
        run = weir.json(
            "run", "write-and-repair.yaml", "--trust", env=env, exits=3 if repairs < 4 else 1
        )
    assert "off by one" in model.bodies[1]["messages"][-1]["content"]
    assert run["nodes"]["write"]["visits"] == min(repairs, 3) + 1
    if repairs < 4:
        assert "It printed:\n29" in run["prompts"][0]["text"]
        weir("approve", run["id"], env=env)
        weir("wait", run["id"])
        assert "print(29)" in weir.read("solution.md")


@pytest.mark.parametrize("kind, config, unpriced", [
    ("agent", {"model": "${MODEL}"}, None),
    ("agent", {"model": "homemade"}, "homemade"),
    ("agent", {"model": "homemade", "price": {"input": 0, "output": 0}}, None),
    ("agent", {"model": "gpt-5", "fallback": [{"model": "homemade"}]}, "homemade"),
    ("coding-agent", {"cli": "codex", "binary_path": "true"}, "codex"),
])
def test_a_budget_says_what_it_cannot_count(weir, kind, config, unpriced):
    weir.write("inner.yaml", flow(node("a", kind, config)))
    weir.write("flow.yaml", flow(node("in", "subgraph", {"path": "inner.yaml"}), budget={"usd": 1}))
    done = weir("check", "flow.yaml", env={"MODEL": "gpt-5", "OPENAI_API_KEY": "made-up"})
    warned = re.findall(r"no price for (\w+)", done.stdout + done.stderr)
    assert warned == ([unpriced] if unpriced else [])


@pytest.mark.parametrize("reason, exits, said", [
    ("model_context_window_exceeded", 0, "cut short"), ("pause_turn", 1, "paused")])
def test_an_unfinished_reply_does_not_pass_in_silence(weir, reason, exits, said):
    reply = Reply({"content": [{"type": "text", "text": "So"}], "stop_reason": reason})
    with MockModel(reply) as model:
        weir.write("flow.yaml", flow(agent(model, prompt="Go", provider="anthropic")))
        done = weir("run", "flow.yaml", "--trust", exits=exits)
    assert said in done.stderr
    assert exits or "reported no tokens" in done.stderr

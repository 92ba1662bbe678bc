"""Model APIs on loopback: OpenAI's chat completions and embeddings, Anthropic's and Gemini's."""

import json
import re
import zlib
from dataclasses import dataclass

from support.mock_server import MockServer, Reply

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


@dataclass
class Turn:
    """What the model says. Each call is (name, arguments), with the arguments as JSON or text."""

    text: str = ""
    calls: tuple = ()

    def argument_texts(self):
        return [
            (name, given if isinstance(given, str) else json.dumps(given))
            for name, given in self.calls
        ]


def pieces(text):
    return [text[start:start + 5] for start in range(0, len(text), 5)]


def event_stream(events, newline="\n"):
    lines = [": keep-alive", ""]
    for event in events:
        if isinstance(event, dict) and "type" in event:
            lines.append(f"event: {event['type']}")
        data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
        lines += [f"data: {data}", ""]
    return Reply(newline.join(lines) + newline, headers={"Content-Type": "text/event-stream"})


def openai_reply(turn, streams):
    calls = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": arguments},
        }
        for number, (name, arguments) in enumerate(turn.argument_texts(), 1)
    ]
    reason = "tool_calls" if calls else "stop"
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    if not streams:
        message = {"role": "assistant", "content": turn.text or (None if calls else "")}
        message.update({"tool_calls": calls} if calls else {})
        return Reply(
            {"choices": [{"index": 0, "message": message, "finish_reason": reason}], "usage": usage}
        )
    deltas = [{"role": "assistant"}] + [{"content": piece} for piece in pieces(turn.text)]
    for index, call in enumerate(calls):
        opening = {**call, "index": index, "function": {**call["function"], "arguments": ""}}
        deltas.append({"tool_calls": [opening]})
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
            for piece in pieces(call["function"]["arguments"])
        ]
    events = [
        {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas
    ]
    events.append({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
    return event_stream([*events, {"choices": [], "usage": usage}, "[DONE]"])


def anthropic_reply(turn, streams):
    blocks = [{"type": "thinking", "thinking": "Let me see.", "signature": "signed"}]
    blocks += [{"type": "text", "text": turn.text}] if turn.text else []
    blocks += [
        {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}
        for number, (name, arguments) in enumerate(turn.calls, 1)
    ]
    stop = {"stop_reason": "tool_use" if turn.calls else "end_turn"}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    if not streams:
        return Reply({"type": "message", "content": blocks, "usage": usage, **stop})
    opening = {"content": [], "usage": {**usage, "output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        kind = block["type"]
        if kind == "tool_use":
            head = {**block, "input": {}}
            deltas = [
                {"type": "input_json_delta", "partial_json": piece}
                for piece in pieces(json.dumps(block["input"]))
            ]
        else:
            head = {"type": kind, kind: ""}
            deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces(block[kind])]
        if kind == "thinking":
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        events.append({"type": "content_block_start", "index": index, "content_block": head})
        events += [
            {"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas
        ]
        events.append({"type": "content_block_stop", "index": index})
    events.append(
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}}
    )
    return event_stream([*events, {"type": "message_stop"}])


def gemini_reply(turn, streams):
    parts = [{"text": "Let me see.", "thought": True}]
    parts += [{"text": piece} for piece in pieces(turn.text)]
    parts += [
        {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": "signed"}
        for name, arguments in turn.calls
    ]
    groups = [[part] for part in parts] if streams else [parts]
    events = [{"candidates": [{"content": {"role": "model", "parts": group}}]} for group in groups]
    events[-1]["candidates"][0]["finishReason"] = "STOP"
    events[-1]["usageMetadata"] = {
        "promptTokenCount": INPUT_TOKENS,
        "thoughtsTokenCount": 10,
        "candidatesTokenCount": OUTPUT_TOKENS - 10,
    }
    return event_stream(events, "\r\n") if streams else Reply(events[0])


def embed(text):
    """Texts that share words lie close."""
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


def echo(body):
    """`CALL name arguments` from the user calls a tool; anything else is told back, as
    model[role:text|role:text]."""
    messages = body["messages"]
    call = re.fullmatch(r"CALL (\S+) (.*)", str(messages[-1]["content"]), re.S)
    if call and body.get("tools") and messages[-1]["role"] == "user":
        return Turn(calls=[call.groups()])
    said = "|".join(f"{message['role']}:{message['content'] or ''}" for message in messages)
    return Turn(f"{body['model']}[{said}]")


class MockModel(MockServer):
    """Its script may also hold a Turn or a text, sent in the protocol that was asked in. Without
    one it echoes chat completions. With streams=False it ignores a request to stream."""

    def __init__(self, *script, streams=True):
        super().__init__(*script)
        self.base_url = f"{self.url}/v1"
        self.streams = streams

    def answer(self, request):
        if request.path == "/v1/embeddings":
            return Reply(
                {
                    "data": [
                        {"index": index, "embedding": embed(text)}
                        for index, text in enumerate(request.json["input"])
                    ]
                }
            )
        step = super().answer(request)
        return step if isinstance(step, Reply) else self.say(request, step)

    def respond(self, request):
        if request.path != "/v1/chat/completions":
            return super().respond(request)
        return echo(request.json)

    def say(self, request, turn):
        turn = Turn(turn) if isinstance(turn, str) else turn
        if "/models/" in request.path:
            return gemini_reply(turn, self.streams and request.query.get("alt") == "sse")
        write = anthropic_reply if request.path == "/v1/messages" else openai_reply
        return write(turn, self.streams and request.json.get("stream"))

    @property
    def bodies(self):
        """Of the requests to chat."""
        return [request.json for request in self.requests if request.path != "/v1/embeddings"]

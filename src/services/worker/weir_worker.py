"""Serves calls one at a time: a line of JSON in, and marked lines out.

A reply is an optional A line (the audit), then V (the value) or E (the failure).
"""

from __future__ import annotations

import io
import gc
import json
import os
import sys

from weir_callables import MARK, describe, resolve, take_channel
from weir_state import State

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import Any

encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


class Stream:
    """stdout or stderr, which one function may replace or close, and the next still needs."""

    def __init__(self, name: str, descriptor: int) -> None:
        self.name, self.descriptor, self.spare = name, descriptor, os.dup(descriptor)
        self.file = getattr(sys, name)

    def restore(self) -> None:
        os.dup2(self.spare, self.descriptor)
        if getattr(sys, self.name) is not self.file or self.file.closed:
            raw = open(self.descriptor, "wb", buffering=0, closefd=False)
            self.file = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
            setattr(sys, self.name, self.file)


def needs_no_loop(awaitable: Any) -> bool:
    """Whether it is a coroutine that awaits nothing, in a program that has no use for asyncio."""
    code = getattr(awaitable, "cr_code", None)
    if code is None or "asyncio" in sys.modules or "asyncio" in code.co_names:
        return False
    from opcode import opmap

    # Before Python 3.11 an await is a YIELD_FROM.
    return opmap.get("YIELD_FROM", opmap["YIELD_VALUE"]) not in code.co_code[::2]


class Worker:
    def __init__(self) -> None:
        self.state = State({}, 0)
        self.functions: dict[str, Any] = {}
        self.tools: dict[str, Any] = {"__name__": "weir_tools"}
        self.event_loop: Any = None
        self.folder = os.getcwd()
        self.streams = Stream("stdout", 1), Stream("stderr", 2)

    def prepare(self, request: dict[str, Any], size: int) -> None:
        if "state" in request:
            self.state = State(request["state"], size)
        for changes in request.get("changes", ()):
            for change in changes:
                self.state.change(change["path"], change["value"])
        for name, value in request.get("env", {}).items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        if "tools_source" in request:
            exec(compile(request["tools_source"], "<weir>", "exec"), self.tools)
        os.chdir(self.folder)
        for stream in self.streams:
            stream.restore()

    def call_step(self, request: dict[str, Any]) -> Any:
        path = request["callable"]
        if path not in self.functions:
            self.functions[path] = resolve(path)
        state, config = self.state.view(), request["arguments"]
        if "state_param" in request:
            config[request["state_param"]] = self.state.view()
        state.update(request.get("extra_state") or ())
        return self.functions[path](state, config)

    def wait_for(self, awaitable: Any) -> Any:
        if needs_no_loop(awaitable):
            try:
                awaitable.send(None)
            except StopIteration as returned:
                return returned.value
        # One loop for all calls, so that clients which a module keeps stay usable.
        if self.event_loop is None:
            # The import makes many objects and no garbage, so collecting would only slow it.
            collects = gc.isenabled()
            gc.disable()
            import asyncio

            if collects:
                gc.enable()
            self.event_loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self.event_loop)
        return self.event_loop.run_until_complete(awaitable)

    def evaluate(self, request: dict[str, Any]) -> Any:
        kind = request["type"]
        value = self.call_step(request) if kind == "step" else self.tools[kind](request)
        return self.wait_for(value) if hasattr(value, "__await__") else value

    def answer(self, line: bytes) -> str:
        request = json.loads(line.decode())
        self.prepare(request, len(line))
        is_step = request["type"] == "step"
        is_tool = request["type"] == "call" and isinstance(request.get("arguments"), dict)
        try:
            value = self.evaluate(request)
        except Exception as error:
            if is_tool and str(error):
                return failure(str(error), user_trace(error))
            raise
        if is_tool and not isinstance(value, dict):
            value = str(value)
        audit = ""
        if is_step and isinstance(value, dict) and "__audit" in value:
            value = dict(value)
            audit = f"{MARK}A{encode(value.pop('__audit'))}\n"
        try:
            text = encode(value) if is_step else json.dumps(value, ensure_ascii=False, default=str)
        except (TypeError, ValueError) as error:
            return failure(f"the returned value is not JSON: {error}", "")
        return f"{audit}{MARK}V{text}\n"


def failure(reason: str, trace: str) -> str:
    return f"{MARK}E{encode({'error': reason, 'trace': trace})}\n"


def user_trace(error: BaseException) -> str:
    import traceback

    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == "<weir>":
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def main() -> None:
    requests, replies = take_channel()
    worker, pid = Worker(), os.getpid()
    with open(requests, "rb") as lines, open(replies, "wb") as out:
        for line in lines:
            try:
                reply = worker.answer(line)
            except BaseException as error:
                reply = failure(describe(error), user_trace(error))
            if os.getpid() != pid:
                os._exit(0)  # The function forked, and its child came back here.
            out.write(reply.encode(errors="replace"))
            out.flush()


for stream in (sys.stdout, sys.stderr):
    getattr(stream, "reconfigure")(encoding="utf-8", errors="backslashreplace")

"""Many runs, many rows, many calls at once, and doing nothing."""

import json
import os
import signal
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import (WEIR, Bench, Cost, Row, chain, check, children_of, peak_mb_in, reap_orphans,
                     side_by_side, within)

GATED = chain([{"type": "passthrough", "gate": "Go on?"}])
NOTE_ROW = """\
import os
ledger = os.open("ledger", os.O_WRONLY | os.O_APPEND)
def note(state, config):
    os.write(ledger, os.environb[b"ITEM"].rjust(7) + b"\\n")
"""


def bench_stored_runs(bench: Bench) -> Iterator[Row]:
    bench.run_workflow(bench.write("plain.json", chain([{"type": "passthrough"}])))
    [original] = (bench.home / "runs").iterdir()
    for number in range(9999):
        copy = original.with_name(f"c{number:05}")
        copy.mkdir()
        (copy / "run.db").write_bytes((original / "run.db").read_bytes())
    check(len(json.loads(bench.call(WEIR, "runs", "--all", "--json"))) == 10000, "every run")
    waiting = bench.start_workflow(bench.write("gated.json", GATED))
    for command in ("runs", "inbox"):
        [cost] = side_by_side(lambda: bench.time(WEIR, command, leaves_running=True), rounds=9)
        check(waiting in bench.read(), "the waiting run")
        yield within(f"`weir {command}` with 10,000 stored runs", cost, 0.050)


def bench_waiting_run(bench: Bench) -> Iterator[Row]:
    bench.call(WEIR, "run", bench.write("gated.json", GATED), exits=3)
    [executor] = children_of(os.getpid())

    def cpu_ns_after(seconds: float) -> int:
        time.sleep(seconds)
        return sum(int(Path(f"/proc/{pid}/schedstat").read_text().split()[0])
                   for pid in [executor, *children_of(executor)])

    before = cpu_ns_after(0.5)
    used_ns = cpu_ns_after(2) - before
    yield Row("A run that waits at a gate for 2 s", f"{used_ns} ns of CPU", "", "none", not used_ns)


def bench_million_rows(bench: Bench) -> Iterator[Row]:
    total = 1_000_000
    bench.write("rows.jsonl", "".join(f"{i}\n" for i in range(total)))
    bench.write("rows.py", NOTE_ROW)
    ledger = bench.folder / bench.write("ledger", "")
    start = time.perf_counter()
    run = bench.start_workflow(bench.write("flow.json", chain([{
        "type": "python-func", "each": {"file": "rows.jsonl"}, "parallel": 4,
        "config": {"callable_path": "rows:note"}}])))
    [executor] = children_of(os.getpid())
    while ledger.stat().st_size < total * 8 / 2:
        time.sleep(0.05)
    first_mb = peak_mb_in(Path(f"/proc/{executor}/status").read_text())
    os.kill(executor, signal.SIGKILL)
    list(reap_orphans())
    in_flight = len(json.loads(bench.call(WEIR, "items", run, "s0", "--failed", "--json")))
    rest = bench.time(WEIR, "resume", run, "--retry", "s0", "--quiet")
    cost = Cost(time.perf_counter() - start, max(first_mb, rest.peak_mb))
    ran = ledger.read_text().split()
    check(len(set(ran)) == total and len(ran) - total <= in_flight <= 4, "each finished row, once")
    yield Row("A million rows through a function, killed halfway and resumed", str(cost), "",
              "under 100 MB; no finished row again", cost.peak_mb < 100)


class SlowModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(1)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        event = {"choices": [{"index": 0, "delta": {"content": "yes"}, "finish_reason": "stop"}]}
        self.wfile.write(f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 1024


def bench_model_calls(bench: Bench) -> Iterator[Row]:
    with ModelServer(("127.0.0.1", 0), SlowModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        bench.write("flow.json", chain([{
            "type": "agent", "each": str(list(range(200))), "parallel": 200,
            "config": {"model": "slow", "prompt": "{{ item }}",
                       "base_url": f"http://127.0.0.1:{server.server_port}/v1"}}]))
        [cost] = side_by_side(lambda: bench.run_workflow("flow.json"))
        server.shutdown()
    check(json.loads(bench.read()) == ["yes"] * 200, "every answer")
    yield within("200 calls at once to a model that takes 1 s", cost, 1.5)

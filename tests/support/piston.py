"""A loopback Piston that replays recorded exchanges, or whatever a test scripts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .program import ROOT

RECORDING = json.loads((ROOT / "tests/cases/piston-exchanges.json").read_text())
EXCHANGES = {exchange["name"]: exchange for exchange in RECORDING["exchanges"]}


def recorded(name):
    response = EXCHANGES[name]["response"]
    return response["status"], response["body"]


class Piston(ThreadingHTTPServer):
    """answer(request) gives the status and body of each execute; .requests keeps what came."""

    request_queue_size = 512
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda request: recorded("success")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(*recorded("runtimes" if self.path == "/api/v2/runtimes" else "not_found"))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.path != "/api/v2/execute":
            self.reply(*recorded("not_found"))
        elif self.headers["Content-Type"] != "application/json":
            self.reply(*recorded("wrong_content_type"))
        else:
            self.reply(*self.server.answer(request))

    def reply(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *details):
        pass

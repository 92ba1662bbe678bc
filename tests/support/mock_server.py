"""A loopback HTTP server that records requests and misbehaves on cue."""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return {name: values[0] for name, values in parse_qs(urlsplit(self.target).query).items()}

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """body is bytes, text or a JSON value. It is sent in chunks of chunk_size bytes; after
    cut_at bytes the connection drops, and after stall_at bytes it goes silent."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    chunk_size: int = 0
    cut_at: int = None
    stall_at: int = None

    def encoded(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body)
        self.server.requests.append(request)
        try:
            self.send(self.server.answer(request))
        except ConnectionError:
            self.close_connection = True

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = serve

    def send(self, reply):
        stop_at = reply.stall_at if reply.cut_at is None else reply.cut_at
        body = reply.encoded()[:stop_at]
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if self.command == "HEAD":
            return
        step = reply.chunk_size or len(body) or 1
        for start in range(0, len(body), step):
            piece = body[start:start + step]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if reply.stall_at is not None:
            self.server.is_closing.wait()
        if stop_at is None:
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.close_connection = True

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    """Use it in a with statement. Each request takes the next of .script, a Reply or a function
    of the request; once that is empty, respond() answers."""

    request_queue_size = 512

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = list(script)
        self.requests = []
        self.is_closing = threading.Event()

    def answer(self, request):
        step = self.script.pop(0) if self.script else self.respond
        return step(request) if callable(step) else step

    def respond(self, request):
        return Reply({"message": "Not Found"}, 404)

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_closing.set()
        self.shutdown()
        self.server_close()

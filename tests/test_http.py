"""The http kind."""

import base64
import gzip
import socket
import ssl
import subprocess

import pytest

from support.flows import flow, node, problems
from support.mock_server import MockServer, Reply

TEXT = 'a&b=c #d?/"é" ${HOME} {{ 1 }}'
TOKEN = "token-0123456789"


def send(weir, exits=0, text=TEXT, **config):
    workflow = flow(node("send", "http", config), inputs={"text": {"type": "string"}})
    run = weir.run(workflow, "-i", f"text={text}", env={"PASS": TOKEN}, exits=exits)
    return run["error"] if exits else run["nodes"]["send"]


def test_text_stays_text_in_the_address_and_the_body(weir):
    with MockServer(Reply({"ok": True}, chunk_size=3)) as server:
        sent = send(
            weir,
            url=server.url + "/{{ 'a b?' }}/x?q={{ inputs.text }}&r={{ inputs.text | urlencode }}",
            query={"s": "{{ inputs.text }}"},
            body={"text": "{{ inputs.text }}", "n": "{{ 1 + 1 }}"},
        )
    request = server.requests[0]
    assert (request.method, request.path) == ("POST", "/a%20b%3F/x")
    assert request.query == {"q": TEXT, "r": TEXT, "s": TEXT}
    assert (request.json, request.headers["content-type"]) == (
        {"text": TEXT, "n": 2},
        "application/json",
    )
    assert sent["data"] == {"ok": True}


def test_a_value_cannot_add_a_header_or_climb_the_path(weir):
    with MockServer() as server:
        assert "line break" in send(
            weir, 1, "a\r\nX-Admin: 1", url=server.url, headers={"X": "{{ inputs.text }}"}
        )
        assert "climb" in send(weir, 1, "../admin", url=server.url + "/users/{{ inputs.text }}")
    assert not server.requests


def test_only_http_and_https(weir):
    weir.write("note", "private")
    url = f"file://{weir.folder}/note"
    assert "not an http or https" in problems(
        weir, flow(node("a", "http", {"url": url})), "--trust"
    )
    assert "not an http or https" in send(weir, 1, url, url="{{ inputs.text }}")
    with MockServer(Reply("", 302, {"Location": url})) as server:
        assert "not an http or https" in send(weir, 1, url=server.url)


@pytest.mark.parametrize(
    "auth, header, value",
    [
        ({"token": "${PASS}"}, "authorization", f"Bearer {TOKEN}"),
        ({"type": "header", "name": "X-Key", "token": "${PASS}"}, "x-key", TOKEN),
        (
            {"type": "basic", "user": "me", "password": "${PASS}"},
            "authorization",
            "Basic " + base64.b64encode(f"me:{TOKEN}".encode()).decode(),
        ),
    ],
)
def test_credentials_follow_a_redirect_only_within_their_host(weir, auth, header, value):
    with MockServer(Reply("there")) as other, MockServer(
        Reply("moved", 307, {"Location": "/next"}), Reply("", 303, {"Location": other.url})
    ) as server:
        sent = send(weir, url=server.url, auth=auth, headers={"X-Own": "1"}, body="hello")
    assert sent["output"] == "there"
    assert (server.requests[1].headers[header], server.requests[1].body) == (value, b"hello")
    assert (other.requests[0].method, other.requests[0].body) == ("GET", b"")
    assert not {header, "x-own"} & set(other.requests[0].headers)


def test_a_body_is_not_sent_on_to_another_host_and_redirects_end(weir):
    with MockServer() as other, MockServer(Reply("", 308, {"Location": other.url})) as server:
        assert "not sent to another host" in send(weir, 1, url=server.url, body="${PASS}")
        server.script += [Reply("", 302, {"Location": "/"})] * 20
        assert "more than 10 redirects" in send(weir, 1, url=server.url)
    assert not other.requests


def test_certificates_are_checked(weir):
    pem = weir.folder / "own.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=t"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    server = MockServer(Reply("private"))
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server:
        text = flow(node("send", "http", {"url": server.url.replace("http", "https")}))
        assert "certificate" in weir.run(text, exits=1)["error"]
        assert weir.run(text, env={"SSL_CERT_FILE": pem})["output"] == "private"


def test_extraction(weir):
    paths = {"output": "$.choices[0].text", "count": "$..n", "absent": "$.nope"}
    with MockServer(Reply({"choices": [{"text": "hi", "n": 2}]}), Reply("plain")) as server:
        sent = send(weir, url=server.url, extract=paths)
        assert (sent["output"], sent["data"]) == (
            "hi",
            {"output": "hi", "count": 2, "absent": None},
        )
        assert "not JSON" in send(weir, 1, url=server.url, extract=paths)


def test_statuses(weir):
    gone = Reply({"message": "Gone fishing"}, 404, {"X-Why": "fish"})
    with MockServer(gone, gone) as server:
        assert "HTTP 404: Gone fishing" in send(weir, 1, url=server.url)
        data = send(weir, url=server.url, allow_status=[404], full_response=True)["data"]
    assert (data["status"], data["headers"]["x-why"], data["body"]) == (404, "fish", gone.body)


def test_only_what_is_safe_to_repeat_is_tried_again(weir):
    def now(status):
        return Reply("", status, {"Retry-After": "0"})

    with MockServer(now(503), now(429), Reply("got"), now(429), now(503), Reply("twice")) as server:
        assert send(weir, url=server.url, attempts=3)["output"] == "got"
        assert "HTTP 503" in send(weir, 1, url=server.url, attempts=3, body="x")


def test_a_broken_exchange_is_named(weir):
    huge = Reply(gzip.compress(bytes(65 << 20), 1), headers={"Content-Encoding": "gzip"})
    with MockServer(Reply("abcdef", cut_at=3), Reply("abcdef", stall_at=3), huge) as server:
        assert "cut off" in send(weir, 1, url=server.url)
        assert "timed out" in send(weir, 1, url=server.url, timeout="300ms")
        assert "64 MB" in send(weir, 1, url=server.url)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "connect" in send(weir, 1, url=f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_post_without_a_body_says_its_length(weir):
    with MockServer(Reply("ok")) as server:
        weir.run(flow(node("a", "http", {"url": server.url, "method": "POST"})))
    assert server.requests[0].headers["content-length"] == "0"

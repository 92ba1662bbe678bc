"""weir batch, here and against recorded Piston traffic."""

import csv
import json
import socket
import threading

import pytest

from support.piston import EXCHANGES, Piston, recorded


@pytest.fixture
def piston():
    with Piston() as server:
        yield server


def batch(weir, codes, *args, exits=0):
    weir.write("in.jsonl", "".join(json.dumps({"code": code}) + "\n" for code in codes).encode())
    weir("batch", "in.jsonl", "--target-column", "code", "--language", "python", "-o", "out.jsonl",
         *args, exits=exits)
    return [json.loads(line)["result"] for line in weir.read("out.jsonl").splitlines()]


def test_rows_keep_their_order_and_columns(weir):
    weir.write("in.json", """[
        {"id": 9007199254740993, "code": "import time; time.sleep(0.3); open('f', 'w')"},
        {"code": "import os; print(os.listdir())", "extra": [1]},
        {"code": "1/0"}, {"code": null}, {"code": " "}, {}, {"code": 42}]""")
    weir("batch", "in.json", "--target-column", "code", "--language", "py", "--name", "ran",
         "--run-timeout", "30000", "--jobs", "1", "-o", "new/out.json")
    rows = json.loads(weir.read("new/out.json"))
    assert [row["ran"]["exit_code"] for row in rows] == [0, 0, 1, -2, -2, -2, 0]
    assert (rows[0]["id"], rows[1]["extra"]) == (9007199254740993, [1])
    assert rows[1]["ran"]["stdout"] == "[]\n"
    assert rows[3]["ran"]["message"] == "Code is empty or missing"
    assert [item["index"] for item in weir.json("items", "last", "batch", "--failed")] == [
        2, 3, 4, 5]


def test_printed_text_is_no_formula_in_csv(weir):
    weir.write("{{a}} ${b}.csv", b'\xef\xbb\xbfPrograms\r\nid;Code\r\n007;"print(\'=1;=2\')"\r\n')
    weir("batch", "{{a}} ${b}.csv", "--target-column", "code", "--language", "python",
         "--run-timeout", "30000", "-o", "out.csv")
    header, row = csv.reader(weir.read("out.csv").splitlines())
    assert (header, row[:2]) == (["id", "Code", "result"], ["007", "print('=1;=2')"])
    assert row[2].startswith("{") and ";" not in row[2]
    assert json.loads(row[2])["stdout"] == "=1;=2\n"


@pytest.mark.parametrize("content, complaint", [
    ("id,source\n1,x\n", 'its columns are "id", "source"'),
    ("code,result\nx,y\n", 'a column "result" already'),
    ("id,code\n1,x\n2,y\n3,\"z\n", "in.csv:4:1:"),
])
def test_a_bad_dataset_is_refused_before_any_row(weir, piston, content, complaint):
    weir.write("in.csv", content)
    done = weir("batch", "in.csv", "--target-column", "code", "--language", "python",
                "--sandbox-url", piston.url, "-o", "out.csv", exits=2)
    assert complaint in done.stderr
    assert not piston.requests and not (weir.folder / "out.csv").exists()


def test_recorded_replies_become_results(weir, piston):
    names = [name for name, exchange in EXCHANGES.items()
             if exchange["response"]["status"] == 200 and "run" in exchange["response"]["body"]]
    piston.answer = lambda request: recorded(request["files"][0]["content"])
    for name, result in zip(names, batch(weir, names, "--sandbox-url", piston.url + "/"),
                            strict=True):
        expected = dict(recorded(name)[1]["run"])
        code = expected.pop("code")
        expected["exit_code"] = -1 if code is None else code
        for key in ("stdout", "output"):
            expected[key] = expected[key].replace("\0", "\ufffd")
        if name == "compile_error":
            expected["message"] = "Compilation error: " + expected["message"]
        assert result == expected, name


def test_the_request_is_the_recorded_one_without_memory_limits(weir, piston):
    batch(weir, ["print(6*7)"], "--sandbox-url", piston.url)
    body = EXCHANGES["success"]["request"]["body"]
    assert piston.requests == [{key: body[key] for key in body if "memory" not in key}]


def test_only_what_may_pass_is_retried_and_resume_takes_the_rest(weir, piston):
    scripts = {"refused": [recorded("limit_too_high")], "garbled": [(200, b"<html>")],
               "busy": [(429, {}), (503, b"")], "fine": [],
               "broken": [(200, {"run": {"status": "XX", "message": "no box"}})] * 5}

    def answer(request):
        script = scripts[request["files"][0]["content"]]
        return script.pop(0) if script else recorded("success")

    piston.answer = answer
    results = batch(weir, list(scripts), "--sandbox-url", piston.url, exits=1)
    assert [result["exit_code"] for result in results] == [-1, -1, 0, 0, -1]
    assert "cannot exceed the configured limit" in results[0]["stderr"]
    assert results[4]["message"] == "Execution failed after 5 retries: no box"
    assert len(piston.requests) == 1 + 1 + 3 + 1 + 5

    weir("resume", "last")
    assert len(piston.requests) == 11 + 3
    assert weir.read("out.jsonl").count('"exit_code": 0') == 5


def test_sixty_four_rows_are_in_flight_at_first(weir, piston):
    together = threading.Barrier(64, timeout=30)
    seen = []

    def answer(request):
        if len(seen) < 64:
            together.wait()
            seen.append(len(piston.requests))
        return recorded("success")

    piston.answer = answer
    assert len(batch(weir, ["x"] * 64, "--sandbox-url", piston.url)) == 64
    assert seen == [64] * 64


def test_an_unreachable_server_is_named(weir):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        [result] = batch(weir, ["x"], "--sandbox-url", url, exits=1)
    assert result["exit_code"] == -1
    assert result["message"].startswith("Execution failed after 5 retries: ")
    assert "connect" in result["message"].lower()


def test_a_missing_runtime_comes_with_the_request_that_installs_it(weir, piston):
    weir.write("in.csv", "code\nx\n")
    done = weir("batch", "in.csv", "--target-column", "code", "--language", "c++",
                "--sandbox-url", piston.url, "-o", "out.csv", exits=2)
    assert f"{piston.url}/api/v2/packages" in done.stderr and '"language": "gcc"' in done.stderr


def test_a_row_that_exits_non_zero_joins_the_failed_rows_on_screen(weir, piston, screen):
    may_answer = threading.Event()

    def answer(request):
        may_answer.wait(60)
        status, body = recorded("success")
        return status, {**body, "run": {**body["run"], "code": 3}}

    piston.answer = answer
    weir.write("in.jsonl", '{"code": "late"}\n')
    run = weir.json("batch", "in.jsonl", "--target-column", "code", "--language", "python",
                    "-o", "out.jsonl", "--sandbox-url", piston.url, "--detach")["id"]
    view = screen("attach", run)
    view.wait_for("batch")
    view.press("Right", "Tab")
    view.wait_for("late")
    view.press("f")
    view.wait_gone("late")
    may_answer.set()
    view.wait_for("late")

"""The code-sandbox node under real bubblewrap."""

import json
import socket

import pytest

from support.program import wait_until

KEYS = ["stdout", "stderr", "output", "exit_code", "signal", "message", "status", "cpu_time",
        "wall_time", "memory"]
PATIENT = {"run_timeout": 30000, "run_cpu_time": 30000, "compile_timeout": 50000,
           "compile_cpu_time": 50000}


def write_flow(weir, **config):
    node = {"id": "box", "type": "code-sandbox",
            "config": {"language": "python", **PATIENT, **config}}
    return weir.write("flow.json", json.dumps({"nodes": [node]}))


def run_code(weir, code, exits=0, **config):
    run = weir.json("run", write_flow(weir, code=code, **config), exits=exits)
    assert list(run["nodes"]["box"]["data"]) == KEYS
    return run["nodes"]["box"]["data"]


@pytest.mark.parametrize("language, code", [
    ("python", "import sys; print(open('/dev/stdin').read(), sys.argv[1])"),
    ("bash", 'echo "$(cat | awk "{print}") $1"'),
    ("js", "console.log(require('fs').readFileSync(0, 'utf8'), process.argv[2])"),
    ("c", '#include <stdio.h>\nint main(int n, char **v) '
          '{ char s[9]; scanf("%8s", s); printf("%s %s\\n", s, v[1]); }'),
    ("c++", '#include <cstdio>\nint main(int, char **v) '
            '{ auto s = new char[9]; scanf("%8s", s); printf("%s %s\\n", s, v[1]); }'),
])
def test_each_language_runs_without_trust(weir, language, code):
    result = run_code(weir, code, language=language, stdin="in", args=["$(x) 'y'"])
    assert (result["stdout"], result["exit_code"], result["status"]) == ("in $(x) 'y'\n", 0, None)
    assert result["memory"] > 0


def test_the_last_input_is_the_code(weir):
    run = weir.json("run", write_flow(weir), "--input", "Try:\n```python\nprint(6 * 7)\n```\n")
    assert run["output"].strip() == "42"


def test_the_host_is_out_of_reach(weir):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        weir.env["PRIVATE"] = "kept outside"
        result = run_code(weir, f"""
import json, os, socket
def works(action):
    try:
        action()
    except OSError:
        return False
    return True
print(json.dumps([
    works(lambda: socket.create_connection({listener.getsockname()})),
    works(lambda: os.listdir({str(weir.folder)!r})),
    works(lambda: open('/etc/passwd')),
    works(lambda: open('/usr/note', 'w')),
    works(lambda: open('/note', 'w')),
    'PRIVATE' in os.environ or 'WEIR_HOME' in os.environ,
    works(lambda: open('note', 'w')),
]))""")
    assert json.loads(result["stdout"]) == [False] * 6 + [True]


@pytest.mark.parametrize("code, config, status, message", [
    ("import time; time.sleep(60)", {"run_timeout": 1500}, "TO",
     "Time limit exceeded (wall clock)"),
    ("while True: pass", {"run_cpu_time": 500}, "TO", "Time limit exceeded"),
    ("while True: print('x' * 99)", {"output_limit": 1000}, "OL", "stdout length exceeded"),
    ("import sys\nwhile True: sys.stderr.write('x' * 99)", {"output_limit": 1000}, "EL",
     "stderr length exceeded"),
    ("bytearray(2 << 30)", {}, "RE", "Memory limit exceeded (512 MB)"),
    ("raise SystemExit(3)", {}, "RE", "Exited with error status 3"),
    ("import os; os.kill(os.getpid(), 11)", {}, "RE", "Exited with error status 139"),
])
def test_each_ending_is_named_and_keeps_its_output(weir, code, config, status, message):
    result = run_code(weir, f"print('before')\n{code}", exits=1, **config)
    assert (result["status"], result["message"]) == (status, message)
    assert result["stdout"].startswith("before\n")
    assert (result["exit_code"] == -1) == (status != "RE")


def test_a_compile_error_is_named(weir):
    result = run_code(weir, "int main(void) { return x; }", exits=1, language="c")
    assert result["message"].startswith("Compilation error")
    assert "undeclared" in result["stderr"]


def test_processes_are_limited(weir):
    result = run_code(weir, """
import os, time
started = 0
try:
    while started < 50:
        if os.fork() == 0:
            time.sleep(60)
        started += 1
except OSError:
    pass
print(started)""", process_limit=8)
    assert result["stdout"] == "7\n"


def test_no_code_is_minus_two(weir):
    run = weir.json("run", write_flow(weir), exits=1)
    assert run["nodes"]["box"]["data"]["exit_code"] == -2


def test_cancel_ends_the_program(weir):
    flow = write_flow(weir, code="import time; print('up'); time.sleep(60)")
    run_id = weir.json("run", flow, "--detach")["id"]
    wait_until(lambda: "up" in weir("logs", run_id).stdout)
    weir("cancel", run_id)
    assert weir.json("status", run_id)["nodes"]["box"]["status"] == "cancelled"


def test_it_refuses_where_it_cannot_confine(weir):
    flow = write_flow(weir, code="print(1)")
    assert "apt install bubblewrap" in weir("run", flow, exits=2, env={"PATH": "/none"}).stderr


@pytest.mark.parametrize("config, complaint", [
    ({"language": "cobol"}, "set sandbox_url"),
    ({"language": " "}, "may not be blank"),
    ({"version": "2.x"}, "has python 3."),
    ({"sandbox_url": "ftp://127.0.0.1"}, "http:// or https://"),
    ({"python_packages": ["numpy"]}, "needs the version"),
    ({"python_packages": [], "language": "bash"}, "needs language: python"),
    ({"run_timeout": 0}, "run_timeout"),
    ({"target_column": "code"}, "dataset is needed"),
])
def test_check_names_a_bad_setting(weir, config, complaint):
    done = weir("check", write_flow(weir, **config), "--trust", exits=2)
    assert complaint in done.stdout + done.stderr


def test_the_scoring_example(weir):
    weir.copy_example("score-programs")
    assert weir("run", "score-programs.yaml", "--trust").stdout.strip().splitlines() == [
        "3 of 5 programs passed.", "mean: Exited with error status 1", "primes: printed 11"]

"""Rows that take turns in one bubblewrap must not notice each other."""

import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.program import process_is_alive, wait_until


@pytest.fixture
def bwrap(weir):
    """bwrap(*OPTIONS) puts one on the PATH that adds them, and returns a list of its pids."""
    # Not below tmp_path, which the user nobody cannot enter.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        starts = folder / "starts"

        def install(*options):
            (folder / "bwrap").write_text(
                f'#!/bin/sh\necho $$ >>{starts}\n'
                f'exec {shutil.which("bwrap")} {" ".join(options)} "$@"\n')
            starts.write_text("")
            for path, mode in ((folder, 0o755), (folder / "bwrap", 0o755), (starts, 0o666)):
                path.chmod(mode)
            weir.env["PATH"] = f"{folder}:{weir.env['PATH']}"
            # The first is the trial that shows the run to be ready.
            return lambda: [int(pid) for pid in starts.read_text().split()[1:]]

        yield install


def children_of(pid):
    listed = subprocess.run(["pgrep", "-P", str(pid)], stdout=subprocess.PIPE).stdout
    return [int(child) for child in listed.split()]


def write_rows(weir, codes, **config):
    weir.write("in.json", json.dumps([{"code": code} for code in codes]))
    node = {"id": "rows", "type": "code-sandbox", "parallel": 1, "config": {
        "language": "python", "dataset": "in.json", "target_column": "code", "name": "result",
        "run_timeout": 30000, "run_cpu_time": 30000, "compile_timeout": 50000,
        "compile_cpu_time": 50000, **config}}
    return weir.write("flow.json", json.dumps({"nodes": [node]}))


def run_rows(weir, codes, **config):
    run = weir.json("run", write_rows(weir, codes, **config))
    return [row["result"] for row in run["nodes"]["rows"]["data"]]


LOOK_THEN_LEAVE_MARKS = """
import ctypes, fcntl, json, os, resource, socket, subprocess
libc = ctypes.CDLL(None)
def works(action):
    try:
        action()
    except OSError:
        return False
    return True
descriptors = len(os.listdir("/proc/self/fd")) - 1
server = socket.socket()
print(json.dumps({
    "files": os.listdir("/tmp") + os.listdir("/dev/shm"),
    "processes": sorted(name for name in os.listdir("/proc") if name.isdigit()),
    "shared memory": len(open("/proc/sysvipc/shm").readlines()) - 1,
    "port is free": works(lambda: server.bind(("127.0.0.1", 8000))),
    "packets": [line.split()[2] for line in open("/proc/net/dev") if " lo:" in line],
    "pipe": [os.fstat(1).st_mode & 0o777, fcntl.fcntl(1, fcntl.F_GETPIPE_SZ) < 1 << 20],
    "stdin": os.read(0, 5).decode(),
    "niceness": os.getpriority(os.PRIO_PROCESS, 1) - int(os.sys.argv[1]),
    "descriptors": descriptors,
    "capabilities": {line.split()[1].strip("0") for pid in ("1", "self")
                     for line in open(f"/proc/{pid}/status") if line.startswith("Cap")} != {""},
    "makes a user namespace": libc.unshare(0x10000000) == 0,
    "fills its code folder": works(lambda: open("/code/x", "wb", 0).writelines([b"x" * 4096] * 99)),
    "reaches weir's pipes": works(lambda: open("/proc/1/fd/0")),
}))
open("/tmp/mark", "w")
libc.shmget(1234, 4096, 0o1600)
server.listen()
client = socket.create_connection(("127.0.0.1", 8000))
server.accept()[0].close()
subprocess.Popen(["sleep", "60"], start_new_session=True)
fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 1 << 20)
os.fchmod(1, 0)
os.setpriority(os.PRIO_PROCESS, 1, 19)
"""


@pytest.mark.parametrize("options, starts", [((), 1), (("--disable-userns",), 4)],
                         ids=["kept", "where namespaces cannot nest"])
def test_a_row_leaves_nothing_for_the_next(weir, bwrap, options, starts):
    started = bwrap(*options)
    results = run_rows(weir, [LOOK_THEN_LEAVE_MARKS] * 3, stdin="begin" + "x" * 300_000,
                       args=[str(os.nice(0))])
    assert [(result["exit_code"], result["stderr"]) for result in results] == [(0, "")] * 3
    assert [json.loads(result["stdout"]) for result in results] == [{
        "files": [], "processes": ["1", "2"], "shared memory": 0, "port is free": True,
        "packets": ["0"], "pipe": [0o600, True], "stdin": "begin", "niceness": 0, "descriptors": 3,
        "capabilities": False, "makes a user namespace": False, "reaches weir's pipes": False,
        "fills its code folder": False}] * 3
    assert len(started()) == starts
    assert not any(map(process_is_alive, started()))


KEYS = """
#include <linux/keyctl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words)
{
    if (count > 1 && syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) < 0)
        return 77;
    long found = syscall(SYS_keyctl, KEYCTL_SEARCH, KEY_SPEC_SESSION_KEYRING, "user", "mark", 0);
    long added = syscall(SYS_add_key, "user", "mark", "x", 1, KEY_SPEC_SESSION_KEYRING);
    return count > 1 ? execv(words[1], words + 1) : !printf("%d %d", found > 0, added > 0);
}
"""


def test_a_row_finds_no_key_of_the_session_or_of_another_row(weir):
    subprocess.run(["cc", "-o", "keys", weir.write("keys.c", KEYS)], cwd=weir.folder, check=True)
    flow = write_rows(weir, [KEYS] * 2, language="c")
    done = subprocess.run(["./keys", weir.binary, "run", flow], cwd=weir.folder, env=weir.env,
                          stdout=subprocess.PIPE)
    if done.returncode == 77:
        pytest.skip("this system allows no keyrings")
    assert [row["result"]["stdout"] for row in json.loads(done.stdout)] == ["0 1"] * 2


@pytest.mark.parametrize("code, status", [
    ("import time; time.sleep(60)", "TO"),
    ("print('x' * 5000)", "OL"),
    ("import os; os.kill(0, 9)", "RE"),
    ("import os; os.close(0); os.close(1); os.close(2)", None),
    ("import resource, time; resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0))\n"
     "print(); time.sleep(60)", "RE"),
])
def test_the_row_after_a_bad_ending_is_whole(weir, code, status):
    good = "import sys; print(len(sys.stdin.read()))"
    results = run_rows(weir, [good, code, good], stdin="x" * 200_000, output_limit=1000,
                       run_timeout=2000 if status == "TO" else 30000)
    assert results[1]["status"] == status
    assert [(result["output"], result["exit_code"]) for result in results[::2]] == [
        ("200000\n", 0)] * 2


def test_each_row_reports_its_own_use(weir):
    heavy, light = run_rows(weir, [
        "import time; ballast = b'x' * (200 << 20)\nwhile time.process_time() < 1: pass", "pass"])
    assert heavy["memory"] > 200 << 20 > 4 * light["memory"]
    assert heavy["cpu_time"] >= 990 > light["cpu_time"]


def test_large_streams_and_programs_pass_whole(weir):
    text = "".join(f"{number}\n" for number in range(50_000))
    code = ('#include <stdio.h>\nchar ballast[3000000] = {1};\nint main(void) '
            '{ for (int c; (c = getchar()) != EOF;) putchar(c); return ballast[2999999]; }')
    [result] = run_rows(weir, [code], language="c", stdin=text)
    assert (result["stdout"], result["exit_code"]) == (text, 0)


def test_a_sandbox_that_dies_with_a_request_unread_is_replaced(weir, bwrap):
    started = bwrap()
    box = {"type": "code-sandbox",
           "config": {"language": "bash", "code": "echo ran", "run_timeout": 30000}}
    weir.write("flow.json", json.dumps({
        "nodes": [{"id": "first", **box}, {"id": "second", "gate": True, **box}],
        "edges": [{"from": "first", "to": "second"}]}))
    run_id = weir.json("run", "flow.json", exits=3)["id"]
    earlier = started()
    kept = earlier[-1]
    inside = children_of(kept) + [pid for child in children_of(kept) for pid in children_of(child)]
    for pid in inside:
        os.kill(pid, signal.SIGSTOP)
    weir("approve", run_id)
    wait_until(lambda: weir.json("status", run_id)["nodes"]["second"]["visits"])
    for pid in inside[:1]:
        os.kill(pid, signal.SIGKILL)
    assert weir.json("wait", run_id)["output"].strip() == "ran"
    assert len(started()) == len(earlier) + 1


def test_an_idle_sandbox_ends_while_the_run_waits(weir, bwrap):
    started = bwrap()
    weir.run("""
        nodes:
          - {id: box, type: code-sandbox, config: {language: bash, code: echo ran}}
          - {id: ask, type: passthrough, gate: true}
        edges: [{from: box, to: ask}]
        """, exits=3)
    [pid] = started()
    wait_until(lambda: not process_is_alive(pid))


def test_a_failing_bubblewrap_is_quoted(weir, bwrap):
    bwrap("--no-such-option")
    said = weir("run", write_rows(weir, ["print(1)"]), exits=2).stderr
    assert "cannot be confined" in said and "--no-such-option" in said


def test_a_command_that_cannot_start_is_no_result_of_the_program(weir):
    run = weir.json("run", write_rows(weir, ["print(1)"], args=["x" * 140_000]), exits=1)
    assert "could not run 1 of 1" in run["error"] and "over 128 KB" in run["error"]


def test_more_jobs_than_there_are_descriptors_for_take_turns(plain_weir):
    weir = plain_weir
    weir.write("in.csv", "code\n" + "sleep 0.2\n" * 60)
    started = weir.spawn("batch", "in.csv", "--target-column", "code", "--language", "bash",
                         "--jobs", 60, "--run-timeout", 30000, "-o", "out.jsonl",
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
    assert started.communicate() and started.returncode == 0
    assert [json.loads(row)["result"]["exit_code"] for row in weir.read("out.jsonl").splitlines()
            ] == [0] * 60

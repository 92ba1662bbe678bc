"""A large output is stored once, and reads back whole as output and as log."""

import json
import os
import random
import re
import resource

import pytest

from support.faults import Fault
from support.program import wait_until

LINES = "".join(f"{number}\n" for number in range(1, 3_000_001))


def shell(name, script):
    return {"id": name, "type": "shell", "config": {"run": script}}


def flow(*nodes):
    return json.dumps({"nodes": nodes})


def room_taken(folder):
    files = {path.stat().st_ino: path.stat() for path in folder.rglob("*")}
    return sum(facts.st_blocks * 512 for facts in files.values())


@pytest.mark.parametrize("env", [{}, {"API_TOKEN": "never-printed"}], ids=["plain", "masked"])
def test_it_is_stored_once_and_the_log_outlives_its_file(plain_weir, env):
    weir = plain_weir
    weir.write("lines", LINES.encode())
    run = weir.run(flow(shell("a", "cat lines")), "--quiet", env=env)
    assert room_taken(weir.home) < len(LINES) * 1.2
    with (weir.folder / "copy").open("w") as copy:
        assert weir.spawn("wait", "last", stdout=copy, stderr=None).wait() == 0
    assert weir.read("copy") == LINES
    assert (weir.folder / "copy").stat().st_blocks * 512 < len(LINES) * 1.05
    os.unlink(run["nodes"]["a"]["output_file"])
    assert weir("logs", "last", "a").stdout == LINES
    assert weir("logs", "last", "-n", 2).stdout == "a | 2999999\na | 3000000\n"


def test_a_secret_far_into_it_is_stored_nowhere(weir):
    script = 'seq 200000; echo "key $API_TOKEN"; seq 200000'
    weir.run(flow(shell("a", script)), "--quiet", env={"API_TOKEN": "s3cr3t-value"})
    half = LINES[:LINES.index("200001\n")]
    assert weir("logs", "last", "a").stdout == weir("wait", "last").stdout == (
        f"{half}key ***\n{half}")
    assert not [path for path in weir.home.rglob("*")
                if path.is_file() and b"s3cr3t" in path.read_bytes()]


def test_floods_at_once_keep_their_lines_whole(weir):
    weir.write("lines", "".join(f"{number:099}\n" for number in range(40_000)))
    weir.run(flow(*(shell(name, "sleep 0.2; cat lines") for name in "abc")), "--quiet")
    for name in "abc":
        assert weir("logs", "last", name).stdout == weir.read("lines")


def test_an_error_comes_after_the_flood_before_it(weir):
    weir.write("lines", ("x" * 99 + "\n") * 5000)
    script = 'for round in {1..20}; do cat lines; echo "out"; echo "error" >&2; sleep 0.05; done'
    weir.run(flow(shell("a", script)), "--quiet")
    assert weir("logs", "last", "a").stdout == (weir.read("lines") + "out\nerror\n") * 20


@pytest.mark.parametrize("options", [(), ("--times",)])
def test_plain_and_other_lines_mix(weir, options):
    forms = {"plain words": "plain words", "": "", "a\tb": "a       b", "gone\rkept": "kept",
             "crlf\r": "crlf", "grün": "grün", "bell\a": "bell", "del\x7f": "del",
             "~" * 40 + "\x1b]0;title\a": "~" * 40,
             "\x1b[31mred\nstill red\x1b[0m": "\x1b[31mred\x1b[0m\n\x1b[31mstill red\x1b[0m"}
    lines = random.Random(5).choices(list(forms), [30] + [1] * (len(forms) - 1), k=40_000)
    weir.write("lines", "".join(line + "\n" for line in lines).encode())
    weir.run(flow(shell("a", "cat lines")), "--quiet")
    prefix = r"^\d\d:\d\d:\d\d a \| " if options else r"^a \| "
    shown, count = re.subn(prefix, "", weir("logs", "last", *options).stdout, flags=re.M)
    expected = "".join(forms[line] + "\n" for line in lines)
    assert (shown, count) == (expected, expected.count("\n"))


def test_one_that_fills_the_disk_leaves_room(plain_weir, faults):
    weir = plain_weir
    weir.write("lines", LINES.encode())
    weir.write("flow.json", flow(shell("a", "cat lines; until [ -e go ]; do "
                                            "sleep 0.01; done; cat lines lines")))
    run_id = weir.json("run", "flow.json", "--trust", "--detach")["id"]
    wait_until(lambda: weir("logs", run_id, "a", "-n", 1).stdout == "3000000\n")
    faults.arm(Fault.FILL_DISK, only="payloads")
    weir.write("go", "")
    assert weir.json("wait", run_id, exits=5)["status"] == "interrupted"
    faults.disarm()
    kept = weir("logs", run_id, "a").stdout
    assert LINES.startswith(kept[:len(LINES) // 3])
    assert "[missing: " in kept and room_taken(weir.home) < len(LINES) * 0.9


def test_another_failure_to_store_it_costs_none_of_its_log(plain_weir):
    weir, limit = plain_weir, 20 << 20
    weir.write("lines", LINES.encode())
    weir.write("flow.json", flow(shell("a", "cat lines")))
    started = weir.spawn("run", "flow.json", "--trust", "--quiet", preexec_fn=lambda: (
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))))
    started.communicate()
    assert "File too large" in weir("logs", "last").stdout
    kept = weir("logs", "last", "a").stdout.rstrip("\n")
    assert LINES.startswith(kept) and len(kept) > limit * 0.95


def test_a_log_whose_output_was_emptied_says_so(weir):
    path = weir.run(flow(shell("a", "seq 300000")), "--quiet")["nodes"]["a"]["output_file"]
    assert os.stat(path).st_mode & 0o222 == 0
    os.chmod(path, 0o600)
    os.truncate(path, 0)
    lines = weir("logs", "last", "a").stdout.splitlines()
    assert lines[:1000] == LINES.split()[:1000]
    assert "[missing: the stored output that held these lines was cut]" in lines
    assert "\0" not in "".join(lines)

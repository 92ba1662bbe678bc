"""Nothing that a step starts outlives its cancel, its timeout or its run."""

import hashlib
import json
import random
import signal

from support.executor import await_pids, kill_executor, start_detached
from support.program import process_is_alive

STUBBORN = """
trap '' TERM
sleep 600 & a=$!
setsid sleep 600 & b=$!
timeout 600 sleep 600 & c=$!
d=$(setsid sleep 600 >/dev/null & echo $!)
echo $$ $a $b $c $d > pids
wait
"""


def stubborn_flow(**config):
    nodes = [{"id": "a", "type": "shell", "config": {"run": STUBBORN, **config}},
             {"id": "tidy", "type": "shell", "config": {"run": "touch tidied"}}]
    return json.dumps({"nodes": nodes, "finally": ["tidy"]})


def test_cancel_returns_once_the_whole_tree_is_gone(weir):
    run = start_detached(weir, stubborn_flow())
    pids = await_pids(weir, "pids")
    weir("cancel", run)
    assert not any(map(process_is_alive, pids))
    assert weir.json("status", run)["status"] == "cancelled"
    assert (weir.folder / "tidied").exists()


def test_a_timeout_ends_the_whole_tree_before_the_next_node(weir):
    flow = json.loads(stubborn_flow(timeout_seconds=1))
    flow["nodes"][1]["config"]["run"] = "for p in $(cat pids); do ps -o stat= -p $p || :; done"
    run = weir.run(json.dumps(flow), exits=1)
    assert "timed out" in run["error"]
    assert set(run["nodes"]["tidy"]["output"].split()) <= {"Z", "Zs"}


def test_a_background_child_serves_later_steps_and_ends_with_the_run(weir):
    run = weir.run("""
        nodes:
          - id: serve
            type: shell
            config:
              run: |
                mkfifo ask reply
                (read line < ask; echo logged; echo "got $line" > reply; exec sleep 600) &
                echo $! > pids
          - {id: use, type: shell, config: {run: echo this > ask; cat reply}}
        edges: [{from: serve, to: use}]
        """)
    assert run["output"] == "got this\n"
    assert not process_is_alive(await_pids(weir, "pids")[0])


def test_the_watchdog_ends_the_steps_of_a_killed_executor(weir):
    start_detached(weir, stubborn_flow())
    pids = await_pids(weir, "pids")
    kill_executor(weir)
    assert not any(map(process_is_alive, pids))


def test_without_the_watchdog_the_next_look_ends_them(weir):
    run = start_detached(weir, stubborn_flow())
    pids = await_pids(weir, "pids")
    kill_executor(weir, with_watchdog=True)
    assert all(map(process_is_alive, pids))
    assert weir.json("status", run)["status"] == "interrupted"
    assert not any(map(process_is_alive, pids))


def test_100_mb_of_binary_output_reach_the_next_node_intact(weir):
    block = random.Random(1).randbytes(1_000_000) + b"s3cr3t-value"
    weir.write("block", block)
    run = weir.run("""
        nodes:
          - {id: a, type: shell, config: {run: "for i in {1..100}; do cat block; done"}}
          - {id: b, type: shell, config: {run: md5sum}}
          - {id: deaf, type: shell, config: {run: head -c1 >/dev/null}}
        edges: [{from: a, to: b}, {from: a, to: deaf}]
        """, "--quiet", env={"API_TOKEN": "s3cr3t-value"})
    assert run["nodes"]["b"]["output"].split()[0] == hashlib.md5(block * 100).hexdigest()
    assert "output_file" in run["nodes"]["a"]


def test_a_step_inherits_no_ignored_or_blocked_signal(weir):
    def spoil_signals():
        for number in (signal.SIGINT, signal.SIGUSR1, signal.SIGRTMIN + 1):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2, signal.SIGTERM])

    weir.write("flow.yaml", """
        nodes:
          - {id: look, type: shell, config: {run: "exec grep '^Sig[BI]' /proc/self/status"}}
        """)
    started = weir.spawn("run", "flow.yaml", "--trust", preexec_fn=spoil_signals)
    assert started.communicate()[0].split() == ["SigBlk:", "0" * 16, "SigIgn:", "0" * 16]


def test_orphans_are_reaped_while_their_step_runs(weir):
    run = weir.run("""
        nodes:
          - id: parent
            type: shell
            config:
              timeout_seconds: 30
              run: |
                for round in 1 2 3 4 5; do
                  orphan=$(sleep 0.001 >/dev/null & echo $!)
                  while [ -e "/proc/$orphan" ]; do :; done
                done
                echo reaped
        """)
    assert run["output"] == "reaped\n"


def test_exit_codes_arrive_though_the_child_signal_was_ignored(weir):
    weir.write("flow.yaml", """
        nodes: [{id: box, type: code-sandbox, config: {language: bash, code: exit 7}},
                {id: step, type: shell, config: {run: exit 7}}]
        """)
    started = weir.spawn("run", "flow.yaml", "--trust", "--json",
                         preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    nodes = json.loads(started.communicate()[0])["nodes"]
    assert [node["exit_code"] for node in nodes.values()] == [7, 7]

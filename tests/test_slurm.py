"""runs_on and batch --slurm, against real Slurm. The tests share one cluster and take turns."""

import json
import os
import signal

import pytest

from support import slurm
from support.executor import await_file, parent_of, start_detached
from support.flows import flow, logs, node, problems
from support.program import process_is_alive, wait_until

pytestmark = pytest.mark.xdist_group("slurm")

HOLD = "echo $$ $SLURM_JOB_ID $SLURMD_NODENAME > held; sleep 600"
STEPS = """
    import os, time

    def where(state, config):
        print("printed")
        return {"node": os.environ["SLURMD_NODENAME"], "count": state["count"] + 1}

    def worker(state, config):
        return os.getpid()

    def job(state, config):
        time.sleep(config["item"])
        return os.environ["SLURM_JOB_ID"]

    def hang(state, config):
        time.sleep(600)
    """


@pytest.fixture(scope="module")
def started_cluster():
    if lack := slurm.find_lack():
        pytest.skip(f"the Slurm tests need {lack}")
    cluster = slurm.Cluster()
    yield cluster
    cluster.close()


@pytest.fixture
def cluster(started_cluster, weir):
    weir.env["SLURM_CONF"] = started_cluster.env["SLURM_CONF"]
    yield started_cluster
    started_cluster.reset()


def remote(name, kind, config, settings=None, **keys):
    return node(name, kind, config, runs_on={"slurm": settings or {}}, **keys)


def shell(script, settings=None, name="a", **keys):
    return remote(name, "shell", {"run": script}, settings, **keys)


def await_status(weir, status, name="a"):
    wait_until(lambda: weir.json("status", "last", exits=None)["nodes"][name]["status"] == status)


def test_each_kind_runs_on_a_node_and_no_job_is_left(weir, cluster):
    weir.write("steps.py", STEPS)
    run = weir.run(flow(
        shell('echo noise >&2; echo "$(cat) $SLURMD_NODENAME $PWD"'),
        remote("b", "python", {"code": "import os; print(input(), os.environ['SLURM_JOB_NAME'])"}),
        remote("c", "python-func", {"callable_path": "steps:where"}),
        remote("d", "code-sandbox", {"language": "bash", "code": "cat", "stdin": "boxed"}),
        state={"count": 1}), "--input", "given")
    assert run["nodes"]["b"]["output"].strip() == f"given n1 {weir.folder} weir-{run['id']}"
    assert run["state"] == {"count": 2, "node": "n1"}
    assert run["output"] == "boxed"
    assert all(part in logs(weir) for part in ("noise", "printed", "running in Slurm job"))
    assert not cluster.jobs()


def test_settings_reach_slurm(weir, cluster):
    settings = {"partition": "${QUEUE}", "cpus": 2, "memory": "1.5GB", "time": "90s", "gpus": 0}
    output = weir.run(flow(shell("scontrol show job $SLURM_JOB_ID", settings)),
                      env={"QUEUE": "local"})["output"]
    for part in ("Partition=local", "CPUs/Task=2", "MinMemoryNode=1.50G", "TimeLimit=00:02:00"):
        assert part in output


def test_large_binary_streams_pass_whole(weir, cluster):
    run = weir.run(flow(node("make", "shell", {"run": "head -c 1000000 /dev/urandom | tee made"}),
                        shell("cat"), node("compare", "shell", {"run": "cmp - made"})))
    assert run["status"] == "succeeded"


def test_failures_read_as_they_do_here(weir, cluster):
    weir.write("steps.py", STEPS)
    limit = {"timeout_seconds": "100ms"}
    nodes = weir.run(flow(
        shell("exit 7"),
        remote("b", "shell", {"run": "sleep 600", **limit}),
        remote("c", "python-func", {"callable_path": "steps:hang", **limit}),
        remote("d", "shell", {"run": "true", "cwd": "absent"}), edges=[]), exits=1)["nodes"]
    assert nodes["a"]["exit_code"] == 7
    assert nodes["b"]["error"] == nodes["c"]["error"] == "timed out after 0.1s"
    assert "on n" in nodes["d"]["error"] and "no folder" in nodes["d"]["error"]


def test_secrets_reach_only_the_step(weir, cluster):
    secret = "s3cret-value-42"
    script = ('test "$TOKEN" = "$(cut -d\\" -f4 "$WEIR_STATE_FILE")"; echo "$TOKEN";'
              'echo "$WEIR_STATE_FILE $PPID" > held; sleep 600')
    start_detached(weir, flow(node("keep", "shell", {"run": 'printf "$TOKEN"'}, save="kept"),
                              shell(script), secrets=["TOKEN"]), env={"TOKEN": secret})
    state_file, delegate = await_file(weir, "held").split()
    assert state_file.startswith(f"/proc/{delegate}/")
    assert secret not in open(f"/proc/{delegate}/environ").read()
    assert secret not in cluster("ps", "-eww", "-o", "args") + cluster("scontrol", "show", "job")
    wait_until(lambda: logs(weir).count("***") == 2)
    weir("cancel", "last")


def test_a_fan_out_spreads_shares_jobs_and_takes_no_job_slot(weir, cluster):
    script = ('touch "$SLURM_JOB_ID.job"; until test $(ls *.job | wc -l) = 6; do sleep 0.05; done;'
              'echo "$ITEM $SLURMD_NODENAME $SLURM_JOB_ID"')
    run = weir.run(flow(shell(script, each=list(range(60)), parallel=6)), "--jobs", "1")
    items, nodes, jobs = zip(*map(str.split, run["nodes"]["a"]["data"]))
    assert list(map(int, items)) == list(range(60))
    assert set(nodes) == {"n1", "n2"} and len(set(jobs)) == 6


def test_a_fan_out_wider_than_the_cluster_ends_and_withdraws_its_jobs(weir, cluster):
    weir.write("steps.py", STEPS)
    run = weir.run(flow(remote("a", "python-func", {"callable_path": "steps:worker"}, {"cpus": 4},
                               each=list(range(40)), parallel=4)))
    assert len(set(run["nodes"]["a"]["data"])) <= 4
    assert not cluster.jobs()


def test_a_queued_job_shows_as_queued_and_uses_none_of_its_timeout(weir, cluster, screen):
    weir.write("steps.py", STEPS)
    cluster.set_partition("DOWN")
    limit = {"timeout_seconds": "2s"}
    start_detached(weir, flow(
        remote("a", "shell", {"run": "echo > held; until test -e go; do sleep 0.02; done"}),
        remote("b", "shell", {"run": "true", **limit}),
        remote("c", "python-func", {"callable_path": "steps:worker", **limit}),
        node("clock", "shell", {"run": "sleep 2; echo > rang"}), edges=[]))
    for name in "abc":
        await_status(weir, "queued", name)
    assert "queued" in weir("status", "last", exits=None).stdout
    assert "queued for a Slurm job" in weir("why", "last", "a").stdout
    shown = screen("attach", "last")
    wait_until(lambda: "queued" in shown.text(), shown.text)
    await_file(weir, "rang")
    cluster.set_partition("UP")
    await_file(weir, "held")
    await_status(weir, "running")
    weir.write("go", "")
    weir("wait", "last")


def start_one_running_and_one_queued(weir, cluster):
    start_detached(weir, flow(shell(HOLD), shell("true", {"cpus": 99}, "b"), edges=[]))
    step = int(await_file(weir, "held").split()[0])
    wait_until(lambda: cluster.jobs("PENDING"))
    return step


def test_cancel_cancels_the_jobs(weir, cluster):
    step = start_one_running_and_one_queued(weir, cluster)
    weir("cancel", "last")
    assert weir.json("wait", "last", exits=4)["status"] == "cancelled"
    assert not cluster.jobs() and not process_is_alive(step)


def test_the_executors_death_cancels_the_jobs(weir, cluster):
    start_detached(weir, flow(
        shell(HOLD), shell("true", {"cpus": 99}, "b"),
        node("kill", "shell", {"run": "until test -e go; do sleep 0.02; done; kill -9 $PPID"}),
        edges=[]))
    step = int(await_file(weir, "held").split()[0])
    wait_until(lambda: cluster.jobs("PENDING"))
    weir.write("go", "")
    wait_until(lambda: not cluster.jobs() and not process_is_alive(step))


def test_no_job_is_held_through_a_gate(weir, cluster):
    weir.write("steps.py", STEPS)
    run = weir.run(flow(remote("warm", "python-func", {"callable_path": "steps:worker"}),
                        shell("echo after", gate=True)), exits=3)
    assert not cluster.jobs()
    weir("approve", run["id"])
    assert weir.json("wait", "last")["output"].strip() == "after"


def test_no_job_is_held_through_local_work(weir, cluster):
    weir.write("steps.py", STEPS)
    weir.run(flow(remote("warm", "python-func", {"callable_path": "steps:worker"}),
                  node("here", "shell", {"run": "while squeue -h | grep -q .; do sleep .1; done"})))


def test_a_lost_node_is_retried(weir, cluster):
    start_detached(weir, flow(shell(f"test -e held || {{ {HOLD}; }}; echo $WEIR_ATTEMPT",
                                    retry={"attempts": 2, "delay": 0})))
    lost = await_file(weir, "held").split()[2]
    cluster("scontrol", "update", f"nodename={lost}", "state=down", "reason=test")
    try:
        assert weir.json("wait", "last")["output"].strip() == "2"
    finally:
        # It may have come back by itself.
        cluster("scontrol", "update", f"nodename={lost}", "state=resume", check=False)


def test_a_job_that_slurm_ends_is_a_clear_failure(weir, cluster):
    start_detached(weir, flow(shell(HOLD)))
    _, job, host = await_file(weir, "held").split()
    cluster("scancel", job)
    error = weir.json("wait", "last", exits=1)["nodes"]["a"]["error"]
    assert error.startswith(f"lost Slurm job {job} on {host}: ")


def test_cancel_ends_a_job_whose_node_no_longer_answers(weir, cluster):
    start_detached(weir, flow(shell("echo $PPID > held; sleep 600")))
    os.kill(parent_of(int(await_file(weir, "held"))), signal.SIGKILL)
    weir("cancel", "last")
    weir("wait", "last", exits=4)
    wait_until(lambda: not cluster.jobs())


def test_a_job_near_its_time_limit_takes_no_more_work(weir, cluster):
    weir.write("steps.py", STEPS)
    seconds = [0, 6.1, 0]
    nodes = weir.run(flow(
        shell("sleep $ITEM; echo $SLURM_JOB_ID", {"time": "1m"}, each=seconds),
        remote("b", "python-func", {"callable_path": "steps:job"}, {"time": "1:00"}, each=seconds),
        edges=[]))["nodes"]
    for first, second, third in (nodes["a"]["data"], nodes["b"]["data"]):
        assert first == second != third


def test_a_refused_job_is_a_clear_failure_and_is_retried(weir, cluster):
    text = flow(shell("true", {"memory": "99G"}, retry={"attempts": 2, "delay": 0}))
    error = weir.run(text, exits=1)["nodes"]["a"]["error"]
    assert error.startswith("Slurm did not start the job: Memory specification")
    assert "2 attempts" in weir("status", "last", exits=None).stdout


def test_check_names_a_missing_partition(weir, cluster):
    said = problems(weir, flow(shell("true", {"partition": "gpu"})))
    assert 'Slurm has no partition "gpu"; it has local' in said


def test_check_names_a_missing_srun(weir):
    assert "needs the program srun" in problems(weir, flow(shell("true")), env={"PATH": "/absent"})


def test_a_secret_is_refused_as_a_setting(weir):
    text = flow(shell("true", {"partition": "${TOKEN}"}), secrets=["TOKEN"])
    weir.write("bin/srun", "#!/bin/sh\necho > called\n", executable=True)
    said = problems(weir, text, env={"TOKEN": "s3cret-value", "PATH": weir.folder / "bin"})
    assert "TOKEN is a secret" in said and not (weir.folder / "called").exists()


@pytest.mark.parametrize("key, value", [("memory", "4X"), ("time", "1:2:3:4"), ("gpus", "many")])
def test_check_refuses_a_malformed_setting(weir, key, value):
    assert f"{key} must be" in problems(weir, flow(shell("true", {key: value})))


def test_batch_runs_confined_on_the_cluster(weir, cluster):
    weir.write("private", "text")
    programs = ["echo fine", f"cat {weir.folder}/private", "echo ${SLURM_JOB_ID-none}", "exit 3"]
    weir.write("rows.jsonl", "".join(json.dumps({"code": code}) + "\n" for code in programs))
    run = weir.json("batch", "rows.jsonl", "--target-column", "code", "--language", "bash",
                    "-o", "out.jsonl", "--slurm")
    results = [json.loads(line)["result"] for line in weir.read("out.jsonl").splitlines()]
    assert [(result["stdout"], result["exit_code"]) for result in results] == [
        ("fine\n", 0), ("", 1), ("none\n", 0), ("", 3)]
    assert f"weir-{run['id']}" in cluster("scontrol", "show", "job")
    assert not cluster.jobs()


def test_cancel_ends_sandboxed_rows_that_run_or_wait(weir, cluster):
    weir.write("rows.csv", "code\n" + "sleep 600\n" * 3)
    weir("batch", "rows.csv", "--target-column", "code", "--language", "bash", "-o", "out.jsonl",
         "--cpus", "4", "--run-timeout", "600000", "--detach")
    wait_until(lambda: "running in Slurm" in logs(weir) and cluster.jobs("PENDING"))
    weir("cancel", "last")
    weir("wait", "last", exits=4)
    assert not cluster.jobs()

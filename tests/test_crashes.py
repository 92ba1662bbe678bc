"""Kills weir's processes at random moments of a run that has a bit of everything.

WEIR_TEST_KILLS sets how many kills there are.
"""

import collections
import json
import os
import random
import re
import resource
import signal
import time

from support.executor import parent_of, start_detached
from support.program import BINARY, wait_until

KILLS = int(os.environ.get("WEIR_TEST_KILLS", 12))
FLOW = """
    state: {n: 0}
    finally: [tidy]
    end: [ship]
    nodes:
      - {id: first, type: shell, config: {run: ./step first}}
      - {id: left, type: shell, config: {run: ./step left}}
      - {id: items, type: shell, each: "[1, 2, 3, 4, 5, 6]", parallel: 2,
         config: {run: ./step items $ITEM}}
      - {id: count, type: python-func, config: {callable_path: steps:count}}
      - id: inner
        type: subgraph
        config:
          workflow:
            nodes:
              - {id: a, type: shell, config: {run: ./step inner/a}}
              - {id: b, type: shell, gate: true, config: {run: ./step inner/b}}
            edges: [{from: a, to: b}]
      - {id: ship, type: shell, join: all, gate: true, config: {run: ./step ship}}
      - {id: tidy, type: shell, config: {run: ./step tidy}}
    edges:
      - {from: first, to: left}
      - {from: first, to: items}
      - {from: first, to: count}
      - {from: count, to: count, when: state.n < 4}
      - {from: left, to: inner}
      - {from: inner, to: ship}
      - {from: items, to: ship}
      - {from: count, to: ship, when: else}
    """
STEP = '#!/bin/sh\necho "$*" >> ran\necho "$*: $(cat)"\nsleep 0.01\n'
STEPS = """
    def count(state, config):
        print("count", state["n"], file=open("ran", "a"), flush=True)
        return {"n": state["n"] + 1}
    """


def is_becoming_a_step(pid):
    """Until its exec, a step looks like weir. An executor's other child has one descriptor."""
    try:
        has_weir_parent = os.readlink(f"/proc/{parent_of(pid)}/exe") == str(BINARY)
        return has_weir_parent and len(os.listdir(f"/proc/{pid}/fd")) > 1
    except OSError:
        return False


class Trial:
    """One run, driven to its end whatever is killed on the way."""

    def __init__(self, weir):
        self.weir = weir
        self.allowed_repeats = collections.Counter()
        self.approved = set()
        self.kills = 0
        weir.write("ran", "")
        self.id = start_detached(weir, FLOW)

    def kill_some(self, chance):
        pids = [pid for pid in self.weir.processes() if not is_becoming_a_step(pid)]
        for pid in chance.sample(pids, chance.randint(min(1, len(pids)), len(pids))):
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                continue
        self.kills += bool(pids)

    def resume_command(self):
        """A plain resume either goes on, or names the work that was caught in flight."""
        refusal = self.weir("resume", self.id, "--detach", exits=None).stderr
        names = re.findall(r"give --retry (\S+)", refusal)
        assert names or "cannot" not in refusal, refusal
        for name in names:
            self.allowed_repeats[name] += 2 if name == "items" else 1
        retries = [word for name in names for word in ("--retry", name)]
        return ["resume", self.id, "--detach", *retries] if names else ["status", self.id]

    def next_command(self, run):
        ran = self.weir.read("ran").splitlines()
        assert {"ship", "inner/b"} & set(ran) <= self.approved, "a gate opened by itself"
        if run["status"] == "interrupted":
            return self.resume_command()
        self.approved.add(run["prompts"][0]["node"])
        return ["approve", self.id, "--prompt", run["prompts"][0]["id"]]

    def finish(self, chance=None):
        client = None
        for _ in range(200):
            if chance and chance.random() < 0.7:
                time.sleep(chance.random() * 0.08)
                self.kill_some(chance)
            if client:
                client.communicate()
            run = self.weir.json("wait", self.id, exits=None)
            if run["status"] not in ("waiting", "interrupted"):
                wait_until(lambda: not self.weir.processes())
                return run, collections.Counter(self.weir.read("ran").splitlines())
            client = self.weir.spawn(*self.next_command(run))
        raise AssertionError(f"the run does not end: {run}")


def outcome(run):
    return run["status"], run["output"], run["state"], {
        name: (node["status"], node["visits"], node["output"])
        for name, node in run["nodes"].items()}


def test_no_kill_repeats_finished_work_or_changes_the_result(weir):
    weir.write("step", STEP, executable=True)
    weir.write("steps.py", STEPS)
    calm, calm_work = Trial(weir).finish()
    assert calm["status"] == "succeeded" and set(calm_work.values()) == {1}
    chance, kills = random.Random(7), 0
    while kills < KILLS:
        trial = Trial(weir)
        run, work = trial.finish(chance)
        kills += trial.kills
        assert outcome(run) == outcome(calm)
        assert set(work) == set(calm_work)
        for line in (work - calm_work).elements():
            trial.allowed_repeats[line.split()[0]] -= 1
        assert min(trial.allowed_repeats.values(), default=0) >= 0, work


def run_with_small_disk(weir, flow):
    """No file may grow past 400 KB."""
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))

    client = weir.spawn("run", weir.write("flow.yaml", flow), "--trust", "--json", preexec_fn=limit)
    return json.loads(client.communicate()[0])


def test_a_full_disk_interrupts_the_run_and_loses_nothing(weir):
    run = run_with_small_disk(weir, """
        nodes:
          - {id: a, type: shell, each: range(150) | list, config: {run: echo $ITEM | tee -a ran}}
        """)
    assert run["status"] == "interrupted"
    assert "the run cannot go on" in weir("logs", run["id"]).stdout
    assert weir.json("resume", run["id"], "--retry", "a")["nodes"]["a"]["data"] == list(range(150))
    assert len(weir.read("ran").split()) <= 151


def test_an_output_that_cannot_be_stored_interrupts_the_run_and_is_dropped(weir):
    run = run_with_small_disk(weir, "nodes: [{id: a, type: shell, config: {run: 'yes'}}]")
    assert (run["status"], run["nodes"]["a"]["status"]) == ("interrupted", "unknown")
    assert not list(weir.home.glob("runs/*/payloads/*"))

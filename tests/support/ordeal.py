"""Carries one run to its end as a patient user would, while faults strike at random.

Every step adds a line to a ledger: its name and, in brackets, all that it read. The user's choices
go there too, so the ledger shows what ran, from what and on whose word, apart from weir's record.
"""

import json
import re
from collections import Counter

from support.faults import Fault
from support.program import ROOT, wait_until

FLOWS = ROOT / "tests/faults"
VARYING = ("id", "file", "started", "ended", "decided", "duration_ms")
NEEDS_MENDING = "code 9"  # Such a step fails until there is a file named mended.
MOST_AT_ONCE = 2  # No fan-out in those workflows has a higher `parallel`.


class Ordeal:
    def __init__(self, weir, faults, flow, choose_fault=lambda: (Fault.NONE, 0)):
        """choose_fault gives the next fault and the number of calls until it strikes."""
        self.weir, self.faults, self.choose_fault = weir, faults, choose_fault
        self.strikes, self.story, self.acknowledged = [], [], set()
        self.run = None
        for name in (f"{flow}.yaml", "step", "functions.py"):
            weir.write(name, (FLOWS / name).read_bytes())
        weir.write("ledger", "")
        self.flow = f"{flow}.yaml"

    def note(self, line):
        with (self.weir.folder / "ledger").open("a") as ledger:
            print(line, file=ledger)

    def ledger(self):
        return self.weir.read("ledger").splitlines()

    def describe(self):
        return "\n".join(self.story + ["ledger:"] + self.ledger())

    def command(self, *args):
        done = self.weir(*args, "--json", exits=None)
        self.story.append(f"weir {' '.join(args)}: {done.returncode} {done.stdout[:50]!r}"
                          f" {done.stderr[-200:]!r}, struck: {self.faults.struck}"
                          .replace(str(self.weir.home), "~"))
        assert done.returncode in (0, 1, 2, 3, 4, 5, -9), self.describe()
        return done

    def require_excuse(self):
        assert self.strikes or self.faults.struck, self.describe()

    def start(self):
        self.command("run", self.flow, "--trust", "--detach")
        folder = self.weir.home / "runs"

        def stored_runs():
            runs = self.weir.json("runs", env={"LD_PRELOAD": None}) if folder.exists() else []
            return [run["id"] for run in runs if run["status"] != "unreadable"]

        wait_until(lambda: stored_runs() or not self.weir.processes())
        if runs := stored_runs():
            [self.run] = runs
        else:
            self.require_excuse()
            assert not self.ledger(), self.describe()

    def decide(self, prompt):
        """The text of a prompt is the command that its user gives."""
        assert prompt["id"] not in self.acknowledged, self.describe()
        verb, *text = prompt["text"].split()
        self.note(f"!{verb} {prompt['node'].rpartition('/')[2]} {prompt['id']}")
        choice = [] if verb == "cancel" else ["--prompt", prompt["id"], *text]
        if self.command(verb, self.run, *choice).returncode == 0:
            self.acknowledged.add(prompt["id"])
        else:
            self.require_excuse()

    def resume(self):
        self.require_excuse()
        done = self.command("resume", self.run, "--detach")
        assert done.returncode == 0 or "give --retry" in done.stderr or self.faults.struck, (
            self.describe())
        if unknown := re.findall(r"give --retry (\S+)", done.stderr):
            assert not self.weir.steps(), self.describe()
            for path in unknown:
                self.note(f"!retry {path.rpartition('/')[2]}")
            self.command("resume", self.run, "--detach", *(f"--retry={path}" for path in unknown))

    def mend(self):
        self.weir.write("mended", "")
        if self.command("resume", self.run, "--detach").returncode:
            assert self.faults.struck, self.describe()

    def advance(self):
        """Returns the run's JSON once it has ended."""
        if not self.run:
            return self.start()
        done = self.command("wait", self.run)
        if done.returncode in (2, -9):
            assert self.faults.struck, self.describe()
            return None
        run = json.loads(done.stdout)
        if NEEDS_MENDING in (run["error"] or ""):
            return self.mend()
        if run["status"] not in ("waiting", "interrupted"):
            return run
        # Every other time, an interrupted run has its open prompt decided before it is resumed.
        if run["prompts"] and (run["status"] == "waiting" or len(self.story) % 2):
            return self.decide(run["prompts"][0])
        return self.resume()

    def finish(self):
        self.faults.arm(*self.choose_fault())
        run = None
        while not run:
            assert len(self.story) < 400, self.describe()
            run = self.advance()
            if self.faults.struck:
                self.strikes.append((Fault(self.faults.plan.fault), self.faults.struck))
                self.faults.arm(*self.choose_fault())
        self.faults.disarm()
        wait_until(lambda: not self.weir.processes(), self.describe)
        assert not self.weir.steps(), self.describe()
        assert self.weir.json("runs")[0]["status"] == run["status"], self.describe()
        self.check_repeats()
        return run

    def check_repeats(self):
        seen, allowance = [], Counter()
        for line in self.ledger():
            if line.startswith("!retry"):
                allowance[line.split()[1]] = MOST_AT_ONCE
            elif line in seen and not line.startswith("!"):
                name = line.partition("(")[0]
                allowance[name] -= 1
                assert allowance[name] >= 0, f"{line} ran again unasked\n{self.describe()}"
                assert not any(line in other != line for other in seen), (
                    f"{line} ran again after its result was used\n{self.describe()}")
            seen.append(line)

    def check_gates(self):
        """Each visit of a node named gated... needs an approval of its own, given before it."""
        approvals, visits = set(), set()
        for line in self.ledger():
            if line.startswith("!approve"):
                approvals.add(line)
            elif line.startswith("gated"):
                visits.add(line)
            assert len(visits) <= len(approvals), self.describe()

    def outcome(self):
        """All that must not depend on the faults."""
        run = self.finish()
        self.check_gates()
        for report in (run, *run["nodes"].values(), *run["decisions"]):
            for key in VARYING:
                report.pop(key, None)
        run["decisions"].sort(key=lambda decision: decision["node"])
        lines = set(self.ledger())
        return {"run": run, "steps": {line for line in lines if not line.startswith("!")},
                "decisions": sorted(line.rpartition(" ")[0] for line in lines
                                    if line.startswith("!") and not line.startswith("!retry"))}

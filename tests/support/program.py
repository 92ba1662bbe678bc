"""Runs weir in isolation, and fails the test if any of its processes trips a sanitizer."""

import json
import os
import re
import shutil
import signal
import subprocess
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("WEIR", ROOT / "build/sanitize/weir")).resolve()
PLAIN_BINARY = (ROOT / "build/weir").resolve()
PATIENCE_SECONDS = 60


def wait_until(condition, describe=lambda: ""):
    """Polls until condition() gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS / 2
    pause = 0.01
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting\n{describe()}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def process_is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Weir:
    """weir(*ARGS) runs a command in .folder and returns the finished process."""

    def __init__(self, root, binary=BINARY):
        self.binary = binary
        self.root = root
        self.folder = root / "project"
        self.home = root / "weir-home"
        self.user_home = root / "user"
        self.folder.mkdir()
        self.user_home.mkdir()
        reports = f"log_path={root}/sanitizer"
        self.env = {
            "PATH": f"{binary.parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.user_home),
            "USER": "tester",
            "LANG": "C.UTF-8",
            "WEIR_HOME": str(self.home),
            "ASAN_OPTIONS": reports,
            "UBSAN_OPTIONS": f"{reports}:print_stacktrace=1",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def __call__(self, *args, exits=0, env=None, cwd=None, input="", text=True):
        """exits is the expected exit code, or None for any. env adds to .env; None removes."""
        done = subprocess.run(
            [self.binary, *map(str, args)], cwd=cwd or self.folder, env=self.environment(env),
            input=input if text else input or b"", capture_output=True, text=text,
            timeout=PATIENCE_SECONDS, start_new_session=True)
        assert exits in (None, done.returncode), (
            f"weir {' '.join(map(str, args))} exited {done.returncode}, not {exits}\n"
            f"{done.stdout[-2000:]}\n{done.stderr[-4000:]}\n{self.sanitizer_reports()}")
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def run(self, workflow, *args, **options):
        """Writes the text as flow.yaml, runs it trusted, and returns the run's JSON."""
        return self.json("run", self.write("flow.yaml", workflow), "--trust", *args, **options)

    def spawn(self, *args, env=None, **options):
        """Starts a command without waiting; options go to Popen."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE, "text": True, "cwd": self.folder, **options}
        return subprocess.Popen([self.binary, *map(str, args)], env=self.environment(env),
                                start_new_session=True, **options)

    def environment(self, changes=None):
        merged = {**self.env, **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def write(self, name, content, executable=False):
        """Writes bytes, or dedented text, below .folder and returns the name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        if executable:
            path.chmod(0o755)
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def copy_example(self, name):
        shutil.copytree(ROOT / "examples" / name, self.folder, dirs_exist_ok=True)

    def processes(self):
        """The pids of the live weir processes that this test started."""
        return self.find_processes(are_weir=True)

    def steps(self):
        """The pids of the other live processes that those started."""
        return self.find_processes(are_weir=False)

    def find_processes(self, are_weir):
        mark = f"ASAN_OPTIONS={self.env['ASAN_OPTIONS']}\0".encode()
        pids = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                is_weir = (entry / "exe").readlink() == self.binary
                if is_weir == are_weir and mark in (entry / "environ").read_bytes():
                    pids.append(int(entry.name))
            except OSError:
                continue
        return pids

    def sanitizer_reports(self):
        reports = "".join(path.read_text() for path in self.root.glob("sanitizer.*"))
        # Said of a process that a test kills while its leaks are being checked.
        return re.sub(r"==\d+==Unable to get registers from thread \d+\.\n", "", reports)

    def close(self):
        """Asks what is left to end, so that it can end its steps and check for leaks."""
        for number in (signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + 10
            for pid in self.processes():
                try:
                    os.kill(pid, number)
                except ProcessLookupError:
                    continue
            while self.processes() and time.monotonic() < deadline:
                time.sleep(0.02)
        assert not self.sanitizer_reports(), self.sanitizer_reports()

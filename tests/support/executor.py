"""Reaching the processes behind a test's runs."""

import os
import signal
from pathlib import Path

from support.program import process_is_alive, wait_until


def start_detached(weir, workflow, *args, **options):
    return weir.run(workflow, "--detach", *args, **options)["id"]


def await_file(weir, name):
    """The text of a file that a step writes, once it ends in a newline."""
    path = weir.folder / name
    wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
    return path.read_text()


def await_pids(weir, name):
    return [int(word) for word in await_file(weir, name).split()]


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def kill_executor(weir, with_watchdog=False):
    """Kills the one executor of this test, while no command is running."""
    wait_until(lambda: len(weir.processes()) == 2)
    pids = weir.processes()
    watchdog, executor = pids if parent_of(pids[0]) == pids[1] else reversed(pids)
    for pid in [watchdog, executor] if with_watchdog else [executor]:
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not process_is_alive(executor) and not process_is_alive(watchdog))


def run_folder(weir, run):
    return weir.home / "runs" / run["id"]

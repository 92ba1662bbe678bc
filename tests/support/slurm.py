"""A real Slurm cluster on loopback: two nodes of four CPUs, in the partition "local"."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

SCRIPT = Path(__file__).with_name("slurm-local")
SEARCH_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"


def find_lack():
    """What this machine lacks for a cluster, or None."""
    if not all(shutil.which(name, path=SEARCH_PATH)
               for name in ("munged", "slurmctld", "slurmd", "srun", "ss")):
        return "the packages slurm-wlm, munge and iproute2"
    address = subprocess.run(["getent", "ahostsv4", os.uname().nodename], capture_output=True)
    return None if address.stdout.startswith(b"127.") else "a host name that resolves to loopback"


class Cluster:
    """cluster(*COMMAND) runs one of Slurm's commands and returns its output."""

    def __init__(self):
        # Its sockets need a short path.
        self.folder = Path(tempfile.mkdtemp(prefix="weir-slurm-", dir="/tmp"))
        self.env = {"PATH": SEARCH_PATH, "SLURM_CONF": str(self.folder / "slurm.conf")}
        # The keeper takes the cluster down when its stdin ends, so even if the tests are killed.
        keep = '"$0" up "$1" && cat; "$0" down "$1"; rm -rf "$1"'
        self.keeper = subprocess.Popen(["sh", "-c", keep, SCRIPT, self.folder], env=self.env,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                       start_new_session=True)
        assert self.keeper.stdout.readline(), "the cluster did not start"

    def __call__(self, *command, check=True):
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=check,
                              timeout=30).stdout

    def jobs(self, states="PENDING,RUNNING"):
        return self("squeue", "--noheader", "--format=%i", f"--states={states}").split()

    def set_partition(self, state):
        """While it is DOWN, jobs queue."""
        self("scontrol", "update", "partition=local", f"state={state}")

    def reset(self):
        self("scancel", f"--user={os.getuid()}")
        self.set_partition("UP")

    def close(self):
        self.keeper.communicate()

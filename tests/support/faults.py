"""Kills weir's processes, or fails their writes, at a chosen call: see tests/faults/shim.c."""

import ctypes
import enum
import mmap
import subprocess

from support.program import ROOT


class Fault(enum.IntEnum):
    NONE = 0
    KILL = 1
    KILL_WITH_WATCHDOG = 2
    KILL_WATCHDOG = 3
    FAIL = 4
    FILL_DISK = 5


class Plan(ctypes.Structure):
    _fields_ = [("countdown", ctypes.c_int), ("fault", ctypes.c_int), ("has_struck", ctypes.c_int),
                ("only", ctypes.c_char * 244), ("struck", ctypes.c_char * 256)]


def build_shim(folder):
    shim = folder / "shim.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim,
                    ROOT / "tests/faults/shim.c"], check=True)
    return shim


class Faults:
    """Puts the shim into every process of an optimised weir."""

    def __init__(self, weir, shim):
        path = weir.root / "fault-plan"
        path.write_bytes(bytes(Plan()))
        with path.open("r+b") as file:
            self.plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))
        self.weir = weir
        weir.env |= {"LD_PRELOAD": shim, "WEIR_FAULT_PLAN": path}

    def arm(self, fault, at=1, only=""):
        """Strikes the at-th call among those whose description holds the text `only`."""
        self.disarm()
        self.plan.fault, self.plan.only, self.plan.countdown = fault, only.encode(), at

    def disarm(self):
        self.plan.countdown = self.plan.has_struck = self.plan.fault = 0

    @property
    def struck(self):
        """The call that was struck, as in "executor sync /path", or None."""
        return self.plan.struck.decode() if self.plan.has_struck else None

    def trace(self):
        """Returns a function that lists the calls of the processes started from now on."""
        path = self.weir.env["WEIR_FAULT_TRACE"] = self.weir.root / "fault-trace"
        return lambda: path.read_text().splitlines()

"""weir's screen on a pseudo-terminal, timed from the bytes that go in to those that come out."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterable
from pathlib import Path

from harness import WEIR, Bench, Cost, check, peak_mb_in

COLUMNS, ROWS = 160, 48
QUIET_SECONDS = 0.03
PATIENCE_SECONDS = 30


class Terminal:
    def __init__(self, bench: Bench, *arguments: str) -> None:
        self.fd, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        self.process = subprocess.Popen([WEIR, *arguments], cwd=bench.folder,
                                        env={**bench.env, "TERM": "xterm-256color"},
                                        preexec_fn=lambda: os.login_tty(inner))
        os.close(inner)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.terminate()
        os.close(self.fd)
        self.process.wait()

    def write(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def wait_for(self, text: str) -> None:
        """Only changed cells are sent, so text must share none with what it replaces."""
        deadline, seen = time.monotonic() + PATIENCE_SECONDS, b""
        while text.encode() not in seen:
            left = deadline - time.monotonic()
            check(left > 0 and bool(select.select([self.fd], [], [], left)[0]),
                  f"no {text} showed")
            seen = seen[-100:] + os.read(self.fd, 1 << 16)

    def send(self, keys: str, patience: float = 0.25) -> float | None:
        """The seconds until the screen is whole again; None if it did not change."""
        start, end = time.perf_counter(), None
        self.write(keys)
        while select.select([self.fd], [], [], QUIET_SECONDS if end else patience)[0]:
            os.read(self.fd, 1 << 16)
            end = time.perf_counter()
        return end and end - start

    def peak_mb(self) -> float:
        return peak_mb_in(Path(f"/proc/{self.process.pid}/status").read_text())

    def worst_of(self, inputs: Iterable[str]) -> Cost:
        """The 99th percentile of the inputs that changed the screen."""
        times = sorted(filter(None, map(self.send, inputs)))
        check(len(times) >= 50, "the screen hardly changed")
        return Cost(times[len(times) * 99 // 100], self.peak_mb())

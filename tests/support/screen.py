"""A real terminal for tests: one private tmux server with one pane."""

import os
import re
import shlex
import signal
import subprocess
import uuid

from .program import wait_until


class Screen:
    """Runs weir with args, or the shell line `command`. The pane stays after its program ends."""

    def __init__(self, weir, args, size=(80, 24), env=None, cwd=None, command=None):
        self.socket = f"weir-test-{uuid.uuid4().hex[:12]}"
        self.weir = weir
        self.keystrokes = 0
        variables = {"TERM": "tmux-256color", **weir.environment(env)}
        program = ["sh", "-c", command] if command else [str(weir.binary), *map(str, args)]
        line = shlex.join(["env", "-i", *(f"{k}={v}" for k, v in variables.items()), *program])
        self.tmux("-f", "/dev/null", "start-server", ";",
                  "set", "-g", "remain-on-exit", "on", ";", "set", "-g", "status", "off", ";",
                  "set", "-g", "remain-on-exit-format", "", ";",
                  "set", "-g", "escape-time", "0", ";",
                  "new-session", "-d", "-x", size[0], "-y", size[1], "-c", cwd or weir.folder,
                  f"exec {line}")

    def tmux(self, *args, input=None, check=True):
        return subprocess.run(["tmux", "-u", "-L", self.socket, *map(str, args)], input=input,
                              env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "SHELL": "/bin/sh"},
                              capture_output=True, text=True, check=check).stdout

    def press(self, *keys):
        """Keys by tmux's names, such as "a", "Enter", "C-s"; each counts in .keystrokes."""
        self.keystrokes += len(keys)
        self.tmux("send-keys", "--", *("\\;" if key == ";" else key for key in keys))

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in text.encode()))

    def command(self, line):
        self.type(f":{line}\r")

    def paste(self, text):
        self.tmux("load-buffer", "-", input=text)
        self.tmux("paste-buffer", "-p")

    def mouse(self, button, column, row, release=False):
        """An SGR report, at a cell counted from 0: 0 is left, 32 a drag, 64 and 65 the wheel."""
        self.type(f"\x1b[<{button};{column + 1};{row + 1}{'m' if release else 'M'}")

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def text(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def find(self, part):
        """The column and row of part's first character, once it shows."""
        lines = self.wait_for(part).splitlines()
        return next((line.index(part), row) for row, line in enumerate(lines) if part in line)

    def fact(self, name):
        """One of tmux's format variables, such as pane_pid or alternate_on."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def wait_for(self, *parts):
        """Waits until every text or compiled pattern shows, and returns the screen."""
        def shown():
            text = self.text()
            return all(p.search(text) if isinstance(p, re.Pattern) else p in text
                       for p in parts) and text
        return wait_until(shown, lambda: self.describe(f"for {parts}"))

    def wait_gone(self, part):
        wait_until(lambda: part not in self.text(), lambda: self.describe(f"for {part!r} to go"))

    def wait_exit(self):
        """The program's exit code, or 128 plus the signal that ended it."""
        def outcome():
            # tmux now and then misses the signal that its pane's program has ended.
            os.kill(int(self.fact("pid")), signal.SIGCHLD)
            return self.fact("pane_dead_status") or self.fact("pane_dead_signal")
        number = int(wait_until(outcome, lambda: self.describe("for the program to end")))
        return number if self.fact("pane_dead_status") else 128 + number

    def describe(self, what):
        return f"{what}\n{self.text()}\n{self.weir.sanitizer_reports()}"

    def close(self):
        """Kills the terminal, as closing its window would."""
        self.tmux("kill-server", check=False)

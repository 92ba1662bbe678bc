"""The screen as a terminal program: pastes, sizes, signals, colours and the user's settings."""

import os
import re
import signal
from pathlib import Path

import pytest

from support.designer import PIPELINE
from support.program import wait_until

COLOUR = re.compile(r"\x1b\[(?:[0-9]+;)*[349][0-8][;m]")


@pytest.fixture
def ui(weir, screen):
    opened = screen(weir.write("flow.yaml", PIPELINE))
    opened.wait_for("✓ ready")
    return opened


@pytest.fixture
def shell(weir, screen):
    """weir started from an interactive shell that leaves the terminal's modes alone."""
    weir.write("flow.yaml", PIPELINE)
    weir.write("edit", '#!/bin/sh\necho editing; read -r line; echo "$line" >"$1"\n', True)
    opened = screen(command="exec sh -i", env={"PS1": "shell> ", "EDITOR": "./edit"})
    opened.wait_for("shell>")
    opened.type("weir flow.yaml\r")
    opened.wait_for("✓ ready")
    return opened


def is_restored(ui):
    modes = [ui.fact(name) for name in ("alternate_on", "mouse_any_flag", "cursor_flag")]
    settings = os.popen(f"stty -a -F {ui.fact('pane_tty')}").read().split()
    return modes == ["0", "0", "1"] and {"icanon", "echo", "isig"} <= set(settings)


def write_config(weir, name, text):
    path = weir.user_home / ".config/weir" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_pasted_block_of_key_letters_does_nothing(ui):
    before = ui.text()
    ui.paste("dddaq\n:quit\nrr")
    ui.press("?")
    ui.wait_for("Keys")
    ui.press("q")
    wait_until(lambda: ui.text() == before, ui.text)


def test_a_paste_in_a_field_is_text(ui):
    ui.press("Enter", "C-u")
    ui.paste("echo one\necho two")
    ui.wait_for(re.compile("echo one.*\n.*echo two"))


def test_resizing_to_1x1_and_back_keeps_half_typed_text(ui):
    ui.press("Enter")
    ui.type(" half")
    ui.wait_for("echo built half")
    for size in [(1, 1), (2, 3), (7, 5), (20, 4), (200, 60), (80, 24)]:
        ui.resize(*size)
        ui.type("x")
    ui.wait_for("echo built halfxxxxxx")


@pytest.mark.parametrize("name", ["no-such-terminal", "dumb", ""])
def test_an_unusable_term_gives_a_one_line_remedy(screen, name):
    ui = screen(command='weir flow.yaml 2>said; echo "exit $? lines $(wc -l <said)"; cat said',
                env={"TERM": name}, size=(160, 24))
    ui.wait_for("exit 2 lines 1", "export TERM=xterm-256color")


def test_the_terminal_is_restored_for_the_editor_suspend_and_quit(shell):
    assert not is_restored(shell)
    shell.press("e")
    shell.wait_for("editing")
    assert is_restored(shell)
    shell.type("echo edited\r")
    shell.wait_for("$ echo edited")
    shell.press("C-z")
    shell.wait_for("Stopped")
    assert is_restored(shell)
    shell.type("fg\r")
    shell.wait_for("$ echo edited")
    assert shell.fact("mouse_any_flag") == "1"
    shell.command("quit!")
    wait_until(lambda: is_restored(shell))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGABRT,
                                    signal.SIGILL])
def test_the_terminal_is_restored_after_a_signal(weir, shell, number):
    os.kill(weir.processes()[0], number)
    wait_until(lambda: not weir.processes())
    wait_until(lambda: is_restored(shell))


def test_an_idle_screen_waits_without_a_timeout(ui):
    """Asleep in poll(fds, count, -1) or ppoll(fds, count, NULL), it cannot wake by itself."""
    call = Path(f"/proc/{ui.fact('pane_pid')}/syscall")
    try:
        call.read_text()
    except OSError:
        pytest.skip("this system does not show a process's system call")
    forever = ["0xffffffff", "0x" + "f" * 16, "0x0"]
    wait_until(lambda: "".join(call.read_text().split()[3:4]) in forever)


def test_no_color_and_ascii(weir, screen, ui):
    assert COLOUR.search(ui.text(colours=True))
    write_config(weir, "config.yaml", "ascii: true")
    plain = screen("flow.yaml", env={"NO_COLOR": "1"})
    assert plain.wait_for("ready", "echo built").isascii()
    assert not COLOUR.search(plain.text(colours=True))


def test_themes_come_from_the_users_folder(weir, ui):
    write_config(weir, "themes/mine.theme", "success = 123")
    ui.command("theme mine")
    wait_until(lambda: "38;5;123m" in ui.text(colours=True))
    ui.command("theme nope")
    ui.wait_for('no theme named "nope"', "mine")


def test_keys_are_rebound_in_the_config_file(weir, screen):
    write_config(weir, "config.yaml", "keys:\n  add: Ctrl-T\n  quit: d\n  delte: x\n")
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("Ctrl-T add", "config.yaml:4:", '"delete"')
    ui.press("a", "d")
    assert ui.wait_exit() == 0

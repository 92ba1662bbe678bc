"""The designer never loses work: its own, or what was changed outside."""

import os
import signal

import pytest

from support.designer import PIPELINE
from support.program import wait_until


@pytest.fixture
def edited(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.command("set build run echo mine")
    ui.wait_for("● flow.yaml", "$ echo mine")
    return ui


def test_opening_and_saving_changes_no_byte(weir, screen):
    original = b"\xef\xbb\xbf" + PIPELINE.replace("\n", "\r\n").encode()
    ui = screen(weir.write("flow.yaml", original))
    ui.wait_for("✓ ready")
    ui.press("Enter", "Tab", "Tab", "Tab", "C-s")
    ui.wait_for("Saved")
    assert (weir.folder / "flow.yaml").read_bytes() == original


def test_a_file_changed_outside_is_reloaded(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    weir.write("flow.yaml", PIPELINE.replace("built", "theirs"))
    ui.wait_for("$ echo theirs", "Reloaded")


def test_when_both_changed_the_user_chooses(weir, edited):
    weir.write("flow.yaml", PIPELINE.replace("built", "theirs"))
    edited.wait_for("Both have changed")
    edited.press("k")
    edited.wait_gone("Both have changed")
    edited.press("C-s")
    edited.wait_for("Both have changed")
    assert "theirs" in weir.read("flow.yaml")
    edited.press("r")
    edited.wait_for("$ echo theirs")
    edited.press("u", "C-s")
    edited.wait_for("Saved")
    assert "echo mine" in weir.read("flow.yaml")


def test_a_failed_save_keeps_the_work(weir, edited):
    edited.command("write flow.yaml/below")
    edited.wait_for("Not saved", "$ echo mine")
    edited.command("write copy.yaml")
    edited.wait_for("Saved copy.yaml")
    assert weir.read("flow.yaml") == PIPELINE
    assert "echo mine" in weir.read("copy.yaml")
    weir("run", "copy.yaml", exits=2)


def test_a_read_only_file_is_left_alone(weir, edited):
    (weir.folder / "flow.yaml").chmod(0o444)
    edited.press("C-s")
    edited.wait_for("Not saved", "Permission denied", "● flow.yaml", "$ echo mine")
    assert weir.read("flow.yaml") == PIPELINE


def test_quitting_asks_and_discarding_leaves_no_draft(weir, edited, screen):
    edited.press("q")
    edited.wait_for("unsaved changes", "s save  d discard  c cancel")
    edited.press("d")
    assert edited.wait_exit() == 0
    assert "Recovered" not in screen("flow.yaml").wait_for("$ echo built")


def test_unsaved_work_survives_a_crash(weir, edited, screen):
    wait_until(lambda: any(b"echo mine" in path.read_bytes()
                           for path in (weir.home / "drafts").glob("[!.]*")))
    os.kill(int(edited.fact("pane_pid")), signal.SIGKILL)
    edited.wait_exit()
    screen("flow.yaml").wait_for("Recovered unsaved work", "$ echo mine")


def test_half_typed_text_survives_a_hang_up(weir, edited, screen):
    edited.press("Enter")
    edited.type("!!")
    edited.wait_for("echo mine!!")
    edited.close()
    wait_until(lambda: not weir.processes())
    screen("flow.yaml").wait_for("Recovered unsaved work", "$ echo mine!!")


def test_a_bundle_is_saved_as_a_new_file(weir, screen):
    weir("export", weir.write("flow.yaml", PIPELINE), "-o", "given.json")
    bundle = weir.read("given.json")
    ui = screen("given.json")
    ui.wait_for("Converted on opening")
    ui.command("write given.json")
    ui.wait_for("Not saved")
    ui.press("C-s", "Enter")
    ui.wait_for("Saved given.yaml")
    assert weir.read("given.json") == bundle
    weir("run", "given.yaml", exits=2)


def test_a_file_that_does_not_parse_is_mended_in_the_editor(weir, screen):
    weir.write("good.yaml", PIPELINE)
    ui = screen(weir.write("flow.yaml", "nodes: [oops\n"), env={"EDITOR": "cp good.yaml"})
    ui.wait_for("This file does not load", "flow.yaml:")
    ui.press("e")
    ui.wait_for("$ echo built", "✓ ready")


def test_a_disk_without_room_leaves_the_file_and_the_work(weir, screen):
    original = PIPELINE + "# padding\n" * 500
    weir.write("flow.yaml", original)
    ui = screen(command="ulimit -f 2; exec weir flow.yaml")
    ui.wait_for("✓ ready")
    ui.command("set build run echo mine")
    ui.wait_for("would not survive a crash")
    ui.press("C-s")
    ui.wait_for("Not saved", "$ echo mine")
    assert weir.read("flow.yaml") == original
    assert [path.name for path in weir.folder.iterdir()] == ["flow.yaml"]


def test_the_editor_opens_the_file_that_holds_a_function(weir, screen):
    weir.write("pack/steps.py", "old")
    weir.write("new.py", "new")
    ui = screen(weir.write("flow.yaml", """
        nodes:
          - {id: call, type: python-func, config: {callable_path: "pack.steps:go"}}
        """), env={"EDITOR": "cp new.py"})
    ui.wait_for("✓ ready")
    ui.press("e", "q")
    assert ui.wait_exit() == 0
    assert weir.read("pack/steps.py") == "new"

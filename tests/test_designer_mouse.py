"""The mouse in the Design and Run views."""

import re

import pytest

from support.designer import PIPELINE, saved
from support.program import wait_until

LEFT, DRAG, WHEEL_UP, WHEEL_DOWN, CTRL = 0, 32, 64, 65, 16


def drag(ui, start, end):
    ui.mouse(LEFT, *start)
    ui.mouse(DRAG, *end)
    ui.mouse(LEFT, *end, release=True)


@pytest.fixture
def long_chain(weir):
    nodes = [f"  - {{id: step{i}, type: shell, config: {{run: echo}}}}\n" for i in range(60)]
    edges = [f"  - {{from: step{i}, to: step{i + 1}}}\n" for i in range(59)]
    return weir.write("flow.yaml", "".join(["nodes:\n", *nodes, "edges:\n", *edges]))


def test_the_mouse_moves_boxes_and_draws_edges(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    x, y = ui.find("─ ship")
    from_x, from_y = ui.find("$ echo built")
    drag(ui, (from_x + 2, from_y + 1), (x + 2, y + 1))
    assert saved(ui)["edges"][-1] == {"from": "build", "to": "ship"}
    x, y = ui.find(" ship ")
    others = ui.find(" test ")
    drag(ui, (x + 2, y), (x + 2, y + 6))
    assert list(saved(ui)["layout"]) == ["ship"]
    assert (ui.find(" ship "), ui.find(" test ")) == ((x, y + 6), others)
    ui.press("=")
    assert "layout" not in saved(ui)


def test_the_wheel_scrolls_and_zooms(screen, long_chain):
    ui = screen(long_chain)
    _, row = ui.find(" step9 ")
    ui.mouse(WHEEL_DOWN, 10, 10)
    wait_until(lambda: ui.find(" step9 ")[1] == row - 3)
    ui.mouse(WHEEL_DOWN + CTRL, 10, 10)
    assert "$ echo" not in ui.wait_for(re.compile(r"\[ step0 +\]"))
    ui.mouse(WHEEL_UP + CTRL, 10, 10)
    ui.wait_for("┏━ step0", "$ echo")


def test_a_click_on_the_minimap_goes_there(screen, long_chain):
    ui = screen(long_chain)
    assert "step59" not in ui.wait_for("step0")
    ui.press("m")
    ui.mouse(LEFT, 66, 20)
    ui.mouse(LEFT, 66, 20, release=True)
    assert " step0 " not in ui.wait_for(" step57 ")


def test_the_rules_between_panes_are_dragged(weir, screen):
    weir.run(PIPELINE)
    ui = screen("flow.yaml", size=(120, 30))
    column, _ = ui.find("┴")
    drag(ui, (column, 20), (column - 15, 20))
    wait_until(lambda: ui.find("┴")[0] == column - 15)
    ui.press("3", "Enter")
    _, row = ui.find("[Logs]")
    drag(ui, (60, row), (60, row + 5))
    wait_until(lambda: ui.find("[Logs]")[1] == row + 5)

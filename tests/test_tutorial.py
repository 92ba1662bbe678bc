"""Follows docs/tutorial.md word for word: its keys and commands, and what it says will show."""

import re

import yaml

from support.program import ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
TMUX_KEYS = {"Esc": "Escape", "Ctrl-S": "C-s"}


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", TUTORIAL, re.S)


def test_the_tutorial_is_true(weir, screen):
    opening, elsewhere = blocks("sh")
    ui = screen(command=f"{opening}{elsewhere}")
    ui.wait_for("add the first node")
    for actions, outcome in re.findall(r"^\| ([<`].*?) \| (.*) \|$", TUTORIAL, re.M):
        for key, text in re.findall(r"<kbd>(.*?)</kbd>|`(.*?)`", actions):
            if key:
                ui.press(TMUX_KEYS.get(key, key))
            else:
                ui.type(text)
        ui.wait_for(*re.findall(r"\*\*(.*?)\*\*", outcome))
    assert ui.wait_exit() == 0
    assert yaml.safe_load(weir.read("ship.yaml")) == yaml.safe_load(*blocks("yaml"))
    assert weir.read("shipped.txt") == "shipped\n"
    there = {"WEIR_HOME": weir.folder / "elsewhere/weir-home"}
    assert weir.json("status", "last", env=there)["output"] == "all done\n"

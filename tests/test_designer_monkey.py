"""Random keys, clicks and sizes never crash the designer, and undo brings every byte back."""

import os
import random

import pytest

from support.designer import PIPELINE

WORKFLOW = PIPELINE.replace("edges:\n", """\
  - id: 内側
    type: subgraph
    gate: Sure?
    retry: 2
    config:
      workflow:
        nodes:
          - {id: deep, type: human, config: {description: Well?, options: [a]}}
edges:
  - {from: ship, to: 内側, when: output != "", set: {a: 1}}
  - {from: 内側, to: 内側, max: 2}
  - {from: 内側, to: __end__, on: failure}
""") + "start: build\ninputs:\n  size: number\n  kind: {options: [a, b]}\nvars: {A: b}\n"

MISTAKEN = """\
nme: x
inputs: [a]
start: {a: b}
nodes:
  - &first {id: twin, type: shel, gate: [1], config: 3}
  - {id: twin, type: shell, config: {run: [a], env: a, stray: 1}}
  - {<<: *first, id: merged}
  - {type: shell}
  - {id: untyped}
  - plain
edges:
  - {from: twin, to: nowhere}
  - {from: merged, to: untyped, when: '1 +', on: [x], set: 1}
  - {to: twin}
layout: {twin: x}
"""

# Nothing here runs, saves, discards, quits or leaves the designer.
KEYS = [*"aAcwgWyPHJKL=u/+-mT!><in jk.{$", "\x12", "\x18", "\x11", "\x15", "\x7f", "\x1f",
        "\x1bOQ", "\x1b[3~", "\x1b[Z", "\x1b[200~p\nq\x1b[201~", "数",
        *["\r", "\t", "\x1b\x1b[I", "\x1b[A", "\x1b[B", "\x1b[B", "\x1b[C", "\x1b[D"] * 3]


def random_input(chance):
    if chance.random() > 0.1:
        return chance.choice(KEYS)
    press, release = ((chance.randint(1, 60), chance.randint(2, 14)) for _ in range(2))
    return "\x1b[<0;%d;%dM\x1b[<32;%d;%dM\x1b[<0;%d;%dm" % (*press, *release, *release)


@pytest.mark.parametrize("seed", range(int(os.environ.get("MONKEY_SEEDS", 4))))
def test_random_input_undoes_to_the_original_bytes(weir, screen, seed):
    chance = random.Random(seed)
    original = [WORKFLOW, MISTAKEN][seed % 2]
    weir.write("config/weir/config.yaml", "keys: {quit: '', delete: Delete, command: F9}")
    ui = screen(weir.write("flow.yaml", original), env={"XDG_CONFIG_HOME": weir.folder / "config"})
    ui.wait_for("1 Design")
    for _ in range(int(os.environ.get("MONKEY_STEPS", 60))):
        ui.type("".join(random_input(chance) for _ in range(chance.randint(1, 12))))
        if chance.random() < 0.1:
            ui.resize(chance.randint(1, 12), chance.randint(1, 9))
            # Too high for a click to reach the bottom line.
            ui.resize(chance.choice([9, 30, 80, 140]), chance.choice([17, 24, 40]))
    ui.resize(80, 24)
    # Out of every dialog, then out of any file that was begun as a subgraph.
    ui.type("\x1b\x1b[I" * 12 + "d<d<d<d" + "u" * 2000)
    ui.wait_for("Nothing to undo")
    ui.press("F9")
    ui.type("write copy.yaml\r")
    ui.wait_for("Saved")
    assert weir.read("copy.yaml") == original
    ui.press("F9")
    ui.type("quit\r")
    assert ui.wait_exit() == 0

"""Shell completion, in the shells themselves."""

import shutil

import pytest

FLOW = """
    nodes:
      - {id: build it, type: literal, config: {content: x}}
      - {id: deploy, type: literal, gate: true, config: {content: x}}
"""
SHELLS = {
    "bash": ("bash --norc", "source <(weir completions bash)"),
    "zsh": ("zsh -f", "autoload compinit; compinit -u -D; source <(weir completions zsh)"),
    "fish": ("fish --no-config",
             "set fish_autosuggestion_enabled 0; weir completions fish | source"),
}


def candidates(weir, *words):
    kind, *lines = weir("completions", "bash", "--", *words).stdout.splitlines()
    return [line.split("\t")[0] for line in lines] + ["(files)"] * (kind == "files")


def test_candidates_come_from_the_command_table_and_the_runs(weir):
    ended = weir.run("nodes: [{id: a, type: passthrough}]")["id"]
    waiting = weir.run(FLOW, exits=3)["id"]
    assert candidates(weir, "re") == ["reject", "resume", "rerun", "(files)"]
    assert candidates(weir, "run", "--jobs", "2", "") == ["(files)"]
    assert candidates(weir, "run", "--de") == ["--detach"]
    assert candidates(weir, "runs", "--status", "f") == ["failed"]
    assert candidates(weir, "status", "") == ["last", waiting, ended]
    assert candidates(weir, "approve", "") == [waiting]
    assert candidates(weir, "approve", waiting, "") == ["deploy"]
    assert candidates(weir, "rerun", "last", "--from", "") == ["build it", "deploy"]
    assert candidates(weir, "why", "nosuch", "") == candidates(weir, "nosuch", "") == []
    assert "bash, zsh or fish" in weir("completions", "csh", exits=2).stderr


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_the_shell(weir, screen, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    run = weir.run(FLOW, exits=3)["id"]
    start, load = SHELLS[shell]
    terminal = screen(command=start, size=(120, 24))
    terminal.type(f"{load}; echo load''ed\r")
    terminal.wait_for("loaded")
    for typed, completed in (("weir appr\t\t", f"weir approve {run}"),
                             ("weir why last bu\t", r"weir why last build\ it"),
                             ("weir check fl\t", "weir check flow.yaml")):
        terminal.type(f"\x15{typed}")
        terminal.wait_for(completed)

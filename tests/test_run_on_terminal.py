"""`weir run` and `weir resume` on a terminal."""

import re

from support.program import wait_until

WAITS_THEN_GATE = """
    name: release
    nodes:
      - id: test
        type: shell
        config: {run: "printf half; until [ -e go ]; do sleep 0.02; done; echo ' a line'"}
      - id: deploy
        type: shell
        gate: {message: "Ship it?"}
        config: {run: echo shipped, env: {TARGET: staging}}
    edges: [{from: test, to: deploy}]
"""
TALL = (80, 40)


def run_on_screen(weir, screen, workflow=WAITS_THEN_GATE):
    return screen("run", weir.write("f.yaml", workflow), "--trust", size=TALL)


def last_run(weir):
    return weir.json("status", "last")


def test_typing_ahead_and_pasting_never_decide(weir, screen):
    terminal = run_on_screen(weir, screen)
    terminal.wait_for("test   │ half")
    terminal.type("y\ry\r")
    terminal.wait_for(re.compile("^y$", re.M))
    weir.write("go", "")
    terminal.wait_for("Ship it?", "echo shipped", "TARGET = staging", "Approve?")
    terminal.paste("y\ny\n")
    terminal.type("yesterday\r")
    terminal.wait_for("Type y or n")
    assert last_run(weir)["status"] == "waiting"
    terminal.type("yes fine by me\r")
    assert terminal.wait_exit() == 0
    terminal.wait_for("deploy │ shipped", re.compile(r"✓ deploy +succeeded +\d"), "succeeded in")
    assert last_run(weir)["decisions"][0]["note"] == "fine by me"


def test_a_doubled_key_decides_one_gate(weir, screen):
    terminal = run_on_screen(weir, screen, """
        nodes:
          - {id: left, type: literal, gate: true, config: {content: l}}
          - {id: right, type: literal, gate: true, config: {content: r}}
    """)
    terminal.wait_for("Approve?")
    terminal.type("y\ry\r")
    terminal.wait_for("right needs approval")
    run = last_run(weir)
    assert [prompt["node"] for prompt in run["prompts"]] == ["right"]
    weir("reject", run["id"], env={"USER": "ada"})
    assert terminal.wait_exit() == 4
    terminal.wait_for("rejected by ada")


def test_a_pasted_answer_waits_for_enter(weir, screen):
    terminal = run_on_screen(weir, screen, "nodes: [{id: ask, type: human}]")
    terminal.wait_for("Answer:")
    terminal.paste("two\nlines")
    terminal.wait_for("Answer: two lines")
    terminal.type("é\x7f!\r")
    assert terminal.wait_exit() == 0 and last_run(weir)["output"] == "two\nlines!"


def test_ctrl_c_asks_whether_to_detach_or_cancel(weir, screen):
    for key, code, status in (("d", 130, "running"), ("c", 4, "cancelled")):
        terminal = run_on_screen(weir, screen)
        terminal.wait_for("half")
        terminal.press("C-c")
        terminal.wait_for("[c]ancel")
        terminal.press(key)
        assert terminal.wait_exit() == code and last_run(weir)["status"] == status


def test_losing_the_terminal_changes_nothing(weir, screen):
    terminal = run_on_screen(weir, screen)
    terminal.wait_for("half")
    terminal.close()
    weir.write("go", "")
    weir("wait", "last", exits=3)
    terminal = screen("attach", "last", "--inline", size=TALL)
    terminal.wait_for("half a line", "Approve?")
    terminal.type("n\r")
    assert terminal.wait_exit() == 4


def test_the_trust_question_lists_what_will_run_and_is_asked_once(weir, screen):
    weir.write("f.yaml", "nodes: [{id: a, type: shell, config: {run: echo x >>ran}}]")
    for answer, code in (("\r", 2), ("o\r", 0), ("y\r", 0)):
        terminal = screen("run", "f.yaml")
        terminal.wait_for("echo x >>ran", "Trust it?")
        terminal.type(answer)
        assert terminal.wait_exit() == code
    assert screen("run", "f.yaml").wait_exit() == 0 and weir.read("ran") == "x\n" * 3


def test_a_step_cannot_steer_the_terminal_and_its_modes_are_restored(weir, screen):
    weir.write("f.yaml", r"""
        nodes:
          - id: a
            type: shell
            gate: true
            config: {run: 'printf "\033]0;owned\007\033[?1049h\033[2J\033[31mred\n"'}
    """)
    terminal = screen(command="stty -g >before; weir run f.yaml --trust; stty -g >after", size=TALL)
    terminal.wait_for("Approve?")
    terminal.type("y\r")
    terminal.wait_exit()
    assert "\x1b[31mred" in terminal.text(colours=True) and "needs approval" in terminal.text()
    assert terminal.fact("alternate_on") == "0" and terminal.fact("pane_title") != "owned"
    assert weir.read("before") == weir.read("after")


def test_a_flood_is_cut_short_on_a_terminal(weir, screen):
    weir.write("f.yaml", "nodes: [{id: a, type: shell, config: {run: seq 1000000 >&2}}]")
    weir("run", "f.yaml", "--trust", "-q")
    terminal = screen("attach", "last", "--inline", size=TALL)
    terminal.wait_for("MB not shown", "a │ 1000000")


def test_resume_asks_about_a_step_that_was_caught_in_flight(weir, screen):
    weir.run("nodes: [{id: a, type: shell, config: {run: '[ -e once ] || "
             "{ touch once; kill -9 $PPID; }'}}]", exits=5)
    wait_until(lambda: not weir.processes())
    terminal = screen("resume", "last")
    terminal.wait_for("[r]etry it")
    terminal.type("r\r")
    assert terminal.wait_exit() == 0

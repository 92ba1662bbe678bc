"""The Run, Runs and Inbox views, in a real terminal."""

import os
import re
import signal
from pathlib import Path

from support.executor import start_detached
from support.flows import agent, flow, one_step, statuses
from support.mock_model import MockModel
from support.program import wait_until

WIDE = (160, 48)
HOLD = "until [ -e go ]; do sleep 0.05; done"

GATED = """
name: release
secrets: [DEPLOY_TOKEN]
nodes:
  - {id: build, type: shell, config: {run: echo built it}}
  - id: deploy
    type: shell
    gate: {message: Ship it now}
    config: {run: touch shipped, env: {TARGET: production, KEY: "${DEPLOY_TOKEN}"}}
edges: [{from: build, to: deploy}]
"""
TOKEN = {"DEPLOY_TOKEN": "hunter2hunter2"}

TWO_GATES = """
nodes:
  - {id: left, type: shell, gate: true, config: {run: echo went left}}
  - {id: right, type: shell, gate: true, config: {run: echo went right}}
"""


def release(weir):
    weir.write("go", "")


def focus_prompt(view):
    view.press("p")
    view.wait_for("Esc back", re.compile("y approve|Enter answer"))


def test_half_lines_and_colours_stream_and_controls_do_not(weir, screen):
    run = start_detached(weir, one_step(
        r"printf '\033[31mred\033[0m [b]old[/b] \033]0;title\007\033[2J\n10%%\r99%% half'; "
        f"{HOLD}; echo ' whole'"))
    view = screen("attach", run)
    text = view.wait_for("red [b]old[/b]", "99% half", "running")
    assert "10%" not in text and view.fact("pane_title") != "title"
    assert "\x1b[31mred" in view.text(colours=True)
    release(weir)
    view.wait_for("99% half whole", "✓ succeeded")


def test_attach_brings_back_the_log_and_the_prompt_after_the_terminal_dies(weir, screen):
    run = start_detached(weir, GATED, env=TOKEN)
    first = screen("attach", run)
    first.wait_for("Ship it now")
    first.close()
    view = screen("attach", run)
    view.wait_for("built it", "Ship it now", "Inbox (1)")
    focus_prompt(view)
    text = view.wait_for("touch shipped", re.compile(r"TARGET +production"), "***")
    assert "hunter2" not in text
    view.press("y")
    view.wait_for("✓ succeeded")
    assert (weir.folder / "shipped").exists()


def test_typing_ahead_and_pasting_never_decide(weir, screen):
    run = start_detached(weir, GATED, env=TOKEN)
    view = screen("attach", run, size=WIDE)
    view.wait_for("touch shipped")
    view.press("y")
    view.paste("py")
    view.press("3")
    view.wait_for("[3 Runs]")
    view.type("2py")
    view.wait_for("typed ahead")
    view.paste("y")
    view.press("n")
    view.wait_for("Reject:")
    assert statuses(weir.json("status", run))["deploy"] == "waiting"
    view.type("not on a Friday\r")
    view.wait_for("⊘ rejected", "by tester", "not on a Friday")


def test_a_paste_that_the_terminal_does_not_mark_approves_nothing(weir, screen):
    run = start_detached(weir, GATED, env=TOKEN)
    view = screen("attach", run, size=WIDE)
    view.wait_for("touch shipped")
    view.type("python")
    view.wait_for("Reject:")
    assert statuses(weir.json("status", run))["deploy"] == "waiting"


def test_a_doubled_key_decides_one_of_two_gates(weir, screen):
    run = start_detached(weir, TWO_GATES)
    view = screen("attach", run)
    view.wait_for("2 open")
    focus_prompt(view)
    view.press("y", "y")
    view.wait_for("│ went left", "Approve right?")
    assert statuses(weir.json("status", run))["right"] == "waiting"


def test_keys_in_one_burst_decide_only_the_prompt_that_was_on_the_screen(weir, screen):
    run = start_detached(weir, TWO_GATES)
    view = screen("attach", run)
    assert view.wait_for("2 open").count("◆ left") == 1 and "◆ ╮" not in view.text()
    view.type("pypy")
    view.wait_for("Approve right?")
    wait_until(lambda: statuses(weir.json("status", run))["left"] == "succeeded")
    assert statuses(weir.json("status", run))["right"] == "waiting"


def test_a_prompt_decided_elsewhere_says_by_whom_and_does_not_slide_to_the_next(weir, screen):
    run = start_detached(weir, TWO_GATES)
    view = screen("attach", run)
    view.wait_for("2 open")
    focus_prompt(view)
    weir("approve", run, "left", "-m", "from afar")
    view.wait_for("Already approved by tester", "from afar")
    view.press("y", "Tab")
    view.wait_for("y approve")
    assert statuses(weir.json("status", run))["right"] == "waiting"


def test_the_inbox_rings_and_opens_a_question_that_a_doubled_enter_does_not_answer(weir, screen):
    earlier = weir.run(one_step("true"))["id"]
    view = screen("attach", earlier)
    view.press("4")
    view.wait_for("Nothing waits")
    view.tmux("set-hook", "-g", "alert-bell", "set -g @rang yes")
    run = start_detached(
        weir, "nodes: [{id: ask, type: human, config: {description: Which colour}}]")
    view.wait_for("Which colour", run)
    wait_until(lambda: view.fact("@rang") == "yes")
    view.press("Enter")
    view.wait_for("Enter answer")
    view.press("Enter")
    view.wait_for("Type an answer")
    view.type("teal\r")
    view.wait_for("✓ succeeded")
    assert weir.json("status", run)["output"].strip() == "teal"


def test_a_long_log_scrolls_searches_wraps_and_copies(weir, screen):
    run = weir.run(one_step("seq -f 'line %g.' 50000; printf 'wide%0200d tail\\n' 0"))["id"]
    view = screen("attach", run)
    view.tmux("set", "-g", "set-clipboard", "on")
    view.wait_for("line 50000.", " tail")
    view.press("PageUp", "PageUp")
    assert " tail" not in view.wait_for("scrolled", "line 49975.")
    view.press("PageDown", "PageDown")
    assert "scrolled" not in view.wait_for(" tail")
    view.press("W")
    view.wait_gone(" tail")
    view.press("g")
    view.wait_for("│ line 1.")
    view.press("PageDown")
    view.wait_gone("│ line 1.")
    view.type("/line 31415.\r")
    view.wait_for("line 31414.", "line 31416.")
    view.press("c")
    wait_until(lambda: "line 31415.\n" in view.tmux("show-buffer", check=False))
    view.type("/nowhere\r")
    view.wait_for('"nowhere" is not in this pane')
    view.press("f")
    view.wait_for("line 50000.")


def test_the_pager_gets_the_log_without_controls(weir, screen):
    run = weir.run(one_step(r"printf 'one\033[2J\ntwo\n'"))["id"]
    pager = weir.write("pager", '#!/bin/sh\ncp "$1" paged.tmp; mv paged.tmp paged', executable=True)
    view = screen("attach", run, env={"PAGER": f"./{pager}"})
    view.wait_for("│ two")
    view.press("v")
    wait_until((weir.folder / "paged").exists)
    assert re.fullmatch(r"\S+ step \| one\n\S+ step \| two\n", weir.read("paged"))


LOOP = """
state: {config: {deep: {deeper: {secret_depth: 3}}}}
nodes:
  - id: count
    type: shell
    save: last
    config: {run: 'echo x >> marks; echo "{\\"n\\": $(wc -l < marks)}"'}
  - {id: done, type: shell, config: {run: echo all done}}
  - {id: never, type: shell, config: {run: echo never}}
edges:
  - {from: count, to: count, when: data.n < 3}
  - {from: count, to: done, when: data.n == 3}
  - {from: done, to: never, when: output == "something else"}
"""


def test_a_selected_node_filters_the_panes_and_has_earlier_visits(weir, screen):
    view = screen("attach", weir.run(LOOP)["id"], size=(100, 40))
    view.wait_for("3 visits", "skipped", "│ all done")
    view.press("Right")
    view.wait_gone("│ all done")
    view.wait_for('{"n": 1}', '{"n": 3}')
    view.press("[")
    assert '{"n": 3}' not in view.wait_for("visit 2 of 3", '{"n": 2}')
    view.press("Tab")
    view.wait_for("[Output]", "n: 2", "Changed in the state")
    view.press("Tab")
    assert "secret_depth: 3\n" not in view.wait_for("[State]", "last:  ● changed", "▸ deeper")
    view.type("/secret_depth\r")
    view.wait_for("▾ deeper")


def test_why_gives_the_operands(weir, screen):
    view = screen("attach", weir.run(LOOP)["id"])
    view.mouse(0, *view.find("never"))
    view.press("w")
    view.wait_for("Why never", "skipped", "all done")


def test_the_timeline_marks_the_path_that_was_waited_for(weir, screen):
    run = start_detached(weir, f"""
        nodes:
          - {{id: quick, type: shell, config: {{run: "true"}}}}
          - {{id: slow, type: shell, config: {{run: "{HOLD}"}}}}
          - {{id: last, type: shell, config: {{run: "true"}}}}
        edges: [{{from: quick, to: last}}, {{from: slow, to: last}}]
        """)
    view = screen("attach", run)
    view.press("BTab")
    view.wait_for("✓ quick")
    release(weir)
    view.wait_for(re.compile("✓ quick .*░"), re.compile("✓ slow .*█"), re.compile("✓ last .*█"))


def test_a_fan_out_is_a_table_that_narrows_to_its_failed_rows(weir, screen):
    run = weir.run("""
        state: {fruit: [apple, banana, cherry]}
        nodes:
          - id: peel
            type: shell
            each: state.fruit
            max_failures: 5
            config: {run: 'test "$ITEM" != banana || exit 7; echo "$ITEM ok"'}
        """, exits=None)["id"]
    view = screen("attach", run)
    view.wait_for("peel[2]")
    view.press("Right", "Tab")
    view.wait_for("3 of 3, 1 failed", "apple ok", "cherry ok")
    view.press("f")
    view.wait_gone("apple ok")
    view.press("Enter", "Enter")
    view.wait_for("Item 1: failed", "banana", "code 7")


def test_a_failure_is_mended_and_rerun_without_leaving_the_screen(weir, screen):
    weir("trust", weir.write("flow.yaml", """
        nodes:
          - {id: slow, type: shell, config: {run: echo ran >> slow.txt}}
          - {id: check, type: shell, config: {run: exit 3}}
        edges: [{from: slow, to: check}]
        """))
    view = screen("attach", weir.json("run", "flow.yaml", exits=1)["id"])
    view.wait_for("✗ failed", "exit 3")
    view.press("e")
    view.wait_for("[1 Design]", "┏━ check")
    view.command("set check run echo mended")
    view.press("2", "R")
    view.wait_for("Rerun")
    view.wait_for("Enter")
    view.press("Enter")
    view.wait_for("│ mended", "✓ succeeded")
    assert weir.read("slow.txt") == "ran\n"


def test_leave_pause_resume_and_cancel(weir, screen):
    run = start_detached(weir, f"""
        nodes:
          - {{id: first, type: shell, config: {{run: "{HOLD}"}}}}
          - {{id: second, type: shell, config: {{run: "echo second began; sleep 600"}}}}
        edges: [{{from: first, to: second}}]
        """)
    view = screen("attach", run)
    view.wait_for("running")
    view.press("q")
    assert view.wait_exit() == 0
    view = screen("attach", run)
    view.wait_for("running")
    view.press("s")
    view.wait_for("Pausing")
    release(weir)
    assert "│ second began" not in view.wait_for("paused", "✓")
    view.press("s")
    view.wait_for("│ second began")
    view.press("x")
    view.wait_for("Cancel the run?")
    view.press("y")
    view.wait_for("■ cancelled")


def test_an_interrupted_run_shows_so_and_resumes_as_the_user_says(weir, screen):
    run = start_detached(weir, one_step(f"echo began; {HOLD}; echo finished"))
    view = screen("attach", run)
    view.wait_for("│ began")
    for pid in set(weir.processes()) - {int(view.fact("pane_pid"))}:
        os.kill(pid, signal.SIGKILL)
    view.wait_for("interrupted", "unknown")
    release(weir)
    view.press("s")
    view.wait_for("step was running")
    view.press("r")
    view.wait_for("│ finished", "✓ succeeded")


def test_attempts_are_told_apart(weir, screen):
    run = weir.run("""
        nodes:
          - id: flaky
            type: shell
            retry: {attempts: 3, delay: 0}
            config: {run: "test -e again || { touch again; echo not yet; exit 4; }; echo now"}
        """)["id"]
    view = screen("attach", run, size=(100, 40))
    view.wait_for("flaky   │ not yet", "flaky#2 │ now")
    view.press("Right", "Tab")
    view.wait_for("Attempts", re.compile("✗ 1 .*code 4"), "✓ 2")


def test_a_subgraph_can_be_entered_and_left(weir, screen):
    weir.write("inner.yaml", one_step("echo from within"))
    run = weir.run("nodes: [{id: outer, type: subgraph, config: {path: inner.yaml}}]")["id"]
    view = screen("attach", run)
    view.wait_for("outer/step │ from within")
    view.press("Right", ">")
    view.wait_for("╭─ step")
    view.press("<")
    view.wait_for("┏━ outer")


def test_runs_can_be_searched_and_opened(weir, screen):
    broken = weir.run("name: nightly\n" + one_step("echo oh no; exit 1"), exits=1)["id"]
    fine = weir.run("name: nightly\n" + one_step("true"))["id"]
    view = screen("attach", "last")
    view.press("3")
    view.wait_for(broken, fine, "2 runs")
    view.type("/night fail")
    assert fine not in view.wait_for("1 of 2 runs")
    view.press("Enter")
    view.wait_for("[2 Run]", "│ oh no")


def test_every_pane_survives_any_size_and_keeps_a_half_typed_note(weir, screen):
    view = screen("attach", start_detached(weir, GATED, env=TOKEN), size=WIDE)
    view.wait_for("touch shipped")
    focus_prompt(view)
    view.type("nhalf a note")
    for size in [(1, 1), (3, 2), (12, 5), (111, 4), (40, 9)]:
        view.resize(*size)
    view.resize(80, 24)
    view.wait_for("Reject: half a note")
    view.press("Enter")
    for size in [(1, 1), (7, 6), (112, 5), (30, 12)]:
        view.resize(*size)
        for key in ["Tab", "Tab", "Right", "Tab", "z", "Tab", "z"]:
            view.press(key)
    view.resize(80, 24)
    view.wait_for("⊘ rejected")


def test_the_screen_sleeps_once_the_run_has_ended(weir, screen):
    view = screen("attach", weir.run(one_step("echo over"))["id"])
    view.wait_for("│ over")
    status = Path(f"/proc/{view.fact('pane_pid')}/status")
    seen = []

    def has_rested():
        seen.append(re.search(r"voluntary_ctxt_switches:\s*(\d+)", status.read_text())[1])
        return seen.count(seen[-1]) > 12

    wait_until(has_rested)


def test_a_gate_holds_on_each_pass_of_a_loop_and_inside_a_subgraph(weir, screen):
    weir.write("inner.yaml", """
        nodes: [{id: deep, type: shell, gate: true, config: {run: echo went deep}}]
        """)
    run = start_detached(weir, """
        nodes:
          - id: again
            type: shell
            gate: {message: "After {{ nodes.again.visits }} visits?"}
            config: {run: echo x >> marks; wc -l < marks}
          - {id: outer, type: subgraph, config: {path: inner.yaml}}
        start: [again]
        edges:
          - {from: again, to: again, when: data < 2}
          - {from: again, to: outer, when: else}
        """)
    view = screen("attach", run)
    for shown in ["After 0 visits?", "After 1 visits?", "Approve outer/deep?"]:
        assert "went deep" not in view.wait_for(shown, "p to decide")
        view.press("p", "y")
    view.wait_for("│ went deep", "2 visits", "✓ succeeded")


def test_prompts_of_several_runs_notify_and_are_decided_one_by_one(weir, screen):
    gated = "name: {0}\nnodes: [{{id: ask, type: literal, gate: true, config: {{content: {0}}}}}]"
    view = screen()
    view.wait_for("Examples")
    view.tmux("pipe-pane", f"cat >{weir.folder}/sent")
    runs = {}
    for name in ["first", "second"]:
        runs[name] = start_detached(weir, gated.format(name))
        wait_until(lambda: f"\a\x1b]9;weir: {name}: ask waits for approval\a" in weir.read("sent"))
    view.press("p")
    view.mouse(0, *view.find(runs["second"]))
    view.press("Enter")
    view.wait_for("y approve")
    view.press("y")
    view.wait_for("✓ succeeded", "Inbox (1)")
    view.press("p", "y")
    view.wait_for("[4 Inbox (1)]", runs["first"])
    assert statuses(weir.json("status", runs["first"])) == {"ask": "waiting"}


def test_a_value_too_long_for_the_prompt_goes_below_its_name_whole(weir, screen):
    address = "registry.example.org/team/app"
    run = start_detached(weir, GATED.replace("production", address), env=TOKEN)
    screen("attach", run, size=(110, 40)).wait_for(re.compile(f"TARGET *\n.*│ +{address}"))


def test_an_agent_shows_its_tokens_and_cost(weir, screen):
    with MockModel("Hello from the model") as model:
        price = {"input": 100, "output": 1000}
        run = start_detached(weir, flow(agent(model, prompt="Go", price=price)))
        screen("attach", run).wait_for("Hello from the model", "$0.20 1.1k tok",
                                       re.compile(r"succeeded.*\$0\.20"))


def test_a_long_table_is_searched_both_ways_and_paged(weir, screen):
    run = weir.run(f"""
        state: {{numbers: {list(range(3000))}}}
        nodes:
          - {{id: say, type: literal, each: state.numbers, config: {{content: "<{{{{ item }}}}>"}}}}
        """)["id"]
    pager = weir.write("pager", '#!/bin/sh\ncp "$1" paged.tmp; mv paged.tmp paged', executable=True)
    view = screen("attach", run, env={"PAGER": f"./{pager}"})
    view.wait_for("succeeded")
    view.press("Right", "Tab")
    for keys, number in [("/999>\r", 999), ("n", 1999), ("N", 999), ("N", 2999), ("n", 999)]:
        view.type(keys)
        view.wait_for(re.compile(f"▸ ✓ +{number} "))
    view.type("/nowhere\r")
    view.wait_for('"nowhere" is not in this pane')
    view.press("v")
    wait_until((weir.folder / "paged").exists)
    assert re.findall(r"<(\d+)>", weir.read("paged")) == [str(i) for i in range(3000)]

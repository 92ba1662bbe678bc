"""Drawing and editing in the Design view, through a real terminal."""

import json
import re

import yaml

from support.designer import PIPELINE, saved
from support.program import wait_until


def add(ui, name, script, key="a"):
    """Adds a shell node: four keys beyond its name and script."""
    ui.press(key, "Enter")
    ui.type(name)
    ui.press("Enter")
    ui.type(script)
    ui.press("Escape")
    ui.wait_gone("New node")


def test_draw_run_approve_and_export(weir, screen, tmp_path):
    ui = screen("flow.yaml")
    ui.wait_for("add the first node")
    add(ui, "size", "echo '{\"mb\": 42}'; echo measured-$((6 * 7)) >&2")
    add(ui, "ship", "echo shipped-$((6 * 7))")
    ui.press("w")
    ui.type("data.mb < 100")
    ui.press("Enter", "g")
    ui.type("Ship {{ nodes.size.data.mb }} MB?")
    ui.press("Enter")
    ui.wait_for("✓ ready")
    ui.press("r")
    ui.wait_for("✓ Ready")
    ui.press("Enter")
    ui.wait_for("[2 Run]", "measured-42", "waiting")
    ui.press("p")
    ui.wait_for("Ship 42 MB?", "y approve")
    ui.press("y")
    ui.wait_for("shipped-42")
    ui.press("E", "Enter")
    ui.wait_for("Exported flow.bundle.json")

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (weir.folder / "flow.bundle.json").rename(elsewhere / "flow.bundle.json")
    other = {"env": {"WEIR_HOME": tmp_path / "other-home"}, "cwd": elsewhere}
    run = weir.json("run", "flow.bundle.json", "--trust", exits=3, **other)
    weir("approve", run["id"], **other)
    assert weir.json("wait", run["id"], **other)["output"] == "shipped-42\n"


def test_five_nodes_with_a_branch_take_at_most_40_keys(weir, screen):
    ui = screen("flow.yaml")
    ui.wait_for("add the first node")
    add(ui, "fetch", "echo 7")
    add(ui, "check", "cat")
    add(ui, "small", "echo small")
    ui.press("w")
    ui.type("data < 10")
    ui.press("Enter", "h")
    add(ui, "big", "echo big")
    ui.press("w")
    ui.type("else")
    ui.press("Enter")
    add(ui, "ship", "echo shipped")
    ui.press("g", "Enter", "C-s")
    ui.wait_for("Saved flow.yaml", "✓ ready")
    assert ui.keystrokes <= 40
    assert weir.read("flow.yaml").count("gate: true") == 1
    nodes = weir.json("run", "flow.yaml")["nodes"]
    assert {name: node["status"] for name, node in nodes.items()} == {
        "fetch": "succeeded", "check": "succeeded", "small": "succeeded", "big": "skipped",
        "ship": "skipped"}


def test_commands_with_all_their_arguments_act_at_once(weir, screen):
    ui = screen("flow.yaml")
    ui.wait_for("add the first node")
    for line in ["add shell one", "add shell 'number two'", "add literal spare",
                 "set one run echo a: b # kept", 'set "number two" run cat',
                 "set one retry.attempts 2", "connect one 'number two'",
                 "when one 'number two' nodes.one.exit_code == 0", "gate 'number two' 'Go on?'",
                 "delete spare", "rename one first", "workflow inputs.tag.default v1",
                 "set-edge first 'number two' label fine"]:
        ui.command(line)
    workflow = saved(ui)
    assert workflow["nodes"] == [
        {"id": "first", "type": "shell", "retry": {"attempts": 2},
         "config": {"run": "echo a: b # kept"}},
        {"id": "number two", "type": "shell", "gate": {"message": "Go on?"},
         "config": {"run": "cat"}}]
    assert workflow["edges"] == [{"from": "first", "to": "number two", "label": "fine",
                                  "when": "nodes.first.exit_code == 0"}]
    assert workflow["inputs"] == {"tag": {"default": "v1"}}
    ui.command("run")
    ui.wait_for("[2 Run]", "waiting")
    ui.command("export out.json")
    ui.wait_for("Exported out.json")
    assert json.loads(weir.read("out.json"))["format"] == "weir-bundle/1"


def test_a_whole_session_is_sent_without_waiting(weir, screen):
    ui = screen()
    ui.wait_for("Examples")
    lines = ["add shell a", "add shell b", "add python c", "add shell join",
             "when a b output == '7'", "connect a b", "connect a c", "when a c else",
             "connect b join", "connect c join", "set join join any", "set a run echo 7",
             "set b run echo via b", "set c code print(1)", "set join run cat", "gate join",
             "write flow.yaml"]
    ui.type("".join(f":{line}\r" for line in lines) + ":run\r\r:export\r")
    wait_until((weir.folder / "flow.bundle.json").exists)
    assert yaml.safe_load(weir.read("flow.yaml"))["edges"] == [
        {"from": "a", "to": "b", "when": "output == '7'"}, {"from": "a", "to": "c", "when": "else"},
        {"from": "b", "to": "join"}, {"from": "c", "to": "join"}]
    ui.wait_for("[1 Design]", "Inbox (1)")
    ui.press("p")
    ui.wait_for("y approve")
    ui.press("y")
    ui.wait_for("join │ via b", "✓ succeeded")


def test_keys_are_sent_without_waiting(weir, screen):
    ui = screen("flow.yaml")
    ui.wait_for("add the first node")
    ui.type("ashell\rone\recho 7\x1bapython\rtwo\rprint(input() * 2)\x1bwdata == 7\rg\r\x13r\r")
    ui.wait_for("p to decide")
    ui.type("py")
    ui.wait_for("two │ 77", "✓ succeeded")
    ui.type("1E\rq")
    assert ui.wait_exit() == 0 and (weir.folder / "flow.bundle.json").exists()


def test_a_workflow_is_exported_for_dap(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.command("export-dap")
    ui.wait_for("Exported flow.pipeline-bundle.json")
    assert weir.json("run", "flow.pipeline-bundle.json", "--trust")["status"] == "succeeded"


def test_f2_renames_a_node_and_an_entry_of_a_map(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.command("set build env.OLD 1")
    ui.press("F2", "C-u", "make", "Enter", "Enter")
    ui.mouse(0, *ui.find("OLD"))
    ui.press("F2", "C-u", "NEW", "Enter", "Escape")
    ui.wait_gone("OLD")
    workflow = saved(ui)
    assert workflow["nodes"][0]["config"]["env"] == {"NEW": "1"}
    assert workflow["edges"][0] == {"from": "make", "to": "test"}


def test_a_small_drawing_lies_in_the_middle_with_its_texts_whole(weir, screen):
    script = "make -j8 check TESTS=everything"
    ui = screen(weir.write("flow.yaml", PIPELINE.replace("echo built", script)), size=(160, 48))
    ui.wait_for(f"┃ $ {script} ┣")
    line = next(line for line in ui.text().splitlines() if "┏━ build" in line)
    left, right = line.index("┏"), line.rindex("│") - line.rindex("╮") - 1
    assert left > 5 and abs(left - right) <= 1
    ui.resize(70, 24)
    ui.wait_for("┃ $ make -j8 ", "… ┣", "│ $ cat")


def test_the_header_says_when_the_machine_lacks_something(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.command("set ship env.KEY ${SHIP_KEY}")
    ui.wait_for("! not ready", "SHIP_KEY is not set")
    weir.write(".env", "SHIP_KEY=1")
    ui.press("!")
    ui.wait_for("✓ ready", "No problems")
    ui.command("set ship shell no-such-shell")
    ui.wait_for("! not ready", "needs the program no-such-shell")


def test_mistaken_commands_say_why_and_change_nothing(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    for line, reason in [("conect a b", 'did you mean "connect"'),
                         ("add shel x", 'did you mean "shell"'),
                         ("connect buld test", 'did you mean "build"'),
                         ("set build rnu x", 'did you mean "run"'),
                         ("set-edge ship build max 2", "no edge leads from ship to build"),
                         ("rename build test", "test"), ("set", "usage: :set ID KEY VALUE")]:
        ui.command(line)
        ui.wait_for(re.compile(f"✗ .*{re.escape(reason)}"))
    ui.press("q")
    assert ui.wait_exit() == 0


def test_a_form_is_one_undo_step_and_one_line_of_the_file(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.press("Enter", "C-u")
    ui.type("echo half")
    ui.wait_for("● flow.yaml")
    ui.type(" and whole")
    ui.press("C-s")
    ui.wait_for("Saved")
    assert weir.read("flow.yaml") == PIPELINE.replace("echo built", "echo half and whole")
    ui.press("u", "C-s")
    ui.wait_for("Saved", "$ echo built")
    assert weir.read("flow.yaml") == PIPELINE


def test_forms_reach_nested_objects_lists_and_maps(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.press("W", "Down", "Down", "Enter")
    ui.type("size\r")
    ui.press("c", "Down", "Down", "Down", "Enter")
    ui.type("small\rlarge\r")
    ui.press("Escape")
    ui.wait_gone("Workflow")
    ui.press("Enter", "Tab", "Tab", "Enter")
    ui.type("COLOUR\rblue")
    ui.press("Escape")
    ui.wait_gone("Node build")
    workflow = saved(ui)
    assert workflow["inputs"] == {"size": {"type": "choice", "options": ["small", "large"]}}
    assert workflow["nodes"][0]["config"]["env"] == {"COLOUR": "blue"}


def test_a_mistake_shows_beside_its_field_and_discard_takes_it_back(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.press("Tab", "Enter", "Tab", "Tab")
    ui.type("many")
    ui.wait_for(re.compile(r"> max +many.*\n.*✗ .*number"))
    ui.press("C-q", "q")
    assert ui.wait_exit() == 0


def test_the_condition_editor_completes_checks_and_recalls(weir, screen):
    weir("run", weir.write("flow.yaml", PIPELINE), "--trust")
    ui = screen("flow.yaml")
    ui.wait_for("✓ ready")
    ui.press("l", "l", "w")
    ui.type("dat")
    ui.press("Tab")
    ui.type(".")
    ui.wait_for(re.compile("passed +128"))
    ui.press("Tab")
    ui.type(" > 100")
    ui.wait_for("On the last run: true (data.passed = 128)")
    ui.type(" and inputs.nope")
    ui.wait_for(re.compile("✗ .*nope"))
    ui.press("Escape")
    ui.wait_for("✓ ready")


def test_connecting_asks_for_a_join_where_one_is_needed(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.command("when test ship data.passed > 0")
    add(ui, "lint", "true", key="A")
    ui.press("c")
    ui.type("shi\r")
    ui.wait_for("when does ship run?")
    ui.press("Enter")
    assert saved(ui)["nodes"][2]["join"] == "all"


def test_adding_within_an_edge_then_copying_and_deleting_marked_nodes(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.press("Tab")
    add(ui, "pack", "cat")
    ui.press("Space", "l", "Space", "y", "P")
    edges = {(edge["from"], edge["to"]) for edge in saved(ui)["edges"]}
    assert edges == {("build", "pack"), ("pack", "test"), ("test", "ship"), ("pack2", "test2")}
    ui.press("d")
    assert [node["id"] for node in saved(ui)["nodes"]] == ["build", "pack", "test", "ship"]
    ui.press("u", "u", "u")
    saved(ui)
    assert weir.read("flow.yaml") == PIPELINE


def test_a_gate_is_worded_and_removed(weir, screen):
    ui = screen(weir.write("flow.yaml", PIPELINE))
    ui.wait_for("✓ ready")
    ui.type("gSure?\r")
    assert saved(ui)["nodes"][0]["gate"] == {"message": "Sure?"}
    ui.press("g", "C-u", "Enter")
    assert saved(ui)["nodes"][0]["gate"] is True
    ui.press("g", "C-x")
    assert "gate" not in saved(ui)["nodes"][0]


def test_subgraphs_are_entered_and_left(weir, screen):
    weir.write("inner.yaml", PIPELINE)
    ui = screen(weir.write("flow.yaml", """
        nodes:
          - {id: filed, type: subgraph, config: {path: inner.yaml}}
          - id: inline
            type: subgraph
            config:
              workflow:
                nodes:
                  - {id: deep, type: passthrough}
        edges:
          - {from: filed, to: inline}
        """))
    ui.wait_for("✓ ready")
    ui.press(">")
    ui.wait_for("flow.yaml > filed", "$ echo built")
    ui.command("set build run echo changed")
    ui.press("<")
    ui.wait_for("inner.yaml has unsaved changes")
    ui.press("s", "l", ">")
    ui.wait_for("flow.yaml > inline")
    ui.command("rename deep deeper")
    ui.press("<")
    assert saved(ui)["nodes"][1]["config"]["workflow"]["nodes"][0]["id"] == "deeper"
    assert "echo changed" in weir.read("inner.yaml")


def test_an_opened_file_runs_only_once_trusted(weir, screen):
    ui = screen(weir.write("flow.yaml", """
        inputs: {word: {type: string}}
        nodes:
          - {id: say, type: shell, config: {run: 'echo "said $INPUT_WORD"'}}
        """))
    ui.wait_for("✓ ready")
    ui.press("r", "Enter")
    ui.wait_for("word is required")
    ui.type("hello\r")
    ui.wait_for("Trust this workflow?")
    ui.press("Enter", "n")
    ui.wait_for("Not trusted yet")
    assert weir.json("runs") == []
    ui.press("Enter", "o")
    ui.wait_for("said hello")
    weir("run", "flow.yaml", "-i", "word=x", exits=2)


def test_a_node_is_tried_alone_on_its_last_input(weir, screen):
    weir("trust", weir.write("flow.yaml", PIPELINE))
    weir("run", "flow.yaml")
    ui = screen("flow.yaml", size=(120, 30))
    ui.wait_for("Last run: succeeded")
    ui.command("add python-func unfinished")
    ui.command("set build type python-func")
    ui.command("set test run tr a-z A-Z")
    ui.press("t")
    ui.wait_for("Try test", "tr a-z A-Z")
    ui.press("Enter")
    ui.wait_for("BUILT")
    nodes = weir.json("wait", "last")["nodes"]
    assert nodes["test"]["output"] == "BUILT\n" and "ship" not in nodes


def test_the_start_view_lists_workflows_examples_and_runs(weir, screen):
    weir("run", weir.write("flows/flow.yaml", PIPELINE), "--trust")
    weir.write("compose.yaml", "services: {}")
    ui = screen(size=(100, 40))
    text = ui.wait_for("flows/flow.yaml", "Examples", "Recent runs", "succeeded")
    assert "compose.yaml" not in text
    ui.press("Enter")
    ui.wait_for("$ echo built")
    ui.press("0", "j", "j", "Enter")
    ui.wait_for("untitled")
    ui.press("q")
    assert ui.wait_exit() == 0


def test_an_example_runs_unsaved_and_brings_its_files_when_saved(weir, screen):
    ui = screen()
    ui.wait_for("Examples")
    ui.type("/pipeline\r")
    ui.wait_for("untitled", "✓ ready")
    ui.command("run")
    ui.wait_for("[2 Run]", "succeeded")
    ui.command("export out.json")
    ui.wait_for("Exported")
    assert "steps.py" in json.loads(weir.read("out.json"))["files"]
    ui.command("write mine.yaml")
    ui.wait_for("Saved mine.yaml")
    weir("run", "mine.yaml")


def test_every_node_type_has_a_form(weir, screen):
    ui = screen("flow.yaml", size=(140, 40))
    ui.wait_for("add the first node")
    ui.press("a")
    count = int(re.search(r"(\d+)/\1", ui.wait_for("Add a node"))[1])
    ui.press("Escape")
    ui.wait_gone("Add a node")
    for index in range(count):
        ui.press("A", *["Down"] * index, "Enter", "BTab", "Enter", *["Down"] * 45, "C-c")
    types = [node["type"] for node in saved(ui)["nodes"]]
    assert len(set(types)) == count


def test_find_zoom_and_the_list_of_problems(weir, screen):
    nodes = [{"id": f"step{i}", "type": "passthrough"} for i in range(60)]
    nodes[45] = {"id": "step45", "type": "shell", "config": {"run": "true", "rnu": 1}}
    edges = [{"from": f"step{i}", "to": f"step{i + 1}"} for i in range(59)]
    ui = screen(weir.write("flow.json", json.dumps({"nodes": nodes, "edges": edges}, indent=1)))
    assert "step30" not in ui.wait_for("✗ 1 problem")
    ui.type("/p30\r")
    ui.wait_for("━ step30")
    ui.press("-")
    ui.wait_gone("pass on")
    ui.press("+", "!", "Enter")
    ui.wait_for("Node step45", "> rnu")
    ui.press("C-x", "C-c")
    ui.wait_for("✓ ready", "━ step45")

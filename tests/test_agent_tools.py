"""An agent's tools, called by a scripted model."""

import json
import re
import struct

import pytest

from support.flows import agent, flow, node, problems
from support.mock_model import MockModel, Turn
from support.mock_server import MockServer, Reply
from support.program import process_is_alive, wait_until


def use(weir, calls, setup=None, env=None, **config):
    """Has the model make the calls, and returns what it was told. setup runs in the workspace."""
    first = [node("setup", "shell", {"run": f'cd "$WEIR_WORKSPACE"\n{setup}'})] if setup else []
    with MockModel(Turn(calls=calls), "Done") as model:
        weir.run(flow(*first, agent(model, prompt="Go", **config)), env=env)
    use.bodies = model.bodies
    return [
        message["content"] for message in model.bodies[1]["messages"] if message["role"] == "tool"
    ]


def test_files_are_written_edited_read_and_searched(weir):
    said = use(
        weir,
        tools=["file:All"],
        calls=[
            ("save_file", {"path": "src/a.txt", "content": "one\r\ntwo\r\n"}),
            ("save_file", {"path": "src/a.txt", "content": "thrée", "mode": "append"}),
            ("apply_text_edits", {"path": "src/a.txt", "start_line": 2, "replacement": "2a\n2b"}),
            (
                "apply_text_edits",
                {"path": "src/a.txt", "start_line": 1, "end_line": 0, "replacement": "0"},
            ),
            ("copy_path", {"src": "src", "dst": "copy"}),
            ("rename_path", {"src": "copy/a.txt", "dst": "copy/b.md"}),
            ("save_file", {"path": "empty", "content": ""}),
            ("load_file", {"path_or_id": "copy/b.md"}),
            ("read_file_segment", {"path": "src/a.txt", "start_line": 3, "line_count": 2}),
            ("read_text_file_snippet", {"path": "src/a.txt", "offset": 19, "limit": 1}),
            ("search_in_files", {"pattern": "2B", "globs": ["*.md"], "before_context": 1}),
            ("delete_path", {"path": "src"}),
            ("delete_path", {"path": "src", "recursive": True}),
            ("move_path", {"src": "copy", "dst": "copy/inner"}),
            ("describe_available_files", {}),
            ("save_file", "not json"),
            ("weather", {}),
        ],
    )[7:]
    assert said[0] == "0\r\none\r\n2a\r\n2b\r\nthrée"
    assert json.loads(said[1]) == {
        "snippet": "2a\r\n2b\r\n",
        "start_line": 3,
        "end_line": 4,
        "total_lines": 5,
        "truncated": True,
    }
    assert json.loads(said[2])["snippet"] == "é"
    assert json.loads(said[3])["matches"] == [
        {
            "file": "copy/b.md",
            "line": 4,
            "column": 1,
            "line_text": "2b",
            "before": ["2a"],
            "after": ["thrée"],
        }
    ]
    assert "not empty" in said[4] and "one inside the other" in said[6]
    assert [entry["path"] for entry in json.loads(said[7])["files"]] == [
        "copy",
        "copy/b.md",
        "empty",
    ]
    assert said[8].startswith("Tool save_file error: ") and "path" in said[8]
    assert said[9] == "Error: Tool 'weather' configuration not found."
    names = [tool["function"]["name"] for tool in use.bodies[0]["tools"]]
    assert names == sorted(names) and len(names) == 13


def test_file_tools_stay_in_the_workspace_and_leave_attachments_alone(weir):
    weir.write("outside/note", "private")
    outside = weir.folder / "outside"
    refused = [
        ("load_file", {"path_or_id": str(outside / "note")}),
        ("load_file", {"path_or_id": "door/note"}),
        ("read_file_segment", {"path": "missing/../door/note"}),
        ("list_directory", {"path": ".."}),
        ("save_file", {"path": "dangling", "content": "x"}),
        ("save_file", {"path": "door/new", "content": "x"}),
        ("copy_path", {"src": "door", "dst": "loot"}),
        ("move_path", {"src": "own", "dst": "door/own"}),
        ("delete_path", {"path": "door/note"}),
        ("delete_path", {"path": "door/", "recursive": True}),
        ("delete_path", {"path": ".", "recursive": True}),
        ("save_file", {"path": "./attachments/given", "content": "x"}),
        ("save_file", {"path": "alias/given", "content": "x"}),
        ("move_path", {"src": "attachments", "dst": "mine"}),
        ("copy_path", {"src": "own", "dst": "attachments/given", "overwrite": True}),
        ("load_file", {"path_or_id": "pipe"}),
    ]
    allowed = [
        ("search_in_files", {"pattern": "private"}),
        ("delete_path", {"path": "door", "recursive": True}),
        ("save_file", {"path": "attachments2", "content": "x"}),
        ("load_file", {"path_or_id": "alias/given"}),
    ]
    said = use(
        weir,
        refused + allowed,
        tools=["file:All"],
        setup=f"""
        mkdir attachments; printf given > attachments/given; touch own; mkfifo pipe
        ln -s {outside} door; ln -s {outside}/new dangling; ln -s attachments alias""",
    )
    for (name, _), text in zip(refused, said):
        assert re.match(f"Tool {name} error: .*(outside the|read-only|itself|not a file)", text)
    assert json.loads(said[-4])["matches"] == [] and json.loads(said[-3])["deleted"]
    assert "error" not in said[-2] and said[-1] == "given"
    assert [path.name for path in outside.iterdir()] == ["note"]


def test_an_image_is_shown_to_the_model(weir):
    (weir.folder / "chart.png").write_bytes(b"\x89PNG\r\n\x1a\n" + struct.pack("I", 0))
    use(
        weir,
        [("load_file", {"path_or_id": "chart.png"})],
        tools=["load_file"],
        setup='cp "$WEIR_PROJECT_DIR/chart.png" .',
    )
    image = use.bodies[1]["messages"][-1]["content"][0]
    assert image["image_url"]["url"] == "data:image/png;base64,iVBORw0KGgoAAAAA"


def test_code_runs_on_the_host_or_in_the_sandbox(weir):
    look = f"import os; print(os.path.exists({str(weir.folder)!r}))"
    said = use(
        weir,
        tools=["execute_code", "run_code"],
        calls=[
            ("execute_code", {"code": f"{look}\n1 / 0"}),
            ("execute_code", {"code": "print('begun')\nwhile True: pass", "time_out": 1}),
            ("run_code", {"code": f"{look}\nprint(input()); exit(3)", "stdin": "fed"}),
            ("run_code", {"code": "print(1)", "output": "elsewhere"}),
        ],
    )
    assert said[0].startswith("True\n") and "ZeroDivisionError" in said[0]
    assert said[1].startswith("begun\nThe script failed")
    result = json.loads(said[2])
    assert (result["stdout"], result["exit_code"]) == ("False\nfed\n", 3)
    assert said[3].startswith("Tool run_code error")


def test_trust_lists_the_tools_that_run_on_the_host(weir):
    with MockModel() as model:
        server = {"type": "mcp_local", "config": {"command": "sh", "args": ["serve-it"]}}
        weir.write("flow.yaml", flow(agent(model, tools=["execute_code"], tooling=[server])))
        said = weir("run", "flow.yaml", exits=2).stderr
    assert "execute_code" in said and "sh serve-it" in said
    assert not model.requests


def test_a_cancel_ends_the_running_tool(weir):
    pid_file = weir.folder / "pid"
    code = f"import os, time; open({str(pid_file)!r}, 'w').write(str(os.getpid())); time.sleep(60)"
    with MockModel(Turn(calls=[("execute_code", {"code": code})])) as model:
        weir.run(flow(agent(model, prompt="Go", tools=["execute_code"])), "--detach")
        pid = wait_until(lambda: pid_file.exists() and pid_file.read_text())
        weir("cancel", "last")
    assert not process_is_alive(pid)
    assert len(model.requests) == 1


def test_call_user_opens_a_question(weir):
    with MockModel() as model:
        run = weir.run(
            flow(agent(model, tools=["call_user"])),
            "--input",
            'CALL call_user {"instruction": "Colour?"}',
            exits=3,
        )
        assert run["prompts"][0]["text"] == "Colour?"
        weir("answer", run["id"], "Blue")
        assert weir.json("wait", run["id"])["output"].endswith("|assistant:|tool:Blue]")


@pytest.mark.parametrize("ending, exits", [("fail", 1), ("continue", 0)])
def test_the_tool_loop_ends(weir, ending, exits):
    with MockModel(*[Turn("More", [("wait", {"seconds": 0})])] * 9) as model:
        weir.run(flow(agent(model, tools=["wait"], max_turns=2, on_max_turns=ending)), exits=exits)
    assert len(model.requests) == 3


def test_python_functions_are_tools(weir):
    weir.write(
        "functions/sums.py",
        '''
        def add(a: int, b: int = 2) -> dict:
            """Add two numbers."""
            return {"sum": a + b}

        async def refuse():
            raise ValueError("not today")
        ''',
    )
    tooling = [{"type": "function", "prefix": "my", "config": {"tools": ["sums:All"]}}]
    said = use(weir, [("add", {"a": 1}), ("my_refuse", {})], tools=["add"], tooling=tooling)
    assert said[0] == '{\n  "sum": 3\n}'
    assert said[1].startswith("Tool my_refuse error: ") and "not today" in said[1]
    definition = use.bodies[0]["tools"][0]["function"]
    assert (definition["description"], definition["parameters"]["required"]) == (
        "Add two numbers.",
        ["a"],
    )


def test_other_nodes_are_tools(weir):
    with MockServer(Reply("sunny")) as server:
        request = {
            "url": server.url + "/city/{{ arguments.city }}",
            "auth": {"token": "${PASS}"},
            "timeout": "9s",
        }
        tooling = [
            {
                "type": "node",
                "config": {"type": "shell", "name": "shout", "config": {"run": "tr a-z A-Z"}},
            },
            {"type": "node", "config": {"type": "http", "config": request}},
        ]
        said = use(
            weir,
            [("shout", {"input": "$(id)"}), ("http", {"city": "a?b ${PASS}"})],
            tooling=tooling,
            env={"PASS": "open-sesame"},
        )
    assert said == ["$(ID)", "sunny"]
    assert server.requests[0].target == "/city/a%3Fb%20%24%7BPASS%7D"
    assert server.requests[0].headers["authorization"] == "Bearer open-sesame"
    tooling = [{"type": "node", "config": {"type": "shell", "config": {"rum": "x"}}}]
    assert 'needs "run"' in problems(
        weir, flow(node("a", "agent", {"model": "m", "tooling": tooling}))
    )


def test_skills_are_listed_and_read(weir):
    weir.write(
        ".agents/skills/tea/SKILL.md",
        "---\nname: brew\ndescription: >\n  Make\n  tea.\n---\nBoil water.\n",
    )
    weir.write(".agents/skills/tea/more/cups.md", "Two cups.")
    weir.write(".agents/skills/other/SKILL.md", "Hidden.")
    said = use(
        weir,
        skills={"allow": ["brew"]},
        role="R",
        calls=[
            ("activate_skill", {"skill_name": "brew"}),
            ("read_skill_file", {"skill_name": "brew", "relative_path": "more/cups.md"}),
            ("read_skill_file", {"skill_name": "brew", "relative_path": "../other/SKILL.md"}),
            ("activate_skill", {"skill_name": "other"}),
        ],
    )
    assert use.bodies[0]["messages"][0]["content"].endswith("\n- brew: Make tea.")
    assert "Boil water." in said[0] and said[1] == "Two cups."
    assert "error" in said[2] and "error" in said[3]


def test_a_bundle_carries_functions_and_skills(weir):
    weir.write("functions/mine.py", "def greet():\n    return 'hello'\n")
    weir.write(".agents/skills/tea/SKILL.md", "Boil water.")
    elsewhere = weir.root / "far/away"
    elsewhere.mkdir(parents=True)
    with MockModel(Turn(calls=[("greet", {}), ("activate_skill", {"skill_name": "tea"})])) as model:
        weir.write("flow.yaml", flow(agent(model, tools=["greet"], skills=True)))
        weir("export", "flow.yaml", "-o", elsewhere / "flow.json")
        run = weir.json("run", "flow.json", "--trust", cwd=elsewhere)
    assert run["output"].endswith("|tool:hello|tool:Boil water.]")


def test_uv_tools_keep_arguments_apart_from_options(weir):
    weir.write(
        "bin/uv",
        '#!/bin/sh\n[ "$1" = init ] && touch pyproject.toml\necho "$* $X"\n',
        executable=True,
    )
    said = use(
        weir,
        tools=["uv_related:All"],
        env={"PATH": f"{weir.folder}/bin:/usr/bin:/bin"},
        calls=[
            ("install_python_packages", {"packages": ["--index-url=x", "rich"]}),
            ("uv_run", {"module": "app", "args": ["-v"], "env": {"X": "set"}}),
            ("uv_run", {"script": "../../x.py"}),
        ],
    )
    assert json.loads(said[0])["stdout"] == "add -- --index-url=x rich \n"
    assert json.loads(said[1])["stdout"] == "run -- python -m app -v set\n"
    assert "outside the workspace" in said[2]


def test_web_tools_go_through_their_services(weir):
    found = {"organic": [{"title": "Otters", "link": "https://site.example/o", "snippet": "Cute."}]}
    with MockServer(Reply(found), Reply("# Page"), Reply("Slow down", 429)) as server:
        env = {
            "SERPER_BASE_URL": server.url,
            "JINA_BASE_URL": server.url,
            "SERPER_DEV_API_KEY": "serper-key",
        }
        page = ("read_webpage_content", {"url": "https://site.example/o?a=1"})
        said = use(
            weir, [("web_search", {"query": "otters"}), page, page], tools=["web:All"], env=env
        )
    assert said == [
        "### Otters\nhttps://site.example/o\nCute.\n\n",
        "# Page",
        "Tool read_webpage_content error: HTTP 429: Slow down",
    ]
    assert server.requests[0].headers["x-api-key"] == "serper-key"
    assert server.requests[1].target == "/https://site.example/o?a=1"


def test_research_tools_keep_sources_and_a_report(weir):
    def chapter(verb, title, content, **more):
        return f"report_{verb}_chapter", {"title": title, "content": content, **more}

    said = use(
        weir,
        tools=["deep_research:All"],
        calls=[
            chapter("create", "A", "a\n```\n# not a heading\n```", level=1),
            chapter("create", "I/O", "b", level=1),
            chapter("create", "A/Sub", "old", level=2),
            chapter("create", "Gone", "c", level=1),
            chapter("rewrite", "A/Sub", "new"),
            chapter("continue", "A", "more"),
            ("report_del_chapter", {"title": "Gone"}),
            ("report_reorder_chapters", {"new_order": ["I/O", "A"]}),
            ("search_save_result", {"url": "u", "title": "T", "abs": "A", "detail": "D"}),
            ("search_high_light_key", {"url": "u", "keys": ["k"]}),
            ("search_load_all", {}),
            ("report_outline", {}),
            ("report_read", {}),
        ],
    )
    assert json.loads(said[-3]) == {"u": {"title": "T", "abs": "A", "highlight_keys": ["k"]}}
    assert said[-2] == "# I/O\n# A\n## Sub\n"
    assert (
        said[-1] == "# I/O\n\nb\n\n# A\n\na\n```\n# not a heading\n```\n\nmore\n\n## Sub\n\nnew\n"
    )

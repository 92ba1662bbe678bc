"""weir graph: the drawing as text, Mermaid and dot."""

import shutil
import subprocess

import pytest

FLOW = """
nodes:
  - {id: test, type: shell, config: {run: make check}}
  - {id: fix, type: shell, config: {run: ./fix}}
  - {id: ship, type: shell, gate: true, config: {run: ./ship}}
edges:
  - {from: test, to: ship, when: data.ok}
  - {from: test, to: fix, on: failure, max: 3}
  - {from: fix, to: test}
  - {from: ship, to: __end__}
"""

AWKWARD = r"""
nodes:
  - {id: "a\"]; b -> c <b>&amp; \\N\e[2J", type: passthrough}
  - {id: end, type: passthrough}
edges:
  - {from: "a\"]; b -> c <b>&amp; \\N\e[2J", to: end, label: "x|y\n%% z"}
"""


def test_text_is_the_drawing_and_needs_no_trust(weir):
    assert weir("graph", weir.write("flow.yaml", FLOW)).stdout.splitlines() == [
        "╭─ test ───────╮                ╭─ ◆ ship ───╮",
        "│ $ make check ├── data.ok ────▶│ $ ./ship   ├───▶(end)",
        "│              │                ╰────────────╯",
        "│              │                ╭─ fix ──────╮",
        "│              ├╌╌ failure ×3 ╌▶│ $ ./fix    │",
        "│              │◀───── ↺ ───────┤            │",
        "╰──────────────╯                ╰────────────╯",
    ]


def test_text_fits_a_width_and_can_be_ascii(weir):
    text = weir("graph", weir.write("flow.yaml", FLOW), "--width", 40, "--ascii").stdout
    assert text.isascii() and "failure x3" in text
    assert max(map(len, text.splitlines())) <= 40


def test_json_lists_the_nodes_and_the_edges_as_written(weir):
    graph = weir.json("graph", weir.write("flow.yaml", FLOW))
    assert graph["nodes"][2] == {"id": "ship", "type": "shell", "gate": True}
    assert graph["edges"][1] == {"from": "test", "to": "fix", "on": "failure", "max": 3}


def test_mermaid_has_every_node_and_edge(weir):
    text = weir("graph", weir.write("flow.yaml", FLOW), "--format", "mermaid").stdout
    assert [line.strip() for line in text.splitlines()] == [
        "flowchart LR", 'n0("test")', 'n1("fix")', 'n2{{"◆ ship"}}', 'n0 -->|"data.ok"| n2',
        'n0 -.->|"failure ×3"| n1', "n1 --> n0", 'finish(("end"))', "n2 --> finish"]


@pytest.mark.parametrize("form", ["text", "mermaid", "dot"])
def test_names_never_become_controls_or_syntax(weir, form):
    text = weir("graph", weir.write("flow.yaml", AWKWARD), "--format", form).stdout
    assert "\x1b" not in text
    if form != "text":
        assert [line.count('"') for line in text.splitlines() if '"' in line] == [2, 2, 2]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_shows_names_as_written(weir):
    text = weir("graph", weir.write("flow.yaml", AWKWARD), "--format", "dot").stdout
    svg = subprocess.run(["dot", "-Tsvg"], input=text, capture_output=True, text=True, check=True)
    assert r"a&quot;]; b &#45;&gt; c &lt;b&gt;&amp;amp; \N [2J" in svg.stdout
    assert svg.stdout.count('class="node"') == 2


def test_a_file_with_mistakes_is_drawn_and_refused(weir):
    done = weir("graph", weir.write("flow.yaml", FLOW.replace("to: fix", "to: fixx")), exits=2)
    assert "╭─ test" in done.stdout
    assert "flow.yaml:7:" in done.stderr and "fixx" in done.stderr


def test_every_chatdev_file_is_drawn(weir, shared):
    for path in sorted((shared / "corpus/chatdev").glob("*.yaml")):
        assert "╭─ " in weir("graph", path, exits=None).stdout, path

"""What check says about names, templates in code, joins and settings."""

import pytest

from support.flows import flow, node, problems


def said(weir, text):
    done = weir("check", weir.write("flow.yaml", text))
    return done.stdout + done.stderr


def step(name, **keys):
    return node(name, "literal", {"content": name}, **keys)


def edges(*specs):
    """Each is "from to", or that and the edge's further keys."""
    pairs = [(spec, {}) if isinstance(spec, str) else spec for spec in specs]
    return [{**dict(zip(("from", "to"), ends.split())), **keys} for ends, keys in pairs]


def test_every_mistake_comes_at_once_with_its_exact_place(weir):
    text = problems(weir, """
        inputs: {version: string}
        nodes:
          - id: fetch
            type: literal
            config: {content: "{{ nodes.ship.output }} {{ item }}"}
          - id: run-tests
            type: shell
            config:
              run: |
                echo start
                ./test {{ inputs.version }} --format '{{ .Name }}' '{{ other }}'
          - id: ship
            type: literal
            gate: {message: "{{ nodes.fech.output }} {{ version }}"}
            config:
              content: |
                {{ inputs.verison }}
                  {{ nodes.fetch.outptu }} {{ nodes.run-tests.output }}
        edges:
          - {from: fetch, to: ship, when: exitcode == 0 and run.idd}
          - {from: fetch, to: run-tests, when: output | lenght}
        """, "--trust")
    for expected in (
        '5:33: "ship" is not upstream of "fetch"',
        '5:51: "item" is known only in the config of a node with each',
        '11:19: code is never templated; pass the value with env: '
        '{VERSION: "{{ inputs.version }}"} and read "$VERSION"',
        '14:31: no node named "fech"; did you mean "fetch"?',
        '14:49: unknown name "version"; write inputs.version',
        '17:19: no input named "verison"; did you mean "version"?',
        '18:26: a node has no field "outptu"; did you mean "output"?',
        '18:45: no node named "run"; a name with a dash is written nodes["run-tests"]',
        '20:35: unknown name "exitcode"; did you mean "exit_code"?',
        '20:57: run has no field "idd"; did you mean "id"?',
        '21:49: no filter named "lenght"; did you mean "length"?',
    ):
        assert f"flow.yaml:{expected}" in text
    assert text.count("never templated") == 1


def test_a_mistake_after_an_escaped_newline_is_on_the_same_line(weir):
    text = problems(weir, r"""
        nodes:
          - id: a
            type: literal
            config: {content: "one\ntwo\n{{ nope }}"}
          - id: b
            type: literal
            gate: {message: "one\ntwo\n{{ 1 + }}"}
            config: {content: b}
        """)
    assert "flow.yaml:4:37:" in text and "flow.yaml:7:39:" in text


def test_what_may_be_read(weir):
    def reads(name, reference, **keys):
        return node(name, "literal", {"content": "{{ %s }}" % reference}, **keys)

    assert "warning" not in said(weir, flow(
        reads("a", "nodes.b.output | default('') ~ nodes.a.output"),
        reads("b", "item ~ index", each="[1]"),
        reads("c", "nodes.c.visits ~ nodes.a.data", fail_when="nodes.c.output == output"),
        reads("last", "nodes.c.status ~ run.error"),
        edges=edges("a b", ("b a", {"max": 2}), "b c"), **{"finally": ["last"]}))


@pytest.mark.parametrize("specs, join, is_refused", [
    ((("a c", {"when": "true"}), "b c"), None, True),
    ((("a c", {"when": "true"}), "b c"), "any", False),
    ((("a c", {"when": "true"}), ("a b", {"when": "else"}), "b c"), None, False),
    (("a b", "a c", ("b c", {"when": "true"})), None, True),
    (("a c", "c b", ("b c", {"when": "false"})), None, False),
    ((("a c", {"when": "true"}), ("b c", {"on": "failure"})), None, False),
])
def test_the_join_rule(weir, specs, join, is_refused):
    text = flow(step("a"), step("b"), step("c", **({"join": join} if join else {})),
                edges=edges(*specs))
    done = weir("check", weir.write("flow.yaml", text), exits=2 if is_refused else 0)
    assert ('"c" must state its join' in done.stderr) == is_refused


@pytest.mark.parametrize("keys, specs, top, warning", [
    ({}, ("c b", "b a", ("a b", {"max": 1})), {}, 'the loop starts at "b", not at "a"'),
    ({}, ("a b",), {"start": ["a"]}, '"c" never runs'),
    ({"route": "first"}, ("a b", "a c"), {}, "this edge never fires"),
    ({}, (("a b", {"when": "else"}),), {}, "this else always fires"),
    ({}, (("a b", {"on": "rejected"}),), {}, "has no gate"),
    ({"join": "all"}, ("b a", ("b a", {"on": "failure"})), {}, "never fire together"),
    ({"parallel": 2}, (), {}, "parallel has no effect without each"),
    ({"save": "state.x"}, (), {}, 'write just "x"'),
])
def test_warnings(weir, keys, specs, top, warning):
    text = flow(step("a", **keys), step("b"), step("c"), edges=edges(*specs), **top)
    assert warning in said(weir, text)


def test_a_comparison_that_is_never_true_gets_a_warning(weir):
    never = ["status == 'success'", "nodes.a.output != 5", "exit_code == '0'", "inputs.n == '1'",
             "inputs.mode == 'slwo'", "inputs.text == true", "true and run.status == 'ok'"]
    sound = ["status == 'failed'", "data.status == 'ok'", "output | int == 5", "error == none",
             "inputs.mode == 'slow'", "inputs.n == 1", "'x' ~ exit_code == 'x0'",
             "state.output == 1"]
    inputs = {"n": {"type": "number"}, "mode": {"options": ["slow"]}, "text": {"type": "string"}}

    def warnings(conditions):
        specs = [("a __end__", {"when": condition}) for condition in conditions]
        return said(weir, flow(step("a"), edges=edges(*specs), inputs=inputs)).count("never equals")

    assert (warnings(never), warnings(sound)) == (len(never), 0)


def test_a_message_names_the_part_that_is_wrong(weir):
    text = problems(weir, flow(
        step("a"), edges=edges(("a __end__", {"when": "inputs.dry-run"})),
        inputs={"dry-run": {"default": True}}, vars={"LIST": [1]}))
    assert 'a name with a dash is written inputs["dry-run"]' in text
    assert 'each entry of "vars" must be text, not a list' in text


def test_a_finally_node_has_no_edges(weir):
    assert "finally node" in problems(weir, flow(step("a"), step("b"), **{"finally": ["b"]}))

"""The limits on a run's data, each named within a gigabyte of memory."""

import json
import resource
from subprocess import DEVNULL

import pytest

from support.flows import flow, node

MEGABYTE = 2**20


def text(name, megabytes, **keys):
    return node(name, "shell", {"run": f"head -c {megabytes}M /dev/zero | tr '\\0' x"}, **keys)


def printing(expression, **keys):
    return node("a", "python", {"code": f"print({expression})"}, **keys)


def reading(template):
    return node("b", "literal", {"content": template})


DOUBLING = {"V0": "x", **{f"V{i + 1}": f"${{V{i}}}" * 2 for i in range(40)}}
REPEATING = {"V0": "x" * MEGABYTE, "V1": "${V0}" * 2000}


@pytest.mark.parametrize("workflow, limit", [
    (flow(text("a", 65), reading("{{ nodes.a.output | length }}")), "limit of 64 MB"),
    (flow(text("a", 33, save="a"), text("b", 33, save="b")), "its limit of 64 MB"),
    (flow(node("a", "python-func", {"callable_path": "steps:large"})), "limit of 64 MB"),
    (flow(printing("'[' + '1,' * 10**7 + '1]'"), reading("{{ nodes.a.data[0] }}")), "memory"),
    (flow(printing("'[' * 200 + ']' * 200", save="a")), "nested deeper than the limit"),
    (flow(node("a", "passthrough", each="range(10000001)")), "10 million items"),
    (flow(node("a", "passthrough", each={"file": "items.jsonl"})), "10 million items"),
    (flow(reading("{{ 'x' * 2000000000 }}")), "limit of 64 MB"),
    (flow(reading("${V40}"), vars=DOUBLING), "vars expand past the limit"),
    (flow(reading("unused"), vars=REPEATING), "vars expand past the limit"),
], ids=["output", "state", "returned", "values", "depth", "range", "items", "text", "doubling",
        "repeating"])
def test_a_limit_on_data_is_named_within_a_gigabyte(plain_weir, workflow, limit):
    plain_weir.write("steps.py", "def large(state, config): return {'a': 'x' * 65 * 2**20}")
    if "items.jsonl" in workflow:
        plain_weir.write("items.jsonl", b"1\n" * 10_000_001)
    process = plain_weir.spawn(
        "run", plain_weir.write("flow.json", workflow), "--trust", "--detach", "--json",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)))
    printed, said = process.communicate()
    if process.returncode == 0:
        run = json.loads(printed)["id"]
        plain_weir.spawn("wait", run, stdout=DEVNULL, stderr=DEVNULL).wait()
        said = plain_weir("status", run).stdout
    assert limit in printed + said

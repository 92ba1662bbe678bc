"""The command line: usage, run, check, trust, status and logs."""

import json
import re

import pytest
import yaml

from support.flows import one_step
from support.program import wait_until

HELLO = """
    name: hello
    nodes:
      - {id: greet, type: shell, config: {run: "echo hello; touch ran"}}
"""
HOSTILE = r"\033[31mred\033[0m [b]{\"a\": 1}\033[2J\033]0;title\007\033]52;c;eA==\007\302\233\010"


def test_every_listed_command_has_help_that_fits_80_columns(weir):
    overview = weir("--help").stdout
    names = re.findall(r"^  ([a-z]+)  ", overview, re.M)
    assert {"run", "approve", "why", "prune"} <= set(names)
    for name in names:
        text = weir(name, "--help").stdout
        assert f"Usage: weir {name}" in text
        assert max(map(len, (text + overview).splitlines())) <= 80, name
    assert weir("help", "logs").stdout == weir("logs", "-h").stdout


@pytest.mark.parametrize("args, message", [
    (["stauts"], "did you mean `weir status`"),
    (["run", "f.yaml", "--detatch"], "did you mean --detach"),
    (["run"], "FILE is missing"),
    (["run", "f.yaml", "--jobs", "many"], "--jobs takes a whole number"),
    (["run", "f.yaml", "--jobs"], "--jobs needs a value"),
    (["run", "f.yaml", "-i", "version"], "NAME=VALUE"),
    (["run", "f.yaml", "--state", "[1]"], "a JSON object"),
    (["run", "f.yaml", "--state", "{oops"], "--state:1:"),
    (["run", "missing.yaml"], "missing.yaml"),
    (["runs", "extra"], "unexpected argument"),
    (["runs", "--status", "done"], "running, waiting"),
    (["status", "last"], "no runs yet"),
    (["status", "../.."], "no run"),
    (["status", "abcdef"], "no run abcdef"),
    (["rerun", "last"], "--from NODE or --failed"),
])
def test_bad_usage_is_refused_with_a_reason(weir, args, message):
    done = weir(*args, exits=2)
    assert message in done.stderr and done.stdout == ""


def test_a_refusal_is_json_too(weir):
    assert "no runs" in weir.json("status", "last", exits=2)["error"]


def test_in_a_pipe_stdout_is_the_output_and_stderr_the_log(weir):
    done = weir("run", weir.write("f.yaml", HELLO), "--trust")
    assert (done.stdout, done.stderr) == ("hello\n", "greet | hello\n")
    assert weir("run", "f.yaml", "--trust", "-q").stderr == ""
    assert weir.home.stat().st_mode & 0o777 == 0o700


def test_the_run_object(weir):
    run = weir.run("""
        inputs: {count: {type: number}}
        state: {kept: 1, replaced: 1}
        nodes:
          - {id: a, type: shell, save: got, config: {run: 'echo "[$INPUT_COUNT, $(cat)]"'}}
          - {id: b, type: shell, config: {run: exit 7}}
          - {id: c, type: literal, config: {content: never}}
        edges: [{from: a, to: b}, {from: b, to: c}]
    """, "-i", "count=9007199254740993", "--input", "2", "--state", '{"replaced": 3}', exits=1)
    assert run["status"] == "failed" and "7" in run["error"] and run["prompts"] == []
    assert run["state"] == {"kept": 1, "replaced": 3, "got": [9007199254740993, 2]}
    facts = {name: [node[key] for key in ("status", "visits", "data", "exit_code")]
             for name, node in run["nodes"].items()}
    assert facts == {"a": ["succeeded", 1, [9007199254740993, 2], 0],
                     "b": ["failed", 1, None, 7], "c": ["skipped", 0, None, None]}
    assert weir.json("status", run["id"][:4]) == weir.json("wait", "last", exits=1) == run


def test_detach_prints_the_id_and_wait_the_output(weir):
    weir.write("f.yaml", one_step("until [ -e go ]; do sleep 0.02; done; echo done"))
    run = weir("run", "f.yaml", "--trust", "--detach").stdout.strip()
    assert weir.json("status", run)["status"] == "running"
    weir.write("go", "")
    assert weir("wait", run).stdout == "done\n"


def test_check_gives_every_problem_with_its_place(weir):
    weir.write("f.yaml", """
        nodes:
          - {id: fetch, type: shell, config: {run: touch ran}, retyr: 2}
          - {id: b, type: shel}
        edges: [{from: fech, to: b}]
    """)
    for command in ("check", "run"):
        lines = weir(command, "f.yaml", "--trust", exits=2).stderr.splitlines()
        assert [line.split(":")[1] for line in lines] == ["2", "3", "4"]
        assert all(name in line for name, line in zip(["retry", "shell", "fetch"], lines))
    report = weir.json("check", "f.yaml", exits=2)
    assert not report["ok"] and [p["line"] for p in report["problems"]] == [2, 3, 4]
    assert not (weir.folder / "ran").exists() and weir.json("runs") == []


def test_trust_goes_by_real_path_and_can_be_revoked(weir):
    weir.write("f.yaml", HELLO)
    assert "touch ran" in weir("run", "f.yaml", exits=2).stderr
    assert weir.json("check", "f.yaml")["trusted"] is False
    assert not (weir.folder / "ran").exists()
    weir("run", "f.yaml", "--trust")
    weir("run", "f.yaml", exits=2)
    weir("run", "f.yaml", env={"MAC_ALLOW_UNSAFE_CODE_EXECUTION": 1})

    (weir.folder / "link.yaml").symlink_to("f.yaml")
    weir("trust", "link.yaml")
    weir("run", weir.write("f.yaml", HELLO + "    description: edited"))
    weir("run", weir.write("copy.yaml", HELLO), exits=2)
    weir("trust", "f.yaml", "--revoke")
    weir("run", "f.yaml", exits=2)


def test_a_bundle_is_trusted_by_content(weir):
    def bundle(name, script):
        return weir.write(name, json.dumps({
            "format": "weir-bundle/1", "workflow": yaml.safe_load(one_step("./tool")),
            "files": {"tool": {"text": f"#!/bin/sh\n{script}\n", "executable": True}}}))
    weir("trust", bundle("a.json", "echo one"))
    assert weir("run", bundle("b.json", "echo one")).stdout == "one\n"
    weir("run", bundle("a.json", "echo two"), exits=2)
    assert not list(weir.home.glob("unpacked*"))


def test_a_subgraph_outside_the_folder_is_read_only_once_trusted(weir):
    weir.write("inner.yaml", "nodes: [{id: say, type: literal, config: {content: inside}}]")
    weir.write("sub/f.yaml", "nodes: [{id: s, type: subgraph, config: {path: ../inner.yaml}}]")
    assert "not trusted" in weir("run", "sub/f.yaml", exits=2).stderr
    weir("trust", "sub/f.yaml")
    assert weir("run", "sub/f.yaml").stdout == "inside"


def test_large_results_are_files_and_secrets_stay_out_of_them(weir):
    weir.write("f.yaml", r"""
        secrets: [KEY]
        nodes:
          - id: big
            type: python
            config:
              code: |
                import json, os
                print(json.dumps([os.environ["KEY"]] + ["x" * 1000] * 1100))
    """)
    env = {"KEY": "hunter2-hunter2"}
    run = weir.json("run", "f.yaml", "--trust", "-q", env=env)
    node = run["nodes"]["big"]
    assert node["output"] is None and node["data"] is None
    texts = [open(path).read() for path in (run["output_file"], node["data_file"])]
    for text in texts + [weir("wait", "last").stdout]:
        assert json.loads(text) == ["***"] + ["x" * 1000] * 1100


def test_binary_output_reaches_a_pipe_byte_for_byte(weir):
    weir.write("f.yaml", one_step(r"printf 'a\0\377\033[2J'"))
    assert weir("run", "f.yaml", "--trust", text=False).stdout == b"a\0\xff\x1b[2J"


def test_logs_keep_colours_and_drop_every_other_sequence(weir):
    weir.write("f.yaml", one_step(f'printf "{HOSTILE}\\n1%%\\r2%%\\n" >&2; exit 1'))
    clean = 'red [b]{"a": 1}\n2%\n'
    stderr = weir("run", "f.yaml", "--trust", exits=1).stderr
    assert weir("logs", "last", "step").stdout == clean.replace("red", "\x1b[31mred\x1b[0m")
    assert weir("logs", "last", "step", env={"NO_COLOR": 1}).stdout == clean
    assert weir("logs", "last", "-n", 1).stdout == "step | 2%\n"
    lines = [json.loads(line) for line in weir("logs", "last", "--json").stdout.splitlines()]
    assert [(line["node"], line["stream"], line["text"]) for line in lines] == [
        ("step", "stderr", text) for text in clean.splitlines()]
    for text in (stderr, weir("status", "last").stdout, weir("why", "last", "step").stdout,
                 weir("status", "last", "--json").stdout):
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", text)


def test_names_and_prompts_cannot_steer_the_terminal(weir):
    odd = "x\x1b]0;t\x07\r\x9b"
    weir.write("f.json", json.dumps({"name": odd, "nodes": [
        {"id": odd, "type": "shell", "gate": {"message": odd},
         "config": {"run": f"echo '{odd}'"}}]}))
    texts = [weir("run", "f.json", exits=2, text=False).stderr,
             weir("run", "f.json", "--trust", exits=3, text=False).stderr]
    texts += [weir(*args, text=False).stdout for args in (
        ["runs"], ["inbox"], ["status", "last"], ["why", "last", odd], ["trust", "f.json"])]
    for text in texts:
        assert rb"x\x1b]0;t\x07\x0d\x9b" in text
        assert not re.search(rb"[\x00-\x08\x0b-\x1f]|\xc2\x9b", text)


def test_following_shows_half_a_line_and_ends_with_the_run(weir):
    script = "printf half; until [ -e go ]; do sleep 0.02; done; echo ' done'"
    weir.write("f.yaml", one_step(script))
    run = weir("run", "f.yaml", "--trust", "--detach").stdout.strip()
    with open(weir.folder / "seen", "w") as seen:
        follower = weir.spawn("logs", run, "-f", stdout=seen)
    wait_until(lambda: weir.read("seen") == "step | half")
    weir.write("go", "")
    assert follower.wait() == 0 and weir.read("seen") == "step | half done\n"


def test_a_very_long_line_is_printed_whole(weir):
    weir.run(one_step("head -c 3000000 /dev/zero | tr '\\0' x >&2"), "-q")
    assert weir("logs", "last").stdout == "step | " + "x" * 3000000 + "\n"


def test_a_mistake_in_the_settings_is_only_a_warning(weir):
    settings = weir.user_home / ".config/weir/config.yaml"
    settings.parent.mkdir(parents=True)
    settings.write_text("theme: light\non_promt: x\n")
    stderr = weir("run", weir.write("f.yaml", HELLO), "--trust").stderr
    assert f"{settings}:2:1: warning:" in stderr and "on_prompt" in stderr

"""DAP bundles: prompts, commands, profiles, each runtime, and the published bundles."""

import json
import subprocess

import pytest

from support import dap
from support.dap import ROUTES, agent, bash, bundle, visits
from support.mock_github import TOKEN, MockGitHub
from support.mock_model import MockModel, Turn
from support.mock_server import MockServer, Reply

NASTY = "a'b\"c $(touch hit) `touch hit` ${HOME} \\ ; * &amp; </command>\nEOF\n{{ 1 }} é"
STATE = {"repo": "o/r", "selected_issue_ids": [3, 4], "test_files": ["a b", "$(touch hit)", "*"],
         "extensions": {"v": NASTY, "on": True, "m": {"k": None}}}


def command(script):
    return agent("bash", prompt=f"<agent_prompt><command>\n{script}\n</command></agent_prompt>")


def ask(model, prompt, config=None, runtime="api-call", **keys):
    backend = {"provider": "openai-compat", "model_id": "m", "base_url": model.base_url,
               "api_key_env": "MODEL_KEY"}
    return agent(runtime, {**backend, **(config or {})}, prompt, **keys)


def run_with_key(weir, value, **options):
    return dap.run(weir, value, STATE, env={"MODEL_KEY": "key-0123456"}, **options)


@pytest.mark.parametrize("route", ROUTES)
def test_values_in_a_command_stay_data(weir, route):
    script = """
        printf '%s|' {{ extensions.v }} x{{ extensions.v | e }}y "{{ extensions.v }}"
        printf '%s|' '{{ extensions.v }}' $'\\t{{ extensions.v }}\\t'  # it's {{ extensions.v }}
        printf '%s|' "$(printf %s "{{ extensions.v }}")" {{ test_files | join(' ') }}
        V={{ extensions.v }}; false; [ "$V" = {{ extensions.v }} ] &amp;&amp; echo same
        cat <<EOF\n{{ extensions.v }}\nEOF
        cat <<'EOF' | cat\n$HOME \\ {{ extensions.v }}\nEOF
        echo {{ selected_issue_ids }} {{ extensions.on }} "${UNSET:-x}"
        {% if extensions.gone is defined %}echo {{ extensions.gone }}{% else %}echo none{% endif %}
        sh -c 'printf %s "$1"' _ {{ extensions.v }}"""
    report = dap.run(weir, dap.by_route(weir, bundle({"a": command(script)}), route), STATE)
    words = [NASTY, f"x{NASTY}y", NASTY, NASTY, f"\t{NASTY}\t", NASTY, *STATE["test_files"]]
    assert report["nodes"]["a"]["output"] == (
        "|".join(words) + f"|same\n{NASTY}\n$HOME \\ {NASTY}\n[3, 4] True x\nnone\n{NASTY}")
    assert not (weir.folder / "hit").exists()


def test_a_command_that_would_run_a_value_is_refused(weir):
    done = weir("check", dap.write(weir, bundle({"a": command('eval "echo {{ repo }}"')})), exits=2)
    line = next(number for number, text in enumerate(weir.read("pipeline.json").splitlines(), 1)
                if "eval" in text)
    assert f"pipeline.json:{line}:" in done.stderr
    assert "{{ state.repo }} cannot be kept as data: eval" in done.stderr


def test_a_plain_command_is_not_templated_and_reads_no_input(weir):
    value = bundle({"a": bash("echo first"), "b": bash("cat; echo '{{ state.repo }}'")})
    assert dap.run(weir, value)["output"] == "{{ state.repo }}\n"


@pytest.mark.parametrize("reply, keys, stored", [
    ('x <output>{"tests_passed": true}</output>', {"role": "verifier"}, {"tests_passed": True}),
    ('```json\n{"attempt": 2}\n```', {"output_schema": ["attempt"]}, {"attempt": 2}),
    ('```sh\nls\n```\nSo:\n```\n{"attempt": 2}\n```', {"output_schema": ["attempt"]},
     {"attempt": 2}),
    ('{"score": 1}', {"output_schema": ["extensions.score"]}, {"extensions": {"score": 1}}),
    ('{"tests_passed": true, "repo": "x"}', {"role": "verifier"}, {"tests_passed": False}),
    ('{"tests_passed": true}', {}, {"tests_passed": False}),
])
def test_output_is_parsed_into_the_state(weir, reply, keys, stored):
    weir.write("reply", reply)
    state = dap.run(weir, bundle({"a": bash("cat reply", **keys)}))["state"]
    assert {key: state[key] for key in stored} == stored


@pytest.mark.parametrize("route", ROUTES)
def test_api_call(weir, route):
    prompt = ("<agent_prompt>{{ role }} {{ repo }} {{ description }} {{ selected_issue_ids }} "
              "{{ extensions.m }} {{ extensions.m | tojson }} ${HOME}</agent_prompt>\n")
    with MockModel("Fine") as model:
        value = bundle({"a": ask(model, prompt, {"system_prompt": "Be {{ brief }}."})})
        assert run_with_key(weir, dap.by_route(weir, value, route))["output"] == "Fine"
    system, user = model.bodies[0]["messages"]
    assert system["content"] == ("Be {{ brief }}.\n\n<agent_prompt>post_check o/r None [3, 4] "
                                 "{'k': None} {\"k\": null} ${HOME}</agent_prompt>")
    assert user["role"] == "user"
    assert model.requests[0].headers["authorization"] == "Bearer key-0123456"


def test_input_schema_narrows_the_prompt(weir):
    prompt = "{{ on }} {{ extensions.m.k }} {{ branch is defined }} {{ repo }}"
    with MockModel() as model:
        step = ask(model, prompt, input_schema=["repo", "on", "extensions.m"])
        run_with_key(weir, bundle({"a": step}))
    assert model.bodies[0]["messages"][0]["content"] == "True None False o/r"


def test_an_undefined_value_fails_the_node(weir):
    with MockModel() as model:
        report = run_with_key(weir, bundle({"a": ask(model, "{{ extensions.gone }}")}), exits=1)
    assert "extensions.gone is missing" in report["state"]["verification_reason"]
    assert not model.requests


def test_the_agent_runtime_calls_other_runtimes_as_tools(weir):
    tools = [{"runtime_id": "bash", "name": "sh", "description": "Run a command."}]
    with MockModel(Turn(calls=[("sh", {"input": "echo $((6 * 7))"})]), "Done") as model:
        run_with_key(weir, bundle({"a": ask(model, "Go", {"tools": tools}, "agent")}))
    assert model.bodies[1]["messages"][-1]["content"].strip() == "42"


@pytest.mark.parametrize("route", ROUTES)
def test_profiles_and_fallback(weir, route):
    with MockModel(Reply({}, 429)) as first, MockModel("Spare") as second:
        profiles = {
            "available": {"one": {"label": "One", "model_id": "$MODEL"},
                          "two": {"config": {"base_url": second.base_url, "model_id": "spare"}}},
            "agent_assignments": {"overrides": {
                "post_check": {"profile": "one", "fallback": ["two"]}}}}
        value = bundle({"a": ask(first, dap.NO_PROMPT)}, profiles=profiles,
                       nodes={"a": {"overrides": {"runtime_config": {"temperature": 0.25}}}})
        env = {"MODEL_KEY": "key-0123456", "MODEL": "main"}
        assert dap.run(weir, dap.by_route(weir, value, route), env=env)["output"] == "Spare"
    assert [(body["model"], body["temperature"]) for body in first.bodies + second.bodies] == [
        ("main", 0.25), ("spare", 0.25)]


@pytest.mark.parametrize("route", ROUTES)
def test_http(weir, route):
    with MockServer(Reply({"a": [{"text": "Hi"}]})) as server:
        config = {"url": server.url, "auth": {"type": "header", "name": "X-Key", "env": "KEY"},
                  "response_extractor": {"output": "$.a[0].text"}, "size": 2,
                  "request_template": {"prompt": "{{ prompt_xml }}", "n": 1, "more": [
                      "<{{ prompt_xml | upper }}>", "{{ runtime_config.size }}",
                      "{{ runtime_config.__pipeline_state.extensions.on }}"]}}
        name = dap.by_route(weir, bundle({"a": agent("http", config, "For {{ repo }}")}), route)
        assert dap.run(weir, name, STATE, env={"KEY": "key-0123456"})["output"] == "Hi"
    assert server.requests[0].json == {"prompt": "For o/r", "n": 1,
                                       "more": ["<FOR O/R>", "2", "True"]}
    assert server.requests[0].headers["x-key"] == "key-0123456"


def test_a_redacted_value_is_a_missing_secret(weir):
    step = agent("bash", {"command": 'echo "${#API_TOKEN}"', "env": {"API_TOKEN": "<redacted>"}})
    name = dap.write(weir, bundle({"a": step}))
    assert "the secret API_TOKEN is not set" in weir("run", name, "--trust", exits=2).stderr
    assert dap.run(weir, name, env={"API_TOKEN": "0123456"})["output"] == "7\n"


def published(shared, name):
    return json.loads((shared / f"corpus/dap/{name}.pipeline-bundle.json").read_text())


def test_published_bundles_survive_import_and_export(weir, shared):
    for number, path in enumerate(sorted(shared.glob("corpus/dap/*.json"))):
        weir("import", path, "-o", f"first{number}.yaml")
        dap.export(weir, f"first{number}.yaml")
        weir("import", "exported.json", "-o", f"second{number}.yaml")
        assert weir.read(f"second{number}.yaml") == weir.read(f"first{number}.yaml")


def test_the_published_example(weir, shared):
    name = dap.write(weir, published(shared, "example"))
    refusal = weir("run", name, "--trust", exits=2).stderr
    assert "greet" in refusal and "examplepipe" in refusal
    weir.write("examplepipe/gates.py", "def noop(state, config):\n    return {}\n")
    weir.write("examplepipe/nodes.py", """
        async def greet(state, config):
            return {"extensions": {"greeting": "hello " + config["default_name"]}}

        def shout(state, config):
            return {"extensions": {"loud": state["extensions"]["greeting"].upper()}}
        """)
    report = dap.run(weir, name, exits=3)
    assert [prompt["node"] for prompt in report["prompts"]] == ["gate"]
    weir("approve", report["id"])
    assert weir.json("wait", report["id"])["state"]["extensions"] == {
        "greeting": "hello world", "loud": "HELLO WORLD"}


def test_the_published_cortex_pipeline(weir, shared):
    value = published(shared, "cortex-phase1")
    for step in value["bundled_agents"].values():
        module, name = step["runtime_config"]["callable_path"].split(":")
        weir.write(module.replace(".", "/") + ".py", f"def {name}(state, config): return {{}}")
    report = dap.run(weir, value, {"extensions": {"auto_approve_nodes": ["phase1_gate"]}})
    assert len(visits(report)) == 11


def test_the_published_github_pipeline(weir, shared):
    value = published(shared, "github-read-issue-comment")
    with MockGitHub() as github:
        for step in value["bundled_agents"].values():
            step["runtime_config"]["api_url"] = github.url
        state = {"repo": "o/r", "extensions": {"issue_number": 7}}
        report = dap.run(weir, value, state, env={"GH_TOKEN": TOKEN})
    assert github.requests[-1].json == {"body": "DAP read **Bug** (#7). Labels: bug."}
    assert report["state"]["extensions"]["github_comment"]["url"] == "comment-url"


@pytest.mark.parametrize("good_from, ran, exits", [
    (2, {"coder": 3, "tester": 3}, 0),
    (9, {"coder": 4, "tester": 4, "escalate": 1}, 1),
])
def test_the_published_retry_loop(weir, shared, good_from, ran, exits):
    """Claude changes nothing, then commits too little, then is rate-limited; Codex takes over."""
    work = "echo x >> work; git add work; git commit -qm Work"
    weir.write("../bin/claude", f"""
        #!/bin/sh
        echo >> ../calls; n=$(wc -l < ../calls); cat > ../prompt$n
        case $n in 1) ;; 2) {work};; *) echo 'API Error: 429' >&2; exit 1;; esac
        echo '{{"type": "result", "result": "Done"}}'
        """, executable=True)
    weir.write("../bin/codex", f"#!/bin/sh\n{work}\necho '{{\"result\": \"Done\"}}'\n", True)
    weir.write("../bin/pytest", f"""
        #!/bin/sh
        [ ! -e work ] || [ $(wc -l < work) -ge {good_from} ] || {{ echo '1 < 2 failed'; exit 1; }}
        """, executable=True)
    name = dap.write(weir, published(shared, "tester-coder-retry"))
    env = {f"GIT_{who}_{what}": "t"
           for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    env.update(PATH=f"{weir.root}/bin:/usr/bin:/bin", OPENAI_API_KEY="key-0123456")
    subprocess.run("git init -qb develop && git add . && git commit -qm Start", shell=True,
                   check=True, cwd=weir.folder, env=weir.environment(env))
    report = dap.run(weir, name, {"description": "Add <b>"}, env=env, exits=exits)
    assert visits(report) == ran
    assert "<task>Add &lt;b&gt;</task>" in weir.read("../prompt1")
    assert "<feedback>" not in weir.read("../prompt1")
    assert "matched retry.short_circuit_on" in weir.read("../prompt2")
    assert "1 &lt; 2 failed" in weir.read("../prompt3")
    assert report["state"]["changed_files"] == ["work"]

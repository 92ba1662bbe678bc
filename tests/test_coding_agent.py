"""The coding-agent kind, with scripted programs and real git repositories."""

import json
import subprocess

import pytest

from support.flows import flow, logs, node
from support.mock_model import MockModel

PROMPT = "--help $(touch x) 'é'\n"
IDENTITY = {
    f"GIT_{who}_{what}": "t" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}
COMMIT = "echo more >> 'a file'; git add -A; git commit -qm Work"


def lines(*events):
    return "\n".join(json.dumps(event) for event in events)


SAID = {
    "type": "assistant",
    "message": {
        "content": [
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "name": "Bash", "input": {"command": "ls"}},
        ]
    },
}
DONE = lines(SAID, {"type": "result", "result": "Done", "usage": {"input_tokens": 5}})


def install(weir, name, output, script=""):
    weir.write(f"bin/{name}.out", output.encode())
    weir.write(
        f"bin/{name}",
        f'#!/bin/sh\necho "$*" > "$0.args"; cat > "$0.in"\n{script}\ncat "$0.out"\n',
        executable=True,
    )


def drive(weir, exits=0, **config):
    env = {"PATH": f"{weir.folder}/bin:/usr/bin:/bin", "PASS": "push-token-0123", **IDENTITY}
    run = weir.run(
        flow(node("code", "coding-agent", {"prompt": PROMPT, **config})), env=env, exits=exits
    )
    return run["error"] if exits else run


@pytest.fixture
def git(weir):
    """Runs shell commands in a repository on develop, which has an origin."""

    def run(commands, folder=weir.folder / "repo"):
        return subprocess.run(
            ["sh", "-ec", commands],
            cwd=folder,
            env=weir.environment(IDENTITY),
            check=True,
            capture_output=True,
            text=True,
        ).stdout.strip()

    run("git init -q --bare origin; git init -q -b develop repo", weir.folder)
    run("git remote add origin ../origin; git commit -q --allow-empty -m Start")
    run("git push -q origin develop")
    return run


@pytest.mark.parametrize(
    "cli, program, arguments, output",
    [
        ("claude-code", "claude", "--print --output-format stream-json --verbose --model m", DONE),
        (
            "codex",
            "codex",
            "exec --json --model m",
            lines(
                {"type": "error", "message": "Reconnecting"},
                {"type": "item.completed", "item": {"type": "agent_message", "text": "Done"}},
                {"type": "turn.completed", "usage": {"input_tokens": 5}},
            ),
        ),
        ("codex", "codex", "exec --json --model m", lines({"output_text": "", "result": "Done"})),
        (
            "gemini-cli",
            "gemini",
            "-m m -o json",
            "Loaded.\n" + json.dumps({"response": "Done", "stats": {}}, indent=2),
        ),
        ("aider", "aider", "--message-file /dev/stdin --model m --yes-always", "\nDone\n"),
    ],
    ids=["claude", "codex-events", "codex-object", "gemini", "aider"],
)
def test_each_program_gets_the_prompt_on_stdin(weir, cli, program, arguments, output):
    install(weir, program, output)
    assert drive(weir, cli=cli, model="m", extra_args=["--more"])["output"] == "Done"
    given = weir.read(f"bin/{program}.args")
    assert given.startswith(arguments) and given.endswith(" --more\n")
    assert weir.read(f"bin/{program}.in") == PROMPT
    assert cli != "claude-code" or ("Looking." in logs(weir) and "Bash ls" in logs(weir))


@pytest.mark.parametrize(
    "output, script, falls_back",
    [
        (
            lines({"type": "result", "is_error": True, "result": "Credit balance is too low"}),
            "",
            True,
        ),
        ("", "echo 'API Error: 429' >&2; exit 1", True),
        ("", "sleep 60", True),
        (None, "", True),
        ("", "echo 'Bad flag' >&2; exit 1", False),
        (lines({"type": "user", "message": "a file about rate limits"}), "", False),
    ],
    ids=["credits", "rate", "timeout", "missing", "own-fault", "no-result"],
)
def test_only_an_outage_moves_along_the_chain(weir, output, script, falls_back):
    install(weir, "codex", lines({"result": "Spare"}))
    if output is not None:
        install(weir, "first", output, script)
    drive(
        weir,
        int(not falls_back),
        binary_path="first",
        model="m",
        extra_args=["--own"],
        timeout_seconds=1 if "sleep" in script else 30,
        fallback=[{"cli": "codex"}],
    )
    assert (weir.folder / "bin/codex.args").exists() == falls_back
    assert not falls_back or weir.read("bin/codex.args") == "exec --json\n"


def test_a_chain_may_end_at_a_model(weir):
    with MockModel() as model:
        fallback = [{"provider": "openai", "model": "m", "base_url": model.base_url}]
        assert drive(weir, binary_path="absent", fallback=fallback)["output"] == f"m[user:{PROMPT}]"


def test_check_warns_when_no_backend_is_installed(weir):
    config = {"binary_path": "first", "fallback": [{"binary_path": "bin/second"}]}
    weir.write("flow.yaml", flow(node("code", "coding-agent", config)))
    done = weir("check", "flow.yaml")
    assert "nor any of its fallbacks" in done.stdout + done.stderr
    install(weir, "second", DONE)
    done = weir("check", "flow.yaml")
    assert "fallbacks" not in done.stdout + done.stderr


def test_a_branch_is_made_reported_and_pushed(weir, git):
    install(weir, "claude", DONE, COMMIT)
    weir.write(
        "bin/git", '#!/bin/sh\necho "$*" >> "$0.args"; exec /usr/bin/git "$@"\n', executable=True
    )
    config = {
        "cwd": "repo",
        "branch": "work/one",
        "push": True,
        "token": "${PASS}",
        "git_state": True,
        "require_nonempty_diff": True,
        "append_only": True,
        "ancestry_guard": True,
    }
    drive(weir, **config)
    git("git switch -q develop")
    run = drive(weir, **config)
    data = run["nodes"]["code"]["data"]
    assert data == run["state"]
    assert (data["changed_files"], data["diff_stats"]) == (
        ["a file"],
        {"additions": 1, "deletions": 0, "files": 1},
    )
    head = git("git -C ../origin rev-parse work/one")
    assert data["commits_since_base"][0] == {"sha": head, "subject": "Work", "author": "t"}
    assert len(data["commits_since_base"]) == 2
    assert "push-token" not in weir.read("bin/git.args")


@pytest.mark.parametrize(
    "before, script, config, words",
    [
        ("git switch -q develop; touch dirty", COMMIT, {}, "uncommitted changes"),
        ("true", COMMIT, {"branch": "--force"}, "cannot name a branch"),
        ("true", COMMIT, {"branch": "new", "base": "nope"}, 'no "nope"'),
        ("true", "", {"require_nonempty_diff": True}, "committed no change"),
        ("true", "git commit -q --amend -m Other", {"append_only": True}, "rewrote"),
        (
            "git reset -q --hard develop",
            COMMIT.replace("more", "else"),
            {"ancestry_guard": True, "force_with_lease": True},
            "remote branch has commits",
        ),
        ("git reset -q --hard develop", COMMIT.replace("more", "else"), {}, "rejected"),
    ],
    ids=["dirty", "name", "base", "empty", "rewritten", "ancestry", "not-forward"],
)
def test_guards_stop_the_push(weir, git, before, script, config, words):
    pushed = git(
        f"git switch -qc work; {COMMIT}; git push -q origin work; git rev-parse HEAD; {before}"
    )
    install(weir, "claude", DONE, script)
    assert words in drive(weir, 1, **{"cwd": "repo", "branch": "work", "push": True, **config})
    assert git("git -C ../origin rev-parse work") == pushed

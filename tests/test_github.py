"""The github kind, against a mock."""

import pytest

from support.flows import flow, node, problems
from support.mock_github import SHA, TOKEN, MockGitHub
from support.mock_server import Reply


@pytest.fixture
def github():
    with MockGitHub() as server:
        yield server


def operate(weir, github, *configs):
    """Each operation's data, or its failure's message."""
    nodes = [
        node(
            f"n{number}",
            "github",
            {"repo": "o/r", "api_url": github.url, **config},
            allow_failure=True,
        )
        for number, config in enumerate(configs)
    ]
    run = weir.run(flow(*nodes), env={"GH_TOKEN": TOKEN})
    operate.state = run["state"]
    return [result["data"] or result["output"] for result in run["nodes"].values()]


def test_issues(weir, github):
    github.script += [Reply("", 502, {"Retry-After": "0"}), Reply("", 403, {"Retry-After": "0"})]
    issue, comment, missing = operate(
        weir,
        github,
        {"op": "read_issue", "issue": 7, "state_key": "issue"},
        {
            "op": "comment",
            "issue": " {{ state.issue.number }} ",
            "body": 'Seen "{{ state.issue.title }}"',
        },
        {"op": "read_issue", "issue": 99},
    )
    assert (
        issue
        == operate.state["issue"]
        == {
            "number": 7,
            "title": "Bug",
            "body": "",
            "state": "open",
            "labels": ["bug"],
            "url": "issue-url",
            "is_pull_request": False,
        }
    )
    assert comment == {"id": 9007199254740993, "url": "comment-url", "issue": 7}
    assert github.requests[3].json == {"body": 'Seen "Bug"'}
    assert "HTTP 404: Not Found" in missing


def test_a_section_is_replaced_only_when_it_differs(weir, github):
    github.issue["body"] = "A <!-- dap:section:plan -->old<!-- /dap:section:plan --> Z"
    update = {"op": "update_issue_section", "issue": 7, "section": "plan", "content": "new"}
    first, second, unmarked = operate(weir, github, update, update, {**update, "section": "other"})
    assert (first, second["changed"]) == ({"issue": 7, "section": "plan", "changed": True}, False)
    assert github.issue["body"] == "A <!-- dap:section:plan -->\nnew\n<!-- /dap:section:plan --> Z"
    assert "once each" in unmarked


def test_branches_and_pull_requests_can_be_asked_for_twice(weir, github):
    branch = {"op": "create_branch", "branch": "fix/one", "base": "main"}
    pull = {"op": "open_pr", "head": "fix/one", "base": "main", "title": "Fix"}
    merge = {"op": "merge_pr", "pr": 8, "expected_head_sha": SHA}
    said = operate(
        weir,
        github,
        branch,
        {**branch, "base": SHA},
        {**branch, "base": "other"},
        pull,
        pull,
        {"op": "read_pr", "pr": 8},
        {**merge, "expected_head_sha": "b" * 40},
        merge,
    )
    assert said[:2] == [
        {"branch": "fix/one", "sha": SHA, "created": created} for created in (True, False)
    ]
    assert "exists already" in said[2]
    assert said[3:5] == [
        {"number": 8, "url": "pull-url", "created": created} for created in (True, False)
    ]
    assert (len(said[5]["files"]), said[5]["head"]) == (130, {"ref": "fix", "sha": SHA})
    assert "HTTP 409" in said[6] and said[7] == {"number": 8, "merged": True, "sha": "c" * 40}
    assert github.requests[-1].json["merge_method"] == "squash"


def test_values_cannot_steer_the_path(weir, github):
    said = operate(
        weir,
        github,
        {"op": "read_issue", "issue": "{{ '7/../8' }}"},
        {"op": "read_issue", "issue": 7, "repo": "{{ 'o/..' }}"},
        {"op": "create_branch", "branch": "x", "base": "{{ 'a/../../b' }}"},
    )
    assert all("must be" in text for text in said)
    assert not github.requests


def test_check_names_mistakes(weir):
    said = problems(
        weir,
        flow(
            node(
                "a",
                "github",
                {"op": "comment", "repo": "o", "issue": 0, "api_url": "http://host.example"},
            )
        ),
        "--trust",
    )
    for words in ['needs "body"', "owner/name", "positive whole number", "https://"]:
        assert words in said

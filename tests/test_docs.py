"""The manual stays true: its lists, its links and its workflows."""

import json
import re
import subprocess

import pytest

from support import manual
from support.mock_github import TOKEN, MockGitHub
from support.program import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WORKFLOWS = [
    pytest.param(page, block, id=f"{page.name}-{number}")
    for page in PAGES
    for number, block in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S), 1)
    if re.search(r"^ *nodes:", block, re.M)
]


def test_the_generated_lists_are_current():
    for page in PAGES:
        fresh = subprocess.check_output([BINARY.parent / "scripts/reference", page], text=True)
        assert fresh == page.read_text(), f"{page.name} is stale: run scripts/update-docs"


def test_every_node_type_has_its_fields_listed():
    manual = "".join(page.read_text() for page in PAGES)
    kinds = re.search(r"<!-- generated:kinds -->(.*?)<!-- end -->", manual, re.S)[1]
    assert set(re.findall(r"^\| `(.*?)`", kinds, re.M)) == set(
        re.findall(r"<!-- generated:kind:(\S+)", manual))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", PAGES[0].read_text())) == {
        page.name for page in PAGES[1:]}


@pytest.mark.parametrize("page, workflow", WORKFLOWS)
def test_a_workflow_shown_runs_to_its_end(weir, page, workflow):
    weir.env["GH_TOKEN"] = TOKEN
    required = re.findall(r"^  ([\w-]+): {type: (?!.*default:)", workflow, re.M)
    with manual.Services() as services, MockGitHub() as github:
        manual.prepare(weir, page, workflow, services, github)
        if "runs_on:" in workflow:
            weir("graph", "flow.yaml")
            return
        done = weir("run", "flow.yaml", "--trust", "--json", "--input", "Hello",
                    *(f"--set={name}=7" for name in required), exits=None)
        assert "warning" not in done.stderr
        run = json.loads(done.stdout)
        while run.get("status") == "waiting":
            prompt = run["prompts"][0]
            which = [run["id"], "--prompt", prompt["id"]]
            if prompt["kind"] == "gate":
                weir("approve", *which)
            else:
                weir("answer", *which, prompt.get("options", ["yes"])[0])
            run = weir.json("wait", run["id"], exits=None)
    assert run.get("status") == "succeeded", run["error"]

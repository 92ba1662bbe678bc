"""The manual stays true: its lists, its links and its workflows."""

import re
import subprocess

import pytest

from support.program import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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

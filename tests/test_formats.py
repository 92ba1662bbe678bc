"""A workflow, a bundle and a stored run of each format version, which every later weir must open.

The files under formats/ are never made again: a new format gets a new folder.
"""

import shutil

import pytest

from support.program import ROOT

VERSIONS = sorted((ROOT / "tests/formats").iterdir())
OUTPUT = "row a, row b: 9007199254740993"


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def version(request):
    return request.param


@pytest.mark.parametrize("name", ["workflow.yaml", "bundle.json"])
def test_an_old_file_runs(weir, version, name):
    run = weir.json("run", version / name, "--trust", exits=3)["id"]
    weir("approve", run)
    assert weir("wait", run).stdout == OUTPUT


def test_an_old_run_can_be_read_and_finished(weir, version):
    shutil.copytree(version / "run", weir.home / "runs/stored")
    run = weir.json("status", "stored")
    assert run["status"] == "waiting" and run["state"] == {"size": {"n": 9007199254740993}}
    assert [node["status"] for node in run["nodes"].values()] == [
        "succeeded", "succeeded", "skipped", "waiting"]
    assert weir.json("inbox")[0]["text"] == "Ship 9007199254740993?"
    assert weir("logs", "stored", "measure").stdout == '{"n": 9007199254740993}\n'
    assert "data.n = 9007199254740993" in weir("why", "stored", "rows").stdout
    assert [row["output"] for row in weir.json("items", "stored", "rows")] == ["row a", "row b"]
    weir("approve", "stored")
    assert weir("wait", "stored").stdout == OUTPUT

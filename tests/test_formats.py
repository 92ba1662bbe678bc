"""A workflow, a bundle and a stored run of each format version, which every later weir must open.

The files under formats/ are never made again: a new format goes in the folder of its number.
"""

import shutil
import sqlite3

import pytest

from support.program import ROOT

FORMATS = ROOT / "tests/formats"
OUTPUT = "row a, row b: 9007199254740993"


@pytest.mark.parametrize("name", ["workflow.yaml", "bundle.json"])
def test_an_old_file_runs(weir, name):
    run = weir.json("run", FORMATS / "1" / name, "--trust", exits=3)["id"]
    weir("approve", run)
    assert weir("wait", run).stdout == OUTPUT


def test_an_old_run_can_be_read_and_finished(weir):
    shutil.copytree(FORMATS / "1/run", weir.home / "runs/stored")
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


def test_a_run_of_store_2_has_its_log_partly_in_an_output(weir):
    shutil.copytree(FORMATS / "2/run", weir.home / "runs/stored")
    lines = "".join(f"{number:0100}\n" for number in range(1, 3001))
    assert weir("logs", "stored", "flood").stdout == lines + "done\n"
    assert weir("logs", "stored", "flood", "-n", 3).stdout == lines[-202:] + "done\n"
    weir("approve", "stored")
    assert weir("wait", "stored").stdout == lines


def test_a_run_of_store_1_stays_readable_by_the_weir_that_made_it(weir):
    run = weir.run("nodes: [{id: a, type: shell, gate: true, config: {run: seq 500000}}]", exits=3)
    folder = weir.home / "runs" / run["id"]
    weir.close()
    database = sqlite3.connect(folder / "run.db")
    database.execute("PRAGMA user_version = 1")
    database.close()
    weir("approve", run["id"])
    output = weir("wait", run["id"]).stdout
    assert output.endswith("\n500000\n") and weir("logs", run["id"], "a").stdout == output
    assert not list(folder.glob("log.*"))

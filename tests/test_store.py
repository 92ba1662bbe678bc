"""Many runs, damaged runs, and the list of them."""

import json
import shutil
import sqlite3

import pytest

from support.program import wait_until

QUICK = "nodes: [{id: a, type: literal, config: {content: done}}]"
GATED = "nodes: [{id: a, type: literal, gate: true, config: {content: done}}]"


def finished_run(weir):
    """The folder of a new run, once its executor has let go of it."""
    before = set(weir.processes())
    run = weir.run(QUICK)["id"]
    wait_until(lambda: set(weir.processes()) <= before)
    return weir.home / "runs" / run


def listed(weir):
    return {run["id"]: run["status"] for run in weir.json("runs")}


def test_fifty_runs_at_once_lose_no_decision_and_meet_no_lock(weir):
    def finish_all(commands, exits):
        processes = [weir.spawn(*command, "--json") for command in commands]
        readers = [weir.spawn(command) for command in ("runs", "inbox") * 3]
        results = [process.communicate() for process in processes + readers]
        assert [p.returncode for p in processes + readers] == exits + [0] * 6, results
        return [json.loads(stdout) for stdout, _ in results[:len(processes)]]

    weir.write("f.yaml", GATED)
    runs = [run["id"] for run in finish_all([["run", "f.yaml"]] * 50, [3] * 50)]
    assert sorted(entry["run"] for entry in weir.json("inbox")) == sorted(runs)
    results = finish_all([["wait", run, "--through-prompts"] for run in runs]
                         + [["approve", run] for run in runs], [0] * 100)
    assert [result["output"] for result in results[:50]] == ["done"] * 50
    assert listed(weir) == dict.fromkeys(runs, "succeeded")


@pytest.mark.parametrize("content", [None, b"", b"\0\xff junk\nabcdef\t9\t\n" * 99 + b"torn"])
def test_a_lost_or_damaged_index_is_rebuilt(weir, content):
    ended, waiting = finished_run(weir).name, weir.run(GATED, exits=3)["id"]
    index = weir.home / "index"
    index.unlink()
    if content is not None:
        index.write_bytes(content)
    for _ in range(2):
        assert list(listed(weir).items()) == [(waiting, "waiting"), (ended, "succeeded")]
    assert ended.encode() in index.read_bytes()


def test_the_list_follows_folders_that_come_and_go(weir):
    folder = finished_run(weir)
    folder.rename(folder.with_name("copied"))
    assert listed(weir) == {"copied": "succeeded"}
    assert weir("wait", "copied").stdout == "done"


@pytest.mark.parametrize("damage", [
    lambda data: b"not a database" * 99,
    lambda data: data[:5000],
    lambda data: data[:4096] + b"\xa5" * (len(data) - 4096),
])
def test_a_damaged_run_hurts_no_other(weir, damage):
    sound, damaged = weir.run(GATED, exits=3)["id"], finished_run(weir)
    for extra in damaged.glob("run.db-*"):
        extra.unlink()
    (damaged / "run.db").write_bytes(damage((damaged / "run.db").read_bytes()))
    for command in ("status", "logs", "resume", "cancel"):
        assert "damaged" in weir(command, damaged.name, exits=2).stderr
    (weir.home / "index").unlink()
    assert listed(weir) == {sound: "waiting", damaged.name: "unreadable"}
    assert weir.json("status", "last")["id"] == weir.json("inbox")[0]["run"] == sound
    weir("prune", "--all")
    assert damaged.exists()
    weir("prune", "--damaged")
    assert listed(weir) == {sound: "waiting"}


def test_rows_that_fit_nothing_crash_nothing(weir):
    folder = finished_run(weir)
    with sqlite3.connect(folder / "run.db") as database:
        database.executemany(
            "INSERT INTO records VALUES (NULL, ?, 1, ?, ?, -1, 1, ?, ?, NULL, NULL, 0)",
            [(kind, scope, visit, subject, status) for kind in range(-1, 25) for scope in (0, 7)
             for visit in (-1, 1, 5, 2**31 - 1) for subject in (-1, 0, 9)
             for status in (-1, 1, 99)])
    database.close()
    for args in (["status"], ["status", "--json"], ["why", "a"], ["logs"]):
        weir(args[0], folder.name, *args[1:])


def test_a_store_from_a_newer_weir_is_refused_and_left_alone(weir):
    folder = finished_run(weir)
    database = sqlite3.connect(folder / "run.db")
    database.execute("PRAGMA user_version = 99")
    database.close()
    before = (folder / "run.db").read_bytes()
    for args in (["status"], ["resume"], ["approve"], ["rerun", "--failed"]):
        assert "newer weir" in weir(args[0], folder.name, *args[1:], exits=2).stderr
    weir("prune", "--all", "--damaged")
    assert (folder / "run.db").read_bytes() == before


def test_prune_says_what_goes_and_spares_what_has_not_ended(weir):
    old, new = finished_run(weir), finished_run(weir)
    waiting = weir.run(GATED, exits=3)["id"]
    assert "Nothing to delete" in weir("prune").stdout
    assert old.name in weir("prune", "--all", "--dry-run").stdout and old.exists()
    assert [run["id"] for run in weir.json("prune", "--keep", 2)["runs"]] == [old.name]
    assert new.name in weir("prune", "--older-than", "0s").stdout
    assert listed(weir) == {waiting: "waiting"} and not new.exists()


def test_a_prefix_must_fit_one_run(weir):
    folder = finished_run(weir)
    for name in ("1abcd1", "1abcd2"):
        shutil.copytree(folder, folder.with_name(name), ignore=shutil.ignore_patterns("*.fifo"))
    assert "fits 2 runs" in weir("status", "1ab", exits=2).stderr


def test_the_home_defaults_to_the_state_folder(weir):
    weir.run(QUICK, env={"WEIR_HOME": None})
    weir.run(QUICK, env={"WEIR_HOME": None, "XDG_STATE_HOME": weir.root / "state"})
    for home in (weir.user_home / ".local/state/weir", weir.root / "state/weir"):
        assert len(list((home / "runs").iterdir())) == 1
    weir.write("file", "")
    assert "file" in weir("run", "flow.yaml", env={"WEIR_HOME": "file/home"}, exits=2).stderr

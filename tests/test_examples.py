"""The examples that need no model, run as their comments describe."""

import pytest


def start(weir, name, *args, exits):
    weir.copy_example(name)
    return weir.json("run", f"{name}.yaml", "--trust", *args, exits=exits)


def test_release_publishes_only_after_approval(weir):
    weir.env["RELEASE_FOLDER"] = str(weir.folder / "shelf")
    run = start(weir, "release", "-i", "version=2.0", exits=3)
    assert run["prompts"][0]["text"] == "Publish app-2.0.tar.gz (1 KB)?"
    assert not (weir.folder / "shelf").exists()
    weir("approve", run["id"])
    assert weir("wait", run["id"]).stdout == "Published app-2.0.tar.gz\n"
    assert (weir.folder / "shelf/app-2.0.tar.gz").exists()


def test_release_can_be_held_back_or_rehearsed(weir):
    run = start(weir, "release", exits=3)
    weir("reject", run["id"], "-m", "not on a Friday")
    assert weir.json("wait", run["id"], exits=4)["output"] == "1.4.0 was held back: not on a Friday"
    rehearsal = start(weir, "release", "-i", "dry_run=true", exits=0)
    assert rehearsal["nodes"]["publish"]["status"] == "skipped"


def test_pipeline_reports_and_asks_when_too_much_is_bad(weir):
    report = start(weir, "pipeline", exits=0)["output"]
    assert "north           125.40" in report
    assert "kettle          159.60" in report
    assert report.endswith("Left out: 1005\n")
    strict = start(weir, "pipeline", "-i", "tolerance=0.1", exits=3)
    assert strict["prompts"][0]["text"].startswith("1 of the rows")


def test_fix_loop_ends_with_a_patch(weir):
    run = start(weir, "test-and-fix", exits=0)
    assert (run["nodes"]["test"]["visits"], run["nodes"]["fix"]["visits"]) == (3, 2)
    assert "+import statistics\n+import math\n" in run["output"]
    assert "import math" not in weir.read("project/shapes.py")


def test_review_loop_takes_feedback_until_ok(weir):
    run = start(weir, "review-loop", exits=3)
    for answer, exits in ("drop linter", 3), ("Dark mode", 3), ("OK", 0):
        weir("answer", run["id"], answer)
        run = weir.json("wait", run["id"], exits=exits)
    assert run["output"].endswith("twice as fast\n- Dark mode\n")
    assert "linter" not in run["output"]


@pytest.mark.parametrize("name, exits", [
    ("release", 3), ("pipeline", 0), ("test-and-fix", 0), ("review-loop", 3)])
def test_each_runs_as_a_bundle_in_an_empty_folder(weir, name, exits):
    weir.copy_example(name)
    empty = weir.root / "empty"
    empty.mkdir()
    weir("export", f"{name}.yaml", "-o", empty / "bundle.json")
    weir("run", "bundle.json", "--trust", cwd=empty, exits=exits)

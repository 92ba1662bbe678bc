"""What keeps weir quick, where that can be seen without a clock. bench/run takes the times."""

import json


def test_a_run_without_a_request_does_not_load_libcurl(plain_weir):
    plain_weir.write("flow.yaml", """
        nodes: [{id: a, type: shell, config: {run: "cat /proc/$PPID/maps"}}]
        """)
    libraries = plain_weir("run", "flow.yaml", "--trust").stdout
    assert "libsqlite3" in libraries and "libcurl" not in libraries


def test_the_first_state_is_stored_once(weir):
    weir.write("flow.json", json.dumps({
        "state": {"ballast": "x" * 1_000_000},
        "nodes": [{"id": "a", "type": "literal", "gate": "Go?",
                   "config": {"content": "{{ state.ballast | length }}"}}]}))
    for command in (["run", "flow.json"], ["rerun", "last", "--from", "a"]):
        run = json.loads(weir(*command, "--json", exits=3).stdout)["id"]
        assert sum(file.stat().st_size for file in weir.home.glob(f"runs/{run}/*")) < 1_500_000
        weir("approve", run)
        assert weir("wait", run).stdout.strip() == "1000000"

"""weir's own bundles: out, in, and run as they are."""

import json
import os

import pytest

# Built from parts, so that no scanner takes this file for a leak.
FAKE_KEY = "sk-" + "a1B2c3D4" * 4
FAKE_TOKEN = "ghp_" + "A1b2C3" * 6
PLAIN = {"nodes": [{"id": "a", "type": "literal", "config": {"content": "x"}}]}


@pytest.fixture
def project(weir):
    weir.write("flow.yaml", """
        name: report
        vars: {VERSION: 1.10}
        include: ["assets/**/*.bin"]
        nodes:
          - id: greet
            type: shell
            config: {run: ./bin/greet "$WHO", env: {WHO: "${GREETED}"}}
          - id: count
            type: python-func
            config: {callable_path: "pipe.steps:count"}
          - id: inner
            type: subgraph
            config: {path: parts/inner.yaml}
        edges:
          - {from: greet, to: count}
          - {from: count, to: inner}
        """)
    weir.write("bin/greet", '#!/bin/sh\n. ./lib.sh\nsay "$1" | tr a-z A-Z\n', executable=True)
    weir.write("lib.sh", 'say() { echo "hello $1 $VERSION"; }\n')
    weir.write("pipe/__init__.py", "")
    weir.write("pipe/steps.py", """
        import helper
        def count(state, config):
            return {"n": helper.N}
        def later():
            import os, requests  # import nothing
        """)
    weir.write("pipe/__pycache__/steps.pyc", b"\0")
    weir.write("helper.py", "N = 3\n")
    weir.write("parts/inner.yaml", "nodes: [{id: last, type: python, config: {file: last.py}}]")
    weir.write("parts/last.py", "print('done')\n")
    weir.write("assets/deep/logo.bin", bytes(range(256)))
    weir.write("unrelated.py", "")
    weir.write(".env", "GREETED=home\n")
    return weir


def files_below(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def write_bundle(weir, files, workflow=PLAIN):
    bundle = {"format": "weir-bundle/1", "workflow": workflow, "files": files}
    return weir.write("in.json", json.dumps(bundle))


def test_a_bundle_holds_what_the_workflow_uses_and_says_what_it_requires(project):
    done = project("export", "flow.yaml")
    bundle = json.loads(done.stdout)
    assert list(bundle["files"]) == [
        "assets/deep/logo.bin", "bin/greet", "helper.py", "lib.sh", "parts/inner.yaml",
        "parts/last.py", "pipe/__init__.py", "pipe/steps.py"]
    assert bundle["files"]["bin/greet"]["executable"] is True
    assert "base64" in bundle["files"]["assets/deep/logo.bin"]
    assert bundle["workflow"]["vars"] == {"VERSION": "1.10"}
    assert bundle["requires"] == {
        "variables": ["GREETED"], "programs": ["bash", "python3", "tr"], "python": ["requests"]}
    assert done.stdout == json.dumps(bundle, indent=2, ensure_ascii=False) + "\n"
    assert not done.stderr


def test_a_bundle_runs_in_an_empty_folder_and_leaves_it_empty(project, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    project("export", "flow.yaml", "-o", elsewhere / "b.json")
    (elsewhere / ".env").write_text("GREETED=you\n")
    options = {"cwd": elsewhere, "env": {"WEIR_HOME": tmp_path / "other-home"}}
    project("run", "b.json", exits=2, **options)
    project("trust", "b.json", **options)
    run = project.json("run", "b.json", **options)
    assert run["nodes"]["greet"]["output"] == "HELLO YOU 1.10\n"
    assert (run["state"], run["output"]) == ({"n": 3}, "done\n")
    assert files_below(elsewhere) == [".env", "b.json"]

    changed = (elsewhere / "b.json").read_text().replace("N = 3", "N = 4")
    (elsewhere / "b.json").write_text(changed)
    assert "trust" in project("run", "b.json", exits=2, **options).stderr


def test_the_bytes_survive_export_import_and_export(project):
    project("export", "flow.yaml", "-o", "b.json")
    assert project("export", "b.json").stdout == project.read("b.json")
    written = project.json("import", "b.json", "-o", "new/place/w.yaml")["files"]
    assert written[:2] == ["new/place/w.yaml", "new/place/assets/deep/logo.bin"]
    assert project("export", "new/place/w.yaml").stdout == project.read("b.json")
    assert os.access(project.folder / "new/place/bin/greet", os.X_OK)


def test_a_glob_takes_neither_the_last_export_nor_secrets_nor_outside_files(weir):
    weir.write("flow.json", json.dumps({**PLAIN, "include": ["*", ".*", "../*", "out/*"]}))
    for name in ("kept.txt", ".env", ".env.local", "prod.env", ".git/config", "../outside/x"):
        weir.write(name, "A=1\n")
    (weir.folder / "to-env").symlink_to(".env")
    (weir.folder / "to-outside").symlink_to("../outside/x")
    (weir.folder / "out").symlink_to("../outside")
    os.mkfifo(weir.folder / "pipe")
    weir("export", "flow.json", "-o", "b.json")
    first = weir.read("b.json")
    assert list(json.loads(first)["files"]) == ["kept.txt"]
    assert '"../*" matches no file' in weir("export", "flow.json", "-o", "b.json").stderr
    assert weir.read("b.json") == first
    for name in ("flow.json", "kept.txt"):
        assert "part of the workflow" in weir("export", "flow.json", "-o", name, exits=2).stderr


def test_what_is_left_out_is_named(weir):
    weir.write("../outside.py", "")
    weir.write("rows.csv", "a\n1\n")
    weir.write("flow.yaml", """
        nodes:
          - {id: a, type: python, config: {file: ../outside.py}}
          - {id: b, type: python-func, config: {callable_path: "installed.steps:go"}}
          - {id: c, type: shell, each: {file: rows.csv}, config: {run: ./gone.sh}}
        """)
    done = weir("export", "flow.yaml")
    for name in ("../outside.py", "installed.steps:go", "rows.csv", "gone.sh"):
        assert f'"{name}" is left out' in done.stderr
    assert json.loads(done.stdout)["requires"]["python"] == ["installed"]


def test_a_subgraph_from_outside_is_written_inline(weir):
    weir.write("../common.json", json.dumps(PLAIN))
    weir.write("flow.yaml", "nodes: [{id: s, type: subgraph, config: {path: ../common.json}}]")
    weir("trust", "flow.yaml")
    weir("export", "flow.yaml", "-o", "b.json")
    (weir.root / "common.json").unlink()
    assert weir.json("run", "b.json")["output"] == "x"


def test_data_beside_a_bundle_is_read(weir):
    node = {"id": "a", "type": "shell", "each": {"file": "rows.csv"}, "config": {"run": "sh s.sh"}}
    write_bundle(weir, {"s.sh": {"text": "cat"}}, {"nodes": [node]})
    weir.write("rows.csv", "n\n7\n")
    assert weir.json("run", "in.json", "--trust")["nodes"]["a"]["data"] == [{"n": "7"}]


@pytest.mark.parametrize("kind, config, secret", [
    ("agent", {"provider": "openai", "model": "m", "api_key": "hunter2"}, "hunter2"),
    ("agent", {"provider": "openai", "model": "m", "role": f"Use {FAKE_KEY}."}, FAKE_KEY),
    ("http", {"url": "https://me:hunter2@host.example/"}, "hunter2"),
    ("http", {"url": "https://host.example/?a=1&api_key=hunter2hunter2"}, "hunter2"),
    ("http", {"url": "https://host.example", "headers": {"X-Api-Key": "hunter2"}}, "hunter2"),
    ("http", {"url": "https://host.example", "headers": {"Authorization": "Bearer hunter"}},
     "hunter"),
    ("shell", {"run": "true", "env": {"DB_PASSWORD": "hunter2"}}, "hunter2"),
    ("shell", {"run": "curl -H 'Authorization: Bearer hunter2hunter2' $URL"}, "hunter2"),
    ("shell", {"run": "export API_TOKEN=hunter2hunter2"}, "hunter2"),
    ("python", {"code": "password = 'hunterhunter'"}, "hunter"),
    ("python-func", {"callable_path": "a:b", "params": {"db": {"password": "hunter2"}}}, "hunter2"),
    ("literal", {"content": "from the environment: open sesame"}, "open sesame"),
    ("literal", {"content": "from the file: swordfish"}, "swordfish"),
])
def test_export_stops_at_a_credential_without_showing_it(weir, kind, config, secret):
    weir.write(".env", "DOOR=swordfish\n")
    weir.write("flow.yaml", f"secrets: [DOOR]\nnodes:\n- id: a\n  type: {kind}\n"
                            f"  config: {json.dumps(config)}\n")
    done = weir("export", "flow.yaml", "-o", "b.json", exits=2, env={"CAVE_TOKEN": "open sesame"})
    assert "flow.yaml:5:" in done.stderr and "put it in .env" in done.stderr
    assert secret not in done.stderr + done.stdout
    assert not (weir.folder / "b.json").exists()


def test_a_credential_in_a_script_or_in_vars_is_pointed_to(weir):
    weir.write("job/s.py", f"import os\nt = '{FAKE_TOKEN}'\nu = '{FAKE_TOKEN}'  # not a secret\n")
    weir.write("job/flow.yaml", """
        secrets: [DOOR]
        vars: {DOOR: swordfish}
        nodes: [{id: a, type: python, config: {file: s.py}}]
        """)
    said = weir("export", "job/flow.yaml", exits=2).stderr
    assert [line.split(": ")[0] for line in said.splitlines()] == [
        "job/flow.yaml:2:14", "job/s.py:2:6"]


def test_references_to_credentials_are_no_credentials(weir):
    weir.write("flow.yaml", """
        nodes:
          - id: a
            type: agent
            config: {provider: openai, model: m, api_key: ollama, params: {max_tokens: 100000},
                     role: The bearer of-this-letter has a task-list-that-is-very-long-indeed.}
          - id: b
            type: http
            config:
              url: https://me:${PASS}@host.example/?token=${API_TOKEN}
              headers: {Authorization: "Bearer ${API_TOKEN}"}
          - id: c
            type: shell
            config:
              run: |
                TOKEN=$(cat file) PASSWORD="$OTHER_PASSWORD" curl -u "me:$PASS" $URL
          - id: d
            type: python
            config:
              code: |
                token = os.environ["GH_TOKEN"]
                f(api_key=settings2.api_key, secret=make_secret2(), names={"token": "GITHUB_TOKEN"})
        """)
    bundle = weir("export", "flow.yaml", env={"API_TOKEN": "hunter2"}).stdout
    assert "hunter2" not in bundle
    assert json.loads(bundle)["requires"]["variables"] == ["API_TOKEN", "PASS"]


@pytest.mark.parametrize("path", [
    "../escaped", "a/../../escaped", "{root}/escaped", ".env", "sub/.ENV", "./.env", "",
    ".git/hooks/pre-commit", ".venv/bin/python", "ok/file", "a\nb"])
def test_a_bundle_with_a_forbidden_path_writes_nothing(weir, path):
    write_bundle(weir, {"ok": {"text": ""}, path.format(root=weir.root): {"text": "x"}})
    assert "in.json:1:" in weir("import", "in.json", "-o", "out/w.yaml", exits=2).stderr
    weir("run", "in.json", "--trust", exits=2)
    assert files_below(weir.folder) == ["in.json"] and not (weir.root / "escaped").exists()


def test_import_follows_no_link_overwrites_nothing_and_cleans_up(weir):
    (outside := weir.root / "outside").mkdir()
    weir.write("out/mine", "precious")
    (weir.folder / "out/link").symlink_to(outside)
    (weir.folder / "out/dangling").symlink_to(outside / "new")
    before = sorted(weir.folder.glob("out/*"))
    for path in ("link/x", "dangling", "mine", "w.yaml"):
        write_bundle(weir, {"fresh/first": {"text": ""}, path: {"text": "x"}})
        weir("import", "in.json", "-o", "out/w.yaml", exits=2)
    write_bundle(weir, {})
    for name in ("mine", "dangling"):
        assert "already exists" in weir("import", "in.json", "-o", f"out/{name}", exits=2).stderr
    assert sorted(weir.folder.glob("out/*")) == before and not files_below(outside)
    assert weir.read("out/mine") == "precious"


def test_an_import_does_not_inherit_the_trust_of_its_path(weir):
    workflow = {"nodes": [{"id": "a", "type": "shell", "config": {"run": "true"}}]}
    weir("trust", weir.write("w.yaml", json.dumps(workflow)))
    (weir.folder / "w.yaml").unlink()
    weir("import", write_bundle(weir, {}, workflow), "-o", "w.yaml")
    assert "trust" in weir("run", "w.yaml", exits=2).stderr


def test_a_bundle_takes_its_subgraphs_only_from_itself(weir):
    weir.write("sub.json", json.dumps(PLAIN))
    node = {"id": "s", "type": "subgraph", "config": {"path": "sub.json"}}
    write_bundle(weir, {}, {"nodes": [node]})
    assert "does not hold" in weir("check", "in.json", exits=2).stderr


@pytest.mark.parametrize("change, expected", [
    ({"format": "weir-bundle/2"}, "needs a newer weir"),
    ({"workflow": None}, 'needs "workflow"'),
    ({"files": {"a": {"base64": "!"}}}, "not valid base64"),
    ({"files": {"a": {}}}, 'either "text" or "base64"'),
    ({"files": {"a": {"symlink": "/", "text": ""}}}, 'unknown key "symlink"'),
])
def test_a_damaged_bundle_is_refused(weir, change, expected):
    weir.write("in.json", json.dumps({"format": "weir-bundle/1", "workflow": PLAIN, **change}))
    assert expected in weir("run", "in.json", exits=2).stderr


def test_a_file_that_would_not_fit_is_named(plain_weir):
    plain_weir.write("flow.json", json.dumps({**PLAIN, "include": ["big"]}))
    with open(plain_weir.folder / "big", "wb") as file:
        file.truncate(200 * 2**20)
    said = plain_weir("export", "flow.json", exits=2).stderr
    assert "with big the bundle would be larger than the limit of 256 MB" in said


def test_importing_to_another_folder_takes_the_scripts_along(project):
    project("import", "flow.yaml", "-o", "../moved/flow.yaml")
    assert project("export", "../moved/flow.yaml").stdout == project("export", "flow.yaml").stdout
    assert not (project.root / "moved/.env").exists()

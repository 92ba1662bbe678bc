"""The Debian package, unpacked far from the checkout and used by an ordinary user."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.program import ROOT

pytestmark = pytest.mark.xdist_group("install")
NOBODY = 65534


@pytest.fixture(scope="module")
def prefix():
    if not shutil.which("dpkg-deb"):
        pytest.skip("this is not Debian")
    package = subprocess.check_output([ROOT / "scripts/make-deb"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["dpkg-deb", "-x", package, folder], check=True)
        assert "libcurl" in subprocess.check_output(["dpkg-deb", "-f", package], text=True)
        yield Path(folder) / "usr"


def test_everything_is_in_its_place(prefix):
    for name in ("weir/themes/default.theme", "bash-completion/completions/weir",
                 "zsh/vendor-completions/_weir", "fish/vendor_completions.d/weir.fish",
                 "doc/weir/docs/tutorial.md"):
        assert (prefix / "share" / name).stat().st_size > 0
    assert "nodes" in json.loads((prefix / "share/weir/weir.schema.json").read_text())["properties"]
    for section, phrase in ((1, "weir approve RUN"), (5, "allow_failure")):
        page = prefix / f"share/man/man{section}/weir.{section}.gz"
        assert phrase in subprocess.check_output(["zcat", page], text=True)


def test_an_ordinary_user_runs_approves_and_exports(prefix):
    home = prefix.parent / "home"
    home.mkdir()
    as_user = {}
    if os.geteuid() == 0:
        os.chown(home, NOBODY, NOBODY)
        as_user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    script = f"""
        cp -r {prefix}/share/weir/examples/release . && cd release
        weir export release.yaml -o ../release.json && cd .. && rm -r release
        weir trust release.json
        run=$(weir run release.json --detach)
        weir wait "$run" || test $? = 3
        weir approve "$run" && weir wait "$run"
        printf 'code\\nprint(6 * 7)\\n' >in.csv
        weir batch in.csv --target-column code --language python --run-timeout 30000 -o out.jsonl
        cat out.jsonl"""
    done = subprocess.run(
        ["sh", "-ec", script], cwd=home, env={"HOME": home, "PATH": f"{prefix}/bin:/usr/bin:/bin"},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, **as_user)
    assert done.returncode == 0, done.stderr
    assert "Published app-1.4.0.tar.gz" in done.stdout and '"stdout": "42\\n"' in done.stdout

"""Runs the cmocka programs, so that one report covers everything."""

import subprocess

import pytest

from support.program import BINARY, ROOT

PROGRAMS = sorted(str(path.relative_to(ROOT).with_suffix(""))
                  for path in (ROOT / "tests/unit").rglob("test_*.c"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_unit_program(program, tmp_path):
    done = subprocess.run([BINARY.parent / program], cwd=tmp_path, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    assert "PASSED" in done.stdout + done.stderr

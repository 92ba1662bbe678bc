"""Fixtures for tests of the real binary: $WEIR, else the sanitized build."""

import pytest

from support.program import ROOT, Weir
from support.screen import Screen


@pytest.fixture
def weir(tmp_path):
    """weir with its own home and an empty working folder."""
    program = Weir(tmp_path)
    yield program
    program.close()


@pytest.fixture
def screen(weir):
    """screen(*ARGS, size=(80, 24), env={}) opens weir in a terminal of its own."""
    screens = []

    def open_screen(*args, **options):
        screens.append(Screen(weir, args, **options))
        return screens[-1]

    yield open_screen
    for opened in screens:
        opened.close()


@pytest.fixture
def shared():
    """The folder of outside files, which lies beside the checkout when it is there at all."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder

"""Fixtures for tests of the real binary: $WEIR, else the sanitized build."""

import pytest

from support.faults import Faults, build_shim
from support.program import PLAIN_BINARY, ROOT, Weir
from support.screen import Screen


def pytest_unconfigure(config):
    """Ends the report with one plain line of totals."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(name, [])) for name in ("passed", "failed", "error", "skipped"))
        reporter.write_line(f"{passed} passed, {failed + errors} failed"
                            + (f", {skipped} skipped" if skipped else ""))


@pytest.fixture
def weir(tmp_path):
    """weir with its own home and an empty working folder."""
    program = Weir(tmp_path)
    yield program
    program.close()


@pytest.fixture
def plain_weir(tmp_path):
    """The same with the optimised build, for conditions that ASan cannot run under."""
    program = Weir(tmp_path, PLAIN_BINARY)
    yield program
    program.close()


@pytest.fixture(scope="session")
def shim(tmp_path_factory):
    return build_shim(tmp_path_factory.mktemp("shim"))


@pytest.fixture
def faults(plain_weir, shim):
    """Strikes the processes of plain_weir."""
    return Faults(plain_weir, shim)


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

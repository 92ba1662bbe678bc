"""Runs that are killed, or whose disk fails, at random points end as undisturbed ones do.

WEIR_TEST_FAULTS is the number of faults of each sort, and WEIR_TEST_SEED picks other points.
"""

import os
import random
import shutil
from collections import Counter
from contextlib import closing

import pytest

from support.faults import Fault, Faults
from support.ordeal import FLOWS, Ordeal
from support.program import PLAIN_BINARY, Weir

NAMES = sorted(path.stem for path in FLOWS.glob("*.yaml"))
FAULT_COUNT = int(os.environ.get("WEIR_TEST_FAULTS", 35))
SEED = os.environ.get("WEIR_TEST_SEED", "0")
SORTS = {
    "kills": [Fault.KILL] * 6 + [Fault.KILL_WITH_WATCHDOG] * 3 + [Fault.KILL_WATCHDOG],
    "failed-writes": [Fault.FAIL],
    "full-disks": [Fault.FILL_DISK],
}
MOST_STRIKES_IN_A_RUN = 6


def undergo(root, shim, flow, *choose_fault):
    root.mkdir()
    with closing(Weir(root, PLAIN_BINARY)) as weir:
        ordeal = Ordeal(weir, Faults(weir, shim), flow, *choose_fault)
        outcome = ordeal.outcome()
    return outcome, ordeal


def fault_chooser(chance, faults):
    """Mostly soon after the last one, so that recoveries are struck too."""
    strikes = iter(range(MOST_STRIKES_IN_A_RUN))

    def choose():
        if next(strikes, None) is None:
            return Fault.NONE, 0
        fault = chance.choice(faults)
        reach = chance.choice([40, 150, 400] if fault < Fault.FAIL else [20, 75, 200])
        return fault, chance.randint(1, reach)
    return choose


@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.parametrize("flow", NAMES)
def test_faults_change_no_outcome(tmp_path, shim, flow, sort):
    expected, _ = undergo(tmp_path / "undisturbed", shim, flow)
    struck, trial = Counter(), 0
    while struck.total() * len(NAMES) < FAULT_COUNT:
        trial += 1
        chooser = fault_chooser(random.Random(f"{SEED} {flow} {trial}"), SORTS[sort])
        outcome, ordeal = undergo(tmp_path / str(trial), shim, flow, chooser)
        for part in expected:
            assert outcome[part] == expected[part], ordeal.describe()
        struck.update(f"{fault.name} {call.split()[0]}" for fault, call in ordeal.strikes)
        shutil.rmtree(tmp_path / str(trial))
    print(f"\n{flow}: {struck.total()} {sort} in {trial} runs: {dict(struck)}")

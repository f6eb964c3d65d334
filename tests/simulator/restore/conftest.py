from functools import partial

import pytest

from switchdiag.scenarios import build_scenario
from switchdiag.simulator.restore.tuning import RestoreSizingTuning


@pytest.fixture
def restore():
    """`restore("(AND a b)", {"a": {...}, "b": {...}}, horizon=100)`. `work` holds other tables."""

    def build(network, switches, work=None, **settings):
        rows = {name: {"cost": 1, "duration": 0} | row for name, row in switches.items()}
        simulation = {"job": "restore"} | settings
        return build_scenario(work, network=network, switches=rows, simulation=simulation)

    return build


@pytest.fixture
def short_run(tuned_compare):
    """`compare`, with a fifth of the usual incidents. A test may give its own `restore_tuning`."""
    tuning = RestoreSizingTuning(usual_incidents=4000, usual_work=1.5e5)
    return partial(tuned_compare, restore_tuning=tuning)

import pytest

from switchdiag.networks import parse_formula
from switchdiag.scenarios import Scenario
from switchdiag.scenarios.joining import network_scenario
from switchdiag.scenarios.roster import named_entries, roster_of
from switchdiag.simulator import Part, Settings
from switchdiag.simulator.comparing import prepare, simulate


@pytest.fixture
def scenario():
    """`scenario("(AND a b)", {"a": {...}, "b": {...}}, horizon=100)`."""

    def build(expression, switches, **settings):
        parts = {name: Part(**{"cost": 1, **figures}) for name, figures in switches.items()}
        bare = network_scenario("test", parse_formula(expression), parts)
        return Scenario(bare.title, bare.problem, bare.parts, Settings(**settings))

    return build


@pytest.fixture
def tuned_compare():
    """`compare`, with the run sized by a `check_tuning` or a `restore_tuning`."""

    def run(case, strategies=None, *, checks=None, seed=0, log=None, **tunings):
        roster = roster_of(case, named_entries(strategies))
        return simulate(prepare(case, roster, checks, seed, **tunings), log=log)

    return run


@pytest.fixture
def agrees():
    """Whether an interval, half as wide again, holds a value, and is narrow enough to mean it."""

    def check(measure, value, within=0.1):
        low, high = measure.ci95
        slack = (high - low) / 4 + 1e-12
        return low - slack <= value <= high + slack and high - low <= 2 * within * abs(value)

    return check

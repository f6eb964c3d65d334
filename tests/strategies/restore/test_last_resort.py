"""Where tests err, a scenario gets a plan or a refusal that names its own fault."""

import numpy as np
import pytest

from switchdiag import InputError, plan
from switchdiag.scenarios import build_scenario
from switchdiag.strategies.restore.fallback import fallback_chart
from switchdiag.strategies.restore.suspect import suspect

BLIND = {"q": 0.1, "testable": False}
MISSES = {"q": 0.1, "cost": 1, "miss": 0.2}


def in_series(switches, **work):
    network = f"(AND {' '.join(switches)})"
    return build_scenario(network=network, switches=switches, simulation={"job": "restore"}, **work)


@pytest.mark.parametrize("strategy", ["auto", "suspect", "listed"])
def test_a_fault_that_only_a_missing_test_could_prove_is_refused_by_name(strategy):
    with pytest.raises(InputError, match=r"nothing can mend cable: .*a part_cost"):
        plan(in_series({"cable": BLIND, "card": MISSES}), strategy)


def test_a_swap_proves_what_a_missing_test_cannot():
    """The card's test is no use: it must be swapped before the cable may be replaced."""
    found = plan(in_series({"cable": BLIND, "card": MISSES | {"part_cost": 30}}))
    assert found.expected_cost == pytest.approx(30)


@pytest.mark.parametrize("card", [MISSES, MISSES | {"part_cost": 30}])
def test_the_fallback_proves_a_blind_fault_beside_missing_tests(card):
    """The section test proves the cable, and the other faults are found in some round."""
    section = {"tone": {"checks": "cable", "cost": 2}}
    problem = in_series({"cable": BLIND, "card": card, "port": MISSES}, tests=section).posed()
    chart = fallback_chart(problem)
    rng = np.random.default_rng(0)
    for world in problem.draw(rng, 200):
        observe, step, state = problem.sampler.observer(world), 0, problem.start
        while step >= 0:
            action = int(chart.tests[step])
            assert problem.procedure_rules.allows(state, action)
            outcome = observe(state, action)
            step, state = chart.children[step, outcome], problem.after(state, action, outcome)
        assert str(problem.verdict(state)) == "restored"


@pytest.mark.parametrize("key", ["miss", "false_alarm"])
def test_a_test_that_is_always_wrong_is_refused_by_name(key):
    sound = {"q": 0.1, "cost": 1, "part_cost": 5}
    with pytest.raises(InputError, match=f"the test card has {key} = 1"):
        plan(in_series({"card": sound | {key: 1}, "port": sound}))
    with pytest.raises(InputError, match=f"the test loop has {key} = 1"):
        loop = {"loop": {"checks": "card", "cost": 1, key: 1}}
        plan(in_series({"card": sound, "port": sound}, tests=loop))


def test_a_free_test_that_may_miss_is_not_repeated_for_ever():
    problem = in_series({"lamp": MISSES | {"cost": 0}, "a": MISSES, "b": MISSES}).posed()
    rule, state = suspect(problem), problem.start
    for _ in range(problem.model.most_readings + 1):
        action = rule(state)
        state = problem.after(state, action, "closed") if problem.names[action] == "lamp" else state
    assert problem.names[action] != "lamp"

"""No action that the searches leave out could have made a cheaper plan.

The brute force may take any action. `SEEDS=20000 pytest` makes a longer sweep.
"""

import os

import pytest

from oracles import any_action
from oracles.incidents import Incident, as_written
from oracles.tangled_incidents import CIRCUITS, at_an_alarm, tangled
from switchdiag import build_scenario, plan
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.generic.graph import StateGraph
from switchdiag.strategies.generic.optimal import Bounds
from switchdiag.strategies.objectives.tabled import Tabled
from switchdiag.strategies.restore.search.ao_star import AOStar
from switchdiag.strategies.restore.search.expansion import grow
from switchdiag.strategies.restore.search.inputs import SearchInputs
from switchdiag.strategies.restore.search.tuning import RestoreSearchTuning

SEEDS = int(os.environ.get("SEEDS", 2000))
ROUNDING = 1e-8


@pytest.fixture(autouse=True, scope="module")
def _compiled():
    grow.sized(1e9)


def case_of(network, switches, **more):
    """Each switch is (q, the cost of its test, the cost of its part), and perhaps other keys."""
    rows = {
        name: {"q": q, "cost": cost, "part_cost": part, **dict(*others)}
        for name, (q, cost, part, *others) in switches.items()
    }
    return {"network": network, "switches": rows, "tests": {}, "repairs": {}} | more


RESTART = case_of(
    ("AND", "line", ("OR", "card_a", "card_b"), "mux"),
    {
        "line": (0.05, 100, 200),
        "card_a": (0.3, 1, 200),
        "card_b": (0.5, 1, 20),
        "mux": (0.1, 20, 200),
    },
    repairs={"restart": {"mends": ["card_a", "mux"], "cost": 20, "success": 0.7}},
)


def test_the_two_brute_forces_agree():
    for seed in range(3):
        _, incident = tangled(seed, circuits=CIRCUITS[:10])
        assert any_action.optimum(incident) == pytest.approx(incident.optimum())


def test_what_is_proven_is_the_optimum_and_no_bound_passes_it():
    wrong = []
    for seed in range(SEEDS):
        problem, incident = tangled(seed)
        optimum, found = any_action.optimum(incident), plan(problem, "optimal")
        claims = found.expected_cost, found.lower_bound
        is_optimum = claims == pytest.approx((optimum, optimum), rel=ROUNDING)
        is_bounded = problem.cost_floor() <= optimum * (1 + ROUNDING)
        if not (found.proven_optimal and is_optimum and is_bounded):
            wrong.append(seed)
    assert wrong == []


def test_the_useful_actions_reach_the_optimum_from_the_essence_of_each_state():
    """These are all that `exhaustive`, the other objectives and flowcharts have to go by."""
    wrong = []
    for seed in range(SEEDS // 25):
        problem, incident = tangled(seed, circuits=CIRCUITS[:10])
        meter = Budget().start(60)
        bounds = Bounds(StateGraph(Tabled(problem, meter), meter))
        assert bounds.close()
        if bounds.proven[0] != pytest.approx(any_action.optimum(incident), rel=ROUNDING):
            wrong.append(seed)
    assert wrong == []


def test_with_erring_tests_no_bound_passes_the_cost_of_a_short_plan():
    for seed in range(SEEDS // 100):
        problem, incident = tangled(seed, circuits=CIRCUITS[:10], errors=True)
        found = plan(problem, "optimal", Budget(0.02))
        assert found.lower_bound <= incident.optimum(repeats=1) * (1 + ROUNDING), seed


@pytest.mark.parametrize("strategy", ["auto", "exhaustive", "auto:deadline"])
def test_a_switch_that_no_longer_matters_shows_whether_a_restart_worked(strategy):
    problem = build_scenario(as_written(RESTART)).posed().with_agreement(deadline=1)
    found = plan(problem, strategy)
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(86.8382, abs=5e-5)


def test_a_switch_that_never_matters_shows_it_too():
    rows = {"s0": (0.5, 1, 1, {"site": "far"}), "s1": (1e-12, 1, 1, {"site": "far"})}
    case = case_of(
        ("AND", "s1", ("OR", "s0", "s2", ("AND", "s2", "s3"))),
        rows | {"s2": (0.5, 1, 10), "s3": (0.5, 1, 1)},
        repairs={"r1": {"mends": ["s3", "s0"], "cost": 1, "success": 0.8}},
        sites={"base": "home", "routes": [{"between": ["home", "far"], "cost": 1000}]},
    )
    scenario = build_scenario(as_written(case))
    assert not any("never tested" in note for note in scenario.notes)
    found = plan(at_an_alarm(scenario, dict.fromkeys(case["switches"], 1)))
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(604.940, abs=5e-4)


def test_no_proof_is_claimed_for_a_plan_that_is_the_best_only_at_its_own_alarms():
    clock = {"mtbf": 1000, "mttr": 1, "cost": 1}
    far = clock | {"part_cost": 1, "site": "far"}
    scenario = build_scenario(
        network="(AND feed (OR left right))",
        switches={"feed": far, "left": far, "right": clock | {"part_cost": 10}},
        repairs={"reset": {"mends": ["left"], "cost": 1, "success": 0.8}},
        sites={"base": "home", "routes": [{"between": ["home", "far"], "cost": 1000}]},
        simulation={"job": "restore"},
    )
    found, at_first_odds = plan(scenario), plan(scenario.posed())
    assert found.lower_bound <= at_first_odds.expected_cost < found.expected_cost
    assert not found.proven_optimal


def test_a_shared_supply_may_be_replaced_once_its_erring_test_reads_open():
    supply = 0.3, 10, 5, {"false_alarm": 0.3, "swap": False}
    case = case_of(
        ("AND", ("OR", "supply", "a"), ("OR", ("AND", "supply", "b"), "c")),
        {"supply": supply, "a": (0.3, 90, 200), "b": (0.3, 90, 200), "c": (0.3, 90, 200)},
        tests={"loop": {"checks": ("OR", "supply", "a"), "cost": 90}},
    )
    problem = build_scenario(as_written(case)).posed()
    assert len(SearchInputs(problem, Budget().start(1)).terms) == 2  # the supply is a hub
    found = plan(problem, "optimal", Budget(0.1))
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(Incident(case).optimum(repeats=1))


def test_the_bound_holds_where_a_witness_lies_in_a_stage_that_is_left_out():
    case = case_of(
        ("AND", "line", "mux", ("OR", "a", "b")),
        {"line": (0.1, 500, 200), "mux": (0.2, 500, 200), "a": (0.9, 1, 200), "b": (1e-4, 1, 200)},
        repairs={"restart": {"mends": ["a", "mux"], "cost": 1, "success": 0.5}},
    )
    problem = build_scenario(as_written(case)).posed()
    meter = Budget().start(1)
    inputs = SearchInputs(problem, meter, tuning=RestoreSearchTuning(max_stage_width=1))
    search = AOStar(inputs, meter)
    search.run(meter, 0)
    assert 0 < inputs.coverage * search.value <= any_action.optimum(Incident(case))

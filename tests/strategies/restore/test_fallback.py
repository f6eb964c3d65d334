from random import Random

import numpy as np
import pytest

from oracles import incidents
from oracles.plants import plant
from switchdiag import build_scenario, plan
from switchdiag.strategies.procedures.audit import audit
from switchdiag.strategies.restore.checklist import short_checklist
from switchdiag.strategies.restore.fallback import Fallback, fallback_chart, first_plan, flowchart
from switchdiag.strategies.restore.search.incumbent import RestoreIncumbent
from switchdiag.strategies.restore.search.tuning import DEFAULT_TUNING
from switchdiag.strategies.scoring import score


def series_case(seed):
    """Five stages, with cheap tests of random sets of them, which need not nest."""
    rng = Random(seed)
    case = incidents.random_case(rng, 6, ["swaps", "setups", "sites"])
    stages = ["s0", "s1", ("OR", "s2", "s3"), "s4", "s5"]
    case["network"] = ("AND", *stages)
    for number in range(4):
        checks = ("AND", *rng.sample(stages, rng.randint(2, 3)))
        case["tests"][f"t{number}"] = {"checks": checks, "cost": 0.5}
    return case


def cost_by_brute_force(case, problem, diagram):
    names = [problem.names[test] for test in diagram.tests]
    return incidents.Incident(case).cost_of_flowchart(names, diagram.children.tolist())


def test_a_bisection_restores_any_set_of_faults_at_the_stated_cost():
    bisected = 0
    for seed in range(40):
        case = series_case(seed)
        problem = build_scenario(incidents.as_written(case)).posed()
        found = score(problem, first_plan(problem), "first")
        bisected += found.diagram.tests.max() >= 2 * problem.model.size
        assert found.expected_cost == pytest.approx(
            cost_by_brute_force(case, problem, found.diagram)
        )
    assert bisected > 20


@pytest.mark.parametrize("steps", [1, 3, 8])
def test_a_plan_that_is_cut_off_anywhere_enters_the_fallback_safely(steps):
    for seed in range(12):
        case = series_case(seed)
        problem = build_scenario(incidents.as_written(case)).posed()
        chart = flowchart(problem, plan(problem, "half-split").policy, steps)
        assert cost_by_brute_force(case, problem, chart) > 0  # it fails in any world left open


def test_a_short_checklist_swaps_until_it_fits():
    case = series_case(0)
    for row in case["switches"].values():
        row |= {"swap": True, "part_cost": 500, "cost": 1, "testable": True}
    problem = build_scenario(incidents.as_written(case)).posed()
    charts = [short_checklist(problem, most) for most in (5, 7, 9)]
    assert [len(chart) for chart in charts] == [5, 7, 9]
    costs = [cost_by_brute_force(case, problem, chart) for chart in charts]
    assert costs == sorted(costs, reverse=True)


@pytest.mark.parametrize("errors", [{}, {"miss": 0.05, "false_alarm": 0.05}])
def test_on_a_long_line_the_first_plan_beats_going_down_the_list(errors):
    problem = build_scenario(plant(8, 1, **errors)).posed()
    first = first_plan(problem)
    audit(problem, first.diagram)
    assert (
        score(problem, first, "first").expected_cost < 0.7 * plan(problem, "listed").expected_cost
    )


def test_the_listed_order_makes_no_section_test_however_soon_it_is_cut_off():
    problem = build_scenario(plant(4, 2)).posed()
    listed = plan(problem, "listed").policy
    assert listed.lay_out(problem, listed.policy, 2, None).tests.max() < 2 * problem.model.size


def halved_line(size, **errors):
    """A line with a test of the first half of each half, down to pairs. Long tests cost more."""
    names = [f"s{at}" for at in range(size)]
    tests, spans = {}, [(0, size)]
    for first, end in spans:
        if end - first >= 4:
            middle = (first + end) // 2
            checks = f"(AND {' '.join(names[first:middle])})"
            tests[f"t{first}_{middle}"] = {"checks": checks, "cost": (end - first) / 8, **errors}
            spans += [(first, middle), (middle, end)]
    switches = {name: {"p": 0.999, "cost": 1} for name in names}
    data = {"network": f"(AND {' '.join(names)})", "switches": switches, "tests": tests}
    return build_scenario(data | {"simulation": {"job": "restore"}}).posed()


def test_the_ceiling_of_a_proof_holds_where_every_switch_is_open():
    problem = halved_line(128)
    chart = fallback_chart(problem)
    world = problem.model.worlds(np.zeros((1, 128), np.uint8), np.random.default_rng(0))[0]
    observe = problem.model.observer(world)
    step = spent = 0
    while step >= 0:
        action = int(chart.tests[step])
        spent += problem.costs[action]
        step = chart.children[step, observe(action)]
    assert 2 * problem.costs.sum() < spent  # so it takes more than any one pass
    assert spent <= RestoreIncumbent(problem, DEFAULT_TUNING).fallback_ceiling


def test_false_alarms_in_the_bisection_add_passes():
    # The longest way through 8 switches reads all three section tests closed, the cheap ones first.
    assert Fallback(halved_line(8)).most_passes == 8
    assert Fallback(halved_line(8, false_alarm=0.1)).most_passes == pytest.approx(8 / 0.9**3)
    assert Fallback(halved_line(8), bisects=False).most_passes == 1

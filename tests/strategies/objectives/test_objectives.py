import json
from itertools import product
from math import inf
from random import Random

import pytest

from oracles import agreements, circuits, general, incidents
from oracles.fuse_box import FuseBox
from switchdiag import (
    Budget,
    InputError,
    build_scenario,
    compare,
    load,
    load_plan,
    parse,
    plan,
    save_plan,
)
from switchdiag.networks.action import Action
from switchdiag.networks.matrix import DMatrix
from switchdiag.networks.units import Units
from switchdiag.strategies import path_sums

NO_ERRORS = [feature for feature in incidents.FEATURES if feature != "errors"]


def incident(case, **simulation):
    """Costs are minutes, so each action takes as long as it costs."""
    written = incidents.as_written(case) | {"cost_unit": "min", "time_unit": "min"}
    for row in written["switches"].values():
        row["mttr"] = row.get("part_cost", 0)
    for row in *case.get("setups", {}).values(), *case.get("sites", {}).get("routes", ()):
        row["duration"] = row["cost"]
    return build_scenario(written | {"simulation": {"job": "restore", **simulation}})


def restore_game(rng):
    case = incidents.random_case(rng, rng.choice([3, 4]), rng.sample(NO_ERRORS, 4))
    terms = {"deadline": rng.randint(15, 70), "penalty": rng.choice([0, 40])}
    return incident(case, **terms).posed(), agreements.restoring(case)


def timed(rng, problem, worlds):
    durations = [rng.randint(1, 9) for _ in problem.names]
    said = zip(problem.names, problem.costs.tolist(), durations, strict=True)
    actions = [Action(name, cost=cost, duration=time) for name, cost, time in said]
    problem = problem.described(actions, Units()).with_agreement(deadline=rng.randint(8, 18))
    return problem, agreements.telling_apart(worlds, problem.costs.tolist(), durations)


def circuit_game(rng):
    circuit, p, _ = rng.choice([circuits.random_case, general.random_general_case])(rng, 5)
    costs = {name: rng.randint(1, 9) for name in p}
    network = parse(circuits.polish(circuit), p=p, costs=costs)
    worlds = [
        (
            float(circuits.chance(world, p)),
            tuple(world[name] for name in network.names),
            circuits.is_closed(circuit, world),
        )
        for world in circuits.worlds(list(p))
    ]
    return timed(rng, network, worlds)


def matrix_game(rng):
    rows = rng.sample(list(product((0, 1), repeat=6)), 8)
    priors = [rng.randint(1, 20) ** 2 for _ in rows]
    names = [f"f{at}" for at in range(8)], [f"t{at}" for at in range(6)]
    matrix = DMatrix(*names, rows, priors, [rng.randint(1, 9) for _ in range(6)])
    return timed(rng, matrix, list(zip(priors, rows, rows, strict=True)))


def figures(found, objective):
    first = {"worst": found.worst_cost, "deadline": 1 - found.within_deadline}.get(objective)
    return found.expected_cost if first is None else (first, found.expected_cost)


@pytest.mark.parametrize("make", [restore_game, circuit_game, matrix_game])
@pytest.mark.parametrize("seed", [0, 1, 2, 3, 5, 6])
def test_each_objective_is_proven_at_the_brute_force_optimum(make, seed, tmp_path):
    problem, game = make(Random(seed))
    if problem.verdict(problem.start):
        return
    for objective, best in agreements.least(
        *game, problem.agreement.deadline, problem.agreement.penalty
    ).items():
        found = plan(problem, objective=objective)
        save_plan(found, tmp_path / "plan.json")
        for each in found, load_plan(tmp_path / "plan.json"):
            assert (each.proven_optimal, each.objective) == (True, objective)
            assert figures(each, objective) == pytest.approx(best, abs=1e-10)

        hurried = plan(problem, "auto", Budget(effort=0.004 * seed), objective=objective)
        assert figures(hurried, objective) == pytest.approx(best) or not hurried.proven_optimal
        if objective != "mean":
            assert hurried.policy.objective_bound <= best[0] + 1e-9


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_deadline_is_exact_with_loops_and_erring_tests(seed):
    case = incidents.random_case(Random(seed), 3, ["errors", "sections", "setups", "sites"])
    found = plan(incident(case, deadline=70, travel=10), "suspect")
    names = [found.problem.names[test] for test in found.diagram.tests]
    costs = agreements.endings(case, names, found.diagram.children.tolist())
    assert found.service.miss.ci95 is None
    assert found.within_deadline == pytest.approx(sum(costs[c] for c in costs if c <= 60))
    assert found.mean_time == pytest.approx(10 + found.expected_cost)
    assert found.worst_cost == (inf if found.diagram.has_loops else max(costs))


def test_a_test_that_may_tell_nothing_has_no_worst_case_and_is_then_avoided():
    assert plan(FuseBox()).worst_cost == inf
    wary = plan(FuseBox(), objective="worst")
    assert (wary.worst_cost, wary.expected_cost, wary.proven_optimal) == (10, 9, True)


def test_a_sampled_chance_holds_the_exact_one(monkeypatch):
    problem = load("village-link").posed().with_agreement(deadline=2)
    exact = plan(problem, "suspect").within_deadline
    monkeypatch.setattr(path_sums, "MOST_ARRIVALS", 5)
    low, high = plan(problem, "suspect").service.within_deadline.ci95
    assert low < exact < high < low + 0.02


def test_the_worst_case_of_a_large_series_parallel_network_is_every_test():
    pairs = " ".join(f"(OR a{at} b{at})" for at in range(30))
    found = plan(parse(f"(AND {pairs})", p=0.9, costs=2), objective="worst")
    assert found.worst_cost == found.policy.objective_bound == 120


def test_a_problem_too_large_to_prove_gets_better_plans_and_no_claim():
    problem = load("village-link").posed().with_agreement(deadline=1.5)
    usual = plan(problem, "suspect")
    quick = plan(problem, "auto", Budget(effort=2), objective="deadline")
    wary = plan(problem, "auto", Budget(effort=2), objective="worst")
    assert quick.within_deadline > usual.within_deadline
    assert wary.policy.objective_bound <= wary.worst_cost < usual.worst_cost
    assert not quick.proven_optimal
    assert "not proven" in str(quick)


def test_compare_realises_the_penalty_and_the_chance():
    case = incidents.random_case(Random(3), 4, NO_ERRORS)
    scenario = incident(case, deadline=14, penalty=100, travel=5, call_out=20)
    for result in compare(scenario, ["auto", "auto:deadline", "listed"], checks=30_000):
        assert result.plan.expected_penalty > 0
        assert result.mean_cost.value == pytest.approx(result.plan.expected_cost, rel=0.03)
        chance = result.upkeep.within_deadline.value
        assert chance == pytest.approx(result.plan.within_deadline, abs=0.01)


@pytest.mark.parametrize(
    ("strategy", "objective", "mend"),
    [
        ("auto", "deadline", "add one"),
        ("merit", "worst", "use auto"),
        ("auto", "max", "write mean"),
    ],
)
def test_an_objective_that_cannot_be_sought_is_refused(strategy, objective, mend):
    with pytest.raises(InputError, match=mend):
        plan("banks", strategy, objective=objective)


def test_the_command_gives_the_figures_and_a_card(switchdiag, tmp_path):
    card = tmp_path / "card.csv"
    ran = switchdiag("plan", "line-card", "--objective", "worst", "--json", "--output", str(card))
    wary = json.loads(ran.out)
    assert (wary["objective"], wary["within_deadline"]) == ("worst", None)
    assert wary["worst_cost"] == plan("line-card", card).worst_cost < plan("line-card").worst_cost

"""The restore job agrees with a brute force over worlds, for every mix of its features."""

from itertools import combinations
from random import Random

import numpy as np
import pytest

from oracles.incidents import FEATURES, Incident
from oracles.posed_incidents import posed
from switchdiag import parse
from switchdiag.scenarios import build_scenario
from switchdiag.strategies import plan
from switchdiag.strategies.jobs.outage.posing import restore_job
from switchdiag.strategies.knowledge import Alarm
from switchdiag.strategies.restore.fallback import flowchart
from switchdiag.strategies.restore.suspect import suspect

MIXES = [(), *combinations(FEATURES, 2), FEATURES, FEATURES]


@pytest.mark.parametrize(("seed", "features"), list(enumerate(MIXES)))
def test_odds_and_prices_are_exact_after_any_actions_in_any_order(seed, features):
    problem, incident = posed(seed, features, 5)
    rng = Random(seed)
    for _ in range(4):
        state, belief, place = problem.start, incident.belief(), incident.start_place
        for name in rng.choices(list(incident.actions), k=8):
            test, total = problem.test_named(name), sum(belief.values())
            opened = [
                sum(weight for (faults, _), weight in belief.items() if switch in faults) / total
                for switch in problem.model.plain.names
            ]
            assert problem.suspicion(state).is_open == pytest.approx(opened, rel=1e-9, abs=0)
            likely = frozenset(problem.model.likely_faults(state.known))
            assert likely in {faults for faults, _ in belief}
            ways = incident.branches(belief, name)
            chances = [sum(way.values()) / total for way in ways]
            assert problem.chances(state, test) == pytest.approx(chances, rel=1e-9, abs=0)
            price, place = incident.take(place, name)
            assert problem.price(state, test) == pytest.approx(price)
            following = [problem.after(state, test, outcome) for outcome in (0, 1)]
            assert [after is not None for after in following] == [bool(way) for way in ways]
            outcome = rng.choice([outcome for outcome in (0, 1) if ways[outcome]])
            state, belief = following[outcome], ways[outcome]
            if problem.verdict(state):
                break


@pytest.mark.parametrize(("seed", "features"), list(enumerate(MIXES)))
def test_the_useful_actions_hold_the_optimum_and_the_floor_is_below_it(seed, features):
    size = 3 if features is FEATURES else 4  # or the brute force takes long
    problem, incident = posed(seed, [each for each in features if each != "errors"], size)
    costs = {}

    def least(state):
        if state is None or problem.verdict(state):
            return 0
        state = problem.canonical_state(state)
        if state not in costs:
            costs[state] = min(
                problem.price(state, test)
                + sum(
                    chance * least(problem.after(state, test, outcome))
                    for outcome, chance in enumerate(problem.chances(state, test))
                )
                for test in problem.useful_tests(state)
            )
            assert problem.floor(state) <= costs[state] * (1 + 1e-9)
        return costs[state]

    assert least(problem.start) == pytest.approx(incident.optimum(), rel=1e-9)


@pytest.mark.parametrize(("seed", "features"), list(enumerate(MIXES)))
def test_every_flowchart_restores_every_world_at_the_cost_that_walks_realise(seed, features):
    problem, incident = posed(seed, features)
    worlds = problem.draw(np.random.default_rng(seed), 2000)
    rule = ["suspect", "listed", "cheapest", "half-split"][seed // 2 % 4]
    found = plan(problem, rule)
    for chart in found.diagram, flowchart(problem, suspect(problem), 2):
        names = [problem.names[test] for test in chart.tests]
        cost = incident.cost_of_flowchart(names, chart.children.tolist())
        spent = problem.sampler.walk(chart.tests, chart.children, worlds).spent(problem.costs)
        assert spent.mean() == pytest.approx(cost, abs=5 * spent.std() / 2000**0.5 + cost / 100)
        if chart is found.diagram and found.exact:
            assert found.expected_cost == pytest.approx(cost, rel=1e-9)


def test_an_alarm_on_a_large_vote_leaves_exactly_two_switches_open():
    names = [f"v{number}" for number in range(30)]
    rates = np.linspace(1, 5, 30)
    network = parse(f"(ATLEAST 29 {' '.join(names)})", q=rates / 100, costs=1)
    problem = restore_job(network, alarm=Alarm(network.p, network.q, rates))
    assert problem.suspicion(problem.start).is_open.sum() == pytest.approx(2)


def test_the_odds_on_a_mesh_are_those_of_its_formula():
    edges = [("s", "x", "a"), ("s", "y", "b"), ("x", "y", "c"), ("x", "t", "d"), ("y", "t", "e")]
    rows = {name: {"q": at / 10, "cost": 1} for at, name in enumerate("abcde", 1)}
    mesh = build_scenario(edges=edges, terminals=["s", "t"], switches=rows).problem
    paths = "OR", *(("AND", *path) for path in ("ad", "be", "ace", "bcd"))
    rates = dict(zip(mesh.names, range(1, 6), strict=True))
    incident = Incident({"network": paths, "switches": rows, "tests": {}, "repairs": {}}, rates)
    problem = restore_job(mesh, alarm=Alarm(mesh.p, mesh.q, np.arange(1.0, 6)))
    belief = incident.belief().items()
    wanted = [sum(weight for (faults, _), weight in belief if name in faults) for name in rates]
    assert problem.suspicion(problem.start).is_open == pytest.approx(wanted)


def test_the_fast_rule_is_near_the_optimum():
    cases = (posed(seed, ("sections", "swaps", "votes")) for seed in range(12))
    ratios = [plan(one, "suspect").expected_cost / brute.optimum() for one, brute in cases]
    assert 1 - 1e-9 < min(ratios) <= max(ratios) < 1.1
    assert np.mean(ratios) < 1.01

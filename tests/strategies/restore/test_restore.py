import random
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from oracles.alarms import alarms, least_cost, works
from oracles.circuits import polish, random_case
from switchdiag.networks import LimitError, UnfitError, parse
from switchdiag.strategies import plan
from switchdiag.strategies.restore import RESTORED, Alarm, RestoreProblem

BRIDGE = (
    "OR",
    ("AND", "a", "b"),
    ("AND", "c", "d"),
    ("AND", "a", "e", "d"),
    ("AND", "c", "e", "b"),
)
VOTING = ("AND", "a", ("ATLEAST", 2, "b", "c", "d"), ("OR", "e", "b"))


class Case:
    def __init__(self, seed, circuit=None):
        rng = random.Random(seed)
        if circuit is None:
            self.circuit, self.p, self.costs = random_case(rng, rng.randint(1, 6))
        else:
            self.circuit, self.p = circuit, {n: Fraction(rng.randint(1, 99), 100) for n in "abcde"}
            self.costs = {name: rng.randint(1, 20) for name in self.p}
        self.rates = {name: rng.randint(1, 9) for name in self.p}
        self.repairs = {name: rng.randint(0, 15) * (seed % 2) for name in self.p}
        self.ways = alarms(self.circuit, self.p, self.rates)
        network = parse(polish(self.circuit), p=0.5, costs=self.costs)
        self.names = network.names
        p, rates, repairs = (
            np.array([float(figures[name]) for name in self.names])
            for figures in (self.p, self.rates, self.repairs)
        )
        self.problem = RestoreProblem(network, Alarm(p, 1 - p, rates), repairs)

    def steps(self, policy, faults):
        """Each state and step of one incident, with outcomes from the oracle's truth table."""
        problem, size, faults = self.problem, len(self.names), set(faults)
        state = problem.start
        while state != RESTORED:
            step = policy(state)
            yield state, step
            name = self.names[step % size]
            if step >= size:
                faults.remove(name)  # only a switch that is really open is replaced
            outcome = (
                works(self.circuit, self.names, faults) if step >= size else name not in faults
            )
            state = problem.after(state, step, int(outcome))
        assert works(self.circuit, self.names, faults)


CASES = [(seed, None) for seed in range(60)] + [(s, c) for s in range(4) for c in (BRIDGE, VOTING)]


def series(rates, costs):
    network = parse(f"(AND {' '.join(f's{n}' for n in range(len(rates)))})", p=0.5, costs=costs)
    return RestoreProblem(network, Alarm.after(np.zeros(len(rates)), np.array(rates, float)))


@pytest.mark.parametrize("strategy", ["optimal", "suspect", "auto"])
def test_three_in_series_cost_27_sevenths_by_testing_the_second_then_the_third(strategy):
    found = plan(series([4, 2, 1], [5, 1, 4]), strategy)
    assert found.expected_cost == pytest.approx(27 / 7)
    tests = [found.problem.names[test] for test in found.diagram.tests if test < 3]
    assert tests == ["s1", "s2"]


@pytest.mark.parametrize(("seed", "circuit"), CASES)
def test_optimal_equals_enumeration(seed, circuit):
    case = Case(seed, circuit)
    least = least_cost(case.circuit, case.p, case.rates, case.costs, case.repairs)
    assert plan(case.problem, "optimal").expected_cost == pytest.approx(float(least), abs=1e-9)
    assert case.problem.cost_floor() <= least + 1e-9


@pytest.mark.parametrize(("seed", "circuit"), CASES[30:])
@pytest.mark.parametrize("strategy", ["suspect", "listed", "cheapest"])
def test_a_rule_restores_every_alarm_at_the_cost_that_it_claims(seed, circuit, strategy):
    case = Case(seed, circuit)
    found = plan(case.problem, strategy)
    cost = sum(
        float(weight) * case.problem.costs[step]
        for faults, _, weight in case.ways
        for _, step in case.steps(found.policy, faults)
    )
    assert found.expected_cost == pytest.approx(cost, abs=1e-9)


@pytest.mark.parametrize(("seed", "circuit"), CASES[40:])
def test_the_odds_in_every_state_equal_enumeration(seed, circuit):
    case = Case(seed, circuit)
    policy, reaching = plan(case.problem, "listed").policy, {}
    for way in case.ways:
        for state, _ in case.steps(policy, way[0]):
            if state.found is None:
                reaching.setdefault(state, []).append(way)
    for state, ways in reaching.items():
        mass = sum(weight for *_, weight in ways)
        replaced = {name for at, name in enumerate(case.names) if state.replaced >> at & 1}
        for at in case.problem.network.useful_tests(state.rest):
            name = case.names[at]
            expected = [
                sum(w for faults, _, w in ways if name in faults),
                sum(w for f, _, w in ways if works(case.circuit, case.p, f - replaced - {name})),
                sum(w for _, last, w in ways if last == name),
            ]
            found = [chances[at] for chances in case.problem.suspicion(state)]
            assert found == pytest.approx([float(each / mass) for each in expected], abs=1e-12)


def test_suspect_is_optimal_in_series_and_close_elsewhere():
    rng = random.Random(1)
    for _ in range(40):
        rates, costs = ([rng.randint(low, 9) for _ in range(5)] for low in (1, 0))
        p = dict.fromkeys(range(5), Fraction(1))
        circuit, named = ("AND", *"abcde"), lambda values: dict(zip("abcde", values, strict=True))
        least = least_cost(circuit, named(p.values()), named(rates), named(costs), named([0] * 5))
        assert plan(series(rates, costs), "suspect").expected_cost == pytest.approx(float(least))
    problems = [Case(seed).problem for seed in range(60)]
    best, fast = (
        sum(plan(p, name).expected_cost for p in problems) for name in ("auto", "suspect")
    )
    assert best <= fast < 1.03 * best


def test_a_longer_unseen_time_moves_suspicion():
    network = parse("(OR (AND a b) c)", p=0.5, costs=1)
    for hazards, first in ([2, 0.01, 1], "a"), ([0.01, 2, 1], "b"):
        problem = RestoreProblem(network, Alarm.after(np.array(hazards), np.ones(3)), [0, 0, 9])
        is_open = problem.suspicion(problem.start).is_open
        assert network.names[is_open[:2].argmax()] == first
        assert is_open[2] == pytest.approx(1)


@pytest.mark.parametrize(("seed", "circuit"), [(7, None), (1, VOTING)])
def test_drawn_alarms_follow_the_odds_and_can_be_walked(seed, circuit):
    case = Case(seed, circuit)
    worlds = case.problem.draw(np.random.default_rng(0), 1000)
    for at, name in enumerate(case.names):
        chance = float(sum(weight for faults, _, weight in case.ways if name in faults))
        assert 1 - worlds[:, at].mean() == pytest.approx(chance, abs=0.06)
    found = plan(case.problem, "listed")
    costs = found.walk(worlds).total(case.problem.costs)
    assert costs.mean() == pytest.approx(found.expected_cost, abs=4 * costs.std() / 30 + 1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_whole_sets_of_faults_are_drawn_as_often_as_enumeration_says(seed):
    case, count, chances = Case(seed), 20_000, Counter()
    for faults, _, weight in case.ways:
        chances[tuple(int(name not in faults) for name in case.names)] += float(weight)
    worlds = case.problem.draw(np.random.default_rng(seed), count)[:, : len(case.names)]
    drawn = Counter(map(tuple, worlds.tolist()))
    assert drawn.keys() <= chances.keys()
    for world, chance in chances.items():
        assert abs(drawn[world] - count * chance) <= 4.5 * (count * chance) ** 0.5 + 2


def test_a_circuit_that_a_repair_could_open_is_refused():
    network = parse("(AND a (NOT b))", p=0.5, costs=1)
    with pytest.raises(UnfitError, match="NOT"):
        RestoreProblem(network, Alarm.after(np.ones(2), np.ones(2)))


def test_optimal_names_its_limit_where_auto_falls_back():
    pairs = " ".join(f"(OR a{n} b{n})" for n in range(8))
    problem = RestoreProblem(
        parse(f"(AND {pairs})", p=0.5, costs=1), Alarm.after(np.ones(16), np.ones(16))
    )
    with pytest.raises(LimitError, match="use auto or suspect"):
        plan(problem, "optimal")
    assert plan(problem, "auto").expected_cost == pytest.approx((1 + 2 + 3 + 4 + 5 + 6 + 7 + 7) / 8)

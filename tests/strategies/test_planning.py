from fractions import Fraction

import numpy as np
import pytest

from switchdiag.networks import InputError, LimitError, UnfitError, parse
from switchdiag.scenarios import load, random_network
from switchdiag.strategies import Budget, expected_cost, plan, scoring, unfold
from switchdiag.strategies.core.evaluate import costs_to_go


@pytest.mark.parametrize("strategy", ["auto", "optimal", "exhaustive"])
@pytest.mark.parametrize(("cost", "first", "least"), [(1.99, "s2", 4.995), (2.01, "s1", 5.0025)])
def test_the_failure_theorem(strategy, cost, first, least):
    found = plan(parse("(AND s1 (OR s2 s3))", p=0.5, costs=[4, 1, cost]), strategy)
    assert (found.first_test, found.proven_optimal) == (first, True)
    assert found.expected_cost == pytest.approx(least)


def test_the_memos_decision_tree_costs_what_its_formula_says_in_exact_fractions():
    network = load("banks").problem
    order = [network.test_named(name) for name in ("T3", "T1", "T2", "T4", "T5")]
    diagram = unfold(network, lambda state: next(t for t in order if network.is_useful(state, t)))
    p1, p2, p3, p4, _ = p = [Fraction(n, 11) for n in (2, 3, 5, 7, 9)]
    c1, c2, c3, c4, c5 = costs = [Fraction(n, 3) for n in (1, 4, 8, 16, 32)]
    chances = np.array([[1 - p[test], p[test]] for test in diagram.tests])
    tail = c4 + (1 - p4) * c5
    assert len(diagram) == 5  # the two copies of the last two tests are merged
    assert costs_to_go(diagram, np.array(costs), chances)[0] == (
        c3 + p3 * tail + (1 - p3) * (c1 + p1 * (c2 + p2 * tail))
    )


def test_a_diagram_is_scored_under_other_figures():
    diagram = plan(parse("(AND a b)", p=0.5, costs=1), "listed").diagram
    assert expected_cost(diagram, parse("(AND a b)", p=[0.25, 0.9], costs=[2, 8])) == 4
    assert (
        expected_cost(diagram, parse("(AND a b)", p=0.5, costs=1).with_costs({"b": 4, "a": 3})) == 5
    )


def test_a_diagram_meets_another_problem_by_name_or_is_refused():
    figures = {"p": {"a": 0.9, "b": 0.5, "c": 0.6}, "costs": {"a": 4, "b": 1, "c": 2}}
    found = plan(parse("(AND a (OR b c))", **figures))
    assert expected_cost(found.diagram, parse("(AND (OR b c) a)", **figures)) == pytest.approx(5.2)
    with pytest.raises(InputError, match="does not fit"):
        expected_cost(found.diagram, parse("(OR a (AND b c))", **figures))


def test_a_strategy_that_chooses_at_random_has_no_exact_cost():
    def dice(problem):
        return lambda state: rng.choice(problem.useful_tests(state))

    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="different answers in one state"):
        plan(parse("(AND a b)", p=0.5, costs=[1, 2]), dice)


def test_a_cost_is_sampled_and_marked_where_no_diagram_fits(monkeypatch):
    networks = [random_network("mixed", 25, seed) for seed in range(10)]
    exact = [plan(network, "merit").expected_cost for network in networks]
    monkeypatch.setattr(scoring, "DIAGRAM_WORK", 1)
    monkeypatch.setattr("switchdiag.strategies.core.sampling.MOST_INCIDENTS", 5000)
    sampled = [plan(network, "merit") for network in networks]
    assert not any(found.exact or found.diagram for found in sampled)
    assert sum(s.ci95[0] < cost < s.ci95[1] for s, cost in zip(sampled, exact, strict=True)) >= 8


def test_a_strategy_too_slow_to_cost_is_refused():
    with pytest.raises(LimitError, match="test-at-a-time:4 would take many minutes"):
        plan(random_network("mixed", 30_000, 0), "test-at-a-time:4")


@pytest.mark.parametrize("answer", [int, lambda test: f"T{test + 1}"])
def test_a_plain_function_is_a_strategy_and_may_answer_with_a_name(answer):
    def last(problem):
        return lambda state: answer(problem.useful_tests(state)[-1])

    found = plan(load("banks").problem, last)
    assert (found.strategy, found.first_test) == ("last", "T5")
    assert found.expected_cost == pytest.approx(5 + 0.4 * 4 + 0.96 * (1 + 0.6 * (3 + 0.9 * 2)))


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (lambda problem: lambda state: 0, "it chose 0; choose one of"),
        (lambda problem: lambda state: None, "it chose None"),
        (lambda problem: lambda state: "T9", "there is no test 'T9'"),
        (lambda problem: 3, "it must return a function"),
        (lambda problem: lambda state: 1 // 0, "ZeroDivisionError.*test_planning.py, line"),
        ("merrit", "did you mean 'merit'"),
        ("absent.py:rule", "absent.py: no such file"),
    ],
)
def test_a_faulty_strategy_gets_a_clear_error(strategy, message):
    with pytest.raises(InputError, match=message):
        plan(load("banks").problem, strategy)


def test_a_strategy_that_does_not_fit_names_those_that_do():
    with pytest.raises(UnfitError, match=r"needs a series-parallel network.*splitting"):
        plan(load("four-objects").problem, "berlekamp")


@pytest.mark.parametrize("budget", [Budget(effort=0), Budget(time_limit=0), Budget(memory=0)])
def test_auto_returns_a_whole_plan_on_no_budget(budget, unhurried):
    network = random_network("binary", 60, 0)
    found = plan(network, "auto", budget)
    assert found.lower_bound <= found.expected_cost <= plan(network, "berlekamp").expected_cost


def test_a_negative_limit_is_refused():
    with pytest.raises(InputError, match="time limit is -1"):
        Budget(time_limit=-1)

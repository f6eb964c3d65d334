import signal
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from oracles.matrices import cost_of, optimum, random_case, with_detection_chances
from switchdiag.networks.matrix import DMatrix
from switchdiag.scenarios import load
from switchdiag.scenarios.matrix_generators import garey_graham, random_matrix
from switchdiag.strategies import Budget, plan
from switchdiag.strategies.core.driver import drive
from switchdiag.strategies.isolation.optimal import optimal
from switchdiag.strategies.isolation.tuning import DEFAULT_TUNING, IsolationTuning
from switchdiag.strategies.scoring import score


def close(value):
    return pytest.approx(float(value), rel=1e-9, abs=1e-300)


def one_by_one(count, priors=None, costs=None):
    names = [str(number) for number in range(count)]
    return DMatrix(names, names, np.eye(count), priors, costs)


@pytest.fixture(scope="module")
def hard():
    matrix = random_matrix(45, 45, seed=3, density=0.12)
    return matrix, plan(matrix, "optimal"), plan(matrix, "splitting")


@pytest.mark.parametrize("seed", range(260))
def test_every_strategy_stands_where_brute_force_says(seed):
    case = (
        random_case(seed) if seed < 200 else with_detection_chances(random_case(seed, 6, 5), seed)
    )
    matrix, best = DMatrix(*case.arguments()), optimum(case)
    assert matrix.cost_floor() <= best * (1 + 1e-12)
    costs = {}
    for name in "optimal", "exhaustive", "rollout", "splitting", "cheapest":
        found = plan(matrix, name)
        costs[name] = cost_of(case, found.diagram)
        assert found.expected_cost == close(costs[name])
        assert found.lower_bound <= best * (1 + 1e-9)
        assert found.proven_optimal or name not in ("optimal", "exhaustive")
    assert costs["optimal"] == close(best) == costs["exhaustive"]
    assert costs["rollout"] <= costs["splitting"] * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    "features",
    [{}, {"outcomes": 3}, {"units": 7}, {"unknown": 0.08}, {"dearest": 1}, {"skew": 5}],
    ids=str,
)
def test_the_bounds_never_cut_off_the_optimum(seed, features):
    matrix = random_matrix(18, 13, seed, density=[0.15, 0.3, 0.5][seed % 3], **features)
    bounded, plain = plan(matrix, "optimal"), plan(matrix, "exhaustive")
    assert bounded.proven_optimal and plain.proven_optimal
    assert bounded.expected_cost == close(plain.expected_cost)


@pytest.mark.parametrize(("name", "cost"), [("four-objects", 1.9), ("six-objects", 8 / 3)])
def test_the_papers_optima(name, cost):
    found = plan(load(name).problem)
    assert found.proven_optimal and found.expected_cost == close(cost)


def test_the_optimum_of_p_2_4_is_below_k_b():
    assert plan(garey_graham(2, 4), "optimal").expected_cost == close(4.5)


def test_equally_likely_faults_tested_one_by_one_are_proven_despite_the_ties():
    found = plan(one_by_one(150), "optimal", Budget(effort=1))
    assert found.proven_optimal and found.expected_cost == close(149 * 152 / 300)


def test_faults_tested_one_by_one_follow_smiths_rule_but_for_the_last():
    rng = np.random.default_rng(1)
    priors, costs = rng.dirichlet(np.ones(70)), rng.uniform(1, 9, 70)
    order = np.argsort(costs / priors)

    def leaving_out(last):
        tested = order[order != last]
        return priors[tested] @ costs[tested].cumsum() + priors[last] * costs[tested].sum()

    found = plan(one_by_one(70, priors, costs), "optimal")
    assert found.proven_optimal and found.expected_cost == close(min(map(leaving_out, range(70))))


@pytest.mark.parametrize("strategy", ["optimal", "exhaustive", "rollout"])
@pytest.mark.parametrize(
    ("budget", "reason"),
    [
        (Budget(effort=0), "budget"),
        (Budget(effort=0.002), "budget"),
        (Budget(time_limit=0), "time limit"),
        (Budget(memory=0), "memory limit"),
    ],
)
def test_a_stopped_search_leaves_a_whole_plan_and_a_valid_bound(
    hard, strategy, budget, reason, unhurried
):
    matrix, best, greedy = hard
    found = plan(matrix, strategy, budget)
    assert (found.stopped_by, found.proven_optimal, found.exact) == (reason, False, True)
    assert 0 < found.lower_bound <= best.expected_cost <= found.expected_cost * (1 + 1e-12)
    assert found.expected_cost <= greedy.expected_cost * (1 + 1e-12)


@pytest.mark.parametrize("slices", [0, 2, 5])
def test_ctrl_c_leaves_a_whole_plan_and_a_valid_bound(hard, slices):
    matrix, best, greedy = hard
    countdown = iter(range(slices))

    def interrupt(progress):
        if next(countdown, None) is None:
            signal.raise_signal(signal.SIGINT)

    found = plan(matrix, "optimal", Budget(on_progress=interrupt))
    assert found.stopped_by == "interrupt"
    assert found.lower_bound <= best.expected_cost <= found.expected_cost <= greedy.expected_cost


def test_every_report_of_progress_brackets_the_optimum(hard):
    short_slices = DEFAULT_TUNING.slices._replace(longest=1e5)
    tuning = IsolationTuning(slices=short_slices, first_attempt_effort=0)
    matrix, best, _ = hard
    reports = []
    meter = Budget(effort=60, on_progress=reports.append).start(0)
    found = score(matrix, drive(partial(optimal, tuning=tuning), matrix, meter), "optimal")
    assert found.proven_optimal and found.expected_cost == close(best.expected_cost)
    bounds = [report.lower_bound for report in reports]
    assert len(set(bounds)) > 3 and all(a <= b for a, b in pairwise(bounds))
    assert bounds[-1] <= best.expected_cost * (1 + 1e-9)
    assert min(r.best_cost for r in reports if r.best_cost) >= best.expected_cost * (1 - 1e-9)


def test_a_counted_budget_gives_the_same_plan_every_time(hard):
    first, second = (plan(hard[0], "optimal", Budget(effort=0.01)) for _ in range(2))
    assert first.diagram.tests.tolist() == second.diagram.tests.tolist()
    assert first.lower_bound == second.lower_bound


def test_on_a_sparse_matrix_rollout_has_a_far_better_bound_than_huffmans(hard):
    matrix, best, _ = hard
    assert matrix.cost_floor() < 0.6 * best.expected_cost
    assert plan(matrix, "rollout").lower_bound > 0.85 * best.expected_cost


def test_rollout_makes_the_test_that_is_cheapest_with_splitting_after_it():
    matrix = random_matrix(25, 12, seed=1, density=0.3)

    def with_splitting_after(test):
        branches = [matrix.after(matrix.start, test, outcome) for outcome in (0, 1)]
        rest = [plan(matrix.remainder(state), "splitting").expected_cost for state in branches]
        return matrix.costs[test] + np.dot(matrix.chances(matrix.start, test), rest)

    best = min(matrix.useful_tests(matrix.start), key=with_splitting_after)
    assert plan(matrix, "splitting").first_test != matrix.names[best]
    assert plan(matrix, "rollout").first_test == matrix.names[best]


def test_keys_of_several_words_hold_both_rows_and_tests():
    wide = random_matrix(70, 9, seed=2, unknown=0.03, outcomes=3, density=0.7)
    assert len(wide.row_faults) > 64
    bounded, plain = plan(wide, "optimal"), plan(wide, "exhaustive")
    assert bounded.proven_optimal and bounded.expected_cost == close(plain.expected_cost)
    assert bounded.policy.lower_bound == close(bounded.expected_cost)


@pytest.mark.parametrize("strategy", ["auto", "exhaustive", "rollout", "splitting:best", "huffman"])
def test_a_matrix_with_nothing_to_find_out_costs_nothing(strategy):
    twins = DMatrix(["a", "b"], ["t"], [[1], [1]])
    for matrix in twins, twins.remainder(twins.start):
        found = plan(matrix, strategy)
        assert (found.expected_cost, found.first_test, found.proven_optimal) == (0, None, True)

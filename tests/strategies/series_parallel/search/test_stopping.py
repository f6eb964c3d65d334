import signal
import tracemalloc

import numpy as np
import pytest

from switchdiag.scenarios.generators import random_network
from switchdiag.strategies.core.diagram import unfold
from switchdiag.strategies.core.evaluate import expected_cost
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.planning import plan
from switchdiag.strategies.registry import solve
from switchdiag.strategies.series_parallel.berlekamp import berlekamp
from switchdiag.strategies.series_parallel.optimal import best_found
from switchdiag.strategies.series_parallel.search.proof import Proof
from switchdiag.strategies.series_parallel.search.store import free_moves_and_curves

HARD = random_network("binary", 100, 0)


def interrupt_after(effort):
    def watch(progress):
        if progress.fraction > effort / 100:
            signal.raise_signal(signal.SIGINT)

    return Budget(effort=100, on_progress=watch)


@pytest.mark.parametrize("strategy", ["optimal", "exhaustive"])
@pytest.mark.parametrize(
    ("budget", "reason"),
    [
        (Budget(effort=0), "budget"),
        (Budget(effort=0.1), "budget"),
        (Budget(time_limit=0), "time limit"),
        (Budget(memory=0), "memory limit"),
        (Budget(memory=6 << 20), "memory limit"),
        (interrupt_after(0.1), "interrupt"),
    ],
)
def test_a_stopped_search_returns_a_whole_plan_no_worse_than_berlekamp(
    strategy, budget, reason, unhurried
):
    found = plan(HARD, strategy, budget)
    assert (found.stopped_by, found.proven_optimal) == (reason, False)
    assert len(found.diagram.states(HARD)) == len(found.diagram)
    assert 0 < found.lower_bound < found.expected_cost <= plan(HARD, "berlekamp").expected_cost


def test_every_stop_brackets_the_optimum():
    network = random_network("binary", 50, 1)
    least = plan(network, "optimal").expected_cost
    budgets = map(Budget, np.geomspace(1e-5, 0.1, 12))
    stopped = [plan(network, "optimal", budget, rivals=None) for budget in budgets]
    assert sum(not found.proven_optimal for found in stopped) > 5
    for found in stopped:
        assert found.lower_bound <= least * (1 + 1e-12) <= found.expected_cost * (1 + 2e-12)


def test_an_interrupt_keeps_what_was_found(unhurried):
    found = plan(HARD, "optimal", interrupt_after(0.4))
    assert found.expected_cost < 0.998 * plan(HARD, "berlekamp").expected_cost
    assert found.gap < 0.03


def test_progress_closes_in_from_both_sides():
    seen = []
    solve(HARD, "optimal", Budget(effort=0.16, on_progress=seen.append))
    fractions, costs, bounds = map(list, zip(*seen, strict=True))
    assert fractions == sorted(fractions)
    assert costs == sorted(costs, reverse=True)
    assert bounds == sorted(bounds)
    assert bounds[0] < bounds[-1] < costs[-1] < costs[0]


def test_the_same_effort_gives_the_same_plan():
    one, two = (plan(HARD, "optimal", Budget(effort=0.2)) for _ in range(2))
    assert one.lower_bound == two.lower_bound
    assert np.array_equal(one.diagram.tests, two.diagram.tests)


def test_the_tables_fill_most_of_the_memory_limit_and_no_more():
    solve(HARD, "optimal", Budget(effort=0.1))  # load the kernels
    limit = 6 << 20
    tracemalloc.start()
    search = Proof(HARD)
    stop = search.run(Budget(memory=limit).start(60))
    # Tables only grow. The traced peak is no guide: numpy 2.5 counts a table twice as it grows.
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert stop == "memory limit"
    assert 0.7 * limit < held < limit


def test_a_search_that_frees_its_moves_and_curves_still_proves_and_keeps_its_plan():
    network = random_network("binary", 50, 1)
    search = Proof(network)
    assert search.run(Budget().start(0.001)) == "budget"
    free_moves_and_curves(search._store)
    assert search.run(Budget().start(60)) is None
    free_moves_and_curves(search._store)
    cost = expected_cost(unfold(network, best_found(search, berlekamp(network))), network)
    assert cost == pytest.approx(plan(network, "optimal").expected_cost, rel=1e-11)


def test_a_network_too_deep_to_search_gets_its_bound_at_once():
    seen = []
    solution = solve(
        random_network("ladder", 20_000, 0), "optimal", Budget(on_progress=seen.append)
    )
    assert solution.stopped_by == "budget"
    assert seen[-1].fraction < 0.02
    assert solution.lower_bound > 0.95 * seen[-1].best_cost

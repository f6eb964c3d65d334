"""The contest keeps the cheaper of two plans, also where one's cost is sampled."""

import pytest

from switchdiag import load, plan
from switchdiag.networks.stopping import time_limit
from switchdiag.scenarios import random_network
from switchdiag.strategies.core import sampling
from switchdiag.strategies.search.contest import Contest
from switchdiag.strategies.search.screening import Difference


@pytest.fixture(params=[("exact", "sampled"), ("sampled", "exact")], ids="-then-".join)
def winner(request, monkeypatch):
    """Under a time limit, a plan with a sampled cost meets one that costs exactly 100.

    `excess` is what the sampled plan costs more on the paired sample, in standard errors.
    """
    some = plan(load("banks").problem, "listed")

    def contested(cost, half_width, size, excess):
        ci95 = cost - half_width, cost + half_width
        sampled = some.changed(strategy="sampled", expected_cost=cost, ci95=ci95, sample_size=size)
        costed = {"exact": some.changed(strategy="exact", expected_cost=100), "sampled": sampled}

        def paired(first, other, tuning):
            yield Difference(excess if other.strategy == "exact" else -excess, 1, cost)

        monkeypatch.setattr(
            "switchdiag.strategies.search.contest.score", lambda *given: costed[given[2]]
        )
        monkeypatch.setattr("switchdiag.strategies.search.screening._differences", paired)
        contest = Contest(some.problem, "mean")
        with time_limit(3600):
            for name in request.param:
                contest.enter(name, lambda: some.policy, screened=False)
        return contest.best.strategy

    return contested


@pytest.mark.parametrize("excess", [-1.5, 1.5])
def test_a_long_sample_that_is_clear_of_an_exact_cost_decides(winner, excess):
    assert winner(97, 1, 20_000, excess) == "sampled"
    assert winner(103, 1, 20_000, excess) == "exact"


def test_a_close_call_is_left_to_the_paired_sample(winner):
    assert winner(100.5, 1, 20_000, excess=-3) == "sampled"
    assert winner(99.5, 1, 20_000, excess=3) == "exact"


def test_a_lucky_handful_of_incidents_does_not_beat_an_exact_cost(winner):
    assert winner(93, 17, 10, excess=-0.5) == "exact"
    assert winner(60, 10, 10, excess=3) == "exact"


def test_a_handful_of_incidents_can_show_a_large_saving(winner):
    assert winner(60, 10, 10, excess=0.5) == "sampled"
    assert winner(93, 17, 10, excess=-3) == "sampled"


def test_a_plan_knows_how_many_incidents_its_cost_rests_on(monkeypatch):
    problem = random_network("binary", 40, 1)
    assert plan(problem, "depth-first").sample_size is None
    monkeypatch.setattr("switchdiag.strategies.scoring.DIAGRAM_WORK", 1)
    monkeypatch.setattr(sampling, "MOST_INCIDENTS", 77)
    assert plan(problem, "merit").sample_size == 77

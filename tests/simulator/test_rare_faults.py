from itertools import product
from math import prod

import numpy as np
import pytest

from oracles.coverage import SEEDS, assert_95_percent_cover
from switchdiag.reports.page.answer import answer
from switchdiag.reports.page.recommendation import recommended
from switchdiag.scenarios.experiment import compare
from switchdiag.simulator import CommonCause

RELIABLE = {
    "a": {"mtbf": 1e5, "mttr": 4, "cost": 5},
    "b": {"mtbf": 1e6, "mttr": 4, "cost": 1},
    "c": {"mtbf": 1e7, "mttr": 400, "cost": 4},
}
TINY = {"a": {"q": 1e-6, "cost": 5}, "b": {"q": 1e-9, "cost": 1}, "c": {"q": 3e-6, "cost": 4}}


def chances(switches):
    return {
        name: part.get("q") or part["mttr"] / (part["mtbf"] + part["mttr"])
        for name, part in switches.items()
    }


def series_cost(order, switches, q):
    return sum(
        switches[name]["cost"] * prod(1 - q[before] for before in order[:at])
        for at, name in enumerate(order)
    )


@pytest.mark.parametrize("switches", [RELIABLE, TINY], ids=["long lives", "tiny q"])
def test_intervals_hold_and_the_exactly_cheaper_plan_wins(scenario, switches):
    case, q = scenario("(AND a b c)", switches), chances(switches)
    listed, cheapest = (series_cost(order, switches, q) for order in ("abc", "bca"))
    runs = [compare(case, ["cheapest", "listed"], checks=900, seed=seed) for seed in SEEDS]
    assert {run.best.name for run in runs} == {"listed" if listed < cheapest else "cheapest"}
    assert_95_percent_cover([run["listed"].mean_cost for run in runs], listed)
    savings = [run["cheapest"].saving for run in runs]
    assert_95_percent_cover(savings, listed - cheapest)
    assert all(1e-9 < np.ptp(s.ci95) / abs(listed - cheapest) < 3 for s in savings)


def test_a_rare_common_cause_is_measured_though_no_exact_cost_is_known(scenario):
    surge = CommonCause(("a", "b"), mtbf=1e6, mttr=50)
    case = scenario("(OR a b c)", RELIABLE | {"c": {"q": 0.1, "cost": 1e4}}, common_causes=(surge,))
    q, hit = chances(RELIABLE), 50 / (1e6 + 50)
    first, both = (hit + (1 - hit) * each for each in (q["a"], q["a"] * q["b"]))
    runs = [compare(case, ["listed"], checks=300, seed=seed).best for seed in SEEDS]
    assert runs[0].expected_cost is None
    assert_95_percent_cover([run.mean_cost for run in runs], 5 + first + 1e4 * both)
    assert np.ptp(runs[0].mean_cost.ci95) < 0.2 * 1e4 * both
    assert 1 - runs[0].availability.value == pytest.approx(0.1 * both, rel=1e-6)


def test_an_outage_that_needs_several_rare_faults_has_its_exact_chance(scenario):
    q = chances(RELIABLE)
    down = sum(
        prod(
            q[name] if is_open else 1 - q[name] for name, is_open in zip("abc", world, strict=True)
        )
        for world in product((False, True), repeat=3)
        if world[0] and (world[1] or world[2])
    )
    found = compare(scenario("(OR a (AND b c))", RELIABLE), ["listed"], checks=60).best
    assert 1 - found.availability.value == pytest.approx(down, rel=1e-5)


def test_the_terminal_and_the_report_name_one_winner_and_one_saving(scenario):
    comparison = compare(case := scenario("(AND a b c)", RELIABLE), ["listed", "auto"], checks=300)
    saved = comparison["listed"].expected_cost - comparison["auto"].expected_cost
    advice = recommended(case, comparison)
    text, page = str(comparison), " ".join(answer(comparison, advice, None))
    assert "auto is cheapest" in text
    assert "from the strategy “auto”" in page
    assert f"saves {saved:.4g}".replace("e-0", "e-") in text
    assert f"saves {saved:.4g}".replace("e-0", "e-") in page

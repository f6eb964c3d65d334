import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from oracles.coverage import SEEDS, assert_95_percent_cover
from switchdiag.networks import InputError, LimitError
from switchdiag.networks.units import Units
from switchdiag.scenarios import Scenario, load, random_network
from switchdiag.scenarios.experiment import compare, replay
from switchdiag.simulator import CommonCause, Settings
from switchdiag.simulator.check.tuning import CheckTuning

THREE = "(AND a (OR b c))"
DRAWN = {"a": {"p": 0.9, "cost": 1}, "b": {"p": 0.6, "cost": 2}, "c": {"p": 0.7, "cost": 4}}
CLOCKED = {
    "a": {"mtbf": 900, "mttr": 100, "cost": 1},
    "b": {"mtbf": 300, "mttr": 200, "cost": 2},
    "c": {"mtbf": 70, "mttr": 30, "cost": 4},
}
MIXED = {"a": {"q": 0.1, "cost": 1}, "b": CLOCKED["b"], "c": DRAWN["c"]}
AGEING = {
    "a": CLOCKED["a"] | {"life_shape": 4, "repair_sigma": 0},
    "b": CLOCKED["b"] | {"life_sigma": 1, "repair_shape": 0.7},
    "c": CLOCKED["c"] | {"repair_sigma": 1.2},
}
LISTED_COST, P_CLOSED = 1 + 0.9 * (2 + 0.4 * 4), 0.9 * (1 - 0.4 * 0.3)


@pytest.mark.parametrize(
    ("switches", "settings"),
    [(DRAWN, {}), (CLOCKED, {"horizon": 600, "arrivals": "random", "crews": 3})],
    ids=["independent checks", "short correlated histories"],
)
def test_intervals_cover_the_exact_cost_about_95_times_in_100(scenario, switches, settings):
    case = scenario(THREE, switches, replications=12, **settings)
    checks = None if settings else 600
    runs = [compare(case, ["listed"], checks=checks, seed=seed).best for seed in SEEDS]
    assert_95_percent_cover([run.mean_cost for run in runs], LISTED_COST)
    spread = np.std([run.mean_cost.value for run in runs])
    assert np.mean([np.ptp(run.mean_cost.ci95) for run in runs]) < 1.3 * 2 * 1.96 * spread
    if settings:
        assert_95_percent_cover([run.availability for run in runs], P_CLOSED)


def test_intervals_cover_when_the_dear_case_is_met_a_few_times_or_never(scenario):
    case = scenario("(OR a b)", {"a": {"q": 0.002}, "b": {"p": 0.5, "cost": 900}}, replications=15)
    runs = [compare(case, ["listed"], checks=1000, seed=seed).best for seed in SEEDS]
    assert any(run.costs.worst == 1 for run in runs)
    assert_95_percent_cover([run.mean_cost for run in runs], 1 + 0.002 * 900)


@pytest.mark.parametrize("switches", [CLOCKED, MIXED, AGEING], ids=["clocked", "mixed", "ageing"])
def test_availability_and_cost_are_those_of_the_steady_state(scenario, agrees, switches):
    result = compare(scenario(THREE, switches, horizon=1e5, check_every=100), ["listed"]).best
    assert result.expected_cost == pytest.approx(LISTED_COST)
    assert agrees(result.mean_cost, LISTED_COST, 0.02)
    assert agrees(result.availability, P_CLOSED, 0.02)


def test_histories_of_ageing_switches_are_steady_from_the_first_moment(scenario, agrees):
    case = scenario(THREE, AGEING, horizon=150, check_every=50, circuits=40, crews=40)
    assert agrees(compare(case, ["listed"]).best.availability, P_CLOSED, 0.04)


def test_waiting_follows_pollaczek_and_khinchine(scenario, agrees):
    timed = {name: part | {"duration": part["cost"]} for name, part in DRAWN.items()}
    case = scenario(THREE, timed, check_every=7, arrivals="random", warm_up=500, horizon=20_000)
    result = compare(case, ["listed"]).best
    square = 0.1 * 1 + 0.9 * 0.6 * 3**2 + 0.9 * 0.4 * 7**2
    load = LISTED_COST / 7
    assert agrees(result.waiting, square / 7 / (2 * (1 - load)), 0.06)
    assert agrees(result.crew_load, load, 0.02)


def test_jobs_unfinished_at_the_horizon_are_counted(scenario):
    case = scenario(
        "a", {"a": {"p": 0.5, "cost": 3, "duration": 3}}, horizon=10, check_every=1, replications=2
    )
    comparison = compare(case, ["listed"])
    result = comparison.best
    assert (result.checks, result.unfinished, result.mean_cost.value) == (20, 14, 3)
    assert result.waiting.value == pytest.approx(np.mean([3 * k - k for k in range(10)]))
    assert result.crew_load.value == 1
    assert any("cannot keep up" in note for note in comparison.notes)


def test_a_test_far_longer_than_the_horizon_keeps_the_crew_just_busy(scenario):
    case = scenario("a", {"a": {"p": 0.5, "duration": 1e30}}, horizon=100, replications=2)
    assert compare(case, ["listed"]).best.crew_load.value == 1


def test_crews_wait_for_working_hours_and_travel(scenario):
    settings = {"working_hours": (8, 17), "working_days": 5, "travel": 0.5, "crews": 3}
    case = scenario("a", {"a": {"p": 0.5}}, horizon=168, check_every=24, **settings)
    assert compare(case, ["listed"]).best.waiting.value == pytest.approx(
        (5 * 8 + 56 + 32) / 7 + 0.5
    )


@pytest.mark.parametrize(
    ("hours", "days", "time", "start"),
    [((22, 6), 7, 3, 3), ((22, 6), 7, 7, 22), ((22, 6), 5, 3, 22), (None, 5, 130, 168)],
)
def test_night_shifts_and_weekends(hours, days, time, start):
    assert Settings(working_hours=hours, working_days=days).next_working_time(time) == start


def test_a_check_sees_the_switches_as_they_stood_when_it_began(scenario):
    def found(travel):
        events = []
        switches = {"a": {"mtbf": 5, "mttr": 5, "duration": 0.1}}
        case = scenario(
            "a", switches, horizon=500, check_every=10, travel=travel, replications=1, crews=2
        )
        compare(case, ["listed"], log=events.append)
        return [event.outcome for event in events if event.event == "test"]

    on_time, late = found(0), found(10)
    assert late[:-1] == on_time[1:] != on_time[:-1]


def test_every_strategy_meets_the_same_histories(scenario):
    case = scenario(THREE, CLOCKED, horizon=2000)
    together = compare(case, ["cheapest", "merit", "listed"], seed=5)
    alone = compare(case, ["listed"], seed=5).best
    assert together["listed"].mean_cost == alone.mean_cost
    assert together["cheapest"].saving.ci95 == (0, 0)  # the two orders are the same here
    assert compare(case, ["listed"], seed=6).best.mean_cost != alone.mean_cost


def test_the_paired_difference_is_tighter_than_either_interval(agrees):
    comparison = compare(load("exchange"), ["merit", "berlekamp"], checks=6000)
    merit, berlekamp = comparison.strategies
    assert comparison.best is berlekamp
    assert agrees(merit.excess, merit.expected_cost - berlekamp.expected_cost, 0.5)
    assert np.ptp(merit.excess.ci95) < np.ptp(merit.mean_cost.ci95)


def test_percentile_worst_case_and_tests(scenario, agrees):
    result = compare(scenario(THREE, DRAWN), ["listed"], checks=20_001).best
    assert result.checks == result.costs.counts.sum() == 20_001
    assert [result.costs.quantile(share) for share in (0.05, 0.5, 0.95, 1)] == [1, 3, 7, 7]
    assert agrees(result.tests, 1 + 0.9 * 1.4, 0.01)
    assert result.running.mean[-1] == pytest.approx(result.mean_cost.value)
    assert (result.availability, result.waiting, result.crew_load) == (None, None, None)


@pytest.mark.parametrize("checks", [1, 7, 31])
@pytest.mark.parametrize("switches", [DRAWN, CLOCKED])
def test_exactly_as_many_checks_as_asked(scenario, checks, switches):
    case = scenario(THREE, switches, arrivals="random", circuits=2, warm_up=100)
    result = compare(case, ["listed"], checks=checks).best
    assert result.checks == checks
    assert (result.mean_cost.ci95 is None) == (checks == 1)


def test_memory_does_not_grow_with_the_checks(scenario):
    def peak(checks):
        tracemalloc.start()
        compare(scenario(THREE, DRAWN, replications=2), ["listed"], checks=checks)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(3_000_000) < 1.2 * peak(300_000)


def test_true_figures_drive_the_world_but_not_the_plan(scenario, agrees):
    switches = {"a": {"p": 0.1, "true_q": 0.1}, "b": {"mtbf": 9, "mttr": 1, "true_mtbf": 1}}
    result = compare(scenario("(AND a b)", switches), ["merit"]).best
    assert result.plan.first_test == "a"
    assert result.expected_cost == pytest.approx(1.9)
    assert agrees(result.mean_cost, 1.9)
    assert agrees(result.availability, 0.45)


def test_a_common_cause_opens_redundant_switches_together(scenario, agrees):
    power = CommonCause(("b", "c"), mtbf=80, mttr=20)
    case = scenario(
        THREE, CLOCKED, horizon=5e4, check_every=200, common_causes=(power,), circuits=2
    )
    result = compare(case, ["listed"]).best
    assert result.expected_cost is None
    assert agrees(result.availability, P_CLOSED * 0.8, 0.03)
    assert agrees(result.mean_cost, 1 + 0.9 * (2 + (1 - 0.6 * 0.8) * 4), 0.03)


def test_precision_adds_replications_until_it_is_met(scenario):
    comparison = compare(scenario(THREE, CLOCKED, horizon=1000), ["listed"], precision=0.03)
    value, (low, high) = comparison.best.mean_cost
    assert comparison.settings.replications > 30
    assert 0.015 < max(high - value, value - low) / value <= 0.03


@pytest.mark.parametrize("example", ["line-card", "banks"])
def test_every_kind_of_problem_goes_through_the_crews_and_replays(example, agrees):
    settings, events = Settings(check_every=30, horizon=3000), []
    case = replace(load(example), settings=settings, units=Units(cost="h"))
    comparison = compare(case, ["optimal", "listed"], log=events.append)
    for result in comparison.strategies:
        assert agrees(result.mean_cost, result.expected_cost)
        assert agrees(result.crew_load, result.expected_cost / 30)
    assert replay(case, events) == pytest.approx(
        {result.name: result.mean_cost.value for result in comparison.strategies}
    )


def test_a_strategy_with_no_diagram_is_walked_and_has_no_exact_cost(monkeypatch, agrees):
    case = random_network("mixed", 12, 1)

    def last(problem):
        return lambda state: problem.useful_tests(state)[-1]

    exact = compare(case, [last], checks=10).best.expected_cost
    monkeypatch.setattr("switchdiag.strategies.scoring.DIAGRAM_WORK", 0)
    monkeypatch.setattr("switchdiag.strategies.core.sampling.USUAL_WORK", 0)
    result = compare(case, [last], checks=3000).best
    assert result.expected_cost is None
    assert agrees(result.mean_cost, exact)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"horizon": 1e18}, "would take days"),
        ({"warm_up": 1e18}, "would take days"),
        ({"check_every": 1e12}, "one time unit"),
    ],
)
def test_a_slip_of_units_is_refused_at_once(scenario, settings, words):
    with pytest.raises(LimitError, match=words):
        compare(scenario(THREE, CLOCKED, **settings), ["listed"])


def test_a_common_cause_must_name_switches_of_the_network(scenario):
    with pytest.raises(InputError, match=r"common_causes: .*'d'"):
        compare(scenario(THREE, CLOCKED, common_causes=(CommonCause(("d",), 5, 1),)), ["listed"])


@pytest.mark.parametrize(("horizon", "gap", "checks"), [(0.9, 0.3, 3), (2.1, 0.7, 3), (1, 0.3, 4)])
def test_a_check_due_at_the_horizon_belongs_to_the_next_history(scenario, horizon, gap, checks):
    switches = {"a": {"p": 0.9, "duration": gap}}
    case = scenario("a", switches, horizon=horizon, check_every=gap, replications=1)
    result = compare(case, ["listed"]).best
    assert (result.checks, result.unfinished) == (checks, checks - 3)


def test_busy_crews_that_never_fall_behind_are_keeping_up(scenario):
    case = scenario("a", {"a": {"p": 0.9, "duration": 0.96}}, horizon=240, check_every=1)
    comparison = compare(case, ["listed"])
    assert (comparison.best.waiting.value, comparison.notes) == (0, ())
    assert comparison.best.crew_load.value == pytest.approx(0.96)


def test_a_test_with_no_duration_takes_no_time_and_is_marked(scenario):
    switches = {"a": {"p": 1, "duration": 6}, "b": {"p": 0.5, "cost": 30}}
    comparison = compare(scenario("(AND a b)", switches), ["listed"], checks=300)
    assert comparison.best.crew_load.value == pytest.approx(0.25)
    assert comparison.untimed == ("b",)
    assert "crew load*" in str(comparison)


def test_a_default_run_is_as_long_whatever_takes_part(tuned_compare):
    tuning = CheckTuning(usual_work=300)
    case = Scenario("random", random_network("mixed", 12, 1))
    alone = tuned_compare(case, ["listed"], check_tuning=tuning)
    together = tuned_compare(case, ["merit", "cheapest", "listed"], check_tuning=tuning)
    assert alone.best.checks < 100_000
    assert alone.best.mean_cost == together["listed"].mean_cost

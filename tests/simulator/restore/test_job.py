import numpy as np
import pytest

from oracles.coverage import SEEDS, assert_95_percent_cover
from switchdiag.networks import LimitError
from switchdiag.reports.headline import headline
from switchdiag.scenarios import load
from switchdiag.scenarios.experiment import compare, problem_of
from switchdiag.strategies import plan

SERIES = {
    "a": {"mtbf": 1e6, "mttr": 1, "cost": 5},
    "b": {"mtbf": 2e6, "mttr": 1, "cost": 1},
    "c": {"mtbf": 4e6, "mttr": 1, "cost": 4},
}
NEVER = {"mtbf": 1e15, "mttr": 1}
BRIDGE = "(OR (AND a b) (AND c d) (AND a e d) (AND c e b))"


def test_three_in_series_cost_27_sevenths_an_incident(restore, agrees):
    case = restore("(AND a b c)", SERIES)
    comparison = compare(case, ["optimal", "suspect", "listed"], checks=6001)
    for name, cost in ("optimal", 27 / 7), ("suspect", 27 / 7), ("listed", 5 + 3 / 7):
        assert comparison[name].checks == 6001
        assert comparison[name].expected_cost == pytest.approx(cost)
        assert agrees(comparison[name].mean_cost, cost, 0.02)
    assert agrees(comparison["optimal"].saving, 11 / 7 * 1.75e-6 * 8760)
    assert plan(problem_of(case)).expected_cost == pytest.approx(27 / 7)


def test_intervals_cover_the_cost_of_an_incident(restore):
    case = restore("(AND a b c)", SERIES, replications=10)
    costs = [compare(case, ["listed"], checks=100, seed=seed).best.mean_cost for seed in SEEDS]
    assert_95_percent_cover(costs, 38 / 7)
    spread = np.std([cost.value for cost in costs])
    assert np.mean([np.ptp(cost.ci95) for cost in costs]) < 1.3 * 2 * 1.96 * spread


@pytest.mark.parametrize(
    "laws", [{}, {"life_shape": 3, "repair_sigma": 0.8}, {"life_sigma": 0.7, "repair_shape": 2}]
)
def test_one_switch_alternates_as_renewal_theory_says(restore, short_run, agrees, laws):
    switch = {"mtbf": 90, "mttr": 8, "part_cost": 7} | laws
    prices = {"travel": 2, "call_out": 30, "downtime_cost": 5}
    result = short_run(
        restore("a", {"a": switch}, horizon=8760, warm_up=900, **prices), ["listed"]
    ).best
    upkeep = result.upkeep
    assert agrees(result.availability, 0.9, 0.01)
    assert agrees(upkeep.outage_minutes, 0.1 * 525_600)
    assert agrees(upkeep.yearly_incidents, 87.6)
    assert agrees(upkeep.restoration_time, 10)
    assert agrees(upkeep.yearly_cost, 87.6 * (7 + 30 + 50))
    assert agrees(result.crew_load, 0.1)
    assert sum(upkeep.breakdown.values()) == pytest.approx(result.mean_cost.value)
    assert [upkeep.breakdown[key] for key in ("tests", "parts", "call_out")] == [0, 7, 30]


def test_the_95th_percentile_of_an_exponential_repair(restore, short_run, agrees):
    upkeep = short_run(restore("a", {"a": {"mtbf": 50, "mttr": 4}}), ["listed"]).best.upkeep
    assert agrees(upkeep.restoration_p95, 4 * np.log(20))
    assert upkeep.restoration_p95.value < upkeep.restoration_worst.value
    assert upkeep.restoration_worst.value < upkeep.restoration_times.worst


def test_circuits_queue_for_crews_as_in_the_machine_repair_model(restore, short_run, agrees):
    case = restore(
        "a", {"a": {"mtbf": 40, "mttr": 10}}, circuits=4, crews=2, horizon=4000, warm_up=99
    )
    weights = np.cumprod([1] + [(4 - down) / 4 / min(down + 1, 2) for down in range(4)])
    down = weights @ np.arange(5) / weights.sum()
    result = short_run(case, ["listed"]).best
    assert agrees(result.availability, 1 - down / 4, 0.02)
    assert agrees(result.waiting, down / ((4 - down) / 40) - 10, 0.25)


def test_an_alarm_at_night_waits_for_the_morning(restore, short_run, agrees):
    case = restore("a", {"a": {"mtbf": 5000, "mttr": 0}}, working_hours=(8, 16))
    assert agrees(short_run(case, ["listed"]).best.waiting, 16 / 24 * 8)


def test_a_common_cause_defeats_redundancy(restore, short_run, agrees):
    surge = {"switches": ["a", "b"], "mtbf": 95}
    case = restore("(OR a b)", dict.fromkeys("ab", NEVER | {"mttr": 5}), common_causes=[surge])
    assert agrees(short_run(case, ["listed"]).best.availability, 0.95, 0.01)


def test_rates_drift_evenly_to_their_final_value(restore, short_run, agrees):
    switch = {"mtbf": 999, "mttr": 0, "true_mtbf": 100, "final_mtbf": 20}
    events = []
    result = short_run(
        restore("a", {"a": switch}, horizon=4000), ["listed"], log=events.append
    ).best
    assert agrees(result.upkeep.yearly_incidents, 8760 * (0.01 + 0.05) / 2)
    early = np.mean([event.time < 2000 for event in events if event.event == "alarm"])
    assert early == pytest.approx(1 / 3, abs=0.03)


def test_learning_finds_the_true_rates_and_its_regret_levels_off(restore, short_run):
    switches = {
        name: {"mtbf": believed, "mttr": 0, "true_mtbf": true}
        for name, believed, true in zip(
            "abcd", (100, 300, 900, 2700), (2700, 900, 300, 100), strict=True
        )
    }
    case = restore("(AND a b c d)", switches, horizon=8000, replications=8)
    comparison = short_run(case, ["suspect", "learning"])
    assert comparison.best.name == "learning"
    stubborn, learning = (comparison[name].upkeep.regret.mean for name in ("suspect", "learning"))
    assert stubborn[-1] - stubborn[29] == pytest.approx(stubborn[29], rel=0.3)
    assert abs(learning[-1] - learning[29]) < learning[29] / 3 < stubborn[-1] / 10


@pytest.mark.parametrize("other", [{"q": 0.2}, {"mtbf": 4, "mttr": 1}])
def test_misjudged_chances_get_the_usual_comparison_at_the_true_cost(restore, agrees, other):
    switches = {"a": {"q": 0.1, "true_q": 0.4, "mttr": 1, "part_cost": 10}, "b": other}
    comparison = compare(restore("(AND a b)", switches), checks=3000)
    names = {result.name for result in comparison.strategies}
    assert {"auto", "listed"} <= names
    assert not names & {"learning", "informed"}
    if "q" in other:
        share_with_a_open = 0.4 / (1 - 0.6 * 0.8)
        parts = comparison["listed"].upkeep.breakdown["parts"]
        assert parts == pytest.approx(10 * share_with_a_open, rel=0.05)


def test_learning_with_a_short_memory_follows_a_drift(restore, short_run):
    switches = {
        "a": {"mtbf": 30, "mttr": 0, "final_mtbf": 1e6},
        "b": {"mtbf": 60, "mttr": 0, "true_mtbf": 1e4, "final_mtbf": 30},
        "c": {"mtbf": 500, "mttr": 0},
    }
    forgetful, mindful = (
        short_run(
            restore("(AND a b c)", switches, horizon=6000, replications=5, memory=memory),
            "learning",
        )
        for memory in (500, None)
    )
    assert forgetful.best.score.value < mindful.best.score.value


def test_an_incident_that_runs_past_the_horizon_is_counted(restore, short_run):
    switch = {"mtbf": 1e-6, "mttr": 50, "repair_sigma": 0}
    case = restore("a", {"a": switch}, horizon=70, downtime_cost=1, warm_up=0, replications=1)
    result = short_run(case, ["listed"]).best
    assert (result.checks, result.unfinished) == (2, 1)
    assert result.mean_cost.value == pytest.approx(50)
    assert result.availability.value == pytest.approx(0, abs=1e-6)


def test_the_headline_says_when_a_saving_costs_service(restore, short_run):
    switches = {
        "a": {"mtbf": 50, "mttr": 1, "cost": 9},
        "b": {"mtbf": 500, "mttr": 1, "cost": 1, "duration": 20},
    }
    comparison = short_run(restore("(AND a b)", switches, horizon=900), ["suspect", "listed"])
    assert any(sentence.startswith("But the circuit works") for sentence in headline(comparison))


def test_the_fast_rule_beats_the_checklist_on_the_exchange():
    comparison = compare(load("exchange-restore"), ["suspect", "listed"], checks=600)
    assert comparison["suspect"].saving.ci95[0] > 0


def test_faults_that_outrun_the_crew_are_refused(restore):
    switches = {name: {"mtbf": 1, "mttr": 30} for name in "abcd"}
    with pytest.raises(LimitError, match=r"under listed.*faster than a crew.*120.0 crews"):
        compare(restore("(AND a b c d)", switches, horizon=10), ["listed"])


def test_a_spare_crew_changes_nothing_while_no_call_waits(restore, short_run):
    """Two crews for three circuits go through the queue, and three do not."""
    cases = (restore("(AND a b c)", SERIES, circuits=3, crews=n, horizon=1e7) for n in (2, 3))
    shared, own = (short_run(case, ["listed"]).best for case in cases)
    assert shared.checks == own.checks > 1000
    assert (shared.mean_cost, shared.availability) == (own.mean_cost, own.availability)


def test_faults_too_rare_for_the_clock_are_refused_and_not_mended_in_no_time(restore):
    with pytest.raises(LimitError, match="cannot resolve a repair"):
        compare(restore("a", {"a": {"mtbf": 1e30, "mttr": 1}}), ["listed"])


def test_switches_that_never_fail_young_still_give_odds(restore, short_run):
    switches = {name: {"mtbf": 100, "mttr": 1, "life_shape": 50} for name in "abc"}
    comparison = short_run(
        restore("(AND a (OR b c))", switches, horizon=300), ["optimal", "learning"]
    )
    assert all(np.isfinite(result.mean_cost.value) for result in comparison.strategies)

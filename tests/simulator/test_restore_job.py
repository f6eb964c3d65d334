from itertools import pairwise
from math import exp

import numpy as np
import pytest

from switchdiag.networks import InputError, LimitError
from switchdiag.reports.comparison import headline
from switchdiag.scenarios import load
from switchdiag.scenarios.experiment import compare, problem_of, replay
from switchdiag.simulator import CommonCause
from switchdiag.strategies import plan

SERIES = {
    "a": {"mtbf": 1e6, "mttr": 1, "cost": 5},
    "b": {"mtbf": 2e6, "mttr": 1, "cost": 1},
    "c": {"mtbf": 4e6, "mttr": 1, "cost": 4},
}
NEVER = {"mtbf": 1e15, "mttr": 1}
BRIDGE = "(OR (AND a b) (AND c d) (AND a e d) (AND c e b))"


@pytest.fixture
def restore(scenario):
    return lambda *arguments, **settings: scenario(*arguments, job="restore", **settings)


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
    case = restore("(AND a b c)", SERIES, horizon=6e6, replications=10)
    intervals = [compare(case, ["suspect"], seed=seed).best.mean_cost.ci95 for seed in range(80)]
    assert 0.87 <= np.mean([low <= 27 / 7 <= high for low, high in intervals]) < 1


@pytest.mark.parametrize(
    "laws", [{}, {"life_shape": 3, "repair_sigma": 0.8}, {"life_sigma": 0.7, "repair_shape": 2}]
)
def test_one_switch_alternates_as_renewal_theory_says(restore, agrees, laws):
    switch = {"mtbf": 90, "mttr": 8, "part_cost": 7} | laws
    prices = {"travel": 2, "call_out": 30, "downtime_cost": 5}
    result = compare(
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


def test_the_95th_percentile_of_an_exponential_repair(restore, agrees):
    upkeep = compare(restore("a", {"a": {"mtbf": 50, "mttr": 4}}), ["listed"]).best.upkeep
    assert agrees(upkeep.restoration_p95, 4 * np.log(20))
    assert upkeep.restoration_p95.value < upkeep.restoration_worst.value
    assert upkeep.restoration_worst.value < upkeep.restoration_times.worst


def test_a_hidden_fault_under_periodic_inspection(restore, agrees):
    switches = {"a": {"mtbf": 400, "mttr": 0, "duration": 0}, "b": NEVER | {"duration": 0}}
    case = restore("(OR a b)", switches, horizon=60_000, inspect_every=300, call_out=10)
    comparison = compare(case, ["listed"])
    result = comparison.best
    assert agrees(result.upkeep.hidden_faults, 1 - (1 - exp(-0.75)) / 0.75, 0.04)
    assert result.upkeep.yearly_cost.value == pytest.approx(12 * 199 * 8760 / 60_000)
    assert (result.checks, result.mean_cost, result.availability.value) == (0, None, 1)
    assert result.availability.ci95[0] < 1


def test_the_crew_stops_when_the_circuit_closes_so_faults_pile_up(restore, agrees):
    pair = {name: {"mtbf": 100, "mttr": 10} for name in "ab"}
    result = compare(restore("(OR a b)", pair, warm_up=500), ["listed"]).best
    assert result.tests.value == 0  # both are open, by elimination
    assert agrees(result.availability, 100 / 110, 0.01)


def test_circuits_queue_for_crews_as_in_the_machine_repair_model(restore, agrees):
    case = restore(
        "a", {"a": {"mtbf": 40, "mttr": 10}}, circuits=4, crews=2, horizon=4000, warm_up=99
    )
    weights = np.cumprod([1] + [(4 - down) / 4 / min(down + 1, 2) for down in range(4)])
    down = weights @ np.arange(5) / weights.sum()
    result = compare(case, ["listed"]).best
    assert agrees(result.availability, 1 - down / 4, 0.02)
    assert agrees(result.waiting, down / ((4 - down) / 40) - 10, 0.25)


def test_an_alarm_at_night_waits_for_the_morning(restore, agrees):
    case = restore("a", {"a": {"mtbf": 5000, "mttr": 0}}, working_hours=(8, 16))
    assert agrees(compare(case, ["listed"]).best.waiting, 16 / 24 * 8)


def test_a_common_cause_defeats_redundancy(restore, agrees):
    surge = CommonCause(("a", "b"), mtbf=95)
    case = restore("(OR a b)", dict.fromkeys("ab", NEVER | {"mttr": 5}), common_causes=(surge,))
    assert agrees(compare(case, ["listed"]).best.availability, 0.95, 0.01)


def test_rates_drift_evenly_to_their_final_value(restore, agrees):
    switch = {"mtbf": 999, "mttr": 0, "true_mtbf": 100, "final_mtbf": 20}
    events = []
    result = compare(restore("a", {"a": switch}, horizon=4000), ["listed"], log=events.append).best
    assert agrees(result.upkeep.yearly_incidents, 8760 * (0.01 + 0.05) / 2)
    early = np.mean([event.time < 2000 for event in events if event.event == "alarm"])
    assert early == pytest.approx(1 / 3, abs=0.03)


def test_learning_finds_the_true_rates_and_its_regret_levels_off(restore):
    switches = {
        name: {"mtbf": believed, "mttr": 0, "duration": 0, "true_mtbf": true}
        for name, believed, true in zip(
            "abcd", (100, 300, 900, 2700), (2700, 900, 300, 100), strict=True
        )
    }
    case = restore("(AND a b c d)", switches, horizon=8000, replications=8)
    comparison = compare(case, ["suspect", "learning"])
    assert comparison.best.name == "learning"
    stubborn, learning = (comparison[name].upkeep.regret.mean for name in ("suspect", "learning"))
    assert stubborn[-1] - stubborn[29] == pytest.approx(stubborn[29], rel=0.3)
    assert abs(learning[-1] - learning[29]) < learning[29] / 3 < stubborn[-1] / 10


def test_learning_with_a_short_memory_follows_a_drift(restore):
    switches = {
        "a": {"mtbf": 30, "mttr": 0, "duration": 0, "final_mtbf": 1e6},
        "b": {"mtbf": 60, "mttr": 0, "duration": 0, "true_mtbf": 1e4, "final_mtbf": 30},
        "c": {"mtbf": 500, "mttr": 0, "duration": 0},
    }
    forgetful, mindful = (
        compare(
            restore("(AND a b c)", switches, horizon=6000, replications=5, memory=memory),
            "learning",
        )
        for memory in (500, None)
    )
    assert forgetful.best.score.value < mindful.best.score.value


@pytest.mark.parametrize("checks", [None, 100])
def test_the_log_replays_to_the_same_costs_with_all_realism_on(restore, checks):
    switches = {
        name: {"mtbf": 40 * at, "mttr": 3, "cost": at, "part_cost": 2, "life_shape": at / 2}
        for at, name in enumerate("abcde", 1)
    }
    settings = {"circuits": 3, "crews": 2, "travel": 1, "working_hours": (6, 20), "warm_up": 99}
    settings |= {"inspect_every": 90, "call_out": 9, "downtime_cost": 2, "replications": 2}
    settings |= {"common_causes": (CommonCause(("a", "c"), 300),), "horizon": 1000}

    def dearest(problem):
        return lambda state: max(problem.useful_tests(state), key=lambda step: problem.costs[step])

    case, events = restore(BRIDGE, switches, **settings), []
    comparison = compare(case, ["optimal", "learning", dearest], checks=checks, log=events.append)
    assert replay(case, events) == pytest.approx(
        {result.name: result.mean_cost.value for result in comparison.strategies}
    )
    assert checks is None or {result.checks for result in comparison.strategies} == {checks}
    steps = [e for e in events if e.event in ("start", "test", "repair")]
    steps.sort(key=lambda event: event[:3])
    assert all(a.time <= b.time for a, b in pairwise(steps) if a[:3] == b[:3])
    at = next(at for at, event in enumerate(events) if event.outcome == "open")
    events[at] = events[at]._replace(outcome="closed")
    with pytest.raises(InputError, match=f"event {at + 1}: this 'test' does not fit"):
        replay(case, events)


def test_an_incident_that_runs_past_the_horizon_is_counted(restore):
    switch = {"mtbf": 1e-6, "mttr": 50, "repair_sigma": 0}
    result = compare(restore("a", {"a": switch}, horizon=70, downtime_cost=1), ["listed"]).best
    assert (result.checks, result.unfinished) == (60, 30)
    assert result.mean_cost.value == pytest.approx(50)
    assert result.availability.value == pytest.approx(0, abs=1e-6)


def test_a_large_general_network_is_restored_on_rough_odds(restore):
    switches = {f"s{n}": {"mtbf": 50 + 40 * n, "mttr": 0.1, "duration": 0} for n in range(16)}
    case = restore(f"(ATLEAST 14 {' '.join(reversed(switches))})", switches, horizon=100)
    comparison = compare(case, ["suspect", "cheapest"])
    assert comparison["suspect"].mean_cost.value < comparison["cheapest"].mean_cost.value


def test_a_default_horizon_is_long_enough_for_a_redundant_network_to_fail(restore, agrees):
    """Fifty in parallel: the first alarm waits for all of them, and each later one for just one."""
    switches = {f"s{n}": {"mtbf": 1e5, "mttr": 1e4, "duration": 0} for n in range(50)}
    case = restore(f"(OR {' '.join(switches)})", switches, replications=6, warm_up=2e6)
    result = compare(case, ["listed"]).best
    assert result.checks > 300
    assert agrees(result.availability, 1 / 1.1, 0.03)


def test_the_headline_says_when_a_saving_costs_service(restore):
    switches = {
        "a": {"mtbf": 50, "mttr": 1, "cost": 9, "duration": 0},
        "b": {"mtbf": 500, "mttr": 1, "cost": 1, "duration": 20},
    }
    comparison = compare(restore("(AND a b)", switches, horizon=900), ["suspect", "listed"])
    assert any(sentence.startswith("But the circuit works") for sentence in headline(comparison))


def test_the_fast_rule_beats_the_checklist_on_the_exchange():
    comparison = compare(load("exchange-restore"), ["suspect", "listed"], checks=600)
    assert comparison["suspect"].saving.ci95[0] > 0


def test_faults_that_outrun_the_crew_are_refused(restore):
    switches = {name: {"mtbf": 1, "mttr": 30} for name in "abcd"}
    with pytest.raises(LimitError, match=r"test: under listed.*faster than a crew.*120.0 crews"):
        compare(restore("(AND a b c d)", switches, horizon=10), ["listed"])


@pytest.mark.parametrize(("pairs", "limit"), [(2501, "5,000 switches"), (2000, "0.5 s")])
def test_a_default_run_that_would_take_minutes_is_refused_but_a_stated_one_runs(
    restore, pairs, limit
):
    switches = {f"s{n}": {"mtbf": 1e5, "mttr": 0, "duration": 0} for n in range(2 * pairs)}
    network = f"(AND {' '.join(f'(OR s{2 * n} s{2 * n + 1})' for n in range(pairs))})"
    with pytest.raises(LimitError, match=f"the limit is {limit}.*give a horizon"):
        compare(restore(network, switches))
    assert compare(restore(network, switches, horizon=100, replications=2)).best.availability


def test_a_spare_crew_changes_nothing_while_no_call_waits(restore):
    """Two crews for three circuits go through the queue, and three do not."""
    cases = (restore("(AND a b c)", SERIES, circuits=3, crews=n, horizon=1e7) for n in (2, 3))
    shared, own = (compare(case, ["listed"]).best for case in cases)
    assert shared.checks == own.checks > 1000
    assert (shared.mean_cost, shared.availability) == (own.mean_cost, own.availability)


def test_faults_too_rare_for_the_clock_are_refused_and_not_mended_in_no_time(restore):
    with pytest.raises(LimitError, match="cannot resolve a repair"):
        compare(restore("a", {"a": {"mtbf": 1e30, "mttr": 1}}), ["listed"])


def test_switches_that_never_fail_young_still_give_odds(restore):
    switches = {name: {"mtbf": 100, "mttr": 1, "life_shape": 50} for name in "abc"}
    comparison = compare(
        restore("(AND a (OR b c))", switches, horizon=300), ["optimal", "learning"]
    )
    assert all(np.isfinite(result.mean_cost.value) for result in comparison.strategies)


def test_a_switch_without_a_clock_is_named(restore):
    with pytest.raises(InputError, match="needs mtbf and mttr for b"):
        compare(restore("(AND a b)", {"a": NEVER, "b": {"p": 0.5}}))

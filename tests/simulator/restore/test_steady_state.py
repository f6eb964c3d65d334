from math import exp

import numpy as np
import pytest

from oracles.coverage import SEEDS, assert_95_percent_cover
from switchdiag import compare
from switchdiag.simulator.restore.tuning import RestoreSizingTuning

CARD = {"mtbf": 50_000, "mttr": 1, "cost": 10, "part_cost": 500}
NEVER = {"mtbf": 1e15, "mttr": 1}


def test_a_year_of_the_long_run_is_not_a_year_of_new_equipment(restore, short_run, agrees):
    """Both cards are mended at each alarm, which comes every one and a half lives."""
    pair = dict.fromkeys("ab", CARD)
    old = short_run(restore("(OR a b)", pair, horizon=8760, circuits=20, crews=20), "suspect").best
    assert agrees(old.upkeep.yearly_incidents, 20 * 8760 / 75_000)
    assert agrees(old.upkeep.yearly_mending_cost, 500 * 20 * 8760 / 75_000)
    assert agrees(old.upkeep.hidden_faults, 2 / 3)
    new = short_run(restore("(OR a b)", pair, horizon=30_000, warm_up=0), "suspect").best
    assert agrees(new.upkeep.yearly_incidents, pair_renewals(0.6) * 8760 / 30_000, 0.2)


def pair_renewals(lives):
    return (6 * lives - 2 + 2 * exp(-3 * lives)) / 9


@pytest.mark.parametrize("life", [{}, {"life_shape": 3}, {"life_sigma": 0.5}])
def test_the_first_moments_are_already_those_of_the_long_run(restore, short_run, life):
    """Half a life shows the rate of alarms, and the dead branch that no crew ever tests."""
    switches = dict.fromkeys("abcd", {"mtbf": 1000, "mttr": 0} | life)
    case = restore(
        "(OR (AND a b) (AND c d))", switches, horizon=500, circuits=300, crews=300, replications=1
    )
    upkeep = short_run(case, "listed").best.upkeep
    assert upkeep.yearly_incidents.value == pytest.approx(300 * 2 * 8.76, rel=0.15)
    assert upkeep.hidden_faults.value == pytest.approx(2, abs=0.05)


def test_a_hidden_fault_under_periodic_inspection(restore, short_run, agrees):
    switches = {"a": {"mtbf": 400, "mttr": 0}, "b": NEVER}
    case = restore("(OR a b)", switches, horizon=1000, inspect_every=300, call_out=10)
    result = short_run(case, "listed").best
    assert agrees(result.upkeep.hidden_faults, 1 - (1 - exp(-0.75)) / 0.75, 0.06)
    assert agrees(result.upkeep.yearly_inspection_cost, 12 * 8760 / 300, 0.01)
    assert (result.checks, result.mean_cost, result.availability.value) == (0, None, 1)
    assert result.availability.ci95[0] < 1


@pytest.mark.parametrize("start", [{}, {"warm_up": 0}, {"warm_up": 8760}])
@pytest.mark.parametrize("circuits", [1, 3])
def test_an_inspection_at_the_horizon_counts_once(restore, short_run, start, circuits):
    pair = {name: {"mtbf": 2000, "mttr": 1, "cost": 0, "duration": 0.1} for name in "ab"}
    settings = {"horizon": 8760, "inspect_every": 8760, "call_out": 100, "replications": 1}
    result = short_run(restore("(OR a b)", pair, circuits=circuits, **settings, **start), "listed")
    assert result.best.upkeep.yearly_inspection_cost.value == pytest.approx(100 * circuits)


def test_quiet_inspections_cost_the_same_whether_or_not_they_are_logged(restore, short_run):
    pair = {name: {"mtbf": 3000, "mttr": 1, "duration": 0.1, "part_cost": 9} for name in "ab"}
    case = restore("(OR a b)", pair, horizon=30_000, inspect_every=20, travel=1, replications=1)
    quick, logged = (short_run(case, "listed", log=log).best for log in (None, [].append))
    assert quick.upkeep.yearly_cost.value == pytest.approx(logged.upkeep.yearly_cost.value)
    assert quick.crew_load.value == pytest.approx(logged.crew_load.value)


def test_no_figure_depends_on_the_other_strategies(restore, short_run):
    switches = {
        name: {"mtbf": 900 * at, "mttr": 2, "cost": at} for at, name in enumerate("abcd", 1)
    }
    case = restore("(AND a (OR b (AND c d)))", switches, replications=3)
    alone, together = (short_run(case, names)["suspect"] for names in ("suspect", "listed,suspect"))
    assert (alone.score, alone.availability) == (together.score, together.availability)


def test_intervals_hold_where_a_dear_fault_is_rare(restore, short_run):
    """The asked-for histories would meet one incident among them, and c once in a hundred runs."""
    tuning = RestoreSizingTuning(usual_incidents=1000, usual_work=1.5e5)
    switches = {
        "a": {"mtbf": 1e5, "mttr": 4, "cost": 5},
        "b": {"mtbf": 1e6, "mttr": 4},
        "c": {"mtbf": 1e7, "mttr": 40, "cost": 4},
    }
    case = restore("(AND a b c)", switches, horizon=8760, replications=12, downtime_cost=10)
    down = 4e-5 + 4e-6 + 4e-6
    yearly = 8760 * (10 * down + 5e-5 + 6e-6 + 6e-7)
    results = [short_run(case, "listed", seed=seed, restore_tuning=tuning).best for seed in SEEDS]
    assert_95_percent_cover([result.score for result in results], yearly)
    assert_95_percent_cover([result.availability for result in results], 1 / (1 + down))


def test_intervals_leave_room_for_a_dear_fault_that_the_run_never_met(restore):
    """A run expects one failure of c, so over a third of the runs see no sign of it."""
    switches = {
        "a": {"mtbf": 1e4, "mttr": 0.1, "part_cost": 1},
        "c": {"mtbf": 1e6, "mttr": 100, "part_cost": 1000, "repair_sigma": 0},
    }
    case = restore("(AND a c)", switches, replications=10)
    results = [compare(case, "listed", checks=100, seed=seed).best for seed in SEEDS]
    assert sum("c" not in result.upkeep.outage_shares for result in results) > 30
    down = 0.1e-4 + 100e-6
    yearly = 8760 * (2e-4 + 1001e-6) / (1 + down)
    assert_95_percent_cover([result.score for result in results], yearly)
    assert_95_percent_cover([result.availability for result in results], 1 / (1 + down))
    minutes = [result.upkeep.outage_minutes for result in results]
    assert_95_percent_cover(minutes, 525_600 * down / (1 + down))


def test_a_run_grows_to_meet_a_rare_long_outage_or_says_that_it_has_not(restore, short_run):
    switches = {"a": {"mtbf": 1e5, "mttr": 1}, "c": {"mtbf": 1e7, "mttr": 2000}}
    case = restore("(AND a c)", switches)
    free, short = short_run(case, "listed"), compare(case, "listed", checks=200)
    assert free.best.checks * free.best.upkeep.outage_shares["c"] > 25
    assert not free.notes and "due to c" in short.notes[0]


def test_the_output_says_how_histories_start(restore, short_run):
    pair = dict.fromkeys("ab", CARD)
    for start, words in ({}, "from the steady state"), ({"warm_up": 0}, "from new equipment"):
        assert words in str(short_run(restore("(OR a b)", pair, replications=1, **start), "listed"))


def test_inspections_pay_in_the_long_run_though_not_in_the_first_year(restore, short_run):
    def yearly(**settings):
        case = restore("(OR a b)", dict.fromkeys("ab", CARD), downtime_cost=3000, **settings)
        return short_run(case, "listed").best.score.value

    new = {"warm_up": 0, "horizon": 8760}
    assert yearly(inspect_every=4000) < yearly() / 1.3
    assert yearly(inspect_every=4000, **new) > yearly(**new)


def test_the_luck_of_hidden_spares_is_taken_out_of_the_yearly_cost(restore, short_run, agrees):
    """A pair lasts a life and a half, in which its cards work for two lives together."""
    case = restore("(OR a b)", dict.fromkeys("ab", CARD), horizon=8760, circuits=20, crews=20)
    upkeep = short_run(case, "listed").best.upkeep
    assert agrees(upkeep.yearly_cost, 1000 * 20 * 8760 / 75_000)
    cost, count = (
        np.ptp(each.ci95) / each.value for each in (upkeep.yearly_cost, upkeep.yearly_incidents)
    )
    assert cost < count / 2


@pytest.mark.parametrize("crews", [1, 3])
@pytest.mark.parametrize("checks", [None, 300])
def test_visits_taken_whole_cost_the_same_as_step_by_step(restore, short_run, crews, checks):
    """A log makes every step, and every change of a switch, an event of its own."""
    rows = {
        name: {"mtbf": 150 * at, "mttr": 3, "cost": at, "duration": 0.2, "part_cost": 5 * at}
        for at, name in enumerate("abcdef", 1)
    }
    rows["e"] |= {"on_failure": "alarm"}
    rows["f"] |= {"life_shape": 2}
    settings = {"circuits": 3, "crews": crews, "travel": 1, "call_out": 9, "downtime_cost": 2}
    settings |= {"horizon": 6000, "inspect_every": 700, "replications": 2}
    case = restore("(AND a (OR (AND b c) (AND d e)) f)", rows, **settings)
    whole, stepped = (
        short_run(case, "suspect", checks=checks, log=log).best for log in (None, [].append)
    )
    assert whole.checks == stepped.checks > 200
    for figure in "score", "mean_cost", "tests", "availability", "waiting", "crew_load":
        assert getattr(whole, figure).value == pytest.approx(getattr(stepped, figure).value)
    assert whole.upkeep.hidden_faults.value == pytest.approx(stepped.upkeep.hidden_faults.value)


@pytest.mark.parametrize(("travel", "is_swamped"), [(4.9, False), (9, True)])
def test_crews_are_swamped_only_if_calls_wait(restore, short_run, travel, is_swamped):
    settings = {"circuits": 2, "inspect_every": 10, "horizon": 2000, "replications": 1}
    case = restore("(OR a b)", dict.fromkeys("ab", NEVER), travel=travel, **settings)
    comparison = short_run(case, "listed")
    assert comparison.best.crew_load.value > 0.97
    assert any("cannot keep up" in note for note in comparison.notes) == is_swamped

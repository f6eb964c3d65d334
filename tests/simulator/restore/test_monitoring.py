import pytest

from switchdiag import compare, worth

NEVER = {"mtbf": 1e15, "mttr": 1}


def test_a_monitored_pair_is_two_units_with_one_repairer(restore, short_run, agrees):
    pair = {name: {"mtbf": 100, "mttr": 20, "on_failure": "alarm", "part_cost": 3} for name in "ab"}
    result = short_run(restore("(OR a b)", pair, horizon=20_000), "listed").best
    total = 1 + 2 * 0.2 + 2 * 0.2**2
    assert agrees(result.availability, 1.4 / total, 0.01)
    assert agrees(result.crew_load, 1 - 1 / total)
    assert agrees(result.upkeep.yearly_cost, 3 * 8760 / 20 * (1 - 1 / total))
    assert result.tests.value == 0


def test_each_failure_that_raises_an_alarm_is_a_call(restore, short_run, agrees):
    switches = {"a": {"mtbf": 95, "mttr": 3, "on_failure": "alarm", "part_cost": 7}, "b": NEVER}
    result = short_run(restore("(OR a b)", switches, travel=2, call_out=30), "listed").best
    assert agrees(result.upkeep.yearly_mending_cost, 87.6 * 37)
    assert agrees(result.upkeep.hidden_faults, 0.05)
    assert result.checks == 0


@pytest.mark.parametrize("strategy", ["suspect", "listed", "cheapest"])
def test_strategies_know_what_the_alarms_show(restore, strategy):
    """With the alarms of b and c silent, only a is left."""
    dear = {"mtbf": 1e6, "mttr": 1, "cost": 50}
    switches = {"a": dear} | dict.fromkeys("bc", dear | {"on_failure": "alarm"})
    result = compare(restore("(AND a b c)", switches), strategy, checks=300).best
    assert (result.tests.value, result.mean_cost.value, result.expected_cost) == (0, 0, 0)


def test_the_mains_come_back_with_no_crew(restore, short_run, agrees):
    switches = {
        "mains": {"mtbf": 98, "mttr": 2, "on_failure": "recovers", "part_cost": 9},
        "b": NEVER,
    }
    case = restore("(AND mains b)", switches, call_out=1000, downtime_cost=5)
    result = short_run(case, "listed").best
    assert agrees(result.availability, 0.98, 0.01)
    assert agrees(result.upkeep.yearly_cost, 5 * 0.02 * 8760, 0.12)
    assert (result.crew_load.value, result.upkeep.outage_shares) == (0, {"mains": 1})


def test_a_dead_battery_shows_when_the_mains_fail(restore, short_run, agrees):
    """It is replaced at once, so it lives 300 hours and then lies dead until the next cut."""
    switches = {
        "mains": {"mtbf": 100, "mttr": 0.01, "on_failure": "recovers"},
        "battery": {"mtbf": 300, "mttr": 0, "part_cost": 8},
    }
    upkeep = short_run(restore("(OR mains battery)", switches), "suspect").best.upkeep
    assert agrees(upkeep.yearly_incidents, 8760 / 400)
    assert agrees(upkeep.hidden_faults, 1 / 4)
    assert upkeep.breakdown["parts"] == 8


def test_no_crew_replaces_the_mains(restore):
    switches = {
        "mains": {"mtbf": 100, "mttr": 30, "on_failure": "recovers", "part_cost": 0},
        "battery": {"mtbf": 300, "mttr": 1, "part_cost": 800},
    }
    events = []
    compare(restore("(OR mains battery)", switches), checks=90, log=events.append)
    assert {event.switch for event in events if event.event == "repair"} == {"battery"}


def test_an_outage_waits_only_for_the_job_in_hand(restore, agrees):
    """Other calls keep the one crew busy: an outage waits out half of a fixed five hours."""
    lamp = {"mtbf": 20, "mttr": 0, "on_failure": "alarm"}
    switches = {"a": {"mtbf": 4000, "mttr": 0}, "lamp": lamp, "b": NEVER}
    case = restore("(AND a (OR lamp b))", switches, travel=5, circuits=20, replications=10)
    result = compare(case, "listed", checks=100).best
    assert result.crew_load.value > 0.99
    assert agrees(result.waiting, 2.5 + 5 * 19 / 20, 0.1)


def test_in_the_morning_an_outage_goes_before_the_calls_of_the_night(restore, short_run):
    lamp = {"mtbf": 100, "mttr": 0, "on_failure": "alarm"}
    switches = {"a": {"mtbf": 2000, "mttr": 0}, "lamp": lamp, "b": NEVER}
    settings = {"travel": 0.5, "circuits": 10, "working_hours": [8, 16], "replications": 1}
    events = []
    short_run(restore("(AND a (OR lamp b))", switches, **settings), "listed", log=events.append)
    starts = {event.job: event.time for event in events if event.event == "start"}
    nightly = [e for e in events if e.event == "alarm" and e.job and 1 < e.time % 24 < 8]
    firsts = [starts[alarm.job] % 24 == pytest.approx(8.5) for alarm in nightly]
    assert sum(firsts) >= 0.8 * len(nightly) > 0


FADING = {
    "fade": {"mtbf": 200, "mttr": 0.01, "on_failure": "recovers"},
    "mains": {"mtbf": 100, "mttr": 0.01, "on_failure": "recovers"},
    "battery": {"mtbf": 300, "mttr": 0, "part_cost": 8},
    "card": {"mtbf": 1000, "mttr": 0, "part_cost": 8},
}
FADING_CIRCUIT = "(AND fade (OR mains battery) card)"


def test_outages_that_end_by_themselves_are_no_jobs(restore, agrees):
    """A battery lives 300 hours, and lies dead for 100 more until the mains fail."""
    case = restore(FADING_CIRCUIT, FADING, circuits=3, crews=3)
    jobs = 3 * 8760 * (1 / 400 + 1 / 1000)
    assert worth(case).jobs_a_year == pytest.approx(jobs, rel=1e-3)
    assert agrees(compare(case, "listed", checks=3000).best.upkeep.yearly_incidents, jobs)


def test_a_dead_battery_is_to_blame_when_the_mains_fail(restore):
    case = restore(FADING_CIRCUIT, FADING)
    rates = {"fade": 1 / 200, "battery": 1 / 400, "card": 1 / 1000}
    shares = compare(case, "listed", checks=3000).best.upkeep.outage_shares
    wanted = {name: rate / sum(rates.values()) for name, rate in rates.items()}
    assert shares == pytest.approx(wanted, abs=0.02)
    of_incidents = {"fade": 0, "mains": 0, "battery": 5 / 7, "card": 2 / 7}
    assert case.posed().wording.outage_shares() == pytest.approx(of_incidents, abs=1e-3)


def test_the_parts_of_a_redundant_pair_share_its_outages(restore):
    """The short-lived one nearly always fails first, and the other sets off the alarm."""
    switches = {"a": {"mtbf": 10, "mttr": 0}, "b": {"mtbf": 1000, "mttr": 0}}
    case = restore("(OR a b)", switches)
    halves = pytest.approx({"a": 0.5, "b": 0.5})
    assert compare(case, "listed", checks=100).best.upkeep.outage_shares == halves
    assert case.posed().wording.outage_shares() == halves

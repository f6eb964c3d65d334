from itertools import pairwise
from pathlib import Path

import pytest

from switchdiag import InputError, compare, load
from switchdiag.reports.event_log import read_event_log
from switchdiag.scenarios import replay

BRIDGE = "(OR (AND a b) (AND c d) (AND a e d) (AND c e b))"
WORK = {
    "tests": {"top": {"checks": "(AND a b)", "cost": 1, "duration": 0.1, "false_alarm": 0.1}},
    "repairs": {"restart": {"mends": ["a", "e"], "cost": 0.1, "duration": 0.1, "success": 0.5}},
    "setups": {"cover": {"cost": 1, "duration": 0.2}},
}


def mean_costs(comparison):
    return pytest.approx({result.name: result.mean_cost.value for result in comparison})


@pytest.mark.parametrize("checks", [None, 100])
def test_the_log_replays_to_the_same_costs_with_all_realism_on(restore, short_run, checks):
    switches = {
        name: {"mtbf": 40 * at, "mttr": 3, "cost": at, "part_cost": 2, "life_shape": at / 2}
        for at, name in enumerate("abcde", 1)
    }
    switches["b"] |= {"on_failure": "alarm", "needs": ["cover"]}
    switches["c"] |= {"duration": 0.5, "needs": ["cover"], "swap": False}
    switches["d"] |= {"on_failure": "recovers"}
    settings = {"circuits": 3, "crews": 2, "travel": 1, "working_hours": [6, 20], "deadline": 5}
    settings |= {"inspect_every": 90, "call_out": 9, "downtime_cost": 2, "replications": 1}
    settings |= {"common_causes": [{"switches": ["a", "c"], "mtbf": 300}], "horizon": 3000}

    def dearest(problem):
        return lambda state: max(problem.useful_tests(state), key=lambda step: problem.costs[step])

    case, events = restore(BRIDGE, switches, WORK, penalty=7, **settings), []
    entrants = ["suspect", "listed", dearest]
    comparison = short_run(case, entrants, checks=checks, log=events.append)
    assert replay(case, events) == mean_costs(comparison)
    assert replay(case, events) == mean_costs(short_run(case, entrants, checks=checks))
    assert checks is None or {result.checks for result in comparison} == {checks}
    steps = sorted(
        (e for e in events if e.event in ("start", "test", "repair")), key=lambda e: e[:3]
    )
    assert all(a.time <= b.time for a, b in pairwise(steps) if a[:3] == b[:3])
    at = next(at for at, e in enumerate(events) if e.outcome == "open" and e.switch != "top")
    events[at] = events[at]._replace(outcome="closed")
    with pytest.raises(InputError, match=f"event {at + 1}: this 'test' does not fit"):
        replay(case, events)


def test_a_log_of_incidents_drawn_afresh_replays(restore):
    switches = {name: {"q": 0.2, "mttr": 1, "part_cost": 3, "needs": ["cover"]} for name in "abcde"}
    case, events = restore(BRIDGE, switches, WORK, call_out=4, deadline=2, penalty=9), []
    comparison = compare(case, "listed", checks=60, log=events.append)
    assert replay(case, events) == mean_costs(comparison)


def test_a_log_of_the_first_release_replays():
    path = Path(__file__).with_name("log-version-1.csv")
    found = replay(load(path.with_suffix(".toml")), read_event_log(path))
    assert found == {"listed": pytest.approx(41.83821341681878)}

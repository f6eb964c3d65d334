"""A crew acts on what it saw, and never on what is really so."""

import pytest

from switchdiag import compare
from switchdiag.networks.errors import InputError


def visits(case, strategy, incidents):
    """Each visit's events, with the switches that were open just before each."""
    events, found, faults = [], [], set()
    compare(case, {"crew": strategy}, checks=incidents, log=events.append)
    for event in events:
        if event.event == "start":
            found.append([])
        if found:
            found[-1].append((event, frozenset(faults)))
        if event.event == "failure":
            faults.add(event.switch)
        elif event.event in ("recovery", "repair"):
            faults.discard(event.switch)
    return found


def names(visit, kind, outcome=None):
    return {e.switch for e, _ in visit if e.event == kind and outcome in (None, e.outcome)}


def test_an_outage_that_ends_by_itself_shows_no_hidden_fault(restore):
    """When the mains come back during a test, the crew learns only what its tests have read."""
    switches = {
        "a": {"mtbf": 100, "mttr": 1, "duration": 2},
        "b": {"mtbf": 100, "mttr": 1, "duration": 2},
        "mains": {"mtbf": 30, "mttr": 2, "on_failure": "recovers"},
        "battery": {"mtbf": 50, "mttr": 1},
    }
    case = restore("(AND (OR a b) (OR mains battery))", switches, replications=1, warm_up=0)
    ended_unaided = 0
    for visit in visits(case, "listed", 400):
        kinds = [event.event for event, _ in visit]
        if kinds.count("restored") == 1 and kinds[kinds.index("restored") - 1] == "recovery":
            ended_unaided += 1
            after = visit[kinds.index("restored") :]
            mended = {e.switch for e, _ in after[2:] if e.event == "repair"}
            assert mended <= names(visit, "test", "open")
    assert ended_unaided > 50


def feeds_first(problem):
    wanted = [problem.test_named(name) for name in ("east", "west", "replace a")]
    return lambda state: next(each for each in wanted if problem.is_useful(state, each))


def test_a_crew_acts_on_its_deduction_even_where_that_is_wrong(restore):
    """Both feeds test closed, so b must be open. But the feeds may have been out by turns."""
    feed = {"mtbf": 3, "mttr": 3, "duration": 2, "on_failure": "recovers"}
    switches = {
        "east": feed,
        "west": feed,
        "a": {"mtbf": 5, "mttr": 0.1, "part_cost": 1, "swap": False},
        "b": {"mtbf": 1000, "mttr": 0.1, "part_cost": 9, "swap": False},
    }
    case = restore("(OR a (AND east west b))", switches, replications=1, warm_up=0)
    in_vain = [
        visit
        for visit in visits(case, feeds_first, 1000)
        if any(e.event == "repair" and e.switch == "b" and "b" not in was for e, was in visit)
    ]
    assert in_vain
    assert all(names(visit, "test", "closed") >= {"east", "west"} for visit in in_vain)


def test_a_replacement_cannot_be_given_a_chance_of_failing(restore):
    """The simulated crews take every replacement to succeed."""
    part = {"mtbf": 100, "mttr": 1}
    with pytest.raises(InputError, match="unknown key 'success'"):
        restore("(AND a b)", {"a": part | {"success": 0.5}, "b": part})
    repair = {"mends": ["a"], "cost": 1, "success": 0.5, "verb": "replace"}
    with pytest.raises(InputError, match="unknown key 'verb'"):
        restore("(AND a b)", {"a": part, "b": part}, {"repairs": {"refit": repair}})

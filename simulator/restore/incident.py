"""Posing a scenario's restore problem: what a crew can do, and the odds at an alarm.

`Scenario.posed` and `sizing.py` call this. An *incident* is one outage that a crew is called to. A
switch is *clocked* if it has an mtbf, and so a rate of failure. If any switch is, the odds at an
alarm are those of the *long run*, the steady state of the faults that lie hidden between outages
(`long_run.py`). Where parts have only chances, the switches are independent, given that the circuit
is open.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import TypeVar

import numpy as np

from ...networks.action import Action
from ...networks.errors import InputError, some_of
from ...networks.network import Network
from ...networks.problem import Problem
from ...networks.stopping import seconds_left
from ...strategies.jobs.outage.posing import down_job, down_of, restore_job
from ...strategies.jobs.outage.restoring import RestoreJob
from ...strategies.knowledge import Alarm
from ..scenario_data import ScenarioData
from .long_run import LongRun, alarm_at, long_run

Posed = TypeVar("Posed", bound=Problem)


def restore_problem(scenario: ScenarioData) -> Problem:
    """The problem of one incident. Each step's price includes the downtime that it takes."""
    if not scenario.parts:  # it is no network of switches
        check_restorable(scenario)
        if not scenario.actions:  # the user's own problem, which has its repairs already
            return scenario.problem
        return _called_out(scenario.in_the_field(), scenario)
    if len(scenario.clocked):
        return long_run_of(scenario).problem
    return posed_without_odds(scenario)


def down_problem(scenario: ScenarioData) -> Problem:
    """The question of why the circuit is open: an outage in which nothing is repaired.

    In the restore job it has that job's odds. In the check job no fault lies hidden past its mttr,
    so the odds are the network's own. They are taken at an alarm if every switch has a rate and
    none stands under a NOT, where a repair too could open the circuit.
    """
    network, parts = scenario.problem, scenario.parts
    if not (parts and isinstance(network, Network)):
        return down_of(network)
    if scenario.settings.job == "restore":
        return down_of(restore_problem(scenario))
    alarm = None
    if not (is_drawn_afresh(scenario) or network.formula.has_negated_switch):
        alarm = Alarm(network.p, network.q, 1 / np.array([part.mtbf for part in parts], float))
    problem = down_job(network, scenario.actions, scenario.priced_access, alarm)
    return problem.described((), scenario.units)


def long_run_of(scenario: ScenarioData) -> LongRun:
    """The scenario's long run. Two are cached, as a run may need the stated and the true one."""
    return _long_run_of(scenario, seconds_left() < inf)


@lru_cache(2)
def _long_run_of(scenario: ScenarioData, has_time_limit: bool) -> LongRun:
    """`has_time_limit` only keys the cache, as a result found under a limit may be rougher."""
    return long_run(posed_without_odds(scenario), scenario.parts, scenario.settings)


def is_drawn_afresh(scenario: ScenarioData) -> bool:
    """Whether some part has no rate of failure, so that there are no years to simulate."""
    return not scenario.parts or len(scenario.clocked) < len(scenario.parts)


def in_truth(scenario: ScenarioData) -> ScenarioData:
    """The scenario with the true figures in place of those that strategies believe."""
    parts = tuple(part.in_truth() for part in scenario.parts)
    return replace(scenario, problem=scenario.truth, parts=parts)


def check_restorable(scenario: ScenarioData) -> None:
    """Refuse a scenario that says nothing of how faults come, or of how they are mended."""
    problem, parts = scenario.problem, scenario.parts
    _refuse_sure_errors(scenario.actions)
    if not parts:
        actions = scenario.actions or problem.actions
        if all(action.verb == "test" for action in actions):
            raise InputError('the restore job needs parts to replace; use job = "check"')
    elif len(scenario.clocked):
        assert isinstance(problem, Network)
        # A switch with neither figure never changes. Together, those must not open the circuit.
        timed = np.array([bool(part.mtbf or part.mttr) for part in parts])
        # The world that is tried has all of those open, and every other switch closed.
        if not problem.is_closed(timed[None].astype(np.uint8))[0]:
            lacking = some_of([problem.names[at] for at in np.flatnonzero(~timed)])
            raise InputError(
                f"beside switches with an mtbf, the restore job needs mtbf and mttr for {lacking}, "
                "to know how often they open the circuit; add them"
            )


def _refuse_sure_errors(actions: Iterable[Action]) -> None:
    """Refuse a test that is always wrong: a crew would repeat it for ever."""
    for test in actions:
        for key, truth in ("miss", "open"), ("false_alarm", "closed"):
            if getattr(test, key) == 1:
                raise InputError(
                    f"the test {test.name} has {key} = 1, so it is always wrong when it should "
                    f"read {truth}; give a chance below 1, such as 0.01 for 1%, or leave it out"
                )


def posed_without_odds(scenario: ScenarioData) -> RestoreJob:
    """The restore problem with stand-in odds at an alarm, which `long_run` replaces.

    With no clocked switch there is no alarm, and the odds are final. The test of a part that raises
    its own alarm becomes a glance at that alarm, which costs nothing.
    """
    check_restorable(scenario)
    network = scenario.problem
    assert isinstance(network, Network)
    named_parts = zip(network.names, scenario.parts, strict=True)
    kinds = {name: part.on_failure for name, part in named_parts}
    glances = {
        name: Action(name, duration=0, instructions="Look at its alarm")
        for name, kind in kinds.items()
        if kind == "alarm"
    }
    actions = [action for action in scenario.actions if action.label not in glances]
    ones = np.ones(len(kinds))  # the stand-in for every switch's odds and rate
    problem = restore_job(
        network,
        (*glances.values(), *actions),
        scenario.priced_access,
        alarm_at(ones, ones) if len(scenario.clocked) else None,
        [name for name, kind in kinds.items() if kind == "recovers"],
    ).described((), scenario.units)
    return _called_out(problem, scenario)


def _called_out(problem: Posed, scenario: ScenarioData) -> Posed:
    """Set the price and time of getting to the site on `problem`, and add the deadline."""
    settings = scenario.settings
    return problem.with_agreement(
        call_out=settings.call_out + settings.downtime_cost * settings.travel,
        call_out_time=settings.travel,
        deadline=settings.deadline,
        penalty=settings.penalty,
    )

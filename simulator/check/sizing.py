"""Setting up the check job, sized by counted work so that a default run ends in seconds.

Sizes follow from the scenario alone, so that no figure depends on which strategies take part.
"""

from dataclasses import replace
from math import floor, inf, log10

import numpy as np

from ...networks.errors import LimitError
from ...networks.problem import Problem
from ...strategies.search.work import choice_work, walk_work, work_of
from ..experiment import MOST_WORK, OnProgress
from ..lineup import Entrant, Roster, lineup
from ..scenario import Scenario
from .arrivals import mean_gap
from .batch import Batch, Checker
from .fleet import CELLS, Fleet
from .job import CheckJob
from .rare import rare_availability, rare_faults

USUAL_CHECKS = 100_000

DEFAULT_WORK = 1e6
"""Counted microseconds for one strategy, in a run whose length is not stated."""

MOST_CHANGES = 5e6
"""Of switches between one check and the next, which must fit in memory together."""

MOST_CLOCKS = 5_000_000

_QUEUE_WORK, _CHANGE_WORK, _HISTORY_WORK, _BLOCK_WORK = 2.0, 0.3, 30.0, 1e5
_WINDOW_CHECKS, _WINDOW_CHANGES = 20_000, 50_000


def check_job(
    scenario: Scenario, roster: Roster, checks: int | None, seed: int, report: OnProgress
) -> CheckJob:
    problem, settings, gap = scenario.posed(), scenario.settings, mean_gap(scenario.settings)
    entrants, fleet = lineup(scenario, problem, roster), Fleet(scenario, problem)
    for entrant in entrants:
        entrant.check_fit()
    changes = fleet.changes_per_time * settings.check_interval
    _check_limits(scenario, changes)
    distinct = _distinct_share(fleet)
    drawing = fleet.width / 100 + changes * (_CHANGE_WORK + min(fleet.width, 2000) / 200)
    walking, queueing = walk_work(problem), _QUEUE_WORK * scenario.has_crews
    check_work = drawing + walking * distinct + queueing

    notes: list[str] = []
    if checks is None and settings.horizon is None:
        timed = fleet.has_clocks or scenario.has_crews
        usual = settings.replications * max(settings.year / gap, 100) if timed else USUAL_CHECKS
        checks = max(round(usual), settings.replications)
        affordable = max(DEFAULT_WORK / (check_work - 0.75 * drawing), 10 * settings.replications)
        if affordable < usual:
            checks = _round_down(affordable)
            notes.append(f"Checks are slow here, so {checks:,} were made; --checks sets more.")
    replications = min(settings.replications, checks or settings.replications)
    horizon = gap * checks / replications if checks else settings.horizon or settings.year
    each = (horizon + (settings.warm_up or 0)) / gap
    if each * check_work * replications * len(entrants) > MOST_WORK:
        raise LimitError(
            f"{each * replications:.3g} checks would take days; ask for fewer, or shorten the "
            "horizon and the warm_up"
        )
    # Without clocks, what a check finds does not depend on when it begins. So the crews are
    # followed for long enough to measure them, and later checks are only walked in batches.
    queued = inf if fleet.has_clocks else max(USUAL_CHECKS // replications, 1000)
    if scenario.has_crews and queued < horizon / gap:
        notes.append(f"Waiting and crew load are from the first {queued:,} checks of each history.")

    lanes = replications * settings.circuits
    rare = rare_faults(fleet, horizon / gap * replications, lanes, horizon)
    draws = int(max(min(DEFAULT_WORK / replications / walking, max(each, 300), 5000), 10))
    availability = rare_availability(fleet, lanes, horizon)
    if rare:
        notes.append(
            "Faults are rare here, so their cost comes from extra draws that favour them, "
            "weighted back to the true odds."
        )
    if availability:
        notes.append("The availability is exact: it follows from the odds, and not from the run.")

    cells = CELLS / max(fleet.width, 1)
    window = min(_WINDOW_CHECKS, cells, min(_WINDOW_CHANGES, cells) / max(changes, 1e-9))
    held = max(settings.circuits, settings.crews or 1)
    together = min(window / each, _BLOCK_WORK / (each * check_work), min(cells, 5000) / held)

    for done, entrant in enumerate(entrants):
        report(done / len(entrants), f"planning {entrant.name}")
        _ = entrant.plan
    walks = (each * distinct + draws * bool(rare)) * sum(map(_walk_work, entrants))
    work = each * drawing + walks + (min(each, queued) * queueing + _HISTORY_WORK) * len(entrants)
    return CheckJob(
        *(scenario, tuple(entrants), seed, horizon, replications, checks, work, tuple(notes)),
        fleet=fleet,
        truth=_truth(scenario, problem),
        checkers=tuple(Checker(each, scenario.durations, distinct < 0.2) for each in entrants),
        together=max(int(together), 1),
        window=window,
        queued=queued if scenario.has_crews else 0,
        rare=rare,
        rare_draws=draws,
        availability=availability,
    )


def _check_limits(scenario: Scenario, changes: float) -> None:
    if changes > MOST_CHANGES:
        raise LimitError(
            f"switches change {changes:.3g} times between two checks, and the limit is "
            f"{MOST_CHANGES:g}; write mtbf, mttr and check_every in one time unit"
        )
    if len(scenario.clocked) * scenario.settings.circuits > MOST_CLOCKS:
        raise LimitError(
            f"the circuits may have {MOST_CLOCKS:,} clocked switches in all; use fewer"
        )


def _truth(scenario: Scenario, problem: Problem) -> Problem:
    return replace(scenario, problem=scenario.truth).posed() if scenario.is_misjudged else problem


def _walk_work(entrant: Entrant) -> float:
    """Rough microseconds to follow a plan through one check. It only chooses the executor."""
    plan, problem = entrant.plan, entrant.problem
    mean_price = float(problem.costs.mean()) if len(problem.names) else 0
    steps = min(plan.expected_cost / mean_price + 1, len(problem.names)) if mean_price else 1
    if plan.diagram is not None:
        return 0.02 + steps / 100
    if plan.policy.walk is not None:
        return steps * work_of(plan.policy.walk, 1) + len(problem.names) / 50
    return steps * choice_work(problem, plan.policy.policy)


def _distinct_share(fleet: Fleet) -> float:
    """Equal worlds are walked once, and on reliable equipment most worlds are equal."""
    if not fleet.width:
        return 1
    worlds = fleet.worlds(fleet.draw(np.random.default_rng(0), 40))
    return len(Batch(worlds).distinct[0]) / len(worlds)


def _round_down(count: float) -> int:
    unit = 10 ** floor(log10(count))
    return int(count // unit * unit)

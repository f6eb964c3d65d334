"""Setting up the restore job. Its size follows from the scenario alone, whatever strategies run."""

from collections.abc import Callable
from math import ceil

from ...networks.errors import InputError, LimitError, some_of
from ...networks.problem import Problem
from ..experiment import MOST_WORK, Experiment
from ..lineup import Entrant, Roster, lineup
from ..scenario import Scenario
from ..settings import Settings
from .afresh import AfreshJob
from .incident import in_truth, is_drawn_afresh, long_run_of, restore_problem
from .job import RestoreJob
from .long_run import long_run
from .pace import USUAL_WORK, Pace

MOST_SWITCHES = 200_000
"""In all circuits together."""

_OF_CLOCKS = "horizon", "warm_up", "crews", "working_hours", "working_days", "common_causes"

Report = Callable[[float, str], None]


def restore_job(
    scenario: Scenario, strategies: Roster, incidents: int | None, seed: int, report: Report
) -> Experiment:
    settings, size = scenario.settings, len(scenario.parts)
    replications = min(settings.replications, incidents or settings.replications)
    if is_drawn_afresh(scenario):
        return _afresh_job(scenario, strategies, incidents, seed, replications, report)
    if size * settings.circuits > MOST_SWITCHES:
        raise LimitError(f"the restore job takes {MOST_SWITCHES:,} switches in all; use fewer")
    stated = long_run_of(scenario)
    truth = long_run_of(in_truth(scenario)) if scenario.is_misjudged else stated
    pace = Pace(scenario, truth)
    horizon, pooled, notes = pace.sample(incidents, replications)
    notes += pace.doubts(incidents or pooled * horizon * replications * pace.in_all)
    work = pooled * pace.work(horizon)
    if work * replications > MOST_WORK:
        raise LimitError(
            "this run would take days; shorten it, and write the horizon, mtbf and inspect_every "
            "in one time unit"
        )
    if 0 < truth.visit < (length := pace.warm_up + pace.settling + horizon) * 1e-13:
        raise LimitError(
            f"in a history of length {length:.3g} the clock cannot resolve a repair; give a "
            "shorter horizon, and write mtbf and mttr in one time unit"
        )
    entrants = _planned(lineup(scenario, stated.problem, strategies), truth.problem, report)
    run = seed, horizon, replications, incidents, work * len(entrants), notes
    parts = [part.in_truth() for part in scenario.parts]
    odds = {
        each.name: long_run(truth.problem, parts, settings, each.diagram, 250).is_open
        for each in entrants
        if pace.is_hurried and each.diagram
    }
    return RestoreJob(scenario, entrants, *run, truth, pooled, pace.warm_up, pace.settling, odds)


def _planned(entrants: list[Entrant], truth: Problem, report: Report) -> tuple[Entrant, ...]:
    for entrant in entrants:
        entrant.problem = truth if entrant.rates == "true" else entrant.problem
        entrant.check_fit()
    for done, entrant in enumerate(entrants):
        report(done / len(entrants), f"planning {entrant.name}")
        entrant.chart()
    return tuple(entrants)


def _afresh_job(
    scenario: Scenario,
    strategies: Roster,
    incidents: int | None,
    seed: int,
    replications: int,
    report: Report,
) -> AfreshJob:
    settings, stated = scenario.settings, restore_problem(scenario)
    truth = restore_problem(in_truth(scenario)) if scenario.is_misjudged else stated
    entrants = lineup(scenario, stated, strategies)
    for entrant in (entrant for entrant in entrants if entrant.rates == "learnt"):
        raise InputError(f"{entrant.name} learns rates over the years; give every switch an mtbf")
    each = 2 + len(stated.names) / 4
    incidents = incidents or max(1000 * ceil(min(USUAL_WORK / each / 1000, 100)), replications)
    if incidents * each > MOST_WORK:
        raise LimitError("this run would take days; ask for fewer incidents")
    notes = "Each incident is drawn afresh, and none waits."
    if scenario.parts:
        notes += " For yearly figures, give every switch an mtbf."
    if unused := [key for key in _OF_CLOCKS if getattr(settings, key) != getattr(Settings(), key)]:
        notes += f" This run does not use {some_of(unused)}."
    work = incidents / replications * each * len(entrants)
    run = seed, settings.year, replications, incidents, work, (notes,)
    return AfreshJob(scenario, _planned(entrants, truth, report), *run, truth)

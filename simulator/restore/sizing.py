"""Setting up a simulation of the restore job: its size, its limits and its entrants' plans.

`../comparing.py` calls `restore_experiment`. The size follows from the scenario alone
(`run_length.py`), whichever strategies take part.

An *incident* is an outage that a crew can end. The *roster* names the strategies that the user
asked for, and each becomes an *entrant*, which holds its plan (`../lineup.py`). Entrants plan on
the *stated* figures, while the simulation draws from the *true* ones, which differ if the scenario
is *misjudged*. A *yardstick* is an entrant that is told the true ones. If some part has no failure
rate, no time is simulated, and each incident is *drawn afresh*, independently of the others.
"""

from functools import partial
from math import ceil

from ...networks.arrays import Floats
from ...networks.errors import InputError, LimitError, some_of
from ...networks.problem import Problem
from ..experiment import MOST_RUN_WORK, Experiment, OnProgress
from ..lineup import Entrant, Roster, lineup
from ..scenario_data import ScenarioData
from .afresh import AfreshExperiment
from .experiment import RestoreExperiment
from .incident import in_truth, is_drawn_afresh, long_run_of, restore_problem
from .long_run import long_run
from .repricing import repriced
from .run_length import RunLength
from .tuning import DEFAULT_RESTORE_TUNING, RestoreSizingTuning

MOST_SIMULATED_SWITCHES = 200_000
"""The limit on the switches of all circuits together."""

_CLOCK_RESOLUTION = 1e-13
"""The least share of a history's length that a visit may take, for floats to measure it."""

_TIME_KEYS = "horizon", "warm_up", "crews", "working_hours", "working_days", "common_causes"
"""The settings that mean nothing where each incident is drawn afresh."""


def restore_experiment(
    scenario: ScenarioData,
    roster: Roster,
    incidents: int | None,
    seed: int,
    report: OnProgress,
    tuning: RestoreSizingTuning = DEFAULT_RESTORE_TUNING,
) -> Experiment:
    """Size the run and make the plans. `incidents`, if given, replaces the horizon.

    `report` is told how far the planning has come.
    """
    settings = scenario.settings
    replications = min(settings.replications, incidents or settings.replications)
    if is_drawn_afresh(scenario):
        return _afresh_experiment(scenario, roster, incidents, seed, replications, report, tuning)
    if len(scenario.parts) * settings.circuits > MOST_SIMULATED_SWITCHES:
        raise LimitError(
            f"the restore job takes {MOST_SIMULATED_SWITCHES:,} switches in all; use fewer"
        )
    stated = long_run_of(scenario)
    truth = long_run_of(in_truth(scenario)) if scenario.is_misjudged else stated
    lengths = RunLength(scenario, truth, tuning)
    horizon, pooled, notes = lengths.sample(incidents, replications)
    expected_incidents = incidents or pooled * horizon * replications * lengths.incident_rate
    notes += lengths.warnings(expected_incidents)
    work = pooled * lengths.work(horizon)
    _check_limits(work * replications, lengths.warm_up + lengths.settling + horizon, truth.visit)

    entrants = lineup(scenario, stated.problem, roster, partial(repriced, scenario))
    _make_plans(entrants, truth.problem, report)
    parts = [part.in_truth() for part in scenario.parts]
    # A circuit that has too little time to reach its steady state must start close to it, and
    # that state depends on the plan.
    rough_odds: dict[str, Floats] = {}
    for entrant in entrants:
        if lengths.is_cut_short and entrant.diagram:
            own = long_run(truth.problem, parts, settings, entrant.diagram, tuning.rough_long_run)
            rough_odds[entrant.name] = own.is_open
    return RestoreExperiment(
        scenario=scenario,
        entrants=tuple(entrants),
        seed=seed,
        horizon=horizon,
        replications=replications,
        jobs=incidents,
        work=work * len(entrants),
        notes=notes,
        truth=truth,
        pooled=pooled,
        warm_up=lengths.warm_up,
        settling=lengths.settling,
        rough_odds=rough_odds,
    )


def _check_limits(work: float, length: float, visit: float) -> None:
    """Refuse too much `work`, and a history of a `length` beside which a `visit` rounds away."""
    if work > MOST_RUN_WORK:
        raise LimitError(
            "this run would take days; shorten it, and write the horizon, mtbf and inspect_every "
            "in one time unit"
        )
    if 0 < visit < length * _CLOCK_RESOLUTION:
        raise LimitError(
            f"in a history of length {length:.3g} the clock cannot resolve a repair; give a "
            "shorter horizon, and write mtbf and mttr in one time unit"
        )


def _make_plans(entrants: list[Entrant], truth: Problem, report: OnProgress) -> None:
    """Find each entrant's flowchart. A yardstick plans on `truth`."""
    for entrant in entrants:
        if entrant.is_yardstick:
            entrant.problem = truth
        entrant.check_fit()
    for done, entrant in enumerate(entrants):
        report(done / len(entrants), f"planning {entrant.name}")
        entrant.chart()


def _afresh_experiment(
    scenario: ScenarioData,
    roster: Roster,
    incidents: int | None,
    seed: int,
    replications: int,
    report: OnProgress,
    tuning: RestoreSizingTuning,
) -> AfreshExperiment:
    """A run of independent incidents. With no `incidents`, the usual work sets their number."""
    stated = restore_problem(scenario)
    truth = restore_problem(in_truth(scenario)) if scenario.is_misjudged else stated
    entrants = lineup(scenario, stated, roster, partial(repriced, scenario))
    for entrant in entrants:
        if entrant.rates == "learnt":
            raise InputError(
                f"{entrant.name} learns rates over the years; give every switch an mtbf"
            )
    incident_work = 2 + len(stated.names) / 4  # a fixed charge, and one for each action
    if not incidents:
        affordable = min(tuning.usual_work / incident_work, tuning.most_afresh_incidents)
        incidents = max(1000 * ceil(affordable / 1000), replications)  # in whole thousands
    if incidents * incident_work > MOST_RUN_WORK:
        raise LimitError("this run would take days; ask for fewer incidents")
    _make_plans(entrants, truth, report)
    return AfreshExperiment(
        scenario=scenario,
        entrants=tuple(entrants),
        seed=seed,
        horizon=scenario.settings.year,
        replications=replications,
        jobs=incidents,
        work=incidents / replications * incident_work * len(entrants),
        notes=(_afresh_note(scenario),),
        truth=truth,
    )


def _afresh_note(scenario: ScenarioData) -> str:
    note = "Each incident is drawn afresh, and none waits."
    if scenario.parts:
        note += " For yearly figures, give every switch an mtbf."
    unused = scenario.settings.stated(_TIME_KEYS)
    if unused:
        note += f" This run does not use {some_of(unused)}."
    return note

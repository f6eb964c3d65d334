"""Setting up a simulation of the check job, sized so that a default run ends in seconds.

`comparing.prepare` calls `check_experiment`. Work is counted in rough microseconds, by a linear
model of what a check takes. The length of the run and the sizes of its parts follow from the
scenario alone, so that no figure depends on which strategies take part.

- An *entrant* is a strategy that takes part, and the *roster* is those asked for (`lineup.py`). To
  *walk* a plan is to follow it through the world of one check.
- The *fleet* holds the odds of the circuits. Its *width* is the number of columns in a world.
- A switch with a *clock* fails and is repaired in time, and each of those events is a *change*.
- A *block* is some histories that are simulated together, and a *lane* is one circuit in one of
  them. A *window* is an interval of a block's time that is held in memory at once.
- The *horizon* is the length of a history.
"""

from dataclasses import replace
from math import floor, inf, log10
from typing import NamedTuple

import numpy as np

from ...networks.errors import LimitError
from ...networks.problem import Problem
from ...strategies.effort.work import choice_work, walk_work, work_of
from ..experiment import MOST_RUN_WORK, OnProgress
from ..lineup import Entrant, Roster, lineup
from ..scenario_data import ScenarioData
from .arrivals import mean_gap
from .batch import Batch, Checker
from .experiment import CheckExperiment
from .fleet import Fleet
from .rare import rare_availability, rare_faults
from .tuning import DEFAULT_CHECK_TUNING, CheckTuning

MOST_CHANGES_BETWEEN_CHECKS = 5e6
"""The limit on failures and repairs between two checks, which must fit in memory together."""

MOST_CLOCKS = 5_000_000
"""The limit on the switches with an mtbf, in all circuits together."""

# The work to queue one check, to draw one failure or repair, and to sum up one history.
_QUEUE_WORK = 2.0
_CHANGE_WORK = 0.3
_TALLY_WORK = 30.0

# The columns of a world that are drawn in a microsecond, and that are judged in one to see whether
# the circuit is closed. Past the third number, downtime is sampled, so its work grows no further.
_COLUMNS_DRAWN = 100
_COLUMNS_JUDGED = 200
_MOST_JUDGED_COLUMNS = 2000

_OTHERS_SHARE = 0.75
"""All strategies share the drawing of worlds. If there are four, the others bear this much."""

# A walk through a diagram has a fixed work, and then makes this many steps in a microsecond. A
# policy's own kernel first prepares each action, and does this many in a microsecond.
_DIAGRAM_WALK_WORK = 0.02
_DIAGRAM_STEPS = 100
_ACTIONS_PREPARED = 50

_FEWEST_CHANGES = 1e-9
"""It stands for 0 changes between two checks, to avoid a division by zero."""


class _CheckWork(NamedTuple):
    """The work of one check, by its parts."""

    drawing: float
    """To draw its world, which all strategies share."""
    walking: float
    """To follow a usual plan through one world."""
    distinct: float
    """The share of worlds that must be walked, because no equal one has been."""
    queueing: float
    """To take it through one strategy's crews."""

    @property
    def total(self) -> float:
        return self.drawing + self.walking * self.distinct + self.queueing


def check_experiment(
    scenario: ScenarioData,
    roster: Roster,
    checks: int | None,
    seed: int,
    report: OnProgress,
    tuning: CheckTuning = DEFAULT_CHECK_TUNING,
) -> CheckExperiment:
    """Size the run and make the plans.

    `checks`, if given, is the number of checks in the whole run, and replaces the scenario's
    horizon. Raises `LimitError` if the run would need too much time or memory.
    """
    settings = scenario.settings
    problem = scenario.check_problem()
    entrants = lineup(scenario, problem, roster)
    fleet = Fleet(scenario, problem)
    for entrant in entrants:
        entrant.check_fit()
    changes = fleet.changes_per_time * settings.check_interval
    _check_limits(scenario, changes)
    work = _work_of_a_check(fleet, changes, tuning)

    notes: list[str] = []
    if checks is None and settings.horizon is None:
        checks, notes = _default_checks(fleet, work, tuning)
    gap = mean_gap(settings)
    replications = min(settings.replications, checks or settings.replications)
    horizon = gap * checks / replications if checks else settings.horizon or settings.year
    # The mean number of checks in one history, with those of its warm-up.
    history_checks = (horizon + (settings.warm_up or 0)) / gap
    if history_checks * work.total * replications * len(entrants) > MOST_RUN_WORK:
        raise LimitError(
            f"{history_checks * replications:.3g} checks would take days; ask for fewer, or "
            "shorten the horizon and the warm_up"
        )

    # Without clocks, what a check finds does not depend on when it begins. So the crews are
    # followed for long enough to measure them, and later checks are only walked in batches.
    queued = inf
    if not fleet.has_clocks:
        queued = max(tuning.usual_checks // replications, tuning.fewest_queued_checks)
    if scenario.has_crews and queued < horizon / gap:
        notes.append(f"Waiting and crew load are from the first {queued:,} checks of each history.")

    lanes = replications * settings.circuits
    rare = rare_faults(fleet, horizon / gap * replications, lanes, horizon, tuning)
    rare_draws = _rare_draws(history_checks, replications, work, tuning)
    availability = rare_availability(fleet, lanes, horizon, tuning)
    if rare:
        notes.append(
            "Faults are rare here, so their cost comes from extra draws that favour them, "
            "weighted back to the true odds."
        )
    if availability:
        notes.append("The availability is exact: it follows from the odds, and not from the run.")

    for done, entrant in enumerate(entrants):
        report(done / len(entrants), f"planning {entrant.name}")
        _ = entrant.plan  # which is made now, and kept
    window, together = _window_and_block(fleet, changes, history_checks, work, tuning)
    # The work of one history, for all entrants together.
    walks = history_checks * work.distinct + (rare_draws if rare else 0)
    walking = walks * sum(map(_walk_work, entrants))
    summing = (min(history_checks, queued) * work.queueing + _TALLY_WORK) * len(entrants)
    are_alike = work.distinct < tuning.alike_share
    return CheckExperiment(
        scenario=scenario,
        entrants=tuple(entrants),
        seed=seed,
        horizon=horizon,
        replications=replications,
        jobs=checks,
        work=history_checks * work.drawing + walking + summing,
        notes=tuple(notes),
        fleet=fleet,
        truth=_truth(scenario, problem),
        checkers=tuple(Checker(each, scenario.durations, are_alike) for each in entrants),
        together=together,
        window=window,
        queued=queued if scenario.has_crews else 0,
        rare=rare,
        rare_draws=rare_draws,
        availability=availability,
        tuning=tuning,
    )


def _work_of_a_check(fleet: Fleet, changes: float, tuning: CheckTuning) -> _CheckWork:
    """The work of one check, where a circuit has `changes` between two checks on average."""
    # After each change the circuit is judged anew, to measure its downtime.
    change_work = _CHANGE_WORK + min(fleet.width, _MOST_JUDGED_COLUMNS) / _COLUMNS_JUDGED
    return _CheckWork(
        distinct=_distinct_share(fleet, tuning.trial_worlds),
        drawing=fleet.width / _COLUMNS_DRAWN + changes * change_work,
        walking=walk_work(fleet.problem),
        queueing=_QUEUE_WORK if fleet.scenario.has_crews else 0.0,
    )


def _default_checks(fleet: Fleet, work: _CheckWork, tuning: CheckTuning) -> tuple[int, list[str]]:
    """The checks of a run whose length is not stated, with a note if it had to be shortened.

    That is the usual number, or a year in each history if time plays a part. It is cut to what one
    strategy can make within `tuning.usual_work`.
    """
    settings = fleet.scenario.settings
    replications = settings.replications
    usual: float = tuning.usual_checks
    if fleet.has_clocks or fleet.scenario.has_crews:
        usual = replications * max(settings.year / mean_gap(settings), tuning.usual_history_checks)
    own_work = work.total - _OTHERS_SHARE * work.drawing
    affordable = max(tuning.usual_work / own_work, tuning.fewest_history_checks * replications)
    if affordable < usual:
        checks = _round_down(affordable)
        return checks, [f"Checks are slow here, so {checks:,} were made; --checks sets more."]
    return max(round(usual), replications), []


def _rare_draws(
    history_checks: float, replications: int, work: _CheckWork, tuning: CheckTuning
) -> int:
    """The worlds that each history draws for the importance sampling of `rare.py`."""
    wanted = min(max(history_checks, tuning.usual_rare_draws), tuning.most_rare_draws)
    affordable = tuning.usual_work / replications / work.walking
    return int(max(min(affordable, wanted), tuning.fewest_rare_draws))


def _window_and_block(
    fleet: Fleet, changes: float, history_checks: float, work: _CheckWork, tuning: CheckTuning
) -> tuple[float, int]:
    """The most checks in a window, and the most histories in a block.

    A window must hold a world for each check and for each change. Histories share a block only as
    far as they all fit in one window, and in the tuning's limits on work and on lanes.
    """
    settings = fleet.scenario.settings
    worlds = tuning.window_cells / max(fleet.width, 1)
    most_changes = min(tuning.window_changes, worlds)
    window = min(tuning.window_checks, worlds, most_changes / max(changes, _FEWEST_CHANGES))
    history_lanes = max(settings.circuits, settings.crews or 1)
    together = min(
        window / history_checks,
        tuning.block_work / (history_checks * work.total),
        min(worlds, tuning.block_lanes) / history_lanes,
    )
    return window, max(int(together), 1)


def _check_limits(scenario: ScenarioData, changes: float) -> None:
    if changes > MOST_CHANGES_BETWEEN_CHECKS:
        raise LimitError(
            f"switches change {changes:.3g} times between two checks, and the limit is "
            f"{MOST_CHANGES_BETWEEN_CHECKS:g}; write mtbf, mttr and check_every in one time unit"
        )
    if len(scenario.clocked) * scenario.settings.circuits > MOST_CLOCKS:
        raise LimitError(
            f"the circuits may have {MOST_CLOCKS:,} clocked switches in all; use fewer"
        )


def _truth(scenario: ScenarioData, problem: Problem) -> Problem:
    """The job's `problem` under the true figures."""
    if not scenario.is_misjudged:
        return problem
    return replace(scenario, problem=scenario.truth).check_problem()


def _walk_work(entrant: Entrant) -> float:
    """Rough microseconds to walk an entrant's plan once.

    This only decides where replications run, so it affects no result. A step is cheapest in a
    diagram, dearer in a policy's own kernel, and dearest in Python.
    """
    plan, problem = entrant.plan, entrant.problem
    mean_price = float(problem.costs.mean()) if len(problem.names) else 0
    # A check's steps are estimated as its cost over the mean price of an action.
    steps = min(plan.expected_cost / mean_price + 1, len(problem.names)) if mean_price else 1
    if plan.diagram is not None:
        return _DIAGRAM_WALK_WORK + steps / _DIAGRAM_STEPS
    if plan.policy.walk is not None:
        step_work = work_of(plan.policy.walk, usual=1)  # a microsecond, unless it states its own
        return steps * step_work + len(problem.names) / _ACTIONS_PREPARED
    return steps * choice_work(problem, plan.policy.policy)


def _distinct_share(fleet: Fleet, count: int) -> float:
    """The share of distinct worlds in a sample of `count`. If parts seldom fail, most are equal."""
    if not fleet.width:
        return 1
    worlds = fleet.worlds(fleet.draw(np.random.default_rng(0), count))
    return len(Batch(worlds).distinct[0]) / len(worlds)


def _round_down(count: float) -> int:
    """`count`, rounded down to one significant digit."""
    unit = 10 ** floor(log10(count))
    return int(count // unit * unit)

"""The library calls `compare` and `sweep`, which simulate a scenario.

A comparison uses common random numbers: every strategy meets the same failures, so differences
between strategies are known more closely than their costs. A sweep is a full factorial design, with
one comparison at each combination of values. `simulator` does the work. These calls open the user's
files, check the arguments, and name the file in errors.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import TypeAlias

import msgspec

from ..networks import InputError, LimitError, Problem
from ..networks.errors import located
from ..simulator.comparing import check_scenario, prepare, simulate, unwatched
from ..simulator.events import Event, Log
from ..simulator.executors import Executor
from ..simulator.experiment import OnProgress
from ..simulator.replay import replayed
from ..simulator.results import Comparison
from ..simulator.scenario import Scenario
from ..simulator.settings import Settings
from ..simulator.sweeping import Outcome, Sweep, run_points
from ..strategies.posing import posed
from .planning import as_loaded
from .records import validated
from .roster import Strategies, named_entries, roster_of
from .sweep_values import MOST_POINTS, Variation, read_variation
from .variation import varied

_Point: TypeAlias = tuple[float, ...]
"""One value for each figure that a sweep varies."""


def compare(
    scenario: Scenario | Problem | str | Path,
    strategies: Strategies = None,
    *,
    checks: int | None = None,
    seed: int = 0,
    precision: float | None = None,
    executor: Executor | None = None,
    log: Log | None = None,
    on_progress: OnProgress = unwatched,
) -> Comparison:
    """What each strategy really costs over time, on the same failure histories.

    `strategies` are names, functions, plans, or files of saved plans and written procedures; a
    dict names them. By default they are those that suit the problem. Today's procedure joins them.
    `checks` is the number of checks or incidents in all, and replaces the horizon. `precision` adds
    replications until every interval is within that share of its mean. `log` is given each
    `Event`, and keeps the run in this process. No `executor` changes the result.

    >>> from switchdiag import load
    >>> compare(load("banks"), {"new": "optimal", "old": "listed"}, checks=3000).best.name
    'new'
    """
    scenario = _checked_scenario(scenario, precision)
    roster = roster_of(scenario, named_entries(strategies))
    with _naming_file(scenario, LimitError):
        experiment = prepare(scenario, roster, checks, seed, on_progress)
        found = simulate(experiment, executor, log, on_progress)
    return replace(found, notes=scenario.notes + found.notes)


def sweep(
    scenario: Scenario | Problem | str | Path,
    vary: Mapping[str, str | Sequence[float | str]],
    strategies: Strategies = None,
    *,
    checks: int | None = None,
    seed: int = 0,
    precision: float | None = None,
    executor: Executor | None = None,
    checkpoint: Path | str | None = None,
    on_progress: OnProgress = unwatched,
) -> Sweep:
    """`compare` at every combination of some figures, as in `{"crews": [1, 2], "mttr": "x1,x2"}`.

    Each finished point is saved to the file `checkpoint`, and is not run again. The other
    arguments are those of `compare`.

    >>> from switchdiag import load
    >>> sweep(load("failure-theorem"), {"s3.cost": [1, 6]}, ["merit", "listed"], checks=90).changes
    [((1.0,), (6.0,))]
    """
    from .checkpoint import Checkpoint, digest

    scenario = _checked_scenario(scenario, precision)
    variations = _variations(vary, scenario)
    grid: list[_Point] = list(product(*(variation.values for variation in variations)))
    named = named_entries(strategies)
    roster = roster_of(scenario, named)
    saved = None if checkpoint is None else Checkpoint(checkpoint)

    digests: dict[_Point, str] = {}
    outcomes: dict[_Point, Outcome] = {}
    for point in grid:
        # Every point is built now, so that a bad value is refused before any work.
        at_point = varied(scenario, variations, point)
        if saved:
            digests[point] = digest(at_point, named, checks, seed)
            if digests[point] in saved.points:
                outcomes[point] = saved.points[digests[point]]
    pending = [point for point in grid if point not in outcomes]

    def on_finished(number: int, outcome: Outcome) -> None:
        point = pending[number]
        outcomes[point] = outcome
        if saved:
            saved.add(digests[point], outcome)
        on_progress(len(outcomes) / len(grid), f"{len(outcomes)} of {len(grid)} points")

    builders = [partial(varied, scenario, variations, point) for point in pending]
    with _naming_file(scenario, LimitError):
        run_points(builders, roster, checks, seed, executor, on_finished)
    in_grid_order = {point: outcomes[point] for point in grid}
    return _sweep_result(scenario, variations, in_grid_order, seed)


def _variations(
    vary: Mapping[str, str | Sequence[float | str]], scenario: Scenario
) -> list[Variation]:
    """The figures to vary, with their values. Refuses a grid with no axis or too many points."""
    variations = [read_variation(key, values, scenario.units) for key, values in vary.items()]
    if not variations:
        raise InputError("nothing is varied; name a figure, as in rates=0.5,1,2")
    if prod(len(variation.values) for variation in variations) > MOST_POINTS:
        raise LimitError(f"a sweep takes at most {MOST_POINTS:,} points; ask for fewer")
    return variations


def _sweep_result(
    scenario: Scenario, variations: Sequence[Variation], outcomes: dict[_Point, Outcome], seed: int
) -> Sweep:
    distinct_notes = dict.fromkeys(note for outcome in outcomes.values() for note in outcome.notes)
    labels = tuple(variation.label for variation in variations)
    key_units = tuple(variation.unit(scenario.units) for variation in variations)
    return Sweep(
        labels,
        outcomes,
        scenario.settings.job,
        seed,
        (*scenario.notes, *distinct_notes),
        scenario.title,
        scenario.units,
        key_units,
    )


def replay(scenario: Scenario, events: Iterable[Event]) -> dict[str, float]:
    """Each strategy's mean cost, worked out again from a log, at the scenario's prices.

    Every outcome, alarm and verdict is checked against the circuit on the way.
    """
    return replayed(scenario, events)


def problem_of(scenario: Scenario) -> Problem:
    """What the scenario's job must solve: its own problem, or the incident at a typical alarm."""
    return posed(scenario)


@contextmanager
def _naming_file(scenario: Scenario, kind: type[InputError] = InputError) -> Iterator[None]:
    """Name the scenario's file in errors of this kind. Others are about the call's arguments."""
    try:
        yield
    except kind:
        with located(scenario.sources[0] if scenario.sources else scenario.title):
            raise


def _checked_scenario(given: Scenario | Problem | str | Path, precision: float | None) -> Scenario:
    """`given` as a scenario that can be simulated, with any `precision` in place of its own."""
    scenario = as_loaded(given)
    if not isinstance(scenario, Scenario):
        problem = posed(scenario)
        scenario = Scenario("the problem", problem, units=problem.actions.units)
    if precision is not None:
        # By way of plain data, so that the value is checked as one in a file would be.
        settings = msgspec.to_builtins(scenario.settings) | {"precision": precision}
        scenario = replace(scenario, settings=validated(settings, Settings))
    with _naming_file(scenario):
        check_scenario(scenario)
    return scenario

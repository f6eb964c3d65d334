"""Simulating a scenario: the library calls behind `compare` and `sweep`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import product
from math import prod
from pathlib import Path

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
from .loading import load
from .records import validated
from .roster import Strategies, named_entries, roster_of
from .sweep_values import MOST_POINTS, read_variation
from .variation import varied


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
    scenario = _as_scenario(scenario, precision)
    with _in_file(scenario):
        check_scenario(scenario)
    roster = roster_of(scenario, named_entries(strategies))
    with _in_file(scenario, LimitError):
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

    scenario = _as_scenario(scenario, precision)
    with _in_file(scenario):
        check_scenario(scenario)
    variations = [read_variation(key, values, scenario.units) for key, values in vary.items()]
    if not variations:
        raise InputError("nothing is varied; name a figure, as in rates=0.5,1,2")
    if prod(len(variation.values) for variation in variations) > MOST_POINTS:
        raise LimitError(f"a sweep takes at most {MOST_POINTS:,} points; ask for fewer")
    grid = list(product(*(variation.values for variation in variations)))
    roster = roster_of(scenario, named := named_entries(strategies))
    saved = None if checkpoint is None else Checkpoint(checkpoint)
    keys: dict[tuple[float, ...], str] = {}
    outcomes: dict[tuple[float, ...], Outcome] = {}
    for point in grid:
        there = varied(scenario, variations, point)  # a bad value is refused before any work
        keys[point] = digest(there, named, checks, seed) if saved else ""
        if saved and keys[point] in saved.points:
            outcomes[point] = saved.points[keys[point]]
    pending = [point for point in grid if point not in outcomes]

    def finished(number: int, outcome: Outcome) -> None:
        outcomes[pending[number]] = outcome
        if saved:
            saved.add(keys[pending[number]], outcome)
        on_progress(len(outcomes) / len(grid), f"{len(outcomes)} of {len(grid)} points")

    models = [partial(varied, scenario, variations, point) for point in pending]
    with _in_file(scenario, LimitError):
        run_points(models, roster, checks, seed, executor, finished)
    points = {point: outcomes[point] for point in grid}
    notes = dict.fromkeys(note for outcome in points.values() for note in outcome.notes)
    labels = tuple(variation.label for variation in variations)
    key_units = tuple(variation.unit(scenario.units) for variation in variations)
    return Sweep(
        labels,
        points,
        scenario.settings.job,
        seed,
        (*scenario.notes, *notes),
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
def _in_file(scenario: Scenario, kind: type[InputError] = InputError) -> Iterator[None]:
    """Name the scenario's file in errors of this kind. Others are about the call's arguments."""
    try:
        yield
    except kind:
        with located(scenario.sources[0] if scenario.sources else scenario.title):
            raise


def _as_scenario(
    given: Scenario | Problem | str | Path, precision: float | None = None
) -> Scenario:
    given = load(given) if isinstance(given, str | Path) else given
    if isinstance(given, Scenario):
        scenario = given
    else:
        problem = posed(given)
        scenario = Scenario("the problem", problem, units=problem.actions.units)
    if precision is None:
        return scenario
    settings = msgspec.to_builtins(scenario.settings) | {"precision": precision}
    return replace(scenario, settings=validated(settings, Settings))

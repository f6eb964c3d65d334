"""Simulating a scenario: the library calls behind `compare` and `sweep`."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from ..simulator.comparing import OnProgress, simulate
from ..simulator.events import Log
from ..simulator.executors import Executor
from ..simulator.experiment import Model
from ..simulator.results import Comparison
from ..strategies.policy import Strategy
from .scenario import Scenario


def compare(
    scenario: Scenario,
    strategies: Sequence[str | Strategy] | None = None,
    *,
    checks: int | None = None,
    seed: int = 0,
    precision: float | None = None,
    executor: Executor | None = None,
    log: Log | None = None,
    on_progress: OnProgress | None = None,
) -> Comparison:
    """What each strategy really costs over time, on the same failure histories.

    `strategies` are names or functions; by default, those that suit the problem's kind and size.
    `checks` is the number of checks or incidents in all, and replaces the horizon. `precision` adds
    replications until every interval is within that share of its mean. `log` is given each
    `Event`, and keeps the run in this process. No `executor` changes the result.
    """
    model = _model(scenario, precision)
    found = simulate(
        model,
        strategies,
        checks=checks,
        seed=seed,
        executor=executor,
        log=log,
        on_progress=on_progress,
    )
    return replace(found, notes=scenario.notes + found.notes)


def _model(scenario: Scenario, precision: float | None = None) -> Model:
    settings = scenario.settings
    if precision is not None:
        settings = msgspec.structs.replace(settings, precision=precision)
    return Model(scenario.problem, scenario.parts, settings)

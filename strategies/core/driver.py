"""The one driver of every search. It owns the budget, Ctrl-C, the best plan and the best bound."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from ...networks.errors import LimitError
from ...networks.problem import Problem
from ...networks.stopping import (
    deferred_interrupt,
    is_interrupted,
    note_plan,
    time_limit,
    until_cutoff,
)
from ..effort.budget import Meter, Stop
from .policy import Solution

Solver: TypeAlias = Callable[[Any, Meter], Iterator[Solution]]
"""Yields complete plans, the first at once and each no worse than the last, with what it has
proven. It counts its work on the meter, and winds up when `meter.stop` says so."""


def drive(solver: Solver, problem: Problem, meter: Meter) -> Solution:
    """The solver's last plan and its best bound, however the search ends."""
    with time_limit(meter.seconds), deferred_interrupt():
        try:
            plans = solver(problem, meter)
            best = next(plans)
        except MemoryError:
            raise LimitError("there is no room for even a first plan; allow more memory") from None
        note_plan()

        def improve() -> None:
            nonlocal best
            while not best.proven_optimal and (found := next(plans, None)):
                bounds = filter(None, (best.lower_bound, found.lower_bound))
                best = replace(found, lower_bound=max(bounds, default=None))

        stop: Stop | None
        try:
            finished = until_cutoff(improve)
            stop = (best.stopped_by or meter.stop) if finished else "time limit"
        except KeyboardInterrupt:
            stop = "interrupt"
        except (MemoryError, LimitError):  # a table or a diagram has outgrown its limit
            stop = "memory limit"
        if is_interrupted():
            stop = "interrupt"
        elif best.proven_optimal and stop != "interrupt":
            stop = None
    return replace(best, stopped_by=stop)

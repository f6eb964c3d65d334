"""The driver of every anytime search. It keeps the incumbent plan and the best lower bound.

A solver only yields what it finds. The driver deals with the ways in which a search can end: a
proof, the budget, a time limit, Ctrl-C, or a lack of memory. `Search` in `entries.py` calls it.
"""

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
    """The solver's last plan and its best bound, with `stopped_by` set to what ended the search.

    The first plan is always waited for. The search for later ones may be broken off at the cutoff.
    Each bound holds for every plan of the problem, so the highest is kept, whichever plan it came
    with.
    """
    with time_limit(meter.seconds), deferred_interrupt():
        try:
            plans = solver(problem, meter)
            best = next(plans)
        except MemoryError:
            raise LimitError("there is no room for even a first plan; allow more memory") from None
        note_plan()

        def improve() -> None:
            # This may be broken off at any line, so `best` changes in a single assignment.
            nonlocal best
            while not best.proven_optimal:
                found = next(plans, None)
                if found is None:
                    return
                best = replace(found, lower_bound=_higher_bound(best, found))

        stop: Stop | None
        try:
            finished = until_cutoff(improve)
            stop = (best.stopped_by or meter.stop) if finished else "time limit"
        except KeyboardInterrupt:
            stop = "interrupt"
        except (MemoryError, LimitError):  # a table or a diagram has outgrown its limit
            stop = "memory limit"
        # No limit matters once there is a proof. But Ctrl-C does, as it must stop the caller too.
        if is_interrupted():
            stop = "interrupt"
        elif best.proven_optimal and stop != "interrupt":
            stop = None
    return replace(best, stopped_by=stop)


def _higher_bound(first: Solution, second: Solution) -> float | None:
    """The higher of their lower bounds. None if neither has one that says more than 0."""
    bounds = [bound for bound in (first.lower_bound, second.lower_bound) if bound]
    return max(bounds, default=None)

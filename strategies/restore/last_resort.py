"""Whether every fault can be mended, even in switches that are neither tested nor swapped."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from ...networks.network import CLOSED, OPEN
from ...networks.problem import Verdict
from .outage import Situation, State

if TYPE_CHECKING:
    from .problem import RestoreProblem


def sure_mends(problem: "RestoreProblem") -> dict[int, tuple[int, ...]]:
    """For each switch, the ways to make sure of it whatever is known: its test, which is
    followed by its replacement, its swap, and the repairs that never fail.

    A test that can miss finds its fault in the end, but never proves its switch closed. So where
    other faults must be found by elimination, it is left out if its switch has another way.
    """
    ways = _every_way(problem)
    may_miss = {switch for switch in ways if problem.actions[switch].miss}
    if may_miss and _open_despite(problem, problem.start, ways):
        for switch in may_miss:
            ways[switch] = tuple(way for way in ways[switch] if way != switch) or ways[switch]
    return ways


def _every_way(problem: "RestoreProblem") -> dict[int, tuple[int, ...]]:
    ways = {switch: list[int]() for switch in range(problem.size)}
    for switch in ways:
        if problem.size + switch not in problem.barred:
            ways[switch] += [] if switch in problem.barred else [switch]
            ways[switch] += [] if problem.needs_proof[switch] else [problem.size + switch]
    for repair in problem.repairs:
        if repair not in problem.barred and problem.actions[repair].success == 1:
            for switch in problem.inference.touched[repair]:
                ways[switch].append(repair)
    return {switch: tuple(found) for switch, found in ways.items() if found}


def last_resort(problem: "RestoreProblem") -> State | None:
    """What is known after all the sure mends, if they may leave the circuit open."""
    ways = sure_mends(problem)
    if not _open_despite(problem, problem.start, ways):
        return None
    proven = [at for at in ways if not (at in ways[at] and problem.actions[at].miss)]
    return _open_despite(problem, problem.start, proven)


def _open_despite(
    problem: "RestoreProblem", state: State, mended: Iterable[int]
) -> Situation | None:
    """The state in which these switches are closed and the circuit is open, if that can be."""
    if isinstance(state, Verdict):
        return None
    known, inference = state.knowledge, problem.inference
    values = np.frombuffer(bytearray(known.values), np.uint8)
    values[inference.levels[list(mended)]] = CLOSED
    left = inference.given(known._replace(values=values.tobytes()), inference.circuit, OPEN)
    return left and Situation(left, state.place)


def deduction(problem: "RestoreProblem", state: State) -> int | None:
    """The next action from `last_resort` on: a mend, or else a test that never errs."""
    useful = [test for test in problem.useful_tests(state) if not problem.actions[test].errs]
    return min(useful, key=lambda test: (problem.is_test[test], problem.costs[test]), default=None)


def unmendable(problem: "RestoreProblem") -> list[str]:
    pending, seen = [last_resort(problem)], set[State]()
    while pending:
        if isinstance(state := pending.pop(), Situation) and state not in seen:
            seen.add(state)
            if (action := deduction(problem, state)) is not None:
                pending += [problem.after(state, action, outcome) for outcome in (OPEN, CLOSED)]
            # A fault that its own test has missed is not lost: a later round will find it.
            elif stuck := _open_despite(problem, state, _every_way(problem)):
                lost = problem.suspects(stuck.knowledge)
                return [problem.network.names[switch] for switch in np.flatnonzero(lost)]
    return []

"""Diagnosis by elimination: whether every fault can be mended, and how, when all else has failed.

Most switches have a *sure mend*, a way to see to it that the switch is closed whatever is known:
its test followed if need be by its replacement, its swap, or a repair that never fails. A switch
with none has no test, and may be replaced only once it is proven open. That proof must come from
ruling out the others. So a crew can always make the sure mends first, and then go on by
elimination.

`outage/posing.py` uses this to refuse a job that cannot be finished, and `strategies/restore` to
end its flowcharts. Action i is the test of switch i, so one number may stand for both. An action in
`model.barred` does not exist or has been skipped.
"""

from collections.abc import Iterable

import numpy as np

from ....networks.arrays import Floats
from ....networks.network import CLOSED, OPEN
from ..situation import Situation
from .mending import MendingModel


def sure_mends(model: MendingModel, start: Situation) -> dict[int, tuple[int, ...]]:
    """For each switch that has any, the first action of each of its sure mends.

    A test that can miss finds its fault in the end, if it is repeated, but never proves its switch
    closed. So if the circuit can still be open after all the sure mends, and elimination needs that
    proof, such a test is left out wherever its switch has another way.
    """
    ways = _all_sure_mends(model)
    may_miss = [switch for switch in ways if model.actions[switch].miss]
    if may_miss and _still_open(model, start, ways):
        for switch in may_miss:
            others = tuple(way for way in ways[switch] if way != switch)
            ways[switch] = others or ways[switch]
    return ways


def _all_sure_mends(model: MendingModel) -> dict[int, tuple[int, ...]]:
    """Like `sure_mends`, but with every test, even one that can miss."""
    ways: dict[int, list[int]] = {switch: [] for switch in range(model.size)}
    for switch in ways:
        replacement = model.numbering.replacement_of(switch)
        if replacement in model.barred:
            continue
        if switch not in model.barred:
            ways[switch].append(switch)
        if not model.needs_proof[switch]:
            ways[switch].append(replacement)
    for repair in model.repairs:
        if repair not in model.barred and model.actions[repair].success == 1:
            for switch in model.inference.switches_of[repair]:
                ways[switch].append(repair)
    return {switch: tuple(found) for switch, found in ways.items() if found}


def after_sure_mends(model: MendingModel, start: Situation) -> Situation | None:
    """The state if the circuit is still open after all the sure mends. None if it cannot be.

    A switch whose sure mend is a test that can miss is not taken as closed in that state.
    """
    ways = sure_mends(model, start)
    if not _still_open(model, start, ways):
        return None
    rests_on_unsure_test = {at for at in ways if at in ways[at] and model.actions[at].miss}
    return _still_open(model, start, ways.keys() - rests_on_unsure_test)


def _still_open(model: MendingModel, state: Situation, closed: Iterable[int]) -> Situation | None:
    """The state once the switches `closed` are mended and the circuit is seen to be still open.

    It is None if the circuit cannot then be open, or if the work has ended.
    """
    if state.ending:
        return None
    inference = model.inference
    values = np.frombuffer(bytearray(state.known.values), np.uint8)
    values[inference.levels[list(closed)]] = CLOSED
    known = inference.given(state.known._replace(values=values.tobytes()), inference.circuit, OPEN)
    return None if known is None else Situation(known, state.place)


def next_by_elimination(model: MendingModel, state: Situation, costs: Floats) -> int | None:
    """The cheapest mend that is offered, or else the cheapest test that never errs, or None."""
    offered = np.flatnonzero(model.offered(state)).tolist()
    sure = [action for action in offered if not model.actions[action].errs]
    return min(sure, key=lambda action: (model.is_test[action], costs[action]), default=None)


def unmendable(model: MendingModel, start: Situation) -> list[str]:
    """The names of the suspects in some outage that nothing can mend. Empty if there is none.

    It is a depth-first search from the state after the sure mends. It follows `next_by_elimination`
    through every outcome that leaves the circuit open, and looks for a state with no action.
    """
    costs = np.array([action.cost for action in model.actions], float)
    first = after_sure_mends(model, start)
    pending = [first] if first else []
    seen = set(pending)
    while pending:
        state = pending.pop()
        action = next_by_elimination(model, state, costs)
        if action is None:
            # A fault that its own test has missed is not lost: a later round will find it.
            if stuck := _still_open(model, state, _all_sure_mends(model)):
                lost = np.flatnonzero(model.suspects(stuck.known))
                return [model.plain.names[switch] for switch in lost]
            continue
        for outcome in (OPEN, CLOSED) if model.is_test[action] else (OPEN,):
            known = model.learnt(state, action, outcome)
            after = None if known is None else Situation(known, state.place)
            if after and after not in seen:
                seen.add(after)
                pending.append(after)
    return []

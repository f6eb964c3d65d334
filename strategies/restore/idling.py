"""The proof that no outage sends a flowchart round for ever, by a SAT solver.

`short.py` calls `idle_cycle` on each flowchart that it has edited. A flowchart is two lists:
`tests[step]` is an action, and `children[step][outcome]` is the next step after OPEN or CLOSED, or
a negative code for an ending. The outcome of a mend is the state of the whole circuit after it.

A world can be mended only so often. So a walk that never ends comes at last to an *idle cycle*: a
cycle of steps that mends nothing, in a world that no longer changes. Whether there is one is a
question of satisfiability. There is a variable for each switch, and one for each step that says
that the walk comes to it. The clauses say that:

- the circuit is open;
- the walk comes to some step that a loop leads back to;
- each step that it comes to mends nothing, and it goes on to the step that this world selects,
  which is not an ending.

The steps are finite, so any solution holds a cycle, and any idle cycle gives a solution. Every
unsure repair is taken to fail, since a cycle that is idle when a repair works is idle when it fails
too. ALWAYS and NEVER are the literals that are constantly true and false.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.network import OPEN
from ..effort.budget import Meter
from ..jobs.outage.mending import MendingModel
from ..jobs.outage.restoring import RestoreJob
from ..knowledge.clauses import ALWAYS, NEVER, Clauses, negated
from ..knowledge.encoding import Encoding
from ..knowledge.functions import TRUE
from ..procedures.bounded_checking import mends_what_it_finds, require_idle_step
from .tuning import DEFAULT_TUNING, RestoreRuleTuning


class IdleCycle(NamedTuple):
    """A counterexample: from `step`, true readings of `world` go round for ever."""

    step: int
    world: Worlds
    """One row, in which each unsure repair fails."""


def idle_cycle(
    job: RestoreJob,
    tests: Ints,
    children: Ints,
    first: int,
    meter: Meter,
    tuning: RestoreRuleTuning = DEFAULT_TUNING,
) -> IdleCycle | None:
    """An idle cycle of the flowchart that has these `tests` and `children`, and starts at `first`.

    A result of None proves that every walk ends, in any outage and from any step that `first` leads
    to. Since the walk may begin at any step, the proof holds after misreadings too. Raises
    `UndecidedError` once `tuning.proof_effort` is spent, or if the time is up.
    """
    rows = children.tolist()
    order = _breadth_first_order(rows, first)
    heads = _loop_heads(rows, order)
    if not heads:
        return None

    model = job.model
    inference = model.inference
    clauses = Clauses(tuning.proof_effort, meter)
    comes_to = {step: clauses.variable() for step in order}
    world = Encoding(inference.functions, clauses)
    clauses.require(negated(world.is_closed(inference.circuit)))
    # An outage that only a switch's own recovery can end is no work for a crew.
    clauses.require(world.is_closed(model.once_mended if model.recovers else TRUE))
    clauses.require(*(comes_to[step] for step in heads))
    for step, is_reached in comes_to.items():
        action = int(tests[step])
        onward = [comes_to.get(child, NEVER) for child in rows[step]]  # no ending is ever reached
        if_open = rows[step][OPEN]
        if if_open >= 0 and mends_what_it_finds(inference, action, int(tests[if_open])):
            onward[OPEN] = NEVER  # the next step would mend the switch, and so not be idle
        works = ALWAYS if model.actions[action].success == 1 else NEVER
        # Unless the step is not reached, it changes nothing and its outcome's `onward` holds.
        require_idle_step(clauses, inference, world, action, [negated(is_reached)], onward, works)

    # Each solution has fewer faults than the one before, and the last is kept. A fault that plays
    # no part in the cycle would only mislead the caller, which patches in a mend for this world.
    found = None
    for open_levels in world.ever_fewer_open():
        step = next(step for step in order if clauses.holds(comes_to[step]))
        found = IdleCycle(step, _world_with(model, open_levels))
    return found


def _breadth_first_order(rows: list[list[int]], first: int) -> dict[int, int]:
    """Each step that `first` leads to, with its place in a breadth-first order."""
    order = {first: 0}
    queue = [first]
    for step in queue:  # which grows as it is read
        for child in rows[step]:
            if child >= 0 and child not in order:
                order[child] = len(queue)
                queue.append(child)
    return order


def _loop_heads(rows: list[list[int]], order: dict[int, int]) -> list[int]:
    """The steps to which an edge leads back, from the same place in `order` or a later one.

    No cycle can go only forwards, so each has one of them, whatever the order.
    """
    heads: set[int] = set()
    for step, place in order.items():
        heads.update(child for child in rows[step] if child >= 0 and order[child] <= place)
    return sorted(heads)


def _world_with(model: MendingModel, open_levels: list[int]) -> Worlds:
    """The world in which just the switches on these levels are open, and unsure repairs fail.

    It is one row of bytes, which begins with OPEN or CLOSED for each switch.
    """
    all_closed = np.ones((1, model.size), np.uint8)
    world = model.worlds(all_closed, np.random.default_rng(0))
    world[0, model.size :] = 0  # the luck of the repairs, and the seed for errors
    world[0, model.arrays.switch_at[open_levels]] = OPEN
    return world

"""The proof that no outage sends a flowchart round for ever.

A world can be mended only so often. So a walk that never ends comes at last to an idle round: a
cycle of steps that mends nothing, in a world that no longer changes. Whether there is one is a
question of satisfiability. There is a variable for each switch, and one for each step that says
that the walk comes to it. The circuit is open; the walk comes to some step that a loop leads back
to; and from each step that it comes to, it goes on to the step that this world selects.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.network import OPEN
from ..effort.budget import Meter
from ..jobs.outage.restoring import RestoreJob
from ..knowledge.clauses import ALWAYS, NEVER, Clauses, negated
from ..knowledge.encoding import Encoding
from ..knowledge.functions import TRUE
from ..procedures.bounded_checking import mends_what_it_finds, require_idle_step

PROOF_EFFORT = 1.5


class IdleRound(NamedTuple):
    step: int
    world: Worlds
    """One row. From `step`, true readings of it go round for ever, if each unsure repair fails."""


def idle_round(
    problem: RestoreJob, tests: Ints, children: Ints, first: int, meter: Meter
) -> IdleRound | None:
    """None proves that every walk ends, in any outage and from any step that `first` leads to.

    Since the walk may begin at any step, the proof holds after misreadings too. It raises
    `UndecidedError` after about a second of counted work, or if the time is up.
    """
    rows = children.tolist()
    order = _reachable(rows, first)
    # However the steps are ordered, each cycle has an edge that does not lead to a later one.
    heads = {to for step in order for to in rows[step] if to >= 0 and order[to] <= order[step]}
    if not heads:
        return None
    inference, clauses = problem.model.inference, Clauses(PROOF_EFFORT, meter)
    comes_to = {step: clauses.variable() for step in order}
    world = Encoding(inference.functions, clauses)
    clauses.require(negated(world.is_closed(inference.circuit)))
    clauses.require(world.is_closed(problem.model.once_mended if problem.model.recovers else TRUE))
    clauses.require(*(comes_to[step] for step in sorted(heads)))
    for step, is_reached in comes_to.items():
        action = int(tests[step])
        onward = [comes_to.get(to, NEVER) for to in rows[step]]
        if_open = rows[step][OPEN]
        if if_open >= 0 and mends_what_it_finds(inference, action, int(tests[if_open])):
            onward[OPEN] = NEVER
        works = ALWAYS if problem.model.actions[action].success == 1 else NEVER
        require_idle_step(clauses, inference, world, action, [negated(is_reached)], onward, works)
    found = None
    # A fault that plays no part in the round would only mislead whoever mends the flowchart.
    for opened in world.ever_fewer_open():
        step = next(step for step in order if clauses.holds(comes_to[step]))
        found = IdleRound(step, _world_with(problem, opened))
    return found


def _world_with(problem: RestoreJob, open_levels: list[int]) -> Worlds:
    world = problem.model.worlds(
        np.ones((1, problem.model.size), np.uint8), np.random.default_rng(0)
    )
    world[0, problem.model.size :] = 0
    world[0, problem.model.arrays.switch_at[open_levels]] = OPEN
    return world


def _reachable(rows: list[list[int]], first: int) -> dict[int, int]:
    """Each step that `first` leads to, with its place in a breadth-first order."""
    found, order = [first], {first: 0}
    for step in found:
        for child in rows[step]:
            if child >= 0 and child not in order:
                order[child] = len(found)
                found.append(child)
    return order

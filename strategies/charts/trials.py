"""A weighted sample of worlds, as tables on which changes to a flowchart are costed.

Each incident of the sample is a *trial*, and `trial_kernels.py` walks them through a chart. The
*usual* worlds are drawn by their chances. Some *rare* ones of almost no weight are added, so that a
change which ends wrongly in an unlikely incident is still refused.

`plain_trials` serves the papers' problems. `field/trials.py` and `restore/trials.py` work out what
each action shows in their own worlds, and use the other functions here.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints, Worlds
from ...networks.matrix import DMatrix
from ...networks.problem import Problem
from ..core.diagram import Diagram
from ..core.flow import Flow
from ..jobs.access import Access
from ..jobs.model import CURES
from ..jobs.tariff import Tariff
from .trial_kernels import CURED, IN_TIME, MOST_SETUPS, NO_ENDING, Trials
from .tuning import DEFAULT_EDITING_TUNING


class WorldTable(NamedTuple):
    """The first five fields of `Trials`: those that describe the worlds."""

    weights: Floats
    """The chance of each trial. Trial i starts in world i."""
    outcomes: Worlds
    """`outcomes[world, action]` is what the action shows, if it does not err."""
    onward: Ints
    """`onward[world, action]` is the world that the action leaves, or CURED if it ends the work."""
    endings: Ints
    """For each world, the child of a diagram that stands for its right verdict, or NO_ENDING if
    only a cure ends its work."""
    probes: Worlds
    """The outcomes in further worlds, which serve only to find endless loops. Empty unless mends
    lead from one world to another."""


def trials_of(
    problem: Problem, table: WorldTable, tariff: Tariff, barred: frozenset[int] = frozenset()
) -> Trials:
    """`table` with the prices and the rules of `problem`. Each trial starts from the base.

    `barred` are the actions that no change may add. Nor may it add a replacement that needs proof,
    as a trial does not track what is known. A penalty for the deadline is counted only where mends
    lead from one world to another, which is in the restore job on a network.
    """
    need_bits = np.zeros(len(problem.names), np.int64)
    for bit, needed_by in enumerate(list(tariff.needed_by.values())[:MOST_SETUPS]):
        need_bits[needed_by] |= 1 << bit
    needs_proof = np.array([action.needs_proof for action in tariff.actions])
    offered = ~needs_proof
    offered[list(barred)] = False
    agreement = problem.agreement
    time_left = (agreement.deadline or 0) - agreement.call_out_time
    has_mended_worlds = len(table.probes) > 0
    penalty = agreement.penalty if has_mended_worlds else 0
    return Trials(
        *table,
        errors=np.array([(action.miss, action.false_alarm) for action in tariff.actions], float),
        offered=offered,
        guarded=needs_proof & has_mended_worlds,
        tariff=tariff.arrays(tariff.access.start),
        need_bits=need_bits,
        ticks_per_time=IN_TIME / time_left if time_left > 0 else 0.0,
        penalty=float(penalty),
    )


def static_table(
    problem: Problem, diagram: Diagram, usual: Worlds, weights: Floats, rare: Worlds
) -> WorldTable:
    """The table for a problem in which a mend either cures a world or leaves it as it is.

    `usual` and `rare` have a row of outcomes for each world, and `weights` are the chances of the
    usual ones. If the problem has mends, only a cure ends the work. Otherwise the right ending of
    each world is the one at which `diagram`, a correct plan, arrives.
    """
    outcomes = np.vstack((usual, rare))
    weights = np.append(weights, np.full(len(rare), DEFAULT_EDITING_TUNING.rare_weight))
    is_mend = np.array([action.verb != "test" for action in problem.actions])
    same_world = np.arange(len(outcomes), dtype=np.int32)[:, None]
    onward = np.where(is_mend & (outcomes == CURES), CURED, same_world).astype(np.int32)
    if is_mend.any():
        endings = np.full(len(outcomes), NO_ENDING, np.int32)
    else:
        endings = _endings_reached(diagram, outcomes)
    return WorldTable(weights, outcomes, onward, endings, probes=outcomes[:0])


def _endings_reached(diagram: Diagram, outcomes: Worlds) -> Ints:
    """The negative child at which each world leaves `diagram`. All walk down it side by side."""
    reached = np.zeros(len(outcomes), np.int32)
    going = np.arange(len(outcomes))
    while len(going):
        nodes = reached[going]
        reached[going] = diagram.children[nodes, outcomes[going, diagram.tests[nodes]]]
        going = np.flatnonzero(reached >= 0)
    return reached


def plain_trials(problem: Problem, flow: Flow) -> Trials | None:
    """The trials for changing the plan that has this flow, if each world is a row of outcomes.

    None if it is not, or if the flow has no steps or lacks some, so that right endings are unknown.
    """
    if not (problem.repeats_outcomes and flow.is_whole and len(flow.diagram)):
        return None
    rng = np.random.default_rng(0)
    usual, weights = distinct(incidents(problem, rng), rng)
    if isinstance(problem, DMatrix):
        rare = problem.every_world()
    else:
        rare = _worlds_of_each_branch(flow.diagram, usual[0])
    tariff = Tariff(list(problem.actions), Access()).with_costs(problem.costs)
    return trials_of(problem, static_table(problem, flow.diagram, usual, weights, rare), tariff)


def _worlds_of_each_branch(diagram: Diagram, usual: Worlds) -> Worlds:
    """Some worlds that take each branch of `diagram`, however rare, in a network.

    They start as copies of the one world `usual`, with a share of the switches flipped that runs
    from none to all. Going down the diagram, each branch sets its own test to its own outcome. Only
    the first nodes are covered, so that the number of worlds is bounded.
    """
    count = DEFAULT_EDITING_TUNING.worlds_per_branch
    shares = np.linspace(0, 1, count)[:, None]
    is_flipped = np.random.default_rng(0).random((count, len(usual))) < shares
    worlds_at = {0: usual ^ is_flipped}
    found: list[Worlds] = []
    most_nodes = DEFAULT_EDITING_TUNING.most_worlds // count
    for node, test in enumerate(diagram.tests[:most_nodes].tolist()):
        for outcome, child in diagram.branches(node):
            worlds = worlds_at[node].copy()
            worlds[:, test] = outcome
            found.append(worlds)
            if isinstance(child, int):
                worlds_at[child] = worlds
    return np.unique(np.vstack(found), axis=0)


def incidents(problem: Problem, rng: np.random.Generator) -> Worlds:
    """A large sample, or as large as a table of its outcomes has room for."""
    room = DEFAULT_EDITING_TUNING.most_cells // len(problem.names)
    return problem.draw(rng, min(DEFAULT_EDITING_TUNING.draws, room))


def distinct(
    drawn: Worlds, rng: np.random.Generator, most: int = DEFAULT_EDITING_TUNING.most_worlds
) -> tuple[Worlds, Floats]:
    """Up to `most` of the worlds `drawn`, each with the share of the draws that it stands for.

    Equal draws become one world, and the commonest come first. If there are more than `most`, half
    of the places go to the commonest, with their own weights. The other half go to a systematic
    sample of the rest, and share the weight of the rest equally.
    """
    rows, counts = np.unique(as_keys(drawn), return_counts=True)
    order = np.lexsort((rng.random(len(counts)), -counts))  # by count, with ties at random
    kept = order
    weights = counts[order].astype(float)
    if len(order) > most:
        half = most // 2
        common, rest = order[:half], order[half:]
        kept = np.append(common, rest[systematic_sample(counts[rest], half)])
        weights = np.append(counts[common], np.full(half, counts[rest].sum() / half))
    return rows[kept].view(np.uint8).reshape(len(kept), -1), weights / len(drawn)


def systematic_sample(weights: Floats | Ints, count: int) -> Ints:
    """`count` indices, each drawn about in proportion to its weight, with no randomness.

    The weights are laid end to end, and `count` evenly spaced marks pick the indices that they fall
    in.
    """
    marks = (np.arange(count) + 0.5) / count * weights.sum()
    return weights.cumsum().searchsorted(marks)


def as_keys(worlds: Worlds) -> np.ndarray:
    """Each row of bytes as one item of a flat array, which sorts and compares quickly."""
    return np.ascontiguousarray(worlds).view(f"V{worlds.shape[1]}").ravel()

"""Making the tables on which edits to a flowchart are tried: see `trial_kernels.py`.

The worlds are a weighted sample of the usual incidents, and some rare ones of no real weight, which
are there so that no edit forgets them. A kind of problem supplies only what each action shows.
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
from .tuning import EDITING


class WorldTable(NamedTuple):
    """The first five fields of `Trials`."""

    weights: Floats
    outcomes: Worlds
    onward: Ints
    endings: Ints
    probes: Worlds


def trials_of(
    problem: Problem, table: WorldTable, tariff: Tariff, barred: frozenset[int] = frozenset()
) -> Trials:
    """`table` with the prices and the rules of `problem`. Each trial starts from the base."""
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
    """For a problem whose world does not change. `usual` and `rare` are rows of outcomes.

    The right ending of each world is the one at which `diagram`, a sound plan, arrives.
    """
    outcomes = np.vstack((usual, rare))
    weights = np.append(weights, np.full(len(rare), EDITING.rare_weight))
    is_mend = np.array([action.verb != "test" for action in problem.actions])
    same_world = np.arange(len(outcomes), dtype=np.int32)[:, None]
    onward = np.where(is_mend & (outcomes == CURES), CURED, same_world).astype(np.int32)
    endings = np.full(len(outcomes), NO_ENDING if is_mend.any() else 0, np.int32)
    while len(going := np.flatnonzero((endings >= 0) & (endings != NO_ENDING))):
        nodes = endings[going]
        endings[going] = diagram.children[nodes, outcomes[going, diagram.tests[nodes]]]
    return WorldTable(weights, outcomes, onward, endings, outcomes[:0])


def plain_trials(problem: Problem, flow: Flow) -> Trials | None:
    """For a plan that has this flow, if each world is a row of outcomes. Otherwise None."""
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
    """Some worlds that take each branch of `diagram`, however rare.

    The tests that are not made on the way are those of the `usual` world, with a share flipped that
    runs from none to all.
    """
    count = EDITING.worlds_per_branch
    shares = np.linspace(0, 1, count)[:, None]
    is_flipped = np.random.default_rng(0).random((count, len(usual))) < shares
    worlds_at = {0: usual ^ is_flipped}
    found: list[Worlds] = []
    for node, test in enumerate(diagram.tests.tolist()[: EDITING.most_worlds // count]):
        for outcome, child in diagram.branches(node):
            worlds = worlds_at[node].copy()
            worlds[:, test] = outcome
            found.append(worlds)
            if isinstance(child, int):
                worlds_at[child] = worlds
    return np.unique(np.vstack(found), axis=0)


def incidents(problem: Problem, rng: np.random.Generator) -> Worlds:
    """A large sample, or as large as a table of its outcomes has room for."""
    return problem.draw(rng, min(EDITING.draws, EDITING.most_cells // len(problem.names)))


def distinct(
    drawn: Worlds, rng: np.random.Generator, most: int = EDITING.most_worlds
) -> tuple[Worlds, Floats]:
    """Up to `most` distinct worlds, with weights that stand for all those `drawn`.

    If there are more, the commoner half are kept whole, and the rest are thinned by systematic
    sampling.
    """
    rows, counts = np.unique(as_keys(drawn), return_counts=True)
    order = np.lexsort((rng.random(len(counts)), -counts))
    kept = order
    weights = counts[order].astype(float)
    if len(order) > most:
        half = most // 2
        common, rest = order[:half], order[half:]
        kept = np.append(common, rest[systematic_sample(counts[rest], half)])
        weights = np.append(counts[common], np.full(half, counts[rest].sum() / half))
    return rows[kept].view(np.uint8).reshape(len(kept), -1), weights / len(drawn)


def systematic_sample(weights: Floats | Ints, count: int) -> Ints:
    """The index in which each of `count` evenly spaced marks falls, along the cumulative weight."""
    marks = (np.arange(count) + 0.5) / count * weights.sum()
    return weights.cumsum().searchsorted(marks)


def as_keys(worlds: Worlds) -> np.ndarray:
    """Each row as one item, which sorts and compares quickly."""
    return np.ascontiguousarray(worlds).view(f"V{worlds.shape[1]}").ravel()

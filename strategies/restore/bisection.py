"""Fault location by bisection: section tests narrow the fault to a few stages, for a checklist.

The tree is grown from the top by Garey and Graham's greedy rule, the most information for the
price. It is then pruned from the bottom, wherever a checklist is cheaper than testing on. It needs
only the odds at the start, so it takes a fraction of a second on a plant of hundreds of parts.

While tests read true, the stages of each branch hold an open one, however many faults there are.
For that, a test is used only if all that it reads is in the branch or has been seen closed.
"""

from dataclasses import dataclass

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ..jobs.access import Place
from ..jobs.outage.restoring import RestoreJob
from ..ties import first_best, per_cost
from .checklist import Checklist, Checklists

DEEPEST = 40
"""Tests on one way down. It keeps the work linear where every split is lopsided."""


@dataclass
class Split:
    """Either `test` is made and one of `following` is taken, or else `checklist` is worked."""

    suspects: Bools
    cleared: Bools
    """The stages that may hold the fault, and those that have been seen closed."""
    place: Place
    depth: int
    checklist: Checklist
    cost: float
    """As a checklist's, with the tests below it."""
    test: int | None = None
    following: tuple["Split", ...] = ()
    """If the test reads open, and if it reads closed."""


def bisection(checklists: Checklists, switches: list[int], place: Place) -> Split:
    """The tree for these of the checklists' switches. All other stages must be closed."""
    problem = checklists.problem
    listed = np.array(switches, np.int64)
    stage_of = problem.model.inference.stage_of[listed]
    weights = np.zeros(len(problem.model.inference.stages))
    np.add.at(weights, stage_of, checklists.blame[listed])
    tests = _tests_of_whole_stages(problem)
    cover = problem.model.cover[tests]

    def branch(suspects: Bools, cleared: Bools, place: Place, depth: int) -> Split:
        checklist = checklists.of(listed[suspects[stage_of]].tolist(), place)
        return Split(suspects, cleared, place, depth, checklist, checklist.cost)

    branches = [branch(weights > 0, weights == 0, place, 0)]
    for each in branches:
        is_sound = ~cover[:, ~(each.suspects | each.cleared)].any(axis=1)
        bits = _information(cover, weights * each.suspects) * is_sound
        if each.depth < DEEPEST and bits.any():
            prices = problem.tariff.prices(each.place)[tests]
            useful = np.flatnonzero(bits)
            best = useful[first_best(per_cost(bits[useful], prices[useful]))]
            each.test, inside = int(tests[best]), cover[best]
            onward = problem.tariff.errand(each.place, each.test).place, each.depth + 1
            each.following = (
                branch(each.suspects & inside, each.cleared, *onward),
                branch(each.suspects & ~inside, each.cleared | inside, *onward),
            )
            branches += each.following
    for each in reversed(branches):
        _prune(problem, each, float(weights @ each.suspects))
    return branches[0]


def _tests_of_whole_stages(problem: RestoreJob) -> Ints:
    """Those that are right more often than not, or a crew would be led astray for ever."""
    unfit = problem.model.barred.union(problem.model.inference.non_stage_tests)
    tests = [test for test in problem.model.inference.series if test not in unfit]
    errors = problem.model.arrays.errors
    return np.array([test for test in tests if errors[test].max() < 0.5], np.int64)


def _information(cover: Bools, weights: Floats) -> Floats:
    """The entropy of each test's reading, were just one stage open, with these weights."""
    sides = np.array([cover @ weights, ~cover @ weights]) / max(weights.sum(), 1e-300)
    entropy = -(sides * np.log(sides.clip(1e-300, 1))).sum(axis=0)
    return np.where(sides.all(axis=0), entropy.clip(1e-300), 0)


def _prune(problem: RestoreJob, branch: Split, weight: float) -> None:
    if branch.test is None:
        return
    price = problem.tariff.price(branch.place, branch.test)
    cost = weight * price + sum(each.cost for each in branch.following)
    if cost < branch.cost:
        branch.cost = cost
    else:
        branch.test, branch.following = None, ()

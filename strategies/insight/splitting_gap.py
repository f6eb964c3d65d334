"""Garey and Graham's bounds on the greedy splitting rule, beside its true cost on one D-matrix.

`switchdiag explain splitting` calls it. The rule always makes the test that splits the remaining
faults most evenly. The paper calls faults *objects*. It writes K₀ for the least expected cost of
any plan, and K* and K′ for the cost of splitting when ties are broken in the best way and in the
worst. The formulas of its Theorem 2 and its Lemma are in isolation/theorems.py.
"""

from dataclasses import dataclass
from math import log2

import numpy as np

from ...networks.errors import UnfitError
from ...networks.matrix.dmatrix import DMatrix
from ...networks.problem import Problem
from ..effort.budget import Budget
from ..exact_cost import longest_path
from ..isolation.theorems import lemma_bound, theorem_2_bound
from ..planning import plan
from ..plans import Plan


@dataclass(frozen=True)
class Guarantee:
    """What the paper's Theorem 2 and its Lemma promise for one matrix."""

    c: float
    """The optimal plan never makes more than c·log₂(objects) tests."""
    most_ratio: float
    """The theorem's bound on K′/K₀."""
    share: float
    """Some test splits at least this share off any set of objects."""
    most_tests: float
    """The lemma's bound on K′."""


@dataclass(frozen=True)
class SplittingGap:
    """The plans whose costs the paper compares."""

    optimal: Plan
    """It costs K₀, if it is proven optimal."""
    best: Plan
    """It costs K*."""
    worst: Plan
    """It costs K′."""
    guarantee: Guarantee | None
    """None outside the paper's case, or without a proven optimum."""


def splitting_gap(matrix: Problem, budget: Budget | None = None) -> SplittingGap:
    """Compare splitting with the optimum, which is sought within `budget`."""
    if not isinstance(matrix, DMatrix):
        raise UnfitError("splitting is for D-matrices; give one, such as six-objects")
    best = plan(matrix, "splitting:best")
    worst = plan(matrix, "splitting:worst")
    optimal = plan(matrix, "optimal", budget)
    guarantee = None
    if _is_papers_case(matrix) and optimal.proven_optimal and optimal.diagram:
        guarantee = _guarantee(len(matrix.faults), longest_path(optimal.diagram))
    return SplittingGap(optimal, best, worst, guarantee)


def _guarantee(objects: int, depth: int) -> Guarantee:
    """The bounds for a matrix whose optimal plan makes at most `depth` tests."""
    c = depth / log2(objects)
    # Follow any set of objects through the plan, always into the larger part. Within `depth` tests
    # one object is left, so at least half of the set has been split off. One of those tests thus
    # split off 1 / (2 × depth) of the set or more, and kept at least as many.
    share = 1 / (2 * depth)
    return Guarantee(c, theorem_2_bound(objects, c), share, lemma_bound(objects, share))


def _is_papers_case(matrix: DMatrix) -> bool:
    """Whether the objects are equally likely, and two-way tests of cost 1 tell them all apart."""
    # The aim is to name each fault, and not just its replaceable unit; no two faults read alike;
    # and each test has only the outcomes 0 and 1.
    is_plain = matrix.units is None and not matrix.ambiguity_groups and matrix.cells.max() <= 1
    return bool(is_plain and np.ptp(matrix.priors) == 0 and (matrix.costs == 1).all())

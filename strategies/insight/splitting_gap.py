"""How far `splitting` falls from the optimum, beside Garey and Graham's bounds on that."""

from dataclasses import dataclass
from math import log2

import numpy as np

from ...networks.errors import UnfitError
from ...networks.matrix.dmatrix import DMatrix
from ...networks.problem import Problem
from ..exact_cost import longest_path
from ..isolation.theorems import lemma_bound, theorem_2_bound
from ..planning import plan
from ..plans import Plan
from ..search.budget import Budget


@dataclass(frozen=True)
class Guarantee:
    """Theorem 2 and its Lemma, for an optimal plan of at most c·log₂(objects) tests."""

    c: float
    most_ratio: float
    """Bounds K′/K₀."""
    share: float
    """Some test splits at least this share off any set of objects."""
    most_tests: float
    """Bounds K′."""


@dataclass(frozen=True)
class SplittingGap:
    optimal: Plan
    """K₀, if proven."""
    best: Plan
    """K*: splitting with its ties broken in the best way."""
    worst: Plan
    """K′."""
    guarantee: Guarantee | None
    """None outside the paper's case, or without a proven optimum."""


def splitting_gap(matrix: Problem, budget: Budget | None = None) -> SplittingGap:
    if not isinstance(matrix, DMatrix):
        raise UnfitError("splitting is for D-matrices; give one, such as six-objects")
    best, worst = plan(matrix, "splitting:best"), plan(matrix, "splitting:worst")
    optimal = plan(matrix, "optimal", budget)
    if not (_is_papers_case(matrix) and optimal.proven_optimal and optimal.diagram):
        return SplittingGap(optimal, best, worst, None)
    objects, depth = len(matrix.faults), longest_path(optimal.diagram)
    c, share = depth / log2(objects), 1 / (2 * depth)
    guarantee = Guarantee(c, theorem_2_bound(objects, c), share, lemma_bound(objects, share))
    return SplittingGap(optimal, best, worst, guarantee)


def _is_papers_case(matrix: DMatrix) -> bool:
    """Equally likely objects, which two-way tests of cost 1 can all tell apart."""
    is_plain = matrix.units is None and not matrix.ambiguity_groups and matrix.cells.max() <= 1
    return bool(is_plain and np.ptp(matrix.priors) == 0 and (matrix.costs == 1).all())

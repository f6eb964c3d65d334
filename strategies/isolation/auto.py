"""The default for D-matrices."""

from ...networks.matrix import DMatrix
from ..budget import Budget
from ..policy import Solution
from .optimal import optimal

DEFAULT_EFFORT = 10.0


def auto(problem: DMatrix, budget: Budget) -> Solution:
    """`optimal`, with a default budget of about ten seconds."""
    return optimal(problem, budget, DEFAULT_EFFORT)

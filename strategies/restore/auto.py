"""`optimal` where it is quick enough to run at every alarm, else `suspect`."""

from ..policy import Policy
from .optimal import solved_within
from .problem import RestoreProblem
from .suspect import suspect

MOST_STATES = 5000


def auto(problem: RestoreProblem) -> Policy:
    return solved_within(problem, MOST_STATES) or suspect(problem)

"""The default for a general network: a proof where it is quick, and else the best plan found."""

from ...networks.general import GeneralNetwork, KOutOfN
from ..budget import Budget
from ..policy import Solution
from .optimal import solve
from .rollout import DEFAULT_EFFORT
from .voting import voting_rule

TABLE_EFFORT = 2
"""Enough for any network of 16 switches."""


def auto(network: GeneralNetwork, budget: Budget | None = None) -> Solution:
    if isinstance(network, KOutOfN):
        return voting_rule(network)
    budget = budget or Budget()
    return solve(network, budget.start(TABLE_EFFORT), budget.start(DEFAULT_EFFORT))

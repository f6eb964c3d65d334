"""What a session knows of its next test, and of the odds."""

from typing import Any, NamedTuple

import numpy as np

from ...networks import Network, Problem, Verdict
from ...networks.matrix import DMatrix
from ..restore import RestoreProblem
from .course import CostToGo
from .outage import Outage


class Belief(NamedTuple):
    """The chance of "closed" or "open", of a fault, or in an outage of a switch being open."""

    label: str
    chance: float


class Prospect(NamedTuple):
    """Where one outcome of a test would lead."""

    outcome: str
    chance: float
    verdict: Verdict | None
    odds: list[Belief]


class Advice(NamedTuple):
    test: str
    cost: float
    prospects: list[Prospect]
    cost_to_go: CostToGo | None
    """With this test. None if the problem is too large to work it out at once."""
    strategy: str
    proven_optimal: bool
    """No other way to go on from here is expected to cost less."""
    aim: Verdict | None
    """Set if the plan and its cost cover only the attempt to show this verdict."""


def beliefs(subject: Problem | Outage, state: Any) -> list[Belief]:
    """Closed and then open for a circuit; otherwise the suspects, the likeliest first."""
    if isinstance(subject, Network):
        closed, opened, _ = subject.odds_at(state)
        return [Belief("closed", closed), Belief("open", opened)]
    if isinstance(subject, Outage):
        suspects = subject.network.useful_tests(state)
        names, chances = subject.names, subject.chances_open(state)[list(suspects)]
    elif isinstance(subject, RestoreProblem):
        if isinstance(state, Verdict):
            return []
        if state.found is not None:
            return [Belief(subject.names[state.found], 1.0)]
        suspects = subject.network.useful_tests(state.rest)
        names, chances = subject.names, subject.suspicion(state).is_open[list(suspects)]
    else:
        assert isinstance(subject, DMatrix)
        rows, weights = subject.suspects(state)
        suspects, shares = [], []
        for row, weight in zip(rows.tolist(), weights.tolist(), strict=True):
            faults = subject.row_faults[row]
            prior = subject.rows.weights[row]
            suspects += faults
            shares += [prior and weight * subject.priors[fault] / prior for fault in faults]
        names, chances = subject.faults, np.array(shares if any(shares) else [1.0] * len(shares))
        chances /= chances.sum()
    order = np.argsort(-chances, kind="stable").tolist()
    return [
        Belief(names[suspects[i]], c) for i, c in zip(order, chances[order].tolist(), strict=True)
    ]

"""Berlekamp's Theorem IV: what it can cost to test two branches one straight after the other.

`switchdiag explain consecutive` calls it. Take switches a and b in parallel, with test costs t, and
with a the better by its *merit factor* p/t. T_opt is the least expected cost of any plan, and T_c
the least if b follows at once whenever a is open. Banks's memo, which reports the theorem, says

    T_c - T_opt ≤ (p_a/t_a - p_b/t_b) t_a (t_a + q_a t_b).

A series is the dual, with p and q exchanged. As the memo prints it the bound is not always true
(docs/papers.md has a counterexample). So it is only ever set beside the true loss, which comes from
two exact searches.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from ...networks.errors import LimitError, UnfitError
from ...networks.network import CLOSED, OPEN, Figures
from ...networks.problem import Problem
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import children_of
from ..effort.budget import Budget
from ..planning import plan
from ..ties import TOLERANCE, per_cost

MAX_SIBLING_PAIRS = 500
"""The most pairs of switches in one report. Each takes an exact search."""


class Pairing(NamedTuple):
    """The theorem for two switches under one gate."""

    first: str
    """The switch with the better merit factor."""
    second: str
    series: bool
    """Whether the two are in series, and not in parallel."""
    optimum: float
    """T_opt."""
    consecutive: float
    """T_c: the least cost if `second` follows at once whenever `first` leaves it needed."""
    bound: float
    """The most that the theorem allows T_c to exceed T_opt."""

    @property
    def loss(self) -> float:
        """T_c - T_opt, or 0 if the two tie."""
        loss = self.consecutive - self.optimum
        return loss if loss > TOLERANCE * self.optimum else 0.0

    @property
    def holds(self) -> bool:
        return self.loss <= self.bound + TOLERANCE * self.optimum


def consecutive_losses(network: Problem, budget: Budget | None = None) -> list[Pairing]:
    """The true loss beside the bound, for each two switches under one gate.

    `budget` is for each search.
    """
    if not isinstance(network, SeriesParallel):
        raise UnfitError("Berlekamp's theorem is about series-parallel networks; give one")
    pairs = list(islice(_sibling_pairs(network), MAX_SIBLING_PAIRS + 1))
    if len(pairs) > MAX_SIBLING_PAIRS:
        raise LimitError(
            f"it has over {MAX_SIBLING_PAIRS} pairs of switches; take a smaller network"
        )
    optimum = _optimum(network, budget)
    return [_pairing(network, a, b, series, optimum, budget) for a, b, series in pairs]


def _sibling_pairs(network: SeriesParallel) -> Iterator[tuple[int, int, bool]]:
    """Each two switches under one gate, the better first, and whether the gate is a series."""
    tree = network.tree
    switch_count = len(network.names)
    series_merits = per_cost(network.q, network.costs)
    parallel_merits = per_cost(network.p, network.costs)
    # The nodes of the tree are the switches, and then the gates.
    for gate in range(switch_count, len(tree.parent)):
        series = bool(tree.series[gate])
        merits = series_merits if series else parallel_merits
        switches = [child for child in children_of(tree, gate) if child < switch_count]
        switches.sort(key=merits.__getitem__, reverse=True)
        for a, b in combinations(switches, 2):
            yield a, b, series


def _pairing(
    network: SeriesParallel, a: int, b: int, series: bool, optimum: float, budget: Budget | None
) -> Pairing:
    """Work out T_c and the bound, for testing `a` and then `b`."""
    p, q, costs = (np.array(column) for column in network.figures)
    # A switch decides its gate if it is open in series, or closed in parallel. These are the same
    # arrays as p and q, so the changes below reach those too.
    decides, passes = (q, p) if series else (p, q)
    pair_cost = costs[a] + passes[a] * costs[b]
    # The bound is (p_a - p_b t_a/t_b) × pair_cost. If b is free then so is a, which is the better,
    # and the bound is 0.
    bound = (decides[a] - decides[b] * costs[a] / costs[b]) * pair_cost if costs[b] else 0.0

    # Tested together, the two act as one switch, so T_c is the optimum of a smaller network. That
    # switch takes the place of a, and b is taken out by giving it the outcome that decides nothing.
    decides[a] = min(1.0, decides[a] + passes[a] * decides[b])
    passes[a] = passes[a] * passes[b]
    costs[a] = pair_cost
    merged = network.with_figures(Figures(p, q, costs))
    merged = merged.remainder(merged.after(merged.start, b, CLOSED if series else OPEN))
    return Pairing(
        first=network.names[a],
        second=network.names[b],
        series=series,
        optimum=optimum,
        consecutive=_optimum(merged, budget),
        bound=max(float(bound), 0.0),
    )


def _optimum(network: SeriesParallel, budget: Budget | None) -> float:
    found = plan(network, "optimal", budget).uninterrupted()
    if not found.proven_optimal:
        raise LimitError("no plan was proven optimal; allow the search more effort")
    return found.expected_cost

"""A network of any shape, held as a binary decision diagram. A test takes a cofactor of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Ints, Worlds
from ..formula import Formula
from ..network import CLOSED, OPEN, VERDICTS, Figures, Network, Odds
from ..series_parallel import SeriesParallel
from ..verdict import Verdict
from .bdd import ASKS, FIRST_NODE, cheapest_flips, cofactor, node_chances, nothing_known, verdicts
from .general_network import Builder, GeneralNetwork, bits, relisted
from .importance import accurate_slopes
from .read_once import read_once_formula

_BYTES_PER_NODE = 12  # three 32-bit columns


@dataclass(frozen=True, slots=True)
class Residual:
    """The diagram that is left. Outcomes that leave the same diagram give equal states."""

    packed: bytes = field(repr=False)
    """The bytes of the diagram's array, so that a state can be hashed."""
    closed: int = field(default=0, compare=False)
    """A bit for each switch that was found closed on the way here."""

    @property
    def nodes(self) -> Ints:
        """A fresh copy of the diagram, which the caller may change."""
        return np.frombuffer(bytearray(self.packed), np.int32).reshape(-1, 3)

    @property
    def node_count(self) -> int:
        return len(self.packed) // _BYTES_PER_NODE


class BddNetwork(GeneralNetwork[Residual]):
    """`levels` gives each switch's place in the variable order of the diagram, from the top."""

    def __init__(
        self,
        formula: Formula,
        figures: Figures,
        listed: Sequence[int] | None,
        build: Builder,
        start: Residual | Verdict,
        levels: Ints,
    ) -> None:
        super().__init__(formula, figures, listed, build)
        self.start = start
        self._levels = levels

    @property
    def decision_order(self) -> Sequence[int]:
        return np.argsort(self._levels, kind="stable").tolist()

    @property
    def node_count(self) -> int:
        return self.start.node_count if isinstance(self.start, Residual) else 0

    def useful_tests(self, state: Residual | Verdict) -> Sequence[int]:
        if isinstance(state, Verdict):
            return []
        asks = np.frombuffer(state.packed, np.int32)[ASKS::3]
        return sorted((~asks[asks < 0]).tolist())

    def after(self, state: Residual | Verdict, test: int, outcome: int) -> Residual | Verdict:
        test, outcome = self._numbered(test, outcome)
        if isinstance(state, Verdict):
            return state
        known = nothing_known(len(self.names))
        known[test] = outcome
        left, root = cofactor.sized(4 * state.node_count)(state.nodes, known)
        if root < FIRST_NODE:
            return VERDICTS[root]
        packed = left.tobytes()
        if packed == state.packed:
            return state
        return Residual(packed, state.closed | (outcome << test))

    def witness(self, state: Residual) -> Bools:
        return bits(state.closed, len(self.names))

    def closed_under(self, p: NDArray[Any], q: NDArray[Any]) -> Any:
        if isinstance(self.start, Verdict):
            return int(self.start == VERDICTS[CLOSED])
        closed, _ = node_chances(self.start.nodes, np.asarray(p, object), np.asarray(q, object))
        return closed[-1]

    def is_closed(self, worlds: Worlds) -> Bools:
        worlds = self._as_worlds(worlds)
        if isinstance(self.start, Verdict):
            return np.full(len(worlds), self.start == VERDICTS[CLOSED])
        return verdicts.sized(worlds.size)(self.start.nodes, np.ascontiguousarray(worlds))

    def cost_floor(self) -> float:
        """The larger of two lower bounds on any plan's expected cost.

        A plan pays for a certificate of its verdict: P × cheapest path + Q × cheapest cut. It also
        tests each switch whenever that switch alone decides the circuit: Σ |H| × cost.
        """
        if isinstance(self.start, Verdict):
            return 0.0
        nodes = self.start.nodes
        closed, opened, birnbaum = self.odds
        flips = cheapest_flips.sized(4 * len(nodes))
        # A certificate pays for its closed switches and for its open ones, so the two bounds add.
        cut, path = np.add(flips(nodes, self.costs, OPEN), flips(nodes, self.costs, CLOSED))
        return float(max(closed * path + opened * cut, np.abs(birnbaum) @ self.costs))

    def _undecided_odds(self, state: Residual) -> Odds:
        nodes = state.nodes
        closed, opened = node_chances.sized(len(nodes))(nodes, self.p, self.q)
        slopes = accurate_slopes(nodes, self._levels, closed, opened)
        leaves = np.flatnonzero(nodes[:, ASKS] < 0)
        birnbaum = np.zeros(len(self.names))
        birnbaum[~nodes[leaves, ASKS]] = slopes[leaves]
        return Odds(min(float(closed[-1]), 1.0), min(float(opened[-1]), 1.0), birnbaum)

    def _remainder_network(
        self, state: Residual, formula: Formula, figures: Figures, listed: list[int]
    ) -> Network:
        nodes = state.nodes
        kept = list(self.useful_tests(state))
        leaves = nodes[:, ASKS] < 0
        nodes[leaves, ASKS] = ~np.searchsorted(kept, ~nodes[leaves, ASKS])  # renumber the switches
        series_parallel = as_series_parallel(nodes, formula.names, figures, listed)
        if series_parallel is not None:
            return series_parallel
        start = Residual(nodes.tobytes())
        return BddNetwork(formula, figures, listed, self._build, start, self._levels[kept])


def as_series_parallel(
    nodes: Ints, names: tuple[str, ...], figures: Figures, listed: Sequence[int] | None
) -> SeriesParallel | None:
    """The diagram as a series-parallel network of the switches that matter, if it is one."""
    found = read_once_formula(nodes, names)
    if found is None:
        return None
    formula, kept = found
    return SeriesParallel.from_formula(formula, figures.take(kept), relisted(listed, kept))

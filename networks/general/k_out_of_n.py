"""A k-out-of-n network: closed when at least k of its n switches are.

The number of closed switches has a Poisson binomial distribution, so dynamic programming gives the
odds. No decision diagram is needed, and the network may have any size.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Worlds
from ..formula import Formula
from ..kernels import kernel
from ..network import VERDICTS, Figures, Network, Odds
from ..series_parallel import SeriesParallel
from ..verdict import Verdict
from .general_network import Builder, GeneralNetwork, bits


class KOutOfNState(NamedTuple):
    """The state of a k-out-of-n network, which is a smaller one."""

    live: int
    """A bit for each switch that is still to be tested."""
    needed: int
    """How many of them must be closed."""


class KOutOfN(GeneralNetwork[KOutOfNState]):
    """`voters` are the n switches that count, and `quorum` is k. Other switches never matter."""

    is_evasive = True

    def __init__(
        self,
        formula: Formula,
        figures: Figures,
        listed: Sequence[int] | None,
        build: Builder,
        voters: list[int],
        needed: int,
    ) -> None:
        super().__init__(formula, figures, listed, build)
        self.voters = np.sort(voters)
        self.quorum = needed
        self.start = KOutOfNState(sum(1 << switch for switch in voters), needed)

    @property
    def node_count(self) -> int:
        return self.quorum * (len(self.voters) - self.quorum + 1)

    def useful_tests(self, state: KOutOfNState | Verdict) -> Sequence[int]:
        live = 0 if isinstance(state, Verdict) else state.live
        return np.flatnonzero(bits(live, len(self.names))).tolist()

    def after(
        self, state: KOutOfNState | Verdict, test: int, outcome: int
    ) -> KOutOfNState | Verdict:
        test, outcome = self._numbered(test, outcome)
        if isinstance(state, Verdict) or not state.live >> test & 1:
            return state
        live = state.live ^ (1 << test)
        needed = state.needed - outcome
        return KOutOfNState(live, needed) if 0 < needed <= live.bit_count() else VERDICTS[outcome]

    def witness(self, state: KOutOfNState) -> Bools:
        live = bits(state.live, len(self.names))
        tested = self.voters[~live[self.voters]]
        closed = np.zeros(len(self.names), np.bool_)
        closed[tested[: self.quorum - state.needed]] = True  # only their number matters
        return closed

    def closed_under(self, p: NDArray[Any], q: NDArray[Any]) -> Any:
        # at_least[j] is the chance that j or more of the switches taken so far are closed. Counts
        # from which the other switches could not make up the quorum are left out.
        at_least: list[Any] = [1] + [0] * self.quorum
        for taken, switch in enumerate(self.voters[::-1], 1):
            fewest = max(self.quorum - len(self.voters) + taken, 1)
            for count in range(min(taken, self.quorum), fewest - 1, -1):
                at_least[count] = p[switch] * at_least[count - 1] + q[switch] * at_least[count]
        return at_least[-1]

    def is_closed(self, worlds: Worlds) -> Bools:
        worlds = self._as_worlds(worlds)
        return np.count_nonzero(worlds[:, self.voters], axis=1) >= self.quorum

    def cost_floor(self) -> float:
        """A plan must find k switches closed, or n - k + 1 open. At best they are the cheapest."""
        costs = np.sort(self.costs[self.voters])
        path = costs[: self.quorum].sum()
        cut = costs[: len(costs) - self.quorum + 1].sum()
        return float(self.odds.p_closed * path + self.odds.p_open * cut)

    def _undecided_odds(self, state: KOutOfNState) -> Odds:
        live = np.flatnonzero(bits(state.live, len(self.names)))
        p, q = self.p[live], self.q[live]
        needed_closed = state.needed
        needed_open = len(live) - needed_closed + 1
        work = len(live) * min(needed_closed, needed_open)
        closed = deciding_chances.sized(work)(p, q, needed_closed).sum()
        opened = deciding_chances.sized(work)(q, p, needed_open).sum()

        # A tie is the same event counted from either side, so count the side with fewer.
        birnbaum = np.zeros(len(self.names))
        if needed_closed <= needed_open:
            birnbaum[live] = _tie_chances.sized(4 * work)(p, q, needed_closed)
        else:
            birnbaum[live] = _tie_chances.sized(4 * work)(q, p, needed_open)
        return Odds(min(float(closed), 1.0), min(float(opened), 1.0), birnbaum)

    def _remainder_network(
        self, state: KOutOfNState, formula: Formula, figures: Figures, listed: list[int]
    ) -> Network:
        if formula.is_read_once:
            return SeriesParallel.from_formula(formula, figures, listed)
        voters = list(range(len(listed)))
        return KOutOfN(formula, figures, listed, self._build, voters, state.needed)


@kernel
def deciding_chances(p: Floats, q: Floats, needed: int) -> Floats:
    """For each switch in turn, the chance that it is the `needed`-th closed one.

    That is p[i] × Pr(just needed - 1 of the switches before i are closed). The chances sum to P.
    """
    deciding = np.zeros(len(p))
    may_be_open = len(p) - needed
    # before[1 + j] is the chance of j closed so far. before[0] stays 0, and stands for j = -1.
    before = np.zeros(needed + 1)
    after = np.zeros(needed + 1)
    before[1] = 1.0
    for switch in range(len(p)):
        deciding[switch] = before[needed] * p[switch]
        # Only the counts from `low` to `high - 1` are possible, and leave the verdict open.
        low = max(switch + 1 - may_be_open, 0)
        high = min(switch + 2, needed)
        one_fewer = before[low:high]
        as_many = before[low + 1 : high + 1]
        updated = after[low + 1 : high + 1]
        for count in range(len(updated)):
            updated[count] = one_fewer[count] * p[switch] + as_many[count] * q[switch]
        before, after = after, before
    return deciding


@kernel
def _tie_chances(p: Floats, q: Floats, needed: int) -> Floats:
    """Each switch's Birnbaum importance: the chance that just `needed - 1` others are closed.

    This is a product tree of the polynomials q + p·x. On the way up, blocks of switches are paired,
    and `inside[block, j]` is the chance that j switches of the block are closed. An odd block out
    is paired with an empty one. On the way down, `outside[block, j]` is the chance that
    `needed - 1 - j` switches of all other blocks are closed. Nothing is subtracted or divided, so
    small chances keep their digits.
    """
    inside = np.zeros((len(p) + len(p) % 2, 2))
    inside[-1, 0] = 1.0
    for switch in range(len(p)):
        inside[switch, 0], inside[switch, 1] = q[switch], p[switch]
    levels = [inside]
    while len(inside) > 2:
        pairs = len(inside) // 2
        width = inside.shape[1]
        joined = np.zeros((pairs + pairs % 2, max(min(2 * width - 1, needed), width)))
        joined[pairs:, 0] = 1.0
        for pair in range(pairs):
            for count in range(width):
                _add_multiple(joined[pair, count:], inside[2 * pair + 1], inside[2 * pair, count])
        inside = joined
        levels.append(inside)

    outside = np.zeros((1, needed))
    outside[0, -1] = 1.0
    for inside in levels[::-1]:
        halves = np.zeros_like(inside)
        for block in range(len(inside)):
            for count in range(inside.shape[1]):
                in_sibling = inside[block ^ 1, count]
                _add_multiple(halves[block], outside[block // 2, count:], in_sibling)
        outside = halves
    return outside[: len(p), 0].copy()


@kernel
def _add_multiple(total: Floats, values: Floats, factor: float) -> None:
    """Add `factor * values` to `total`, as far as the shorter of the two reaches."""
    if factor > 0:
        for at in range(min(len(total), len(values))):
            total[at] += factor * values[at]

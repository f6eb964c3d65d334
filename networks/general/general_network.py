"""The base of the networks that are not series-parallel: `BddNetwork` and `KOutOfN`."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools
from ..errors import InputError
from ..formula import Formula, Operator, joined_formula
from ..network import CLOSED, VERDICTS, Figures, Network, Odds
from ..process import State
from ..verdict import Verdict
from .logic import restricted

Builder: TypeAlias = Callable[[Formula, Figures], Network]
"""Builds the network of any formula. A general network is handed the one that built it, because
joining its remainders can give a network of any kind."""


class GeneralNetwork(Network[State | Verdict]):
    """A network that keeps every switch of its formula. One that never matters is never useful."""

    kind = "a general network"

    def __init__(
        self, formula: Formula, figures: Figures, listed: Sequence[int] | None, build: Builder
    ) -> None:
        super().__init__(formula.names, figures, listed)
        self._formula = formula
        self._build = build

    @cached_property
    def formula(self) -> Formula:
        """The gates alone. Those of a mesh are not worked out until this is first read."""
        return Formula(self.names, self._formula.gates, self._formula.root)

    @property
    @abstractmethod
    def node_count(self) -> int:
        """About how many products `closed_under` forms."""

    @abstractmethod
    def closed_under(self, p: NDArray[Any], q: NDArray[Any]) -> Any:
        """P in any arithmetic, such as fractions or symbols, by sums and products alone."""

    @abstractmethod
    def witness(self, state: State) -> Bools:
        """Which of the switches that no longer matter to take as closed, to reach `state`."""

    @abstractmethod
    def _undecided_odds(self, state: State) -> Odds:
        """`odds_at` for a state with no verdict."""

    @abstractmethod
    def _remainder_network(
        self, state: State, formula: Formula, figures: Figures, listed: list[int]
    ) -> Network:
        """The network of `formula`, which is what is left in `state`."""

    def verdict(self, state: State | Verdict) -> Verdict | None:
        return state if isinstance(state, Verdict) else None

    def odds_at(self, state: State | Verdict) -> Odds:
        state = self.guidance.state_given(state) if isinstance(state, dict) else state
        if isinstance(state, Verdict):
            closed = state == VERDICTS[CLOSED]
            return Odds(float(closed), float(not closed), np.zeros(len(self.names)))
        return self._undecided_odds(state)

    def remainder(self, state: State | Verdict) -> Network:
        if isinstance(state, Verdict):
            raise InputError(f"the circuit is known to be {state}: no network is left")
        kept = list(self.useful_tests(state))
        formula = restricted(self.formula, kept, self.witness(state))
        return self._remainder_network(
            state, formula, self.figures.take(kept), relisted(self.listed, kept)
        )

    def joined(self, operator: Operator, parts: list[Network]) -> Network:
        used = {name for part in parts for name in part.names}
        switches = [switch for switch in self.listed if self.names[switch] in used]
        names = tuple(self.names[switch] for switch in switches)
        formula = joined_formula(operator, [part.formula for part in parts], names)
        return self._build(formula, self.figures.take(switches))


def relisted(listed: Sequence[int] | None, kept: list[int]) -> list[int]:
    """The listed order of the `kept` switches, by their places in `kept`."""
    number = {switch: at for at, switch in enumerate(kept)}
    return [number[switch] for switch in (kept if listed is None else listed) if switch in number]


def bits(mask: int, count: int) -> Bools:
    """The lowest `count` bits of `mask` as flags, lowest first."""
    packed = np.frombuffer(mask.to_bytes((count + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(np.bool_)

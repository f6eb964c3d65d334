"""A histogram with logarithmic bins: the distribution of any number of values, in bounded memory.

Floats that are not negative are ordered as their bit patterns are. So a value's bin is its pattern
without the low bits of the mantissa.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..networks.arrays import Floats, Ints

_DROPPED_BITS = 42
"""Of the mantissa's 52 bits. Values that agree in all others are within 0.1% of each other."""


@dataclass(frozen=True, eq=False)
class Spread:
    """`values[i]` occurred `counts[i]` times. Values within 0.1% are kept as their largest."""

    values: Floats = field(default_factory=lambda: np.empty(0))
    """Ascending, and never negative."""
    counts: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    @classmethod
    def of(cls, values: Floats, counts: Ints | None = None) -> Self:
        """The spread of some values, each of which occurred `counts[i]` times or else once."""
        if len(values) < 2:
            return cls(values.copy(), np.ones(len(values), np.int64) if counts is None else counts)
        if counts is None:
            values = np.sort(values)
            counts = np.ones(len(values), np.int64)
        else:
            order = values.argsort()
            values, counts = values[order], counts[order]
        bins = values.view(np.int64) >> _DROPPED_BITS
        starts = np.concatenate(([True], bins[1:] != bins[:-1])).nonzero()[0]
        return cls(np.maximum.reduceat(values, starts), np.add.reduceat(counts, starts))

    @classmethod
    def pooled(cls, spreads: "list[Spread]") -> "Spread":
        """The spread of all their values together."""
        spreads = [spread for spread in spreads if len(spread.values)]
        if len(spreads) < 2:
            return spreads[0] if spreads else cls()
        values, counts = zip(*((spread.values, spread.counts) for spread in spreads), strict=True)
        return cls.of(np.concatenate(values), np.concatenate(counts))

    def quantile(self, share: float) -> float | None:
        """The least value that at least this share of all values do not exceed."""
        if not len(self.values):
            return None
        so_far = self.counts.cumsum()
        return float(self.values[so_far.searchsorted(share * so_far[-1])])

    @property
    def worst(self) -> float | None:
        return self.quantile(1)

    def count_above(self, value: float) -> int:
        return int(self.counts[self.values > value].sum())

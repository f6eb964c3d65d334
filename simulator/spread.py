"""A histogram with logarithmic bins: the distribution of any number of values, in bounded memory.

The simulator keeps the costs and the times of single checks and incidents in these, for their
quantiles. Floats that are not negative are ordered as their bit patterns are. So a value's bin is
its pattern without the low bits of the mantissa. A bin is represented by the largest value that
fell in it. The maximum is thus exact, and any other quantile is at most 0.1% too high.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..networks.arrays import Floats, Ints

_DROPPED_BITS = 42
"""This leaves 10 of the mantissa's 52 bits, so the values in a bin differ by under 0.1%."""


@dataclass(frozen=True, eq=False)
class Spread:
    """A histogram: `counts[i]` values fell in the bin whose largest value is `values[i]`."""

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
        # The values are sorted, so those of one bin are neighbours. Find where each bin starts.
        starts = np.concatenate(([True], bins[1:] != bins[:-1])).nonzero()[0]
        return cls(np.maximum.reduceat(values, starts), np.add.reduceat(counts, starts))

    @classmethod
    def pooled(cls, spreads: "list[Spread]") -> "Spread":
        """The spread of all their values together."""
        spreads = [spread for spread in spreads if len(spread.values)]
        if len(spreads) < 2:
            return spreads[0] if spreads else cls()
        values = np.concatenate([spread.values for spread in spreads])
        counts = np.concatenate([spread.counts for spread in spreads])
        return cls.of(values, counts)

    def quantile(self, share: float) -> float | None:
        """The least value that at least this share of all values do not exceed. None if empty."""
        if not len(self.values):
            return None
        so_far = self.counts.cumsum()
        return float(self.values[so_far.searchsorted(share * so_far[-1])])

    @property
    def worst(self) -> float | None:
        return self.quantile(1)

    def count_above(self, value: float) -> int:
        """The number of values above `value`. A bin counts in full if its largest one is."""
        return int(self.counts[self.values > value].sum())

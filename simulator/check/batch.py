"""Many checks at once. Where walking a plan is the dear part, equal worlds are walked once."""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints, Worlds

_MOST_CODED = 16


class Batch(NamedTuple):
    """Check `i` finds `worlds[which[i]]`, and `counts` checks find each world."""

    worlds: Worlds
    which: Ints | slice
    counts: Ints | None


def batch_of(worlds: Worlds, walks_are_slow: bool) -> Batch:
    checks, tests = worlds.shape
    if tests <= _MOST_CODED and checks > 1 << tests and worlds.max(initial=0) <= 1:
        return _by_code(worlds)
    if walks_are_slow:
        rows = np.ascontiguousarray(worlds).view(f"V{tests}").ravel()
        _, first, which, counts = np.unique(rows, True, True, True)
        return Batch(worlds[first], which, counts)
    return Batch(worlds, slice(None), None)


def _by_code(worlds: Worlds) -> Batch:
    """Read each world as a binary number."""
    bits = np.arange(worlds.shape[1])
    codes = (worlds.astype(np.float32) @ (1 << bits).astype(np.float32)).astype(np.intp)
    counts = np.bincount(codes)
    met = counts.nonzero()[0]
    places = (counts > 0).cumsum() - 1
    return Batch((met[:, None] >> bits & 1).astype(np.uint8), places[codes], counts[met])


def total(values: Floats | Ints, counts: Ints | None) -> float:
    return float((values if counts is None else values * counts).sum())

"""The arrival process of checks: periodic, or a Poisson stream.

`experiment.py` simulates a *block* of several histories together, and takes their arrivals from
here one *window* of time after another, to bound its memory. A *lane* is one circuit in one history
of the block. Times before 0 are a warm-up, whose checks are not counted.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ..settings import Settings

ROUNDING = 1e-14
"""Times within this share of each other are one moment, as 3 × 0.3 and 0.9 are."""


class Arrivals(NamedTuple):
    """The checks that arrive from `start` until just before `end`, by history and then by time."""

    start: float
    end: float
    times: Floats
    histories: Ints
    """The history of each check, counted within the block."""
    lanes: Ints
    """The lane of each check, which is its history × the number of circuits + its circuit."""


def mean_gap(settings: Settings) -> float:
    """The mean time between checks, over all circuits."""
    return settings.check_interval / settings.circuits


def arrivals(
    settings: Settings,
    histories: int,
    marks: Sequence[float],
    quota: int | None,
    most: float,
    rng: np.random.Generator,
) -> Iterator[Arrivals]:
    """The arrivals of each window in turn, with about `most` checks in each of `histories`.

    The windows run from the first of the times `marks` to the last, and none spans a mark. If
    `quota` is given, just that many checks arrive in each history from time 0 on.
    """
    gap = mean_gap(settings)
    circuits = settings.circuits
    left = np.full(histories, quota or 0)  # the checks that are still to come in each history
    for start, end in _windows(marks, most * gap):
        # For each check, `owners` has its history, and `turns` modulo `circuits` is its circuit.
        if settings.arrivals == "periodic":
            # Check k comes at k × gap, and the circuits take their turns in order.
            numbers = np.arange(_first_check_from(start, gap), _first_check_from(end, gap))
            owners = np.arange(histories).repeat(len(numbers))
            turns = np.tile(numbers, histories)
            times = turns * gap
        else:
            if quota is None or start < 0:
                counts = rng.poisson((end - start) / gap, histories)
            else:  # given their number, Poisson arrivals are uniform over the time that is left
                counts = rng.binomial(left, (end - start) / (marks[-1] - start))
                left -= counts
            owners = np.arange(histories).repeat(counts)
            # Adding each check's history lets one sort order the times within every history.
            fractions = np.sort(owners + rng.random(len(owners))) - owners
            times = start + fractions * (end - start)
            turns = rng.integers(circuits, size=len(times))
        lanes = owners if circuits == 1 else owners * circuits + turns % circuits
        yield Arrivals(start, end, np.asarray(times, float), owners, lanes)


def _first_check_from(time: float, gap: float) -> int:
    """The number of the first periodic check at or after `time`."""
    return ceil((time - abs(time) * ROUNDING) / gap)


def _windows(marks: Sequence[float], longest: float) -> Iterator[tuple[float, float]]:
    """Cut the time between each two marks into equal windows, none of them over `longest`."""
    for first, last in pairwise(marks):
        count = ceil((last - first) / longest)
        starts = (first + (last - first) * at / count for at in range(count))
        yield from pairwise(chain(starts, [last]))  # the last end is exact, with no rounding

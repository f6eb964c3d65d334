"""Means and 95% intervals from independent replications.

Jobs within one history are correlated, so each replication gives one total. A mean for each job
is a ratio of two totals, whose error comes from the delta method. Costs are skewed, above all when
faults are rare, so Student's interval is moved towards the long tail. For a count of rare events
this gives the score interval.
"""

from math import hypot, inf, log
from typing import NamedTuple

import numpy as np

from ..networks.arrays import Floats
from ..strategies.core.sampling import student
from .results import Curve, Measure

_Z_SQUARED = 1.96**2
"""The square of the normal quantile for a 95% interval."""
_UNMET = -log(0.025)
"""The upper end of the exact 95% interval for a Poisson mean, when the count is 0: about 3.69."""

_ROUNDING = 1e-13
"""A difference below this share of a value is mere rounding."""

_FEW_HISTORIES = 7
"""An interval cannot be trusted if in effect it rests on fewer histories than this."""


class Ratio(NamedTuple):
    """A ratio estimator: Σ totals / Σ sizes, over the replications."""

    value: float
    errors: Floats
    """Each replication's linearised error: (its total − value × its size) / the mean size."""
    size: float
    """The denominator."""

    def less(self, other: "Ratio") -> "Ratio":
        """This ratio less another that was measured on the same histories."""
        gap = self.value - other.value
        errors = self.errors - other.errors
        noise = _ROUNDING * (abs(self.value) + abs(other.value))
        if abs(gap) <= noise and np.abs(errors).max() <= noise:
            gap, errors = 0.0, errors * 0
        return Ratio(gap, errors, self.size)

    def rests_on_few(self, deviations: Floats) -> bool:
        """Whether only a few histories hold all that moved it, which no interval can allow for.

        `deviations` says how far each history's total is from the usual. Their effective number is
        Kish's (Σ|d|)² / Σd². A short run needs only a quarter of its histories.
        """
        sizes = np.abs(deviations)
        largest = sizes.max()
        if largest <= _ROUNDING * abs(self.value) * self.size / len(sizes):
            return True
        sizes /= largest
        return sizes.sum() ** 2 / (sizes @ sizes) < min(_FEW_HISTORIES, len(sizes) / 4)

    def measure(self, least: float = 0, most: float = inf, unseen: float = 0) -> Measure:
        """The value and its interval, for a figure that lies between `least` and `most`.

        If all replications agree, an event may still have been missed. `unseen` is the most that
        one such event adds to the numerator.
        """
        if len(self.errors) < 2:
            return Measure(self.value, None)
        unseen_arm = _Z_SQUARED * unseen / self.size
        low, high = _interval(np.array(self.value), self.errors, least, most, unseen_arm)
        return Measure(self.value, (float(low), float(high)))


def _interval(
    values: Floats, errors: Floats, least: float, most: float = inf, unseen_arm: float = 0
) -> tuple[Floats, Floats]:
    """The ends of the 95% interval for each of `values`, kept between `least` and `most`.

    `errors` has a row for each of n replications. With s their standard error and t Student's
    quantile, the interval is

        value + shift ± √((t s)² + shift²),  where shift = (z² / 2) Σe³ / (n Σe²).

    Where all replications agree, it is value ± `unseen_arm`.
    """
    count = len(errors)
    scale = np.abs(errors).max(axis=0)
    agree = scale <= _ROUNDING * np.abs(values)
    errors = errors / np.where(agree, 1, scale)  # so that their cubes cannot overflow
    squares = np.where(agree, 1, (errors * errors).sum(axis=0))
    cubes = (errors * errors * errors).sum(axis=0)
    shift = _Z_SQUARED / 2 * scale * cubes / squares / count
    half = np.hypot(student(count) * scale * np.sqrt(squares / (count - 1) / count), shift)
    low = values + np.where(agree, -unseen_arm, shift - half)
    high = values + np.where(agree, unseen_arm, shift + half)
    return np.minimum(low.clip(least), values), np.maximum(high.clip(None, most), values)


def ratio(totals: Floats, sizes: Floats) -> Ratio | None:
    """The sum of `totals` over the sum of `sizes`, one of each for each replication."""
    size = float(sizes.sum())
    if not size:
        return None
    value = float(totals.sum()) / size
    return Ratio(value, (totals - value * sizes) * (len(sizes) / size), size)


def curve(at: Floats, totals: Floats, sizes: Floats, least: float = 0) -> Curve:
    """A ratio at each of several points. The arrays have a row for each replication."""
    rows = np.full((3, len(at)), np.nan)  # the mean, and the low and high ends of its interval
    size = sizes.sum(axis=0)
    known = size > 0
    rows[0, known] = values = totals.sum(axis=0)[known] / size[known]
    if len(sizes) > 1:
        errors = (totals[:, known] - values * sizes[:, known]) * (len(sizes) / size[known])
        rows[1:, known] = _interval(values, errors, least)
    return Curve(at, *rows)


def measured(found: Ratio | None, most: float = inf, unseen: float = 0) -> Measure | None:
    """A figure that is never negative, if it is defined."""
    return found.measure(0, most, float(unseen)) if found else None


def measured_with_unmet(found: Ratio | None, dearest: float) -> Measure | None:
    """A rate of cost or of downtime, with room for kinds of event that the run never met.

    The spread of the replications says nothing of those kinds. Their events come as a Poisson
    stream, so a run that expects m of them meets none with chance exp(-m). That is under 2.5% once
    m exceeds -ln(0.025). If one adds at most `dearest` to the numerator on average, their part of
    the figure thus lies between 0 and -ln(0.025) * dearest / size. It is independent of the part
    that was met, and the upper arms of independent parts add as squares (the method of variance
    estimates recovery, or MOVER).
    """
    measure = measured(found, unseen=dearest)
    met = measured(found)
    if not (found and measure and measure.ci95 and met and met.ci95):
        return measure
    upper_arm = hypot(met.ci95[1] - found.value, _UNMET * dearest / found.size)
    return Measure(found.value, (measure.ci95[0], found.value + upper_arm))

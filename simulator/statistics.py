"""Ratio estimators and their 95% intervals, from independent replications.

`summary.py` and the experiments get every measured figure from here. A *history* is one run of the
plant through time, and a *replication* is one history or a pool of several. The checks or incidents
within a history are correlated, so each replication gives just one *total*, such as its cost, and
one *size*, such as its number of checks. The mean is Σ totals / Σ sizes, and its error comes from
the delta method. An *arm* of an interval is the distance from the estimate to one of its ends.

Costs are skewed, above all when faults are rare. A run that meets too few dear cases then has both
a low mean and a small spread, so Student's interval would often lie too low. It is therefore moved
towards the long tail: see `_interval`.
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
"""An interval cannot be trusted if in effect it rests on fewer histories than this.

It is a rule of thumb for when the central limit theorem may be relied on, and not a derived value.
"""


class Ratio(NamedTuple):
    """A ratio estimator: Σ totals / Σ sizes, over the replications."""

    value: float
    errors: Floats
    """Each replication's linearised error: (its total − value × its size) / the mean size."""
    size: float
    """The denominator, Σ sizes."""

    def less(self, other: "Ratio") -> "Ratio":
        """This ratio less another that was measured on the same histories.

        The errors are subtracted in pairs, so the luck that the two share cancels. A difference
        that is mere rounding in every replication becomes exactly 0.
        """
        gap = self.value - other.value
        errors = self.errors - other.errors
        noise = _ROUNDING * (abs(self.value) + abs(other.value))
        if abs(gap) <= noise and np.abs(errors).max() <= noise:
            gap = 0.0
            errors = errors * 0
        return Ratio(gap, errors, self.size)

    def rests_on_few(self, deviations: Floats) -> bool:
        """Whether a few histories hold nearly all the variation, so that no interval is reliable.

        `deviations` says how far each history's total is from the usual. The effective number of
        histories that deviate is Kish's (Σ|d|)² / Σd², which is k if k deviate equally and the rest
        not at all. It must reach `_FEW_HISTORIES`, or a quarter of all the histories if that is
        less. The quarter spares a short run, whose few histories could seldom reach that number.
        """
        sizes = np.abs(deviations)
        largest = sizes.max()
        if largest <= _ROUNDING * abs(self.value) * self.size / len(sizes):
            return True  # beside the mean total of a history, every deviation is mere rounding
        sizes /= largest
        return sizes.sum() ** 2 / (sizes @ sizes) < min(_FEW_HISTORIES, len(sizes) / 4)

    def measure(self, least: float = 0, most: float = inf, unseen: float = 0) -> Measure:
        """The value and its interval, for a figure that lies between `least` and `most`.

        If all replications agree, an event may still have been missed. `unseen` is the most that
        one such event adds to the numerator. The interval then leaves room for z² of them, which is
        the upper end of the score interval for a Poisson count of 0.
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

    `errors` has a row for each of n replications, and a column for each value. With e those errors,
    s their standard error, t Student's quantile and z the normal one, the interval is

        value + shift ± √((t s)² + shift²),  where shift = (z² / 2) Σe³ / (n Σe²).

    This is a score interval: it holds each mean m that is within t standard errors of the value,
    where the variance is taken to change linearly with m, at a rate that the skewness gives. With
    no skew it is Student's interval. For a Poisson count k it is about k + z²/2 ± z √(k + z²/4).
    The shift uses z in place of t. The two agree once there are many replications.

    Where all replications agree, it is value ± `unseen_arm`. It always holds the value itself.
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
    """Σ `totals` / Σ `sizes`, which have an entry for each replication. None if Σ `sizes` is 0."""
    size = float(sizes.sum())
    if not size:
        return None
    value = float(totals.sum()) / size
    return Ratio(value, (totals - value * sizes) * (len(sizes) / size), size)


def curve(at: Floats, totals: Floats, sizes: Floats, least: float = 0) -> Curve:
    """`ratio` and its interval at each of the points `at`, for a figure of at least `least`.

    `totals` and `sizes` have a row for each replication, and a column for each point.
    """
    rows = np.full((3, len(at)), np.nan)  # the mean, and the low and high ends of its interval
    size = sizes.sum(axis=0)
    known = size > 0
    values = totals.sum(axis=0)[known] / size[known]
    rows[0, known] = values
    if len(sizes) > 1:
        errors = (totals[:, known] - values * sizes[:, known]) * (len(sizes) / size[known])
        rows[1:, known] = _interval(values, errors, least)
    return Curve(at, *rows)


def measured(found: Ratio | None, most: float = inf, unseen: float = 0) -> Measure | None:
    """`Ratio.measure` for a figure that is never negative, or None if there is no ratio."""
    return found.measure(0, most, float(unseen)) if found else None


def measured_with_unmet(found: Ratio | None, dearest: float) -> Measure | None:
    """A rate of cost or of downtime, with room for kinds of event that the run never met.

    The spread of the replications says nothing of those kinds. Their events come as a Poisson
    stream, so a run that expects m of them meets none with chance exp(-m). That is under 2.5% once
    m exceeds -ln(0.025). If one adds at most `dearest` to the numerator on average, their part of
    the figure thus lies between 0 and -ln(0.025) * dearest / size. It is independent of the part
    that was met, and the upper arms of independent parts add as squares (the method of variance
    estimates recovery, or MOVER). Unmet events can only add, so the lower end needs no such term.
    """
    # These differ only if all replications agree. The interval of `met` then has no width, whereas
    # that of `measure` leaves room for unseen events.
    measure = measured(found, unseen=dearest)
    met = measured(found)
    if not (found and measure and measure.ci95 and met and met.ci95):
        return measure
    upper_arm = hypot(met.ci95[1] - found.value, _UNMET * dearest / found.size)
    return Measure(found.value, (measure.ci95[0], found.value + upper_arm))

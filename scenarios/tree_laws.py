"""The failure laws of basic events: unavailability at a given time, and mean times.

The unavailability Q(t) is the chance that a part is failed at the time t. Each law has a function
for Q(t). Those named `..._life` give the same law under the keys of a switch, for the long run. In
the formulas λ is a failure rate and μ a repair rate. The `check_...` functions take each number by
a keyword, which is what a message calls it.
"""

import math
from typing import NamedTuple

import numpy as np

from ..networks.arrays import Floats
from ..networks.errors import InputError

MOST_PHASES = 500
"""The most stages of an Erlang law. With repairs it takes a matrix exponential of that size."""

_WORKING, _FAILED_UNSEEN, _UNDER_REPAIR = range(3)
"""The states of a part that is tested periodically."""


class Life(NamedTuple):
    """A law under the keys of a switch, in the time unit of the tree."""

    mtbf: float
    mttr: float | None = None
    life_shape: float | None = None
    life_sigma: float | None = None


def check_positive(**arguments: float) -> None:
    _check(arguments, math.ulp(0), math.inf, "a finite number above 0")


def check_not_negative(**arguments: float) -> None:
    _check(arguments, 0, math.inf, "a finite number of 0 or more")


def check_chance(**arguments: float) -> None:
    _check(arguments, 0, 1, "a probability from 0 to 1")


def _check(arguments: dict[str, float], least: float, most: float, wanted: str) -> None:
    for name, value in arguments.items():
        if not (least <= value <= most and math.isfinite(value)):
            raise InputError(f"the {name.replace('_', ' ')} is {value:g}; it must be {wanted}")


def repairable(on_demand: float, failure_rate: float, repair_rate: float, time: float) -> float:
    """Q(t) of a part with constant rates of failure and repair: a Markov chain of two states.

    Q(t) = γ exp(−(λ + μ) t) + λ / (λ + μ) × (1 − exp(−(λ + μ) t)), where γ is `on_demand`, the
    chance of being failed at the start.
    """
    check_chance(chance_on_demand=on_demand)
    check_not_negative(failure_rate=failure_rate, repair_rate=repair_rate, time=time)
    rate = failure_rate + repair_rate
    settled = -math.expm1(-rate * time)
    return on_demand * (1 - settled) + (failure_rate / rate * settled if rate else 0.0)


def erlang(phases: int, failure_rate: float, repair_rate: float, time: float) -> float:
    """Q(t) of a part that fails after `phases` stages, each of which ends at `failure_rate`.

    Without repair this is the Erlang distribution function. With repair, which makes the part new,
    the stages and the failed state form a cycle, and Q(t) is the entry (new, failed) of exp(G t),
    where G is the generator of that Markov chain.
    """
    if phases == 1:
        return repairable(0, failure_rate, repair_rate, time)
    from scipy import linalg, special

    if not repair_rate:
        return float(special.gammainc(phases, failure_rate * time))
    leaving = np.diag([*[failure_rate] * phases, repair_rate])
    generator = np.roll(leaving, 1, axis=1) - leaving  # each state leads to the next in the cycle
    return max(float(linalg.expm(generator * time)[0, -1]), 0.0)


def rate_life(failure_rate: float, repair_rate: float = 0, phases: int = 1) -> Life | None:
    """The mtbf `phases` / λ and the mttr 1 / μ. None for a part that never fails."""
    mttr = 1 / repair_rate if repair_rate > 0 else None
    return Life(phases / failure_rate, mttr) if failure_rate > 0 else None


def weibull(scale: float, shape: float, shift: float, time: float) -> float:
    """Q(t) = 1 − exp(−((t − shift) / scale) ** shape), and 0 before the `shift`."""
    check_positive(scale=scale, shape=shape)
    check_not_negative(time_shift=shift, time=time)
    try:
        return -math.expm1(-math.pow(max(time - shift, 0) / scale, shape))
    except OverflowError:
        return 1.0


def weibull_life(scale: float, shape: float) -> Life | None:
    """The mean life, scale × Γ(1 + 1 / shape). None outside the shapes that a `Part` accepts."""
    fits = 0.2 <= shape <= 50
    return Life(scale * math.gamma(1 + 1 / shape), life_shape=shape) if fits else None


def lognormal(mu: float, sigma: float, time: float) -> float:
    """Q(t) = Φ((ln t − mu) / sigma), where Φ is the standard normal distribution function."""
    check_positive(standard_deviation=sigma)
    return math.erfc((mu - math.log(time)) / sigma / math.sqrt(2)) / 2 if time else 0.0


def lognormal_life(mu: float, sigma: float) -> Life | None:
    """The mean life, exp(mu + sigma² / 2). None outside the ranges that a `Part` accepts."""
    fits = 0.01 <= sigma <= 3 and abs(mu) < 200  # which keeps the mean from 1e-100 to 1e100
    return Life(math.exp(mu + sigma**2 / 2), life_sigma=sigma) if fits else None


def tested_and_renewed(failure_rate: float, interval: float, first: float, time: float) -> float:
    """Q(t) of a part that is tested at `first` and after each `interval`, and repaired at once.

    Q(t) = 1 − exp(−λ s), where s is the time since the last test, or since the start.
    """
    check_not_negative(failure_rate=failure_rate)
    tests, since = _tests_before(interval, first, time)
    return -math.expm1(-failure_rate * (since if tests else time))


def tested_periodically(
    failure_rate: float,
    rate_in_test: float,
    repair_rate: float,
    interval: float,
    first: float,
    broken_by_test: float,
    duration: float,
    available_in_test: float,
    coverage: float,
    bad_restart: float,
    time: float,
) -> float:
    """Q(t) of a standby part whose failures stay hidden until a periodic test finds them.

    This is a multi-phase Markov chain over three states: working, failed unseen, and under repair.
    Phases of running and of testing alternate, and each has a transition matrix. Q(t) is the chance
    of the last two states.

    Tests begin at `first` and after each `interval`, and last for `duration`. A test breaks the
    part with the chance `broken_by_test`, and during it the part fails at `rate_in_test`. It finds
    a failure with the chance `coverage`. A working part counts as failed during a test unless it is
    `available_in_test`. A repair leaves the part failed with the chance `bad_restart`.
    """
    check_not_negative(failure_rate=failure_rate, rate_in_test=rate_in_test)
    check_not_negative(repair_rate=repair_rate, test_duration=duration)
    check_chance(chance_of_failing_by_the_test=broken_by_test, test_coverage=coverage)
    check_chance(chance_of_a_bad_restart=bad_restart, availability_in_test=available_in_test)
    tests, since = _tests_before(interval, first, time)
    if duration > interval:
        raise InputError(f"a test takes {duration:g}, which is more than the {interval:g} between")

    def running(span: float) -> Floats:
        """The transition matrix over a time `span` with no test."""
        failed = -math.expm1(-failure_rate * span)
        mended = -math.expm1(-repair_rate * span)
        # `sound` is the chance that a repair ends well and the part lasts the rest of the span:
        # (1 − bad_restart) μ ∫ exp(−μ s − λ (span − s)) ds, in a form that is stable when λ ≈ μ.
        slower = min(failure_rate, repair_rate)
        gap = abs(failure_rate - repair_rate)
        overlap = -math.expm1(-gap * span) / gap if gap else span
        sound = (1 - bad_restart) * repair_rate * math.exp(-slower * span) * overlap
        return np.array([[1 - failed, failed, 0], [0, 1, 0], [sound, mended - sound, 1 - mended]])

    def testing(span: float, is_over: bool = True) -> Floats:
        """The transition matrix over the first `span` of a test, or over a whole one."""
        failed = broken_by_test - (1 - broken_by_test) * math.expm1(-rate_in_test * span)
        found = np.array([0, 1 - coverage, coverage])
        working = failed * found
        # A part that is taken out of service for the test counts as under repair meanwhile.
        working[_WORKING if is_over or available_in_test else _UNDER_REPAIR] += 1 - failed
        return np.array([working, found, running(span)[_UNDER_REPAIR]])

    state = running(min(first, time))[_WORKING]
    if tests:
        cycle = testing(duration) @ running(interval - duration)
        state = state @ np.linalg.matrix_power(cycle, tests - 1)
        state = state @ testing(min(since, duration), is_over=since > duration)
        state = state @ running(max(since - duration, 0))
    return float(np.clip(state[_FAILED_UNSEEN] + state[_UNDER_REPAIR], 0, 1))


def _tests_before(interval: float, first: float, time: float) -> tuple[int, float]:
    """How many tests began before `time`, and how long ago the last did."""
    check_positive(time_between_tests=interval)
    check_not_negative(time_of_the_first_test=first, time=time)
    # Rounding keeps a time that falls on a test from counting as just after it.
    tests = max(math.ceil(round((time - first) / interval, 9)), 0)
    return tests, time - first - (tests - 1) * interval

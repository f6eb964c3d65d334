"""The probability distributions, or *laws*, of lives and of repair times.

Each is exponential, Weibull or lognormal, and the user gives it by its mean. The simulations draw
from them: arrays of times from `Laws`, or one time from a `Law` by inverse transform sampling.
"""

from collections.abc import Sequence
from functools import cached_property
from math import erfc, exp, gamma, log, sqrt
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from ..networks.arrays import Floats, Ints
from .parts import Part

_MOST_SCALES = 1e5
"""A cap on length / scale, so that its power cannot overflow at the greatest shape allowed, 50."""


class Law(NamedTuple):
    """The distribution of one length of time: lognormal if it has a `sigma`, and else Weibull.

    A Weibull time lasts past t with chance exp(−(t / scale) ** shape). A lognormal time has the
    median `scale`, and its logarithm has the standard deviation `sigma`.
    """

    scale: float
    shape: float
    sigma: float | None

    def survival(self, length: float) -> float:
        """The chance that the time exceeds `length`."""
        if length <= 0:
            return 1.0
        if self.sigma is None:
            return exp(-(min(length / self.scale, _MOST_SCALES) ** self.shape))
        return erfc(log(length / self.scale) / self.sigma / sqrt(2)) / 2

    def length(self, survival: float) -> float:
        """The inverse of `survival`, which turns a uniform number into a draw."""
        scale, shape, sigma = self
        if sigma is None:
            return scale * (-log(survival)) ** (1 / shape)
        return scale * exp(-sigma * NormalDist().inv_cdf(survival))


class Laws:
    """One law for each of several switches. Weibull with shape 1 is exponential."""

    def __init__(
        self, means: Sequence[float], shapes: Sequence[float | None], sigmas: Sequence[float | None]
    ) -> None:
        """Each argument has an entry for each switch.

        A switch with a sigma is lognormal, one with a shape is Weibull, and any other exponential.
        """
        self.means = np.array(means, float)
        self.shapes = np.array([shape or 1 for shape in shapes], float)
        self.sigmas = np.array([sigma or 0 for sigma in sigmas], float)
        self.lognormal = np.array([sigma is not None for sigma in sigmas], np.bool_)
        self.memoryless = (self.shapes == 1) & ~self.lognormal
        self.all_memoryless = bool(self.memoryless.all())
        # At scale 1, the mean is Γ(1 + 1 / shape) or exp(sigma² / 2).
        weibull_means = np.array([gamma(1 + 1 / shape) for shape in self.shapes])
        lognormal_means = np.exp(self.sigmas**2 / 2)
        self.scales = self.means / np.where(self.lognormal, lognormal_means, weibull_means)

    @classmethod
    def of_lives(cls, parts: Sequence[Part]) -> Self:
        means = [part.mtbf or 0 for part in parts]
        return cls(means, [part.life_shape for part in parts], [part.life_sigma for part in parts])

    @classmethod
    def of_repairs(cls, parts: Sequence[Part]) -> Self:
        shapes = [part.repair_shape for part in parts]
        sigmas = [part.repair_sigma for part in parts]
        return cls([part.mttr or 0 for part in parts], shapes, sigmas)

    @cached_property
    def each(self) -> list[Law]:
        """Each switch's law by itself, for drawing one time at a time."""
        sigmas = np.where(self.lognormal, self.sigmas, np.array(None))  # None marks a Weibull law
        return list(map(Law, self.scales.tolist(), self.shapes.tolist(), sigmas.tolist()))

    def draw(self, rng: np.random.Generator, switches: Ints) -> Floats:
        """One length of time for each entry of `switches`, which are indices and may repeat.

        At scale 1, a Weibull time is a standard exponential one to the power 1 / shape.
        """
        lengths = rng.standard_exponential(len(switches))
        if not self.all_memoryless:
            lengths **= 1 / self.shapes[switches]
            normal = self.lognormal[switches]
            lengths[normal] = rng.lognormal(0, self.sigmas[switches[normal]])
        return lengths * self.scales[switches]

    def draw_remaining(self, rng: np.random.Generator) -> Floats:
        """For each switch, what is left of a life or a repair that is met at a random moment.

        Such a period is met in proportion to its length (the inspection paradox), and the moment is
        uniform within it. At scale 1, weighting by length turns a Weibull time into G ** (1 /
        shape), where G is gamma with the shape 1 + 1 / shape. It adds sigma² to the mean of the
        logarithm of a lognormal time. An exponential time has no memory, so what is left has the
        same law.
        """
        if self.all_memoryless:
            return rng.standard_exponential(len(self.means)) * self.means
        weibull = rng.gamma(1 + 1 / self.shapes) ** (1 / self.shapes)
        met = np.where(self.lognormal, rng.lognormal(self.sigmas**2, self.sigmas), weibull)
        return met * self.scales * rng.random(len(met))

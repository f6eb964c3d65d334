"""The laws of lives and repair times: exponential, Weibull or lognormal, given by their means."""

from collections.abc import Sequence
from math import gamma, pi, sqrt
from typing import Self

import numpy as np

from ..networks.arrays import Floats, Ints
from .parts import Part


class Laws:
    """One law for each of several switches. Weibull with shape 1 is exponential."""

    def __init__(
        self, means: Sequence[float], shapes: Sequence[float | None], sigmas: Sequence[float | None]
    ) -> None:
        self.means = np.array(means, float)
        self.shapes = np.array([shape or 1 for shape in shapes], float)
        self.sigmas = np.array([sigma or 0 for sigma in sigmas], float)
        self.lognormal = np.array([sigma is not None for sigma in sigmas], np.bool_)
        self.memoryless = (self.shapes == 1) & ~self.lognormal
        self.all_memoryless = bool(self.memoryless.all())
        weibull_means = np.array([gamma(1 + 1 / shape) for shape in self.shapes])
        self.scales = self.means / np.where(
            self.lognormal, np.exp(self.sigmas**2 / 2), weibull_means
        )

    @classmethod
    def of_lives(cls, parts: Sequence[Part]) -> Self:
        means = [part.mtbf or 0 for part in parts]
        return cls(means, [part.life_shape for part in parts], [part.life_sigma for part in parts])

    @classmethod
    def of_repairs(cls, parts: Sequence[Part]) -> Self:
        shapes, sigmas = [p.repair_shape for p in parts], [p.repair_sigma for p in parts]
        return cls([part.mttr or 0 for part in parts], shapes, sigmas)

    def draw(self, rng: np.random.Generator, switches: Ints) -> Floats:
        """One length of time for each entry of `switches`."""
        lengths = rng.standard_exponential(len(switches))
        if not self.all_memoryless:
            lengths **= 1 / self.shapes[switches]
            normal = self.lognormal[switches]
            lengths[normal] = rng.lognormal(0, self.sigmas[switches[normal]])
        return lengths * self.scales[switches]

    def draw_remaining(self, rng: np.random.Generator) -> Floats:
        """What is left of each period when it is met at a random moment.

        Such a period is drawn in proportion to its length, and the moment is uniform within it.
        """
        if self.all_memoryless:
            return rng.standard_exponential(len(self.means)) * self.means
        weibull = rng.gamma(1 + 1 / self.shapes) ** (1 / self.shapes)
        met = np.where(self.lognormal, rng.lognormal(self.sigmas**2, self.sigmas), weibull)
        return met * self.scales * rng.random(len(met))

    def hazards(self, ages: Floats) -> tuple[Floats, Floats]:
        """At these ages, the cumulative hazard (-log of survival) and the rate of failure."""
        if self.all_memoryless:
            return ages / self.means, 1 / self.means
        scaled = np.clip(ages / self.scales, 1e-12, 1e5)
        total = scaled**self.shapes
        slope = self.shapes * total
        if (normal := self.lognormal).any():
            from scipy.special import log_ndtr

            z = np.log(scaled[normal]) / self.sigmas[normal]
            total[normal] = -log_ndtr(-z)
            slope[normal] = np.exp(total[normal] - z * z / 2) / (sqrt(2 * pi) * self.sigmas[normal])
        exact = self.memoryless
        return np.where(exact, ages / self.means, total), slope / (scaled * self.scales)

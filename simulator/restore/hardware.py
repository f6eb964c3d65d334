"""The true laws of failure and repair, which all circuits and histories share."""

from itertools import accumulate
from math import sqrt
from typing import NamedTuple

import numpy as np

from ..laws import Laws
from ..scenario import Scenario
from .culprits import Culprits
from .long_run import LongRun, vital_switches
from .structure import Structure, bits


class Drift(NamedTuple):
    """A switch ages at speed 1 until time 0, then ever nearer `final`, reached at `horizon`."""

    final: float = 1
    horizon: float = 1

    def speed(self, time: float) -> float:
        return 1 + (self.final - 1) * min(max(time / self.horizon, 0), 1)

    def age_at(self, time: float) -> float:
        within = min(max(time, 0), self.horizon)
        ramp = within * (1 + self.speed(within)) / 2
        return min(time, 0) + ramp + self.final * max(time - self.horizon, 0)

    def time_at(self, age: float) -> float:
        ramp = self.horizon * (1 + self.final) / 2
        if not 0 < age < ramp:
            return age if age <= 0 else self.horizon + (age - ramp) / self.final
        return 2 * age / (1 + sqrt(max(1 + 2 * (self.final - 1) * age / self.horizon, 0)))


class Hardware:
    """Most switches are `struck` by one Poisson stream. The others have a clock of their own.

    Those are the ones that age or drift, and the ones that nearly every strike would find open.
    """

    def __init__(self, scenario: Scenario, long_run: LongRun, horizon: float) -> None:
        parts, network = [part.in_truth() for part in scenario.parts], long_run.problem.network
        settings = scenario.settings
        self.size, self.names = len(parts), network.names
        self.opens = Structure(network.formula, network.names)
        self.lives, self.repairs = Laws.of_lives(parts), Laws.of_repairs(parts)
        if settings.deadline:  # as a plan's chance of meeting it has them
            self.repairs = Laws.of_repairs([part.at_fixed_mttr() for part in parts])
        self.monitored, self.recovering = (
            bits(at for at, part in enumerate(parts) if part.on_failure == kind)
            for kind in ("alarm", "recovers")
        )
        self.culprits = Culprits(self.opens, self.recovering)
        self.drifts = {
            at: Drift((part.mtbf or 0) / part.final_mtbf, horizon)
            for at, part in enumerate(parts)
            if part.final_mtbf
        }
        causes = zip(settings.common_causes, scenario.struck, strict=True)
        self.causes = [(cause.mtbf, switches) for cause, switches in causes]

        rates = 1 / self.lives.means
        wasted = rates * long_run.is_open > 20 * long_run.failure_rate
        clocked = ~self.lives.memoryless | wasted | (rates * long_run.visit > 1)
        clocked[list(self.drifts)] = True
        self.clocked = frozenset[int](np.flatnonzero(clocked).tolist())
        self.struck: list[int] = np.flatnonzero(~clocked).tolist()
        self.cumulative_rates: list[float] = list(accumulate(rates[~clocked].tolist()))

        self.spares: dict[int, tuple[float, float]] = {}
        """The price and the rate of each redundant switch that only its replacement mends."""
        if settings.warm_up is None and settings.replications > 1 and not scenario.is_misjudged:
            is_spare = ~vital_switches(network) & self.lives.memoryless
            is_spare[[at for _, switches in self.causes for at in switches]] = False
            repairs = [each for each in scenario.other_actions if each.verb == "repair"]
            is_spare[[network.test_named(name) for each in repairs for name in each.mends]] = False
            self.spares = {
                at: (part.part_cost, 1 / part.mtbf)
                for at, part in enumerate(parts)
                if is_spare[at] and part.on_failure == "hidden" and part.part_cost and part.mtbf
            }

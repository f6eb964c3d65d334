"""The true laws of failure and repair, which all circuits and histories of a run share.

`experiment.py` builds one `Hardware`, and `equipment.py` draws failures from it in three ways.
Switches of constant rate share one Poisson stream of *strikes*, each of which picks a switch and
opens it unless it is open already. Any other switch has a *clock of its own*, which means that its
lives are drawn one by one. A common cause comes as *shocks*, each of which opens several switches.

A *fault* is an open switch, and a set of switches is an integer with bit i for switch i.
"""

from itertools import accumulate
from math import sqrt
from typing import NamedTuple

import numpy as np

from ..laws import Laws
from ..scenario_data import ScenarioData
from .culprits import Culprits
from .long_run import LongRun, vital_switches
from .structure import StructureFunction, bits

_MOST_WASTED_STRIKES = 20
"""A switch gets its own clock if strikes find it open this often for each failure of any switch."""


class Shock(NamedTuple):
    """A common cause: its mean time between shocks, and the switches that each opens."""

    mtbf: float
    switches: list[int]


class Drift(NamedTuple):
    """A change of time scale that makes a failure rate drift.

    A switch ages at speed 1 until time 0. The speed then changes evenly to `final`, which it
    reaches at `horizon` and keeps.
    """

    final: float = 1
    horizon: float = 1

    def speed(self, time: float) -> float:
        return 1 + (self.final - 1) * min(max(time / self.horizon, 0), 1)

    def age_at(self, time: float) -> float:
        """The integral of `speed` from 0 to `time`."""
        within = min(max(time, 0), self.horizon)
        ramp = within * (1 + self.speed(within)) / 2
        return min(time, 0) + ramp + self.final * max(time - self.horizon, 0)

    def time_at(self, age: float) -> float:
        """The inverse of `age_at`."""
        if age <= 0:
            return age
        age_at_horizon = self.horizon * (1 + self.final) / 2
        if age >= age_at_horizon:
            return self.horizon + (age - age_at_horizon) / self.final
        # The root of t + (final − 1) t² / (2 horizon) = age, in a form that holds at final = 1.
        return 2 * age / (1 + sqrt(max(1 + 2 * (self.final - 1) * age / self.horizon, 0)))


class Hardware:
    """How each switch fails, shows its failure and is repaired."""

    def __init__(self, scenario: ScenarioData, long_run: LongRun, horizon: float) -> None:
        """`long_run` is the circuit's steady state, and `horizon` the time at which drifts end."""
        parts = [part.in_truth() for part in scenario.parts]
        network = long_run.problem.model.plain
        settings = scenario.settings
        self.size = len(parts)
        self.names = network.names
        self.opens = StructureFunction(network.formula, network.names)
        """`opens[faults]` says whether that set of open switches opens the circuit."""
        self.lives = Laws.of_lives(parts)
        self.repairs = Laws.of_repairs(parts)
        if settings.deadline:  # a plan's chance of meeting it supposes fixed repair times
            self.repairs = Laws.of_repairs([part.at_fixed_mttr() for part in parts])
        self.monitored = bits(at for at, part in enumerate(parts) if part.on_failure == "alarm")
        """The switches that raise an alarm of their own."""
        self.recovering = bits(at for at, part in enumerate(parts) if part.on_failure == "recovers")
        """The switches that come back without a crew."""
        self.culprits = Culprits(self.opens, self.recovering)
        """`culprits[faults]` lists the switches that are to blame for an outage."""
        self.drifts = {
            at: Drift((part.mtbf or 0) / part.final_mtbf, horizon)
            for at, part in enumerate(parts)
            if part.final_mtbf
        }
        """The drift of each switch whose rate changes. Its final speed is the ratio of rates."""
        causes = zip(settings.common_causes, scenario.struck, strict=True)
        self.causes = [Shock(cause.mtbf, switches) for cause, switches in causes]

        # A switch needs its own clock if its rate is not constant. It also gets one if most of
        # its strikes would find it open, because it lies open for long or fails within a visit.
        # That second choice is for speed alone, as the law of its failures is the same either way.
        rates = 1 / self.lives.means
        wastes_strikes = rates * long_run.is_open > _MOST_WASTED_STRIKES * long_run.failure_rate
        is_clocked = ~self.lives.memoryless | wastes_strikes | (rates * long_run.visit > 1)
        is_clocked[list(self.drifts)] = True
        self.clocked = frozenset[int](np.flatnonzero(is_clocked).tolist())
        """The switches that have a clock of their own."""
        self.struck: list[int] = np.flatnonzero(~is_clocked).tolist()
        """The others, which share one Poisson stream of strikes."""
        self.cumulative_rates: list[float] = list(accumulate(rates[~is_clocked].tolist()))
        """The running sum of the rates of `struck`."""

        self.spares: dict[int, tuple[float, float]] = {}
        """The price and the rate of each switch that the control variate counts.

        The control variate is a figure of mean 0 that `accounts.py` adds to the cost, to cancel the
        luck in how many parts were bought. It counts the hidden, redundant switches of constant
        rate that no shock opens, and that only a replacement mends. Each failure of those comes at
        a known rate, and is paid for sooner or later at a known price. It needs the steady state.
        """
        if settings.warm_up is None and settings.replications > 1 and not scenario.is_misjudged:
            is_spare = ~vital_switches(network) & self.lives.memoryless
            is_spare[[at for cause in self.causes for at in cause.switches]] = False
            repairs = [each for each in scenario.other_actions if each.verb == "repair"]
            is_spare[[network.test_named(name) for each in repairs for name in each.mends]] = False
            self.spares = {
                at: (part.part_cost, 1 / part.mtbf)
                for at, part in enumerate(parts)
                if is_spare[at] and part.on_failure == "hidden" and part.part_cost and part.mtbf
            }

"""What the planner believes of a circuit, and so what a strategy is told at an alarm."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import exp, expm1
from typing import Any, TypeAlias

import numpy as np

from ...networks.arrays import Floats
from ...networks.network import CLOSED
from ...strategies.policy import Policy, Strategy
from ...strategies.registry import find_strategy
from ...strategies.restore import Alarm, RestoreProblem
from ...strategies.restore.wiring import Known, Wiring
from ..experiment import Entrant
from ..laws import Laws
from .equipment import Drift

Move: TypeAlias = tuple[int, Known | None]
"""A step, and what the crew knows before it. In an inspection, that is None."""


def route(wiring: Wiring, policy: Policy, known: Known) -> Iterator[Move]:
    """A policy's steps for as long as every test finds its switch good."""
    state: Any = known
    while state is not None:
        yield (step := policy(state)), state
        state = wiring.after(state, step, CLOSED) if step < wiring.size else None


class Method:
    """A strategy, ready for every alarm of a run. It is set up anew in each process."""

    def __init__(self, entrant: Entrant, problem: RestoreProblem) -> None:
        self.entrant, self.problem = entrant, problem
        self._standing: list[Move] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Method, (self.entrant, self.problem)

    @cached_property
    def solve(self) -> Strategy:
        return find_strategy(self.entrant.strategy, self.problem)

    def standing_route(self, lives: Laws) -> list[Move]:
        """For switches in series with constant rates, whose odds are the same at every alarm."""
        if not self._standing:
            odds = Alarm.after(*lives.hazards(np.zeros(len(lives.means))))
            wiring, policy = self.problem.wiring, self.solve(self.problem.under(odds))
            self._standing = list(route(wiring, policy, wiring.start))
        return self._standing


class Evidence:
    """What `learning` has seen of each switch, in all circuits.

    Its rate is the planner's times (1 + faults found) / (1 + faults expected in the time that it
    was seen to work): a gamma prior that is worth one failure.
    """

    def __init__(self, size: int, memory: float | None, start: float) -> None:
        self.found, self.expected = np.zeros(size), np.zeros(size)
        self.memory, self.as_of = memory, start

    @property
    def factors(self) -> Floats:
        return (1 + self.found) / (1 + self.expected)

    def forget(self, now: float) -> None:
        if self.memory is not None and now > self.as_of:
            kept, self.as_of = exp((self.as_of - now) / self.memory), now
            self.found *= kept
            self.expected *= kept

    def add_fault(self, switch: int, hazard: float, just_failed: float) -> None:
        """A fault within a time of this hazard: at its end, with the chance `just_failed`."""
        factor = float(self.factors[switch])
        within = min(max(factor * hazard, 1e-6), 500)
        unseen = min((1 - within / expm1(within)) / factor, hazard)
        self.found[switch] += 1
        self.expected[switch] += just_failed * hazard + (1 - just_failed) * unseen


class Planner:
    """The records of one circuit: when each switch was put in, and when it was last seen good."""

    def __init__(
        self,
        method: Method,
        lives: Laws,
        start: float,
        evidence: Evidence | None = None,
        drifts: dict[int, Drift] | None = None,
    ) -> None:
        self.method, self.lives, self.evidence, self.drifts = method, lives, evidence, drifts or {}
        self.vital = method.problem.wiring.vital
        self.installed, self.seen = np.full((2, len(self.vital)), float(start))
        self.incident: RestoreProblem | None = None
        self._policy: Policy
        in_series = method.problem.wiring.in_series
        self.keeps_records = not (in_series and lives.all_memoryless) or bool(evidence or drifts)
        """Whether it needs to be told of tests and repairs."""

    def route_at(self, alarm: float) -> Iterable[Move]:
        """Plan for an alarm."""
        if not self.keeps_records:
            return self.method.standing_route(self.lives)
        hazards, rates = self._unseen_hazards(alarm)
        factors = np.ones(len(rates))
        for switch, drift in self.drifts.items():
            factors[switch] = drift.speed(alarm)
        if self.evidence:
            self.evidence.forget(alarm)
            self.evidence.expected += hazards * self.vital
            factors = self.evidence.factors
        # The circuit worked until the alarm, so each switch that it cannot do without did too.
        self.seen[self.vital & (self.seen < alarm)] = alarm
        odds = Alarm.after(hazards * factors * ~self.vital, rates * factors)
        self.incident = self.method.problem.under(odds)
        self._policy = self.method.solve(self.incident)
        return self.route_from(self.incident.wiring.start)

    def route_from(self, known: Known) -> Iterable[Move]:
        """Go on with that plan after a repair. In series, a repair leaves nothing to go on with."""
        return route(self.method.problem.wiring, self._policy, known)

    def saw_good(self, switch: int, now: float) -> None:
        if self.evidence:
            self.evidence.expected[switch] += self._unseen_hazards(now)[0][switch]
        self.seen[switch] = now

    def replaced(self, switch: int, began: float, done: float, state: Known | None = None) -> None:
        """`state` is what was known in the incident, if this was no routine inspection."""
        if self.evidence:
            just_failed = 0.0
            if state is not None and self.incident is not None:
                is_open, _, triggered = self.incident.suspicion(state)
                just_failed = min(triggered[switch] / (is_open[switch] or 1), 1)
            self.evidence.add_fault(switch, self._unseen_hazards(began)[0][switch], just_failed)
        self.installed[switch] = self.seen[switch] = done

    def _unseen_hazards(self, now: float) -> tuple[Floats, Floats]:
        """Each switch's cumulative hazard since it was last seen good, and its rate now."""
        if self.lives.all_memoryless:
            return self.lives.hazards(np.maximum(now - self.seen, 0))
        total, rates = self.lives.hazards(np.maximum(now, self.seen) - self.installed)
        return total - self.lives.hazards(self.seen - self.installed)[0], rates

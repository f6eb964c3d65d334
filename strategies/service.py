"""What a plan promises beside its mean cost: its worst case, its time, and the deadline."""

from collections.abc import Callable
from functools import cached_property, partial
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

import numpy as np

from ..networks.arrays import Floats, Worlds
from ..networks.problem import Problem
from .core.flow import NEGLIGIBLE, UNEXPLORED, Flow
from .core.policy import Solution
from .core.sampling import (
    FEWEST,
    MOST,
    USUAL_WORK,
    costs_and_times,
    estimate,
    sample,
    sample_in_time,
    work_per_step,
)
from .effort.budget import Meter
from .effort.work import choice_work
from .generic.objective import WORST
from .ticks import LAST_TICK, TICKS, ticks

MOST_ARRIVALS = 200_000
"""Pairs of a step and a time at which it is reached, past which the deadline is sampled."""

FEW_ARRIVALS = 10_000
"""Between looks at the clock."""


class Reckoning(NamedTuple):
    value: float
    ci95: tuple[float, float] | None = None
    """None if the value is exact."""


class _Lateness(NamedTuple):
    chance: float
    unsettled: float
    """The chance of the incidents that were not followed to the end or to the deadline."""
    dearest: float
    """The cost of the dearest late incident, without the penalty."""


class Service:
    """Each figure is worked out when it is first asked for. Times count from the alarm."""

    def __init__(
        self,
        problem: Problem,
        solution: Solution,
        flow: Callable[[], Flow],
        meter: Callable[[], Meter],
    ) -> None:
        self._problem, self._solution, self._flow, self._meter = problem, solution, flow, meter

    @cached_property
    def untimed(self) -> list[str]:
        """The plan's tests that have no duration, and so take no time."""
        problem = self._problem
        if problem.actions.units.time_of(0) is not None:
            return []
        actions = map(problem.actions.__getitem__, np.unique(self._flow().diagram.tests).tolist())
        return [each.name for each in actions if each.verb == "test" and each.duration is None]

    @cached_property
    def mean_time(self) -> Reckoning | None:
        """None if nothing in the problem takes time, or if the clock left no time to tell."""
        flow, start = self._flow(), self._problem.agreement.call_out_time
        if not (start or self._durations.any()):
            return None
        if flow.is_exact:
            return Reckoning(start + float(flow.visits @ self._durations))
        return None if self._sample is None else Reckoning(*estimate(self._sample[:, 1]))

    @cached_property
    def miss(self) -> Reckoning | None:
        """The chance of missing the deadline, if there is one."""
        if (deadline := self._problem.agreement.deadline) is None:
            return None
        least, unsettled, _ = self._lateness
        if unsettled < NEGLIGIBLE * 100:
            return Reckoning(min(least, 1.0))
        if self._sample is None:
            most = min(least + unsettled, 1)
            return Reckoning(most, (least, most))
        from scipy.special import betaincinv

        late = self._sample[:, 1] > deadline * LAST_TICK / TICKS
        count, rest = int(late.sum()), int((~late).sum())
        low = betaincinv(count, rest + 1, 0.025) if count else 0  # Clopper and Pearson's interval
        high = betaincinv(count + 1, rest, 0.975) if rest else 1
        figures = np.clip((late.mean(), low, high), least, min(least + unsettled, 1)).tolist()
        return Reckoning(figures[0], (figures[1], figures[2]))

    @cached_property
    def wrong_verdict(self) -> Reckoning | None:
        """The chance of one, where a plan may guess."""
        problem = self._problem
        if not problem.conclusions:
            return None
        flow = self._flow()
        ends = np.flatnonzero(
            np.isin(flow.diagram.tests, list(problem.conclusions.values()))
        ).tolist()
        if flow.is_exact:
            doubts = [
                problem.wording.doubt(flow.states[at], flow.diagram.tests.item(at)) for at in ends
            ]
            return Reckoning(float(flow.visits[ends] @ doubts))
        solution = self._solution

        def doubt(world: Worlds) -> float:
            observe, state = problem.sampler.observer(world), problem.start
            *tests, last = solution.walker(problem)(world[None]).tests.tolist()
            for test in tests:
                state = problem.after(state, test, observe(state, test))
            return problem.wording.doubt(state, last)

        size = USUAL_WORK / (len(problem.names) * choice_work(problem, solution.policy))
        count, meter = int(max(size, FEWEST)), self._meter()
        doubts = sample(problem, lambda worlds: np.array([*map(doubt, worlds)]), count, meter=meter)
        mean, (low, high) = estimate(doubts)
        return Reckoning(mean, (max(low, 0), min(high, 1)))

    @property
    def within_deadline(self) -> Reckoning | None:
        if (miss := self.miss) is None:
            return None
        return Reckoning(1 - miss.value, miss.ci95 and (1 - miss.ci95[1], 1 - miss.ci95[0]))

    @cached_property
    def worst_cost(self) -> float:
        """Infinite if a loop may go on for ever. Unless `worst_is_exact`, the dearest one found."""
        problem, flow, diagram = self._problem, self._flow(), self._solution.diagram
        if not flow.is_whole and diagram is not None and diagram.has_loops:
            actions = map(problem.actions.__getitem__, np.unique(diagram.tests).tolist())
            if any(action.errs for action in actions):
                return inf
        worst = max([*self._dearest[:1], problem.worst_floor(problem.start)])
        if (
            problem.agreement.penalty
            and problem.agreement.deadline is not None
            and self._lateness.chance
        ):
            worst = max(worst, self._lateness.dearest + problem.agreement.penalty)
        if not (flow.is_exact or self._tests_all or self._sample is None):
            costs, times = self._sample.T
            late = times > (problem.agreement.deadline or inf) * LAST_TICK / TICKS
            worst = max(worst, float((costs + problem.agreement.penalty * late).max()))
        return worst + problem.agreement.call_out

    @property
    def worst_is_exact(self) -> bool:
        problem, is_whole = self._problem, self._flow().is_whole
        if problem.agreement.penalty and problem.agreement.deadline is not None:
            return is_whole and (not self._lateness.unsettled or self.worst_cost == inf)
        return is_whole or self._tests_all

    @property
    def _tests_all(self) -> bool:
        """Whether the worst case of a strategy is sure to be every test, once."""
        problem = self._problem
        is_plain = self._solution.diagram is None and problem.fixed_chances() is not None
        return is_plain and problem.worst_floor(problem.start) >= problem.costs.sum() * (1 - 1e-12)

    @cached_property
    def _usual_durations(self) -> Floats:
        problem = self._problem
        return np.array([problem.duration(problem.start, at) for at in range(len(problem.names))])

    @cached_property
    def _durations(self) -> Floats:
        """Of each node of the flow."""
        flow, tests = self._flow(), self._flow().diagram.tests
        if not flow.states:
            return self._usual_durations[tests]
        return np.array([*map(self._problem.duration, flow.states, tests.tolist())], float)

    @cached_property
    def _dearest(self) -> list[float]:
        """The greatest cost from each node on, with any doubtful verdict at its whole price."""
        problem, flow = self._problem, self._flow()
        prices = flow.prices.tolist()
        if problem.conclusions:
            prices = list(map(problem.worst_price, flow.states, flow.diagram.tests.tolist()))
        return self._most(prices, 0)

    def _most(self, own: list[float], unexplored: float) -> list[float]:
        """The greatest sum of `own` from each node on."""
        most = [inf] * len(own)  # which a loop finds, as it leads to a node that is not yet done
        for node, ways in reversed(list(enumerate(self._ways))):
            following = ((chance, most[to] if to >= 0 else unexplored) for chance, to in ways)
            most[node] = WORST.combined(own[node], following)
        return most

    @cached_property
    def _ways(self) -> list[list[tuple[float, int]]]:
        """Where work goes on from each node, with its chance: a node, or below 0 if unexplored."""
        flow, verdicts = self._flow(), self._flow().diagram.verdicts
        cut = None if flow.is_whole else ~verdicts.index(UNEXPLORED)
        rows = zip(flow.chances.tolist(), flow.diagram.children.tolist(), strict=True)
        return [
            [
                (chance, to)
                for chance, to in zip(*row, strict=True)
                if chance and (to >= 0 or to == cut)
            ]
            for row in rows
        ]

    @cached_property
    def _lateness(self) -> _Lateness:
        """Follow the chance of each step at each time, the earliest first, up to the deadline."""
        problem, ways, deadline = self._problem, self._ways, self._problem.agreement.deadline or 0
        start, prices = (
            ticks(problem.agreement.call_out_time, deadline),
            self._flow().prices.tolist(),
        )
        if not ways:
            return _Lateness(float(start > LAST_TICK), 0, 0)
        steps = [ticks(duration, deadline) for duration in self._durations.tolist()]
        longest, dearest = self._most([*map(float, steps)], inf), self._dearest
        waiting, queue = {(start, 0): (1.0, 0.0)}, [(start, 0)]
        late = unsettled = worst = 0.0
        meter = self._meter()
        for arrivals in range(1, MOST_ARRIVALS + 1):
            if not queue or (arrivals % FEW_ARRIVALS == 0 and meter.stop):
                break
            used, node = arrival = heappop(queue)
            reach, spent = waiting.pop(arrival)
            if used + steps[node] > LAST_TICK:
                late, worst = late + reach, max(worst, spent + dearest[node])
                continue
            for chance, to in ways[node] if used + longest[node] > LAST_TICK else ():
                if to < 0 or (to <= node and reach * chance < NEGLIGIBLE**2):
                    unsettled += reach * chance
                    continue
                if (arrival := (used + steps[node], to)) not in waiting:
                    heappush(queue, arrival)
                others, most = waiting.get(arrival, (0, 0))
                waiting[arrival] = others + reach * chance, max(most, spent + prices[node])
        return _Lateness(late, unsettled + sum(reach for reach, _ in waiting.values()), worst)

    @cached_property
    def _sample(self) -> Floats | None:
        """The cost and the time of some incidents. None if the clock left no time for them."""
        problem, solution = self._problem, self._solution
        gauge = partial(costs_and_times, problem, solution.walker(problem))
        incident_work = len(problem.names) * work_per_step(problem, solution, fast_step=0.2)
        size = np.clip(USUAL_WORK / incident_work, FEWEST, MOST)
        return sample_in_time(problem, gauge, int(size), self._meter())

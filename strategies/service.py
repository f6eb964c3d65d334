"""What a plan promises beside its mean cost: its time, the deadline, its errors and its worst case.

Each figure is worked out on the plan's *flow* (`core/flow.py`), the Markov chain with a node for
each step in each state. A mean is Σ visits × amount over the nodes, and the other figures come from
`path_sums.py`. A flow is *whole* if every outcome was followed to its end, and *exact* if the
chance of the others is negligible. Where the flow is not enough, the figure is a Monte Carlo
estimate, with an interval. `Plan.service` is the way in.

The *call-out* is the cost and the time before the first step. A *walk* follows the plan through a
batch of worlds.
"""

from collections.abc import Callable
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

import numpy as np

from ..networks.action import Action
from ..networks.agreement import misses_deadline
from ..networks.arrays import Floats, Ints, Worlds
from ..networks.problem import Problem
from .core.flow import MOST_UNEXPLORED, Flow
from .core.policy import Solution
from .core.sampling import (
    FEWEST_INCIDENTS,
    MOST_INCIDENTS,
    USUAL_WORK,
    costs_and_times,
    estimate,
    sample,
    sample_in_time,
    work_per_step,
)
from .effort.budget import Meter
from .effort.work import choice_work
from .path_sums import Lateness, PathSums
from .ticks import ticks
from .ties import ROUNDING_TOLERANCE

_FAST_STEP_WORK = 0.2
"""Counted microseconds for one step of a sampled incident, where the plan has a fast walk."""


class ServiceFigure(NamedTuple):
    value: float
    ci95: tuple[float, float] | None = None
    """None if the value is exact."""


class _Incidents(NamedTuple):
    """A sample. Costs leave out the call-out and any penalty, and times count from the alarm."""

    costs: Floats
    times: Floats


class Service:
    """The figures of one plan, each worked out when it is first asked for.

    Times count from the alarm. `flow` gives the plan's flow, which may itself be work to find.
    `meter` gives a meter for each piece of work that the clock may cut short.
    """

    def __init__(
        self,
        problem: Problem,
        solution: Solution,
        flow: Callable[[], Flow],
        meter: Callable[[], Meter],
    ) -> None:
        self._problem = problem
        self._agreement = problem.agreement
        self._solution = solution
        self._flow = flow
        self._meter = meter

    # Time

    @cached_property
    def untimed(self) -> list[str]:
        """The plan's tests that have no duration, and so take no time."""
        # `time_of` turns a cost into a time, and gives None unless costs are in a unit of time.
        are_costs_times = self._problem.actions.units.time_of(0) is not None
        if are_costs_times:
            return []
        actions = self._distinct_actions(self._flow().diagram.tests)
        return [each.name for each in actions if each.verb == "test" and each.duration is None]

    @cached_property
    def mean_time(self) -> ServiceFigure | None:
        """The mean time to the end of the work.

        None if nothing in the plan takes time, or if the clock left no time for a sample.
        """
        flow = self._flow()
        start = self._agreement.call_out_time
        if not (start or self._durations.any()):
            return None
        if flow.is_exact:
            return ServiceFigure(start + float(flow.visits @ self._durations))
        return None if self._sample is None else ServiceFigure(*estimate(self._sample.times))

    @cached_property
    def _durations(self) -> Floats:
        """The duration of each node of the flow."""
        problem = self._problem
        flow = self._flow()
        tests = flow.diagram.tests
        if flow.states:
            return np.array(list(map(problem.duration, flow.states, tests.tolist())), float)
        # A flow has no states where no figure depends on them.
        by_action = [problem.duration(problem.start, test) for test in range(len(problem.names))]
        return np.array(by_action)[tests]

    # The deadline

    @cached_property
    def miss(self) -> ServiceFigure | None:
        """The chance of missing the deadline, if there is one.

        The pass over the flow finds some incidents to be late, and leaves some *unsettled*:
        followed neither to their end nor to the deadline. So the chance lies between that of the
        late ones and that of both. A sample places it in that range. With no time for one, the top
        of the range is given.
        """
        deadline = self._agreement.deadline
        if deadline is None:
            return None
        least, unsettled, _ = self._lateness
        if unsettled < MOST_UNEXPLORED:
            return ServiceFigure(min(least, 1.0))
        most = min(least + unsettled, 1)
        if self._sample is None:
            return ServiceFigure(most, (least, most))
        is_late = misses_deadline(self._sample.times, deadline)
        interval = _clopper_pearson(int(is_late.sum()), len(is_late))
        value, low, high = np.clip((is_late.mean(), *interval), least, most).tolist()
        return ServiceFigure(value, (low, high))

    @property
    def within_deadline(self) -> ServiceFigure | None:
        """The complement of `miss`."""
        miss = self.miss
        if miss is None:
            return None
        if miss.ci95 is None:
            return ServiceFigure(1 - miss.value)
        low, high = miss.ci95
        return ServiceFigure(1 - miss.value, (1 - high, 1 - low))

    @cached_property
    def _lateness(self) -> Lateness:
        """The exact pass for the deadline. Time is in whole ticks, so that equal sums merge."""
        deadline = self._agreement.deadline or 0
        start = ticks(self._agreement.call_out_time, deadline)
        durations = [ticks(duration, deadline) for duration in self._durations.tolist()]
        return self._path_sums.lateness(start, durations, self._dearest_to_go, self._meter())

    # Wrong verdicts

    @cached_property
    def wrong_verdict(self) -> ServiceFigure | None:
        """The chance of ending with a wrong verdict. None if the problem allows no guess.

        It is the mean of the *doubt*, the chance that a verdict is wrong given the state in which
        it is declared.
        """
        problem = self._problem
        if not problem.conclusions:
            return None
        flow = self._flow()
        if not flow.is_exact:
            return self._sampled_doubt()
        tests = flow.diagram.tests
        declaring = np.flatnonzero(np.isin(tests, list(problem.conclusions.values()))).tolist()
        doubts = [problem.wording.doubt(flow.states[node], tests.item(node)) for node in declaring]
        return ServiceFigure(float(flow.visits[declaring] @ doubts))

    def _sampled_doubt(self) -> ServiceFigure:
        """The mean doubt over a sample, each incident being replayed to the state in which it ends.

        The last action of each path is the one that declares the verdict.
        """
        problem = self._problem
        walk = self._solution.walker(problem)

        def doubt_in(world: Worlds) -> float:
            observe = problem.sampler.observer(world)
            *tests, declaration = walk(world[None]).tests.tolist()
            state = problem.start
            for test in tests:
                state = problem.after(state, test, observe(state, test))
            return problem.wording.doubt(state, declaration)

        def doubts_in(worlds: Worlds) -> Floats:
            return np.array([doubt_in(world) for world in worlds])

        # An incident is taken to have a step for each action.
        incident_work = len(problem.names) * choice_work(problem, self._solution.policy)
        count = int(max(USUAL_WORK / incident_work, FEWEST_INCIDENTS))
        mean, (low, high) = estimate(sample(problem, doubts_in, count, meter=self._meter()))
        return ServiceFigure(mean, (max(low, 0), min(high, 1)))

    # The worst case

    @cached_property
    def worst_cost(self) -> float:
        """The cost of the dearest incident, with the call-out and any penalty.

        It is infinite if a loop may go on for ever. Unless `worst_is_exact`, it is the dearest that
        is known: from the part of the flow that was explored, the problem's floor, or a sample.
        """
        if self._may_loop_unseen():
            return inf
        problem = self._problem
        agreement = self._agreement
        dearest_explored = self._dearest_to_go[:1]  # empty for a plan with no steps
        known = [*dearest_explored, problem.worst_floor(problem.start)]
        if self._has_penalty and self._lateness.chance:
            known.append(self._lateness.dearest + agreement.penalty)
        needs_sample = not (self._flow().is_exact or self._worst_is_every_test)
        if needs_sample and self._sample is not None:
            is_late = misses_deadline(self._sample.times, agreement.deadline)
            known.append(float((self._sample.costs + agreement.penalty * is_late).max()))
        return max(known) + agreement.call_out

    @property
    def worst_is_exact(self) -> bool:
        """Whether `worst_cost` is the true worst case, and not only a lower bound on it.

        That needs a whole flow, as even the least likely incident counts, or else
        `_worst_is_every_test`. With a penalty it must also be settled which incidents are late,
        unless the worst case is infinite anyway.
        """
        is_whole = self._flow().is_whole
        if self._has_penalty:
            return is_whole and (not self._lateness.unsettled or self.worst_cost == inf)
        return is_whole or self._worst_is_every_test

    @property
    def _has_penalty(self) -> bool:
        return bool(self._agreement.penalty) and self._agreement.deadline is not None

    def _may_loop_unseen(self) -> bool:
        """Whether errors may keep a crew in a loop of the diagram, beyond where the flow stops."""
        diagram = self._solution.diagram
        if self._flow().is_whole or diagram is None or not diagram.has_loops:
            return False
        return any(action.errs for action in self._distinct_actions(diagram.tests))

    @property
    def _worst_is_every_test(self) -> bool:
        """Whether the worst case is the price of all the tests, which needs no flow to show.

        A policy for a plain network repeats no test, so it never costs more. And if the problem's
        floor on the worst case is that sum, some incident costs no less.
        """
        problem = self._problem
        if self._solution.diagram is not None or problem.fixed_chances() is None:
            return False
        return problem.worst_floor(problem.start) >= problem.costs.sum() * (1 - ROUNDING_TOLERANCE)

    @cached_property
    def _dearest_to_go(self) -> list[float]:
        """The greatest cost from each node on. What the flow has not explored counts as free.

        A guessed verdict is usually priced by its chance of being wrong. Here it costs the whole
        price of a wrong verdict, if it can be wrong.
        """
        problem = self._problem
        flow = self._flow()
        if problem.conclusions:
            prices = list(map(problem.worst_price, flow.states, flow.diagram.tests.tolist()))
        else:
            prices = flow.prices.tolist()
        return self._path_sums.greatest(prices, unexplored=0)

    # Shared by several figures

    @cached_property
    def _path_sums(self) -> PathSums:
        return PathSums(self._flow())

    @cached_property
    def _sample(self) -> _Incidents | None:
        """The costs and times of sampled incidents. None if the clock left no time for any."""
        problem = self._problem
        measure = partial(costs_and_times, problem, self._solution.walker(problem))
        step_work = work_per_step(problem, self._solution, fast_step=_FAST_STEP_WORK)
        incident_work = len(problem.names) * step_work  # as if it had a step for each action
        size = np.clip(USUAL_WORK / incident_work, FEWEST_INCIDENTS, MOST_INCIDENTS)
        rows = sample_in_time(problem, measure, int(size), self._meter())
        return None if rows is None else _Incidents(*rows.T)

    def _distinct_actions(self, tests: Ints) -> list[Action]:
        return [self._problem.actions[test] for test in np.unique(tests).tolist()]


def _clopper_pearson(hits: int, count: int) -> tuple[float, float]:
    """Clopper and Pearson's exact 95% interval for a chance, from `hits` in `count` trials.

    Its ends are the 2.5% and 97.5% points of two beta distributions.
    """
    from scipy.special import betaincinv

    others = count - hits
    low = betaincinv(hits, others + 1, 0.025) if hits else 0
    high = betaincinv(hits + 1, others, 0.975) if others else 1
    return low, high

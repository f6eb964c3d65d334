"""A place in a plan that is being followed, and what the rest of it is expected to cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from ...networks.problem import Problem
from ..core.flow import flow_of
from ..core.following import Follower, Position
from ..core.policy import Solution
from ..core.sampling import estimate
from ..effort.work import choice_work, walk_work, work_of

_WORK = 1e5
"""Counted microseconds for each way of finding the cost to go, so that a reply comes at once."""

_FEWEST_SAMPLES, _MOST_SAMPLES = 10, 2000


class CostToGo(NamedTuple):
    mean: float
    ci95: tuple[float, float] | None = None
    """None if the mean is exact."""


@dataclass(frozen=True, eq=False)
class Cursor:
    """Its problem may be a remainder of the session's, with its own numbers for the tests."""

    problem: Problem
    strategy: str
    solution: Solution
    crew: Follower
    position: Position
    is_scripted: bool
    """Whether the user gave the plan. It is then followed as written."""
    last: "tuple[Cursor, int] | None" = field(default=None, repr=False)
    """The cursor before the last test, and that test's outcome."""
    reach: float = 1
    """The chance of the outcomes since the plan began."""

    @classmethod
    def at_start(
        cls, problem: Problem, strategy: str, solution: Solution, is_scripted: bool = False
    ) -> "Cursor":
        crew = Follower(problem, solution.diagram or solution)
        return cls(problem, strategy, solution, crew, Position(0, problem.start), is_scripted)

    @cached_property
    def test(self) -> int:
        return self.crew.test_at(self.position)

    @cached_property
    def chances(self) -> Sequence[float]:
        """Of each outcome of its test."""
        return self.crew.chances(self.position, self.test)

    def after(self, outcome: int) -> "Cursor | None":
        """The cursor once its test is made. None where the plan ends."""
        position = self._onward(self.position, self.test, outcome)
        reach = self.reach * self.chances[outcome]
        return position and replace(self, position=position, last=(self, outcome), reach=reach)

    def cost_to_go(self) -> CostToGo | None:
        """Exact if that is quick, or else sampled. None if even a small sample takes too long."""
        problem, diagram = self.problem, self.solution.diagram
        if diagram and diagram.is_unfolded and problem.fixed_chances() is not None:
            return CostToGo(float(flow_of(problem, diagram).to_go[self.position.step]))
        if self.last is None and diagram and self.solution.cost is not None:
            return CostToGo(self.solution.cost)
        steps = _WORK / choice_work(problem, None if diagram else self.solution.policy)
        if diagram or len(problem.useful_tests(self.position.state)) < steps:
            flow = flow_of(problem, diagram or self.solution, steps, start=self.position)
            if flow.is_exact:
                return CostToGo(flow.cost)
        costs = self._walked_costs() or self._charted_costs() or self._stepped_costs(steps)
        return CostToGo(*estimate(np.array(costs))) if len(costs) >= _FEWEST_SAMPLES else None

    def _onward(self, position: Position, test: int, outcome: int) -> Position | None:
        place = self.crew.after(position, test, outcome)
        return place if isinstance(place, Position) else None

    def _walked_costs(self) -> list[float]:
        """Where tests are independent, a world with the known outcomes put in is a fair draw."""
        problem, walk = self.problem, self.solution.walk
        if walk is None or problem.fixed_chances() is None:
            return []
        affordable = 2 * _WORK / (len(problem.names) * work_of(walk, 1))
        count = int(np.clip(affordable, 2 * _FEWEST_SAMPLES, _MOST_SAMPLES))
        worlds = problem.draw(np.random.default_rng(0), count)
        unpaid, cursor = problem.costs.copy(), self
        while cursor.last is not None:
            cursor, outcome = cursor.last
            worlds[:, cursor.test], unpaid[cursor.test] = outcome, 0
        return walk(worlds).total(unpaid).tolist()

    def _charted_costs(self) -> list[float]:
        """Follow the diagram from here, where the problem draws worlds for any state."""
        diagram, step, state = self.solution.diagram, self.position.step, self.position.state
        if diagram is None or self.problem.repeats_outcomes:
            return []
        left = self.problem.remainder(state)
        count = min(int(_WORK / walk_work(left)), _MOST_SAMPLES)
        if left.names is not self.problem.names or count < _FEWEST_SAMPLES:
            return []
        order = np.append(step, np.arange(len(diagram)))  # a copy of this step goes first
        children = diagram.children[order]
        worlds = left.draw(np.random.default_rng(0), count)
        paths = left.sampler.walk(diagram.tests[order], children + (children >= 0), worlds)
        return paths.spent(left.costs).tolist()

    def _stepped_costs(self, steps: float) -> list[float]:
        """Whole runs only. A run that was begun is finished, or long runs would be too rare."""
        random, costs, left = Random(0), [], steps
        while steps >= _FEWEST_SAMPLES and left > 0 and len(costs) < _MOST_SAMPLES:
            position, cost = self.position, 0.0
            while position is not None:
                if (left := left - 1) < -steps or (not costs and left < steps * 0.7):
                    return []
                test = self.crew.test_at(position)
                chances = self.crew.chances(position, test)
                cost += self.problem.price(position.state, test)
                outcome = random.choices(range(len(chances)), chances)[0]
                position = self._onward(position, test, outcome)
            costs.append(cost)
        return costs

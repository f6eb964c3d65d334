"""Policy evaluation from the middle of a plan: the expected cost of the steps that are left.

It is exact where the positions ahead are few enough to list. Otherwise it is a Monte Carlo
estimate by `core/sampling.py`, on incidents that must be drawn given the outcomes so far. There
are three ways to condition on those, and the fastest one that applies is taken.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...networks.arrays import Floats, Worlds
from ...networks.verdict import Verdict
from ..core.flow import flow_of
from ..core.following import DONE, Follower, Position
from ..core.sampling import estimate, sample, sample_within_steps
from ..core.wrapper import Wrapper
from ..effort.work import choice_work, walk_work, work_of
from .cursor import Cursor
from .tuning import SessionTuning


class CostToGo(NamedTuple):
    mean: float
    ci95: tuple[float, float] | None = None
    """None if the mean is exact."""


def cost_to_go(cursor: Cursor, tuning: SessionTuning) -> CostToGo | None:
    """The expected cost from `cursor` on, its test included. None if even a sample is too slow."""
    solution = cursor.solution
    policy = None if solution.diagram else solution.policy  # a flowchart chooses at no work
    step_work = choice_work(cursor.problem, policy)
    exact = _exact_cost(cursor, most_steps=tuning.pricing_work / step_work)
    if exact is not None:
        return CostToGo(exact)

    costs = _sample_with_outcomes_fixed(cursor, tuning)
    if costs is None:
        costs = _sample_of_remainder(cursor, tuning)
    if costs is None:
        costs = _sample_step_by_step(cursor, step_work, tuning)
    if costs is None or len(costs) < tuning.fewest_samples:
        return None
    return CostToGo(*estimate(costs))


def _exact_cost(cursor: Cursor, most_steps: float) -> float | None:
    """The cost to go, if it is at hand or no more than `most_steps` positions lie ahead."""
    problem = cursor.problem
    solution = cursor.solution
    diagram = solution.diagram
    if diagram:
        if diagram.is_unfolded and problem.fixed_chances() is not None:
            # A step has the same price and chances however it is reached, and so one cost to go.
            return float(flow_of(problem, diagram).to_go[cursor.position.step])
        if cursor.previous is None and solution.cost is not None:  # no step has been taken yet
            return solution.cost
    elif len(problem.useful_tests(cursor.position.state)) >= most_steps:
        return None  # each useful test is likely to need a position of its own
    flow = flow_of(problem, diagram or solution, most_steps, start=cursor.position)
    return flow.cost if flow.is_exact else None


def _sample_with_outcomes_fixed(cursor: Cursor, tuning: SessionTuning) -> Floats | None:
    """Sampled costs to go, if tests are independent and the strategy has a fast walk.

    By independence, a world with the known outcomes written into it is a fair draw given those
    outcomes. The walk retraces the plan from its start, so the tests that were made count as free.
    It does come to the present state, because the cursor has only ever followed this plan, and an
    independent test is never made twice.
    """
    problem = cursor.problem
    walk = cursor.solution.walk
    if walk is None or problem.fixed_chances() is None:
        return None
    known = dict(cursor.steps_taken())
    made = list(known)
    outcomes = list(known.values())
    unpaid_costs = problem.costs.copy()
    unpaid_costs[made] = 0

    def gauge(worlds: Worlds) -> Floats:
        worlds[:, made] = outcomes
        return walk(worlds).total(unpaid_costs)

    affordable = tuning.fast_walk_work / (len(problem.names) * work_of(walk, 1))
    size = int(np.clip(affordable, tuning.fewest_fast_walks, tuning.most_samples))
    return sample(problem, gauge, size)


def _sample_of_remainder(cursor: Cursor, tuning: SessionTuning) -> Floats | None:
    """Sampled costs to go, if the plan is a flowchart that fits what is left of the problem.

    That remainder draws its worlds given the present state. It must keep the numbers of the
    actions, which the flowchart uses. A problem that `repeats_outcomes` is left out: its flowchart
    may repeat a test whose outcome the state has forgotten, and a new world could contradict it.
    """
    problem = cursor.problem
    diagram = cursor.solution.diagram
    if diagram is None or problem.repeats_outcomes:
        return None
    remainder = problem.remainder(cursor.position.state)
    size = min(int(tuning.pricing_work / walk_work(remainder)), tuning.most_samples)
    if remainder.names is not problem.names or size < tuning.fewest_samples:
        return None

    # A walk starts at step 0. So a copy of the present step goes first, and the others move up by
    # one. Negative children are endings, and stay as they are.
    order = np.append(cursor.position.step, np.arange(len(diagram)))
    tests = diagram.tests[order]
    children = diagram.children[order]
    children = children + (children >= 0)

    def gauge(worlds: Worlds) -> Floats:
        return remainder.sampler.walk(tests, children, worlds).spent(remainder.costs)

    return sample(remainder, gauge, size)


def _sample_step_by_step(cursor: Cursor, step_work: float, tuning: SessionTuning) -> Floats | None:
    """Sampled costs to go for any plan, unless its steps, of `step_work` each, are too slow.

    Each outcome is drawn by its chance at the position where it occurs, and that chance already
    allows for all that came before.
    """
    steps = tuning.pricing_work / (step_work + tuning.drawing_work)
    if steps < tuning.fewest_samples:
        return None
    rest = _RestOfPlan(cursor.crew, cursor.position)
    return sample_within_steps(rest, cursor.crew.test_at, steps, tuning.most_samples)


class _RestOfPlan(Wrapper[Any]):
    """The Markov chain of a crew's positions from `start` on, as a problem that can be sampled."""

    def __init__(self, crew: Follower, start: Position) -> None:
        super().__init__(crew.problem)
        self._crew = crew
        self.start = start

    def inner(self, state: Position) -> Any:
        return state.state

    def chances(self, state: Position, test: int) -> Sequence[float]:
        return self._crew.chances(state, test)

    def after(self, state: Position, test: int, outcome: int) -> Any:
        return self._crew.after(state, test, outcome)

    def verdict(self, state: Any) -> Verdict | None:
        return None if isinstance(state, Position) else DONE  # the end of the plan is no position

    def duration(self, state: Position, test: int) -> float:
        return 0.0  # only prices are wanted, so the work of timing a step is saved

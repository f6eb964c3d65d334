"""Plans of the papers' problems, followed in the field: an adapter from one problem to another.

The plain problem for which a plan was made is called its *guide*. Such a plan knows nothing of
errands or errors. It believes each reading, and pays for errands as they come. Its tests are
matched to the job's by name. `kind.py` offers the papers' rules in this way, and `optimal.py` tries
them as starting points.

A job's state lists its `facts`, the actions and outcomes so far. If `job.conclusions` is not empty,
the job ends with a guess of the verdict.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...networks.arrays import Worlds
from ...networks.matrix import DMatrix
from ...networks.paths import Paths
from ...networks.problem import Problem
from ..core.entries import Rule
from ..core.policy import Solution, as_solution
from ..effort.work import Weighed, work_of
from ..isolation.splitting import splitting
from ..jobs.job import Job
from ..jobs.matrix.units import UnitModel
from ..jobs.model import ROOM
from ..jobs.plain import PlainModel
from ..jobs.situation import Situation
from ..memo import Memo
from .merit import merit_policy, prohibitive_price, with_risk_gauge


def borrowed(rule: Rule) -> Rule:
    """A rule of the plain problem, as a rule for the job."""
    return Rule(partial(_by_plain_rule, rule), rule.has_variants)


def _by_plain_rule(rule: Rule, job: Job, variant: str = "") -> Solution:
    """Apply `rule` at the job's own prices. A switch with no test is priced so as to come last."""
    prices = dict(zip(job.names, job.costs.tolist(), strict=True))
    untestable = prohibitive_price(job.costs)
    plain = job.plain.with_costs(
        np.array([prices.get(name, untestable) for name in job.plain.names])
    )
    return guided(job, plain, rule.solution(plain, variant))


def half_split(job: Job[UnitModel]) -> Solution:
    """The rule that best halves the faults by count, as it is given no priors and no costs."""
    matrix = job.model.plain
    even = DMatrix(matrix.faults, matrix.names, matrix.cells, units=matrix.units)
    return guided(job, even, as_solution(splitting(even)))


def guided(job: Job, guide: Problem, solution: Solution) -> Solution:
    """Follow `solution`, a plan for `guide`, and then finish by a guess or by the greedy rule.

    At each choice the guide's plan is replayed from its start, with the first outcome that each
    test has shown, until it asks for a test that is new and that the job offers. If it asks for one
    that is missing or of no use here, it is told the likeliest outcome. So the choice depends on
    the job's state alone, and the adapter keeps no state of its own.
    """
    numbers = {name: at for at, name in enumerate(job.names)}
    own_numbers = [numbers.get(name) for name in guide.names]  # None for a test that the job lacks
    finish = merit_policy(job)
    moves = Memo(ROOM)

    def move(state: Any, test: int | None, outcome: int) -> tuple[Any, int | None]:
        """The guide's state after `test`, if any, and its next test, or None if it has finished."""
        if test is not None:
            state = guide.after(state, test, outcome)
        is_finished = state is None or guide.verdict(state)
        return state, None if is_finished else solution.policy(state)

    def choose(situation: Situation) -> int:
        first_outcomes = dict(reversed(situation.facts))  # an earlier one overwrites a later
        state, test = moves.of(move, guide.start, None, 0)
        while test is not None:
            own = own_numbers[test]
            if own is None:
                outcome = int(np.argmax(guide.chances(state, test)))
            elif own in first_outcomes:
                outcome = first_outcomes[own]
            elif job.model.offered(situation)[own]:
                return own
            else:
                outcome = int(np.argmax(job.chances(situation, own)))
            state, test = moves.of(move, state, test, outcome)
        return job.best_guess(situation) if job.conclusions else finish(situation)

    # `Weighed` labels a function with the rough microseconds of one choice, or of one step.
    policy = Weighed(choose, work_of(solution.policy) + 10 + len(own_numbers) / 3)
    if _walks_alike(job, guide) and (solution.walk or solution.diagram):
        walk = partial(_with_errands, job, solution.walker(guide))
        return Solution(policy, walk=Weighed(walk, work_of(solution.walk, 1) + 1))
    return with_risk_gauge(job, Solution(policy))


def _walks_alike(job: Job, guide: Problem) -> bool:
    """Whether the guide's own fast way through sampled worlds takes just the job's steps.

    It does if errands are the only field work, and no outcome was given and no test skipped.
    """
    is_untouched = not (job.start.facts or job.model.barred)
    return isinstance(job.model, PlainModel) and guide.names == job.names and is_untouched


def _with_errands(job: Job, walk: Callable[[Worlds], Paths], worlds: Worlds) -> Paths:
    """The steps of the guide's `walk` in each world, at the job's prices."""
    return job.sampler.priced(walk(worlds), worlds)

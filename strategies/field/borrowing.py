"""Plans of the papers' problems, followed in the field: an adapter from one problem to another.

Such a plan knows nothing of errands or errors. It believes each reading, and pays for errands as
they come. Its tests are matched to the job's by name.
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
    prices = dict(zip(job.names, job.costs.tolist(), strict=True))
    untestable = prohibitive_price(job.costs)
    plain = job.plain.with_costs(
        np.array([prices.get(name, untestable) for name in job.plain.names])
    )
    return guided(job, plain, rule.solution(plain, variant))


def half_split(job: Job[UnitModel]) -> Solution:
    """The test that best halves the faults by count, until one unit is left."""
    matrix = job.model.plain
    even = DMatrix(matrix.faults, matrix.names, matrix.cells, units=matrix.units)
    return guided(job, even, as_solution(splitting(even)))


def guided(job: Job, guide: Problem, solution: Solution) -> Solution:
    """Follow `solution`, a plan for `guide`, and then finish the job by a guess or by merit.

    The guide's state is found anew from the facts at each choice. Where its plan asks for a test
    that is missing or of no use here, it is told the likeliest outcome.
    """
    numbers = {name: at for at, name in enumerate(job.names)}
    own_numbers = [numbers.get(name) for name in guide.names]
    finish = merit_policy(job)
    moves = Memo(ROOM)

    def move(state: Any, test: int | None, outcome: int) -> tuple[Any, int | None]:
        """The guide's state after `test`, and its next test. That is None once it has finished."""
        if test is not None:
            state = guide.after(state, test, outcome)
        is_finished = state is None or guide.verdict(state)
        return state, None if is_finished else solution.policy(state)

    def choose(situation: Situation) -> int:
        first_outcomes = dict(reversed(situation.facts))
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

    policy = Weighed(choose, work_of(solution.policy) + 10 + len(own_numbers) / 3)
    if _walks_alike(job, guide) and (solution.walk or solution.diagram):
        walk = partial(_with_errands, job, solution.walker(guide))
        return Solution(policy, walk=Weighed(walk, work_of(solution.walk, 1) + 1))
    return with_risk_gauge(job, Solution(policy))


def _walks_alike(job: Job, guide: Problem) -> bool:
    """Whether the guide's own fast walk takes just the steps that the job would."""
    is_untouched = not (job.start.facts or job.model.barred)
    return isinstance(job.model, PlainModel) and guide.names == job.names and is_untouched


def _with_errands(job: Job, walk: Callable[[Worlds], Paths], worlds: Worlds) -> Paths:
    return job.sampler.priced(walk(worlds), worlds)

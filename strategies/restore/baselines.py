"""What crews do with no odds: go down a list, or split the suspects in half.

All read what is free first, such as alarms, and replace a fault as soon as it shows. They swap
only what cannot be tested.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...networks.arrays import Bools, Ints
from ...networks.network import CLOSED
from ..policy import Policy, Solution
from ..search.work import Weighed
from .flowchart import flowchart
from .last_resort import deduction
from .outage import Situation
from .problem import RestoreProblem

CHOICE_WORK = 80


def listed(problem: RestoreProblem) -> Solution:
    """Down the user's file."""
    return _down_the_list(problem, problem.network.listed)


def cheapest(problem: RestoreProblem) -> Solution:
    """The switch that is cheapest to rule out first."""
    size = problem.size
    ways = [at + size * (at in problem.barred) for at in range(size)]
    return _down_the_list(problem, np.argsort(problem.costs[ways], kind="stable"))


def half_split(problem: RestoreProblem) -> Policy:
    """Make the section test that best halves the suspects, by count. Then go down the list."""
    size, otherwise = problem.size, listed(problem)
    sections = np.flatnonzero(problem.is_test[2 * size :]) + 2 * size
    members = np.zeros((len(sections), size), np.bool_)
    for row, test in zip(members, sections, strict=True):
        row[problem.inference.touched[test]] = True

    def choose(state: Situation) -> int:
        known = state.knowledge
        if (action := plain_step(problem, state)) is not None:
            return action
        suspects, reads = problem.suspects(known), problem.prior.survey(known).tests[sections]
        made = {each.test: each.opens for each in known.readings if not each.is_stale}
        for at, test in enumerate(sections.tolist()):  # what a section has shown narrows the search
            if not reads[at, CLOSED] or made.get(test):
                inside = suspects & members[at]
                suspects = inside if inside.any() else suspects
            elif test in made and (suspects & ~members[at]).any():
                suspects = suspects & ~members[at]
        inside = members[:, suspects].sum(axis=1)
        halves = np.minimum(inside, suspects.sum() - inside) * problem.offered(known)[sections]
        halves[np.isin(sections, list(made))] = 0
        if halves.any():
            return int(sections[halves.argmax()])
        first = _first_of(problem, state, rank, suspects)
        return otherwise(state) if first is None else first

    rank = np.argsort(problem.network.listed)
    return Weighed(choose, 2 * CHOICE_WORK + 2 * len(sections))


def free_test(problem: RestoreProblem, state: Situation) -> int | None:
    """A test that costs nothing and never errs can do no harm."""
    is_free = problem.offered(state.knowledge) & (problem.costs == 0) & problem.is_test
    for test in np.flatnonzero(is_free).tolist():
        if not problem.actions[test].errs and not problem.chores(state.place, test):
            return test
    return None


def plain_step(problem: RestoreProblem, state: Situation) -> int | None:
    """A free test, or else the cheapest replacement of a fault that has shown."""
    if (test := free_test(problem, state)) is not None:
        return test
    known, size = state.knowledge, problem.size
    faults = problem.shown_open(known) & problem.suspects(known)
    mends = size + np.flatnonzero(faults & problem.offered(known)[size : 2 * size])
    return int(mends[problem.costs[mends].argmin()]) if len(mends) else None


def _down_the_list(problem: RestoreProblem, order: Sequence[int] | Ints) -> Solution:
    rank = np.argsort(order)

    def choose(state: Situation) -> int:
        if (action := plain_step(problem, state)) is None:
            action = _first_of(problem, state, rank, problem.suspects(state.knowledge))
        if action is None:
            action = deduction(problem, state)
        return problem.useful_tests(state)[0] if action is None else action

    # It makes no section tests, so nor may the steps that its unlikely states share.
    return Solution(Weighed(choose, CHOICE_WORK), lay_out=partial(flowchart, bisects=False))


def _first_of(problem: RestoreProblem, state: Situation, rank: Ints, among: Bools) -> int | None:
    """Test or swap the first switch. One that an erring test has passed goes to the back."""
    size, offered = problem.size, problem.offered(state.knowledge)
    passes = np.zeros(size, np.int64)
    for readings in (each for each in state.knowledge.readings if each.test < size):
        passes[readings.test] += 0 if readings.is_stale else readings.closeds
    if (passes[among] > 0).all():
        among = among | problem.suspects(state.knowledge)
    switches = np.flatnonzero(among & (offered[:size] | offered[size : 2 * size]))
    if not len(switches):
        return None
    switch = int(switches[(rank + size * passes)[switches].argmin()])
    return switch if offered[switch] else size + switch

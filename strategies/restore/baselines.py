"""What crews do with no odds: go down a list, or split the suspects in half.

All read what is free first, such as alarms, and replace a fault as soon as it shows. They swap
only what cannot be tested.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...networks.arrays import Bools, Ints
from ...networks.network import CLOSED
from ..core.policy import Policy, Solution
from ..effort.work import Weighed
from ..jobs.outage.elimination import next_by_elimination
from ..jobs.outage.restoring import RestoreJob
from ..jobs.situation import Situation
from .fallback import flowchart

CHOICE_WORK = 80


def listed(problem: RestoreJob) -> Solution:
    """Down the user's file."""
    return _down_the_list(problem, problem.model.plain.listed)


def cheapest(problem: RestoreJob) -> Solution:
    """The switch that is cheapest to rule out first."""
    ways = [problem.model.look_at(switch) for switch in range(problem.model.size)]
    return _down_the_list(problem, np.argsort(problem.costs[ways], kind="stable"))


def half_split(problem: RestoreJob) -> Policy:
    """Make the section test that best halves the suspects, by count. Then go down the list."""
    otherwise = listed(problem)
    sections = problem.model.sections
    members = np.zeros((len(sections), problem.model.size), np.bool_)
    for row, test in zip(members, sections, strict=True):
        row[problem.model.inference.switches_of[test]] = True

    def choose(state: Situation) -> int:
        known = state.known
        if (action := plain_step(problem, state)) is not None:
            return action
        suspects, reads = (
            problem.model.suspects(known),
            problem.model.prior.marginals(known).tests[sections],
        )
        made = {each.test: each.opens for each in known.readings if not each.is_stale}
        for at, test in enumerate(sections.tolist()):  # what a section has shown narrows the search
            if not reads[at, CLOSED] or made.get(test):
                inside = suspects & members[at]
                suspects = inside if inside.any() else suspects
            elif test in made and (suspects & ~members[at]).any():
                suspects = suspects & ~members[at]
        inside = members[:, suspects].sum(axis=1)
        halves = (
            np.minimum(inside, suspects.sum() - inside) * problem.model.offered(state)[sections]
        )
        halves[np.isin(sections, list(made))] = 0
        if halves.any():
            return int(sections[halves.argmax()])
        first = _first_of(problem, state, rank, suspects)
        return otherwise(state) if first is None else first

    rank = np.argsort(problem.model.plain.listed)
    return Weighed(choose, 2 * CHOICE_WORK + 2 * len(sections))


def free_test(problem: RestoreJob, state: Situation) -> int | None:
    """A test that costs nothing and never errs can do no harm."""
    is_free = problem.model.offered(state) & (problem.costs == 0) & problem.model.is_test
    for test in np.flatnonzero(is_free).tolist():
        if (
            not problem.model.actions[test].errs
            and not problem.tariff.errand(state.place, test).chores
        ):
            return test
    return None


def plain_step(problem: RestoreJob, state: Situation) -> int | None:
    """A free test, or else the cheapest replacement of a fault that has shown."""
    if (test := free_test(problem, state)) is not None:
        return test
    known, numbering = state.known, problem.model.numbering
    faults = problem.model.shown_open(known) & problem.model.suspects(known)
    replaceable = faults & problem.model.offered(state)[numbering.replacements]
    mends = numbering.replacement_of(np.flatnonzero(replaceable))
    return int(mends[problem.costs[mends].argmin()]) if len(mends) else None


def _down_the_list(problem: RestoreJob, order: Sequence[int] | Ints) -> Solution:
    rank = np.argsort(order)

    def choose(state: Situation) -> int:
        if (action := plain_step(problem, state)) is None:
            action = _first_of(problem, state, rank, problem.model.suspects(state.known))
        if action is None:
            action = next_by_elimination(problem.model, state, problem.costs)
        return problem.useful_tests(state)[0] if action is None else action

    # It makes no section tests, so nor may the steps that its unlikely states share.
    return Solution(Weighed(choose, CHOICE_WORK), lay_out=partial(flowchart, bisects=False))


def _first_of(problem: RestoreJob, state: Situation, rank: Ints, among: Bools) -> int | None:
    """Test or swap the first switch. One that an erring test has passed goes to the back."""
    size, offered = problem.model.size, problem.model.offered(state)
    numbering = problem.model.numbering
    passes = np.zeros(size, np.int64)
    for readings in (each for each in state.known.readings if numbering.is_own_test(each.test)):
        passes[readings.test] += 0 if readings.is_stale else readings.closeds
    if (passes[among] > 0).all():
        among = among | problem.model.suspects(state.known)
    switches = np.flatnonzero(
        among & (offered[numbering.own_tests] | offered[numbering.replacements])
    )
    if not len(switches):
        return None
    switch = int(switches[(rank + size * passes)[switches].argmin()])
    return switch if offered[switch] else numbering.replacement_of(switch)

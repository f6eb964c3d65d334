"""What crews do with no odds: linear search down a list, or binary search by section tests.

These are the restore job's strategies `listed`, `cheapest` and `half-split`. All of them first read
what is free, such as lamps, and replace a fault as soon as it shows. They swap only what cannot be
tested.

A *suspect* is a switch that may be open, and on which the circuit still depends. An action is
*offered* if the job allows it and it may be of use now. With n switches, action i tests switch i
and action n + i replaces it.

`state.known.readings` counts, for each erring test that has been made, how often it read open and
how often closed. A count is *stale* once a switch that the test reads has been mended.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...networks.arrays import Bools, Ints
from ...networks.network import CLOSED
from ..core.policy import Policy, Solution
from ..effort.work import Weighed
from ..jobs.outage.elimination import next_by_elimination
from ..jobs.outage.mending import MendingModel
from ..jobs.outage.restoring import RestoreJob
from ..jobs.situation import Situation
from .fallback import flowchart

_LIST_WORK = 80
_WORK_PER_SECTION = 2
"""Counted microseconds for one choice from a list, and for a look at one section test."""


def listed(job: RestoreJob) -> Solution:
    """Rule the switches out in the order of the user's file."""
    return _down_the_list(job, job.model.plain.listed)


def cheapest(job: RestoreJob) -> Solution:
    """Rule the switches out in the order of what that costs, the cheapest first."""
    model = job.model
    # A switch is ruled out by its test, or by its replacement if it has no test.
    ways = [model.look_at(switch) for switch in range(model.size)]
    return _down_the_list(job, np.argsort(job.costs[ways], kind="stable"))


def half_split(job: RestoreJob) -> Policy:
    """Make the section test that best halves the suspects, by count. Then go down the list."""
    # A choice may go down the list twice: among the narrowed suspects, and then as `listed` does.
    work = 2 * _LIST_WORK + _WORK_PER_SECTION * len(job.model.sections)
    return Weighed(_HalfSplit(job), work)


class _HalfSplit:
    """The policy of `half_split`. A *row* is an index into the model's section tests."""

    def __init__(self, job: RestoreJob) -> None:
        model = job.model
        self._job = job
        self._last_resort = listed(job)
        self._rank = np.argsort(model.plain.listed)  # each switch's place in the user's file
        self._reads = np.zeros((len(model.sections), model.size), np.bool_)
        """`[row, switch]`: whether that section holds that switch."""
        for row, test in enumerate(model.sections):
            self._reads[row, model.inference.switches_of[test]] = True

    def __call__(self, state: Situation) -> int:
        action = _obvious_action(self._job, state)
        if action is not None:
            return action
        model = self._job.model
        sections = model.sections
        opens = {each.test: each.opens for each in state.known.readings if not each.is_stale}
        suspects = self._narrowed_suspects(state, opens)

        # Score each section test that is offered and not yet made by its smaller side of suspects.
        inside = self._reads[:, suspects].sum(axis=1)
        smaller_half = np.minimum(inside, suspects.sum() - inside)
        is_new = model.offered(state)[sections] & ~np.isin(sections, list(opens))
        smaller_half[~is_new] = 0
        if smaller_half.any():
            return int(sections[smaller_half.argmax()])
        action = _first_on_list(model, state, self._rank, suspects)
        return self._last_resort(state) if action is None else action

    def _narrowed_suspects(self, state: Situation, opens: dict[int, int]) -> Bools:
        """The suspects that are left if there is one fault, and every section has read true.

        `opens` says how often each erring test that has been made read open. A section that would
        leave no suspect is ignored.
        """
        model = self._job.model
        suspects = model.suspects(state.known)
        closed_chances = model.prior.marginals(state.known).tests[model.sections, CLOSED]
        for row, test in enumerate(model.sections.tolist()):
            if not closed_chances[row] or opens.get(test):  # it is surely open, or has read so
                left = suspects & self._reads[row]
            elif test in opens:  # it has only ever read closed
                left = suspects & ~self._reads[row]
            else:
                continue
            if left.any():
                suspects = left
        return suspects


def free_test(job: RestoreJob, state: Situation) -> int | None:
    """An offered test that costs nothing, needs no errand and never errs. It can do no harm."""
    model = job.model
    is_free = model.offered(state) & (job.costs == 0) & model.is_test
    for test in np.flatnonzero(is_free).tolist():
        if not model.actions[test].errs and not job.tariff.errand(state.place, test).chores:
            return test
    return None


def _obvious_action(job: RestoreJob, state: Situation) -> int | None:
    """A free test, or else the cheapest replacement of a fault that has shown."""
    test = free_test(job, state)
    if test is not None:
        return test
    model = job.model
    faults = model.shown_open(state.known) & model.suspects(state.known)
    replaceable = faults & model.offered(state)[model.numbering.replacements]
    mends = model.numbering.replacement_of(np.flatnonzero(replaceable))
    return int(mends[job.costs[mends].argmin()]) if len(mends) else None


def _down_the_list(job: RestoreJob, order: Sequence[int] | Ints) -> Solution:
    """The rule that tests or swaps the suspects in this `order` of the switches.

    A fault that can be neither tested nor swapped is found by elimination, once the rest is done.
    """
    model = job.model
    rank = np.argsort(order)

    def choose(state: Situation) -> int:
        action = _obvious_action(job, state)
        if action is None:
            action = _first_on_list(model, state, rank, model.suspects(state.known))
        if action is None:
            action = next_by_elimination(model, state, job.costs)
        return job.useful_tests(state)[0] if action is None else action

    # In a flowchart the unlikely states share some steps (`fallback.py`). This rule makes no
    # section tests, so those steps must make none either.
    return Solution(Weighed(choose, _LIST_WORK), lay_out=partial(flowchart, bisects=False))


def _first_on_list(model: MendingModel, state: Situation, rank: Ints, among: Bools) -> int | None:
    """The test, or else the swap, of the first switch `among` these. None if none is offered.

    `rank` is each switch's place on the list. A switch goes to the back each time that its erring
    test *passes* it, by reading closed. Once all of `among` have been passed, a misreading may have
    narrowed them wrongly, so the other suspects are taken in too.
    """
    numbering = model.numbering
    passes = np.zeros(model.size, np.int64)
    for readings in state.known.readings:
        if numbering.is_own_test(readings.test) and not readings.is_stale:
            passes[readings.test] += readings.closeds
    if (passes[among] > 0).all():
        among = among | model.suspects(state.known)

    offered = model.offered(state)
    has_action = offered[numbering.own_tests] | offered[numbering.replacements]
    switches = np.flatnonzero(among & has_action)
    if not len(switches):
        return None
    places = rank + model.size * passes  # the fewest passes come first, and then the lowest rank
    switch = int(switches[places[switches].argmin()])
    return switch if offered[switch] else numbering.replacement_of(switch)

"""Simulation on a fixed sample: what a changed flowchart costs, found in microseconds.

A *trial* is one incident of the sample. Every outcome of every action is worked out beforehand for
some thousands of worlds (`trials.py`), so a trial is only a walk through tables. All charts meet
the same worlds, as common random numbers. Trials only guide the local search of `chart.py`: what it
finds is checked and costed exactly afterwards.

In the kernels, `tests[node]` is the action of a step of the flowchart, and `children[node,
outcome]` is the next step, or a negative *ending* that stands for a verdict. A mend may lead to
another world, and it *cures* a world if it ends the work there.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.kernels import kernel
from ..jobs.tariff import ANYWHERE, PRICE, TIME, TariffArrays

CURED = -1
"""In place of the world that an action leaves, where it ends the work."""
MENDS = 255
"""In place of the outcome of an action that changes its world."""
NO_ENDING = 1 << 30
"""In place of the right ending of a world whose work ends only once it is cured."""

FIELDS = 5
WORLD, SITE, MADE, ORIGIN, CLOCK = range(FIELDS)
"""A case is an incident under way. Its fields are its world now, the crew's site, a bit for each
set-up that is made, the world in which it began, and the time that it has taken."""

IN_TIME = 10**9
"""The CLOCK of a case at the deadline. A case is an array of integers, so time is counted in
*ticks*, of which this many pass between the first step and the deadline."""

MOST_SETUPS = 62
"""The set-ups that have a bit in a case's MADE, a signed 64-bit integer. Any further ones are free
in a trial."""

_LEAST_HORIZON = 50
_HORIZON_PER_ACTION = 3
"""A case is taken never to end after `_LEAST_HORIZON` steps, and this many more for each action.
That leaves room to test, mend and test again."""

_GOLDEN_FRACTION = 0.6180339887
_ROOT_TWO_FRACTION = 0.4142135624
"""The fractional parts of the golden ratio and of √2, whose multiples spread evenly modulo 1."""


class Trials(NamedTuple):
    """The sample as tables. `outcomes`, `onward` and `probes` are indexed by [world, action]."""

    weights: Floats
    """The chance of each trial. Trial i starts in world i, and the worlds after those are the ones
    that mends lead to."""
    outcomes: Worlds
    """What the action shows, if it does not err."""
    onward: Ints
    """The world that the action leaves, or CURED."""
    endings: Ints
    """For each world, the child that stands for its right verdict, or NO_ENDING."""
    probes: Worlds
    """The *probes* are further worlds, which serve only to find endless loops. An entry is what the
    action shows, or MENDS if it changes the world. Empty where no mend leads to another world."""
    errors: Floats
    """`errors[action, outcome]` is the chance of the other reading, where that outcome is true."""
    offered: Bools
    """For each action, whether an edit may add it anywhere."""
    guarded: Bools
    """For each action, whether it is a replacement that may only follow the test of its part."""
    tariff: TariffArrays
    """The price and the time of each action, journey and set-up (`jobs/tariff.py`)."""
    need_bits: Ints
    """For each action, a mask with bit s set if it needs the set-up s."""
    ticks_per_time: float
    """The ticks in a unit of time. It is 0 if there is no deadline, or if that passes before the
    first step, since all charts then pay the same penalty."""
    penalty: float
    """The price of passing the deadline."""


@kernel(inline="always")
def _figure(trials: Trials, case: Ints, action: int, figure: int) -> float:
    """The PRICE or the TIME of `action` with its errand, from where `case` stands.

        the action's own + the journey to its site + the set-ups that it needs and are not yet made

    `Tariff.price` and `Tariff.duration` in `jobs/tariff.py` give the same on objects, and
    `errand_figure` there gives the errand on arrays. This form differs in holding the set-ups as
    bits, so that a case is quick to copy. `test_trial_kernels.py` holds the three equal.
    """
    tariff = trials.tariff
    total = tariff.own[action, figure]
    if tariff.sites[action] != ANYWHERE:
        total += tariff.journeys[case[SITE], tariff.sites[action], figure]
    unmade = trials.need_bits[action] & ~case[MADE]
    if unmade:
        for setup in range(min(len(tariff.setups), MOST_SETUPS)):
            total += tariff.setups[setup, figure] * (unmade >> setup & 1)  # times 1 or 0
    return total


@kernel(inline="always")
def _take(trials: Trials, case: Ints, action: int, step: int) -> tuple[float, int]:
    """Take `action`, and update `case` in place. Returns the price and the outcome that is read.

    The price includes the penalty if this action passes the deadline. `step` counts the actions
    taken so far in this walk, so that a repeated test need not repeat its error.
    """
    outcome = int(trials.outcomes[case[WORLD], action])
    price = _figure(trials, case, action, PRICE)
    if trials.penalty and case[CLOCK] <= IN_TIME:
        ticks = _figure(trials, case, action, TIME) * trials.ticks_per_time
        case[CLOCK] += int(min(ticks, 2 * IN_TIME))  # still late, and cannot overflow
        if case[CLOCK] > IN_TIME:
            price += trials.penalty
    if trials.tariff.sites[action] != ANYWHERE:
        case[SITE] = trials.tariff.sites[action]
    case[MADE] |= trials.need_bits[action]
    case[WORLD] = trials.onward[case[WORLD], action]
    if outcome < 2 and trials.errors[action, outcome] > 0:
        # Only the outcomes 0 and 1, open and closed, can be misread. A Weyl sequence stands in for
        # a uniform draw. It spreads the errors evenly over the trials, so that a few thousand of
        # them are enough to rank two charts.
        spread = (case[ORIGIN] * _GOLDEN_FRACTION + (step + action) ** 2 * _ROOT_TWO_FRACTION) % 1
        if spread < trials.errors[action, outcome]:
            outcome = 1 - outcome
    return price, outcome


@kernel(allocates=False)
def cost_each(
    trials: Trials,
    tests: Ints,
    children: Ints,
    starts: Ints,
    cases: Ints,
    case: Ints,
    costs: Floats,
) -> None:
    """Fill `costs[i, j]` with what `cases[j]` costs from `starts[i]` on, a step or an ending.

    That is infinite if it ends wrongly, or never. With a single start, the first such case ends the
    call and leaves the other costs unset, as their sum is infinite anyway. `case` is scratch space.
    """
    most_steps = _LEAST_HORIZON + _HORIZON_PER_ACTION * trials.outcomes.shape[1]
    for row in range(len(starts)):
        for column in range(len(cases) - 1, -1, -1):  # the rare ones stand last, and fail soonest
            for field in range(FIELDS):
                case[field] = cases[column, field]
            node = starts[row]
            cost = 0.0
            steps = 0
            while node >= 0 and case[WORLD] != CURED and steps < most_steps:
                price, outcome = _take(trials, case, tests[node], steps)
                node = children[node, outcome]
                cost += price
                steps += 1
            is_right = case[WORLD] == CURED or node == trials.endings[case[WORLD]]
            costs[row, column] = cost if is_right else np.inf
            if len(starts) == 1 and not is_right:
                return


@kernel(allocates=False)
def passages(
    trials: Trials, tests: Ints, children: Ints, first: int, case: Ints, found: Ints
) -> int:
    """Walk each trial from the step `first`, and note each edge that it passes along.

    An edge is one outcome of a step. A row of `found` gets the fields of the case there, and then
    the edge's number: step × the width of `children` + outcome, or −1 for the way in. Returns the
    number of rows filled, and stops early if `found` is full. `case` is scratch space.
    """
    count = 0
    for origin in range(len(trials.weights)):
        for field in range(FIELDS):
            case[field] = 0
        case[WORLD] = case[ORIGIN] = origin
        node = first
        edge = -1
        steps = 0
        while case[WORLD] != CURED and count < len(found):
            for field in range(FIELDS):
                found[count, field] = case[field]
            found[count, FIELDS] = edge
            count += 1
            if node < 0:
                break
            outcome = _take(trials, case, tests[node], steps)[1]
            edge = node * children.shape[1] + outcome
            node = children[node, outcome]
            steps += 1
    return count


@kernel(allocates=False)
def idles(probes: Worlds, tests: Ints, children: Ints, start: int, longest: int) -> bool:
    """Whether some probe takes more than `longest` steps from `start` with no mend that helps.

    `longest` is the number of steps in the chart, so such a probe has come to some step twice. Its
    world has not changed on the way, so if no test errs it will go round for ever.
    """
    for probe in range(len(probes)):
        node = start
        steps = 0
        while node >= 0 and probes[probe, tests[node]] != MENDS:
            node = children[node, probes[probe, tests[node]]]
            steps += 1
            if steps > longest:
                return True
    return False

"""Simulation on a fixed sample: what a changed flowchart costs, found in microseconds.

Every outcome of every action is worked out beforehand for some thousands of worlds, so a trial is
only a walk through tables. All charts meet the same worlds, as common random numbers. Trials only
guide a search: what it finds is checked and costed exactly afterwards.

In the kernels, `tests` and `children` are the arrays of a flowchart, as in a `Diagram`.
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
"""The CLOCK of a case at the deadline."""

MOST_SETUPS = 62
"""One for each bit of a case's MADE. Any further set-ups are free in a trial."""


class Trials(NamedTuple):
    """Tables with a row for each world and a column for each action."""

    weights: Floats
    """The chance of each of the first worlds, in which incidents start. Mends leave the others."""
    outcomes: Worlds
    """What the action shows, if it does not err."""
    onward: Ints
    """The world that the action leaves, or CURED."""
    endings: Ints
    """For each world, the child that stands for its right verdict, or NO_ENDING."""
    probes: Worlds
    """As `outcomes`, or MENDS, for further worlds in none of which a chart may go round idly."""
    errors: Floats
    """`errors[action, outcome]` is the chance of the other reading, where that outcome is true."""
    offered: Bools
    """The actions that an edit may add anywhere."""
    guarded: Bools
    """The replacements that may only follow their own test."""
    tariff: TariffArrays
    need_bits: Ints
    """For each action, a bit for each set-up that it needs."""
    ticks_per_time: float
    """Turns a duration into the units of CLOCK."""
    penalty: float
    """The price of passing the deadline."""


@kernel(inline="always")
def _figure(trials: Trials, case: Ints, action: int, figure: int) -> float:
    """The PRICE or the TIME of `action` with its errand, from where `case` stands."""
    tariff = trials.tariff
    total = tariff.own[action, figure]
    if tariff.sites[action] != ANYWHERE:
        total += tariff.journeys[case[SITE], tariff.sites[action], figure]
    unmade = trials.need_bits[action] & ~case[MADE]
    if unmade:
        for setup in range(min(len(tariff.setups), MOST_SETUPS)):
            total += tariff.setups[setup, figure] * (unmade >> setup & 1)
    return total


@kernel(inline="always")
def _take(trials: Trials, case: Ints, action: int, step: int) -> tuple[float, int]:
    """Move `case` on by `action`, its step number `step`. Returns the price and the outcome."""
    outcome = int(trials.outcomes[case[WORLD], action])
    price = _figure(trials, case, action, PRICE)
    if trials.penalty and case[CLOCK] <= IN_TIME:
        ticks = _figure(trials, case, action, TIME) * trials.ticks_per_time
        case[CLOCK] += int(min(ticks, 2 * IN_TIME))
        if case[CLOCK] > IN_TIME:
            price += trials.penalty
    if trials.tariff.sites[action] != ANYWHERE:
        case[SITE] = trials.tariff.sites[action]
    case[MADE] |= trials.need_bits[action]
    case[WORLD] = trials.onward[case[WORLD], action]
    if outcome < 2 and trials.errors[action, outcome] > 0:
        # A Weyl sequence, by the golden ratio and √2. Unlike random luck it spreads the errors
        # evenly over the worlds, so that a few thousand of them are enough to rank two charts.
        spread = (case[ORIGIN] * 0.6180339887 + (step + action) ** 2 * 0.4142135624) % 1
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
    """Fill `costs[i, j]` with what `cases[j]` costs from the step `starts[i]` on.

    That is infinite if it ends wrongly, or never. From a single start, the first such case ends
    the work, as the chart is then of no use. `case` is scratch space.
    """
    most_steps = 50 + 3 * trials.outcomes.shape[1]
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
    """Walk each starting world from the step `first`, and note each edge that it passes along.

    A row of `found` gets the fields of the case there, and then the edge's number: step × width +
    outcome, or −1 for the way in. Returns the number of rows. `case` is scratch space.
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

    Its world does not change on the way, so it must then be going round for ever.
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

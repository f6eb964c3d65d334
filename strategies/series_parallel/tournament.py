"""A tournament tree that keeps the switch of best score up to date as outcomes come in.

A *gate* is a series or parallel group. The rules of `merit.py` and `resistor.py` both score a
switch as

    its own weight / its cost × a factor for each gate above it.

Gates are split into balanced pairs, called *matches*. A match's two *entrants* are switches or
other matches, and it holds the best score below it. So an outcome changes only the matches above
its switch: O(log n) of them on a bushy network, and O(depth) on a deeply nested one. All values are
logarithms, because P underflows on large networks.

An entrant *decides* its match if it is open in series or closed in parallel, and otherwise
*passes*. A switch is *live* while it is untested and can still matter. When a match is decided,
only that match is marked as no longer `alive`. The flags below it go stale, but the winner is never
sought there.
"""

from math import exp, inf, log1p
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Records, Worlds
from ...networks.kernels import kernel
from ...networks.network import CLOSED
from ...networks.paths import Paths
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import Tree
from ..ties import TOLERANCE
from .incremental import NO_TEST, IncrementalPolicy

# Rough counts of loop steps, by which `sized` tells whether a kernel is worth compiling.
PAIRING_STEPS_PER_SWITCH = 5
RESTART_STEPS_PER_SWITCH = 8
ADVANCE_STEPS = 60  # and one for each switch
WALK_STEPS_PER_SWITCH = 30


class CombiningLaw(NamedTuple):
    """How a match combines the values of its two entrants, and which factor it gives to each."""

    electrical: bool
    """If true, the values `closed` and `opened` are a conductance and a resistance. If false, they
    are P and Q, and an entrant's factor is the chance that the other lets it matter."""
    divides_in_series: bool = False
    """Whether an entrant's factor in series is its share of the voltage, and not 1."""
    divides_in_parallel: bool = False
    """Whether an entrant's factor in parallel is its share of the current, and not 1."""


_MATCH = np.dtype(
    [
        ("closed", np.float64),  # ln P, or the logarithm of the conductance
        ("opened", np.float64),  # ln Q, or the logarithm of the resistance
        ("best", np.float64),  # the best score below it, with the factors up to this match
        ("left_factor", np.float64),  # what this match adds to the scores of each entrant
        ("right_factor", np.float64),
        ("left", np.int64),  # the two entrants, as rows of the same table
        ("right", np.int64),
        ("parent", np.int64),  # -1 at the root
        ("series", np.bool_),  # whether the entrants are in series
        ("alive", np.bool_),  # whether its outcome is still unknown
    ],
    align=True,
)


class Tournament(IncrementalPolicy):
    """The policy that tests the live switch of best score.

    `closed`, `opened` and `weights` are logarithms, with an entry for each switch. The first two
    are p and q, or a conductance and a resistance, as `law` says. In `matches`, the switches come
    first, each match follows its entrants, and the root is last. So n switches take 2n − 1 rows.

    The base class calls `restart` to choose in a new state, and `advance` to choose after one more
    outcome. `walk` follows the policy through many worlds in one call of a kernel.
    """

    def __init__(
        self,
        network: SeriesParallel,
        law: CombiningLaw,
        closed: Floats,
        opened: Floats,
        weights: Floats,
    ) -> None:
        super().__init__(network)
        self.law = law
        self.size = len(network.names)
        self.matches = np.zeros(2 * self.size - 1, _MATCH)
        self._winner = NO_TEST
        switches = self.matches[: self.size]
        with np.errstate(divide="ignore", invalid="ignore"):  # a free test ranks above all others
            switches["best"] = np.where(network.costs > 0, weights - np.log(network.costs), inf)
        switches["closed"], switches["opened"] = closed, opened
        _pair_up.sized(PAIRING_STEPS_PER_SWITCH * self.size)(network.tree, self.matches)

    def restart(self, live: Bools) -> int:
        run = _restart.sized(RESTART_STEPS_PER_SWITCH * self.size)
        self._winner = int(run(self.matches, self.law, live))
        return self._winner

    def advance(self, outcome: int) -> int:
        run = _advance.sized(ADVANCE_STEPS + self.size)
        self._winner = int(run(self.matches, self.law, self._winner, outcome == CLOSED))
        return self._winner

    def walk(self, worlds: Worlds) -> Paths:
        run = _walk.sized(WALK_STEPS_PER_SWITCH * worlds.size)
        return Paths(*run(self.matches.copy(), self.law, worlds))


@kernel
def _pair_up(tree: Tree, matches: Records) -> None:
    """Link `matches` into a binary tree, by pairing each gate's inputs in knock-out rounds.

    In `tree` the switches come first, and each gate comes after its children. `match_of_node` gives
    the row of `matches` that stands for each of its nodes.
    """
    switch_count = (len(matches) + 1) // 2
    match_of_node = np.arange(len(tree.parent))
    entrants = np.empty(switch_count, np.int64)
    made = switch_count
    for gate in range(switch_count, len(tree.parent)):
        count = tree.child_start[gate + 1] - tree.child_start[gate]
        for at in range(count):
            entrants[at] = match_of_node[tree.children[tree.child_start[gate] + at]]
        while count > 1:
            for at in range(count // 2):
                left, right = entrants[2 * at], entrants[2 * at + 1]
                match = matches[made]
                match["left"], match["right"] = left, right
                match["series"] = tree.series[gate]
                matches[left]["parent"] = matches[right]["parent"] = made
                entrants[at] = made
                made += 1
            if count % 2:  # the odd one out goes straight into the next round
                entrants[count // 2] = entrants[count - 1]
            count = (count + 1) // 2
        match_of_node[gate] = entrants[0]
    matches[len(matches) - 1]["parent"] = -1


@kernel
def _log_sum(one: float, other: float) -> float:
    """ln(exp(one) + exp(other)), without overflow."""
    high, low = max(one, other), min(one, other)
    return high if low == -inf else high + log1p(exp(low - high))


@kernel
def _scaled(score: float, factor: float) -> float:
    """A score times a factor, in logarithms. A free test stays first even at a factor of 0."""
    return inf if score == inf else score + factor


@kernel
def _oriented(closed: float, opened: float, series: bool) -> tuple[float, float]:
    """Turn (closed, opened) into (passes, decides), or back. Open decides a gate in series."""
    return (closed, opened) if series else (opened, closed)


@kernel
def _play(matches: Records, law: CombiningLaw, index: int) -> None:
    """Work out the values, the factors and the best score of one match from its two entrants.

    An entrant that is no longer alive is taken to have passed, so the match is then just the other
    one. `_advance` deals with one that has decided. Under the electrical law, `decides` is the
    value that adds up across the match: resistance in series, and conductance in parallel. An
    entrant's share of that sum is its share of the voltage or of the current.
    """
    match = matches[index]
    left, right = matches[match["left"]], matches[match["right"]]
    series = match["series"]
    match["alive"] = left["alive"] or right["alive"]
    if not (left["alive"] and right["alive"]):
        survivor = left if left["alive"] else right
        match["closed"], match["opened"] = survivor["closed"], survivor["opened"]
        match["best"] = survivor["best"]
        match["left_factor"] = match["right_factor"] = 0.0
        return
    left_passes, left_decides = _oriented(left["closed"], left["opened"], series)
    right_passes, right_decides = _oriented(right["closed"], right["opened"], series)
    if law.electrical:  # resistances add in series, and conductances in parallel
        decides = _log_sum(left_decides, right_decides)
        passes = -decides
        divides = law.divides_in_series if series else law.divides_in_parallel
        match["left_factor"] = left_decides - decides if divides else 0.0
        match["right_factor"] = right_decides - decides if divides else 0.0
    else:  # the match passes if both entrants do, and each matters if the other passes
        passes = left_passes + right_passes
        decides = _log_sum(left_decides, left_passes + right_decides)
        match["left_factor"], match["right_factor"] = right_passes, left_passes
    match["closed"], match["opened"] = _oriented(passes, decides, series)
    match["best"] = max(
        _scaled(left["best"], match["left_factor"]), _scaled(right["best"], match["right_factor"])
    )


@kernel
def _winner(matches: Records) -> int:
    """The leftmost live switch whose score ties with the best, found from the root down.

    `factor_above` gathers the factors on the way, which turn a match's own scores into scores at
    the root.
    """
    switch_count = (len(matches) + 1) // 2
    index = len(matches) - 1
    tying_score = matches[index]["best"] - TOLERANCE
    factor_above = 0.0
    while index >= switch_count:
        match = matches[index]
        left, right = matches[match["left"]], matches[match["right"]]
        left_score = _scaled(left["best"], factor_above + match["left_factor"])
        right_score = _scaled(right["best"], factor_above + match["right_factor"])
        # If rounding leaves both scores short of a tie, the better of the two is taken.
        if left["alive"] and (not right["alive"] or left_score >= min(tying_score, right_score)):
            index = match["left"]
            factor_above += match["left_factor"]
        else:
            index = match["right"]
            factor_above += match["right_factor"]
    return index


@kernel
def _restart(matches: Records, law: CombiningLaw, live: Bools) -> int:
    """Play every match among the `live` switches, and return the winner."""
    for switch in range(len(live)):
        matches[switch]["alive"] = live[switch]
    for index in range(len(live), len(matches)):
        _play(matches, law, index)
    return _winner(matches)


@kernel
def _advance(matches: Records, law: CombiningLaw, switch: int, is_closed: bool) -> int:
    """Replay the matches above a tested switch. Returns the new winner, or `NO_TEST` at a verdict.

    The outcome settles one match after another on its way up, for as long as it either decides
    the match or finds the other entrant gone.
    """
    matches[switch]["alive"] = False
    index = matches[switch]["parent"]
    is_settled = True
    while index >= 0:
        _play(matches, law, index)
        match = matches[index]
        decides = match["series"] != is_closed  # open in series, or closed in parallel
        is_settled = is_settled and (decides or not match["alive"])
        match["alive"] = not is_settled
        index = match["parent"]
    return NO_TEST if is_settled else _winner(matches)


@kernel
def _walk(matches: Records, law: CombiningLaw, worlds: Worlds) -> tuple[Ints, Ints]:
    """Follow the policy in each world. A world is a row with the outcome of each switch.

    Returns `tests` and `starts`, such that world i makes the tests
    `tests[starts[i] : starts[i + 1]]`. `matches` is overwritten.
    """
    tests = np.empty(worlds.size, np.int32)
    starts = np.zeros(len(worlds) + 1, np.int64)
    test_count = 0
    first_test = _restart(matches, law, np.ones(worlds.shape[1], np.bool_))
    start_matches = matches.copy()
    for world in range(len(worlds)):
        test = first_test
        while test != NO_TEST:
            tests[test_count] = test
            test_count += 1
            test = _advance(matches, law, test, worlds[world, test] == CLOSED)
        starts[world + 1] = test_count

        # Only the matches above the tested switches have changed, so only those are put back.
        for at in range(starts[world], test_count):
            index = tests[at]
            while index >= 0:
                matches[index] = start_matches[index]
                index = matches[index]["parent"]
    return tests[:test_count], starts

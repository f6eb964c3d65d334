"""A lower bound by dual ascent: any two suspects must both undergo a test that parts them.

`bounds.py` calls `dual_ascent` for one state of a D-matrix. A *suspect* is a row that is still
possible. `members` holds the suspects' row numbers, and `weights` their chances. A row's *cell* for
a test is the outcome that it gives, or `UNKNOWN` if it may give any. Its *answer* is the set of
units that it blames. Costs and entropies are multiplied by the total weight.

Suspect f undergoes test t at most once, and then adds weight(f) · cost(t) to the cost of the plan.
Call that amount the *capacity* of f for t. Give each pair of suspects with different answers a
*dual* value of 0 or more. For every test that parts the pair, take the dual out of the two
suspects' capacities for that test, divided between them in any way. What remains of a capacity is
its *slack*. In any plan the pair does undergo one of those tests together, and so pays its dual
there. So while no slack is negative, the duals add up to no more than the plan's cost. They are the
dual variables of a linear relaxation.

Pairs say little where tests split evenly, so the capacities first pay for information. Give each
test's outcomes any chances q. By Gibbs's inequality the surprisals −log₂ q along the paths add up
to at least the entropy. So if every capacity pays a fixed price for each bit of its surprisal,

    cost of any plan ≥ price · entropy + Σ duals.

The duals are raised greedily, starting with the pair that is hardest to part. Any order gives a
valid bound. A pair that a test keeps together must still be parted after it. So the duals of those
pairs bound the cost after each of the test's outcomes in the same way, with no further work.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.matrix.floors import largest_of, total_of
from ...networks.matrix.rows import UNKNOWN, Rows
from .information import weigh_outcomes
from .tuning import IsolationTuning

POWER_SCALE = 1 << 30
"""The scaled powers of all tests add up to at most this, which fits a 32-bit integer."""

SHARE_SCALE = 1 << 20
"""An outcome's share of the weight is rounded to this many levels in `PairWorkspace.sides`."""

MOST_SURPRISAL = 500.0
"""A cap in bits, which keeps 2 to the power of minus a surprisal from underflowing."""

_LARGEST_INT64 = np.iinfo(np.int64).max


class PairWorkspace(NamedTuple):
    """The arrays and tunings of the bound. Matrices are indexed by suspect, then by test.

    Both indices are places in the state's own lists, not numbers of rows or of tests.
    """

    sides: NDArray[np.int32]
    """A code for the suspect's outcome. Codes are equal where two suspects surely have the same
    outcome, and greater for a likelier outcome."""
    slacks: Floats
    """What is left of the suspect's capacity for the test."""
    kept_duals: Floats
    """The duals of the suspect's pairs that the test keeps together, each pair counted once."""
    powers: Floats
    """The *power* of each test: the share of the weight outside its likeliest outcome, over its
    cost less the price of one bit. Powers only set the order of the pairs."""
    scaled_powers: NDArray[np.int32]
    """The powers as whole numbers, which the processor adds several at a time."""
    buckets: NDArray[np.int32]
    """The head of a linked list of pairs for each level of ease. Suspects f < g are the pair
    `f * suspects + g`, which is never 0, so 0 ends a list."""
    next_pair: NDArray[np.int32]
    """For each pair, the next in its bucket."""
    buckets_per_suspect: int
    """This field and the two below are those of `IsolationTuning`."""
    bit_price_share: float
    least_pair_strength: float


def new_pair_workspace(suspects: int, tests: int, tuning: IsolationTuning) -> PairWorkspace:
    """Room for that many suspects, or for as many as the tuning lets the bound take on."""
    affordable = int((tuning.most_pair_work / max(tests, 1)) ** 0.5)
    suspects = min(suspects, tuning.most_pair_suspects, affordable)
    return PairWorkspace(
        sides=np.empty((suspects, tests), np.int32),
        slacks=np.empty((suspects, tests)),
        kept_duals=np.empty((suspects, tests)),
        powers=np.empty(tests),
        scaled_powers=np.empty(tests, np.int32),
        buckets=np.empty(suspects * tuning.buckets_per_suspect, np.int32),
        next_pair=np.empty(suspects**2, np.int32),
        buckets_per_suspect=tuning.buckets_per_suspect,
        bit_price_share=float(tuning.bit_price_share),
        least_pair_strength=float(tuning.least_pair_strength),
    )


@kernel(allocates=False)
def _prepare_test(
    pairs: PairWorkspace,
    place: int,
    column: Ints,
    members: Ints,
    weights: Floats,
    masses: Floats,
    cost: float,
    bit_price: float,
) -> None:
    """Set the sides, slacks and power of one test, before any dual is raised.

    The test stands at `place` in the workspace. It has the cells `column` and the `cost`, and
    `masses` holds the weight of each of its outcomes. A suspect whose outcome is given the chance q
    starts with the slack weight · (cost + bit_price · log₂ q). One whose cell is unknown gets the
    least such slack.

    Every outcome is first given `least_chance`, and the rest of the chance is divided by weight.
    That rest is not negative, provided that `bit_price` is at most the cost over log₂ of the number
    of outcomes.
    """
    total = total_of(masses)
    # An outcome with a chance below this would be so surprising that its slack was negative.
    least_chance = 2.0 ** -min(cost / bit_price, MOST_SURPRISAL) if bit_price > 0 else 0.0
    least_cost_left = cost
    for outcome in range(len(masses)):
        share = masses[outcome] / total
        chance = least_chance + (1 - len(masses) * least_chance) * share
        cost_left = max(cost + bit_price * math.log2(chance), 0.0) if bit_price > 0 else cost
        least_cost_left = min(least_cost_left, cost_left)
        for i in range(len(members)):
            if column[members[i]] == outcome:
                # Outcomes are below UNKNOWN, so the codes sort by share and then by outcome.
                pairs.sides[i, place] = int(share * SHARE_SCALE) * (UNKNOWN + 1) + outcome
                pairs.slacks[i, place] = weights[i] * cost_left
    for i in range(len(members)):
        pairs.kept_duals[i, place] = 0.0
        if column[members[i]] == UNKNOWN:
            # The test may part this suspect from any other, so it gets a code of its own.
            pairs.sides[i, place] = -1 - i
            pairs.slacks[i, place] = weights[i] * least_cost_left
    # The 0.001 leaves some power to a test that splits off only suspects of weight 0, and the
    # 1e-200 prevents a division by 0.
    split_off = 1.001 - largest_of(masses) / total
    pairs.powers[place] = split_off / max(cost - bit_price, 1e-200) if cost > 0 else 0.0


@kernel(allocates=False)
def _sort_pairs(
    pairs: PairWorkspace, rows: Rows, members: Ints, test_count: int, buckets: Ints
) -> None:
    """Bucket-sort the pairs that every plan must part, so that the hardest come first.

    Those are the pairs with different answers among the rows marked `distinct`, any two of which
    some test surely parts. The *ease* of a pair is the total power of the tests that part it. A
    hard pair has few slacks to draw on, so it goes before others use them up. Its bucket goes by
    the square root of the ease, which sorts the hard pairs more finely.
    """
    count = len(members)
    sides = pairs.sides
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    total_power = total_of(pairs.powers[:test_count]) + 1e-300  # never 0
    for test in range(test_count):
        pairs.scaled_powers[test] = int(pairs.powers[test] / total_power * POWER_SCALE)
    for first in range(count):
        for second in range(first + 1, count):
            row = members[first]
            other_row = members[second]
            both_count = rows.distinct[row] and rows.distinct[other_row]
            if both_count and rows.answers[row] != rows.answers[other_row]:
                ease = np.int32(0)
                for test in range(test_count):
                    power = pairs.scaled_powers[test]
                    is_parted = sides[first, test] != sides[second, test]
                    ease = np.int32(ease + (power if is_parted else 0))
                bucket = int(math.sqrt(ease / POWER_SCALE) * (len(buckets) - 1))
                pairs.next_pair[first * count + second] = buckets[bucket]
                buckets[bucket] = first * count + second


@kernel(allocates=False)
def _raise_dual(pairs: PairWorkspace, first: int, second: int, test_count: int) -> float:
    """Raise the dual of one pair of suspects as far as their slacks allow, and return it.

    The dual is the least, over the tests that part the pair, of the sum of the two slacks. It is
    taken out of the slacks of those tests, and added to `kept_duals` for the others. Both loops
    choose between values and never jump, so that the compiler can vectorise them.
    """
    sides, other_sides = pairs.sides[first], pairs.sides[second]
    slacks, other_slacks = pairs.slacks[first], pairs.slacks[second]
    kept_duals = pairs.kept_duals[first]
    # Floats of 0 or more sort as their bits do, and only an integer minimum is vectorised.
    least_bits = np.int64(_LARGEST_INT64)
    for test in range(test_count):
        bits = np.float64(slacks[test] + other_slacks[test]).view(np.int64)
        least_bits = min(least_bits, bits if sides[test] != other_sides[test] else _LARGEST_INT64)
    dual = np.int64(least_bits).view(np.float64)
    if dual > 0:
        for test in range(test_count):
            # The suspect with the likelier outcome pays first, as fewer other pairs will need its
            # slack. `lead` is above 0 if that is `first`, and 0 if the test does not part the two.
            slack, other_slack = slacks[test], other_slacks[test]
            lead = sides[test] - other_sides[test]
            left_to_both = slack + other_slack - dual
            left_to_first = max(slack - dual, 0.0) if lead > 0 else min(slack, left_to_both)
            slacks[test] = left_to_first if lead else slack
            other_slacks[test] = max(left_to_both - left_to_first, 0.0) if lead else other_slack
            kept_duals[test] += 0.0 if lead else dual
    return dual


@kernel(allocates=False)
def dual_ascent(
    pairs: PairWorkspace,
    rows: Rows,
    members: Ints,
    weights: Floats,
    tests: Ints,
    costs: Floats,
    bit_price: float,
    scratch: Floats,
) -> float:
    """Raise the dual of each pair of `members` in turn, and return the sum of the duals.

    The capacities are those of `tests`, after paying `bit_price` for each bit. `pairs.kept_duals`
    is left with the duals of the pairs that each test keeps together. `scratch` has room for any
    test's outcomes.
    """
    for place in range(len(tests)):
        test = tests[place]
        masses = scratch[: rows.widths[test]]
        weigh_outcomes(rows, test, members, weights, masses)
        cost = float(costs[test])
        _prepare_test(pairs, place, rows.columns[test], members, weights, masses, cost, bit_price)
    buckets = pairs.buckets[: pairs.buckets_per_suspect * len(members)]
    _sort_pairs(pairs, rows, members, len(tests), buckets)
    duals = 0.0
    for bucket in range(len(buckets)):
        pair = buckets[bucket]
        while pair:
            # A pair's number is first · suspects + second.
            duals += _raise_dual(pairs, pair // len(members), pair % len(members), len(tests))
            pair = pairs.next_pair[pair]
    return duals

"""The lower bounds of the branch and bound for a D-matrix, on the cost of a state and its options.

When `branch_and_bound.py` enters a state, `bound_by_pairs` and `bound_options` bound the state, and
give all its options a rough bound at once. Only when an option is the most promising does `refine`
look at each of its branches for a closer one. Each of the three works on the *frame* at `depth`,
which is one state of the search's stack (`stack.py`).

- A *suspect* is a row of the matrix that is still possible. `members` holds the suspects' row
  numbers, and `weights` their chances. Costs and entropies (H, in bits) are multiplied by the total
  weight, so that those of a test's outcomes simply add up.
- An *answer* is the set of units that a row blames, and testing ends when one is left.
  `answer_weights` sums the weights by answer, over only the rows that every plan must tell apart.
- An *option* is a test that may be made in the state, and has a *branch* for each outcome. A test's
  *width* is its number of outcomes. The frame's `tests` come cheapest first.
- *Huffman's bound*: a plan is a prefix code for the answers, so it is no shorter than Huffman's
  code. That length is priced at the cheapest tests, each used at most once on a path.
- The *pair bound* is price · H(answer) + Σ duals (`pair_bound.py`). It shares the tests' costs out,
  as a price for each bit and a *dual* value for each pair of suspects, in such a way that every
  plan pays them all. A pair that a test *keeps* together must still be parted, so its dual bounds
  that branch.
"""

import math

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.matrix.floors import answer_weights, entropy, huffman_floor, largest_of, total_of
from ...networks.matrix.rows import UNKNOWN
from ..ties import TOLERANCE
from .information import weigh_outcomes
from .pair_bound import PairWorkspace, dual_ascent
from .stack import (
    PRICING_HELPS,
    PRICING_HURTS,
    PRICING_UNTRIED,
    REFINED,
    MatrixArrays,
    SearchStack,
    load_branch,
)
from .transposition_table import ABSENT, UNSOLVED, TranspositionTable, find


@kernel(allocates=False)
def bound_by_pairs(
    matrix: MatrixArrays, stack: SearchStack, pairs: PairWorkspace, depth: int
) -> float:
    """Return the pair bound of the state.

    The duals of the pairs that stay together in each branch of each test are added to
    `stack.branch_costs`. The frame also learns two things for the states below it. `pricing` says
    whether a price on bits helps, which the first state finds out by trying both ways. `use_pairs`
    says whether this bound is strong enough, next to Huffman's, to be worth its time.
    """
    frame = stack.frames[depth]
    rows = matrix.rows
    costs = matrix.costs
    scratch = stack.scratch
    members = stack.members[depth, : frame.suspect_count]
    weights = stack.weights[depth, : frame.suspect_count]
    tests = stack.tests[depth, : frame.test_count]

    unpriced_bound = 0.0
    if frame.pricing == PRICING_UNTRIED:
        unpriced_bound = dual_ascent(pairs, rows, members, weights, tests, costs, 0.0, scratch)
    if frame.pricing != PRICING_HURTS:
        # No test costs less than the first, and none gives more than log₂(width) bits. So
        # their ratio is the least that a bit can cost, and the price is a share of it.
        frame.bit_price = pairs.bit_price_share * float(costs[tests[0]]) / math.log2(frame.width)
    answer_count = answer_weights(rows, members, weights, scratch)
    bound = frame.bit_price * entropy(scratch[:answer_count])
    bound += dual_ascent(pairs, rows, members, weights, tests, costs, frame.bit_price, scratch)
    if frame.pricing == PRICING_UNTRIED:
        frame.pricing = PRICING_HELPS if bound > unpriced_bound else PRICING_HURTS
    bound = max(bound, unpriced_bound)
    huffman_bound = huffman_floor(rows, members, weights, tests, costs, frame.width, scratch)
    frame.use_pairs = bound >= pairs.least_pair_strength * huffman_bound

    # `kept_duals[i, place]` sums the duals of suspect i's pairs that this test keeps together, and
    # counts each pair under only one of its two suspects.
    for place in range(len(tests)):
        column = rows.columns[tests[place]]
        first_branch = matrix.first_branch[tests[place]]
        for i in range(len(members)):
            outcome = column[members[i]]
            if outcome != UNKNOWN:
                stack.branch_costs[depth, first_branch + outcome] += pairs.kept_duals[i, place]
    return bound


@kernel(allocates=False)
def bound_options(matrix: MatrixArrays, stack: SearchStack, depth: int) -> float:
    """Give every option its rough bound, and return the `_chain_bound` of the state.

    A test tells no more than the entropy of its outcome, so at least H(answer) − H(outcome) bits
    are still to be learnt after it. The rest of the plan costs at least the pair bound on those
    bits and on the duals that the test keeps. It also costs at least what the other tests would, if
    each gave the most bits that any test can, log₂ of the largest width. The larger of the two is
    added to the option's bound, which so far is the cost of its own test. Option i must be the
    frame's test i.
    """
    frame = stack.frames[depth]
    rows = matrix.rows
    costs = matrix.costs
    scratch = stack.scratch
    members = stack.members[depth, : frame.suspect_count]
    weights = stack.weights[depth, : frame.suspect_count]
    tests = stack.tests[depth, : frame.test_count]
    most_bits_per_test = math.log2(frame.width)

    answer_count = answer_weights(rows, members, weights, scratch)
    by_answer = scratch[:answer_count]
    bits = entropy(by_answer)
    counted_weight = total_of(by_answer)
    heaviest_answer = largest_of(by_answer)

    most_removed = 0.0
    for place in range(len(tests)):
        test = tests[place]
        masses = scratch[: rows.widths[test]]
        weigh_outcomes(rows, test, members, weights, masses)  # the weight of each outcome
        most_removed = max(most_removed, frame.weight - largest_of(masses))
        bits_left = max(bits - entropy(masses), 0.0)
        first_branch = matrix.first_branch[test]
        duals = total_of(stack.branch_costs[depth, first_branch : first_branch + len(masses)])
        stack.options[depth, place].bound += max(
            frame.bit_price * bits_left + duals,
            _cost_of_other_tests(bits_left / most_bits_per_test, frame.weight, tests, place, costs),
        )
    return _chain_bound(counted_weight, heaviest_answer, most_removed, tests, costs)


@kernel(allocates=False)
def _chain_bound(
    weight: float, heaviest_answer: float, most_removed: float, tests: Ints, costs: Floats
) -> float:
    """A bound from the one path of a plan on which each test has the outcome that is now likeliest.

    The path starts with `weight`. A test takes off it at most the present weight of its other
    outcomes, and `most_removed` is the largest such weight. While the path outweighs the heaviest
    answer, it holds two answers and cannot end. It repeats none of `tests`, and is cheapest if the
    cheapest come first, where the weight is greatest. So it costs at least
    Σ (weight − i · most_removed) · cost of test i, over those steps.

    This is exact where equally likely faults are tested one by one, a case with so many ties that
    no search could try them.
    """
    cost = 0.0
    for i in range(len(tests)):
        weight_left = weight - i * most_removed
        if weight_left <= heaviest_answer + weight * TOLERANCE:
            break
        cost += weight_left * float(costs[tests[i]])
    return cost


@kernel(allocates=False)
def _cost_of_other_tests(
    length: float, weight: float, tests: Ints, skipped_place: int, costs: Floats
) -> float:
    """The least that paths of total `weight` can cost, if Σ weight × number of tests is `length`.

    No path repeats a test, so each of `tests` supplies at most `weight` of the length. They are
    used cheapest first, as in a fractional knapsack, leaving out the one at index `skipped_place`.
    """
    cost = 0.0
    for place in range(len(tests)):
        if length <= 0:
            break
        if place != skipped_place:
            cost += min(length, weight) * float(costs[tests[place]])
            length -= weight
    return cost


@kernel(allocates=False, forceinline=True)
def refine(
    matrix: MatrixArrays,
    stack: SearchStack,
    table: TranspositionTable,
    depth: int,
    choice: int,
    use_bounds: bool,
) -> None:
    """Bound option number `choice` by the cost of its test plus a bound for each of its branches.

    A branch with one answer left costs nothing. Any other takes what the transposition table knows
    of it, or else, with `use_bounds`, Huffman's bound. An unsolved branch takes its share of the
    pair bound if that is larger. The results go to `stack.branch_costs` and `stack.solved`.
    """
    frame = stack.frames[depth]
    option = stack.options[depth, choice]
    rows = matrix.rows
    tests = stack.tests[depth, : frame.test_count]
    bound = frame.weight * matrix.costs[option.test]
    for outcome in range(rows.widths[option.test]):
        # The branch's suspects and key go into the next frame, which is free.
        count = load_branch(matrix, stack, depth, option.test, outcome)
        members = stack.members[depth + 1, :count]
        weights = stack.weights[depth + 1, :count]
        cost = 0.0
        # Rows of one answer are neighbours, so the first and the last tell whether all agree.
        is_solved = count == 0 or rows.answers[members[0]] == rows.answers[members[-1]]
        if not is_solved:
            # With no unknown cells, two suspects take the cheapest test that parts them, so
            # Huffman's bound is exact.
            is_solved = count == 2 and matrix.unknown_bits.size == 0
            entry = ABSENT if is_solved else find(table, stack.keys[depth + 1])
            if entry != ABSENT:
                cost = table.entries[entry].cost
                is_solved = table.entries[entry].test != UNSOLVED
            elif is_solved or use_bounds:
                cost = huffman_floor(
                    rows, members, weights, tests, matrix.costs, frame.width, stack.scratch
                )
        branch = matrix.first_branch[option.test] + outcome
        if not is_solved:
            pair_bound = stack.branch_costs[depth, branch]  # the duals that `bound_by_pairs` left
            if frame.bit_price > 0:
                answer_count = answer_weights(rows, members, weights, stack.scratch)
                pair_bound += frame.bit_price * entropy(stack.scratch[:answer_count])
            cost = max(cost, pair_bound)
        stack.branch_costs[depth, branch] = cost
        stack.solved[depth, branch] = is_solved
        bound += cost
    option.bound = max(option.bound, bound)
    option.stage = REFINED

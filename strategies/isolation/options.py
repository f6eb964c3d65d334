"""The tests worth trying in a state, and lower bounds on what each leads to."""

import math

import numpy as np

from ...networks.arrays import Ints
from ...networks.kernels import kernel
from ...networks.matrix.floors import (
    answer_weights,
    entropy,
    huffman_floor,
    splits,
    total_of,
)
from ...networks.matrix.rows import UNKNOWN
from .information import most_informative, weigh_outcomes
from .memo import UNSOLVED, Memo, find
from .pair_bound import Ledger, open_purses, pair_bound
from .stack import REFINED, ROUGH, Model, Stack, load_branch

PAIRS_PAY = 0.8
"""Below a state where the pair bound is less than this share of Huffman's, it is not tried."""


@kernel(_nrt=False)
def _signature(column: Ints, members: Ints) -> int:
    """A number that tests share if they split `members` alike. It is 0 if a cell is unknown."""
    first, signature = column[members[0]], np.int64(1)
    for i in range(len(members)):
        cell = column[members[i]]
        if cell == UNKNOWN:
            return 0
        signature = signature * 3 + (cell != first)
    return signature


@kernel(_nrt=False)
def _determines(column: Ints, other: Ints, members: Ints, implied: Ints, width: int) -> bool:
    """Whether the outcome of one test always gives away that of the other."""
    for outcome in range(width):
        implied[outcome] = -1
    for i in range(len(members)):
        cell, other_cell = column[members[i]], other[members[i]]
        if implied[cell] not in (-1.0, float(other_cell)):
            return False
        implied[cell] = other_cell
    return True


@kernel(_nrt=False)
def inherit_tests(model: Model, stack: Stack, depth: int, made: int, weed: bool) -> None:
    """Keep those of the parent's tests that still split the suspects, apart from the one `made`.

    With `weed`, a test also goes if one that is no dearer tells all that it does.
    """
    frame, columns, kept = stack.frames[depth], model.rows.columns, stack.tests[depth]
    members = stack.members[depth, : frame.suspects]
    count, frame.width = 0, 2
    for i in range(stack.frames[depth - 1].tests):
        test = stack.tests[depth - 1, i]
        if test == made or not splits(columns[test], members):
            continue
        signature = _signature(columns[test], members) if weed else 0
        twin = 0 if signature else count
        while twin < count and not (
            stack.signatures[twin] == signature
            and _determines(
                columns[kept[twin]],
                columns[test],
                members,
                stack.scratch,
                model.rows.widths[kept[twin]],
            )
        ):
            twin += 1
        if twin == count:
            kept[count], stack.signatures[count] = test, signature
            frame.width = max(frame.width, model.rows.widths[test])
            count += 1
    frame.tests = count


@kernel(_nrt=False)
def _add_option(model: Model, stack: Stack, depth: int, test: int) -> None:
    frame = stack.frames[depth]
    option = stack.options[depth, frame.options]
    option.test, option.bound, option.stage = test, frame.weight * model.costs[test], ROUGH
    for outcome in range(model.rows.widths[test]):
        stack.branch_costs[depth, model.first_branch[test] + outcome] = 0.0
    frame.options += 1


@kernel(_nrt=False)
def list_options(model: Model, stack: Stack, depth: int, every_test: bool) -> None:
    """Every test of the frame becomes an option, or else only the choice of `splitting`."""
    frame = stack.frames[depth]
    members, weights = (
        stack.members[depth, : frame.suspects],
        stack.weights[depth, : frame.suspects],
    )
    tests = stack.tests[depth, : frame.tests]
    frame.weight, frame.options = total_of(weights), 0
    if every_test:
        for i in range(len(tests)):
            _add_option(model, stack, depth, tests[i])
    elif len(tests):
        best = most_informative(
            model.rows, members, weights, tests, model.costs, stack.scores, stack.scratch
        )
        _add_option(model, stack, depth, best)


@kernel(_nrt=False)
def bound_options(model: Model, stack: Stack, ledger: Ledger, depth: int) -> float:
    """Give a rough bound to the option of every test. Returns a bound for the state."""
    frame, rows, costs = stack.frames[depth], model.rows, model.costs
    members, weights = (
        stack.members[depth, : frame.suspects],
        stack.weights[depth, : frame.suspects],
    )
    tests, branch_costs = stack.tests[depth, : frame.tests], stack.branch_costs[depth]
    bits = entropy(stack.scratch[: answer_weights(rows, members, weights, stack.scratch)])
    use_pairs = frame.use_pairs and len(members) <= len(ledger.purses) and frame.weight > 0

    for i in range(len(tests)):
        test, masses = tests[i], stack.scratch[: rows.widths[tests[i]]]
        weigh_outcomes(rows.columns[test], members, weights, masses)
        # The bits that the test leaves open must come from other tests, none twice on a path.
        length, rest = (bits - entropy(masses)) / math.log2(frame.width), 0.0
        for other in range(len(tests)):
            if length <= 0:
                break
            if other != i:
                rest += min(length, frame.weight) * costs[tests[other]]
                length -= frame.weight
        stack.scores[i] = rest
        if use_pairs:
            first = model.first_branch[test]
            open_purses(ledger, rows, members, weights, i, test, costs[test], first, masses)

    floor = 0.0
    if use_pairs:
        floor = pair_bound(ledger, rows, members, len(tests), branch_costs)
        huffman = huffman_floor(rows, members, weights, tests, costs, frame.width, stack.scratch)
        frame.use_pairs = floor >= PAIRS_PAY * huffman
    for i in range(len(tests)):
        first = model.first_branch[tests[i]]
        tolls = total_of(branch_costs[first : first + rows.widths[tests[i]]])
        stack.options[depth, i].bound += max(stack.scores[i], tolls)
    return floor


@kernel(_nrt=False)
def refine(model: Model, stack: Stack, memo: Memo, depth: int, choice: int, bounded: bool) -> None:
    """Bound each branch of an option by what the memo knows, or else by Huffman's length."""
    frame, option, rows = stack.frames[depth], stack.options[depth, choice], model.rows
    tests = stack.tests[depth, : frame.tests]
    bound = frame.weight * model.costs[option.test]
    for outcome in range(rows.widths[option.test]):
        count = load_branch(model, stack, depth, option.test, outcome)
        members, weights = stack.members[depth + 1, :count], stack.weights[depth + 1, :count]
        cost, solved = 0.0, count == 0 or rows.answers[members[0]] == rows.answers[members[-1]]
        if not solved:
            # Two suspects take the cheapest test that parts them, which is what the floor says.
            solved = count == 2 and model.unknown_bits.size == 0
            entry = 0 if solved else find(memo, stack.keys[depth + 1])
            if entry:
                cost, solved = memo.entries[entry].cost, memo.entries[entry].test != UNSOLVED
            elif solved or bounded:
                cost = huffman_floor(
                    rows, members, weights, tests, model.costs, frame.width, stack.scratch
                )
        branch = model.first_branch[option.test] + outcome
        if not solved:
            cost = max(cost, stack.branch_costs[depth, branch])
        stack.branch_costs[depth, branch], stack.solved[depth, branch] = cost, solved
        bound += cost
    option.bound, option.stage = max(option.bound, bound), REFINED

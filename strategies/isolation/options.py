"""The tests worth trying in a state, found by dominance.

A test is dropped if it no longer splits the suspects. It is also dropped if a test that costs no
more tells all that it does, as a plan could make that test in its place.
"""

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.matrix.floors import splits, total_of
from ...networks.matrix.rows import UNKNOWN
from .information import most_informative
from .stack import ROUGH, SPLIT_HASHES, MatrixArrays, SearchStack

NO_HASH = 0


@kernel(allocates=False)
def _split_hash(column: Ints, members: Ints) -> int:
    """A hash of which `members` differ from the first in this column, or NO_HASH.

    Tests that split the members alike get the same hash, however their outcomes are numbered. A
    column with an unknown cell gets NO_HASH, as no other test can foretell its outcome.
    """
    first_cell = column[members[0]]
    pattern = np.int64(0)
    has_unknown = False
    for i in range(len(members)):
        pattern = pattern * 3 + (column[members[i]] != first_cell)
        has_unknown |= column[members[i]] == UNKNOWN
    return NO_HASH if has_unknown else 1 + int(pattern % (SPLIT_HASHES - 1))


@kernel(allocates=False)
def _determines(column: Ints, other: Ints, members: Ints, implied: Floats) -> bool:
    """Whether, among `members`, the cell in `column` always tells the cell in `other`.

    `implied` is working space for the outcome of the other test that goes with each outcome.
    """
    for i in range(len(members)):
        implied[column[members[i]]] = other[members[i]]
    always = True
    for i in range(len(members)):
        always &= implied[column[members[i]]] == other[members[i]]
    return always


@kernel(allocates=False)
def inherit_tests(
    matrix: MatrixArrays, stack: SearchStack, depth: int, just_made: int, drop_dominated: bool
) -> None:
    """Give frame `depth` those of its parent's tests that still split its suspects.

    The test `just_made` is left out. With `drop_dominated`, so is a test whose outcome follows from
    that of an earlier, and so no dearer, test with the same hash. Sets the frame's `width` too.
    """
    frame = stack.frames[depth]
    columns = matrix.rows.columns
    members = stack.members[depth, : frame.suspect_count]
    kept = stack.tests[depth]
    count = 0
    frame.width = 2
    for i in range(stack.frames[depth - 1].test_count):
        test = stack.tests[depth - 1, i]
        if test == just_made or not splits(columns[test], members):
            continue
        split_hash = _split_hash(columns[test], members) if drop_dominated else NO_HASH
        if split_hash != NO_HASH:
            # The place may be left over from another state, so it is checked.
            place = stack.place_by_hash[split_hash]
            is_alike = place < count and stack.split_hashes[place] == split_hash
            if is_alike and _determines(
                columns[kept[place]], columns[test], members, stack.scratch
            ):
                continue
            stack.place_by_hash[split_hash] = count
        kept[count] = test
        stack.split_hashes[count] = split_hash
        frame.width = max(frame.width, matrix.rows.widths[test])
        count += 1
    frame.test_count = count


@kernel(allocates=False, forceinline=True)
def _add_option(matrix: MatrixArrays, stack: SearchStack, depth: int, test: int) -> None:
    """Make `test` an option of the frame. Its first bound is its own weighted cost."""
    frame = stack.frames[depth]
    option = stack.options[depth, frame.option_count]
    option.test = test
    option.bound = frame.weight * matrix.costs[test]
    option.stage = ROUGH
    for outcome in range(matrix.rows.widths[test]):
        stack.branch_costs[depth, matrix.first_branch[test] + outcome] = 0.0
    frame.option_count += 1


@kernel(allocates=False)
def list_options(matrix: MatrixArrays, stack: SearchStack, depth: int, every_test: bool) -> None:
    """Make an option of every test of the frame, in order, or only of the choice of `splitting`."""
    frame = stack.frames[depth]
    members = stack.members[depth, : frame.suspect_count]
    weights = stack.weights[depth, : frame.suspect_count]
    tests = stack.tests[depth, : frame.test_count]
    frame.weight = total_of(weights)
    frame.option_count = 0
    frame.bit_price = 0.0
    if every_test:
        for i in range(len(tests)):
            _add_option(matrix, stack, depth, tests[i])
    elif len(tests):
        best = most_informative(
            matrix.rows, members, weights, tests, matrix.costs, stack.scores, stack.scratch
        )
        _add_option(matrix, stack, depth, best)

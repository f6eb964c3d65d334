"""Move generation with dominance pruning: the tests worth trying in one state of a D-matrix.

`branch_and_bound.py` calls `inherit_tests` and then `list_options` when it enters a state.

- A *suspect* is a row of the matrix that is still possible. `members` holds the suspects' row
  numbers and `weights` their chances, which add up to the state's `weight`. Every cost is
  *weighted*: it is multiplied by that chance, so that the costs of a test's outcomes simply add up.
- A test's `column` holds its *cell* for each row: the number of the outcome that the row gives, or
  `UNKNOWN` if the row may give any. A test's *width* is its number of outcomes. A test *splits* the
  suspects if their cells are not all the same.
- A *frame* is one state on the search's path (`stack.py`). It is `stack.frames[depth]`, with row
  `depth` of the stack's other arrays. Its tests are listed cheapest first.
- An *option* is a test that the search may make in the state, with a lower bound on the weighted
  cost of any plan that starts with it. It has a *branch* for each outcome.

A test that does not split the suspects can rule none of them out, so it is dropped. Test B is also
dropped if it is *dominated*: a test A costs no more, and among the suspects A's outcome determines
B's. Any plan can then make A in place of B and deduce B's outcome, so nothing is lost. Both facts
stay true as suspects are ruled out, so a frame need look only at the tests that its parent kept.
"""

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.matrix.floors import splits, total_of
from ...networks.matrix.rows import UNKNOWN
from .information import most_informative
from .stack import ROUGH, SPLIT_HASHES, MatrixArrays, SearchStack

NO_HASH = 0
"""In place of a hash, for a test that is not compared with others."""


@kernel(allocates=False)
def _split_hash(column: Ints, members: Ints) -> int:
    """A hash, from 1 to SPLIT_HASHES − 1, of which `members` differ from the first in this column.

    Tests that split the members alike get the same hash, however their outcomes are numbered. A
    column with an unknown cell among the members gets NO_HASH. The outcome is then a matter of
    chance, so the test takes no part in dominance.
    """
    first_cell = column[members[0]]
    pattern = np.int64(0)
    has_unknown = False
    for i in range(len(members)):
        # A polynomial hash, whose digit is 1 where the cell differs and 0 elsewhere. The base is
        # odd, so that overflow does not shift the first digits out.
        differs = column[members[i]] != first_cell
        pattern = pattern * 3 + differs
        has_unknown |= column[members[i]] == UNKNOWN
    return NO_HASH if has_unknown else 1 + int(pattern % (SPLIT_HASHES - 1))


@kernel(allocates=False)
def _determines(column: Ints, other: Ints, members: Ints, implied: Floats) -> bool:
    """Whether any two `members` with equal cells in `column` have equal cells in `other` too.

    `implied` is working space, indexed by outcome. The first loop notes, for each outcome in
    `column`, the cell in `other` of one member with that outcome. The second checks that all
    members agree.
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
    """Give frame `depth` those of its parent's tests that still split its suspects, in order.

    `just_made` is the test that led here, or -1 in the first state. It is left out by name, because
    unknown cells can make it seem to split the suspects still. The frame's `test_count` is set, and
    so is its `width`, which is the largest width of a test that is kept.

    With `drop_dominated`, each test is compared with the latest kept test of the same hash, which
    comes earlier and so is no dearer. One comparison keeps the work linear in the number of tests.
    It may miss a dominated test, which costs only time. It never drops a needed one, as
    `_determines` has to agree.
    """
    frame = stack.frames[depth]
    columns = matrix.rows.columns
    members = stack.members[depth, : frame.suspect_count]
    kept = stack.tests[depth]
    count = 0
    frame.width = 2  # no test has fewer outcomes
    for i in range(stack.frames[depth - 1].test_count):
        test = stack.tests[depth - 1, i]
        if test == just_made or not splits(columns[test], members):
            continue
        split_hash = _split_hash(columns[test], members) if drop_dominated else NO_HASH
        if split_hash != NO_HASH:
            # `place` is an index into `kept`, and `split_hashes` has the hash of each kept test.
            # `place_by_hash` is never cleared, so a place may be stale and has to be checked.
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
    """Make `test` the frame's next option, with the weighted cost of the test alone as its bound.

    Each of its branches starts with a lower bound of 0. The stage ROUGH says that the branches have
    not been looked at one by one, which `bounds.py` does later.
    """
    frame = stack.frames[depth]
    option = stack.options[depth, frame.option_count]
    option.test = test
    option.bound = frame.weight * matrix.costs[test]
    option.stage = ROUGH
    for outcome in range(matrix.rows.widths[test]):
        branch = matrix.first_branch[test] + outcome
        stack.branch_costs[depth, branch] = 0.0
    frame.option_count += 1


@kernel(allocates=False)
def list_options(matrix: MatrixArrays, stack: SearchStack, depth: int, every_test: bool) -> None:
    """List the options of frame `depth`, whose tests `inherit_tests` has set, and set its `weight`.

    With `every_test`, option i is the frame's test i. Otherwise the only option is the choice of
    the rule `splitting`, the test of most information per unit cost. A frame with no tests gets no
    options.
    """
    frame = stack.frames[depth]
    members = stack.members[depth, : frame.suspect_count]
    weights = stack.weights[depth, : frame.suspect_count]
    tests = stack.tests[depth, : frame.test_count]
    frame.weight = total_of(weights)
    frame.option_count = 0
    frame.bit_price = 0.0  # a figure of the lower bounds, which `bounds.py` sets if it uses it
    if every_test:
        for i in range(len(tests)):
            _add_option(matrix, stack, depth, tests[i])
    elif len(tests):
        best = most_informative(
            matrix.rows, members, weights, tests, matrix.costs, stack.scores, stack.scratch
        )
        _add_option(matrix, stack, depth, best)

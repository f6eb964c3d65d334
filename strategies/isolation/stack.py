"""The explicit stack of the depth-first search, and the step from a state to one of its branches.

`branch_and_bound.py` searches a D-matrix on this stack. It is made of arrays, so that a kernel can
leave the search at any step and resume it later.

- A *suspect* is a row of the matrix that is still possible, and its *weight* is its chance together
  with the outcomes so far. A *weighted* cost is an expected cost times the total weight of its
  state.
- A row's *cell* for a test is the outcome that it gives, or `UNKNOWN` if it may give any. Those
  outcomes are equally likely (`EVEN`), unless the row has a chance of *detection*, which is that of
  outcome 1. A test *splits* the suspects if their cells differ. Its *width* is its number of
  outcomes.
- An *option* is a test that the search may make in a state. It has a *branch* for each outcome.
- A *frame* is one state on the path being searched. Frame 1 is the state that the search starts
  from. Frame 0 holds only the tests that frame 1 inherits, as every other frame inherits its
  parent's.
- The *pair bound* is a lower bound that may put a price on each bit of information
  (`pair_bound.py`).

A state's *key* is a bit set in 64-bit words, the lowest first. With R rows and T tests:

    bit r          row r is a suspect
    bit R + t      test t was made, and its cell is unknown for some suspect
    bit R + T + t  test t had outcome 1, and some suspect has a chance of detection for it

Other tests that were made need no bit, as they neither split the suspects nor changed their odds.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints, Records, record_type
from ...networks.kernels import kernel
from ...networks.matrix import UNKNOWN, DMatrix
from ...networks.matrix.rows import EVEN, Rows

UNSET = -1
"""In place of the number of a test, an option or a branch, where there is none."""

SPLIT_HASHES = 4094
"""How many hash values there are for the ways in which tests split the suspects (options.py)."""

PRICING_UNTRIED, PRICING_HELPS, PRICING_HURTS = range(3)
"""Whether the pair bound is the stronger for putting a price on information (pair_bound.py)."""

ROUGH, REFINED, FINISHED = range(3)
"""The stages of an option. A ROUGH bound comes from figures of the state as a whole, and a REFINED
one from a look at each branch. A FINISHED option is solved or pruned."""

FRAME = record_type(
    suspect_count="i8",
    test_count="i8",  # how many tests still split the suspects
    option_count="i8",
    width="i8",  # the most outcomes of any of those tests
    entry="i8",  # the state's entry in the transposition table
    weight="f8",  # the chance of the state: the sum of its suspects' weights
    ceiling="f8",  # the search is for a plan whose weighted cost is below this
    best_test="i8",  # once a plan is found, its first test; `ceiling` is then its cost
    least_pruned="f8",  # the least lower bound among the options that were pruned
    option="i8",  # the option that is being searched, or UNSET
    branch="i8",  # the branch of that option whose state is in the next frame
    pricing="i8",  # one of the PRICING codes
    bit_price="f8",  # what the pair bound charged for a bit in this state
    use_pairs="?",  # whether the pair bound has been worth its time on the way to this state
)

OPTION = record_type(
    test="i8",
    bound="f8",  # a lower bound on the weighted cost of any plan that starts with the test
    stage="i8",  # ROUGH, REFINED or FINISHED
)


class MatrixArrays(NamedTuple):
    """The problem, as kernels read it."""

    rows: Rows
    costs: Floats
    """The cost of each test."""
    first_branch: Ints
    """Outcome `o` of test `t` has the branch number `first_branch[t] + o`."""
    unknown_bits: Ints
    """For each row, a mask of the key bits that matter while the row is a suspect: those that
    record the tests under which its cell is unknown. It has no columns if all cells are known."""


class SearchStack(NamedTuple):
    """The states on the path being searched. The fields up to `solved` are indexed by depth."""

    frames: Records
    """A FRAME for each state. Its counts say how much of the rows below is in use."""
    keys: Ints
    """The state's key in the transposition table."""
    members: Ints
    """The row number of each suspect, in rising order."""
    weights: Floats
    """The chance of each suspect together with the outcomes that led to the state."""
    tests: Ints
    """The tests that still split the suspects, cheapest first."""
    options: Records
    """An OPTION for each test that the search may make."""
    branch_costs: Floats
    """By branch number, the weighted cost if the branch is `solved`, and else a lower bound."""
    solved: Bools
    """By branch number, whether the branch's cost is exact."""
    scratch: Floats
    """Working space, with room for a number for each row or for each outcome."""
    split_hashes: Ints
    """Working space: the hash of each test that the newest frame has kept."""
    place_by_hash: Ints
    """Working space: for each hash value, the place in `tests` of the latest test that had it."""
    scores: Floats
    """Working space: the score of each test, for `information.most_informative`."""


def key_words(problem: DMatrix) -> int:
    """How many 64-bit words the bit set of a state needs.

    There is a bit for each row. With unknown cells each test has a bit for "was made", and with
    chances of detection a second one for "had outcome 1".
    """
    made_bits = len(problem.names) if problem.has_unknowns else 0
    detected_bits = len(problem.names) if problem.rows.detection.size else 0
    return (len(problem.row_faults) + made_bits + detected_bits + 63) // 64  # rounded up


def arrays_of(problem: DMatrix) -> MatrixArrays:
    rows = problem.rows
    first_branch = np.cumsum(rows.widths) - rows.widths
    return MatrixArrays(rows, problem.costs, first_branch, _unknown_bits(problem))


def _unknown_bits(problem: DMatrix) -> Ints:
    """The masks of `MatrixArrays.unknown_bits`, indexed by row and then by word of the key."""
    rows = problem.rows
    row_count = len(problem.row_faults)
    if not problem.has_unknowns:
        return np.zeros((row_count, 0), np.int64)
    masks = np.zeros((row_count, key_words(problem)), np.int64)
    for test, column in enumerate(rows.columns):
        word, made_bit = divmod(row_count + test, 64)
        masks[column == UNKNOWN, word] |= np.int64(1) << made_bit
        if rows.detection.size:
            word, detected_bit = divmod(row_count + len(rows.columns) + test, 64)
            masks[rows.detection[test] != EVEN, word] |= np.int64(1) << detected_bit
    return masks


def new_stack(problem: DMatrix, memory: float) -> SearchStack:
    """A stack as deep as any path, or as `memory` bytes allow.

    The system gives no memory to pages that are never written, so depth that is not used costs
    nothing.
    """
    rows = len(problem.row_faults)
    tests = len(problem.names)
    branches = int(problem.rows.widths.sum())
    # No path repeats a test, and where all cells are known each test rules out a row.
    longest_path = tests if problem.has_unknowns else min(rows, tests)
    # The bytes of one frame. A row takes 8 in `members` and 8 in `weights`, a test 8 in `tests` and
    # 24 in `options`, and a branch 8 in `branch_costs` and 1 in `solved`. Each row and each test is
    # allowed 1 more for the key.
    frame_bytes = 17 * rows + 33 * tests + 9 * branches
    # The extra frames are frame 0, the state at the end of the path, and room for its branches.
    depth = min(longest_path, int(memory // frame_bytes)) + 3
    return SearchStack(
        frames=np.zeros(depth, FRAME),
        keys=np.zeros((depth, key_words(problem)), np.int64),
        members=np.empty((depth, rows), np.int64),
        weights=np.empty((depth, rows)),
        tests=np.empty((depth, tests), np.int64),
        options=np.empty((depth, tests), OPTION),
        branch_costs=np.empty((depth, branches)),
        solved=np.empty((depth, branches), np.bool_),
        scratch=np.empty(max(rows, UNKNOWN)),  # every outcome's number is below UNKNOWN
        split_hashes=np.empty(tests, np.int64),
        place_by_hash=np.zeros(SPLIT_HASHES, np.int64),
        scores=np.empty(tests),
    )


@kernel(allocates=False, forceinline=True)
def load_branch(
    matrix: MatrixArrays, stack: SearchStack, depth: int, test: int, outcome: int
) -> int:
    """Put into frame `depth + 1` the state that follows frame `depth` if `test` has `outcome`.

    A suspect stays if its cell is that outcome. It also stays if its cell is unknown, with its
    weight multiplied by the chance of the outcome. Returns the number of suspects that stay. The
    key is the bit set that `DMatrix.after` would give.
    """
    column = matrix.rows.columns[test]
    members = stack.members[depth + 1]
    weights = stack.weights[depth + 1]
    count = 0
    for i in range(stack.frames[depth].suspect_count):
        # Every row is written, and the next overwrites it unless it stays. That saves a jump.
        row = stack.members[depth, i]
        members[count] = row
        weights[count] = stack.weights[depth, i]
        if column[row] == UNKNOWN:
            detection = matrix.rows.detection[test, row] if matrix.rows.detection.size else EVEN
            if detection == EVEN:
                weights[count] /= matrix.rows.widths[test]
            else:
                weights[count] *= detection if outcome else 1 - detection
        stays = (column[row] == outcome) | (column[row] == UNKNOWN)
        count += stays  # True counts as 1
    stack.frames[depth + 1].suspect_count = count

    key = stack.keys[depth + 1]
    for word in range(len(key)):
        key[word] = 0
    # Of the bits that record tests, the parent's and this test's, keep those that still matter.
    # Bit b of a key is bit `b & 63` of word `b >> 6`.
    for word in range(matrix.unknown_bits.shape[1]):
        for i in range(count):
            key[word] |= matrix.unknown_bits[members[i], word]
        made_bit = column.size + test
        # Any outcome but 1 has no bit of its own, so it just sets `made_bit` twice.
        detected_bit = made_bit + len(matrix.costs) if outcome == 1 else made_bit
        # Each comparison gives 1 if the bit lies in this word, and 0 if not.
        new_bits = np.int64(made_bit >> 6 == word) << (made_bit & 63)
        new_bits |= np.int64(detected_bit >> 6 == word) << (detected_bit & 63)
        key[word] &= stack.keys[depth, word] | new_bits
    for i in range(count):
        key[members[i] >> 6] |= 1 << (members[i] & 63)
    return count

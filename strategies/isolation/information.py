"""Information gain: what a test tells about the answer, and which test tells most for its cost.

The rule in `splitting.py` and the search's kernels call this, on a D-matrix held as `Rows`.

- A *suspect* is a row that is still possible. `members` holds the suspects' row numbers in rising
  order, and `weights` their chances.
- A row's *answer* is the set of units that it blames. Rows with one answer are neighbours.
- A row's *cell* for a test is the outcome that it gives, or `UNKNOWN` if it may give any. An
  unknown cell may have a chance of *detection*, which is that of outcome 1.
- A test *splits* the suspects if their cells differ. Its *width* is its number of outcomes.

The gain of a test is the mutual information of its outcome and the answer:

    gain = H(outcome) − H(outcome | answer)

The second term is noise. It comes from unknown cells, and from rows of one answer that differ.
Entropies are in bits, and are multiplied by the total weight of the suspects.
"""

import math

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.matrix.floors import entropy, splits
from ...networks.matrix.rows import UNKNOWN, Rows
from ..ties import TOLERANCE

USELESS = -1.0
"""The score of a test that can rule out no suspect."""

GAIN_ROUNDING = 1e-13
"""A gain below this share of the outcome's entropy is rounding error, and counts as 0."""


@kernel(allocates=False, forceinline=True)
def weigh_outcomes(rows: Rows, test: int, members: Ints, weights: Floats, masses: Floats) -> float:
    """Fill `masses`, which has a place for each outcome of `test`, with the outcomes' weights.

    A suspect whose cell is unknown is divided by its chance of detection, where the matrix has
    such chances and the test has two outcomes, and otherwise evenly. Returns the weight that was
    divided evenly.
    """
    for outcome in range(len(masses)):
        masses[outcome] = 0.0
    column = rows.columns[test]
    has_detection = rows.detection.size > 0 and len(masses) == 2
    unknown_weight = 0.0
    for i in range(len(members)):
        cell = column[members[i]]
        if cell != UNKNOWN:
            masses[cell] += weights[i]
        elif has_detection:
            masses[0] += weights[i] * (1 - rows.detection[test, members[i]])
            masses[1] += weights[i] * rows.detection[test, members[i]]
        else:
            unknown_weight += weights[i]
    for outcome in range(len(masses)):
        masses[outcome] += unknown_weight / len(masses)
    return unknown_weight


@kernel(allocates=False)
def _entropy_given_answer(
    rows: Rows, test: int, members: Ints, weights: Floats, masses: Floats
) -> float:
    """H(outcome | answer): the sum of the outcome's entropy within each answer.

    The members of one answer are neighbours. `masses` is working space, one number an outcome.
    """
    answers = rows.answers
    total = 0.0
    first = 0
    for end in range(1, len(members) + 1):
        if end == len(members) or answers[members[end]] != answers[members[first]]:
            weigh_outcomes(rows, test, members[first:end], weights[first:end], masses)
            total += entropy(masses)
            first = end
    return total


@kernel(allocates=False)
def most_informative(
    rows: Rows,
    members: Ints,
    weights: Floats,
    tests: Ints,
    costs: Floats,
    scores: Floats,
    scratch: Floats,
) -> int:
    """Fill `scores` with the gain per unit cost of each of `tests`, and return the best test.

    Ties go to the test of lowest number, and the result is -1 if no test splits the `members`.
    Where no single test has a gain, as when only faults of prior 0 are left to rule out, the
    cheapest scores best. `costs` is indexed by test, and `scratch` has room for any test's
    outcomes.
    """
    has_shared_answers = False
    for i in range(1, len(members)):
        has_shared_answers |= rows.answers[members[i]] == rows.answers[members[i - 1]]

    best_score = USELESS
    for i in range(len(tests)):
        test = tests[i]
        scores[i] = USELESS
        if splits(rows.columns[test], members):
            masses = scratch[: rows.widths[test]]
            unknown_weight = weigh_outcomes(rows, test, members, weights, masses)
            bits = entropy(masses)
            if has_shared_answers or rows.detection.size:
                noise = _entropy_given_answer(rows, test, members, weights, masses)
            else:  # each answer is one row, whose outcome is certain or else uniform
                noise = unknown_weight * math.log2(len(masses))
            gain = bits - noise if bits - noise > bits * GAIN_ROUNDING else 0.0
            scores[i] = gain / costs[test] if costs[test] > 0 else math.inf
            best_score = max(best_score, scores[i])
    if best_score == 0:  # no test that splits is free, or it would have scored inf
        for i in range(len(tests)):
            if scores[i] == 0:
                scores[i] = 1 / costs[tests[i]]
                best_score = max(best_score, scores[i])

    chosen = -1
    for i in range(len(tests)):
        ties_with_best = best_score > 0 and scores[i] >= best_score * (1 - TOLERANCE)
        if ties_with_best and (chosen < 0 or tests[i] < chosen):
            chosen = tests[i]
    return chosen

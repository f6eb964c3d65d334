"""A lower bound from pairs: any two faults must both undergo a test that parts them.

Fault f undergoes test t at most once, so it has a purse of weight(f) · cost(t) for that test. Give
each pair a toll, and for every test that parts the pair, pay the toll out of their two purses for
that test. In any plan the pair does meet such a test together, so while no purse is overdrawn the
tolls add up to no more than the plan's cost. This is the dual of a linear relaxation.

Tolls are raised greedily, hardest pair first. Where each test singles out one fault, that comes
close to the optimum, and it stays strong on sparse matrices, where Huffman's bound is weakest.
The tolls of the pairs that a test keeps together bound each of its branches, at no further cost.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.matrix.floors import total_of
from ...networks.matrix.rows import UNKNOWN, Rows

MOST_PAIR_WORK = 4e8
"""Suspects squared, times tests. A larger state goes without this bound."""

MOST_SUSPECTS = 1500


class Ledger(NamedTuple):
    """Working space. The matrices have a row for each suspect and a column for each test."""

    branches: NDArray[np.int32]
    """The branch that the suspect takes. Unknown cells get numbers that match no other."""
    crowds: NDArray[np.float32]
    """The share of the weight that goes the same way."""
    purses: Floats
    appeal: Floats
    """For each test, how much it splits off for its cost."""
    grades: NDArray[np.int32]
    """Its share of all appeal, in whole numbers, which the processor adds several at a time."""
    buckets: NDArray[np.int32]
    """The first pair of each degree of ease, as `first * suspects + second`; 0 ends a list."""
    next_pair: NDArray[np.int32]


def new_ledger(suspects: int, tests: int) -> Ledger:
    suspects = min(suspects, MOST_SUSPECTS, int((MOST_PAIR_WORK / tests) ** 0.5))
    table = suspects, tests
    return Ledger(
        np.empty(table, np.int32),
        np.empty(table, np.float32),
        np.empty(table),
        np.empty(tests),
        np.empty(tests, np.int32),
        np.empty(suspects * 8, np.int32),
        np.empty(suspects**2, np.int32),
    )


@kernel(_nrt=False)
def open_purses(
    ledger: Ledger,
    rows: Rows,
    members: Ints,
    weights: Floats,
    column: int,
    test: int,
    cost: float,
    first_branch: int,
    masses: Floats,
) -> None:
    """Fill one column of the ledger. `masses` are the weights of the test's outcomes."""
    total, largest = total_of(masses), 0.0
    for outcome in range(len(masses)):
        largest = max(largest, masses[outcome])
    ledger.appeal[column] = (1.001 - largest / total) / max(cost, 1e-200) if cost > 0 else 0.0
    for i in range(len(members)):
        cell = rows.columns[test, members[i]]
        known = cell != UNKNOWN
        ledger.branches[i, column] = first_branch + np.int64(cell) if known else -1 - i
        ledger.crowds[i, column] = masses[cell] / total if known else 0.0
        ledger.purses[i, column] = weights[i] * cost


@kernel(_nrt=False)
def _rank_pairs(ledger: Ledger, rows: Rows, members: Ints, tests: int, buckets: Ints) -> None:
    """Sort the pairs that must be parted into buckets, by the appeal of the tests that do it."""
    count, branches = len(members), ledger.branches
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    total = 1e-300
    for test in range(tests):
        total += ledger.appeal[test]
    for test in range(tests):
        ledger.grades[test] = int(ledger.appeal[test] / total * (1 << 30))
    for f in range(count):
        for g in range(f + 1, count):
            one, other = members[f], members[g]
            counts = rows.distinct[one] and rows.distinct[other]
            if counts and rows.answers[one] != rows.answers[other]:
                ease = 0
                for test in range(tests):
                    ease += ledger.grades[test] * (branches[f, test] != branches[g, test])
                bucket = int((ease / (1 << 30)) ** 0.5 * (len(buckets) - 1))
                ledger.next_pair[f * count + g] = buckets[bucket]
                buckets[bucket] = f * count + g


@kernel(_nrt=False)
def _charge(ledger: Ledger, f: int, g: int, tests: int, branch_tolls: Floats) -> float:
    """Raise the toll of one pair as far as its purses allow."""
    branches, purses = ledger.branches, ledger.purses
    toll = np.inf
    for test in range(tests):
        if branches[f, test] != branches[g, test]:
            toll = min(toll, purses[f, test] + purses[g, test])
            if toll <= 0:
                return 0.0
    for test in range(tests):
        if branches[f, test] == branches[g, test]:
            branch_tolls[branches[f, test]] += toll
        else:
            # The one in the larger crowd pays first: fewer other pairs will need its purse.
            payer, backer = (f, g) if ledger.crowds[f, test] >= ledger.crowds[g, test] else (g, f)
            both = purses[f, test] + purses[g, test] - toll
            purses[backer, test] = min(purses[backer, test], both)
            purses[payer, test] = both - purses[backer, test]
    return toll


@kernel(_nrt=False)
def pair_bound(
    ledger: Ledger, rows: Rows, members: Ints, tests: int, branch_tolls: Floats
) -> float:
    """The bound for `members`, once the purses of the first `tests` columns are open.

    Adds to `branch_tolls` a bound for each branch of each of those tests.
    """
    buckets = ledger.buckets[: 8 * len(members)]
    _rank_pairs(ledger, rows, members, tests, buckets)
    tolls = 0.0
    for bucket in range(len(buckets)):
        pair = buckets[bucket]
        while pair:
            tolls += _charge(ledger, pair // len(members), pair % len(members), tests, branch_tolls)
            pair = ledger.next_pair[pair]
    return tolls

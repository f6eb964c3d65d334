"""Information-theoretic lower bounds on the cost of isolating a fault.

A plan is a prefix code for the answers, whose letters are outcomes. So on average it makes no fewer
tests than Huffman's code has letters, and that code is no shorter than the entropy.

Entropies, lengths and costs are not divided by the total weight, so those of disjoint sets add up.
`members` is always some rows in ascending order, and `rows.py` explains rows and answers.
"""

import math

from ..arrays import Floats, Ints
from ..kernels import kernel
from .rows import Rows


@kernel(allocates=False)
def answer_weights(rows: Rows, members: Ints, weights: Floats, found: Floats) -> int:
    """Fill `found` with the weight of each answer among `members`, and return how many there are.

    `weights` has one entry for each member. Only the rows marked `distinct` count.
    """
    count, answer = 0, -1
    for i in range(len(members)):
        row = members[i]
        if rows.distinct[row]:
            if rows.answers[row] != answer:
                answer = rows.answers[row]
                found[count] = 0.0
                count += 1
            found[count - 1] += weights[i]
    return count


@kernel(allocates=False)
def total_of(weights: Floats) -> float:
    """The sum of `weights`."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    return total


@kernel(allocates=False)
def largest_of(weights: Floats) -> float:
    """The largest of `weights`, or 0 if there are none."""
    largest = 0.0
    for i in range(len(weights)):
        largest = max(largest, weights[i])
    return largest


@kernel(allocates=False)
def entropy(weights: Floats) -> float:
    """The entropy in bits, times the total weight: -Σ w × log2(w / total)."""
    total, bits = total_of(weights), 0.0
    for i in range(len(weights)):
        if weights[i] > 0:
            bits -= weights[i] * math.log2(weights[i] / total)
    return bits


@kernel(allocates=False)
def huffman_length(weights: Floats, width: int) -> float:
    """Σ weight × depth in Huffman's tree with `width` branches a node. Overwrites `weights`.

    This is the two-queue method: leaves are sorted, merged nodes are made in ascending order, and
    so the lightest node is always at the front of one of the two queues.
    """
    count = len(weights)
    for i in range(1, count):  # an insertion sort, as rows come nearly in order
        weight, place = weights[i], i
        while place > 0 and weights[place - 1] > weight:
            weights[place] = weights[place - 1]
            place -= 1
        weights[place] = weight

    # Merged nodes queue up in weights[head:tail], over the leaves that are already taken.
    length = 0.0
    leaf = head = tail = 0
    # The first merge takes just so many nodes that every later one is full.
    branches = 2 + (count - 2) % (width - 1)
    while count - leaf + tail - head > 1:
        merged = 0.0
        for _ in range(branches):
            if leaf < count and (head == tail or weights[leaf] <= weights[head]):
                merged += weights[leaf]
                leaf += 1
            else:
                merged += weights[head]
                head += 1
        weights[tail] = merged
        tail += 1
        length += merged
        branches = width
    return length


@kernel(allocates=False)
def splits(column: Ints, members: Ints) -> bool:
    """Whether the cells differ among `members`, so that the test can rule one of them out."""
    first, i = column[members[0]], 1
    while i < len(members) and column[members[i]] == first:
        i += 1
    return i < len(members)


@kernel(allocates=False, forceinline=True)
def _cheapest_price(
    length: float, total: float, rows: Rows, members: Ints, tests: Ints, costs: Floats
) -> float:
    """The least that paths of that weighted `length` can cost, as none makes a test twice.

    `total` is the weight of all the paths, so one test can make up at most `total` of the length.
    The length is filled from `tests`, which come cheapest first, using those that split `members`.
    """
    cost = 0.0
    for i in range(len(tests)):
        if length <= 0:
            break
        if splits(rows.columns[tests[i]], members):
            cost += min(length, total) * float(costs[tests[i]])
            length -= total
    return cost


@kernel(allocates=False, forceinline=True)
def huffman_floor(
    rows: Rows,
    members: Ints,
    weights: Floats,
    tests: Ints,
    costs: Floats,
    width: int,
    scratch: Floats,
) -> float:
    """Huffman's length for `members`, at the price of the cheapest `tests` that split them.

    `width` is the most outcomes that a test has. `scratch` needs room for each member.
    """
    leaves = scratch[: answer_weights(rows, members, weights, scratch)]
    total = total_of(leaves)
    return _cheapest_price(huffman_length(leaves, width), total, rows, members, tests, costs)

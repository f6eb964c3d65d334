"""Lower bounds from counting: no plan is shorter than the entropy, nor than Huffman's code.

Entropies, lengths and costs are not divided by the total weight, so those of disjoint sets add up.
"""

import math

from ..arrays import Floats, Ints
from ..kernels import kernel
from .rows import Rows


@kernel(_nrt=False)
def answer_weights(rows: Rows, members: Ints, weights: Floats, found: Floats) -> int:
    """Fill `found` with the weight of each answer that bounds count. Returns how many there are."""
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


@kernel(_nrt=False)
def total_of(weights: Floats) -> float:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    return total


@kernel(_nrt=False)
def largest_of(weights: Floats) -> float:
    largest = 0.0
    for i in range(len(weights)):
        largest = max(largest, weights[i])
    return largest


@kernel(_nrt=False)
def entropy(weights: Floats) -> float:
    """Bits, times the total weight."""
    total, bits = total_of(weights), 0.0
    for i in range(len(weights)):
        if weights[i] > 0:
            bits -= weights[i] * math.log2(weights[i] / total)
    return bits


@kernel(_nrt=False)
def huffman_length(weights: Floats, width: int) -> float:
    """The weighted depth of the best tree with `width` branches a node. Overwrites `weights`."""
    count = len(weights)
    for i in range(1, count):  # an insertion sort, as rows come nearly in order
        weight, place = weights[i], i
        while place > 0 and weights[place - 1] > weight:
            weights[place] = weights[place - 1]
            place -= 1
        weights[place] = weight

    # Merged nodes queue up in weights[head:tail], over the leaves that are already taken.
    length, leaf, head, tail = 0.0, 0, 0, 0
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


@kernel(_nrt=False)
def splits(column: Ints, members: Ints) -> bool:
    """Whether the cells differ among `members`, so that the test can rule one of them out."""
    first, i = column[members[0]], 1
    while i < len(members) and column[members[i]] == first:
        i += 1
    return i < len(members)


@kernel(_nrt=False, forceinline=True)
def price(
    length: float, total: float, rows: Rows, members: Ints, tests: Ints, costs: Floats
) -> float:
    """The least that paths of that weighted `length` can cost, as none makes a test twice.

    `tests` come cheapest first, and `total` is the weight of all the paths.
    """
    cost = 0.0
    for i in range(len(tests)):
        if length <= 0:
            break
        if splits(rows.columns[tests[i]], members):
            cost += min(length, total) * float(costs[tests[i]])
            length -= total
    return cost


@kernel(_nrt=False, forceinline=True)
def huffman_floor(
    rows: Rows,
    members: Ints,
    weights: Floats,
    tests: Ints,
    costs: Floats,
    width: int,
    scratch: Floats,
) -> float:
    """Huffman's length for `members`, at the price of the cheapest `tests` that split them."""
    leaves = scratch[: answer_weights(rows, members, weights, scratch)]
    total = total_of(leaves)
    return price(huffman_length(leaves, width), total, rows, members, tests, costs)

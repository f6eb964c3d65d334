"""What Garey and Graham prove about `splitting`, for equally likely objects and tests of cost 1.

These are the formulas of their 1974 paper, which has the proofs. The reports on the paper's
theorems print them. An *object* is a fault to be identified by yes-or-no tests, and `splitting` is
the greedy rule that makes the test that divides the remaining objects most evenly.

K₀ is the least mean number of tests. K* and K′ are those of splitting under its best and its worst
tie-breaks. P(m, n) is the paper's family of problems on which splitting does badly. Its objects are
the 2ⁿ strings of n bits. It has tests of two types, A and B, which `garey_graham` in
scenarios/matrix_generators.py builds.
"""

from fractions import Fraction
from math import floor, log2

from ...networks.errors import InputError


def k_a(m: int, n: int) -> Fraction:
    """The cost of splitting on P(m, n): it learns the bits in blocks of m, by tests of type A.

    Once the blocks before it are known, such a test asks whether one block has one value. So a
    block's 2ᵐ values are tried in turn. The last block has the bits that are left over.
    """
    _require(0 < m < n, "P(m, n) needs 0 < m < n")
    blocks, rest = divmod(n, m)
    return blocks * _one_by_one(2**m) + _one_by_one(2**rest)


def k_b(m: int, n: int) -> Fraction:
    """The cost on P(m, n) of tests of type B alone: an upper bound on K₀, and not always K₀.

    Such a test asks how the string ends, and names more than m bits. So the 2ᵐ⁺¹ values of the last
    m + 1 bits are tried in turn, and each other bit then takes one test.
    """
    _require(0 < m < n, "P(m, n) needs 0 < m < n")
    return _one_by_one(2 ** (m + 1)) + n - m - 1


def _one_by_one(count: int) -> Fraction:
    """The mean number of tests that find one of `count` values by asking about each in turn.

    The i-th value takes i tests, except that the last is known without its own. The total is
    count·(count + 1)/2 − 1, which is (count − 1)·(count + 2)/2.
    """
    return Fraction((count - 1) * (count + 2), 2 * count)


def theorem_1_bound(objects: int) -> float:
    """Some problem with at most that many objects has K*/K₀ above this."""
    _require(objects > 2, "Theorem 1 needs more than 2 objects")
    return floor(log2(objects) / log2(log2(objects))) / 10


def theorem_1_witness(objects: int) -> tuple[int, int]:
    """The m and n of the P(m, n) that proves Theorem 1 for that many objects.

    They are n = ⌊log₂ objects⌋ and m = ⌊log₂ n⌋ − 1.
    """
    _require(objects > 32, "Theorem 1 needs a witness only for more than 32 objects")
    n = objects.bit_length() - 1
    return n.bit_length() - 2, n


def theorem_2_bound(objects: int, c: float) -> float:
    """K′/K₀ is at most this, if the optimal plan never makes more than c·log₂(objects) tests."""
    _require(objects >= 2 and c >= 1, "Theorem 2 needs 2 objects or more, and c of 1 or more")
    return 2 * c * log2(objects) / (1 + log2(c) + log2(log2(objects))) + 2 * c


def lemma_bound(objects: int, p: float) -> float:
    """K′ is at most this, if some test splits a share of p to 1 − p off every set of objects."""
    _require(objects >= 1 and 0 < p <= 0.5, "the Lemma needs an object, and 0 < p ≤ 1/2")
    return log2(objects) / (p * log2(1 / p)) + (1 - p) / p


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)

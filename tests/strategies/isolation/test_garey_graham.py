"""The paper: splitting, Huffman, P(m, n) and the theorems."""

import random
from fractions import Fraction
from itertools import combinations, product
from math import log2

import numpy as np
import pytest

from oracles.matrices import splitting_range
from switchdiag.networks import InputError, LimitError, UnfitError
from switchdiag.networks.matrix import UNKNOWN, DMatrix
from switchdiag.scenarios import load
from switchdiag.scenarios.matrix_generators import garey_graham
from switchdiag.strategies import plan
from switchdiag.strategies.isolation import theorems
from switchdiag.strategies.isolation.huffman import is_complete
from switchdiag.strategies.isolation.splitting import splitting
from switchdiag.strategies.isolation.tuning import IsolationTuning


def matrix_of(rows, **figures):
    faults, tests = range(len(rows)), range(len(rows[0]))
    return DMatrix([f"f{i}" for i in faults], [f"t{j}" for j in tests], rows, **figures)


def complete(count, **figures):
    return matrix_of(np.array(list(product((0, 1), repeat=count))).T, **figures)


def cost(matrix, strategy):
    return plan(matrix, strategy).expected_cost


def distinct_rows(seed):
    rng = random.Random(seed)
    density = rng.choice([0.2, 0.5])
    return sorted({tuple(int(rng.random() < density) for _ in range(8)) for _ in range(10)})


@pytest.mark.parametrize(
    ("name", "strategy", "expected"),
    [
        ("four-objects", "splitting", 2),
        ("six-objects", "splitting:best", 8 / 3),
        ("six-objects", "splitting:worst", 17 / 6),
    ],
)
def test_the_papers_examples(name, strategy, expected):
    assert cost(load(name).problem, strategy) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(25))
def test_best_and_worst_tie_breaks_match_brute_force(seed):
    rows = distinct_rows(seed)
    found = [cost(matrix_of(rows), f"splitting:{variant}") for variant in ("best", "worst")]
    assert found == pytest.approx([float(end) for end in splitting_range(rows)])


def test_too_many_ties_are_refused():
    with pytest.raises(LimitError, match="too many ties"):
        splitting(matrix_of(np.eye(30)), "worst", tuning=IsolationTuning(most_tie_work=1e4))


def test_an_unknown_variant_is_refused():
    with pytest.raises(InputError, match="best or worst"):
        plan(complete(2), "splitting:first")


@pytest.mark.parametrize(
    ("rows", "figures", "first"),
    [
        ([[1, 1], [1, 0], [0, 0], [0, 0]], {"costs": [2, 1]}, "t1"),  # 1/2 against 0.81 a unit
        ([[1, 1], [1, 0], [0, 0], [0, 0]], {"costs": [1, 0]}, "t1"),  # free
        ([[0, 1], [1, 0]], {}, "t0"),  # a tie
        ([[0, 0], [0, 1], [1, 2], [1, 3]], {"costs": [1, 1.9]}, "t1"),  # two bits
        ([[UNKNOWN, 1], [UNKNOWN, 0], [1, 0], [0, 0]], {}, "t1"),  # an even split, but half noise
        ([[0, 1], [1, 1], [0, 0], [1, 0]], {"units": list("aabb")}, "t1"),  # bits about the unit
        ([[0, 0], [1, 1]], {"priors": [1, 0], "costs": [3, 2]}, "t1"),  # no bits: the cheapest
    ],
)
def test_splitting_takes_the_most_information_per_unit_cost(rows, figures, first):
    assert plan(matrix_of(rows, **figures), "splitting").first_test == first


@pytest.mark.parametrize("seed", range(10))
def test_on_a_complete_set_huffman_is_optimal_and_splitting_is_within_one(seed):
    matrix = complete(7, priors=np.random.default_rng(seed).lognormal(0, 1.5, 7))
    best = cost(matrix, "exhaustive")
    assert is_complete(matrix) and cost(matrix, "huffman") == pytest.approx(best)
    assert cost(matrix, "splitting:worst") < best + 1


@pytest.mark.parametrize("count", range(2, 8))
def test_on_a_complete_set_with_equal_priors_splitting_is_optimal(count):
    assert cost(complete(count), "splitting") == pytest.approx(cost(complete(count), "huffman"))


def test_huffman_stops_at_the_unit():
    matrix = complete(5, priors=[1, 2, 3, 4, 10], units=list("aabbc"))
    assert cost(matrix, "huffman") == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (load("four-objects").problem, "only 3 of the 2\\^3 − 1"),
        (complete(2, costs=[1, 1, 1, 2]), "costs differ"),
        (matrix_of([[0], [1], [2]]), "t0 has more than two"),
        (matrix_of([[0, 1], [1, UNKNOWN]]), "unknown"),
    ],
)
def test_huffman_says_why_it_does_not_fit(matrix, cause):
    with pytest.raises(UnfitError, match=cause):
        plan(matrix, "huffman")


def test_k_a_and_k_b_have_their_known_values():
    assert (theorems.k_a(2, 3), theorems.k_b(2, 4)) == (Fraction(13, 4), Fraction(43, 8))
    assert (theorems.k_a(4, 12), theorems.k_b(4, 12)) == (25.3125, 23.46875)


def test_k_a_first_exceeds_k_b_at_twelve_bits():
    pairs = [(m, n) for n in range(2, 13) for m in range(1, n)]
    assert min(n for m, n in pairs if theorems.k_a(m, n) > theorems.k_b(m, n)) == 12


@pytest.mark.parametrize(("m", "n"), [(1, 2), (1, 5), (2, 3), (2, 4), (2, 7), (3, 7), (4, 8)])
def test_k_a_is_the_cost_of_splitting_and_k_b_that_of_the_b_tests(m, n):
    matrix = garey_graham(m, n)
    assert cost(matrix, "splitting") == pytest.approx(float(theorems.k_a(m, n)))
    kept = [test for test, name in enumerate(matrix.names) if name.startswith("B")]
    only_b = matrix_of(matrix.cells[:, kept])
    assert cost(only_b, "splitting") == pytest.approx(float(theorems.k_b(m, n)))


@pytest.mark.parametrize("bits", [6, 12, 40, 64, 200, 1000])
def test_theorem_1_holds_on_its_witness(bits):
    m, n = theorems.theorem_1_witness(2**bits + 1)
    assert n == bits and 2 ** (m + 1) <= n < 2 ** (m + 2)
    bound = theorems.theorem_1_bound(2**bits + 1)
    assert theorems.k_a(m, n) / theorems.k_b(m, n) > bound > 0


def test_the_bounds_have_their_worked_values():
    assert theorems.theorem_1_bound(2**16) == 0.4
    assert theorems.theorem_2_bound(2**16, 2) == pytest.approx(64 / 6 + 4)
    assert theorems.lemma_bound(2**16, 0.25) == 35


@pytest.mark.parametrize("seed", range(25))
def test_theorem_2_and_the_lemma_hold(seed):
    rows = distinct_rows(seed)
    matrix, count = matrix_of(rows), len(rows)
    worst, best = cost(matrix, "splitting:worst"), plan(matrix, "optimal")
    longest = np.diff(best.walk(matrix.cells.copy()).starts).max()
    assert worst / best.expected_cost <= theorems.theorem_2_bound(count, longest / log2(count))

    def evenness(subset):
        return max(min(ones, len(subset) - ones) for ones in np.sum(subset, 0)) / len(subset)

    p = min(evenness(some) for size in range(2, count + 1) for some in combinations(rows, size))
    assert worst <= theorems.lemma_bound(count, p)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (theorems.k_a, (3, 3)),
        (theorems.k_b, (0, 3)),
        (theorems.theorem_1_bound, (2,)),
        (theorems.theorem_1_witness, (32,)),
        (theorems.theorem_2_bound, (8, 0.5)),
        (theorems.lemma_bound, (8, 0.6)),
    ],
)
def test_a_theorem_refuses_figures_outside_its_hypothesis(function, arguments):
    with pytest.raises(InputError):
        function(*arguments)

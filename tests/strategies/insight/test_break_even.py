import random
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import inf

import numpy as np
import pytest

from oracles import circuits
from switchdiag.networks import LimitError, parse
from switchdiag.networks.exact import with_figure
from switchdiag.networks.matrix import DMatrix
from switchdiag.scenarios import load, random_network
from switchdiag.scenarios.matrix_generators import random_matrix
from switchdiag.strategies import Budget, plan
from switchdiag.strategies.insight.break_even import break_even


def test_the_failure_theorem_turns_at_two():
    found = break_even(load("failure-theorem").problem, "C_s3")
    pieces = [(piece.low, piece.high, found.first_test(piece)) for piece in found.pieces]
    assert pieces == [(0, 1, "s3"), (1, 2, "s2"), (2, inf, "s1")]
    assert found.present_piece.line.at(Fraction("1.99")) == Fraction("4.995")
    assert found.pieces[2].line.at(Fraction("2.01")) == Fraction("5.0025")


def check_envelope(circuit, p, costs, figure):
    found = break_even(parse(circuits.polish(circuit), p=p, costs=costs), figure)
    letter, name = figure.split("_")
    assert (found.pieces[0].low, found.pieces[-1].high) == (0, inf if letter == "C" else 1)
    assert not found.unproven_below
    assert not found.unproven_above
    for one, other in pairwise(found.pieces):
        assert one.high == other.low
        assert one.line.slope > other.line.slope
        assert len(set(found.change(one, other)[1:])) == 2
    for piece in found.pieces:
        for x in piece.low, min(piece.high, piece.low + 10**6):
            changed = {"C": (p, costs | {name: x}), "p": (p | {name: x}, costs)}
            figures = changed.get(letter, (p | {name: 1 - x}, costs))
            assert piece.line.at(x) == circuits.optimum(circuit, *figures)


@pytest.mark.parametrize("seed", range(60))
def test_every_piece_equals_the_brute_force_optimum_at_both_ends(seed):
    rng = random.Random(seed)
    circuit, p, costs = circuits.random_case(rng, rng.randint(1, 6), extremes=seed % 2)
    check_envelope(circuit, p, costs, f"{rng.choice('CCpq')}_{rng.choice(sorted(p))}")


def test_too_few_searches_claim_only_what_they_proved():
    network = random_network("binary", 7, 3)
    whole = break_even(network, "C_s2")
    for most in range(6):
        part = break_even(network, "C_s2", most_searches=most)
        assert part.searches <= 1 + 2 * most
        assert part.unproven_above == (part.pieces[-1].high != inf)
        assert part.unproven_above or most
        for piece in part.pieces:
            for x in {piece.low, piece.high} - {inf}:
                assert piece.line.at(x) == min(true.line.at(x) for true in whole.pieces)


def test_without_a_proof_nothing_is_claimed():
    with pytest.raises(LimitError, match="no plan was proven optimal"):
        break_even(random_network("binary", 40, 0), "C_s0", Budget(effort=0))


def test_a_prior_moves_the_first_test():
    """Two faults share what `a` leaves, and each test picks out one fault."""
    matrix = DMatrix("abc", "xyz", np.eye(3, dtype=int), [1, 1, 2])
    found = break_even(matrix, "p_a")
    assert [(piece.high, found.first_test(piece)) for piece in found.pieces] == [
        (Fraction(2, 5), "z"),
        (1, "x"),
    ]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("figure", ["C_T1", "p_F1"])
def test_a_matrix_envelope_is_the_optimum_inside_every_piece(seed, figure):
    matrix = random_matrix(7, 6, seed, unknown=0.1 * (seed % 2))
    found = break_even(matrix, figure)
    assert not found.unproven_above
    for piece in found.pieces:
        x = (piece.low + min(piece.high, piece.low + 1000)) / 2
        best = plan(with_figure(matrix, figure, x), "exhaustive").expected_cost
        assert float(piece.line.at(x)) == pytest.approx(best)


def test_an_unproven_search_far_out_leaves_the_near_corner_exact(monkeypatch):
    def proving_little(problem, *arguments):
        found = plan(problem, *arguments)
        return replace(found, proven_optimal=0.5 < problem.costs[2] < 2.5)

    monkeypatch.setattr("switchdiag.strategies.insight.break_even.plan", proving_little)
    found = break_even(load("failure-theorem").problem, "C_s3")
    assert [(piece.low, piece.high) for piece in found.pieces] == [(1, 2), (2, inf)]
    assert (found.unproven_below, found.unproven_above) == (True, False)


@pytest.mark.parametrize("figure", ["C_a", "C_e", "p_e", "q_b"])
def test_a_bridge_has_an_exact_envelope(figure):
    paths = "ab", "cd", "aed", "ceb"
    p = {name: Fraction(number + 3, 10) for number, name in enumerate("abcde")}
    costs = dict(zip("abcde", (3, 1, 4, 2, 5), strict=True))
    check_envelope(("OR", *(("AND", *path) for path in paths)), p, costs, figure)


@pytest.mark.parametrize("seed", range(12))
def test_very_reliable_parts_are_optimal_to_the_tolerance(seed):
    rng = random.Random(seed)
    circuit, p, costs = circuits.random_case(rng, 5)
    q = {name: Fraction(rng.randint(1, 9), 10 ** rng.choice([2, 6, 13])) for name in p}
    found = break_even(parse(circuits.polish(circuit), q=q, costs=costs), "C_s1")
    assert found.pieces[-1].high == inf
    for x in (Fraction(10) ** power for power in range(-9, 30, 3)):
        line = next(piece.line for piece in found.pieces if x <= piece.high)
        least = circuits.optimum(circuit, {s: 1 - q[s] for s in q}, costs | {"s1": x})
        assert least <= line.at(x) <= least * (1 + 3e-9)


def test_a_vast_plan_is_refused_before_any_search(monkeypatch):
    monkeypatch.setattr("switchdiag.strategies.insight.break_even.MAX_FORMULA_STEPS", 100)
    monkeypatch.setattr("switchdiag.strategies.insight.break_even.plan", pytest.fail)
    with pytest.raises(LimitError, match="state an effort"):
        break_even(random_network("binary", 60, 0), "C_s0")

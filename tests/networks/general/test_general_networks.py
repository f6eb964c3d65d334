import pickle
import random
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
import pytest

from oracles import circuits
from oracles.general import is_series_parallel, matters, network_for, random_general_case
from switchdiag.networks import (
    LimitError,
    SeriesParallel,
    build_network,
    merit_factors,
    parse,
    parse_formula,
)
from switchdiag.networks.general import BddNetwork, DiagramTuning, GeneralNetwork, KOutOfN
from switchdiag.networks.network import figures_for

BRIDGE = (
    "OR", ("AND", "a", "d"), ("AND", "b", "e"), ("AND", "a", "c", "e"), ("AND", "b", "c", "d")
)  # fmt: skip


def cases(count, largest=6):
    for seed in range(count):
        rng = random.Random(seed)
        size = rng.randint(2, largest)
        yield rng, *random_general_case(rng, size, negations=seed % 2, extremes=seed % 3 == 0)


def test_a_switch_in_two_places_is_one_switch():
    network = parse("(OR (AND a b) (AND a c))", p=0.5, costs=1)
    assert network.odds.p_closed == 0.375
    assert isinstance(network, SeriesParallel)
    assert str(network) == "(AND a (OR b c))"


def test_two_of_four():
    network = parse("(ATLEAST 2 a b c d)", p=0.9, costs=1)
    assert isinstance(network, KOutOfN)
    assert network.odds.p_closed == pytest.approx(0.9963, rel=1e-14)


@pytest.mark.parametrize("p", [0, 0.1, 0.5, 0.9, 1])
def test_the_bridge_has_its_known_polynomial(p):
    odds = parse(circuits.polish(BRIDGE), p=p, costs=1).odds
    assert odds.p_closed == pytest.approx(2 * p**2 + 2 * p**3 - 5 * p**4 + 2 * p**5)


@pytest.mark.parametrize("expression", ["(OR a b)", "(OR a b a)", "(ATLEAST 1 a b)"])
def test_a_tiny_q_keeps_its_digits(expression):
    assert parse(expression, q=1e-12, costs=1).odds.p_open == pytest.approx(1e-24, 1e-12, 0)


def test_a_factor_that_divides_by_zero_is_undefined():
    merits = merit_factors(parse(circuits.polish(BRIDGE), p=1, costs=1))
    assert np.isnan(merits.f2).all()
    assert (merits.f1 == 0).all()


def test_odds_equal_brute_force():
    for _, circuit, p, costs in cases(100):
        network = network_for(circuit, p, costs)
        closed = circuits.p_closed(circuit, p)
        assert network.odds[:2] == pytest.approx((closed, 1 - closed), abs=1e-14)
        found = dict(zip(network.names, network.odds.birnbaum, strict=True))
        for name in p:
            assert found.get(name, 0) == pytest.approx(
                circuits.birnbaum(circuit, p, name), abs=1e-14
            )
        if isinstance(network, GeneralNetwork):
            exact = np.array([p[name] for name in network.names])
            assert network.closed_under(exact, 1 - exact) == closed


def test_importances_keep_their_digits_beside_far_larger_terms():
    for seed in range(60):
        rng = random.Random(seed)
        circuit, p, _ = random_general_case(rng, 6, negations=False)
        q = {name: Fraction(rng.randint(1, 9), 10 ** rng.choice([1, 12, 24])) for name in p}
        network, p = parse(circuits.polish(circuit), q=q, costs=1), {n: 1 - q[n] for n in q}
        assert network.odds.p_open == pytest.approx(1 - circuits.p_closed(circuit, p), 1e-12, 0)
        expected = [float(circuits.birnbaum(circuit, p, name)) for name in network.names]
        assert network.odds.birnbaum == pytest.approx(expected, rel=1e-9, abs=0)


def test_just_the_series_parallel_functions_become_series_parallel():
    kinds = set()
    for _, circuit, p, costs in cases(200):
        found = isinstance(network_for(circuit, p, costs), SeriesParallel)
        assert found == is_series_parallel(circuit, list(p)), circuit
        kinds.add(found)
    assert kinds == {True, False}


def test_a_series_parallel_network_is_recognised_from_its_paths():
    for seed in range(40):
        circuit, p, costs = circuits.random_case(random.Random(seed), 8)
        paths = [
            ("AND", *(name for name in p if world[name]))
            for world in circuits.worlds(list(p))
            if circuits.is_closed(circuit, world)
        ]
        network = network_for(("OR", *paths), p, costs)
        assert isinstance(network, SeriesParallel)
        assert network.odds.p_closed == pytest.approx(circuits.p_closed(circuit, p))


def test_states_know_what_matters_and_what_is_left():
    for rng, circuit, p, costs in cases(150):
        network = network_for(circuit, p, costs)
        state, known = network.start, {}
        for test in rng.sample(range(len(network.names)), len(network.names)):
            useful = {network.names[test] for test in network.useful_tests(state)}
            assert useful == matters(circuit, list(p), known)
            closed = circuits.p_closed(circuit, p | known)
            assert network.odds_at(state).p_closed == pytest.approx(closed)
            if not useful:
                assert str(network.verdict(state)) == ("closed" if closed else "open")
                break
            rest = network.remainder(state)
            assert set(rest.names) == useful
            for left in rest, build_network(rest.formula, rest.figures):
                assert left.odds.p_closed == pytest.approx(closed)
            known[network.names[test]] = outcome = rng.randrange(2)
            state = network.after(state, test, outcome)


def test_verdicts_are_right_in_every_world():
    for _, circuit, p, costs in cases(100):
        network = pickle.loads(pickle.dumps(network_for(circuit, p, costs)))
        worlds = circuits.worlds(list(p))
        table = np.array([[world[name] for name in network.names] for world in worlds], np.uint8)
        assert network.is_closed(table).tolist() == [circuits.is_closed(circuit, w) for w in worlds]


def test_outcomes_that_leave_the_same_circuit_give_one_state():
    network = parse("(OR (AND x y) (ATLEAST 2 a b c d))", p=0.5, costs=1)
    one = network.guidance.state_given({"a": "closed", "b": "open", "x": "open"})
    assert one == network.guidance.state_given({"y": "open", "b": "closed", "a": "open"})


def test_a_constant_circuit_has_its_verdict_at_the_start():
    network = parse("(OR a (NOT a))", p=0.3, costs=1)
    assert str(network.verdict(network.start)) == "closed"
    assert network.odds[:2] == (1, 0)


@pytest.mark.parametrize(("needed", "count"), [(2, 3), (3, 11), (9, 11), (200, 401), (2999, 3000)])
def test_k_of_n_follows_the_binomial_law(needed, count):
    names = " ".join(f"s{number}" for number in range(count))
    odds = parse(f"(ATLEAST {needed} {names})", p=0.875, costs=1).odds
    below = sum(comb(count, closed) * 7**closed for closed in range(needed))
    assert odds.p_open == pytest.approx(below / 8**count, 1e-10, 0)
    tie = comb(count - 1, needed - 1) * 7 ** (needed - 1) / 8 ** (count - 1)
    assert odds.birnbaum == pytest.approx([tie] * count, 1e-10, 0)


def test_a_long_chain_of_shared_switches_needs_no_recursion():
    count = 4000
    pairs = " ".join(f"(OR s{number} s{number + 1})" for number in range(count - 1))
    network = parse(f"(AND {pairs})", q=0.001, costs=1)
    last_closed, last_open = 0.999, 0.001
    for _ in range(count - 1):
        last_closed, last_open = 0.999 * (last_closed + last_open), 0.001 * last_closed
    assert isinstance(network, BddNetwork)
    assert network.odds.p_closed == pytest.approx(last_closed + last_open)


def tuned(expression, **tuning):
    formula = parse_formula(expression)
    figures = figures_for(formula.names, p=0.5, q=None, costs=1)
    return build_network(formula, figures, tuning=DiagramTuning(**tuning))


def test_a_diagram_past_the_limit_is_refused():
    pairs = random.Random(1).sample(list(combinations(range(60), 2)), 200)
    with pytest.raises(LimitError, match="limit of 2,000 nodes"):
        tuned(f"(AND {' '.join(f'(OR s{a} s{b})' for a, b in pairs)})", most_nodes=2000)


def test_a_last_order_is_tried_when_the_others_fail():
    def scattered(logic):
        return random.Random(0).sample(range(1, logic.first_gate), logic.first_gate - 1)

    pairs = " ".join(f"(OR s{number} s{number + 1})" for number in range(79))
    closed_sets = 61_305_790_721_611_591  # a Fibonacci number
    odds = tuned(f"(AND {pairs})", most_nodes=2000, orderings=(scattered,)).odds
    assert odds.p_closed == pytest.approx(closed_sets / 2**80, rel=1e-12, abs=0)


def test_a_factor_common_to_thousands_of_paths_is_taken_out():
    paths = " ".join(f"(AND a b{number})" for number in range(4000))
    assert isinstance(parse(f"(OR {paths})", p=0.5, costs=1), SeriesParallel)


def test_a_lack_of_memory_is_refused_before_it_can_abort():
    with pytest.raises(LimitError, match="more memory"):
        tuned(circuits.polish(BRIDGE), spare_bytes=1 << 60)

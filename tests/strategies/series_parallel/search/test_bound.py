import numpy as np
import pytest

from oracles.quitting import least_total
from switchdiag.networks import CLOSED, Figures, parse
from switchdiag.scenarios.generators import random_network
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.planning import plan
from switchdiag.strategies.search.bound import lower_bound
from switchdiag.strategies.series_parallel.optimal import optimal
from switchdiag.strategies.series_parallel.search.branching import PROVE, pursue
from switchdiag.strategies.series_parallel.search.pairing import locate, pair_up
from switchdiag.strategies.series_parallel.search.proof import ANY_BOUND
from switchdiag.strategies.series_parallel.search.stakes import fit_stakes
from switchdiag.strategies.series_parallel.search.store import NONE, new_store
from switchdiag.strategies.series_parallel.tuning import DEFAULT_TUNING, SeriesParallelTuning


def first_bound(network, exact_curve_states=1):
    """The store after the bound alone, with no search; and the root's record.

    The kernels cap a bound at the depth-first cost, which could hide one that is too high, so the
    caps are lifted here.
    """
    tree, kinds = pair_up(network)
    store = new_store(kinds, len(network.names), 24)
    root = locate(store, tree, network.live(network.start), True)
    fit_stakes(store)
    store.nodes["upper"][store.nodes["left"] > 0] = 1e200
    store.counters["exact_curve_states"] = exact_curve_states
    store.counters["pause_at"] = 1e15
    assert pursue.compiled(store, DEFAULT_TUNING.branching, PROVE, int(root), ANY_BOUND, 0.0)
    return store, store.nodes[root]


def test_the_bound_never_passes_the_optimum(wild_network):
    tight = 0
    for seed in range(200):
        network = wild_network(6 + seed % 10, seed)
        least = plan(network, "exhaustive").expected_cost
        if least > 0:
            bound = first_bound(network)[1]["lower"]
            assert 0 <= bound <= least * (1 + 1e-11)
            tight += bound > 0.9 * least
    assert tight > 150


def test_no_curve_passes_the_true_one_and_an_exact_one_is_close(wild_network, in_fractions):
    for seed in range(24):
        branch = wild_network(4, seed) if seed % 2 else random_network("binary", 5, seed)
        circuit, p, costs = in_fractions(branch)
        # Under the other kind of gate, it gets the curve of the outcome that needs all its parts.
        outer = "OR" if circuit[0] == "AND" else "AND"
        figures = Figures(*(np.append(row, [0.5] * 3) for row in branch.figures))
        whole = parse(f"({outer} {branch} ({circuit[0]} x ({outer} y z)))", p=0.5, costs=1)
        curves = []
        for exact_curve_states in 1, 100:
            store, root = first_bound(whole.with_figures(figures), exact_curve_states)
            outcome = int(root["deciding"])
            row = store.nodes[root["left"]]["curve"][outcome]
            assert row != NONE
            curves.append(store.curves[row])
        for stake, bounded, exact in np.transpose([store.stakes[outcome], *curves])[2::4]:
            least = least_total(circuit, p, costs, outcome, stake)
            assert max(bounded, exact) <= least * (1 + 1e-11)
            if seed % 2 == 0:  # wild figures can underflow
                assert exact > 0.98 * least


def test_the_surcharge_makes_a_series_pair_exact():
    # Testing a and then b costs 1 + 0.5 * 4 = 3. The prices alone add up to 0.5 * 1 + 0.5 * 4.
    store, root = first_bound(
        parse("(OR (AND a b) (AND c (OR d e)))", p=0.5, costs=[1, 4, 9, 9, 9])
    )
    pair = store.nodes[root["left"]]
    assert store.curves[pair["curve"][CLOSED]][-1] == pytest.approx(3)


def test_enough_effort_reaches_the_optimum():
    network = random_network("binary", 40, 2)
    assert lower_bound(network) == pytest.approx(plan(network, "optimal").expected_cost)


def test_depth_two_gets_the_optimum_with_no_effort():
    network = parse("(AND a (OR b c))", p=0.5, costs=[4, 1, 1.99])
    assert lower_bound(network, Budget(effort=0)) == pytest.approx(4.995)


def test_the_settings_for_large_networks_give_valid_bounds(tuned_plan):
    networks = [random_network("binary", 36, seed) for seed in range(4)]
    optima = [plan(network, "optimal").expected_cost for network in networks]
    tuning = SeriesParallelTuning(large_network=10, enumerable_states=0)
    for network, least in zip(networks, optima, strict=True):
        bound = tuned_plan(network, optimal, tuning, effort=0.5).policy.lower_bound
        assert 0.95 * least < bound <= least * (1 + 1e-11)


@pytest.mark.parametrize("family", ["mixed", "binary", "reliable", "ladder"])
def test_a_thousand_switches_get_a_useful_bound(family):
    network = random_network(family, 1000, 0)
    cost = plan(network, "depth-first").expected_cost
    assert 0.8 * cost < lower_bound(network, Budget(effort=0.3)) <= cost

"""Whatever a search holds about any state or move, at any moment, is true."""

from fractions import Fraction
from functools import cache

import numpy as np

from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.series_parallel.search.proof import Proof

# Here a state is a verdict, ("switch", q, p, cost), or (the deciding outcome, part, part).


def paths_in(state):
    if state[0] == "switch":
        return [()]
    return [(side, *path) for side in (1, 2) for path in paths_in(state[side])]


def after(state, path, outcome):
    if not path:
        return outcome
    rest, other = after(state[path[0]], path[1:], outcome), state[3 - path[0]]
    if rest in (0, 1):
        return rest if rest == state[0] else other
    return (state[0], rest, other) if path[0] == 1 else (state[0], other, rest)


def cost_if_first(state, path):
    switch = state
    for side in path:
        switch = switch[side]
    _, q, p, cost = switch
    rests = (least(after(state, path, outcome)) for outcome in (0, 1))
    return cost + sum(Fraction(chance) * rest for chance, rest in zip((q, p), rests, strict=True))


@cache
def least(state):
    return 0 if state in (0, 1) else min(cost_if_first(state, path) for path in paths_in(state))


def path_of(store, number, move):
    node = store.nodes[number]
    if not node["left"]:
        return ()
    source, left = store.moves[move]["source"], store.nodes[node["left"]]
    if left["first_move"] <= source < left["end_move"]:
        return (1, *path_of(store, node["left"], source))
    return (2, *path_of(store, node["right"], source))


def test_every_bound_on_a_node_or_a_move_holds_on_wild_figures(bounds_everywhere, wild_network):
    bounded_unexpanded_moves = 0
    for seed in range(40):
        network = wild_network(9, seed)
        if seed % 2:  # nearly free tests
            network = network.with_costs(network.costs * np.resize([1, 1e-5, 1], 9))
        search = Proof(network, tuning=bounds_everywhere)
        effort = 1e-4 if seed % 5 in (0, 3) else 1  # some searches are stopped early
        search.run(Budget().start(effort), improve=True)
        store = search._store
        states = [0, 1]
        for number, node in enumerate(store.nodes[2 : store.counters[0]["nodes"]], 2):
            if node["left"]:
                state = int(node["deciding"]), states[node["left"]], states[node["right"]]
            else:
                state = "switch", *node["chance"].tolist(), Fraction(node["upper"])
            states.append(state)
            optimum = float(least(state))
            assert node["lower"] * (1 - 1e-11) <= optimum <= node["upper"] * (1 + 1e-11)
            for move in range(node["first_move"], node["end_move"]):
                cost = cost_if_first(state, path_of(store, number, move))
                row = store.moves[move]
                assert row["lower"] * (1 - 1e-11) <= cost
                if row["after"].min() < 0 and row["lower"] > 0:
                    bounded_unexpanded_moves += 1
        least.cache_clear()
    assert bounded_unexpanded_moves > 20

from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from switchdiag.networks import Figures
from switchdiag.scenarios.generators import random_network
from switchdiag.strategies.core.driver import drive
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.planning import plan
from switchdiag.strategies.series_parallel.tuning import SeriesParallelTuning


@pytest.fixture
def bounds_everywhere():
    """A tuning under which the smallest network is searched by bounds, with no exact curves."""
    return SeriesParallelTuning(unbounded_states=0, enumerable_states=0, exact_curve_states=1)


@pytest.fixture
def tuned_plan():
    """Make the plan that a solver finds under a tuning."""

    def make(network, solver, tuning, effort=60):
        def solve(problem):
            return drive(partial(solver, tuning=tuning), problem, Budget().start(effort))

        return plan(network, SimpleNamespace(name=solver.__name__, solve=solve))

    return make


@pytest.fixture
def wild_network():
    """Make a network with figures that are extreme, tied or zero, in a mix that the seed picks."""

    def make(size, seed):
        rng = np.random.default_rng(seed)
        network = random_network(("binary", "mixed", "ladder")[seed % 3], size, seed)
        rare = 0.5 * 10 ** -rng.uniform(0, rng.choice([0, 1, 1, 4, 20, 200]), size)
        costs = 10 ** rng.uniform(0, rng.choice([0, 1, 1, 6, 30]), size)
        costs *= 10.0 ** rng.choice([-60, 0, 60])
        for figures in rare, costs:
            figures[rng.random(size) < rng.choice([0, 0, 0.15])] = 0
        mostly_closed = rng.random(size) < rng.choice([0, 0.5, 0.5, 1])
        p, q = np.where(mostly_closed, 1 - rare, rare), np.where(mostly_closed, rare, 1 - rare)
        return network.with_figures(Figures(p, q, costs))

    return make


@pytest.fixture
def in_fractions():
    """Turn a network into the oracles' circuit, p and costs."""

    def convert(network):
        stack = [[]]
        for word in str(network).replace("(", "( ").replace(")", " )").split():
            if word == "(":
                stack.append([])
            else:
                item = tuple(stack.pop()) if word == ")" else word
                stack[-1].append(item)
        rows = list(zip(network.names, *network.figures, strict=True))
        p = {name: Fraction(p) if p < q else 1 - Fraction(q) for name, p, q, _ in rows}
        return stack[0][0], p, {name: Fraction(cost) for name, *_, cost in rows}

    return convert

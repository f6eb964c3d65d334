import random
from fractions import Fraction

import pytest

from oracles import circuits
from switchdiag.networks import parse
from switchdiag.strategies import expected_cost
from switchdiag.strategies.insight.enumeration import census, deep_networks, possible_trees

# Each network, and its runs of sibling switches with whether they are in series.
SHAPES = [
    (("AND", "a", ("OR", "b", ("AND", "c", "d"))), {"cd": True}),
    (("AND", "a", ("OR", "b", ("AND", "c", "d", "e"))), {"cde": True}),
    (("AND", "a", ("OR", ("AND", "b", "c"), ("AND", "d", "e"))), {"bc": True, "de": True}),
    (("AND", "a", ("OR", "b", "c", ("AND", "d", "e"))), {"bc": False, "de": True}),
    (("AND", ("OR", "a", "b"), ("OR", "c", ("AND", "d", "e"))), {"ab": False, "de": True}),
    (("AND", "a", "b", ("OR", "c", ("AND", "d", "e"))), {"ab": True, "de": True}),
    (("AND", "a", ("OR", "b", ("AND", "c", ("OR", "d", "e")))), {"de": False}),
]


@pytest.fixture(scope="module")
def counts():
    return {str(n): census(n) for size in (4, 5) for n in deep_networks(size)}


def test_x_n():
    assert [possible_trees(n) for n in range(1, 6)] == [1, 8, 243, 238144, 283565205125]


def test_the_deep_shapes_are_these(counts):
    assert list(counts) == [circuits.polish(shape) for shape, _ in SHAPES]
    assert deep_networks(3) == []


def test_the_trials_are_the_memos_and_one_more_five(counts):
    assert sorted(count.trials for count in counts.values()) == [3, 5, 5, 5, 5, 7, 8]


def test_four_switches_leave_seven_trees_and_each_can_win(counts):
    four = counts["(AND a (OR b (AND c d)))"]
    assert len(four.candidates) == four.ever_optimal == 7


def test_a_series_has_every_order_and_one_candidate():
    series = census(parse("(AND a b c d)", p=0.5, costs=1))
    assert (series.complete, series.best_sibling, len(series.candidates)) == (24, 1, 1)


@pytest.mark.parametrize(("shape", "siblings"), SHAPES)
def test_the_prunings_never_lose_the_optimum(counts, shape, siblings):
    count, rng = counts[circuits.polish(shape)], random.Random(0)
    for _ in range(60):
        drawn = {s: (rng.randint(1, 19) / 20, rng.randint(1, 30)) for s in count.network.names}
        for names, series in siblings.items():
            ranked = sorted((drawn[s] for s in names), key=lambda f: f[1] / abs(series - f[0]))
            drawn |= zip(names, ranked, strict=True)
        p, costs = ({s: Fraction(figures[i]) for s, figures in drawn.items()} for i in (0, 1))
        network = parse(circuits.polish(shape), p=p, costs=costs)
        least = min(expected_cost(tree.diagram, network) for tree in count.candidates)
        assert least == pytest.approx(float(circuits.optimum(shape, p, costs)))

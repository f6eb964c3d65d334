"""A trial prices an errand by bits, and must agree with the tariff's objects and its arrays."""

from itertools import product

import numpy as np
import pytest

from switchdiag import parse
from switchdiag.networks.action import Action
from switchdiag.strategies.charts.trial_kernels import FIELDS, _figure, _take
from switchdiag.strategies.charts.trials import WorldTable, trials_of
from switchdiag.strategies.jobs.access import Access, Route, Setup
from switchdiag.strategies.jobs.tariff import PRICE, TIME, Tariff, errand_figure

ACTIONS = [
    Action("a", cost=1, duration=0.5),
    Action("b", cost=2, site="hut", needs=("cover",)),
    Action("c", cost=3, duration=2, site="mast", needs=("board", "ladder")),
    Action("d", cost=4, site="office", needs=("board",)),
]
ACCESS = Access(
    setups={"board": Setup(5, 1, needs=("cover",)), "cover": Setup(7, 0.25), "ladder": Setup(11)},
    routes=(Route(("office", "hut"), 13, 3), Route(("hut", "mast"), 17, 4)),
    base="office",
    time_price=10,
)


def test_every_form_of_the_tariff_gives_the_same_price_and_time():
    tariff = Tariff(ACTIONS, ACCESS)
    one_world = np.zeros((1, len(ACTIONS)), np.uint8)
    onward = one_world.astype(np.int32)
    table = WorldTable(np.ones(1), one_world, onward, np.array([~0]), one_world[:0])
    trials = trials_of(parse("(AND a b c d)", p=0.5, costs=1), table, tariff)

    for actions in product(range(len(ACTIONS)), repeat=3):
        place = ACCESS.start
        case = np.zeros(FIELDS, np.int64)
        for step, action in enumerate(actions):
            arrays = tariff.arrays(place)
            on_objects = {PRICE: tariff.price(place, action), TIME: tariff.duration(place, action)}
            for figure, expected in on_objects.items():
                errand = errand_figure(arrays, arrays.site, arrays.made, action, figure)
                assert arrays.own[action, figure] + errand == pytest.approx(expected)
                assert _figure(trials, case, action, figure) == pytest.approx(expected)
            _take(trials, case, action, step)
            place = tariff.errand(place, action).place

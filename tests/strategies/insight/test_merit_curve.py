import numpy as np
import pytest

from switchdiag.networks import parse
from switchdiag.scenarios import random_network
from switchdiag.strategies.insight.merit_curve import merit_curve

PAIR = parse("(AND a b)", p=[0.5, 0.2], costs=[2, 1])


def test_f5_is_a_parabola_in_its_own_chance_and_a_line_in_the_others():
    curve = merit_curve(PAIR, "p_a")
    p = curve.values
    assert (p[0], p[-1], curve.present) == (0, 1, 0.5)
    assert curve.merits["a"] == pytest.approx(p * (1 - p) * 0.2 / 2)
    assert curve.merits["b"] == pytest.approx(0.2 * 0.8 * p)


def test_a_factor_is_undefined_at_a_cost_of_zero():
    curve = merit_curve(PAIR, "C_a", "SMF", low=0)
    assert np.isnan(curve.merits["a"][0])
    assert curve.merits["a"][1:] == pytest.approx(0.5 / curve.values[1:])


def test_a_large_network_shows_the_switch_and_five_rivals():
    shown = list(merit_curve(random_network("mixed", 40, 0), "q_s7").merits)
    assert (shown[0], len(set(shown))) == ("s7", 6)

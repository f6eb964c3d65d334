from fractions import Fraction

import pytest

from switchdiag.networks import InputError, parse
from switchdiag.networks.exact import exact_figures, present_value, with_figure
from switchdiag.networks.matrix.dmatrix import DMatrix
from switchdiag.scenarios import load


@pytest.mark.parametrize(
    ("typed", "p"),
    [
        ("p = 0.9", Fraction(9, 10)),
        ("q = 0.9", Fraction(1, 10)),
        ("p = 0.123456789", Fraction("0.123456789")),
        ("p = 0.999999999999", 1 - Fraction(1, 10**12)),
        ("q = 1e-12", 1 - Fraction(1, 10**12)),
        ("q = 1e-24", 1 - Fraction(1, 10**24)),
        ("p = 1e-24", Fraction(1, 10**24)),
        ("mtbf = 2000, mttr = 8", Fraction(250, 251)),
        ("p = 0", 0),
        ("p = 1", 1),
    ],
)
def test_a_chance_is_the_fraction_that_was_typed(tmp_path, typed, p):
    path = tmp_path / "one.toml"
    path.write_text(f'network = "a"\n[switches]\na = {{ {typed}, cost = 1.99 }}')
    figures = exact_figures(load(path).problem)
    assert [column[0] for column in figures] == [p, 1 - p, Fraction(199, 100)]


def test_q_follows_p_and_p_follows_q():
    network = parse("(AND a b)", p=0.5, costs=1)
    assert with_figure(network, "p_a", Fraction(1, 4)).q.tolist() == [0.75, 0.5]
    assert with_figure(network, "q_b", Fraction(1, 4)).p.tolist() == [0.5, 0.75]
    assert with_figure(network, "q_b", Fraction(1, 10**30)).q[1] == 1e-30


def test_other_priors_share_what_one_leaves_over():
    matrix = DMatrix("abc", ["x", "y"], [[0, 0], [0, 1], [1, 1]], [1, 1, 3])
    assert present_value(matrix, "p_a") == Fraction(1, 5)
    assert with_figure(matrix, "p_a", Fraction(1, 2)).priors.tolist() == [0.5, 0.125, 0.375]


def test_a_mistyped_figure_is_named_with_its_mend():
    with pytest.raises(InputError, match="no figure 'c_a'; did you mean 'C_a'"):
        present_value(parse("(AND a b)", p=0.5, costs=1), "c_a")

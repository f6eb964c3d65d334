import pytest

from switchdiag.networks import InputError, LimitError
from switchdiag.networks.matrix import UNKNOWN
from switchdiag.scenarios.matrix_generators import garey_graham, random_matrix


def test_p_m_n_has_the_papers_tests():
    matrix = garey_graham(2, 5)
    assert (len(matrix.faults), len(matrix.names)) == (32, (1 + 4 + 16 + 32) + (32 + 16 + 8))
    for name, column in zip(matrix.names, matrix.cells.T, strict=True):
        fits = str.startswith if name[0] == "A" else str.endswith
        assert column.tolist() == [fits(fault, name[1:]) for fault in matrix.faults]


@pytest.mark.parametrize(("m", "n", "error"), [(3, 3, InputError), (4, 40, LimitError)])
def test_p_m_n_refuses_what_it_cannot_make(m, n, error):
    with pytest.raises(error):
        garey_graham(m, n)


def test_a_random_matrix_follows_its_seed_and_its_shares():
    made = [random_matrix(200, 100, seed, density=0.2, unknown=0.1, units=5) for seed in (1, 1, 2)]
    assert made[0].to_record() == made[1].to_record() != made[2].to_record()
    cells = made[0].cells
    assert ((cells == UNKNOWN).mean(), (cells == 1).mean()) == pytest.approx((0.1, 0.18), abs=0.01)
    assert len(set(made[0].units)) == 5

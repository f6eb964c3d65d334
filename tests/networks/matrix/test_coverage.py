from itertools import combinations

import pytest

from oracles.matrices import random_case
from switchdiag.networks.matrix import UNKNOWN, DMatrix, coverage, redundancy


def test_coverage_of_a_worked_matrix():
    rows = {
        "Fault-free": [0, 0, 0, 0, 1],
        "hidden": [0, 0, 0, 0, 1],
        "a": [1, 0, 0, 1, 1],
        "b": [1, 0, 0, 1, 1],
        "c": [0, 1, 0, 1, 0],
    }
    priors, units = [6, 1, 2, 2, 5], ["-", "fan", "pump", "pump", "fan"]
    found = coverage(DMatrix([*rows], list("pqrst"), [*rows.values()], priors, range(5), units))
    assert (found.fault_free, found.undetected) == ("Fault-free", ["hidden"])
    shares = found.detection_coverage, found.isolation_coverage, found.unit_isolation_coverage
    assert shares == pytest.approx((0.9, 0.5, 0.9))
    assert (found.useless_tests, found.duplicate_tests) == (["r"], {"t": "q"})
    assert found.redundant_tests == ["r", "s", "t"]
    assert found.entropy == found.entropy_bound == pytest.approx(1.54618, abs=1e-5)


def test_an_unknown_cell_neither_detects_nor_isolates():
    found = coverage(DMatrix(["a", "b"], ["t"], [[UNKNOWN], [1]]))
    assert (found.undetected, found.isolation_coverage) == (["a"], 0)


def test_detection_is_undefined_where_no_outcome_means_pass():
    found = coverage(DMatrix(["a", "b"], ["t"], [[0], [1]], outcomes=[["red", "green"]]))
    assert found.detection_coverage is None


@pytest.mark.parametrize("seed", range(60))
def test_redundant_tests_can_all_go_and_no_other_can(seed):
    case = random_case(seed)

    def parted(tests):
        return [
            any(None not in (one[t], other[t]) and one[t] != other[t] for t in tests)
            for one, other in combinations(case.rows, 2)
        ]

    every = set(range(len(case.costs)))
    kept = every - set(redundancy.redundant_tests(DMatrix(*case.arguments())))
    assert parted(kept) == parted(every)
    assert all(parted(kept - {test}) != parted(every) for test in kept)


def test_redundancy_is_left_open_on_a_large_matrix_with_unknown_cells(monkeypatch):
    monkeypatch.setattr(redundancy, "MOST_CELL_COMPARISONS", 1)
    assert coverage(DMatrix(["a", "b"], ["t"], [[UNKNOWN], [1]])).redundant_tests is None

import json

import numpy as np
import pytest
from rich.console import Console

from switchdiag.networks.matrix import DMatrix
from switchdiag.reports.matrix_inspection import matrix_json, matrix_text
from switchdiag.scenarios import load


def printed(matrix):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(matrix_text(matrix))
    return capture.get()


def test_json_is_strict_and_holds_the_figures():
    data = json.loads(json.dumps(matrix_json(load("four-objects").problem), allow_nan=False))
    assert (data["faults"], data["tests"], data["ambiguity_groups"]) == (4, 3, [])
    figures = [data[key] for key in ("detection_coverage", "entropy_bound", "lower_bound")]
    assert figures == pytest.approx([0.7, 1.84644, 1.9], abs=1e-5)


def test_text_names_coverage_groups_and_redundant_tests():
    text = printed(load("line-card").problem)
    assert "88.1% to one unit" in text
    assert "series resistor open, test relay open" in text
    assert "power LED, clock, digital loopback" in text


def test_names_stay_text():
    text = printed(DMatrix(["[red]a", "b\x1b[2J"], ["t"], [[0], [0]]))
    assert "[red]a" in text and "\x1b[2J" not in text


def test_long_lists_are_cut_short():
    matrix = DMatrix([f"f{i}" for i in range(40)], ["t"], np.arange(40)[:, None] // 2)
    assert "and 8 more groups" in printed(matrix)


def test_a_matrix_with_no_tests_left_can_be_inspected():
    matrix = load("four-objects").problem
    rest = matrix.remainder(matrix.guidance.state_given({"T3": "1"}))
    assert matrix_json(rest)["entropy"] == 0 and "0 tests" in printed(rest)

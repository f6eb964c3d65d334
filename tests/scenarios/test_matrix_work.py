import numpy as np
import pytest

from switchdiag.networks import InputError
from switchdiag.networks.matrix import DMatrix, coverage
from switchdiag.scenarios import build_scenario
from switchdiag.strategies.jobs.access import Setup

FULL = """\
fault,LRU,Failure rate (FIT),MTTR (min),Spare price (€),Location,BIT,meter,scope
Test cost (EUR),,,,,,1,20,30
Test time (min),,,,,,3,15,30
Set-up,,,,,,,cover,Cover
Set-up cost,,,,,,0,15,15
Site,,,,,,,mast,mast
no fault,,70,,,,0,0,0
amp dead,amp,30,30,500,mast,1,1,0
amp weak,amp,10,90,500,mast,0,1,0
cable open,cable,10,45,20,,1,0,1
"""


@pytest.fixture
def matrix(tmp_path):
    def matrix(text, **keys):
        (tmp_path / "m.csv").write_text(text, encoding="utf-8")
        return build_scenario(model=tmp_path / "m.csv", **keys)

    return matrix


def test_rows_and_columns_of_figures_are_neither_faults_nor_tests(matrix):
    scenario = matrix(FULL, sites={"base": "mast"})
    assert (len(scenario.problem.faults), scenario.problem.names) == (4, ("BIT", "meter", "scope"))
    assert [(a.label, a.cost, a.duration, a.needs, a.site) for a in scenario.actions] == [
        ("BIT", 1, 0.05, (), None),
        ("meter", 20, 0.25, ("cover",), "mast"),
        ("scope", 30, 0.5, ("cover",), "mast"),
        ("replace amp", 500, pytest.approx((30 * 0.5 + 10 * 1.5) / 40), (), "mast"),
        ("replace cable", 20, 0.75, (), None),
    ]
    assert (scenario.access.setups, scenario.units.cost) == ({"cover": Setup(15)}, "EUR")


def test_a_scenario_adds_to_its_matrix_and_comes_first(matrix):
    scenario = matrix(
        FULL,
        tests={"bit": {"cost": 2, "instructions": "Press T"}},
        switches={"AMP": {"mttr": "2 h", "swap": False}},
        setups={"cover": {"duration": "6 min"}},
        repairs={"reseat": {"mends": "Cable", "cost": 1}},
    )
    details = scenario.problem.actions.described
    assert (scenario.problem.costs[0], details["BIT"].instructions) == (2, "Press T")
    assert (details["replace amp"].duration, details["replace amp"].needs_proof) == (2, True)
    assert (scenario.access.setups["cover"], details["reseat"].mends) == (
        Setup(15, 0.1),
        ("cable",),
    )
    with pytest.raises(InputError, match="'metre'; did you mean 'meter'"):
        matrix(FULL, tests={"metre": {"cost": 1}})


@pytest.mark.parametrize("row", ["setup cost,0,15", "Set-up,-,15", "Access cost (€),,15"])
def test_a_set_up_without_a_name_is_its_tests_own(matrix, row):
    scenario = matrix(f"fault,A,B\ncost,1,2\n{row}\nx,0,1\ny,1,0\n")
    assert scenario.problem.faults == ("x", "y")
    assert [scenario.access.setups[need].cost for a in scenario.actions for need in a.needs] == [15]


def test_times_serve_as_costs_where_there_are_none(matrix):
    scenario = matrix("fault,A,B\nTime (min),5,20\nx,0,1\ny,1,0\n")
    assert (scenario.problem.costs.tolist(), scenario.units.cost) == ([5, 20], "min")


def test_a_test_or_a_fault_may_have_the_name_of_a_figure(matrix):
    problem = matrix("fault,prior,time,place\nsite,1,0,pass\nother,2,1,fail\n").problem
    assert (problem.faults, problem.names) == (("site", "other"), ("time", "place"))


def test_an_mtbf_gives_the_priors(matrix):
    problem = matrix("fault,MTBF,MTTR,A\n,y,min,\nx,1,30,0\ny,36 months,30,1\n").problem
    assert problem.priors == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("A", "0;0.9;1"),
        ("A", "pass;90%;fail"),
        ("A", "0,0E+00;9,0E-01;1,0E+00"),
        ("A (%)", "0;90;100"),
        ("A", ";0,9;x"),
    ],
)
def test_a_chance_of_detection_gives_exact_odds(matrix, heading, cells):
    rows = "".join(
        f"{f};{c}\n" for f, c in zip(["ok;7", "x;2", "y;1"], cells.split(";"), strict=True)
    )
    found = matrix(f"fault;prior;{heading}\n{rows}").problem
    for problem in found, DMatrix.from_record(found.to_record()):
        assert problem.chances(problem.start, 0) == pytest.approx([0.72, 0.28])
        passed = problem.after(problem.start, 0, 0)
        assert dict(problem.wording.beliefs(passed)) == pytest.approx({"ok": 70 / 72, "x": 2 / 72})
        assert problem.remainder(passed).priors == pytest.approx([70 / 72, 2 / 72])
        assert coverage(problem).detection_coverage == pytest.approx(2.8 / 3)
    assert found.draw(np.random.default_rng(0), 20_000).mean() == pytest.approx(0.28, abs=0.01)


def test_readings_above_one_stay_outcomes(matrix):
    assert matrix("fault,V\nx,0.5\ny,3.3\nz,5\n").problem.outcomes(0) == ("0.5", "3.3", "5")


def test_isolation_to_one_two_and_three_units():
    cells = [[0], [0], [1], [1], [2], [2], [2], [3], [3], [3], [3]]
    found = coverage(DMatrix(list("abcdefghijk"), ["t"], cells, units=list("AABCDEFGHIJ")))
    assert found.isolation_to_units == pytest.approx([2 / 11, 4 / 11, 7 / 11])

import json
import pickle
from copy import deepcopy
from itertools import product
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

from oracles import agreements, incidents
from oracles.fuse_box import OPTIMUM, FuseBox
from switchdiag import Budget, build_scenario, worth
from switchdiag.cli.main import app
from switchdiag.networks.matrix import DMatrix


@pytest.mark.parametrize("seed", range(6))
def test_in_an_incident_it_is_the_rise_in_the_brute_force_optimum(seed):
    case = incidents.random_case(Random(seed), 4, ["sections", "swaps", "setups", "sites"])
    scenario = build_scenario(incidents.as_written(case))
    best, hurried = incidents.Incident(case).optimum(), worth(scenario, Budget(effort=0.02))
    for row in worth(scenario):
        lacking = deepcopy(case)
        if not lacking["tests"].pop(row.test, None):
            lacking["switches"][row.test]["testable"] = False
        rise = incidents.Incident(lacking).optimum() - best
        assert bool(row.needed) == (rise == float("inf"))
        if not row.needed:
            assert (row.worth, row.range) == (pytest.approx(rise, abs=1e-6), None)
            if (rough := hurried[row.test]).worth is not None:
                low, high = rough.range or (rough.worth, rough.worth)
                assert low - 1e-6 <= rise <= high + 1e-6


@pytest.mark.parametrize("seed", range(4))
def test_in_a_matrix_a_test_is_needed_if_only_it_parts_two_faults(seed):
    rng = Random(seed)
    rows, priors = rng.sample(list(product((0, 1), repeat=5)), 7), rng.sample(range(1, 50), 7)
    costs = rng.sample(range(1, 20), 5)

    def optimum(tests):
        worlds = [
            (w, tuple(row[at] for at in tests), row) for w, row in zip(priors, rows, strict=True)
        ]
        game = agreements.telling_apart(worlds, [costs[at] for at in tests], [0] * len(tests))
        return len({world[1] for world in worlds}) == 7 and agreements.least(*game)["mean"]

    found = worth(DMatrix(list("abcdefg"), list("01234"), rows, priors, costs))
    for test in range(5):
        cost, row = optimum([at for at in range(5) if at != test]), found[str(test)]
        assert row.cost_without == pytest.approx(cost) if cost else "tells apart" in row.needed


def test_a_problem_of_ones_own_is_appraised_too():
    found = pickle.loads(pickle.dumps(worth(FuseBox())))
    assert found["lamp"].worth == pytest.approx(6 + 2 + 0.5 * 2 - OPTIMUM)
    assert found["second"].worth == pytest.approx(0.5 * (3 - 2))
    assert found["first"].worth == 0
    assert "cost without" in repr(found)


def test_the_command_gives_yearly_worth_in_the_users_currency():
    result = json.loads(
        CliRunner().invoke(app, ["explain", "worth", "village-link", "--json"]).stdout
    )
    first = result["tests"][0]
    assert (first["test"], result["cost_unit"]) == ("local_loop", "EUR")
    assert first["yearly_worth"] == pytest.approx(first["worth"] * result["jobs_a_year"])
    assert first["cost_without"] == pytest.approx(result["expected_cost"] + first["worth"])


@pytest.mark.parametrize("tests", [1, 2])
def test_no_test_is_worth_anything_where_every_fault_is_in_one_unit(switchdiag, tests):
    rows = "fault,unit,lamp,tone", "x,card,fail,pass", "y,card,pass,fail"
    Path("unit.csv").write_text("\n".join(",".join(row.split(",")[: 2 + tests]) for row in rows))
    result = switchdiag("explain", "worth", "unit.csv", "--json").json
    assert result["expected_cost"] == 0
    assert [(row["uses"], row["worth"]) for row in result["tests"]] == [(0, 0)] * tests
    assert "No test is worth anything" in switchdiag("explain", "worth", "unit.csv").out

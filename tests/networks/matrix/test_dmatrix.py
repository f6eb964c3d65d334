import json
import pickle
from collections import Counter

import numpy as np
import pytest

from oracles.matrices import random_case, worlds
from switchdiag.networks import InputError, LimitError
from switchdiag.networks.matrix import UNKNOWN, DMatrix
from switchdiag.networks.matrix.floors import huffman_length
from switchdiag.strategies import expected_cost, plan

U = UNKNOWN


def matrix_of(rows, **figures):
    return DMatrix(list("abcdefgh")[: len(rows)], list("stuvw")[: len(rows[0])], rows, **figures)


@pytest.mark.parametrize("seed", range(60))
def test_chances_and_remainders_follow_bayes_along_a_random_path(seed):
    case, rng = random_case(seed), np.random.default_rng(seed)
    matrix, possible = DMatrix(*case.arguments()), worlds(case)
    state, truth = matrix.start, matrix.draw(rng, 1)[0]
    while matrix.verdict(state) is None:
        useful = matrix.useful_tests(state)
        assert useful == [test for test in matrix.listed if matrix.is_useful(state, test)]
        test, total = int(rng.choice(useful)), sum(possible.values())
        expected = [
            float(sum(p for (_, seen), p in possible.items() if seen[test] == outcome) / total)
            for outcome in range(case.widths[test])
        ]
        assert matrix.chances(state, test) == pytest.approx(expected, rel=1e-12, abs=0)
        state = matrix.after(state, test, int(truth[test]))
        possible = {world: p for world, p in possible.items() if world[1][test] == truth[test]}

        rest, posterior = matrix.remainder(state), Counter()
        for (fault, _), p in possible.items():
            posterior[f"f{fault}"] += float(p / sum(possible.values()))
        assert dict(zip(rest.faults, rest.priors, strict=True)) == pytest.approx(dict(posterior))
        assert (rest.verdict(rest.start) is None) == (matrix.verdict(state) is None)


def test_faults_that_no_test_parts_end_in_an_ambiguity_group():
    matrix = matrix_of([[0, 1], [1, 1], [0, 1]])
    assert matrix.ambiguity_groups == [["a", "c"]]
    verdict = matrix.verdict(matrix.guidance.state_given({"s": "0"}))
    assert (verdict.label, verdict.faults) == ("a or c", ("a", "c"))


def test_testing_stops_at_the_unit():
    matrix = matrix_of([[0, 0], [0, 1], [1, 0]], units=["fan", "fan", "pump"])
    verdict = matrix.verdict(matrix.guidance.state_given({"s": "0"}))
    assert (verdict.label, verdict.faults) == ("fan", ("a", "b"))


def test_no_test_is_made_that_cannot_change_the_units_to_blame():
    matrix = matrix_of([[0], [0], [1], [1]], units=["fan", "pump", "fan", "pump"])
    assert matrix.verdict(matrix.start).label == "fan or pump"


def test_an_unknown_cell_is_a_fair_draw_and_not_a_zero():
    matrix = matrix_of([[U], [0]])
    assert matrix.chances(matrix.start, 0) == [0.75, 0.25]
    labels = [matrix.verdict(matrix.after(matrix.start, 0, outcome)).label for outcome in (0, 1)]
    assert labels == ["a or b", "a"]


def test_with_unknown_cells_a_group_links_all_that_could_be_confused():
    assert matrix_of([[0, 0], [U, 0], [1, 0], [1, 1]]).ambiguity_groups == [["a", "b", "c"]]


def test_a_fault_of_prior_zero_is_still_isolated():
    found = plan(matrix_of([[0, 0], [1, 0], [1, 1]], priors=[1, 0, 0]))
    assert found.expected_cost == 1
    assert {verdict.label for verdict in found.diagram.verdicts} == {"a", "b", "c"}


def test_draws_follow_the_priors_and_fill_in_unknown_cells():
    matrix = matrix_of([[0, U], [1, 2]], priors=[3, 1])
    counts = Counter(map(tuple, matrix.draw(np.random.default_rng(0), 40_000).tolist()))
    assert counts == pytest.approx(dict.fromkeys([(0, 0), (0, 1), (0, 2), (1, 2)], 10_000), 0.04)


def test_a_plan_can_be_scored_under_other_priors_and_costs():
    rows = [[1, 0], [0, 1], [0, 0]]
    found = plan(matrix_of(rows, priors=[8, 1, 1]))
    other = matrix_of(rows, priors=[1, 1, 8]).with_costs(np.array([1.0, 10.0]))
    assert expected_cost(found.diagram, other) == pytest.approx(10)


def test_a_two_way_test_takes_any_word_for_its_outcomes():
    matrix = matrix_of([[0, 0], [1, 2]])
    assert [matrix.actions.outcome_named(0, word) for word in ("PASS", "fail", "yes", "0")] == [
        0,
        1,
        1,
        0,
    ]
    with pytest.raises(InputError, match="0 or 1 or 2"):
        matrix.actions.outcome_named(1, "fail")


@pytest.mark.parametrize("seed", range(10))
def test_a_record_and_a_pickle_keep_everything(seed):
    matrix = DMatrix(*random_case(seed).arguments())
    saved = json.loads(json.dumps(matrix.to_record()))
    for copy in DMatrix.from_record(saved), pickle.loads(pickle.dumps(matrix)):
        assert (copy.cells == matrix.cells).all() and (copy.priors == matrix.priors).all()
        assert copy.to_record() == saved


@pytest.mark.parametrize(
    "damage", [{"cells": ["zz", "00"]}, {"cells": ["00", "0001"]}, {"priors": "1"}, {"more": 1}]
)
def test_a_damaged_record_is_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        DMatrix.from_record(matrix_of([[0], [1]]).to_record() | damage)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"faults": ["a", "a"]}, "'a' is named 2 times"),
        ({"faults": [], "cells": []}, "no faults"),
        ({"cells": [[0], [1, 1]]}, "2 rows of 1 outcomes"),
        ({"cells": [[0], [-1]]}, "whole number"),
        ({"cells": [[0], [1.5]]}, "whole number"),
        ({"priors": [1, -1]}, "prior of b is -1"),
        ({"priors": [0, 0]}, "every prior is 0"),
        ({"costs": [np.nan]}, "cost of t is nan"),
        ({"costs": [1, 2]}, "cost needs 1 value"),
        ({"units": ["u"]}, "one for each fault"),
        ({"outcomes": [["on", "on"]]}, "different names"),
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        DMatrix(**{"faults": ["a", "b"], "tests": ["t"], "cells": [[0], [1]]} | changes)


def test_too_many_faults_are_refused():
    with pytest.raises(LimitError, match="50,000 faults"):
        DMatrix([str(fault) for fault in range(50_001)], ["t"], [])


@pytest.mark.parametrize(
    ("weights", "width", "length"),
    [([4, 1, 3, 2], 2, 19), ([1, 2, 3, 4], 3, 13), ([1] * 9, 3, 18), ([5], 2, 0), ([1, 2], 5, 3)],
)
def test_huffman_lengths(weights, width, length):
    assert huffman_length(np.array(weights, float), width) == length

"""The edits that are proposed for a procedure, made as a person would, cost what is claimed."""

from random import Random

import pytest

from oracles.incidents import Incident, as_written, random_case
from switchdiag import build_scenario, parse, plan
from switchdiag.reports.review import review_lines
from switchdiag.scenarios.planning import review
from switchdiag.strategies.editing import review as editing
from switchdiag.strategies.editing.tuning import ReviewTuning


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_each_edit_keeps_the_procedure_complete_and_saves_what_it_says(seed):
    incident = Incident(case := random_case(Random(seed), 5, ["sections", "swaps", "sites"]))
    best = plan(build_scenario(as_written(case)))
    found = review(plan(best.problem, "listed"), best)
    problem, diagram = best.problem, found.today.diagram
    rows = zip(diagram.tests.tolist(), diagram.children.tolist(), strict=True)
    steps = {str(n): (test, [str(to + 1) for to in row]) for n, (test, row) in enumerate(rows, 1)}
    first, before = "1", found.today.expected_cost
    assert found.edits
    for edit in found.edits:
        for label, test, following in edit.new_steps:
            steps[label] = test, [following.get(word) for word in problem.outcomes(test)]
        for after, to in edit.redirects:
            if after is None:
                first = to
            else:
                test, row = steps[after[0]]
                row[problem.outcomes(test).index(after[1])] = to
        labels = [first, *steps.keys() - {first}]
        names = [problem.names[steps[label][0]] for label in labels]
        children = [
            [labels.index(to) if to in steps else -1 for to in steps[at][1]] for at in labels
        ]
        assert incident.cost_of_flowchart(names, children) == pytest.approx(edit.cost)
        assert best.expected_cost - 1e-9 <= edit.cost < before
        before = edit.cost


def test_a_dear_test_is_named_and_moved_behind_its_cheap_alternative():
    network = parse(
        "(AND a (OR dear cheap) b)", p=0.9, costs={"a": 1, "dear": 50, "cheap": 2, "b": 9}
    )
    found = review(plan(network, "listed"), plan(network))
    assert found.losses[0] == ("dear", pytest.approx(45), pytest.approx(0.9 * 0.9 * 0.1 * 50))
    assert found.edited.expected_cost < plan(network).expected_cost + 0.1 * found.saving
    assert "dear: 45, against 4.05" in "\n".join(review_lines(found))


def test_the_edits_keep_within_their_lines():
    network = parse(
        "(AND a (OR dear cheap) b)", p=0.9, costs={"a": 1, "dear": 50, "cheap": 2, "b": 9}
    )
    tuning = ReviewTuning(most_lines=3)
    found = editing.review(plan(network, "listed"), plan(network), tuning)
    lines = sum(max(len(edit.redirects), len(edit.new_steps)) for edit in found.edits)
    assert 0 < lines <= 3

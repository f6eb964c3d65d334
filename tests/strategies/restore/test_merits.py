"""Each action's chance of being the cure, in figures and in symbols, against a brute force."""

import pytest

from oracles.incidents import FEATURES
from oracles.posed_incidents import posed
from switchdiag.scenarios import load


@pytest.mark.parametrize("seed", range(8))
def test_ratings_and_their_formulas_agree_with_the_list_of_worlds(seed):
    problem, incident = posed(seed, FEATURES, 5)
    belief, network = incident.belief(), problem.model.plain
    values = {f"p_{name}": p for name, p in zip(network.names, network.p, strict=True)}
    values |= {f"r_{name}": rate for name, rate in (incident.rates or {}).items()}
    formulas = problem.wording.rating_formulas(values)
    for rated, formula in zip(problem.merits(problem.start), formulas, strict=True):
        name = rated.action.label
        touched = {
            network.names[at]
            for at in problem.model.inference.switches_of[problem.test_named(name)]
        }
        cure = sum(
            weight
            for (faults, duds), weight in belief.items()
            if name not in duds and incident.works(faults - touched)
        )
        price = incident.take(incident.start_place, name)[0]
        merit = cure * (1 - cure if rated.action.checks else 1) / price
        assert rated[1:] == pytest.approx((cure, price, merit))
        assert [float(each.subs(values)) for each in formula[1:]] == pytest.approx(rated[1:])


def test_formulas_leave_out_the_outages_that_end_by_themselves():
    problem = load("village-link").posed()
    for rated, formula in zip(
        problem.merits(problem.start), problem.wording.rating_formulas(()), strict=True
    ):
        assert float(formula.cure) == pytest.approx(rated.cure, rel=1e-4)

"""The difference between the expected costs of two plans, as a formula.

An expected cost is linear in the tests' costs, so the difference is

    Σ over tests of the test's cost × (its chance of being made in one plan - that in the other).
"""

import sympy

from ...networks.errors import InputError
from ...networks.polynomials import MAX_GATHERED, product
from ...networks.printed import printed
from ...networks.symbols import Keep, kept_chances, kept_names
from ..cost_formula import FEW_CHANCES, cost_formula, multiplied_out
from ..plans import Plan


def cost_difference(
    first: Plan, second: Plan, keep: Keep = None, with_q: bool = False
) -> sympy.Expr:
    """The expected cost of `first` less that of `second`, both held fixed as the figures vary.

    With few symbols all that the plans share cancels, which leaves each cost times the extra
    chance of paying it. With many, it is one nested formula less the other. `keep` and `with_q`
    are as for `cost_formula`.
    """
    problem = first.problem
    if second.problem is not problem:
        raise InputError("the two plans are for different problems; plan both on the same one")
    chances = kept_chances(problem, keep, with_q)
    found = multiplied_out([first, second], keep, MAX_GATHERED)
    if found is None:
        return printed(cost_formula(first, keep, with_q) - cost_formula(second, keep, with_q))
    polynomials, (first_cost, second_cost) = found
    difference = first_cost - second_cost
    if keep is not None and len(keep) <= FEW_CHANCES:
        return printed(polynomials.gathered(difference, {}))

    # Take out the chances that divide every term, and then collect the terms of each kept cost.
    common, rest = polynomials.common_factor(difference, chances)
    costs = [sympy.Symbol(name) for name in kept_names(problem, keep) if name.startswith("C")]
    terms = []
    for cost in costs:
        coefficient = rest.diff(polynomials(cost))
        terms.append(product(cost, polynomials.gathered(coefficient, chances)))
        rest = rest.subs(polynomials(cost), 0)
    return printed(common * sympy.Add(*terms, polynomials.gathered(rest, chances)))

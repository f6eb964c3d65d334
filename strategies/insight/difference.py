"""The difference between the expected costs of two plans, as a formula.

reports/what_if.py prints it. An expected cost is linear in the tests' costs, so the difference is

    Σ over tests of the test's cost × (its chance of being made in one plan - that in the other).

A *figure* is one cost or one chance, named as in C_a or p_a. A *kept* figure stays a symbol in the
formula, and any other is replaced by its value.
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

    `keep` names the kept figures, and None keeps all. `with_q` then writes q_a for 1 - p_a. With
    few symbols all that the plans share cancels, which leaves each cost times the extra chance of
    paying it. With many, the result is one nested formula less the other.
    """
    problem = first.problem
    if second.problem is not problem:
        raise InputError("the two plans are for different problems; plan both on the same one")
    chances = kept_chances(problem, keep, with_q)  # maps each kept p to the formula of its q
    found = multiplied_out([first, second], keep, MAX_GATHERED)
    if found is None:  # the polynomials would be too large
        return printed(cost_formula(first, keep, with_q) - cost_formula(second, keep, with_q))
    # `polynomials` is a ring. Calling it turns a symbol into a polynomial, and `gathered` turns a
    # polynomial back into a short formula, nested by the chances that it is given.
    polynomials, (first_cost, second_cost) = found
    difference = first_cost - second_cost
    if keep is not None and len(keep) <= FEW_CHANCES:  # so few read best multiplied out
        return printed(polynomials.gathered(difference, {}))

    # Take out the chances that divide every term, and then collect the terms of each kept cost.
    # The difference is linear in a cost, so the derivative is that cost's coefficient.
    common, rest = polynomials.common_factor(difference, chances)
    costs = [sympy.Symbol(name) for name in kept_names(problem, keep) if name.startswith("C")]
    terms = []
    for cost in costs:
        coefficient = rest.diff(polynomials(cost))
        terms.append(product(cost, polynomials.gathered(coefficient, chances)))
        rest = rest.subs(polynomials(cost), 0)
    return printed(common * sympy.Add(*terms, polynomials.gathered(rest, chances)))

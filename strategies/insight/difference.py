"""How much more one plan costs than another, as a formula."""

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
    chance of paying it. With many, it is one nested formula less the other.
    """
    problem = first.problem
    if second.problem is not problem:
        raise InputError("the two plans are for different problems; plan both on the same one")
    chances = kept_chances(problem, keep, with_q)
    found = multiplied_out([first, second], keep, MAX_GATHERED)
    if found is None:
        return printed(cost_formula(first, keep, with_q) - cost_formula(second, keep, with_q))
    polynomials, (more, less) = found
    if keep is not None and len(keep) <= FEW_CHANCES:
        return printed(polynomials.gathered(more - less, {}))
    common, rest = polynomials.common_factor(more - less, chances)
    terms = []
    for cost in (sympy.Symbol(name) for name in kept_names(problem, keep) if name[0] == "C"):
        terms.append(product(cost, polynomials.gathered(rest.diff(polynomials(cost)), chances)))
        rest = rest.subs(polynomials(cost), 0)
    return printed(common * sympy.Add(*terms, polynomials.gathered(rest, chances)))

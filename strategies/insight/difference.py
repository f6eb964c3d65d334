"""How much more one plan costs than another, as a formula."""

from typing import Any

import sympy

from ...networks.errors import InputError
from ...networks.exact import exact_figures
from ...networks.network import Network
from ...networks.symbols import Keep, kept_names
from ..cost_formula import MULTIPLIED_OUT, cost_formula, cost_under, diagram_of
from ..planning import Plan
from .polynomials import Polynomials

MAX_CANCELLED_CHANCES = 8
MAX_CANCELLED_SYMBOLS = 200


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
    names = kept_names(problem, keep)
    chances = [name for name in names if name[0] != "C" and isinstance(problem, Network)]
    if not MULTIPLIED_OUT < len(names) <= MAX_CANCELLED_SYMBOLS or (
        len(chances) > MAX_CANCELLED_CHANCES
    ):
        return cost_formula(first, keep, with_q) - cost_formula(second, keep, with_q)

    symbols = [sympy.Symbol(name) for name in names]
    polynomial = Polynomials(symbols)
    letters = {symbol.name: polynomial(symbol) for symbol in symbols}
    figures = exact_figures(problem, letters, polynomial.number)
    more, less = (cost_under(diagram_of(p), problem, figures) for p in (first, second))
    branches = [
        (letters[name], p, sympy.Symbol("q" + name[1:]) if with_q and keep is None else 1 - p)
        for name, p in zip(chances, map(sympy.Symbol, chances), strict=True)
    ]
    common, rest = _common_factors(polynomial(sympy.S.Zero) + more - less, branches)
    terms = []
    for name in (name for name in names if name[0] == "C"):
        terms.append(sympy.Symbol(name) * _nested(rest.diff(letters[name]), branches, symbols))
        rest = rest.subs(letters[name], 0)
    return common * sympy.Add(*terms, _nested(rest, branches, symbols))


def _common_factors(polynomial: Any, branches: list[tuple[Any, Any, Any]]) -> tuple[Any, Any]:
    """The product of each p and q that divides `polynomial`, and what is left of it."""
    common = sympy.S.One
    for letter, p, q in branches:
        opened, closed = polynomial.subs(letter, 0), polynomial.subs(letter, 1)
        if bool(opened) != bool(closed):
            common, polynomial = common * (q if opened else p), opened or closed
    return common, polynomial


def _nested(polynomial: Any, branches: list[tuple[Any, Any, Any]], symbols: list[Any]) -> Any:
    """In whichever form has the fewest terms, one level for each of the few `branches`."""
    common, rest = _common_factors(polynomial, branches)
    for letter, p, q in branches:
        if rest.degree(letter) > 0:
            opened, closed = rest.subs(letter, 0), rest.subs(letter, 1)
            forms = (
                [(p, closed), (q, opened)],
                [(1, opened), (p, closed - opened)],
                [(1, closed), (q, opened - closed)],
            )
            form = min(forms, key=lambda terms: sum(len(part) for _, part in terms))
            return common * sum(x * _nested(part, branches, symbols) for x, part in form)
    return common * rest.as_expr(*symbols)

"""Simplifies sympy formulas: multiplies out so that equal terms cancel, then nests them again."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from math import prod
from typing import Any

import sympy
from sympy.polys.rings import PolyRing

from .errors import LimitError
from .symbols import fold

MAX_TERMS = 20_000
"""The most terms that one product may multiply out to."""

MAX_GATHERED = 8
"""The most chances that `gathered` takes: its work doubles with each."""


class Polynomials:
    """Exact polynomials in `atoms`: symbols, or parts of a formula that are to stay whole."""

    def __init__(self, atoms: Collection[Any]) -> None:
        self._atoms = list(atoms)
        self._ring: Any = PolyRing([f"x{number}" for number in range(len(atoms))], sympy.QQ)
        self._known = dict(zip(atoms, self._ring.gens, strict=True))
        """The polynomial of each formula that was met so far."""

    def number(self, value: Fraction | int) -> Any:
        return self._ring(sympy.QQ(value.numerator, value.denominator))

    def __call__(self, formula: Any) -> Any:
        """`formula` multiplied out."""
        return fold(formula, self._combine, self._known)

    def gathered(self, polynomial: Any, chances: Mapping[Any, Any]) -> Any:
        """A short nested formula. `chances` maps each p, in which `polynomial` is linear, to its q.

        With f0 and f1 its values at p = 0 and p = 1, Shannon's expansion has three forms:

            p·f1 + q·f0        f0 + p·(f1 - f0)        f1 + q·(f0 - f1)

        The one with the fewest terms is taken, and its parts are gathered in turn.
        """
        common, rest = self.common_factor(polynomial, chances)
        for p, q in chances.items():
            if rest.degree(self(p)) > 0:
                opened, closed = rest.subs(self(p), 0), rest.subs(self(p), 1)
                forms = (
                    [(p, closed), (q, opened)],
                    [(1, opened), (p, closed - opened)],
                    [(1, closed), (q, opened - closed)],
                )
                shortest = min(forms, key=lambda form: sum(len(part) for _, part in form))
                terms = [product(factor, self.gathered(part, chances)) for factor, part in shortest]
                return common * sum(terms)
        return common * rest.as_expr(*self._atoms)

    def common_factor(self, polynomial: Any, chances: Mapping[Any, Any]) -> tuple[Any, Any]:
        """The product of each p and q that divides `polynomial`, and what is left of it."""
        common = sympy.S.One
        for p, q in chances.items():
            opened, closed = polynomial.subs(self(p), 0), polynomial.subs(self(p), 1)
            if closed and not opened:
                common *= p
                polynomial = closed
            elif opened and not closed:
                common *= q
                polynomial = opened
        return common, polynomial

    def _combine(self, part: Any, arguments: list[Any]) -> Any:
        """The polynomial of a number, a sum, a product or a power, from those of its arguments."""
        if part.is_Rational:
            return self.number(part)
        if part.is_Add:
            return sum(arguments)
        factors = arguments if part.is_Mul else [arguments[0]] * int(part.exp)
        if prod(map(len, factors)) > MAX_TERMS:
            raise LimitError(
                f"multiplied out, the formula has over {MAX_TERMS:,} terms; take a smaller network"
            )
        return prod(factors)


def product(factor: Any, formula: Any) -> Any:
    """`factor * formula`, as -x*(a + b) in place of x*(-a - b)."""
    if all(term.as_coeff_Mul()[0] < 0 for term in sympy.Add.make_args(formula)):
        return sympy.Mul(-1, factor, -formula)
    return factor * formula

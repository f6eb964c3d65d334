"""Formulas multiplied out, which is how two of them are shown to be equal."""

from collections.abc import Collection
from fractions import Fraction
from math import prod
from typing import Any

import sympy
from sympy.polys.rings import PolyRing

from ...networks.errors import LimitError
from ...networks.symbols import fold

MAX_TERMS = 20_000


class Polynomials:
    """Exact polynomials in `atoms`: symbols, or parts of a formula that are to stay whole."""

    def __init__(self, atoms: Collection[Any]) -> None:
        self._ring: Any = PolyRing([f"x{number}" for number in range(len(atoms))], sympy.QQ)
        self._known = dict(zip(atoms, self._ring.gens, strict=True))

    def number(self, value: Fraction) -> Any:
        return self._ring(sympy.QQ(value.numerator, value.denominator))

    def __call__(self, formula: Any) -> Any:
        return fold(formula, self._combine, self._known)

    def _combine(self, part: Any, arguments: list[Any]) -> Any:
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

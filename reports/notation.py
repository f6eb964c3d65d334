"""Nested formulas as text or LaTeX, in time linear in their length.

sympy's own printers recurse, and sort every sum again wherever it occurs.
"""

import json
import re
from typing import Any, NamedTuple

from ..networks.symbols import fold, too_large
from .wording import amount, one_line

MAX_FORMULA_LENGTH = 200_000
"""The most characters in one formula."""

MAX_DIGITS = 4000
"""Python turns no more than 4,300 digits into text, or back."""

_BITS_A_DIGIT = 3.32

_LATEX_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {
        mark: rf"\text{word}{{}}"
        for mark, word in {
            "\\": "backslash",
            "^": "asciicircum",
            "~": "asciitilde",
            "<": "less",
            ">": "greater",
            "|": "bar",
        }.items()
    }
)


class _Written(NamedTuple):
    """A part of a formula as text, with what the part around it must know to place it."""

    text: str
    """Without its sign, unless it is a sum."""
    is_negative: bool = False
    is_sum: bool = False
    """If so, it needs brackets within a product."""
    is_divisor: bool = False
    """If so, the part is 1/text, and goes below the line of a product."""


class Notation:
    """Writes what `sympy.sympify` reads back. One instance shares work between its formulas."""

    times = "*"

    def __init__(self) -> None:
        self._known: dict[Any, _Written] = {}

    def __call__(self, formula: Any) -> str:
        written = fold(formula, self._write, self._known)
        if written.is_divisor:
            written = self._product(1, [written])
        return f"-{written.text}" if written.is_negative else written.text

    def symbol(self, name: str) -> str:
        return name if name.isascii() and name.isidentifier() else f"Symbol({name!a})"

    def ratio(self, number: Any) -> tuple[str, str]:
        """The numerator and denominator of a positive number."""
        if max(number.p, number.q).bit_length() > MAX_DIGITS * _BITS_A_DIGIT:
            raise too_large(f"hold a number of over {MAX_DIGITS:,} digits", "round the figures")
        return str(number.p), str(number.q)

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def power(self, base: str, exponent: int) -> str:
        return f"{base}**{exponent}"

    def quotient(self, above: list[_Written], below: list[_Written]) -> str:
        divisor = self._factors(below)
        return f"{self._factors(above)}/{self.bracketed(divisor) if len(below) > 1 else divisor}"

    def _write(self, part: Any, arguments: list[_Written]) -> _Written:
        """Write one node of sympy's tree, given its `arguments` as they were written."""
        if part.is_Symbol:
            return _Written(self.symbol(part.name))
        if part.is_Rational:
            return self._product(part, [])
        if part.is_Pow:
            base = arguments[0]
            exponent = int(part.exp)
            if abs(exponent) > 1:
                base = _Written(self.power(self._factors([base]), abs(exponent)))
            return base._replace(is_divisor=exponent < 0)
        if part.is_Mul and part.args[0].is_Rational:  # sympy puts a product's number first
            written = self._product(part.args[0], arguments[1:])
        elif part.is_Mul:
            written = self._product(1, arguments)
        else:
            written = self._sum(part.args, arguments)
        if len(written.text) > MAX_FORMULA_LENGTH:
            raise too_large(f"be over {MAX_FORMULA_LENGTH:,} characters long")
        return written

    def _sum(self, parts: tuple[Any, ...], terms: list[_Written]) -> _Written:
        """Numbers, symbols, then products, as in C + p*(...) + q*(...); minus signs last."""
        terms = [self._product(1, [term]) if term.is_divisor else term for term in terms]
        ranked = sorted(
            zip(terms, parts, strict=True),
            key=lambda pair: (pair[0].is_negative, pair[1].is_Mul, not pair[1].is_Rational),
        )
        text = "".join((" - " if term.is_negative else " + ") + term.text for term, _ in ranked)
        first_term, _ = ranked[0]
        sign = "-" if first_term.is_negative else ""
        return _Written(sign + text[len(" + ") :], is_sum=True)

    def _product(self, number: Any, factors: list[_Written]) -> _Written:
        """A rational `number` times some factors, as one fraction if anything divides."""
        numerator, denominator = ("1", "1") if abs(number) == 1 else self.ratio(abs(number))
        above = [] if numerator == "1" else [_Written(numerator)]
        below = [] if denominator == "1" else [_Written(denominator)]
        for factor in sorted(factors, key=_factor_rank):
            side = below if factor.is_divisor else above
            side.append(factor)
        above = above or [_Written("1")]
        text = self.quotient(above, below) if below else self._factors(above)
        return _Written(text, is_negative=number.numerator < 0)

    def _factors(self, factors: list[_Written]) -> str:
        texts = (self.bracketed(each.text) if each.is_sum else each.text for each in factors)
        return self.times.join(texts)


def _factor_rank(factor: _Written) -> tuple[int, bool]:
    """In a product, chances come before costs; then come the sums, the shortest first."""
    sum_length = len(factor.text) if factor.is_sum else 0
    return sum_length, factor.text.startswith("C_")


class Text(Notation):
    """For people: a name that could be taken for arithmetic goes in quotes."""

    def symbol(self, name: str) -> str:
        letter, mark, rest = name.partition("_")
        is_plain = re.fullmatch(r"\w*", rest)
        return name if is_plain else letter + mark + json.dumps(one_line(rest), ensure_ascii=False)


class Rounded(Text):
    """For people, with fractions as decimals of six digits."""

    def ratio(self, number: Any) -> tuple[str, str]:
        fits_float = 1e-300 < float(number) < 1e300 or number.is_zero
        decimal = amount(float(number), 6).replace(",", "") if fits_float else str(number.n(6))
        return decimal, "1"


class Latex(Notation):
    times = r" \, "

    def symbol(self, name: str) -> str:
        letter, _, rest = name.partition("_")
        return rf"{letter}_{{{latex_text(rest)}}}" if rest else letter

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"

    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{{{exponent}}}"

    def quotient(self, above: list[_Written], below: list[_Written]) -> str:
        def side(factors: list[_Written]) -> str:
            # A lone sum needs no brackets above or below the line.
            return factors[0].text if len(factors) == 1 else self._factors(factors)

        return rf"\frac{{{side(above)}}}{{{side(below)}}}"


def latex_aligned(equations: list[str]) -> str:
    """Equations one to a line, lined up at the & in each."""
    return "\\begin{aligned}\n" + " \\\\\n".join(equations) + "\n\\end{aligned}"


def latex_text(text: str) -> str:
    """A user's text for use within LaTeX mathematics."""
    return rf"\text{{{one_line(text).translate(_LATEX_ESCAPES)}}}"

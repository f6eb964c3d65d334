"""Nested formulas as text or LaTeX, in time linear in their length.

sympy's own printers recurse, and sort every sum again wherever it occurs.
"""

import json
import re
from typing import Any, NamedTuple

from ..networks.symbols import fold, too_large
from .wording import amount, one_line

MAX_FORMULA_LENGTH = 200_000
MAX_DIGITS = 4000
"""Python turns no more than 4,300 digits into text, or back."""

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
    text: str
    """Without its sign."""
    is_negative: bool = False
    is_sum: bool = False
    is_divisor: bool = False


class Notation:
    """Writes what `sympy.sympify` reads back. One instance shares work between its formulas."""

    times = "*"

    def __init__(self) -> None:
        self._known: dict[Any, _Written] = {}

    def __call__(self, formula: Any) -> str:
        written = fold(formula, self._write, self._known)
        if written.is_divisor:
            written = self._product(1, [written])
        return "-" * written.is_negative + written.text

    def symbol(self, name: str) -> str:
        return name if name.isascii() and name.isidentifier() else f"Symbol({name!a})"

    def ratio(self, number: Any) -> tuple[str, str]:
        """The numerator and denominator of a positive number."""
        if max(number.p, number.q).bit_length() > MAX_DIGITS * 3.32:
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
        if part.is_Symbol:
            return _Written(self.symbol(part.name))
        if part.is_Rational:
            return self._product(part, [])
        if part.is_Pow:
            base, exponent = arguments[0], int(part.exp)
            if abs(exponent) > 1:
                base = _Written(self.power(self._factors([base]), abs(exponent)))
            return base._replace(is_divisor=exponent < 0)
        if part.is_Mul:
            has_number = part.args[0].is_Rational
            written = self._product(part.args[0] if has_number else 1, arguments[has_number:])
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
        return _Written("-" * ranked[0][0].is_negative + text[3:], is_sum=True)

    def _product(self, number: Any, factors: list[_Written]) -> _Written:
        """Chances come before costs, and short factors before long ones."""
        top, bottom = ("1", "1") if abs(number) == 1 else self.ratio(abs(number))
        factors = sorted(factors, key=lambda f: (f.is_sum and len(f.text), f.text[:2] == "C_"))
        above = [_Written(top)] * (top != "1") + [f for f in factors if not f.is_divisor]
        below = [_Written(bottom)] * (bottom != "1") + [f for f in factors if f.is_divisor]
        above = above or [_Written("1")]
        return _Written(
            self.quotient(above, below) if below else self._factors(above), number.numerator < 0
        )

    def _factors(self, factors: list[_Written]) -> str:
        return self.times.join(self.bracketed(f.text) if f.is_sum else f.text for f in factors)


class Text(Notation):
    """For people: a name that could be taken for arithmetic goes in quotes."""

    def symbol(self, name: str) -> str:
        letter, mark, rest = name.partition("_")
        is_plain = re.fullmatch(r"\w*", rest)
        return name if is_plain else letter + mark + json.dumps(one_line(rest), ensure_ascii=False)


class Rounded(Text):
    def ratio(self, number: Any) -> tuple[str, str]:
        fits_float = 1e-300 < float(number) < 1e300 or number.is_zero
        return amount(float(number), 6).replace(",", "") if fits_float else str(number.n(6)), "1"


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
        top, bottom = (s[0].text if len(s) == 1 else self._factors(s) for s in (above, below))
        return rf"\frac{{{top}}}{{{bottom}}}"


def latex_text(text: str) -> str:
    """A user's text for use within LaTeX mathematics."""
    return rf"\text{{{one_line(text).translate(_LATEX_ESCAPES)}}}"

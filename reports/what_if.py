"""What happens as figures vary: break-even points, differences of plans, merit curves."""

from fractions import Fraction
from itertools import groupby, pairwise
from math import inf
from typing import Any

import sympy
from rich.console import Group, RenderableType

from ..networks.symbolic_odds import symbolic_odds
from ..networks.symbols import Keep
from ..strategies.insight.break_even import BreakEven, Piece, Value
from ..strategies.insight.difference import cost_difference
from ..strategies.insight.merit_curve import MeritCurve
from ..strategies.planning import Plan
from .formulas import LABELS, with_decimals
from .notation import Latex, Notation, Rounded, Text
from .theorems import plain_table
from .wording import amount, counted, one_line

NEAREST = 6
"""The pieces shown on each side of the present one."""


def break_even_json(found: BreakEven) -> dict[str, Any]:
    write = Notation()
    return {
        "figure": found.figure,
        "present": float(found.present),
        "unproven_below": found.unproven_below,
        "unproven_above": found.unproven_above,
        "searches": found.searches,
        "pieces": [
            {
                "low": float(piece.low),
                "high": None if piece.high == inf else float(piece.high),
                "exact_low": write(sympy.Rational(piece.low)),
                "first_test": found.first_test(piece),
                "expected_cost": write(_cost(found, piece)),
                "change": before and found.change(before, piece)._asdict(),
            }
            for before, piece in pairwise((None, *found.pieces))
            if piece
        ],
    }


def break_even_text(found: BreakEven) -> RenderableType:
    figure, now = Text().symbol(found.figure), found.present_piece
    digits = _digits_to_part([found.present, *(piece.low for piece in found.pieces)])

    def point(value: Value) -> str:
        """A plain fraction where its decimals would go on."""
        decimal = amount(float(value), digits)
        is_exact = value == inf or Fraction(decimal.replace(",", "")) == value
        is_plain = not is_exact and Fraction(value).denominator < 1000
        return "∞" if value == inf else f"{value} ≈ {decimal}" if is_plain else decimal

    lines = [
        f"{figure} is now {point(found.present)}. The optimal plan stays optimal from "
        f"{point(now.low)} to {point(now.high)}."
    ]
    runs = [list(run) for _, run in groupby(found.pieces, found.first_test)]
    lines += [
        f"The first test changes from {found.first_test(old[0])} to {found.first_test(new[0])} "
        f"at {figure} = {point(new[0].low)}."
        for old, new in pairwise(runs)
    ] or [f"The first test is {found.first_test(now) or 'not needed'} throughout."]
    if found.unproven_below or found.unproven_above:
        lines.append(
            f"That is proven only from {point(found.pieces[0].low)} to "
            f"{point(found.pieces[-1].high)}: allow more searches, or more effort, to go further."
        )

    at = found.pieces.index(now)
    rows = [
        (
            "now" if piece is now else "",
            point(piece.low),
            point(piece.high),
            found.first_test(piece) or "none",
            Rounded()(_cost(found, piece)),
            ""
            if piece is now
            else _change(found, found.pieces[place + (place < at) * 2 - 1], piece),
        )
        for place, piece in enumerate(found.pieces)
        if abs(place - at) <= NEAREST
    ]
    header = "", "From", "To", "First test", "Expected cost", "What changes"
    parts = [*map(one_line, lines), "", plain_table(header, rows)]
    if hidden := len(found.pieces) - len(rows):
        parts.append(f"The JSON output also has the {counted(hidden, 'plan')} further out.")
    return Group(*parts)


def _cost(found: BreakEven, piece: Piece) -> Any:
    return piece.line.base + piece.line.slope * sympy.Symbol(found.figure)


def _change(found: BreakEven, old: Piece, new: Piece) -> str:
    after, old_test, new_test = found.change(old, new)
    where = ", ".join(f"{test} {outcome}" for test, outcome in after[-3:])
    where = f"after {'…, ' * (len(after) > 3)}{where}" if after else "first"
    return f"{where}: {new_test} in place of {old_test}"


def _digits_to_part(values: list[Value]) -> int:
    """Enough significant digits to tell the values apart, and from 1."""
    distinct = {*map(float, values), 1.0}
    enough = (n for n in range(6, 17) if len({amount(x, n) for x in distinct}) == len(distinct))
    return next(enough, 17)


def difference_json(first: Plan, second: Plan, keep: Keep = None) -> dict[str, Any]:
    return {
        "strategies": [first.strategy, second.strategy],
        "formula": Notation()(cost_difference(first, second, keep)),
        "difference": float(cost_difference(first, second, ())),
    }


def difference_text(first: Plan, second: Plan, keep: Keep = None, latex: bool = False) -> str:
    """How much more the first plan costs, and the value of one kept figure at which they tie."""
    formula: Any = cost_difference(first, second, keep, with_q=True)
    if latex:
        return Latex()(formula)
    gap = float(cost_difference(first, second, ()))
    lines = [
        f"{one_line(first.strategy)} - {one_line(second.strategy)} = {with_decimals(formula)}",
        f"At the present figures: {amount(first.expected_cost, 6)} - "
        f"{amount(second.expected_cost, 6)} = {amount(gap, 6)}",
    ]
    if keep is not None and len(keep) == 1 and formula.free_symbols:
        [symbol] = formula.free_symbols
        tie = -formula.subs(symbol, 0) / formula.diff(symbol)
        if 0 <= tie <= (inf if symbol.name[0] == "C" else 1):
            lines.append(f"The two plans cost the same at {Text()(symbol)} = {with_decimals(tie)}")
    return "\n".join(lines)


def merit_curve_text(curve: MeritCurve) -> RenderableType:
    """The formula of each line of the curve, to six digits."""
    network, write = curve.network, Rounded()
    odds = symbolic_odds(network, {curve.figure})
    formulas = (getattr(odds.merits(network.test_named(n)), curve.factor) for n in curve.merits)
    texts = ("undefined" if formula is None else write(formula) for formula in formulas)
    return plain_table(("Switch", LABELS[curve.factor][0]), zip(curve.merits, texts, strict=True))

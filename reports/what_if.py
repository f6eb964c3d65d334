"""What happens as figures vary: break-even points, differences of plans, merit curves."""

from collections.abc import Iterator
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
from ..strategies.plans import Plan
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
    """The verdict, then the plans nearest to the present one, then what sets each apart."""
    digits = _digits_to_part([found.present, *(piece.low for piece in found.pieces)])
    now, at = found.present_piece, found.pieces.index(found.present_piece)
    shown = found.pieces[max(at - NEAREST, 0) : at + NEAREST + 1]
    rows = [
        (
            "now" if piece is now else "",
            _decimal(piece.low, digits),
            _decimal(piece.high, digits),
            found.first_test(piece) or "none",
            Rounded()(_cost(found, piece)),
        )
        for piece in shown
    ]
    changes = [
        f"Below {_point(upper.low, digits)}, {_change(found, upper, lower)}."
        if upper.low <= now.low
        else f"Above {_point(upper.low, digits)}, {_change(found, lower, upper)}."
        for lower, upper in pairwise(shown)
    ]
    if hidden := len(found.pieces) - len(shown):
        changes.append(f"The JSON output also has the {counted(hidden, 'plan')} further out.")
    return Group(
        *map(one_line, _verdict(found, digits)),
        "",
        plain_table(("", "From", "To", "First test", "Expected cost"), rows),
        *map(one_line, ["", *changes] if changes else []),
    )


def _verdict(found: BreakEven, digits: int) -> Iterator[str]:
    figure, now = Text().symbol(found.figure), found.present_piece
    yield (
        f"{figure} is now {_point(found.present, digits)}. The optimal plan stays optimal from "
        f"{_point(now.low, digits)} to {_point(now.high, digits)}."
    )
    runs = [list(run) for _, run in groupby(found.pieces, found.first_test)]
    for old, new in pairwise(runs):
        yield (
            f"The first test changes from {found.first_test(old[0])} to {found.first_test(new[0])} "
            f"at {figure} = {_point(new[0].low, digits)}."
        )
    if len(runs) == 1 and found.first_test(now):
        yield f"The first test is {found.first_test(now)} throughout."
    if found.unproven_below or found.unproven_above:
        yield (
            f"That is proven only from {_point(found.pieces[0].low, digits)} to "
            f"{_point(found.pieces[-1].high, digits)}: allow more searches or effort to go further."
        )


def _decimal(value: Value, digits: int) -> str:
    return "∞" if value == inf else amount(float(value), digits)


def _point(value: Value, digits: int) -> str:
    """With its fraction, if that is plain and its decimals go on."""
    decimal = _decimal(value, digits)
    if value == inf or Fraction(decimal.replace(",", "")) == value:
        return decimal
    return f"{value} ≈ {decimal}" if Fraction(value).denominator < 1000 else decimal


def _cost(found: BreakEven, piece: Piece) -> Any:
    return piece.line.base + piece.line.slope * sympy.Symbol(found.figure)


def _change(found: BreakEven, old: Piece, new: Piece) -> str:
    after, old_test, new_test = found.change(old, new)
    where = ", ".join(f"{test} {outcome}" for test, outcome in after[-3:])
    where = f"after {'…, ' * (len(after) > 3)}{where}" if after else "first"
    return f"test {new_test} in place of {old_test} {where}"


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

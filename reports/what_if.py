"""What happens as figures vary: break-even points, differences of plans, merit curves.

A plan's expected cost is linear in any one figure, so the optimal cost is piecewise linear in it.
A piece is a range of the figure over which one plan is optimal, and pieces meet at break-even
points.
"""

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

_MOST_OUTCOMES = 3
"""Of those that lead to where two plans part, only the last few are named."""

_FLOAT_DIGITS = 17
"""So many digits tell any two floats apart."""


def break_even_json(found: BreakEven) -> dict[str, Any]:
    write = Notation()
    pieces = []
    before = None
    for piece in found.pieces:
        pieces.append(
            {
                "low": float(piece.low),
                "high": None if piece.high == inf else float(piece.high),
                "exact_low": write(sympy.Rational(piece.low)),
                "first_test": found.first_test(piece),
                "expected_cost": write(_cost_formula(found, piece)),
                "change": None if before is None else found.change(before, piece)._asdict(),
            }
        )
        before = piece
    return {
        "figure": found.figure,
        "present": float(found.present),
        "unproven_below": found.unproven_below,
        "unproven_above": found.unproven_above,
        "searches": found.searches,
        "pieces": pieces,
    }


def break_even_text(found: BreakEven) -> RenderableType:
    """A summary, then the plans nearest to the present one, then what sets each apart."""
    digits = _digits_to_part([found.present, *(piece.low for piece in found.pieces)])
    present = found.present_piece
    place = found.pieces.index(present)
    shown = found.pieces[max(place - NEAREST, 0) : place + NEAREST + 1]
    rows = [
        (
            "now" if piece is present else "",
            _decimal(piece.low, digits),
            _decimal(piece.high, digits),
            found.first_test(piece) or "none",
            Rounded()(_cost_formula(found, piece)),
        )
        for piece in shown
    ]

    # Each change is told as it is met on the way out from the present value.
    changes = []
    for lower, upper in pairwise(shown):
        point = _point(upper.low, digits)
        if upper.low <= present.low:
            changes.append(f"Below {point}, {_change(found, upper, lower)}.")
        else:
            changes.append(f"Above {point}, {_change(found, lower, upper)}.")
    if hidden := len(found.pieces) - len(shown):
        changes.append(f"The JSON output also has the {counted(hidden, 'plan')} further out.")

    blocks: list[RenderableType] = [*map(one_line, _summary(found, digits)), ""]
    blocks.append(plain_table(("", "From", "To", "First test", "Expected cost"), rows))
    if changes:
        blocks += ["", *map(one_line, changes)]
    return Group(*blocks)


def _summary(found: BreakEven, digits: int) -> Iterator[str]:
    """How far the present plan stays optimal, and where the first test changes."""
    figure = Text().symbol(found.figure)
    present = found.present_piece
    yield (
        f"{figure} is now {_point(found.present, digits)}. The optimal plan stays optimal from "
        f"{_point(present.low, digits)} to {_point(present.high, digits)}."
    )
    # The first piece of each run of pieces that start with the same test.
    run_starts = [next(run) for _, run in groupby(found.pieces, found.first_test)]
    for old, new in pairwise(run_starts):
        yield (
            f"The first test changes from {found.first_test(old)} to {found.first_test(new)} "
            f"at {figure} = {_point(new.low, digits)}."
        )
    if len(run_starts) == 1 and found.first_test(present):
        yield f"The first test is {found.first_test(present)} throughout."
    if found.unproven_below or found.unproven_above:
        yield (
            f"That is proven only from {_point(found.pieces[0].low, digits)} to "
            f"{_point(found.pieces[-1].high, digits)}: allow more searches or effort to go further."
        )


def _decimal(value: Value, digits: int) -> str:
    return "∞" if value == inf else amount(float(value), digits)


def _point(value: Value, digits: int) -> str:
    """A value in decimals, and as a fraction too if they are rounded and it is a simple one."""
    decimal = _decimal(value, digits)
    if value == inf or Fraction(decimal.replace(",", "")) == value:
        return decimal
    return f"{value} ≈ {decimal}" if Fraction(value).denominator < 1000 else decimal


def _cost_formula(found: BreakEven, piece: Piece) -> Any:
    return piece.line.base + piece.line.slope * sympy.Symbol(found.figure)


def _change(found: BreakEven, old: Piece, new: Piece) -> str:
    """Where two plans part, as in "test b in place of c after a open"."""
    path, old_test, new_test = found.change(old, new)
    outcomes = [f"{test} {outcome}" for test, outcome in path[-_MOST_OUTCOMES:]]
    if len(path) > _MOST_OUTCOMES:
        outcomes.insert(0, "…")
    where = f"after {', '.join(outcomes)}" if path else "first"
    return f"test {new_test} in place of {old_test} {where}"


def _digits_to_part(values: list[Value]) -> int:
    """Enough significant digits, from 6 up, to tell the values from each other and from 1."""
    distinct = {*map(float, values), 1.0}
    for digits in range(6, _FLOAT_DIGITS):
        if len({amount(value, digits) for value in distinct}) == len(distinct):
            return digits
    return _FLOAT_DIGITS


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
        tie = -formula.subs(symbol, 0) / formula.diff(symbol)  # the root of a straight line
        is_cost = symbol.name.startswith("C")
        highest = inf if is_cost else 1
        if 0 <= tie <= highest:
            lines.append(f"The two plans cost the same at {Text()(symbol)} = {with_decimals(tie)}")
    return "\n".join(lines)


def merit_curve_text(curve: MeritCurve) -> RenderableType:
    """Each switch's merit factor as a formula in the varied figure, to six digits."""
    network = curve.network
    odds = symbolic_odds(network, {curve.figure})
    write = Rounded()
    rows = []
    for name in curve.merits:
        formula = getattr(odds.merits(network.test_named(name)), curve.factor)
        rows.append((name, "undefined" if formula is None else write(formula)))
    label, _ = LABELS[curve.factor]
    return plain_table(("Switch", label), rows)

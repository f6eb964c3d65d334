"""Which plan is optimal at each value of one figure.

A plan's cost is a straight line in any one cost or probability, so the optimum is the lower
envelope of lines, and concave. A plan that is optimal at two values is therefore optimal between
them, and one exact search where two lines cross either proves the corner or finds a lower line
(Eisner and Severance's method). Lines are exact fractions; "optimal" is to the tie tolerance.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from math import inf
from typing import NamedTuple, TypeAlias

from ...networks.errors import LimitError
from ...networks.exact import exact_figures, places_of, present_value, with_figure
from ...networks.network import MAX_COST
from ...networks.problem import Problem
from ..budget import Budget
from ..cost_formula import cost_under, diagram_of
from ..diagram import Diagram
from ..planning import Plan, plan, score
from ..rules.fixed_order import in_order
from ..ties import TOLERANCE

Value: TypeAlias = Fraction | float
"""A fraction, or infinity."""

MOST_SEARCHES = 200

_CLEARLY_LESS = 1 - Fraction(str(TOLERANCE))


class Line(NamedTuple):
    """A plan whose expected cost is `base + slope * figure`."""

    diagram: Diagram
    base: Fraction
    slope: Fraction

    def at(self, value: Value) -> Fraction:
        """The cost at `value`; at infinity, the cost per unit of the figure."""
        return self.slope if value == inf else self.base + self.slope * Fraction(value)


class Piece(NamedTuple):
    low: Value
    high: Value
    line: Line


class Change(NamedTuple):
    """The earliest point at which two plans differ."""

    after: tuple[tuple[str, str], ...]
    """The tests and outcomes that lead there."""
    old_test: str
    new_test: str


@dataclass(frozen=True)
class BreakEven:
    problem: Problem
    figure: str
    present: Fraction
    pieces: tuple[Piece, ...]
    """Ascending and adjoining. Nothing is claimed beyond them."""
    unproven_below: bool
    unproven_above: bool
    """Whether the searches ran out short of that end of the figure's range."""
    searches: int

    @property
    def present_piece(self) -> Piece:
        return next(piece for piece in self.pieces if self.present <= piece.high)

    def first_test(self, piece: Piece) -> str | None:
        tests = piece.line.diagram.tests
        return self.problem.names[tests[0]] if len(tests) else None

    def change(self, old: Piece, new: Piece) -> Change:
        names, one, other = self.problem.names, old.line.diagram, new.line.diagram
        pending, seen = deque([(0, 0, ())]), set()
        while True:
            node, twin, after = pending.popleft()
            if (test := int(one.tests[node])) != other.tests[twin]:
                return Change(after, names[test], names[other.tests[twin]])
            for outcome, word in enumerate(self.problem.outcomes(test)):
                pair = int(one.children[node, outcome]), int(other.children[twin, outcome])
                if pair[0] >= 0 and pair not in seen:
                    seen.add(pair)
                    pending.append((*pair, (*after, (names[test], word))))


class _UnprovenError(Exception):
    """A search ended without a proof, or none is left to make."""


def break_even(
    problem: Problem,
    figure: str,
    budget: Budget | None = None,
    most_searches: int = MOST_SEARCHES,
) -> BreakEven:
    """The optimal plans over the whole range of `figure`, such as "C_s3" or "p_s1".

    It works outwards from the present value, with at most `most_searches` searches each way and
    `budget` for each, and stops where a search proves nothing.
    """
    present = present_value(problem, figure)
    [(field, test)] = places_of(problem, [figure])
    at_zero, at_one = (exact_figures(problem, {figure: Fraction(x)}) for x in (0, 1))
    searches = allowed = 0

    def line_of(found: Plan) -> Line:
        diagram = diagram_of(found)
        base = Fraction(cost_under(diagram, problem, at_zero))
        return Line(diagram, base, cost_under(diagram, problem, at_one) - base)

    def best_at(value: Value) -> Line:
        nonlocal searches
        if value == inf:  # no plan makes the test more seldom than one that leaves it till last
            order = sorted(range(len(problem.names)), key=lambda other: other == test)
            return line_of(score(problem, in_order(problem, order), "last"))
        if searches >= allowed or value > MAX_COST:
            raise _UnprovenError
        searches += 1
        found = plan(with_figure(problem, figure, Fraction(value)), "optimal", budget)
        if not found.proven_optimal:
            raise _UnprovenError
        return line_of(found)

    try:
        allowed = 1
        now = best_at(present)
    except _UnprovenError:
        raise LimitError(
            "no plan was proven optimal at the present figures; allow the search more effort"
        ) from None
    ends, sides = (Fraction(0), inf if field == "costs" else Fraction(1)), list[list[Piece]]()
    for end in ends:
        allowed = searches + most_searches
        sides.append(list(_outwards(now, present, end, best_at)))
    pieces = _joined([*reversed(sides[0]), *sides[1]])
    unproven = pieces[0].low != ends[0], pieces[-1].high != ends[1]
    return BreakEven(problem, figure, present, pieces, *unproven, searches)


def _outwards(
    near: Line, start: Value, end: Value, best_at: Callable[[Value], Line]
) -> Iterator[Piece]:
    """The pieces from `start` towards `end`. Throughout, `near` is proven as far as `reached`."""
    reached = start
    try:
        ahead = [(end, best_at(end))] if end != start else []
        while ahead:
            until, far = ahead[-1]
            if far.at(until) < near.at(until) * _CLEARLY_LESS:
                low, high = sorted((reached, until))
                gain = near.slope - far.slope
                corner = min(max((far.base - near.base) / gain, low), high) if gain else reached
                best = best_at(corner)
                if best.at(corner) < min(near.at(corner), far.at(corner)) * _CLEARLY_LESS:
                    ahead.append((corner, best))
                    continue
                yield Piece(min(start, corner), max(start, corner), near)
                near, start = far, corner
            reached = ahead.pop()[0]
    except (_UnprovenError, LimitError):
        pass
    yield Piece(min(start, reached), max(start, reached), near)


def _joined(pieces: list[Piece]) -> tuple[Piece, ...]:
    """Without pieces of no width, and with neighbours on the same line as one."""
    wide = [piece for piece in pieces if piece.low < piece.high] or pieces[:1]
    runs = (list(run) for _, run in groupby(wide, lambda piece: piece.line[1:]))
    return tuple(run[0]._replace(high=run[-1].high) for run in runs)

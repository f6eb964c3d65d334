"""Which plan is optimal at each value of one figure.

A plan's cost is a straight line in any one cost or probability, so the optimum is the lower
envelope of lines, and concave. A plan that is optimal at two values is therefore optimal between
them, and one exact search where two lines cross either proves the corner or finds a lower line
(Eisner and Severance's method). Lines are exact fractions; "optimal" is to the tie tolerance.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from math import inf
from typing import NamedTuple, TypeAlias

from ...display import Displayed
from ...networks.errors import LimitError
from ...networks.exact import exact_figures, places_of, present_value, with_figure
from ...networks.network import MAX_COST
from ...networks.problem import Problem
from ..diagram import Diagram
from ..exact_cost import MAX_STEPS, cost_under, diagram_of
from ..generic.fixed_order import in_order
from ..planning import plan
from ..plans import Plan
from ..registry import fast_rule, lay_out
from ..scoring import FEW_TESTS, score
from ..search.budget import Budget
from ..ties import TOLERANCE

Value: TypeAlias = Fraction | float
"""A fraction, or infinity."""

MOST_SEARCHES = 200
MOST_FAILURES = 4
"""Searches each way that may end unproven. Their plans still show where to look next."""

DEFAULT_EFFORT = 3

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


class Divergence(NamedTuple):
    """The earliest point at which two plans differ."""

    after: tuple[tuple[str, str], ...]
    """The tests and outcomes that lead there."""
    old_test: str
    new_test: str


@dataclass(frozen=True)
class BreakEven(Displayed):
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

    def change(self, old: Piece, new: Piece) -> Divergence:
        names, one, other = self.problem.names, old.line.diagram, new.line.diagram
        pending: deque[tuple[int, int, tuple[tuple[str, str], ...]]] = deque([(0, 0, ())])
        seen = set()
        while True:
            node, twin, after = pending.popleft()
            if (test := int(one.tests[node])) != other.tests[twin]:
                return Divergence(after, names[test], names[other.tests[twin]])
            for outcome, word in enumerate(self.problem.outcome_words(test).labels):
                pair = int(one.children[node, outcome]), int(other.children[twin, outcome])
                if pair[0] >= 0 and pair not in seen:
                    seen.add(pair)
                    pending.append((*pair, (*after, (names[test], word))))


class _Searcher:
    """Finds the best plan at a value of the figure, and keeps count."""

    def __init__(self, problem: Problem, figure: str, budget: Budget) -> None:
        self.problem, self.figure, self.meter = problem, figure, budget.start(DEFAULT_EFFORT)
        self._at_zero, self._at_one = (exact_figures(problem, {figure: x}) for x in (0, 1))
        self.searches = self.failures = 0

    def best_at(self, value: Value) -> tuple[Line, bool]:
        """The best line found, and whether it is proven."""
        if value == inf:  # no plan makes the test more seldom than one that leaves it till last
            [(_, test)] = places_of(self.problem, [self.figure])
            order = sorted(range(len(self.problem.names)), key=lambda other: other == test)
            return self._line(score(self.problem, in_order(self.problem, order), "last")), True
        seconds = self.meter.share(0.5).seconds
        budget = replace(self.meter.budget, effort=self.meter.effort, time_limit=seconds)
        found = plan(
            with_figure(self.problem, self.figure, value), "optimal", budget
        ).uninterrupted()
        self.searches += 1
        self.failures += not found.proven_optimal
        return self._line(found), found.proven_optimal

    def _line(self, found: Plan) -> Line:
        diagram = diagram_of(found)
        base = Fraction(cost_under(diagram, self.problem, self._at_zero))
        return Line(diagram, base, cost_under(diagram, self.problem, self._at_one) - base)

    def outwards(self, near: Line, start: Value, end: Value, most: int) -> Iterator[Piece]:
        """The pieces from `start` towards `end`. Throughout, `near` is proven up to `reached`."""
        reached, searches, failures = start, self.searches + most, self.failures + MOST_FAILURES
        with suppress(LimitError):  # a plan too large for exact arithmetic ends the walk
            ahead = [(end, *self.best_at(end))] if most and end != start else []
            while ahead:
                until, far, far_is_proven = ahead[-1]
                if not far.at(until) < near.at(until) * _CLEARLY_LESS:
                    reached = until if far_is_proven else reached
                    ahead.pop()
                    continue
                corner = _crossing(near, far, reached, until)
                if self.searches >= searches or self.failures >= failures or corner > MAX_COST:
                    break
                best, is_proven = self.best_at(corner)
                if best.at(corner) < min(near.at(corner), far.at(corner)) * _CLEARLY_LESS:
                    ahead.append((corner, best, is_proven))
                elif is_proven:
                    yield Piece(min(start, corner), max(start, corner), near)
                    near, start, reached = far, corner, corner
                else:
                    break
        yield Piece(min(start, reached), max(start, reached), near)


def break_even(
    problem: Problem,
    figure: str,
    budget: Budget | None = None,
    most_searches: int = MOST_SEARCHES,
) -> BreakEven:
    """The optimal plans over the whole range of `figure`, such as "C_s3" or "p_s1".

    It works outwards from the present value, with at most `most_searches` searches each way, and
    stops where they prove nothing. The budget's effort is for each search, and its time for all.
    """
    present, budget = present_value(problem, figure), budget or Budget()
    if budget.effort is None and budget.time_limit is None:
        _check_size(problem)
    searcher = _Searcher(problem, figure, budget)
    now, is_proven = searcher.best_at(present)
    if not is_proven:
        raise LimitError("no plan was proven optimal at the present figures; allow more effort")
    ends = Fraction(0), inf if figure[0] == "C" else Fraction(1)
    below, above = (list(searcher.outwards(now, present, end, most_searches)) for end in ends)
    pieces = _joined([*reversed(below), *above])
    unproven = pieces[0].low != ends[0], pieces[-1].high != ends[1]
    return BreakEven(problem, figure, present, pieces, *unproven, searcher.searches)


def _check_size(problem: Problem) -> None:
    """Refuse at once where even a first plan is too long for exact arithmetic."""
    if len(problem.names) > FEW_TESTS and lay_out(problem, fast_rule(problem), MAX_STEPS) is None:
        raise LimitError(
            f"a first plan has more than the {MAX_STEPS:,} steps that a formula allows; take a "
            "smaller problem, or state an effort to search for a shorter plan"
        )


def _crossing(near: Line, far: Line, reached: Value, until: Value) -> Value:
    """Where two lines cross, which only the tie tolerance can put outside the two values."""
    if near.slope == far.slope:
        return reached
    return sorted((reached, (far.base - near.base) / (near.slope - far.slope), until))[1]


def _joined(pieces: list[Piece]) -> tuple[Piece, ...]:
    """Without pieces of no width, and with neighbours on the same line as one."""
    wide = [piece for piece in pieces if piece.low < piece.high] or pieces[:1]
    runs = (list(run) for _, run in groupby(wide, lambda piece: piece.line[1:]))
    return tuple(run[0]._replace(high=run[-1].high) for run in runs)

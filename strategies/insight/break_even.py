"""Eisner and Severance's parametric search: the optimal plan at each value of one figure.

`switchdiag explain break-even` calls it. A *figure* is one cost or one probability. An incident
makes each test at most once, so a plan's expected cost is a straight *line* in any one figure. The
optimum is the lower envelope of those lines, and is concave. A plan that is optimal at two values
is therefore optimal between them. A *probe* is an exact search at one value. One probe where two
lines cross either proves that the envelope has a corner there, or finds a lower line. A *piece* is
the stretch of the envelope between two corners.

Lines are worked out in exact fractions. "Optimal" is to within the tolerance for ties.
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
from ..core.diagram import Diagram
from ..effort.budget import Budget
from ..exact_cost import MAX_FORMULA_STEPS, cost_under, diagram_of
from ..kinds import kind_of
from ..planning import plan
from ..plans import Plan
from ..scoring import FEW_TESTS, score
from ..ties import TOLERANCE

Value: TypeAlias = Fraction | float
"""A value of the figure: a fraction, or infinity."""

MOST_SEARCHES_EACH_WAY = 200
"""The default limit on searches below the present value, and on those above it. An envelope may
have very many corners, at about two searches each, and those near the present value matter most."""

MOST_UNPROVEN_EACH_WAY = 4
"""How many of those may end unproven. Such a search uses all its effort and proves no piece, so few
are allowed. A few are, because their plans still show where to look next."""

EFFORT_A_SEARCH = 3
"""The effort for each search, if the budget states none. It is far below the usual effort of
`optimal`, because there may be hundreds of searches."""

_TIME_SHARE = 0.5
"""The part of the remaining time that one search may take, so that a hard value of the figure
leaves time for the others."""

_CLEARLY_LESS = 1 - Fraction(str(TOLERANCE))
"""A cost below this multiple of another does not tie with it."""


class Line(NamedTuple):
    """A plan whose expected cost is `base + slope * figure`."""

    diagram: Diagram
    base: Fraction
    slope: Fraction

    def at(self, value: Value) -> Fraction:
        """The cost at `value`; at infinity, the cost per unit of the figure."""
        return self.slope if value == inf else self.base + self.slope * Fraction(value)


class Piece(NamedTuple):
    """A range of the figure, and a plan that is optimal throughout it."""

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
    """The lower envelope of the plans' costs, as far as it was proven."""

    problem: Problem
    figure: str
    present: Fraction
    """The figure's value in `problem`."""
    pieces: tuple[Piece, ...]
    """In ascending order, each starting where the last ends. Nothing is claimed beyond them."""
    unproven_below: bool
    unproven_above: bool
    """Whether the searches ran out short of that end of the figure's range."""
    searches: int
    """How many exact searches were made."""

    @property
    def present_piece(self) -> Piece:
        return next(piece for piece in self.pieces if self.present <= piece.high)

    def first_test(self, piece: Piece) -> str | None:
        tests = piece.line.diagram.tests
        return self.problem.names[tests[0]] if len(tests) else None

    def change(self, old: Piece, new: Piece) -> Divergence:
        """Where the plans of two pieces first differ, by a breadth-first walk through both.

        The two must differ, as those of neighbouring pieces do. Until they do, both are in the same
        state, so they come to a verdict, which is a negative child, at the same point.
        """
        names = self.problem.names
        old_plan = old.line.diagram
        new_plan = new.line.diagram
        # An item is a node of each plan, and the tests and outcomes that lead to both.
        pending: deque[tuple[int, int, tuple[tuple[str, str], ...]]] = deque([(0, 0, ())])
        seen = set()
        while True:
            old_node, new_node, after = pending.popleft()
            old_test = int(old_plan.tests[old_node])
            new_test = int(new_plan.tests[new_node])
            if old_test != new_test:
                return Divergence(after, names[old_test], names[new_test])
            for outcome, word in enumerate(self.problem.actions.outcome_words(old_test).labels):
                old_child = int(old_plan.children[old_node, outcome])
                new_child = int(new_plan.children[new_node, outcome])
                if old_child >= 0 and (old_child, new_child) not in seen:
                    seen.add((old_child, new_child))
                    pending.append((old_child, new_child, (*after, (names[old_test], word))))


def break_even(
    problem: Problem,
    figure: str,
    budget: Budget | None = None,
    most_searches: int = MOST_SEARCHES_EACH_WAY,
) -> BreakEven:
    """The optimal plans over the whole range of `figure`, such as "C_s3" or "p_s1".

    It works outwards from the present value, with at most `most_searches` searches each way, and
    stops where they prove nothing. The budget's effort is for each search, and its time for all.
    """
    present = present_value(problem, figure)
    budget = budget or Budget()
    if budget.effort is None and budget.time_limit is None:
        _check_size(problem)
    search = _EnvelopeSearch(problem, figure, budget)
    now = search.best_at(present)
    if not now.is_proven:
        raise LimitError("no plan was proven optimal at the present figures; allow more effort")
    lowest = Fraction(0)
    highest = inf if figure.startswith("C") else Fraction(1)
    below = list(search.outwards(now.line, present, lowest, most_searches))
    above = list(search.outwards(now.line, present, highest, most_searches))
    pieces = _joined([*reversed(below), *above])
    return BreakEven(
        problem,
        figure,
        present,
        pieces,
        unproven_below=pieces[0].low != lowest,
        unproven_above=pieces[-1].high != highest,
        searches=search.searches,
    )


class _Probe(NamedTuple):
    """The best plan that was found at one value of the figure."""

    value: Value
    line: Line
    is_proven: bool


class _EnvelopeSearch:
    """Finds the best plan at chosen values of the figure, and counts the searches."""

    def __init__(self, problem: Problem, figure: str, budget: Budget) -> None:
        self._problem = problem
        self._figure = figure
        self._meter = budget.start(EFFORT_A_SEARCH)
        self._at_zero = exact_figures(problem, {figure: 0})
        self._at_one = exact_figures(problem, {figure: 1})
        self.searches = 0
        self._unproven = 0

    def best_at(self, value: Value) -> _Probe:
        """The best plan that one search finds at `value`, which for a cost may be infinity."""
        problem = self._problem
        if value == inf:
            # The best plan is then the one that makes the dear test least often. One that leaves it
            # till last makes it only where no other tests can give the verdict, as any plan must.
            [(_, dear_test)] = places_of(problem, [self._figure])
            order = [test for test in range(len(problem.names)) if test != dear_test]
            order.append(dear_test)
            found = score(problem, kind_of(problem).in_order(problem, order), "last")
            return _Probe(value, self._line_of(found), is_proven=True)
        seconds = self._meter.share(_TIME_SHARE).seconds
        budget = replace(self._meter.budget, effort=self._meter.effort, time_limit=seconds)
        found = plan(with_figure(problem, self._figure, value), "optimal", budget).uninterrupted()
        self.searches += 1
        if not found.proven_optimal:
            self._unproven += 1
        return _Probe(value, self._line_of(found), found.proven_optimal)

    def _line_of(self, found: Plan) -> Line:
        """The plan's line, through its exact costs with the figure at 0 and at 1."""
        diagram = diagram_of(found)
        base = Fraction(cost_under(diagram, self._problem, self._at_zero))
        slope = cost_under(diagram, self._problem, self._at_one) - base
        return Line(diagram, base, slope)

    def outwards(self, near: Line, start: Value, end: Value, most: int) -> Iterator[Piece]:
        """The pieces from `start`, where `near` is optimal, towards `end`, in `most` searches.

        Throughout, `near` is proven optimal from `start` to `reached`, and the stack `ahead` holds
        the probes beyond that, with the nearest on top. If that probe's line beats `near` at its
        own value, the next probe is made where the two cross. A lower line there joins the stack.
        If it is proven that there is none, the piece of `near` ends at that corner, and the other
        line, which is just as good there, takes over.
        """
        reached = start
        search_limit = self.searches + most
        unproven_limit = self._unproven + MOST_UNPROVEN_EACH_WAY
        with suppress(LimitError):  # a plan too large for exact arithmetic ends the walk
            ahead = [self.best_at(end)] if most and end != start else []
            while ahead:
                far = ahead[-1]
                if far.line.at(far.value) >= near.at(far.value) * _CLEARLY_LESS:
                    # `near` is as good there. If that is the optimum, it is optimal in between.
                    if far.is_proven:
                        reached = far.value
                    ahead.pop()
                    continue
                corner = _crossing(near, far.line, reached, far.value)
                is_spent = self.searches >= search_limit or self._unproven >= unproven_limit
                if is_spent or corner > MAX_COST:  # no problem may be posed with a higher cost
                    break
                probe = self.best_at(corner)
                cost_at_corner = min(near.at(corner), far.line.at(corner))
                if probe.line.at(corner) < cost_at_corner * _CLEARLY_LESS:
                    ahead.append(probe)
                elif probe.is_proven:
                    yield Piece(min(start, corner), max(start, corner), near)
                    near = far.line
                    start = reached = corner
                else:
                    break
        yield Piece(min(start, reached), max(start, reached), near)


def _check_size(problem: Problem) -> None:
    """Refuse at once where even a first plan is too long for exact arithmetic."""
    if len(problem.names) <= FEW_TESTS:  # the plans of a small problem are likely to fit
        return
    kind = kind_of(problem)
    if kind.lay_out(problem, kind.fast_rule(problem), MAX_FORMULA_STEPS) is None:
        raise LimitError(
            f"a first plan has more than the {MAX_FORMULA_STEPS:,} steps that a formula allows; "
            "take a smaller problem, or state an effort to search for a shorter plan"
        )


def _crossing(near: Line, far: Line, reached: Value, until: Value) -> Value:
    """Where two lines cross, held between `reached` and `until`, which may be in either order.

    Only the tolerance for ties can put the true crossing outside those two values.
    """
    if near.slope == far.slope:
        return reached
    crossing = (far.base - near.base) / (near.slope - far.slope)
    _, median, _ = sorted((reached, crossing, until))
    return median


def _joined(pieces: list[Piece]) -> tuple[Piece, ...]:
    """Join neighbouring pieces that have the same line, and drop those of no width.

    If no piece has any width, the first is kept.
    """
    wide = [piece for piece in pieces if piece.low < piece.high] or pieces[:1]
    joined = []
    for _, group in groupby(wide, lambda piece: (piece.line.base, piece.line.slope)):
        run = list(group)
        joined.append(run[0]._replace(high=run[-1].high))
    return tuple(joined)

"""The expected cost of a plan by backward induction, in fractions, polynomials or symbols.

    cost(step) = the cost of its test + Σ over outcomes of chance(outcome) × cost(next step)

The switches of a network are independent, so each test has fixed chances and one pass is enough. In
a D-matrix the chances depend on the fault. There the pass is made for each fault, and the costs are
weighted by the faults' priors. `cost_formula.py` and the `insight` package call this.

The plan must have no loops, so every child is a later node, or is negative where work ends.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from ..networks.errors import InputError, LimitError
from ..networks.exact import ExactFigures
from ..networks.matrix.dmatrix import DMatrix
from ..networks.problem import Problem
from .core.diagram import RULED_OUT, Diagram
from .core.evaluate import costs_to_go
from .plans import Plan

MAX_FORMULA_STEPS = 10_000
"""The most steps of a plan whose cost is worked out in exact arithmetic."""


def diagram_of(plan: Plan) -> Diagram:
    """The plan's diagram. Raises `LimitError` if it is too large for exact arithmetic."""
    if not isinstance(plan, Plan):
        raise InputError("a cost belongs to a plan; make one with plan(problem)")
    if plan.diagram is None or len(plan.diagram) > MAX_FORMULA_STEPS:
        raise LimitError(
            f"the {plan.strategy} plan has too many steps for a formula (the limit is "
            f"{MAX_FORMULA_STEPS:,}); take a smaller problem, or a strategy with a shorter plan"
        )
    return plan.diagram


def longest_path(diagram: Diagram) -> int:
    """The most tests that the plan ever makes."""
    tests_to_go = [0] * (len(diagram) + 1)  # one more, so that a plan with no steps gives 0
    for node, children in reversed(list(enumerate(diagram.children.tolist()))):
        later = [tests_to_go[child] for child in children if child >= 0]
        tests_to_go[node] = 1 + max(later, default=0)
    return tests_to_go[0]


def cost_under(diagram: Diagram, problem: Problem, figures: ExactFigures) -> Any:
    """The expected cost under `figures`, which may be fractions, polynomials or symbols.

    For a network, `figures.p` and `figures.q` are by switch. For a D-matrix, `figures.p` has the
    prior of each fault.
    """
    if not len(diagram):
        return 0
    if not isinstance(problem, DMatrix):
        # Outcome 0 is open, with chance q, and outcome 1 is closed, with chance p.
        chances = np.column_stack((figures.q, figures.p))[diagram.tests]
        return costs_to_go(diagram, figures.costs, chances)[0]
    terms = [
        prior * _cost_of_fault(diagram, problem, fault, figures)
        for fault, prior in enumerate(figures.p)
    ]
    # Terms are added in pairs, because sympy sorts a sum each time that it grows.
    while len(terms) > 1:
        terms = [sum(terms[first : first + 2]) for first in range(0, len(terms), 2)]
    return terms[0]


def _cost_of_fault(diagram: Diagram, matrix: DMatrix, fault: int, figures: ExactFigures) -> Any:
    """The expected cost given one fault, from the part of the plan that this fault can reach.

    That part is a single path, except that it branches where the fault's cell is unknown, so that
    the test may show any outcome. It is copied to a small diagram, with its nodes in the same
    order. Nothing more is spent after an ending, so endings are written as `RULED_OUT` there.
    """
    outcomes_at = _reached_by(diagram, matrix, fault)
    row_of = {node: row for row, node in enumerate(sorted(outcomes_at))}
    children = np.full((len(row_of), diagram.children.shape[1]), RULED_OUT)
    chances = np.ones(children.shape, object)
    for node, row in row_of.items():
        for outcome, chance in outcomes_at[node].items():
            children[row, outcome] = row_of.get(diagram.children[node, outcome], RULED_OUT)
            chances[row, outcome] = chance
    part = Diagram(diagram.tests[list(row_of)], children, ())
    return costs_to_go(part, figures.costs, chances)[0]


def _reached_by(diagram: Diagram, matrix: DMatrix, fault: int) -> dict[int, dict[int, Fraction]]:
    """Each node that `fault` can reach, with the chance of each outcome that it can give there."""
    outcomes_at: dict[int, dict[int, Fraction]] = {}
    pending = [0]
    while pending:
        node = pending.pop()
        if node >= 0 and node not in outcomes_at:
            outcomes_at[node] = matrix.cell_chances(fault, int(diagram.tests[node]))
            pending += diagram.children[node, list(outcomes_at[node])].tolist()
    return outcomes_at

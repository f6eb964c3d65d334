"""The expected cost of a plan as a formula."""

from collections.abc import Sequence
from typing import Any

import sympy

from ..networks.exact import exact_figures
from ..networks.polynomials import Polynomials
from ..networks.printed import printed
from ..networks.symbols import (
    Keep,
    check_nesting,
    kept_chances,
    kept_names,
    symbolic_figures,
    too_large,
)
from .exact_cost import cost_under, diagram_of, longest_path
from .plans import Plan

FEW_CHANCES = 2
"""With numbers for all other chances, a formula is shortest as a plain sum."""

MAX_MULTIPLIED_SYMBOLS = 200
MAX_MULTIPLIED_TERMS, MAX_NESTED_TERMS = 2_000_000, 50_000
"""The most terms that may be formed over all steps of a plan."""


def cost_formula(plan: Plan, keep: Keep = None, with_q: bool = False) -> sympy.Expr:
    """The plan's expected cost, with the figures outside `keep` filled in as exact rationals.

    For a network it nests as in Banks's memo, C + p(...) + q(...); `with_q` writes q_NAME for
    1 - p_NAME. For a D-matrix it is Garey and Graham's sum over the faults.
    """
    diagram, problem = diagram_of(plan), plan.problem
    if keep is not None:
        if found := multiplied_out([plan], keep, FEW_CHANCES):
            polynomials, [cost] = found
            return printed(polynomials.gathered(cost, {}))
        # sympy multiplies a number into a sum, so each step may hold every kept cost.
        if (
            len(diagram) * sum(name[0] == "C" for name in kept_names(problem, keep))
            > MAX_NESTED_TERMS
        ):
            raise too_large(f"have over {MAX_NESTED_TERMS:,} terms")
    check_nesting(longest_path(diagram), problem, keep)
    figures = symbolic_figures(problem, keep, with_q)
    return printed(sympy.S.Zero + cost_under(diagram, problem, figures))


def multiplied_out(
    plans: Sequence[Plan], keep: Keep, most_chances: int
) -> tuple[Polynomials, list[Any]] | None:
    """The costs of plans for one problem as polynomials. None if they would be too large."""
    problem, diagrams = plans[0].problem, [diagram_of(plan) for plan in plans]
    names, chances = kept_names(problem, keep), len(kept_chances(problem, keep))
    if chances > most_chances or len(names) > MAX_MULTIPLIED_SYMBOLS:
        return None
    if max(map(len, diagrams)) * (1 + len(names) - chances) * 2**chances > MAX_MULTIPLIED_TERMS:
        return None
    polynomials = Polynomials([sympy.Symbol(name) for name in names])
    letters = {name: polynomials(sympy.Symbol(name)) for name in names}
    figures, zero = exact_figures(problem, letters, polynomials.number), polynomials.number(0)
    return polynomials, [zero + cost_under(diagram, problem, figures) for diagram in diagrams]

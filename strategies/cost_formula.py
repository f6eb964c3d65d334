"""The expected cost of a plan as a sympy formula in its costs and chances.

`keep` names the figures that stay symbols, such as the cost C_a and the chance p_a of the switch a.
None keeps them all. The others become exact numbers. `exact_cost.py` does the backward induction,
in whichever arithmetic it is given, and reports and the `insight` package call this.

A formula takes one of two forms. Nested, it has the shape of the plan. Multiplied out, it is a
polynomial, in which like terms combine but which can double in size with each chance that is kept.
"""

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
"""With up to this many chances kept as symbols, a formula is shortest multiplied out."""

MAX_MULTIPLIED_SYMBOLS = 200
"""The most symbols in a formula that is multiplied out."""

MAX_MULTIPLIED_TERMS = 2_000_000
"""The most terms that multiplying out may form, over all steps of a plan."""

MAX_NESTED_TERMS = 50_000
"""The most terms that a nested formula may have, over all steps of a plan."""


def cost_formula(plan: Plan, keep: Keep = None, with_q: bool = False) -> sympy.Expr:
    """The plan's expected cost, with the figures outside `keep` filled in as exact rationals.

    For a network it nests as in Banks's memo, C + p(...) + q(...); `with_q` writes q_NAME for
    1 - p_NAME. For a D-matrix it is Garey and Graham's sum over the faults.
    """
    diagram = diagram_of(plan)
    problem = plan.problem
    if keep is not None:
        found = multiplied_out([plan], keep, FEW_CHANCES)
        if found is not None:
            polynomials, [cost] = found
            return printed(polynomials.gathered(cost, {}))  # as a sympy expression
        # sympy multiplies a number into a sum, so each step may hold every kept cost.
        kept_costs = sum(name.startswith("C") for name in kept_names(problem, keep))
        if len(diagram) * kept_costs > MAX_NESTED_TERMS:
            raise too_large(f"have over {MAX_NESTED_TERMS:,} terms")
    check_nesting(longest_path(diagram), problem, keep)
    figures = symbolic_figures(problem, keep, with_q)
    # Adding sympy's zero turns a plain number into an expression.
    return printed(sympy.S.Zero + cost_under(diagram, problem, figures))


def multiplied_out(
    plans: Sequence[Plan], keep: Keep, most_chances: int
) -> tuple[Polynomials, list[Any]] | None:
    """The costs of plans for one problem, as polynomials in the figures of `keep`.

    Returns the ring of those polynomials and the cost of each plan. Returns None if more than
    `most_chances` chances are kept, or if the polynomials could be too large.
    """
    problem = plans[0].problem
    diagrams = [diagram_of(plan) for plan in plans]
    names = kept_names(problem, keep)
    chance_count = len(kept_chances(problem, keep))
    if chance_count > most_chances or len(names) > MAX_MULTIPLIED_SYMBOLS:
        return None
    # The cost is linear in the costs, and in each chance, as no test is made twice on a path. So a
    # term is one kept cost or none, times any subset of the kept chances.
    terms_a_step = (1 + len(names) - chance_count) * 2**chance_count
    if max(map(len, diagrams)) * terms_a_step > MAX_MULTIPLIED_TERMS:
        return None
    polynomials = Polynomials([sympy.Symbol(name) for name in names])
    variables = {name: polynomials(sympy.Symbol(name)) for name in names}
    figures = exact_figures(problem, variables, polynomials.number)
    zero = polynomials.number(0)
    return polynomials, [zero + cost_under(diagram, problem, figures) for diagram in diagrams]

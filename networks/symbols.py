"""Figures as sympy symbols, and work on nested formulas that never recurses or multiplies out."""

from collections.abc import Callable, Collection
from typing import Any, TypeAlias, TypeVar

import sympy

from .errors import LimitError
from .exact import ExactFigures, exact_figures, figure_names
from .network import Network
from .problem import Problem

Keep: TypeAlias = Collection[str] | None
"""The figures that stay symbols, such as {"C_s3", "p_s1"}. None is all of them."""

Value = TypeVar("Value")

MAX_NESTING = 150
"""Python, and so `sympy.sympify`, reads no more than 200 brackets within each other."""


def kept_names(problem: Problem, keep: Keep, with_q: bool = False) -> list[str]:
    """The names of the figures that stay symbols.

    If `keep` is None they are all the figures, but q_NAME only `with_q`: else it is 1 - p_NAME.
    """
    if keep is None:
        return [name for name in figure_names(problem) if with_q or name[0] != "q"]
    if isinstance(keep, str):
        return [keep]
    return sorted(set(map(str, keep)))


def kept_chances(problem: Problem, keep: Keep, with_q: bool = False) -> dict[Any, Any]:
    """The symbol of each switch's chance in `keep`, mapped to the formula of its complement."""
    if not isinstance(problem, Network):
        return {}
    chances = [sympy.Symbol(name) for name in kept_names(problem, keep) if name[0] != "C"]
    if with_q and keep is None:
        return {p: sympy.Symbol("q" + p.name[1:]) for p in chances}
    return {p: 1 - p for p in chances}


def symbolic_figures(problem: Problem, keep: Keep = None, with_q: bool = False) -> ExactFigures:
    """Symbols for the figures in `keep`, and exact rationals for the others."""
    symbols = {name: sympy.Symbol(name) for name in kept_names(problem, keep, with_q)}
    return exact_figures(problem, symbols, sympy.Rational)


def check_nesting(depth: int, problem: Problem, keep: Keep) -> None:
    """Refuse a formula `depth` brackets deep. Numbers multiply out, so only symbols nest."""
    if depth > MAX_NESTING and len(kept_chances(problem, keep)) > MAX_NESTING:
        raise too_large(f"nest over {MAX_NESTING} brackets deep")


def too_large(how: str, mend: str = "keep fewer figures as symbols") -> LimitError:
    return LimitError(f"the formula would {how}, which is past reading; {mend}")


def fold(
    formula: Any,
    combine: Callable[[Any, list[Value]], Value],
    known: dict[Any, Value] | None = None,
) -> Value:
    """Call `combine(part, values of its arguments)` once for each distinct part, innermost first.

    Parts in `known` are not entered. New values are added to it, for formulas that share parts.
    """
    known = {} if known is None else known
    pending = [formula]
    while pending:
        part = pending[-1]
        if part in known:
            pending.pop()
            continue
        missing = [argument for argument in part.args if argument not in known]
        if missing:
            pending += missing
        else:
            known[part] = combine(part, [known[argument] for argument in part.args])
    return known[formula]

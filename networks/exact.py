"""Names a problem's figures (its chances and costs), and recovers them as exact fractions.

A figure is stored as a float, but a formula should show the 1/10 that the user meant by 0.1.
"""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, UnfitError, suggestion
from .matrix.dmatrix import DMatrix
from .network import Figures, Network
from .problem import Problem

Objects: TypeAlias = NDArray[np.object_]
Varied = TypeVar("Varied", bound=Problem)


class ExactFigures(NamedTuple):
    """Figures in any arithmetic. For a D-matrix, p is each fault's prior."""

    p: Objects
    q: Objects
    costs: Objects


def network_only(problem: Problem) -> Network:
    """`problem` itself. Refuses one that is not a network."""
    if not isinstance(problem, Network):
        raise UnfitError("P and the merit factors belong to networks; give a network")
    return problem


def figure_names(problem: Problem) -> dict[str, tuple[str, int]]:
    """Each figure, such as p_T1, q_T1 or C_T1, with its field and place in `ExactFigures`."""
    if isinstance(problem, Network):
        chances = _named("p", "p", problem.names) | _named("q", "q", problem.names)
    elif isinstance(problem, DMatrix):
        chances = _named("p", "p", problem.faults)
    else:
        raise UnfitError(
            "formulas need a network or a D-matrix, in the check job with no field work"
        )
    return chances | _named("C", "costs", problem.names)


def _named(letter: str, field: str, names: Iterable[str]) -> dict[str, tuple[str, int]]:
    return {f"{letter}_{name}": (field, place) for place, name in enumerate(names)}


def places_of(problem: Problem, names: Iterable[str]) -> list[tuple[str, int]]:
    """The field and place of each named figure. Refuses a name that is none."""
    known = figure_names(problem)
    try:
        return [known[name] for name in names]
    except KeyError as unknown:
        name = unknown.args[0]
        raise InputError(f"there is no figure {name!r}; {suggestion(name, known)}") from None


def exact_figures(
    problem: Problem,
    values: Mapping[str, Any] | None = None,
    number: Callable[[Fraction], Any] = Fraction,
) -> ExactFigures:
    """The figures as `number`s, but with `values` in place of the named ones.

    A switch's q follows its p, and its p its q. Other faults share, in their present proportions,
    what the named priors leave over.
    """
    values = values or {}
    given = dict(zip(places_of(problem, values), values.values(), strict=True))
    if isinstance(problem, DMatrix):
        named = {place: value for (field, place), value in given.items() if field == "p"}
        weights = [fraction_of(weight) for weight in problem.to_record()["priors"]]
        p = _priors(weights, named, number)
    else:
        assert isinstance(problem, Network)
        p = [number(_exact_p(*pair)) for pair in zip(problem.p, problem.q, strict=True)]
        p = [1 - given["q", at] if ("q", at) in given else usual for at, usual in enumerate(p)]
        p = [given.get(("p", at), usual) for at, usual in enumerate(p)]
    q = [given.get(("q", at), 1 - closed) for at, closed in enumerate(p)]
    costs = [number(fraction_of(cost)) for cost in problem.costs]
    costs = [given.get(("costs", at), usual) for at, usual in enumerate(costs)]
    return ExactFigures(*(np.fromiter(column, object) for column in (p, q, costs)))


def present_value(problem: Problem, figure: str) -> Fraction:
    """The value that the named figure has now."""
    [(field, place)] = places_of(problem, [figure])
    return getattr(exact_figures(problem), field)[place]


def with_figure(problem: Varied, figure: str, value: Fraction | float) -> Varied:
    """The same problem with one figure changed."""
    [(field, place)] = places_of(problem, [figure])
    if field == "costs":
        costs = problem.costs.copy()
        costs[place] = value
        return problem.with_costs(costs)
    if isinstance(problem, Network):
        p, q = problem.p.copy(), problem.q.copy()
        p[place], q[place] = (value, 1 - value) if field == "p" else (1 - value, value)
        return problem.with_figures(Figures(p, q, problem.costs))
    assert isinstance(problem, DMatrix)
    priors = exact_figures(problem, {figure: value}).p.astype(float).tolist()
    return problem.from_record(problem.to_record() | {"priors": priors})


def fraction_of(value: float) -> Fraction:
    """The plainest fraction that rounds to `value`: 1/10 for 0.1, and 1/251 for 8 / 2008."""
    decimal = Fraction(repr(float(value)))
    simple = decimal.limit_denominator(10**6)
    return simple if float(simple) == value else decimal


def _exact_p(p: float, q: float) -> Fraction:
    """The p that the user meant, who gave either p or q.

    The smaller of the two has more digits, so it is trusted. The exception is when it is just 1
    less the larger, and the larger is the plainer fraction, as with p = 0.9 and q = 0.0999…98.
    """
    from_p, from_q = fraction_of(p), 1 - fraction_of(q)
    smaller, larger = (from_p, from_q) if p < q else (from_q, from_p)
    is_derived = min(p, q) == 1 - max(p, q) and larger.denominator < smaller.denominator
    return larger if is_derived else smaller


def _priors(
    weights: list[Fraction], named: Mapping[int, Any], number: Callable[[Fraction], Any]
) -> list[Any]:
    """The `named` priors as they are, and the rest of 1 shared among the others by `weights`."""
    total = sum(weight for fault, weight in enumerate(weights) if fault not in named)
    if not total and len(named) < len(weights):
        raise InputError("no other fault has a prior above 0, so this one cannot vary; add one")
    left_over = 1 - sum(named.values())
    return [
        named[fault] if fault in named else number(weight / total) * left_over
        for fault, weight in enumerate(weights)
    ]

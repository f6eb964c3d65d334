"""Chooses and builds the kind of network that suits a formula."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from .errors import InputError
from .formula import Formula
from .network import Figures, Network, PerSwitch, figures_for
from .polish import parse_formula
from .series_parallel import SeriesParallel

if TYPE_CHECKING:
    from sympy.logic.boolalg import Boolean

    from .general.tuning import DiagramTuning


def build_network(
    formula: Formula,
    figures: Figures,
    listed: Sequence[int] | None = None,
    keep: Collection[str] = (),
    *,
    tuning: "DiagramTuning | None" = None,
) -> Network:
    """The network of `formula`: series-parallel wherever it can be written so.

    `listed` is the order of the switches in the user's file. It and `figures` use the formula's
    numbers. The network may number its switches otherwise, and may set aside as `idle` those that
    never matter, unless `keep` names one. `tuning` replaces the default limits on the decision
    diagram of a general network.
    """
    if formula.is_read_once:
        network = SeriesParallel.from_formula(formula, figures, listed)
    else:
        from .general import DEFAULT_TUNING, build_general  # most networks start without it

        build = partial(build_network, tuning=tuning)
        network = build_general(formula, figures, listed, keep, build, tuning or DEFAULT_TUNING)
    if len(network.names) < len(formula.names):
        kept = set(network.names)
        p, q, costs = (values.tolist() for values in figures)
        network.idle = {
            name: (p[switch], q[switch], costs[switch])
            for switch, name in enumerate(formula.names)
            if name not in kept
        }
    network.circuit = formula.circuit
    return network


def parse(
    expression: "str | Boolean",
    *,
    p: PerSwitch | None = None,
    q: PerSwitch | None = None,
    costs: PerSwitch = 1,
) -> Network:
    """The network of a Polish expression, or of a sympy Boolean one in which True is closed.

    Give `p`, each switch's chance of being closed, or `q`, of being open; `costs` are those of the
    tests. Each is one number, a dict or Series by name, or a list in the order of first mention.

    >>> parse("(AND a (OR b c))", p=0.5, costs={"a": 4, "b": 1, "c": 2}).odds.p_closed
    0.375
    """
    if isinstance(expression, str):
        formula = parse_formula(expression)
    else:
        from .boolean import boolean_formula

        formula = boolean_formula(expression)
        if _depends_on_order(formula.names, p, q, costs):
            raise InputError("sympy keeps no order of mention; give each figure by its name")
    return build_network(formula, figures_for(formula.names, p, q, costs))


def _depends_on_order(
    names: tuple[str, ...], p: PerSwitch | None, q: PerSwitch | None, costs: PerSwitch
) -> bool:
    """Whether some switch would get other figures if the names were rotated by one place."""
    in_order = figures_for(names, p, q, costs)
    rotated = figures_for(names[1:] + names[:1], p, q, costs)
    return not np.array_equal(in_order, np.roll(rotated, 1, axis=1), equal_nan=True)

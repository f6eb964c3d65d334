"""From a formula and its figures to the network that can answer questions about it."""

from collections.abc import Sequence

from .formula import Formula
from .network import Figures, Network, PerSwitch, figures_for
from .polish import parse_formula
from .series_parallel import SeriesParallel


def build_network(
    formula: Formula, figures: Figures, listed: Sequence[int] | None = None
) -> Network:
    """The network of `formula`: series-parallel wherever it can be written so.

    `figures` and `listed` use the formula's numbers. The network may number its switches otherwise,
    and may set aside as `idle` those that never matter.
    """
    if formula.is_read_once:
        return SeriesParallel.from_formula(formula, figures, listed)
    from .general import build_general

    network = build_general(formula, figures, listed)
    kept = set(network.names)
    rows = zip(
        formula.names, zip(*(values.tolist() for values in figures), strict=True), strict=True
    )
    network.idle = {name: row for name, row in rows if name not in kept}
    return network


def parse(
    expression: str,
    *,
    p: PerSwitch | None = None,
    q: PerSwitch | None = None,
    costs: PerSwitch,
) -> Network:
    """The network of a Polish expression. Lists of figures follow the order of first mention.

    >>> parse("(AND a (OR b c))", p=0.5, costs={"a": 4, "b": 1, "c": 2}).odds.p_closed
    0.375
    """
    formula = parse_formula(expression)
    return build_network(formula, figures_for(formula.names, p, q, costs))

"""Join a formula, which is the wiring of a circuit, to the figures of its switches."""

from collections.abc import Collection, Mapping

import numpy as np

from ..networks import Figures, Formula, InputError, build_network
from ..networks.errors import some_of
from ..simulator.parts import Part
from ..simulator.scenario import Scenario
from .names import Spellings, matched


def network_scenario(
    title: str, formula: Formula, table: Mapping[str, Part], keep: Collection[str] = ()
) -> Scenario:
    """Join a formula to its switch table. The table's order is the `listed` order.

    The switches of `keep` stay in the network even if they never matter to it.
    """
    parts = matched(formula.names, table)
    figures = _figures(formula.names, parts)
    number = {name: switch for switch, name in enumerate(formula.names)}
    kept = number.keys() & map(Spellings(formula.names), keep) if keep else ()
    network = build_network(formula, figures, [number[name] for name in parts], kept)
    useful = {network.names[switch] for switch in network.useful_tests(network.start)}
    idle = [name for name in formula.names if name not in useful and name not in kept]
    notes = [f"These switches never matter, and are never tested: {some_of(idle)}."] if idle else []
    return Scenario(
        title, network, tuple(parts[name] for name in network.names), notes=tuple(notes)
    )


def _figures(names: tuple[str, ...], parts: Mapping[str, Part]) -> Figures:
    """The chances p and q and the test cost of each switch, in the order of `names`."""
    if missing := [name for name in names if name not in parts]:
        raise InputError(f"the switch table has no figures for {some_of(missing)}; add them")
    costs = [part.cost for part in parts.values() if part.testable]
    if len(costs) > 1 and set(costs) == {None}:
        raise InputError(
            "no switch has a cost, the cost of its test; add a column or a key 'cost', "
            "or give all one under [defaults], which may be 0 where only time counts"
        )
    rows: list[tuple[float, float, float]] = []
    for name in names:
        part = parts[name]
        try:
            p, q = part.chances()
            if part.cost is None and part.testable:
                raise InputError("it has no cost; add the cost of testing it, or testable = false")
        except InputError as error:
            raise InputError(f"switch {name}: {error}") from None
        rows.append((p, q, part.cost or 0))
    return Figures(*np.array(rows).reshape(-1, 3).T)

"""What the shade of a switch stands for: its merit, or its share of outages."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ...networks import Network, merit_factors
from ...networks.arrays import Floats
from ..wording import amount, chance_text, cost_text, percent, rough_percent, with_unit


class Emphasis(NamedTuple):
    weights: Floats
    """For each switch. The heaviest are the darkest, and the last to be folded up."""
    key: str
    write: Callable[[float], str]
    detail: Callable[[int], str]
    """The small line in a switch's box."""
    odds: str
    """What the caption says of the whole circuit."""
    decades: float = 3
    """The most that the shades span."""


def by_merit(network: Network) -> Emphasis:
    """The size of each switch's pΔP/C. A free test that matters has no end of it."""
    units, (closed, opened, birnbaum) = network.figure_units, network.odds
    free = (network.costs == 0) & (birnbaum != 0)
    merits = np.where(free, np.inf, np.abs(np.nan_to_num(merit_factors(network).f5)))

    def detail(switch: int) -> str:
        p, q = network.p[switch], network.q[switch]
        chance = f"q {amount(q, 2)}" if 0 < q < 1e-3 else f"p {chance_text(p, q, 3)}"
        return f"{chance} · cost {cost_text(network.costs[switch], units, 3)}"

    key = with_unit("Merit pΔP/C", units.cost and f"per {units.cost}")
    odds = f"; closed {percent(closed, opened)}, open {percent(opened, closed)}"
    return Emphasis(merits, key, lambda merit: amount(merit, 2), detail, odds)


def by_outages(network: Network, shares: Mapping[str, float]) -> Emphasis:
    weights = np.array([shares.get(name, 0) for name in network.names], float)

    def detail(switch: int) -> str:
        return rough_percent(weights[switch]) if weights[switch] else "none seen"

    return Emphasis(weights, "Share of outages caused", rough_percent, detail, "", 1.3)

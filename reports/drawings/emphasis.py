"""What the shade of a switch stands for: its merit, or its share of outages."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ...networks import Network, merit_factors
from ...networks.arrays import Floats
from ..wording import amount, chance_text, cost_text, percent, rough_percent, with_unit


class Emphasis(NamedTuple):
    """A weight for each switch, and the words that go with that kind of weight."""

    weights: Floats
    """For each switch. The heaviest are the darkest, and the last to be folded up."""
    key: str
    """The label of the scale of shades."""
    write: Callable[[float], str]
    """Writes a weight, for the ends of that scale."""
    detail: Callable[[int], str]
    """Gives the small line in a switch's box, from the switch's number."""
    odds: str
    """What the caption says of the whole circuit."""
    decades: float = 3
    """The most powers of ten that the shades span."""


def by_merit(network: Network) -> Emphasis:
    """Weigh each switch by the size of its pΔP/C, which is infinite for a useful free test."""
    units = network.actions.units
    closed, opened, birnbaum = network.odds
    free = (network.costs == 0) & (birnbaum != 0)
    merits = np.where(free, np.inf, np.abs(np.nan_to_num(merit_factors(network).f5)))

    def detail(switch: int) -> str:
        p = network.p[switch]
        q = network.q[switch]
        # A rare failure reads better as its q than as a p full of nines.
        chance = f"q {amount(q, 2)}" if 0 < q < 1e-3 else f"p {chance_text(p, q, 3)}"
        return f"{chance} · cost {cost_text(network.costs[switch], units, 3)}"

    key = with_unit("Merit pΔP/C", f"per {units.cost}" if units.cost else None)
    odds = f"; closed {percent(closed, opened)}, open {percent(opened, closed)}"
    return Emphasis(merits, key, lambda merit: amount(merit, 2), detail, odds)


def by_outages(network: Network, shares: Mapping[str, float]) -> Emphasis:
    """Weigh each switch by the share of outages for which it is to blame, given by its name."""
    weights = np.array([shares.get(name, 0) for name in network.names], float)

    def detail(switch: int) -> str:
        return rough_percent(weights[switch]) if weights[switch] else "none seen"

    return Emphasis(weights, "Share of outages caused", rough_percent, detail, odds="", decades=1.3)

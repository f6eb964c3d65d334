"""One-way sensitivity analysis of a merit factor: each switch's score as one figure varies.

cli/explain.py calls it, and `reports` draws the result. A *figure* is one cost or one chance, named
as in C_a or p_a. A *merit factor* (networks/merit.py) is a greedy score for a switch as the next
one to test. A switch's *curve* is its score at each value of the figure. Where two curves cross,
the order of those two switches changes.
"""

from dataclasses import dataclass

import numpy as np

from ...networks.arrays import Floats
from ...networks.errors import InputError, suggestion
from ...networks.exact import network_only, places_of, with_figure
from ...networks.merit import Merits, merit_factors
from ...networks.network import MAX_COST, Network
from ...networks.problem import Problem

CURVE_POINTS = 201
"""How many evenly spaced values of the figure are tried, which is enough to draw a smooth curve."""

MOST_CURVES = 6
"""The most switches that are shown, so that the drawing stays legible."""

_COST_SPAN = 4
"""By default a cost runs from its present value divided by this to that value times this."""


@dataclass(frozen=True, eq=False)
class MeritCurve:
    """The merit `factor`, such as "f5", of some switches, against `figure`, such as "p_s1"."""

    network: Network
    factor: str
    figure: str
    present: float
    """The figure's value in `network`."""
    values: Floats
    """The values of the figure that were tried."""
    merits: dict[str, Floats]
    """The factor at each value, for the figure's own switch and then the others that score best.
    It is NaN where it is undefined."""


def merit_curve(
    network: Problem,
    figure: str,
    factor: str = "f5",
    low: float | None = None,
    high: float | None = None,
) -> MeritCurve:
    """The merit `factor` of the leading switches as `figure` runs from `low` to `high`.

    By default a chance runs from 0 to 1, and a cost from a quarter to four times its value.
    """
    network = network_only(network)
    factor = factor.casefold()
    if factor not in Merits._fields:
        raise InputError(f"there is no factor {factor!r}; {suggestion(factor, Merits._fields)}")
    # The network's array that holds the figure, such as "costs" or "p", and the place in it.
    [(field, switch)] = places_of(network, [figure])
    present = float(getattr(network, field)[switch])
    if field == "costs":
        scale = present or 1  # a free test gets the range of one that costs 1
        most = MAX_COST
        usual_low = scale / _COST_SPAN
        usual_high = min(_COST_SPAN * scale, most)
    else:
        most = 1
        usual_low = 0.0
        usual_high = 1
    low = usual_low if low is None else low
    high = usual_high if high is None else high
    if not 0 <= low < high <= most:
        raise InputError(
            f"{figure} cannot run from {low:g} to {high:g}; give a rising range from 0 to {most:g}"
        )
    values = np.linspace(low, high, CURVE_POINTS)
    merits = np.array(
        [getattr(merit_factors(with_figure(network, figure, value)), factor) for value in values]
    )
    others = [other for other in _leaders_first(merits) if other != switch]
    shown = [switch, *others][:MOST_CURVES]
    curves = {network.names[each]: merits[:, each] for each in shown}
    return MeritCurve(network, factor, figure, present, values, curves)


def _leaders_first(merits: Floats) -> list[int]:
    """Rank the switches (columns) by their mean share of the top merit at each value (row)."""
    sizes = np.nan_to_num(np.abs(merits))
    tops = sizes.max(axis=1, keepdims=True)
    shares = np.divide(sizes, tops, out=np.zeros_like(sizes), where=tops > 0)
    return np.argsort(-shares.mean(axis=0), kind="stable").tolist()

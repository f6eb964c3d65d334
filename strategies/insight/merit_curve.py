"""One merit factor of every switch, as one figure varies."""

from dataclasses import dataclass

import numpy as np

from ...networks.arrays import Floats
from ...networks.errors import InputError, suggestion
from ...networks.exact import network_only, places_of, with_figure
from ...networks.merit import Merits, merit_factors
from ...networks.network import MAX_COST, Network
from ...networks.problem import Problem

POINTS = 201
MOST_SWITCHES = 6


@dataclass(frozen=True, eq=False)
class MeritCurve:
    network: Network
    factor: str
    figure: str
    present: float
    values: Floats
    """Of the figure."""
    merits: dict[str, Floats]
    """At each value, for the figure's own switch and its chief rivals. NaN is undefined."""


def merit_curve(
    network: Problem,
    figure: str,
    factor: str = "f5",
    low: float | None = None,
    high: float | None = None,
) -> MeritCurve:
    """By default a chance runs from 0 to 1, and a cost from a quarter to four times its value."""
    network = network_only(network)
    if (factor := factor.casefold()) not in Merits._fields:
        raise InputError(f"there is no factor {factor!r}; {suggestion(factor, Merits._fields)}")
    [(field, switch)] = places_of(network, [figure])
    present = float(getattr(network, field)[switch])
    scale, most = (present or 1, MAX_COST) if field == "costs" else (0, 1)
    low = scale / 4 if low is None else low
    high = min(4 * scale or 1, most) if high is None else high
    if not 0 <= low < high <= most:
        raise InputError(
            f"{figure} cannot run from {low:g} to {high:g}; give a rising range from 0 to {most:g}"
        )
    values = np.linspace(low, high, POINTS)
    merits = np.array(
        [getattr(merit_factors(with_figure(network, figure, x)), factor) for x in values]
    )
    sizes = np.nan_to_num(np.abs(merits))
    leads = sizes.max(axis=1, keepdims=True)
    nearness = np.divide(sizes, leads, out=np.zeros_like(sizes), where=leads > 0).mean(axis=0)
    rivals = (int(other) for other in np.argsort(-nearness, kind="stable") if other != switch)
    shown = [switch, *rivals][:MOST_SWITCHES]
    return MeritCurve(
        network, factor, figure, present, values, {network.names[s]: merits[:, s] for s in shown}
    )

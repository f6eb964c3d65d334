"""Make random series-parallel networks, and write a network as a scenario file."""

import json
from itertools import pairwise
from typing import Literal, TypeAlias, get_args

import numpy as np

from ..networks import Figures, Formula, InputError, Network, SeriesParallel
from ..networks.errors import suggestion
from ..networks.formula import Gate, Operator

Family: TypeAlias = Literal["mixed", "binary", "reliable", "ladder"]

_SMALL_Q = 1e-3
"""Below this a chance of being open is written as q, because 1 − p would lose its digits."""


def random_network(family: Family, size: int, seed: int) -> SeriesParallel:
    """A network of `size` switches, with whole costs from 1 to 20.

    `mixed` gates have 2 to 4 branches and `binary` gates 2, of random sizes, with p from 0.05 to
    0.95. `reliable` is mixed with q from 10^-2.5 to 10^-0.7. A `ladder` adds one switch a level.
    """
    families = get_args(Family)
    if family not in families:
        raise InputError(f"there is no family {family!r}; {suggestion(family, families)}")
    rng = np.random.default_rng([families.index(family), size, seed])
    formula = _random_formula(family, size, rng)
    if family == "reliable":
        p = (1 - 10 ** rng.uniform(-2.5, -0.7, size)).round(4)
    else:
        p = rng.uniform(0.05, 0.95, size).round(2)
    costs = rng.integers(1, 21, size).astype(float)
    return SeriesParallel.from_formula(formula, Figures(p, 1 - p, costs))


def _random_formula(family: Family, size: int, rng: np.random.Generator) -> Formula:
    """A random tree of alternating AND and OR gates over the switches 0 to `size` − 1.

    Each gate covers a range of switches, and cuts it into one range for each branch. As in
    `Formula`, an input is `i` for switch i and `~g` for gate g.
    """
    # The first switch, the end and whether it is an AND, for each gate from the root down.
    ranges = [(0, size, bool(rng.integers(2)))] if size > 1 else []
    top_down: list[tuple[Operator, list[int]]] = []
    for first, end, is_series in ranges:  # grows, as a branch of several switches is a gate too
        wanted = 2 if family == "binary" else int(rng.integers(2, 5))
        branches = min(end - first, wanted)
        cuts = (
            [0] if family == "ladder" else rng.choice(end - first - 1, branches - 1, replace=False)
        )
        bounds = [first, *sorted(first + 1 + int(cut) for cut in cuts), end]
        inputs: list[int] = []
        for start, stop in pairwise(bounds):
            if stop - start == 1:
                inputs.append(start)
            else:
                inputs.append(~len(ranges))
                ranges.append((start, stop, not is_series))
        top_down.append((Operator.AND if is_series else Operator.OR, inputs))

    def renumbered(node: int) -> int:
        """A formula lists a gate after its inputs, so gate g becomes the g-th from the end."""
        return node if node >= 0 else ~(len(top_down) - 1 - ~node)

    gates = tuple(
        Gate(operator, tuple(map(renumbered, inputs))) for operator, inputs in reversed(top_down)
    )
    names = tuple(f"s{switch}" for switch in range(size))
    return Formula(names, gates, ~(len(gates) - 1) if gates else 0)


def scenario_text(network: Network) -> str:
    """A scenario file for `network`. A very reliable switch is given by q, to keep its digits."""

    def string(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    p, q, costs = (values.tolist() for values in network.figures)
    lines = ["format = 1", f"network = {string(str(network))}", "", "[switches]"]
    for switch in network.listed:
        chance = f"q = {q[switch]}" if q[switch] < _SMALL_Q else f"p = {p[switch]}"
        lines.append(f"{string(network.names[switch])} = {{ {chance}, cost = {costs[switch]} }}")
    return "\n".join(lines) + "\n"

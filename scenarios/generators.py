"""Random series-parallel networks, for tests, benchmarks and teaching."""

import json
from itertools import pairwise
from typing import Literal, TypeAlias, get_args

import numpy as np

from ..networks import Figures, Formula, InputError, Network, SeriesParallel
from ..networks.errors import suggestion
from ..networks.formula import Gate, Operator

Family: TypeAlias = Literal["mixed", "binary", "reliable", "ladder"]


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
    # Gates are made from the root down, and numbered from the far end so that inputs come first.
    spans = [(0, size, bool(rng.integers(2)))] if size > 1 else []
    made: list[tuple[Operator, list[int]]] = []
    for first, end, series in spans:
        branches = min(end - first, 2 if family == "binary" else int(rng.integers(2, 5)))
        inner = [0] if family == "ladder" else rng.choice(end - first - 1, branches - 1, False)
        edges = [first, *sorted(first + 1 + int(cut) for cut in inner), end]
        inputs: list[int] = []
        for start, stop in pairwise(edges):
            inputs.append(start if stop - start == 1 else ~len(spans))
            if stop - start > 1:
                spans.append((start, stop, not series))
        made.append((Operator.AND if series else Operator.OR, inputs))
    gates = tuple(
        Gate(operator, tuple(node if node >= 0 else ~(len(made) + node) for node in inputs))
        for operator, inputs in reversed(made)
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
        chance = f"q = {q[switch]}" if q[switch] < 1e-3 else f"p = {p[switch]}"
        lines.append(f"{string(network.names[switch])} = {{ {chance}, cost = {costs[switch]} }}")
    return "\n".join(lines) + "\n"

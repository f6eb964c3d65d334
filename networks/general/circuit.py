"""A two-terminal circuit, given as edges, turned into a formula."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable

from ..errors import InputError, suggestion
from ..formula import Formula
from .compiler import MOST_NODES, too_large
from .logic import FALSE, Logic

Edge = tuple[Hashable, Hashable, str]
"""Two junctions and the switch between them. It conducts both ways."""


def circuit_formula(edges: Iterable[Edge], terminals: tuple[Hashable, Hashable]) -> Formula:
    """The formula that is closed when closed switches join the terminals.

    Junctions are removed one by one, those with the fewest neighbours first, and each two of their
    neighbours are joined instead. In a series-parallel circuit each switch stays in one place.
    """
    edges = list(edges)
    distance = _distances(edges, terminals)
    edges.sort(key=lambda edge: sorted(distance.get(end, len(distance)) for end in edge[:2]))
    names = tuple(dict.fromkeys(switch for _, _, switch in edges))
    signals = {name: 2 * number + 2 for number, name in enumerate(names)}
    logic = Logic(len(names))
    links: list[dict[int, int]] = [{} for _ in distance]

    def join(one: int, other: int, signal: int) -> None:
        either = logic.gate(1, (links[one].get(other, FALSE), signal))
        links[one][other] = links[other][one] = either

    for one, other, switch in edges:
        if one != other and one in distance:
            join(distance[one], distance[other], signals[switch])
    source, sink = (distance[terminal] for terminal in terminals)
    queue = sorted((len(near), junction) for junction, near in enumerate(links))
    while queue:
        degree, junction = heapq.heappop(queue)
        if junction in (source, sink) or degree != len(links[junction]):
            continue
        if len(logic.inputs) + degree**2 > MOST_NODES // 4:
            raise too_large()
        near, links[junction] = sorted(links[junction].items()), {}
        for at, (one, inward) in enumerate(near):
            del links[one][junction]
            for other, outward in near[:at]:
                join(one, other, logic.gate(2, (outward, inward)))
        for one, _ in near:
            heapq.heappush(queue, (len(links[one]), one))
    logic.root = links[source][sink]
    return logic.formula(names)


def _distances(edges: list[Edge], terminals: tuple[Hashable, Hashable]) -> dict[Hashable, int]:
    """The junctions that the first terminal reaches, numbered breadth first."""
    neighbours: dict[Hashable, list[Hashable]] = defaultdict(list)
    for one, other, switch in edges:
        if not switch.strip():
            raise InputError(f"the edge from {one!r} to {other!r} has no switch; name one")
        neighbours[one].append(other)
        neighbours[other].append(one)
    source, sink = terminals
    for terminal in terminals:
        if terminal not in neighbours:
            mend = suggestion(str(terminal), map(str, neighbours)) if edges else "add the edges"
            raise InputError(f"no edge touches the terminal {terminal!r}; {mend}")
    if source == sink:
        raise InputError(f"both terminals are {source!r}; name two junctions")
    order, reached = [source], {source: 0}
    for junction in order:
        for other in neighbours[junction]:
            if reached.setdefault(other, len(order)) == len(order):
                order.append(other)
    if sink not in reached:
        raise InputError(f"no edges lead from {source!r} to {sink!r}; check the junctions' names")
    return reached

"""Two-terminal reliability: a graph of switches as a formula, by eliminating its junctions.

Removing a junction v joins each two of its neighbours a and b by

    link(a, b) OR (link(a, v) AND v works AND link(v, b))

which is the star-mesh transformation in Boolean algebra. When only the terminals are left, the link
between them is the formula. A series-parallel graph so gives one in which no switch is repeated.
"""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property

from ..errors import InputError, suggestion
from ..formula import Circuit, Edge, Formula, Gate
from .logic import FALSE, TRUE, Logic, switch_signal
from .mesh import SOURCE_JUNCTION, Link, Mesh, mesh_of
from .tuning import DEFAULT_TUNING, DiagramTuning

_NODES_PER_GATE = 4
"""A gate counts as this many nodes against the limit on a diagram."""


class ReducibleCircuit(Circuit):
    """A circuit that works out its mesh, or its gates, on first use. A mesh seldom needs gates.

    Junctions are numbered breadth first from the first terminal, and switches by their junctions.
    """

    def __init__(
        self,
        edges: list[Edge],
        terminals: tuple[Hashable, Hashable],
        failing: Mapping[Hashable, str],
        tuning: DiagramTuning,
    ) -> None:
        self.edges = edges
        self.terminals = terminals
        self.failing = failing
        self._tuning = tuning

        junctions = _breadth_first(edges, terminals, failing)
        numbered_edges = _numbered_edges(edges, junctions)
        names = tuple(dict.fromkeys([*(name for _, _, name in numbered_edges), *failing.values()]))
        object.__setattr__(self, "names", names)  # a Formula's fields are frozen
        switches = {name: switch for switch, name in enumerate(names)}
        # Loops never matter, and edges out of reach have become loops.
        self._links: list[Link] = [
            (one, other, switches[name]) for one, other, name in numbered_edges if one != other
        ]
        self._junction_switches = {
            junctions[junction]: switches[name]
            for junction, name in failing.items()
            if junction in junctions
        }
        self._junction_count = len(junctions)
        self._sink = junctions[terminals[1]]

    @cached_property
    def mesh(self) -> Mesh | None:
        """The reduced graph. None if it is series-parallel, or a switch stands in two places."""
        if len(self.names) < len(self.edges) + len(self.failing):
            return None
        return mesh_of(
            self._links, self._junction_switches, self._junction_count, self._sink, len(self.names)
        )

    @property
    def is_mesh(self) -> bool:
        return self.mesh is not None

    @property
    def is_read_once(self) -> bool:
        return not self.is_mesh and super().is_read_once

    @property
    def gates(self) -> tuple[Gate, ...]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self._as_gates.gates

    @property
    def root(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self._as_gates.root

    @cached_property
    def _as_gates(self) -> Formula:
        """Eliminate the junctions, always one with the fewest neighbours (minimum degree)."""
        logic = Logic(len(self.names))
        terminals = SOURCE_JUNCTION, self._sink
        # links[a][b] is the signal that a and b are joined, directly or by eliminated junctions.
        links: list[dict[int, int]] = [{} for _ in range(self._junction_count)]
        works = [TRUE] * self._junction_count
        for junction, switch in self._junction_switches.items():
            works[junction] = switch_signal(switch)

        def add_in_parallel(one: int, other: int, signal: int) -> None:
            either = logic.gate(1, (links[one].get(other, FALSE), signal))
            links[one][other] = links[other][one] = either

        for one, other, switch in self._links:
            add_in_parallel(one, other, switch_signal(switch))
        queue = sorted((len(neighbours), junction) for junction, neighbours in enumerate(links))
        while queue:
            degree, junction = heapq.heappop(queue)
            is_stale = degree != len(links[junction])
            if is_stale or junction in terminals:
                continue
            if len(logic.inputs) + degree**2 > self._tuning.most_nodes // _NODES_PER_GATE:
                raise self._tuning.too_large()
            star = sorted(links[junction].items())
            links[junction] = {}
            for at, (one, inward) in enumerate(star):
                del links[one][junction]
                for other, outward in star[:at]:
                    add_in_parallel(one, other, logic.gate(3, (outward, works[junction], inward)))
            for neighbour, _ in star:
                heapq.heappush(queue, (len(links[neighbour]), neighbour))
        source, sink = terminals
        logic.root = logic.gate(3, (works[source], links[source][sink], works[sink]))
        return logic.formula(self.names)


def circuit_formula(
    edges: Iterable[Edge],
    terminals: tuple[Hashable, Hashable],
    failing: Mapping[Hashable, str] | None = None,
    *,
    tuning: DiagramTuning = DEFAULT_TUNING,
) -> ReducibleCircuit:
    """The formula that is closed when closed switches join the two `terminals`.

    `failing` gives the switch of each junction that can fail. While it is open, nothing passes.

    >>> circuit_formula([("in", 1, "a"), (1, "out", "b")], ("in", "out"), {1: "hub"}).names
    ('a', 'b', 'hub')
    """
    return ReducibleCircuit(list(edges), terminals, dict(failing or {}), tuning)


def _numbered_edges(
    edges: list[Edge], junctions: Mapping[Hashable, int]
) -> list[tuple[int, int, str]]:
    """The edges with numbered ends, the lower first, sorted. Ends out of reach share a number."""
    out_of_reach = len(junctions)
    numbered: list[tuple[int, int, str]] = []
    for one, other, name in edges:
        first = junctions.get(one, out_of_reach)
        second = junctions.get(other, out_of_reach)
        numbered.append((first, second, name) if first < second else (second, first, name))
    return sorted(numbered, key=lambda edge: edge[:2])


def _breadth_first(
    edges: list[Edge], terminals: tuple[Hashable, Hashable], failing: Iterable[Hashable]
) -> dict[Hashable, int]:
    """Number the junctions that the first terminal reaches. Refuses a graph that is no circuit."""
    neighbours: dict[Hashable, list[Hashable]] = defaultdict(list)
    for one, other, switch in edges:
        if not switch.strip():
            raise InputError(f"the edge from {one!r} to {other!r} has no switch; name one")
        neighbours[one].append(other)
        neighbours[other].append(one)
    source, sink = terminals
    for junction in *terminals, *failing:
        if junction not in neighbours:
            mend = suggestion(str(junction), map(str, neighbours)) if edges else "add the edges"
            role = "terminal" if junction in terminals else "junction"
            raise InputError(f"no edge touches the {role} {junction!r}; {mend}")
    if source == sink:
        raise InputError(f"both terminals are {source!r}; name two junctions")
    order = [source]
    reached = {source: SOURCE_JUNCTION}
    for junction in order:
        for other in neighbours[junction]:
            if other not in reached:
                reached[other] = len(order)
                order.append(other)
    if sink not in reached:
        raise InputError(f"no edges lead from {source!r} to {sink!r}; check the junctions' names")
    return reached

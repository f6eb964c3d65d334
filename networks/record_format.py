"""The layout of a network in a saved plan. `Network.to_record` writes it; `record.py` reads it."""

import msgspec

from .formula import Circuit, Operator


class CircuitRecord(msgspec.Struct, forbid_unknown_fields=True):
    """The fields of a `Circuit`, with each junction as text."""

    edges: list[tuple[str, str, str]]
    terminals: tuple[str, str]
    failing: dict[str, str]


class NetworkRecord(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """The fields of a network's `Formula` and `Figures`."""

    names: tuple[str, ...]
    p: list[float]
    q: list[float]
    costs: list[float]
    listed: list[int]
    """The switches in the order of the user's file."""
    gates: list[tuple[Operator, tuple[int, ...], int]] = []
    root: int = 0
    circuit: CircuitRecord | None = None
    """A mesh is saved as its graph, in place of its gates, which would be far more."""


def circuit_record(circuit: Circuit) -> CircuitRecord | None:
    """The graph as plain data, or None if two of its junctions are the same as text."""
    names = {end: str(end) for edge in circuit.edges for end in edge[:2]}
    if len(set(names.values())) < len(names):
        return None
    source, sink = circuit.terminals
    return CircuitRecord(
        [(names[one], names[other], switch) for one, other, switch in circuit.edges],
        (names[source], names[sink]),
        {names[junction]: switch for junction, switch in circuit.failing.items()},
    )

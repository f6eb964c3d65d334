"""Reads a network back from a saved plan, and refuses one that is damaged."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from .build import build_network
from .errors import InputError
from .formula import Formula, Gate, Operator
from .network import Figures, Network
from .record_format import NetworkRecord


def network_from_record(data: Mapping[str, Any]) -> Network:
    """The reverse of `Network.to_record`."""
    try:
        record = msgspec.convert(data, NetworkRecord)
    except msgspec.ValidationError as error:
        raise InputError(f"its network is damaged ({error}); make the plan again") from None
    formula = _formula_of(record)
    if formula.names != record.names or not _has_sound_gates(record) or not _has_figures(record):
        raise InputError("its network is damaged; make the plan again")
    figures = Figures(np.array(record.p), np.array(record.q), np.array(record.costs))
    return build_network(formula, figures, record.listed)


def _formula_of(record: NetworkRecord) -> Formula:
    if record.circuit is None:
        return Formula(record.names, tuple(Gate(*gate) for gate in record.gates), record.root)
    from .general.circuit import circuit_formula  # only a mesh needs that package

    return circuit_formula(*msgspec.structs.astuple(record.circuit))


def _has_sound_gates(record: NetworkRecord) -> bool:
    """Whether each input and the root is a switch or an earlier gate, and NOTs have one input."""
    switches = len(record.names)
    for earlier_gates, (operator, inputs, _) in enumerate(record.gates):
        if not all(-earlier_gates <= node < switches for node in inputs):
            return False
        if operator is Operator.NOT and len(inputs) != 1:
            return False
    return -len(record.gates) <= record.root < switches


def _has_figures(record: NetworkRecord) -> bool:
    """Whether each switch has its own name, one place in the list, a cost, and p + q = 1."""
    switches = len(record.names)
    lengths = {len(set(record.names)), len(record.p), len(record.q), len(record.costs)}
    return (
        lengths == {switches}
        and sorted(record.listed) == list(range(switches))
        and np.allclose(np.add(record.p, record.q), 1)
    )

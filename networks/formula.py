"""A Boolean formula over named switches: a circuit as the user wrote it, before any figures.

True is *closed* (the switch conducts) and false is *open*. So AND is a series, and OR a parallel.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from .arrays import Bools, Ints

Edge: TypeAlias = tuple[Hashable, Hashable, str]
"""Two junctions and the name of the switch between them. It conducts both ways."""


class Operator(Enum):
    AND = "AND"
    OR = "OR"
    ATLEAST = "ATLEAST"
    NOT = "NOT"


class Gate(NamedTuple):
    """An AND of nothing is always closed, and an OR of nothing is always open."""

    operator: Operator
    inputs: tuple[int, ...]
    needed: int = 0
    """How many inputs an ATLEAST gate needs closed."""


class Wiring(NamedTuple):
    """The gates as arrays. Gate `g` has the inputs `inputs[starts[g] : starts[g + 1]]`."""

    is_and: Bools
    is_or: Bools
    starts: Ints
    inputs: Ints


@dataclass(frozen=True)
class Formula:
    """Gates in a flat list, so that no work on them recurses.

    An input, or the root, is `i` for switch `names[i]` and `~g` for `gates[g]`. Every gate comes
    after its inputs. Switches and gates may be inputs to several gates.
    """

    names: tuple[str, ...]
    gates: tuple[Gate, ...]
    root: int

    @property
    def circuit(self) -> "Circuit | None":
        """The graph, if the formula was given as one."""
        return None

    @cached_property
    def wiring(self) -> Wiring:
        inputs = [gate.inputs for gate in self.gates]
        starts = np.zeros(len(inputs) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, inputs), np.int64), out=starts[1:])
        operators = np.fromiter([gate.operator for gate in self.gates], object)
        all_inputs = np.fromiter(chain.from_iterable(inputs), np.int64, starts[-1])
        return Wiring(operators == Operator.AND, operators == Operator.OR, starts, all_inputs)

    @property
    def is_read_once(self) -> bool:
        """Whether this is Banks's case as written: AND and OR alone, and nothing used twice."""
        is_and, is_or, starts, inputs = self.wiring
        nodes = np.append(inputs, self.root) + len(self.gates)  # shifted so that none is negative
        uses = np.bincount(nodes, minlength=len(self.gates) + len(self.names))
        has_no_empty_gate = np.diff(starts).all()
        return bool((is_and | is_or).all() and has_no_empty_gate and (uses == 1).all())

    @cached_property
    def senses(self) -> dict[int, set[bool]]:
        """The polarities of each node: False if some path from the root reaches it through an even
        number of NOTs, and True if some path does through an odd number.
        """
        senses: dict[int, set[bool]] = {self.root: {False}}
        for index in reversed(range(len(self.gates))):
            operator, inputs, _ = self.gates[index]
            below = {negated ^ (operator is Operator.NOT) for negated in senses.get(~index, ())}
            for node in inputs:
                senses.setdefault(node, set()).update(below)
        return senses

    @cached_property
    def has_negated_switch(self) -> bool:
        """Whether a switch is negated. If none is, closing one never opens the circuit."""
        if self.circuit:
            return False
        return any(node >= 0 and True in senses for node, senses in self.senses.items())


class Circuit(Formula):
    """A formula that was given as a graph: it is closed when closed switches join two terminals.

    `general.circuit.circuit_formula` makes one.
    """

    edges: list[Edge]
    terminals: tuple[Hashable, Hashable]
    failing: Mapping[Hashable, str]
    """The switch of each junction that can fail. While it is open, nothing passes the junction."""

    @property
    def circuit(self) -> "Circuit":
        return self

    @property
    def is_mesh(self) -> bool:
        """Whether the graph is not series-parallel, and each switch stands in one place."""
        raise NotImplementedError


def joined_formula(operator: Operator, parts: Iterable[Formula], names: tuple[str, ...]) -> Formula:
    """One gate over the formulas in `parts`. `names` holds all of their switches."""
    numbers = {name: switch for switch, name in enumerate(names)}
    gates: list[Gate] = []
    roots: list[int] = []
    for part in parts:
        new_node = {switch: numbers[name] for switch, name in enumerate(part.names)}
        for index, gate in enumerate(part.gates):
            new_node[~index] = ~len(gates)
            gates.append(gate._replace(inputs=tuple(new_node[node] for node in gate.inputs)))
        roots.append(new_node[part.root])
    return Formula(names, (*gates, Gate(operator, tuple(roots))), ~len(gates))

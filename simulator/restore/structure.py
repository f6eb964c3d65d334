"""Whether a circuit or a section is open under a set of faults. Sets of switches are bits."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from ...networks.formula import Formula, Gate, Operator

_MOST_REMEMBERED = 50_000


def bits(switches: Iterable[int]) -> int:
    return sum(1 << int(switch) for switch in set(switches))


def members(switches: int) -> list[int]:
    found: list[int] = []
    while switches:
        found.append(switches.bit_length() - 1)
        switches ^= 1 << found[-1]
    return found[::-1]


class Structure(dict[int, bool]):
    """`structure[faults]` is true if they open it. Switch `i` is `names[i]`.

    Each gate counts its closed inputs, so a new set of faults costs only its difference from the
    last one.
    """

    def __init__(self, formula: Formula, names: Sequence[str]) -> None:
        numbers = {name: at for at, name in enumerate(names)}
        switches = [numbers.get(name) for name in formula.names]
        self._gates_of: dict[int | None, list[int]] = {}
        """The gates that switch `i`, or gate `~i`, is an input of."""
        self._surplus: list[int] = []
        """Closed inputs, less those needed."""
        self._switch_inputs, self._gate_inputs = list[int](), list[list[int]]()
        self._inverts = [gate.operator is Operator.NOT for gate in formula.gates] + [False]
        gates = [(gate.inputs, _needed(gate)) for gate in formula.gates]
        for gate, (inputs, needed) in enumerate((*gates, ((formula.root,), 1))):
            closed = (
                node >= 0 or (self._surplus[~node] >= 0) != self._inverts[~node] for node in inputs
            )
            self._surplus.append(sum(closed) - needed)
            read = (switches[node] for node in inputs if node >= 0)
            self._switch_inputs.append(bits(switch for switch in read if switch is not None))
            self._gate_inputs.append([~node for node in inputs if node < 0])
            for node in inputs:
                self._gates_of.setdefault(switches[node] if node >= 0 else node, []).append(gate)
        self._most_closed = self._most_closed_by_one()
        self._read = bits(switch for switch in switches if switch is not None)
        self._faults = 0

    def __missing__(self, faults: int) -> bool:
        self._move_to(faults)
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[faults] = self._surplus[-1] < 0
        return self[faults]

    def cures(self, faults: int) -> int:
        """The faults whose repair alone would close a circuit that is open, and has no NOT.

        A repair closes an open gate if it closes as many of the gate's inputs as that lacks. So
        only the open gates that the top depends on are looked at, inputs first.
        """
        self._move_to(faults)
        surplus, top = self._surplus, len(self._surplus) - 1
        open_inputs, pending = dict[int, list[int]](), [top]
        while pending:
            gate = pending.pop()
            if gate not in open_inputs:
                open_inputs[gate] = [
                    each
                    for each in self._gate_inputs[gate]
                    if 0 < -surplus[each] <= self._most_closed[each]
                ]
                pending += open_inputs[gate]
        cures: dict[int, int] = {}
        for gate in sorted(open_inputs):
            # A switch closes only itself, so all that are direct inputs can stand as one set.
            sets = [faults & self._switch_inputs[gate], *map(cures.__getitem__, open_inputs[gate])]
            cures[gate] = _in_at_least(-surplus[gate], sets)
        return cures[top]

    def _most_closed_by_one(self) -> list[int]:
        """For each gate, a bound on the inputs that one repair closes. Only shared ones add."""
        below, bounds = list[int](), list[int]()
        for switches, gates in zip(self._switch_inputs, self._gate_inputs, strict=True):
            bound = 1
            for gate in gates:
                bound += bool(switches & below[gate])
                switches |= below[gate]
            below.append(switches)
            bounds.append(bound)
        return bounds

    def _move_to(self, faults: int) -> None:
        surplus, gates_of = self._surplus, self._gates_of
        changed = members((faults ^ self._faults) & self._read)
        pending = [(switch, -1 if faults >> switch & 1 else 1) for switch in changed]
        for node, change in pending:
            for gate in gates_of.get(node, ()):
                surplus[gate] += change
                if surplus[gate] == (0 if change > 0 else -1):
                    pending.append((~gate, -change if self._inverts[gate] else change))
        self._faults = faults


def _in_at_least(count: int, sets: list[int]) -> int:
    """The members of at least `count` of these sets."""
    if count == 1:
        return reduce(or_, sets)
    in_more_than = [0] * count
    for each in sets:
        for times in range(count - 1, 0, -1):
            in_more_than[times] |= in_more_than[times - 1] & each
        in_more_than[0] |= each
    return in_more_than[-1]


def _needed(gate: Gate) -> int:
    return {Operator.AND: len(gate.inputs), Operator.ATLEAST: gate.needed}.get(gate.operator, 1)

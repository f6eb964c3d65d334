"""The structure function of reliability theory: whether a set of faults opens a circuit.

A *fault* is an open switch, and a set of switches is an integer with bit i for switch i. The
simulation asks this at every failure, so answers are memoised, and a new one is worked out
incrementally.

Every gate is treated as a threshold gate, and keeps its *surplus*: the number of its closed inputs
less the number that it needs. A gate is closed when its surplus is 0 or more, and a NOT gate when
it is below 0. A new set of faults updates only the gates above the switches that changed.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

from ...networks.formula import Formula, Gate, Operator
from .lazy_table import LazyTable


def bits(switches: Iterable[int]) -> int:
    """The set of these switches, as an integer. `bits_of` in `networks` takes flags instead."""
    return sum(1 << int(switch) for switch in set(switches))


def members(switches: int) -> list[int]:
    """The switches in a set, in ascending order.

    `indices_of` in `networks` gives the same as an array, and suits large sets. The sets here have
    few members, and for those this loop is about ten times as fast.
    """
    found: list[int] = []
    while switches:
        found.append(switches.bit_length() - 1)
        switches ^= 1 << found[-1]
    return found[::-1]


class StructureFunction(LazyTable[bool]):
    """`opens[faults]` is true if those faults open the formula. Switch `i` is `names[i]`.

    Gates are numbered as in the formula, inputs first. One more gate, the last, has the formula's
    root as its only input, so that a formula of one switch needs no special case.
    """

    def __init__(self, formula: Formula, names: Sequence[str]) -> None:
        numbers = {name: at for at, name in enumerate(names)}
        # A name of the formula that is not among `names` is None here, and stays closed.
        switches = [numbers.get(name) for name in formula.names]
        self._gates_of: dict[int | None, list[int]] = {}
        """The gates that switch `i`, or gate `~i`, is an input of."""
        self._surplus: list[int] = []
        """For each gate, its closed inputs less those that it needs, under `_faults`."""
        self._switch_inputs: list[int] = []
        """For each gate, the set of its inputs that are switches."""
        self._gate_inputs: list[list[int]] = []
        """For each gate, its inputs that are gates."""
        self._inverts = [gate.operator is Operator.NOT for gate in formula.gates] + [False]
        """For each gate, whether it is a NOT."""
        for gate in formula.gates:
            self._add_gate(gate.inputs, _inputs_needed(gate), switches)
        self._add_gate((formula.root,), 1, switches)
        self._most_closed = self._most_closed_by_one_repair()
        self._switches_read = bits(switch for switch in switches if switch is not None)
        self._faults = 0
        """The faults for which the surpluses were last brought up to date."""

    def _add_gate(self, inputs: Sequence[int], needed: int, switches: list[int | None]) -> None:
        """Append a gate that needs `needed` closed inputs, as it stands with no faults.

        An input `~i` is the earlier gate `i`, and an input `i` ≥ 0 is the switch `switches[i]`.
        """
        gate = len(self._surplus)
        own_switches = [switches[node] for node in inputs if node >= 0]
        own_gates = [~node for node in inputs if node < 0]
        closed_gates = sum((self._surplus[each] >= 0) != self._inverts[each] for each in own_gates)
        self._surplus.append(len(own_switches) + closed_gates - needed)
        self._switch_inputs.append(bits(each for each in own_switches if each is not None))
        self._gate_inputs.append(own_gates)
        for node in inputs:
            self._gates_of.setdefault(switches[node] if node >= 0 else node, []).append(gate)

    def _work_out(self, faults: int) -> bool:
        self._move_to(faults)
        return self._surplus[-1] < 0

    def critical(self, faults: int) -> int:
        """The faults whose repair alone would close the circuit, which is open and has no NOT.

        An open gate lacks −surplus inputs. With no NOT, a repair opens no input. So a fault is
        critical for the gate just if it is critical for at least that many of its open inputs. The
        sets are built from the inputs upwards.
        """
        self._move_to(faults)
        surplus = self._surplus
        top = len(surplus) - 1
        # Walk down through the open gates that one repair might close.
        open_inputs: dict[int, list[int]] = {}
        pending = [top]
        while pending:
            gate = pending.pop()
            if gate not in open_inputs:
                open_inputs[gate] = [
                    each
                    for each in self._gate_inputs[gate]
                    if 0 < -surplus[each] <= self._most_closed[each]
                ]
                pending += open_inputs[gate]
        critical: dict[int, int] = {}
        for gate in sorted(open_inputs):
            # There is a set of critical faults for each open input. That of a switch is itself
            # alone, and these do not overlap, so they can be joined without changing any count.
            sets = [faults & self._switch_inputs[gate]]
            sets += map(critical.__getitem__, open_inputs[gate])
            critical[gate] = _in_at_least(-surplus[gate], sets)
        return critical[top]

    def _most_closed_by_one_repair(self) -> list[int]:
        """For each gate, an upper bound on the number of its inputs that one repair can close.

        The bound is 1, plus 1 for each input gate that shares a switch with an earlier input. It
        holds because the inputs that one repair closes all contain its switch, so each but the
        first shares a switch with an earlier one.
        """
        switches_below: list[int] = []
        bounds: list[int] = []
        for switches, gates in zip(self._switch_inputs, self._gate_inputs, strict=True):
            bound = 1
            for gate in gates:
                bound += bool(switches & switches_below[gate])
                switches |= switches_below[gate]
            switches_below.append(switches)
            bounds.append(bound)
        return bounds

    def _move_to(self, faults: int) -> None:
        """Update the surpluses to `faults`. A change is +1 if a node closes, and −1 if it opens."""
        surplus, gates_of = self._surplus, self._gates_of
        changed = members((faults ^ self._faults) & self._switches_read)
        pending = [(switch, -1 if faults >> switch & 1 else 1) for switch in changed]
        for node, change in pending:  # the list grows as it is read, which makes it a queue
            for gate in gates_of.get(node, ()):
                surplus[gate] += change
                if surplus[gate] == (0 if change > 0 else -1):  # it has crossed its threshold
                    pending.append((~gate, -change if self._inverts[gate] else change))
        self._faults = faults


def _in_at_least(count: int, sets: list[int]) -> int:
    """The members of at least `count` of these sets."""
    if count == 1:
        return reduce(or_, sets)
    in_more_than = [0] * count  # entry k holds the members of more than k of the sets so far
    for each in sets:
        for times in range(count - 1, 0, -1):
            in_more_than[times] |= in_more_than[times - 1] & each
        in_more_than[0] |= each
    return in_more_than[-1]


def _inputs_needed(gate: Gate) -> int:
    """The gate's threshold: all inputs for AND, k for ATLEAST k, and one for OR and NOT."""
    return {Operator.AND: len(gate.inputs), Operator.ATLEAST: gate.needed}.get(gate.operator, 1)

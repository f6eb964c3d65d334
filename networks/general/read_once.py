"""Recognising a series-parallel network from its decision diagram, however it was written."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from ..arrays import Ints
from ..formula import Formula, Gate, Operator
from .bdd import FIRST_NODE
from .logic import FALSE, TRUE

MOST_WORK = 5_000_000
"""Set members that may be copied, as a wide gate takes time in the square of its width."""

_Member: TypeAlias = int
"""A node of the diagram, or `~g` for a gate that was found."""


class _Gate(NamedTuple):
    series: bool
    members: frozenset[_Member]


def read_once_formula(nodes: Ints, names: tuple[str, ...]) -> tuple[Formula, list[int]] | None:
    """The diagram as AND and OR over switches that stand once, and those switches' numbers.

    None if there is no such formula. All that is left of a series-parallel network is
    series-parallel too, so the first node that is not ends the search.
    """
    finder = _Finder(nodes)
    for node in range(FIRST_NODE, len(nodes)):
        _, low, high = nodes[node].tolist()
        if low != FALSE and high != TRUE and not finder.factors(node):
            return None
    switches = sorted(~asks for asks in nodes[:, 0].tolist() if asks < 0)
    number = {switch: at for at, switch in enumerate(switches)}

    # Top down, so that a gate stands before its inputs and ~g counts from the end of the list.
    gates: list[tuple[bool, list[int]]] = [(True, [])]
    pending = [(len(nodes) - 1, 0)]
    while pending:
        member, parent = pending.pop()
        if member >= 0 and nodes[member, 0] < 0:
            gates[parent][1].append(number[~int(nodes[member, 0])])
            continue
        series, members = finder.opened(member)
        if len(members) > 1 and series != gates[parent][0]:
            gates[parent][1].append(~len(gates))
            parent = len(gates)
            gates.append((series, []))
        pending += [(inner, parent) for inner in members]
    kept = tuple(names[switch] for switch in switches)
    return Formula(kept, tuple(_in_written_order(gates, len(kept))), ~(len(gates) - 1)), switches


def _in_written_order(gates: list[tuple[bool, list[int]]], switches: int) -> Iterable[Gate]:
    leftmost = list(range(switches)) + [0] * len(gates)
    for index in range(len(gates) - 1, -1, -1):
        series, inputs = gates[index]
        inputs.sort(key=leftmost.__getitem__)
        leftmost[~index] = leftmost[inputs[0]]
        turned = tuple(node if node >= 0 else ~(len(gates) + node) for node in inputs)
        yield Gate(Operator.AND if series else Operator.OR, turned)


class _Finder:
    """A node that leads to a verdict is a gate as it stands. The others need factoring."""

    def __init__(self, nodes: Ints) -> None:
        self._nodes = nodes
        self._found: dict[int, _Member] = {FALSE: FALSE, TRUE: TRUE}
        self._gates: list[_Gate] = []
        self._numbers: dict[_Gate, int] = {}
        self._work = 0

    def factors(self, node: int) -> bool:
        """Whether `node` is series-parallel, given that all below it are."""
        path = [node]
        while path:
            asks, low, high = self._nodes[path[-1]].tolist()
            if low not in self._found or high not in self._found:
                path.append(high if low in self._found else low)
                continue
            member = self._choice(asks, self._found[low], self._found[high])
            if member is None or self._work > MOST_WORK:
                return False
            self._found[path.pop()] = member
        return True

    def opened(self, member: _Member) -> _Gate:
        member = self._found.get(member, member)
        if member < 0:
            return self._gates[~member]
        asks, low, high = self._nodes[member].tolist()
        return _Gate(low == FALSE, frozenset({asks, low, high} - {FALSE, TRUE}))

    def _choice(self, switch: _Member, low: _Member, high: _Member) -> _Member | None:
        """`high` if `switch` is closed, else `low`. What the two share is factored out."""
        around: list[_Gate] = []
        while low != FALSE and high != TRUE:
            for series in True, False:
                lows, highs = self._members(low, series), self._members(high, series)
                if shared := lows & highs:
                    around.append(_Gate(series, shared))
                    low, high = (
                        self._gate(series, lows - shared),
                        self._gate(series, highs - shared),
                    )
                    break
            else:
                return None
        series = low == FALSE
        whole = self._gate(series, self._members(high if series else low, series) | {switch})
        for series, shared in reversed(around):
            whole = self._gate(series, shared | self._members(whole, series))
        return whole

    def _members(self, member: _Member, series: bool) -> frozenset[int]:
        if member < 0 and self._gates[~member].series == series:
            return self._gates[~member].members
        return frozenset(() if member == (TRUE if series else FALSE) else (member,))

    def _gate(self, series: bool, members: frozenset[int]) -> _Member:
        self._work += 1 + len(members)
        if len(members) < 2:
            return next(iter(members), TRUE if series else FALSE)
        gate = _Gate(series, members)
        if self._numbers.setdefault(gate, len(self._gates)) == len(self._gates):
            self._gates.append(gate)
        return ~self._numbers[gate]

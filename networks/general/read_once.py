"""Recognises a read-once function, that is a series-parallel network, from its decision diagram.

A node "if x then HIGH else LOW" is a gate as it stands when one side is a verdict:

    if x then HIGH else open  =  x AND HIGH        if x then closed else LOW  =  x OR LOW

Any other node is read-once only if its two sides share a factor, which can be taken out:

    if x then (s AND a) else (s AND b)  =  s AND (if x then a else b),  and likewise for OR

That is repeated until one side is a verdict. Every cofactor of a read-once function is read-once
too, so the first node that cannot be factored ends the search.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from ..arrays import Ints
from ..formula import Formula, Gate, Operator
from .bdd import ASKS, FIRST_NODE
from .logic import FALSE, TRUE

MOST_MEMBERS_COPIED = 5_000_000
"""The work at which the search gives up. A wide gate takes time in the square of its width."""

_Member: TypeAlias = int
"""An input of a gate: a node of the diagram, or `~g` for the g-th gate that was found."""


class _SetGate(NamedTuple):
    """An AND (`series`) or an OR of a set of members."""

    series: bool
    members: frozenset[_Member]


class _DraftGate(NamedTuple):
    """A gate of the formula to be. An input is a switch's new number, or `~g` for draft g."""

    series: bool
    inputs: list[int]


def read_once_formula(nodes: Ints, names: tuple[str, ...]) -> tuple[Formula, list[int]] | None:
    """The diagram as AND and OR over switches that stand once, or None if none was found.

    The formula has only the switches that matter. Their numbers in `names` are returned with it.
    """
    factoring = _Factoring(nodes)
    for node in range(FIRST_NODE, len(nodes)):
        _, low, high = nodes[node].tolist()
        is_gate = low == FALSE or high == TRUE
        if not is_gate and not factoring.factor(node):
            return None
    switches = sorted(~asks for asks in nodes[:, ASKS].tolist() if asks < 0)
    gates = tuple(_in_written_order(_drafts(nodes, factoring, switches), len(switches)))
    kept_names = tuple(names[switch] for switch in switches)
    return Formula(kept_names, gates, ~(len(gates) - 1)), switches


def _drafts(nodes: Ints, factoring: "_Factoring", switches: list[int]) -> list[_DraftGate]:
    """The gates from the top down. A gate of one input, or of its parent's kind, is dissolved."""
    new_number = {switch: at for at, switch in enumerate(switches)}
    drafts = [_DraftGate(series=True, inputs=[])]
    pending = [(len(nodes) - 1, 0)]  # a member, and the draft that takes it
    while pending:
        member, parent = pending.pop()
        if member >= 0 and nodes[member, ASKS] < 0:
            drafts[parent].inputs.append(new_number[~int(nodes[member, ASKS])])
            continue
        series, members = factoring.gate_of(member)
        if len(members) > 1 and series != drafts[parent].series:
            drafts[parent].inputs.append(~len(drafts))
            parent = len(drafts)
            drafts.append(_DraftGate(series, []))
        pending += [(inner, parent) for inner in members]
    return drafts


def _in_written_order(drafts: list[_DraftGate], switches: int) -> Iterator[Gate]:
    """The drafts as gates from the bottom up, each with its inputs sorted by their first switch."""
    first_switch = list(range(switches)) + [0] * len(drafts)  # so that ~g counts from the end
    for index in reversed(range(len(drafts))):
        series, inputs = drafts[index]
        inputs.sort(key=first_switch.__getitem__)
        first_switch[~index] = first_switch[inputs[0]]
        renumbered = tuple(node if node >= 0 else ~(len(drafts) + node) for node in inputs)
        yield Gate(Operator.AND if series else Operator.OR, renumbered)


class _Factoring:
    """Turns nodes into gates. Equal gates get one number, so members can be compared as sets."""

    def __init__(self, nodes: Ints) -> None:
        self._nodes = nodes
        self._member_of_node: dict[int, _Member] = {FALSE: FALSE, TRUE: TRUE}
        self._gates: list[_SetGate] = []
        self._gate_numbers: dict[_SetGate, int] = {}
        self._members_copied = 0

    def factor(self, node: int) -> bool:
        """Factor `node` and the nodes that it leads to. Returns whether that was possible."""
        done = self._member_of_node
        path = [node]
        while path:
            asks, low, high = self._nodes[path[-1]].tolist()
            if low not in done or high not in done:
                path.append(high if low in done else low)
                continue
            member = self._if_then_else(asks, done[high], done[low])
            if member is None or self._members_copied > MOST_MEMBERS_COPIED:
                return False
            done[path.pop()] = member
        return True

    def gate_of(self, member: _Member) -> _SetGate:
        """The gate of a member that was factored, or that is a gate as it stands."""
        member = self._member_of_node.get(member, member)
        if member < 0:
            return self._gates[~member]
        asks, low, high = self._nodes[member].tolist()
        return _SetGate(low == FALSE, frozenset({asks, low, high} - {FALSE, TRUE}))

    def _if_then_else(self, asks: _Member, high: _Member, low: _Member) -> _Member | None:
        """The member for "if `asks` then `high` else `low`", or None if that is not read-once."""
        factors: list[_SetGate] = []  # what was taken out, the outermost first
        while low != FALSE and high != TRUE:
            for series in True, False:
                lows = self._members(low, series)
                highs = self._members(high, series)
                shared = lows & highs
                if shared:
                    factors.append(_SetGate(series, shared))
                    low = self._gate(series, lows - shared)
                    high = self._gate(series, highs - shared)
                    break
            else:
                return None
        series = low == FALSE
        rest = high if series else low
        whole = self._gate(series, self._members(rest, series) | {asks})
        for series, shared in reversed(factors):
            whole = self._gate(series, shared | self._members(whole, series))
        return whole

    def _members(self, member: _Member, series: bool) -> frozenset[_Member]:
        """`member` as the inputs of an AND (`series`) or an OR. The reverse of `_gate`."""
        if member < 0 and self._gates[~member].series == series:
            return self._gates[~member].members
        is_neutral = member == (TRUE if series else FALSE)
        return frozenset(() if is_neutral else (member,))

    def _gate(self, series: bool, members: frozenset[_Member]) -> _Member:
        """The AND (`series`) or the OR of `members`. Fewer than two need no gate."""
        self._members_copied += 1 + len(members)
        if len(members) < 2:
            return next(iter(members), TRUE if series else FALSE)
        gate = _SetGate(series, members)
        number = self._gate_numbers.setdefault(gate, len(self._gates))
        if number == len(self._gates):
            self._gates.append(gate)
        return ~number

"""Preprocessing of a fault tree: rewrites its gates so that more of them are modules.

Modules are compiled one by one, so more of them means smaller decision diagrams. Each rewriting is
a law of Boolean algebra, and leaves the function as it is. `logic.py` explains nodes and signals.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeAlias

from ..formula import Operator
from .logic import Logic, translated
from .modules import find_modules, gates_of

_Labeller: TypeAlias = Callable[[int], list[Hashable]]
"""Given a gate, it returns a label for each input. Inputs with equal labels belong together."""

_DUAL = {Operator.AND: Operator.OR, Operator.OR: Operator.AND}


def modular(logic: Logic, most_rounds: int) -> Logic:
    """The same function, rewritten to show as many modules as its gates allow."""
    for _ in range(most_rounds):
        gates_before = len(logic.gates())
        logic = _factored(_flattened(logic))
        logic = _grouped(logic, _label_by_users(logic))
        if len(logic.gates()) == gates_before:
            break
    return _grouped(logic, _label_by_component(logic))


def _flattened(logic: Logic) -> Logic:
    """Associativity: (a AND b) AND c becomes one AND, if nothing else takes the inner gate.

    The same goes for OR.
    """
    users = logic.users()

    def is_absorbed(gate: int) -> bool:
        if len(users[gate]) != 1:
            return False
        user = users[gate][0]
        operator = logic.operator(gate)
        return not user & 1 and operator in _DUAL and operator is logic.operator(user >> 1)

    gates = logic.gates()
    absorbed_signals = {2 * gate for gate in gates if is_absorbed(gate)}

    def flat_inputs(gate: int) -> list[list[int]]:
        groups: list[list[int]] = []
        pending = list(logic.inputs[gate][::-1])
        while pending:
            signal = pending.pop()
            if signal in absorbed_signals:
                pending += logic.inputs[signal >> 1][::-1]
            else:
                groups.append([signal])
        return groups

    return _rebuilt(
        logic, [gate for gate in gates if 2 * gate not in absorbed_signals], flat_inputs
    )


def _factored(logic: Logic) -> Logic:
    """Distributivity: (a AND b) OR (a AND c) becomes a AND (b OR c), and likewise the dual.

    It applies where all the inner gates share an input, and nothing else takes those gates.
    """
    copy = Logic(logic.first_gate - 1)
    new_signal = logic.plain_signals()
    users = logic.users()
    for gate in logic.gates():
        inputs = translated(logic.inputs[gate], new_signal)
        outer = logic.operator(gate)
        inner = _DUAL.get(outer)
        is_only_user = all(len(users[signal >> 1]) == 1 for signal in logic.inputs[gate])
        shared = _shared_inputs(copy, inputs, inner) if is_only_user else set()
        if inner is None or not shared:
            new_signal[gate] = copy.gate(logic.needed[gate], inputs)
            continue
        remainders: list[int] = []
        for signal in inputs:
            unshared = [each for each in copy.inputs[signal >> 1] if each not in shared]
            remainders.append(copy.joined(inner, unshared))
        new_signal[gate] = copy.joined(inner, [*sorted(shared), copy.joined(outer, remainders)])
    [copy.root] = translated([logic.root], new_signal)
    return copy


def _shared_inputs(logic: Logic, signals: list[int], operator: Operator | None) -> set[int]:
    """The inputs that all `signals` have, if each is a gate of `operator` and is not negated."""
    if any(signal & 1 or logic.operator(signal >> 1) is not operator for signal in signals):
        return set()
    return set.intersection(*(set(logic.inputs[signal >> 1]) for signal in signals))


def _grouped(logic: Logic, labels: _Labeller) -> Logic:
    """Associativity again: the inputs of an AND or OR that bear one label get their own gate."""

    def groups_of(gate: int) -> Iterable[list[int]]:
        if logic.operator(gate) is Operator.ATLEAST:
            return [[signal] for signal in logic.inputs[gate]]
        groups = defaultdict(list)
        for label, signal in zip(labels(gate), logic.inputs[gate], strict=True):
            groups[label].append(signal)
        return groups.values()

    return _rebuilt(logic, logic.gates(), groups_of)


def _label_by_users(logic: Logic) -> _Labeller:
    """Modules belong together if just the same gates take them, all of one operator.

    They then always appear together, so their group is a module too.
    """
    is_module = find_modules(logic)
    first_with_users: dict[tuple[int, ...], int] = {}
    labels: list[int] = []
    for node, users in enumerate(logic.users()):
        if is_module[node] and len({logic.operator(user >> 1) for user in users}) == 1:
            labels.append(first_with_users.setdefault(tuple(users), node))
        else:
            labels.append(node)
    return lambda gate: [(labels[signal >> 1], signal & 1) for signal in logic.inputs[gate]]


def _label_by_component(logic: Logic) -> _Labeller:
    """A module's inputs belong together if they are still connected without its top gate.

    Each such component is a module of its own. They are found by union-find.
    """
    is_module = find_modules(logic)
    leader = list(range(len(logic.inputs)))

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = leader[leader[node]]  # path halving
            node = leader[node]
        return node

    def labels(top: int) -> list[Hashable]:
        if not is_module[top]:
            return list(logic.inputs[top])
        for gate in gates_of(logic, top, is_module):
            if gate != top:
                for signal in logic.inputs[gate]:
                    leader[find(signal >> 1)] = find(gate)
        return [find(signal >> 1) for signal in logic.inputs[top]]

    return labels


def _rebuilt(
    logic: Logic, gates: list[int], groups_of: Callable[[int], Iterable[list[int]]]
) -> Logic:
    """A copy of `gates`, in which each gate takes the groups of signals `groups_of(gate)`.

    A group of several signals becomes a new gate with the same operator.
    """
    copy = Logic(logic.first_gate - 1)
    new_signal = logic.plain_signals()

    def like(gate: int, signals: list[int]) -> int:
        is_series = logic.operator(gate) is Operator.AND
        return copy.gate(len(signals) if is_series else logic.needed[gate], signals)

    for gate in gates:
        inputs: list[int] = []
        for group in groups_of(gate):
            if len(group) == 1:
                inputs.append(new_signal[group[0] >> 1] ^ (group[0] & 1))
            else:
                inputs.append(like(gate, translated(group, new_signal)))
        new_signal[gate] = like(gate, inputs)
    [copy.root] = translated([logic.root], new_signal)
    return copy

"""Rewriting gates so that more of them are modules, and the decision diagrams stay small."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from ..formula import Operator
from .logic import Logic
from .modules import find_modules, gates_of

MOST_ROUNDS = 4
"""Each round can reveal more for the next."""


def modular(logic: Logic) -> Logic:
    """The same function, rewritten to show as many modules as its gates allow."""
    for _ in range(MOST_ROUNDS):
        before, logic = len(logic.gates()), _grouped(_factored(_flattened(logic)), _twins)
        if len(logic.gates()) == before:
            break
    return _grouped(logic, _components)


def _flattened(logic: Logic) -> Logic:
    """An AND that only one AND takes hands it its inputs, and likewise an OR."""
    users = logic.users()
    absorbed = {
        2 * node
        for node in logic.gates()
        if len(users[node]) == 1
        and not users[node][0] & 1
        and logic.operator(node) is logic.operator(users[node][0] >> 1) is not Operator.ATLEAST
    }

    def parts(node: int) -> list[list[int]]:
        inputs, pending = [], list(logic.inputs[node][::-1])
        while pending:
            if (signal := pending.pop()) in absorbed:
                pending += logic.inputs[signal >> 1][::-1]
            else:
                inputs.append([signal])
        return inputs

    return _rebuilt(logic, ((n, parts(n)) for n in logic.gates() if 2 * n not in absorbed))


def _factored(logic: Logic) -> Logic:
    """What all the ANDs of an OR share is taken out of it, and likewise for the ORs of an AND."""
    copy, moved = Logic(logic.first_gate - 1), list(range(0, 2 * len(logic.inputs), 2))
    users = logic.users()
    for node in logic.gates():
        inputs = [moved[signal >> 1] ^ signal & 1 for signal in logic.inputs[node]]
        outer = logic.operator(node)
        inner = {Operator.AND: Operator.OR, Operator.OR: Operator.AND}.get(outer)
        private = all(len(users[signal >> 1]) == 1 for signal in logic.inputs[node])
        shared: set[int] = set()
        if private and all(not s & 1 and copy.operator(s >> 1) is inner for s in inputs):
            shared = set.intersection(*(set(copy.inputs[signal >> 1]) for signal in inputs))
        if inner is None or not shared:
            moved[node] = copy.gate(logic.needed[node], inputs)
            continue
        rests = ([s for s in copy.inputs[signal >> 1] if s not in shared] for signal in inputs)
        rest = copy.joined(outer, [copy.joined(inner, each) for each in rests])
        moved[node] = copy.joined(inner, [*sorted(shared), rest])
    copy.root = moved[logic.root >> 1] ^ logic.root & 1
    return copy


def _grouped(logic: Logic, labeller: Callable[[Logic], Callable[[int], list[Hashable]]]) -> Logic:
    """The inputs of an AND or an OR that bear one label get a gate of their own."""
    labels = labeller(logic)

    def parts(node: int) -> Iterable[list[int]]:
        if logic.operator(node) is Operator.ATLEAST:
            return [[signal] for signal in logic.inputs[node]]
        groups = defaultdict(list)
        for label, signal in zip(labels(node), logic.inputs[node], strict=True):
            groups[label].append(signal)
        return groups.values()

    return _rebuilt(logic, ((node, parts(node)) for node in logic.gates()))


def _twins(logic: Logic) -> Callable[[int], list[Hashable]]:
    """Modules are twins if the same gates take them, and these are all ANDs or all ORs."""
    is_module, numbers = find_modules(logic), dict[tuple[int, ...], int]()
    label = [
        ~numbers.setdefault(tuple(users), node)
        if is_module[node] and len({logic.operator(user >> 1) for user in users}) == 1
        else node
        for node, users in enumerate(logic.users())
    ]
    return lambda node: [(label[signal >> 1], signal & 1) for signal in logic.inputs[node]]


def _components(logic: Logic) -> Callable[[int], list[Hashable]]:
    """The inputs of a module belong together if a chain of shared nodes joins them."""
    is_module, leader = find_modules(logic), list(range(len(logic.inputs)))

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = node = leader[leader[node]]
        return node

    def labels(node: int) -> list[Hashable]:
        if not is_module[node]:
            return list(logic.inputs[node])
        for gate in gates_of(logic, node, is_module):
            for signal in logic.inputs[gate] if gate != node else ():
                leader[find(signal >> 1)] = find(gate)
        return [find(signal >> 1) for signal in logic.inputs[node]]

    return labels


def _rebuilt(logic: Logic, gates: Iterable[tuple[int, Iterable[list[int]]]]) -> Logic:
    """A copy in which each gate has new inputs, each a group under the gate's own operator."""
    copy = Logic(logic.first_gate - 1)
    moved = list(range(0, 2 * len(logic.inputs), 2))

    def joined(node: int, signals: list[int]) -> int:
        is_series = logic.operator(node) is Operator.AND
        return copy.gate(len(signals) if is_series else logic.needed[node], signals)

    for node, groups in gates:
        parts = [[moved[signal >> 1] ^ signal & 1 for signal in group] for group in groups]
        moved[node] = joined(node, [p[0] if len(p) == 1 else joined(node, p) for p in parts])
    copy.root = moved[logic.root >> 1] ^ logic.root & 1
    return copy

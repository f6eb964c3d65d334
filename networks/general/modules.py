"""Modules: gates that share nothing below them with the rest, and so act as one switch."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from ..formula import Operator
from .logic import Logic

MOST_ROUNDS = 4
"""Each round of grouping can reveal more; published fault trees gain nothing after the third."""


def find_modules(logic: Logic) -> list[bool]:
    """Whether each node is a module, by the visiting dates of Dutuit and Rauzy (1996)."""
    count = len(logic.inputs)
    first, left, last = [0] * count, [0] * count, [0] * count
    pending, date = [logic.root >> 1], 0
    while pending:
        node = pending.pop()
        date += 1
        if node < 0:
            left[~node] = last[~node] = date
            continue
        last[node] = date
        if not first[node]:
            first[node] = date
            pending.append(~node)
            pending += [signal >> 1 for signal in logic.inputs[node]]

    is_module = [True] * count
    for node in range(logic.first_gate, count):
        if first[node]:
            earliest = min(first[signal >> 1] for signal in logic.inputs[node])
            latest = max(last[signal >> 1] for signal in logic.inputs[node])
            is_module[node] = first[node] < earliest and latest < left[node]
            first[node], last[node] = min(first[node], earliest), max(last[node], latest)
    return is_module


def modular(logic: Logic) -> Logic:
    """The same function, rewritten to show as many modules as its gates allow."""
    for _ in range(MOST_ROUNDS):
        before, logic = len(logic.gates()), _grouped(_flattened(logic), _twins)
        if len(logic.gates()) == before:
            break
    return _grouped(logic, _components)


def split(logic: Logic) -> Iterator[tuple[int, list[int], Logic]]:
    """Each module after those in it: its node, the nodes that act as its switches, its gates."""
    is_module, leftmost = find_modules(logic), list(range(len(logic.inputs)))
    for module in logic.gates():
        leftmost[module] = min(leftmost[signal >> 1] for signal in logic.inputs[module])
        if not is_module[module]:
            continue
        gates = sorted(_below(logic, module, is_module))
        taken = {signal >> 1 for gate in gates for signal in logic.inputs[gate]}
        parts = sorted(taken.difference(gates), key=leftmost.__getitem__)
        own, moved = Logic(len(parts)), {node: 2 * at + 2 for at, node in enumerate(parts)}
        for gate in gates:
            inputs = (moved[signal >> 1] ^ signal & 1 for signal in logic.inputs[gate])
            own.root = moved[gate] = own.gate(logic.needed[gate], inputs)
        yield module, parts, own


def _below(logic: Logic, module: int, is_module: list[bool]) -> Iterator[int]:
    """The gates of a module, itself included, down to but without the modules in it."""
    seen, pending = {module}, [module]
    while pending:
        yield (node := pending.pop())
        for signal in logic.inputs[node]:
            if not is_module[signal >> 1] and signal >> 1 not in seen:
                seen.add(signal >> 1)
                pending.append(signal >> 1)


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
        for gate in _below(logic, node, is_module):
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

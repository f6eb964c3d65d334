"""Modules: gates that share nothing below them with the rest, and so act as one switch."""

from collections.abc import Iterator

from .logic import Logic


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


def split(logic: Logic) -> Iterator[tuple[int, list[int], Logic]]:
    """Each module after those in it: its node, the nodes that act as its switches, its gates."""
    is_module, leftmost = find_modules(logic), list(range(len(logic.inputs)))
    for module in logic.gates():
        leftmost[module] = min(leftmost[signal >> 1] for signal in logic.inputs[module])
        if not is_module[module]:
            continue
        gates = sorted(gates_of(logic, module, is_module))
        taken = {signal >> 1 for gate in gates for signal in logic.inputs[gate]}
        parts = sorted(taken.difference(gates), key=leftmost.__getitem__)
        own, moved = Logic(len(parts)), {node: 2 * at + 2 for at, node in enumerate(parts)}
        for gate in gates:
            inputs = (moved[signal >> 1] ^ signal & 1 for signal in logic.inputs[gate])
            own.root = moved[gate] = own.gate(logic.needed[gate], inputs)
        yield module, parts, own


def gates_of(logic: Logic, module: int, is_module: list[bool]) -> Iterator[int]:
    """The gates of a module, itself included, down to but without the modules in it."""
    seen, pending = {module}, [module]
    while pending:
        yield (node := pending.pop())
        for signal in logic.inputs[node]:
            if not is_module[signal >> 1] and signal >> 1 not in seen:
                seen.add(signal >> 1)
                pending.append(signal >> 1)

"""Modular decomposition of a fault tree.

A *module* is a gate below which nothing is shared with the rest of the network, so that it acts as
one independent switch. A switch is a module too. `logic.py` explains nodes and signals.
"""

from collections.abc import Iterator
from typing import NamedTuple

from .logic import Logic, switch_signal, translated


class Module(NamedTuple):
    """A module, cut out of a larger logic."""

    node: int
    """Its top gate in the larger logic."""
    parts: list[int]
    """The switches and inner modules that it takes, as nodes of the larger logic."""
    logic: Logic
    """Its own gates, in which switch `i` is `parts[i]`."""


def find_modules(logic: Logic) -> list[bool]:
    """Whether each node is a module, by the linear-time algorithm of Dutuit and Rauzy (1996).

    A depth-first search dates every visit. A gate is a module if all visits to the nodes below it
    fall between first entering the gate and leaving it.
    """
    count = len(logic.inputs)
    first_visit = [0] * count
    last_visit = [0] * count
    left_at = [0] * count
    pending = [logic.root >> 1]  # a node to visit, or ~node to leave
    date = 0
    while pending:
        node = pending.pop()
        date += 1
        if node < 0:
            left_at[~node] = last_visit[~node] = date
            continue
        last_visit[node] = date
        if not first_visit[node]:
            first_visit[node] = date
            pending.append(~node)
            pending += [signal >> 1 for signal in logic.inputs[node]]

    # Bottom up, each gate's dates are widened to cover all the nodes below it.
    is_module = [True] * count
    for node in range(logic.first_gate, count):
        if first_visit[node]:
            earliest = min(first_visit[signal >> 1] for signal in logic.inputs[node])
            latest = max(last_visit[signal >> 1] for signal in logic.inputs[node])
            is_module[node] = first_visit[node] < earliest and latest < left_at[node]
            first_visit[node] = min(first_visit[node], earliest)
            last_visit[node] = max(last_visit[node], latest)
    return is_module


def split(logic: Logic) -> Iterator[Module]:
    """Yield each gate that is a module, after the modules in it. Parts keep their written order."""
    is_module = find_modules(logic)
    first_switch = list(range(len(logic.inputs)))  # the lowest switch under each node
    for top in logic.gates():
        first_switch[top] = min(first_switch[signal >> 1] for signal in logic.inputs[top])
        if not is_module[top]:
            continue
        gates = sorted(gates_of(logic, top, is_module))
        taken = {signal >> 1 for gate in gates for signal in logic.inputs[gate]}
        parts = sorted(taken.difference(gates), key=first_switch.__getitem__)
        own = Logic(len(parts))
        new_signal = {node: switch_signal(switch) for switch, node in enumerate(parts)}
        for gate in gates:
            inputs = translated(logic.inputs[gate], new_signal)
            new_signal[gate] = own.gate(logic.needed[gate], inputs)
        own.root = new_signal[top]
        yield Module(top, parts, own)


def gates_of(logic: Logic, module: int, is_module: list[bool]) -> Iterator[int]:
    """The gates of a module, itself included, down to but without the modules in it."""
    seen = {module}
    pending = [module]
    while pending:
        gate = pending.pop()
        yield gate
        for signal in logic.inputs[gate]:
            node = signal >> 1
            if not is_module[node] and node not in seen:
                seen.add(node)
                pending.append(node)

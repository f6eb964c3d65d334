"""Joining the modules of a network into one decision diagram."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..arrays import Ints
from ..formula import Operator
from .bdd import FIRST_NODE, cofactor, nothing_known
from .compiler import MOST_NODES, Compiler, ModuleDiagram, too_large
from .logic import Logic
from .modules import split


def assemble(logic: Logic) -> tuple[Ints, int, Ints]:
    """The diagram, its root, and each switch's level, with a module's switches side by side."""
    switches = logic.first_gate - 1
    leaves = np.column_stack((~np.arange(switches), np.zeros(switches), np.ones(switches)))
    blocks: list[Ints] = [np.zeros((FIRST_NODE, 3), np.int32), leaves.astype(np.int32)]
    count = FIRST_NODE + switches
    placed = {0: 0} | {node: node + 1 for node in range(1, logic.first_gate)}
    orders: dict[int, list[int]] = {}
    with TemporaryDirectory() as folder:
        compiler = Compiler(Path(folder))
        for module, parts, own in split(logic):
            is_chain = len(own.gates()) == 1 and own.operator(own.root >> 1) is not Operator.ATLEAST
            order, rows, root = _chain(own) if is_chain else compiler.diagram(own)
            orders[module] = [parts[node - 1] for node in order]
            inner = rows[FIRST_NODE:]
            inner[:, 0] = np.array([placed[part] for part in orders[module]])[inner[:, 0]]
            inner[:, 1:] += (inner[:, 1:] >= FIRST_NODE) * np.int32(count - FIRST_NODE)
            blocks.append(inner)
            count += len(inner)
            placed[module] = count - 1 if root >= FIRST_NODE else root
            if count > MOST_NODES:
                raise too_large()
    negated = logic.root & 1
    blocks.append(np.array([[placed[logic.root >> 1], negated, 1 - negated]], np.int32))
    nodes, root = cofactor.sized(4 * count)(np.concatenate(blocks), nothing_known(switches))
    return nodes, root, _levels(logic, orders)


def _chain(logic: Logic) -> ModuleDiagram:
    """A lone AND or OR: each input either decides it or leads on to the next."""
    top = logic.root >> 1
    passing = int(logic.operator(top) is Operator.AND)
    signals = sorted(logic.inputs[top])
    rows, onward = [[0, 0, 0]] * FIRST_NODE, passing
    for level in range(len(signals) - 1, -1, -1):
        passes_closed = passing != signals[level] & 1
        rows.append([level, 1 - passing, onward] if passes_closed else [level, onward, 1 - passing])
        onward = len(rows) - 1
    return ModuleDiagram([signal >> 1 for signal in signals], np.array(rows, np.int32), onward)


def _levels(logic: Logic, orders: dict[int, list[int]]) -> Ints:
    sequence, pending = list[int](), [logic.root >> 1]
    while pending:
        if (node := pending.pop()) in orders:
            pending += reversed(orders[node])
        elif node:
            sequence.append(node - 1)
    levels = np.zeros(logic.first_gate - 1, np.int64)
    levels[sequence] = np.arange(len(sequence))
    return levels

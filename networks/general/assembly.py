"""Joins the decision diagrams of a network's modules into one, in the layout of `bdd.py`.

A module acts as one switch in the module around it. So where the outer diagram asks that switch,
the joined diagram asks the root of the inner one, and no diagram has to be multiplied out.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..arrays import Ints
from ..formula import Operator
from .bdd import ASKS, FIRST_NODE, LOW, cofactor, nothing_known
from .compiler import Compiler, ModuleDiagram
from .logic import Logic
from .modules import split
from .tuning import DiagramTuning


def assemble(logic: Logic, tuning: DiagramTuning) -> tuple[Ints, int, Ints]:
    """The diagram of `logic`, its root, and each switch's level."""
    switches = logic.first_gate - 1
    leaves = np.column_stack((~np.arange(switches), np.zeros(switches), np.ones(switches)))
    blocks: list[Ints] = [np.zeros((FIRST_NODE, 3), np.int32), leaves.astype(np.int32)]
    row_count = FIRST_NODE + switches
    # The row of the diagram that stands for the constant, each switch, and each finished module.
    row_of = {0: 0} | {switch + 1: FIRST_NODE + switch for switch in range(switches)}
    orders: dict[int, list[int]] = {}
    with TemporaryDirectory() as folder:
        compiler = Compiler(Path(folder), tuning)
        for module in split(logic):
            own = module.logic
            diagram = _chain(own) if _is_lone_and_or(own) else compiler.diagram(own)
            order = [module.parts[node - 1] for node in diagram.order]
            orders[module.node] = order
            block = _relocated(diagram.rows, [row_of[part] for part in order], row_count)
            blocks.append(block)
            row_count += len(block)
            row_of[module.node] = row_count - 1 if diagram.root >= FIRST_NODE else diagram.root
            if row_count > tuning.most_nodes:
                raise tuning.too_large()

    # The root asks the outermost module, and swaps its verdicts if that is negated.
    negated = logic.root & 1
    blocks.append(np.array([[row_of[logic.root >> 1], negated, 1 - negated]], np.int32))
    # With nothing known, a cofactor just merges equal nodes and drops those that are not needed.
    nodes, root = cofactor.sized(4 * row_count)(np.concatenate(blocks), nothing_known(switches))
    return nodes, root, _levels(logic, orders)


def _relocated(rows: Ints, asked_rows: list[int], first_row: int) -> Ints:
    """A module's inner rows, changed in place to stand from `first_row` on in the whole diagram.

    `asked_rows` has, for each of the module's levels, the row of the whole that it asks.
    """
    inner = rows[FIRST_NODE:]
    inner[:, ASKS] = np.array(asked_rows)[inner[:, ASKS]]
    children = inner[:, LOW:]
    children += np.where(children >= FIRST_NODE, np.int32(first_row - FIRST_NODE), np.int32(0))
    return inner


def _is_lone_and_or(logic: Logic) -> bool:
    return len(logic.gates()) == 1 and logic.operator(logic.root >> 1) is not Operator.ATLEAST


def _chain(logic: Logic) -> ModuleDiagram:
    """The diagram of a lone AND or OR: each input either decides it or leads on to the next."""
    top = logic.root >> 1
    passing = int(logic.operator(top) is Operator.AND)  # the value of an input that leads on
    deciding = 1 - passing
    signals = sorted(logic.inputs[top])
    rows = [[0, 0, 0]] * FIRST_NODE
    onward = passing
    for level in reversed(range(len(signals))):
        passes_if_closed = passing != (signals[level] & 1)
        rows.append([level, deciding, onward] if passes_if_closed else [level, onward, deciding])
        onward = len(rows) - 1
    return ModuleDiagram([signal >> 1 for signal in signals], np.array(rows, np.int32), onward)


def _levels(logic: Logic, orders: dict[int, list[int]]) -> Ints:
    """Each switch's place when every module, in `orders`, is replaced by its parts in order."""
    switches: list[int] = []
    pending = [logic.root >> 1]
    while pending:
        node = pending.pop()
        if node in orders:
            pending += reversed(orders[node])
        elif node:  # node 0 is the constant
            switches.append(node - 1)
    levels = np.zeros(logic.first_gate - 1, np.int64)
    levels[switches] = np.arange(len(switches))
    return levels

"""Boolean functions of the switches, as nodes of one shared, ordered decision diagram.

A node is a row: the LEVEL of the variable that it asks, and where it leads IF_OPEN and IF_CLOSED.
Nodes 0 and 1 are false and true, and every node follows those that it leads to. Evidence about an
alarm uses a fourth column, IF_TRIGGER: the switch is open, and its failure rang the alarm. A
variable that a path skips may be either way, but is not the trigger.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

import numpy as np

from ...networks.arrays import Ints
from ...networks.errors import LimitError
from ...networks.formula import Formula, Operator
from ...networks.stopping import is_optional

LEVEL, IF_OPEN, IF_CLOSED, IF_TRIGGER = range(4)
FALSE, TRUE = 0, 1
MOST_NODES = 3_000_000
"""For the network itself. A search is stopped each time that the table has grown by as many."""


class Functions:
    def __init__(self, levels: int) -> None:
        self.rows = [(levels, 0, 0, 0), (levels, 0, 0, 0)]
        self._numbers: dict[tuple[int, int, int, int], int] = {}
        self._chosen: dict[tuple[int, int, int], int] = {}
        self._array = np.empty((0, 4), np.int32)
        self.is_laid_out = False
        """Once the network is in, the table has room for all that following a plan needs."""

    @property
    def array(self) -> Ints:
        if len(self._array) < len(self.rows):
            added = np.array(self.rows[len(self._array) :], np.int32)
            self._array = np.concatenate((self._array, added))
        return self._array

    def node(self, level: int, if_open: int, if_closed: int, if_trigger: int = FALSE) -> int:
        if if_open == if_closed and not if_trigger:
            return if_open
        row = level, if_open, if_closed, if_trigger
        number = self._numbers.get(row)
        if number is None:
            number = len(self.rows)
            self.rows.append(row)  # first, as work may be broken off between these two lines
            self._numbers[row] = number
            if number % MOST_NODES == 0 and (not self.is_laid_out or is_optional()):
                raise LimitError(
                    f"the odds of this outage need a decision diagram of over {MOST_NODES:,} "
                    "nodes; split the model into parts that share no switch"
                )
        return number

    def variable(self, level: int) -> int:
        return self.node(level, FALSE, TRUE)

    def choice(self, condition: int, then: int, otherwise: int) -> int:
        """If-then-else, from which every gate is made."""
        rows, chosen, results = self.rows, self._chosen, list[int]()
        pending = [((condition, then, otherwise), -1)]
        while pending:
            key, level = pending.pop()
            f, g, h = key
            if level >= 0:
                if_closed = results.pop()
                results[-1] = chosen[key] = self.node(level, results[-1], if_closed)
            elif f <= TRUE or g == h:
                results.append(g if f else h)
            elif g == TRUE and h == FALSE:
                results.append(f)
            elif key in chosen:
                results.append(chosen[key])
            else:
                level = min(rows[f][LEVEL], rows[g][LEVEL], rows[h][LEVEL])
                f0, f1 = rows[f][1:3] if rows[f][LEVEL] == level else (f, f)
                g0, g1 = rows[g][1:3] if rows[g][LEVEL] == level else (g, g)
                h0, h1 = rows[h][1:3] if rows[h][LEVEL] == level else (h, h)
                pending += (key, level), ((f1, g1, h1), -1), ((f0, g0, h0), -1)
        return results[0]

    def of_formula(self, formula: Formula, variables: Sequence[int]) -> tuple[int, list[int]]:
        """The function, and the functions that it is written as a series of."""
        top = formula.gates[~formula.root] if formula.root < 0 else None
        members = top.inputs if top and top.operator is Operator.AND else [formula.root]
        build = self._from_the_root if formula.is_read_once else self._from_the_leaves
        whole, *series = build(formula, variables, [formula.root, *members])
        return whole, series

    def _from_the_leaves(
        self, formula: Formula, variables: Sequence[int], roots: list[int]
    ) -> list[int]:
        built = [*variables, *[FALSE] * len(formula.gates)]  # so that ~g counts from the end
        for index, (operator, inputs, needed) in enumerate(formula.gates):
            if operator is Operator.NOT:
                built[~index] = self.choice(built[inputs[0]], FALSE, TRUE)
            else:
                needed = {Operator.AND: len(inputs), Operator.OR: 1}.get(operator, needed)
                built[~index] = self._at_least(needed, [built[each] for each in inputs])
        return [built[root] for root in roots]

    def _from_the_root(
        self, formula: Formula, variables: Sequence[int], roots: list[int]
    ) -> list[int]:
        """A node for each switch of a series-parallel formula, where gate by gate a ladder takes
        the square. Each input is told where it leads: None stands for what was built last."""
        levels = [*(self.rows[each][LEVEL] for each in variables), *[0] * len(formula.gates)]
        for index, gate in enumerate(formula.gates):
            levels[~index] = min(levels[each] for each in gate.inputs)
        built = [FALSE] * len(roots)
        for at, root in enumerate(roots):
            pending: list[tuple[int, int | None, int | None]] = [(root, TRUE, FALSE)]
            while pending:
                node, *ways = pending.pop()
                then, otherwise = (built[at] if way is None else way for way in ways)
                if node >= 0:
                    built[at] = self.choice(variables[node], then, otherwise)
                    continue
                operator, inputs, _ = formula.gates[~node]
                is_series = operator is Operator.AND
                built[at] = then if is_series else otherwise
                then, otherwise = (None, otherwise) if is_series else (then, None)
                pending += ((to, then, otherwise) for to in sorted(inputs, key=levels.__getitem__))
        return built

    def of_diagram(self, nodes: Ints, variables: Sequence[int]) -> int:
        """The function of a network's own diagram, in which a node may ask a whole module."""
        built = [FALSE, TRUE]
        for asks, low, high in nodes[len(built) :].tolist():
            is_leaf = asks < 0
            built.append(
                variables[~asks] if is_leaf else self.choice(built[asks], built[high], built[low])
            )
        return built[-1]

    def _at_least(self, needed: int, inputs: list[int]) -> int:
        # From the lowest level up, so that each step adds to the top of what stands.
        inputs.sort(key=self.rows.__getitem__, reverse=True)
        counts, spare = [TRUE] + [FALSE] * needed, len(inputs) - needed
        for taken, function in enumerate(inputs, 1):
            for count in range(min(taken, needed), max(taken - spare, 1) - 1, -1):
                counts[count] = self.choice(function, counts[count - 1], counts[count])
        return counts[needed]

    def below(self, root: int, known: Collection[int] = (FALSE, TRUE)) -> list[int]:
        """The nodes of a function down to the `known` ones, each after those that it leads to."""
        found, pending = set[int](), [root]
        while pending:
            if (node := pending.pop()) not in found and node not in known:
                found.add(node)
                pending += self.rows[node][1:3]
        return sorted(found)

    def rebuilt(self, root: int, moved: dict[int, int], fixed: Mapping[int, int]) -> int:
        """`root` with some nodes `moved` to others, and the `fixed` levels open (0) or closed."""
        for node in self.below(root, moved):
            level, if_open, if_closed, _ = self.rows[node]
            ways = moved[if_open], moved[if_closed]
            moved[node] = ways[fixed[level]] if level in fixed else self.node(level, *ways)
        return moved[root]

    def just_opened(self, root: int) -> int:
        """The evidence that `root` was closed until one switch, the trigger, opened it."""
        opened = {FALSE: FALSE, TRUE: FALSE}
        for node in self.below(root):
            level, if_open, if_closed, _ = self.rows[node]
            decides = self.choice(if_open, FALSE, if_closed)
            opened[node] = self.node(level, opened[if_open], opened[if_closed], decides)
        return opened[root]

    def stages(self, root: int) -> list[tuple[int, range]]:
        """The finest series of functions on separate levels that make up `root`."""
        nodes = sorted(self.below(root), key=self.rows.__getitem__)
        joints, reached = list[int](), set[int]()
        for node in nodes:  # a joint is a node that every closed path passes
            reached.discard(node)
            if not reached:
                joints.append(node)
            reached.update(child for child in self.rows[node][1:3] if child)
        return [
            (
                self.rebuilt(first, {FALSE: FALSE, TRUE: TRUE, last: TRUE}, {}),
                range(self.rows[first][LEVEL], self.rows[last][LEVEL]),
            )
            for first, last in pairwise([*joints, TRUE])
        ]

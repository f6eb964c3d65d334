"""A reduced, ordered binary decision diagram (Bryant's BDD) that many functions share.

schematic.py builds the circuit and the tests in it, and inference.py derives others from those.

Each variable is OPEN or CLOSED, and is known by its level: its place in the order in which every
path asks the variables, from 0 at the top. A function is the number of its root node, and is
called closed where it is true. Equal functions have equal numbers.

A node is a row of four columns:

    LEVEL       the variable that the node asks
    IF_OPEN     the next node if that variable is open
    IF_CLOSED   the next node if it is closed
    IF_TRIGGER  the next node if it is the trigger: the open switch whose failure rang the alarm

Only the *evidence* of an alarm uses IF_TRIGGER. That is the function which is true of the worlds
that could have rung it (see `just_opened`). In an ordinary function that column is FALSE. A
variable that a path skips may be open or closed, but is not the trigger. Nodes 0 and 1 are FALSE
and TRUE, on a level below all variables. Every other node has a higher number than its children.
A row starts with its level, so to sort nodes by their rows puts them in order from the top down.

A `Formula` (networks/formula.py) is a list of gates, each after its inputs. An input or a root that
is 0 or more is that switch, and ~g, which is negative, is gate g.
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
"""The most nodes that a network and its tests may take. After those are built, optional work such
as a search is stopped each time that the table has grown by this many."""


class Functions:
    """The table of nodes for functions of `levels` variables. Nodes are never removed."""

    def __init__(self, levels: int) -> None:
        terminal = (levels, 0, 0, 0)
        self.rows: list[tuple[int, int, int, int]] = [terminal, terminal]
        self.holds_network = False
        """Whether the network is built. From then on `MOST_NODES` stops only optional work, so
        that a finished plan can always be followed."""
        self._numbers: dict[tuple[int, int, int, int], int] = {}
        """The unique table: the number of each row."""
        self._choices: dict[tuple[int, int, int], int] = {}
        """The computed table: the result of each `choice`."""
        self._array = np.empty((0, 4), np.int32)

    @property
    def array(self) -> Ints:
        """The rows as an array, for kernels."""
        if len(self._array) < len(self.rows):
            added = np.array(self.rows[len(self._array) :], np.int32)
            self._array = np.concatenate((self._array, added))
        return self._array

    def node(self, level: int, if_open: int, if_closed: int, if_trigger: int = FALSE) -> int:
        """The node with this row, which is added if it is new.

        A variable that makes no difference gets no node, and the one child is returned instead.
        """
        if if_open == if_closed and not if_trigger:
            return if_open
        row = level, if_open, if_closed, if_trigger
        number = self._numbers.get(row)
        if number is None:
            number = len(self.rows)
            # Work may be broken off between these lines. A row with no number does no harm.
            self.rows.append(row)
            self._numbers[row] = number
            if number % MOST_NODES == 0 and (not self.holds_network or is_optional()):
                raise LimitError(
                    f"the odds of this outage need a decision diagram of over {MOST_NODES:,} "
                    "nodes; split the model into parts that share no switch"
                )
        return number

    def variable(self, level: int) -> int:
        """The function that is closed just where the variable on `level` is."""
        return self.node(level, FALSE, TRUE)

    def choice(self, condition: int, then: int, otherwise: int) -> int:
        """The if-then-else of three functions, ite(f, g, h) = (f and g) or (not f and h).

        With x the topmost variable of the three, Shannon's expansion gives the node

            (x, ite(f₀, g₀, h₀), ite(f₁, g₁, h₁)),

        where f₀ is f with x open and f₁ is f with x closed. Two stacks replace the recursion. A
        task is a triple (f, g, h) and a level. With the level -1 it asks for that ite. With a real
        level it joins the last two results, which are the two children, into a node on that level.
        """
        rows = self.rows
        computed = self._choices
        results: list[int] = []
        tasks = [((condition, then, otherwise), -1)]
        while tasks:
            key, level = tasks.pop()
            f, g, h = key
            if level >= 0:
                if_closed = results.pop()
                results[-1] = computed[key] = self.node(level, results[-1], if_closed)
            elif f <= TRUE or g == h:
                results.append(g if f else h)
            elif g == TRUE and h == FALSE:
                results.append(f)
            elif key in computed:
                results.append(computed[key])
            else:
                level = min(rows[f][LEVEL], rows[g][LEVEL], rows[h][LEVEL])
                # Columns 1 and 2 are IF_OPEN and IF_CLOSED.
                f0, f1 = rows[f][1:3] if rows[f][LEVEL] == level else (f, f)
                g0, g1 = rows[g][1:3] if rows[g][LEVEL] == level else (g, g)
                h0, h1 = rows[h][1:3] if rows[h][LEVEL] == level else (h, h)
                tasks += (key, level), ((f1, g1, h1), -1), ((f0, g0, h0), -1)
        return results[0]

    # Building the function of a network

    def of_formula(self, formula: Formula, variables: Sequence[int]) -> tuple[int, list[int]]:
        """Build `formula`, with the function `variables[i]` for its switch i.

        Returns its function, and those of the members of its top series: the inputs of the root
        if that is an AND, and else the whole formula alone.
        """
        top = formula.gates[~formula.root] if formula.root < 0 else None
        members = top.inputs if top and top.operator is Operator.AND else [formula.root]
        build = self._build_top_down if formula.is_read_once else self._build_bottom_up
        whole, *series = build(formula, variables, [formula.root, *members])
        return whole, series

    def _build_bottom_up(
        self, formula: Formula, variables: Sequence[int], roots: list[int]
    ) -> list[int]:
        """The function of each of `roots` in any formula, made gate by gate."""
        # A formula calls gate g by ~g, which as an index counts from the end of this list.
        built = list(variables) + [FALSE] * len(formula.gates)
        for index, (operator, inputs, needed) in enumerate(formula.gates):
            if operator is Operator.NOT:
                built[~index] = self.choice(built[inputs[0]], FALSE, TRUE)
                continue
            if operator is Operator.AND:
                needed = len(inputs)
            elif operator is Operator.OR:
                needed = 1
            built[~index] = self._at_least(needed, [built[each] for each in inputs])
        return [built[root] for root in roots]

    def _at_least(self, needed: int, inputs: list[int]) -> int:
        """The function that is closed where at least `needed` of `inputs` are.

        `at_least[k]` says that k or more of the inputs taken so far are closed. One more input f
        turns it into ite(f, at_least[k - 1], at_least[k]). A count that the remaining inputs could
        not raise to `needed` is left out.
        """
        # From the lowest level up, so that each step adds to the top of what stands.
        inputs.sort(key=self.rows.__getitem__, reverse=True)
        at_least = [TRUE] + [FALSE] * needed
        spare = len(inputs) - needed
        for taken, function in enumerate(inputs, 1):
            highest = min(taken, needed)
            lowest = max(taken - spare, 1)
            for count in range(highest, lowest - 1, -1):
                at_least[count] = self.choice(function, at_least[count - 1], at_least[count])
        return at_least[needed]

    def _build_top_down(
        self, formula: Formula, variables: Sequence[int], roots: list[int]
    ) -> list[int]:
        """The function of each of `roots` in a series-parallel formula.

        This takes one node for each switch, where a ladder that is built gate by gate takes the
        square of that number.
        """
        # The highest level under each switch, and under each gate g at the index ~g.
        top_levels = [self.rows[each][LEVEL] for each in variables] + [0] * len(formula.gates)
        for index, gate in enumerate(formula.gates):
            top_levels[~index] = min(top_levels[each] for each in gate.inputs)
        return [self._series_parallel(formula, variables, top_levels, root) for root in roots]

    def _series_parallel(
        self, formula: Formula, variables: Sequence[int], top_levels: list[int], root: int
    ) -> int:
        """The function of one gate or switch, compiled as short-circuit evaluation is.

        An item of the stack is a gate or a switch, the node to lead to if it is closed, and the
        node to lead to if it is open. In a series, a closed input leads to the next input and an
        open one leaves the gate; in parallel it is the other way round. A gate's inputs are built
        from the bottom of the diagram up, by their `top_levels`, so the next input is always
        `latest`, the function that was built last. On the stack, None stands for that function.
        """
        latest = FALSE
        pending: list[tuple[int, int | None, int | None]] = [(root, TRUE, FALSE)]
        while pending:
            part, if_closed, if_open = pending.pop()
            if if_closed is None:
                if_closed = latest
            if if_open is None:
                if_open = latest
            if part >= 0:
                latest = self.choice(variables[part], if_closed, if_open)
                continue
            gate = formula.gates[~part]
            inputs = sorted(gate.inputs, key=top_levels.__getitem__)
            if gate.operator is Operator.AND:
                latest = if_closed
                pending += ((each, None, if_open) for each in inputs)
            else:
                latest = if_open
                pending += ((each, if_closed, None) for each in inputs)
        return latest

    def of_diagram(self, nodes: Ints, variables: Sequence[int]) -> int:
        """Copy a general network's own decision diagram, whose root is its last row.

        A row there is (asks, if open, if closed), after two rows for the terminals. If `asks` is
        ~i, the row is switch i itself. Otherwise the row branches on the function of row `asks`,
        which is a switch or a whole sub-network. `variables[i]` is the function for switch i.
        """
        built = [FALSE, TRUE]
        for asks, if_open, if_closed in nodes[len(built) :].tolist():
            if asks < 0:
                built.append(variables[~asks])
            else:
                built.append(self.choice(built[asks], built[if_closed], built[if_open]))
        return built[-1]

    # Functions made from others

    def below(self, root: int, known: Collection[int] = (FALSE, TRUE)) -> list[int]:
        """The nodes that `root` reaches without passing a `known` one, children before parents."""
        found: set[int] = set()
        pending = [root]
        while pending:
            node = pending.pop()
            if node not in found and node not in known:
                found.add(node)
                pending += self.rows[node][1:3]  # IF_OPEN and IF_CLOSED
        return sorted(found)

    def rebuilt(self, root: int, moved: dict[int, int], fixed: Mapping[int, int]) -> int:
        """The restriction of `root` in which each `fixed` level is OPEN or CLOSED as given.

        `moved` maps nodes to their replacements, and must hold FALSE and TRUE. Each node that is
        rebuilt is added to it, so it can serve as a cache for later calls with the same `fixed`.
        """
        for node in self.below(root, moved):
            level, if_open, if_closed, _ = self.rows[node]
            children = moved[if_open], moved[if_closed]
            moved[node] = children[fixed[level]] if level in fixed else self.node(level, *children)
        return moved[root]

    def just_opened(self, root: int) -> int:
        """The evidence that `root` was closed until one switch, the trigger, failed and opened it.

        A node's own variable can be the trigger where it is critical: where the rest of the
        function is closed with it closed, and open with it open. Otherwise the trigger lies lower,
        so the open and closed branches lead to the same evidence for the node's children. A
        constant has no trigger.
        """
        triggered = {FALSE: FALSE, TRUE: FALSE}
        for node in self.below(root):
            level, if_open, if_closed, _ = self.rows[node]
            is_critical = self.choice(if_open, FALSE, if_closed)
            triggered[node] = self.node(
                level, triggered[if_open], triggered[if_closed], is_critical
            )
        return triggered[root]

    def stages(self, root: int) -> list[tuple[int, range]]:
        """Split `root` into as many functions in series as can have separate ranges of levels.

        Returns each of these stages with its levels, from the top down. A stage starts at each
        dominator, which is a node that every path to TRUE passes, and ends at the next. The root is
        closed just if the path gets from each dominator to the next, so a stage's function is its
        own dominator with the next one replaced by TRUE.
        """
        dominators: list[int] = []
        # The nodes still to come that an edge from above leads to, FALSE aside. If the present node
        # is the only one, no path to TRUE can go round it.
        frontier: set[int] = set()
        for node in sorted(self.below(root), key=self.rows.__getitem__):
            frontier.discard(node)
            if not frontier:
                dominators.append(node)
            frontier.update(child for child in self.rows[node][1:3] if child != FALSE)
        stages = []
        for start, end in pairwise([*dominators, TRUE]):
            stage = self.rebuilt(start, {FALSE: FALSE, TRUE: TRUE, end: TRUE}, {})
            stages.append((stage, range(self.rows[start][LEVEL], self.rows[end][LEVEL])))
        return stages

"""A network and its actions as Boolean functions in one binary decision diagram.

`Inference` (inference.py) builds on this class. A *function* is known by the number of its root
node in the shared table `Functions` (functions.py), and equal functions have equal numbers. The
diagram has three kinds of variable, each of which is open or closed:

- Each switch has one, which tells how the switch stood when work began.
- Each repair that may fail has a *luck* variable, which is closed if the repair works when tried.
- An erring test may have a few *truth* variables. Each can stand for what the test should have read
  during one *spell*, a period between repairs of its switches, so that the likelihood of its
  readings depends on a single variable. The test of one switch needs none, as that switch's own
  variable serves, unless a repair of that switch may fail.

A section test reads an expression of switches. The *top series* of an expression is the list of the
inputs of its outermost AND, or else the whole expression alone. Here the *stages* are found from
the diagram, and not from how the circuit was written. They share no switch, and the circuit is
closed just when every stage is.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Ints
from ...networks.errors import InputError, located, suggestion
from ...networks.formula import Formula
from ...networks.general.bdd_network import Residual
from ...networks.network import Network
from ...networks.polish import parse_formula
from .functions import Functions

MOST_TRUTH_VARIABLES = 24
"""The most truth variables of one test, and so the most spells whose readings can count at once.
Each takes a level in every state, whether it is used or not."""

_DENSE_NODES_A_SWITCH = 5
"""A network whose own diagram has more nodes for each switch is copied, and not built again."""


class _Kind(IntEnum):
    """The kinds of variable, in the order in which those beside one switch stand."""

    LUCK = 0
    SWITCH = 1
    TRUTH = 2


class Schematic:
    """The functions of a network and of its actions. An action is known by its place in `actions`.

    Unless they say otherwise, the attributes hold functions as their numbers in `functions`.
    """

    size: int
    """The number of switches."""
    switches_of: list[list[int]]
    """For each action, the numbers of the switches that it reads or mends."""
    unsure_repairs: list[int]
    """The numbers of the repairs that may fail."""

    depth: int
    """The number of variables, and so of levels."""
    levels: Ints
    """The level of each switch."""
    luck_levels: dict[int, int]
    """The level of the luck variable of each repair that may fail."""
    truth_levels: dict[int, list[int]]
    """The levels of the truth variables of each test that has any."""

    switches: list[int]
    """The function of each switch alone."""
    circuit: int
    """The function of the whole network."""
    members: list[int]
    """The parts of the top series as the user wrote it. Unlike stages, they may share switches.
    The list is empty if the circuit was copied from the network's own diagram."""
    stages: list[int]
    """The stages, from the bottom of the diagram up."""
    reads: dict[int, int]
    """What each test reads. The entry of a replacement or a repair is its first switch."""
    series: dict[int, set[int]]
    """For each section test, the parts of its top series as the user wrote it."""
    non_stage_tests: list[int]
    """The numbers of the section tests whose `series` has a part that is not a stage."""
    non_stage_parts: set[int]
    """All of those parts."""
    node_count: int
    """The size of the circuit's diagram, with a node for each level, as a measure of work."""

    def __init__(self, network: Network, actions: Sequence[Action]) -> None:
        self.actions = actions
        self.size = len(network.names)
        self.switches_of, sections = _parse_actions(network, actions)
        self.unsure_repairs = [
            number for number, action in enumerate(actions) if action.success < 1
        ]

        own_diagram = _diagram_to_copy(network)
        self._assign_levels(network.decision_order)
        if sections and own_diagram is None and not network.formula.is_read_once:
            self._assign_levels(self._last_stage_first(network))

        self.functions = Functions(self.depth)
        self._build_circuit(network, own_diagram)
        self._build_tests(sections)
        self.node_count = len(self.functions.below(self.circuit)) + self.depth
        self.functions.holds_network = True

    @cached_property
    def stage_of(self) -> Ints:
        """The place in `stages` of each switch's stage, or -1 if its level lies in no stage."""
        return self._stage_of_level[self.levels]

    def _assign_levels(self, order: Sequence[int]) -> None:
        """Give every variable a level, with the switches in this `order` from the top down.

        A luck variable stands just above the first of its switches, and truth variables just below
        the last of theirs. Keeping related variables close keeps the diagrams narrow.
        """
        rank = np.argsort(order)  # each switch's place in `order`
        # A variable is (the rank of the switch beside it, its kind, its switch or action).
        variables = [(rank[switch], _Kind.SWITCH, switch) for switch in range(self.size)]
        for repair in self.unsure_repairs:
            variables.append((rank[self.switches_of[repair]].min(), _Kind.LUCK, repair))
        unsurely_mended = {
            switch for repair in self.unsure_repairs for switch in self.switches_of[repair]
        }
        for test, switches in enumerate(self.switches_of):
            if self.actions[test].errs and (len(switches) > 1 or switches[0] in unsurely_mended):
                # What it reads can change once for each switch and each repair that may fail.
                spells = min(len(switches) + len(self.unsure_repairs) + 1, MOST_TRUTH_VARIABLES)
                variables += [(rank[switches].max(), _Kind.TRUTH, test)] * spells

        self.depth = len(variables)
        self.levels = np.empty(self.size, np.int64)
        self.luck_levels = {}
        self.truth_levels = {}
        for level, (_, kind, number) in enumerate(sorted(variables)):
            if kind is _Kind.SWITCH:
                self.levels[number] = level
            elif kind is _Kind.LUCK:
                self.luck_levels[number] = level
            else:
                self.truth_levels.setdefault(number, []).append(level)

    def _last_stage_first(self, network: Network) -> Sequence[int]:
        """An order of the switches with the stage that was written last at the top.

        Section tests that all start at the first stage then share their nodes. The stages are
        found in a trial diagram with the present levels, and each keeps its present inner order.
        """
        trial = Functions(self.depth)
        switches = [trial.variable(level) for level in self.levels.tolist()]
        circuit, _ = trial.of_formula(network.formula, switches)
        # The switch on each level. Other levels get a number above all, which `min` passes over.
        switch_at = np.full(self.depth, self.size)
        switch_at[self.levels] = np.arange(self.size)
        first_switch_of_stage = np.zeros(self.depth, np.int64)
        for _, levels in trial.stages(circuit):
            first_switch_of_stage[levels] = switch_at[levels].min()
        # Switches are numbered as they were written. `lexsort` sorts by its last key first.
        return np.lexsort((self.levels, -first_switch_of_stage[self.levels])).tolist()

    def _build_circuit(self, network: Network, own_diagram: Ints | None) -> None:
        """Build the functions of the switches, the circuit and its stages."""
        functions = self.functions
        self.switches = [functions.variable(level) for level in self.levels.tolist()]
        if own_diagram is None:
            self.circuit, self.members = functions.of_formula(network.formula, self.switches)
        else:
            self.circuit = functions.of_diagram(own_diagram, self.switches)
            self.members = []
        self.stages = []
        self._stage_of_level = np.full(self.depth, -1)
        for number, (stage, levels) in enumerate(reversed(functions.stages(self.circuit))):
            self.stages.append(stage)
            self._stage_of_level[levels.start : levels.stop] = number

    def _build_tests(self, sections: Mapping[int, Formula]) -> None:
        """Build the function of each test. `sections` has the formula of each section test."""
        self.reads = {test: self.switches[own[0]] for test, own in enumerate(self.switches_of)}
        self.series = {}
        self.non_stage_tests = []
        self.non_stage_parts = set()
        stages = set(self.stages)
        for test, formula in sections.items():
            variables = [self.switches[switch] for switch in self.switches_of[test]]
            self.reads[test], parts = self.functions.of_formula(formula, variables)
            self.series[test] = set(parts)
            non_stage_parts = self.series[test] - stages
            if non_stage_parts:
                self.non_stage_tests.append(test)
                self.non_stage_parts.update(non_stage_parts)


def _parse_actions(
    network: Network, actions: Sequence[Action]
) -> tuple[list[list[int]], dict[int, Formula]]:
    """The switches that each action reads or mends, and each section test's formula by its number.

    An action that names neither a section nor switches to mend acts on the switch of its own name.
    """
    switch_named = {name: switch for switch, name in enumerate(network.names)}
    touched: list[list[int]] = []
    sections: dict[int, Formula] = {}
    for number, action in enumerate(actions):
        with located(action.name):
            names = action.mends
            if action.checks is not None:
                sections[number] = parse_formula(action.checks)
                names = sections[number].names
            names = names or (action.name,)
            for name in names:
                if name not in switch_named:
                    hint = suggestion(name, switch_named)
                    raise InputError(f"there is no switch {name!r}; {hint}")
            touched.append([switch_named[name] for name in names])
    return touched, sections


def _diagram_to_copy(network: Network) -> Ints | None:
    """The network's own decision diagram, if it is that of a graph or a dense fault tree, or None.

    To build one of those again from its gates would take far more nodes than to copy it. Only a
    general network has such a diagram: its start is then a `Residual`, which holds the nodes.
    """
    start = network.start
    if not isinstance(start, Residual):
        return None
    if network.formula.circuit or start.node_count > _DENSE_NODES_A_SWITCH * len(network.names):
        return start.nodes
    return None

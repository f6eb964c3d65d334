"""A network and its actions, laid out as functions in one decision diagram."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Ints
from ...networks.errors import InputError, located, suggestion
from ...networks.general.bdd_network import Residual
from ...networks.network import Network
from ...networks.polish import parse_formula
from .functions import Functions

MOST_SUBJECTS = 24
"""How often the section under an erring test may change while its old readings still count."""


def _tangled_diagram(network: Network) -> Ints | None:
    """A mesh's or a dense tree's own diagram. To build it again from gates takes far more nodes."""
    if not isinstance(start := network.start, Residual):
        return None
    is_tangled = network.formula.circuit or start.node_count > 5 * len(network.names)
    return start.nodes if is_tangled else None


class Schematic:
    """A network and some actions, by their numbers, as functions of the same variables.

    The variables are the switches, the luck of each repair that may fail, and for each erring
    section test a few that stand for what it should have read.
    """

    def __init__(self, network: Network, actions: Sequence[Action]) -> None:
        self.actions, self.size = actions, len(network.names)
        numbers = {name: switch for switch, name in enumerate(network.names)}
        formulas = {}
        self.touched: list[list[int]] = []
        """The switches that each action reads or mends."""
        for number, action in enumerate(actions):
            with located(action.name):
                if action.checks is not None:
                    formulas[number] = parse_formula(action.checks)
                names = formulas[number].names if number in formulas else action.mends
                names = names or [action.name]
                for name in (name for name in names if name not in numbers):
                    raise InputError(f"there is no switch {name!r}; {suggestion(name, numbers)}")
                self.touched.append([numbers[name] for name in names])
        self.chancy = [at for at, action in enumerate(actions) if action.success < 1]
        self._lay_out(network.decision_order)
        nodes = _tangled_diagram(network)
        if formulas and nodes is None and not network.formula.is_read_once:
            self._lay_out(self._last_stage_first(network))

        self.functions = functions = Functions(self.depth)
        self.switches = [functions.variable(level) for level in self.levels.tolist()]
        self.circuit, self.members = (
            functions.of_formula(network.formula, self.switches)
            if nodes is None
            else (functions.of_diagram(nodes, self.switches), list[int]())
        )
        """The circuit, and the series that it is written as, whose members may share switches."""
        stages = functions.stages(self.circuit)[::-1]
        self.stages = [stage for stage, _ in stages]
        """The independent parts of the top series."""
        self.stage_at = np.full(self.depth, -1)
        for stage, (_, levels) in enumerate(stages):
            self.stage_at[levels.start : levels.stop] = stage
        self.reads = {at: self.switches[each[0]] for at, each in enumerate(self.touched)}
        """The function of each test."""
        self.odd_tests: list[int] = []
        """The section tests that are no series of whole stages."""
        self.odd_parts: set[int] = set()
        """What they are a series of, beside stages."""
        self.series: dict[int, set[int]] = {}
        whole = set(self.stages)
        for number, formula in formulas.items():
            variables = [self.switches[switch] for switch in self.touched[number]]
            self.reads[number], members = functions.of_formula(formula, variables)
            self.series[number] = set(members)
            self.odd_tests += [] if whole.issuperset(members) else [number]
            self.odd_parts.update(self.series[number] - whole)
        self.node_count = len(functions.below(self.circuit)) + self.depth
        functions.is_laid_out = True

    def _last_stage_first(self, network: Network) -> Sequence[int]:
        """Then sections that all start at the first stage share their nodes."""
        functions, first = Functions(self.depth), np.zeros(self.depth, np.int64)
        switches = [functions.variable(level) for level in self.levels.tolist()]
        numbers = np.full(self.depth, self.size)
        numbers[self.levels] = np.arange(self.size)
        for _, levels in functions.stages(functions.of_formula(network.formula, switches)[0]):
            first[levels] = numbers[levels].min()
        return np.lexsort((self.levels, -first[self.levels])).tolist()

    def _lay_out(self, order: Sequence[int]) -> None:
        """Each other variable stands beside its switches, which keeps the diagrams narrow."""
        rank = np.argsort(order)
        places = [(rank[switch], 0, switch) for switch in range(self.size)]
        places += [(rank[self.touched[repair]].min(), -1, repair) for repair in self.chancy]
        unsure = {switch for repair in self.chancy for switch in self.touched[repair]}
        for test, switches in enumerate(self.touched):
            if self.actions[test].errs and (len(switches) > 1 or switches[0] in unsure):
                count = min(len(switches) + len(self.chancy) + 1, MOST_SUBJECTS)
                places += [(rank[switches].max(), 1, test)] * count
        self.depth, self.levels = len(places), np.empty(self.size, np.int64)
        self.luck: dict[int, int] = {}
        self.subjects: dict[int, list[int]] = {}
        for level, (_, kind, number) in enumerate(sorted(places)):
            if kind > 0:
                self.subjects.setdefault(number, []).append(level)
            else:
                (self.luck if kind else self.levels)[number] = level

    @cached_property
    def stage_of(self) -> Ints:
        """For each switch; -1 for one that never matters."""
        return self.stage_at[self.levels]

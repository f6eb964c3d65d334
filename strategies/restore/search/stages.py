"""Series decomposition: the circuit and its section tests, as truth tables on small stages.

`inputs.py` calls `decompose` to prepare the restore search. A *world* of a stage is one state of
its switches, as an integer with a bit set for each switch that is open. It indexes the tables.

The circuit and each section test are series of *factors*: each is open if any of its factors is. A
factor is a node of the decision diagram, and its *support* is the switches that it depends on.
Factors that share a switch belong to one stage, so that the stages are independent. A stage's
*width* is its number of switches.

A few switches, such as a common supply, may be *hubs*, as in cutset conditioning. A hub lies in
several stages, which are independent once the states of the hubs are given.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from ....networks.arrays import Bools
from ...knowledge import Inference
from ...knowledge.functions import IF_CLOSED, IF_OPEN, LEVEL, TRUE
from .tables import MAX_STAGE_WIDTH
from .tuning import RestoreSearchTuning


class Stage(NamedTuple):
    switches: list[int]
    """Bit `i` of a world says that `switches[i]` is open."""
    is_open: Bools
    """Whether the stage is open, in each world."""
    readings: dict[int, Bools]
    """For each section test that reads this stage: whether its part here is open, in each world."""


class Decomposition(NamedTuple):
    stages: list[Stage]
    """In the order of the circuit."""
    hubs: list[int]
    left_out: list[int]
    """The switches of the stages that are too wide, which are not among `stages`."""


class _Factors(NamedTuple):
    circuit: set[int]
    """The factors of the circuit."""
    tests: dict[int, set[int]]
    """The factors of each section test."""
    supports: dict[int, frozenset[int]]
    """The switches on which each factor depends."""


class _Group(NamedTuple):
    """The switches and the factors of one stage."""

    switches: list[int]
    factors: set[int]


def decompose(
    inference: Inference, may_use_hubs: bool, tuning: RestoreSearchTuning
) -> Decomposition:
    """Split a circuit into stages.

    The hubs are the switches that several factors of the circuit share. They are used only if they
    are few and leave no stage too wide.
    """
    max_width = min(tuning.max_stage_width, MAX_STAGE_WIDTH)
    factors = _factors_of(inference)
    groups = _connected_groups(factors.supports, hubs=[])
    uses = Counter(switch for factor in factors.circuit for switch in factors.supports[factor])
    hubs = [switch for switch in uses if uses[switch] > 1]

    is_worth_splitting = bool(factors.tests) or _widest(groups) > tuning.max_unsplit_width
    if may_use_hubs and is_worth_splitting and len(hubs) <= tuning.max_hubs:
        split = _connected_groups(factors.supports, hubs)
        if all(len(group.switches) <= max_width for group in split):
            stages = [_tabulated(inference, group, factors) for group in split]
            return Decomposition(stages, hubs, left_out=[])

    stages: list[Stage] = []
    left_out: list[int] = []
    for group in groups:
        if len(group.switches) <= max_width:
            stages.append(_tabulated(inference, group, factors))
        else:
            left_out += group.switches
    return Decomposition(stages, hubs=[], left_out=left_out)


def _widest(groups: list[_Group]) -> int:
    return max(len(group.switches) for group in groups)


def _factors_of(inference: Inference) -> _Factors:
    """The factors of the circuit and of each section test.

    `inference.members` are the members of the circuit's top series as it was written, and
    `inference.series` has the same for each section test. Each member is split further if it can
    be.
    """
    functions = inference.functions
    switch_at_level = dict(zip(inference.levels.tolist(), range(inference.size), strict=True))

    @cache
    def factors_of(function: int) -> list[int]:
        is_constant = function <= TRUE  # the two leaves have the lowest numbers
        return [] if is_constant else [factor for factor, _ in functions.stages(function)]

    def factors_of_series(members: Iterable[int]) -> set[int]:
        return {factor for member in members for factor in factors_of(member)}

    def support_of(factor: int) -> frozenset[int]:
        levels = (functions.rows[node][LEVEL] for node in functions.below(factor))
        return frozenset(switch_at_level[level] for level in levels)

    # The series as it was written can split finer than the whole, if its members share switches.
    members = inference.members or [inference.circuit]
    circuit = factors_of_series(members)
    tests = {test: factors_of_series(series) for test, series in inference.series.items()}
    supports = {factor: support_of(factor) for factor in sorted(circuit.union(*tests.values()))}
    # A switch that no function depends on can still show whether a repair has worked. Such a
    # witness gets a factor of its own, which is the node of that switch alone.
    witnesses = {
        switch for repair in inference.unsure_repairs for switch in inference.switches_of[repair]
    }
    for switch in sorted(witnesses.difference(*supports.values())):
        supports[inference.switches[switch]] = frozenset([switch])
    return _Factors(circuit, tests, supports)


def _connected_groups(supports: dict[int, frozenset[int]], hubs: list[int]) -> list[_Group]:
    """The connected components of the factors, where a shared switch joins two unless it is a hub.

    They are in the order of their first joining switch. `component_of` maps each joining switch to
    its component so far, as a pair of its joining switches and its factors.
    """
    component_of: dict[int, tuple[set[int], set[int]]] = {}
    for factor, support in supports.items():
        joining = set(support.difference(hubs) or support)  # hubs alone make a stage of their own
        factors = {factor}
        for switch in list(joining):
            if switch in component_of:
                other_joining, other_factors = component_of[switch]
                joining |= other_joining
                factors |= other_factors
        component_of |= dict.fromkeys(joining, (joining, factors))

    groups: list[_Group] = []
    for switch, (joining, factors) in sorted(component_of.items()):
        if switch == min(joining):  # so that each component is taken once
            switches = {member for factor in factors for member in supports[factor]}
            groups.append(_Group(sorted(switches), factors))
    return groups


def _tabulated(inference: Inference, group: _Group, factors: _Factors) -> Stage:
    """The truth tables of one stage, by walking the decision diagram in all worlds at once."""
    rows = inference.functions.array
    worlds = np.arange(1 << len(group.switches))
    bit_at_level = np.zeros(inference.depth + 1, np.int64)
    bit_at_level[inference.levels[group.switches]] = 1 << np.arange(len(group.switches))

    @cache
    def is_any_open(series: frozenset[int]) -> Bools:
        is_open = np.zeros(len(worlds), np.bool_)
        for factor in series:
            nodes = np.full(len(worlds), factor)  # where each world stands, until it is at a leaf
            while (nodes > TRUE).any():
                columns = np.where(worlds & bit_at_level[rows[nodes, LEVEL]], IF_OPEN, IF_CLOSED)
                nodes = np.where(nodes > TRUE, rows[nodes, columns], nodes)
            is_open |= nodes != TRUE
        return is_open

    readings: dict[int, Bools] = {}
    for test, test_factors in factors.tests.items():
        part_here = frozenset(group.factors & test_factors)
        if part_here:
            readings[test] = is_any_open(part_here)
    circuit_here = frozenset(group.factors & factors.circuit)
    return Stage(group.switches, is_any_open(circuit_here), readings)

"""A circuit and its section tests, as series of functions on small, independent stages.

A few switches, such as a common supply, may be hubs: they stand in several stages, which are then
independent once the hubs are given.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from ....networks.arrays import Bools
from ...knowledge import Inference
from ...knowledge.functions import IF_CLOSED, IF_OPEN, LEVEL, TRUE
from .tables import WIDEST

MOST_HUBS = 3
NARROW = 8
"""A stage of up to so many switches is not worth parting at its hubs."""


class Stage(NamedTuple):
    switches: list[int]
    """Bit `i` of a world says that `switches[i]` is open."""
    is_open: Bools
    """In each world."""
    readings: dict[int, Bools]
    """The same for the part of each section test that lies here."""


class Staging(NamedTuple):
    stages: list[Stage]
    """In the order of the circuit."""
    hubs: list[int]
    left_out: list[int]
    """The switches of stages that are too wide."""


def staging_of(inference: Inference, may_share: bool) -> Staging:
    functions = inference.functions
    switch_at = dict(zip(inference.levels.tolist(), range(inference.size), strict=True))

    @cache
    def factors(member: int) -> list[int]:
        return [factor for factor, _ in functions.stages(member)] if member > TRUE else []

    @cache
    def support(factor: int) -> frozenset[int]:
        return frozenset(switch_at[functions.rows[at][LEVEL]] for at in functions.below(factor))

    written = inference.members or [inference.circuit]
    circuit = {factor for member in written for factor in factors(member)}
    tests = {
        test: {factor for member in members for factor in factors(member)}
        for test, members in inference.series.items()
    }
    supports = {factor: support(factor) for factor in sorted(circuit.union(*tests.values()))}
    # A switch that no function depends on can still show whether a repair has worked.
    witnesses = {switch for repair in inference.chancy for switch in inference.touched[repair]}
    for switch in sorted(witnesses.difference(*supports.values())):
        supports[inference.switches[switch]] = frozenset([switch])
    uses = Counter(switch for factor in circuit for switch in supports[factor])
    hubs, groups = [switch for switch in uses if uses[switch] > 1], _grouped(supports, [])
    is_worthwhile = bool(tests) or max(len(switches) for switches, _ in groups) > NARROW
    if may_share and is_worthwhile and len(hubs) <= MOST_HUBS:
        parted = _grouped(supports, hubs)
        if all(len(switches) <= WIDEST for switches, _ in parted):
            return Staging(
                [_stage(inference, *group, circuit, tests) for group in parted], hubs, []
            )
    narrow = (group for group in groups if len(group[0]) <= WIDEST)
    wide = [switch for switches, _ in groups if len(switches) > WIDEST for switch in switches]
    return Staging([_stage(inference, *group, circuit, tests) for group in narrow], [], wide)


def _grouped(
    supports: dict[int, frozenset[int]], hubs: list[int]
) -> list[tuple[list[int], set[int]]]:
    """Functions that share a switch, hubs apart, with all their switches."""
    group_of: dict[int, tuple[set[int], set[int]]] = {}
    for factor, support in supports.items():
        own, factors = set(support.difference(hubs) or support), {factor}
        for switch in [*own]:
            if switch in group_of:
                own |= group_of[switch][0]
                factors |= group_of[switch][1]
        group_of |= dict.fromkeys(own, (own, factors))
    return [
        (sorted({switch for factor in factors for switch in supports[factor]}), factors)
        for first, (own, factors) in sorted(group_of.items())
        if first == min(own)
    ]


def _stage(
    inference: Inference,
    switches: list[int],
    factors: set[int],
    circuit: set[int],
    tests: dict[int, set[int]],
) -> Stage:
    rows, worlds = inference.functions.array, np.arange(1 << len(switches))
    bits = np.zeros(inference.depth + 1, np.int64)
    bits[inference.levels[switches]] = 1 << np.arange(len(switches))

    @cache
    def opens(series: frozenset[int]) -> Bools:
        is_open = np.zeros(len(worlds), np.bool_)
        for factor in series:
            nodes = np.full(len(worlds), factor)
            while (going := nodes > TRUE).any():
                columns = np.where(worlds & bits[rows[nodes, LEVEL]], IF_OPEN, IF_CLOSED)
                nodes = np.where(going, rows[nodes, columns], nodes)
            is_open |= nodes != TRUE
        return is_open

    parts = {test: frozenset(factors & series) for test, series in tests.items()}
    readings = {test: opens(part) for test, part in parts.items() if part}
    return Stage(switches, opens(frozenset(factors & circuit)), readings)

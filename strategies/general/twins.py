"""Twins: switches that the network sees only through their series, or only through their parallel.

One outcome of any twin, its *deciding* outcome, settles the whole group: open for a series, and
closed for a parallel. Some optimal plan tests the twins of a group by falling chance to decide per
unit cost. This is Berlekamp's Theorem III, which docs/general-networks.md proves for any network.
"""

from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

from ...networks.general import GeneralNetwork
from ...networks.network import CLOSED, OPEN
from ..ties import per_cost

MOST_TWIN_GROUPS = 24
"""A table of all states (table.py) for more groups would have over 3²⁴ cells."""


class Twin(NamedTuple):
    switch: int
    deciding: int
    """The outcome that decides its group."""


TwinGroups: TypeAlias = list[list[Twin]]


def twin_groups(network: GeneralNetwork) -> TwinGroups | None:
    """The switches that matter, in groups, each in its best order. None if there are too many.

    Twins are found by what they do: their deciding outcomes leave one and the same state. A switch
    with no twin is a group of its own, for which either outcome could be called deciding.
    """
    useful = network.useful_tests(network.start)
    twins_by_state: dict[Any, list[Twin]] = defaultdict(list)
    group_count = 0
    for switch in useful:
        states = [network.after(network.start, switch, outcome) for outcome in (OPEN, CLOSED)]
        if twins_by_state.keys().isdisjoint(states):
            group_count += 1
        if group_count > MOST_TWIN_GROUPS:
            return None
        for outcome, state in enumerate(states):
            twins_by_state[state].append(Twin(switch, outcome))

    merits = per_cost(network.q, network.costs), per_cost(network.p, network.costs)
    groups = [
        sorted(twins, key=lambda twin: -merits[twin.deciding][twin.switch])
        for twins in twins_by_state.values()
        if len(twins) > 1
    ]
    grouped = {twin.switch for group in groups for twin in group}
    return groups + [[Twin(switch, CLOSED)] for switch in useful if switch not in grouped]

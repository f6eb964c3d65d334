"""Twins: switches that the network sees only through their series, or only through their parallel.

One outcome of any twin, its *deciding* outcome, settles the whole group: open for a series, and
closed for a parallel. Some optimal plan tests the twins of a group by falling chance to decide per
unit cost. This is Berlekamp's Theorem III, which rests on an exchange argument. Take a plan that
tests the worse of two twins, then some other switches, and then the better twin. Two other plans
test the better and then the worse, either before those switches or after them. The first plan costs
at least a weighted mean of those two, as docs/general-networks.md works out for any network.

optimal.py finds the groups for the table of all states (table.py), which their fixed order shrinks.
"""

from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

from ...networks.general import GeneralNetwork
from ...networks.network import CLOSED, OPEN
from ..ties import per_cost
from .tuning import DEFAULT_TUNING, GeneralTuning


class Twin(NamedTuple):
    switch: int
    deciding: int
    """The outcome that decides its group."""


TwinGroups: TypeAlias = list[list[Twin]]


def twin_groups(
    network: GeneralNetwork, tuning: GeneralTuning = DEFAULT_TUNING
) -> TwinGroups | None:
    """The switches that matter, in groups, each in its best order.

    Returns None if there are more groups than `tuning` allows.

    Twins are found by what they do. If the network sees a and b only through their series, then
    "a is open" and "b is open" leave one and the same state, and likewise for a parallel. A switch
    with no twin is a group of its own, for which either outcome could be called deciding.
    """
    useful = network.useful_tests(network.start)
    twins_by_state: dict[Any, list[Twin]] = defaultdict(list)
    group_count = 0
    for switch in useful:
        states = [network.after(network.start, switch, outcome) for outcome in (OPEN, CLOSED)]
        if twins_by_state.keys().isdisjoint(states):  # it is the twin of no earlier switch
            group_count += 1
        if group_count > tuning.most_twin_groups:
            return None
        for outcome, state in enumerate(states):
            twins_by_state[state].append(Twin(switch, outcome))

    # The chance to decide per unit cost, by the deciding outcome and then by switch.
    merits = per_cost(network.q, network.costs), per_cost(network.p, network.costs)
    groups = [
        sorted(twins, key=lambda twin: -merits[twin.deciding][twin.switch])
        for twins in twins_by_state.values()
        if len(twins) > 1
    ]
    grouped = {twin.switch for group in groups for twin in group}
    return groups + [[Twin(switch, CLOSED)] for switch in useful if switch not in grouped]

"""The odds after an alarm: in linear time on a series-parallel network, else by enumeration."""

import numpy as np

from ...networks.arrays import Floats
from ...networks.kernels import kernel
from ...networks.network import Figures
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import Tree
from .alarm import Alarm, Suspicion
from .fault_sets import MOST_ENUMERATED, fault_sets
from .wiring import Known, Wiring

WAS_CLOSED, IS_OPEN, TRIGGERS = range(3)
"""For a node: the chance that it was closed before the alarm, the chance that it is open now, and
the weight of its holding the trigger, having been closed and being open."""


def has_exact_odds(wiring: Wiring) -> bool:
    return isinstance(wiring.network, SeriesParallel) or wiring.size <= MOST_ENUMERATED


def suspicion(wiring: Wiring, alarm: Alarm, known: Known) -> Suspicion:
    """All zero if one trigger cannot explain what is known. Rough unless `has_exact_odds`."""
    if not has_exact_odds(wiring):
        triggered = trigger_chances(wiring, alarm, known)
        return Suspicion(triggered + (1 - triggered) * alarm.q, triggered, triggered)
    if not isinstance(wiring.network, SeriesParallel):
        return fault_sets(wiring).suspicion(alarm, known)
    leaves = np.array((alarm.p, alarm.q, alarm.rates * alarm.p))
    if known.good | known.replaced:
        leaves *= ~wiring.network.live(known.good | known.replaced)
        leaves[WAS_CLOSED] += wiring.network.live(known.good)
    return Suspicion(*_tree_suspicion.sized(20 * wiring.size)(wiring.network.tree, leaves))


def trigger_chances(wiring: Wiring, alarm: Alarm, known: Known) -> Floats:
    """Rate times Birnbaum importance. Exact until a switch is replaced."""
    network = wiring.network.with_figures(Figures(alarm.p, alarm.q, wiring.network.costs))
    weights = alarm.rates * alarm.p * network.odds_at(known.rest).birnbaum
    return weights / (weights.sum() or 1)


@kernel
def _tree_suspicion(tree: Tree, leaves: Floats) -> Floats:
    """Fold each gate's children on the way up; carry the slopes of the root's weight back down.

    A trigger passes a series gate if its siblings were closed, a parallel one if they are open.
    """
    nodes, switches = len(tree.parent), leaves.shape[1]
    value, elders, slope = np.zeros((3, nodes)), np.zeros((3, nodes)), np.zeros((3, nodes))
    for switch in range(switches):
        for row in range(3):
            value[row, switch] = leaves[row, switch]
    for gate in range(switches, nodes):
        every, some = (WAS_CLOSED, IS_OPEN) if tree.series[gate] else (IS_OPEN, WAS_CLOSED)
        passes, decides, weight = 1.0, 0.0, 0.0
        for slot in range(tree.child_start[gate], tree.child_start[gate + 1]):
            child = tree.children[slot]
            elders[every, child], elders[some, child] = passes, decides
            elders[TRIGGERS, child] = weight
            weight = weight * value[every, child] + passes * value[TRIGGERS, child]
            passes *= value[every, child]
            decides += (1 - decides) * value[some, child]
        value[every, gate], value[some, gate], value[TRIGGERS, gate] = passes, decides, weight

    slope[TRIGGERS, nodes - 1] = 1.0
    for gate in range(nodes - 1, switches - 1, -1):
        every, some = (WAS_CLOSED, IS_OPEN) if tree.series[gate] else (IS_OPEN, WAS_CLOSED)
        passes, decides, weight = slope[every, gate], slope[some, gate], slope[TRIGGERS, gate]
        for slot in range(tree.child_start[gate + 1] - 1, tree.child_start[gate] - 1, -1):
            child = tree.children[slot]
            slope[every, child] = passes * elders[every, child] + weight * elders[TRIGGERS, child]
            slope[some, child] = decides * (1 - elders[some, child])
            slope[TRIGGERS, child] = weight * elders[every, child]
            passes = passes * value[every, child] + weight * value[TRIGGERS, child]
            decides *= 1 - value[some, child]
            weight *= value[every, child]

    chances, total = np.zeros((3, switches)), value[TRIGGERS, nodes - 1]
    for switch in range(switches if total > 0 else 0):
        p, q = leaves[WAS_CLOSED, switch], leaves[IS_OPEN, switch]
        triggered = leaves[TRIGGERS, switch] * slope[TRIGGERS, switch] / total
        shift = (slope[IS_OPEN, switch] - slope[WAS_CLOSED, switch]) / total
        cures = min(triggered + q * slope[IS_OPEN, switch] / total, 1.0)
        chances[0, switch] = min(max(q + p * (q * shift + triggered), cures), 1.0)
        chances[1, switch], chances[2, switch] = cures, triggered
    return chances

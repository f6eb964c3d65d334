"""Drawing the faults that lay hidden at an alarm, given that its trigger decided the circuit."""

import numpy as np

from ...networks.arrays import Bools, Ints
from ...networks.network import CLOSED, OPEN, Network
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import children_of
from ...networks.tree_odds import tree_odds


def draw_closed(network: Network, triggers: Ints, rng: np.random.Generator) -> Bools:
    """For each trigger, which switches are closed just after it has opened the circuit."""
    if isinstance(network, SeriesParallel):
        return _down_the_tree(network, triggers, rng)
    return np.array([_one_by_one(network, trigger, rng) for trigger in triggers.tolist()])


def _down_the_tree(network: SeriesParallel, triggers: Ints, rng: np.random.Generator) -> Bools:
    """Draw each gate's children given the gate, at all alarms together.

    A child *decides* its gate if it is open in series or closed in parallel. Every node above the
    trigger is open, and the siblings of those nodes decide nothing.
    """
    tree, size = network.tree, len(network.names)
    p, q, _ = tree_odds.sized(6 * size)(tree, network.p, network.q, network.live(network.start))
    closed = np.zeros((len(tree.parent), len(triggers)), np.bool_)
    for gate in range(len(closed) - 1, size - 1, -1):
        children, series = children_of(tree, gate), tree.series[gate]
        passing, deciding = (p[children], q[children]) if series else (q[children], p[children])
        is_first = np.cumsum(deciding * np.append(1, passing[:-1].cumprod()))
        first = is_first[:-1].searchsorted(rng.random(len(triggers)) * is_first[-1], "right")
        places = np.arange(len(children))[:, None]
        by_chance = rng.random((len(children), len(triggers))) < deciding[:, None]
        decides = (closed[gate] != series) & ((places == first) | (places > first) & by_chance)
        holds = (tree.first[children, None] <= triggers) & (triggers < tree.end[children, None])
        closed[children] = ~holds & ((decides & ~holds.any(axis=0)) != series)
    return closed[:size].T


def _one_by_one(network: Network, trigger: int, rng: np.random.Generator) -> Bools:
    closed, state = np.zeros(len(network.names), np.bool_), network.start
    for switch in np.delete(np.arange(len(closed)), trigger).tolist():
        following = [network.after(state, switch, outcome) for outcome in (OPEN, CLOSED)]
        decides = [network.odds_at(after).birnbaum[trigger] for after in following]
        if_open, if_closed = np.multiply(decides, network.chances(state, switch))
        closed[switch] = rng.random() * (if_open + if_closed) >= if_open
        state = following[CLOSED if closed[switch] else OPEN]
    return closed

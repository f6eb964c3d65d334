"""The fast rules for general networks, as policies with a compiled walk."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.general import BddNetwork
from ...networks.general.bdd_network import Residual
from ..paths import Paths
from ..policy import Solution
from .choice import BY_RANK, Guide, choose, walk


def in_order(network: BddNetwork, order: Sequence[int] | Ints) -> Solution:
    """The first switch in `order` that still matters."""
    return by_rule(network, BY_RANK, np.argsort(order))


def by_rule(network: BddNetwork, rule: int, ranks: Ints | None = None) -> Solution:
    ranks = np.arange(len(network.names)) if ranks is None else ranks
    guide = Guide(rule, network.p.copy(), network.q.copy(), network.costs.copy(), ranks)
    policy, work = partial(_choose, guide), 0.5 + network.node_count / 400
    return Solution(policy, walk=partial(_walk, network, guide), walk_work=work)


def _choose(guide: Guide, state: Residual) -> int:
    nodes = state.nodes
    return choose.sized(6 * len(nodes))(nodes, guide)


def _walk(network: BddNetwork, guide: Guide, worlds: Worlds) -> Paths:
    run = walk.sized(worlds.size * network.node_count)
    made, lengths = run(network.start.nodes, guide, np.ascontiguousarray(worlds))
    return Paths(made[np.arange(made.shape[1]) < lengths[:, None]], np.append(0, lengths.cumsum()))

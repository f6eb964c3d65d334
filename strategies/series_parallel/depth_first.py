"""The best depth-first plan: finish each gate before the next, in Berlekamp's order.

The inputs of each gate are sorted once, by q/C in series and by p/C in parallel (see `beads.py`).
The plan is then short-circuit evaluation of the sorted expression, so its diagram has one node for
each switch.
"""

import numpy as np

from ...networks.network import CLOSED, OPEN, VERDICTS
from ...networks.series_parallel import SeriesParallel
from ..core.diagram import Diagram
from ..core.policy import Solution
from .beads import IN_USE, NONE, build_lists, new_pool
from .fixed_order import in_order


def depth_first(network: SeriesParallel) -> Solution:
    """The plan with its diagram, at any size. It is optimal at a depth of two or less."""
    order, jumps = _short_circuit_code(network)
    node_of_switch = np.argsort(order)
    targets = np.array(jumps)
    children = np.where(targets < 0, targets, node_of_switch[targets.clip(0)])
    diagram = Diagram(np.array(order), children, VERDICTS)
    policy = in_order(network, order).policy
    return Solution(policy, proven_optimal=network.depth <= 2, diagram=diagram)


def _short_circuit_code(network: SeriesParallel) -> tuple[list[int], list[tuple[int, int]]]:
    """The switches in depth-first order, and for each where to go if it is open and if closed.

    Where to go is the next switch to test, or ~outcome for a verdict.
    """
    pool = new_pool(network.tree)
    live = network.live(network.start)
    root = build_lists.sized(20 * len(live))(pool, network.tree, network.figures, live)
    beads = pool.beads[: pool.counts[IN_USE]]
    first_switch = beads["switch"].tolist()
    inner = beads["inner"].tolist()
    following = beads["next"].tolist()

    order: list[int] = []
    jumps: list[tuple[int, int]] = []
    # Each entry is the rest of a gate, from one bead on, with where each outcome of the gate leads.
    pending = [(root.head, root.is_series, ~OPEN, ~CLOSED)]
    while pending:
        bead, is_series, if_open, if_closed = pending.pop()
        if following[bead] != NONE:
            pending.append((following[bead], is_series, if_open, if_closed))
            # The outcome that does not decide the gate leads on to its next bead.
            if is_series:
                if_closed = first_switch[following[bead]]
            else:
                if_open = first_switch[following[bead]]
        if inner[bead] != NONE:
            pending.append((inner[bead], not is_series, if_open, if_closed))
        else:
            order.append(first_switch[bead])
            jumps.append((if_open, if_closed))
    return order, jumps

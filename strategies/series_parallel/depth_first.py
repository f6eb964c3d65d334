"""The best depth-first plan: finish each gate before the next, in Berlekamp's order.

`depth_first` is a strategy (`kind.py`). A *gate* is a series or parallel group, and a network's
*depth* is its number of levels of gates. An input *decides* its gate if it is open in series, or
closed in parallel. The inputs of each gate are sorted once, by their chance of deciding over their
expected cost C: q/C in series, and p/C in parallel. An exchange of neighbours shows that no other
order of whole inputs is cheaper. The plan is then short-circuit evaluation of the sorted
expression, so its diagram has one node for each switch.

`beads.py` does the sorting. It holds each gate as a linked list of *beads*, one for each input. A
bead has the `switch` that it tests first, the `next` bead of its gate, and, if it is a gate itself,
the first bead of its `inner` list. NONE stands for no bead.
"""

import numpy as np

from ...networks.network import CLOSED, OPEN, VERDICTS
from ...networks.series_parallel import SeriesParallel
from ..core.diagram import Diagram
from ..core.policy import Solution
from .beads import BUILD_STEPS_PER_SWITCH, IN_USE, NONE, build_lists, new_pool
from .fixed_order import in_order


def depth_first(network: SeriesParallel) -> Solution:
    """The plan with its diagram, at any size.

    By Berlekamp's theorem, it is optimal at a depth of two or less.
    """
    order, jumps = _short_circuit_code(network)
    # Node i of the diagram tests `order[i]`. Jumps to switches become jumps to their nodes, and
    # verdicts, which are negative, stay as they are.
    node_of_switch = np.argsort(order)
    targets = np.array(jumps)
    children = np.where(targets < 0, targets, node_of_switch[targets.clip(0)])
    diagram = Diagram(np.array(order), children, VERDICTS)
    policy = in_order(network, order).policy
    return Solution(policy, proven_optimal=network.depth <= 2, diagram=diagram)


def _short_circuit_code(network: SeriesParallel) -> tuple[list[int], list[tuple[int, int]]]:
    """The switches in depth-first order, and for each where to go if it is open and if closed.

    Where to go is the next switch to test, or for a verdict the negative number ~outcome.
    """
    pool = new_pool(network.tree)
    live = network.live(network.start)
    build = build_lists.sized(BUILD_STEPS_PER_SWITCH * len(live))
    root = build(pool, network.tree, network.figures, live)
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

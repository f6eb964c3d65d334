"""The cheapest set of switches that closes the circuit: a shortest path in its decision diagram.

The rules of the restore job use it to choose which switches to make sure of. Each node of the
diagram asks about one switch. A way from the root to the leaf TRUE pays for the switches that it
takes as closed. Closing a switch never opens this circuit, so to close those switches closes the
circuit, whatever the others are.
"""

import numpy as np

from ...networks.arrays import Floats
from ..jobs.outage.switches import SwitchModel
from ..knowledge.functions import FALSE, TRUE

_NEARLY_INFINITE = 1e200
"""In place of an infinite price, so that a dear path still beats the way to FALSE."""


def cheapest_path(model: SwitchModel, prices: Floats) -> list[int]:
    """The switches of the least total price that close the circuit, though all others are open.

    `prices` has one for each switch. A price may be infinite, and such a switch is taken only if
    every path has one. From each node, the least price of reaching TRUE is

        min(least if its switch is open, the switch's price + least if it is closed).
    """
    inference = model.inference
    rows = inference.functions.rows
    by_level = np.zeros(inference.depth)
    by_level[inference.levels] = prices.clip(max=_NEARLY_INFINITE)
    price_at = by_level.tolist()
    least = {FALSE: np.inf, TRUE: 0.0}
    for node in inference.functions.below(inference.circuit):
        level, if_open, if_closed, _ = rows[node]
        least[node] = min(least[if_open], least[if_closed] + price_at[level])

    # Walk down from the root to a leaf, and take a switch only where that is strictly cheaper.
    path: list[int] = []
    node = inference.circuit
    while node > TRUE:
        level, if_open, if_closed, _ = rows[node]
        if least[node] < least[if_open]:
            path.append(int(model.arrays.switch_at[level]))
            node = if_closed
        else:
            node = if_open
    return path

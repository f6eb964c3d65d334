"""How far the rules trust a test that errs: by the square of its Youden index.

The greedy rules for an open circuit divide a test's price by its trust, or multiply its gain by it.
"""

from collections.abc import Sequence

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Floats


def trust_in(actions: Sequence[Action], min_index: float = 0) -> Floats:
    """J² for each action, where J = 1 − miss − false alarm, and |J| is at least `min_index`.

    The chance of reading open is higher by J if the truth is open than if it is closed. The noise
    in the mean of n readings falls as 1 / √n, so it takes about 1 / J² of them to tell as much as
    one true reading. An action that never errs has a trust of 1.
    """
    indices = np.array([1 - action.miss - action.false_alarm for action in actions])
    return np.maximum(abs(indices), min_index) ** 2

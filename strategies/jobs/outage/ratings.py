"""The efficiency index of troubleshooting: an action's chance of being the cure, over its price.

With one fault and fixed prices, it is best to try swaps in falling order of this index. Reports
show it for the restore job on a network, and a user's own strategy gets it from `Job.merits`.
"""

from typing import Any

import numpy as np

from ....networks.action import Action
from ....networks.wording import Rating
from ..situation import Situation
from ..tariff import Tariff
from .mending import MendingModel


def ratings(model: MendingModel, tariff: Tariff, state: Situation) -> list[Rating]:
    """The rating of each action that is offered in `state`, at its price with its errand.

    An action is the cure if closing all the switches that it reads or mends would close the
    circuit. A repair must also work, which it does with the chance `success`.
    """
    suspicion = model.suspicion(state.known)
    rated = []
    for number in np.flatnonzero(model.offered(state)).tolist():
        action = model.actions[number]
        switches = model.inference.switches_of[number]
        cure = min(suspicion.cured_by(switches), 1)  # rounding can give more than 1
        rated.append(rating(action, cure * action.success, tariff.price(state.place, number)))
    return rated


def rating(action: Action, cure: Any, price: Any) -> Rating:
    """The rating of an action whose chance of being the cure is `cure`, in figures or in symbols.

    An action gains that chance, c. But a section test, which is one that has `checks`, only splits
    the suspects. As a heuristic it gains c(1 − c), which is most where the split is even. A free
    action has None for its gain per price.
    """
    gain = cure if action.checks is None else cure * (1 - cure)
    return Rating(action, cure, price, None if price == 0 else gain / price)

"""The efficiency index of troubleshooting: an action's chance of being the cure, over its price."""

from typing import Any

import numpy as np

from ....networks.action import Action
from ....networks.wording import Rating
from ..situation import Situation
from ..tariff import Tariff
from .mending import MendingModel


def ratings(model: MendingModel, tariff: Tariff, state: Situation) -> list[Rating]:
    """Of the actions that are offered. A test is the cure if mending all that it reads would be."""
    suspicion = model.suspicion(state.known)
    rated = []
    for number in np.flatnonzero(model.offered(state)).tolist():
        action = model.actions[number]
        cure = min(suspicion.cured_by(model.inference.switches_of[number]), 1)
        rated.append(rating(action, cure * action.success, tariff.price(state.place, number)))
    return rated


def rating(action: Action, cure: Any, price: Any) -> Rating:
    """In figures or symbols. A section test only splits the suspects, so it gains p(1 − p)."""
    gain = cure if action.checks is None else cure * (1 - cure)
    return Rating(action, cure, price, None if price == 0 else gain / price)

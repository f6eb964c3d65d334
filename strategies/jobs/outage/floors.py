"""A quick admissible heuristic for restoring a circuit: each open stage takes at least one mend."""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Floats
from ....networks.network import OPEN
from ..floors import UsualFloors
from ..situation import Situation
from .mending import MendingModel


class _Stages(NamedTuple):
    """For each stage: its chance of being open, and the least that a mend of it costs then."""

    chances: Floats
    mends: Floats
    errands: Floats


class MendingFloors(UsualFloors[MendingModel]):
    def mean(self, state: Situation) -> float:
        return _mean_cost(self._stages(state))

    def worst(self, state: Situation) -> float:
        stages = self._stages(state)
        dearest = (stages.mends + stages.errands)[stages.chances > 0]
        return float(dearest.max(initial=_mean_cost(stages)))

    def _stages(self, state: Situation) -> _Stages:
        """A repair may serve several stages at once, so each of them is charged an even share."""
        model = self.model
        costs = self.job.costs
        errands = self.job.tariff.errand_prices(state.place)
        replacements = model.numbering.replacements
        mend_of_switch = np.where(model.allowed, costs, np.inf)[replacements]
        errand_of_switch = np.where(model.allowed, errands, np.inf)[replacements]
        for repair in model.repairs:
            if model.allowed[repair] and repair not in state.known.tried:
                switches = model.inference.switches_of[repair]
                share = costs[repair] / max(model.cover[repair].sum(), 1)
                mend_of_switch[switches] = mend_of_switch[switches].clip(max=share)
                errand_of_switch[switches] = errand_of_switch[switches].clip(max=errands[repair])

        chances = model.prior.marginals(state.known).stages[:, OPEN]
        suspects = model.suspects(state.known)
        least = np.full((2, len(chances) + 1), np.inf)
        for by_stage, by_switch in zip(least, (mend_of_switch, errand_of_switch), strict=True):
            np.minimum.at(by_stage, model.inference.stage_of[suspects], by_switch[suspects])
        return _Stages(chances, *np.nan_to_num(least[:, :-1], posinf=0))


def _mean_cost(stages: _Stages) -> float:
    """Σ chance × mend, plus the errand to one open stage.

    Some stage is surely open. The errand is least if the chance of 1 is made up of the stages with
    the cheapest errands, each with no more than its own chance.
    """
    order = stages.errands.argsort()
    shares = np.diff(stages.chances[order].cumsum().clip(max=1), prepend=0)
    return float(stages.chances @ stages.mends + shares @ stages.errands[order])

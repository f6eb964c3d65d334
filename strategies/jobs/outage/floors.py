"""A quick admissible heuristic for restoring a circuit: each open stage takes at least one mend.

The circuit closes only when every stage does. An open stage closes only by a mend of one of its
*suspects*, the switches that may be open and on which it still depends. Tests are counted as free.
The restore `Job` hands these bounds to the generic searches.
"""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Floats
from ....networks.network import OPEN
from ..floors import UsualFloors
from ..situation import Situation
from .mending import MendingModel


class _Stages(NamedTuple):
    """Three figures for each stage. The prices are 0 for a stage with no suspect to mend."""

    chances: Floats
    """The chance that the stage is open."""
    mends: Floats
    """The least that it is charged for a mend of one of its suspects, without the errand."""
    errands: Floats
    """The least price of the errand to such a mend, from where the crew stands."""


class MendingFloors(UsualFloors[MendingModel]):
    def mean(self, state: Situation) -> float:
        """A lower bound on the expected cost from `state` on."""
        return _mean_cost(self._stages(state))

    def worst(self, state: Situation) -> float:
        """A lower bound on the cost of the dearest incident, which is never below the mean.

        A stage that may be open is so in some incident, which pays for its mend and its errand.
        """
        stages = self._stages(state)
        dearest = (stages.mends + stages.errands)[stages.chances > 0]
        return float(dearest.max(initial=_mean_cost(stages)))

    def _stages(self, state: Situation) -> _Stages:
        """The figures of each stage, from the mends that a crew can still make.

        A repair may serve several stages at once, so each of them is charged an even share of it.
        The charges of all the open stages then add up to no more than the mends cost.
        """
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
        # Row 0 is for mends and row 1 for errands. The last column takes switches of no stage.
        least = np.full((2, len(chances) + 1), np.inf)
        for by_stage, by_switch in zip(least, (mend_of_switch, errand_of_switch), strict=True):
            np.minimum.at(by_stage, model.inference.stage_of[suspects], by_switch[suspects])
        return _Stages(chances, *np.nan_to_num(least[:, :-1], posinf=0))


def _mean_cost(stages: _Stages) -> float:
    """Σ chance × mend over the stages, plus a bound on the expected errands.

    Stages may share errands, so only one is charged. Some stage is surely open: pick one in each
    incident. The chances of being picked add up to 1, and none is above that stage's chance of
    being open. The mean errand is least if the stages with the cheapest errands take all the chance
    that they can, which is a fractional knapsack.
    """
    order = stages.errands.argsort()
    taken_so_far = stages.chances[order].cumsum().clip(max=1)
    shares = np.diff(taken_so_far, prepend=0)
    return float(stages.chances @ stages.mends + shares @ stages.errands[order])

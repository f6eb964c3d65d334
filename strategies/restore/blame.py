"""Each part's share of the outages that call a crew."""

from typing import TYPE_CHECKING

import numpy as np

from ...networks.arrays import Floats
from ...networks.network import OPEN

if TYPE_CHECKING:
    from .outage import Outage, Situation


def blame_shares(problem: "Outage", start: "Situation") -> Floats:
    """Each stage has its chance of being open, and shares it out by criticality importance.

    That is a switch's chance of being the cure. It counts a fault that lay hidden as much as the
    one that set off the alarm. A switch that recovers by itself is never what a crew must mend.
    """
    suspicion, stage_of = problem.suspicion(start), problem.inference.stage_of
    stage_chances = problem.prior.survey(start.knowledge).stages[:, OPEN]
    is_mendable = ~np.isin(problem.network.names, problem.recovers)
    shares = np.zeros(problem.size)
    for stage, chance in enumerate(stage_chances):
        switches = np.flatnonzero((stage_of == stage) & is_mendable)
        if len(switches) == 1:
            shares[switches] = chance
            continue
        cures = np.array([suspicion.cured_by([switch]) for switch in switches.tolist()])
        if cures.any():
            shares[switches] = chance * cures / cures.sum()
    return shares / (shares.sum() or 1)

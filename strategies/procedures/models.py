"""The choice of the `WorldModel` for a problem, which tells `audit.py` what its worlds are.

The module of each model is imported only when a procedure is audited with it.
"""

from ...networks.matrix import DMatrix
from ...networks.network import network_of
from ...networks.problem import Problem
from ..core.diagram import Diagram
from ..jobs.kinds import DOWN, RESTORE
from .worlds import WorldModel


def world_model(problem: Problem, diagram: Diagram) -> WorldModel | None:
    """The model for following `diagram` through the worlds of `problem`.

    None if the worlds are not known, as for a problem of the user's own.
    """
    if isinstance(problem.plain, DMatrix):
        from .faults import FaultWorlds

        return FaultWorlds(problem, problem.plain)
    from .switches import of_check, of_outage

    if problem.kind in (RESTORE, DOWN):
        return of_outage(problem, diagram)
    return of_check(problem, diagram) if network_of(problem) else None

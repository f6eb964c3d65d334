"""The kind of a problem of the papers. Its solvers are loaded only when it is asked for."""

from functools import cache

from ..networks.general import GeneralNetwork
from ..networks.matrix import DMatrix
from ..networks.series_parallel import SeriesParallel
from .generic.kind import Kind

PLAIN_KINDS = SeriesParallel.kind, GeneralNetwork.kind, DMatrix.kind


@cache
def plain_kind(name: str) -> Kind:
    """For a `Problem.kind`. One that is not known here gets the generic solvers."""
    if name == SeriesParallel.kind:
        from .series_parallel.kind import SeriesParallelKind

        return SeriesParallelKind()
    if name == GeneralNetwork.kind:
        from .general.kind import GeneralKind

        return GeneralKind()
    if name == DMatrix.kind:
        from .isolation.kind import MatrixKind

        return MatrixKind()
    return Kind()

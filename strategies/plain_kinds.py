"""From the name of a plain problem's kind to the `Kind` that holds its strategies.

This part of `kinds.py` stands in a lower layer, so that the solvers of field work can borrow the
rules of the papers. The imports stand in the function so that a command loads only the solvers of
its own problem.
"""

from functools import cache

from ..networks.general import GeneralNetwork
from ..networks.matrix import DMatrix
from ..networks.series_parallel import SeriesParallel
from .generic.kind import Kind

PLAIN_KINDS = SeriesParallel.kind, GeneralNetwork.kind, DMatrix.kind


@cache
def plain_kind(name: str) -> Kind:
    """The kind whose `Problem.kind` is `name`. An unknown name gets the generic solvers."""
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

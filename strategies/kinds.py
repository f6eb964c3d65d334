"""From a problem to its `Kind`: the object that holds the strategies which serve it.

A problem states only the name of its kind, because the solvers stand in a higher layer than the
problems do. This table from names to objects is the one place that joins the two. An *outage* kind
starts from a circuit that is open. A *field* kind is one of the papers' problems with field work.
"""

from functools import cache

from ..networks.problem import Problem
from .generic.kind import Kind
from .jobs.kinds import DOWN, FIELD_CHECK, FIELD_ISOLATION, MATRIX_RESTORE, RESTORE
from .plain_kinds import PLAIN_KINDS, plain_kind

_OUTAGE_KINDS = RESTORE, DOWN
_FIELD_KINDS = FIELD_CHECK, FIELD_ISOLATION, MATRIX_RESTORE


def kind_of(problem: Problem) -> Kind:
    """The kind that serves `problem`. A problem of a user's own gets the generic solvers."""
    return _kind(problem.kind, problem.plain.kind)


def all_kinds() -> list[Kind]:
    """Every bundled kind, for listing the names of strategies. This loads every solver.

    The field kinds come without the rules that they would borrow, since the plain kinds list those.
    """
    return [_kind(name, Kind.name) for name in (*PLAIN_KINDS, *_OUTAGE_KINDS, *_FIELD_KINDS)]


@cache
def _kind(name: str, plain_name: str) -> Kind:
    """The kind called `name`. A field kind also borrows the rules of the kind `plain_name`.

    The imports stand here so that a command loads the solvers of its own problem and no others.
    """
    if name in _OUTAGE_KINDS:
        from .restore.kind import DownKind, RestoreKind

        return RestoreKind() if name == RESTORE else DownKind()
    if name in _FIELD_KINDS:
        from .field.kind import FIELD_KINDS

        return FIELD_KINDS[name](plain_kind(plain_name))
    return plain_kind(name)

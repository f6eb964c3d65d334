"""The `Kind` of any problem. Nothing above this asks what sort of problem it has been given."""

from functools import cache

from ..networks.problem import Problem
from .generic.kind import Kind
from .jobs.kinds import DOWN, FIELD_CHECK, FIELD_ISOLATION, MATRIX_RESTORE, RESTORE
from .plain_kinds import PLAIN_KINDS, plain_kind

_OUTAGE_KINDS = RESTORE, DOWN
_FIELD_KINDS = FIELD_CHECK, FIELD_ISOLATION, MATRIX_RESTORE


def kind_of(problem: Problem) -> Kind:
    return _kind(problem.kind, problem.plain.kind)


def all_kinds() -> list[Kind]:
    """This loads every solver. The kinds of field work are given no rules to borrow."""
    return [_kind(name, Kind.name) for name in (*PLAIN_KINDS, *_OUTAGE_KINDS, *_FIELD_KINDS)]


@cache
def _kind(name: str, plain_name: str) -> Kind:
    """A kind's solvers are loaded only when it is asked for."""
    if name in _OUTAGE_KINDS:
        from .restore.kind import DownKind, RestoreKind

        return RestoreKind() if name == RESTORE else DownKind()
    if name in _FIELD_KINDS:
        from .field.kind import FIELD_KINDS

        return FIELD_KINDS[name](plain_kind(plain_name))
    return plain_kind(name)

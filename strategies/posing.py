"""The problem that a scenario, a plan or a problem poses."""

from typing import Protocol, runtime_checkable

from ..networks.errors import InputError
from ..networks.problem import Problem


@runtime_checkable
class Subject(Protocol):
    """A scenario or a plan."""

    def posed(self, down: bool = False) -> Problem: ...


def posed(subject: Problem | Subject, down: bool = False) -> Problem:
    """With `down`, the question of why its circuit is open."""
    if isinstance(subject, Subject):
        return subject.posed(down)
    if not isinstance(subject, Problem):
        raise InputError(f"this is a {type(subject).__name__}; give what load or parse returns")
    if not down:
        return subject
    from .jobs.outage.posing import down_of  # which the papers' jobs need not load

    return down_of(subject)

"""The problem that a scenario, a plan or a problem *poses*: the one that is to be solved for it.

Library calls such as `plan` accept any of the three, and call `posed` first.
"""

from typing import Protocol, runtime_checkable

from ..networks.errors import InputError
from ..networks.problem import Problem


@runtime_checkable
class Subject(Protocol):
    """A scenario or a plan."""

    def posed(self, down: bool = False) -> Problem: ...


def posed(subject: Problem | Subject, down: bool = False) -> Problem:
    """The problem of a scenario or a plan, or `subject` itself if it is a problem.

    With `down`, the circuit is known to be open, and the problem is to find out why.
    """
    if isinstance(subject, Subject):
        return subject.posed(down)
    if not isinstance(subject, Problem):
        raise InputError(f"this is a {type(subject).__name__}; give what load or parse returns")
    if not down:
        return subject
    from .jobs.outage.posing import down_of  # which the papers' jobs need not load

    return down_of(subject)

"""What a session has learnt: the outcomes that were reported, and those that follow from them.

A problem's state may forget an outcome that no longer matters. So `session.py` also keeps every
outcome as a `Fact`, in words, so that it can be shown and so that a contradiction can be refused.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...networks.errors import InputError
from ...networks.problem import Problem


class Fact(NamedTuple):
    """The outcome of one action, which is named by `test`."""

    test: str
    outcome: str
    """The outcome's name, or the user's own word for it where the name would be misread.

    `Session.answer` takes it in this form.
    """
    deduced: bool = False
    """Whether it follows from other facts by elimination, and so needed no test."""


def fact_of(problem: Problem, test: int, outcome: int, deduced: bool = False) -> Fact:
    label = problem.actions.outcome_words(test).labels[outcome]
    return Fact(problem.names[test], label, deduced)


def deduced_facts(
    problem: Problem, state: Any, test: int | None = None, outcome: int = 0
) -> list[Fact]:
    """What follows by elimination from one more outcome; or with no `test`, from `state` itself."""
    outcomes = problem.guidance.deduced(state, test, outcome)
    return [fact_of(problem, other, shown, deduced=True) for other, shown in outcomes.items()]


def observe(
    problem: Problem, state: Any, test: int, outcome: int, known: Iterable[Fact]
) -> tuple[Any, list[Fact]]:
    """The state after a reported outcome, and the new facts: that outcome, and what follows.

    Where a test always shows the same, a second report of it either repeats or contradicts the
    first. So a test that is among the `known` facts is refused, unless its outcome was only deduced
    and is now confirmed.
    """
    reported = fact_of(problem, test, outcome)
    if problem.repeats_outcomes:
        for fact in known:
            if fact.test == reported.test and fact != reported._replace(deduced=True):
                raise InputError(
                    f"{fact.test} is already known to be {fact.outcome}; undo to change that"
                )
    after = problem.guidance.observed(state, test, outcome)
    return after, [reported, *deduced_facts(problem, state, test, outcome)]

"""Quick rules for the deadline and the worst case, from which a search starts at any size."""

from collections.abc import Iterator
from math import inf

import numpy as np

from ...networks.problem import Problem
from ..core.policy import Policy
from ..kinds import kind_of

POSTPONED = 100
"""The factor on the price of work that cannot lead to a mend in time."""

HEAVY = 100
"""A penalty, as a multiple of the usual cost."""


def hurried_rule(problem: Problem, worth_of_time: float, usual_worth: float) -> Policy:
    """The fast rule, where a unit of time costs `worth_of_time` more than its `usual_worth`.

    A part that cannot be replaced in time can wait.
    """
    times = np.array([problem.duration(problem.start, at) for at in range(len(problem.names))])
    # Scaled back, so that journeys and set-ups keep their weight.
    prices = (problem.costs + worth_of_time * times) / (1 + worth_of_time / usual_worth)
    actions, left = list(problem.actions), problem.agreement.deadline or inf
    left -= problem.agreement.call_out_time
    slow = {each.name for each in actions if each.verb != "test" and (each.duration or 0) >= left}
    prices[[action.name in slow for action in actions]] *= POSTPONED
    return kind_of(problem).fast_rule(without_deadline(problem).with_costs(prices)).policy


def without_deadline(problem: Problem) -> Problem:
    return problem.with_agreement(deadline=None, penalty=0)


def with_heavy_penalty(problem: Problem, usual_cost: float) -> Problem:
    """In which a search for the least mean cost does nearly all that it can to be in time."""
    return problem.with_agreement(penalty=HEAVY * usual_cost or 1)


def wary_rules(problem: Problem) -> Iterator[Policy]:
    """Fixed orders. What is dear to mend is looked at first, while little has been spent."""
    actions = list(problem.actions)
    is_mend = np.array([action.verb != "test" for action in actions])
    errs, costs = np.array([action.errs for action in actions]), problem.costs
    if mends := {actions[at].name: costs[at] for at in np.flatnonzero(is_mend)}:
        stakes = np.where(is_mend, costs, [-mends.get(action.name, 0) for action in actions])
        yield kind_of(problem).in_order(problem, np.lexsort((costs, stakes, is_mend, errs))).policy
    yield kind_of(problem).in_order(problem, np.lexsort((costs, ~is_mend, errs))).policy

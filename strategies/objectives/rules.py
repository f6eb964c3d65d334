"""Quick rules for the deadline and the worst case, from which a search starts at any size.

The deadline is relaxed in Lagrange's way: time gets a price, and a rule for the mean cost does the
rest. The rules for the worst case are fixed orders.
"""

from collections.abc import Iterator
from math import inf

import numpy as np

from ...networks.problem import Problem
from ..core.policy import Policy
from ..kinds import kind_of
from .tuning import OBJECTIVES, ObjectiveTuning


def hurried_rule(
    problem: Problem, surcharge: float, usual_rate: float, tuning: ObjectiveTuning
) -> Policy:
    """The fast rule, where a unit of time costs `surcharge` more than its `usual_rate`.

        price = (cost + surcharge × duration) / (1 + surcharge / usual_rate)

    The divisor keeps a typical price as it was, so that journeys and set-ups keep their weight.
    Work on a part that cannot be mended in time is put off, as the deadline is then lost anyway.
    """
    actions = list(problem.actions)
    durations = np.array([problem.duration(problem.start, at) for at in range(len(actions))])
    prices = (problem.costs + surcharge * durations) / (1 + surcharge / usual_rate)
    time_left = (problem.agreement.deadline or inf) - problem.agreement.call_out_time
    mends = [action for action in actions if action.verb != "test"]
    slow_parts = {mend.name for mend in mends if (mend.duration or 0) >= time_left}
    prices[[action.name in slow_parts for action in actions]] *= tuning.postponement
    return kind_of(problem).fast_rule(without_deadline(problem).with_costs(prices)).policy


def without_deadline(problem: Problem) -> Problem:
    return problem.with_agreement(deadline=None, penalty=0)


def with_heavy_penalty(
    problem: Problem, usual_cost: float, tuning: ObjectiveTuning = OBJECTIVES
) -> Problem:
    """`problem` with a penalty so heavy that the least mean cost nearly means the fewest misses."""
    return problem.with_agreement(penalty=tuning.heavy_penalty * usual_cost or 1)


def wary_rules(problem: Problem) -> Iterator[Policy]:
    """Fixed orders that tend to have a low worst case. Both leave actions that may err till last.

    The first tests before it mends, and begins with the parts that are dearest to mend, so that a
    dear mend comes while little has been spent. The second mends before it tests. Otherwise the
    cheapest action goes first.
    """
    kind = kind_of(problem)
    actions = list(problem.actions)
    costs = problem.costs
    is_mend = np.array([action.verb != "test" for action in actions])
    errs = np.array([action.errs for action in actions])
    mend_costs = {actions[at].name: costs[at] for at in np.flatnonzero(is_mend)}
    # `lexsort` sorts by its last key first.
    if mend_costs:
        dear_parts_first = [-mend_costs.get(action.name, 0) for action in actions]
        priority = np.where(is_mend, costs, dear_parts_first)
        yield kind.in_order(problem, np.lexsort((costs, priority, is_mend, errs))).policy
    yield kind.in_order(problem, np.lexsort((costs, ~is_mend, errs))).policy

"""Quick rules for the deadline and the worst case, from which a search starts at any size.

For `deadline.py`, the deadline gets a Lagrangian relaxation: time has a price instead, and the
*fast rule*, the problem's usual rule for the mean cost, does the rest. For `worst_case.py`, the
rules are fixed orders of the actions. All are heuristics, whose plans are scored before they are
kept.
"""

from collections.abc import Iterator
from math import inf

import numpy as np

from ...networks.problem import Problem
from ..core.policy import Policy
from ..kinds import kind_of
from .tuning import DEFAULT_TUNING, ObjectiveTuning


def hurried_rule(
    problem: Problem, surcharge: float, usual_rate: float, tuning: ObjectiveTuning
) -> Policy:
    """The fast rule, with `surcharge` added to the price of each unit of time.

        price = (cost + surcharge × duration) / (1 + surcharge / usual_rate)

    `usual_rate` is what a plan usually spends in a unit of time. So an action whose cost is
    `usual_rate` × duration keeps its price, and journeys and set-ups, which are not repriced, keep
    their weight beside it. Work on a part that cannot be mended in time is put off, since the
    deadline is lost anyway if that part is the fault.
    """
    actions = list(problem.actions)
    durations = np.array([problem.duration(problem.start, at) for at in range(len(actions))])
    prices = (problem.costs + surcharge * durations) / (1 + surcharge / usual_rate)
    time_left = (problem.agreement.deadline or inf) - problem.agreement.call_out_time
    mends = [action for action in actions if action.verb != "test"]
    slow_parts = {mend.name for mend in mends if (mend.duration or 0) >= time_left}
    is_postponed = [action.name in slow_parts for action in actions]
    prices[is_postponed] *= tuning.postponement
    return kind_of(problem).fast_rule(without_deadline(problem).with_costs(prices)).policy


def without_deadline(problem: Problem) -> Problem:
    return problem.with_agreement(deadline=None, penalty=0)


def with_heavy_penalty(
    problem: Problem, usual_cost: float, tuning: ObjectiveTuning = DEFAULT_TUNING
) -> Problem:
    """`problem` with a penalty so heavy that the least mean cost nearly means the fewest misses.

    It is a multiple of `usual_cost`, the mean cost of an incident, or 1 if incidents are free.
    """
    return problem.with_agreement(penalty=(tuning.heavy_penalty * usual_cost) or 1)


def wary_rules(problem: Problem) -> Iterator[Policy]:
    """Fixed orders that tend to have a low worst case.

    The first tests before it mends, and begins with the parts that are dearest to mend, so that a
    dear mend comes while little has been spent. The second mends before it tests. Both leave
    actions that may err until last, as those may have to be repeated. Otherwise the cheapest goes
    first.
    """
    kind = kind_of(problem)
    actions = list(problem.actions)
    costs = problem.costs
    is_mend = np.array([action.verb != "test" for action in actions])
    errs = np.array([action.errs for action in actions])
    # A part's test and its replacement both have the part's name.
    mend_costs = {actions[at].name: costs[at] for at in np.flatnonzero(is_mend)}
    # `lexsort` sorts by its last key first.
    if mend_costs:
        dear_parts_first = [-mend_costs.get(action.name, 0) for action in actions]
        priority = np.where(is_mend, costs, dear_parts_first)
        yield kind.in_order(problem, np.lexsort((costs, priority, is_mend, errs))).policy
    yield kind.in_order(problem, np.lexsort((costs, ~is_mend, errs))).policy

"""A strategy applied to a problem, within a budget: the library call behind `plan`.

The strategy is found by `registry.py`, and its policy is laid out and costed by `scoring.py`. For
`auto` and `optimal`, `search/rivalry.py` also costs the *rivals*, which are the bundled rules and
any plans that the caller gives, and keeps the best. A first Ctrl-C acts as a time limit does: the
work winds up, and the best plan so far is returned.
"""

from collections.abc import Sequence

from ..networks.errors import InputError
from ..networks.kernels import clock
from ..networks.problem import Problem
from ..networks.stopping import (
    deferred_interrupt,
    is_interrupted,
    overtime,
    seconds_left,
    time_limit,
)
from .core.policy import AnyStrategy, Ready
from .effort.budget import Budget
from .plans import Plan
from .posing import Subject, posed
from .registry import name_of, solve
from .scoring import OVERTIME, score
from .search.rivalry import best_plan, has_rivals


def plan(
    problem: Problem | Subject,
    strategy: AnyStrategy = "auto",
    budget: Budget | None = None,
    *,
    rivals: Sequence[Ready] | None = (),
) -> Plan:
    """Apply a strategy to a problem or a scenario, and work out what it costs.

    `strategy` is a name, a function, or another plan. `budget` limits a search. `rivals` are
    plans or written procedures that `auto` and `optimal` must match, beside the bundled rules.
    With None, the search is held against nothing.

    >>> from switchdiag import parse
    >>> plan(parse("(AND a b)", p=0.5, costs=[2, 1]))
    <Plan auto: expected cost 2, proven optimal>
    """
    if not isinstance(budget, Budget | None):
        raise InputError(f"the budget is {budget!r}; write it like Budget(time_limit=10)")
    with time_limit(None if budget is None else budget.time_limit):
        problem = posed(problem)
        if isinstance(strategy, Plan) and strategy.problem is problem:
            return strategy
        with deferred_interrupt():
            if rivals is not None and isinstance(strategy, str) and has_rivals(strategy):
                found = best_plan(problem, strategy, budget, rivals)
            else:
                found = _plan_without_rivals(problem, strategy, budget)
            return found.stopped("interrupt") if is_interrupted() else found


def _plan_without_rivals(problem: Problem, strategy: AnyStrategy, budget: Budget | None) -> Plan:
    """The strategy's own plan, which is costed even if the time limit has passed by then."""
    started = clock()
    solution = solve(problem, strategy, budget)
    with overtime(OVERTIME):
        found = score(problem, solution, name_of(strategy), started)
    is_late = seconds_left() <= 0 and not found.proven_optimal
    return found.stopped("time limit") if is_late else found

"""A plan as it goes on paper: cut to a page or two, and costed as the procedure that is printed."""

from ..networks.errors import LimitError
from ..simulator.scenario import Scenario
from ..strategies import Plan
from ..strategies.editing.short import shortened

STEPS_A_PART = 3
"""A card may have this many steps for each part that it can test or mend."""

ONE_PAGE = 40
"""A card of this many steps is short enough, however few the parts."""

_CUT_STRATEGIES = "auto", "optimal", "exhaustive", "rollout", "suspect"
"""These only aim at a low cost, so a shorter plan of nearly that cost serves as well. Whoever
names any other strategy, or gives a written procedure, wants to see its very steps."""


def for_paper(plan: Plan, scenario: Scenario | None = None) -> Plan:
    """The plan to print: a short, complete procedure in place of a search's long one.

    The result is `plan` itself if it is short enough, was cut already, comes from a strategy whose
    steps must be kept, or has no complete procedure of the length allowed.

    In the restore job, a procedure decides which hidden faults stay behind, and so what later
    alarms are like. Give the `scenario` whose job the plan is for, and a card that was cut is
    costed at the alarms that it brings about itself, rather than at those of the long plan.
    """
    was_cut = plan.unlimited is not None
    if was_cut or plan.strategy.casefold() not in _CUT_STRATEGIES:
        return plan

    problem = plan.problem
    parts = {problem.actions[test].name for test in range(len(problem.names))}
    try:
        card = shortened(plan, max(STEPS_A_PART * len(parts), ONE_PAGE))
    except LimitError:
        return plan
    if scenario is None or card is plan or card.stopped_by == "interrupt":
        return card

    priced = scenario.priced(card)
    # The bound was proven at the long plan's alarms, so the new cost may lie below it.
    return priced.changed(lower_bound=min(card.lower_bound, priced.expected_cost))

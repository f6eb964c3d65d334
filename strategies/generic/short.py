"""Short flowcharts for any problem: a good policy *grafted* onto a rule that takes few steps.

The grafted policy follows the good one in its likeliest states, and the rule in all others. The
more states it keeps, the cheaper and the longer its chart tends to be, so `charts/grafting.py`
bisects on their number. `Kind.short_charts` calls this when a user limits the length of a card.
"""

from collections.abc import Iterator

from ...networks.problem import Problem
from ..charts.grafting import charts_by_bisection, grafted
from ..core.diagram import Diagram, unfold
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, choice_work
from .tuning import DEFAULT_TUNING, GenericTuning


def grafted_charts(
    problem: Problem,
    policy: Policy,
    rule: Solution,
    most_steps: int,
    meter: Meter,
    tuning: GenericTuning = DEFAULT_TUNING,
) -> Iterator[Diagram]:
    """Yield the chart of `rule` alone, then grafts that fit in `most_steps`, while effort lasts."""
    # The rule's chart may be too long. It then tells the caller how many steps would be enough.
    plain = rule.diagram or unfold(problem, rule.policy, most_steps + len(problem.names), meter)
    if not plain:
        return
    yield plain
    chart_effort = most_steps * choice_work(problem, rule.policy) / MICROSECONDS_PER_EFFORT

    def chart_keeping(kept: int) -> Diagram | None:
        chart = unfold(problem, grafted(problem, policy, rule, kept), most_steps, meter)
        meter.spend(chart_effort)
        return chart

    def may_go_on() -> bool:
        return tuning.charts_in_reserve * chart_effort < meter.left

    # Each kept state is taken to add at least one step to the rule's chart.
    kept = range(1, most_steps - len(plain) + 1)
    yield from charts_by_bisection(chart_keeping, kept, most_steps, may_go_on)

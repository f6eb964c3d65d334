"""Short flowcharts for any problem: a good policy grafted onto a rule that takes few steps."""

from collections.abc import Iterator

from ...networks.problem import Problem
from ..charts.grafting import charts_by_bisection, grafted
from ..core.diagram import Diagram, unfold
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, choice_work

CHARTS_IN_RESERVE = 10
"""The bisection goes on while the budget has room for this many more charts."""


def grafted_charts(
    problem: Problem, policy: Policy, rule: Solution, most_steps: int, meter: Meter
) -> Iterator[Diagram]:
    """The chart of `rule` alone, and then charts that keep more and more of `policy`."""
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
        return CHARTS_IN_RESERVE * chart_effort < meter.left

    kept = range(1, most_steps - len(plain) + 1)
    yield from charts_by_bisection(chart_keeping, kept, most_steps, may_go_on)

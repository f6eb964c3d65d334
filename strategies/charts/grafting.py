"""A flowchart of a given length, by bisection on how much of a good policy it keeps.

The policy is kept in its likeliest states, and something that takes few steps does the rest: a
tail, or a simple rule. The more states are kept, the cheaper and the longer the chart tends to be.
"""

from collections.abc import Callable, Iterator

from ...networks.problem import Problem
from ..core.diagram import Diagram
from ..core.flow import flow_of
from ..core.policy import Policy


def grafted(problem: Problem, policy: Policy, rule: Policy, kept: int) -> Policy:
    """`policy` in its `kept` likeliest states, and `rule` in all others."""
    if not kept:
        return rule
    flow = flow_of(problem, policy, kept)
    choices = dict(zip(flow.states, flow.diagram.tests.tolist(), strict=True))
    return lambda state: choices[state] if state in choices else rule(state)


def charts_by_bisection(
    chart_keeping: Callable[[int], Diagram | None],
    kept: range,
    most_steps: int,
    may_go_on: Callable[[], bool],
) -> Iterator[Diagram]:
    """Seek the most states in the range `kept` whose chart has no more than `most_steps`.

    Every chart on the way is yielded, the long ones too, since length need not grow steadily.
    """
    fewest, most = kept.start, kept.stop - 1
    while fewest <= most and may_go_on():
        middle = (fewest + most) // 2
        chart = chart_keeping(middle)
        if chart:
            yield chart
        if chart is not None and len(chart) <= most_steps:
            fewest = middle + 1
        else:
            most = middle - 1

"""A flowchart of a given length, by bisection on how much of a good policy it keeps.

The policy is kept in its likeliest states, and something that takes few steps does the rest: a
simple rule, or the shared closing steps of `tail.py`. The more states are kept, the cheaper and the
longer the chart tends to be. `generic/short.py` and `field/short.py` make short cards this way.
"""

from collections.abc import Callable, Iterator

from ...networks.problem import Problem
from ..core.diagram import Diagram
from ..core.flow import flow_of
from ..core.policy import Policy


def grafted(problem: Problem, policy: Policy, rule: Policy, kept: int) -> Policy:
    """The policy that follows `policy` in its `kept` likeliest states, and `rule` in all others.

    Those states are the nodes of the policy's flow, which is built the likeliest first.
    """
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
    """Seek the largest number in the range `kept` whose chart has no more than `most_steps`.

    `chart_keeping(n)` gives the chart that keeps n states, or None if that is too long. `may_go_on`
    says whether the budget allows another. Length need not grow steadily with n, nor cost fall, so
    every chart on the way is yielded for the caller to choose from, the long ones too.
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

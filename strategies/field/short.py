"""Short flowcharts for field work: a policy in its likeliest states, and a quick finish elsewhere.

The more states keep the policy's choice, the cheaper and the longer a chart tends to be. So their
number is found by bisection. The other states finish either by a simple rule, or by the job's
*tail* (`tails.py`): a guess of the verdict, or a round that replaces the units in turn. The kinds
in `kind.py` call this when a user asks for a card of limited length.
"""

from collections.abc import Callable, Iterator
from functools import partial

from ..charts.builder import cut_chart
from ..charts.grafting import charts_by_bisection, grafted
from ..core.diagram import Diagram
from ..core.policy import Policy
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, choice_work
from ..jobs.job import Job
from .tails import flowchart, tail_of
from .tuning import DEFAULT_TUNING


def short_charts(
    job: Job, policy: Policy, rule: Policy, most_steps: int, meter: Meter
) -> Iterator[Diagram]:
    """Yield each chart that the bisection tries. The caller keeps the best that is short enough.

    policy: the good plan, whose choices are kept in the likeliest states.
    rule: a simple policy whose own flowchart has few steps.
    most_steps: the length that is aimed for.

    The charts that finish with the tail come first, and then those that finish by `rule`.
    """
    tail = tail_of(job)
    step_effort = choice_work(job, policy) / MICROSECONDS_PER_EFFORT

    def with_tail(kept: int) -> Diagram:
        assert tail is not None
        return cut_chart(tail, policy, kept, meter).diagram

    def with_rule(kept: int) -> Diagram | None:
        room = DEFAULT_TUNING.states_per_step * most_steps + DEFAULT_TUNING.room_to_finish
        return flowchart(job, grafted(job, policy, rule, kept), room, meter)

    def charged(chart_keeping: Callable[[int], Diagram | None], kept: int) -> Diagram | None:
        """Make the chart, and charge roughly two choices for each state kept and each step."""
        chart = chart_keeping(kept)
        meter.spend(2 * (kept + most_steps) * step_effort)
        return chart

    # A tail may replace a unit untested, even one whose replacement needs proof of a fault. That
    # is a last resort for remote states, and a short chart would use it in likely ones.
    may_use_tail = tail is not None and not any(each.needs_proof for each in job.model.actions)
    counts_to_try = range(DEFAULT_TUNING.states_per_step * most_steps + 1)
    for finish in (with_tail, with_rule) if may_use_tail else (with_rule,):
        chart_keeping = partial(charged, finish)
        yield from charts_by_bisection(
            chart_keeping, counts_to_try, most_steps, lambda: not meter.stop
        )

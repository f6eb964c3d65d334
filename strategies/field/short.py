"""Short flowcharts in the field: a policy in its likeliest states, and a quick finish elsewhere."""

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
from .tuning import FIELD


def short_charts(
    job: Job, policy: Policy, rule: Policy, most_steps: int, meter: Meter
) -> Iterator[Diagram]:
    """First the charts that finish with the job's tail, and then those that finish by `rule`."""
    tail = tail_of(job)
    step_effort = choice_work(job, policy) / MICROSECONDS_PER_EFFORT

    def with_tail(kept: int) -> Diagram:
        assert tail is not None
        return cut_chart(tail, policy, kept, meter).diagram

    def with_rule(kept: int) -> Diagram | None:
        room = FIELD.states_per_step * most_steps + FIELD.room_to_finish
        return flowchart(job, grafted(job, policy, rule, kept), room, meter)

    def charged(chart_keeping: Callable[[int], Diagram | None], kept: int) -> Diagram | None:
        chart = chart_keeping(kept)
        meter.spend(2 * (kept + most_steps) * step_effort)
        return chart

    # A tail swaps even a unit that needs proof. That will not do in a state that is likely.
    may_use_tail = tail is not None and not any(each.needs_proof for each in job.model.actions)
    kept = range(FIELD.states_per_step * most_steps + 1)
    for finish in (with_tail, with_rule) if may_use_tail else (with_rule,):
        chart_keeping = partial(charged, finish)
        yield from charts_by_bisection(chart_keeping, kept, most_steps, lambda: not meter.stop)

"""A local search for the cheapest flowchart of a given length."""

from heapq import heapify, heappop, heappush
from itertools import islice
from math import inf

from ..effort.budget import BY_THE_CLOCK, Meter
from .chart import Chart

ROUNDS, SPARE_SHARE, BUSY_EDGES = 6, 0.12, 150
WORTH_A_STEP, WORTH_A_DETOUR = 2e-4, 1e-6
"""Shares of the cost."""
TRIAL_EFFORT, USUAL_ACTIONS = 2e-3, 100
"""To try the changes at one edge, with up to so many actions. It grows with their square."""


def shrunk(chart: Chart, most_steps: int, meter: Meter, must_fit: bool = True) -> Chart:
    """Take out the steps that are missed least; then add a few that help, and take out again.

    The result is longer than `most_steps` only if no step could be taken out, or the clock ran out.
    Unless it `must_fit`, the budget can run out too.
    """
    best = chart = _pruned(chart, most_steps, meter, must_fit)
    for _ in range(ROUNDS):
        if meter.stop or len(chart.steps) > most_steps:
            break
        grown = _improved(chart, int(most_steps * (1 + SPARE_SHARE)) + 1, meter)
        chart = _improved(_pruned(grown, most_steps, meter), most_steps, meter)
        if len(chart.steps) > most_steps or chart.cost > best.cost * (1 - WORTH_A_STEP):
            break
        best = chart
    return best


def _pruned(chart: Chart, most_steps: int, meter: Meter, must_fit: bool = True) -> Chart:
    """A step's loss is worked out again only when its last figure is the least."""
    while len(chart.steps) > most_steps:
        length, queue = len(chart.steps), [(-inf, -step) for step in chart.steps]
        heapify(queue)
        while queue and len(chart.steps) > most_steps:
            step = -heappop(queue)[1]
            if meter.stop in BY_THE_CLOCK or (meter.stop and not must_fit):
                return chart
            if step not in chart.steps or (shorter := _without(chart, step, meter)) is None:
                continue
            loss = (shorter.cost - chart.cost) / (len(chart.steps) - len(shorter.steps))
            if queue and loss > max(queue[0][0] * 1.2, 0) + WORTH_A_DETOUR * chart.cost:
                heappush(queue, (loss, -step))
            else:
                chart = shorter
        if len(chart.steps) == length:
            break
    return chart


def _trial_effort(chart: Chart) -> float:
    return TRIAL_EFFORT * max(len(chart.trials.offered) / USUAL_ACTIONS, 1) ** 2


def _without(chart: Chart, step: int, meter: Meter) -> Chart | None:
    shorter = chart
    for edge in chart.edges_into(step):
        meter.spend(_trial_effort(chart))
        found = filter(None, map(shorter.changed, chart.detours(edge, step)))
        if (shorter := min(islice(found, 2), key=lambda each: each.cost, default=None)) is None:
            return None
    return shorter


def _improved(chart: Chart, most_steps: int, meter: Meter) -> Chart:
    for edge in list(chart.traffic)[:BUSY_EDGES]:
        if meter.stop:
            break
        meter.spend(2 * _trial_effort(chart))
        for _, change in chart.improvements(edge) if edge in chart.traffic else ():
            if (better := chart.changed(change)) and len(better.steps) <= most_steps:
                worth = WORTH_A_STEP if len(better.steps) > len(chart.steps) else WORTH_A_DETOUR
                if better.cost < chart.cost * (1 - worth):
                    chart = better
                    break
    return chart

"""A local search for the cheapest flowchart of a given length, by pruning and regrowing.

Pruning is greedy backward elimination: it removes the step whose loss is least, until the chart
fits. Each later round lets the chart grow a little past its limit, by changes that save, and prunes
it again. So a useful new step can displace a less useful old one. `restore/short.py` calls this.

The changes are those of `chart.py`. An *edge* is one outcome of a step, and to *redirect* it is to
send it to another step or ending. A chart's cost is its mean over a fixed sample of incidents. A
change is *sound* if all of those still end rightly, and `Chart.changed` gives None if it is not.
"""

from heapq import heapify, heappop, heappush
from itertools import islice
from math import inf

from ..effort.budget import BY_THE_CLOCK, Meter
from .chart import Chart


def shrunk(chart: Chart, most_steps: int, meter: Meter, must_fit: bool = True) -> Chart:
    """The cheapest chart of at most `most_steps` that the search finds from `chart`.

    The result is longer than that only if no step could be removed, or the meter stopped. If it
    `must_fit`, pruning goes on past the budget, and only the clock or Ctrl-C stops it.
    """
    tuning = chart.tuning
    most_grown = int(most_steps * (1 + tuning.growth)) + 1
    best = _pruned(chart, most_steps, meter, must_fit)
    for _ in range(tuning.rounds):
        if meter.stop or len(best.steps) > most_steps:
            break
        grown = _improved(best, most_grown, meter)
        pruned = _pruned(grown, most_steps, meter)
        candidate = _improved(pruned, most_steps, meter)
        saves_too_little = candidate.cost > best.cost * (1 - tuning.least_step_saving)
        if len(candidate.steps) > most_steps or saves_too_little:
            break
        best = candidate
    return best


def _pruned(chart: Chart, most_steps: int, meter: Meter, must_fit: bool = True) -> Chart:
    """Remove steps until the chart fits, a whole pass removes none, or the meter stops."""
    while len(chart.steps) > most_steps:
        shorter = _pruning_pass(chart, most_steps, meter, must_fit)
        if shorter is chart:
            break
        chart = shorter
    return chart


def _pruning_pass(chart: Chart, most_steps: int, meter: Meter, must_fit: bool) -> Chart:
    """Remove steps in the order of their losses, by the lazy greedy method.

    A step's loss is the rise in cost without it, divided by the number of steps that go with it.
    Each removal changes the other losses, but one is worked out again only when it comes to the
    head of the queue. Its step is removed if the loss is still about the least, and else requeued.
    A step that cannot be removed is left for the next pass.
    """
    tuning = chart.tuning
    # Each entry is (loss, −step), so that later steps go first among equals. An unknown loss is
    # −∞, so that those are worked out first. A step that costs nothing to remove goes at once.
    queue = [(-inf, -step) for step in chart.steps]
    heapify(queue)
    while queue and len(chart.steps) > most_steps:
        stop = meter.stop
        if stop in BY_THE_CLOCK or (stop and not must_fit):
            break
        step = -heappop(queue)[1]
        shorter = _without(chart, step, meter) if step in chart.steps else None
        if shorter is None:
            continue
        loss = (shorter.cost - chart.cost) / (len(chart.steps) - len(shorter.steps))
        next_loss = max(queue[0][0], 0) if queue else inf
        if loss > next_loss * tuning.loss_slack + tuning.least_redirect_saving * chart.cost:
            heappush(queue, (loss, -step))
        else:
            chart = shorter
    return chart


def _without(chart: Chart, step: int, meter: Meter) -> Chart | None:
    """`chart` with every edge into `step` redirected, so that the step is no longer reached.

    Each edge in turn takes the cheapest of its first few sound redirects. None if one has none.
    """
    shorter = chart
    for edge in chart.edges_into(step):
        meter.spend(_effort_per_edge(chart))
        redirects = chart.redirects(edge, avoided=step)
        sound = filter(None, map(shorter.changed, redirects))  # lazy, as each replays the sample
        compared = list(islice(sound, chart.tuning.compared_redirects))
        if not compared:
            return None
        shorter = min(compared, key=lambda each: each.cost)
    return shorter


def _improved(chart: Chart, most_steps: int, meter: Meter) -> Chart:
    """One pass of first-improvement hill climbing over the edges that incidents take most."""
    for edge in list(chart.traffic)[: chart.tuning.busy_edges]:
        if meter.stop:
            break
        meter.spend(2 * _effort_per_edge(chart))  # once for redirects, and once for new steps
        if edge in chart.traffic:  # an earlier change may have left it unused
            chart = _improved_at(chart, edge, most_steps)
    return chart


def _improved_at(chart: Chart, edge: int, most_steps: int) -> Chart:
    """`chart` with the first change at `edge` that is sound, fits and saves enough, if any does."""
    tuning = chart.tuning
    for proposal in chart.improvements(edge):
        changed = chart.changed(proposal.change)
        if changed is None or len(changed.steps) > most_steps:
            continue
        is_longer = len(changed.steps) > len(chart.steps)
        least_saving = tuning.least_step_saving if is_longer else tuning.least_redirect_saving
        if changed.cost < chart.cost * (1 - least_saving):
            return changed
    return chart


def _effort_per_edge(chart: Chart) -> float:
    """The effort that is charged for trying the redirects of one edge."""
    tuning = chart.tuning
    action_count = len(chart.trials.offered)
    return tuning.effort_per_edge * max(action_count / tuning.usual_actions, 1) ** 2

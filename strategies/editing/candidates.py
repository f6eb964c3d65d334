"""Candidate edits to a flowchart: the neighbourhoods of a local search, guided by a better plan.

`review.py` calls `candidates`, and checks what it returns. These words are from `charts/chart.py`:

- A `Chart` is a flowchart with a fixed sample of incidents, its *trials*. All costs here are
  estimates from those. A chart is *sound* if every trial ends rightly in it.
- An *edge* is one outcome of one step, numbered step × width + outcome, or `ENTRY`, which leads to
  the first step. Its *target* is a step, or an ending if it is negative.
- `traffic` says how often each edge is taken, the *busiest* first.
- A *change* redirects one edge, or puts a new step on it. Old steps keep their numbers, and new
  ones take the next.

The better plan comes as its *flow*: a node for each step in each state, with its expected visits.

An *edit* is a few changes that save together, though one alone may not. Its length in *lines* is
the number of its redirected edges or of its new steps, whichever is greater. There are three kinds:

- An *exchange* puts two runs of steps in the other order: see `exchanges.py`.
- An *opening* puts the first steps of the better plan in front of the chart.
- A *chain* is one change on a busy edge, and then the changes that it makes worth while. This is a
  variable-depth search: each prefix is a candidate, and the chain may pass through a dearer chart.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..charts.chart import ENTRY, Change, Chart, Proposal
from ..core.flow import Flow
from .exchanges import exchanges
from .tuning import ReviewTuning


class ChartDifference(NamedTuple):
    moved_edges: list[int]
    """The edges of the old chart that now lead elsewhere, and can still be reached."""
    new_steps: list[int]
    """The steps that were added, and can be reached."""

    @property
    def lines(self) -> int:
        return max(len(self.moved_edges), len(self.new_steps))


def difference(old: Chart, new: Chart) -> ChartDifference:
    """What has been done to `old` to make `new`."""
    old_count = len(old.tests)
    old_steps = [step for step in new.steps if step < old_count]
    old_edges = [ENTRY, *new.edges_from(old_steps)]
    return ChartDifference(
        moved_edges=[edge for edge in old_edges if old.target(edge) != new.target(edge)],
        new_steps=[step for step in new.steps if step >= old_count],
    )


def candidates(
    chart: Chart,
    better: Flow,
    least_saving: float,
    most_lines: int,
    with_openings: bool,
    tuning: ReviewTuning,
) -> list[Chart]:
    """Edited charts, the best first, that save more than `least_saving` for each line.

    `better` is the flow of the better plan. No edit has more than `most_lines`. Edits are ranked by
    their saving over a small power of their lines, which slightly favours the short ones.
    """
    neighbours = chain(
        exchanges(chart, tuning.busy_steps),
        _openings(chart, better, most_lines) if with_openings else (),
        _chains(chart, better, most_lines, tuning),
    )
    scored: list[tuple[float, Chart]] = []
    for edited in neighbours:
        lines = difference(chart, edited).lines
        saving = chart.cost - edited.cost
        if lines <= most_lines and saving > least_saving * lines:
            scored.append((saving / max(lines, 1) ** tuning.length_exponent, edited))
    scored.sort(key=lambda pair: -pair[0])
    return [edited for _, edited in scored[: tuning.most_candidates]]


# Openings


def _openings(chart: Chart, better: Flow, most_steps: int) -> Iterator[Chart]:
    """`chart` behind the likeliest step of the better plan, then its likeliest two, and so on.

    Each outcome of a copied step leads at first to the old start, from which the old chart does the
    whole job. `_with_short_cuts` then skips what the opening has made needless.
    """
    to_old_start = (chart.first,) * chart.width
    opened = chart
    copied: set[int] = set()
    # An entry holds minus the chance of taking an edge, the edge, and the better plan's node that
    # belongs on it. The heap thus gives the likeliest first. Node 0 is that plan's first step.
    frontier = [(-1.0, ENTRY, 0)]
    while frontier and len(copied) < most_steps:
        minus_chance, edge, node = heappop(frontier)
        if node in copied:
            continue
        copied.add(node)
        step = len(opened.tests)
        opened = opened.changed(Change(edge, to_old_start, better.diagram.tests.item(node)))
        if opened is None:
            return
        for outcome, child in better.diagram.branches(node):
            if isinstance(child, int):  # a node, and not a verdict
                rank = minus_chance * better.chances.item(node, outcome)
                heappush(frontier, (rank, step * chart.width + outcome, child))
        yield _with_short_cuts(opened, old_count=len(chart.tests))


def _with_short_cuts(chart: Chart, old_count: int) -> Chart:
    """Send each edge that leaves the opening to its best target, not back to the old start.

    The opening's steps are those numbered `old_count` or more.
    """
    for edge in chart.edges_from(range(old_count, len(chart.tests))):
        if edge in chart.traffic and chart.target(edge) < old_count:
            # Redirects come cheapest first, and `changed` gives None for one that is not sound.
            sound = filter(None, map(chart.changed, chart.redirects(edge)))
            redirected = next(sound, chart)
            if redirected.cost < chart.cost:
                chart = redirected
    return chart


# Chains


def _chains(chart: Chart, better: Flow, most_lines: int, tuning: ReviewTuning) -> Iterator[Chart]:
    """Each prefix of each chain that begins with a promising change or a favourite action.

    A change is promising if its estimated saving is among the greatest. A *favourite* is an action
    that the better plan takes often. It is tried even if it saves nothing by itself, since it may
    once the chain has removed the steps that it makes needless.
    """
    favourites = _favourite_actions(chart, better, tuning.favourite_actions)
    proposals: list[Proposal] = []
    for rank, edge in enumerate(list(chart.traffic)[: tuning.busy_edges]):
        also_tried = favourites if rank < tuning.favourite_edges else ()
        proposals += chart.improvements(edge, also_tried)
    proposals.sort(key=lambda each: -each.saving)
    length = min(tuning.chain_length, most_lines)
    for rank, (_, change) in enumerate(proposals):
        if rank < tuning.chains or change.action in favourites:
            yield from _chain_from(chart, change, length, tuning.follow_up_edges)


def _favourite_actions(chart: Chart, better: Flow, count: int) -> list[int]:
    """The actions that the better plan takes most often, of those that an edit may add."""
    offered = chart.trials.offered
    # `offered` is True for each action that may be added, so the product is 0 for the others.
    uses = np.bincount(better.diagram.tests, better.visits, len(offered)) * offered
    return [action for action in np.argsort(-uses)[:count].tolist() if uses[action]]


def _chain_from(chart: Chart, first: Change, length: int, most_edges: int) -> Iterator[Chart]:
    """The chart after `first` and after each follow-up: up to `length`, while they are sound."""
    edited = chart.changed(first)
    for made in range(1, length + 1):
        if edited is None:
            return
        yield edited
        change = _follow_up(chart, edited, most_edges) if made < length else None
        edited = None if change is None else edited.changed(change)


def _follow_up(old: Chart, new: Chart, most_edges: int) -> Change | None:
    """The most promising next change to `new`, which is an edit of `old`. None if none would save.

    A new step is likeliest to open a saving in two places: on its own edges, where more is now
    known, and on the edges into an old step that takes the same action, which may now be needless.
    Only the `most_edges` busiest of those edges are tried.
    """
    new_steps = range(len(old.tests), len(new.tests))
    edges = new.edges_from(new_steps)
    repeats_new_step = np.isin(old.tests, new.tests[new_steps])
    for step in np.flatnonzero(repeats_new_step).tolist():
        edges += new.edges_into(step)
    busiest = [edge for edge in new.traffic if edge in edges][:most_edges]
    proposals = [proposal for edge in busiest for proposal in new.improvements(edge)]
    return max(proposals, key=lambda each: each.saving).change if proposals else None

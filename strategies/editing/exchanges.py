"""Adjacent interchange, as in scheduling: two consecutive runs of steps in the other order.

`candidates.py` takes these as candidate edits. A *run* is a part of a flowchart that is entered at
its *head*, such as the checks of one stage. The *sequel* is the step or ending that follows both:

    before:  … → earlier run → later run → sequel
    after:   … → later run → earlier run → sequel

Only the three sets of edges that are drawn here move. Every other way out of a run stays as it is.

In a `Chart` (`charts/chart.py`), an *edge* is one outcome of one step, numbered step × width +
outcome. Its *target* is a step, or an ending if it is negative. A target is *busy* if an edge that
incidents often take leads to it. A *guarded* step is a replacement that may only follow its own
test, so no edge into one may move.

Nothing here proves that an exchange is right. `Chart.rerouted` tries it on a sample of incidents,
and gives None unless it is *sound*: unless each of them still ends rightly.
"""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

from ..charts.chart import Chart


def exchanges(chart: Chart, busy_steps: int) -> Iterator[Chart]:
    """Each sound chart with two runs exchanged, whose heads are among `busy_steps` busy targets."""
    busy = list(dict.fromkeys(map(chart.target, chart.traffic)))[:busy_steps]
    heads = [step for step in busy if step >= 0 and not chart.is_guarded(step)]
    runs = _Runs(chart, busy)
    for earlier_head, later_head in permutations(heads, 2):
        for targets in runs.reroutings(earlier_head, later_head):
            exchanged = chart.rerouted(targets)
            if exchanged is not None:
                yield exchanged


class _Runs:
    """Finds the runs of one chart by reachability."""

    def __init__(self, chart: Chart, busy: list[int]) -> None:
        self._chart = chart
        self._busy = busy
        self._width = chart.width
        self._rows: list[list[int]] = chart.children.tolist()
        self._edges_into = cache(chart.edges_into)
        self._reachable = cache(self._search)

    def reroutings(self, earlier_head: int, later_head: int) -> Iterator[dict[int, int]]:
        """For each possible sequel, a map from each edge that must move to its new target."""
        from_earlier = self._reachable(earlier_head, later_head)
        from_later = self._reachable(later_head, earlier_head)
        into_later = self._edges_into(later_head)
        # Steps that both heads lead to, such as a shared ending, belong to neither run.
        earlier_run = from_earlier - from_later
        if set(into_later) != set(self._edges_between(earlier_run, later_head)):
            return  # the later run can be entered without passing through the earlier one
        rest = from_later - from_earlier  # the later run and all that comes after it
        for sequel in self._sequels(later_head, rest):
            later_run = rest - self._reachable(sequel, earlier_head)
            into_sequel = self._edges_between(later_run, sequel)
            if into_sequel and not self._chart.is_guarded(sequel):
                yield (
                    dict.fromkeys(self._edges_into(earlier_head), later_head)
                    | dict.fromkeys(into_sequel, earlier_head)
                    | dict.fromkeys(into_later, sequel)
                )

    def _sequels(self, head: int, steps: frozenset[int]) -> set[int]:
        """The possible sequels of a run that starts at `head` and lies within `steps`.

        They are the targets of those steps that are busy, or that follow `head` directly.
        """
        children = {child for step in steps for child in self._rows[step]}
        return children & ({*self._busy, *self._rows[head]} - {head})

    def _edges_between(self, steps: frozenset[int], target: int) -> list[int]:
        """The edges that lead from any of `steps` to `target`."""
        edges = []
        for step in steps:
            for outcome, child in enumerate(self._rows[step]):
                if child == target:
                    edges.append(step * self._width + outcome)
        return edges

    def _search(self, start: int, avoided: int) -> frozenset[int]:
        """`start` and the steps that it leads to, without passing `avoided` or the first step.

        An edge back to the first step starts the chart over, and would make every step reachable.
        """
        first = self._chart.first
        found: set[int] = set()
        pending = [start]
        while pending:
            step = pending.pop()
            if step >= 0 and step not in found and step != avoided:
                found.add(step)
                pending += (child for child in self._rows[step] if child != first)
        return frozenset(found)

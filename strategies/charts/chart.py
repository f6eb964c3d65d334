"""The neighbourhood of a local search on flowcharts: a chart, its cost, and its small changes.

An *edge* is one outcome of a step, and its *target* is where it leads. As in a `Diagram`, a target
of 0 or more is a step, and a negative one is an *ending*, which stands for a verdict. A change
either *redirects* an edge to another target, or puts a new step on an edge. `shrinking.py` makes
charts shorter by such changes, and the `editing` package reviews written procedures with them.

Charts are costed by simulation on one fixed, weighted sample of incidents, the *trials* of
`trial_kernels.py`. A *case* is a trial part of the way through the chart. It is a row of `FIELDS`
integers, of which WORLD is its world now and ORIGIN is the number of its trial. Where mends change
the world there are also *probes*: further worlds, which serve only to find endless loops. A chart
is *sound* if every trial ends rightly in it, and no probe goes round for ever.

A change to an edge affects only the cases that take it. So changes are proposed by replaying just
those cases from each other target, as in policy improvement. That is an estimate, for only a sample
of the cases may be replayed, and a loop may bring them back to the edge. `Chart.changed` then
replays every trial.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.network import CLOSED
from ..core.diagram import Diagram, assembled
from ..jobs.tariff import PRICE
from .trial_kernels import (
    FIELDS,
    MENDS,
    NO_ENDING,
    ORIGIN,
    WORLD,
    Trials,
    cost_each,
    idles,
    passages,
)
from .trials import systematic_sample
from .tuning import DEFAULT_EDITING_TUNING, EditingTuning

ENTRY = -1
"""The edge that leads to the first step. Any other is `step * width + outcome`."""

_RESTORED = ~0
"""The ending that follows a mend which cures the outage. "Restored" is the first verdict."""

_STEPS_PER_CASE = 20
"""The loop steps that a kernel is taken to spend on one case. It decides only when the kernel is
compiled, and changes no result."""

_PROHIBITIVE = 1e15
"""A multiple of the chart's cost that stands for an infinite cost. Costs are multiplied by weights
that may be 0, and 0 × ∞ is undefined."""


class Change(NamedTuple):
    """Send an edge to a step or an ending, or through a new step."""

    edge: int
    targets: tuple[int, ...]
    """The edge's new target, or else a target for each outcome of the new step."""
    action: int | None = None
    """The action of the new step. None for a redirect."""


class Proposal(NamedTuple):
    saving: float
    """The estimated fall in the chart's cost."""
    change: Change


class _Replay(NamedTuple):
    """The cases that take one edge, replayed from each target to which it might be sent."""

    cases: Ints
    weights: Floats
    """The chance of each case. They add up to how often an incident takes the edge."""
    targets: Ints
    costs: Floats
    """`costs[i, j]` is what `cases[j]` costs from `targets[i]` on."""


@dataclass(frozen=True, eq=False)
class Chart:
    """A flowchart with the trials that cost it. A change gives a new chart.

    Steps keep their numbers through all changes, though some are no longer reached. New steps take
    the next numbers.
    """

    trials: Trials
    tests: Ints
    """The action of each step."""
    children: Ints
    """`children[step, outcome]` is the target of that edge."""
    first: int = 0
    """The step at which work starts, which is the target of `ENTRY`."""
    tuning: EditingTuning = DEFAULT_EDITING_TUNING

    # What it is

    @property
    def width(self) -> int:
        """The number of edges that leave each step."""
        return self.children.shape[1]

    @cached_property
    def cost(self) -> float:
        """The weighted mean cost of the trials. It is infinite if any ends wrongly, or never."""
        weights = self.trials.weights
        # Each trial starts in its own world, at the base, with no set-up made and no time spent.
        cases = np.zeros((len(weights), FIELDS), np.int64)
        cases[:, WORLD] = cases[:, ORIGIN] = np.arange(len(weights))
        return self._cost_from(self.first, cases, weights)

    @cached_property
    def steps(self) -> list[int]:
        """The steps that can be reached, in breadth-first order."""
        rows = self.children.tolist()
        found = [self.first]
        seen = {self.first}
        for step in found:
            for child in rows[step]:
                if child >= 0 and child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    @cached_property
    def traffic(self) -> dict[int, float]:
        """How often an incident takes each edge, the busiest first. Unused edges are left out."""
        edges, cases = self._passages
        # Edges are shifted so that ENTRY, which is negative, has bin 0.
        totals = np.bincount(edges - ENTRY, self.trials.weights[cases[:, ORIGIN]])
        busiest_first = np.argsort(-totals).tolist()
        return {at + ENTRY: totals.item(at) for at in busiest_first if totals[at]}

    def target(self, edge: int) -> int:
        return self.first if edge == ENTRY else self.children.item(edge)

    def edges_from(self, steps: Iterable[int]) -> list[int]:
        width = self.width
        return [step * width + outcome for step in steps for outcome in range(width)]

    def edges_into(self, step: int) -> list[int]:
        """The edges that lead to `step` from the entry, or from steps that can be reached."""
        steps = np.array(self.steps)
        sources, outcomes = np.nonzero(self.children[steps] == step)
        edges = (steps[sources] * self.width + outcomes).tolist()
        return [ENTRY, *edges] if step == self.first else edges

    def is_guarded(self, target: int) -> bool:
        """Whether `target` is a replacement that may follow only the test of its own part.

        The trials do not check that rule, so no edge is redirected to such a step.
        """
        return target >= 0 and bool(self.trials.guarded[self.tests[target]])

    def diagram(self, like: Diagram) -> Diagram:
        """The steps that can be reached, as a diagram with the verdicts and names of `like`."""
        steps = self.steps
        numbers = {step: number for number, step in enumerate(steps)}
        rows = []
        for row in self.children[steps].tolist():
            rows.append([numbers[child] if child >= 0 else child for child in row])
        diagram, _ = assembled(self.tests[steps].tolist(), rows, like.verdicts)
        return replace(diagram, names=like.names, is_unfolded=False)

    # Making changes

    def changed(self, change: Change) -> "Chart | None":
        """The chart with this change, or None if that is not sound."""
        edge, targets, action = change
        if action is None:
            return self.rerouted({edge: targets[0]})
        new_step = len(self.tests)
        tests = np.append(self.tests, np.int32(action))
        children = np.vstack((self.children, np.array(targets, np.int32)))
        is_mend = (self.trials.probes[:, action] == MENDS).any()
        if is_mend:  # then the outcome CLOSED means that the circuit works again
            children[new_step, CLOSED] = _RESTORED
        extended = Chart(self.trials, tests, children, self.first, self.tuning)
        return extended.rerouted({edge: new_step})

    def rerouted(self, targets: dict[int, int]) -> "Chart | None":
        """The chart with each of these edges sent to its target, or None if that is not sound."""
        children = self.children.copy()
        for edge, target in targets.items():
            if edge != ENTRY:
                children.flat[edge] = target
        first = targets.get(ENTRY, self.first)
        chart = Chart(self.trials, self.tests, children, first, self.tuning)
        # Any new loop runs through a changed edge, and so through one of the new targets.
        if chart._idles_from(set(targets.values())):
            return None
        return chart if first >= 0 and chart.cost < inf else None

    def _idles_from(self, starts: set[int]) -> bool:
        """Whether some probe, put at one of `starts`, goes round for ever and mends nothing."""
        probes = self.trials.probes
        if not len(probes):
            return False
        # A probe's step only looks up an outcome, which is about a third of the work of a trial's.
        run = idles.sized(len(starts) * len(probes) * _STEPS_PER_CASE / 3)
        longest = len(self.children)
        return any(run(probes, self.tests, self.children, start, longest) for start in starts)

    # Proposing changes

    def redirects(self, edge: int, avoided: int | None = None) -> list[Change]:
        """The best other targets for `edge`, the cheapest first, even if all of them are dearer.

        The step `avoided` is not among them.
        """
        replay = self._replay(edge)
        cheapest_first = np.argsort(replay.costs @ replay.weights, kind="stable")
        excluded = self.target(edge), avoided
        others = [to for to in replay.targets[cheapest_first].tolist() if to not in excluded]
        return [Change(edge, (target,)) for target in others[: self.tuning.forced_redirects]]

    def improvements(self, edge: int, also: Sequence[int] = ()) -> list[Proposal]:
        """The redirects and new steps at `edge` that promise to save, the greatest saving first.

        New steps for the actions `also` are among them, whatever they promise.
        """
        target = self.target(edge)
        if self.is_guarded(target):  # nothing may come between a test and its replacement
            return []
        replay = self._replay(edge)
        present = self._cost_from(target, replay.cases, replay.weights)

        proposals = []
        savings = present - replay.costs @ replay.weights
        for at in np.argsort(-savings)[: self.tuning.proposed_redirects]:
            redirect = Change(edge, (replay.targets.item(at),))
            proposals.append(Proposal(savings.item(at), redirect))

        costs, children = self._best_new_steps(replay, target)
        cheapest = np.argsort(costs)[: self.tuning.proposed_steps].tolist()
        for action in {*cheapest, *also}:
            new_step = Change(edge, tuple(children[action].tolist()), action)
            proposals.append(Proposal(present - costs.item(action), new_step))

        kept = [each for each in proposals if each.saving > 0 or each.change.action in also]
        return sorted(kept, key=lambda each: -each.saving)

    def _best_new_steps(self, replay: _Replay, default: int) -> tuple[Floats, Ints]:
        """For each action, the cost of the cases with a new step for it, and that step's children.

        The action splits the cases by outcome, and each group goes on to its own cheapest target:

            cost = price × Σ weight + Σ over outcomes of min over targets of Σ weight × cost to go

        Cases that the action cures go no further, and an outcome that no case shows leads to
        `default`. The estimate leaves out the action's errand and its errors, and any change that
        it makes to the world short of a cure.
        """
        trials = self.trials
        worlds = replay.cases[:, WORLD]
        # These two have a row for each case and a column for each action.
        shown = trials.outcomes[worlds]
        goes_on = trials.onward[worlds] >= 0  # that is, the action does not cure the case
        prices = trials.tariff.own[:, PRICE] * replay.weights.sum()
        costs = np.where(trials.offered, prices, inf)
        children = np.empty((len(costs), self.width), np.int64)
        for outcome in range(self.width):
            is_in_group = (shown == outcome) & goes_on
            weights = is_in_group * replay.weights[:, None]  # 0 for the cases outside the group
            group_costs = replay.costs @ weights  # a row for each target, a column for each action
            costs += group_costs.min(axis=0)
            cheapest = replay.targets[group_costs.argmin(axis=0)]
            children[:, outcome] = np.where(weights.any(axis=0), cheapest, default)
        return costs, children

    # Running the trials

    def _replay(self, edge: int) -> _Replay:
        """Replay the cases that take `edge`, or a sample of them, from each of `_targets`."""
        edges, cases = self._passages
        cases = cases[edges == edge]
        weights = self.trials.weights[cases[:, ORIGIN]]
        if len(cases) > 2 * self.tuning.thinned_cases:
            cases, weights = self._thinned(cases, weights)
        costs = self._costs_to_go(self._targets, cases)
        finite_costs = costs.clip(max=_PROHIBITIVE * (self.cost + 1))
        return _Replay(cases, weights, self._targets, finite_costs)

    def _thinned(self, cases: Ints, weights: Floats) -> tuple[Ints, Floats]:
        """Fewer cases of the same total weight, by systematic resampling as in a particle filter.

        Each case that is kept is weighted by the number of times that the sample hits it.
        """
        count = self.tuning.thinned_cases
        hits = np.bincount(systematic_sample(weights, count), minlength=len(cases)).astype(float)
        if not len(self.trials.probes):
            # With no probes the work ends in a verdict, and a target that gives even a rare case
            # the wrong one is unsound. So evenly spaced cases are kept too, at almost no weight.
            hits[:: len(cases) // count] += self.tuning.rare_weight
        is_kept = hits > 0
        return cases[is_kept], hits[is_kept] * weights.sum() / count

    @cached_property
    def _targets(self) -> Ints:
        """Where an edge may be sent: the busiest steps that are not guarded, and the endings."""
        busiest_first = dict.fromkeys([*map(self.target, self.traffic), *self.steps])
        steps = [step for step in busiest_first if step >= 0 and not self.is_guarded(step)]
        endings = np.unique(self.trials.endings)
        endings = endings[endings != NO_ENDING]
        return np.append(steps[: self.tuning.most_targets], endings).astype(np.int64)

    @cached_property
    def _passages(self) -> tuple[Ints, Ints]:
        """The edges and the cases of all *passages*, as two arrays with a row for each.

        A passage is one trial's going along one edge, and its case is the trial as it then stands.
        """
        trial_count = len(self.trials.weights)
        found = np.empty((self.tuning.passages_per_trial * trial_count, FIELDS + 1), np.int64)
        scratch = np.empty(FIELDS, np.int64)
        run = passages.sized(_STEPS_PER_CASE * trial_count)
        count = run(self.trials, self.tests, self.children, self.first, scratch, found)
        return found[:count, FIELDS].copy(), found[:count, :FIELDS]

    def _cost_from(self, start: int, cases: Ints, weights: Floats) -> float:
        """The weighted sum of what the cases cost from the target `start` on."""
        return float(self._costs_to_go(np.array([start]), cases)[0] @ weights)

    def _costs_to_go(self, starts: Ints, cases: Ints) -> Floats:
        """A row for each of `starts`, with what each case costs from there on."""
        starts = starts.astype(np.int64)
        cases = np.ascontiguousarray(cases)
        costs = np.zeros((len(starts), len(cases)))
        scratch = np.empty(FIELDS, np.int64)
        run = cost_each.sized(_STEPS_PER_CASE * costs.size)
        run(self.trials, self.tests, self.children, starts, cases, scratch, costs)
        return costs

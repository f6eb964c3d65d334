"""A flowchart on trial, and the small changes that can be made to it."""

from collections.abc import Iterator, Sequence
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
from .tuning import EDITING

ENTRY = -1
"""The edge that leads to the first step. Any other is `step * width + outcome`."""

MOST_CASES, MOST_TARGETS, TRIES = 160, 150, 4
STEPS_A_CASE = 20


class Change(NamedTuple):
    """Send an edge to a step or an ending, or through a new step."""

    edge: int
    targets: tuple[int, ...]
    """One, or one for each outcome of the new step."""
    action: int | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    """Steps keep their numbers through all changes, though some are no longer reached."""

    trials: Trials
    tests: Ints
    children: Ints
    first: int = 0

    @cached_property
    def cost(self) -> float:
        count = len(self.trials.weights)
        cases = np.zeros((count, FIELDS), np.int64)
        cases[:, WORLD] = cases[:, ORIGIN] = np.arange(count)
        return float(self._costs(np.array([self.first]), cases)[0] @ self.trials.weights)

    @cached_property
    def steps(self) -> list[int]:
        """Those that can be reached, the first first."""
        found, seen, rows = [self.first], {self.first}, self.children.tolist()
        for step in found:
            for child in rows[step]:
                if child >= 0 and child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    def target(self, edge: int) -> int:
        return self.first if edge == ENTRY else self.children.item(edge)

    def edges_into(self, step: int) -> list[int]:
        steps, width = np.array(self.steps), self.children.shape[1]
        sources, outcomes = np.nonzero(self.children[steps] == step)
        return [ENTRY] * (step == self.first) + (steps[sources] * width + outcomes).tolist()

    @cached_property
    def traffic(self) -> dict[int, float]:
        """The weight of the incidents that take each edge, the busiest first."""
        edges, cases = self._passages
        totals = np.bincount(edges + 1, self.trials.weights[cases[:, ORIGIN]])
        return {at - 1: totals.item(at) for at in np.argsort(-totals).tolist() if totals[at]}

    def changed(self, change: Change) -> "Chart | None":
        """None if some trial would then defeat it."""
        edge, targets, action = change
        if action is None:
            return self.rerouted({edge: targets[0]})
        tests = np.append(self.tests, np.int32(action))
        children = np.vstack((self.children, np.array(targets, np.int32)))
        if (self.trials.probes[:, action] == MENDS).any():
            children[-1, CLOSED] = ~0
        return Chart(self.trials, tests, children, self.first).rerouted({edge: len(self.tests)})

    def rerouted(self, targets: dict[int, int]) -> "Chart | None":
        """With these edges sent elsewhere. None if some trial would then defeat it."""
        children, first = self.children.copy(), targets.get(ENTRY, self.first)
        for edge in targets.keys() - {ENTRY}:
            children.flat[edge] = targets[edge]
        probes, chart = self.trials.probes, Chart(self.trials, self.tests, children, first)
        starts = set(targets.values()) if len(probes) else ()
        run = idles.sized(len(starts) * len(probes) * STEPS_A_CASE / 3)
        if any(run(probes, self.tests, children, at, len(children)) for at in starts):
            return None
        return chart if first >= 0 and chart.cost < inf else None

    def detours(self, edge: int, avoided: int | None = None) -> Iterator[Change]:
        """The most promising other targets for `edge`."""
        targets, costs, _, weights = self._prospects(edge)
        ranked = targets[np.argsort(costs @ weights, kind="stable")].tolist()
        others = [target for target in ranked if target not in (self.target(edge), avoided)]
        return (Change(edge, (target,)) for target in others[: 2 * TRIES])

    def improvements(self, edge: int, also: Sequence[int] = ()) -> list[tuple[float, Change]]:
        """Detours and new steps at `edge` that promise to save, with how much.

        New steps for the actions `also` are among them, whatever they promise.
        """
        usual, trials = self.target(edge), self.trials
        if usual >= 0 and trials.guarded[self.tests[usual]]:
            return []
        targets, costs, cases, weights = self._prospects(edge)
        present = float(self._costs(np.array([usual]), cases)[0] @ weights)
        savings = present - costs @ weights
        found = [
            (savings.item(at), Change(edge, (targets.item(at),)))
            for at in np.argsort(-savings)[:TRIES]
        ]
        outcomes, is_over = trials.outcomes[cases[:, WORLD]], trials.onward[cases[:, WORLD]] < 0
        totals, rows = (
            np.where(trials.offered, trials.tariff.own[:, PRICE] * weights.sum(), inf),
            [],
        )
        for outcome in range(self.children.shape[1]):
            shares = ((outcomes == outcome) & ~is_over) * weights[:, None]
            each = costs @ shares
            totals += each.min(axis=0)
            rows.append(np.where(shares.any(axis=0), targets[each.argmin(axis=0)], usual))
        for action in {*np.argsort(totals)[:TRIES].tolist(), *also}:
            change = Change(edge, tuple(row.item(action) for row in rows), action)
            found.append((present - totals.item(action), change))
        kept = (pair for pair in found if pair[0] > 0 or pair[1].action in also)
        return sorted(kept, key=lambda pair: -pair[0])

    def diagram(self, like: Diagram) -> Diagram:
        """With the verdicts and the names of `like`."""
        steps = self.steps
        numbers = {step: number for number, step in enumerate(steps)}
        rows = [
            [numbers[to] if to >= 0 else to for to in row] for row in self.children[steps].tolist()
        ]
        chart, _ = assembled(self.tests[steps].tolist(), rows, like.verdicts)
        return replace(chart, names=like.names, is_unfolded=False)

    @cached_property
    def _passages(self) -> tuple[Ints, Ints]:
        found = np.empty((60 * len(self.trials.weights), FIELDS + 1), np.int64)
        run, case = (
            passages.sized(STEPS_A_CASE * len(self.trials.weights)),
            np.empty(FIELDS, np.int64),
        )
        count = run(self.trials, self.tests, self.children, self.first, case, found)
        return found[:count, FIELDS].copy(), found[:count, :FIELDS]

    @cached_property
    def _targets(self) -> Ints:
        """The busiest steps, with the first first, and the endings."""
        busy = (self.target(edge) for edge in self.traffic)
        steps = [step for step in dict.fromkeys([*busy, *self.steps]) if step >= 0]
        free = [step for step in steps if not self.trials.guarded[self.tests[step]]]
        endings = np.unique(self.trials.endings)
        return np.append(free[:MOST_TARGETS], endings[endings != NO_ENDING]).astype(np.int64)

    def _prospects(self, edge: int) -> tuple[Ints, Floats, Ints, Floats]:
        """Targets, what some cases that take `edge` would cost from each, the cases and weights."""
        edges, cases = self._passages
        cases = cases[edges == edge]
        weights = self.trials.weights[cases[:, ORIGIN]]
        if len(cases) > 2 * MOST_CASES:
            marks = (np.arange(MOST_CASES) + 0.5) / MOST_CASES * weights.sum()
            shares = np.bincount(weights.cumsum().searchsorted(marks), minlength=len(cases)) * 1.0
            if not len(self.trials.probes):  # then a rare case may rule a target out
                shares[:: len(cases) // MOST_CASES] += EDITING.rare_weight
            cases, weights = cases[shares > 0], shares[shares > 0] * weights.sum() / MOST_CASES
        costs = self._costs(self._targets, cases).clip(max=1e15 * (self.cost + 1))
        return self._targets, costs, cases, weights

    def _costs(self, starts: Ints, cases: Ints) -> Floats:
        starts, cases = starts.astype(np.int64), np.ascontiguousarray(cases)
        costs, case = np.zeros((len(starts), len(cases))), np.empty(FIELDS, np.int64)
        run = cost_each.sized(STEPS_A_CASE * costs.size)
        run(self.trials, self.tests, self.children, starts, cases, case, costs)
        return costs

"""The cheapest plan for any problem, by Hansen and Zilberstein's LAO*, which allows loops.

Each state has a lower bound, at first the problem's `floor`. A pass follows the actions that are
best by these bounds, opens the states that it ends in, and raises the bounds on the way back. Once
a pass finds nothing to open or to raise, its actions are optimal.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ...networks.problem import Problem
from ..core.policy import Solution
from ..effort.budget import Meter
from ..ties import TOLERANCE
from .costing import Layout, cheaper, costed
from .graph import Option, StateGraph, StoppedError
from .rollout import improvements

HEAD_START, ROLLOUT_SHARE = 0.25, 0.4
BRANCH_EFFORT = 8e-7


def optimal(
    problem: Problem,
    meter: Meter,
    rule: Solution,
    lay_out: Layout,
    use_floors: bool = True,
) -> Iterator[Solution]:
    """If it is stopped: a lower bound, and a plan that is no worse than `rule`."""
    best = rule
    yield best
    if problem.verdict(problem.start) is not None:
        return
    usual, graph = best.policy, StateGraph(problem, meter.share(HEAD_START))
    bounds = Bounds(graph, use_floors)
    candidates = []
    if not bounds.close():
        graph.meter = meter.share(ROLLOUT_SHARE)
        improved = improvements(graph, usual)
        graph.meter = meter
        if not bounds.close():
            yield replace(best, lower_bound=bounds.proven[0])
            best = costed(problem, best, lay_out)
            candidates.append(improved | {node: bounds.best[node].test for node in bounds.solved})
    candidates.append({node: option.test for node, option in bounds.best.items()})
    for choices in filter(None, candidates):
        best = cheaper(best, costed(problem, Solution(graph.policy(choices, usual)), lay_out))
    is_proven = best.cost is not None and best.cost <= bounds.proven[0] * (1 + TOLERANCE)
    yield replace(best, lower_bound=bounds.proven[0], proven_optimal=is_proven)


class Bounds:
    """On the graph's objective, from each state on."""

    def __init__(self, graph: StateGraph, use_floors: bool = True) -> None:
        self.graph, self._use_floors = graph, use_floors
        self.lower = [self._floor(graph.states[0])]
        """For plans that take only useful actions. These guide the search."""
        self.proven = self.lower
        """For all plans. It is the same list until some state withholds an action."""
        self.best: dict[int, Option] = {}
        self.solved: set[int] = set()
        self._options: dict[int, list[Option]] = {}
        self._threshold = 1e-3
        """States less likely than this wait until the others are settled."""

    def close(self) -> bool:
        """Make passes until no bound can rise. False if the meter stops it first."""
        with suppress(StoppedError):
            while 0 not in self.solved and self._threshold > self.graph.objective.remote:
                if not self._pass():
                    self._threshold /= 30
            return True
        return False

    def _pass(self) -> bool:
        """Whether anything changed."""
        seen, changed, branches = {0}, False, 0
        path = [(0, 1.0, self._ways(0))]
        while path:
            number, reach, ways = path[-1]
            for chance, after in ways:
                is_due = after in self.best or reach * chance > self._threshold
                if is_due and after not in seen and after not in self.solved:
                    seen.add(after)
                    path.append((after, reach * chance, self._ways(after)))
                    break
            else:
                changed |= self._raise(path.pop()[0])
                branches += 5 + 2 * len(self._options[number])
        self.graph.spend(branches * BRANCH_EFFORT)
        return changed

    def _floor(self, state: Any) -> Any:
        problem, objective = self.graph.problem, self.graph.objective
        return objective.floor(problem, state) if self._use_floors else objective.nothing

    def _value(self, option: Option, lower: list[Any] | None = None) -> Any:
        lower, combined = lower or self.lower, self.graph.objective.combined
        return combined(option.own, [(chance, lower[after]) for chance, after in option.ways])

    def _ways(self, number: int) -> Iterator[tuple[float, int]]:
        return iter(self.best[number].ways if number in self.best else ())

    def _raise(self, number: int) -> bool:
        lower, graph = self.lower, self.graph
        if number not in self._options:
            self._options[number] = graph.options(number)
        lower += map(self._floor, graph.states[len(lower) :])
        self._raise_proven(number)
        best, least = graph.best_of(self._options[number], self._value, 1e-14)
        is_below = graph.objective.is_below
        changed = best is not self.best.get(number) or is_below(lower[number], least, 1e-13)
        self.best[number] = best
        if not is_below(least, lower[number], 0):
            lower[number] = least
        if all(after in self.solved for _, after in best.ways):
            self.solved.add(number)
        return changed

    def _raise_proven(self, number: int) -> None:
        """Of a state that withholds an action, only its floor is proven."""
        graph = self.graph
        withholds = graph.problem.withholds_actions(graph.states[number])
        if self.proven is self.lower:
            if not withholds:
                return
            self.proven = list(self.lower)
        self.proven += self.lower[len(self.proven) :]
        if withholds:
            least = graph.objective.floor(graph.problem, graph.states[number])
        else:
            value_of = partial(self._value, lower=self.proven)
            _, least = graph.best_of(self._options[number], value_of, 0)
        if graph.objective.is_below(self.proven[number], least, 0):
            self.proven[number] = least

"""Rollout for any problem: try each action, finish with the fast rule, and keep the cheapest."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from typing import Any

from ...networks.problem import Problem
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..effort.work import work_of
from ..ties import TOLERANCE
from .costing import Layout, cheaper, costed
from .graph import Option, StateGraph, StoppedError

REMOTE = 1e-12
"""The chance below which a state is left to the rule."""


def rollout(problem: Problem, meter: Meter, rule: Solution, lay_out: Layout) -> Iterator[Solution]:
    """Improves the likeliest states first. Those that the budget misses follow the rule."""
    yield rule
    if problem.verdict(problem.start) is None:
        graph = StateGraph(problem, meter)
        if choices := improvements(graph, rule.policy):
            improved = costed(problem, Solution(graph.policy(choices, rule.policy)), lay_out)
            yield cheaper(costed(problem, rule, lay_out), improved)


def improvements(graph: StateGraph, rule: Policy) -> dict[int, int]:
    """A test for each state that the graph's meter allows."""
    finish, choices, frontier = BasePolicyValues(graph, rule), dict[int, int](), [(-1.0, 0)]
    with suppress(StoppedError):
        while frontier and frontier[0][0] < -REMOTE:
            weight, number = heappop(frontier)
            if number not in choices:
                options = [finish.option(number), *graph.options(number)]
                choices[number], _, ways = graph.best_of(options, finish.cost_with, TOLERANCE)[0]
                for chance, after in ways:
                    heappush(frontier, (weight * chance, after))
    return choices


class BasePolicyValues:
    """The cost of finishing with the rule. A rule that may go on for ever is cut off deep down."""

    def __init__(self, graph: StateGraph, rule: Policy) -> None:
        self._graph, self._rule = graph, rule
        self._options: dict[int, Option] = {}
        self._costs: dict[int, Any] = {}
        self._deepest = 50 + 3 * len(graph.problem.names)

    def option(self, number: int) -> Option:
        if number not in self._options:
            self._graph.spend(work_of(self._rule, 20) / 1e6)
            test = self._rule(self._graph.states[number])
            self._options[number] = self._graph.option(number, test)
        return self._options[number]

    def cost_with(self, first: Option) -> Any:
        costs, objective = self._costs, self._graph.objective
        path = [(-1, first)]
        while path:
            number, option = path[-1]
            new = next((after for _, after in option.ways if after not in costs), None)
            if new is not None and len(path) < self._deepest:
                path.append((new, self.option(new)))
            else:
                ahead = ((chance, costs.get(to, objective.nothing)) for chance, to in option.ways)
                costs[number] = objective.combined(option.own, ahead)
                path.pop()
        return costs[-1]

"""Rollout for any problem: one step of policy iteration on a quick rule, the *base policy*.

In a state, each useful action is valued as if the base policy took over after it, and the best is
chosen. The base policy's own action is among them, so by the policy improvement theorem the result
is no worse than the base policy. The values come from following every outcome in the state graph
(`graph.py`), and not from simulation. An *option* there is one action in one state, with its price
and its successors, and states go by their numbers.

This is the strategy `rollout` for a problem with none of its own, and `optimal.py` falls back on
it.
"""

from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from typing import Any

from ...networks.problem import Problem
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, work_of
from ..ties import TOLERANCE
from .costing import Layout, cheaper, costed
from .graph import ROOT, Option, StateGraph, StoppedError
from .tuning import DEFAULT_TUNING, GenericTuning


def rollout(
    problem: Problem,
    meter: Meter,
    rule: Solution,
    lay_out: Layout,
    tuning: GenericTuning = DEFAULT_TUNING,
) -> Iterator[Solution]:
    """A solver that yields `rule`, and then its rollout if that is shown to be cheaper.

    States that the budget does not reach still follow the rule.
    """
    yield rule
    if problem.verdict(problem.start) is not None:
        return
    graph = StateGraph(problem, meter, tuning=tuning)
    choices = improvements(graph, rule.policy)
    if choices:
        improved = costed(problem, Solution(graph.policy(choices, rule.policy)), lay_out)
        yield cheaper(costed(problem, rule, lay_out), improved)


def improvements(graph: StateGraph, rule: Policy) -> dict[int, int]:
    """The test that rollout on `rule` chooses, by state number, for as long as the meter lasts.

    It goes through the states that its own choices lead to, the likeliest first.
    """
    base = BasePolicyValues(graph, rule)
    choices: dict[int, int] = {}
    frontier = [(-1.0, ROOT)]  # chances are negated, so that the heap gives the likeliest
    with suppress(StoppedError):
        while frontier:
            negated_reach, number = heappop(frontier)
            if -negated_reach <= graph.tuning.least_rollout_chance:
                break
            if number in choices:
                continue
            # The rule's own action comes first, so that it wins ties.
            options = [base.option(number), *graph.options(number)]
            best, _ = graph.best_of(options, base.cost_with, TOLERANCE)
            choices[number] = best.test
            for chance, successor in best.successors:
                heappush(frontier, (negated_reach * chance, successor))
    return choices


_NO_STATE = -1
"""In place of a state's number, for the option that `cost_with` is asked about."""


class BasePolicyValues:
    """Policy evaluation: the value of following `rule` from a state to the end, kept once known.

    A rule may loop, so it is followed only to a fixed horizon. What lies beyond counts as nothing.
    The values may then be too low, which is why callers price the improved policy before they trust
    it.
    """

    def __init__(self, graph: StateGraph, rule: Policy) -> None:
        tuning = graph.tuning
        self._graph = graph
        self._rule = rule
        self._options: dict[int, Option] = {}
        self._values: dict[int, Any] = {}
        self._horizon = tuning.least_horizon + tuning.horizon_per_action * len(graph.problem.names)
        self._choice_effort = work_of(rule, tuning.base_choice_work) / MICROSECONDS_PER_EFFORT

    def option(self, number: int) -> Option:
        """The option that the rule takes in the state `number`."""
        if number not in self._options:
            graph = self._graph
            graph.spend(self._choice_effort)
            test = self._rule(graph.states[number])
            self._options[number] = graph.option(number, test)
        return self._options[number]

    def cost_with(self, first: Option) -> Any:
        """The value of taking `first` and following the rule from then on: its Q-factor.

        A depth-first walk values each state once all of its successors have values.
        """
        values = self._values
        objective = self._graph.objective
        path = [(_NO_STATE, first)]
        while path:
            number, option = path[-1]
            unvalued = next((after for _, after in option.successors if after not in values), None)
            if unvalued is not None and len(path) < self._horizon:
                path.append((unvalued, self.option(unvalued)))
                continue
            following = [
                (chance, values.get(after, objective.nothing))
                for chance, after in option.successors
            ]
            values[number] = objective.combined(option.own, following)
            path.pop()
        return values[_NO_STATE]

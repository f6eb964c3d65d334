"""The cheapest plan for any problem, by Hansen and Zilberstein's LAO*, which allows loops.

The *value* of a state is the least cost from there on. An *option* (`graph.py`) is one action in
one state, with its price and its successors, and to *expand* a state is to work out its options.

Each state has a lower bound on its value, at first the problem's `floor`. A *pass* is a depth-first
walk from the start along the options that are best by these bounds. It expands the new states that
it comes to, and on the way back gives each state a *Bellman backup*: its bound rises to that of its
best option, reckoned from the bounds of the successors. Lower bounds on the successors give a lower
bound on each option, so the result is still a lower bound. Once a pass finds nothing to expand or
to raise, the options that it followed cost just their bounds. No other option can cost less than
its own bound, which is no lower, so they are optimal.

Where a test can be repeated there may be no end of ever less likely states. So a pass expands only
those that it reaches with a chance above a threshold, which falls whenever a pass changes nothing.

This is `auto` and `optimal` for a problem with no search of its own. The searches for the worst
case and the deadline run `Bounds` with other objectives.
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
from .graph import ROOT, Option, StateGraph, StoppedError
from .rollout import improvements
from .tuning import DEFAULT_TUNING, GenericTuning

TIE_TOLERANCE = 1e-14
"""Actions whose bounds differ by less than this share are tied, so rounding does not choose."""

CONVERGENCE_TOLERANCE = 1e-13
"""A bound that rises by less than this share counts as unchanged. Round a loop, bounds only tend to
their limit."""


def optimal(
    problem: Problem,
    meter: Meter,
    rule: Solution,
    lay_out: Layout,
    use_floors: bool = True,
    tuning: GenericTuning = DEFAULT_TUNING,
) -> Iterator[Solution]:
    """A solver that ends with an optimal plan, or with a bound and a plan no worse than `rule`.

    LAO* has a first attempt. If that is not enough, a rollout on `rule` makes a plan to fall back
    on, and LAO* goes on with the rest of the budget. Without `use_floors`, all bounds start at 0.

    A plan is claimed to be optimal only if its exact cost, found through `lay_out`, meets the
    bound. So the proof does not depend on the states that the search left out as too unlikely.
    """
    yield rule
    if problem.verdict(problem.start) is not None:
        return
    graph = StateGraph(problem, meter.share(tuning.first_attempt_share), tuning=tuning)
    bounds = Bounds(graph, use_floors)
    best = rule
    fallback_choices: dict[int, int] = {}
    if not bounds.close():
        graph.meter = meter.share(tuning.rollout_share)
        rollout_choices = improvements(graph, rule.policy)
        graph.meter = meter
        if not bounds.close():
            yield replace(rule, lower_bound=bounds.proven[ROOT])
            best = costed(problem, rule, lay_out)
            solved_choices = {number: bounds.best[number].test for number in bounds.solved}
            fallback_choices = rollout_choices | solved_choices

    # Two candidates: the rollout with the solved states put right, and the best options by the
    # bounds. Each maps a state's number to an action, and leaves all other states to `rule`.
    greedy_choices = {number: option.test for number, option in bounds.best.items()}
    for choices in fallback_choices, greedy_choices:
        if choices:
            candidate = Solution(graph.policy(choices, rule.policy))
            best = cheaper(best, costed(problem, candidate, lay_out))
    lower_bound = bounds.proven[ROOT]
    is_proven = best.cost is not None and best.cost <= lower_bound * (1 + TOLERANCE)
    yield replace(best, lower_bound=lower_bound, proven_optimal=is_proven)


class Bounds:
    """One run of LAO*: a lower bound on each state's value, and its best option, by state number.

    A problem may *withhold* an action that could be the best, by leaving it out of `useful_tests`.
    What the search finds then holds only for plans that do without it, so two bounds are kept.
    """

    def __init__(self, graph: StateGraph, use_floors: bool = True) -> None:
        self.graph = graph
        self._use_floors = use_floors
        self.lower = [self._floor(graph.states[ROOT])]
        """The bounds for plans that take only useful actions. These guide the search."""
        self.proven = self.lower
        """The bounds for all plans. It is the same list until some state withholds an action."""
        self.best: dict[int, Option] = {}
        """The option with the least bound, for each state that has been expanded."""
        self.solved: set[int] = set()
        """The states whose best option leads only to endings and solved states, and is optimal."""
        self._options: dict[int, list[Option]] = {}
        self._threshold = graph.tuning.first_threshold
        """A pass expands a state only if it reaches it with more than this chance."""

    def close(self) -> bool:
        """Make passes until the bounds converge, and return True. False if the meter stops it.

        They have converged once the start is solved, or the threshold is down to a chance that the
        objective ignores. After a stop it can be called again, to go on where it was.
        """
        graph = self.graph
        with suppress(StoppedError):
            while ROOT not in self.solved and self._threshold > graph.objective.remote:
                if not self._pass():
                    self._threshold /= graph.tuning.threshold_divisor
            return True
        return False

    def _pass(self) -> bool:
        """Walk the best options once, and back up each state after its successors.

        Returns whether any bound or best option changed.
        """
        tuning = self.graph.tuning
        seen = {ROOT}
        changed = False
        backups = options_valued = 0
        # For each state on the way: the chance of that way, and the successors not yet tried.
        path = [(ROOT, 1.0, self._best_successors(ROOT))]
        while path:
            number, reach, untried = path[-1]
            for chance, successor in untried:
                if successor in seen or successor in self.solved:
                    continue
                is_expanded = successor in self.best
                if is_expanded or reach * chance > self._threshold:
                    seen.add(successor)
                    path.append((successor, reach * chance, self._best_successors(successor)))
                    break
            else:
                path.pop()
                changed |= self._back_up(number)
                backups += 1
                options_valued += len(self._options[number])
        operations = backups * tuning.operations_per_backup
        operations += options_valued * tuning.operations_per_option
        self.graph.spend(operations * tuning.operation_effort)
        return changed

    def _best_successors(self, number: int) -> Iterator[tuple[float, int]]:
        """The chance and number of each successor of the state's best option, if it has one yet."""
        return iter(self.best[number].successors if number in self.best else ())

    def _back_up(self, number: int) -> bool:
        """Give a state its Bellman backup, and expand it first if it is new.

        Returns whether its bound or its best option changed.
        """
        graph = self.graph
        lower = self.lower
        is_below = graph.objective.is_below
        if number not in self._options:
            self._options[number] = graph.options(number)
        new_states = graph.states[len(lower) :]  # those that have no bound yet
        lower.extend(map(self._floor, new_states))
        self._back_up_proven(number)

        best, least = graph.best_of(self._options[number], self._option_bound, TIE_TOLERANCE)
        is_new_choice = best is not self.best.get(number)
        changed = is_new_choice or is_below(lower[number], least, CONVERGENCE_TOLERANCE)
        self.best[number] = best
        if not is_below(least, lower[number], 0):  # a floor may be higher than the backup
            lower[number] = least
        if all(successor in self.solved for _, successor in best.successors):
            self.solved.add(number)
        return changed

    def _back_up_proven(self, number: int) -> None:
        """The same backup for `proven`, which must hold for plans that take withheld actions too.

        The options of a state that withholds an action may lack the best one, so only its floor is
        known to hold. Until the first such state is backed up, the two bounds are equal.
        """
        graph = self.graph
        state = graph.states[number]
        withholds = graph.problem.withholds_actions(state)
        if self.proven is self.lower:
            if not withholds:
                return
            self.proven = list(self.lower)
        floors_of_new_states = self.lower[len(self.proven) :]
        self.proven.extend(floors_of_new_states)
        if withholds:
            least = graph.objective.floor(graph.problem, state)
        else:
            proven_bound = partial(self._option_bound, state_bounds=self.proven)
            _, least = graph.best_of(self._options[number], proven_bound, 0)
        if graph.objective.is_below(self.proven[number], least, 0):
            self.proven[number] = least

    def _floor(self, state: Any) -> Any:
        """The bound with which a state starts."""
        objective = self.graph.objective
        return objective.floor(self.graph.problem, state) if self._use_floors else objective.nothing

    def _option_bound(self, option: Option, state_bounds: list[Any] | None = None) -> Any:
        """A bound on the value of taking `option`, from `state_bounds` or else from `lower`."""
        bounds = state_bounds or self.lower
        following = [(chance, bounds[successor]) for chance, successor in option.successors]
        return self.graph.objective.combined(option.own, following)

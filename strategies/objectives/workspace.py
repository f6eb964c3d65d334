"""The shared data of the searches for the deadline and the worst case, and small adapters.

`search.py` makes one `Workspace`, for `deadline.py` or `worst_case.py`. Three kinds of state are in
play, each wrapping the last:

    a state of the problem  →  its number in the table  →  (number, clock)

The *table* memoises the problem (`tabled.py`). A *clock* is the time or money used (`clocked.py`).

Both searches run LAO*, an exact heuristic search whose progress is kept in `Bounds`, and rollout,
which is one step of policy iteration on a rule. Those work on a `StateGraph`, which has numbers of
its own for the states that it meets, called *nodes* here. An *option* is an action at a node.
"""

from typing import Any

from ...networks.problem import Problem
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, choice_work
from ..generic.graph import StateGraph
from ..generic.optimal import Bounds
from ..kinds import kind_of
from .best_so_far import BestSoFar
from .clocked import Clocked, Timed
from .layout import PartialPolicy, laid_out
from .rules import without_deadline
from .tabled import Tabled, table_number
from .tuning import ObjectiveTuning


class Workspace:
    """A problem with its table, its fast rule, the budget, and the best plan so far.

    `timed` is the table with a clock that counts time against the deadline.
    """

    def __init__(
        self, problem: Problem, best: BestSoFar, meter: Meter, tuning: ObjectiveTuning
    ) -> None:
        self.problem = problem
        self.best = best
        self.meter = meter
        self.tuning = tuning
        searched = problem.for_worst_case() if best.objective == "worst" else problem
        self.table = Tabled(searched, meter)
        self.timed = Timed(self.table)
        self.fast_rule = kind_of(problem).fast_rule(without_deadline(problem)).policy
        """A rule for the mean cost, on the states of the problem."""
        self.tabled_rule = self.table.rule(self.fast_rule)
        """The same rule, on their numbers."""

    def begin_phase(self, graph: StateGraph, share: float) -> None:
        """Let work on `graph`, and on the table under it, spend this share of what is left."""
        graph.meter = self.table.meter = self.meter.share(share)

    def can_roll_out(self) -> bool:
        """Whether the budget allows rollout more than its first step.

        That step follows the rule to the end after each action, through about as many states as the
        best plan has.
        """
        choices = len(self.problem.names) * len(self.best.plan.flow.diagram)
        work = self.tuning.rollout_work_factor * choices * choice_work(self.problem, self.fast_rule)
        return work / MICROSECONDS_PER_EFFORT < self.meter.left

    def laid_out(
        self, clocked: Clocked, choose: PartialPolicy, otherwise: Policy, known_steps: int = 0
    ) -> Solution:
        """The flowchart that follows `choose` until that gives None, and then `otherwise`.

        `layout.laid_out` does the work. The limit on its steps is what the fast rule can afford to
        choose, plus `known_steps`, whose choices are already worked out and so cost little.
        """
        affordable = self.tuning.layout_work / choice_work(self.problem, self.fast_rule)
        most_steps = known_steps + min(affordable, self.tuning.most_rule_steps)
        meter = self.best.overtime()
        return laid_out(self.table, clocked, choose, otherwise, self.fast_rule, most_steps, meter)


def best_choices(bounds: Bounds) -> dict[Any, int]:
    """The action that LAO* now holds best in each state. They are optimal once it has finished."""
    states = bounds.graph.states
    return {states[node]: option.test for node, option in bounds.best.items()}


def solved_choices(bounds: Bounds, rolled_out: dict[int, int]) -> dict[Any, int]:
    """An action by state: LAO*'s where it has proven one optimal, and else that of rollout.

    `rolled_out` has rollout's action for each node that it reached.
    """
    states = bounds.graph.states
    choices = rolled_out | {node: bounds.best[node].test for node in bounds.solved}
    return {states[node]: test for node, test in choices.items()}


def ignoring_clock(rule: Policy) -> Policy:
    """`rule`, which takes the table's numbers, as a policy for states that may have a clock."""
    return lambda state: rule(table_number(state))


def or_else(choose: PartialPolicy, rule: Policy) -> Policy:
    """`choose`, and where that gives None, `rule`, which takes the table's numbers."""

    def policy(state: Any) -> int:
        test = choose(state)
        return rule(table_number(state)) if test is None else test

    return policy

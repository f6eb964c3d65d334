"""From choices that depend on a clock to a flowchart, which needs none.

The choices are unfolded over the clocked states. One state of the problem may then have several
steps, so a crew's place in the chart tells it all that it needs of the clock.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ..core.diagram import merged
from ..core.flow import Flow, flow_of
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..kinds import kind_of
from .clocked import Clocked, ClockedState
from .tabled import Tabled, table_number

PartialPolicy: TypeAlias = Callable[[ClockedState], int | None]
"""It gives None where it leaves the choice to a rule that does not look at the clock."""


def laid_out(
    table: Tabled,
    clocked: Clocked,
    choose: PartialPolicy,
    otherwise: Policy,
    fast_rule: Policy,
    most_steps: float,
    meter: Meter,
) -> Solution:
    """The plan that follows `choose` until that first gives None, and `otherwise` from there on.

    `clocked` wraps `table`, and `otherwise` takes the states inside its clock. The plan has its
    diagram if that fits in `most_steps`. Its policy has no clock, so it only comes near the
    diagram. It follows `fast_rule`, a policy of the problem itself, in states that were not met.
    """
    problem = table.whole
    choose = cache(choose)

    def clocked_policy(state: ClockedState) -> int:
        test = choose(state)
        return otherwise(state[0]) if test is None else test

    flow = flow_of(_ClockedWhileNeeded(clocked, choose), clocked_policy, most_steps, meter)
    numbers = [table_number(state) for state in flow.states]
    policy = _commonest_choices(table, flow, numbers, fast_rule)
    if not flow.is_whole:
        return Solution(policy)
    # Where outcomes repeat, each step must still stand for one state of the problem.
    diagram = merged(flow.diagram, numbers if problem.repeats_outcomes else None)
    diagram = replace(diagram, names=problem.names)
    return Solution(policy, diagram=kind_of(problem).completed(problem, diagram))


class _ClockedWhileNeeded(Clocked):
    """`clocked`, whose clock is dropped where `choose` gives None. More states then share steps."""

    def __init__(self, clocked: Clocked, choose: PartialPolicy) -> None:
        super().__init__(clocked.whole, clocked.usage, clocked.limit, penalty=0)
        self.start = clocked.start
        self._choose = choose

    def after(self, state: ClockedState, test: int, outcome: int) -> ClockedState | None:
        after = super().after(state, test, outcome)
        if after is None:
            return None
        needs_clock = self.verdict(after) is None and self._choose(after) is not None
        return after if needs_clock else (after[0], None)


def _commonest_choices(table: Tabled, flow: Flow, numbers: list[int], fast_rule: Policy) -> Policy:
    """The policy that takes, in each state, the action of that state's busiest node in `flow`.

    `numbers` has the table's number for the state at each node.
    """
    problem = table.whole
    tests = flow.diagram.tests.tolist()
    busiest_last = np.argsort(flow.visits, kind="stable").tolist()
    choices = {table.states[numbers[node]]: tests[node] for node in busiest_last}

    def policy(state: Any) -> int:
        test = choices.get(problem.canonical_state(state))
        return fast_rule(state) if test is None else test

    return policy

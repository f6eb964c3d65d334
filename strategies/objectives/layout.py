"""Unfolding a policy that depends on a clock into a flowchart, which needs none.

The searches for the deadline and the worst case call this through `workspace.py`. Their *clock* is
the time or money used so far. A *clocked* state is (inner state, clock), where the clock is None
once it no longer matters (`clocked.py`). Inside all clocks is the *table*, a memoised view of the
problem whose states are numbers (`tabled.py`).

The policy is followed through every outcome, which gives a *flow*: a node for each clocked state
that it reaches, with the expected visits to each. One state of the problem may thus have several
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
"""A policy that may give None, to leave the choice to a rule that ignores the clock."""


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
    diagram if that fits in `most_steps` and `meter` does not stop first.

    A `Solution` must also have a policy on the problem's own states. That cannot see the clock, so
    it only approximates the diagram. It follows `fast_rule`, a policy of the problem itself, in the
    states that the diagram does not reach.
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
    # Steps with the same future are merged. But where a repeated test shows the same again, other
    # code reads one state from each step (`Diagram.states`), so only steps of one state may merge.
    diagram = merged(flow.diagram, numbers if problem.repeats_outcomes else None)
    diagram = replace(diagram, names=problem.names)
    return Solution(policy, diagram=kind_of(problem).completed(problem, diagram))


class _ClockedWhileNeeded(Clocked):
    """`clocked`, with the clock set to None from the first state in which `choose` gives None.

    No later choice reads the clock, so states that differ only in it can share a step. The penalty
    is left out, since only the shape of the flow and its visits are used.
    """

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
    # A later entry for a state overwrites an earlier one, so the busiest node's action stays.
    choices = {table.states[numbers[node]]: tests[node] for node in busiest_last}

    def policy(state: Any) -> int:
        test = choices.get(problem.canonical_state(state))
        return fast_rule(state) if test is None else test

    return policy

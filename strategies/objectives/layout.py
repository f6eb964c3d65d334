"""From choices that depend on a clock to a flowchart, which needs none."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ..core.diagram import merged
from ..core.flow import flow_of
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..kinds import kind_of
from .clocked import Clocked, Reading, Tabled, bare

Choice: TypeAlias = Callable[[Reading], int | None]
"""None where it leaves the choice to a rule that does not look at the clock."""


class _Heeded(Clocked):
    """The clock stops where no choice depends on it, so that more states share their steps."""

    def __init__(self, clocked: Clocked, choice: Choice) -> None:
        vars(self).update(vars(clocked))
        self.choice, self.fine = cache(choice), 0

    def after(self, state: Reading, test: int, outcome: int) -> Reading | None:
        after = super().after(state, test, outcome)
        if after is None or (self.verdict(after) is None and self.choice(after) is not None):
            return after
        return after[0], None


def laid_out(
    table: Tabled,
    clocked: Clocked,
    choice: Choice,
    rule: Policy,
    usual: Policy,
    most_steps: float,
    meter: Meter,
) -> Solution:
    """The plan that follows `choice`, or else `rule`, which takes the states inside the clock.

    It has its diagram if that fits. Its policy does in each state what is done most often there,
    and follows `usual`, a policy of the problem itself, in states that were not met.
    """
    heeded, problem = _Heeded(clocked, choice), table.whole

    def choose(state: Reading) -> int:
        return rule(state[0]) if (test := heeded.choice(state)) is None else test

    flow = flow_of(heeded, choose, most_steps, meter)
    numbers, rising = [*map(bare, flow.states)], np.argsort(flow.visits, kind="stable").tolist()
    choices = {table.states[numbers[node]]: flow.diagram.tests.item(node) for node in rising}

    def policy(state: Any) -> int:
        return (
            usual(state) if (test := choices.get(problem.canonical_state(state))) is None else test
        )

    if not flow.is_whole:
        return Solution(policy)
    diagram = merged(flow.diagram, numbers if problem.repeats_outcomes else None)
    return Solution(
        policy, diagram=kind_of(problem).completed(problem, replace(diagram, names=problem.names))
    )

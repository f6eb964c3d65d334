"""Strategies and policies: a strategy turns a problem into a policy, which picks the next test.

A policy is deterministic and stationary, as an optimal one for a Markov decision process can be.
Every rule and search returns a policy or a `Solution`, and `scoring.py` turns that into a `Plan`. A
*walk* is a function that follows one plan through a batch of worlds, and returns the actions taken
in each.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

from ...networks.arrays import Floats, Worlds
from ...networks.paths import Walk
from ...networks.problem import Problem
from ..effort.budget import Meter, Stop
from .diagram import Diagram
from .evaluate import affordable_flow

Policy: TypeAlias = Callable[[Any], int]
"""From a state with no verdict to a useful test. The answer depends on the state alone.

It must answer in every state that its own choices can reach from the problem's start. To start
elsewhere, apply the strategy to `problem.remainder(state)`.
"""

Strategy: TypeAlias = Callable[[Problem], Policy]

Criterion: TypeAlias = Literal["mean", "worst", "deadline"]
"""What is minimised: the mean cost, the worst case, or the chance of missing the deadline."""

Gauge: TypeAlias = Callable[[Worlds], Floats]
"""An unbiased estimator: it gives a number for each world, whose expectation is the expected price
of a plan's steps."""


@dataclass(frozen=True)
class Solution:
    """A policy, with whatever else its strategy knows. All of that is optional."""

    policy: Policy
    lower_bound: float | None = None
    """A lower bound on the expected cost of every plan, not only this one. It leaves out the
    call-out."""
    proven_optimal: bool = False
    stopped_by: Stop | None = None
    """What ended the search early, if anything did."""
    diagram: Diagram | None = None
    """The plan as a flowchart. Where unlikely states share steps, it may differ from the policy."""
    cost: float | None = None
    """The exact expected cost of its steps, without a penalty, if the strategy knows it."""
    walk: Walk | None = None
    """A fast way to follow the policy where no diagram fits."""
    lay_out: Callable[[Any, Policy, float, Meter | None], Diagram | None] | None = None
    """Makes the diagram, in place of the usual way for the kind of problem. It takes the problem,
    the policy, about the most steps allowed and a meter, and gives None if no diagram fits."""
    gauge: Gauge | None = None
    """Estimates the cost with less variance than adding up the prices along `walk` does."""
    objective: Criterion = "mean"
    """The criterion by which `proven_optimal` holds. `lower_bound` is always on the mean."""
    objective_bound: float = 0
    """A lower bound on every plan's worst case, or on its chance of missing the deadline, where
    that is the `objective`."""
    opening: str = ""
    """The search's choices in the likeliest states, as text (see `general/book.py`). A saved plan
    with no diagram keeps this, so that the search need not be run again."""

    def __call__(self, state: Any) -> int:
        return self.policy(state)

    def walker(self, problem: Problem) -> Walk:
        """The fastest way at hand to follow it through many incidents."""
        if self.diagram is not None:
            return partial(problem.sampler.walk, self.diagram.tests, self.diagram.children)
        return self.walk or partial(problem.sampler.follow, self.policy)


@runtime_checkable
class Ready(Protocol):
    """A plan that is already made, or written by people. It goes wherever a strategy does."""

    @property
    def name(self) -> str: ...

    def solve(self, problem: Problem) -> Solution:
        """Its steps as a solution of `problem`, with actions matched by name."""
        ...


AnyStrategy: TypeAlias = str | Strategy | Ready
"""What a user may pass as a strategy. A string is a name in the registry, or a file's function."""


def as_solution(policy: Policy) -> Solution:
    """`policy` itself if it is a `Solution`, and else one that claims nothing about it."""
    return policy if isinstance(policy, Solution) else Solution(policy)


def solution_of(diagram: Diagram, problem: Problem) -> Solution:
    """The solution that follows a finished flowchart, and makes no claim about its cost."""
    return Solution(policy_of(diagram, problem), diagram=diagram)


def policy_of(diagram: Diagram, problem: Problem) -> Policy:
    """The policy that `diagram` follows. Its table is made when it is first asked for a choice."""
    choices: dict[Any, int] = {}

    def choose(state: Any) -> int:
        if not choices:
            choices.update(_choices_by_state(diagram, problem))
        return choices[state]

    return choose


def _choices_by_state(diagram: Diagram, problem: Problem) -> dict[Any, int]:
    """The action that `diagram` takes in each state that it reaches.

    If a step may serve several states, they are read from the diagram's flow (`flow.py`), which has
    a node for each step in each state. A very large flow has only the likeliest states.
    """
    has_one_state_per_step = diagram.is_unfolded and problem.repeats_outcomes
    if has_one_state_per_step:
        return dict(zip(diagram.states(problem), diagram.tests.tolist(), strict=True))
    flow = affordable_flow(diagram, problem)
    return dict(zip(flow.states, flow.diagram.tests.tolist(), strict=True))

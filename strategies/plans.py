"""A strategy applied to a problem: the procedure, its cost, and how far from optimal it can be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from ..display import Displayed, presenter
from ..networks.arrays import Worlds
from ..networks.frames import data_frame
from ..networks.paths import Paths
from ..networks.problem import Problem
from .core.diagram import Diagram
from .core.evaluate import affordable_flow
from .core.flow import Flow, flow_of
from .core.policy import Criterion, Solution, policy_of
from .effort.budget import BY_THE_CLOCK, Stop, timer
from .effort.work import choice_work
from .posing import posed
from .procedures.procedure import Procedure
from .service import Service
from .steps import Step, steps_of
from .ties import TOLERANCE

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_PRINTED = 60

OPENING_STEPS, OPENING_WORK = 200, 1e6
"""The most that is worked out of a plan that is too large for a diagram."""

HURRY = 0.2
"""Seconds for each further figure of a plan whose search ended at a time limit or at Ctrl-C."""


@dataclass(frozen=True, eq=False)
class Plan(Displayed):
    """A procedure with its cost. Iterating over it gives its steps."""

    problem: Problem
    strategy: str
    policy: Solution
    diagram: Diagram | None
    """None if it would be too large. The cost is then sampled."""
    expected_cost: float
    ci95: tuple[float, float] | None
    lower_bound: float
    """No plan for this problem is expected to cost less."""
    proven_optimal: bool
    """By its `objective`."""
    seconds: float
    """Spent on finding the plan: not on reading or compiling."""
    unlimited: "Plan | None" = None
    """The plan that this one is a shorter form of."""
    expected_penalty: float = 0
    """The part of the expected cost that is for missing the deadline."""
    rule: str | None = None
    """The rule that it follows, where a search found nothing cheaper and no diagram fits."""
    alternatives: tuple[Diagram, ...] = ()
    """The written procedures that it was held against. A short card must match those that fit."""
    sample_size: int | None = None
    """The incidents on which the cost of its steps was estimated. None if that cost is exact."""

    @property
    def exact(self) -> bool:
        return self.ci95 is None

    @property
    def objective(self) -> Criterion:
        return self.policy.objective

    @cached_property
    def service(self) -> Service:
        """The figures below, with their intervals where they are sampled."""
        seconds = HURRY if self.stopped_by in BY_THE_CLOCK else inf
        solution = replace(self.policy, diagram=self.diagram)
        return Service(self.problem, solution, lambda: self.flow, lambda: timer(seconds))

    @property
    def worst_cost(self) -> float:
        """Of the dearest incident. Infinite if a loop may go on for ever."""
        return self.service.worst_cost

    @property
    def within_deadline(self) -> float | None:
        """The chance that the work is done by the deadline, if there is one."""
        return (found := self.service.within_deadline) and found.value

    @property
    def mean_time(self) -> float | None:
        """From the alarm to the end of the work. None if nothing is timed."""
        return (found := self.service.mean_time) and found.value

    @property
    def wrong_verdict(self) -> float | None:
        """The chance of one. None unless there is a `wrong_verdict_cost`."""
        return (found := self.service.wrong_verdict) and found.value

    @property
    def stopped_by(self) -> Stop | None:
        return self.policy.stopped_by

    @property
    def gap(self) -> float:
        """The largest share of the expected cost that a better plan could save."""
        return max(0.0, 1 - self.lower_bound / self.expected_cost) if self.expected_cost else 0.0

    @property
    def first_test(self) -> str | None:
        """None if the verdict needs no test."""
        if self.diagram is None:
            return self.problem.names[self.policy(self.problem.start)]
        return self.problem.names[self.diagram.tests[0]] if len(self.diagram) else None

    @cached_property
    def flow(self) -> Flow:
        """Each step in each state, or the likeliest of them."""
        meter = timer(HURRY if self.stopped_by in BY_THE_CLOCK else inf)
        if self.diagram is not None:
            return affordable_flow(self.diagram, self.problem, meter)
        affordable = OPENING_WORK / choice_work(self.problem, self.policy.policy)
        return flow_of(self.problem, self.policy, min(OPENING_STEPS, max(affordable, 3)), meter)

    def steps(self, most: int | None = None, deepest: float = inf) -> list[Step]:
        """Its steps in order, or the `most` likeliest that lie within about `deepest` others."""
        return steps_of(self.problem, self.diagram, self.flow, most, deepest)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps())

    def to_frame(self) -> "DataFrame":
        """A pandas data frame with a row for each outcome of each step."""
        columns: list[str] = ["step", "action", "cost", "reach", "outcome", "chance", "next"]
        rows = (
            (*step[:4], outcome, chance, to if isinstance(to, int | None) else str(to))
            for step in self
            for outcome, chance, to in step.branches
        )
        return data_frame(dict(zip(columns, row, strict=True)) for row in rows)

    def bounded_by(self, other: "Plan") -> "Plan":
        """With what the search for another plan of the same job has proven.

        Where the two are priced at different alarms, no bound may pass the other plan's.
        """
        bound = other.lower_bound
        if other.problem is self.problem:
            bound = max(bound, self.lower_bound)
        elif self.expected_cost < bound:
            return self
        if self.exact and self.expected_cost <= bound * (1 + TOLERANCE):
            return self.changed(lower_bound=self.expected_cost, proven_optimal=True)
        return self.changed(lower_bound=bound)

    def above_bound(self) -> "Plan":
        """A small sample may fall below the lower bound, where the true cost cannot be.

        Its interval is then moved up to the bound, and the estimate is the middle of that.
        """
        if self.ci95 is None or self.ci95[0] >= self.lower_bound:
            return self
        cost, high, bound = self.expected_cost, self.ci95[1], self.lower_bound
        if cost < bound:
            high = bound + (high - cost)
            cost = (bound + high) / 2
        return self.changed(expected_cost=cost, ci95=(bound, high))

    def stopped(self, cause: Stop | None) -> "Plan":
        """The same plan, with this as what ended its search."""
        return self.changed(policy=replace(self.policy, stopped_by=cause))

    def changed(self, **fields: Any) -> "Plan":
        """With other claims about the same steps, whose flow need not be worked out again."""
        other = replace(self, **fields)
        known = vars(self).keys() & {"flow", "service"}
        vars(other).update({name: vars(self)[name] for name in known})
        return other

    def uninterrupted(self) -> "Plan":
        """Pass on a Ctrl-C that the search caught, where the plan is one step of a larger job."""
        if self.stopped_by == "interrupt":
            raise KeyboardInterrupt
        return self

    def walk(self, worlds: Worlds) -> Paths:
        """The actions taken in each world, by the fastest way at hand."""
        return replace(self.policy, diagram=self.diagram).walker(self.problem)(worlds)

    @property
    def name(self) -> str:
        return self.strategy

    def posed(self, down: bool = False) -> Problem:
        return posed(self.problem, down)

    def carries_over_to(self, problem: Problem) -> bool:
        """With no diagram it has no steps to match, so its strategy must be applied anew."""
        return problem is self.problem or self.diagram is not None

    def solve(self, problem: Problem) -> Solution:
        """The same steps for `problem`, matched by name. So a plan serves as a strategy."""
        if problem is self.problem:
            steps = self.expected_cost - self.expected_penalty - problem.agreement.call_out
            return replace(
                self.policy,
                lower_bound=self.lower_bound - problem.agreement.call_out,
                proven_optimal=self.proven_optimal,
                diagram=self.diagram,
                cost=steps if self.exact else None,
            )
        assert self.diagram is not None
        return Procedure.of(self.name, self.diagram, self.problem).solve(problem)

    def __getstate__(self) -> bytes:
        import cloudpickle

        fields = {key: value for key, value in vars(self).items() if key not in ("flow", "service")}
        if self.diagram is not None:  # which spares it the tables of a search
            policy = policy_of(self.diagram, self.problem)
            fields["policy"] = replace(self.policy, policy=policy, walk=None, gauge=None)
        return cloudpickle.dumps(fields)

    def __setstate__(self, pickled: bytes) -> None:
        import pickle

        vars(self).update(pickle.loads(pickled))

    def __str__(self) -> str:
        return presenter().plan_text(self)

    def __repr__(self) -> str:
        claim = "proven optimal" if self.proven_optimal else "exact" if self.exact else "sampled"
        claim += f" ({self.objective})" * (self.proven_optimal and self.objective != "mean")
        return f"<Plan {self.strategy}: expected cost {self.expected_cost:.6g}, {claim}>"

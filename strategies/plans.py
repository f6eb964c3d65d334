"""A strategy applied to a problem: the procedure, its cost, and how far from optimal it can be.

`scoring.py` makes a `Plan`, and users, reports and the simulator read it. Its further figures are
worked out when they are first asked for, mostly from its *flow* (`core/flow.py`): the Markov chain
with a node for each step in each state. The *call-out* is what every incident costs before its
first step. A plan's cost and bound include it, and those of a `Solution` do not.
"""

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
from .service import Service, ServiceFigure
from .steps import Step, steps_of
from .ties import TOLERANCE

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_PRINTED = 60
"""The most steps that are shown when a plan is printed."""

# A plan that is too large for a diagram has only its opening worked out: its likeliest first steps.
OPENING_WORK = 1e6
"""The counted microseconds that this may take."""
FEWEST_OPENING_STEPS = 3
MOST_OPENING_STEPS = 200

HURRY = 0.2
"""Seconds for each further figure of a plan whose search ended at a time limit or at Ctrl-C."""

_CACHED = "flow", "service"
"""The properties of a plan that are worked out once, and depend only on its steps."""


@dataclass(frozen=True, eq=False)
class Plan(Displayed):
    """A procedure with its cost. Iterating over it gives its steps."""

    problem: Problem
    strategy: str
    policy: Solution
    """The policy, with whatever else its strategy knew."""
    diagram: Diagram | None
    """None if it would be too large. The cost is then sampled."""
    expected_cost: float
    """The mean cost of an incident: the call-out, the steps and any penalty."""
    ci95: tuple[float, float] | None
    """A 95% interval for that cost. None if it is exact."""
    lower_bound: float
    """No plan for this problem is expected to cost less."""
    proven_optimal: bool
    """Whether no plan is better, by this one's `objective`."""
    seconds: float
    """The time spent on finding the plan, and not on reading or compiling."""
    unlimited: "Plan | None" = None
    """The plan that this one is a shorter form of, if its steps were limited."""
    expected_penalty: float = 0.0
    """The part of the expected cost that is for missing the deadline."""
    rule: str | None = None
    """The name of the rule that it follows, where a search found nothing cheaper and no diagram
    fits."""
    alternatives: tuple[Diagram, ...] = ()
    """The written procedures that the search was compared with. A shorter form of this plan must be
    no worse than those of them that are short enough."""
    sample_size: int | None = None
    """The number of incidents on which the cost of its steps was estimated. None if that is
    exact."""

    def __post_init__(self) -> None:
        # Solvers compare numpy's floats, which gives numpy's booleans. `json` refuses those.
        object.__setattr__(self, "proven_optimal", bool(self.proven_optimal))

    @property
    def exact(self) -> bool:
        return self.ci95 is None

    @property
    def objective(self) -> Criterion:
        return self.policy.objective

    @cached_property
    def service(self) -> Service:
        """The worst case, times and wrong verdicts, with intervals where they are sampled."""
        seconds = self._seconds_per_figure
        return Service(self.problem, self.followed, lambda: self.flow, lambda: timer(seconds))

    @property
    def followed(self) -> Solution:
        """Its policy together with its diagram, which is the quicker to follow if there is one."""
        return replace(self.policy, diagram=self.diagram)

    @property
    def _seconds_per_figure(self) -> float:
        return HURRY if self.stopped_by in BY_THE_CLOCK else inf

    @property
    def worst_cost(self) -> float:
        """The cost of the dearest incident. Infinite if a loop may go on for ever."""
        return self.service.worst_cost

    @property
    def within_deadline(self) -> float | None:
        """The chance that the work is done by the deadline, if there is one."""
        return _value_of(self.service.within_deadline)

    @property
    def mean_time(self) -> float | None:
        """The mean time from the alarm to the end of the work. None if nothing is timed."""
        return _value_of(self.service.mean_time)

    @property
    def wrong_verdict(self) -> float | None:
        """The chance of a wrong verdict. None unless there is a `wrong_verdict_cost`."""
        return _value_of(self.service.wrong_verdict)

    @property
    def stopped_by(self) -> Stop | None:
        """What ended its search early, or None if nothing did."""
        return self.policy.stopped_by

    @property
    def gap(self) -> float:
        """The largest share of the expected cost that a better plan could save."""
        return max(0.0, 1 - self.lower_bound / self.expected_cost) if self.expected_cost else 0.0

    @property
    def first_test(self) -> str | None:
        """The name of the first action. None if the verdict needs no test."""
        if self.diagram is None:
            return self.problem.names[self.policy(self.problem.start)]
        return self.problem.names[self.diagram.tests[0]] if len(self.diagram) else None

    @cached_property
    def flow(self) -> Flow:
        """The Markov chain of its steps in each state. If large, only its likeliest part."""
        meter = timer(self._seconds_per_figure)
        if self.diagram is not None:
            return affordable_flow(self.diagram, self.problem, meter)
        affordable = OPENING_WORK / choice_work(self.problem, self.policy.policy)
        most_steps = min(MOST_OPENING_STEPS, max(affordable, FEWEST_OPENING_STEPS))
        return flow_of(self.problem, self.policy, most_steps, meter)

    def keep_flow(self, flow: Flow) -> None:
        """Take `flow` as this plan's own, where the caller has worked it out already."""
        vars(self)["flow"] = flow

    def steps(self, most: int | None = None, deepest: float = inf) -> list[Step]:
        """Its steps in order, or the `most` likeliest that lie within about `deepest` others."""
        return steps_of(self.problem, self.diagram, self.flow, most, deepest)

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps())

    def to_frame(self) -> "DataFrame":
        """A pandas data frame with a row for each outcome of each step."""
        columns: list[str] = ["step", "action", "cost", "reach", "outcome", "chance", "next"]
        rows = []
        for step in self:
            for outcome, chance, target in step.branches:
                next_step = target if isinstance(target, int | None) else str(target)
                cells = step.number, step.test, step.cost, step.reach, outcome, chance, next_step
                rows.append(dict(zip(columns, cells, strict=True)))
        return data_frame(rows)

    def bounded_by(self, other: "Plan") -> "Plan":
        """This plan, with the lower bound that the search for `other` has proven of the same job.

        If they have the same problem, both bounds hold and the higher is taken. But in the restore
        job a plan decides which hidden faults get mended, and so changes the odds at the next
        alarm. Each plan may then be priced at its own odds, as a problem of its own. The bound of
        `other` is still taken, for comparison, unless this plan costs less than it.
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
        """This plan, with its interval put above the lower bound, as the true cost cannot be below.

        The interval is cut off at the bound. If even the estimate is below it, the upper half of
        the interval is moved up to start at the bound, and its middle becomes the estimate.
        """
        if self.ci95 is None or self.ci95[0] >= self.lower_bound:
            return self
        cost = self.expected_cost
        bound = self.lower_bound
        _, high = self.ci95
        if cost < bound:
            high = bound + (high - cost)
            cost = (bound + high) / 2
        return self.changed(expected_cost=cost, ci95=(bound, high))

    def stopped(self, cause: Stop | None) -> "Plan":
        """The same plan, with this as what ended its search."""
        return self.changed(policy=replace(self.policy, stopped_by=cause))

    def changed(self, **fields: Any) -> "Plan":
        """A copy with other claims about the same steps. It keeps the flow, if that is known."""
        other = replace(self, **fields)
        known = vars(self)
        vars(other).update({name: known[name] for name in _CACHED if name in known})
        return other

    def uninterrupted(self) -> "Plan":
        """This plan, or `KeyboardInterrupt` if its search was ended by Ctrl-C.

        A search catches Ctrl-C in order to return its best plan. A larger job must still stop.
        """
        if self.stopped_by == "interrupt":
            raise KeyboardInterrupt
        return self

    def walk(self, worlds: Worlds) -> Paths:
        """The actions taken in each world, by the fastest way at hand."""
        return self.followed.walker(self.problem)(worlds)

    @property
    def name(self) -> str:
        return self.strategy

    def posed(self, down: bool = False) -> Problem:
        """Its problem, as a scenario would pose it. With `down`, the system is known to be down."""
        return posed(self.problem, down)

    def carries_over_to(self, problem: Problem) -> bool:
        """Whether `solve` can serve `problem`. With no diagram there are no steps to match."""
        return problem is self.problem or self.diagram is not None

    def solve(self, problem: Problem) -> Solution:
        """The same steps for `problem`, matched by name. So a plan serves as a strategy."""
        if problem is self.problem:
            call_out = problem.agreement.call_out
            cost_of_steps = self.expected_cost - self.expected_penalty - call_out
            return replace(
                self.policy,
                lower_bound=self.lower_bound - call_out,
                proven_optimal=self.proven_optimal,
                diagram=self.diagram,
                cost=cost_of_steps if self.exact else None,
            )
        assert self.diagram is not None
        return Procedure.of(self.name, self.diagram, self.problem).solve(problem)

    def __getstate__(self) -> bytes:
        """Pickle by cloudpickle, since a policy may be a closure, which `pickle` refuses."""
        import cloudpickle

        fields = {key: value for key, value in vars(self).items() if key not in _CACHED}
        if self.diagram is not None:
            # A search's own policy would drag all of the search's tables into the pickle.
            policy = policy_of(self.diagram, self.problem)
            fields["policy"] = replace(self.policy, policy=policy, walk=None, gauge=None)
        return cloudpickle.dumps(fields)

    def __setstate__(self, pickled: bytes) -> None:
        import pickle

        vars(self).update(pickle.loads(pickled))

    def __str__(self) -> str:
        return presenter().plan_text(self)

    def __repr__(self) -> str:
        if not self.proven_optimal:
            claim = "exact" if self.exact else "sampled"
        elif self.objective == "mean":
            claim = "proven optimal"
        else:
            claim = f"proven optimal ({self.objective})"
        return f"<Plan {self.strategy}: expected cost {self.expected_cost:.6g}, {claim}>"


def _value_of(figure: ServiceFigure | None) -> float | None:
    return None if figure is None else figure.value

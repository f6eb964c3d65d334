"""The table of strategies for each of the three jobs with field work.

`strategies/kinds.py` looks a job's `Kind` up here. Its attributes are those of `generic/kind.py`:

| Attribute        | Holds                                                                    |
|------------------|--------------------------------------------------------------------------|
| `own`            | its strategies by name, which take the place of generic ones so named    |
| `fast_rule_name` | the rule from which the generic searches start                           |
| `usual`          | what `compare` runs, each with the most actions at which it stays quick  |
| `first_rivals`   | the rules to cost before a search whose own first plan is slow to cost   |
"""

from collections.abc import Iterator, Mapping
from math import inf
from typing import ClassVar

from ..charts.trial_kernels import Trials
from ..core.diagram import Diagram
from ..core.entries import Entry, Rule, Search
from ..core.flow import Flow
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..generic.kind import Kind
from ..jobs.job import Job
from ..jobs.kinds import FIELD_CHECK, FIELD_ISOLATION, MATRIX_RESTORE
from .borrowing import borrowed, half_split
from .first_plan import first_plan
from .merit import field_merit
from .optimal import optimal
from .short import short_charts
from .tails import SwapTail, flowchart
from .trials import field_trials

_SEARCHES: Mapping[str, Entry] = {"auto": Search(optimal, 6), "optimal": Search(optimal, 60)}
"""One search under two names. Each number is the effort that it may spend by default."""


class FieldKind(Kind):
    """What the three kinds share. `plain` is the kind of the same problem without field work."""

    own: ClassVar[Mapping[str, Entry]] = {**_SEARCHES, "field-merit": Rule(field_merit)}
    fast_rule_name = "field-merit"

    def __init__(self, plain: Kind) -> None:
        self._plain = plain

    def _generic_strategies(self) -> dict[str, Entry]:
        """The generic strategies, and each rule of the plain problem adapted to the job."""
        entries = self._plain.strategies.items()
        rules = {name: borrowed(entry) for name, entry in entries if isinstance(entry, Rule)}
        return super()._generic_strategies() | rules

    def first_plan(self, problem: Job) -> Solution:
        return first_plan(problem) or super().first_plan(problem)

    def lay_out(
        self, problem: Job, policy: Policy, most_steps: float, meter: Meter | None = None
    ) -> Diagram | None:
        return flowchart(problem, policy, most_steps, meter)

    def short_charts(
        self, problem: Job, policy: Policy, most_steps: int, meter: Meter
    ) -> Iterator[Diagram]:
        """Charts of about `most_steps`, which leave unlikely states to a rule with few steps."""
        rule = self.strategies[self.short_rules()[0]].solution(problem)
        yield from short_charts(problem, policy, rule, most_steps, meter)

    def trials(self, problem: Job, flow: Flow) -> Trials | None:
        return field_trials(problem, flow)


class CheckKind(FieldKind):
    name = FIELD_CHECK
    usual: ClassVar[Mapping[str, float]] = {
        "auto": inf,
        "field-merit": inf,
        "berlekamp": 2000,
        "merit": 60,
        "cheapest": inf,
    }
    first_rivals = "depth-first", "cheapest"


class IsolationKind(FieldKind):
    name = FIELD_ISOLATION
    usual: ClassVar[Mapping[str, float]] = dict.fromkeys(
        ("auto", "field-merit", "splitting", "cheapest"), inf
    )
    first_rivals = "splitting", "cheapest"


class UnitKind(FieldKind):
    name = MATRIX_RESTORE
    own: ClassVar[Mapping[str, Entry]] = {
        **_SEARCHES,
        "suspect": Rule(field_merit),
        "half-split": Rule(half_split),
    }
    fast_rule_name = "suspect"
    usual: ClassVar[Mapping[str, float]] = dict.fromkeys(
        ("auto", "suspect", "half-split", "cheapest"), inf
    )
    first_rivals = "cheapest", "half-split"

    def completed(self, problem: Job, chart: Diagram) -> Diagram:
        """`chart`, in which an outcome that no single fault explains leads to a round of swaps."""
        return SwapTail(problem).completed(chart)


FIELD_KINDS = {kind.name: kind for kind in (CheckKind, IsolationKind, UnitKind)}

"""The strategies for the jobs with field work. Each also borrows the rules of its plain problem."""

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


class FieldKind(Kind):
    own: ClassVar[Mapping[str, Entry]] = {**_SEARCHES, "field-merit": Rule(field_merit)}
    fast_rule_name = "field-merit"

    def __init__(self, plain: Kind) -> None:
        self._plain = plain

    def _generic_strategies(self) -> dict[str, Entry]:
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
        return SwapTail(problem).completed(chart)


FIELD_KINDS = {kind.name: kind for kind in (CheckKind, IsolationKind, UnitKind)}

"""The registry of strategies for the two jobs on an open circuit. A new one needs a line here.

The *restore* job tests and mends until the circuit closes. The *down* job only tests, until it can
name switches that open the circuit. `strategies/kinds.py` finds the `Kind` of a problem, and
`generic/kind.py` documents the members that are replaced here.

The number in a `Search` is the effort that it may spend if the user sets no limit.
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
from ..jobs.kinds import DOWN, RESTORE
from ..jobs.outage.blame import DownJob
from ..jobs.outage.restoring import RestoreJob
from . import down
from .baselines import cheapest, half_split, listed
from .fallback import first_plan, flowchart
from .search.optimal import optimal
from .short import short_charts
from .suspect import suspect
from .trials import down_trials, restore_trials


class RestoreKind(Kind):
    name = RESTORE
    own: ClassVar[Mapping[str, Entry]] = {
        "auto": Search(optimal, 3),
        "optimal": Search(optimal, 60),
        "suspect": Rule(suspect),
        # The same rule, on the rates that the simulator has learnt so far, or on the true ones.
        "learning": Rule(suspect),
        "informed": Rule(suspect),
        "half-split": Rule(half_split),
        "cheapest": Rule(cheapest),
        "listed": Rule(listed),
    }
    fast_rule_name = "suspect"
    # What `compare` runs by default, each with the most actions at which it stays quick.
    usual: ClassVar[Mapping[str, float]] = {
        "auto": inf,
        "suspect": inf,
        "half-split": inf,
        "cheapest": 240,
    }
    # These rules are costed before the search, since its own first plan is slow to cost.
    first_rivals = "half-split", "listed", "cheapest"

    def first_plan(self, problem: RestoreJob) -> Solution:
        return first_plan(problem)

    def lay_out(
        self, problem: RestoreJob, policy: Policy, most_steps: float, meter: Meter | None = None
    ) -> Diagram:
        return flowchart(problem, policy, most_steps, meter)

    def short_charts(
        self, problem: RestoreJob, policy: Policy, most_steps: int, meter: Meter
    ) -> Iterator[Diagram]:
        return short_charts(problem, policy, most_steps, meter)

    def trials(self, problem: RestoreJob, flow: Flow) -> Trials | None:
        return restore_trials(problem)


class DownKind(Kind):
    name = DOWN
    own: ClassVar[Mapping[str, Entry]] = {"auto": Search(down.auto, 3), "merit": Rule(down.merit)}
    fast_rule_name = "merit"

    def lay_out(
        self, problem: DownJob, policy: Policy, most_steps: float, meter: Meter | None = None
    ) -> Diagram | None:
        return down.lay_out(problem, policy, most_steps, meter)

    def trials(self, problem: DownJob, flow: Flow) -> Trials | None:
        return down_trials(problem, flow)

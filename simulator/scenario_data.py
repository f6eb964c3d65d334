"""The figures of a scenario, and what follows from them alone.

A user meets this as `Scenario`, its subclass, which can also pose and price the restore job. The
code of the jobs takes a `ScenarioData`, so that imports run one way.

- The *job* is "check", to reach a verdict on a network or a D-matrix, or "restore", to mend it.
- A *unit* is a replaceable item of a D-matrix. The field `units` holds units of cost and time.
- A switch is *clocked* if it has an mtbf, and so fails and is repaired in time.
- A part is *misjudged* if it has *true* figures, which the simulation uses, beside the stated ones,
  which strategies believe (`parts.py`).
- A *common cause* is a shock that opens several switches at once (`settings.py`).
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from ..display import Displayed
from ..networks.action import Action
from ..networks.arrays import Floats, Ints
from ..networks.errors import InputError, located, some_of
from ..networks.matrix import DMatrix
from ..networks.network import Figures, network_of
from ..networks.problem import Problem
from ..networks.units import Units
from ..strategies.jobs.access import Access
from ..strategies.plans import Plan
from .column_use import ColumnUse
from .parts import Part
from .settings import Settings


@dataclass(frozen=True, eq=False)
class ScenarioData(Displayed):
    """A problem together with all that is known of its parts and their upkeep."""

    title: str
    problem: Problem
    """The network or D-matrix, with its own tests at their plain costs. `posed` adds the job."""
    parts: tuple[Part, ...] = ()
    """For a network, what the user said of each of `problem.names`."""
    settings: Settings = field(default_factory=Settings)
    notes: tuple[str, ...] = ()
    """What was assumed or left aside in reading it. Every output passes these on."""
    sources: tuple[Path, ...] = ()
    """The files that it was read from."""
    saved_plan: Plan | None = None
    """The plan itself, if the input was a saved plan."""
    other_actions: tuple[Action, ...] = ()
    """Section tests and repairs. For a D-matrix: its tests, and the replacements of its units."""
    access: Access = field(default_factory=Access)
    """The set-ups, sites and routes of its field work."""
    units: Units = field(default_factory=Units)
    procedure: Path | None = None
    """Today's practice, against which savings are measured."""
    columns: tuple[ColumnUse, ...] = ()
    """How the columns of each of its tables were taken."""

    def __post_init__(self) -> None:
        """Refuse to price time or to set a deadline, if some work would wrongly take no time."""
        priced = [key for key in ("downtime_cost", "deadline") if getattr(self.settings, key)]
        if not priced:
            return
        untimed = self.untimed or self._untimed_work()
        if untimed:
            raise InputError(
                f"{priced[0]} needs the time of all work, and there is no duration for "
                f'{some_of(untimed)}; add it, as duration = "5 min" ([defaults] gives one to '
                'every switch), or if the costs are times say so, as cost_unit = "min"'
            )

    def __repr__(self) -> str:
        return f"<Scenario {self.title!r}: {self.problem!r}>"

    @property
    def origin(self) -> Path | str:
        """What an error names as its place: the scenario's file, or else its title."""
        return self.sources[0] if self.sources else self.title

    def check_problem(self) -> Problem:
        """The problem of the check job: `problem`, with any field work, deadline and travel."""
        problem = self.in_the_field() if self.has_field_work else self.problem
        settings = self.settings
        if not (settings.deadline or settings.travel):
            return problem
        return problem.with_agreement(
            deadline=settings.deadline or problem.agreement.deadline,
            call_out_time=settings.travel or problem.agreement.call_out_time,
        )

    @property
    def has_field_work(self) -> bool:
        """Whether its tests are more than the plain problem can describe.

        In a plain problem each of `problem.names` has one test, which never errs and needs no
        set-up or journey, and no verdict may be guessed at a price.
        """
        tests = [action for action in self.actions if action.verb == "test"]
        is_one_each = tuple(test.name for test in tests) == self.problem.names
        is_plain = is_one_each and not any(test.errs or test.needs or test.site for test in tests)
        return bool(self.actions) and not (is_plain and self.settings.wrong_verdict_cost is None)

    @property
    def plain_notes(self) -> tuple[str, ...]:
        """A warning to print beside figures of `problem` alone, if they leave out field work."""
        note = "These figures leave out section tests, set-ups, sites and errors; plan counts them."
        return (note,) if self.settings.job == "check" and self.has_field_work else ()

    def unused_notes(self) -> list[str]:
        """Notes on what was stated, but belongs to the other job."""
        job = self.settings.job
        notes: list[str] = []
        if keys := self.settings.unused_keys():
            notes.append(f"The {job} job does not use {some_of(keys)}.")
        mending = self._stated_of_mending()
        if mending and job == "check":
            notes.append(f'Nothing is mended here; set job = "restore" to use {some_of(mending)}.')
        return notes

    def _stated_of_mending(self) -> list[str]:
        """The names of the stated figures that matter only where parts are mended."""
        stated: list[str] = []
        # A part's mttr, site and set-ups are not listed here, as they matter without mending too:
        # the mttr sets its odds, and its test needs the site and the set-ups.
        for key in "part_cost", "swap", "on_failure":
            default = getattr(Part(), key)
            if any(getattr(part, key) != default for part in self.parts):
                stated.append(key)
        if any(action.verb == "repair" for action in self.other_actions):
            stated.append("repairs")
        units = [action for action in self.other_actions if action.verb == "replace"]
        if any(unit.cost or unit.duration or unit.needs or unit.site for unit in units):
            stated.append("the figures of units")
        return stated

    def in_the_field(self) -> Problem:
        """The check job or isolation with its field work, or the restore job on a D-matrix."""
        from ..strategies.jobs.posing import unit_job, verdict_job  # which plain jobs need not load

        if self.settings.job == "restore":
            assert isinstance(self.problem, DMatrix)
            return unit_job(self.problem, self.actions, self.priced_access)
        with located(self.origin):
            price = self.settings.wrong_verdict_cost
            return verdict_job(self.problem, self.actions, self.access, price)

    def jobs_a_year(self, posed: Problem) -> float | None:
        """The checks or incidents in a year, in all circuits together. None if that is unknown.

        `posed` is the problem of the scenario's job. In the restore job it holds the rate of
        alarms.
        """
        settings = self.settings
        check_rate = 1 / settings.check_every if settings.check_every else None
        rate = check_rate if settings.job == "check" else posed.agreement.alarm_rate
        return None if rate is None else rate * settings.circuits * settings.year

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        """All that a crew can do: each part's test if it has one, each replacement, the others."""
        # A D-matrix has no `parts`, so all of its actions are among `other_actions`.
        parts = list(zip(self.problem.names, self.parts, strict=bool(self.parts)))
        tests = (part.test(name) for name, part in parts if part.testable)
        replacements = (part.replacement(name) for name, part in parts)
        actions = *tests, *replacements, *self.other_actions
        costs_are_times = self.units.time_of(0) is not None
        return tuple(map(self._timed, actions)) if costs_are_times else actions

    def _timed(self, action: Action) -> Action:
        """Where costs are times, a test or repair with no duration takes as long as it costs."""
        if action.duration is not None or action.verb == "replace":
            return action
        return msgspec.structs.replace(action, duration=self.units.time_of(action.cost))

    @cached_property
    def untimed(self) -> list[str]:
        """The tests that have no duration, and so take no time."""
        return [each.name for each in self.actions if each.verb == "test" and each.duration is None]

    def _untimed_work(self) -> list[str]:
        """The repairs, set-ups and routes that cost something, and have no duration."""
        repairs = [(each.name, each) for each in self.actions if each.verb == "repair"]
        setups = [(f"the set-up {name}", each) for name, each in self.access.setups.items()]
        routes = [("the route {} to {}".format(*each.between), each) for each in self.access.routes]
        work = [*repairs, *setups, *routes]
        return [name for name, each in work if each.cost and each.duration is None]

    def described(self) -> Self:
        """A copy whose `problem` knows its actions and units. Call this after changing either."""
        return replace(self, problem=self.problem.described(self.actions, self.units))

    @cached_property
    def priced_access(self) -> Access:
        """`access`, with the time of journeys and set-ups charged as downtime, as in an outage."""
        return msgspec.structs.replace(self.access, time_price=self.settings.downtime_cost)

    @cached_property
    def durations(self) -> Floats:
        """How long the action for each of `problem.names` takes, or 0 where that is not known."""
        stated = {action.label: action.duration for action in self.actions}
        actions = self.problem.actions
        durations = [stated.get(action.label, self._timed(action).duration) for action in actions]
        return np.array([duration or 0 for duration in durations], float)

    @cached_property
    def clocked(self) -> Ints:
        """The indices of the switches that have an mtbf, in ascending order."""
        return np.flatnonzero([part.mtbf is not None for part in self.parts])

    @cached_property
    def has_crews(self) -> bool:
        """Whether the user said when checks come, who makes them or how long they take.

        If not, the check job has no queue for crews to simulate.
        """
        keys = "horizon", "check_every", "arrivals", "crews", "circuits", "travel"
        other_tests = [action for action in self.other_actions if action.verb == "test"]
        is_timed = any(each.duration is not None for each in (*self.parts, *other_tests))
        return bool(self.settings.stated(keys)) or is_timed or self.settings.keeps_hours

    @cached_property
    def longest_repair(self) -> float:
        """The greatest mttr of any part or common cause."""
        causes = self.settings.common_causes
        return max((each.mttr or 0 for each in (*self.parts, *causes)), default=0)

    @cached_property
    def is_misjudged(self) -> bool:
        """Whether some part's true figures may differ from those that strategies believe."""
        return any(part.is_misjudged for part in self.parts)

    @property
    def has_rates_to_learn(self) -> bool:
        """Whether some part is misjudged, and all are clocked, so that time shows their rates."""
        return self.is_misjudged and len(self.clocked) == len(self.parts)

    @cached_property
    def truth(self) -> Problem:
        """The problem under its true figures."""
        network = network_of(self.problem)
        if network is None or not self.is_misjudged:
            return self.problem
        p, q = np.array([part.in_truth().chances() for part in self.parts]).T
        return network.with_figures(Figures(p, q, network.costs))

    @cached_property
    def struck(self) -> list[list[int]]:
        """For each common cause, the indices of the switches that it opens."""
        causes = self.settings.common_causes
        if causes and network_of(self.problem) is None:
            raise InputError("common_causes apply to networks only; leave them out")
        with located("common_causes"):
            return [[self.problem.test_named(name) for name in cause.switches] for cause in causes]

"""The results of a comparison, which `summary.py` and `comparing.py` make and reports print.

A `Comparison` holds a `StrategyResult` for each strategy. Strategies are ranked by their *score*:
the mean cost of a check or an incident, or of a year where the rate of incidents is known. All
strategies meet the same failures, so the difference of two scores is measured in *pairs*, history
by history, and is more precise than either score. A figure *from theory* is calculated exactly from
the odds. A figure that the scenario leaves undefined is None.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..display import Displayed, presenter
from ..networks.arrays import Floats
from ..networks.errors import InputError, suggestion
from ..networks.frames import data_frame
from ..networks.units import Units
from ..strategies.plans import Plan
from .settings import Settings
from .spread import Spread

if TYPE_CHECKING:
    from pandas import DataFrame

_ROUNDING = 1e-13
"""The relative error that rounding may leave in a figure from theory."""


class Measure(NamedTuple):
    """An estimate, with the ends of its 95% confidence interval.

    The interval comes from the spread of the replications, so it is None if there was only one.
    """

    value: float
    ci95: tuple[float, float] | None

    @classmethod
    def exactly(cls, value: float, scale: float) -> "Measure":
        """A figure from theory. Its interval allows for rounding in sums as large as `scale`."""
        margin = _ROUNDING * abs(scale) if value else 0.0
        return cls(value, (value - margin, value + margin))

    @property
    def differs_from_zero(self) -> bool:
        """Whether there is an interval, and 0 lies outside it."""
        return self.ci95 is not None and not self.ci95[0] <= 0 <= self.ci95[1]


class Curve(NamedTuple):
    """A figure as a history goes on, with its 95% band. It is NaN where there is no value yet.

    At the point `at[i]` of a history, the estimate is `mean[i]`, between `low[i]` and `high[i]`.
    """

    at: Floats
    mean: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Upkeep:
    """The figures that only the restore job has.

    Yearly figures are for all circuits together. They are None if no rate of alarms is known.
    """

    yearly_cost: Measure | None
    """The cost of incidents, inspections, other mending, and outages that end by themselves."""
    yearly_inspection_cost: Measure | None
    yearly_mending_cost: Measure | None
    """The cost of mending faults that raise their own alarm, or that a crew stays on to mend."""
    yearly_incidents: Measure | None
    outage_minutes: Measure | None
    """The minutes in a year for which one circuit is open."""
    hidden_faults: Measure | None
    """The mean number of open switches in a circuit."""
    breakdown: dict[str, float]
    """The mean cost of an incident, split by purpose: tests, parts, downtime and so on."""
    outage_shares: dict[str, float]
    """The share of outages for which each part is to blame, the largest first.

    An outage is shared among the parts whose repair would end it (`restore/culprits.py`). If parts
    have no failure rates, this is the share of incidents that each replacement or repair ended."""
    restoration_time: Measure | None
    """The mean time from the alarm until the circuit closes."""
    within_deadline: Measure | None
    """The share of incidents that met the deadline, if there is one."""
    restoration_p95: Measure | None
    """The 95th percentile of that time."""
    restoration_worst: Measure | None
    """The longest in one replication, on average. The longest of all is in `restoration_times`."""
    restoration_times: Spread
    """The distribution of that time over all incidents."""
    regret: Curve | None
    """The cost so far less that of `informed`, the strategy that is told the true failure rates. It
    is None unless that strategy took part."""


@dataclass(frozen=True, eq=False, repr=False)
class StrategyResult:
    """How one strategy did in a comparison."""

    name: str
    planner: Callable[[], Plan] | None
    """Gives `plan` when that is first asked for, as pricing a plan can be slow."""
    expected_cost: float | None
    """The mean cost of a check or incident from theory, where that is known."""
    checks: int
    """The number of checks or incidents, in all replications."""
    mean_cost: Measure | None
    """The measured cost of one check or incident. None if there was none."""
    costs: Spread
    """The distribution of the cost of single checks or incidents."""
    running: Curve
    """The mean cost of the checks or incidents so far, as a history goes on."""
    tests: Measure | None
    """The mean number of tests in one check or incident."""
    excess: Measure | None
    """Its `score` less the best strategy's, on paired histories. None for the best itself."""
    saving: Measure | None
    """The baseline's `score` less its own. None for the baseline, or if there is none."""
    availability: Measure | None
    """The share of the time for which a circuit is closed."""
    waiting: Measure | None
    """The mean time from a call until a crew is on site."""
    crew_load: Measure | None
    """The share of their time that crews are at work."""
    unfinished: int
    """The checks or incidents that ran on past the end of a history. They count in every figure."""
    upkeep: Upkeep | None
    """The figures that only the restore job has."""
    wrong_verdict: Measure | None = None
    """The chance of a wrong verdict under the true figures, where plans may guess the verdict."""
    is_yardstick: bool = False
    """Whether it plans on the true failure rates. No real crew could, so it may not win."""
    exact_score: float | None = None
    exact_excess: float | None = None
    """`score` and `excess` from theory. Where known, they decide the ranking."""

    @cached_property
    def plan(self) -> Plan | None:
        """The strategy's plan. None if that changes during a history, with the failure rates."""
        return self.planner() if self.planner else None

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds the plan in place of the function that makes it."""
        return {"plan": self.plan, **vars(self), "planner": None}

    @property
    def score(self) -> Measure | None:
        """What strategies are ranked by: the yearly cost if there is one, or else `mean_cost`."""
        if self.upkeep and self.upkeep.yearly_cost:
            return self.upkeep.yearly_cost
        return self.mean_cost

    @property
    def cost(self) -> Measure | None:
        """`score`, or the exact figure where that is known."""
        return self.score if self.exact_score is None else Measure(self.exact_score, None)

    @property
    def within_deadline(self) -> Measure | None:
        return self.upkeep.within_deadline if self.upkeep else None

    @property
    def is_yearly(self) -> bool:
        """Whether `score` is for a year. That takes the restore job, and a rate of alarms."""
        return bool(self.upkeep and self.upkeep.yearly_cost)

    @property
    def too_close_to_call(self) -> bool:
        """Whether neither theory nor the run can tell it from the best."""
        return cannot_tell(self.excess, self.exact_excess)

    @property
    def is_same(self) -> bool:
        """Whether it costs just what the best does: in theory, or else in every history."""
        return costs_the_same(self.excess, self.exact_excess)

    def __repr__(self) -> str:
        return f"<StrategyResult {self.name}: {self.score}>"


def cannot_tell(excess: Measure | None, exact: float | None) -> bool:
    """Whether a strategy may be as cheap as the best, by its exact excess or else its measured."""
    if excess is None:  # it is the best itself
        return False
    if exact is None:
        return not excess.differs_from_zero
    return exact == 0


def costs_the_same(excess: Measure | None, exact: float | None) -> bool:
    """Whether a strategy's excess over the best is 0: in theory, or else in every history."""
    if excess is None:  # it is the best itself
        return False
    if exact is None:
        return excess.ci95 == (0, 0)
    return exact == 0


@dataclass(frozen=True, eq=False)
class Comparison(Displayed):
    """The results of several strategies on the same histories. Iterating gives each of them."""

    strategies: tuple[StrategyResult, ...]
    """In the order asked for. `comparison["merit"]` finds one by name."""
    seed: int
    settings: Settings
    """As run, with the replications filled in, and the horizon if histories ran by the clock."""
    axis: str
    """What `Curve.at` counts: "time", "checks" or "incidents"."""
    notes: tuple[str, ...] = ()
    title: str = ""
    units: Units = field(default_factory=Units)
    baseline: str | None = None
    """The name of the strategy for today's practice, against which savings are reckoned."""
    has_procedure: bool = False
    """Whether that is today's written procedure, and not merely the order of the file."""
    untimed: tuple[str, ...] = ()
    """The tests with no duration, if any figure rests on how long tests take."""

    @property
    def unit(self) -> str:
        return "incident" if self.settings.job == "restore" else "check"

    @property
    def best(self) -> StrategyResult:
        """The winner, which is the only strategy with no `excess`."""
        return next(result for result in self.strategies if result.excess is None)

    @property
    def ranked(self) -> list[StrategyResult]:
        """The best first."""

        def rank(result: StrategyResult) -> float:
            if result.excess is None:
                return float("-inf")
            return result.excess.value if result.exact_excess is None else result.exact_excess

        return sorted(self.strategies, key=rank)

    def to_frame(self) -> "DataFrame":
        """A row for each strategy, with the figures of `compare --json`."""
        return data_frame(presenter().comparison_records(self), "name")

    def __iter__(self) -> Iterator[StrategyResult]:
        return iter(self.strategies)

    def __len__(self) -> int:
        return len(self.strategies)

    def __contains__(self, name: object) -> bool:
        return any(name in (result.name, result) for result in self.strategies)

    def __str__(self) -> str:
        return presenter().comparison_text(self)

    def __getitem__(self, name: str | int) -> StrategyResult:
        if not isinstance(name, str):
            return self.strategies[name]
        named = {result.name: result for result in self.strategies}
        if name not in named:
            raise InputError(f"{name!r} was not compared; {suggestion(name, named)}")
        return named[name]

    def __repr__(self) -> str:
        scores = (f"{each.name} {each.cost.value:.5g}" for each in self.ranked if each.cost)
        return f"<Comparison: {', '.join(scores)}>"

"""A parameter sweep: a comparison of strategies at each point of a grid of figures.

`scenarios/experiment.py` builds the scenario of each point, runs them by `run_points`, and gathers
the outcomes in a `Sweep`. A *key* names a figure that is varied, and a *point* is a tuple with a
value for each key. A *line* of the grid is the points that differ in one key only.

At each point, strategies are ranked by their *score*: the mean cost of a check, an incident or a
year. A strategy's *excess* is its score less the winner's. The run measures both, and theory may
give them exactly. `results.py` describes these figures.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from math import hypot
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import msgspec

from ..display import presenter
from ..networks.errors import some_of
from ..networks.frames import data_frame
from ..networks.units import Units
from .comparing import prepare, simulate
from .executors import Executor, Serial, executor_for
from .lineup import Roster, can_travel
from .results import Measure, StrategyResult, cannot_tell, costs_the_same
from .scenario import Scenario

if TYPE_CHECKING:
    from pandas import DataFrame

CONTROLS = "inspect_every", "crews", "working_days", "memory"
"""The settings of the restore job that a planner is free to choose."""

_PLAN_WORK = 2e5
"""Counted microseconds to plan one strategy at one point."""


class Standing(msgspec.Struct, frozen=True):
    """How one strategy did at one point. Each field is copied from its `StrategyResult`."""

    name: str
    score: Measure | None
    """The cost of a check, or of a year of the restore job."""
    mean_cost: Measure | None
    expected_cost: float | None
    excess: Measure | None
    """Over the winner, on paired histories. None for the winner."""
    availability: Measure | None
    checks: int
    exact_excess: float | None = None
    is_yardstick: bool = False
    exact_score: float | None = None
    within_deadline: Measure | None = None

    @property
    def cost(self) -> Measure | None:
        """What it is ranked by: `score`, or the exact figure where that is known."""
        return self.score if self.exact_score is None else Measure(self.exact_score, None)


class Outcome(msgspec.Struct, frozen=True):
    """The comparison at one point."""

    standings: tuple[Standing, ...]
    notes: tuple[str, ...]

    @property
    def winner(self) -> Standing:
        return next(standing for standing in self.standings if standing.excess is None)

    @property
    def contenders(self) -> list[str]:
        """The names of the winner, first, and of those that may be as cheap as it is."""
        close = (
            each.name for each in self.standings if cannot_tell(each.excess, each.exact_excess)
        )
        return [self.winner.name, *close]

    @property
    def same(self) -> list[str]:
        """The names of the other strategies that cost exactly what the winner does."""
        return [
            each.name for each in self.standings if costs_the_same(each.excess, each.exact_excess)
        ]

    @property
    def too_close_to_call(self) -> list[str]:
        """The names of the other contenders, which differ from the winner by too little to rank."""
        return [name for name in self.contenders[1:] if name not in self.same]


Point: TypeAlias = tuple[float, ...]


class Choice(NamedTuple):
    """The cheapest point along a setting that the planner controls, with all else held."""

    key: str
    point: Point
    close: list[Point]
    """The other points of that line whose cost the run cannot tell from the cheapest."""
    is_at_end: bool
    """Whether it is the least or the greatest value tried, so that a better may lie beyond."""


@dataclass(frozen=True, repr=False)
class Sweep:
    """The outcomes of a whole sweep. Iterating gives each point with its outcome."""

    keys: tuple[str, ...]
    """What was varied. The values of a key that ends in " ×" multiply the scenario's own figure."""
    points: dict[Point, Outcome]
    """By the values of `keys`, the last key changing fastest."""
    job: str
    seed: int
    notes: tuple[str, ...] = ()
    title: str = ""
    units: Units = field(default_factory=Units)
    key_units: tuple[str | None, ...] = ()
    """The unit of each key's values, or None where it has none."""

    @property
    def changes(self) -> list[tuple[Point, Point]]:
        """The pairs of neighbouring points between which the winner changes, beyond mere chance.

        Along each line, `holders` are the strategies that have been contenders at every point since
        the last change. While there is one, it may be the true winner at all of those points. So a
        change is reported only where none is left.
        """
        found: list[tuple[Point, Point]] = []
        for axis in range(len(self.keys)):
            for line in self._lines(axis):
                holders = set(self.points[line[0]].contenders)
                for before, point in pairwise(line):
                    contenders = set(self.points[point].contenders)
                    holders &= contenders
                    if not holders:
                        found.append((before, point))
                        holders = contenders
        return found

    @property
    def choices(self) -> list[Choice]:
        """The best value of each setting that the planner controls, on each line of the grid."""
        scores = {point: outcome.winner.cost for point, outcome in self if outcome.winner.cost}
        found: list[Choice] = []
        for axis, key in enumerate(self.keys):
            if self.job == "restore" and key.removesuffix(" ×") in CONTROLS:
                for line in self._lines(axis):
                    scored = [point for point in line if point in scores]
                    if len(scored) > 1:
                        found.append(_cheapest(key, scored, scores))
        return found

    def _lines(self, axis: int) -> list[list[Point]]:
        """The lines of the grid along which only the key `axis` changes, each ascending."""
        lines: dict[Point, list[Point]] = {}
        for point in sorted(self.points):
            lines.setdefault(point[:axis] + point[axis + 1 :], []).append(point)
        return list(lines.values())

    def to_frame(self) -> "DataFrame":
        """A row for each strategy at each point."""
        return data_frame(presenter().sweep_records(self))

    def __iter__(self) -> Iterator[tuple[Point, Outcome]]:
        return iter(self.points.items())

    def __len__(self) -> int:
        return len(self.points)

    def __str__(self) -> str:
        return presenter().sweep_text(self)

    def __repr__(self) -> str:
        winners = dict.fromkeys(outcome.winner.name for _, outcome in self)
        return f"<Sweep of {', '.join(self.keys)}: won by {some_of(winners)}>"


def _cheapest(key: str, line: list[Point], scores: dict[Point, Measure]) -> Choice:
    """The choice along one ascending `line`, where `scores` has the winner's cost at each point."""
    best = min(line, key=lambda point: scores[point].value)
    close = [point for point in line if point != best and _is_near(scores[best], scores[point])]
    return Choice(key, best, close, is_at_end=best in (line[0], line[-1]))


def _is_near(least: Measure, other: Measure) -> bool:
    """Whether the gap between two estimates is within its 95% margin of error.

    Each estimate's margin is its distance to the end of its interval that faces the other. Those of
    independent estimates add as squares. The points share a seed, so their errors tend to cancel
    instead, and this errs towards calling them close. With no interval, they count as close.
    """
    if least.ci95 is None or other.ci95 is None:
        return True
    margin = hypot(least.ci95[1] - least.value, other.value - other.ci95[0])
    return other.value - least.value <= margin


def run_points(
    scenarios: Sequence[Callable[[], Scenario]],
    roster: Roster,
    checks: int | None,
    seed: int,
    executor: Executor | None,
    finished: Callable[[int, Outcome], None],
) -> None:
    """Run the comparison at each point, all with one seed.

    `scenarios` has a function for each point that builds its scenario. `roster` is the strategies
    to compare, and `checks` is the number of checks or incidents, if that is fixed. `finished` is
    called with the index and the outcome of each point as it ends, in any order.
    """
    tasks = [partial(_point, scenario, roster, checks, seed) for scenario in scenarios]
    done = 0
    if executor is None and tasks:
        # The first point runs here. Its work shows whether processes would pay for the others.
        outcome, work = tasks[0]()
        finished(0, outcome)
        done = 1
        if can_travel((roster.strategies or {}).values()):
            executor = executor_for(work * (len(tasks) - 1))
    for number, (outcome, _) in (executor or Serial()).run(tasks[done:]):
        finished(done + number, outcome)


def _point(
    scenario: Callable[[], Scenario],
    roster: Roster,
    checks: int | None,
    seed: int,
) -> tuple[Outcome, float]:
    """The outcome at one point, and the counted work that it took."""
    experiment = prepare(scenario(), roster, checks, seed)
    comparison = simulate(experiment, Serial())
    standings = tuple(map(_standing, comparison))
    work = experiment.work * comparison.settings.replications + experiment.setup_work
    return Outcome(standings, comparison.notes), work + _PLAN_WORK * len(standings)


def _standing(result: StrategyResult) -> Standing:
    return Standing(*(getattr(result, key) for key in Standing.__struct_fields__))

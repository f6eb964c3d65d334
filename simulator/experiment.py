"""The method of independent replications: all that one needs, in a form that can be pickled.

A replication is seeded by its number alone, so it gives the same sums in any process. Work is
counted in rough microseconds and never timed, so that the size of a run repeats too.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from .events import Log
from .lineup import Entrant
from .results import StrategyResult, Upkeep
from .scenario_data import ScenarioData
from .statistics import Ratio
from .tally import Sums, Tally

OnProgress: TypeAlias = Callable[[float, str], None]
"""Told the fraction that is done, and of what."""

MOST_RUN_WORK = 2e11
"""Counted microseconds: some days. A run that needs more is refused as a slip of units."""


class Axis(NamedTuple):
    """What the curves of a comparison run along."""

    label: str
    end: float


@dataclass(frozen=True, eq=False)
class Experiment(ABC):
    """One job, sized and ready to run."""

    scenario: ScenarioData
    entrants: tuple[Entrant, ...]
    seed: int
    horizon: float
    """The length of one history."""
    replications: int
    jobs: int | None
    """If given, the histories share this many checks or incidents, however long they take."""
    work: float
    """Rough microseconds for one replication."""
    notes: tuple[str, ...]
    """What the user is told about how the run was sized."""

    def blocks(self, numbers: range) -> list[range]:
        """The replications that are run together. No executor and no line-up may change them."""
        return [range(number, number + 1) for number in numbers]

    @abstractmethod
    def run(self, block: range, log: Log | None = None) -> list[list[Tally]]:
        """Simulate one block. Returns a row for each replication, with each entrant's tally."""

    @abstractmethod
    def score(self, sums: Sums) -> Ratio | None:
        """What strategies are ranked by."""

    @abstractmethod
    def theory(self, entrant: Entrant) -> float | None:
        """The exact mean cost of a job, where it is known."""

    def exact_score(self, entrant: Entrant) -> float | None:
        """The long-run value of `score`, where it is known. It decides the winner."""
        return None

    def upkeep(self, entrant: Entrant, everyone: Mapping[str, Sums]) -> Upkeep | None:
        """The figures that only the restore job has. `everyone` has each entrant's sums."""
        return None

    def completed(self, result: StrategyResult, entrant: Entrant, sums: Sums) -> StrategyResult:
        """A result, with whatever this job knows better than the sums do."""
        return result

    @abstractmethod
    def is_swamped(self, sums: Sums) -> bool:
        """Whether work comes in faster than the crews can do it."""

    @property
    @abstractmethod
    def axis(self) -> Axis: ...

    @property
    @abstractmethod
    def longest_outage(self) -> float | None:
        """About the most that one unseen fault could add to the downtime. None with no clocks."""

    @property
    def setup_work(self) -> float:
        """Rough microseconds that each task spends in another process before it can start."""
        return 0

    def quota(self, replication: int) -> int | None:
        """A replication's part of `jobs`, which are shared out as evenly as they can be."""
        if self.jobs is None:
            return None
        return self.jobs // self.replications + (replication < self.jobs % self.replications)

    def rng(self, *stream: int) -> np.random.Generator:
        """Random numbers that depend on the seed and these numbers alone."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))

"""The method of independent replications: the base class of every kind of simulation.

An `Experiment` holds all that a run needs, and can be pickled. `comparing.py` hands its
replications to an executor, and `summary.py` turns what they return into results. The subclasses
are in `check/experiment.py`, `restore/experiment.py` and `restore/afresh.py`.

- A *job* is, in this file, one piece of work for a crew: one check, or one incident to restore.
- An *entrant* is a strategy that takes part in the comparison, with its plan (`lineup.py`).
- A *tally* holds one entrant's totals in one replication, such as its jobs and their cost. An
  entrant's *sums* are its tallies from all the replications (`tally.py`).
- A *block* is a range of replications that are simulated together, in one call of `run`.
- The *score* is the mean cost by which entrants are ranked: that of a job, or that of a year.

The random numbers of a block depend only on the seed and on the numbers of its replications. So it
gives the same tallies in any process, and all entrants meet the same failures.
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
"""A callback that is given the fraction of a stage that is done, and a few words on that stage."""

MOST_RUN_WORK = 2e11
"""The most work that a run may need, in microseconds: over two days. A longer run is refused, as it
most likely comes from a mistake in the units of time."""


class Axis(NamedTuple):
    """The horizontal axis of the plots that show a figure as a history goes on."""

    label: str
    """What the axis counts: "time", "checks" or "incidents"."""
    end: float
    """Its value at the end of a history. It starts at 0."""


@dataclass(frozen=True, eq=False)
class Experiment(ABC):
    """A simulation of some entrants in one scenario, whose length is settled."""

    scenario: ScenarioData
    entrants: tuple[Entrant, ...]
    seed: int
    horizon: float
    """The length of one history, in the scenario's unit of time."""
    replications: int
    """The number to run at first. More are added if the scenario's `precision` calls for them."""
    jobs: int | None
    """The number of jobs that those replications make in all, however long that takes. If it is
    None, each history runs until the horizon instead."""
    work: float
    """The estimated work of one replication with all its entrants, in microseconds."""
    notes: tuple[str, ...]
    """Sentences that tell the user how the length and the method of the run were chosen."""

    def blocks(self, numbers: range) -> list[range]:
        """Cut the replications `numbers` into blocks. By default each is a block of its own.

        The replications of a block may share a stream of random numbers, so the cuts affect the
        results. They must therefore depend neither on the executor nor on which entrants take part.
        """
        return [range(number, number + 1) for number in numbers]

    @abstractmethod
    def run(self, block: range, log: Log | None = None) -> list[list[Tally]]:
        """Simulate one block, and pass each event to `log` if that is given.

        In the result, `[r][e]` is the tally of `entrants[e]` in the replication `block[r]`.
        """

    @abstractmethod
    def score(self, sums: Sums) -> Ratio | None:
        """Estimate the score from one entrant's sums, as total cost over total jobs or years.

        The result is None if that denominator is 0.
        """

    @abstractmethod
    def theory(self, entrant: Entrant) -> float | None:
        """The entrant's exact mean cost for one job, or None if it cannot be calculated."""

    def exact_score(self, entrant: Entrant) -> float | None:
        """The value that `score` estimates, or None if it cannot be calculated.

        It has no sampling error, so where it is known it ranks the entrants in place of `score`.
        """
        return None

    def upkeep(self, entrant: Entrant, everyone: Mapping[str, Sums]) -> Upkeep | None:
        """The entrant's figures on outages and mending, or None if the crews only make checks.

        `everyone` has the sums of every entrant by name, as some figures compare one with another.
        """
        return None

    def completed(self, result: StrategyResult, entrant: Entrant, sums: Sums) -> StrategyResult:
        """A hook by which a subclass amends the `result` that `summary.py` made from `sums`.

        It may add a figure, put an exact one in place of an estimate, or widen an interval.
        """
        return result

    @abstractmethod
    def is_swamped(self, sums: Sums) -> bool:
        """Whether one entrant's sums show that jobs come in faster than the crews can do them."""

    @property
    @abstractmethod
    def axis(self) -> Axis:
        """What the progress of a history is measured in, and where a history ends."""

    @property
    @abstractmethod
    def longest_outage(self) -> float | None:
        """About the most downtime that one fault could cause.

        The interval for the availability leaves this much room for a fault that the run never met.
        It is None if failures do not happen in time, and then no availability is reported.
        """

    @property
    def setup_work(self) -> float:
        """The microseconds that another process needs, after unpickling this, before it can run."""
        return 0

    def quota(self, replication: int) -> int | None:
        """The number of jobs that one replication must make, or None if it runs to the horizon.

        `jobs` is divided evenly, and the first replications each take one of those left over.
        """
        if self.jobs is None:
            return None
        each, left_over = divmod(self.jobs, self.replications)
        return each + 1 if replication < left_over else each

    def rng(self, *stream: int) -> np.random.Generator:
        """A generator that depends only on the seed and `stream`, such as a replication's number.

        Generators for different values of `stream` are independent.
        """
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))

"""A scenario: a problem, all that is known of its parts and their upkeep, and the job to be done.

The figures themselves are a `ScenarioData`, which the code of each job reads. `Scenario` adds the
questions that need that code.
"""

from dataclasses import dataclass

import numpy as np

from ..networks.errors import located, some_of
from ..networks.network import network_of
from ..networks.problem import Problem
from ..strategies.core.policy import AnyStrategy
from ..strategies.effort.budget import Budget
from ..strategies.plans import Plan
from .restore.incident import down_problem, restore_problem
from .restore.long_run import vital_switches
from .restore.repricing import repriced
from .scenario_data import ScenarioData


@dataclass(frozen=True, eq=False, repr=False)
class Scenario(ScenarioData):
    """What `load` reads from a user's files: `.problem`, `.parts`, `.settings` and `.notes`."""

    def posed(self, down: bool = False) -> Problem:
        """What its job must solve; or with `down`, the question of why its circuit is open."""
        if self.settings.job == "check" and not down:
            return self.check_problem()
        with located(self.origin):
            return down_problem(self) if down else restore_problem(self)

    def priced(
        self, found: Plan, strategy: AnyStrategy | None = None, budget: Budget | None = None
    ) -> Plan:
        """A plan for its job, at what it costs in the long run. `strategy` renews its bound."""
        if self.settings.job == "check":
            return found
        return repriced(self, found, strategy, budget)

    def unwatched_notes(self) -> list[str]:
        """A note on redundant parts, if the user has not said how any failure is found out."""
        network, settings = network_of(self.problem), self.settings
        is_watched = settings.inspect_every or any(
            part.on_failure != "hidden" for part in self.parts
        )
        if network is None or settings.job != "restore" or is_watched or not len(self.clocked):
            return []
        spares = np.setdiff1d(self.clocked, np.flatnonzero(vital_switches(network))).tolist()
        if not spares:
            return []
        names = [network.names[at] for at in sorted(spares, key=lambda at: self.parts[at].mtbf)]
        return [
            f"Failures of {some_of(names, 3)} stay hidden until an outage. Give such parts "
            'on_failure = "alarm", or "recovers" for the mains, or set inspect_every.'
        ]

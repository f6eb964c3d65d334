"""A scenario: a problem, all that is known of its parts and their upkeep, and the job to be done.

The *job* is "check", to find out whether the circuit is closed or which fault is present, or
"restore", to mend the circuit when it opens. The figures themselves are a `ScenarioData`, which the
code of each job reads. `Scenario` adds the methods that call that code, so that imports run one
way.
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
        """The problem that a strategy must solve for the scenario's job.

        With `down`, it is instead the problem of finding out why a circuit is open.
        """
        if self.settings.job == "check" and not down:
            return self.check_problem()
        with located(self.origin):
            return down_problem(self) if down else restore_problem(self)

    def priced(
        self, found: Plan, strategy: AnyStrategy | None = None, budget: Budget | None = None
    ) -> Plan:
        """The plan `found`, at what it costs in the long run.

        In the restore job, a plan decides which faults lie unmended, and so changes the odds that
        it meets at later alarms. It is therefore priced again at those odds. If `strategy` is a
        search, that is run again too, within `budget`, to renew the lower bound. Checks change
        nothing, so a plan for them is returned as it is.
        """
        if self.settings.job == "check":
            return found
        return repriced(self, found, strategy, budget)

    def unwatched_notes(self) -> list[str]:
        """A warning that redundant parts fail unseen, or no note if that does not apply.

        The failure of such a part leaves the circuit closed. Unless some part has an alarm or
        recovers by itself, or there are inspections, the user has probably overlooked this.
        """
        network = network_of(self.problem)
        settings = self.settings
        is_watched = settings.inspect_every or any(
            part.on_failure != "hidden" for part in self.parts
        )
        if network is None or settings.job != "restore" or is_watched or not len(self.clocked):
            return []
        # A switch is vital if its failure alone opens the circuit. The others are spares.
        spares = np.setdiff1d(self.clocked, np.flatnonzero(vital_switches(network))).tolist()
        if not spares:
            return []
        names = [network.names[at] for at in sorted(spares, key=lambda at: self.parts[at].mtbf)]
        return [
            f"Failures of {some_of(names, 3)} stay hidden until an outage. Give such parts "
            'on_failure = "alarm", or "recovers" for the mains, or set inspect_every.'
        ]

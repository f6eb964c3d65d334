"""The restore job, sized by counted work, and one history of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import simpy

from ...networks.errors import LimitError
from ...strategies.planning import plan
from ...strategies.policy import Strategy
from ..events import Event, Log
from ..experiment import MOST_WORK, Axis, Entrant, Experiment, Model
from ..laws import Laws
from ..lineup import INFORMED, LEARNING, lineup
from ..tally import Tally
from .circuit import Circuit, Work
from .equipment import Equipment, Hardware
from .incident import restore_problem
from .ledger import Ledger
from .planner import Evidence, Method, Planner

FEWEST_FAILURES = 100
"""In a history whose length is not stated, so that rare faults are still met."""

DEFAULT_WORK = 1e7
"""Counted microseconds for such a run."""

RARE = 0.005
"""The chance of a second fault during an incident, below which theory for one fault is given."""

MOST_SWITCHES = 200_000
"""In all circuits together."""


@dataclass(frozen=True, eq=False)
class RestoreJob(Experiment):
    tasks: Work
    hardware: Hardware
    believed: Laws
    methods: tuple[Method, ...]

    def replicate(self, replication: int, log: Log | None = None) -> list[Tally]:
        return [self._history(method, replication, log) for method in self.methods]

    def _history(self, method: Method, replication: int, log: Log | None) -> Tally:
        settings, name = self.model.settings, method.entrant.name
        start = -settings.warm_up
        env = simpy.Environment(start)
        crews = simpy.Resource(env, settings.crews or 1)
        ledger = Ledger(settings, self.horizon, self.quota(replication))
        size = len(self.model.parts)
        evidence = Evidence(size, settings.memory, start) if name == LEARNING else None
        circuits: list[Circuit] = []
        for number in range(settings.circuits):
            if name == INFORMED:
                planner = Planner(method, self.hardware.lives, start, drifts=self.hardware.drifts)
            else:
                planner = Planner(method, self.believed, start, evidence)
            equipment = Equipment(self.hardware, partial(self.rng, replication), number, start)
            write = partial(_write, log, name, replication + 1, number + 1) if log else None
            circuits.append(Circuit(self.tasks, equipment, planner, ledger, write))
            env.process(circuits[-1].live(env, crews, number / settings.circuits))
        env.run()
        for circuit in circuits:
            circuit.close()
        return ledger.close()

    def theory(self, entrant: Entrant) -> float | None:
        """Known for rare faults in series, where every incident is the same problem."""
        model, settings, problem = self.model, self.model.settings, self.tasks.problem
        waits = settings.circuits > (settings.crews or 1) or settings.keeps_hours
        longest = model.durations.sum() + model.longest_repair + settings.travel
        if (
            not (problem.wiring.vital.all() and self.believed.all_memoryless)
            or model.is_misjudged
            or model.struck
            or waits
            or entrant.name == LEARNING
            or longest * self.hardware.failure_rate > RARE
        ):
            return None
        found = plan(problem, entrant.strategy)
        visit = settings.call_out + settings.downtime_cost * settings.travel
        return found.expected_cost + visit if found.exact else None

    @property
    def axis(self) -> Axis:
        if self.jobs is None:
            return Axis("time", self.horizon)
        return Axis("incidents", self.jobs / self.replications)

    @property
    def has_availability(self) -> bool:
        return True


def restore_job(
    model: Model, strategies: Sequence[str | Strategy] | None, incidents: int | None, seed: int
) -> RestoreJob:
    settings, problem = model.settings, restore_problem(model)
    network, size = problem.network, len(model.parts)
    if size * settings.circuits > MOST_SWITCHES:
        raise LimitError(f"the restore job takes {MOST_SWITCHES:,} switches in all; use fewer")
    entrants = lineup(problem, strategies, model.is_misjudged)
    methods = tuple(Method(entrant, problem) for entrant in entrants)
    for method in methods:
        method.solve(problem)
    inspected = [switch for switch in network.listed if not problem.wiring.vital[switch]]
    costs, part_costs = model.problem.costs.tolist(), [p.part_cost or 0.0 for p in model.parts]
    tasks = Work(settings, problem, costs, model.durations.tolist(), part_costs, inspected)

    replications = min(settings.replications, incidents or settings.replications)
    rate = Hardware(model, problem.wiring, 1).failure_rate * settings.circuits
    work_per_time = rate * (100 + size / 4 * (30 + network.step_work)) * len(entrants)
    if settings.inspect_every:
        visits = settings.circuits / settings.inspect_every * len(entrants)
        work_per_time += visits * (20 + 2 * len(inspected))
    affordable = max(DEFAULT_WORK / replications / work_per_time, 2 / rate)
    horizon = settings.horizon or _rounded(
        min(max(settings.year, FEWEST_FAILURES / rate), affordable)
    )
    length = settings.warm_up + (incidents / replications / rate if incidents else horizon)
    work = length * work_per_time + 50 * size * settings.circuits * len(entrants)
    if work * replications > MOST_WORK:
        raise LimitError(
            "this run would take days; shorten it, and write the horizon, mtbf and inspect_every "
            "in one time unit"
        )
    if 0 < model.durations.sum() + model.longest_repair + settings.travel < length * 1e-13:
        raise LimitError(
            f"in a history of length {length:.3g} the clock cannot resolve a repair; give a "
            "shorter horizon, and write mtbf and mttr in one time unit"
        )
    arguments = model, tuple(entrants), seed, horizon, replications, incidents, work, ()
    hardware = Hardware(model, problem.wiring, horizon)
    return RestoreJob(*arguments, tasks, hardware, Laws.of_lives(model.parts), methods)


def _rounded(length: float) -> float:
    return float(f"{length:.3g}")


def _write(log: Log, *fields: Any) -> None:
    log(Event(*fields))

"""The restore job over the years: each strategy in the same histories."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import repeat
from typing import Any

import numpy as np
import simpy

from ...networks.arrays import Floats
from ...strategies.plans import Plan
from ..events import Log
from ..experiment import Axis, Experiment
from ..laws import Laws
from ..lineup import Entrant
from ..results import Measure, StrategyResult
from ..statistics import Ratio, measured_with_unmet
from ..tally import Sums, Tally
from .accounts import Accounts
from .briefing import Briefing, Evidence, Library, Routine, library
from .crew import Crew
from .cures import Cures
from .dispatch import Dispatcher
from .equipment import Condition, Equipment, luck
from .hardware import Hardware
from .installation import Installation
from .logbook import Logbook
from .long_run import LongRun, vital_switches
from .upkeep import Upkeep, upkeep_of, yearly_cost

RARE = 0.005
"""The chance of a second fault during an incident, below which theory for one fault is given."""


@dataclass(frozen=True, eq=False)
class RestoreJob(Experiment):
    truth: LongRun
    pooled: int
    """The histories in each replication."""
    warm_up: float
    """For all circuits together, with their crews."""
    settling: float
    """Before that, for one circuit alone. The others start as it stood at various times."""
    rough_odds: Mapping[str, Floats]
    """Each switch's chance of being open under each entrant, where settling is cut short."""

    @cached_property
    def hardware(self) -> Hardware:
        return Hardware(self.scenario, self.truth, self.horizon)

    @cached_property
    def routine(self) -> Routine:
        return Routine(self.truth.problem, self.hardware)

    @cached_property
    def libraries(self) -> dict[str, Library]:
        return {entrant.name: library(entrant, self.routine) for entrant in self.entrants}

    @cached_property
    def cures(self) -> dict[str, Cures]:
        """A plan that changes, and a crew that may be off duty, leave none."""
        settings, cures = self.scenario.settings, dict[str, Cures]()
        for entrant in self.entrants:
            is_routine = entrant.rates == "stated" and not settings.keeps_hours
            book = self.libraries[entrant.name](()) if is_routine else None
            cures[entrant.name] = Cures(self.hardware, book, settings.travel)
        return cures

    def __getstate__(self) -> dict[str, Any]:
        return {key: vars(self)[key] for key in self.__dataclass_fields__}

    def run(self, block: range, log: Log | None = None) -> list[list[Tally]]:
        rows: list[list[Tally]] = []
        for number in block:
            rows.append(row := [])
            for entrant, twin in zip(self.entrants, self._twins, strict=True):
                is_known = twin < len(row) and not log
                row.append(copy(row[twin]) if is_known else self._tally(entrant, number, log))
        return rows

    @cached_property
    def _twins(self) -> list[int]:
        """For each entrant, the first that follows the very same flowchart."""
        charts = [
            (chart.tests.tobytes(), chart.children.tobytes())
            if (chart := each.diagram) and each.rates == "stated"
            else each
            for each in self.entrants
        ]
        return list(map(charts.index, charts))

    def _tally(self, entrant: Entrant, replication: int, log: Log | None) -> Tally:
        settings = self.scenario.settings
        accounts = Accounts(settings, self.hardware, self.horizon, self.quota(replication))
        for history in range(replication * self.pooled, (replication + 1) * self.pooled):
            self._history(entrant, history, accounts, log)
        return accounts.close(self.pooled)

    def _history(self, entrant: Entrant, history: int, accounts: Accounts, log: Log | None) -> None:
        settings, name, start = self.scenario.settings, f"{self.seed} {history}", -self.warm_up
        env = simpy.Environment(start)
        crews = simpy.PriorityResource(env, settings.crews or 1) if settings.shares_crews else None
        briefing = self._briefing(entrant)
        # In the long run, the calendar of inspections is met at a random moment.
        shift = luck(name, "calendar") if settings.warm_up is None else 0
        circuits: list[Installation] = []
        starts = self._conditions(entrant, history)
        for number, condition in zip(range(settings.circuits), starts, strict=False):
            equipment = Equipment(
                self.hardware, name, number, start, condition, accounts.book_fault
            )
            logbook = log and Logbook(log, entrant.name, history + 1, number + 1)
            circuits.append(circuit := Installation(equipment, accounts, logbook, start))
            phase = shift + number / settings.circuits
            env.process(Dispatcher(env, crews, Crew(circuit, briefing), phase).run())
        env.run()
        for circuit in circuits:
            circuit.close()

    def _briefing(self, entrant: Entrant) -> Briefing:
        evidence = None
        if entrant.rates == "learnt":
            evidence = Evidence(
                1 / Laws.of_lives(self.scenario.parts).means, self.scenario.settings
            )
        plans = self.libraries[entrant.name]
        return Briefing(
            entrant, plans, self.routine, self.hardware, evidence, self.cures[entrant.name]
        )

    def _conditions(self, entrant: Entrant, history: int) -> Iterator[Condition]:
        """How each circuit starts: new, or as in the steady state under this entrant."""
        settings, hardware = self.scenario.settings, self.hardware
        if settings.warm_up is not None or not self.settling:
            yield from repeat(Condition(0, {}))
        gap = min(self.settling, max(self.settling / settings.circuits, self.horizon / 2))
        name, first = f"{self.seed} {history} settling", -settings.circuits * gap
        start = first - self.settling
        accounts, env = Accounts(settings, hardware, self.horizon, None), simpy.Environment(start)
        rough = self._rough_condition(entrant, history)
        equipment = Equipment(hardware, name, 0, start, rough, accounts.book_fault)
        circuit = Installation(equipment, accounts, None, start)
        dispatcher = Dispatcher(env, None, Crew(circuit, self._briefing(entrant)), 0)
        env.process(dispatcher.run())
        for number in range(settings.circuits):
            dispatcher.pause = first + number * gap
            env.run(dispatcher.pause)
            yield equipment.condition(max(env.now, circuit.clock))

    def _rough_condition(self, entrant: Entrant, history: int) -> Condition:
        """Near the steady state, so that settling is short."""
        hardware, rng, faults = self.hardware, self.rng(history), 0
        is_open = self.rough_odds.get(entrant.name, self.truth.is_open)
        for switch in np.flatnonzero(rng.random(hardware.size) < is_open).tolist():
            faults |= (not hardware.opens[faults | 1 << switch]) << switch
        ages = hardware.lives.draw_remaining(rng).tolist()
        return Condition(faults, {switch: ages[switch] for switch in hardware.clocked})

    def score(self, sums: Sums) -> Ratio | None:
        return yearly_cost(sums, self.scenario.settings.year)

    def upkeep(self, entrant: Entrant, everyone: Mapping[str, Sums]) -> Upkeep:
        return upkeep_of(self, entrant, everyone, self.pooled)

    def completed(self, result: StrategyResult, entrant: Entrant, sums: Sums) -> StrategyResult:
        is_fixed = entrant.rates == "stated"
        planner = partial(self._priced, entrant) if is_fixed else None
        share = 1 / self.scenario.settings.circuits
        down = measured_with_unmet(sums.ratio("down", "span", share), self.longest_outage * share)
        if (up := result.availability) and up.ci95 and down and down.ci95:
            up = Measure(up.value, (min(max(1 - down.ci95[1], 0), up.ci95[0]), up.ci95[1]))
        return replace(result, planner=planner, availability=up)

    def _priced(self, entrant: Entrant) -> Plan:
        return (
            entrant.plan if entrant.search else self.scenario.priced(entrant.plan).uninterrupted()
        )

    def is_swamped(self, sums: Sums) -> bool:
        """Waits cannot grow for ever, as a circuit makes one call at a time."""
        span, crews = sums["crew_span"].sum(), self.scenario.settings.crews or 1
        return sums["busy"].sum() > 0.95 * crews * span and sums["queueing"].sum() > span / 4

    def theory(self, entrant: Entrant) -> float | None:
        """Known for rare faults in series, where every incident is the same problem."""
        scenario, settings, hardware = self.scenario, self.scenario.settings, self.hardware
        is_plain = (
            vital_switches(self.truth.problem.network).all()
            and hardware.lives.all_memoryless
            and not (scenario.is_misjudged or scenario.struck or hardware.recovering)
            and not (settings.shares_crews or settings.keeps_hours)
            and not (settings.penalty and any(law.sigma != 0 for law in hardware.repairs.each))
            and self.truth.visit * self.truth.failure_rate <= RARE
        )
        is_known = is_plain and entrant.rates == "stated" and entrant.plan.exact
        return entrant.plan.expected_cost if is_known else None

    def exact_score(self, entrant: Entrant) -> float | None:
        settings, cost = self.scenario.settings, self.theory(entrant)
        return cost and cost * self.truth.outage_rate * settings.circuits * settings.year

    @property
    def axis(self) -> Axis:
        if self.jobs is None:
            return Axis("time", self.horizon)
        return Axis("incidents", self.jobs / self.replications)

    @property
    def longest_outage(self) -> float:
        return self.truth.visit + self.scenario.settings.mean_wait

"""The restore job over the years, by discrete-event simulation with common random numbers.

`sizing.py` builds a `RestoreExperiment`, and `../comparing.py` has it run. Every *entrant*, which
is a strategy with its plan (`../lineup.py`), is simulated in the same histories. Its `rates` say
which failure rates it plans on: the "stated" ones, which give one fixed plan, or else "learnt" or
"true" ones, which may change. A *tally* holds one entrant's totals in one replication, and its
`Sums` are its tallies of all replications (`../tally.py`). A *fault* is an open switch, a set of
faults is an integer with bit i for switch i, and an *incident* is an outage that a crew can end.

A history is counted from time 0. Unless the user states a warm-up, it should by then be in the
steady state of the strategy at hand, which it reaches in three steps:

1. One circuit starts with hidden faults drawn at the odds of the long run (`long_run.py`).
2. It is simulated alone for the time `settling`, and then sampled at intervals. Each sample is the
   starting condition of one circuit of the history.
3. All circuits run together for the time `warm_up`, so that the crews' queue builds up.
"""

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
from ..results import Measure, StrategyResult, Upkeep
from ..statistics import Ratio, measured_with_unmet
from ..tally import Sums, Tally
from .accounts import Accounts
from .briefing import Briefing, Library, RateEstimator, Routine, library
from .crew import Crew
from .dispatch import Dispatcher
from .equipment import Condition, Equipment, luck
from .hardware import Hardware
from .installation import Installation
from .logbook import Logbook
from .long_run import LongRun, vital_switches
from .repricing import repriced
from .routine_visits import RoutineVisits
from .tuning import DEFAULT_LEARNING_TUNING, LearningTuning
from .upkeep import upkeep_of, yearly_cost

_RARE_SECOND_FAULT = 0.005
"""The chance of a second fault during an incident, below which theory for one fault is given."""

_SWAMPED_LOAD = 0.95
_SWAMPED_QUEUE = 0.25
"""Swamped crews work more than the first share of the time, and more than the second number of
calls wait on average."""


@dataclass(frozen=True, eq=False)
class RestoreExperiment(Experiment):
    """Circuits that fail in time, and the crews that restore them."""

    truth: LongRun
    """The long run under the true failure rates."""
    pooled: int
    """The histories in each replication."""
    warm_up: float
    """The time before 0 for which all circuits run together, with their crews."""
    settling: float
    """The time for which one circuit runs alone, before it is sampled."""
    rough_odds: Mapping[str, Floats]
    """Each switch's chance of being open under each entrant, where settling is cut short."""
    learning: LearningTuning = DEFAULT_LEARNING_TUNING
    """How often the entrants whose rates change make a new plan."""

    @cached_property
    def hardware(self) -> Hardware:
        """The true laws of failure and repair."""
        return Hardware(self.scenario, self.truth, self.horizon)

    @cached_property
    def routine(self) -> Routine:
        """The work that is the same under every strategy, such as inspections."""
        return Routine(self.truth.problem, self.hardware)

    @cached_property
    def libraries(self) -> dict[str, Library]:
        """For each entrant, the function that gives its plan. `()` asks for its first plan."""
        return {
            entrant.name: library(entrant, self.routine, self.learning) for entrant in self.entrants
        }

    @cached_property
    def routine_visits(self) -> dict[str, RoutineVisits]:
        """For each entrant, the table of the visits that can be booked without simulating them.

        No visit can if the entrant's plan may change, or if crews may be off duty.
        """
        settings = self.scenario.settings
        tables: dict[str, RoutineVisits] = {}
        for entrant in self.entrants:
            is_routine = entrant.rates == "stated" and not settings.keeps_hours
            playbook = self.libraries[entrant.name](()) if is_routine else None
            tables[entrant.name] = RoutineVisits(self.hardware, playbook, settings.travel)
        return tables

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields are pickled. Another process builds the cached tables again."""
        return {key: vars(self)[key] for key in self.__dataclass_fields__}

    def run(self, block: range, log: Log | None = None) -> list[list[Tally]]:
        """Simulate the replications in `block`. Each gives a row, with a tally for each entrant."""
        rows: list[list[Tally]] = []
        for number in block:
            row: list[Tally] = []
            for entrant, twin in zip(self.entrants, self._twins, strict=True):
                if twin < len(row) and not log:  # the same flowchart gives the same tally
                    row.append(copy(row[twin]))
                else:
                    row.append(self._tally(entrant, number, log))
            rows.append(row)
        return rows

    @cached_property
    def _twins(self) -> list[int]:
        """For each entrant, the index of the first that follows the very same flowchart."""
        keys: list[object] = []
        for entrant in self.entrants:
            chart = entrant.diagram
            if chart and entrant.rates == "stated":
                keys.append((chart.tests.tobytes(), chart.children.tobytes()))
            else:
                keys.append(entrant)
        return [keys.index(key) for key in keys]

    def _tally(self, entrant: Entrant, replication: int, log: Log | None) -> Tally:
        settings = self.scenario.settings
        accounts = Accounts(settings, self.hardware, self.horizon, self.quota(replication))
        for history in range(replication * self.pooled, (replication + 1) * self.pooled):
            self._history(entrant, history, accounts, log)
        return accounts.close(self.pooled)

    def _history(self, entrant: Entrant, history: int, accounts: Accounts, log: Log | None) -> None:
        """Simulate one history under one entrant, and book it in `accounts`."""
        settings = self.scenario.settings
        name = f"{self.seed} {history}"  # it seeds the draws, which no entrant may change
        start = -self.warm_up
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
            logbook = Logbook(log, entrant.name, history + 1, number + 1) if log else None
            circuit = Installation(equipment, accounts, logbook, start)
            circuits.append(circuit)
            # The circuits' inspections are spread evenly over the interval between two.
            phase = shift + number / settings.circuits
            env.process(Dispatcher(env, crews, Crew(circuit, briefing), phase).run())
        env.run()
        for circuit in circuits:
            circuit.close()

    def _briefing(self, entrant: Entrant) -> Briefing:
        """What the entrant's crews are told in one history. One that learns starts from nothing."""
        estimator = None
        if entrant.rates == "learnt":
            stated_rates = 1 / Laws.of_lives(self.scenario.parts).means
            estimator = RateEstimator(stated_rates, self.scenario.settings, self.learning)
        plans = self.libraries[entrant.name]
        visits = self.routine_visits[entrant.name]
        return Briefing(
            entrant, plans, self.routine, self.hardware, estimator, visits, self.learning
        )

    def _conditions(self, entrant: Entrant, history: int) -> Iterator[Condition]:
        """How each circuit starts: new, or as in the steady state under this entrant.

        These are steps 1 and 2 above. The lone circuit runs before time 0, where nothing is
        counted.
        """
        settings, hardware = self.scenario.settings, self.hardware
        if settings.warm_up is not None or not self.settling:
            yield from repeat(Condition(faults=0, ages={}))  # this never returns
        # Samples are a settling time apart, or closer where that would much lengthen the run.
        gap = min(self.settling, max(self.settling / settings.circuits, self.horizon / 2))
        name = f"{self.seed} {history} settling"
        first = -settings.circuits * gap
        start = first - self.settling
        env = simpy.Environment(start)
        accounts = Accounts(settings, hardware, self.horizon, None)  # which nobody reads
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
        """A closed circuit near the steady state, so that settling can be short.

        Each switch is open at its chance in the long run, unless that would open the circuit.
        """
        hardware = self.hardware
        rng = self.rng(history)
        is_open = self.rough_odds.get(entrant.name, self.truth.is_open)
        faults = 0
        for switch in np.flatnonzero(rng.random(hardware.size) < is_open).tolist():
            if not hardware.opens[faults | 1 << switch]:
                faults |= 1 << switch
        # In a steady renewal process, the age has the same law as the remaining life.
        ages = hardware.lives.draw_remaining(rng).tolist()
        return Condition(faults, {switch: ages[switch] for switch in hardware.clocked})

    def score(self, sums: Sums) -> Ratio | None:
        """Entrants are ranked by all that they spend in a year."""
        return yearly_cost(sums, self.scenario.settings.year)

    def upkeep(self, entrant: Entrant, everyone: Mapping[str, Sums]) -> Upkeep:
        return upkeep_of(self, entrant, everyone, self.pooled)

    def completed(self, result: StrategyResult, entrant: Entrant, sums: Sums) -> StrategyResult:
        """Add the plan, if it is fixed, and widen the availability's interval downwards.

        The spread between replications says nothing of kinds of outage that the run never met.
        `measured_with_unmet` leaves room for a few of those, each as long as `longest_outage`.
        """
        planner = partial(self._priced, entrant) if entrant.rates == "stated" else None
        share = 1 / self.scenario.settings.circuits
        down = measured_with_unmet(sums.ratio("down", "span", share), self.longest_outage * share)
        up = result.availability  # it is 1 − down, so its low end goes with the high end of `down`
        if up and up.ci95 and down and down.ci95:
            lowest = min(max(1 - down.ci95[1], 0), up.ci95[0])
            up = Measure(up.value, (lowest, up.ci95[1]))
        return replace(result, planner=planner, availability=up)

    def _priced(self, entrant: Entrant) -> Plan:
        """The entrant's plan, priced at the odds that crews who follow it bring about.

        The plan of a search was priced in that way when it was made.
        """
        if entrant.search:
            return entrant.plan
        return repriced(self.scenario, entrant.plan).uninterrupted()

    def is_swamped(self, sums: Sums) -> bool:
        """Whether crews are nearly always at work, and calls wait for them.

        The usual sign, a queue that grows for ever, cannot occur: a circuit makes one call at a
        time.
        """
        span = sums["crew_span"].sum()
        crews = self.scenario.settings.crews or 1
        is_busy = sums["busy"].sum() > _SWAMPED_LOAD * crews * span
        return is_busy and sums["queueing"].sum() > _SWAMPED_QUEUE * span

    def theory(self, entrant: Entrant) -> float | None:
        """The exact mean cost of an incident, or None where the plan's own figure may be off.

        That figure supposes that every incident is the same problem, and it is where all this
        holds:

        - Any one fault opens the circuit, so none lies hidden from one incident to the next.
        - Failure rates are constant and as stated, with no common causes and no switch that
          recovers.
        - No call waits for a crew or for working hours.
        - Repair times are fixed (a `sigma` of 0), if there is a penalty for being late.
        - A second fault during a visit is rare.
        """
        scenario, settings, hardware = self.scenario, self.scenario.settings, self.hardware
        is_plain = (
            vital_switches(self.truth.problem.model.plain).all()
            and hardware.lives.all_memoryless
            and not (scenario.is_misjudged or scenario.struck or hardware.recovering)
            and not (settings.shares_crews or settings.keeps_hours)
            and not (settings.penalty and any(law.sigma != 0 for law in hardware.repairs.each))
            and self.truth.visit * self.truth.failure_rate <= _RARE_SECOND_FAULT
        )
        is_known = is_plain and entrant.rates == "stated" and entrant.plan.exact
        return entrant.plan.expected_cost if is_known else None

    def exact_score(self, entrant: Entrant) -> float | None:
        """The yearly cost that follows from `theory`: its cost times the outages in a year."""
        settings = self.scenario.settings
        cost = self.theory(entrant)
        if cost is None:
            return None
        return cost * self.truth.outage_rate * settings.circuits * settings.year

    @property
    def axis(self) -> Axis:
        if self.jobs is None:
            return Axis("time", self.horizon)
        return Axis("incidents", self.jobs / self.replications)

    @property
    def longest_outage(self) -> float:
        return self.truth.visit + self.scenario.settings.mean_wait

"""The odds at an alarm in the long run, by a mean-field balance of flows.

A *fault* is an open switch. A redundant switch may fail while the circuit works, and its fault then
lies *hidden* until an inspection or a crew comes upon it. An *incident* is an outage that a crew
can end. So what a crew meets at an alarm depends on what earlier crews have left unmended.

The mean-field approximation takes the switches to be independent, each with its own odds q : p, and
then conditions on the circuit being closed. A hidden switch gets the odds at which its faults arise
as fast as they are cleared, by inspections and by the crews of incidents. To learn what those crews
mend, they are *watched*: a plan is followed through some alarms, drawn with a fixed seed. The
alarms depend on the odds in turn, so the two steps are repeated as a fixed-point iteration.

`incident.py` calls `long_run` to pose the restore problem. `repricing.py` and `sizing.py` call it
for the odds under one given plan.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Worlds
from ...networks.network import CLOSED, Figures, Network
from ...networks.stopping import time_share, until_cutoff
from ...strategies.core.diagram import Diagram
from ...strategies.jobs.outage.restoring import RestoreJob, at_alarm
from ...strategies.knowledge import Alarm
from ...strategies.restore.fallback import first_plan
from ...strategies.restore.suspect import SuspectRule
from ..parts import Part
from ..settings import Settings
from .playbook import Troubleshooting, operations_of
from .structure import StructureFunction, bits, members
from .tuning import DEFAULT_LONG_RUN_TUNING, LARGE_NETWORK, LongRunTuning

LEAST_ODDS, MOST_ODDS = 1e-12, 1e4
"""The limits on any odds q : p. No fault is impossible, so every alarm has an explanation."""

_TRIGGER, _BESIDE, _ELSEWHERE = range(3)
"""The roles of a fault at an alarm: it set the alarm off; or it lay hidden, in the stage that has
opened or in another. Each is a row of the arrays that go by role and switch."""


class LongRun(NamedTuple):
    """The steady state of one circuit. Rates are for each unit of time in which it is closed."""

    problem: RestoreJob
    """The problem of one incident, posed with the odds at an alarm."""
    is_open: Floats
    """Each switch's chance of being open while the circuit is closed."""
    causes: Floats
    """For each switch, the rate of the alarms at which it is open in the stage that is open."""
    outage_rate: float
    """The rate of all outages. The problem's `alarm_rate` leaves out those that need no crew."""
    failure_rate: float
    """The rate at which switches fail, whether or not that opens the circuit."""
    visit: float
    """About the longest that a crew is at work on one incident."""


def alarm_at(odds: Floats, rates: Floats) -> Alarm:
    """The alarm that comes when switches, open at these odds q : p, fail at these rates."""
    odds = odds.clip(LEAST_ODDS, MOST_ODDS)
    return Alarm(1 / (1 + odds), odds / (1 + odds), rates)


def vital_switches(network: Network) -> Bools:
    """The switches whose failure alone opens the circuit. Any other can fail while it works.

    With every switch closed, Birnbaum's importance is 1 for these and 0 for the others.
    """
    ones = np.ones(len(network.names))
    return network.with_figures(Figures(ones, 0 * ones, ones)).odds.birnbaum > 0.5


def depends_on_crews(problem: RestoreJob, parts: Sequence[Part]) -> Bools:
    """The switches that fail unseen, and stay open until somebody comes upon them."""
    is_hidden = [bool(part.mtbf) and part.on_failure == "hidden" for part in parts]
    return ~vital_switches(problem.model.plain) & is_hidden


def long_run(
    problem: RestoreJob,
    parts: Sequence[Part],
    settings: Settings,
    chart: Diagram | None = None,
    tuning: LongRunTuning = DEFAULT_LONG_RUN_TUNING,
) -> LongRun:
    """The steady state under crews that follow `chart`, or else the fast rule (`suspect`).

    `problem` gives the network and the actions, and its own odds are replaced. `parts` has the
    user's figures for each switch. On a large network with no chart, crews are not watched, but are
    taken to mend the whole stage that is open. If a time limit leaves too little time to watch the
    fast rule, they follow the fallback plan instead, a flowchart that is quick to make at any size.
    """
    balance = _Balance(problem, parts, settings, tuning)
    if balance.is_free.any():
        balance.settle()
        if chart:
            _watch(balance, problem, tuning, chart)
        elif problem.model.size <= LARGE_NETWORK:
            with time_share(tuning.watching_share):
                finished = until_cutoff(partial(_watch, balance, problem, tuning))
            if not finished:
                balance = _Balance(problem, parts, settings, tuning)
                balance.settle()
                fallback = first_plan(at_alarm(problem, alarm_at(balance.odds, balance.rates)))
                _watch(balance, problem, tuning, fallback.diagram, deduces=False)
    balance.measure()
    visit = _longest_visit(problem, settings.travel)
    problem = at_alarm(problem, alarm_at(balance.odds, balance.rates))
    outage_rate = float(balance.triggers.sum())
    problem = problem.with_agreement(alarm_rate=outage_rate * _share_for_crews(problem))
    return LongRun(
        problem,
        is_open=balance.is_open,
        causes=balance.triggers + balance.beside,
        outage_rate=outage_rate,
        failure_rate=float(balance.rates @ (1 - balance.is_open)),
        visit=visit,
    )


def _longest_visit(problem: RestoreJob, travel: float) -> float:
    """The time for the travel, the longest action, and every test, set-up and route once."""
    longest = max(action.duration or 0 for action in problem.model.actions)
    tests = sum(action.duration or 0 for action in problem.model.actions if action.verb == "test")
    access = *problem.tariff.access.setups.values(), *problem.tariff.access.routes
    return travel + longest + tests + sum(each.duration or 0 for each in access)


def _share_for_crews(problem: RestoreJob) -> float:
    """The chance that an outage is an incident: that mending all a crew can mend would end it."""
    if not problem.model.recovers:
        return 1.0
    inference = problem.model.inference
    names = problem.model.plain.names
    mendable = [at for at, name in enumerate(names) if name not in problem.model.recovers]
    # This Boolean function is the circuit with every mendable switch held closed.
    mended = inference.with_closed(inference.circuit, mendable)
    just_opened = inference.just_opened()
    assert just_opened is not None
    return float(problem.model.prior.odds(just_opened, mended)[0, CLOSED])


def _watch(
    balance: "_Balance",
    problem: RestoreJob,
    tuning: LongRunTuning,
    chart: Diagram | None = None,
    deduces: bool = True,
) -> None:
    """Watch crews and settle the odds of `balance` in place, until a round hardly moves them.

    Crews follow `chart`. With none, they follow the fast rule, which is made anew for each round's
    odds. `deduces` is passed on to `Troubleshooting`, which steps through either kind of plan.
    """
    operations = operations_of(problem, monitored=0)
    written = Troubleshooting(problem, operations, chart, deduces) if chart else None
    for seed in range(tuning.most_rounds):
        before = balance.is_open
        posed = at_alarm(problem, alarm_at(balance.odds, balance.rates))
        playbook = written or Troubleshooting(
            posed, operations, SuspectRule(posed).without_look_ahead
        )
        balance.watch(playbook, posed.draw(np.random.default_rng(seed), tuning.alarms))
        balance.settle()
        if np.abs(before - balance.is_open).sum() <= tuning.settled_change * before.sum():
            break


class _Balance:
    """The flows of each switch into and out of the open state, and the odds that balance them.

    A flow is a number of events for each unit of time in which the circuit is closed. An array has
    one entry for each switch, unless it says otherwise.
    """

    def __init__(
        self, problem: RestoreJob, parts: Sequence[Part], settings: Settings, tuning: LongRunTuning
    ) -> None:
        size = len(parts)
        self._tuning = tuning
        self.network = network = problem.model.plain
        self.opens = StructureFunction(network.formula, network.names)
        _, self.stage_of = np.unique(problem.model.inference.stage_of, return_inverse=True)
        figures = [_rate_and_odds(part, settings, tuning.first_hidden_odds) for part in parts]
        self.rates, self.odds = np.array(figures).T
        """Each switch's failure rate λ, and its odds q : p as they now stand."""
        self.odds[vital_switches(network)] = LEAST_ODDS  # its fault never lies hidden
        self.is_free = depends_on_crews(problem, parts)
        """The switches whose odds are to be found."""
        self.interval = settings.inspect_every
        """The time between inspections, or None if there are none."""
        self.finds = np.array([part.testable * (1 - part.miss) for part in parts])
        """The chance that one inspection finds each switch's fault."""
        self.mended = np.array([[1.0], [1.0], [0.0]]).repeat(size, axis=1)
        """The chance that an incident mends a fault, with a row for each role and a column for
        each switch. At first, crews are taken to mend the open stage and nothing else."""
        self._met = np.zeros((3, size))
        self._met_and_mended = np.zeros((3, size))
        """The weighted counts of faults, laid out like `mended`, whose ratio estimates it."""
        self.is_open = np.zeros(size)
        """Each switch's chance of being open, given that the circuit is closed."""
        self.triggers = np.zeros(size)
        self.beside = np.zeros(size)
        self.elsewhere = np.zeros(size)
        """These three are the rates of the alarms at which each switch has that role."""

    def measure(self) -> bool:
        """Set `is_open` and the rates of the roles. False if the circuit is all but never closed.

        Let P be the chance that the circuit is closed, Bᵢ = ∂P/∂pᵢ Birnbaum's importance, and λᵢ
        the failure rate. Then

            is_openᵢ = qᵢ (1 − pᵢ Bᵢ / P)
            triggersᵢ = λᵢ pᵢ Bᵢ / P
            lurkingᵢ = qᵢ (Σⱼ triggersⱼ − triggersᵢ + pᵢ B′ᵢ / P)

        P is linear in pᵢ, so with i open the circuit is closed with chance P − pᵢ Bᵢ, which gives
        the first line. The second holds because pᵢ Bᵢ is the chance that i is closed and that its
        failure would open the circuit.

        lurkingᵢ is the rate of the alarms that find i open already. It is qᵢ times the sum of the
        other switches' triggers, each with Bⱼ taken at i open, which is Bⱼ − pᵢ ∂Bᵢ/∂pⱼ. The second
        terms add up to pᵢ B′ᵢ, where B′ᵢ is the rate of change of Bᵢ as every pⱼ falls at the rate
        λⱼ pⱼ. One finite difference gives all the B′ᵢ.
        """
        network, rates = self.network, self.rates
        p = 1 / (1 + self.odds)
        q = self.odds / (1 + self.odds)
        closed, _, birnbaum = network.with_figures(Figures(p, q, network.costs)).odds
        if closed < 1e-280:  # too near underflow to divide by
            return False
        moment = 1e-7 / rates.sum()  # the step of the finite difference
        later = Figures(p - rates * p * moment, q + rates * p * moment, network.costs)
        # This is B′ / P.
        drift = (network.with_figures(later).odds.birnbaum - birnbaum) / moment / closed
        self.is_open = (q * (1 - p * birnbaum / closed)).clip(0, 1)
        self.triggers = rates * p * birnbaum / closed
        lurking = q * (self.triggers.sum() - self.triggers + p * drift)
        # Stages are independent, so another stage's alarms meet a fault at its usual chance.
        in_own_stage = np.bincount(self.stage_of, self.triggers)[self.stage_of]
        in_other_stages = self.triggers.sum() - in_own_stage
        self.elsewhere = self.is_open * in_other_stages.clip(min=0)
        self.beside = (lurking - self.elsewhere).clip(min=0)
        return True

    def settle(self) -> None:
        """Find the odds at which faults arise as fast as they are cleared.

        Each sweep multiplies a switch's odds by (arising / cleared) ** damping. The damping halves
        when the step changes sign, and otherwise grows back towards 1. If the odds do not converge,
        the last that could be measured stand.
        """
        tuning = self._tuning
        damping = np.ones(len(self.odds))
        last_step = np.zeros(len(self.odds))
        measured = self.odds
        for _ in range(tuning.most_sweeps):
            if not self.measure():
                break
            measured = self.odds
            step = self._imbalance()
            has_overshot = step * last_step < 0
            grown = np.minimum(damping * tuning.damping_growth, 1)
            damping = np.where(has_overshot, damping / 2, grown)
            self.odds = (measured * np.exp(damping * step)).clip(LEAST_ODDS, MOST_ODDS)
            last_step = step
            if np.allclose(self.odds, measured, rtol=tuning.sweep_tolerance, atol=0):
                return
        self.odds = measured

    def _imbalance(self) -> Floats:
        """ln(arising / cleared) for each free switch, within `largest_step`. It is 0 for others."""
        # A fault that sets off an alarm, and is mended there, never lies hidden.
        arising = self.rates * (1 - self.is_open) - self.triggers * self.mended[_TRIGGER]
        cleared = self.beside * self.mended[_BESIDE] + self.elsewhere * self.mended[_ELSEWHERE]
        cleared += self.is_open * self._inspection_rates(cleared)
        tiny = self.rates * LEAST_ODDS**2 + 1e-300  # keeps the ratio finite and above 0
        imbalance = np.log((arising.clip(min=0) + tiny) / (cleared + tiny))
        largest = self._tuning.largest_step
        return imbalance.clip(-largest, largest) * self.is_free

    def _inspection_rates(self, cleared: Floats) -> Floats | float:
        """The steady rate of clearing that would leave a switch open as much as inspections do.

        `cleared` is the flow that incidents clear. Between inspections a switch is a two-state
        Markov chain. Let x be the interval times the sum of its rates of failing and of being
        cleared by incidents. If it starts each interval closed, it is open for 1 − (1 − exp(−x)) /
        x times the share that it would be with no inspections. Clearing at a steady rate gives the
        same share if its mean wait is w = 1 / (1 − exp(−x)) − 1 / x of an interval, which lies
        between ½ and 1.

        If an inspection finds the fault only with chance f, then (1 − f) / f of them miss it on
        average. The whole wait is taken as w + (1 − f) / f intervals, and the rate is 1 over that.
        """
        if self.interval is None:
            return 0.0
        turnover = self.rates + cleared / self.is_open.clip(min=1e-300)
        x = (turnover * self.interval).clip(1e-4, 1e4)  # beyond these, w is at its limits
        wait = 1 / -np.expm1(-x) - 1 / x
        return self.finds / (self.interval * (wait * self.finds + 1 - self.finds))

    def watch(self, playbook: Troubleshooting, worlds: Worlds) -> None:
        """Estimate `mended` by following `playbook` through the incidents in `worlds`.

        Each row of `worlds` is one incident. Its first columns are the switches, with 0 for open.
        """
        size = len(self.odds)
        # Earlier rounds count half, which steadies the estimate.
        self._met /= 2
        self._met_and_mended /= 2
        for world in worlds:
            is_mended = np.zeros(size, np.bool_)
            is_mended[_mended_in(playbook, world)] = True
            roles = self._roles(world[:size] == 0)
            self._met += roles
            self._met_and_mended += roles * is_mended
        prior_weight = 1e-6  # so a switch that was never met keeps what was believed of it
        mended = self._met_and_mended + prior_weight * self.mended
        self.mended = mended / (self._met + prior_weight)

    def _roles(self, is_open: Bools) -> Floats:
        """The chance that each switch has each role, at an alarm with these switches open.

        Only a critical fault, one whose repair alone would close the circuit, can have set the
        alarm off. Just before, that switch was closed and all the others were as they are now. So
        its weight has λ p in place of q, and by Bayes' rule its chance is in proportion to λ p / q.
        """
        faults = bits(np.flatnonzero(is_open))
        critical = [at for at in members(faults) if not self.opens[faults ^ 1 << at]]
        triggered = np.zeros(len(is_open))
        triggered[critical] = (self.rates / self.odds)[critical]
        triggered /= triggered.sum() or 1
        in_open_stage = self.stage_of == self.stage_of[triggered.argmax()]
        beside = (is_open & in_open_stage) - triggered  # True counts as a chance of 1
        elsewhere = is_open & ~in_open_stage
        return np.array((triggered, beside, elsewhere))


def _mended_in(playbook: Troubleshooting, world: Worlds) -> list[int]:
    """The switches that a crew leaves closed after this incident, if they were open.

    They are those that it replaces or tries to repair, those that it reads with a test that never
    errs, and those that it deduces to be open. The last two count because a crew replaces every
    fault that it knows of before it leaves.
    """
    observe = playbook.problem.sampler.observer(world)
    switches: list[int] = []
    last = None
    step = playbook.first
    while step:
        operation = step.operation
        switches += operation.switches
        if operation.shows and operation.is_sure_test:
            switches.append(operation.number)  # a switch's own test has the switch's number
        _, state = step.position
        last = step
        step = playbook.after(step, observe(state, operation.number))
    if last:
        switches += members(playbook.faults_left(last))
    return switches


def _rate_and_odds(part: Part, settings: Settings, hidden_odds: float) -> tuple[float, float]:
    """A switch's failure rate and its odds q : p. A hidden switch gets the guess `hidden_odds`.

    The odds of any other are its mean time open over its mean time closed. For a part that states a
    chance and no mtbf, that same relation gives the rate from the odds.
    """
    if part.mtbf is None:
        p, q = part.chances()
        odds = min(q / (p or 1e-300), MOST_ODDS)
        rate = odds / part.mttr if part.mttr else 0
        return rate, odds
    if part.on_failure == "hidden":
        return 1 / part.mtbf, hidden_odds
    wait = settings.travel + settings.mean_wait if part.on_failure == "alarm" else 0
    return 1 / part.mtbf, (wait + (part.mttr or 0)) / part.mtbf

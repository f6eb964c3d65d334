"""The alarms that the long run brings.

Between outages, switches are taken to be independent, given that the circuit is closed. Each has
the odds q : p at which its faults come as fast as they are cleared: by inspections, and by the
crews of incidents. What those crews mend is found by following a plan through some alarms, drawn
with a fixed seed. As the alarms depend on the odds in turn, this is done a few times over.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Worlds
from ...networks.network import CLOSED, Figures, Network
from ...networks.stopping import time_share, until_cutoff
from ...strategies.diagram import Diagram
from ...strategies.restore import Alarm, RestoreProblem
from ...strategies.restore.fallback import first_plan
from ...strategies.restore.suspect import Suspect
from ..parts import Part
from ..settings import Settings
from .playbook import LARGE, Troubleshooting, operations_of
from .structure import Structure, bits, members

LEAST_ODDS, MOST_ODDS = 1e-12, 1e4
"""Nothing is quite certain, so that every alarm has an explanation."""

WATCHING_SHARE = 0.4
"""Of the time that is left under a limit."""

_ROUNDS, _SWEEPS = 4, 60
_TRIGGER, _BESIDE, _ELSEWHERE = range(3)
"""A fault at an alarm: the one that set it off, a hidden one in its stage, or one in another."""


class LongRun(NamedTuple):
    """Of one circuit, while it is closed."""

    problem: RestoreProblem
    """Under the odds at an alarm."""
    is_open: Floats
    """The chance for each switch."""
    causes: Floats
    """The rate of the alarms at which each is open, in the stage that is open."""
    outage_rate: float
    """With those that end by themselves. The problem's `alarm_rate` is that of the others."""
    failure_rate: float
    visit: float
    """About the longest that a crew is at work on one incident."""


def alarm_at(odds: Floats, rates: Floats) -> Alarm:
    odds = odds.clip(LEAST_ODDS, MOST_ODDS)
    return Alarm(1 / (1 + odds), odds / (1 + odds), rates)


def vital_switches(network: Network) -> Bools:
    """Those whose failure alone opens the circuit. All others can fail while it works."""
    ones = np.ones(len(network.names))
    return network.with_figures(Figures(ones, 0 * ones, ones)).odds.birnbaum > 0.5


def depends_on_crews(problem: RestoreProblem, parts: Sequence[Part]) -> Bools:
    """The switches that fail unseen, and stay open until somebody comes upon them."""
    is_hidden = [bool(part.mtbf) and part.on_failure == "hidden" for part in parts]
    return ~vital_switches(problem.network) & is_hidden


def long_run(
    problem: RestoreProblem,
    parts: Sequence[Part],
    settings: Settings,
    chart: Diagram | None = None,
    alarms: int = 300,
) -> LongRun:
    """Under crews that follow `chart`, or else the fast rule, watched at `alarms` a round.

    On a large network with no chart, they are taken to mend the whole stage that is open. If a
    time limit leaves too little time to watch the fast rule, they follow the fallback instead.
    """
    balance = _Balance(problem, parts, settings)
    if balance.is_free.any():
        balance.settle()
        if chart:
            _watch(balance, problem, alarms, chart)
        elif problem.size <= LARGE:
            with time_share(WATCHING_SHARE):
                finished = until_cutoff(partial(_watch, balance, problem, alarms))
            if not finished:
                balance = _Balance(problem, parts, settings)
                balance.settle()
                plain = first_plan(problem.under(alarm_at(balance.odds, balance.rates)))
                _watch(balance, problem, alarms, plain.diagram, deduces=False)
    balance.measure()
    durations = [(action.duration or 0, action.verb == "test") for action in problem.actions]
    access = *problem.access.setups.values(), *problem.access.routes
    visit = settings.travel + max(durations)[0] + sum(time for time, tests in durations if tests)
    problem = problem.under(alarm_at(balance.odds, balance.rates))
    outage_rate = float(balance.triggers.sum())
    problem.alarm_rate = outage_rate * _share_for_crews(problem)
    return LongRun(
        problem,
        balance.is_open,
        balance.triggers + balance.beside,
        outage_rate,
        float(balance.rates @ (1 - balance.is_open)),
        visit + sum(each.duration or 0 for each in access),
    )


def _share_for_crews(problem: RestoreProblem) -> float:
    """The chance that an outage is an incident: that mending all a crew can mend would end it."""
    if not problem.recovers:
        return 1.0
    inference, names = problem.inference, problem.network.names
    mendable = [at for at, name in enumerate(names) if name not in problem.recovers]
    mended = inference.with_closed(inference.circuit, mendable)
    at_alarm = inference.just_opened()
    assert at_alarm is not None
    return float(problem.prior.odds(at_alarm, mended)[0, CLOSED])


def _watch(
    balance: "_Balance",
    problem: RestoreProblem,
    alarms: int,
    chart: Diagram | None = None,
    deduces: bool = True,
) -> None:
    """Watch crews at some alarms and settle the odds, over again until those hardly move."""
    operations = operations_of(problem, 0)
    written = Troubleshooting(problem, operations, chart, deduces) if chart else None
    for seed in range(_ROUNDS):
        before, now = balance.is_open, problem.under(alarm_at(balance.odds, balance.rates))
        book = written or Troubleshooting(now, operations, Suspect(now).at_first_sight)
        balance.watch(book, now.draw(np.random.default_rng(seed), alarms))
        balance.settle()
        if np.abs(before - balance.is_open).sum() <= 0.02 * before.sum():
            break


class _Balance:
    """All flows are for each unit of time in which the circuit is closed."""

    def __init__(self, problem: RestoreProblem, parts: Sequence[Part], settings: Settings) -> None:
        self.network = network = problem.network
        self.opens = Structure(network.formula, network.names)
        self.stage_of = np.unique(problem.inference.stage_of, return_inverse=True)[1]
        self.rates, self.odds = np.array([_rate_and_odds(part, settings) for part in parts]).T
        self.odds[vital_switches(network)] = LEAST_ODDS
        self.is_free = depends_on_crews(problem, parts)
        """The switches whose odds are to be found."""
        self.every = settings.inspect_every
        self.finds = np.array([part.testable * (1 - part.miss) for part in parts])
        self.mended = np.array([[1.0], [1.0], [0.0]]).repeat(len(parts), axis=1)
        """The chance that an incident mends each switch's fault, in each of its three roles."""
        self._counts = np.zeros((2, 3, len(parts)))
        self.is_open, self.triggers, self.beside, self.elsewhere = np.zeros((4, len(parts)))

    def measure(self) -> bool:
        """The flows of alarms that each switch sets off, and that find it open already."""
        p, q, rates = 1 / (1 + self.odds), self.odds / (1 + self.odds), self.rates
        closed, _, slopes = self.network.with_figures(Figures(p, q, self.network.costs)).odds
        if closed < 1e-280:
            return False
        moment = 1e-7 / rates.sum()
        later = Figures(p - rates * p * moment, q + rates * p * moment, self.network.costs)
        drift = (self.network.with_figures(later).odds.birnbaum - slopes) / moment / closed
        self.is_open = (q * (1 - p * slopes / closed)).clip(0, 1)
        self.triggers = rates * p * slopes / closed
        lurking = q * (self.triggers.sum() - self.triggers + p * drift)
        others = self.triggers.sum() - np.bincount(self.stage_of, self.triggers)[self.stage_of]
        self.elsewhere = self.is_open * others.clip(min=0)
        self.beside = (lurking - self.elsewhere).clip(min=0)
        return True

    def settle(self) -> None:
        """Move each switch's odds towards its balance, by shorter steps once they overshoot."""
        paces, last, sound = np.ones(len(self.odds)), np.zeros(len(self.odds)), self.odds
        for _ in range(_SWEEPS):
            if not self.measure():
                break
            sound = self.odds
            cleared = self.beside * self.mended[_BESIDE] + self.elsewhere * self.mended[_ELSEWHERE]
            arising = self.rates * (1 - self.is_open) - self.triggers * self.mended[_TRIGGER]
            cleared += self.is_open * self._inspection_rates(cleared)
            tiny = self.rates * LEAST_ODDS**2 + 1e-300
            step = (
                np.log((arising.clip(min=0) + tiny) / (cleared + tiny)).clip(-3, 3) * self.is_free
            )
            paces = np.where(step * last < 0, paces / 2, np.minimum(paces * 1.2, 1))
            self.odds, last = (sound * np.exp(paces * step)).clip(LEAST_ODDS, MOST_ODDS), step
            if np.allclose(self.odds, sound, rtol=1e-5, atol=0):
                return
        self.odds = sound

    def _inspection_rates(self, cleared: Floats) -> Floats | float:
        """The steady rate of clearing that would leave a switch open as much as inspections do."""
        if self.every is None:
            return 0.0
        turnover = self.rates + cleared / self.is_open.clip(min=1e-300)
        x = (turnover * self.every).clip(1e-4, 1e4)
        wait = 1 / -np.expm1(-x) - 1 / x
        return self.finds / (self.every * (wait * self.finds + 1 - self.finds))

    def watch(self, book: Troubleshooting, worlds: Worlds) -> None:
        """Learn from some incidents what the crews mend."""
        size = len(self.odds)
        self._counts /= 2  # the earlier rounds steady it
        met, mended = self._counts
        for world in worlds:
            is_mended = np.zeros(size, np.bool_)
            is_mended[_mended_in(book, world)] = True
            is_open = world[:size] == 0
            faults = bits(np.flatnonzero(is_open))
            cures = [at for at in members(faults) if not self.opens[faults ^ 1 << at]]
            triggered = np.zeros(size)
            triggered[cures] = (self.rates / self.odds)[cures]
            triggered /= triggered.sum() or 1
            is_near = self.stage_of == self.stage_of[triggered.argmax()]
            roles = np.array((triggered, is_open * is_near - triggered, is_open & ~is_near))
            met += roles
            mended += roles * is_mended
        # A switch that was hardly met keeps what was believed of it.
        self.mended = (mended + 1e-6 * self.mended) / (met + 1e-6)


def _mended_in(book: Troubleshooting, world: Worlds) -> list[int]:
    """The switches that a crew leaves closed, if they were open."""
    observe, switches = book.problem.observer(world), list[int]()
    following = step = book.first
    while following:
        step, operation = following, following.operation
        switches += operation.switches
        if operation.shows and operation.is_sure_test:
            switches.append(operation.number)
        following = book.after(step, observe(step.position[1], operation.number))
    return switches + members(book.faults_left(step)) if step else []


def _rate_and_odds(part: Part, settings: Settings) -> tuple[float, float]:
    if part.mtbf is None:
        p, q = part.chances()
        odds = min(q / (p or 1e-300), MOST_ODDS)
        return odds / part.mttr if part.mttr else 0, odds
    if part.on_failure == "hidden":
        return 1 / part.mtbf, 1e-3
    wait = settings.travel + settings.mean_wait if part.on_failure == "alarm" else 0
    return 1 / part.mtbf, (wait + (part.mttr or 0)) / part.mtbf

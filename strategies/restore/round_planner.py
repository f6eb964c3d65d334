"""From a state of the restore job to its round, which is the base policy of `suspect.py`.

- A *round* (`rounds.py`) visits some *stops* in a fixed order, and tests and mends the switches of
  each until the circuit closes. A stop is a stage, or a part of one.
- A *suspect* is a switch that may be open, and on which the circuit still depends. A stop's best
  *treatment* (`treatments.py`) comes from a table with 3ⁿ rows for n suspects, so a stage with many
  is *too wide*.
- A *path* is a set of switches whose being closed is enough to close the circuit.
- A replacement *needs proof* if it is allowed only once its switch is known to be open, or has read
  open. An action is *offered* if the job allows it and it may be of use now.

A round solves a simpler problem, in which the stages are independent, tests never err and every
action is allowed. This file poses that problem. An erring test is made dearer instead, what is not
allowed gets a penalty price, and a stage that is too wide is cut up.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ...networks.network import OPEN
from ..jobs.outage.mending import MendingModel
from ..jobs.outage.restoring import RestoreJob
from ..jobs.outage.worlds import NONE
from ..jobs.situation import Situation
from ..knowledge import Inference, Knowledge
from ..memo import Memo
from .cheapest_path import cheapest_path
from .rounds import Stops, best_round
from .treatments import Remedies
from .trust import trust_in
from .tuning import RestoreRuleTuning

_PENALTY_FACTOR = 3
"""A penalty price is over this many times the price of all actions and the dearest errand."""

_NEARLY_SURE = 1 - 1e-15
"""The most chance for a switch that may be closed, since a treatment takes 1 as proof."""
_TINY = 1e-100
"""Keeps a chance or a price above 0."""

# Rough loop steps, from which the kernel tells whether it is worth compiling.
_STEPS_PER_TABLE_ROW = 100
_STEPS_PER_CUBED_STOP = 20


class Round(NamedTuple):
    cost: float
    """An estimate of the expected cost of restoring the circuit."""
    actions: list[int]
    """The first action at each stop, in order, where it may be taken now."""
    openings: list[int]
    """The first action of each treatment that was considered for the first stop."""


class _Stop(NamedTuple):
    """One entry of `Stops`."""

    function: int
    """Its root in the circuit's decision diagram, or NONE for a single switch of a path."""
    chance: float
    """The chance that it is open."""
    switches: list[int]
    """Its suspects."""


class RoundPlanner:
    """Finds the round for any state of one job, and remembers it."""

    def __init__(self, job: RestoreJob, tuning: RestoreRuleTuning) -> None:
        model = job.model
        self._job = job
        self._model = model
        self._tuning = tuning
        self._rounds = Memo(model.inference.memo_size)
        self._stage_of: list[int] = model.inference.stage_of.tolist()
        self._members = _members_by_stage(model.inference)
        # A copy, as numba would compile again for an array that is read-only.
        self._q = np.array((model.alarm or model.plain).q)

        self.trust = trust_in(model.actions, tuning.min_youden_index)
        """For each action, (1 − miss − false alarm)², by which its price is divided. It takes
        about 1 / trust readings of an erring test to tell as much as one true reading."""

        # The penalty is finite, so that a look-ahead sees the gain of a test that avoids it.
        dearest_errand = job.tariff.errand_prices(job.tariff.access.start).max()
        # The 1 keeps it above 0 where everything is free.
        penalty = _PENALTY_FACTOR * float(job.costs.sum() + dearest_errand) + 1
        self._prices = job.costs / self.trust
        # An action that is never allowed costs as much as a penalty for every switch.
        self._prices[list(model.barred)] = penalty * model.size
        self._test_prices = self._prices[model.numbering.own_tests].copy()
        self._mend_prices, self._mends = _cheapest_mends(model, self._prices, 0)
        self._swap_prices, self._swaps = _cheapest_mends(model, self._prices, penalty)

    def round(self, state: Situation) -> Round:
        return self._rounds.of(self._round, state)

    def offered(self, state: Situation) -> Bools:
        """The actions that the model offers, less the tests that have read closed too often.

        Otherwise a free test that can miss would come first for ever.
        """
        offered = self._model.offered(state).copy()
        for readings in state.known.readings:
            if not readings.is_stale and readings.closeds >= self._model.most_readings:
                offered[readings.test] = False
        return offered

    def _round(self, state: Situation) -> Round:
        tariff = self._job.tariff
        remedies = self._remedies(state.known)
        offered = self.offered(state)
        stops = self._stops(state, remedies, offered)
        table_rows = (3 ** np.diff(stops.starts)).sum()
        steps = _STEPS_PER_TABLE_ROW * table_rows + _STEPS_PER_CUBED_STOP * len(stops.chances) ** 3
        cost, actions, openings = best_round.sized(steps)(
            self._model.arrays,
            tariff.arrays(state.place),
            tariff.spot_of,
            remedies,
            stops,
            self._tuning.rounds,
        )
        offered_actions = actions[offered[actions]].tolist()
        return Round(cost, offered_actions, openings[openings != NONE].tolist())

    def _remedies(self, known: Knowledge) -> Remedies:
        """The odds and prices of the switches now. One that has read open needs no more proof."""
        opened, closed = self._model.prior.marginals(known).switches.T
        shown = self._model.shown_open(known)
        return Remedies(
            is_open=np.where(closed, opened.clip(max=_NEARLY_SURE), 1),
            q=self._q,
            test_prices=self._test_prices,
            swap_prices=np.where(shown, self._mend_prices, self._swap_prices),
            swaps=np.where(shown, self._mends, self._swaps),
            mend_prices=self._mend_prices,
            mends=self._mends,
        )

    def _stops(self, state: Situation, remedies: Remedies, offered: Bools) -> Stops:
        """The stages that may be open, cut into stops that each fit a table.

        A stage that is too wide is replaced by the members of the top series that it is written as.
        One that is still too wide is replaced by its switches on the cheapest path, since to close
        those closes it.
        """
        max_width = self._tuning.max_stop_width
        parts = self._stages_or_members(state.known)
        stops = [part for part in parts if len(part.switches) <= max_width]
        if len(stops) < len(parts):
            path = self._cheapest_path(remedies)
            for part in parts:
                if len(part.switches) > max_width:
                    stops += _stops_on_path(part, path, remedies.is_open)

        functions, chances, switches = zip(*stops, strict=True)
        sections = self._sections_for(state, offered, functions)
        return Stops(
            chances=np.array(chances).clip(_TINY, 1),
            functions=np.array(functions),
            starts=np.cumsum([0, *map(len, switches)]),
            switches=np.array([*chain.from_iterable(switches)]),
            sections=sections,
            section_prices=self._prices[sections],  # meaningless where the section is NONE
        )

    def _stages_or_members(self, known: Knowledge) -> list[_Stop]:
        """Each stage that has suspects; or its members, if it is too wide and has several."""
        model = self._model
        suspects = model.suspects(known)
        by_stage: dict[int, list[int]] = {}
        for switch in suspects.nonzero()[0].tolist():
            by_stage.setdefault(self._stage_of[switch], []).append(switch)
        stage_chances = model.prior.marginals(known).stages[:, OPEN].tolist()

        parts: list[_Stop] = []
        for stage, switches in by_stage.items():
            members = self._members.get(stage, {})
            if len(switches) <= self._tuning.max_stop_width or len(members) < 2:
                parts.append(_Stop(model.inference.stages[stage], stage_chances[stage], switches))
                continue
            member_chances = model.prior.odds(known, *members)[:, OPEN].tolist()
            for (member, own), chance in zip(members.items(), member_chances, strict=True):
                own_suspects = [switch for switch in own if suspects[switch]]
                if chance and own_suspects:
                    parts.append(_Stop(member, chance, own_suspects))
        return parts

    def _cheapest_path(self, remedies: Remedies) -> set[int]:
        """The path whose switches are cheapest to make sure of, each by a test or by a swap.

        The first way costs the test, unless the switch is surely open, and the mend if it is open.
        """
        is_open = remedies.is_open
        testing = np.where(is_open < 1, remedies.test_prices, 0)
        by_test = testing + is_open * remedies.mend_prices
        prices = np.minimum(by_test, remedies.swap_prices)
        # Only a switch that is surely closed is free, so it wins against one with a free remedy.
        return set(cheapest_path(self._model, np.where(is_open > 0, prices + _TINY, 0)))

    def _sections_for(self, state: Situation, offered: Bools, functions: Sequence[int]) -> Ints:
        """For each of `functions`, the cheapest section test of it and no other, or NONE."""
        cheapest = dict.fromkeys(functions, NONE)
        sections = self._model.sections
        tests = sections[offered[sections]]
        if len(tests):
            read_by = self._model.inference.series  # the functions that each test reads in series
            in_doubt = set(functions)
            dearest_first = tests[(-self._job.prices(state)[tests]).argsort()]
            for test in dearest_first.tolist():  # so that a cheaper test overwrites a dearer one
                read = in_doubt & read_by[test]
                if len(read) == 1:
                    cheapest[read.pop()] = test
        return np.array([cheapest[function] for function in functions])


def _members_by_stage(inference: Inference) -> dict[int, dict[int, list[int]]]:
    """For each stage that is written as several members, the function and switches of each.

    The members of the written top series fall into one stage where they share a switch.
    """
    by_stage: dict[int, dict[int, list[int]]] = {}
    for member in sorted(set(inference.members) - set(inference.stages)):
        is_relevant = inference.relevant_switches(inference.no_knowledge, member)
        switches = np.flatnonzero(is_relevant).tolist()
        if switches:
            stage = int(inference.stage_of[switches[0]])
            by_stage.setdefault(stage, {})[member] = switches
    return by_stage


def _cheapest_mends(model: MendingModel, prices: Floats, penalty: float) -> tuple[Floats, Ints]:
    """The price and the number of each switch's cheapest mend that never fails.

    `prices` are those of all actions. `penalty` is added to each replacement that needs proof. So
    it is 0 for switches that are known to be open, and high for swaps.
    """
    mends = model.numbering.replacement_of(np.arange(model.size))
    least = prices[mends] + np.where(model.needs_proof, penalty, 0)
    for repair in model.repairs:
        if model.actions[repair].success != 1:
            continue
        for switch in model.inference.switches_of[repair]:
            if prices[repair] < least[switch]:
                least[switch] = prices[repair]
                mends[switch] = repair
    return least, mends


def _stops_on_path(wide: _Stop, path: set[int], is_open: Floats) -> list[_Stop]:
    """A stop for each suspect of `wide` on `path`, or for each of them all if none is on it.

    Their chances are scaled down, if need be, to add up to no more than that of `wide`. A switch
    that is surely open takes the whole of that chance.
    """
    switches = sorted(path.intersection(wide.switches)) or wide.switches
    own_chances = is_open[switches]
    scale = min(wide.chance / own_chances.sum(), 1)
    chances = np.where(own_chances < 1, own_chances * scale, wide.chance).tolist()
    return [_Stop(NONE, chance, [switch]) for switch, chance in zip(switches, chances, strict=True)]

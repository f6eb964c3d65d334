"""The restore job's fast rule: the likeliest cure for its price comes first.

Own tests and swaps are ranked so by `rounds.py`, a stage at a time. A section test or a repair is
taken instead if the round that is left after it is cheaper by more than its price.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ...networks.network import CLOSED, OPEN
from ..core.policy import Policy
from ..effort.work import Weighed, step_work
from ..jobs.outage.restoring import RestoreJob
from ..jobs.outage.worlds import NONE
from ..jobs.situation import Situation
from ..memo import Memo
from ..ties import TOLERANCE, best_first, per_cost
from .baselines import cheapest, free_test
from .checklist import cheapest_path
from .rounds import MOST_POLISHED, Stops, best_round
from .treatments import WIDEST, Remedies

MOST_TRIED, MOST_PAIRED = 5, 3
"""Actions that are weighed against the round; and of those, against each other in both orders."""

EXPECTED = 0.7
"""An outcome that is likelier than this is little news."""

MARGINS = 0.02, 0.1
"""By how much a switch's own action, and any other, may lose to the round and yet be paired."""

LOOKING_WORK = 40_000
"""Counted microseconds for one choice, which shorten those lists on a large network."""


class Round(NamedTuple):
    cost: float
    actions: list[int]
    """The first action at each stop, in order, where it may be taken now."""
    openings: list[int]
    """The ways to begin at its first stop."""


def suspect(problem: RestoreJob) -> Policy:
    key = problem.costs.tobytes(), problem.model.barred
    rule = problem.model.prior.rules.of(lambda *key: Suspect(problem), *key)
    has_others = len(problem.model.actions) > problem.model.numbering.first_other
    return Weighed(rule, min((20 if has_others else 3) * step_work(problem), LOOKING_WORK))


class Suspect:
    def __init__(self, problem: RestoreJob) -> None:
        self.problem, self._otherwise = problem, cheapest(problem)
        size, actions = problem.model.size, problem.model.actions
        self._rounds, self._choices = (
            Memo(problem.model.inference.memo_size),
            Memo(problem.model.inference.memo_size),
        )
        self._trust = np.array([max(abs(1 - a.miss - a.false_alarm), 0.01) for a in actions]) ** 2
        self._sections = problem.model.sections
        self._numbering = numbering = problem.model.numbering
        inference = problem.model.inference
        self._stage_of: list[int] = inference.stage_of.tolist()
        self._members: dict[int, dict[int, list[int]]] = {}
        for member in sorted(set(inference.members) - set(inference.stages)):
            if (
                own := inference.relevant_switches(inference.no_knowledge, member)
                .nonzero()[0]
                .tolist()
            ):
                self._members.setdefault(self._stage_of[own[0]], {})[member] = own
        self._tried = int(np.clip(LOOKING_WORK / step_work(problem) / 16, 2, MOST_TRIED))
        self._estimates = Memo(inference.memo_size)
        # What is not allowed is dearer than all else, as a section test must make up for it.
        self._dear = (
            3
            * float(
                problem.costs.sum()
                + problem.tariff.errand_prices(problem.tariff.access.start).max()
            )
            + 1
        )
        prices = problem.costs / self._trust
        self._prices = prices
        prices[list(problem.model.barred)] = self._dear * size
        self._test_prices = prices[numbering.own_tests].copy()
        mends = numbering.replacement_of(np.arange(size))
        ways = []
        for own in prices[mends] + self._dear * problem.model.needs_proof, prices[mends]:
            ways += own, (best := mends.copy())
            for repair in (each for each in problem.model.repairs if actions[each].success == 1):
                for switch in problem.model.inference.switches_of[repair]:
                    if prices[repair] < own[switch]:
                        own[switch], best[switch] = prices[repair], repair
        self._swap_prices, self._swaps, self._mend_prices, self._mends = ways

    def __call__(self, state: Situation) -> int:
        return self._choices.of(self._choose, self.problem.canonical_state(state))

    def at_first_sight(self, state: Situation) -> int:
        """A free test, or else the first action of the round, with nothing weighed against it."""
        if (test := free_test(self.problem, state)) is not None:
            return test
        return actions[0] if (actions := self.round(state).actions) else self._otherwise(state)

    def _choose(self, state: Situation) -> int:
        if (test := free_test(self.problem, state)) is not None:
            return test
        usual = [self.at_first_sight(state)]
        if not (others := self._candidates(state, usual[0])):
            return usual[0]
        costs = {action: self._cost_with(state, action) for action in others}
        bar, is_other = self._cost_with(state, usual[0]), self._numbering.is_other
        others.sort(key=costs.__getitem__)
        rivals = [each for each in others if costs[each] < bar * (1 + MARGINS[is_other(each)])]
        rivals = usual + rivals[: min(MOST_PAIRED, self._tried - 1)]
        if len(rivals) == 1:
            return usual[0]
        paired = np.array([self._cost_with(state, action, rivals) for action in rivals])
        return rivals[int(np.argmax(paired <= paired.min() * (1 + TOLERANCE)))]

    def _cost_with(
        self, state: Situation, action: int, then: Sequence[int] = (), may_split: bool = True
    ) -> float:
        """Of `action`, then maybe one of `then`, and then a round."""
        problem, cost = self.problem, self.problem.price(state, action)
        for outcome, chance in enumerate(problem.chances(state, action)):
            after = problem.after(state, action, outcome) if chance > 1e-12 else None
            if after is not None and problem.verdict(after) is None:
                seconds = (each for each in then if problem.is_useful(after, each))
                costs = (self._cost_with(after, each) for each in seconds if chance > 1e-3)
                splits = may_split and chance > 0.02 and self._tried == MOST_TRIED
                rest = self._estimates.of(self._split, after) if splits else self.round(after).cost
                # After little news, a round that looks cheap must not put off the usual action.
                is_put_off = then and chance > EXPECTED and problem.is_useful(after, then[0])
                cost += chance * (min(costs) if is_put_off else min([rest, *costs]))
        return cost

    def _split(self, state: Situation) -> float:
        """A round knows no test that spans stages. So its cost, or less after the best of those."""
        plain = self.round(state).cost
        tests = self._sections[self.problem.model.offered(state)[self._sections]]
        # A split saves about the same share of the round as its rarer reading has.
        savings = self.gains(state, tests) * plain - self.prices(state)[tests]
        if not (savings > 0).any():
            return plain
        return min(plain, self._cost_with(state, int(tests[savings.argmax()]), may_split=False))

    def _candidates(self, state: Situation, usual: int) -> list[int]:
        """The actions of most merit that a round leaves out or misjudges."""
        problem, numbering = self.problem, self._numbering
        offered = self._offered(state)
        others = numbering.first_other + np.flatnonzero(offered[numbering.others])
        merits = per_cost(self.gains(state, others), self.prices(state)[others])
        chosen = others[best_first(merits)[: self._tried]].tolist()
        if len(actions := self.round(state).actions) <= MOST_POLISHED:
            chosen += actions[1 : self._tried - 1] + self.round(state).openings
        switch = numbering.switch_of(usual)
        if not numbering.is_other(usual) and problem.model.actions[switch].errs:
            chosen += switch, numbering.replacement_of(switch)
        return [action for action in dict.fromkeys(chosen) if action != usual and offered[action]]

    def _offered(self, state: Situation) -> Bools:
        """Less the tests that have passed so often that a free one would come first for ever."""
        offered = self.problem.model.offered(state).copy()
        for each in state.known.readings:
            offered[each.test] &= each.is_stale or each.closeds < self.problem.model.most_readings
        return offered

    def prices(self, state: Situation) -> Floats:
        return self.problem.prices(state)

    def gains(self, state: Situation, actions: Ints) -> Floats:
        """A repair's chance of being the cure; for a test, the chance of its rarer reading."""
        problem = self.problem
        gains = problem.model.prior.marginals(state.known).tests[actions].min(axis=1)
        for at in np.flatnonzero(~problem.model.is_test[actions]):
            gains[at] = problem.chances(state, actions[at])[CLOSED]
        return gains * self._trust[actions]

    def round(self, state: Situation) -> Round:
        return self._rounds.of(self._round, state)

    def _round(self, state: Situation) -> Round:
        problem, known = self.problem, state.known
        opened, closed = problem.model.prior.marginals(known).switches.T
        is_open = np.where(closed, opened.clip(max=1 - 1e-15), 1)
        shown = problem.model.shown_open(known) if known.readings else closed == 0
        remedies = Remedies(
            is_open,
            (problem.model.alarm or problem.model.plain).q + 0,
            self._test_prices,
            np.where(shown, self._mend_prices, self._swap_prices),
            np.where(shown, self._mends, self._swaps),
            self._mend_prices,
            self._mends,
        )
        offered = self._offered(state)
        stops = self._stops(state, remedies, offered)
        work = 100 * (3 ** np.diff(stops.starts)).sum() + 20 * len(stops.chances) ** 3
        arrays = problem.model.arrays, problem.tariff.arrays(state.place), problem.tariff.spot_of
        cost, actions, openings = best_round.sized(work)(*arrays, remedies, stops)
        return Round(cost, actions[offered[actions]].tolist(), openings[openings >= 0].tolist())

    def _stops(self, state: Situation, remedies: Remedies, offered: Bools) -> Stops:
        """A stage that is too wide for a table stands as the members that it is written as, and
        one of those that is still too wide as the switches on its cheapest path."""
        problem, inference, known = self.problem, self.problem.model.inference, state.known
        suspects, by_stage = problem.model.suspects(known), dict[int, list[int]]()
        for switch in suspects.nonzero()[0].tolist():
            by_stage.setdefault(self._stage_of[switch], []).append(switch)
        chances = problem.model.prior.marginals(known).stages[:, OPEN].tolist()
        parts: list[tuple[int, float, list[int]]] = []
        for stage, switches in by_stage.items():
            if len(switches) <= WIDEST or len(members := self._members.get(stage, {})) < 2:
                parts.append((inference.stages[stage], chances[stage], switches))
                continue
            odds = problem.model.prior.odds(known, *members)[:, OPEN].tolist()
            for (member, own), chance in zip(members.items(), odds, strict=True):
                if chance and (left := [switch for switch in own if suspects[switch]]):
                    parts.append((member, chance, left))
        stops = [part for part in parts if len(part[2]) <= WIDEST]
        if len(stops) < len(parts):
            path = set(self._path(remedies))
            for _, chance, switches in (part for part in parts if len(part[2]) > WIDEST):
                needed = sorted(path.intersection(switches)) or switches
                shares = remedies.is_open[needed]
                shares = np.where(shares < 1, shares * min(chance / shares.sum(), 1), chance)
                stops += (
                    (NONE, *each) for each in zip(shares, ([at] for at in needed), strict=True)
                )
        functions, shares, switches = zip(*stops, strict=True)
        sections = self._sections_for(state, offered, functions)
        return Stops(
            np.array(shares).clip(1e-100, 1),
            np.array(functions),
            np.cumsum([0, *map(len, switches)]),
            np.array([*chain.from_iterable(switches)]),
            sections,
            self._prices[sections],
        )

    def _sections_for(self, state: Situation, offered: Bools, functions: Sequence[int]) -> Ints:
        """For each, the cheapest test that reads it and nothing else that may be open."""
        best = dict.fromkeys(functions, NONE)
        if len(tests := self._sections[offered[self._sections]]):
            series, in_doubt = self.problem.model.inference.series, set(functions)
            for test in tests[(-self.prices(state)[tests]).argsort()].tolist():
                if len(read := in_doubt & series[test]) == 1:
                    best[read.pop()] = test
        return np.array([best[function] for function in functions])

    def _path(self, remedies: Remedies) -> list[int]:
        tested = self._test_prices * (remedies.is_open < 1) + remedies.is_open * self._mend_prices
        prices = np.minimum(tested, remedies.swap_prices)
        return cheapest_path(self.problem, np.where(remedies.is_open > 0, prices + 1e-100, 0))

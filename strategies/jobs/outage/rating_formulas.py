"""The ratings of `ratings.py` in symbols, at the start of an incident.

The stages of the top series are independent, so every chance is made of one term for each stage.
After an alarm just one stage is open. Then a set of switches is the cure with a weight of

    sum, over the stages, of (the rate of the alarms there that it cures) / P(the stage is closed).
"""

from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np
import sympy

from ....networks.symbolic_odds import MAX_SWITCHES
from ....networks.symbols import Keep, too_large
from ....networks.wording import Rating
from ...knowledge.functions import FALSE, TRUE
from ..situation import Situation
from ..tariff import Tariff
from .mending import MendingModel
from .ratings import rating

MOST_IN_A_STAGE, MOST_FACTORED = 24, 6


def rating_formulas(model: MendingModel, tariff: Tariff, keep: Keep, with_q: bool) -> list[Rating]:
    """In p, q and r (the rate) of each switch, C of each action, S of a set-up and J of a journey.

    Figures outside `keep` are filled in, to six digits.
    """
    start = Situation(model.start, tariff.access.start)
    cures = _CureWeights(model, keep, with_q)
    mendable = set(np.flatnonzero(model.mendable).tolist())
    whole, rated = cures.weight(mendable, mendable), list[Rating]()
    for test in np.flatnonzero(model.offered(start)).tolist():
        action = model.actions[test]
        price = _figure(f"C_{action.label}", tariff.costs[test], keep)
        for chore in tariff.errand(start.place, test).chores:
            letter = "J" if chore.verb == "go to" else "S"
            price += _figure(f"{letter}_{chore.name}", tariff.access.price([chore]), keep)
        cure = cures.weight(model.inference.switches_of[test], mendable) / whole
        rated.append(rating(action, _rounded(action.success) * cure, price))
    return rated


def _figure(name: str, value: float, keep: Keep) -> Any:
    return sympy.Symbol(name) if keep is None or name in keep else _rounded(value)


def _rounded(value: float) -> Any:
    return sympy.Rational(f"{value:.6g}")


class _CureWeights:
    def __init__(self, model: MendingModel, keep: Keep, with_q: bool) -> None:
        self.inference = inference = model.inference
        self.has_alarm, names = model.alarm is not None, model.plain.names
        self.members = [
            np.flatnonzero(inference.stage_of == stage).tolist()
            for stage in range(len(inference.stages))
        ]
        if len(names) > MAX_SWITCHES or max(map(len, self.members)) > MOST_IN_A_STAGE:
            most = f"{MAX_SWITCHES} switches, or {MOST_IN_A_STAGE} in one redundant stage"
            raise too_large(f"hold over {most}", "take a part of the network")
        odds, self.figures = model.alarm or model.plain, dict[int, tuple[Any, Any, Any]]()
        for switch, name in enumerate(names):
            if keep is None or f"p_{name}" in keep:
                p = sympy.Symbol(f"p_{name}")
                q = sympy.Symbol(f"q_{name}") if with_q and keep is None else 1 - p
            else:
                p = 1 - (q := _figure(f"q_{name}", odds.q[switch], keep))
            rate = _figure(f"r_{name}", model.alarm.rates[switch], keep) if model.alarm else 0
            self.figures[int(inference.levels[switch])] = p, q, rate
        self._known: dict[int, Any] = {FALSE: sympy.S.Zero, TRUE: sympy.S.One}
        self._alarms = cache(self._alarms_in)

    def weight(self, switches: Collection[int], mendable: Collection[int]) -> Any:
        """Of the outages that mending `switches` ends, among those that `mendable` ones could."""
        inference, ended = self.inference, list[int]()
        for stage, own in zip(inference.stages, self.members, strict=True):
            cured, curable = (
                inference.with_closed(stage, [at for at in own if at in mended])
                for mended in (switches, mendable)
            )
            ended.append(inference.functions.choice(cured, curable, FALSE))
        if self.has_alarm:
            return sympy.Add(*map(self._alarms, range(len(ended)), ended))
        pairs = list(zip(inference.stages, ended, strict=True))
        alike = sympy.Mul(*(self._closed(stage) for stage, end in pairs if stage == end))
        changed = [pair for pair in pairs if pair[0] != pair[1]]
        if len(changed) == 1:
            [(stage, end)] = changed
            return alike * self._closed(inference.functions.choice(stage, FALSE, end))
        before, after = (sympy.Mul(*(self._closed(pair[at]) for pair in changed)) for at in (0, 1))
        return alike * (after - before)

    def _alarms_in(self, stage: int, ended: int) -> Any:
        """The rate at which `stage` opens in a state in which `ended` is closed."""
        functions, function = self.inference.functions, self.inference.stages[stage]
        terms = []
        for level in self.inference.levels[self.members[stage]].tolist():
            opened, closed, cured = (
                functions.rebuilt(root, {FALSE: FALSE, TRUE: TRUE}, {level: value})
                for root, value in ((function, 0), (function, 1), (ended, 0))
            )
            decides = functions.choice(opened, FALSE, functions.choice(closed, cured, FALSE))
            p, _, rate = self.figures[level]
            terms.append(rate * p * self._closed(decides))
        rate = sympy.Add(*terms) / self._closed(function)
        return sympy.factor_terms(rate) if len(terms) <= MOST_FACTORED else rate

    def _closed(self, function: int) -> Any:
        for node in self.inference.functions.below(function, self._known):
            level, if_open, if_closed, _ = self.inference.functions.rows[node]
            p, q, _ = self.figures[level]
            self._known[node] = p * self._known[if_closed] + q * self._known[if_open]
        return self._known[function]

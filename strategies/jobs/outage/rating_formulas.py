"""The efficiency index of each action in symbols, at the start of an outage, for reports.

An action's *rating* (`ratings.py`) is its chance of being the cure, its price, and their ratio. It
is the cure if closing the switches that it reads or mends would close the circuit.

The stages of the top series are independent, so every chance is made of one term for each stage. A
stage is a Boolean function, known by the number of its root in a decision diagram. Its term comes
from Shannon's expansion, P = p P₁ + q P₀.

A *weight* is a chance up to a factor that all outages share. An action's chance of being the cure
is the weight of the outages that it ends, over the weight of all that a crew can end. With no
alarm, the weight of those that a set of switches ends is

    Π over the stages of P(closed once they are mended)  −  Π over the stages of P(closed).

After an alarm just one stage is open, and the others are closed. Dividing by the chance that all
the stages are closed, that weight is then

    Σ over the stages of (the rate of the alarms there that they cure) / P(the stage is closed).
"""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy

from ....networks.network import CLOSED, OPEN
from ....networks.symbolic_odds import MAX_SWITCHES
from ....networks.symbols import Keep, too_large
from ....networks.wording import Rating
from ...knowledge.functions import FALSE, TRUE
from ..access import Place
from ..situation import Situation
from ..tariff import Tariff
from .mending import MendingModel
from .ratings import rating

MAX_SWITCHES_IN_A_STAGE = 24
"""A wider stage is refused."""

_MAX_FACTORED_TERMS = 6
"""Common factors are taken out of a stage's rate only if it has no more terms, as that is slow."""


def rating_formulas(model: MendingModel, tariff: Tariff, keep: Keep, with_q: bool) -> list[Rating]:
    """The rating of each action that is offered at the start, as sympy expressions.

    The symbols are p, q and r (the rate) of a switch, C of an action, S of a set-up and J of a
    journey, with names such as "p_fuse". Those named in `keep` stay, or all if it is None. The
    others are filled in, to six digits. q is written as 1 − p, unless `with_q` and every symbol is
    kept.
    """
    start = Situation(model.start, tariff.access.start)
    weights = _CureWeights(model, keep, with_q)
    whole = weights.ended_by(weights.mendable)
    rated = []
    for number in np.flatnonzero(model.offered(start)).tolist():
        action = model.actions[number]
        cure = weights.ended_by(model.inference.switches_of[number]) / whole
        price = _price(tariff, start.place, number, keep)
        rated.append(rating(action, _rounded(action.success) * cure, price))
    return rated


def _price(tariff: Tariff, place: Place, action: int, keep: Keep) -> Any:
    """The price of `action` plus those of the journey and set-ups before it, from `place`."""
    price = _figure(f"C_{tariff.actions[action].label}", tariff.costs[action], keep)
    for chore in tariff.errand(place, action).chores:
        letter = "J" if chore.verb == "go to" else "S"
        price += _figure(f"{letter}_{chore.name}", tariff.access.price([chore]), keep)
    return price


def _figure(name: str, value: float, keep: Keep) -> Any:
    """The symbol `name` if it is kept, and else `value`."""
    return sympy.Symbol(name) if keep is None or name in keep else _rounded(value)


def _rounded(value: float) -> Any:
    return sympy.Rational(f"{value:.6g}")


class _SwitchFigures(NamedTuple):
    """One switch's chances of being closed and open, and its failure rate, in sympy's terms."""

    p: Any
    q: Any
    rate: Any


def _switch_figures(model: MendingModel, switch: int, keep: Keep, with_q: bool) -> _SwitchFigures:
    name = model.plain.names[switch]
    if keep is None or f"p_{name}" in keep:
        p = sympy.Symbol(f"p_{name}")
        q = sympy.Symbol(f"q_{name}") if with_q and keep is None else 1 - p
    else:
        q = _figure(f"q_{name}", (model.alarm or model.plain).q[switch], keep)
        p = 1 - q
    rate = _figure(f"r_{name}", model.alarm.rates[switch], keep) if model.alarm else 0
    return _SwitchFigures(p, q, rate)


class _CureWeights:
    """The weights of the module's formulas, for one model.

    A stage's *ended* function is closed in the worlds in which that stage would be closed after
    the mends in question, and also after all the mends that a crew can make.
    """

    def __init__(self, model: MendingModel, keep: Keep, with_q: bool) -> None:
        inference = model.inference
        self._inference = inference
        self._functions = inference.functions
        self._has_alarm = model.alarm is not None
        self.mendable = set(np.flatnonzero(model.mendable).tolist())
        self._switches_in = [
            np.flatnonzero(inference.stage_of == stage).tolist()
            for stage in range(len(inference.stages))
        ]
        widest = max(map(len, self._switches_in))
        if model.size > MAX_SWITCHES or widest > MAX_SWITCHES_IN_A_STAGE:
            most = f"{MAX_SWITCHES} switches, or {MAX_SWITCHES_IN_A_STAGE} in one redundant stage"
            raise too_large(f"hold over {most}", "take a part of the network")
        self._figures_at = {
            int(inference.levels[switch]): _switch_figures(model, switch, keep, with_q)
            for switch in range(model.size)
        }
        """The figures of the switch on each level."""
        self._closed_chances: dict[int, Any] = {FALSE: sympy.S.Zero, TRUE: sympy.S.One}
        self._cached_alarm_weight = cache(self._alarm_weight)

    def ended_by(self, switches: Collection[int]) -> Any:
        """The weight of the outages that mending `switches` ends, of those that a crew can end."""
        ended = [self._ended(stage, switches) for stage in range(len(self._switches_in))]
        if self._has_alarm:
            return sympy.Add(*(self._cached_alarm_weight(*each) for each in enumerate(ended)))
        return self._weight_without_alarm(ended)

    def _ended(self, stage: int, mended: Collection[int]) -> int:
        """The ended function of the stage with this number."""
        function = self._inference.stages[stage]
        own = self._switches_in[stage]
        cured = self._inference.with_closed(function, [at for at in own if at in mended])
        curable = self._inference.with_closed(function, [at for at in own if at in self.mendable])
        return self._both(cured, curable)

    def _weight_without_alarm(self, ended: list[int]) -> Any:
        """The module's first formula, with the stages that the mends leave alone factored out."""
        pairs = list(zip(self._inference.stages, ended, strict=True))
        untouched = sympy.Mul(*(self._p_closed(stage) for stage, end in pairs if stage == end))
        changed = [(stage, end) for stage, end in pairs if stage != end]
        if len(changed) == 1:  # the difference is then one chance, and is shorter written so
            [(stage, end)] = changed
            return untouched * self._p_closed(self._only(end, but_not=stage))
        before = sympy.Mul(*(self._p_closed(stage) for stage, _ in changed))
        after = sympy.Mul(*(self._p_closed(end) for _, end in changed))
        return untouched * (after - before)

    def _alarm_weight(self, stage: int, ended: int) -> Any:
        """One term of the module's second formula, for the stage with this number.

        Its rate of cured alarms is the sum, over its switches, of r × p × P(the switch is critical,
        and `ended` is closed with that switch open). A switch is critical where the stage is closed
        with it and open without it.
        """
        function = self._inference.stages[stage]
        terms = []
        for level in self._inference.levels[self._switches_in[stage]].tolist():
            if_open = self._restricted(function, level, OPEN)
            if_closed = self._restricted(function, level, CLOSED)
            is_cured = self._restricted(ended, level, OPEN)
            is_cured_alarm = self._only(self._both(if_closed, is_cured), but_not=if_open)
            figures = self._figures_at[level]
            terms.append(figures.rate * figures.p * self._p_closed(is_cured_alarm))
        weight = sympy.Add(*terms) / self._p_closed(function)
        return sympy.factor_terms(weight) if len(terms) <= _MAX_FACTORED_TERMS else weight

    def _p_closed(self, function: int) -> Any:
        """The chance that `function` is closed, by Shannon's expansion from the bottom up."""
        chances = self._closed_chances
        for node in self._functions.below(function, chances):
            level, if_open, if_closed, _ = self._functions.rows[node]
            p, q, _ = self._figures_at[level]
            chances[node] = p * chances[if_closed] + q * chances[if_open]
        return chances[function]

    # Functions made from others

    def _both(self, first: int, second: int) -> int:
        """The conjunction. `choice(a, b, c)` is the function "if a is closed then b, else c"."""
        return self._functions.choice(first, second, FALSE)

    def _only(self, function: int, but_not: int) -> int:
        """The function that is closed where `function` is closed and `but_not` is open."""
        return self._functions.choice(but_not, FALSE, function)

    def _restricted(self, function: int, level: int, value: int) -> int:
        """`function` with the switch on `level` fixed at `value`."""
        return self._functions.rebuilt(function, {FALSE: FALSE, TRUE: TRUE}, {level: value})

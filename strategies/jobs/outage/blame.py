"""The goal of a circuit that is down: find a cut, a set of known switches that opens it.

A switch may be known by its test or by elimination. The verdict's `faults` are the cut, or else the
suspects that no test can tell apart.
"""

import re
from typing import TypeAlias

import numpy as np

from ....networks.arrays import Ints
from ....networks.errors import some_of
from ....networks.network import CLOSED, OPEN, OUTCOMES
from ....networks.outcomes import OutcomeWords
from ....networks.verdict import Verdict
from ...knowledge import Knowledge
from ...knowledge.evidence import UNKNOWN
from ...memo import Memo
from ..goal import Goal
from ..job import Job
from ..kinds import DOWN
from ..situation import Situation
from .switches import SwitchModel

DOUBT = 1e-3
"""Where tests err, a switch counts as found once its chance of being closed is below this."""

MOST_TO_MINIMISE = 100
"""A cut of more switches is not made minimal, as that takes one check for each."""

MOST_NAMED = 20

DownJob: TypeAlias = Job[SwitchModel]


class Blame(Goal[SwitchModel]):
    def __init__(self, model: SwitchModel) -> None:
        self._cuts = Memo(model.inference.memo_size)

    def kind(self, model: SwitchModel) -> str:
        return DOWN

    def verdict(self, model: SwitchModel, state: Situation) -> Verdict | None:
        known = state.known
        cut = self._cuts.of(lambda found: _cut_among(model, found), _found(model, known).tobytes())
        if cut or model.offered(state).any():
            return cut
        is_open = model.prior.marginals(known).switches[:, OPEN] * model.mattering(known)
        least = DOUBT * is_open.max() if known.readings else 0
        faults = tuple(model.plain.names[switch] for switch in np.flatnonzero(is_open > least))
        return Verdict(f"one or more of {some_of(faults, MOST_NAMED)} is open", faults)

    def may_get_stuck(self, model: SwitchModel, start: Situation) -> bool:
        """With no test left, the verdict names the suspects."""
        return False

    def withheld(self, model: SwitchModel, state: Situation) -> list[int]:
        """The limit on readings is part of this goal: it says when the suspects are named."""
        return []

    def within_reach(
        self, model: SwitchModel, state: Situation, skipped: frozenset[int]
    ) -> bool | None:
        """It is, if the switches that can be tested may be enough to open the circuit."""
        if model.plain.formula.has_negated_switch:
            return None
        inference = model.inference
        untested = [at for at in skipped | model.barred if model.numbering.is_own_test(at)]
        rest = inference.with_closed(inference.circuit, untested)
        return True if inference.given(state.known, rest, OPEN) else None

    def deduced(
        self, model: SwitchModel, before: Situation | None, now: Situation
    ) -> dict[int, int]:
        odds = model.prior.marginals(now.known).switches
        is_news = ~odds.all(axis=1)
        if before is not None:
            is_news &= model.prior.marginals(before.known).switches.all(axis=1)
        switches = np.flatnonzero(is_news).tolist()
        return {switch: OPEN if odds[switch, OPEN] else CLOSED for switch in switches}

    def bears_out(self, model: SwitchModel, state: Situation, words: str) -> bool:
        """Where more is known than the verdict needs, the words may name another cut."""
        listed = re.sub(r"\s+(is|are) open$", "", words.strip(), flags=re.IGNORECASE)
        opened = np.flatnonzero(_found(model, state.known) == OPEN)
        named = np.full(model.size, UNKNOWN, np.uint8)
        for name in re.split(r",\s+|\s+and\s+", listed):
            meant = [at for at in opened if Verdict(model.plain.names[at]).allows(name)]
            if not meant:
                return False
            named[meant] = OPEN
        return _is_cut(model, named)

    def purpose(self, model: SwitchModel) -> str:
        return "find what opens the circuit"

    def premise(self) -> str:
        return ", if the circuit is down"

    def conclusion(self, model: SwitchModel, verdict: Verdict) -> str:
        """Where the user's own words give "open" another sense, the switch is named in those."""
        in_own_words = []
        for name in verdict.faults:
            test = model.actions[model.plain.test_named(name)]
            word = OutcomeWords(test, OUTCOMES).labels[OPEN]
            if word != "open":
                in_own_words.append(f"{name} {word}")
        clause = f"the circuit is open because {verdict}"
        if not in_own_words:
            return clause
        return f"{clause} (in your words: {some_of(in_own_words, MOST_NAMED)})"


def _found(model: SwitchModel, known: Knowledge) -> Ints:
    """OPEN, CLOSED or UNKNOWN for each switch."""
    opened, closed = model.prior.marginals(known).switches.T
    is_open = closed <= (DOUBT if known.readings else 0)
    otherwise = np.where(opened, UNKNOWN, CLOSED)
    return np.where(is_open, OPEN, otherwise).astype(np.uint8)


def _is_cut(model: SwitchModel, values: Ints) -> bool:
    return model.inference.must_be(model.inference.circuit, OPEN, values)


def _cut_among(model: SwitchModel, found: bytes) -> Verdict | None:
    """A minimal cut of the switches that are `found`. Behind a NOT, a closed one may be in it."""
    values = np.frombuffer(bytearray(found), np.uint8)
    may_open = OPEN in values or model.plain.formula.has_negated_switch
    if not (may_open and _is_cut(model, values)):
        return None
    only_open = np.where(values == OPEN, OPEN, UNKNOWN)
    if _is_cut(model, only_open):
        values = only_open
    members = np.flatnonzero(values != UNKNOWN)
    if len(members) <= MOST_TO_MINIMISE:
        for switch in members[::-1]:
            value = values[switch]
            values[switch] = UNKNOWN
            if not _is_cut(model, values):
                values[switch] = value
    names = np.array(model.plain.names, object)
    clauses = [_are(names[values == side].tolist(), OUTCOMES[side]) for side in (OPEN, CLOSED)]
    words = ", and ".join(filter(None, clauses))
    return Verdict(words or "it is wired so", tuple(names[values != UNKNOWN]))


def _are(names: list[str], outcome: str) -> str:
    """A clause such as "a and b are open". Empty if there are no names."""
    if not names:
        return ""
    if len(names) == 1:
        return f"{names[0]} is {outcome}"
    if len(names) > MOST_NAMED:
        return f"{some_of(names, MOST_NAMED)} are {outcome}"
    return f"{', '.join(names[:-1])} and {names[-1]} are {outcome}"

"""The goal of a circuit that is down: find a *cut*, a set of known switches that opens it.

A goal (`jobs/goal.py`) tells a `Job` when its work ends. Here the circuit is known to be open, and
nothing is mended. A switch is *found* once its state is known, by its test or by elimination. Work
ends when the found switches force the circuit open, whatever the others are, or else when no test
is left. The verdict's `faults` are the cut, or else the suspects that the tests could not tell
apart.

`prior.marginals(known).switches` has a row for each switch, with its chances of being OPEN and
CLOSED. `known.readings` is empty unless some reading that may be wrong still counts. Action i is
the test of switch i.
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
"""After readings that may be wrong, a switch is found open if it is closed with at most this
chance. A suspect is then named only if it has more than this share of the likeliest one's chance.
"""

MOST_TO_MINIMISE = 100
"""A cut of more switches is not made minimal, as that takes one check for each."""

MOST_NAMED = 20
"""The most switches that one list in a verdict's words names."""

DownJob: TypeAlias = Job[SwitchModel]


class Blame(Goal[SwitchModel]):
    def __init__(self, model: SwitchModel) -> None:
        self._cuts = Memo(model.inference.memo_size)

    def kind(self, model: SwitchModel) -> str:
        return DOWN

    def verdict(self, model: SwitchModel, state: Situation) -> Verdict | None:
        """A cut, if one is found. Otherwise it is None until no test is left, then the suspects."""
        known = state.known
        found = _found(model, known).tobytes()
        cut = self._cuts.of(lambda values: _cut_among(model, values), found)
        if cut or model.offered(state).any():
            return cut
        # Each switch's chance of being open, or 0 if it can no longer matter.
        chances = model.prior.marginals(known).switches[:, OPEN] * model.mattering(known)
        least = DOUBT * chances.max() if known.readings else 0
        faults = tuple(model.plain.names[switch] for switch in np.flatnonzero(chances > least))
        return Verdict(f"one or more of {some_of(faults, MOST_NAMED)} is open", faults)

    def may_get_stuck(self, model: SwitchModel, start: Situation) -> bool:
        """Work can always end: with no test left, the verdict names the suspects."""
        return False

    def withheld(self, model: SwitchModel, state: Situation) -> list[int]:
        """The tests that a search must allow for, though they have reached the limit on readings.

        There are none, because the limit is part of this goal: it says when the suspects are named.
        """
        return []

    def within_reach(
        self, model: SwitchModel, state: Situation, skipped: frozenset[int]
    ) -> bool | None:
        """True if a cut may be found without the `skipped` tests. None leaves that to a search.

        It may if the circuit can be open even with all the untestable switches closed, since the
        others then hold a cut. That argument fails behind a NOT, where closing a switch may open
        the circuit.
        """
        if model.plain.formula.has_negated_switch:
            return None
        inference = model.inference
        untested = [at for at in skipped | model.barred if model.numbering.is_own_test(at)]
        rest = inference.with_closed(inference.circuit, untested)
        return True if inference.given(state.known, rest, OPEN) else None

    def deduced(
        self, model: SwitchModel, before: Situation | None, now: Situation
    ) -> dict[int, int]:
        """The state of each switch that is certain `now`, and was not `before` if that is given."""
        odds = model.prior.marginals(now.known).switches
        is_news = ~odds.all(axis=1)
        if before is not None:
            is_news &= model.prior.marginals(before.known).switches.all(axis=1)
        switches = np.flatnonzero(is_news).tolist()
        return {switch: OPEN if odds[switch, OPEN] else CLOSED for switch in switches}

    def bears_out(self, model: SwitchModel, state: Situation, words: str) -> bool:
        """Whether `words`, such as "a and b are open", name found switches that form a cut.

        More may be known than the verdict needs, so a written procedure may name another cut.
        """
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
        """The verdict as a clause, with any word of the user's for open, such as "dark"."""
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
    """OPEN or CLOSED for each switch that is found, and UNKNOWN for the others."""
    opened, closed = model.prior.marginals(known).switches.T
    is_open = closed <= (DOUBT if known.readings else 0)
    otherwise = np.where(opened, UNKNOWN, CLOSED)
    return np.where(is_open, OPEN, otherwise).astype(np.uint8)


def _is_cut(model: SwitchModel, values: Ints) -> bool:
    """Whether these values of the switches open the circuit, however the UNKNOWN ones stand."""
    return model.inference.must_be(model.inference.circuit, OPEN, values)


def _cut_among(model: SwitchModel, found: bytes) -> Verdict | None:
    """A minimal cut of the found switches, or None. `found` holds the result of `_found` as bytes.

    The open switches alone are tried first, but behind a NOT a closed one may be needed too. Each
    member is then dropped in turn if the rest are still a cut. One pass is enough, since a member
    that a set cannot spare cannot be spared by any subset of it.
    """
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

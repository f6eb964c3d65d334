"""Logical filtering: the set of possible worlds, kept up to date through tests and repairs.

The models of jobs (in `strategies/jobs`) keep a `Knowledge` in their state, and update it here. A
sure outcome removes the worlds that disagree with it. A reading of a test that errs removes no
world, and is only counted, in a *tally* (`Readings`). A repair changes how later tests read the
worlds that are left. No failure figures are used here, so one `Inference` serves every `Prior`.

A world gives the value open or closed to three kinds of variable (schematic.py), each on a level:

- A *switch* variable tells how a switch stood when work began.
- A *luck* variable belongs to a repair that may fail, and is closed if that repair works.
- A *truth* variable is free until it is tied to what an erring test should read. The tally of that
  test then depends on one variable alone, which keeps the variables' weights independent.

A *function* is a Boolean function of the variables, known by its root node in a shared decision
diagram (functions.py). `reads[test]` is the function that a test reads. The *evidence* is the set
of possible worlds, as a decision diagram in an array of its own. The kernel `conjoin` (evidence.py)
keeps those of its worlds in which a function has a given outcome, with the known values filled in.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Ints
from ...networks.errors import LimitError
from ...networks.network import CLOSED, OPEN, Network
from ..memo import Memo
from .evidence import UNKNOWN, conjoin, enter_forced
from .functions import FALSE, IF_CLOSED, LEVEL, TRUE
from .schematic import MOST_TRUTH_VARIABLES, Schematic

_NODES_A_MEMO = 1_000_000
"""About how many nodes of evidence one memo may hold over all its states."""
_OVERHEAD_NODES = 20
"""What a state takes in a memo besides its evidence, counted in nodes."""
_FEWEST_MEMO_STATES = 50
"""A memo may hold this many states, however large they are."""

# Rough loop steps for each node, from which a kernel tells whether it is worth compiling.
_CONJOIN_STEPS = 40
_ENTER_FORCED_STEPS = 8


class Readings(NamedTuple):
    """The tally of an erring test, over a period in which what it should read did not change."""

    level: int
    """The variable that equals what it should read: a switch, a luck or a truth variable."""
    test: int
    opens: int
    """How often it read open."""
    closeds: int
    """How often it read closed."""
    is_stale: bool = False
    """Whether one of its switches has been mended since. The tally still tells of the past."""


class Knowledge(NamedTuple):
    """All that is known of the switches. The same facts, learnt in any order, give equal tuples."""

    evidence: bytes
    """The rows of the diagram of possible worlds, less the variables that they all agree on."""
    values: bytes
    """OPEN, CLOSED or UNKNOWN for each level, as it is now, apart from the effect of `tried`. A
    replaced switch is CLOSED."""
    tried: tuple[int, ...] = ()
    """The repairs that were made and may have failed, in ascending order."""
    readings: tuple[Readings, ...] = ()
    """The tallies of erring tests, in sorted order."""

    def arrays(self) -> tuple[Ints, Ints]:
        """Copies of the evidence and the values, as arrays that the caller may change."""
        evidence = np.frombuffer(bytearray(self.evidence), np.int32).reshape(-1, 4)
        return evidence, np.frombuffer(bytearray(self.values), np.uint8)

    def __repr__(self) -> str:
        return f"<Knowledge {hash(self) & 0xFFFFFF:06x}>"


class Inference(Schematic):
    """Takes knowledge from before an action to after it."""

    def __init__(self, network: Network, actions: Sequence[Action]) -> None:
        super().__init__(network, actions)
        # The root is the last row, so the two terminals alone are the diagram TRUE.
        every_world = self.functions.array[: TRUE + 1].tobytes()
        self.no_knowledge = Knowledge(every_world, bytes([UNKNOWN]) * self.depth)
        """The knowledge of a crew that has seen nothing, not even an alarm."""
        self.memo_size = max(
            _NODES_A_MEMO // (self.node_count + _OVERHEAD_NODES), _FEWEST_MEMO_STATES
        )
        """How many states of this network a memo may hold."""
        self._given_memo = Memo(self.memo_size)
        self._live_memo = Memo(self.memo_size)
        self._if_repaired = {repair: {FALSE: FALSE, TRUE: TRUE} for repair in self.unsure_repairs}
        """For each repair that may fail, what nodes become with its switches closed."""

    # Functions after repairs

    def after_repairs(self, function: int, tried: Iterable[int]) -> int:
        """What `function` reads after the `tried` repairs, each of which may have failed.

        One repair turns f into: if its luck is good, f with its switches closed, and else f.
        """
        for repair in tried:
            fixed = dict.fromkeys(self.levels[self.switches_of[repair]].tolist(), CLOSED)
            mended = self.functions.rebuilt(function, self._if_repaired[repair], fixed)
            works = self.functions.variable(self.luck_levels[repair])
            function = self.functions.choice(works, mended, function)
        return function

    def with_closed(self, function: int, switches: Sequence[int]) -> int:
        """The restriction of `function` in which these switches are closed."""
        fixed = dict.fromkeys(self.levels[list(switches)].tolist(), CLOSED)
        return self.functions.rebuilt(function, {FALSE: FALSE, TRUE: TRUE}, fixed)

    # Sure facts

    def just_opened(self) -> Knowledge | None:
        """What an alarm tells: the circuit was closed until one switch failed and opened it.

        Returns None if no failure can do that.
        """
        root = self.functions.just_opened(self.circuit)
        if root == FALSE:
            return None
        # The shared table up to the root is valid evidence. A conjunction with TRUE then drops the
        # rows that the root does not reach, and puts the others in their standard order.
        evidence = self.functions.array[: root + 1].tobytes()
        return self.given(self.no_knowledge._replace(evidence=evidence), TRUE, CLOSED)

    def given(self, known: Knowledge, function: int, outcome: int) -> Knowledge | None:
        """Add the fact that `function` is now surely OPEN or CLOSED. None if it cannot be so."""
        return self._given_memo.of(self._given, known, function, int(outcome))

    def _given(self, known: Knowledge, function: int, outcome: int) -> Knowledge | None:
        evidence, values = known.arrays()
        function = self.after_repairs(function, known.tried)
        evidence = self._conjoin(evidence, function, outcome, values)
        return self._normalised(known, evidence, values)

    def supposing_closed(self, known: Knowledge, switches: Bools) -> Knowledge | None:
        """What would be known if the `switches` that are marked True had been closed all along.

        Returns None if the evidence rules that out.
        """
        evidence, values = known.arrays()
        levels = self.levels[switches]
        values[levels] = CLOSED
        dropped = np.zeros(self.depth, np.uint8)
        dropped[levels] = IF_CLOSED
        evidence = self._conjoin(evidence, TRUE, CLOSED, values, dropped)
        return self._normalised(known, evidence, values)

    def _conjoin(
        self, evidence: Ints, root: int, outcome: int, values: Ints, dropped: Ints | None = None
    ) -> Ints:
        """The worlds of `evidence` in which the function `root` is `outcome`. No rows if none is.

        `dropped` is 0 for a level that stays, which is the default. Otherwise it names the one
        branch to keep at that level, which the evidence then no longer asks.
        """
        if dropped is None:
            dropped = np.zeros(self.depth, np.uint8)
        run = conjoin.sized(_CONJOIN_STEPS * (len(evidence) + self.size))
        return run(evidence, dropped, self.functions.array, root, outcome, values)

    def _normalised(self, known: Knowledge, evidence: Ints, values: Ints) -> Knowledge | None:
        """`known` with new evidence and values, in the one form that makes equal knowledge equal.

        A variable that has the same value in all possible worlds moves from the evidence into the
        values. A tally is forgotten once its variable is known and gone from the evidence, as its
        likelihood is then the same in all worlds. Returns None if the evidence has no world.
        """
        if not len(evidence):
            return None
        # The kernel writes the forced values into `values`, and returns the levels to drop.
        dropped = enter_forced.sized(_ENTER_FORCED_STEPS * len(evidence))(evidence, values)
        if dropped.any():
            evidence = self._conjoin(evidence, TRUE, CLOSED, values, dropped)
        kept: list[Readings] = []
        for tally in known.readings:
            if values[tally.level] == UNKNOWN or tally.level in evidence[:, LEVEL]:
                kept.append(tally)
            elif tally.level in self.truth_levels.get(tally.test, ()):
                values[tally.level] = UNKNOWN  # so that the truth variable can be used again
        return Knowledge(evidence.tobytes(), values.tobytes(), known.tried, tuple(kept))

    # Actions

    def after_test(self, known: Knowledge, test: int, outcome: int) -> Knowledge | None:
        """What is known once `test` has read `outcome`. None if it cannot read so.

        A false alarm reads open when the truth is closed, and a miss is the reverse. So an outcome
        is sure if the error that would give it has the chance 0, even if the other error can occur.
        """
        action = self.actions[test]
        function = self.reads[test]
        error_rate = action.false_alarm if outcome == OPEN else action.miss
        if not error_rate:
            return self.given(known, function, outcome)
        if any(self.given(known, function, truth) is None for truth in (OPEN, CLOSED)):
            return known  # the truth is known already, so a doubtful reading adds nothing
        return self._with_reading(known, test, outcome)

    def _with_reading(self, known: Knowledge, test: int, outcome: int) -> Knowledge:
        """Count a reading that may be wrong in the test's present tally, or else in a new one."""
        function = self.after_repairs(self.reads[test], known.tried)
        for tally in known.readings:
            if tally.test == test and not tally.is_stale:
                break
        else:
            # A test that reads just one variable needs no truth variable. Its node leads to FALSE
            # if that is open and to TRUE if it is closed, and has no third branch.
            level, *children = self.functions.rows[function]
            is_one_variable = children == [FALSE, TRUE, FALSE]
            if not is_one_variable:
                level, known = self._tie_truth_variable(known, test)
            tally = Readings(level, test, opens=0, closeds=0)
        if outcome == OPEN:
            counted = tally._replace(opens=tally.opens + 1)
        else:
            counted = tally._replace(closeds=tally.closeds + 1)
        readings = {*known.readings, counted} - {tally}
        return known._replace(readings=tuple(sorted(readings)))

    def _tie_truth_variable(self, known: Knowledge, test: int) -> tuple[int, Knowledge]:
        """Add the fact that an unused truth variable equals what `test` should read now.

        Returns the level of that variable, and the new knowledge.
        """
        used = {tally.level for tally in known.readings}
        level = next((each for each in self.truth_levels[test] if each not in used), None)
        if level is None:
            raise LimitError(
                f"{self.actions[test].name} errs, and was made after more than "
                f"{MOST_TRUTH_VARIABLES} repairs in its section; start again from what is now known"
            )
        is_closed = self.functions.variable(level)
        is_open = self.functions.node(level, TRUE, FALSE)
        agrees = self.functions.choice(self.reads[test], is_closed, is_open)
        tied = self.given(known, agrees, CLOSED)
        assert tied is not None
        return level, tied

    def after_mending(self, known: Knowledge, action: int) -> Knowledge:
        """What is known after a replacement or a repair, before anything is seen of its effect.

        A mend that cannot fail sets its switches' values to CLOSED. One that may fail is only
        listed in `tried`. It has one luck variable, so to try it again changes nothing. The
        evidence tells of the time when work began, and stays as it is.
        """
        values = bytearray(known.values)
        tried = known.tried
        changed = {each for each in self.switches_of[action] if values[self.levels[each]] != CLOSED}
        if action in tried or not changed:
            return known
        if action in self.luck_levels:
            tried = tuple(sorted((*tried, action)))
        else:
            for switch in changed:
                values[self.levels[switch]] = CLOSED
        readings: list[Readings] = []
        for tally in known.readings:
            is_untouched = changed.isdisjoint(self.switches_of[tally.test])
            readings.append(tally if is_untouched else tally._replace(is_stale=True))
        return Knowledge(known.evidence, bytes(values), tried, tuple(readings))

    # Questions

    def must_be(self, function: int, outcome: int, values: Ints) -> bool:
        """Whether `values` force `function` to be `outcome`, however the unknown switches stand.

        Here `values` holds OPEN, CLOSED or UNKNOWN for each switch, and not for each level.
        """
        by_level = np.full(self.depth, UNKNOWN, np.uint8)
        by_level[self.levels] = values
        every_world, _ = self.no_knowledge.arrays()
        counterexamples = self._conjoin(every_world, function, 1 - outcome, by_level)
        return not len(counterexamples)

    def relevant_switches(self, known: Knowledge, *functions: int) -> Bools:
        """For each switch, whether any of `functions` still depends on it.

        Only the switches that are known to be closed count as fixed. An open one may be mended.
        """
        only_closed = known.values.replace(bytes([OPEN]), bytes([UNKNOWN]))
        return self._live_memo.of(self._live, only_closed, functions)

    def _live(self, only_closed: bytes, functions: tuple[int, ...]) -> Bools:
        """The work of `relevant_switches`, where `only_closed` holds CLOSED or UNKNOWN by level.

        A conjunction with every world gives a function's own reduced diagram with those values
        filled in, and a reduced diagram asks just the variables that its function depends on.
        """
        every_world, values = self.no_knowledge._replace(values=only_closed).arrays()
        restricted = [self._conjoin(every_world, each, CLOSED, values) for each in functions]
        return self.asked_in(np.concatenate(restricted))

    def asked_in(self, evidence: Ints) -> Bools:
        """For each switch, whether some row of `evidence` asks it."""
        asked = np.zeros(self.depth + 1, np.bool_)  # the terminals have a level of their own
        asked[evidence[:, LEVEL]] = True
        return asked[self.levels]

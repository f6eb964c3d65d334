"""What follows from the circuit's structure alone, whatever the odds. All alarms share it."""

from collections.abc import Hashable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...networks.arrays import Bools
from ...networks.errors import UnfitError
from ...networks.formula import Formula, Operator
from ...networks.network import CLOSED, OPEN, VERDICTS, Figures, Network
from ...networks.problem import Verdict

RESTORED = Verdict("restored")


class Known(NamedTuple):
    """What a crew knows while the circuit is still open."""

    rest: Hashable
    """The network's state with every good or replaced switch closed."""
    good: int = 0
    replaced: int = 0
    """A bit for each switch."""
    found: int | None = None
    """A switch that was found open and is not yet replaced."""


class Wiring:
    """Step `i` tests switch `i`, and step `i + size` replaces it."""

    def __init__(self, network: Network) -> None:
        if _has_negated_switch(network.formula) or network.verdict(network.start) is not None:
            raise UnfitError(
                "the restore job needs a circuit that faults can open and that no repair opens; "
                'remove each NOT, or use job = "check"'
            )
        self.network, self.size = network, len(network.names)
        ones, zeros = np.ones(self.size), np.zeros(self.size)
        self._all_open = network.with_figures(Figures(zeros, ones, ones))
        all_closed = network.with_figures(Figures(ones, zeros, ones))
        self.vital: Bools = all_closed.odds.birnbaum > 0.5
        """The switches whose failure alone opens the circuit. All others can fail unseen."""
        remembered = lru_cache(int(600_000 / max(network.step_work, self.size)) + 16)
        self.steps_in = remembered(self._steps_in)
        self.after = remembered(self._after)
        self.after_failure = remembered(self._after_failure)
        self.memo: dict[Any, Any] = {}
        """For what strategies work out once for all alarms."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Wiring, (self.network,)

    @cached_property
    def step_names(self) -> tuple[str, ...]:
        return *self.network.names, *(f"replace {name}" for name in self.network.names)

    @cached_property
    def listed(self) -> list[int]:
        return [step + shift for shift in (0, self.size) for step in self.network.listed]

    def _steps_in(self, rest: Hashable) -> list[int]:
        """A switch that alone would close the circuit is open, by elimination. Else, test on."""
        eliminated = np.flatnonzero(self._all_open.odds_at(rest).birnbaum > 0.5)
        return (eliminated + self.size).tolist() or list(self.network.useful_tests(rest))

    def _after_failure(self, state: Hashable, switch: int) -> Hashable | None:
        """The network's state once `switch` has opened, or None if that opens the circuit."""
        state = self.network.after(state, switch, OPEN)
        return state if self.network.verdict(state) is None else None

    def _after(self, known: Known, step: int, outcome: int) -> Known | Verdict | None:
        replacing, switch = divmod(int(step), self.size)
        if replacing:
            return RESTORED if outcome == CLOSED else self._still_open_after(known, switch)
        if outcome == OPEN:
            return Known(known.rest, known.good, known.replaced, switch)
        after = self.after_good(known, switch)
        return after if self.network.verdict(after.rest) is None else None

    def after_good(self, known: Known, switch: int) -> Known:
        rest = self.network.after(known.rest, switch, CLOSED)
        return Known(rest, known.good | 1 << switch, known.replaced)

    def _still_open_after(self, known: Known, switch: int) -> Known | None:
        """What is known if replacing `switch` does not close the circuit, or None if it must.

        It must if the replaced switches form a cut, since the circuit was closed until the alarm.
        """
        network, replaced = self.network, known.replaced | 1 << switch
        rest, before = network.after(known.rest, switch, CLOSED), network.start
        for fault in members(replaced):
            before = network.after(before, fault, OPEN)
        if network.verdict(rest) is not None or network.verdict(before) == VERDICTS[OPEN]:
            return None
        return Known(rest, known.good, replaced)


def members(mask: int) -> list[int]:
    found: list[int] = []
    while mask:
        found.append(mask.bit_length() - 1)
        mask ^= 1 << found[-1]
    return found


def _has_negated_switch(formula: Formula) -> bool:
    reached = {(formula.root, False)}
    for index in range(len(formula.gates) - 1, -1, -1):
        gate = formula.gates[index]
        for negated in False, True:
            if (~index, negated) in reached:
                below = negated != (gate.operator is Operator.NOT)
                reached.update((node, below) for node in gate.inputs)
    return any(negated and node >= 0 for node, negated in reached)

"""Incremental evaluation of a rule: after its first choice, it updates instead of starting over.

A policy is asked about a state, but it is mostly asked along one path, so that each state follows
from the last by one outcome. This base class notices that, and passes on only the outcome. The
rules of `bead_choice.py` and `tournament.py` are built on it.

A state of a series-parallel network is a verdict, or else a bit set of the *live* switches, which
are untested and can still change the verdict.
"""

from abc import ABC, abstractmethod

from ...networks.arrays import Bools, Worlds
from ...networks.network import CLOSED, OPEN
from ...networks.paths import Paths
from ...networks.series_parallel import Live, SeriesParallel
from ..core.policy import Solution
from ..effort.work import Weighed

NO_TEST = -1
"""In place of a test, once the verdict is known."""


class IncrementalPolicy(ABC):
    """A policy that keeps its last calculation. That saves time, and never changes a choice."""

    def __init__(self, network: SeriesParallel) -> None:
        self.network = network
        self._state: Live | None = None
        """The state in which `_test` was chosen, or None if there is no calculation to update."""
        self._test = NO_TEST

    def solution(self) -> Solution:
        """The policy with its fast `walk`, labelled with the microseconds that a choice takes."""
        # The work is a fixed overhead for the call, and a part that grows with the network.
        choice_work = 10 + len(self.network.names) / 20
        return Solution(Weighed(self, choice_work), walk=self.walk)

    @abstractmethod
    def restart(self, live: Bools) -> int:
        """Choose a switch to test, from scratch. `live` has a flag for each switch."""

    @abstractmethod
    def advance(self, outcome: int) -> int:
        """Choose again after the last choice had `outcome`. `NO_TEST` if that was the verdict."""

    @abstractmethod
    def walk(self, worlds: Worlds) -> Paths:
        """The tests that the policy makes in each of `worlds`."""

    def __call__(self, state: Live) -> int:
        last = self._state
        self._state = None  # if an interrupt leaves half an update, the next call starts over
        if state != last:
            outcome = None if last is None else self._outcome_between(last, state)
            if outcome is None:
                self._test = self.restart(self.network.live(state))
            else:
                self._test = self.advance(outcome)
        self._state = state
        return self._test

    def _outcome_between(self, last: Live, state: Live) -> int | None:
        """The outcome of the last test that leads from `last` to `state`, if one does."""
        for outcome in OPEN, CLOSED:
            if self.network.after(last, self._test, outcome) == state:
                return outcome
        return None

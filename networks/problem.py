"""A problem: a decision process, with what people and simulations need beside it.

The generic solvers need only the methods of `Process`. All else is gathered in a few members, each
for one kind of caller and each with a default that suits any problem:

| Member            | For                                                     |
|-------------------|---------------------------------------------------------|
| `actions`         | readers: the names and descriptions of actions          |
| `agreement`       | scoring: the call-out, the deadline and its penalty     |
| `sampler`         | simulations: following a plan through drawn incidents   |
| `wording`         | reports: words, and the odds to show                    |
| `guidance`        | guided diagnosis: skipped tests and surprising outcomes |
| `procedure_rules` | the check of a written procedure                        |
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..display import Displayed
from .action import Action
from .agreement import Agreement
from .arrays import Floats, Worlds, read_only
from .errors import InputError
from .guidance import Guidance
from .labelled import labels_of, spread
from .luck import draw_seeds
from .procedure_rules import NoStopAtVerdict, ProcedureRules
from .process import Process, State
from .sampler import LookUpSampler, Sampler
from .units import Units
from .verdict import Verdict
from .wording import Wording


class Problem(Displayed, Process[State]):
    """Something to find out or to put right, one action at a time.

    A new problem sets `names`, `costs` and `start`, and defines `outcomes`, `useful_tests`,
    `chances`, `after` and `verdict`.
    """

    kind: str = "a problem of your own"
    """What it is, in words. The solvers that suit it are looked up by this."""
    agreement: Agreement = Agreement()
    conclusions: Mapping[Verdict, int] = {}
    """Where a verdict may be guessed: the action that declares each, and so ends the work."""
    history: tuple[tuple[str, str], ...] = ()
    """The actions and outcomes that led to `start`, if this is what they left of a problem."""

    @cached_property
    def listed(self) -> Sequence[int]:
        """The actions in the order of the user's file."""
        return range(len(self.names))

    @property
    def plain(self) -> "Problem":
        """The network or the D-matrix that this is but for its field work, or else itself."""
        return self

    @property
    def sampler(self) -> Sampler:
        return Sampler(self)

    @property
    def wording(self) -> Wording:
        return Wording()

    @property
    def guidance(self) -> Guidance:
        return Guidance(self)

    @property
    def procedure_rules(self) -> ProcedureRules:
        return ProcedureRules(self)

    def test_named(self, name: str) -> int:
        """The number of the action with this name."""
        return self.actions.named(name)

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        """`count` independent incidents, as the worlds that `sampler` reads."""
        return draw_seeds(rng, count)

    def with_costs(self, costs: Floats) -> Self:
        """The same problem, with the same states, at other prices."""
        other = copy(self)
        other.costs = read_only(spread(self.names, "cost", costs))
        return other

    def with_agreement(self, **terms: Any) -> Self:
        """The same problem with some fields of its `agreement` changed, as in `deadline=4`."""
        other = copy(self)
        other.agreement = replace(self.agreement, **terms)
        return other

    def described(self, actions: Iterable[Action], units: Units) -> Self:
        """The same problem, with the user's durations, instructions and units."""
        other = copy(self)
        other._described = {action.label: action for action in actions}
        other._figure_units = units
        other.actions.check_own_words()
        return other

    def described_like(self, whole: "Problem") -> Self:
        """The same problem, described as is the one that it was derived from."""
        return self.described(whole.actions.described.values(), whole.actions.units)

    def remainder(self, state: State) -> "Problem":
        """What is left to do, as a problem of its own. Tests keep names, but maybe not numbers."""
        other = copy(self)
        other.start = state
        return other

    def given(self, known: Mapping[str, str]) -> "Problem":
        """What is left to find out after the named outcomes, with the crew already on the spot."""
        outcomes = labels_of(known)
        if outcomes is None:
            raise InputError('give the outcomes by name, as in given({"T1": "open"})')
        if not outcomes:
            return self
        state = self.guidance.state_given(outcomes)
        verdict = self.verdict(state)
        if verdict is not None:
            raise InputError(f"the given outcomes leave nothing to test: the verdict is {verdict}")
        left = self.remainder(state).described_like(self)
        left.history = (*self.history, *outcomes.items())
        left.agreement = replace(self.agreement, call_out=0, call_out_time=self._time_at(outcomes))
        return left

    def _time_at(self, outcomes: Mapping[str, str]) -> float:
        """The time since the alarm, once these tests have been made in this order."""
        time = self.agreement.call_out_time
        state = self.start
        for name, word in self.guidance.relevant(outcomes).items():
            test, outcome = self.actions.numbered(name, word)
            time += self.duration(state, test)
            state = self.after(state, test, outcome) or state
        return time


class PlainProblem(Problem[State]):
    """As in the papers: each test has one price, and nothing that is done changes its outcome."""

    repeats_outcomes = True

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        """Each world is a row with the outcome of every test."""

    @property
    def sampler(self) -> Sampler:
        return LookUpSampler(self)

    @property
    def procedure_rules(self) -> ProcedureRules:
        return NoStopAtVerdict(self)

"""The first contract: what every strategy, diagram, report and simulation knows about a problem."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from ..display import Displayed
from .action import Action
from .arrays import Bools, Floats, Ints, Worlds, read_only
from .errors import InputError, UnfitError, suggestion
from .labelled import labels_of, spread
from .outcomes import ALIKE, OutcomeWords
from .paths import Paths, look_up_paths
from .text import one_line
from .units import Units

if TYPE_CHECKING:
    from .matrix import DMatrix
    from .network import Network

State = TypeVar("State", bound=Hashable)

MOST_SOUGHT = 5000
"""States to look through for a verdict."""

MOST_REPEATS = 100_000
"""Steps in one incident, past which a plan is taken never to end."""

Way: TypeAlias = Sequence[tuple[Any, int, int]]
"""Each state in turn, with the action taken in it and its outcome."""

Observer: TypeAlias = Callable[[Any, int], int]
"""One incident: told a state and an action in turn, it answers with the outcome."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """Where work ends: "closed", "open", "restored", a fault, or faults that no test separates."""

    label: str
    faults: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.label

    def allows(self, words: str) -> bool:
        """Whether a written procedure may end with `words` here, as in "replace psu"."""
        said = one_line(words).strip().casefold()
        lead = r"(verdict:|replace|swap|repair|fault:?|(the )?circuit( is)?)\s+"
        names = self.label, *self.label.split(" or "), *self.faults
        meant = {said, re.sub(f"^({lead})+", "", said), re.sub(f"^{lead}", "", said)}
        meant |= {alike[0] for alike in ALIKE if meant.intersection(alike)}
        return not meant.isdisjoint(one_line(name).casefold() for name in names)


class Belief(NamedTuple):
    """The chance of an answer, or of a part being at fault."""

    label: str
    chance: float


class Rating(NamedTuple):
    """How promising an action is, in figures or in formulas."""

    action: Action
    cure: Any
    """The chance that it is the cure."""
    price: Any
    merit: Any
    """None if it is free."""


def ranked_beliefs(labels: Sequence[str], chances: Floats) -> list[Belief]:
    order: list[int] = np.argsort(-chances, kind="stable").tolist()
    return list(map(Belief, (labels[at] for at in order), chances[order].tolist()))


class Problem(Displayed, ABC, Generic[State]):
    """Something to find out or to put right, one action at a time.

    Actions (tests, for short) and their outcomes are numbered from 0. A state is all that is known
    and done so far. It is hashable, equal states have equal futures, and a state may recur.

    A new problem sets `names`, `costs` and `start`, and defines the five abstract methods.
    """

    kind: ClassVar[str] = "a problem of your own"
    """What it is, in words. The registry of strategies files faster solvers under it."""

    repeats_outcomes: bool = False
    """Whether a test that is made again shows the same, though the state may not recall what."""

    record_key: ClassVar[str] = ""
    """Under which a saved plan holds `to_record()`."""

    names: tuple[str, ...]
    """The name of each action."""
    costs: Floats
    """What each action costs, before anything that depends on the state: see `price`."""
    start: State
    figure_units: Units = Units()
    details: Mapping[str, Action] = {}
    """What the user said of some actions, by their names."""
    call_out: float = 0
    call_out_time: float = 0
    """What every incident costs and takes before its first step. A plan's cost includes it."""
    deadline: float | None = None
    """The agreed time from the alarm to the end of the work."""
    penalty: float = 0
    """The price of missing it. A plan's cost includes that too."""
    alarm_rate: float | None = None
    """Incidents in a unit of time, if that is known."""
    conclusions: Mapping[Verdict, int] = {}
    """Where a verdict may be wrong: the action that declares each, and so ends the work."""
    history: tuple[tuple[str, str], ...] = ()
    """The actions and outcomes that led to `start`, if this is what they left of a problem."""
    aim: Verdict | None = None
    """Set if this is what `without` left of another problem, and can show only this of it."""

    @abstractmethod
    def outcomes(self, test: int) -> Sequence[str]:
        """The name of each outcome of `test`."""

    @abstractmethod
    def useful_tests(self, state: State) -> Sequence[int]:
        """The actions still worth taking, in ascending order."""

    @abstractmethod
    def chances(self, state: State, test: int) -> Sequence[float]:
        """The chance of each outcome of a useful test."""

    @abstractmethod
    def after(self, state: State, test: int, outcome: int) -> State | None:
        """The next state, or None if what is known rules the outcome out.

        An outcome whose chance is merely 0 is not ruled out: a plan must still cover it.
        """

    @abstractmethod
    def verdict(self, state: State) -> Verdict | None:
        """The answer, or None while there is work left."""

    # Prices

    def price(self, state: State, test: int) -> float:
        """What `test` costs now, with any set-up, travel and downtime."""
        return float(self.costs[test])

    def duration(self, state: State, test: int) -> float:
        """How long `test` takes now, with any set-up and travel."""
        if (action := self.action(test)).duration is None and action.verb == "test":
            return self.figure_units.time_of(action.cost) or 0.0
        return action.duration or 0.0

    def doubt(self, state: State, test: int) -> float:
        """The chance that one of the `conclusions` is wrong."""
        return 0.0

    def worst_price(self, state: State, test: int) -> float:
        """The most that an action can cost, where its `price` is a mean."""
        return self.price(state, test)

    def for_worst_case(self) -> Self:
        """The same problem, whose useful actions include those that lower only the worst case."""
        return self

    def withholds_actions(self, state: State) -> bool:
        """Whether `useful_tests` leaves out an action that may be the best, to keep states finite.

        A search can then prove no more of this state than its `floor`.
        """
        return False

    def has_shortcut(self, state: State) -> bool:
        """Whether a pointless action could save time, by leading the crew along a quicker route."""
        return False

    def floor(self, state: State) -> float:
        """A quick lower bound on the expected cost from `state` on. The higher, the faster."""
        return 0.0

    def worst_floor(self, state: State) -> float:
        """The same for the cost of the dearest incident."""
        return self.floor(state)

    def cost_floor(self) -> float:
        """A bound on the expected cost from the start, where more time may be spent on it."""
        prices = (self.price(self.start, test) for test in self.useful_tests(self.start))
        return max(self.floor(self.start), min(prices, default=0))

    def with_costs(self, costs: Floats) -> Self:
        """The same problem, with the same states, at other prices."""
        other = copy(self)
        other.costs = read_only(spread(self.names, "cost", costs))
        return other

    # Chances

    def beliefs(self, state: State) -> list[Belief]:
        """The odds to show a person in `state`, the likeliest suspect first."""
        return []

    def outage_shares(self) -> dict[str, float] | None:
        """Each part's share of the blame, where the job begins with an outage."""
        return None

    def merits(self, state: State) -> list[Rating]:
        """Each useful action's rating, in a job that puts things right. `inspect` shows them."""
        return []

    def merit_formulas(self, keep: Collection[str] | None, with_q: bool = False) -> list[Rating]:
        """The same at the start, with the figures in `keep` as symbols: all of them, if None."""
        return []

    @property
    def switch_network(self) -> "Network | None":
        """The network whose switches' states are the first columns of a world, if there is one."""
        return None

    @property
    def fault_matrix(self) -> "DMatrix | None":
        """The problem as a D-matrix, if that is what it is."""
        return None

    def reweighted(self, fault: str, change: Callable[[float], float]) -> "Problem":
        """The same problem, with `change` applied to the prior weight of one fault."""
        raise InputError(f"{self.kind} has no priors; vary another figure")

    def fixed_chances(self) -> Floats | None:
        """A row of chances for each test, if neither they nor prices depend on the state."""
        return None

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        """`count` independent incidents. By default each is a seed, which `observer` reads."""
        return rng.integers(256, size=(count, 8), dtype=np.uint8)

    def every_world(self) -> Worlds | None:
        """One of each kind, however rare, where they are few."""
        return None

    def observer(self, world: Worlds) -> Observer:
        """The outcomes in one incident. Any plan has the same luck the nth time it makes a test."""
        made = Counter[int]()

        def observe(state: State, test: int) -> int:
            made[test] += 1
            luck = Random(b"%b %d %d" % (world.tobytes(), test, made[test]))
            chances = self.chances(state, test)
            return luck.choices(range(len(chances)), chances)[0]

        return observe

    def mistakes(self, paths: Paths, worlds: Worlds) -> Bools:
        """Whether each of these paths ends in one of the `conclusions` that is wrong."""
        return np.zeros(len(worlds), np.bool_)

    def follow(self, policy: Callable[[State], int], worlds: Worlds) -> Paths:
        """Ask `policy` for one action at a time in each world."""
        return self._stepped(worlds, lambda _, state: policy(state), lambda *_: 0, self.verdict)

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        """Follow the arrays of a diagram that solves this problem, as they are written."""
        if not len(tests):
            return Paths(np.zeros(0, np.int32), np.zeros(len(worlds) + 1, np.int64))
        return self._stepped(worlds, lambda node, _: int(tests[node]), children.item, self.is_over)

    def _stepped(
        self,
        worlds: Worlds,
        choose: Callable[[int, Any], int],
        onward: Callable[[int, int], int],
        stops_in: Callable[[State], object],
    ) -> Paths:
        steps: list[tuple[int, float, float]] = []
        starts = [0]
        for observe in map(self.observer, worlds):
            node, state = 0, self.start
            while node >= 0 and state is not None and not stops_in(state):
                outcome = observe(state, test := choose(node, state))
                steps.append((test, self.price(state, test), self.duration(state, test)))
                node, state = onward(node, outcome), self.after(state, test, outcome)
                if len(steps) - starts[-1] > len(self.names) + MOST_REPEATS:
                    raise InputError(f"the plan goes round for ever at {self.names[test]}; mend it")
            starts.append(len(steps))
        tests, prices, durations = np.array(steps, float).reshape(-1, 3).T.copy()
        return Paths(tests.astype(np.int32), np.array(starts, np.int64), prices, durations)

    # Words

    @property
    def goal(self) -> str:
        """The job, as in "learn if this circuit is closed"."""
        return "reach a verdict"

    def action(self, test: int) -> Action:
        name = self.names[test := self.test_number(test)]
        return self.details.get(name) or Action(name, cost=float(self.costs[test]))

    def preparation(self, state: State, test: int) -> list[str]:
        """Where to go and what to open before `test`, as in ["go to cabinet", "set up cover"]."""
        return []

    def conclusion(self, verdict: Verdict) -> str:
        """A verdict as a clause."""
        return f"verdict: {verdict}"

    def example(self, state: State, way: Way) -> str:
        """A fault, as in "a and b open", that leads to `state` by this way."""
        return ""

    def summary(self) -> dict[str, object]:
        """What every plan for this problem should say of it, as plain data."""
        return {}

    def described(self, actions: Iterable[Action], units: Units) -> Self:
        """The same problem, with the user's durations, instructions and units."""
        other = copy(self)
        other.details, other.figure_units = {action.label: action for action in actions}, units
        for label, action in other.details.items():
            if action.if_closed or action.if_open:
                # A section test may not be one of this problem's actions yet.
                test = self._numbers.get(label)
                names = ("open", "closed") if test is None else self.outcomes(test)
                OutcomeWords(action, names).check()
        return other

    def with_deadline(self, deadline: float | None, penalty: float = 0) -> Self:
        """The same problem under a service agreement."""
        if deadline is not None and not 0 < deadline < np.inf:
            raise InputError(f"the deadline is {deadline}; give a time above 0")
        if penalty and deadline is None:
            raise InputError("a penalty is the price of missing a deadline; give the deadline too")
        other = copy(self)
        other.deadline, other.penalty = deadline, penalty
        return other

    def to_record(self) -> dict[str, Any]:
        """All of the problem as plain data, for a saved plan."""
        raise UnfitError(f"a plan for {self.kind} cannot be saved as JSON; export it as a card")

    # Names

    @cached_property
    def listed(self) -> Sequence[int]:
        """The actions in the order of the user's file."""
        return range(len(self.names))

    def allows(self, state: State, test: int) -> bool:
        """Whether a crew may take this action now, useful or not."""
        return True

    def is_useful(self, state: State, test: int) -> bool:
        return (self.test_named(test) if isinstance(test, str) else test) in self.useful_tests(
            state
        )

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """Names as they are shown and in any letter case, unless two differ in nothing else."""
        loose = [one_line(name).casefold() for name in self.names]
        alike = Counter(loose)
        exact = {name: test for test, name in enumerate(self.names)}
        return {name: test for test, name in enumerate(loose) if alike[name] == 1} | exact

    def test_named(self, name: str) -> int:
        test = self._numbers.get(name)
        if test is None:
            test = self._numbers.get(one_line(str(name)).strip().casefold())
        if test is None:
            raise InputError(f"there is no test {name!r}; {suggestion(str(name), self.names)}")
        return test

    def test_number(self, test: int | str) -> int:
        """A caller's test, by its name or its number."""
        if isinstance(test, str):
            return self.test_named(test)
        if isinstance(test, int | np.integer) and 0 <= test < len(self.names):
            return int(test)
        raise InputError(f"there is no test {test}; give a name, or 0 to {len(self.names) - 1}")

    def numbered(self, test: int | str, outcome: int | str) -> tuple[int, int]:
        """A caller's test and its outcome, each by its name or its number."""
        test = self.test_number(test)
        is_whole = isinstance(outcome, int | np.integer | np.bool_)
        if is_whole and 0 <= outcome < len(self.outcomes(test)):
            return test, int(outcome)
        return test, self.outcome_named(test, str(outcome))

    def outcome_words(self, test: int) -> OutcomeWords:
        return OutcomeWords(self.action(test), self.outcomes(test))

    def outcome_named(self, test: int, word: str) -> int:
        """The outcome that a person means: by the user's own word, its name, or one like "ok"."""
        return self.outcome_words(test).number(str(word))

    def outcome_recorded(self, test: int, name: str) -> int:
        """The outcome in a saved plan or an event log. Those never use the user's own words."""
        return OutcomeWords(Action(self.names[test]), self.outcomes(test)).number(name)

    # What is left

    @property
    def simplest(self) -> "Problem":
        """The problem without its field work. The rules for that serve this one too."""
        return self

    def despite(self, state: State, test: int, outcome: int) -> State | None:
        """The state after an outcome that the odds rule out, where work can go on all the same."""
        return None

    def is_over(self, state: State) -> bool:
        """Whether a crew stops here of itself, though its written procedure goes on.

        A problem that can take any action in a state with a verdict may say no.
        """
        return self.verdict(state) is not None

    def bears_out(self, state: State, words: str) -> bool:
        """Whether `state` has a verdict that a written procedure may put in these words."""
        verdict = self.verdict(state)
        return verdict is not None and verdict.allows(words)

    def may_forget(self, state: State, test: int) -> bool:
        """Whether states that equal this one may differ in what a pointless `test` does."""
        return False

    def forgotten(self, state: State, ahead: int) -> Hashable:
        """What tells such states apart, for the actions that have their bit set in `ahead`."""
        return None

    def essence(self, state: State) -> State:
        """`state`, less what only a pointless action could bring out. More of these are equal."""
        return state

    def remainder(self, state: State) -> "Problem":
        """What is left to do, as a problem of its own. Tests keep names, but maybe not numbers."""
        other = copy(self)
        other.start = state
        return other

    def without(self, state: State, tests: frozenset[int]) -> "Problem | None":
        """What is left if `tests` cannot be made, where that is a problem of the same kind."""
        return None

    def needed(self, test: int) -> str | None:
        """Why the job cannot always be done without `test`. Empty if it can; None if in doubt."""
        return None

    def within_reach(self, state: State, skipped: frozenset[int]) -> bool:
        """Whether some outcomes of the other tests give a verdict. True, too, if in doubt."""
        seen, pending = {state}, [state]
        while pending and len(seen) <= MOST_SOUGHT and self.verdict(pending[-1]) is None:
            state = pending.pop()
            tests = [test for test in self.useful_tests(state) if test not in skipped]
            # Where the order of tests does not change what they show, one is enough to try.
            for test in tests[:1] if self.repeats_outcomes else tests:
                following = (
                    self.after(state, test, way) for way in range(len(self.outcomes(test)))
                )
                pending += (
                    fresh := [one for one in following if one is not None and one not in seen]
                )
                seen.update(fresh)
        return bool(pending)

    def deduced(self, state: State, test: int | None = None, outcome: int = 0) -> dict[int, int]:
        """The outcomes that follow by elimination from one more outcome, or else at the start."""
        return {}

    def relevant(self, known: Mapping[str, str]) -> Mapping[str, str]:
        """`known`, less the outcomes of tests that were dropped as they never matter."""
        return known

    def unexplained(self, test: int, outcome: int) -> InputError:
        fact = f"{self.names[test]}={self.outcome_words(test).labels[outcome]}"
        return InputError(f"nothing explains {fact} together with what comes before")

    def state_given(self, known: Mapping[str, str]) -> State:
        """The state once the named tests have had the named outcomes."""
        state = self.start
        for name, word in self.relevant(known).items():
            outcome = self.outcome_named(test := self.test_named(name), word)
            state = self.observed(state, test, outcome)
        return state

    def observed(self, state: State, test: int, outcome: int) -> State:
        """The state after an outcome that someone has seen. Refuses one that cannot be."""
        after = self.after(state, test, outcome)
        if after is None and (after := self.despite(state, test, outcome)) is None:
            raise self.unexplained(test, outcome)
        return after

    def given(self, known: Mapping[str, str]) -> "Problem":
        """What is left to find out after the named outcomes."""
        if (outcomes := labels_of(known)) is None:
            raise InputError('give the outcomes by name, as in given({"T1": "open"})')
        if not outcomes:
            return self
        state = self.state_given(outcomes)
        if (verdict := self.verdict(state)) is not None:
            raise InputError(f"the given outcomes leave nothing to test: the verdict is {verdict}")
        left = self.remainder(state).described(self.details.values(), self.figure_units)
        left.history = (*self.history, *outcomes.items())
        left.call_out, left.call_out_time = 0, self.call_out_time  # the crew is there
        left.deadline, left.penalty, state = self.deadline, self.penalty, self.start
        for name, word in self.relevant(outcomes).items():
            left.call_out_time += self.duration(state, test := self.test_named(name))
            state = self.after(state, *self.numbered(test, word)) or state
        return left


class PlainProblem(Problem[State]):
    """Each test has one price, and a world is a row of outcomes that nothing done can change."""

    repeats_outcomes = True

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int) -> Worlds: ...

    def observer(self, world: Worlds) -> Observer:
        return lambda state, test: int(world[test])

    def is_over(self, state: State) -> bool:
        return False

    def follow(self, policy: Callable[[State], int], worlds: Worlds) -> Paths:
        return Paths(*super().follow(policy, worlds)[:2])

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        return look_up_paths(tests, children, worlds)

"""What the jobs in the field share: where the crew stands, what it pays, and when it may stop."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds, read_only
from ...networks.errors import InputError, some_of
from ...networks.matrix.rows import indices_of
from ...networks.network import Network
from ...networks.paths import Paths
from ...networks.problem import Belief, Observer, Problem, Verdict
from ...networks.units import Units
from ..knowledge.memo import Memo
from ..problems.access import Access, Place
from ..problems.narrowed import NO_VERDICT
from ..problems.repeats import may_pay_again
from ..problems.tariff import Tariff
from ..search.work import step_work, walk_work
from . import walking
from .visit import Visit, VisitKey

ROOM = 200_000
"""How many states a memo may hold."""

FEW_ACTIONS = 14


class FieldProblem(Problem[Visit]):
    """A subclass says what is known and what follows from it, for the actions of its `work`.

    With a `wrong_verdict_cost`, work ends only by one of the `conclusions`, which come after those
    actions. Its price is that cost times the chance that it is wrong.
    """

    record_key = "field"
    is_exact = True
    """Whether a test that is made again always shows the same."""

    def __init__(
        self,
        plain: Problem,
        work: Sequence[Action],
        access: Access,
        known: Any,
        wrong_verdict_cost: float | None = None,
        answers: Sequence[Verdict] = (),
    ) -> None:
        self.plain, self.work, self.access = plain, tuple(work), access
        self.source = plain
        """As the user gave it, where `plain` holds less."""
        self.wrong_verdict_cost = wrong_verdict_cost
        answers = () if wrong_verdict_cost is None else answers
        self.conclusions = {answer: len(work) + at for at, answer in enumerate(answers)}
        self.actions = *work, *(Action(answer.label, "conclude", duration=0) for answer in answers)
        self.names = tuple(action.label for action in self.actions)
        if len(set(self.names)) < len(self.names):
            twice = {name for name in self.names if self.names.count(name) > 1}
            raise InputError(f"two actions are called {some_of(sorted(twice))}; rename one")
        self.details = dict(zip(self.names, self.actions, strict=True))
        self.tariff, self.figure_units = Tariff(self.actions, access), plain.figure_units
        self.durations = np.array([action.duration or 0 for action in self.actions], float)
        own = np.array([action.cost for action in self.actions], float)
        self.costs = read_only(own + access.time_price * self.durations)
        self.needs: dict[str, Bools] = {
            name: np.zeros(len(work), np.bool_) for name in access.setups
        }
        """For each set-up, the actions that it must come before."""
        for at, action in enumerate(work):
            for name in access.needed_for(action.needs):
                self.needs[name][at] = True
        self.allowed, self.has_skips = np.ones(len(work), np.bool_), False
        self.start = Visit(known, access.start, access.start)
        self._fears_worst = False
        self._standings, self._offers = Memo(ROOM), Memo(ROOM)

    # What a subclass knows

    @abstractmethod
    def in_play(self, known: Any) -> Bools:
        """The work that can still matter. What has left it never comes back."""

    @abstractmethod
    def learnt(self, visit: Visit, test: int, outcome: int) -> Any:
        """What is known next. None if the outcome is ruled out."""

    @abstractmethod
    def work_chances(self, visit: Visit, test: int) -> Sequence[float]: ...

    @abstractmethod
    def settled(self, visit: Visit) -> Verdict | None:
        """The verdict, if it is certain."""

    @abstractmethod
    def read(self, worlds: Worlds, tests: Ints, times: Ints) -> Ints:
        """The outcome of one action in each world, where it was taken so many times before."""

    @abstractmethod
    def relaxed(self) -> tuple[Problem, float] | None:
        """A plain problem and a sum. Its optimum and that sum bound the cost, less errands."""

    @abstractmethod
    def unavoidable(self, actions: Bools) -> float:
        """A floor under the chance that a plan takes any of these."""

    def work_floor(self, visit: Visit) -> float:
        """A quick floor under the cost to go, less errands, if work does not stop here."""
        return 0.0

    def offered(self, key: VisitKey) -> Bools:
        """The work that is of use now."""
        return self.in_play(key.known)

    def exhausted(self, known: Any) -> list[int]:
        """The unsure tests that have been made as often as any test is offered."""
        return []

    def doubt_of_truth(self, visit: Visit, test: int) -> float:
        """The chance that what an exhausted test should read is not the likeliest thing."""
        return 1.0

    def odds(self, visit: Visit) -> Floats:
        """The chance of each answer, where one may be guessed."""
        raise NotImplementedError

    def truths(self, worlds: Worlds) -> Ints:
        """The right answer in each world."""
        raise NotImplementedError

    @property
    def is_small(self) -> bool:
        """Whether any plan is written out as a flowchart, with its remotest states cut short."""
        return len(self.work) <= FEW_ACTIONS

    # The problem

    def on_offer(self, visit: Visit) -> Bools:
        return self._offers.of(self.offered, VisitKey(visit)) & self.allowed

    def of_use(self, visit: Visit) -> Bools:
        """The work on offer and any that is withheld, which a floor must allow for too."""
        of_use = self.on_offer(visit)
        if self.withholds_actions(visit):
            of_use[self.exhausted(visit.known)] = True
        return of_use

    def prices(self, visit: Visit) -> Floats:
        """Of all the work, with its errands."""
        return (self.costs + self.tariff.tolls(visit.place))[: len(self.work)]

    def best_conclusion(self, visit: Visit) -> int:
        return len(self.work) + int(self.odds(visit).argmax())

    def useful_tests(self, state: Visit) -> Sequence[int]:
        if self.verdict(state) is not None:
            return []
        if not self.conclusions:
            return self.on_offer(state).nonzero()[0].tolist()
        conclusion = self.best_conclusion(state)
        price_of = self.worst_price if self._fears_worst else self.price
        is_worth = self.on_offer(state) & (self.prices(state) < price_of(state, conclusion))
        return [*is_worth.nonzero()[0].tolist(), conclusion]

    def withholds_actions(self, state: Visit) -> bool:
        exhausted = self.exhausted(state.known)
        if not exhausted or self.deadline is not None:
            return bool(exhausted)
        # Work can always end with a guess, or else with each action once.
        all_work = (self.costs + 3 * self.tariff.tolls(self.start.place)).sum()
        ceiling = self.wrong_verdict_cost or float(all_work)
        return any(
            may_pay_again(self.costs.item(test), self.doubt_of_truth(state, test), ceiling)
            for test in exhausted
        )

    def has_shortcut(self, state: Visit) -> bool:
        return self.tariff.has_shortcut(state.place)

    def verdict(self, state: Visit) -> Verdict | None:
        if self.conclusions:
            return state.declared
        verdict = self.settled(state)
        is_stuck = verdict is None and self.has_skips and not self.on_offer(state).any()
        return NO_VERDICT if is_stuck else verdict

    def outcomes(self, test: int) -> Sequence[str]:
        if test >= len(self.work):
            return ("done",)
        return ("still open", "restored") if self.work[test].mends else self.test_outcomes(test)

    def test_outcomes(self, test: int) -> Sequence[str]:
        return self.plain.outcomes(test)

    def chances(self, state: Visit, test: int) -> Sequence[float]:
        return self.work_chances(state, test) if test < len(self.work) else (1.0,)

    def after(self, state: Visit, test: int, outcome: int) -> Visit | None:
        if type(test) is not int or type(outcome) is not int:
            test, outcome = self.numbered(test, outcome)
        if test >= len(self.work):
            answer = list(self.conclusions)[test - len(self.work)]
            return Visit(state.known, None, state.place, (*state.facts, (test, 0)), answer)
        return self.moved(state, test, outcome, self.learnt(state, test, outcome))

    def moved(self, visit: Visit, test: int, outcome: int, known: Any) -> Visit | None:
        if known is None:
            return None
        standing = place = self.tariff.errand(visit.place, test).place
        facts = *visit.facts, (test, outcome)
        if place.made:
            standing = self._standings.of(self._standing, known, place)
        return Visit(known, standing, place, facts, visit.declared)

    def _standing(self, known: Any, place: Place) -> Place:
        in_play = self.in_play(known)
        return Place(place.site, frozenset(n for n in place.made if in_play @ self.needs[n]))

    def is_over(self, state: Visit) -> bool:
        return state.declared is not None

    def may_forget(self, state: Visit, test: int) -> bool:
        return test < len(self.work) and not self.in_play(state.known)[test]

    def forgotten(self, state: Visit, ahead: int) -> Hashable:
        wanted = self.work_among(ahead)
        made = frozenset(name for name in state.place.made if wanted @ self.needs[name])
        return Place(state.place.site, made)

    def work_among(self, bits: int) -> Bools:
        """Whether each action of the work has its bit set."""
        return np.isin(np.arange(len(self.work)), indices_of(bits))

    def without(self, state: Visit, tests: frozenset[int]) -> Self:
        other = copy(self)
        other.start, other.has_skips = state, True
        other.allowed = self.allowed & ~np.isin(np.arange(len(self.work)), list(tests))
        other._offers = Memo(ROOM)
        return other

    # Prices

    def price(self, state: Visit, test: int) -> float:
        if test < len(self.work):
            return self.costs.item(test) + self.tariff.errand(state.place, test).price
        return (self.wrong_verdict_cost or 0) * self.doubt(state, test)

    def worst_price(self, state: Visit, test: int) -> float:
        if test >= len(self.work) and self.doubt(state, test) > 0:
            return self.wrong_verdict_cost or 0.0
        return self.price(state, test)

    def for_worst_case(self) -> Self:
        other = copy(self)
        other._fears_worst = True
        return other

    def doubt(self, state: Visit, test: int) -> float:
        odds, at = self.odds(state), test - len(self.work)
        return float(odds[:at].sum() + odds[at + 1 :].sum())

    def duration(self, state: Visit, test: int) -> float:
        chores = self.tariff.errand(state.place, test).chores
        return self.durations.item(test) + sum(chore.duration for chore in chores)

    def preparation(self, state: Visit, test: int) -> list[str]:
        return list(map(str, self.tariff.errand(state.place, test).chores))

    def floor(self, state: Visit) -> float:
        if self.has_skips or self.verdict(state) is not None:
            return 0.0
        offered = self.of_use(state)
        first = self.prices(state)[offered].min(initial=np.inf)
        toll = self.tariff.tolls(state.place)[: len(offered)][offered].min() if offered.any() else 0
        stop = self.price(state, self.best_conclusion(state)) if self.conclusions else np.inf
        return float(min(max(first, toll + self.work_floor(state)), stop))

    def worst_floor(self, state: Visit) -> float:
        """A plan that may guess pays for a wrong verdict, unless it makes sure of the answer."""
        floor = self.floor(state)
        if not self.conclusions or self.verdict(state) is not None:
            return floor
        guess = self.worst_price(state, self.best_conclusion(state))
        sure_tests = self.of_use(state) & self._may_prove
        return max(floor, min(guess, self.prices(state)[sure_tests].min(initial=np.inf)))

    @cached_property
    def _may_prove(self) -> Bools:
        """The work that can rule something out, which a test that errs both ways cannot."""
        return np.array([not (action.miss and action.false_alarm) for action in self.work], bool)

    def errands(self) -> Iterator[tuple[float, Bools]]:
        """The least price of each set-up and of entering each site, with the work that needs it."""
        (here, made), access = self.start.place, self.access
        for name, setup in access.setups.items():
            if name not in made:
                yield setup.cost + access.time_price * (setup.duration or 0), self.needs[name]
        sites = np.array([action.site for action in self.work], object)
        stops = dict.fromkeys(filter(None, [here, *sites])) if here else {}
        for site in (site for site in stops if site != here):
            ways = (access.journeys[other, site] for other in stops if other != site)
            yield min(access.price([way]) for way in ways), sites == site

    def errands_floor(self) -> float:
        return sum(price * self.unavoidable(actions) for price, actions in self.errands())

    def cost_floor(self) -> float:
        relaxed = None if self.has_skips or self.verdict(self.start) else self.relaxed()
        plain = relaxed[0].cost_floor() + relaxed[1] + self.errands_floor() if relaxed else 0
        return max(self.floor(self.start), plain)

    # Worlds

    @property
    def simplest(self) -> Problem:
        return self.plain

    @property
    def switch_network(self) -> Network | None:
        return self.plain.switch_network

    def rare_worlds(self, rng: np.random.Generator, count: int) -> Worlds:
        """Worlds of every kind, whatever their chance."""
        if (network := self.switch_network) is None:
            return self.plain.draw(rng, 1) if (every := self.plain.every_world()) is None else every
        return (rng.random((count, len(network.names))) < rng.random((count, 1))).view(np.uint8)

    def observer(self, world: Worlds) -> Observer:
        times = np.zeros(len(self.names), np.int64)

        def observe(state: Visit, test: int) -> int:
            times[test] += 1
            is_work = test < len(self.work)
            return (
                self.read(world[None], np.array([test]), times[[test]] - 1).item() if is_work else 0
            )

        return observe

    def mistakes(self, paths: Paths, worlds: Worlds) -> Bools:
        return paths.tests[paths.starts[1:] - 1] - len(self.work) != self.truths(worlds)

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        return walking.priced(self, walking.walk(self, tests, children, worlds), worlds)

    def follow(self, policy: Any, worlds: Worlds) -> Paths:
        return walking.priced(self, super().follow(policy, worlds), worlds)

    # Words

    @property
    def goal(self) -> str:
        return self.plain.goal

    def conclusion(self, verdict: Verdict) -> str:
        return self.plain.conclusion(verdict)

    @abstractmethod
    def beliefs(self, state: Visit) -> list[Belief]: ...

    def relevant(self, known: Any) -> Any:
        return self.plain.relevant(known)

    def described(self, actions: Iterable[Action], units: Units) -> Self:
        return super().described((*actions, *self.actions), units)

    def to_record(self) -> dict[str, Any]:
        from .posing import field_record

        return field_record(self)


walk_work.register(
    FieldProblem, lambda job: 3 if job.is_small else min(len(job.work), 30) * step_work(job)
)

"""Work in the field as a partially observable decision process, put together from its parts.

| Part        | Says                                                          |
|-------------|---------------------------------------------------------------|
| `model`     | what each action can show, and what is then known             |
| `tariff`    | what each action costs and takes, from where the crew stands  |
| `goal`      | when the work is done, and the price of a guess               |
| `floors`    | lower bounds on the cost that is still to come                |
| `agreement` | the call-out, the deadline and the penalty                    |

The job's actions are those of the model, followed by one for each verdict that the goal lets a plan
guess. Its states are `Situation`s.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from ...networks.action import Action
from ...networks.actions import Actions
from ...networks.agreement import Agreement
from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.errors import InputError, some_of
from ...networks.guidance import Guidance
from ...networks.matrix.rows import indices_of
from ...networks.paths import Paths
from ...networks.problem import Problem
from ...networks.procedure_rules import ProcedureRules
from ...networks.sampler import Observer, Sampler
from ...networks.units import Units
from ...networks.verdict import Verdict
from ...networks.wording import Belief, Rating, Way, Wording
from ..effort.work import step_work, walk_work
from ..memo import Memo
from .access import Place
from .goal import Goal
from .model import ROOM, Model
from .readings import may_pay_again
from .situation import NOWHERE, Situation
from .tariff import Tariff

JobModel = TypeVar("JobModel", bound=Model, covariant=True)

ERRAND_ALLOWANCE = 3
"""A tour of all the actions, in any order, costs less than this many times their errands from the
base, because a crew could go back to the base between any two."""


class Relaxation(NamedTuple):
    """No plan for a job costs less than the optimum of `problem` plus `extra_cost`."""

    problem: Problem
    extra_cost: float


class Floors(Protocol):
    """Lower bounds for one job at its present prices. `floors.py` has the usual ones."""

    def mean(self, state: Situation) -> float: ...
    def worst(self, state: Situation) -> float: ...
    def at_start(self) -> float: ...
    def relaxation(self) -> Relaxation | None: ...


class Job(Problem[Situation], Generic[JobModel]):
    def __init__(
        self,
        model: JobModel,
        tariff: Tariff,
        goal: Goal[Any],
        floors: Callable[[Any], Floors],
        agreement: Agreement | None = None,
    ) -> None:
        """`tariff` lists all the job's actions. `floors` makes the bounds, given the job."""
        self.model = model
        self.tariff = tariff
        self.goal = goal
        self.agreement = agreement or Agreement()
        self._make_floors = floors

        self.kind = goal.kind(model)
        self.names = tuple(action.label for action in tariff.actions)
        if len(set(self.names)) < len(self.names):
            twice = {name for name in self.names if self.names.count(name) > 1}
            raise InputError(f"two actions are called {some_of(sorted(twice))}; rename one")
        self.costs = tariff.costs
        self.first_guess = len(model.actions)
        """The number of the first action that guesses a verdict."""
        self.conclusions = {each: self.first_guess + at for at, each in enumerate(goal.guesses)}
        self.listed = [*model.listed, *self.conclusions.values()]
        self.repeats_outcomes = model.repeats_outcomes
        self.start = self.origin = Situation(model.start, tariff.access.start)
        """`origin` stays where the incident began, while `start` moves on in a remainder."""
        self.may_get_stuck = False
        """Whether actions were skipped, so that some incident cannot be finished."""
        self._described = dict(zip(self.names, tariff.actions, strict=True))
        self._figure_units = model.plain.actions.units
        self._is_for_worst_case = False
        self._places_that_matter = Memo(ROOM)

    def __copy__(self) -> Self:
        other = super().__copy__()
        vars(other).pop("floors", None)
        return other

    # The decision process

    def outcomes(self, test: int) -> Sequence[str]:
        return self.model.outcomes(test) if test < self.first_guess else ("done",)

    def chances(self, state: Situation, test: int) -> Sequence[float]:
        return self.model.chances(state, test) if test < self.first_guess else (1.0,)

    def after(self, state: Situation, test: int, outcome: int) -> Situation | None:
        """It takes any action, in or out of turn."""
        if state.ending:
            return state
        if type(test) is not int or type(outcome) is not int:
            test, outcome = self.actions.numbered(test, outcome)
        if test >= self.first_guess:
            guess = self.goal.guesses[test - self.first_guess]
            return Situation(state.known, state.place, (*state.facts, (test, 0)), guess, NOWHERE)
        return self.moved(state, test, outcome, self.model.learnt(state, test, outcome))

    def moved(self, state: Situation, test: int, outcome: int, known: Any) -> Situation | None:
        """The state after this outcome, in which `known` is what is known. None if that is."""
        if known is None:
            return None
        place = self.tariff.errand(state.place, test).place
        facts = *state.facts, (test, outcome)
        ending = self.goal.ending(self.model.actions[test], outcome)
        if ending:
            return Situation(None, place, facts, ending, NOWHERE)
        if not (place.made and self.model.forgets):
            return Situation(known, place, facts)
        matters = self._places_that_matter.of(self._place_that_matters, known, place)
        return Situation(known, place, facts, place_that_matters=matters)

    def _place_that_matters(self, known: Any, place: Place) -> Place:
        return self.tariff.place_for(place, self.model.in_play(known))

    def verdict(self, state: Situation) -> Verdict | None:
        verdict = state.ending or self.goal.verdict(self.model, state)
        if verdict is None and self.may_get_stuck and self._is_stuck(state):
            return self.goal.stuck
        return verdict

    def _is_stuck(self, state: Situation) -> bool:
        """Whether no action is offered, or only pointless ones that the canonical state drops."""
        offered = self.model.offered
        return not offered(state).any() or not offered(self.canonical_state(state)).any()

    def useful_tests(self, state: Situation) -> Sequence[int]:
        """Where a plan may guess: the best guess, and the actions that cost less than its risk."""
        if self.verdict(state) is not None:
            return []
        offered = self.model.offered(state)
        if not self.conclusions:
            return offered.nonzero()[0].tolist()
        guess = self.best_guess(state)
        price_of = self.worst_price if self._is_for_worst_case else self.price
        is_worth = offered & (self.prices(state) < price_of(state, guess))
        return [*is_worth.nonzero()[0].tolist(), guess]

    def is_useful(self, state: Situation, test: int) -> bool:
        if self.conclusions or isinstance(test, str) or not 0 <= test < self.first_guess:
            return super().is_useful(state, test)
        return self.verdict(state) is None and bool(self.model.offered(state)[test])

    def best_guess(self, state: Situation) -> int:
        """The action that declares the likeliest verdict."""
        return self.first_guess + self.goal.best_guess(self.model, state)

    def canonical_state(self, state: Situation) -> Situation:
        return state if state.ending else self.model.canonical_state(state, self.tariff)

    def withholds_actions(self, state: Situation, is_timed: bool = False) -> bool:
        if state.ending:
            return False
        if is_timed and self.tariff.has_shortcut(state.place):
            return True
        withheld = self.goal.withheld(self.model, state)
        # One more reading may be worth a whole penalty, which the bound of `readings.py` omits.
        if not withheld or self.agreement.deadline is not None:
            return bool(withheld)
        errands = ERRAND_ALLOWANCE * self.tariff.errand_prices(self.origin.place)
        ceiling = self.goal.cost_ceiling(self.model, float((self.costs + errands).sum()))
        return any(
            may_pay_again(self.costs.item(test), self.model.doubt_of_truth(state, test), ceiling)
            for test in withheld
        )

    # Prices

    def prices(self, state: Situation) -> Floats:
        """Of each of the model's actions, with its errand."""
        return self.tariff.prices(state.place)[: self.first_guess]

    def price(self, state: Situation, test: int) -> float:
        if test < self.first_guess:
            return self.tariff.price(state.place, test)
        return (self.goal.wrong_verdict_cost or 0) * self.doubt(state, test)

    def worst_price(self, state: Situation, test: int) -> float:
        if test >= self.first_guess and self.doubt(state, test) > 0:
            return self.goal.wrong_verdict_cost or 0.0
        return self.price(state, test)

    def doubt(self, state: Situation, test: int) -> float:
        """The chance that the verdict which `test` guesses is wrong."""
        return self.goal.doubt(self.model, state, test - self.first_guess)

    def duration(self, state: Situation, test: int) -> float:
        return self.tariff.duration(state.place, test)

    # Lower bounds

    @cached_property
    def floors(self) -> Floors:
        return self._make_floors(self)

    def floor(self, state: Situation) -> float:
        return self.floors.mean(state) if self._must_go_on(state) else 0.0

    def worst_floor(self, state: Situation) -> float:
        return self.floors.worst(state) if self._must_go_on(state) else 0.0

    def cost_floor(self) -> float:
        bound = self.floors.at_start() if self._must_go_on(self.start) else 0.0
        return max(bound, super().cost_floor())

    def _must_go_on(self, state: Situation) -> bool:
        """Whether the work has yet to be done in full, as the floors assume."""
        return not self.may_get_stuck and self.verdict(state) is None

    # Other forms of the same job

    def with_costs(self, costs: Floats) -> Self:
        other = super().with_costs(costs)
        other.tariff = self.tariff.with_costs(other.costs)
        other.model = self.model.with_costs(other.costs)
        return other

    def with_model(self, model: Any) -> Self:
        """With a model that has the same actions and states, and other odds."""
        other = copy(self)
        other.model = model
        return other

    def without(self, state: Situation, tests: frozenset[int]) -> Self:
        """What is left in `state` if `tests` cannot be made."""
        other = self.with_model(self.model.without(tests))
        other.start = state
        other.may_get_stuck = self.goal.may_get_stuck(other.model, state)
        return other

    def replayed(self, facts: Iterable[tuple[Any, Any]]) -> Situation | None:
        """The state after these actions and outcomes, from `origin`. None if they cannot be."""
        state = self.origin
        for fact in facts:
            test, outcome = self.actions.numbered(*fact)
            after = self.after(state, test, outcome)
            state = after or self.guidance.after_contradiction(state, test, outcome)
            if state is None:
                return None
        return state

    def for_worst_case(self) -> Self:
        other = copy(self)
        other._is_for_worst_case = True
        return other

    def described(self, actions: Iterable[Action], units: Units) -> Self:
        return super().described((*actions, *self.tariff.actions), units)

    # For a user's own strategy

    def merits(self, state: Situation) -> list[Rating]:
        """The rating of each useful action: its chance of being the cure, and its price."""
        return [] if self.verdict(state) else self.goal.ratings(self.model, self.tariff, state)

    def suspicion(self, state: Situation) -> Any:
        """In an outage, the odds on each switch, as in `problem.suspicion(state).is_open`."""
        if state.ending:
            raise InputError("the work is done: nothing is under suspicion")
        return self.model.suspicion(state.known)

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        return self.model.draw(self.start, rng, count)

    # The members of a problem, which pass each question on to the part that knows

    @property
    def plain(self) -> Problem:
        return self.model.plain if self.model.has_plain_odds else self

    @cached_property
    def actions(self) -> Actions:
        parts = self.names, self.costs, self.outcomes, self._described, self._figure_units
        return _RepeatableActions(*parts)

    @property
    def sampler(self) -> "JobSampler":
        return JobSampler(self)

    @property
    def wording(self) -> Wording:
        return _JobWording(self)

    @property
    def guidance(self) -> Guidance:
        return _JobGuidance(self)

    @property
    def procedure_rules(self) -> ProcedureRules:
        return _JobProcedureRules(self)


step_work.register(Job, lambda job: job.model.step_work)
walk_work.register(Job, lambda job: job.model.walk_work)


class _RepeatableActions(Actions):
    def named(self, name: str) -> int:
        """An action can come twice among given outcomes: "light#2" is the second "light"."""
        is_own = name in self.described
        return super().named(name if is_own else re.sub(r"#\d+\s*$", "", str(name)))


class JobSampler(Sampler):
    problem: Job[Any]

    def observer(self, world: Worlds) -> Observer:
        observe = self.problem.model.observer(world)
        first_guess = self.problem.first_guess
        return lambda state, test: observe(int(test)) if test < first_guess else 0

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        return self.priced(self.problem.model.walk(tests, children, worlds), worlds)

    def follow(self, policy: Callable[[Any], int], worlds: Worlds) -> Paths:
        return self._with_wrong_verdicts(self.follow_at_risk(policy, worlds), worlds)

    def follow_at_risk(self, policy: Callable[[Any], int], worlds: Worlds) -> Paths:
        """With each guess at its expected price, whether or not it is wrong in its world."""
        return super().follow(policy, worlds)

    def priced(self, paths: Paths, worlds: Worlds) -> Paths:
        """`paths` with the price and the time of each step in its world."""
        job = self.problem
        return self._with_wrong_verdicts(job.tariff.priced(paths, job.start.place), worlds)

    def mistakes(self, paths: Paths, worlds: Worlds) -> Bools:
        job = self.problem
        if not job.conclusions:
            return super().mistakes(paths, worlds)
        guesses = paths.tests[paths.starts[1:] - 1] - job.first_guess
        return guesses != job.model.truths(worlds)

    def _with_wrong_verdicts(self, paths: Paths, worlds: Worlds) -> Paths:
        """Charge each last step the whole cost of a wrong verdict if it is wrong, else nothing."""
        wrong_verdict_cost = self.problem.goal.wrong_verdict_cost
        if wrong_verdict_cost is not None and paths.prices is not None:
            paths.prices[paths.starts[1:] - 1] = self.mistakes(paths, worlds) * wrong_verdict_cost
        return paths


class _JobWording(Wording):
    def __init__(self, job: Job[Model]) -> None:
        self._job = job

    @property
    def purpose(self) -> str:
        return self._job.goal.purpose(self._job.model)

    def conclusion(self, verdict: Verdict) -> str:
        return self._job.goal.conclusion(self._job.model, verdict)

    def preparation(self, state: Situation, test: int) -> list[str]:
        return [str(chore) for chore in self._job.tariff.errand(state.place, test).chores]

    def example(self, state: Situation, way: Way) -> str:
        return self._job.model.example(state, way)

    def summary(self) -> dict[str, object]:
        return self._job.model.summary()

    def beliefs(self, state: Situation) -> list[Belief]:
        return [] if state.known is None else self._job.model.beliefs(state)

    def doubt(self, state: Situation, test: int) -> float:
        return self._job.doubt(state, test)

    def outage_shares(self) -> dict[str, float] | None:
        return self._job.model.outage_shares(self._job.start.known)

    def ratings(self, state: Situation) -> list[Rating]:
        return self._job.merits(state)

    def rating_formulas(self, keep: Collection[str] | None, with_q: bool = False) -> list[Rating]:
        job = self._job
        return job.goal.rating_formulas(job.model, job.tariff, keep, with_q)


class _JobGuidance(Guidance[Job[Model]]):
    def relevant(self, known: Mapping[str, str]) -> Mapping[str, str]:
        return self.problem.model.relevant(known)

    def after_contradiction(self, state: Situation, test: int, outcome: int) -> Situation | None:
        job = self.problem
        return job.moved(state, test, outcome, job.model.after_contradiction(state, test, outcome))

    def unexplained(self, test: int, outcome: int) -> str:
        return super().unexplained(test, outcome) + self.problem.goal.premise()

    def deduced(
        self, state: Situation, test: int | None = None, outcome: int = 0
    ) -> dict[int, int]:
        job = self.problem
        if test is None:
            return job.goal.deduced(job.model, None, state)
        after = job.after(state, test, outcome)
        deduced = job.goal.deduced(job.model, state, after) if after else {}
        return {other: known for other, known in deduced.items() if other != test}

    def without(self, state: Situation, tests: frozenset[int]) -> Job[Model]:
        return self.problem.without(state, tests)

    def needed(self, test: int) -> str | None:
        job = self.problem
        return job.goal.needed(job.model, job.start, test)

    def within_reach(self, state: Situation, skipped: frozenset[int]) -> bool:
        job = self.problem
        is_known = job.goal.within_reach(job.model, state, skipped)
        return super().within_reach(state, skipped) if is_known is None else is_known


class _JobProcedureRules(ProcedureRules):
    problem: Job[Model]

    def allows(self, state: Situation, test: int) -> bool:
        job = self.problem
        return test >= job.first_guess or bool(state.ending) or job.model.allows(state, test)

    def is_over(self, state: Situation) -> bool:
        """A crew that mends sees the cure. One that only tests goes on as long as it is told to."""
        job = self.problem
        is_mending = not job.model.is_test.all()
        return (job.verdict(state) if is_mending else state.ending) is not None

    def bears_out(self, state: Situation, words: str) -> bool:
        job = self.problem
        return super().bears_out(state, words) or job.goal.bears_out(job.model, state, words)

    def may_forget(self, state: Situation, test: int) -> bool:
        job = self.problem
        if not job.model.forgets or test >= job.first_guess:
            return False
        return not job.model.in_play(state.known)[test]

    def forgotten(self, state: Situation, ahead: int) -> Hashable:
        job = self.problem
        if not job.model.forgets:
            return None
        is_ahead = np.isin(np.arange(job.first_guess), indices_of(ahead))
        return job.tariff.place_for(state.place, is_ahead), job.model.forgotten(state, is_ahead)

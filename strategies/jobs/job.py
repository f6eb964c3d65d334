"""Work in the field as a partially observable decision process, put together from five parts.

The crew cannot see the state of the equipment. It pays for actions and learns from their outcomes,
until its goal is met. A `Job` poses that as a `Problem`, by passing each question of a solver or a
report to the part that knows the answer. `posing.py` chooses the parts.

| Part        | Says                                                          |
|-------------|---------------------------------------------------------------|
| `model`     | what each action can show, and what is then known             |
| `tariff`    | what each action costs and takes, from where the crew stands  |
| `goal`      | when the work is done, and the price of a guess               |
| `floors`    | lower bounds on the cost that is still to come                |
| `agreement` | the call-out, the deadline and the penalty                    |

A state is a `Situation` (`situation.py`). It holds what is `known`, in the model's own form; the
crew's `place`, which is its site and the set-ups that it has made; the `facts`, which are the pairs
of an action and its outcome so far; and an `ending`, which is the verdict once an action has ended
the work.

Actions are numbered, and an argument called `test` may be any action. The model's actions come
first. If the goal lets a plan *guess*, which is to declare a verdict without proof, one more action
follows for each verdict. The model *offers* the actions that can still tell or change something,
less those that are *barred* because they do not exist or the crew has skipped them.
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
"""The errands of a tour of all the actions cost at most this many times their sum from the base.

The crew could first return to the base, which costs no more than that sum. It could then go out and
back for each action, which costs no more than twice the sum.
"""


class Relaxation(NamedTuple):
    """An easier problem: no plan for the job costs less than its optimum plus `extra_cost`."""

    problem: Problem
    extra_cost: float


class Floors(Protocol):
    """Lower bounds for one job at its present prices. `floors.py` has the usual ones.

    They may assume that the state has no verdict, and that every incident can be finished.
    """

    def mean(self, state: Situation) -> float:
        """A quick lower bound on the expected cost from `state` on."""
        ...

    def worst(self, state: Situation) -> float:
        """A quick lower bound on the cost of the dearest incident from `state` on."""
        ...

    def at_start(self) -> float:
        """A slower and higher lower bound on the expected cost from the job's start."""
        ...

    def relaxation(self) -> Relaxation | None:
        """An easier problem that bounds the cost from the start, or None if none is known."""
        ...


class Job(Problem[Situation], Generic[JobModel]):
    """A problem made of a model, a tariff, a goal, lower bounds and an agreement.

    The methods that `Process` and `Problem` declare keep the meanings that they have there.
    """

    def __init__(
        self,
        model: JobModel,
        tariff: Tariff,
        goal: Goal[Any],
        floors: Callable[[Any], Floors],
        agreement: Agreement | None = None,
    ) -> None:
        """Put the parts together.

        The `tariff` lists the model's actions and then the guesses. `floors` is called with the
        job, when a bound is first needed, to make its `Floors`.
        """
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
        """The action that guesses each verdict. It is empty if a plan may not guess."""
        self.listed = [*model.listed, *self.conclusions.values()]
        self.repeats_outcomes = model.repeats_outcomes
        self.origin = Situation(model.start, tariff.access.start)
        """The state in which the incident began."""
        self.start = self.origin
        """The state in which plans begin. It is a later one in the remainder of a job."""
        self.may_get_stuck = False
        """Whether actions were skipped, so that some incident cannot be finished."""
        self._described = dict(zip(self.names, tariff.actions, strict=True))
        self._figure_units = model.plain.actions.units
        self._is_for_worst_case = False
        """Whether `useful_tests` counts a guess at its worst price, and not at its mean."""
        self._places_that_matter = Memo(ROOM)

    def __copy__(self) -> Self:
        """A copy is made in order to be changed, so it makes its own `floors` anew."""
        other = super().__copy__()
        vars(other).pop("floors", None)
        return other

    # The decision process

    def outcomes(self, test: int) -> Sequence[str]:
        return self.model.outcomes(test) if test < self.first_guess else ("done",)

    def chances(self, state: Situation, test: int) -> Sequence[float]:
        return self.model.chances(state, test) if test < self.first_guess else (1.0,)

    def after(self, state: Situation, test: int, outcome: int) -> Situation | None:
        """The next state, or None if the outcome is ruled out. The action need not be useful.

        The action and the outcome may also be given by name. Once work has ended, nothing changes.
        """
        if state.ending:
            return state
        if type(test) is not int or type(outcome) is not int:
            test, outcome = self.actions.numbered(test, outcome)
        if test >= self.first_guess:
            guess = self.goal.guesses[test - self.first_guess]
            return Situation(state.known, state.place, (*state.facts, (test, 0)), guess, NOWHERE)
        return self.moved(state, test, outcome, self.model.learnt(state, test, outcome))

    def moved(self, state: Situation, test: int, outcome: int, known: Any) -> Situation | None:
        """The state after an outcome of one of the model's actions, with the crew moved to it.

        `known` is what the model has learnt from that outcome. If it is None, the outcome is ruled
        out and the result is None too.
        """
        if known is None:
            return None
        place = self.tariff.errand(state.place, test).place
        facts = *state.facts, (test, outcome)
        ending = self.goal.ending(self.model.actions[test], outcome)
        if ending:
            return Situation(None, place, facts, ending, NOWHERE)
        if not (place.made and self.model.forgets):  # there is no set-up to leave out of the key
            return Situation(known, place, facts)
        matters = self._places_that_matter.of(self._place_that_matters, known, place)
        return Situation(known, place, facts, place_that_matters=matters)

    def _place_that_matters(self, known: Any, place: Place) -> Place:
        """`place` without the set-ups that serve only actions which can no longer matter.

        No sensible plan uses those again, so states that differ only in them can share one step.
        """
        return self.tariff.place_for(place, self.model.in_play(known))

    def verdict(self, state: Situation) -> Verdict | None:
        verdict = state.ending or self.goal.verdict(self.model, state)
        if verdict is None and self.may_get_stuck and self._is_stuck(state):
            return self.goal.stuck
        return verdict

    def _is_stuck(self, state: Situation) -> bool:
        """Whether no action is offered, or only ones that no sensible plan would take.

        The canonical state leaves out what cannot matter, so it does not offer the latter.
        """
        offered = self.model.offered
        return not offered(state).any() or not offered(self.canonical_state(state)).any()

    def useful_tests(self, state: Situation) -> Sequence[int]:
        """The actions that are offered, and the best guess if a plan may guess.

        A guess ends the work. So an action that alone costs as much as the best guess cannot lead
        to a cheaper plan, and is left out.
        """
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
        """Whether `test` is among the `useful_tests`. It avoids listing them where it can."""
        if self.conclusions or isinstance(test, str) or not 0 <= test < self.first_guess:
            return super().is_useful(state, test)
        return self.verdict(state) is None and bool(self.model.offered(state)[test])

    def best_guess(self, state: Situation) -> int:
        """The action that declares the likeliest verdict."""
        return self.first_guess + self.goal.best_guess(self.model, state)

    def canonical_state(self, state: Situation) -> Situation:
        return state if state.ending else self.model.canonical_state(state, self.tariff)

    def withholds_actions(self, state: Situation, is_timed: bool = False) -> bool:
        """Whether `useful_tests` leaves out an action that may be the best. There are two cases.

        With `is_timed`, a pointless action may be worth taking because the way by its site is
        quicker. And an erring test is offered only a limited number of times, though one more
        reading might pay. `readings.py` shows that it cannot pay if the chance that the test's
        truth is the less likely one is small enough, compared with its price over a `ceiling` on
        the cost of finishing.
        """
        if state.ending:
            return False
        if is_timed and self.tariff.has_shortcut(state.place):
            return True
        withheld = self.goal.withheld(self.model, state)
        # Under a deadline one more reading may save the penalty, which the ceiling leaves out.
        if not withheld or self.agreement.deadline is not None:
            return bool(withheld)
        errands = ERRAND_ALLOWANCE * self.tariff.errand_prices(self.origin.place)
        each_action_once = float((self.costs + errands).sum())
        ceiling = self.goal.cost_ceiling(self.model, each_action_once)
        return any(
            may_pay_again(self.costs.item(test), self.model.doubt_of_truth(state, test), ceiling)
            for test in withheld
        )

    # Prices

    def prices(self, state: Situation) -> Floats:
        """The price of each of the model's actions, with its errand. Guesses are left out."""
        return self.tariff.prices(state.place)[: self.first_guess]

    def price(self, state: Situation, test: int) -> float:
        """The price of an action with its errand. That of a guess is the expected cost of error."""
        if test < self.first_guess:
            return self.tariff.price(state.place, test)
        return (self.goal.wrong_verdict_cost or 0) * self.doubt(state, test)

    def worst_price(self, state: Situation, test: int) -> float:
        """Like `price`, but a guess that may be wrong is charged as if it were."""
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
        """The same job with another model, which must have the same actions and states."""
        other = copy(self)
        other.model = model
        return other

    def without(self, state: Situation, tests: frozenset[int]) -> Self:
        """The job that is left in `state` if the actions `tests` are barred."""
        other = self.with_model(self.model.without(tests))
        other.start = state
        other.may_get_stuck = self.goal.may_get_stuck(other.model, state)
        return other

    def replayed(self, facts: Iterable[tuple[Any, Any]]) -> Situation | None:
        """The state after these pairs of an action and its outcome, starting from `origin`.

        An outcome that the odds rule out is accepted if the model can go on from it. Otherwise the
        result is None.
        """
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
        """The same job with the user's descriptions. Those in the tariff take precedence."""
        return super().described((*actions, *self.tariff.actions), units)

    # For a user's own strategy

    def merits(self, state: Situation) -> list[Rating]:
        """Each useful action's chance of being the cure, and its price. Empty with no mends."""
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
        """The network or the D-matrix. An outage has other odds, so it gives the job itself."""
        return self.model.plain if self.model.has_plain_odds else self

    @cached_property
    def actions(self) -> Actions:
        return _RepeatableActions(
            self.names, self.costs, self.outcomes, self._described, self._figure_units
        )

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


# Budgets ask these two for the work of one step and of one incident. A job's is its model's.
step_work.register(Job, lambda job: job.model.step_work)
walk_work.register(Job, lambda job: job.model.walk_work)


class _RepeatableActions(Actions):
    def named(self, name: str) -> int:
        """The number of the action with this name, which may end in a count such as "#2".

        Outcomes are given by name in a mapping, so the second "light" is written "light#2".
        """
        is_own = name in self.described
        return super().named(name if is_own else re.sub(r"#\d+\s*$", "", str(name)))


class JobSampler(Sampler):
    """Follows plans through drawn worlds. The model gives the outcomes, and the tariff the prices.

    In `Paths`, incident i takes the steps from `starts[i]` up to `starts[i + 1]`. So
    `starts[1:] - 1` is the last step of each incident, which is its guess if plans guess.
    """

    problem: Job[Any]

    def observer(self, world: Worlds) -> Observer:
        """A function that gives each action's outcome in `world`. A guess has only outcome 0."""
        observe = self.problem.model.observer(world)
        first_guess = self.problem.first_guess
        return lambda state, test: observe(int(test)) if test < first_guess else 0

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        """Follow the arrays of a `Diagram`. A guess is free unless it is wrong in its world."""
        return self.priced(self.problem.model.walk(tests, children, worlds), worlds)

    def follow(self, policy: Callable[[Any], int], worlds: Worlds) -> Paths:
        """Follow a policy. A guess costs nothing unless it is wrong in its world."""
        return self._with_wrong_verdicts(self.follow_at_risk(policy, worlds), worlds)

    def follow_at_risk(self, policy: Callable[[Any], int], worlds: Worlds) -> Paths:
        """Follow a policy, and charge each guess its expected price, whether it is wrong or not."""
        return super().follow(policy, worlds)

    def priced(self, paths: Paths, worlds: Worlds) -> Paths:
        """`paths` with the price and the time of each step in its world."""
        job = self.problem
        return self._with_wrong_verdicts(job.tariff.priced(paths, job.start.place), worlds)

    def mistakes(self, paths: Paths, worlds: Worlds) -> Bools:
        """Whether each incident ends with a guess that is wrong in its world."""
        job = self.problem
        if not job.conclusions:
            return super().mistakes(paths, worlds)
        guesses = paths.tests[paths.starts[1:] - 1] - job.first_guess
        return guesses != job.model.truths(worlds)

    def _with_wrong_verdicts(self, paths: Paths, worlds: Worlds) -> Paths:
        """Reprice each guess in place: at the whole cost of a wrong verdict if wrong, else at 0."""
        wrong_verdict_cost = self.problem.goal.wrong_verdict_cost
        if wrong_verdict_cost is not None and paths.prices is not None:
            paths.prices[paths.starts[1:] - 1] = self.mistakes(paths, worlds) * wrong_verdict_cost
        return paths


class _JobWording(Wording):
    """What reports say of a job. The goal words the endings, and the model gives the odds."""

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
    """What a guided diagnosis needs when a crew skips tests or reports surprising outcomes."""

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
        """The outcomes of other tests that become certain when `test` shows `outcome`.

        With no `test`, they are all the outcomes that are certain in `state`.
        """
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
        """Whether a verdict may come without `skipped`. If the goal cannot say, a search does."""
        job = self.problem
        answer = job.goal.within_reach(job.model, state, skipped)
        return super().within_reach(state, skipped) if answer is None else answer


class _JobProcedureRules(ProcedureRules):
    """How to check a written procedure, which may take actions that no solver would."""

    problem: Job[Model]

    def allows(self, state: Situation, test: int) -> bool:
        job = self.problem
        return test >= job.first_guess or bool(state.ending) or job.model.allows(state, test)

    def is_over(self, state: Situation) -> bool:
        """Whether the crew stops here, though its procedure goes on.

        A crew that mends sees for itself that the work is done. One that only tests goes on for as
        long as it is told to, unless it has declared a guess.
        """
        job = self.problem
        is_mending = not job.model.is_test.all()
        return (job.verdict(state) if is_mending else state.ending) is not None

    def bears_out(self, state: Situation, words: str) -> bool:
        job = self.problem
        return super().bears_out(state, words) or job.goal.bears_out(job.model, state, words)

    def may_forget(self, state: Situation, test: int) -> bool:
        """Whether states that equal this one may differ in what `test` shows or costs.

        That is so if the model drops what it knows of actions that can no longer matter, and `test`
        is one of them.
        """
        job = self.problem
        if not job.model.forgets or test >= job.first_guess:
            return False
        return not job.model.in_play(state.known)[test]

    def forgotten(self, state: Situation, ahead: int) -> Hashable:
        """What tells equal states apart, for the actions whose bits are set in `ahead`.

        It is the set-ups that those actions need and the crew has made, and what the model has
        dropped of their outcomes.
        """
        job = self.problem
        if not job.model.forgets:
            return None
        is_ahead = np.isin(np.arange(job.first_guess), indices_of(ahead))
        return job.tariff.place_for(state.place, is_ahead), job.model.forgotten(state, is_ahead)

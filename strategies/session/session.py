"""A guided diagnosis: what is known, what to do next, and the way back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...networks.errors import InputError, UnfitError
from ...networks.problem import Problem
from ...networks.text import one_line
from ...networks.verdict import NO_VERDICT, Verdict
from ...networks.wording import Belief
from ..core.narrowed import narrowed
from ..core.policy import AnyStrategy, Ready
from ..effort.budget import Budget
from ..plans import Plan
from ..posing import Subject, posed
from ..registry import find_strategy, name_of, solve
from .cursor import CostToGo, Cursor

QUICK = Budget(effort=0.5)
"""For each plan that a session makes: one at the start, and one after each change of course."""

SEARCHES = "auto", "optimal", "exhaustive"

FEW_LEFT = 10
"""With this many tests left, a search that gave no proof is tried again."""

UNLIKELY = 1e-3
"""So it is, too, once the outcomes since it was made had less than this chance."""


class Fact(NamedTuple):
    test: str
    outcome: str
    """As `answer` takes it: its name, or the user's own word where the name would be misread."""
    deduced: bool = False
    """It follows by elimination, and needed no test."""


class Prospect(NamedTuple):
    """Where one outcome of a test would lead."""

    outcome: str
    chance: float
    verdict: Verdict | None
    odds: list[Belief]


class Advice(NamedTuple):
    test: str
    cost: float
    """With any set-up, travel and downtime."""
    prospects: list[Prospect]
    cost_to_go: CostToGo | None
    """With this test. None if the problem is too large to work it out at once."""
    strategy: str
    proven_optimal: bool
    """No other way to go on from here is expected to cost less."""
    aim: Verdict | None
    """Set if the plan and its cost cover only the attempt to show this verdict."""
    preparation: list[str]
    """Where to go and what to open first."""


@dataclass(frozen=True)
class _Moment:
    state: Any
    cursor: Cursor | None
    skipped: frozenset[int] = frozenset()
    learnt: tuple[Fact, ...] = ()
    """Since the moment before."""
    spent: float = 0


class Session:
    """Asks for one action at a time until there is a verdict, or none is left that helps.

    `subject` is a scenario, a problem, or a plan to follow. `given` holds outcomes that are already
    known. With `down` the circuit is known to be open, and the question is which switches are to
    blame. `budget` limits each search.

    >>> from switchdiag import parse
    >>> session = Session(parse("(AND a b)", p=0.5, costs=[2, 1]))
    >>> session.next_test
    'b'
    >>> session.answer("open")
    >>> print(session.verdict, session.spent)
    open 1.0
    """

    def __init__(
        self,
        subject: Problem | Subject,
        strategy: AnyStrategy = "auto",
        *,
        given: Mapping[str, str] | None = None,
        down: bool = False,
        budget: Budget = QUICK,
    ) -> None:
        self.problem = posed(subject, down)
        self._strategy, self._budget = strategy, budget
        problem, script = self.problem, None
        if isinstance(strategy, Ready):
            script, self._strategy = strategy, "auto"
        elif isinstance(subject, Plan) and not down:
            script = subject
        find_strategy(self._strategy, problem)
        state, facts = problem.start, self._deduced(problem.start)
        for name, word in problem.guidance.relevant(given or {}).items():
            state, learnt = self._after(state, problem.test_named(name), word, facts)
            facts += learnt
        cursor = self._along(script, state, facts) if script else None
        cursor = cursor or self._planned(state, frozenset(), facts)
        self._history = [self._concluded(_Moment(state, cursor, learnt=tuple(facts)))]

    @property
    def next_test(self) -> str | None:
        """None once the session is over."""
        cursor = self._now.cursor
        return None if cursor is None else cursor.problem.names[cursor.test]

    @property
    def verdict(self) -> Verdict | None:
        return self.problem.verdict(self._now.state)

    @property
    def doubt(self) -> float:
        """The chance that the verdict is wrong, where one may be guessed."""
        test = self.problem.conclusions.get(self.verdict or NO_VERDICT)
        return 0.0 if test is None else self.problem.wording.doubt(self._now.state, test)

    @property
    def facts(self) -> list[Fact]:
        """All that is known, in the order in which it was learnt."""
        return [fact for moment in self._history for fact in moment.learnt]

    @property
    def news(self) -> tuple[Fact, ...]:
        """What the last answer showed, or at the start what was given."""
        return self._now.learnt

    @property
    def skipped(self) -> list[str]:
        """The tests that were skipped and that still matter."""
        now = self._now
        live = (test for test in sorted(now.skipped) if self.problem.is_useful(now.state, test))
        return [self.problem.names[test] for test in live]

    @property
    def moves(self) -> int:
        """How many answers and skips can be undone."""
        return len(self._history) - 1

    @property
    def spent(self) -> float:
        """The cost of what was done in this session."""
        return self._now.spent

    @property
    def odds(self) -> list[Belief]:
        return self.problem.wording.beliefs(self._now.state)

    @property
    def verdict_within_reach(self) -> bool:
        """If not, tests may still go on to narrow down the faults, or the switches to blame."""
        now = self._now
        if now.cursor is None:
            return self.verdict is not None
        return not now.skipped or self.problem.guidance.within_reach(now.state, now.skipped)

    def advice(self) -> Advice:
        cursor, test = self._next()
        problem, state = self.problem, self._now.state
        chances = cursor.chances if cursor.is_scripted else problem.chances(state, test)
        ways = zip(problem.actions.outcome_words(test).labels, chances, strict=True)
        prospects = [
            Prospect(word, float(chance), problem.verdict(after), problem.wording.beliefs(after))
            for outcome, (word, chance) in enumerate(ways)
            if (after := problem.after(state, test, outcome)) is not None
            or (
                problem.actions[test].mends
                and (after := problem.guidance.after_contradiction(state, test, outcome))
            )
        ]
        basis = cursor.strategy, cursor.solution.proven_optimal, cursor.problem.wording.aim
        name, price = problem.names[test], problem.price(state, test)
        preparation = problem.wording.preparation(state, test)
        return Advice(name, price, prospects, cursor.cost_to_go(), *basis, preparation)

    def answer(self, outcome: str, test: str | None = None) -> None:
        """Record the outcome of the next test, or of any other. A refused one changes nothing."""
        now, problem = self._now, self.problem
        number = self._next()[1] if test is None else problem.test_named(test)
        is_planned = problem.names[number] == self.next_test
        # A written procedure may make a test again, which must then show the same.
        said = self._fact(number, problem.actions.outcome_named(number, outcome))
        old = [fact for fact in self.facts if not (is_planned and fact == said)]
        state, facts = self._after(now.state, number, outcome, old)
        skipped, cursor = now.skipped - {number}, None
        if now.cursor and is_planned and (now.cursor.is_scripted or not problem.verdict(state)):
            cursor = now.cursor.after(problem.actions.outcome_named(number, outcome))
        if cursor is None or self._can_improve(cursor):
            cursor = self._planned(state, skipped, self.facts + facts)
        spent = now.spent + problem.price(now.state, number)
        self._history.append(self._concluded(_Moment(state, cursor, skipped, tuple(facts), spent)))

    def skip(self) -> None:
        """The next action cannot be taken: plan around it."""
        now = self._now
        skipped = now.skipped | {self._next()[1]}
        cursor = self._planned(now.state, skipped, self.facts)
        self._history.append(
            self._concluded(replace(now, cursor=cursor, skipped=skipped, learnt=()))
        )

    def undo(self) -> None:
        """Take back the last answer or skip."""
        if not self.moves:
            raise InputError("there is nothing to undo")
        self._history.pop()

    def __repr__(self) -> str:
        standing = f"next {self.next_test}" if self.next_test else self.verdict or "stuck"
        return one_line(f"<Session: {standing}>")

    @property
    def _now(self) -> _Moment:
        return self._history[-1]

    def _concluded(self, moment: _Moment) -> _Moment:
        """Where the plan says to stop and declare a verdict, there is nothing to ask."""
        if moment.cursor is None or moment.cursor.test not in self.problem.conclusions.values():
            return moment
        return replace(
            moment, state=self.problem.after(moment.state, moment.cursor.test, 0), cursor=None
        )

    def _next(self) -> tuple[Cursor, int]:
        if (cursor := self._now.cursor) is None:
            raise InputError("the session is over; undo to go back")
        return cursor, self.problem.test_named(cursor.problem.names[cursor.test])

    def _after(self, state: Any, test: int, word: str, old: list[Fact]) -> tuple[Any, list[Fact]]:
        problem, outcome = self.problem, self.problem.actions.outcome_named(test, word)
        fact = self._fact(test, outcome)
        for name, known, deduced in old if problem.repeats_outcomes else ():
            if name == fact.test and not (deduced and known == fact.outcome):
                raise InputError(f"{name} is already known to be {known}; undo to change that")
        return problem.guidance.observed(state, test, outcome), [
            fact,
            *self._deduced(state, test, outcome),
        ]

    def _deduced(self, state: Any, test: int | None = None, outcome: int = 0) -> list[Fact]:
        known = self.problem.guidance.deduced(state, test, outcome)
        return [self._fact(at, known[at], deduced=True) for at in known]

    def _fact(self, test: int, outcome: int, deduced: bool = False) -> Fact:
        label = self.problem.actions.outcome_words(test).labels[outcome]
        return Fact(self.problem.names[test], label, deduced)

    def _along(self, script: Ready, state: Any, facts: list[Fact]) -> Cursor | None:
        """The script from `state` on. None if its own choices do not lead there."""
        problem, known = self.problem, {fact.test: fact.outcome for fact in facts}
        if problem.verdict(state) is not None:
            return None
        cursor = Cursor.at_start(problem, script.name, solve(problem, script), is_scripted=True)
        while cursor and (word := known.pop(problem.names[cursor.test], None)):
            cursor = cursor.after(problem.actions.outcome_named(cursor.test, word))
        return cursor if cursor and cursor.position.state == state else None

    def _planned(self, state: Any, skipped: frozenset[int], facts: list[Fact]) -> Cursor | None:
        """None if there is a verdict, or if no action that can be taken is of any use."""
        if skipped.issuperset(self.problem.useful_tests(state)):
            return None
        left, strategy = narrowed(self.problem, state, skipped), self._strategy
        if left.verdict(left.start) is not None:
            return None
        if left is not self.problem:
            left.history = (*self.problem.history, *(f[:2] for f in facts if not f.deduced))
        try:
            solution = solve(left, strategy, self._budget)
        except UnfitError:
            if left is self.problem:
                raise
            # What is left may be of another kind, or lack the tests that Huffman's plan needs.
            solution = solve(left, strategy := "auto", self._budget)
        if solution.stopped_by == "interrupt":
            raise KeyboardInterrupt
        return Cursor.at_start(left, name_of(strategy), solution)

    def _can_improve(self, cursor: Cursor) -> bool:
        problem, solution, state = cursor.problem, cursor.solution, cursor.position.state
        if cursor.is_scripted:
            return False
        if solution.diagram and not problem.repeats_outcomes:
            # Its unlikely states share steps, which suit none of them well.
            is_remote = cursor.reach < UNLIKELY and not solution.proven_optimal
            if is_remote or not problem.is_useful(state, cursor.test):
                return True
        is_rough = cursor.strategy.casefold() in SEARCHES and not solution.proven_optimal
        return is_rough and len(problem.useful_tests(state)) <= FEW_LEFT

"""A guided diagnosis: what is known, what to do next, and the way back.

A session carries out a plan step by step, with a person who reports each outcome. Users make one
from Python, or with `switchdiag diagnose`. A *cursor* is its place in the plan (`cursor.py`), and a
*fact* is an outcome that was reported or deduced (`facts.py`). A *script* is a plan that the user
gave. When the person leaves the plan, `replanner.py` makes a new one from the present state.

The session's history is a stack of snapshots that never change: an answer or a skip pushes one, and
`undo` pops it. The push comes last, so a move that is refused or interrupted changes nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...networks.errors import InputError
from ...networks.problem import Problem
from ...networks.text import one_line
from ...networks.verdict import NO_VERDICT, Verdict
from ...networks.wording import Belief
from ..core.policy import AnyStrategy, Ready
from ..effort.budget import Budget
from ..plans import Plan
from ..posing import Subject, posed
from ..registry import find_strategy
from .advice import Advice, advice_at
from .cursor import Cursor
from .facts import Fact, deduced_facts, fact_of, observe
from .replanner import Replanner
from .tuning import DEFAULT_TUNING, QUICK, SessionTuning


@dataclass(frozen=True)
class _Snapshot:
    """A session at its start, or after an answer or a skip."""

    state: Any
    """What is known, as a state of the session's problem."""
    cursor: Cursor | None
    """The place in the plan that is being followed. None once the session is over."""
    skipped: frozenset[int] = frozenset()
    """The numbers of the actions that the user cannot take."""
    learnt: tuple[Fact, ...] = ()
    """The facts that are new since the snapshot before."""
    spent: float = 0
    """The cost of every action since the start."""


class Session:
    """Asks for one action at a time until there is a verdict, or none is left that helps.

    `subject` is a scenario, a problem, or a plan to follow. `given` holds outcomes that are already
    known. With `down` the circuit is known to be open, and the question is which switches are to
    blame. `budget` limits each search, and `tuning` says when to plan again.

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
        tuning: SessionTuning = DEFAULT_TUNING,
    ) -> None:
        self.problem = posed(subject, down)
        # A script is a plan of the user's own. The strategy takes over once the session leaves it.
        script = None
        if isinstance(strategy, Ready):
            script = strategy
            strategy = "auto"
        elif isinstance(subject, Plan) and not down:
            script = subject
        find_strategy(strategy, self.problem)  # to refuse a bad one now, and not midway
        self._tuning = tuning
        self._replanner = Replanner(self.problem, strategy, budget, tuning)
        self._history: list[_Snapshot] = []

        state, facts = self._start_from(given or {})
        cursor = self._replanner.place_in_script(script, state, facts) if script else None
        if cursor is None:
            cursor = self._replanner.new_plan(state, frozenset(), facts)
        self._push(_Snapshot(state, cursor, learnt=tuple(facts)))

    @property
    def next_test(self) -> str | None:
        """The name of the action to take now. None once the session is over."""
        cursor = self._now.cursor
        return None if cursor is None else cursor.test_name

    @property
    def verdict(self) -> Verdict | None:
        return self.problem.verdict(self._now.state)

    @property
    def doubt(self) -> float:
        """The chance that the verdict is wrong. It is 0 unless the verdict was a guess."""
        conclusion = self.problem.conclusions.get(self.verdict or NO_VERDICT)
        if conclusion is None:
            return 0.0
        return self.problem.wording.doubt(self._now.state, conclusion)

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
        useful = [test for test in sorted(now.skipped) if self.problem.is_useful(now.state, test)]
        return [self.problem.names[test] for test in useful]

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
        """The chance of each verdict or fault, given all that is known."""
        return self.problem.wording.beliefs(self._now.state)

    @property
    def verdict_within_reach(self) -> bool:
        """Whether a verdict is known, or may still be reached without the skipped tests.

        If not, tests may still go on to narrow down the faults, or the switches to blame.
        """
        now = self._now
        if now.cursor is None:
            return self.verdict is not None
        return not now.skipped or self.problem.guidance.within_reach(now.state, now.skipped)

    def advice(self) -> Advice:
        """The next action with its price, where each outcome leads, and the cost to go."""
        return advice_at(self.problem, self._now.state, self._cursor(), self._tuning)

    def answer(self, outcome: str, test: str | None = None) -> None:
        """Record the outcome of the next test, or of any other. A refused one changes nothing."""
        problem = self.problem
        now = self._now
        test_number = problem.test_named(self._cursor().test_name if test is None else test)
        outcome_number = problem.actions.outcome_named(test_number, outcome)
        is_planned = problem.names[test_number] == self.next_test

        known = self.facts
        if is_planned:
            # A written procedure may make a test again. `observe` refuses a test that is known, so
            # the same outcome is hidden from it. Another outcome is still refused.
            reported = fact_of(problem, test_number, outcome_number)
            known = [fact for fact in known if fact != reported]
        state, learnt = observe(problem, now.state, test_number, outcome_number, known)

        skipped = now.skipped - {test_number}
        cursor = self._next_in_plan(state, outcome_number) if is_planned else None
        if cursor is None or self._replanner.should_replace(cursor):
            cursor = self._replanner.new_plan(state, skipped, self.facts + learnt)
        spent = now.spent + problem.price(now.state, test_number)
        self._push(_Snapshot(state, cursor, skipped, tuple(learnt), spent))

    def skip(self) -> None:
        """The next action cannot be taken: plan around it."""
        now = self._now
        skipped = now.skipped | {self.problem.test_named(self._cursor().test_name)}
        cursor = self._replanner.new_plan(now.state, skipped, self.facts)
        self._push(replace(now, cursor=cursor, skipped=skipped, learnt=()))

    def undo(self) -> None:
        """Take back the last answer or skip."""
        if not self.moves:
            raise InputError("there is nothing to undo")
        self._history.pop()

    def __repr__(self) -> str:
        standing = f"next {self.next_test}" if self.next_test else self.verdict or "stuck"
        return one_line(f"<Session: {standing}>")

    @property
    def _now(self) -> _Snapshot:
        return self._history[-1]

    def _cursor(self) -> Cursor:
        """The present place in the plan. Refuses a session that is over."""
        cursor = self._now.cursor
        if cursor is None:
            raise InputError("the session is over; undo to go back")
        return cursor

    def _start_from(self, given: Mapping[str, str]) -> tuple[Any, list[Fact]]:
        """The state after the `given` outcomes, and all the facts that are known there."""
        problem = self.problem
        state = problem.start
        facts = deduced_facts(problem, state)
        for name, word in problem.guidance.relevant(given).items():
            test = problem.test_named(name)
            outcome = problem.actions.outcome_named(test, word)
            state, learnt = observe(problem, state, test, outcome, facts)
            facts += learnt
        return state, facts

    def _next_in_plan(self, state: Any, outcome: int) -> Cursor | None:
        """Where the plan goes once its test has had `outcome`, which led to `state`.

        None if it ends there. Only a script may go on once the verdict is known, because a crew
        follows a written procedure to its end.
        """
        cursor = self._cursor()
        if not cursor.is_scripted and self.problem.verdict(state):
            return None
        return cursor.after(outcome)

    def _push(self, snapshot: _Snapshot) -> None:
        """Make `snapshot` the present one.

        If the plan's next action is to declare a verdict, it is taken at once. It has only one
        outcome, so there is nothing to ask.
        """
        cursor = snapshot.cursor
        if cursor is not None and cursor.test in self.problem.conclusions.values():
            concluded = self.problem.after(snapshot.state, cursor.test, 0)
            snapshot = replace(snapshot, state=concluded, cursor=None)
        self._history.append(snapshot)

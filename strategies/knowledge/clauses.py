"""Boolean satisfiability, by conflict-driven clause learning.

This is the textbook method: unit propagation with two watched literals, a clause learnt at the
first unique implication point of each conflict, and decisions on the variables that took part in
recent conflicts (VSIDS). The checks of written procedures and of cards call it, mostly through
encoding.py. Its work is counted in *steps*, each about one visit to a clause or a variable, so it
decides or gives up alike on every machine.

A *literal* is a variable or its negation, and a *clause* is a list of literals of which at least
one must hold. Variable v has the literals 2v and 2v + 1, and `negated` turns each into the other.
So in the inner loops, `literal ^ 1` is a literal's negation and `literal >> 1` is its variable.

The *trail* lists the literals that hold. Each is a *decision*, which is a guess, or is implied by a
clause whose other literals are all false. A *conflict* is a clause whose literals are all false.
In this file a literal's *level* is the number of decisions in force when it was set, so what is set
at level 0 follows from the clauses alone.
"""

from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from typing import TypeAlias

from ..effort.budget import Meter

Clause: TypeAlias = list[int]

ALWAYS, NEVER = 0, 1
"""The literals of a variable that is true from the start."""

STEPS_AN_EFFORT = 2_000_000
"""How many steps are charged as one unit of effort, because they take about a second."""

STEPS_BETWEEN_LOOKS = 100_000
"""The limits are checked after so many steps, or about a twentieth of a second. That is soon enough
for an interrupt, and yet lets a small question get its answer even when no effort is left."""

ACTIVITY_DECAY = 0.95
"""In the choice of a variable, each conflict counts this many times as much as the next. So about
the last twenty conflicts decide, and the search stays on the clauses that are giving trouble."""

CONFLICTS_A_RESTART = 100
"""After so many conflicts all decisions are undone, so that a bad early guess cannot trap the
search. The learnt clauses stay. Each restart also rescales the activities, which have by then grown
by a factor of only about 170, so they never overflow."""

_STEPS_A_LITERAL = 2
"""The steps charged for each literal of a clause that is added or resolved."""

_STEPS_A_PROPAGATION = 4
"""The steps charged for each literal that is propagated, besides one for each clause visited."""


class UndecidedError(Exception):
    """The work that was allowed ran out before the answer was known."""


def negated(literal: int) -> int:
    return literal ^ 1


class Clauses:
    """A conjunction of clauses, each of which holds if one of its literals does."""

    def __init__(self, effort: float, meter: Meter, steps_between_looks: int | None = None) -> None:
        """Work is charged to `meter`, and raises `UndecidedError` once it has passed `effort`.

        So does a time limit or an interrupt. All three are checked every `steps_between_looks`
        steps, which is `STEPS_BETWEEN_LOOKS` by default.
        """
        if steps_between_looks is None:
            steps_between_looks = STEPS_BETWEEN_LOOKS
        self._steps_between_looks = steps_between_looks
        self._meter = meter
        self._effort_left = effort
        self._steps = 0
        """The steps that are not yet charged to the meter."""
        self._is_contradicted = False
        """Whether the clauses are known to have no solution."""

        self._truth: list[bool | None] = [True, False]
        """For each literal, its value, or None while its variable is free."""
        self._watchers: list[list[Clause]] = [[], []]
        """For each literal, the clauses that have it in first or second place."""

        self._level = [0]
        """For each variable that is set, the level at which it was set."""
        self._reason: list[Clause] = [[]]
        """For each variable that is set, the clause that implied it. A decision has none."""
        self._activity = [0.0]
        """For each variable, how often it took part in conflicts. Recent ones count most."""

        self._trail: list[int] = []
        """The literals that hold, in the order in which they were set."""
        self._decisions: list[int] = []
        """Where on the trail each level begins."""
        self._propagated = 0
        """How many literals of the trail have had their consequences drawn."""
        self._queue: list[tuple[float, int]] = []
        """A heap of (-activity, variable) that holds every free variable, and some stale ones."""
        self._bump = 1.0
        """What the next conflict adds to an activity. It grows, so that older conflicts fade."""

    def variable(self) -> int:
        """The literal of a new variable. The search tries it as false first."""
        number = len(self._level)
        self._truth += None, None
        self._watchers += [], []
        self._level.append(0)
        self._reason.append([])
        self._activity.append(0.0)
        return 2 * number

    def require(self, *literals: int) -> None:
        """Add the clause that at least one of `literals` holds.

        All decisions are undone first, so any literal that still has a value has it for good. A
        true one makes the clause needless, and a false one can be left out of it.
        """
        self._backtrack(0)
        self._count(_STEPS_A_LITERAL * len(literals))
        if any(self._truth[literal] for literal in literals):
            return
        clause = [literal for literal in dict.fromkeys(literals) if self._truth[literal] is None]
        if not clause:
            self._is_contradicted = True
        else:
            self._add(clause, is_implied=len(clause) == 1)

    def require_at_most_one(self, literals: Iterable[int]) -> None:
        """Require that no two of `literals` hold, by Sinz's sequential counter.

        Each literal takes three clauses, and a variable that holds if it or an earlier one does.
        """
        some_earlier = NEVER
        for literal in literals:
            some_so_far = self.variable()
            self.require(negated(some_earlier), negated(literal))
            self.require(negated(some_earlier), some_so_far)
            self.require(negated(literal), some_so_far)
            some_earlier = some_so_far

    def is_satisfiable(self) -> bool:
        """Whether the clauses have a solution. If so, `holds` tells it until a clause is added."""
        self._restart()
        conflicts = 0
        while not self._is_contradicted:
            conflict = self._propagate()
            if conflict is None:
                if not self._decide():
                    return True
            elif not self._decisions:  # the conflict rests on no guess
                self._is_contradicted = True
            else:
                self._learn(conflict)
                conflicts += 1
                if conflicts % CONFLICTS_A_RESTART == 0:
                    self._restart()
        return False

    def holds(self, literal: int) -> bool:
        """Whether `literal` is true in the solution that `is_satisfiable` has just found."""
        return bool(self._truth[literal])

    def _count(self, steps: int) -> None:
        """Count work, and raise `UndecidedError` if a look at the limits shows one passed."""
        self._steps += steps
        if self._steps >= self._steps_between_looks:
            effort = self._steps / STEPS_AN_EFFORT
            self._steps = 0
            self._effort_left -= effort
            self._meter.spend(effort)
            # A meter that has merely spent its budget does not stop this work, because the caller
            # may need the answer to vouch for a plan that it has already found.
            if self._effort_left <= 0 or self._meter.stop in ("interrupt", "time limit"):
                raise UndecidedError

    def _add(self, clause: Clause, is_implied: bool) -> None:
        """Watch the first two literals of `clause`.

        `is_implied` says that all its literals but the first are false, so the first is made true.
        """
        if len(clause) > 1:
            self._watchers[clause[0]].append(clause)
            self._watchers[clause[1]].append(clause)
        if is_implied:
            self._assign(clause[0], clause)

    def _assign(self, literal: int, reason: Clause) -> None:
        """Make `literal` true at the present level, because of the clause `reason`."""
        self._truth[literal] = True
        self._truth[literal ^ 1] = False
        self._level[literal >> 1] = len(self._decisions)
        self._reason[literal >> 1] = reason
        self._trail.append(literal)

    def _propagate(self) -> Clause | None:
        """Unit propagation: set all that the trail implies. Returns a conflict, or else None.

        A clause implies nothing while two of its literals are not false. So it is *watched* at two
        such literals, kept in its first two places, and is visited only when one turns false.
        """
        truth, watchers = self._truth, self._watchers
        while self._propagated < len(self._trail):
            falsified = self._trail[self._propagated] ^ 1
            self._propagated += 1
            watching = watchers[falsified]
            self._count(_STEPS_A_PROPAGATION + len(watching))
            kept: list[Clause] = []  # the clauses that go on watching this literal
            watchers[falsified] = kept
            for at, clause in enumerate(watching):
                if clause[0] == falsified:  # keep the false watch in second place
                    clause[0], clause[1] = clause[1], falsified
                if truth[clause[0]]:
                    kept.append(clause)
                    continue
                for other in range(2, len(clause)):  # look for another literal to watch
                    if truth[clause[other]] is not False:
                        clause[1], clause[other] = clause[other], falsified
                        watchers[clause[1]].append(clause)
                        break
                else:  # there is none, so only the first literal can still satisfy the clause
                    if truth[clause[0]] is False:
                        kept += watching[at:]
                        return clause
                    kept.append(clause)
                    self._assign(clause[0], clause)
        return None

    def _decide(self) -> bool:
        """Start a new level by making the most active free variable false.

        Returns False if no variable is free.
        """
        while self._queue:
            _, variable = heappop(self._queue)
            if self._truth[2 * variable] is None:
                self._decisions.append(len(self._trail))
                self._assign(negated(2 * variable), [])
                return True
        return False

    def _learn(self, conflict: Clause) -> None:
        """Learn the clause of the first unique implication point, and jump back to use it.

        The false clause `conflict` is resolved with the reasons of its literals, latest first,
        until only one literal of the last level is left. Resolution yields only clauses that follow
        from the others, so no solution is lost. Literals of level 0 are false for good, and are
        left out. The search then goes back to the highest level of the other literals, where the
        new clause implies that one.
        """
        seen: set[int] = set()  # the variables met so far
        earlier: list[int] = []  # the new clause's literals of earlier levels
        unresolved = 0  # how many it has of the last level
        trail = reversed(self._trail)
        clause = conflict
        while True:
            self._count(_STEPS_A_LITERAL * len(clause))
            for literal in clause:
                variable = literal >> 1
                if variable not in seen and self._level[variable]:
                    seen.add(variable)
                    if self._level[variable] == len(self._decisions):
                        unresolved += 1
                    else:
                        earlier.append(literal)
            latest = next(literal for literal in trail if literal >> 1 in seen)
            unresolved -= 1
            if not unresolved:
                break
            clause = self._reason[latest >> 1]
        self._raise_activity(seen)
        # The literal of highest level is the first to be freed, so it must be the second watch.
        earlier.sort(key=lambda literal: -self._level[literal >> 1])
        self._backtrack(self._level[earlier[0] >> 1] if earlier else 0)
        self._add([negated(latest), *earlier], is_implied=True)

    def _raise_activity(self, variables: Iterable[int]) -> None:
        for variable in variables:
            self._activity[variable] += self._bump
        self._bump /= ACTIVITY_DECAY

    def _backtrack(self, level: int) -> None:
        """Free every variable that was set at a level above `level`."""
        if level < len(self._decisions):
            kept = self._decisions[level]
            for literal in self._trail[kept:]:
                variable = literal >> 1
                self._truth[literal] = self._truth[literal ^ 1] = None
                heappush(self._queue, (-self._activity[variable], variable))
            del self._trail[kept:]
            del self._decisions[level:]
            self._propagated = kept

    def _restart(self) -> None:
        """Undo all decisions, and scale the activities down before they can overflow."""
        self._backtrack(0)
        self._count(len(self._activity))
        self._activity = [activity / self._bump for activity in self._activity]
        self._bump = 1.0
        self._queue = [(-activity, variable) for variable, activity in enumerate(self._activity)]
        heapify(self._queue)

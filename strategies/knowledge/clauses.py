"""Boolean satisfiability, by conflict-driven clause learning.

This is the textbook method: unit propagation with two watched literals, a clause learnt at the
first unique implication point of each conflict, and decisions on the variables that took part in
recent conflicts. Its work is counted, so it decides or gives up alike on every machine.

Variable v has the literals 2v and 2v + 1, and `negated` turns each into the other. So in the inner
loops, `literal ^ 1` is a literal's negation and `literal >> 1` is its variable. The *trail* lists
the literals that hold. A literal's *level* is the number of decisions in force when it was set.
"""

from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from typing import TypeAlias

from ..effort.budget import Meter

Clause: TypeAlias = list[int]

ALWAYS, NEVER = 0, 1
"""The literals of a variable that is true from the start."""

STEPS_AN_EFFORT = 2_000_000
"""Visits to a clause or a variable that take about a second."""

STEPS_BETWEEN_LOOKS = 100_000
"""By default the meter is read after so many steps, so a small question always gets its answer."""

ACTIVITY_DECAY = 0.95
"""How much less a conflict counts in the choice of a variable than the conflict after it."""

CONFLICTS_A_RESTART = 100
"""After so many conflicts, all decisions are undone. The learnt clauses stay."""


class UndecidedError(Exception):
    """The work that was allowed ran out before the answer was known."""


def negated(literal: int) -> int:
    return literal ^ 1


class Clauses:
    """A conjunction of clauses, each of which holds if one of its literals does."""

    def __init__(self, effort: float, meter: Meter, steps_between_looks: int | None = None) -> None:
        """Past `effort`, or at the time limit or an interrupt, work raises `UndecidedError`.

        Those limits are checked every `steps_between_looks` steps, or `STEPS_BETWEEN_LOOKS`.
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
        """Add the clause that at least one of `literals` holds."""
        self._backtrack(0)
        self._count(2 * len(literals))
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
            elif not self._decisions:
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
            # A search that has spent its own budget still needs the proof of what it found.
            if self._effort_left <= 0 or self._meter.stop in ("interrupt", "time limit"):
                raise UndecidedError

    def _add(self, clause: Clause, is_implied: bool) -> None:
        """Watch a clause. If `is_implied`, only its first literal is not false, and is set."""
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
        """Assign all that the trail implies, or return a clause that it makes false.

        A clause is watched at its first two literals, and is only visited when one turns false.
        """
        truth, watchers = self._truth, self._watchers
        while self._propagated < len(self._trail):
            falsified = self._trail[self._propagated] ^ 1
            self._propagated += 1
            watching = watchers[falsified]
            self._count(4 + len(watching))
            kept = watchers[falsified] = []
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
        """Open a level by making the most active free variable false. False if none is free."""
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
        until only one literal of the last level is left. The search then goes back to the highest
        level of the other literals, where the new clause implies that one.
        """
        seen: set[int] = set()  # the variables met so far
        earlier: list[int] = []  # the new clause's literals of earlier levels
        unresolved = 0  # how many it has of the last level
        trail = reversed(self._trail)
        clause = conflict
        while True:
            self._count(2 * len(clause))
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

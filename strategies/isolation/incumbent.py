"""A plan that is complete at every moment, and the jobs that make it cheaper or prove it best."""

import heapq
from functools import lru_cache
from math import inf

from ...networks.matrix import DMatrix
from ..diagram import Diagram, unfold
from ..policy import Solution, policy_of
from ..scoring import DIAGRAM_WORK
from ..search.budget import Meter, Stop
from ..search.work import step_work
from .search import CeilingSearch, SharedTables, Work
from .splitting import splitting

JUST_ABOVE = 1 + 1e-10
"""A ceiling of this times a plan's cost lets a search find that plan again."""

VISIT_EFFORT = 2e-4
"""What it takes to start a search from Python."""


class Incumbent:
    """Makes the optimal test where it is known, else an improved one, else what splits best."""

    def __init__(self, problem: DMatrix, meter: Meter, bounded: bool = True) -> None:
        self.problem, self.meter = problem, meter
        self.cost = inf
        """The plan costs no more than this."""
        self.stopped_by: Stop | None = None
        self._floor = problem.cost_floor()
        self._optima = SharedTables(problem, meter.budget.memory, bounded)
        self._improved: dict[int, int] = {}
        self._splitting = lru_cache(1 << 17)(splitting(problem))

    def __call__(self, state: int) -> int:
        test = self._optima.recall(state)[1]
        test = self._improved.get(state) if test is None else test
        return self._splitting(state) if test is None else test

    @property
    def lower_bound(self) -> float:
        return max(self._floor, self._optima.recall(self.problem.start)[0])

    @property
    def proven(self) -> bool:
        problem = self.problem
        solved = self._optima.recall(problem.start)[1] is not None
        return solved or problem.verdict(problem.start) is not None

    def solution(self) -> Solution:
        """Unfolded where it is sure to fit, so that the search's tables can be freed."""
        diagram, proven = None if self.problem.has_unknowns else self._diagram(), self.proven
        policy = self if diagram is None else policy_of(diagram, self.problem)
        stopped_by = None if proven else self.stopped_by
        return Solution(policy, self.lower_bound, proven, stopped_by, diagram)

    def work_on(self, job: Work, share: float = 1.0, most_effort: float = inf) -> None:
        """Run `job` until it ends, or has had `most_effort` or that share of the budget left."""
        stage = self.meter.share(share, most_effort)
        while not (self.proven or stage.stop or self.stopped_by == "memory limit"):
            try:
                stage.spend(next(job), self.cost if self.cost < inf else None, self.lower_bound)
            except StopIteration:
                return
            except MemoryError:
                self.stopped_by = "memory limit"
        self.stopped_by = stage.stop or self.stopped_by

    def solve(self) -> Work:
        """Search for the optimum from the start."""
        yield from self._solve(CeilingSearch(self._optima), self.problem.start, self.cost)

    def roll_out(self, share: float) -> Work:
        """From the largest state down, try each test with `splitting` after it.

        Each state gets its part of that share of the budget, so that the first cannot use it all.
        """
        problem, tables = self.problem, SharedTables(self.problem, self.meter.budget.memory // 4)
        search, rows = CeilingSearch(tables), len(problem.row_faults)
        yield from search.run(problem.start, inf, free_levels=0)
        self.cost = min(self.cost, tables.recall(problem.start)[0])
        levels = max(2.0, tables.steps / (3 * rows * len(problem.names)))
        waiting, seen, suspects_waiting = [(-rows, problem.start)], {problem.start}, rows
        while waiting:
            negative_size, state = heapq.heappop(waiting)
            part = share * 2 / levels * -negative_size / suspects_waiting
            suspects_waiting += negative_size
            yield from self._look_ahead(search, state, self.meter.share(part))
            test = self._improved[state]
            for outcome in range(len(problem.outcomes(test))):
                after = problem.after(state, test, outcome)
                if after and after not in seen and self._needs_search(after):
                    seen.add(after)
                    heapq.heappush(waiting, (-self._size(after), after))
                    suspects_waiting += self._size(after)
            yield 2 * VISIT_EFFORT

    def solve_upwards(self) -> Work:
        """Solve the states of the plan, smallest first, so that each one solved improves it."""
        problem, search, diagram = self.problem, CeilingSearch(self._optima), self._diagram()
        if diagram is None:
            yield from self.solve()
            return
        states = diagram.states(problem)
        yield len(states) * VISIT_EFFORT
        sizes = [self._size(state) for state in states]
        optima = [0.0] * len(states)
        for node in sorted(range(len(states)), key=lambda node: (sizes[node], -node)):
            state = states[node]
            cost = problem.suspects(state)[1].sum() * problem.costs[diagram.tests[node]]
            cost += sum(optima[child] for child in diagram.children[node] if child >= 0)
            optima[node] = cost
            if self._needs_search(state) or node == 0:
                yield from self._solve(search, state, cost)
                optima[node] = self._optima.recall(state)[0]
                self.cost -= max(cost - optima[node], 0.0)
                yield VISIT_EFFORT

    def raise_bound(self) -> Work:
        """Show that no plan is below one ceiling after another, each about twice as hard."""
        search, stride, before = CeilingSearch(self._optima), self.lower_bound / 500 or inf, 0.0
        while True:
            spent = VISIT_EFFORT
            ceiling = min(self.lower_bound + stride, self.cost * JUST_ABOVE + 1e-300)
            for effort in search.run(self.problem.start, ceiling):
                spent += effort
                yield effort
            yield VISIT_EFFORT
            stride *= 2 if spent < 1.5 * before else 0.5 if spent > 4 * before else 1
            before = spent

    def _look_ahead(self, search: CeilingSearch, state: int, allowance: Meter) -> Work:
        cost, test = search.tables.recall(state)
        assert test is not None, "the state is in a plan whose cost is known"
        self._improved[state] = test
        for effort in search.run(state, cost, free_levels=1):
            if search.best:
                self.cost -= cost - search.best[0]
                cost, self._improved[state] = search.best
            yield effort
            allowance.spent += effort
            if allowance.stop and not search.finished:
                self.stopped_by = allowance.stop
                return

    def _solve(self, search: CeilingSearch, state: int, cost: float) -> Work:
        """`cost` is that of the plan from `state`."""
        for effort in search.run(state, cost * JUST_ABOVE + 1e-300):
            if search.best and cost < inf:
                self._improved[state] = search.best[1]
            yield effort

    def _size(self, state: int) -> int:
        return (state & self.problem.start).bit_count()

    def _needs_search(self, state: int) -> bool:
        """Between two suspects, `splitting` is optimal unless cells are unknown."""
        small = state.bit_count() <= 2 and not self.problem.has_unknowns
        return not small and self.problem.verdict(state) is None

    def _diagram(self) -> Diagram | None:
        return unfold(self.problem, self, DIAGRAM_WORK / step_work(self.problem))

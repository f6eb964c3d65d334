"""The incumbent of an anytime search of a D-matrix: a plan that is complete at every moment.

`optimal.py` and `rollout.py` build their strategies from it. `solve`, `roll_out`, `solve_upwards`
and `raise_bound` are the kinds of work that make the plan cheaper or prove it best. Each is a
generator that yields the effort it has just spent, and `work_on` runs it on a share of the budget.

- A *state* is a bit set, whose low bits are the *suspects*: the rows of the matrix that are still
  possible. Where some cells are *unknown*, so that a row may give any outcome, higher bits record
  the tests that were made. The start has the bit of every row, and no others.
- Every cost is *weighted*: it is the expected cost from a state on, times the chance of that state.
  So a saving in one of the plan's states is the same saving for the whole plan.
- `splitting` is the greedy rule that makes the test of most information per unit cost.
- A `CeilingSearch` (`search.py`) finds the cheapest plan from a state among those that cost less
  than a *ceiling*. If there is none, the ceiling is a lower bound. Its `SharedTables` keep each
  result.
"""

import heapq
from functools import lru_cache
from math import inf

from ...networks.matrix import DMatrix
from ..core.diagram import Diagram, unfold
from ..core.policy import Solution, policy_of
from ..effort.budget import Meter, Stop
from ..effort.work import DIAGRAM_WORK, step_work
from .search import CeilingSearch, ResumableWork, SharedTables
from .splitting import splitting
from .tuning import IsolationTuning

STEPS_PER_CELL = 3
"""About the loop steps that costing `splitting` takes, for one cell on one level of its plan."""


class Incumbent:
    """The best policy so far.

    In each state it makes the optimal test if that is known, or else a test that is known to
    improve on `splitting`, or else the test of `splitting`. This is policy improvement: a test is
    adopted only if some plan that starts with it is no dearer than the present one, so the cost
    never rises. Without `use_bounds` the searches for the optimum work out no lower bounds.
    """

    def __init__(
        self, problem: DMatrix, meter: Meter, tuning: IsolationTuning, use_bounds: bool = True
    ) -> None:
        self.problem = problem
        self.meter = meter
        self.cost = inf
        """The plan costs no more than this."""
        self.stopped_by: Stop | None = None
        self._tuning = tuning
        self._first_bound = problem.cost_floor()
        self._optima = SharedTables(problem, meter.budget.memory, tuning, use_bounds)
        self._improved_tests: dict[int, int] = {}
        self._splitting = lru_cache(tuning.cached_splitting_choices)(splitting(problem))

    def __call__(self, state: int) -> int:
        test = self._optima.look_up(state).test
        if test is None:
            test = self._improved_tests.get(state)
        if test is None:
            test = self._splitting(state)
        return test

    @property
    def lower_bound(self) -> float:
        """The better of the matrix's quick bound and the one that the searches have shown."""
        return max(self._first_bound, self._optima.look_up(self.problem.start).cost)

    @property
    def proven(self) -> bool:
        """Whether the plan is known to be optimal."""
        start = self.problem.start
        is_solved = self._optima.look_up(start).test is not None
        return is_solved or self.problem.verdict(start) is not None

    def solution(self) -> Solution:
        """The plan as it stands.

        Where all cells are known, each step divides the rows, so a plan has fewer steps than there
        are rows. It is then laid out as a diagram, so that the search's tables can be freed.
        """
        diagram = None if self.problem.has_unknowns else self._diagram()
        policy = self if diagram is None else policy_of(diagram, self.problem)
        proven = self.proven
        stopped_by = None if proven else self.stopped_by
        return Solution(policy, self.lower_bound, proven, stopped_by, diagram)

    def work_on(self, work: ResumableWork, share: float = 1.0, most_effort: float = inf) -> None:
        """Run `work` until it ends, or has had `most_effort` or that share of the budget left.

        It also stops once the plan is proven. After a memory limit, no further work is run at all.
        """
        stage = self.meter.share(share, most_effort)
        while not (self.proven or stage.stop or self.stopped_by == "memory limit"):
            try:
                effort = next(work)
                best_cost = self.cost if self.cost < inf else None
                stage.spend(effort, best_cost, self.lower_bound)
            except StopIteration:
                return
            except MemoryError:
                self.stopped_by = "memory limit"
        self.stopped_by = stage.stop or self.stopped_by

    def solve(self) -> ResumableWork:
        """Search for the optimum from the start."""
        search = CeilingSearch(self._optima, self.meter)
        yield from self._solve_state(search, self.problem.start, self.cost)

    def roll_out(self, share: float) -> ResumableWork:
        """Rollout: in each state of the plan, find the test that is best with `splitting` after it.

        States are taken from the most suspects down, so that a state's test is settled before the
        states that it leads to. `share` is the share of the budget that the rollout has. Each state
        gets only a part of it, so that the first cannot use it all.
        """
        problem = self.problem
        rows = len(problem.row_faults)
        tuning = self._tuning
        # The costs of `splitting` are not optima, so they need tables of their own.
        memory = self.meter.budget.memory // tuning.rollout_memory_divisor
        tables = SharedTables(problem, memory, tuning)
        search = CeilingSearch(tables, self.meter)
        yield from search.run(problem.start, inf, free_levels=0)  # the cost of `splitting`
        self.cost = min(self.cost, tables.look_up(problem.start).cost)
        # The steps that this took tell roughly how many levels the plan has.
        steps_per_level = STEPS_PER_CELL * rows * len(problem.names)
        levels = max(tuning.least_rollout_levels, tables.steps / steps_per_level)

        waiting = [(-rows, problem.start)]  # a heap, with the most suspects first
        suspects_waiting = rows
        seen = {problem.start}
        while waiting:
            _, state = heapq.heappop(waiting)
            suspects = self._suspect_count(state)
            # The waiting states make up about one level. They divide that level's share among
            # them, in proportion to their suspects.
            level_share = share * tuning.rollout_level_factor / levels
            part = level_share * suspects / suspects_waiting
            suspects_waiting -= suspects
            yield from self._look_ahead(search, state, self.meter.share(part))
            test = self._improved_tests[state]
            for outcome in range(len(problem.outcomes(test))):
                after = problem.after(state, test, outcome)  # None if no suspect allows it
                if after and after not in seen and self._needs_search(after):
                    seen.add(after)
                    heapq.heappush(waiting, (-self._suspect_count(after), after))
                    suspects_waiting += self._suspect_count(after)
            yield 2 * tuning.visit_effort  # to start the search, and to queue the states after it

    def solve_upwards(self) -> ResumableWork:
        """Solve the states of the plan, smallest first, so that each one solved improves the plan.

        A state's present test, with the optima of its branches, gives its search a close ceiling.
        """
        problem = self.problem
        search = CeilingSearch(self._optima, self.meter)
        diagram = self._diagram()
        if diagram is None:
            yield from self.solve()
            return
        states = diagram.states(problem)
        yield len(states) * self._tuning.visit_effort
        sizes = [self._suspect_count(state) for state in states]
        optima = [0.0] * len(states)
        # A child has a higher number than its parent, so it goes first where their sizes are equal.
        for node in sorted(range(len(states)), key=lambda node: (sizes[node], -node)):
            state = states[node]
            _, weights = problem.suspects(state)
            cost = weights.sum() * problem.costs[diagram.tests[node]]
            # A negative child is a verdict, which costs nothing.
            cost += sum(optima[child] for child in diagram.children[node] if child >= 0)
            optima[node] = cost
            # The start is always searched, as only its entry in the table proves the plan.
            if self._needs_search(state) or node == 0:
                yield from self._solve_state(search, state, cost)
                optima[node] = self._optima.look_up(state).cost
                self.cost -= max(cost - optima[node], 0.0)
                yield self._tuning.visit_effort

    def raise_bound(self) -> ResumableWork:
        """Iterative deepening: show that no plan is below one ceiling after another.

        Each ceiling is one `stride` above the bound. The stride adapts, so that each iteration
        takes a few times the effort of the one before, and little of the effort is repeated. The
        generator never ends: a ceiling above the optimum proves the plan, and `work_on` then stops.
        """
        tuning = self._tuning
        search = CeilingSearch(self._optima, self.meter)
        stride = self.lower_bound / tuning.first_stride_divisor
        if stride == 0:  # a bound of 0 gives no scale to go by
            stride = inf
        spent_before = 0.0
        while True:
            spent = tuning.visit_effort
            ceiling = min(self.lower_bound + stride, _just_above(self.cost))
            for effort in search.run(self.problem.start, ceiling):
                spent += effort
                yield effort
            yield tuning.visit_effort
            if spent < tuning.least_effort_growth * spent_before:
                stride *= tuning.stride_factor
            elif spent > tuning.most_effort_growth * spent_before:
                stride /= tuning.stride_factor
            spent_before = spent

    def _look_ahead(self, search: CeilingSearch, state: int, allowance: Meter) -> ResumableWork:
        """One step of the rollout: put the best test for `state` in `_improved_tests`.

        The ceiling is the cost of `splitting` from that state, so only a cheaper plan replaces that
        rule's test. If `allowance` runs out, the best test so far is kept.
        """
        cost, test = search.tables.look_up(state)
        assert test is not None, "the state is in a plan whose cost is known"
        self._improved_tests[state] = test
        for effort in search.run(state, cost, free_levels=1):
            if search.best:
                best_cost, best_test = search.best
                self.cost -= cost - best_cost
                self._improved_tests[state] = best_test
                cost = best_cost
            yield effort
            # Not `spend`, which would count on the whole budget what `work_on` has just counted.
            allowance.spent += effort
            if allowance.stop and not search.finished:
                self.stopped_by = allowance.stop
                return

    def _solve_state(self, search: CeilingSearch, state: int, cost: float) -> ResumableWork:
        """Find the optimum of `state`, from which the present plan has the weighted `cost`."""
        for effort in search.run(state, _just_above(cost)):
            # Under an infinite ceiling, a plan that is found may be dearer than the present one.
            if search.best and cost < inf:
                _, best_test = search.best
                self._improved_tests[state] = best_test
            yield effort

    def _suspect_count(self, state: int) -> int:
        return (state & self.problem.start).bit_count()

    def _needs_search(self, state: int) -> bool:
        """Whether a search might beat `splitting` in `state`.

        It cannot at a verdict. Nor can it between two rows with no unknown cells, because one test
        parts them and `splitting` takes the cheapest.
        """
        is_trivial = state.bit_count() <= 2 and not self.problem.has_unknowns
        return not is_trivial and self.problem.verdict(state) is None

    def _diagram(self) -> Diagram | None:
        """The plan as a diagram, or None if laying it out would take too long."""
        most_steps = DIAGRAM_WORK / step_work(self.problem)
        return unfold(self.problem, self, most_steps)


def _just_above(cost: float) -> float:
    """A ceiling under which a search finds a plan of this cost again.

    The factor is more than the rounding that the search allows for, and the term serves a cost of
    0.
    """
    return cost * (1 + 1e-10) + 1e-300

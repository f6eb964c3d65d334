"""Runs the branch and bound from Python, a slice at a time, so that a budget or Ctrl-C can stop it.

`incumbent.py` runs every search of a D-matrix through this file. The kernel is `advance`, in
`branch_and_bound.py`. It counts its work in loop steps, and a *slice* is one call of it.

- A *state* is a bit set of the *suspects*, the rows of the matrix that are still possible.
- Every cost is *weighted*: it is the expected cost from a state on, times the chance of that state.
- A search looks only for plans that cost less than its *ceiling*. If there is none, it has shown
  that the ceiling is a lower bound.
- The *transposition table* keeps each state's cost and best test, or else a lower bound on its
  cost.
- A *frame* is one state on the search's stack (`stack.py`).
- The *pair bound* is a lower bound from the fact that some test must part each pair of suspects.
- `splitting` is the greedy rule that makes the test of most information per unit cost.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ...networks.matrix import DMatrix
from ..effort.budget import Meter
from ..effort.slicer import Slicer
from .branch_and_bound import RUN, advance
from .pair_bound import new_pair_workspace
from .stack import UNSET, arrays_of, key_words, new_stack
from .transposition_table import UNSOLVED, doubled, find, key_of, new_table, size_in_bytes
from .tuning import IsolationTuning

ALL_LEVELS = 1 << 30
"""More levels than any plan has. A plan has a *level* for each test on its longest path."""

FIND_STEPS = 30
"""About the loop steps of one look-up, by which `sized` tells whether it is worth compiling."""

ResumableWork: TypeAlias = Iterator[float]
"""A generator that pauses often, and yields the effort that it has spent since the last pause."""


class StateValue(NamedTuple):
    """What is known of the plans from one state."""

    cost: float
    """The cost of a plan if there is a `test`, and otherwise a lower bound."""
    test: int | None
    """The first test of that plan."""


class SharedTables:
    """The arrays that successive searches of one matrix share, above all the transposition table.

    One table holds either optima or the costs of following `splitting`, never both, because a
    search takes any cost that it finds there as final. `memory` is in bytes. Without `use_bounds`
    the searches work out no lower bounds.
    """

    def __init__(
        self, problem: DMatrix, memory: int, tuning: IsolationTuning, use_bounds: bool = True
    ) -> None:
        self.problem = problem
        self.memory = memory
        self.tuning = tuning
        self.use_bounds = use_bounds
        self.matrix = arrays_of(problem)
        self.transpositions = new_table(key_words(problem))
        self.pairs = new_pair_workspace(len(problem.row_faults), len(problem.names), tuning)
        """Working space for the lower bound of `pair_bound.py`."""
        self.steps = 0.0
        """The loop steps of all searches so far."""

    def look_up(self, state: int) -> StateValue:
        """What the table holds for `state`. One that was never met has the bound 0."""
        table = self.transpositions
        with np.errstate(over="ignore"):  # hashes wrap round
            entry = table.entries[find.sized(FIND_STEPS)(table, key_of(state, table))]
        return StateValue(float(entry.cost), None if entry.test == UNSOLVED else int(entry.test))

    def make_room(self) -> None:
        """Double the transposition table if it is full, or raise MemoryError if it may not grow."""
        table = self.transpositions
        if table.filled[0] < len(table.keys):
            return
        # The table and its double stand side by side for a moment, which takes 3 times its size.
        if 3 * size_in_bytes(table) > self.tuning.table_memory_share * self.memory:
            raise MemoryError
        self.transpositions = doubled(table)


class CeilingSearch:
    """A search for the cheapest plan from one state, among those that cost less than a ceiling.

    Its slices are cut to what is left on `meter`. It only yields the effort that they take, as the
    caller knows which share of the budget should pay.
    """

    def __init__(self, tables: SharedTables, meter: Meter) -> None:
        self.tables = tables
        self._meter = meter
        self._stack = new_stack(tables.problem, tables.memory * tables.tuning.stack_memory_share)
        self._runs = np.zeros(1, RUN)
        """One row that says where the search stands. It is an array so that kernels can write."""
        self._steps_to_enter = 0.0
        """The loop steps that entering the first state takes, which no slice can cut short."""

    def run(self, state: int, ceiling: float, free_levels: int = ALL_LEVELS) -> ResumableWork:
        """Search from `state`. The result is left in `best` and in the transposition table.

        The first `free_levels` tests of a plan may be any, and the rest follow `splitting`. So 0
        works out the cost of `splitting`, and 1 makes one step of a rollout, whose result is left
        only in `best`. Raises MemoryError if the table or the stack is full.
        """
        self._begin(state, ceiling, free_levels)
        sizes = self.tables.tuning.slices
        slicer = Slicer(sizes)
        while not self.finished:
            steps = self._slice(slicer.allowance(self._meter))
            yield steps / sizes.work_per_effort

    @property
    def finished(self) -> bool:
        """Whether the search is over, which it is when its stack is empty."""
        return not self._runs[0].depth

    @property
    def best(self) -> tuple[float, int] | None:
        """The cost and first test of the best plan so far, or None if none is below the ceiling.

        The first state is frame 1, and each plan that is found lowers that frame's ceiling to its
        cost.
        """
        first = self._stack.frames[1]
        return None if first.best_test == UNSET else (float(first.ceiling), int(first.best_test))

    def _begin(self, state: int, ceiling: float, free_levels: int) -> None:
        """Load `state` into frame 1, and the tests that it inherits into frame 0."""
        tables = self.tables
        stack = self._stack
        members, weights = tables.problem.suspects(state)
        tests = tables.problem.tests_left(state)

        stack.tests[0, : len(tests)] = tests
        parent = stack.frames[0]
        parent.test_count = len(tests)
        parent.use_pairs = True  # so the first state tries the pair bound

        stack.members[1, : len(members)] = members
        stack.weights[1, : len(members)] = weights
        stack.keys[1] = key_of(state, tables.transpositions)
        first = stack.frames[1]
        first.suspect_count = len(members)
        first.ceiling = ceiling
        first.best_test = UNSET

        run = self._runs[0]
        run["depth"] = 1
        run["entering"] = True
        run["use_bounds"] = tables.use_bounds
        run["free_levels"] = free_levels
        run["steps"] = 0

        self._steps_to_enter = len(members) * len(tests)
        if free_levels:
            # The pair bound passes over the tests for each pair of suspects. Its inner loop is
            # light, so `branch_and_bound.py` counts that as only suspects² × tests / 4 steps.
            self._steps_to_enter *= len(members) / 4

    def _slice(self, allowance: float) -> float:
        """Search for about `allowance` loop steps, and return how many were taken."""
        tables = self.tables
        run = self._runs[0]
        if run.depth == len(self._stack.frames) - 1:  # no frame is left for the next state
            raise MemoryError
        tables.make_room()
        steps_before = float(run.steps)
        with np.errstate(over="ignore"):  # hashes wrap round
            advance.sized(max(allowance, self._steps_to_enter))(
                tables.matrix,
                self._stack,
                tables.transpositions,
                tables.pairs,
                self._runs,
                steps_before + allowance,
            )
        steps = float(run.steps) - steps_before
        tables.steps += steps
        return steps

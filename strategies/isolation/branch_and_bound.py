"""Depth-first branch and bound over sets of suspects, with a transposition table.

This is the kernel that finds the optimal decision tree for a D-matrix. `search.py` calls `advance`
for one short *slice* of work at a time.

A *suspect* is a row of the matrix that is still possible, and a state's *weight* is the chance of
coming to it. An *option* is a test that may be made in a state, and has a *branch* for each
outcome. Each state's expected cost is multiplied by its weight, so that the optimum satisfies

    cost(state) = min over options of  weight(state) · cost(test) + Σ cost(branch).

A *frame* is one state on the search's stack (`stack.py`). It has a *ceiling*, and looks only for
plans that cost less. It tries its options from the least lower bound up, and each plan that it
finds lowers the ceiling. An option starts with a ROUGH bound, is refined by a look at each branch
(`bounds.py`), and is then searched branch by branch until it is FINISHED: either solved or pruned.

A frame ends with the exact cost of its state if that is below the ceiling, and otherwise with a
lower bound that reaches the ceiling. Either result goes into the state's *entry* in the
transposition table. An entry's `test` is UNSOLVED while its `cost` is only a bound. The entry
ABSENT belongs to no state, and reads as unsolved with a bound of 0.

Below the first `free_levels`, a state has one option: that of `splitting`, the greedy rule of most
information per unit cost. With one free level, the search is one step of a *rollout* of that rule.
"""

from typing import Any

import numpy as np

from ...networks.arrays import Records, record_type
from ...networks.kernels import kernel
from ...networks.matrix.floors import total_of
from .bounds import bound_by_pairs, bound_options, refine
from .options import inherit_tests, list_options
from .pair_bound import PairWorkspace
from .stack import FINISHED, ROUGH, UNSET, MatrixArrays, SearchStack, load_branch
from .transposition_table import ABSENT, NO_TEST, UNSOLVED, TranspositionTable, find, insert

JUST_BELOW = 1 - 1e-12
"""A plan is cheaper only if it costs less than this times the other. The rest is rounding."""

# The work that is counted, in loop steps.
TURN_STEPS = 20  # for one turn of the main loop, apart from a step for each option
BRANCH_STEPS = 60  # for refining one branch, apart from its suspects
BRANCH_STEPS_PER_SUSPECT = 6  # and one more for each word of a key that records tests
PASS_STEPS = 15  # for one pass over a test's cells, apart from a step for each suspect

RUN = record_type(
    depth="i8",  # the frame that is being worked on, or 0 once the search is over
    entering="?",  # whether that frame is loaded but not yet begun
    use_bounds="?",  # if not, an option is pruned only by what it has already cost
    free_levels="i8",  # how many levels try every test; deeper ones follow `splitting`
    steps="f8",  # the work done so far in loop steps, by the rough counts in the kernels below
)
"""Where one search stands between two slices."""


@kernel(allocates=False)
def advance(
    matrix: MatrixArrays,
    stack: SearchStack,
    table: TranspositionTable,
    pairs: PairWorkspace,
    runs: Records,
    step_limit: float,
) -> None:
    """Go on with the search whose RUN is `runs[0]`.

    Each turn of the loop does one thing to the top frame. It begins the frame, or goes on with the
    option that is being searched, or else refines or takes up the option of least bound. `pairs` is
    working space for `bound_by_pairs`.

    Returns when the search is over, its `steps` reach `step_limit`, or the table or stack is full.
    """
    run = runs[0]
    while 0 < run.depth < len(stack.frames) - 1 and run.steps < step_limit:
        frame = stack.frames[run.depth]
        run.steps += TURN_STEPS + frame.option_count
        if run.entering:
            if table.filled[0] == len(table.keys):
                break
            _enter(matrix, stack, table, pairs, run)
        elif frame.option != UNSET:
            _follow_option(matrix, stack, run)
        else:
            choice = _most_promising(stack, run.depth)
            bound = np.inf if choice == UNSET else stack.options[run.depth, choice].bound
            # Nothing can beat the ceiling if the best option left, or the state itself, reaches it.
            if max(bound, table.entries[frame.entry].cost) >= frame.ceiling * JUST_BELOW:
                _leave(stack, table, run, bound)
            elif stack.options[run.depth, choice].stage == ROUGH:
                refine(matrix, stack, table, run.depth, choice, run.use_bounds)
                width = matrix.rows.widths[stack.options[run.depth, choice].test]
                steps_per_suspect = BRANCH_STEPS_PER_SUSPECT + matrix.unknown_bits.shape[1]
                run.steps += width * (BRANCH_STEPS + steps_per_suspect * frame.suspect_count)
            else:
                frame.option = choice


@kernel(allocates=False, inline="always")
def _enter(
    matrix: MatrixArrays,
    stack: SearchStack,
    table: TranspositionTable,
    pairs: PairWorkspace,
    run: Any,
) -> None:
    """Begin the frame that was just loaded: look its state up, list its options and bound them.

    The frame is left at once if the state is already solved, or a bound reaches its ceiling.
    """
    depth = run.depth
    run.entering = False
    frame = stack.frames[depth]
    parent = stack.frames[depth - 1]
    frame.option_count = 0
    frame.option = UNSET
    frame.best_test = UNSET
    frame.least_pruned = np.inf
    # A state inherits what was learnt above it about how best to run `bound_by_pairs`.
    frame.use_pairs = parent.use_pairs
    frame.pricing = parent.pricing

    # In a rollout the table holds the costs of `splitting`. The first state chooses freely, so its
    # cost is of another kind, and stays out of the table.
    frame.entry = ABSENT
    is_start_of_rollout = depth == 1 and run.free_levels == 1
    if not is_start_of_rollout:
        frame.entry = find(table, stack.keys[depth])
        if frame.entry == ABSENT:
            frame.entry = insert(table, stack.keys[depth])
    entry = table.entries[frame.entry]
    if entry.test != UNSOLVED or entry.cost >= frame.ceiling * JUST_BELOW:
        _leave(stack, table, run, entry.cost)
        return

    every_test = depth <= run.free_levels
    just_made = stack.options[depth - 1, parent.option].test if depth > 1 else UNSET
    inherit_tests(matrix, stack, depth, just_made, every_test)
    list_options(matrix, stack, depth, every_test)
    suspects = frame.suspect_count
    tests = frame.test_count
    # There is about one pass for each of the parent's tests, and two for each test that is kept.
    run.steps += (suspects + PASS_STEPS) * (parent.test_count + 2 * tests)
    if tests == 0:  # no test can tell the suspects apart, so testing ends here at no cost
        entry.test = NO_TEST
        _leave(stack, table, run, 0.0)
    elif every_test and run.use_bounds:
        bound = 0.0
        fits_workspace = suspects <= len(pairs.slacks)
        if frame.use_pairs and fits_workspace and frame.weight > 0:
            bound = bound_by_pairs(matrix, stack, pairs, depth)
            # Each ordered pair counts 10 steps and a quarter for each test. Each cell counts 8.
            run.steps += suspects * (suspects * (tests / 4 + 10) + 8 * tests)
        if bound < frame.ceiling * JUST_BELOW:
            bound = max(bound, bound_options(matrix, stack, depth))
        if frame.entry != ABSENT:
            entry.cost = max(entry.cost, bound)
        if bound >= frame.ceiling * JUST_BELOW:
            _leave(stack, table, run, bound)


@kernel(allocates=False, forceinline=True)
def _most_promising(stack: SearchStack, depth: int) -> int:
    """The number of the frame's unfinished option of least bound, or UNSET if all are finished."""
    choice = UNSET
    least_bound = np.inf
    for i in range(stack.frames[depth].option_count):
        option = stack.options[depth, i]
        if option.stage != FINISHED and option.bound < least_bound:
            choice = i
            least_bound = option.bound
    return choice


@kernel(allocates=False)
def _follow_option(matrix: MatrixArrays, stack: SearchStack, run: Any) -> None:
    """Take the next step in the frame's current option: prune it, accept it, or go down a branch.

    `branch_costs` holds the exact cost of each solved branch and a lower bound for each of the
    others. So `cost` is a lower bound for the option, and is exact once all are solved. Of the
    unsolved branches, the one of least bound is searched first.
    """
    depth = run.depth
    frame = stack.frames[depth]
    branch_costs = stack.branch_costs[depth]
    option = stack.options[depth, frame.option]
    first = int(matrix.first_branch[option.test])
    end = first + matrix.rows.widths[option.test]
    cost = frame.weight * matrix.costs[option.test] + total_of(branch_costs[first:end])
    frame.branch = UNSET
    for branch in range(first, end):
        if stack.solved[depth, branch]:
            continue
        if frame.branch == UNSET or branch_costs[branch] < branch_costs[frame.branch]:
            frame.branch = branch

    if option.stage == FINISHED or cost >= frame.ceiling * JUST_BELOW:
        # The option cannot beat the ceiling.
        frame.least_pruned = min(frame.least_pruned, max(cost, option.bound))
        option.stage = FINISHED
        frame.option = UNSET
    elif frame.branch == UNSET:
        # Every branch is solved, so `cost` is exact, and is that of the best plan so far.
        frame.ceiling = cost
        frame.best_test = option.test
        option.stage = FINISHED
        frame.option = UNSET
    else:
        # The branch may cost what the test and the other branches leave of this frame's ceiling.
        load_branch(matrix, stack, depth, option.test, frame.branch - first)
        stack.frames[depth + 1].ceiling = frame.ceiling - cost + branch_costs[frame.branch]
        run.depth = depth + 1
        run.entering = True


@kernel(allocates=False)
def _leave(
    stack: SearchStack, table: TranspositionTable, run: Any, unfinished_bound: float
) -> None:
    """Record what the frame found in the table, pass it to the parent, and pop the frame.

    `unfinished_bound` is a lower bound for all the frame's options that are not finished. If the
    frame found a plan, no option can beat it, so its cost is exact. If it found none, every option
    was pruned or is unfinished, so the least of their bounds is a lower bound for the state.
    """
    frame = stack.frames[run.depth]
    parent = stack.frames[run.depth - 1]
    entry = table.entries[frame.entry]
    if frame.entry != ABSENT and entry.test == UNSOLVED:
        if frame.best_test == UNSET:
            entry.cost = max(entry.cost, min(frame.least_pruned, unfinished_bound))
        else:
            entry.cost = frame.ceiling
            entry.test = frame.best_test
    run.depth -= 1
    if run.depth:
        if entry.test == UNSOLVED:  # the branch reached its ceiling, so the option has too
            stack.options[run.depth, parent.option].stage = FINISHED
        stack.solved[run.depth, parent.branch] = entry.test != UNSOLVED
        earlier_bound = stack.branch_costs[run.depth, parent.branch]
        stack.branch_costs[run.depth, parent.branch] = max(entry.cost, earlier_bound)

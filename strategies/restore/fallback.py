"""Steps that restore the circuit from any state, for all the unlikely states of a plan to share.

They read the alarms that settle a stage, bisect with section tests, and work down a checklist. That
needs no knowledge of what went before. If the circuit is still open, there is another fault or a
test has erred, and they begin again. On their own they are the first plan of every search.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...networks.arrays import Ints
from ...networks.network import CLOSED, OPEN
from ...networks.problem import Verdict
from ..diagram import RULED_OUT, Diagram
from ..policy import Solution, solution_of
from .bisection import Branch, bisection
from .checklist import DONE, Checklists, steps_of_checklist
from .last_resort import deduction, last_resort
from .outage import Situation, State
from .problem import RESTORED, STUCK, RestoreProblem

FALLBACK = RULED_OUT + 1
"""In place of a child: go on with the fallback."""

VERDICTS = RESTORED, STUCK
GIVEN_UP = ~1


class Fallback:
    """`tests` and `children` are a flowchart of their own, numbered from 0."""

    def __init__(self, problem: RestoreProblem, bisects: bool = True) -> None:
        self.problem = problem
        self.tests: list[int] = []
        self.children: list[list[int]] = []
        self.cost = 0.0
        """An estimate of what it costs from the start."""
        if isinstance(start := problem.start, Verdict):
            return
        checklists = Checklists(problem, start)
        alarms = [switch for switch in checklists.switches if self._settles_a_stage(switch)]
        others = [switch for switch in checklists.switches if not self._settles_a_stage(switch)]
        self._add_checklist(alarms)
        may_bisect = bisects and checklists.is_enough and not problem.may_stick
        tree = bisection(checklists, others, start.place) if may_bisect and others else None
        checklist = tree.checklist if tree else checklists.of(others, start.place)
        weight = checklists.blame[others].sum() or 1
        self.cost = (tree.cost if tree else checklist.cost) / weight
        if tree and tree.test is not None:
            self._add_tree(tree)
            return
        self._add_checklist(checklist.actions)
        if not checklists.is_enough:
            self._add_deductions(last_resort(problem))
        may_miss = any(problem.actions[test].miss for test in self.tests)
        again = 0 if may_miss else GIVEN_UP if problem.may_stick else RULED_OUT
        ends = len(self.tests), FALLBACK
        self.children = [[again if at in ends else at for at in row] for row in self.children]

    def _settles_a_stage(self, switch: int) -> bool:
        """Whether it is a stage by itself, and is read for nothing and without error."""
        problem, test = self.problem, self.problem.actions[switch]
        inference = problem.inference
        is_stage = inference.stages[inference.stage_of[switch]] == inference.switches[switch]
        is_free = not (problem.costs[switch] or test.site or test.needs or test.errs)
        is_offered = problem.barred.isdisjoint((switch, problem.size + switch))
        return is_stage and is_free and is_offered

    def _add_checklist(self, actions: list[int]) -> None:
        """It leads on to the step that is added next."""
        tests, children = steps_of_checklist(self.problem, actions, len(self.tests))
        self.tests += tests
        self.children += children

    def _add_tree(self, tree: Branch) -> None:
        pending = [(tree, [0], 0)]
        while pending:
            branch, source, outcome = pending.pop()
            source[outcome] = first = len(self.tests)
            if branch.test is None:
                self._add_checklist(branch.checklist.actions)
                end = len(self.tests)
                for row in self.children[first:]:
                    row[:] = [0 if child == end else child for child in row]
            else:
                row = [0, 0]
                self.tests.append(branch.test)
                self.children.append(row)
                pending += [(branch.following[way], row, way) for way in (OPEN, CLOSED)]

    def _add_deductions(self, start: State | None) -> None:
        """Find the faults that have no sure mend, now that all else is closed."""
        steps: dict[State | None, int] = {None: FALLBACK, RESTORED: DONE}
        stuck = GIVEN_UP if self.problem.may_stick else FALLBACK  # a test has missed its fault
        queue: list[tuple[State, int]] = []
        first = len(self.tests)

        def step_for(state: State | None) -> int:
            if state not in steps and state is not None:
                action = deduction(self.problem, state)
                steps[state] = stuck if action is None else first + len(queue)
                queue.extend([] if action is None else [(state, action)])
            return steps[state]

        step_for(start)
        for state, action in queue:
            following = (self.problem.after(state, action, each) for each in (OPEN, CLOSED))
            self.tests.append(action)
            self.children.append([*map(step_for, following)])

    def entry(self, state: Situation) -> int:
        """The first step that `state` does not make pointless. Negative if there is none."""
        problem = self.problem
        survey = problem.prior.survey(state.knowledge)
        is_closed = survey.switches[:, OPEN] == 0
        step = 0 if self.tests else GIVEN_UP
        while step >= 0:
            action = self.tests[step]
            if not problem.is_test[action]:
                is_idle = is_closed[problem.inference.touched[action]].all()
                outcome = OPEN if is_idle else None
            else:
                opened, closed = survey.tests[action].tolist()
                outcome = CLOSED if not opened else OPEN if not closed else None
            if outcome is None or 0 <= self.children[step][outcome] <= step:
                break
            step = self.children[step][outcome]
        return step


def with_fallback(
    problem: RestoreProblem,
    tests: Sequence[int] | Ints,
    children: Sequence[Sequence[int]] | Ints,
    states: Sequence[Situation | None] | None = None,
    bisects: bool = True,
) -> Diagram:
    """Complete a flowchart in which ~0 stands for "restored" and some children are FALLBACK.

    `states`, one for each FALLBACK row by row, let each enter past the steps that it knows.
    `bisects` allows the fallback to make section tests.
    """
    rows = np.array(children, np.int64).reshape(-1, 2)
    verdicts = VERDICTS if problem.may_stick else VERDICTS[:1]
    if len(rows) and not (rows == FALLBACK).any():
        return Diagram(np.array(tests), rows, verdicts)
    fallback = Fallback(problem, bisects)
    first = 0 if fallback.tests else GIVEN_UP
    entries = np.array([fallback.entry(state) if state else first for state in states or [None]])
    rows[rows == FALLBACK] = np.where(entries >= 0, len(rows) + entries, GIVEN_UP)
    shared = np.array(fallback.children, np.int64).reshape(-1, 2)
    shared[shared >= 0] += len(rows)
    every = np.array([*tests, *fallback.tests])
    return Diagram(every, np.vstack((rows, shared)), verdicts, is_unfolded=False)


def first_plan(problem: RestoreProblem) -> Solution:
    """The fallback as a plan of its own, which is ready in a moment at any size."""
    diagram = replace(with_fallback(problem, [], []), names=problem.names)
    return solution_of(diagram, problem)

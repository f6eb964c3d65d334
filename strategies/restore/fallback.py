"""The fallback of the restore job: a fixed flowchart that restores the circuit from any state.

A policy meets too many states for each to have its own step. So the unlikely ones share the
fallback, which is this job's *tail* (`charts/tail.py`). On its own it is the first plan of every
search. It has these parts, none of which needs any knowledge of what went before:

1. It makes each free test, such as a look at a lamp, of a switch that is a stage by itself.
2. It bisects the other stages with section tests (`bisection.py`).
3. It works down a *checklist* (`checklist.py`), which *makes sure* of one switch after another: by
   a test and if need be a replacement, by a swap, or by a repair that never fails.
4. If some switches cannot be made sure of, it finds their faults by elimination.

If the circuit is still open, there is another fault or a test has erred, and it begins again. A job
*may get stuck* if some fault can be left with no action that mends it. The fallback then gives up.

A flowchart is two lists: `tests[step]` is an action, and `children[step][outcome]` is the next step
after OPEN or CLOSED, or a negative code for an ending. The outcome of a mend is the state of the
whole circuit after it. The endings are DONE for a restored circuit, GIVEN_UP, and RULED_OUT for an
outcome that cannot occur. With n switches, action i tests switch i and action n + i replaces it.
"""

from functools import cached_property
from math import inf
from typing import NamedTuple

from ...networks.network import CLOSED, OPEN
from ..charts.builder import cut_chart
from ..charts.tail import TO_TAIL, SharedSteps, Tail
from ..core.diagram import RULED_OUT, Diagram
from ..core.policy import Policy, Solution, solution_of
from ..effort.budget import Meter
from ..jobs.goal import RESTORED
from ..jobs.outage.elimination import after_sure_mends, next_by_elimination
from ..jobs.outage.restoring import STILL_OPEN, RestoreJob
from ..jobs.situation import Situation
from .bisection import BisectionNode, bisection, least_chance_of_true_readings
from .checklist import DONE, ChecklistMaker, steps_of_checklist
from .tuning import DEFAULT_TUNING, RestoreRuleTuning

GIVEN_UP = ~1
"""The child for the verdict "still open". The child ~v stands for `Fallback.verdicts[v]`."""

_LEAST_MENDING_CHANCE = 1e-9
"""Keeps the number of passes finite if some test nearly always misses."""


class _Built(NamedTuple):
    steps: SharedSteps
    cost: float
    tree: BisectionNode | None = None
    """The bisection, if the steps make any section test."""


class Fallback(Tail):
    """The fallback of one job. Its steps are built when they are first needed."""

    job: RestoreJob
    is_vouched_for = False
    """Its steps may be idle in some states, so a flowchart that ends in it has to be checked."""

    def __init__(
        self, job: RestoreJob, bisects: bool = True, tuning: RestoreRuleTuning = DEFAULT_TUNING
    ) -> None:
        """`bisects` allows it to make section tests."""
        super().__init__(job)
        self._bisects = bisects
        self._tuning = tuning
        self.few_steps = tuning.few_steps
        self.verdicts = (RESTORED, STILL_OPEN) if job.may_get_stuck else (RESTORED,)

    def is_remote(self, stake: float, cost_so_far: float) -> bool:
        """Whether a state is too unlikely for a step of its own. `stake` is its chance."""
        return stake < self._tuning.remote_chance

    def steps(self) -> SharedSteps:
        return self._built.steps

    @property
    def cost(self) -> float:
        """An estimate of what it costs from the start."""
        return self._built.cost

    @property
    def most_passes(self) -> float:
        """A bound on the mean number of times that it begins at step 0, from any state.

        With no bisection and no test that misses, one pass mends every fault. Otherwise a pass is
        sure to mend only one, and only if the bisection reads true and the faulty switch's test
        does not miss. If that has chance s or more, n switches take at most n / s passes.
        """
        model = self.job.model
        tree = self._built.tree
        mending_chance = 1 - max(action.miss for action in model.actions)
        if tree is not None:
            mending_chance *= least_chance_of_true_readings(tree, model)
        elif mending_chance == 1:
            return 1.0
        return model.numbering.size / max(mending_chance, _LEAST_MENDING_CHANCE)

    @cached_property
    def _built(self) -> _Built:
        return _FallbackBuilder(self.job).built(self._bisects, self._tuning.max_bisection_depth)

    def entry(self, state: Situation | None) -> int:
        """The step at which `state` joins: the first whose outcome it does not know already.

        None stands for any state, and joins at step 0. If the known outcomes lead to an ending, the
        fallback can do nothing for the state, and the result is GIVEN_UP or RULED_OUT.
        """
        tests, children = self.steps()
        step = 0 if tests else GIVEN_UP
        while step >= 0 and state is not None:
            outcome = self._known_outcome(state, tests[step])
            if outcome is None or 0 <= children[step][outcome] <= step:  # never round a loop
                break
            step = children[step][outcome]
        if step >= 0:
            return step
        return GIVEN_UP if self.job.may_get_stuck else RULED_OUT

    def _known_outcome(self, state: Situation, action: int) -> int | None:
        """What `action` must truly show in `state`, or None if that is uncertain.

        A mend of switches that are all closed changes nothing, and so leaves the circuit OPEN.
        """
        model = self.job.model
        if not model.is_test[action]:
            may_help = model.may_be_open(state.known)[model.inference.switches_of[action]].any()
            return None if may_help else OPEN
        opened, closed = model.prior.marginals(state.known).tests[action].tolist()
        if opened and closed:
            return None
        return OPEN if opened else CLOSED


class _FallbackBuilder:
    """Appends the fallback's steps, a part at a time.

    Until `_close_ends`, a child that is TO_TAIL or lies just past the last step means that the
    steps have run out with the circuit still open.
    """

    def __init__(self, job: RestoreJob) -> None:
        self._job = job
        self._tests: list[int] = []
        self._children: list[list[int]] = []

    def built(self, bisects: bool, max_depth: int) -> _Built:
        """The steps and their estimated cost. A bisection makes at most `max_depth` tests."""
        job = self._job
        if job.start.ending:
            return _Built(SharedSteps([], []), 0.0)
        maker = ChecklistMaker(job, job.start)
        free = [switch for switch in maker.switches if self._settles_a_stage(switch)]
        others = [switch for switch in maker.switches if not self._settles_a_stage(switch)]
        self._add_checklist(free)

        # `is_enough` says that to make sure of `maker.switches` must close the circuit.
        may_bisect = bisects and maker.is_enough and not job.may_get_stuck
        place = job.start.place
        tree = bisection(maker, others, place, max_depth) if may_bisect and others else None
        checklist = tree.checklist if tree else maker.checklist(others, place)
        if tree and tree.test is None:  # no section test saves anything
            tree = None
        if tree:
            self._add_tree(tree)
        else:
            self._add_checklist(checklist.actions)
            if not maker.is_enough:
                self._add_elimination(after_sure_mends(job.model, job.start))
            self._close_ends()
        # Both costs are multiplied by the chance that the fault is among `others`, their blame.
        weight = maker.blame[others].sum() or 1
        cost = (tree.cost if tree else checklist.cost) / weight
        return _Built(SharedSteps(self._tests, self._children), cost, tree)

    def _settles_a_stage(self, switch: int) -> bool:
        """Whether it is a stage by itself, and is read for nothing and without error."""
        model = self._job.model
        inference = model.inference
        test = model.actions[switch]
        is_stage = inference.stages[inference.stage_of[switch]] == inference.switches[switch]
        is_free = not (self._job.costs[switch] or test.site or test.needs or test.errs)
        is_offered = model.barred.isdisjoint((switch, model.numbering.replacement_of(switch)))
        return is_stage and is_free and is_offered

    def _add_checklist(self, actions: list[int]) -> None:
        """Append the steps of a checklist. Its last step leads to the step that is added next."""
        tests, children = steps_of_checklist(self._job, actions, len(self._tests))
        self._tests += tests
        self._children += children

    def _add_tree(self, tree: BisectionNode) -> None:
        """Append the steps of a bisection, depth first.

        A leaf's checklist leads back to step 0, as another fault may lie in another branch.
        """
        # Each node waits with the row of children and the outcome that must lead to its first step.
        # The root has a dummy row.
        pending = [(tree, [0], 0)]
        while pending:
            branch, source, outcome = pending.pop()
            first = len(self._tests)
            source[outcome] = first
            if branch.test is None:
                self._add_checklist(branch.checklist.actions)
                end = len(self._tests)
                for row in self._children[first:]:
                    row[:] = [0 if child == end else child for child in row]
            else:
                row = [0, 0]
                self._tests.append(branch.test)
                self._children.append(row)
                pending += [(branch.following[way], row, way) for way in (OPEN, CLOSED)]

    def _add_elimination(self, start: Situation | None) -> None:
        """Append steps for the faults that have no sure mend, now that all else is closed.

        This writes out the rule `next_by_elimination` breadth first, with one step for each state.
        `start` is the state after the checklist, or None if the circuit cannot then be open.
        """
        job = self._job
        first = len(self._tests)
        # If the job cannot get stuck, a state with no action means that a test has missed a fault.
        stuck = GIVEN_UP if job.may_get_stuck else TO_TAIL
        steps: dict[Situation, int] = {}
        queue: list[tuple[Situation, int]] = []

        def step_for(state: Situation | None) -> int:
            """The child that stands for `state`. A new state joins the queue."""
            if state is None:  # the outcome cannot occur, unless a test has erred
                return TO_TAIL
            if state.ending:
                return DONE
            if state not in steps:
                action = next_by_elimination(job.model, state, job.costs)
                if action is None:
                    steps[state] = stuck
                else:
                    steps[state] = first + len(queue)
                    queue.append((state, action))
            return steps[state]

        step_for(start)
        for state, action in queue:  # which grows as it is read
            self._tests.append(action)
            row = [step_for(job.after(state, action, outcome)) for outcome in (OPEN, CLOSED)]
            self._children.append(row)

    def _close_ends(self) -> None:
        """Say what happens if the steps run out: work begins again only if a test can miss."""
        if any(self._job.model.actions[test].miss for test in self._tests):
            again = 0
        else:
            again = GIVEN_UP if self._job.may_get_stuck else RULED_OUT
        ends = len(self._tests), TO_TAIL
        for row in self._children:
            row[:] = [again if child in ends else child for child in row]


def flowchart(
    job: RestoreJob,
    policy: Policy,
    most_steps: float = inf,
    meter: Meter | None = None,
    bisects: bool = True,
    tuning: RestoreRuleTuning = DEFAULT_TUNING,
) -> Diagram:
    """`policy` as a flowchart, in which the likeliest states have steps and the rest the fallback.

    Steps are added until there are `most_steps` beside the fallback, or `meter` stops the work.
    """
    fallback = Fallback(job, bisects, tuning)
    return cut_chart(fallback, policy, min(most_steps, tuning.max_own_steps), meter).diagram


def fallback_chart(job: RestoreJob, tuning: RestoreRuleTuning = DEFAULT_TUNING) -> Diagram:
    """The fallback as a flowchart of its own, which is ready in a moment at any size."""
    return Fallback(job, tuning=tuning).joined([], [], ())


def first_plan(job: RestoreJob) -> Solution:
    return solution_of(fallback_chart(job), job)

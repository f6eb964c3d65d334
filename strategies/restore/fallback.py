"""The tail of the restore job: steps that restore the circuit from any state.

They read the alarms that settle a stage, bisect with section tests, and work down a checklist. That
needs no knowledge of what went before. If the circuit is still open, there is another fault or a
test has erred, and they begin again. On their own they are the first plan of every search.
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
from .bisection import BisectionNode, bisection
from .checklist import DONE, ChecklistMaker, steps_of_checklist
from .tuning import DEFAULT_TUNING, RestoreRuleTuning

GIVEN_UP = ~1
"""The child for the verdict "still open"."""


class _Built(NamedTuple):
    steps: SharedSteps
    cost: float


class Fallback(Tail):
    job: RestoreJob
    is_vouched_for = False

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
        return stake < self._tuning.remote_chance

    def steps(self) -> SharedSteps:
        return self._built.steps

    @property
    def cost(self) -> float:
        """An estimate of what it costs from the start."""
        return self._built.cost

    @cached_property
    def _built(self) -> _Built:
        return _Builder(self.job).built(self._bisects, self._tuning.max_bisection_depth)

    def entry(self, state: Situation | None) -> int:
        """The first step whose outcome `state` does not know already."""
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
        model = self.job.model
        if not model.is_test[action]:
            may_help = model.may_be_open(state.known)[model.inference.switches_of[action]].any()
            return None if may_help else OPEN
        opened, closed = model.prior.marginals(state.known).tests[action].tolist()
        if opened and closed:
            return None
        return OPEN if opened else CLOSED


class _Builder:
    """While it works, TO_TAIL and the number of the next step both mean "begin again"."""

    def __init__(self, job: RestoreJob) -> None:
        self._job = job
        self._tests: list[int] = []
        self._children: list[list[int]] = []

    def built(self, bisects: bool, max_depth: int) -> _Built:
        job = self._job
        if job.start.ending:
            return _Built(SharedSteps([], []), 0.0)
        maker = ChecklistMaker(job, job.start)
        alarms = [switch for switch in maker.switches if self._settles_a_stage(switch)]
        others = [switch for switch in maker.switches if not self._settles_a_stage(switch)]
        self._add_checklist(alarms)

        may_bisect = bisects and maker.is_enough and not job.may_get_stuck
        place = job.start.place
        tree = bisection(maker, others, place, max_depth) if may_bisect and others else None
        checklist = tree.checklist if tree else maker.checklist(others, place)
        if tree and tree.test is not None:
            self._add_tree(tree)
        else:
            self._add_checklist(checklist.actions)
            if not maker.is_enough:
                self._add_elimination(after_sure_mends(job.model, job.start))
            self._close_ends()
        weight = maker.blame[others].sum() or 1
        cost = (tree.cost if tree else checklist.cost) / weight
        return _Built(SharedSteps(self._tests, self._children), cost)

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
        """It leads on to the step that is added next."""
        tests, children = steps_of_checklist(self._job, actions, len(self._tests))
        self._tests += tests
        self._children += children

    def _add_tree(self, tree: BisectionNode) -> None:
        """A leaf's checklist leads back to step 0, as another fault may lie in another branch."""
        pending = [(tree, [0], 0)]  # each with the row and the outcome that lead to it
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
        """Find the faults that have no sure mend, now that all else is closed."""
        job = self._job
        first = len(self._tests)
        stuck = GIVEN_UP if job.may_get_stuck else TO_TAIL  # a test has missed its fault
        steps: dict[Situation, int] = {}
        queue: list[tuple[Situation, int]] = []

        def step_for(state: Situation | None) -> int:
            if state is None or state.ending:
                return TO_TAIL if state is None else DONE
            if state not in steps:
                action = next_by_elimination(job.model, state, job.costs)
                steps[state] = stuck if action is None else first + len(queue)
                if action is not None:
                    queue.append((state, action))
            return steps[state]

        step_for(start)
        for state, action in queue:  # which grows as it is read
            self._tests.append(action)
            self._children.append(
                [step_for(job.after(state, action, way)) for way in (OPEN, CLOSED)]
            )

    def _close_ends(self) -> None:
        """Past the last step, work begins again only if a test may have missed the fault."""
        if any(self._job.model.actions[test].miss for test in self._tests):
            again = 0
        else:
            again = GIVEN_UP if self._job.may_get_stuck else RULED_OUT
        ends = len(self._tests), TO_TAIL
        self._children = [[again if to in ends else to for to in row] for row in self._children]


def flowchart(
    job: RestoreJob,
    policy: Policy,
    most_steps: float = inf,
    meter: Meter | None = None,
    bisects: bool = True,
    tuning: RestoreRuleTuning = DEFAULT_TUNING,
) -> Diagram:
    """Follow `policy` until there are `most_steps` beside the fallback, or `meter` stops it."""
    fallback = Fallback(job, bisects, tuning)
    return cut_chart(fallback, policy, min(most_steps, tuning.max_own_steps), meter).diagram


def fallback_chart(job: RestoreJob, tuning: RestoreRuleTuning = DEFAULT_TUNING) -> Diagram:
    """The fallback as a flowchart of its own, which is ready in a moment at any size."""
    return Fallback(job, tuning=tuning).joined([], [], ())


def first_plan(job: RestoreJob) -> Solution:
    return solution_of(fallback_chart(job), job)

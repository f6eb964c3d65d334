"""The search for the least chance of a miss, or for the least mean cost with a penalty in it.

Both are shortest-path problems on states that recall the time used. The phases are:

1. LAO*, for a short time, which settles small problems.
2. Local search on charts, from a hurried rule and from the usual one.
3. Rollout of the hurried rule, if that is affordable.
4. LAO* again, if a proof may be in reach. The states that it solves are of use even if it is not.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf

from ..core.policy import Policy, Solution
from ..effort.work import MICROSECONDS_PER_EFFORT, choice_work
from ..generic.graph import StateGraph
from ..generic.objective import MEAN
from ..generic.optimal import Bounds
from ..generic.rollout import improvements
from ..kinds import kind_of
from .clocked import ClockedState
from .clocked_objectives import MISS
from .layout import PartialPolicy
from .rules import hurried_rule, with_heavy_penalty
from .workspace import Workspace, best_choices, or_else, solved_choices


class DeadlineSearch:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._best = space.best
        self._tuning = space.tuning
        self._is_for_miss = space.best.objective == "deadline"
        """Whether the chance of a miss is minimised, and not the mean cost with its penalty."""
        self._graph = StateGraph(space.timed, space.meter, MISS if self._is_for_miss else MEAN)
        space.begin_phase(self._graph, self._tuning.short_share)
        self._bounds = Bounds(self._graph)

    def candidates(self) -> Iterator[Solution]:
        """Plans that may be better. The caller offers each to `best` before asking for more."""
        space = self._space
        if self._run_exact_search():
            yield self._optimal_plan()
            return
        is_small = len(space.problem.names) <= self._tuning.most_provable_actions
        may_prove = is_small or space.can_roll_out()
        if not may_prove and self._is_not_worth_pursuing():
            return

        first_plan = self._best.plan
        hurried = self._hurried_rule()
        yield from self._edited_charts((hurried, space.fast_rule))

        hurry = _while_in_time(space.table.rule(hurried))
        rolled_out: dict[int, int] = {}
        if space.can_roll_out():
            space.begin_phase(self._graph, self._tuning.middle_share)
            rolled_out = improvements(self._graph, or_else(hurry, space.tabled_rule))

        space.begin_phase(self._graph, self._tuning.long_share)
        if may_prove and self._run_exact_search():
            yield self._optimal_plan()
        elif rolled_out or self._best.plan is first_plan:
            # Without rollout this is little more than the rule that editing has already improved.
            choices = solved_choices(self._bounds, rolled_out)
            yield space.laid_out(
                space.timed, lambda state: choices.get(state, hurry(state)), space.tabled_rule
            )

    def _run_exact_search(self) -> bool:
        """Run LAO* to the end of the phase, and note its bounds. True if it finished."""
        is_finished = self._bounds.close()
        bound = self._bounds.proven[0]
        if self._is_for_miss:
            self._best.figure_bound, self._best.tie_floor = bound
        else:
            self._best.tie_floor = bound
        return is_finished

    def _optimal_plan(self) -> Solution:
        space = self._space
        choices = best_choices(self._bounds)
        return space.laid_out(space.timed, choices.get, space.tabled_rule, len(choices))

    def _is_not_worth_pursuing(self) -> bool:
        """Whether only a penalty is at stake, and it is slight or the problem too large to edit."""
        if self._is_for_miss:
            return False
        near_bound = self._best.cost_bound * (1 + self._tuning.slight_saving)
        return self._best.plan.expected_cost <= near_bound or not self._can_edit

    @property
    def _can_edit(self) -> bool:
        return len(self._space.problem.names) <= self._tuning.most_edited_steps

    @property
    def _usual_cost(self) -> float:
        """The mean cost of the best plan, without its penalty."""
        return self._best.plan.expected_cost - self._best.plan.expected_penalty

    def _hurried_rule(self) -> Policy:
        """A rule that puts a price on time: a high one, or else the penalty over the deadline."""
        timed = self._space.timed
        usual_rate = (self._usual_cost or 1) / (self._best.plan.mean_time or inf) or 1
        if self._is_for_miss:
            surcharge = self._tuning.haste * usual_rate
        else:
            surcharge = timed.penalty / timed.limit
        return hurried_rule(self._space.problem, surcharge, usual_rate, self._tuning)

    def _edited_charts(self, rules: Sequence[Policy]) -> Iterator[Solution]:
        """Charts from the local search for a short card, which heeds a penalty in the restore job.

        Where it ends depends much on where it starts, so it is restarted for each rule and length.
        """
        tuning = self._tuning
        guide = self._space.problem
        if self._is_for_miss:
            guide = with_heavy_penalty(guide, self._usual_cost, tuning)
        meter = self._space.meter.share(tuning.long_share)
        for steps_per_action, rule in product(tuning.edited_lengths, rules):
            if meter.stop or not self._can_edit:
                return
            steps = min(steps_per_action * len(guide.names), tuning.most_edited_steps)
            charts = list(kind_of(guide).short_charts(guide, rule, steps, meter))
            meter.spend(steps * choice_work(guide, rule) / MICROSECONDS_PER_EFFORT)
            if charts:
                yield Solution(rule, diagram=charts[-1])  # the last is the most edited


def _while_in_time(rule: Policy) -> PartialPolicy:
    """`rule`, which takes the table's numbers, until the deadline has passed."""

    def choose(state: ClockedState) -> int | None:
        number, used = state
        return None if used is None else rule(number)

    return choose

"""The search for the least chance of missing the deadline, or the least mean cost with a penalty.

Both are stochastic shortest-path problems on states that recall the time used. `search.py` asks for
candidates, and keeps the best. The phases are:

1. LAO*, an exact heuristic search, for a short time. That settles small problems.
2. Local search on flowcharts, or *editing*, from the hurried rule and from the fast one.
3. Rollout of the hurried rule, which is one step of policy iteration, if that is affordable.
4. LAO* again, if a proof may be in reach. The states that it solves are of use even if it is not.

The *fast rule* is the problem's usual rule for the mean cost. The *hurried rule* is the same with a
price on time (`rules.py`).

The `Workspace` (`workspace.py`) holds the budget, the best plan so far with its bounds, and two
views of the problem. In `table` a state is a number, and answers are memoised. In `timed` a state
is (that number, the time used), with None for the time once the deadline has passed. Nothing is
then gained by haste, so plans follow the fast rule from there.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf

from ..core.policy import Policy, Solution
from ..effort.work import MICROSECONDS_PER_EFFORT, choice_work
from ..generic.graph import ROOT, StateGraph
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
        # LAO* can finish only if states are few. Rollout is affordable only if the best plan has
        # few states, so that serves as a rough sign of it.
        may_prove = is_small or space.can_roll_out()
        if not may_prove and self._is_not_worth_pursuing():
            return

        first_plan = self._best.plan
        hurried = self._hurried_rule()
        yield from self._edited_charts((hurried, space.fast_rule))

        hurry = _while_in_time(space.table.rule(hurried))
        rolled_out: dict[int, int] = {}  # rollout's action, by the number of a state in the graph
        if space.can_roll_out():
            space.begin_phase(self._graph, self._tuning.middle_share)
            rolled_out = improvements(self._graph, or_else(hurry, space.tabled_rule))

        space.begin_phase(self._graph, self._tuning.long_share)
        if may_prove and self._run_exact_search():
            yield self._optimal_plan()
        elif rolled_out or self._best.plan is first_plan:
            # Without rollout, this plan is little more than the hurried rule. It is then worth
            # laying out only if the local search, which began from that rule, gained nothing.
            choices = solved_choices(self._bounds, rolled_out)
            yield space.laid_out(
                space.timed,
                choose=lambda state: choices.get(state, hurry(state)),
                otherwise=space.tabled_rule,
            )

    def _run_exact_search(self) -> bool:
        """Run LAO* to the end of the phase, and return whether it finished.

        LAO*'s lower bound for the first state is passed to `best`, and is true even if LAO* is
        stopped early. Plans are ranked by a *figure*, here the chance of a miss, and then by their
        mean cost. `figure_bound` bounds the figure of every plan, and `tie_floor` the mean cost of
        those whose figure is that low. Where the mean itself is minimised, all plans tie on the
        figure.
        """
        is_finished = self._bounds.close()
        bound = self._bounds.proven[ROOT]
        if self._is_for_miss:  # the bound is a pair: the chance of a miss, and then the mean cost
            self._best.figure_bound, self._best.tie_floor = bound
        else:
            self._best.tie_floor = bound
        return is_finished

    def _optimal_plan(self) -> Solution:
        """The flowchart of LAO*'s choices, once it has finished.

        Those cover every state that the plan can reach, so the fast rule is only a safeguard. The
        flowchart is allowed a step for each of them, beyond its usual limit.
        """
        space = self._space
        choices = best_choices(self._bounds)
        return space.laid_out(
            space.timed, choose=choices.get, otherwise=space.tabled_rule, known_steps=len(choices)
        )

    def _is_not_worth_pursuing(self) -> bool:
        """Whether to give up on a large problem where the objective is the mean with its penalty.

        That is so if the best plan is already near the lower bound, or the problem is too large to
        edit.
        """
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
        """The fast rule with a surcharge on each unit of time.

        Where only the deadline counts, that is a high multiple of what time usually costs.
        Otherwise it is penalty / deadline, which spreads the penalty evenly over the time allowed.
        """
        timed = self._space.timed
        # What the best plan spends in a unit of time. A cost of 0, or a rate of 0, is taken as 1.
        usual_rate = (self._usual_cost or 1) / (self._best.plan.mean_time or inf) or 1
        if self._is_for_miss:
            surcharge = self._tuning.haste * usual_rate
        else:
            surcharge = timed.penalty / timed.limit
        return hurried_rule(self._space.problem, surcharge, usual_rate, self._tuning)

    def _edited_charts(self, rules: Sequence[Policy]) -> Iterator[Solution]:
        """Flowcharts from the local search that makes short cards.

        That search lowers the mean cost, and in the restore job it counts the penalty. So where
        only the deadline counts, it is given a very heavy penalty. In other jobs it only cuts a
        rule's chart short, which may still happen to be quicker. No chart is trusted: `best` scores
        each on the true problem.

        Where the search ends depends much on where it starts, so it is run for each of `rules` and
        for several lengths of chart.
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
                # The last chart is the most edited. A solution that has a diagram is scored and
                # followed by that diagram, and not by its policy.
                yield Solution(rule, diagram=charts[-1])


def _while_in_time(rule: Policy) -> PartialPolicy:
    """A policy for timed states that follows `rule` until the deadline, and then gives None."""

    def choose(state: ClockedState) -> int | None:
        number, used = state
        return None if used is None else rule(number)

    return choose

"""The restore job's fast rule: limited look-ahead over a greedy base policy.

It is the strategy `suspect`, and the plan from which the restore search starts.

The base policy is a *round* (`round_planner.py`), which tests and mends the stages one after
another, the most chance for the price first. Each stage that it visits is a *stop*. The round's
first action is the *usual* one, and its estimated cost values the states at which the look-ahead
ends. A round knows no test that spans stages and no repair that may fail, and it only roughly
prices tests that err. So each choice has three steps:

1. Pick a few *candidates* that the round leaves out or may misjudge.
2. Cost each one as if a round followed it. Those that come near the usual action are its *rivals*.
3. Cost the usual action and each rival again, now that another of them may follow it. The cheapest
   is taken.

An action is *offered* if the job allows it and it may be of use now. The *other* actions are the
section tests and repairs, as opposed to each switch's *own* test and replacement. With n switches,
action i tests switch i and action n + i replaces it.
"""

from collections.abc import Sequence

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.network import CLOSED
from ..core.policy import Policy
from ..effort.work import Weighed, step_work
from ..jobs.outage.restoring import RestoreJob
from ..jobs.situation import Situation
from ..memo import Memo
from ..ties import best_first, first_best, per_cost
from .baselines import cheapest, free_test
from .round_planner import RoundPlanner
from .tuning import DEFAULT_TUNING, RestoreRuleTuning

_STEPS_WITH_OTHERS, _STEPS_WITHOUT = 20, 3
"""One choice's work in steps from state to state, with section tests or repairs, and without."""


def suspect(job: RestoreJob, tuning: RestoreRuleTuning = DEFAULT_TUNING) -> Policy:
    """The rule for `job`, labelled with the work of one choice.

    Jobs with the same odds, costs and barred actions share one rule, and so its remembered choices.
    """
    model = job.model
    key = job.costs.tobytes(), model.barred, tuning
    rule = model.prior.rules.of(lambda *_: SuspectRule(job, tuning), *key)
    has_others = len(model.actions) > model.numbering.first_other
    steps = _STEPS_WITH_OTHERS if has_others else _STEPS_WITHOUT
    return Weighed(rule, min(steps * step_work(job), tuning.choice_work))


class SuspectRule:
    """The policy of `suspect`, which remembers its choices."""

    def __init__(self, job: RestoreJob, tuning: RestoreRuleTuning = DEFAULT_TUNING) -> None:
        self._job = job
        self._tuning = tuning
        self._planner = RoundPlanner(job, tuning)
        self._last_resort = cheapest(job)
        self._choices = Memo(job.model.inference.memo_size)
        self._section_costs = Memo(job.model.inference.memo_size)
        # The width is the number of candidates that the work of one choice can pay for.
        affordable = tuning.choice_work / step_work(job) / tuning.steps_per_candidate
        self._width = int(np.clip(affordable, tuning.min_width, tuning.max_width))
        """How many section tests and repairs are candidates. It limits the other lists too."""

    def __call__(self, state: Situation) -> int:
        return self._choices.of(self._choose, self._job.canonical_state(state))

    def without_look_ahead(self, state: Situation) -> int:
        """A free test, or else the usual action. This is the base policy alone."""
        test = free_test(self._job, state)
        return self._usual_action(state) if test is None else test

    def _usual_action(self, state: Situation) -> int:
        """The round's first offered action. If it has none, the rule `cheapest` chooses."""
        actions = self._planner.round(state).actions
        return actions[0] if actions else self._last_resort(state)

    def _choose(self, state: Situation) -> int:
        test = free_test(self._job, state)
        if test is not None:
            return test
        usual = self._usual_action(state)
        rivals = self._rivals(state, usual)
        if not rivals:
            return usual
        finalists = [usual, *rivals]
        costs = np.array([self._cost_of(state, action, finalists) for action in finalists])
        return finalists[first_best(-costs)]

    # Which actions are looked at

    def _rivals(self, state: Situation, usual: int) -> list[int]:
        """The cheapest few candidates, of those that lose to `usual` by less than a margin."""
        candidates = self._candidates(state, usual)
        if not candidates:
            return []
        tuning = self._tuning
        is_other = self._job.model.numbering.is_other
        costs = {action: self._cost_of(state, action) for action in candidates}
        usual_cost = self._cost_of(state, usual)
        rivals = []
        for action in sorted(candidates, key=costs.__getitem__):
            margin = tuning.other_action_margin if is_other(action) else tuning.own_action_margin
            if costs[action] < usual_cost * (1 + margin):
                rivals.append(action)
        return rivals[: min(tuning.max_rivals, self._width - 1)]

    def _candidates(self, state: Situation, usual: int) -> list[int]:
        """The offered actions, other than `usual`, that a round leaves out or may misjudge."""
        model = self._job.model
        numbering = model.numbering
        offered = self._planner.offered(state)

        # The section tests and repairs that gain the most for their price.
        others = numbering.first_other + np.flatnonzero(offered[numbering.others])
        merits = per_cost(self._gains(state, others), self._job.prices(state)[others])
        chosen = others[best_first(merits)[: self._width]].tolist()

        # The next few stops of a short round, and the other ways to begin at its first stop.
        round_ = self._planner.round(state)
        if len(round_.actions) <= self._tuning.rounds.max_polished_stops:
            chosen += round_.actions[1 : self._width - 1] + round_.openings

        # Where a switch's test errs, both to read it again and to replace the switch.
        switch = numbering.switch_of(usual)
        if not numbering.is_other(usual) and model.actions[switch].errs:
            chosen += [switch, numbering.replacement_of(switch)]
        return [action for action in dict.fromkeys(chosen) if action != usual and offered[action]]

    def _gains(self, state: Situation, actions: Ints) -> Floats:
        """Roughly the share of the round's cost that each of `actions` saves.

        For a repair that is its chance of being the cure. For a test it is the chance of its rarer
        true reading, discounted if the test errs.
        """
        model = self._job.model
        gains = model.prior.marginals(state.known).tests[actions].min(axis=1)
        for at in np.flatnonzero(~model.is_test[actions]):
            gains[at] = self._job.chances(state, actions[at])[CLOSED]
        return gains * self._planner.trust[actions]

    # What they cost

    def _cost_of(
        self,
        state: Situation,
        action: int,
        follow_ups: Sequence[int] = (),
        may_add_section: bool = True,
    ) -> float:
        """The estimated cost of restoring the circuit from `state`, if `action` is taken first.

        That is its price, plus the mean over its outcomes of the cost of the rest. The rest is a
        round, or one of `follow_ups` and then a round, whichever is cheapest. The first of any
        `follow_ups` is the usual action. If `may_add_section`, one section test may come before the
        round.
        """
        job = self._job
        cost = job.price(state, action)
        for outcome, chance in enumerate(job.chances(state, action)):
            if chance <= self._tuning.negligible_chance:
                continue
            after = job.after(state, action, outcome)
            if after is not None and job.verdict(after) is None:
                cost += chance * self._cost_of_rest(after, chance, follow_ups, may_add_section)
        return cost

    def _cost_of_rest(
        self, state: Situation, chance: float, follow_ups: Sequence[int], may_add_section: bool
    ) -> float:
        """The rest of `_cost_of`, after an outcome of this `chance` has led to `state`.

        The less likely the outcome, the less work is spent on it.
        """
        job = self._job
        tuning = self._tuning
        costs: list[float] = []
        if follow_ups and chance > tuning.min_pairing_chance:
            useful = [action for action in follow_ups if job.is_useful(state, action)]
            costs = [self._cost_of(state, action) for action in useful]
            # After an expected outcome little has changed. A round's rough estimate might undercut
            # the follow-ups by mere error, and so reward putting off the usual action. So it is not
            # counted while that action is still useful.
            if chance > tuning.unsurprising_chance and follow_ups[0] in useful:
                return min(costs)

        has_time = self._width == tuning.max_width  # only a small network has the full width
        if may_add_section and has_time and chance > tuning.min_section_chance:
            costs.append(self._section_costs.of(self._cost_with_best_section, state))
        else:
            costs.append(self._planner.round(state).cost)
        return min(costs)

    def _cost_with_best_section(self, state: Situation) -> float:
        """The cost of a round, or of the most promising section test and then a round if less."""
        model = self._job.model
        round_cost = self._planner.round(state).cost
        tests = model.sections[model.offered(state)[model.sections]]
        savings = self._gains(state, tests) * round_cost - self._job.prices(state)[tests]
        if not (savings > 0).any():
            return round_cost
        best = int(tests[savings.argmax()])
        return min(round_cost, self._cost_of(state, best, may_add_section=False))

"""Solvers for a circuit that is down: Banks's greedy rule at the odds of an outage, and LAO*."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..core.diagram import Diagram, unfold
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..effort.work import step_work
from ..generic.optimal import optimal
from ..jobs.outage.blame import DownJob
from ..jobs.situation import Situation
from ..ties import first_best, per_cost
from .trust import trust_in
from .tuning import DEFAULT_TUNING, RestoreRuleTuning


def auto(
    job: DownJob, meter: Meter, tuning: RestoreRuleTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """The search for any problem, where it can get anywhere, and else the rule."""
    rule = Solution(merit(job))
    if len(job.useful_tests(job.start)) > tuning.max_tests_searched:
        return iter([rule])
    effort = min(max(meter.effort, tuning.min_layout_effort), tuning.max_layout_effort)
    most_nodes = effort * tuning.layout_work / step_work(job)
    return optimal(job, meter, rule, partial(unfold, most_nodes=most_nodes))


def lay_out(
    job: DownJob,
    policy: Policy,
    most_steps: float,
    meter: Meter | None,
    tuning: RestoreRuleTuning = DEFAULT_TUNING,
) -> Diagram | None:
    return unfold(job, policy, min(most_steps, tuning.max_unfolded_steps), meter)


def merit(job: DownJob) -> Policy:
    """Banks's pqH/C with the odds as the outage changes them, for sections as for switches.

    A test is worth the chance that it reads closed, times the chance that it reads open and the
    outage hangs on what it reads. An erring test is worth less by the square of its Youden index,
    1 − miss − false alarm.
    """
    model = job.model
    own_tests = model.numbering.own_tests
    trust = trust_in(model.actions)

    def choose(state: Situation) -> int:
        known = state.known
        opened, closed = model.prior.marginals(known).tests.T
        # The outage can hang on a switch only if the switch matters and its stage is open.
        matters = model.inference.relevant_switches(known, model.inference.circuit)
        to_blame = opened.copy()
        to_blame[own_tests] = np.minimum(opened[own_tests], model.stage_open(known)) * matters
        gains = to_blame * closed * trust
        offered = model.offered(state)
        tests = np.flatnonzero(offered & (gains > 0) if gains[offered].any() else offered)
        return int(tests[first_best(per_cost(gains[tests], job.prices(state)[tests]))])

    return choose

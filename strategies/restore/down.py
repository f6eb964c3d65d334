"""Solvers for a circuit that is down: Banks's greedy rule at the odds of an outage, and LAO*.

In the *down* job the circuit is known to be open. The crew mends nothing, and tests until it can
name switches that open the circuit. `kind.py` lists `auto` and `merit` as its strategies.
"""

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
    """The generic search (LAO*), starting from the rule `merit`.

    With too many tests the search would get nowhere, so the rule is the answer. The search writes
    out each plan that it finds, in no more steps than its effort can pay for.
    """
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
    """`policy` as a flowchart with a step for each state, or None if that needs too many steps."""
    return unfold(job, policy, min(most_steps, tuning.max_unfolded_steps), meter)


def merit(job: DownJob) -> Policy:
    """Banks's greedy rule at the odds of the outage, for section tests as well as for switches.

    Banks takes the test with the most p·q·H / C, where C is its price and H is the chance that the
    circuit depends on its switch. Here a test's gain, in place of p·q·H, is the chance that it
    reads closed, times roughly the chance that it reads open and that this is to blame for the
    outage. An erring test's gain is multiplied by the square of its Youden index, 1 − miss − false
    alarm.
    """
    model = job.model
    own_tests = model.numbering.own_tests
    trust = trust_in(model.actions)

    def choose(state: Situation) -> int:
        known = state.known
        # For each test, the chances that its true reading is open and closed.
        opened, closed = model.prior.marginals(known).tests.T
        # A switch can be to blame only if the circuit still depends on it and its stage is open.
        matters = model.inference.relevant_switches(known, model.inference.circuit)
        to_blame = opened.copy()
        open_with_stage = np.minimum(opened[own_tests], model.stage_open(known))  # an upper bound
        to_blame[own_tests] = np.where(matters, open_with_stage, 0)
        gains = to_blame * closed * trust
        offered = model.offered(state)
        # A free test would always win, so one with no gain is taken only if no test has any.
        is_candidate = offered & (gains > 0) if gains[offered].any() else offered
        tests = np.flatnonzero(is_candidate)
        return int(tests[first_best(per_cost(gains[tests], job.prices(state)[tests]))])

    return choose

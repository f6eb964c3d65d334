"""The search for the best plan with field work: policy iteration from a good rule, and then LAO*.

It is the strategies "auto" and "optimal". A *relaxation* of the job is a problem of the papers
whose optimum, plus an `extra_cost`, is a lower bound on the job's cost. The search has four stages,
and each takes a share of the budget that is left:

1. If the job has a relaxation, that problem's own search gives a lower bound and a plan.
2. That plan, the plain problem's fast rule and the forms of the greedy rule in `merit.py` are all
   costed on the job, and the cheapest is kept. `guided` adapts the first two to the job.
3. Rollout, which is one step of policy iteration, improves it for as long as the cost falls.
4. The generic LAO* search looks for a better plan, and for a proof.

The last two stages need a plan whose flowchart fits.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...networks.arrays import Floats, Worlds
from ..core.entries import Search
from ..core.policy import Solution
from ..core.sampling import cheapest_on_sample
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, choice_work, work_of
from ..generic import optimal as generic
from ..generic.costing import affordable, costed
from ..generic.rollout import rollout
from ..jobs.job import Job
from ..jobs.static_model import StaticModel
from ..plain_kinds import plain_kind
from ..ties import TOLERANCE
from .borrowing import guided
from .merit import merit_rules, with_risk_gauge
from .tails import flowchart
from .tuning import DEFAULT_TUNING, FieldTuning

_lay_out = affordable(flowchart)
"""Writes a policy as a flowchart, or gives None if that would take too much work."""


def optimal(
    job: Job[StaticModel], meter: Meter, tuning: FieldTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """Yield ever better plans and bounds for `job`, until the search ends or `meter` stops it."""
    rules = merit_rules(job)
    yield rules[0]
    if job.verdict(job.start) is not None:
        return

    bound = job.cost_floor()
    relaxation = job.floors.relaxation()
    if relaxation:
        search = plain_kind(relaxation.problem.kind).strategies["auto"]
        assert isinstance(search, Search)
        found = search.run(relaxation.problem, meter.share(tuning.relaxation_share))
        optimum = found.cost if found.proven_optimal else None
        bound = max(bound, max(found.lower_bound or 0, optimum or 0) + relaxation.extra_cost)
        rules.append(guided(job, relaxation.problem, found))
    if not relaxation or relaxation.problem is not job.plain:
        rules.append(guided(job, job.plain, plain_kind(job.plain.kind).fast_rule(job.plain)))
    best = _cheapest(job, rules, meter.share(tuning.rules_share), tuning)
    is_proven = best.cost is not None and best.cost <= bound * (1 + TOLERANCE)
    yield replace(best, lower_bound=bound, proven_optimal=is_proven)

    # A small job goes straight to the exact search, which makes one rollout of its own.
    stage = meter.share(tuning.rollout_share)
    while best.cost is not None and not job.model.is_small and not stage.stop:
        *_, better = rollout(job, stage, best, _lay_out)
        if better.cost is None or better.cost >= best.cost * (1 - TOLERANCE):
            break
        best = with_risk_gauge(job, better)
        yield best
    if best.diagram is not None:
        for found in generic.optimal(job, meter, best, _lay_out):
            yield found if found.gauge else with_risk_gauge(job, found)


def _cheapest(job: Job, rules: list[Solution], meter: Meter, tuning: FieldTuning) -> Solution:
    """The cheapest of `rules`: by exact costs if all their flowcharts fit, or else on a sample."""
    with_costs: list[Solution] = []
    for rule in rules:
        step_effort = choice_work(job, rule.policy) / MICROSECONDS_PER_EFFORT
        share = meter.share(1 / len(rules))
        chart = flowchart(job, rule.policy, share.left / step_effort, share)
        meter.spend(share.left if chart is None else len(chart) * step_effort)
        if chart is None:
            break
        with_costs.append(costed(job, replace(rule, diagram=chart), _lay_out))
    if len(with_costs) == len(rules) and all(each.cost is not None for each in with_costs):
        return min(with_costs, key=lambda each: each.cost or 0)
    gauges = [partial(_charged_costs, job, rule, meter) for rule in rules]
    return rules[cheapest_on_sample(gauges, _batches(job, meter, tuning))]


def _batches(job: Job, meter: Meter, tuning: FieldTuning) -> Iterator[Worlds]:
    """Batches of worlds on which all the rules are compared, until `meter` stops.

    They come from seed 1. The winner's cost is later estimated on seed 0, so that being chosen on
    these worlds does not bias it.
    """
    rng = np.random.default_rng(1)
    for _ in range(tuning.most_trials // tuning.batch):
        if not meter.stop:
            yield job.draw(rng, tuning.batch)


def _charged_costs(job: Job, rule: Solution, meter: Meter, worlds: Worlds) -> Floats:
    """What `rule` costs in each world. The work of finding out is charged to `meter`.

    A guessed verdict counts at its expected price, which has less variance than its actual one.
    """
    if job.conclusions:
        paths = job.sampler.follow_at_risk(rule.policy, worlds)
    else:
        paths = rule.walker(job)(worlds)
    work_per_step = work_of(rule.walk, choice_work(job, rule.policy))
    meter.spend(len(paths.tests) * work_per_step / MICROSECONDS_PER_EFFORT)
    return paths.spent(job.costs)

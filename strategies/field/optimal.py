"""The best plan in the field, by policy iteration from the best of some rules, and then LAO*.

The job's relaxation is a problem of the papers. Its own search supplies one of those rules, and
most of the lower bound.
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
from .tuning import FIELD, FieldTuning

_lay_out = affordable(flowchart)


def optimal(job: Job[StaticModel], meter: Meter, tuning: FieldTuning = FIELD) -> Iterator[Solution]:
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
    """By exact costs if every rule has a diagram that fits, and else on a sample."""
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
    rng = np.random.default_rng(1)
    for _ in range(tuning.most_trials // tuning.batch):
        if not meter.stop:
            yield job.draw(rng, tuning.batch)


def _charged_costs(job: Job, rule: Solution, meter: Meter, worlds: Worlds) -> Floats:
    """What `rule` costs in each world, with each guess at its risk. The work is put on `meter`."""
    if job.conclusions:
        paths = job.sampler.follow_at_risk(rule.policy, worlds)
    else:
        paths = rule.walker(job)(worlds)
    work_per_step = work_of(rule.walk, choice_work(job, rule.policy))
    meter.spend(len(paths.tests) * work_per_step / MICROSECONDS_PER_EFFORT)
    return paths.spent(job.costs)

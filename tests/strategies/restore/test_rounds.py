from itertools import combinations
from random import Random

import numpy as np
import pytest

from oracles.incidents import FEATURES
from oracles.posed_incidents import posed
from switchdiag import parse, plan
from switchdiag.strategies.jobs.outage.posing import restore_job
from switchdiag.strategies.restore.cheapest_path import cheapest_path
from switchdiag.strategies.restore.round_planner import RoundPlanner
from switchdiag.strategies.restore.suspect import SuspectRule, suspect
from switchdiag.strategies.restore.tuning import DEFAULT_TUNING, RestoreRuleTuning, RoundTuning


def test_a_round_of_switches_in_series_costs_what_following_it_costs():
    network = parse("(AND a b c d)", q=[0.2, 0.1, 0.3, 0.05], costs=[5, 1, 4, 2])
    job = restore_job(network)
    followed = plan(job, lambda job: SuspectRule(job).without_look_ahead)
    estimate = RoundPlanner(job, DEFAULT_TUNING).round(job.start).cost
    assert estimate == pytest.approx(followed.expected_cost, rel=1e-4)


def test_polishing_makes_some_rounds_cheaper_and_none_dearer():
    greedy = RestoreRuleTuning(rounds=RoundTuning(polishing_passes=0))
    savings = []
    for seed in range(30):
        job, _ = posed(seed, FEATURES, size=7)
        before = RoundPlanner(job, greedy).round(job.start).cost
        savings.append(before - RoundPlanner(job, DEFAULT_TUNING).round(job.start).cost)
    assert min(savings) >= 0 < max(savings)


def test_a_rule_is_shared_only_under_the_same_tuning():
    job, _ = posed(0, FEATURES, size=5)
    assert suspect(job).function is suspect(job).function
    assert suspect(job, RestoreRuleTuning(max_rivals=1)).function is not suspect(job).function


def test_no_set_of_switches_closes_the_circuit_for_less_than_the_cheapest_path():
    for seed in range(20):
        job, incident = posed(seed, FEATURES, size=6)
        names = job.model.plain.names
        prices = np.array(Random(seed).sample(range(1, 50), len(names)), float)
        paths = [
            set(closed)
            for count in range(1, len(names) + 1)
            for closed in combinations(range(len(names)), count)
            if incident.works(frozenset(names) - {names[switch] for switch in closed})
        ]
        found = cheapest_path(job.model, prices)
        assert set(found) in paths
        assert prices[found].sum() == min(prices[list(path)].sum() for path in paths)

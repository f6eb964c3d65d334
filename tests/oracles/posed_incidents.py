"""One random case, both as the product's problem and as a brute force."""

from random import Random

import numpy as np

from switchdiag.scenarios import build_scenario
from switchdiag.strategies.jobs.outage.posing import restore_job
from switchdiag.strategies.knowledge import Alarm

from .incidents import Incident, as_written, random_case


def posed(seed, features, size=4):
    """Odd seeds begin with an alarm."""
    rng = Random(seed)
    scenario = build_scenario(as_written(case := random_case(rng, size, features)))
    network, alarm, rates = scenario.problem, None, None
    if len(network.names) < size:
        return posed(seed + 1000, features, size)
    if seed % 2:
        rates = {name: rng.uniform(0.1, 1) for name in network.names}
        alarm = Alarm(network.p, network.q, np.array([*rates.values()]))
    problem = restore_job(network, scenario.actions, scenario.priced_access, alarm)
    return problem, Incident(case, rates)

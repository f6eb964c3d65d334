"""Small incidents in which actions that look pointless often pay.

Spares are cheap to test and often lie open, parts are dear, and repairs span stages. Some switches
never matter, and some supplies feed two stages.
"""

from random import Random

import numpy as np

from switchdiag.scenarios import build_scenario
from switchdiag.strategies.jobs.outage.posing import restore_job
from switchdiag.strategies.knowledge import Alarm

from .incidents import Incident, as_written

CIRCUITS = [
    ("AND", "a", "b", ("OR", "c", "d")),
    ("AND", ("OR", "a", "b"), ("OR", "c", "d")),
    ("AND", "a", ("OR", "b", ("AND", "c", "d"))),
    ("AND", "a", ("ATLEAST", 2, "b", "c", "d")),
    ("AND", "a", "b", "c", "d"),
    ("OR", ("AND", "a", "b"), ("AND", "c", "d")),
    ("AND", "a", "b", ("OR", "c", ("AND", "c", "d"))),  # d never matters
    ("AND", "a", ("OR", "b", "c", ("AND", "c", "d"))),
    ("AND", ("OR", "a", "b"), ("OR", ("AND", "a", "c"), "d")),  # a feeds two stages
    ("AND", ("OR", "a", "b"), ("OR", "b", "c"), "d", ("OR", "a", "c")),
    ("AND", "a", "b", ("OR", "c", "d"), "e"),
    ("AND", "a", ("OR", "b", "c"), ("OR", "d", "e")),
    ("AND", "a", "b", ("OR", "c", ("AND", "d", "e"))),
    ("AND", ("OR", ("AND", "a", "b"), "c"), ("OR", ("AND", "a", "d"), "e")),
    ("AND", ("OR", "a", "b"), ("OR", ("AND", "a", "c"), "d"), "e"),
]


def names_in(circuit):
    if isinstance(circuit, str):
        return [circuit]
    parts = (part for part in circuit[1:] if not isinstance(part, int))
    return sorted({name for part in parts for name in names_in(part)})


def tangled_case(rng, circuits=CIRCUITS, errors=False):
    circuit = rng.choice(circuits)
    names = names_in(circuit)
    has_sites, has_setups = rng.random() < 0.4, rng.random() < 0.3

    def placed(row):
        if has_sites and rng.random() < 0.7:
            row["site"] = rng.choice(["home", "near", "far"])
        if has_setups and rng.random() < 0.4:
            row["needs"] = [rng.choice(["power", "cover"])]
        return row

    def erring(row):
        if errors and rng.random() < 0.35:
            row |= rng.choice(
                [{"false_alarm": 0.1}, {"miss": 0.2}, {"false_alarm": 0.2, "miss": 0.1}]
            )
        return row

    case = {"network": circuit, "switches": {}, "tests": {}, "repairs": {}}
    for name in names:
        is_vital = name in circuit and circuit[0] == "AND"
        row = {"q": rng.choice([0.02, 0.1, 0.2] if is_vital else [0.1, 0.3, 0.5, 0.7])}
        row["part_cost"] = rng.choice([2, 20, 200, 200, 500])
        if is_vital and rng.random() < 0.25:
            row["testable"] = False
        else:
            row["cost"] = rng.choice([3, 20, 100, 100] if is_vital else [0, 1, 1, 1, 2, 30])
            row = erring(row | {"swap": rng.random() < 0.8})
        case["switches"][name] = placed(row)
    for number in range(rng.choice([0, 0, 1, 2])):
        pair = rng.choice(["AND", "OR"]), *rng.sample(names, 2)
        series = "AND", *rng.sample(circuit[1:], 2)
        checks = rng.choice([pair, series, rng.choice(circuit[1:])])
        row = {"checks": checks, "cost": rng.choice([1, 5, 40])}
        case["tests"][f"t{number}"] = placed(erring(row))
    # The brute force has room for four switches and two unsure repairs, or five and one.
    unsure = rng.choice([0, 1, 1, 1, 1, 2 if len(names) < 5 else 1])
    for number in range(max(unsure, rng.choice([1, 1, 2]))):
        row = {"mends": rng.sample(names, rng.choice([2, 2, 3])), "cost": rng.choice([1, 5, 20])}
        row |= {"success": rng.choice([0.3, 0.5, 0.8])} if number < unsure else {"cost": 150}
        case["repairs"][f"r{number}"] = placed(row)
    if has_setups:
        cover = {"cost": rng.choice([1, 25]), "needs": ["power"]}
        case["setups"] = {"power": {"cost": rng.choice([0, 3, 40])}, "cover": cover}
    if has_sites:
        ways = ("home", "near"), ("near", "far"), ("home", "far")
        routes = [{"between": list(way), "cost": rng.choice([0, 2, 30, 300])} for way in ways]
        case["sites"] = {"base": "home", "routes": routes}
    return case


def tangled(seed, **options):
    """One case as the product's problem, and for a brute force. Odd seeds begin with an alarm."""
    rng = Random(seed)
    case = tangled_case(rng, **options)
    scenario = build_scenario(as_written(case))
    if seed % 2 == 0:
        return scenario.posed(), Incident(case)
    rates = {name: rng.uniform(0.1, 1) for name in case["switches"]}
    return at_an_alarm(scenario, rates), Incident(case, rates)


def at_an_alarm(scenario, rates):
    """Its restore problem, where each switch's q is its chance of lying open unseen."""
    network = scenario.problem
    alarm = Alarm(network.p, network.q, np.array([rates[name] for name in network.names], float))
    return restore_job(network, scenario.actions, scenario.priced_access, alarm)

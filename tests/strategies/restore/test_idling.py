from itertools import product
from random import Random

import numpy as np
import pytest

from oracles.incidents import FEATURES, subsets
from oracles.posed_incidents import posed
from switchdiag import parse
from switchdiag.strategies.effort.budget import Budget, timer
from switchdiag.strategies.jobs.outage.posing import restore_job
from switchdiag.strategies.knowledge.clauses import Clauses, UndecidedError
from switchdiag.strategies.registry import solve
from switchdiag.strategies.restore import short
from switchdiag.strategies.restore.idling import idle_cycle
from switchdiag.strategies.restore.tuning import RestoreRuleTuning


def goes_round(incident, names, rows, step, faults):
    """Whether true readings come back to a step with nothing mended. Unsure repairs fail."""
    seen = set()
    while step >= 0 and step not in seen:
        seen.add(step)
        action = incident.actions[names[step]]
        if "checks" in action:
            step = rows[step][incident.closed(action["checks"], faults)]
        elif action.get("success", 1) == 1 and faults & set(action["mends"]):
            return False
        else:
            step = rows[step][0]
    return step >= 0


def test_an_idle_cycle_is_found_just_where_brute_force_finds_one():
    proven = 0
    for seed in range(30):
        problem, incident = posed(seed, FEATURES, size=5)
        outages = [faults for faults in subsets(incident.names) if not incident.works(faults)]
        rng, nodes = Random(seed), len(problem.model.inference.functions.rows)
        for size in range(2, 22):
            names = rng.choices(list(incident.actions), k=size)
            rows = [[step + 1, rng.randrange(-1, size)] for step in range(size - 1)] + [[0, -1]]
            tests = np.array([problem.test_named(name) for name in names])
            idle = {
                faults
                for faults, step in product(outages, range(size))
                if goes_round(incident, names, rows, step, faults)
            }
            found = idle_cycle(problem, tests, np.array(rows), 0, timer())
            assert (found is None) == (not idle)
            proven += found is None
            if found:
                opened = np.flatnonzero(found.world[0, : problem.model.size] == 0)
                faults = frozenset(problem.model.plain.names[switch] for switch in opened)
                assert faults in idle
                assert goes_round(incident, names, rows, found.step, faults)
                assert not any(other < faults for other in idle)
        assert len(problem.model.inference.functions.rows) == nodes
    assert 60 < proven < 540


def test_an_outage_that_ends_by_itself_is_no_idle_cycle():
    network = parse("(AND mains fuse)", q=0.1, costs=1)
    replace_for_ever = np.array([2 + network.test_named("fuse")]), np.array([[0, -1]])
    assert idle_cycle(restore_job(network), *replace_for_ever, 0, timer())
    problem = restore_job(network, recovers=["mains"])
    assert idle_cycle(problem, *replace_for_ever, 0, timer()) is None


def test_a_long_round_of_protected_stages_is_proven():
    """All side A is looked at before any side B, which a decision diagram pays 2^100 nodes for."""
    stages = range(100)
    network = parse(f"(AND {' '.join(f'(OR a{at} b{at})' for at in stages)})", q=0.1, costs=1)
    problem = restore_job(network)
    alarms = [network.test_named(f"a{at}") for at in stages]
    spares = [problem.test_named(f"replace b{at}") for at in stages]
    rows = [[at + 1, at + 1] for at in stages] + [[(101 + at) % 200, -1] for at in stages]
    assert idle_cycle(problem, np.array(alarms + spares), np.array(rows), 0, timer()) is None
    spares[57] = spares[56]
    found = idle_cycle(problem, np.array(alarms + spares), np.array(rows), 0, timer())
    opened = np.flatnonzero(found.world[0, : problem.model.size] == 0)
    assert {network.names[switch] for switch in opened} == {"a57", "b57"}


def test_a_card_that_is_not_proven_is_not_offered(monkeypatch):
    problem, _ = posed(2, ("swaps", "sections"), size=8)
    policy = solve(problem, "suspect")

    def charts(**changes):
        tuning = RestoreRuleTuning(**changes)
        return list(short.short_charts(problem, policy, 16, Budget().start(0.05), tuning))

    assert any(chart.has_loops for chart in charts())
    monkeypatch.setattr("switchdiag.strategies.knowledge.clauses.STEPS_BETWEEN_LOOKS", 1)
    offered = charts(proof_effort=0)
    assert offered
    assert not any(chart.has_loops for chart in offered)


def test_clauses_are_satisfied_just_where_some_assignment_does_it():
    assignments, solvable = np.array(list(product([False, True], repeat=10))), 0
    for seed in range(200):
        rng, clauses = Random(seed), Clauses(1, timer())
        variables = [clauses.variable() for _ in range(10)]
        formula = [[(rng.randrange(10), rng.randrange(2)) for _ in range(3)] for _ in range(45)]
        fits = np.ones(len(assignments), bool)
        for clause in formula:
            clauses.require(*(variables[at] + is_negated for at, is_negated in clause))
            fits &= np.any([assignments[:, at] != is_negated for at, is_negated in clause], axis=0)
        assert clauses.is_satisfiable() == fits.any()
        if fits.any():
            solvable += 1
            assert [*map(clauses.holds, variables)] in assignments[fits].tolist()
    assert 40 < solvable < 160


def pigeonhole(holes, effort, meter):
    clauses = Clauses(effort, meter)
    pigeons = [[clauses.variable() for _ in range(holes)] for _ in range(holes + 1)]
    for at, pigeon in enumerate(pigeons):
        clauses.require(*pigeon)
        for other, hole in product(pigeons[:at], range(holes)):
            clauses.require(pigeon[hole] + 1, other[hole] + 1)
    return clauses.is_satisfiable()


def test_a_hard_question_is_given_up_at_the_limit_of_work_or_of_time():
    assert not pigeonhole(6, 1, timer())
    meter = timer()
    with pytest.raises(UndecidedError):
        pigeonhole(14, 0.1, meter)
    assert 0.1 <= meter.spent < 0.2
    meter = timer(0)
    with pytest.raises(UndecidedError):
        pigeonhole(14, 100, meter)
    assert meter.spent < 0.1

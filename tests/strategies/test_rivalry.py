"""A valid scenario gets a plan, and `auto` is no worse than a rule or the user's procedure."""

import signal
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from oracles import field_jobs, incidents, matrices
from oracles.plants import plant
from switchdiag import Budget, build_scenario, load, plan
from switchdiag.networks import LimitError, UnfitError
from switchdiag.networks.matrix import DMatrix
from switchdiag.reports.export import export_plan
from switchdiag.scenarios import random_network
from switchdiag.strategies import strategies_for
from switchdiag.strategies.core.driver import drive
from switchdiag.strategies.field.first_plan import first_plan
from switchdiag.strategies.knowledge import functions
from switchdiag.strategies.procedures.audit import audit
from switchdiag.strategies.procedures.procedure import Procedure
from switchdiag.strategies.registry import is_rule, solve
from switchdiag.strategies.scoring import score
from switchdiag.strategies.search.lineup import INFORMED, LEARNING, rival_rules

NO_BUDGET = Budget(effort=1e-9)


def network(seed):
    return random_network("binary", 16, seed)


def matrix(seed):
    return DMatrix(*matrices.random_case(seed).arguments())


def outage(seed):
    case = incidents.random_case(Random(seed), 6, ["sections", "swaps", "setups", "sites"])
    return build_scenario(incidents.as_written(case)).posed()


def field_check(seed):
    case, _ = field_jobs.check_job(Random(seed), 5, ["setups", "sites", "sections"])
    return build_scenario(case).posed()


def costs_of_rules(problem):
    costs = {}
    for name in strategies_for(problem):
        if is_rule(name, problem):
            with suppress(UnfitError):
                costs[name] = plan(problem, name).expected_cost
    return costs


@pytest.mark.parametrize("make", [network, outage, field_check, matrix])
def test_every_rule_that_serves_a_small_problem_is_a_rival(make):
    problem = make(0)
    rules = {name for name in strategies_for(problem) if is_rule(name, problem)}
    assert rules - {LEARNING, INFORMED} <= set(rival_rules(problem))


@pytest.mark.parametrize("make", [network, outage, field_check, matrix])
def test_with_no_budget_auto_still_matches_every_rule(make):
    for seed in range(12):
        problem = make(seed)
        found = plan(problem, "auto", NO_BUDGET)
        assert found.strategy == "auto"
        assert found.expected_cost <= min(costs_of_rules(problem).values()) * (1 + 1e-9), seed


def test_a_rule_stands_in_where_the_search_starts_from_a_worse_one():
    wins = 0
    for problem in map(network, range(12)):
        alone = plan(problem, "berlekamp").expected_cost
        wins += plan(problem, "auto", NO_BUDGET).expected_cost < alone * (1 - 1e-9)
    assert wins


def test_auto_and_its_short_card_match_the_users_procedure(tmp_path):
    helped = 0
    for seed in range(12):
        case = incidents.random_case(Random(seed), 7, ["sections", "swaps", "setups", "sites"])
        data = incidents.as_written(case)
        best = plan(build_scenario(data))
        unaided = plan(build_scenario(data), budget=NO_BUDGET)
        if unaided.expected_cost > best.expected_cost * (1 + 1e-6):
            helped += 1
            export_plan(best, tmp_path / "today.csv", whole=True)
            scenario = build_scenario(data | {"procedure": str(tmp_path / "today.csv")})
            for steps in None, len(best.diagram):
                found = plan(scenario, budget=NO_BUDGET, max_steps=steps)
                assert found.expected_cost == pytest.approx(best.expected_cost)
    assert helped


def test_auto_matches_the_rules_at_the_alarms_that_each_brings():
    rows = {"a": (1, 14, None), "b": (10, 9, 10), "c": (1, 10, 50)}
    rows |= {"d": (10, 5, None), "e": (10, 10, 10), "f": (10, 9, 10)}
    switches = {
        name: {"mtbf": 1000 * life, "mttr": 2, "cost": cost, "duration": 0.25}
        | ({"part_cost": price} if price else {})
        for name, (life, cost, price) in rows.items()
    }
    job = {"job": "restore", "downtime_cost": 20}
    data = {"network": "(AND (OR a b c) (OR d e f))", "switches": switches, "simulation": job}
    scenario = build_scenario(data)
    at_first_odds, cheapest = plan(scenario.posed()), plan(scenario, "cheapest")
    assert cheapest.expected_cost < 0.96 * at_first_odds.expected_cost
    assert plan(scenario).expected_cost <= cheapest.expected_cost * (1 + 1e-9)


@pytest.mark.parametrize("moment", [0, 5])
def test_ctrl_c_on_a_large_plant_leaves_a_plan_that_beats_the_list(moment, unhurried):
    problem, calls = build_scenario(plant(6, 4)).posed(), []

    def press(progress):
        calls.append(progress)
        if len(calls) == moment + 1:
            signal.raise_signal(signal.SIGINT)

    found = plan(problem, "auto", Budget(on_progress=press))
    assert found.stopped_by == "interrupt"
    assert found.lower_bound <= found.expected_cost < plan(problem, "listed").expected_cost


def test_a_time_limit_of_nothing_leaves_a_whole_plan(unhurried):
    problem = build_scenario(plant(6, 5)).posed()
    found = plan(problem, "auto", Budget(time_limit=0))
    assert (found.stopped_by, found.diagram is not None) == ("time limit", True)
    assert found.lower_bound <= found.expected_cost < plan(problem, "listed").expected_cost


def test_a_search_that_outgrows_a_limit_ends_with_its_best_plan_and_bound():
    def solver(problem, meter):
        yield solve(problem, "listed")
        yield solve(problem, "merit")
        raise LimitError("too large")

    problem = load("banks").problem
    found = drive(solver, problem, Budget().start(1))
    assert found.stopped_by == "memory limit"
    assert plan(problem, lambda _: found).expected_cost == plan(problem, "merit").expected_cost


def test_a_full_decision_diagram_stops_the_search_but_not_the_plan(monkeypatch):
    data = plant(3, 6)
    data["simulation"] = {"job": "check"}
    problem = build_scenario(data).posed()
    monkeypatch.setattr(functions, "MOST_NODES", 50)
    found = plan(problem)
    monkeypatch.undo()
    assert found.stopped_by == "memory limit"
    assert found.expected_cost <= plan(problem, "listed").expected_cost
    assert found.expected_cost == pytest.approx(
        plan(problem.with_costs(problem.costs), found).expected_cost
    )


@pytest.mark.parametrize("errors", [False, True])
def test_the_first_plan_for_repairs_on_a_matrix_mends_every_fault(errors, tmp_path):
    lines = ["fault,unit,prior,price,t0,t1,t2", "cost,,,,1,1,1"]
    lines += ["miss,,,,0.1,0.1,0.1"] * errors
    for fault in range(1, 8):
        cells = ["fail" if fault >> test & 1 else "pass" for test in range(3)]
        lines.append(f"f{fault},U{fault},1,100,{','.join(cells)}")
    (tmp_path / "units.csv").write_text("\n".join(lines))
    data = {"model": str(tmp_path / "units.csv"), "simulation": {"job": "restore"}}
    problem = build_scenario(data).posed()
    first = first_plan(problem)
    audit(problem, first.diagram)
    # Three tests and one unit; to swap the seven units in turn would cost 400.
    assert 102 < score(problem, first, "first").expected_cost < (140 if errors else 103)


def test_the_bound_beside_a_rule_holds_at_the_alarms_of_other_plans_too():
    for seed in range(8):
        rng = Random(seed)
        switches = {
            name: {"mtbf": rng.choice([500, 20_000]), "mttr": 1, "cost": rng.randint(1, 9)}
            | {"part_cost": rng.choice([5, 900])}
            for name in "abcde"
        }
        data = {"network": "(AND a (OR b c) (OR d e))", "switches": switches}
        scenario = build_scenario(data | {"simulation": {"job": "restore"}})
        plans = [plan(scenario, name) for name in ("auto", "listed", "cheapest")]
        assert max(x.lower_bound for x in plans) <= plans[0].expected_cost * (1 + 1e-9), seed


def test_a_procedure_that_refutes_a_proof_is_kept_and_voids_the_bound(monkeypatch):
    problem = load("banks").problem
    best, listed = plan(problem), plan(problem, "listed")
    boast = replace(listed.policy, lower_bound=listed.expected_cost, proven_optimal=True)

    def with_a_boastful_search(problem, strategy, budget=None):
        return boast if strategy == "auto" else solve(problem, strategy, budget)

    monkeypatch.setattr("switchdiag.strategies.search.rivalry.solve", with_a_boastful_search)
    found = plan(problem, rivals=[Procedure.of("today", best.diagram, problem)])
    assert found.expected_cost == pytest.approx(best.expected_cost)
    assert found.lower_bound <= found.expected_cost < listed.expected_cost


def test_a_rule_that_the_clock_cut_short_waits_behind_those_that_had_no_turn(monkeypatch):
    problem, turns = build_scenario(plant(6, 4)).posed(), []

    def noted(problem, name, budget=None):
        turns.append(name)
        return solve(problem, name, budget)

    def out_of_time_in_the_first_turn(slack=0):
        return "time limit" if turns == ["half-split"] else None

    monkeypatch.setattr("switchdiag.strategies.search.rivalry.solve", noted)
    monkeypatch.setattr(
        "switchdiag.strategies.search.rivalry.cutoff_cause", out_of_time_in_the_first_turn
    )
    plan(problem, "auto", NO_BUDGET)
    assert turns == ["half-split", "auto", "listed", "cheapest", "suspect", "half-split"]

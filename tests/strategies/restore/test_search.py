"""The search finds what a brute force over worlds finds, and its bound never passes that."""

from functools import partial
from itertools import combinations
from random import Random

import numpy as np
import pytest

from oracles.incidents import FEATURES, Incident, as_written, random_case
from oracles.posed_incidents import posed
from switchdiag.scenarios import build_scenario
from switchdiag.strategies import plan
from switchdiag.strategies.core.driver import drive
from switchdiag.strategies.core.flow import flow_of
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.jobs.outage.posing import restore_job
from switchdiag.strategies.knowledge import Alarm
from switchdiag.strategies.restore.search.ao_star import AOStar
from switchdiag.strategies.restore.search.expansion import grow
from switchdiag.strategies.restore.search.inputs import SearchInputs
from switchdiag.strategies.restore.search.optimal import optimal
from switchdiag.strategies.restore.search.tuning import DEFAULT_TUNING, RestoreSearchTuning

SURE = [feature for feature in FEATURES if feature != "errors"]
MIXES = [mix for size in range(len(SURE) + 1) for mix in combinations(SURE, size)]


@pytest.fixture(autouse=True, scope="module")
def _compiled():
    grow.sized(1e9)
    plan(posed_case(line(Random(0), 14), 0)[0])


def stage_of(rng, own, is_supplied):
    """A formula for one stage of the switches `own`. The shared supply is s0."""
    first, *others = own
    if is_supplied:
        return ("OR", ("AND", "s0", first), *others) if others else ("OR", "s0", first)
    if not others:
        return first
    shapes = [("OR", *own)]
    if len(own) > 2:
        shapes += [("ATLEAST", 2, *own), ("OR", first, ("AND", *others))]
    return rng.choice(shapes)


def line(rng, size, odds=(0.003, 0.02, 0.1), supply=False):
    """Stages in series, with loop-backs, stage tests, shelves and sites. Some share a supply."""
    names = [f"s{at}" for at in range(size)]
    stages = []
    left = names[1:] if supply else names
    while left:
        width = rng.choice([1, 1, 2, 3])
        own, left = left[:width], left[width:]
        is_supplied = supply and (not stages or len(own) == 2)
        stages.append(stage_of(rng, own, is_supplied))
    case = {"network": ("AND", *stages), "switches": {}, "tests": {}, "repairs": {}}
    for at, name in enumerate(names):
        row = {
            "q": rng.choice(odds),
            "cost": rng.randint(1, 20),
            "part_cost": rng.choice([4, 30, 200]),
        }
        row |= {"site": "far"} if at > 2 * size // 3 else {}
        case["switches"][name] = row | ({"needs": ["cover"]} if rng.random() < 0.2 else {})
    for at in range(1, len(stages)):
        checks = rng.choice([("AND", *stages[: at + 1]), ("AND", *stages[at - 1 :]), stages[at]])
        case["tests"][f"t{at}"] = {"checks": checks, "cost": rng.randint(1, 8)}
    sites = {"base": "home", "routes": [{"between": ["home", "far"], "cost": 15}]}
    return case | {"setups": {"cover": {"cost": 9}}, "sites": sites}


def posed_case(case, has_alarm):
    """The problem, and its brute-force oracle if the circuit uses all the case's switches."""
    scenario = build_scenario(as_written(case))
    network = scenario.problem
    alarm = rates = None
    if has_alarm:
        rates = {name: 1 / (1 + at % 3) for at, name in enumerate(network.names)}
        alarm = Alarm(network.p, network.q, np.array([*rates.values()]))
    problem = restore_job(network, scenario.actions, scenario.priced_access, alarm)
    return problem, Incident(case, rates) if len(network.names) == len(case["switches"]) else None


def true_cost(found, incident):
    names = [found.problem.names[action] for action in found.diagram.tests]
    return incident.cost_of_flowchart(names, found.diagram.children.tolist())


def bounds(problem, are_cuts_free=False, tuning=DEFAULT_TUNING):
    """The exact search's bounds after ever more work, beginning with none."""
    meter = Budget().start(1)
    inputs = SearchInputs(problem, meter, tuning=tuning)
    if are_cuts_free:
        inputs.tables.stages["cut_price"] = 0
    search = AOStar(inputs, meter)
    yield search.value
    while search.advance(meter.share(1, most=2e-5 + meter.spent), 1e-12):
        yield search.value


@pytest.mark.parametrize(("seed", "features"), list(enumerate(MIXES)))
def test_every_mix_of_features_is_proven_at_the_optimum_of_the_brute_force(seed, features):
    problem, incident = posed(seed + seed // 16, features, 3 if "luck" in features else 4)
    found, optimum = plan(problem, "optimal"), incident.optimum()
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(optimum, rel=1e-8)
    assert true_cost(found, incident) == pytest.approx(optimum, rel=1e-8)


@pytest.mark.parametrize("seed", range(12))
def test_with_erring_tests_the_gap_is_slight_and_no_short_plan_is_below_the_bound(seed):
    problem, incident = posed(seed, ["errors", *Random(seed).sample(SURE, 3)], 3)
    found = plan(problem, "optimal", Budget(0.2))
    assert found.lower_bound <= incident.optimum() * (1 + 1e-9)
    assert found.lower_bound * (1 - 1e-9) <= true_cost(found, incident) <= found.lower_bound * 1.002


@pytest.mark.parametrize("odds", [(1e-12, 1e-9, 1e-6), (1e-9, 0.01, 0.999), (0.1, 0.4, 0.7)])
@pytest.mark.parametrize("seed", range(10))
def test_the_bound_never_passes_the_optimum_of_the_brute_force(seed, odds):
    rng = Random(seed)
    case = line(rng, 4, odds, seed % 4 == 2) if seed < 6 else random_case(rng, 4, SURE[:3])
    for row in case["switches"].values():
        row["q"] = rng.choice(odds)
    problem, incident = posed_case(case, seed % 2)
    optimum = incident.optimum() if incident else plan(problem, "exhaustive").expected_cost
    found = list(bounds(problem))
    assert found == sorted(found)
    assert found[-1] == pytest.approx(optimum, rel=1e-8)


@pytest.mark.parametrize("odds", [(1e-9, 1e-7), (0.003, 0.02, 0.1), (0.05, 0.3, 0.6)])
@pytest.mark.parametrize("seed", range(12))
def test_larger_searches_reach_one_optimum_with_and_without_the_bound(seed, odds):
    """With no cuts that cost anything and only rough cure costs, little of the bound is left."""
    problem, _ = posed_case(line(Random(seed), 9, odds, seed % 4 == 2), seed % 2)
    found = plan(problem, "optimal")
    assert found.proven_optimal
    assert max(bounds(problem)) == pytest.approx(found.expected_cost, rel=1e-8)
    rough = RestoreSearchTuning(max_exact_width=0)
    weak_bounds = bounds(problem, are_cuts_free=True, tuning=rough)
    assert max(weak_bounds) == pytest.approx(found.expected_cost, rel=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_a_search_from_given_outcomes_continues_the_best_plan(seed):
    problem, _ = posed_case(line(Random(seed), 7), seed % 2)
    whole = plan(problem, "optimal")
    first = problem.test_named(whole.first_test)
    rest = 0
    for word, chance in zip(
        problem.outcomes(first), problem.chances(problem.start, first), strict=True
    ):
        if word != "restored":
            rest += chance * plan(problem.given({whole.first_test: word}), "optimal").expected_cost
    assert problem.price(problem.start, first) + rest == pytest.approx(whole.expected_cost)


def test_a_stopped_search_gives_a_complete_plan_that_beats_the_rule_and_a_valid_bound():
    problem, _ = posed_case(line(Random(3), 60, (0.01, 0.05)), 1)
    best, stopped = plan(problem, "optimal"), plan(problem, "optimal", Budget(0.05))
    assert best.proven_optimal
    assert stopped.stopped_by == "budget"
    assert 0.9 * best.expected_cost < stopped.lower_bound < best.expected_cost
    assert stopped.expected_cost <= plan(problem, "suspect").expected_cost
    assert flow_of(problem, stopped.diagram).cost == pytest.approx(stopped.expected_cost)


@pytest.mark.parametrize("budget", [Budget(0), Budget(memory=0), Budget(memory=300_000)])
def test_with_no_work_or_room_there_is_still_a_plan(budget):
    problem, incident = posed(4, ["sections", "swaps"])
    found = plan(problem, "optimal", budget)
    assert (
        found.lower_bound <= incident.optimum() * (1 + 1e-9) <= true_cost(found, incident) * 1.001
    )


def test_the_policy_of_a_plan_takes_the_steps_of_its_diagram():
    problem, _ = posed_case(line(Random(1), 8), 0)
    found = plan(problem, "optimal")
    assert flow_of(problem, found.policy.policy).cost == pytest.approx(found.expected_cost)


def test_python_and_machine_code_search_alike(monkeypatch):
    problem, _ = posed_case(line(Random(2), 5, supply=True), 0)
    compiled = list(bounds(problem))
    monkeypatch.setattr(grow, "sized", lambda steps: grow.py_func)
    assert list(bounds(problem)) == pytest.approx(compiled, rel=1e-12)


@pytest.mark.parametrize("has_alarm", [0, 1])
def test_a_stage_that_is_too_wide_still_leaves_a_bound_from_the_others(has_alarm):
    case = line(Random(5), 9, (0.02,))
    problem, _ = posed_case(case, has_alarm)
    optimum = plan(problem, "optimal").expected_cost
    narrow = RestoreSearchTuning(max_stage_width=2)
    assert SearchInputs(problem, Budget().start(1), tuning=narrow).coverage < 1
    found = drive(partial(optimal, tuning=narrow), problem, Budget().start(0.02))
    cost = plan(problem, lambda _: found.policy).expected_cost
    assert problem.cost_floor() < found.lower_bound <= optimum <= cost * (1 + 1e-9)


def test_at_every_solved_node_the_bound_was_no_more_than_what_its_plan_costs():
    checked = 0
    for seed in range(60):
        rng = Random(seed)
        odds = rng.choice([(1e-9, 1e-7), (0.003, 0.02, 0.1), (0.05, 0.3, 0.6), (1e-6, 0.1, 0.999)])
        case = line(rng, 10, odds, seed % 4 == 2)
        for number in range(seed % 3):
            mends, success = rng.sample([*case["switches"]], 3), rng.choice([1, 0.6])
            case["repairs"][f"r{number}"] = {"mends": mends, "cost": 40, "success": success}
        meter = Budget().start(0.1)
        search = AOStar(SearchInputs(posed_case(case, seed % 2)[0], meter), meter)
        search.run(meter, 1e-12)
        nodes = search.graph.nodes[: search.graph.header["nodes_used"][0]]
        solved = nodes[nodes["tip_chance"] < 1e-11]
        costs = search.graph.edges["value"][solved["best_edge"]]
        assert (solved["value"] <= costs * (1 + 1e-9)).all(), seed
        checked += len(solved)
    assert checked > 1000


def test_a_mesh_is_searched_like_the_formula_of_its_paths():
    switches = {
        name: {"q": 0.1, "cost": at + 1, "part_cost": 9} for at, name in enumerate("abcdef")
    }
    keys = {"switches": switches, "simulation": {"job": "restore"}}
    edges = [[*edge] for edge in ("sma", "snb", "mnc", "mxd", "nxe", "xtf")]
    paths = "(AND (OR (AND a d) (AND b e) (AND a c e) (AND b c d)) f)"
    mesh = plan(build_scenario(keys, edges=edges, terminals=["s", "t"]).posed(), "optimal")
    written = plan(build_scenario(keys, network=paths).posed(), "optimal")
    assert mesh.proven_optimal
    assert mesh.expected_cost == pytest.approx(written.expected_cost)

"""What every strategy must do on every problem that it serves: each model with each goal."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from inspect import isabstract
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pytest

from oracles import blame, circuits, field_jobs, fuse_box, general, incidents, matrices
from switchdiag import Budget, Problem, Session, build_scenario, load_plan, parse, plan, save_plan
from switchdiag.networks import UnfitError
from switchdiag.networks.matrix import DMatrix
from switchdiag.reports.card import card_lines
from switchdiag.reports.export import export_plan
from switchdiag.strategies.jobs.goal import Goal
from switchdiag.strategies.jobs.job import Job
from switchdiag.strategies.jobs.model import Model
from switchdiag.strategies.kinds import all_kinds
from switchdiag.strategies.registry import strategies_for, strategy_names


class Case(NamedTuple):
    problem: Problem
    optimum: float
    """Where tests err: that of plans which repeat them only a few times, so an upper bound."""
    cost_of: Callable
    """Of a diagram, by brute force. It fails if the diagram ends wrongly in any world."""
    errs: bool = False


def circuit_case(make, seed):
    circuit, p, costs = make(Random(seed), 1 + seed % 7, extremes=seed % 2)
    network = parse(circuits.polish(circuit), p=p, costs=costs)

    def cost_of(diagram):
        mean = 0
        for world in circuits.worlds(list(p)):
            node = 0 if len(diagram) else diagram.verdicts[0]
            while isinstance(node, int):
                name = network.names[diagram.tests[node]]
                mean += circuits.chance(world, p) * costs[name]
                node = dict(diagram.branches(node))[world[name]]
            assert (str(node) == "closed") == circuits.is_closed(circuit, world)
        return mean

    return Case(network, circuits.optimum(circuit, p, costs), cost_of)


def matrix_case(seed):
    case = matrices.random_case(seed)
    if seed == 0:  # every split is a test, as `huffman` needs
        rows = [tuple(split >> fault & 1 for split in range(1, 8)) for fault in range(4)]
        case = matrices.Case(rows, [9, 5, 4, 1], [1] * 7, [2] * 7, range(4))
    return Case(DMatrix(*case.arguments()), matrices.optimum(case), partial(matrices.cost_of, case))


def incident(seed, features):
    """A random circuit of a few switches. With "errors", some test is sure to err."""
    case = incidents.random_case(Random(seed), 3 if "errors" in features else 4, features)
    tests = [*case["switches"].values(), *case["tests"].values()]
    errs = any(test.get("miss") or test.get("false_alarm") for test in tests)
    return case if errs or "errors" not in features else incident(seed + 1000, features)


def restore_case(errs, seed):
    features = Random(seed).sample([each for each in incidents.FEATURES if each != "errors"], 4)
    case = incident(seed, [*features, "errors"] if errs else features)
    oracle = incidents.Incident(case)
    problem = build_scenario(incidents.as_written(case)).posed()

    def cost_of(diagram):
        names = [problem.names[test] for test in diagram.tests]
        return oracle.cost_of_flowchart(names, diagram.children.tolist())

    return Case(problem, oracle.optimum(), cost_of, errs)


def down_case(features, seed):
    case = incident(seed, features.split())
    oracle = blame.Down(case)
    problem = build_scenario(incidents.as_written(case)).posed(down=True)
    return Case(problem, oracle.optimum(), oracle.cost_of, oracle.errs)


def field_case(case, oracle):
    problem = build_scenario(case).posed()
    errs = any(action.errs for action in problem.actions)
    return Case(problem, oracle.optimum(2), lambda chart: oracle.follow(chart)[0], errs)


def check_case(features, seed):
    size = 3 if "errors" in features else 4
    case = field_case(*field_jobs.check_job(Random(seed), size, features.split()))
    return case if case.errs or "errors" not in features else check_case(features, seed + 1000)


def field_matrix_case(features, seed):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.csv"
        return field_case(*field_jobs.matrix_job(Random(seed), path, features.split()))


KINDS = {
    "series-parallel": (partial(circuit_case, circuits.random_case), 42),
    "general": (partial(circuit_case, general.random_general_case), 21),
    "matrix": (matrix_case, 12),
    "foreign": (lambda _: Case(fuse_box.FuseBox(), fuse_box.OPTIMUM, fuse_box.cost_of), 1),
    "plain network, proved": (partial(check_case, "setups sites"), 2),
    "plain matrix, proved": (partial(field_matrix_case, "setups sites"), 2),
    "sections, proved": (partial(check_case, "setups sites sections"), 2),
    "sections, guessed": (partial(check_case, "guesses sections sites"), 2),
    "sections, guessed, erring": (partial(check_case, "errors setups"), 2),
    "faults, guessed": (partial(field_matrix_case, "guesses twins sites"), 2),
    "faults, guessed, erring": (partial(field_matrix_case, "errors setups"), 2),
    "units, restored": (partial(field_matrix_case, "restore swaps setups sites"), 2),
    "units, restored, erring": (partial(field_matrix_case, "restore swaps errors"), 2),
    "switches, restored": (partial(restore_case, False), 8),
    "switches, restored, erring": (partial(restore_case, True), 2),
    "switches, blamed": (partial(down_case, "setups sites sections votes"), 4),
    "switches, blamed, erring": (partial(down_case, "errors sites"), 2),
}
VARIANTS = ["resistor:current", "resistor:voltage", "test-at-a-time:1", "test-at-a-time:3"]


@cache
def cases(kind):
    make, count = KINDS[kind]
    return [make(seed) for seed in range(count)]


def plans(kind, strategy, budget=None):
    for case in cases(kind):
        if strategy.partition(":")[0] in strategies_for(case.problem):
            # With erring tests there are too many states for a search to be sure to finish.
            enough = Budget(effort=0.1) if case.errs else None
            with suppress(*[UnfitError] * (strategy == "huffman")):
                yield case, plan(case.problem, strategy, budget or enough)


@cache
def default_plans(kind):
    return list(plans(kind, "auto"))


def check_claims(case, found):
    assert type(found.proven_optimal) is bool  # and not numpy's, which `json` refuses
    assert repr(found).startswith("<Plan")
    assert found.expected_cost == pytest.approx(float(case.cost_of(found.diagram)))
    assert found.lower_bound <= min(case.optimum, found.expected_cost) * (1 + 1e-9)
    if found.proven_optimal:
        assert found.expected_cost <= case.optimum * (1 + 1e-6)
    if not case.errs:
        assert found.expected_cost >= case.optimum * (1 - 1e-6)


def test_the_cases_pair_every_model_with_every_goal_that_suits_it():
    def leaves(base):
        found = [each for child in base.__subclasses__() for each in leaves(child)]
        return found if isabstract(base) else [base, *found]

    jobs = [case for kind in KINDS for case in cases(kind) if isinstance(case.problem, Job)]
    assert {type(case.problem.model) for case in jobs} == set(leaves(Model))
    assert {type(case.problem.goal) for case in jobs} == set(leaves(Goal))
    assert {case.problem.kind for case in jobs} == {kind.name for kind in all_kinds()[3:]}
    assert all(case.errs == kind.endswith("erring") for kind in KINDS for case in cases(kind))


@pytest.mark.parametrize("strategy", [*strategy_names(), *VARIANTS])
def test_verdicts_costs_and_claims_are_right_in_every_world(strategy):
    tried = [pair for kind in KINDS for pair in plans(kind, strategy)]
    assert tried
    for case, found in tried:
        problem = case.problem
        assert found.exact
        check_claims(case, found)
        if case.errs:
            continue
        assert found.proven_optimal or strategy not in ("auto", "optimal", "exhaustive")

        worlds = problem.draw(np.random.default_rng(0), 20)
        tested = found.walk(worlds).tests.tolist()
        assert problem.sampler.follow(found.policy, worlds).tests.tolist() == tested
        if found.policy.walk and tested:
            assert found.policy.walk(worlds).tests.tolist() == tested


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("strategy", ["auto", "optimal", "exhaustive", "rollout"])
def test_a_search_with_no_budget_still_gives_a_complete_plan_and_a_true_bound(kind, strategy):
    for case, found in plans(kind, strategy, Budget(effort=1e-9)):
        check_claims(case, found)


@pytest.mark.parametrize("kind", KINDS)
def test_drawn_incidents_cost_what_the_plan_says(kind):
    for case, found in default_plans(kind)[:4]:
        problem = case.problem
        spent = found.walk(problem.draw(np.random.default_rng(0), 4000)).spent(problem.costs)
        error = spent.std() / len(spent) ** 0.5
        assert spent.mean() == pytest.approx(found.expected_cost, rel=0.02, abs=4.5 * error)


@pytest.mark.parametrize("kind", KINDS)
def test_a_plan_prints_pickles_and_comes_back_from_its_files(kind, tmp_path):
    for (problem, *_), found in default_plans(kind):
        copies = [pickle.loads(pickle.dumps(found))]
        if len(found.diagram):
            assert len(card_lines(found)) == len(found.diagram)
            export_plan(found, tmp_path / "steps.csv", whole=True)
            copies.append(plan(problem, tmp_path / "steps.csv"))
        if kind != "foreign":
            save_plan(found, tmp_path / "plan.json")
            copies += [load_plan(tmp_path / "plan.json"), plan(problem, tmp_path / "plan.json")]
        for copy in copies:
            assert copy.expected_cost == pytest.approx(found.expected_cost)


@pytest.mark.parametrize("kind", KINDS)
def test_a_session_spends_what_the_plan_does(kind):
    for (problem, *_), found in default_plans(kind):
        for world in problem.draw(np.random.default_rng(1), 2):
            session, state, observe = Session(found), problem.start, problem.sampler.observer(world)
            while session.verdict is None:
                outcome = observe(state, test := problem.test_named(session.next_test))
                session.answer(problem.outcomes(test)[outcome])
                state = problem.after(state, test, outcome)
            paths = found.walk(world[None])
            cost = paths.spent(problem.costs).item()
            if problem.conclusions:  # a session guesses by itself, and is not told if it is wrong
                state = problem.after(state, int(paths.tests[-1]), 0)
                cost -= paths.prices[-1]
            assert (session.verdict, session.spent) == (problem.verdict(state), pytest.approx(cost))

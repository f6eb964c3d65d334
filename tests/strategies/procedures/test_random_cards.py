"""Random flowcharts on every job, against a crew that follows them by brute force."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

from oracles import cards
from oracles.field_jobs import matrix_job
from oracles.incidents import as_written, random_case
from switchdiag import Session, build_scenario, plan
from switchdiag.strategies.core import evaluate
from switchdiag.strategies.core.following import DefeatError
from switchdiag.strategies.procedures.procedure import Instruction, Procedure
from switchdiag.strategies.procedures.tuning import AuditTuning

JOBS = [
    "check",
    "check votes",
    "check setups sites",
    "check sections votes setups",
    "check sections guesses sites",
    "check sections errors",
    "down",
    "down sections setups sites",
    "restore sections repairs setups sites",
    "restore luck votes",
    "restore errors sections",
    "matrix",
    "matrix setups sites",
    "matrix guesses unknowns setups",
    "matrix errors chances",
    "matrix restore swaps luck setups sites",
    "matrix restore swaps errors chances unknowns",
]
CASES, CARDS = 3, 4


def posed(job, rng, folder):
    """The product's problem, and the brute force."""
    kind, *features = job.split()
    if kind == "matrix":
        case, brute = matrix_job(rng, folder / "matrix.csv", features)
        bench = cards.Matrix(case, brute.actions, Path(case["model"]).read_text())
        return build_scenario(case).posed(), bench
    case = random_case(rng, 4, features)
    guesses = {"wrong_verdict_cost": 90} if {"errors", "guesses"} & set(features) else {}
    if kind == "down":  # in series, so that any switch that is found open is a cause
        case["network"] = "AND", *case["switches"]
    for row in case["switches"].values() if kind != "check" else ():
        row["part_cost"] = rng.choice([2, 15, 90])
    simulation = {"simulation": guesses if kind == "check" else {"job": "restore"}}
    problem = build_scenario(as_written(case) | simulation).posed(down=kind == "down")
    if kind == "down":
        return problem, cards.Down(case | {"simulation": {}})
    bench = cards.Circuit(case | simulation, restores=kind == "restore")
    if not set(bench.actions) <= set(problem.names):  # a switch that never matters was dropped
        return posed(job, rng, folder)
    return problem, bench


def written(card, problem):
    steps = []
    for number, (name, following) in enumerate(card, 1):
        words = problem.outcomes(problem.test_named(name))
        ways = {word: to for word, to in zip(words, following, strict=True) if to is not None}
        steps.append(Instruction(name, ways, str(number)))
    return Procedure("card", tuple(steps))


def trials(job, folder):
    """Problems and procedures, each with its true cost, or None if it can be defeated."""
    for seed in range(CASES):
        rng = Random(f"{job} {seed}")
        problem, bench = posed(job, rng, folder)
        for _ in range(CARDS):
            card = cards.random_card(rng, bench)
            yield problem, written(card, problem), bench.cost(card)


@pytest.fixture(autouse=True)
def short_flows(monkeypatch):
    """A loop round a test that errs has no end of states."""
    monkeypatch.setattr(evaluate, "FLOW_WORK", 6e4)


@pytest.mark.parametrize("job", JOBS)
def test_a_card_is_refused_or_priced_as_brute_force_has_it(job, tmp_path):
    for problem, procedure, cost in trials(job, tmp_path):
        if cost is None:
            for command in plan, Session:
                with pytest.raises(DefeatError, match=r"^card: with "):
                    command(problem, procedure)
            continue
        found = plan(problem, procedure)
        if found.exact:
            assert found.expected_cost == pytest.approx(cost, rel=1e-8)
        else:
            assert found.flow.cost < cost * (1 + 1e-8)
        spent = found.walk(problem.draw(np.random.default_rng(0), 300)).spent(problem.costs)
        # A rare wrong verdict may be missing from the sample, and from its spread.
        slack = 5 * spent.std() / np.sqrt(len(spent)) + 0.1 * cost
        assert spent.mean() == pytest.approx(cost, abs=slack)


@pytest.mark.parametrize("job", JOBS)
def test_diagnose_takes_the_steps_that_compare_walks(job, tmp_path):
    for problem, procedure, cost in trials(job, tmp_path):
        if cost is None:
            continue
        world = problem.draw(np.random.default_rng(0), 1)
        walked = procedure.solve(problem).walker(problem)(world).tests.tolist()
        session, observe, asked = (
            Session(problem, procedure),
            problem.sampler.observer(world[0]),
            [],
        )
        while session.next_test:
            asked.append(problem.test_named(session.advice().test))
            session.answer(problem.outcomes(asked[-1])[observe(problem.start, asked[-1])])
        assert asked == [test for test in walked if test not in problem.conclusions.values()]
        assert session.verdict is not None


@pytest.mark.parametrize("job", JOBS)
def test_a_defeat_is_found_where_there_are_too_many_states_and_worlds(
    job, tmp_path, monkeypatch, audit_with
):
    monkeypatch.setattr(evaluate, "FLOW_WORK", -1e9)
    audit_with(AuditTuning(few_switches=0, usual_sample=64))
    for problem, procedure, cost in trials(job, tmp_path):
        if cost is None:
            with pytest.raises(DefeatError):
                procedure.solve(problem)
        else:
            assert procedure.solve(problem).diagram is not None

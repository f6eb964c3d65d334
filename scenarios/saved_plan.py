"""A plan in a JSON file, together with the problem that it solves.

The plan is stored in the first of three forms that fits:

1. Its steps, if it has a diagram.
2. Its *opening*, the choices that the search of a general network found. A rule makes the rest.
3. Only the name of its built-in strategy, which plans again when the file is loaded.

People may edit the file. A checksum shows whether they have, and so whether its figures can be
taken as they stand. It guards against slips, not against forgery.
"""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from math import isclose
from pathlib import Path
from typing import Any, Literal

import msgspec

from ..networks.action import Action
from ..networks.errors import InputError, located
from ..networks.problem import Problem
from ..networks.text import printable_json
from ..networks.units import Units
from ..strategies.core.policy import Criterion, Solution
from ..strategies.planning import plan as make_plan
from ..strategies.plans import Plan
from ..strategies.procedures.procedure import Instruction, Procedure
from ..strategies.registry import strategies_for
from ..strategies.scoring import score
from .files import read_text, write_text
from .problem_records import RECORD_KEYS, problem_from, record_of
from .records import validated

FORMAT = "switchdiag plan"
FORMAT_VERSION = 1

_CHECKSUM_DIGITS = 16

_SAME_COST = 1e-12
"""Two costs that differ by less than this share differ only by rounding."""


class _SavedStep(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """One step. Exactly one of the first three fields is set; `replace` serves for a repair too."""

    test: str | None = None
    replace: str | None = None
    conclude: str | None = None
    next: dict[str, int | str]
    """For each outcome, the number of a step (from 1) or a verdict."""


class _PlanFile(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """All of the file but the problem, which stands beside these under one of `RECORD_KEYS`."""

    format: Literal["switchdiag plan"]
    format_version: int
    strategy: str
    expected_cost: float
    lower_bound: float
    proven_optimal: bool
    units: Units | None = None
    actions: list[Action] = []
    """Those that the user described, with their durations, instructions and so on."""
    call_out: tuple[float, float] = 0, 0
    """The price of calling a crew out, and the time that it takes to come."""
    deadline: float | None = None
    penalty: float = 0
    objective: Criterion = "mean"
    objective_bound: float = 0
    steps: list[_SavedStep] | None = None
    """Left out where no diagram fits. The strategy then chooses again when the plan is loaded."""
    opening: str = ""
    """In place of the steps, for a general network: the choices that its search found."""
    ci95: tuple[float, float] | None = None
    checksum: str = ""
    """A hash of all the other keys. Left out if the cost must be sampled anew in any case."""


# Saving


def save_plan(plan: Plan, path: Path | str) -> None:
    """Write `plan` and its problem to a JSON file, which `load_plan` and every command open."""
    file = _file_without_steps(plan)
    with located(path):
        key, record = record_of(plan.problem)
        _add_choices(file, plan)
    data = msgspec.to_builtins(file) | {key: record}
    if plan.exact or file.ci95:
        data["checksum"] = _checksum(data)
    text = msgspec.json.format(msgspec.json.encode(data), indent=1).decode()
    write_text(path, printable_json(text) + "\n")


def _file_without_steps(plan: Plan) -> _PlanFile:
    """The plan's figures, and the units, descriptions and agreement of its problem."""
    problem = plan.problem
    agreement = problem.agreement
    units = problem.actions.units
    described = problem.actions.described
    return _PlanFile(
        format=FORMAT,
        format_version=FORMAT_VERSION,
        strategy=plan.strategy,
        expected_cost=float(plan.expected_cost),
        lower_bound=float(plan.lower_bound),
        proven_optimal=bool(plan.proven_optimal),
        units=None if units == Units() else units,
        actions=[described[name] for name in problem.names if name in described],
        call_out=(agreement.call_out, agreement.call_out_time),
        deadline=agreement.deadline,
        penalty=agreement.penalty,
        objective=plan.objective,
        objective_bound=float(plan.policy.objective_bound),
    )


def _add_choices(file: _PlanFile, plan: Plan) -> None:
    """Put the plan's steps or its opening in `file`, or neither if its strategy's name must do."""
    problem = plan.problem
    if plan.diagram is not None:
        procedure = Procedure.of(plan.name, plan.diagram, problem)
        file.steps = [_saved_step(problem, step) for step in procedure.steps]
    elif not _is_built_in(plan.strategy, problem):
        raise InputError("this plan is too large to store; keep the strategy's code")
    elif plan.policy.opening and plan.objective == "mean" and not problem.agreement.penalty:
        file.opening = plan.policy.opening
        file.ci95 = plan.ci95


def _saved_step(problem: Problem, step: Instruction) -> _SavedStep:
    action = problem.actions[problem.test_named(step.action)]
    key = "replace" if action.verb == "repair" else action.verb
    return _SavedStep(next=_renumbered(step.following, by=1), **{key: action.name})


# Loading


def load_plan(path: Path | str) -> Plan:
    """The saved plan, with its steps checked against its problem.

    If the file was edited, the cost is worked out again. The bound and the proof of optimality
    are then kept only if they are about the mean cost, and that cost has not changed.
    """
    with located(path):
        data = _read(Path(path))
        is_intact = data.get("checksum") == _checksum(data)
        records = {key: data.pop(key) for key in RECORD_KEYS if key in data}
        file = validated(data, _PlanFile)
        problem = _problem(file, records)
        if file.steps is None:
            return _plan_without_steps(problem, file, is_intact)
        solution = _solution_of_steps(problem, file, file.steps, is_intact)
        plan = score(problem, solution, file.strategy)
    is_same_cost = isclose(plan.expected_cost, file.expected_cost, rel_tol=_SAME_COST)
    if is_same_cost and (is_intact or file.objective == "mean"):
        return replace(plan, lower_bound=file.lower_bound, proven_optimal=file.proven_optimal)
    return plan


def _read(path: Path) -> dict[str, Any]:
    """The JSON object in the file. Refuses one that is not a plan in this version of the format."""
    try:
        data = msgspec.json.decode(read_text(path))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError("it is not a saved plan; make one with `switchdiag plan --output`")
    version = data.get("format_version")
    if version != FORMAT_VERSION:
        raise InputError(f"format version {version} is not known here; upgrade switchdiag")
    return data


def _problem(file: _PlanFile, records: dict[str, Any]) -> Problem:
    """The problem in the file's one record, with the file's descriptions and agreement."""
    if len(records) != 1:
        raise InputError("it does not hold one problem; make the plan again")
    [(key, record)] = records.items()
    problem = problem_from(key, record).described(file.actions, file.units or Units())
    call_out, call_out_time = file.call_out
    return problem.with_agreement(
        call_out=call_out, call_out_time=call_out_time, deadline=file.deadline, penalty=file.penalty
    )


def _solution_of_steps(
    problem: Problem, file: _PlanFile, steps: list[_SavedStep], is_intact: bool
) -> Solution:
    """The steps, checked as a written procedure is, with the figures that can be trusted."""
    instructions = tuple(_instruction(step, number) for number, step in enumerate(steps, 1))
    solution = Procedure(file.strategy, instructions, is_recorded=True).solve(problem)
    # A solution's cost is that of its steps alone. The file's includes the call-out, and also an
    # expected penalty, which is not stored and so cannot be taken off.
    is_cost_known = is_intact and not file.penalty
    cost = file.expected_cost - problem.agreement.call_out if is_cost_known else None
    bound = file.objective_bound if is_intact else 0
    return replace(solution, cost=cost, objective=file.objective, objective_bound=bound)


def _instruction(step: _SavedStep, number: int) -> Instruction:
    verbs_given = sum(name is not None for name in (step.test, step.replace, step.conclude))
    if verbs_given != 1:
        raise InputError(f"step {number} of the plan needs either a test or a replace")
    if step.test:
        label = step.test
    elif step.replace:
        label = f"replace {step.replace}"
    else:
        label = f"conclude {step.conclude}"
    return Instruction(label, _renumbered(step.next, by=-1), str(number))


def _plan_without_steps(problem: Problem, file: _PlanFile, is_intact: bool) -> Plan:
    """The plan with the file's opening, if it has one that fits; or else its strategy's, anew."""
    if not _is_built_in(file.strategy, problem):  # a file must never make us run code
        raise InputError(f"it has no steps, and {file.strategy!r} is not built in")
    from ..strategies.general.book import reopened

    solution = reopened(problem, file.opening) if file.opening else None
    if solution is None:
        return make_plan(problem, file.strategy)
    if not is_intact:
        return score(problem, solution, file.strategy)
    return Plan(
        problem,
        file.strategy,
        solution,
        diagram=None,
        expected_cost=file.expected_cost,
        ci95=file.ci95,
        lower_bound=file.lower_bound,
        proven_optimal=file.proven_optimal,
        seconds=0.0,
    )


# Both ways


def _renumbered(onward: Mapping[str, int | str], by: int) -> dict[str, int | str]:
    """Where each outcome leads, with `by` added to steps: a file counts them from 1, not 0."""
    return {word: to + by if isinstance(to, int) else to for word, to in onward.items()}


def _is_built_in(strategy: str, problem: Problem) -> bool:
    name, _, _ = strategy.partition(":")
    return name in strategies_for(problem) and ".py" not in strategy


def _checksum(data: dict[str, Any]) -> str:
    rest = {key: value for key, value in data.items() if key != "checksum"}
    return sha256(msgspec.json.encode(rest)).hexdigest()[:_CHECKSUM_DIGITS]

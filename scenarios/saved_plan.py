"""A plan in a JSON file, together with the problem that it solves."""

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
from ..strategies.core.policy import Criterion
from ..strategies.planning import plan as make_plan
from ..strategies.plans import Plan
from ..strategies.procedures.procedure import Instruction, Procedure
from ..strategies.registry import strategies_for
from ..strategies.scoring import score
from .files import read_text, write_text
from .problem_records import RECORD_KEYS, problem_from, record_of
from .records import validated

FORMAT, FORMAT_VERSION = "switchdiag plan", 1


class _Step(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    test: str | None = None
    replace: str | None = None
    conclude: str | None = None
    next: dict[str, int | str]
    """For each outcome, the number of a step (from 1) or a verdict."""


class _File(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    format: Literal["switchdiag plan"]
    format_version: int
    strategy: str
    expected_cost: float
    lower_bound: float
    proven_optimal: bool
    units: Units | None = None
    actions: list[Action] = []
    call_out: tuple[float, float] = 0, 0
    """Its price and its time."""
    deadline: float | None = None
    penalty: float = 0
    objective: Criterion = "mean"
    objective_bound: float = 0
    steps: list[_Step] | None = None
    """Left out where no diagram fits. The strategy then chooses again when the plan is loaded."""
    opening: str = ""
    """In place of the steps, for a general network: the choices that its search found."""
    ci95: tuple[float, float] | None = None
    checksum: str = ""
    """Of all else, if the cost is exact or has its interval. It spares working that out again."""


def save_plan(plan: Plan, path: Path | str) -> None:
    """Write `plan` and its problem to a JSON file, which `load_plan` and every command open."""
    problem = plan.problem
    claims = (
        plan.strategy,
        float(plan.expected_cost),
        float(plan.lower_bound),
        bool(plan.proven_optimal),
    )
    units = None if problem.actions.units == Units() else problem.actions.units
    said = [
        problem.actions.described[name]
        for name in problem.names
        if name in problem.actions.described
    ]
    file = _File(
        FORMAT,
        FORMAT_VERSION,
        *claims,
        units,
        said,
        (problem.agreement.call_out, problem.agreement.call_out_time),
    )
    file.deadline, file.penalty = problem.agreement.deadline, problem.agreement.penalty
    file.objective, file.objective_bound = plan.objective, float(plan.policy.objective_bound)
    with located(path):
        key, record = record_of(problem)
        if plan.diagram is not None:
            steps = Procedure.of(plan.name, plan.diagram, problem).steps
            file.steps = [_step(problem, step) for step in steps]
        elif not _is_built_in(plan.strategy, problem):
            raise InputError("this plan is too large to store; keep the strategy's code")
        elif plan.policy.opening and plan.objective == "mean" and not problem.agreement.penalty:
            file.opening, file.ci95 = plan.policy.opening, plan.ci95
    data = msgspec.to_builtins(file) | {key: record}
    data |= {"checksum": _checksum(data)} if plan.exact or file.ci95 else {}
    text = msgspec.json.format(msgspec.json.encode(data), indent=1).decode()
    write_text(path, printable_json(text) + "\n")


def load_plan(path: Path | str) -> Plan:
    """The saved plan. Its steps are checked against its problem, and its cost is recomputed."""
    with located(path):
        data = _read(Path(path))
        is_intact = data.get("checksum") == _checksum(data)
        records = {key: data.pop(key) for key in RECORD_KEYS if key in data}
        file = validated(data, _File)
        if len(records) != 1:
            raise InputError("it does not hold one problem; make the plan again")
        [(key, record)] = records.items()
        problem = problem_from(key, record)
        problem = problem.described(file.actions, file.units or Units())
        call_out, call_out_time = file.call_out
        problem = problem.with_agreement(
            call_out=call_out,
            call_out_time=call_out_time,
            deadline=file.deadline,
            penalty=file.penalty,
        )
        if file.steps is None:
            if not _is_built_in(file.strategy, problem):  # a file must never make us run code
                raise InputError(f"it has no steps, and {file.strategy!r} is not built in")
            return _reopened(problem, file, is_intact) or make_plan(problem, file.strategy)
        steps = tuple(map(_instruction, file.steps, range(1, len(file.steps) + 1)))
        solution = Procedure(file.strategy, steps, is_recorded=True).solve(problem)
        cost = (
            file.expected_cost - problem.agreement.call_out
            if is_intact and not file.penalty
            else None
        )
        bound = file.objective_bound if is_intact else 0
        solution = replace(solution, cost=cost, objective=file.objective, objective_bound=bound)
        plan = score(problem, solution, file.strategy)
    is_same = isclose(plan.expected_cost, file.expected_cost, rel_tol=1e-12)
    if not is_same or (file.objective != "mean" and not is_intact):
        return plan  # the figures were edited, so what was proven no longer holds
    return replace(plan, lower_bound=file.lower_bound, proven_optimal=file.proven_optimal)


def _reopened(problem: Problem, file: _File, is_intact: bool) -> Plan | None:
    from ..strategies.general.book import reopened

    if not file.opening or not (solution := reopened(problem, file.opening)):
        return None
    if not is_intact:
        return score(problem, solution, file.strategy)
    claims = file.expected_cost, file.ci95, file.lower_bound, file.proven_optimal
    return Plan(problem, file.strategy, solution, None, *claims, 0.0)


def _is_built_in(strategy: str, problem: Problem) -> bool:
    return strategy.partition(":")[0] in strategies_for(problem) and ".py" not in strategy


def _checksum(data: dict[str, Any]) -> str:
    rest = {key: value for key, value in data.items() if key != "checksum"}
    return sha256(msgspec.json.encode(rest)).hexdigest()[:16]


def _read(path: Path) -> dict[str, Any]:
    try:
        data = msgspec.json.decode(read_text(path))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError("it is not a saved plan; make one with `switchdiag plan --output`")
    if (version := data.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"format version {version} is not known here; upgrade switchdiag")
    return data


def _step(problem: Problem, step: Instruction) -> _Step:
    action = problem.actions[problem.test_named(step.action)]
    onward = {word: to + 1 if isinstance(to, int) else to for word, to in step.following.items()}
    key = "replace" if action.verb == "repair" else action.verb
    return _Step(next=onward, **{key: action.name})


def _instruction(step: _Step, number: int) -> Instruction:
    if [step.test, step.replace, step.conclude].count(None) != 2:
        raise InputError(f"step {number} of the plan needs either a test or a replace")
    onward = {word: to - 1 if isinstance(to, int) else to for word, to in step.next.items()}
    other = f"replace {step.replace}" if step.replace else f"conclude {step.conclude}"
    return Instruction(step.test or other, onward, str(number))

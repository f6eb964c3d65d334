"""A plan in a JSON file, together with the problem that it solves."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from ..networks import Figures, Formula, InputError, Network, Problem, Verdict, build_network
from ..networks.errors import located
from ..networks.formula import Gate, Operator
from ..strategies import Diagram, Plan, Solution
from ..strategies import plan as make_plan
from ..strategies.diagram import RULED_OUT
from ..strategies.planning import score
from ..strategies.policy import policy_of
from ..strategies.registry import STRATEGIES
from .files import read_text, write_text
from .records import validated

FORMAT, FORMAT_VERSION = "switchdiag plan", 1


class _Network(msgspec.Struct, forbid_unknown_fields=True):
    names: tuple[str, ...]
    p: list[float]
    q: list[float]
    costs: list[float]
    listed: list[int]
    gates: list[tuple[Operator, tuple[int, ...], int]]
    root: int


class _Step(msgspec.Struct, forbid_unknown_fields=True):
    test: str
    next: dict[str, int | str]
    """For each outcome, the number of a later step (from 1) or a verdict."""


class _File(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    format: Literal["switchdiag plan"]
    format_version: int
    strategy: str
    expected_cost: float
    lower_bound: float
    proven_optimal: bool
    network: _Network | None = None
    matrix: dict[str, Any] | None = None
    steps: list[_Step] | None = None
    """Left out where no diagram fits. The strategy then chooses again when the plan is loaded."""


def save_plan(plan: Plan, path: Path | str) -> None:
    from ..networks.matrix import DMatrix

    problem = plan.problem
    claims = plan.strategy, plan.expected_cost, plan.lower_bound, plan.proven_optimal
    file = _File(FORMAT, FORMAT_VERSION, *claims)
    if isinstance(problem, Network):
        file.network = _network_record(problem)
    elif isinstance(problem, DMatrix):
        file.matrix = problem.to_record()
    else:
        raise InputError(f"{path}: only plans for networks and D-matrices can be saved as JSON")
    if plan.diagram is not None:
        file.steps = [_step(problem, plan.diagram, node) for node in range(len(plan.diagram))]
    elif not _is_built_in(plan.strategy):
        raise InputError(f"{path}: this plan is too large to store; keep the strategy's code")
    write_text(path, msgspec.json.format(msgspec.json.encode(file), indent=1).decode() + "\n")


def load_plan(path: Path | str) -> Plan:
    """The saved plan. Its steps are checked against its problem, and its cost is recomputed."""
    with located(path):
        file = _read(Path(path))
        problem = _problem(file)
        if file.steps is None:
            if not _is_built_in(file.strategy):  # a file must never make us run code
                raise InputError(f"it has no steps, and {file.strategy!r} is not built in")
            return make_plan(problem, file.strategy)
        diagram = _diagram(problem, file.steps)
        solution = Solution(policy_of(diagram, problem), diagram=diagram)
        plan = score(problem, solution, file.strategy)
    if not np.isclose(plan.expected_cost, file.expected_cost, rtol=1e-12, atol=0):
        return plan  # the figures were edited, so what was proven no longer holds
    return replace(plan, lower_bound=file.lower_bound, proven_optimal=file.proven_optimal)


def _is_built_in(strategy: str) -> bool:
    return strategy.partition(":")[0] in STRATEGIES and ".py" not in strategy


def _read(path: Path) -> _File:
    try:
        data = msgspec.json.decode(read_text(path))
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError("it is not a saved plan; make one with `switchdiag plan --output`")
    if (version := data.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"format version {version} is not known here; upgrade switchdiag")
    return validated(data, _File)


def _network_record(network: Network) -> _Network:
    p, q, costs = (values.tolist() for values in network.figures)
    formula, listed = network.formula, [int(switch) for switch in network.listed]
    return _Network(network.names, p, q, costs, listed, list(formula.gates), formula.root)


def _problem(file: _File) -> Problem:
    if file.network is None:
        from ..networks.matrix import DMatrix

        return DMatrix.from_record(file.matrix or {})
    record, count = file.network, len(file.network.names)
    gates = tuple(Gate(*gate) for gate in record.gates)
    inputs = [*(gate.inputs for gate in gates), (record.root,)]
    if (
        any(not -index <= node < count for index, nodes in enumerate(inputs) for node in nodes)
        or any(gate.operator is Operator.NOT and len(gate.inputs) != 1 for gate in gates)
        or sorted(record.listed) != list(range(count))
        or {len(set(record.names)), len(record.p), len(record.q), len(record.costs)} != {count}
        or not np.allclose(np.add(record.p, record.q), 1)
    ):
        raise InputError("its network is damaged; make the plan again")
    figures = Figures(np.array(record.p), np.array(record.q), np.array(record.costs))
    return build_network(Formula(record.names, gates, record.root), figures, record.listed)


def _step(problem: Problem, diagram: Diagram, node: int) -> _Step:
    test = int(diagram.tests[node])
    following = {
        problem.outcomes(test)[outcome]: child + 1 if isinstance(child, int) else child.label
        for outcome, child in diagram.branches(node)
    }
    return _Step(problem.names[test], following)


def _diagram(problem: Problem, steps: list[_Step]) -> Diagram:
    """Replay the steps, which finds each verdict, and refuse any that do not solve the problem."""
    tests = [problem.test_named(step.test) for step in steps]
    width = max((len(problem.outcomes(test)) for test in tests), default=2)
    children = np.full((len(steps), width), RULED_OUT)
    verdicts: dict[Verdict, int] = {}
    states = {0: problem.start}
    if not steps and (verdict := problem.verdict(problem.start)):
        verdicts[verdict] = 0
    for node, (test, step) in enumerate(zip(tests, steps, strict=True)):
        for word, target in step.next.items():
            outcome = problem.outcome_named(test, word)
            after = problem.after(states[node], test, outcome) if node in states else None
            verdict = None if after is None else problem.verdict(after)
            if after is not None and isinstance(target, int) and node + 1 < target <= len(steps):
                children[node, outcome], states[target - 1] = target - 1, after
            elif verdict is not None and verdict.label == target:
                children[node, outcome] = ~verdicts.setdefault(verdict, len(verdicts))
            else:
                raise InputError(f"step {node + 1} of the plan leads to a wrong place")
    if not verdicts:
        raise InputError("the plan reaches no verdict; make it again")
    diagram = Diagram(np.array(tests), children, tuple(verdicts))
    diagram.states(problem)
    return diagram

"""The exact expected cost of a diagram, under any figures."""

from collections.abc import Hashable
from typing import Any

from numpy.typing import NDArray

from ...networks.errors import InputError, LimitError, located
from ...networks.problem import Problem
from ..effort.budget import Meter
from ..effort.work import step_work
from .diagram import Diagram
from .flow import Flow, add_branches, flow_of

FLOW_WORK = 3e6
"""Counted microseconds to follow steps that serve many states, before the cost is sampled."""

_latest: dict[Hashable, Flow] = {}
"""The last flow of a written procedure, which is first checked and then priced by it."""


def costs_to_go(diagram: Diagram, costs: NDArray[Any], chances: NDArray[Any]) -> NDArray[Any]:
    """The expected cost from each node on, in fractions or symbols, for a diagram with no loops."""
    to_go = costs[diagram.tests]
    add_branches(diagram.children, chances, to_go)
    return to_go


def affordable_flow(diagram: Diagram, problem: Problem, meter: Meter | None = None) -> Flow:
    """The flow through `diagram`: whole if each step serves one state, or if that is quick."""
    most_nodes = len(diagram) + FLOW_WORK / (30 + step_work(problem))
    if diagram.is_unfolded:
        return flow_of(problem, diagram, most_nodes, meter)
    diagram = diagram.fitted(problem)
    key = problem, diagram.tests.tobytes(), diagram.children.tobytes(), diagram.verdicts, most_nodes
    flow = _latest.get(key) or flow_of(problem, diagram, most_nodes, meter)
    _latest.clear()
    if flow.is_whole or not (meter and meter.stop):
        _latest[key] = flow
    return flow


def expected_cost(diagram: Diagram, problem: Problem) -> float:
    """The exact expected cost of `diagram` under the figures of `problem`, matched by name.

    >>> from switchdiag import parse, plan
    >>> diagram = plan(parse("(AND a b)", p=0.5, costs=1)).diagram
    >>> expected_cost(diagram, parse("(AND b a)", p={"a": 0.25, "b": 0.9}, costs={"a": 2, "b": 8}))
    4.0
    """
    if not isinstance(diagram, Diagram) or not isinstance(problem, Problem):
        raise InputError("expected_cost takes a plan's .diagram, and then a problem")
    with located("the diagram does not fit this problem"):
        flow = affordable_flow(diagram, problem)
    if not flow.is_exact:
        raise LimitError("its steps serve too many states for an exact cost; plan() samples one")
    return flow.cost + problem.agreement.call_out

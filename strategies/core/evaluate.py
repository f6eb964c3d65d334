"""Policy evaluation: the exact expected cost of a diagram, under any costs and chances.

The cost is that of the diagram's *flow* (`flow.py`): the Markov chain with a node for each step in
each state in which it is reached. A flow is *whole* if every outcome was followed to its end, and
*exact* if the chance of those that were not is negligible. A step that serves many states can make
the flow far larger than the diagram, so the work that goes into it is limited here. Scoring, the
searches and the check of a written procedure all price diagrams this way.
"""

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
"""The most work, about three seconds, for the nodes that a flow has beyond one for each step. Their
number can grow exponentially, so past this the cost is sampled instead."""

NODE_WORK = 30
"""The work of adding one node to a flow, beside the problem's own work for the step."""

_latest: dict[Hashable, Flow] = {}
"""A cache of one entry. A written procedure is first checked and then priced, by the same flow."""


def costs_to_go(diagram: Diagram, costs: NDArray[Any], chances: NDArray[Any]) -> NDArray[Any]:
    """The expected cost from each node on, in fractions or symbols, for a diagram with no loops.

    `costs[test]` is the price of a test, and `chances[node, outcome]` is the chance of an outcome
    at a node.
    """
    to_go = costs[diagram.tests]
    add_branches(diagram.children, chances, to_go)
    return to_go


def affordable_flow(diagram: Diagram, problem: Problem, meter: Meter | None = None) -> Flow:
    """The flow through `diagram`, with a node for each of its steps and `FLOW_WORK` for more.

    So it is whole if each step serves one state, unless `meter` stops it. Otherwise it may have
    only the likeliest states.
    """
    most_nodes = len(diagram) + FLOW_WORK / (NODE_WORK + step_work(problem))
    if diagram.is_unfolded:
        return flow_of(problem, diagram, most_nodes, meter)
    # Nobody vouches for this diagram, as with a written procedure, so its flow is cached.
    diagram = diagram.fitted(problem)
    key = problem, diagram.tests.tobytes(), diagram.children.tobytes(), diagram.verdicts, most_nodes
    flow = _latest.get(key) or flow_of(problem, diagram, most_nodes, meter)
    _latest.clear()
    was_cut_short = not flow.is_whole and meter is not None and meter.stop is not None
    if not was_cut_short:  # the next caller may have more time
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

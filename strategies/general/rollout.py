"""Rollout, or one step of policy iteration: try each test, finish with a fast rule, keep the best.

This is the strategy `rollout`, and what optimal.py falls back on. A *fast rule* chooses a test with
no search. The cost of finishing with it is worked out exactly, and its own test is among those
tried. So, by the policy improvement theorem, the result is never dearer than the rule, even if only
some states are improved. Where that would take too long, the rules are only compared on a sample.

A state is a `Residual`, the decision diagram of what is left of the network, or else a verdict. A
*proof* is a set of switches whose outcomes give a verdict: a path or a cut. The fast rules are:

- BY_MERIT (choice.py), which tests the switch that moves P most per unit cost.
- BY_PROOF, which does the same among the switches of one cheap and likely proof.
- The *detour* rule, a slower one that also weighs how dear the next best proof would be if a switch
  failed this one. `proving_rule` picks either this or BY_PROOF to suit the network.
- The *cheapest-proof* rule (cheapest_proof_rule.py), for diagrams too large for the others.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from math import inf
from typing import Any

import numpy as np

from ...networks.arrays import Worlds
from ...networks.formula import Operator
from ...networks.general import BddNetwork, GeneralNetwork, KOutOfN
from ...networks.general.bdd_network import Residual
from ...networks.kernels import clock
from ...networks.network import VERDICTS
from ...networks.verdict import Verdict
from ..core.diagram import Diagram
from ..core.policy import Solution, policy_of
from ..core.sampling import cheapest_on_sample, gauge_of
from ..effort.budget import Meter, Stop
from ..effort.work import diagram_work, step_work, work_of
from ..ties import TOLERANCE, first_best
from .choice import BY_MERIT, BY_PROOF
from .rules import by_cheapest_proof, by_rule, proving_rule, shortest_proof_length
from .tuning import DEFAULT_TUNING, GeneralTuning
from .voting import voting_rule

BYTES_PER_PLAN_NODE = 300
"""What Python's objects take for each state that is remembered, apart from its diagram."""

_EFFORT_PER_WORK = 1e-6

_STEPS_PER_SWITCH = 4
"""To work out the rules' own costs takes about this many steps between states for each switch."""


def rollout(
    network: GeneralNetwork, meter: Meter, tuning: GeneralTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """Yield a fast rule's plan, and then its rollout. A k-of-n gets its optimal rule instead.

    The likeliest states are improved first. Those that the budget misses follow the fast rule.
    """
    if not isinstance(network, BddNetwork):
        assert isinstance(network, KOutOfN)
        yield voting_rule(network)
        return
    yield fast_plan(network, tuning)
    if isinstance(network.start, Residual) and not _needs_cheapest_proof_rule(network, tuning):
        yield rolled_out(network, meter, tuning)


def fast_plan(network: BddNetwork, tuning: GeneralTuning) -> Solution:
    """The fast rule that suits the network, which every search starts from."""
    if _needs_cheapest_proof_rule(network, tuning):
        return by_cheapest_proof(network, tuning)
    return by_rule(network, proving_rule(network, tuning), tuning=tuning)


def _needs_cheapest_proof_rule(network: BddNetwork, tuning: GeneralTuning) -> bool:
    """Whether the diagram is too large for the other rules, and has no NOT to prevent this one."""
    if network.node_count <= tuning.most_search_nodes:
        return False
    gates = () if network.circuit else network.formula.gates
    return not any(gate.operator is Operator.NOT for gate in gates)


def rolled_out(network: BddNetwork, meter: Meter, tuning: GeneralTuning) -> Solution:
    """The rollout of the cheaper of BY_PROOF and BY_MERIT.

    If the budget does not cover their exact costs, it is the rule that does best on a sample.
    """
    rules = {
        rule: by_rule(network, rule, tuning=tuning)
        for rule in dict.fromkeys((proving_rule(network, tuning), BY_PROOF, BY_MERIT))  # no repeats
    }

    def best_on_sample(stop: Stop) -> Solution:
        best = _best_rule(network, list(rules.values()), meter, tuning)
        return replace(best, stopped_by=stop)

    least_effort = _STEPS_PER_SWITCH * _EFFORT_PER_WORK * len(network.names) * step_work(network)
    if least_effort > meter.effort:
        return best_on_sample("budget")
    # Looking ahead already shows what a failure would cost, so the slower detour rule is tried only
    # on a sample. The two evaluators get half of the memory each.
    evaluators = [
        _RuleEvaluator(network, rules[rule], meter, meter.budget.memory // 2)
        for rule in (BY_PROOF, BY_MERIT)
    ]
    try:
        cheaper = min(evaluators, key=lambda evaluator: evaluator.node_at(network.start).cost)
    except _StoppedError as error:
        return best_on_sample(error.stop)
    return _improved(network, cheaper)


@dataclass(frozen=True, eq=False, slots=True)
class _PlanNode:
    """A test in a state, after which the rule takes over. Nodes are compared by identity."""

    state: Residual | None
    """None at a verdict."""
    test: int = 0
    children: tuple["_PlanNode", ...] = ()
    """The rule's own node after each outcome."""
    cost: float = 0.0
    """The expected cost from here on."""


_OPEN_NODE, _CLOSED_NODE = _PlanNode(None), _PlanNode(None)


class _StoppedError(Exception):
    """The meter has stopped, or the memory is used up."""

    def __init__(self, stop: Stop) -> None:
        super().__init__(stop)
        self.stop: Stop = stop


class _RuleEvaluator:
    """Policy evaluation: the exact cost of following one rule, memoised for every state it meets.

    Any method may raise `_StoppedError`. `memory` is in bytes.
    """

    def __init__(self, network: BddNetwork, rule: Solution, meter: Meter, memory: int) -> None:
        self._network = network
        self._rule = rule
        self._meter = meter
        self._memory_left = memory
        self._nodes: dict[Residual | Verdict, _PlanNode] = dict(
            zip(VERDICTS, (_OPEN_NODE, _CLOSED_NODE), strict=True)
        )

    def node_at(self, start: Residual | Verdict) -> _PlanNode:
        """The rule's own node for this state. New states are costed depth first, children first."""
        path = [] if start in self._nodes else [self._rule_choice(start)]
        while path:
            state, test, next_states = path[-1]
            for next_state in next_states:
                if next_state not in self._nodes:
                    path.append(self._rule_choice(next_state))
                    break
            else:
                path.pop()
                self._nodes[state] = self._new_node(state, test, next_states)
                self._memory_left -= len(state.packed) + BYTES_PER_PLAN_NODE
        return self._nodes[start]

    def best_node(self, rule_node: _PlanNode) -> _PlanNode:
        """The node of the cheapest test in the state of `rule_node`, which itself wins any tie."""
        state = rule_node.state
        assert state
        nodes = [
            self._new_node(state, test, self._next_states(state, test))
            for test in self._network.useful_tests(state)
        ]
        costs = np.array([node.cost for node in nodes])
        if costs.min() < rule_node.cost * (1 - TOLERANCE):
            return nodes[first_best(-costs)]
        return rule_node

    def _new_node(
        self, state: Residual, test: int, next_states: list[Residual | Verdict]
    ) -> _PlanNode:
        """The node that makes `test`, and then follows the rule."""
        network = self._network
        if_open, if_closed = map(self.node_at, next_states)
        q, p = network.q[test], network.p[test]
        cost = network.costs[test] + q * if_open.cost + p * if_closed.cost
        return _PlanNode(state, test, (if_open, if_closed), cost)

    def _rule_choice(self, state: Any) -> tuple[Residual, int, list[Residual | Verdict]]:
        """The state, the rule's test in it, and the state after each outcome."""
        test = self._rule(state)
        return state, test, self._next_states(state, test)

    def _next_states(self, state: Residual, test: int) -> list[Residual | Verdict]:
        """The state after each outcome. All the rollout's work is counted here."""
        self._meter.spend(diagram_work(state.node_count) * _EFFORT_PER_WORK)
        if stop := self._meter.stop:
            raise _StoppedError(stop)
        if self._memory_left < 0:
            raise _StoppedError("memory limit")
        return [self._network.after(state, test, outcome) for outcome in (0, 1)]


def _improved(network: BddNetwork, evaluator: _RuleEvaluator) -> Solution:
    """The rule's plan with the best test in each state that it comes to, likeliest first."""
    start = evaluator.node_at(network.start)
    replacements: dict[_PlanNode, _PlanNode] = {}  # for each of the rule's nodes, the best
    stop: Stop | None = None
    # A heap of minus the chance of the way to a node, a serial number to break ties, and the node.
    serial_numbers = count()
    queue = [(-1.0, next(serial_numbers), start)]
    try:
        while queue:
            minus_chance, _, rule_node = heapq.heappop(queue)
            if rule_node.state is None or rule_node in replacements:
                continue
            best = evaluator.best_node(rule_node)
            replacements[rule_node] = best
            chances = network.q[best.test], network.p[best.test]
            for chance, child in zip(chances, best.children, strict=True):
                heapq.heappush(queue, (minus_chance * chance, next(serial_numbers), child))
    except _StoppedError as error:
        stop = error.stop
    diagram = _diagram(start, replacements)
    return Solution(policy_of(diagram, network), stopped_by=stop, diagram=diagram)


def _diagram(start: _PlanNode, replacements: dict[_PlanNode, _PlanNode]) -> Diagram:
    """The flowchart from `start`, in which each of the rule's nodes gives way to its replacement.

    It is made from the nodes at hand, because to unfold the policy would take as long again. A
    child `~v` in it is the verdict v, with 0 for open and 1 for closed.
    """
    sizes: dict[_PlanNode, int] = {}
    stack = [start]
    while stack:
        node = stack.pop()
        if node.state and node not in sizes:
            sizes[node] = node.state.node_count
            stack += replacements.get(node, node).children
    # Every test makes the decision diagram smaller, so this puts parents before their children.
    order = sorted(sizes, key=sizes.__getitem__, reverse=True)
    numbers = {node: number for number, node in enumerate(order)}
    numbers |= {_OPEN_NODE: ~0, _CLOSED_NODE: ~1}
    chosen = [replacements.get(node, node) for node in order]
    tests = [node.test for node in chosen]
    children = [[numbers[child] for child in node.children] for node in chosen]
    return Diagram(np.array(tests), np.array(children), VERDICTS)


def _best_rule(
    network: BddNetwork, rules: list[Solution], meter: Meter, tuning: GeneralTuning
) -> Solution:
    """The rule that costs least on one sample of incidents, or the first if none is affordable.

    The sample has a seed of its own, so it is not the one that later scores the plan. This trial
    is counted apart from the budget, and is cut short once time is up.
    """
    # An incident is taken to make as many tests as the shortest proof has, under each rule.
    work_per_test = sum(work_of(rule.walk) for rule in rules)
    work_per_incident = max(shortest_proof_length(network), 1) * work_per_test
    incidents = min(int(tuning.trial_work / work_per_incident), tuning.most_trial_incidents)
    batch_size = incidents // tuning.trial_batches
    if batch_size == 0:
        return rules[0]

    def batches() -> Iterator[Worlds]:
        rng = np.random.default_rng(1)
        deadline = clock() + tuning.trial_seconds
        for _ in range(tuning.trial_batches):
            is_overdue = meter.seconds < inf and clock() > deadline
            if is_overdue or meter.stop == "interrupt":
                return
            yield network.draw(rng, batch_size)

    return rules[cheapest_on_sample([gauge_of(network, rule) for rule in rules], batches())]

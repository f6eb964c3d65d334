"""To and from networkx: the problem tree, and the two-terminal circuit."""

from collections import Counter
from collections.abc import Hashable, Mapping
from itertools import count
from typing import Any

import networkx as nx
import numpy as np

from .build import build_network
from .errors import InputError, LimitError, UnfitError, located
from .formula import Formula, Gate, Operator
from .general.circuit import circuit_formula
from .network import Figures, Network, PerSwitch, figures_for

MOST_EDGES = 1_000_000

_Attributes = Mapping[str, Any]


def to_problem_tree(network: Network) -> nx.DiGraph:
    """Edges run from each gate to its inputs, and `graph["root"]` is the top.

    A switch is its name, with `p`, `q` and `cost`. A gate is a number, with `operator` and, for
    ATLEAST, `needed`. Where switches repeat it is no tree, but it has no cycle.
    """
    formula = network.formula

    def label(node: int) -> Hashable:
        return formula.names[node] if node >= 0 else ~node

    graph = nx.DiGraph(root=label(formula.root))
    graph.add_nodes_from((network.names[each], _figures(network, each)) for each in network.listed)
    for number, (operator, inputs, needed) in enumerate(formula.gates):
        graph.add_node(number, operator=operator.value)
        if operator is Operator.ATLEAST:
            graph.nodes[number]["needed"] = needed
        for node, times in Counter(inputs).items():
            graph.add_edge(number, label(node), **({"times": times} if times > 1 else {}))
    return graph


def from_problem_tree(
    graph: nx.DiGraph,
    *,
    p: PerSwitch | None = None,
    q: PerSwitch | None = None,
    costs: PerSwitch | None = None,
) -> Network:
    """The reverse of `to_problem_tree`. Figures given here replace those in the graph."""
    if not graph.is_directed():
        raise InputError("the problem tree has no direction; give a DiGraph from gates to inputs")
    try:
        upward = list(nx.topological_sort(graph))[::-1]
    except nx.NetworkXUnfeasible:
        cycle = [str(edge[0]) for edge in nx.find_cycle(graph)]
        raise InputError(f"the graph has a cycle: {' → '.join(cycle + cycle[:1])}") from None
    tops = [node for node in graph if not graph.in_degree(node)]
    root = graph.graph.get("root", tops[0] if len(tops) == 1 else None)
    if root not in graph:
        raise InputError('the graph has no single top; name it, as in graph.graph["root"] = 0')

    switches = [n for n in graph if not graph.out_degree(n) and "operator" not in graph.nodes[n]]
    attributes = {str(node): graph.nodes[node] for node in switches}
    if len(attributes) < len(switches):
        raise InputError("two switches of the graph print alike; rename one")
    numbers, gates = {node: at for at, node in enumerate(switches)}, list[Gate]()
    for node in (node for node in upward if node not in numbers):
        edges = graph.out_edges(node, "times", default=1)
        inputs = tuple(numbers[child] for _, child, times in edges for _ in range(times))
        with located(f"gate {node!r}"):
            gates.append(_gate(graph.nodes[node], inputs))
        numbers[node] = ~(len(gates) - 1)
    return _network(
        Formula(tuple(attributes), tuple(gates), numbers[root]), attributes, p, q, costs
    )


def to_circuit(network: Network) -> nx.MultiGraph:
    """The circuit between the junctions "in" and "out", which `graph["terminals"]` names too.

    Each edge has a `switch`, with its `p`, `q` and `cost`. A switch that stands in several places
    has an edge for each.
    """
    formula, junctions = network.formula, count(1)
    sizes: list[int] = []
    for gate in formula.gates:
        if gate.operator not in (Operator.AND, Operator.OR) or not gate.inputs:
            raise UnfitError("only AND and OR of switches make a circuit; use to_problem_tree")
        sizes.append(sum(1 if node >= 0 else sizes[~node] for node in gate.inputs))
        if sizes[-1] > MOST_EDGES:
            raise LimitError(f"the circuit has over {MOST_EDGES:,} edges; use to_problem_tree")

    graph = nx.MultiGraph(terminals=("in", "out"))
    pending: list[tuple[int, Hashable, Hashable]] = [(formula.root, "in", "out")]
    while pending:
        node, left, right = pending.pop()
        if node >= 0:
            graph.add_edge(left, right, switch=formula.names[node], **_figures(network, node))
            continue
        operator, inputs, _ = formula.gates[~node]
        if operator is Operator.AND:
            ends = [left, *(next(junctions) for _ in inputs[1:]), right]
            pending += reversed(list(zip(inputs, ends, ends[1:], strict=False)))
        else:
            pending += [(each, left, right) for each in reversed(inputs)]
    return graph


def from_circuit(
    graph: nx.Graph,
    terminals: tuple[Hashable, Hashable] | None = None,
    *,
    p: PerSwitch | None = None,
    q: PerSwitch | None = None,
    costs: PerSwitch | None = None,
) -> Network:
    """The network of any undirected graph, bridges included. Each edge is a switch.

    An edge with no `switch` is named after its ends. Figures given here replace those on the edges,
    and a list of them follows `graph.edges`.
    """
    if graph.is_directed():
        raise InputError("a switch conducts both ways; give graph.to_undirected()")
    terminals = terminals or graph.graph.get("terminals")
    if terminals is None or len(terminals) != 2:
        raise InputError('name the two terminals, as in from_circuit(graph, ("in", "out"))')
    edges, attributes, uses = [], dict[str, _Attributes](), Counter[str]()
    for one, other, data in graph.edges(data=True):
        uses[ends := f"{one}-{other}"] += 1
        name = str(data.get("switch", ends if uses[ends] == 1 else f"{ends}~{uses[ends]}"))
        earlier = attributes.get(name, {})
        for key in "p", "q", "cost":
            if key in data and earlier.get(key, data[key]) != data[key]:
                raise InputError(f"switch {name}: its edges differ in {key}; give one value")
        attributes[name] = {**earlier, **data}
        edges.append((one, other, name))
    return _network(circuit_formula(edges, terminals), attributes, p, q, costs)


def _figures(network: Network, switch: int) -> dict[str, float]:
    values = (float(each[switch]) for each in network.figures)
    return dict(zip(("p", "q", "cost"), values, strict=True))


def _gate(attributes: _Attributes, inputs: tuple[int, ...]) -> Gate:
    word, needed = str(attributes.get("operator")).upper(), attributes.get("needed")
    if word not in Operator.__members__:
        raise InputError("it needs an operator; give AND, OR, ATLEAST or NOT")
    if word == "NOT" and len(inputs) != 1:
        raise InputError(f"NOT takes one input, not {len(inputs)}")
    if word == "ATLEAST" and needed not in range(len(inputs) + 1):
        raise InputError(f"needed is {needed}; give a whole number from 0 to {len(inputs)}")
    return Gate(Operator[word], inputs, int(needed or 0) if word == "ATLEAST" else 0)


def _network(
    formula: Formula,
    attributes: Mapping[str, _Attributes],
    p: PerSwitch | None,
    q: PerSwitch | None,
    costs: PerSwitch | None,
) -> Network:
    """`attributes` has every switch, in the graph's order."""
    if costs is None:
        costs = {name: data["cost"] for name, data in attributes.items() if "cost" in data}
    names = list(attributes)
    if p is None and q is None:
        chances = np.array([_chances(*item) for item in attributes.items()]).reshape(-1, 2)
        figures = Figures(chances[:, 0], chances[:, 1], figures_for(names, 0, None, costs).costs)
    else:
        figures = figures_for(names, p, q, costs)
    if any(len(values) != len(names) for values in figures):
        raise InputError(f"a list of figures needs one value for each of {len(names)} switches")
    place = {name: at for at, name in enumerate(names)}
    places = [place[name] for name in formula.names]
    return build_network(formula, figures.take(places), np.argsort(places).tolist())


def _chances(name: str, data: _Attributes) -> tuple[float, float]:
    if "p" not in data and "q" not in data:
        raise InputError(f"switch {name} has no probability; give it a p or a q")
    p = float(data["p"]) if "p" in data else 1 - float(data["q"])
    q = float(data.get("q", 1 - p))
    if abs(p + q - 1) > 1e-12:
        raise InputError(f"switch {name}: p = {p:g} and q = {q:g} do not add up to 1; keep one")
    return p, q

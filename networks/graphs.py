"""Converts networks to and from networkx graphs, in two forms.

The *problem tree* has a node for each gate and each switch. The two-terminal *circuit* has a node
for each junction, and an edge for each switch.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from itertools import count
from typing import Any

import networkx as nx
import numpy as np

from .build import build_network
from .errors import InputError, LimitError, UnfitError, located
from .exact import network_only
from .formula import Edge, Formula, Gate, Operator
from .general.circuit import circuit_formula
from .labelled import labels_of, spread
from .links import link_names
from .network import Figures, Network, PerSwitch

MOST_EDGES = 1_000_000
"""The most edges that `to_circuit` writes. Shared gates are written out again, and so multiply."""

_SUM_TOLERANCE = 1e-12
"""How far p + q may be from 1."""

_BLANKS = "nan", "None", "<NA>", ""
"""How the empty cells of a data frame print."""

_Attributes = Mapping[str, Any]
"""What is known of one switch: any of "switch" (its name), "p", "q" and "cost"."""


def to_problem_tree(network: Network) -> nx.DiGraph:
    """Edges run from each gate to its inputs, and `graph["root"]` is the top.

    A switch is its name, with `p`, `q` and `cost`. A gate is a number, with `operator` and, for
    ATLEAST, `needed`. Where switches repeat it is no tree, but it has no cycle.
    """
    formula = network_only(network).formula

    def label(node: int) -> Hashable:
        return formula.names[node] if node >= 0 else ~node

    graph = nx.DiGraph(root=label(formula.root))
    graph.add_nodes_from((network.names[each], _figures(network, each)) for each in network.listed)
    for number, (operator, inputs, needed) in enumerate(formula.gates):
        graph.add_node(number, operator=operator.value)
        if operator is Operator.ATLEAST:
            graph.nodes[number]["needed"] = needed
        for node, times in Counter(inputs).items():
            graph.add_edge(number, label(node))
            if times > 1:
                graph.edges[number, label(node)]["times"] = times
    return graph


def from_problem_tree(
    graph: nx.DiGraph,
    *,
    p: PerSwitch | None = None,
    q: PerSwitch | None = None,
    costs: PerSwitch | None = None,
) -> Network:
    """The reverse of `to_problem_tree`. Figures given here replace those in the graph."""
    if not isinstance(graph, nx.DiGraph):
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

    leaves = [node for node in graph if not graph.out_degree(node)]
    switches = [node for node in leaves if "operator" not in graph.nodes[node]]
    attributes = {str(node): _stated(graph.nodes[node]) for node in switches}
    if len(attributes) < len(switches):
        raise InputError("two switches of the graph print alike; rename one")
    numbers = {node: at for at, node in enumerate(switches)}
    gates: list[Gate] = []
    for node in upward:
        if node in numbers:
            continue
        edges = graph.out_edges(node, "times", default=1)
        inputs = tuple(numbers[child] for _, child, times in edges for _ in range(times))
        with located(f"gate {node!r}"):
            gates.append(_gate(graph.nodes[node], inputs))
        numbers[node] = ~(len(gates) - 1)
    _replace(attributes, {"p": p, "q": q, "cost": costs})
    return _network(Formula(tuple(attributes), tuple(gates), numbers[root]), attributes)


def to_circuit(network: Network) -> nx.MultiGraph:
    """The circuit between the junctions "in" and "out", which `graph["terminals"]` names too.

    Each edge has a `switch`, with its `p`, `q` and `cost`. A switch that stands in several places
    has an edge for each.
    """
    formula = network_only(network).formula
    _check_fits_circuit(formula)
    junctions = count(1)
    graph = nx.MultiGraph(terminals=("in", "out"))
    # Each entry is a switch or a gate, and the two junctions between which it stands.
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


def _check_fits_circuit(formula: Formula) -> None:
    edge_counts: list[int] = []  # for each gate
    for gate in formula.gates:
        if gate.operator not in (Operator.AND, Operator.OR) or not gate.inputs:
            raise UnfitError("only AND and OR of switches make a circuit; use to_problem_tree")
        edge_counts.append(sum(1 if node >= 0 else edge_counts[~node] for node in gate.inputs))
        if edge_counts[-1] > MOST_EDGES:
            raise LimitError(f"the circuit has over {MOST_EDGES:,} edges; use to_problem_tree")


def from_circuit(
    graph: nx.Graph,
    terminals: tuple[Hashable, Hashable] | None = None,
    *,
    p: PerSwitch | None = None,
    q: PerSwitch | None = None,
    costs: PerSwitch | None = None,
) -> Network:
    """The network of any undirected graph, bridges included. Each edge is a switch.

    An edge with no `switch` is named after its ends. A node with a `p` or a `q` can fail too.
    `p`, `q` and `costs` replace the figures on the edges: one number, a list that follows
    `graph.edges`, or a dict or Series by name or by edge. Those may name nodes as well.

    >>> from_circuit(nx.cycle_graph(4), (0, 2), p=0.5, costs=1).odds.p_closed
    0.4375
    """
    if not isinstance(graph, nx.Graph):
        raise InputError("a circuit is a networkx graph; make one, as by nx.Graph(edges)")
    if graph.is_directed():
        raise InputError("a switch conducts both ways; give graph.to_undirected()")
    terminals = graph.graph.get("terminals") if terminals is None else terminals
    if not isinstance(terminals, Collection) or len(terminals) != 2:
        raise InputError('name the two terminals, as in from_circuit(graph, ("in", "out"))')
    edges, attributes = _read_edges(graph)

    given: dict[str, Any] = {"p": p, "q": q, "cost": costs}
    labelled: dict[str, Mapping[Any, Any]] = {}  # the given figures that may name nodes too
    for key, values in list(given.items()):
        found = labels_of(values)
        if found is None:
            continue
        if any(isinstance(label, tuple) for label in found):
            given[key] = {**found, **_by_edge(graph, edges, found)}
        elif attributes.keys().isdisjoint(map(str, found)):  # a Series that is merely numbered
            continue
        labelled[key] = found
    _replace(attributes, given)

    failing = _read_failing_nodes(graph, attributes, labelled, costs)
    source, sink = (tuple(each) if isinstance(each, list) else each for each in terminals)
    return _network(circuit_formula(edges, (source, sink), failing), attributes)


def _read_edges(graph: nx.Graph) -> tuple[list[Edge], dict[str, _Attributes]]:
    """The edges with the names of their switches, and the attributes of each switch."""
    links = [(one, other, _stated(data)) for one, other, data in graph.edges(data=True)]
    names = link_names((one, other, str(data.get("switch", ""))) for one, other, data in links)
    edges: list[Edge] = []
    attributes: dict[str, _Attributes] = {}
    for name, (one, other, data) in zip(names, links, strict=True):
        _add(attributes, name, data)
        edges.append((one, other, name))
    return edges, attributes


def _read_failing_nodes(
    graph: nx.Graph,
    attributes: dict[str, _Attributes],
    labelled: Mapping[str, Mapping[Any, Any]],
    costs: PerSwitch | None,
) -> dict[Hashable, str]:
    """The switch of each node that has a p or a q. Adds those switches to `attributes`.

    A node's figures are its own, unless the caller's `labelled` figures name it. If `costs` is one
    number, that serves the nodes that have no cost.
    """
    failing: dict[Hashable, str] = {}
    if not labelled and not any(graph.nodes.values()):
        return failing
    for node, data in graph.nodes(data=True):
        data = _stated(data)
        name = str(data.get("switch", node))
        if name not in attributes:
            said = {key: found.get(node, found.get(name)) for key, found in labelled.items()}
            data = _overlaid(data, _stated(said))
        if "p" in data or "q" in data:
            if name in attributes and "switch" not in data:
                raise InputError(f"{name} names both an edge and a node; give the node a switch")
            _add(attributes, name, {"cost": costs, **data} if np.isscalar(costs) else data)
            failing[node] = name
    return failing


def _stated(data: _Attributes) -> _Attributes:
    """The attributes that count, less the blanks that a data frame leaves."""
    known = ((key, data[key]) for key in ("switch", "p", "q", "cost") if key in data)
    return {key: value for key, value in known if str(value) not in _BLANKS}


def _add(attributes: dict[str, _Attributes], name: str, data: _Attributes) -> None:
    """Record one place of a switch. Its figures must agree with those of its other places."""
    if name not in attributes:
        attributes[name] = data
        return
    earlier = attributes[name]
    for key in "p", "q", "cost":
        if key in data and key in earlier and earlier[key] != data[key]:
            raise InputError(f"switch {name}: its edges differ in {key}; give one value")
    attributes[name] = {**earlier, **data}


def _by_edge(graph: nx.Graph, edges: list[Edge], given: Mapping[Any, Any]) -> dict[str, Any]:
    """Values by the ends of edges, in either order and with or without keys, under their names."""
    return {
        name: given[label]
        for (one, other, *key), (_, _, name) in zip(graph.edges, edges, strict=True)
        for label in ((other, one), (one, other), (other, one, *key), (one, other, *key))
        if label in given
    }


def _replace(attributes: dict[str, _Attributes], given: Mapping[str, Any]) -> None:
    """Overwrite every switch's figures with the `given` "p", "q" and "cost" that are not None."""
    if given["p"] is not None and given["q"] is not None:
        raise InputError("give either p, the chance of being closed, or q, of being open")
    names = list(attributes)
    columns = {
        key: spread(names, key, values).tolist()
        for key, values in given.items()
        if values is not None
    }
    for at, name in enumerate(names):
        row = {key: column[at] for key, column in columns.items()}
        attributes[name] = _overlaid(attributes[name], row)


def _overlaid(data: _Attributes, newer: _Attributes) -> _Attributes:
    """`data` updated by `newer`, in which either of p and q replaces both."""
    dropped = ("p", "q") if "p" in newer or "q" in newer else ()
    kept = {key: value for key, value in data.items() if key not in dropped}
    return {**kept, **newer}


def _figures(network: Network, switch: int) -> dict[str, float]:
    values = (float(each[switch]) for each in network.figures)
    return dict(zip(("p", "q", "cost"), values, strict=True))


def _gate(attributes: _Attributes, inputs: tuple[int, ...]) -> Gate:
    word = str(attributes.get("operator")).upper()
    needed = attributes.get("needed")
    if word not in Operator.__members__:
        raise InputError("it needs an operator; give AND, OR, ATLEAST or NOT")
    if word == "NOT" and len(inputs) != 1:
        raise InputError(f"NOT takes one input, not {len(inputs)}")
    if word == "ATLEAST" and needed not in range(len(inputs) + 1):
        raise InputError(f"needed is {needed}; give a whole number from 0 to {len(inputs)}")
    return Gate(Operator[word], inputs, int(needed or 0) if word == "ATLEAST" else 0)


def _network(formula: Formula, attributes: Mapping[str, _Attributes]) -> Network:
    """`attributes` has every switch, in the graph's order."""
    rows = np.array([_row(name, attributes[name]) for name in formula.names]).reshape(-1, 3)
    number = {name: at for at, name in enumerate(formula.names)}
    return build_network(formula, Figures(*rows.T), [number[name] for name in attributes])


def _row(name: str, data: _Attributes) -> tuple[float, float, float]:
    """A switch's p, q and cost."""
    if "p" not in data and "q" not in data:
        raise InputError(f"switch {name} has no probability; give it a p or a q")
    if "cost" not in data:
        raise InputError(f"switch {name} has no cost; add it")
    try:
        p = float(data["p"]) if "p" in data else 1 - float(data["q"])
        q = float(data.get("q", 1 - p))
        cost = float(data["cost"])
    except (TypeError, ValueError):
        raise InputError(f"switch {name}: its p, q and cost must be numbers") from None
    if abs(p + q - 1) > _SUM_TOLERANCE:
        raise InputError(f"switch {name}: p = {p:g} and q = {q:g} do not add up to 1; keep one")
    return p, q, cost

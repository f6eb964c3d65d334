"""Parse GML and GraphML files, as planning tools, yEd and the Topology Zoo write them.

Both give a `GraphFile`, whose nodes and edges hold their attributes as text. networkx's readers are
not used, because they lose the order of links and refuse parallel ones that no flag announces.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..networks.errors import InputError
from .xml_elements import Element, parse_xml

_GML_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]"]|[^\s\[\]"]+')
"""A string in quotes, a comment, a bracket, a quote that is never closed, or a bare word."""
_GML_KEY = re.compile(r"[^\W\d][\w.-]*")
"""A word that starts with a letter, such as "label" or "geo.lat"."""
_ONE_WAY = "its links are directed, and a switch conducts both ways; list each once, undirected"
_STRUCTURE = {"node": ("id",), "edge": ("source", "target", "id", "directed")}
"""The keys that belong to the formats themselves, and are no attributes of the user's."""
_TRUE = "true", "1"


class Item(NamedTuple):
    """A node or an edge."""

    place: str
    """Where it stands in the file, such as "line 12"."""
    structure: dict[str, str]
    """What the format itself says of it: its `id`, or its `source` and `target`."""
    attributes: list[tuple[str, str]]
    """The user's own names and values."""


class GraphFile(NamedTuple):
    nodes: list[Item]
    edges: list[Item]
    attributes: list[tuple[str, str]]
    """The names and values of the attributes of the graph as a whole."""
    has_arrows: bool = False
    """Whether it is a drawing by yEd with arrowheads.

    yEd calls every graph directed, and gives a new edge an arrowhead, so neither means one way.
    """


class _GmlList(NamedTuple):
    """What stands between a [ and its ] in GML."""

    key: str
    """The word before its [."""
    place: str
    values: list[tuple[str, str]]
    """Its keys that have a plain value, each with that value."""
    lists: list["_GmlList"]
    """The lists within it."""

    def value(self, key: str) -> str:
        return next((value for name, value in self.values if name.casefold() == key), "")

    def named(self, key: str) -> list["_GmlList"]:
        return [each for each in self.lists if each.key.casefold() == key]


def read_gml(text: str) -> GraphFile:
    root = _parse_gml(text)
    graphs = root.named("graph")
    if len(graphs) != 1:
        raise InputError(f"it holds {len(graphs)} graphs; give one, as graph [ node [ id 0 ] ... ]")
    [graph] = graphs
    edges = graph.named("edge")
    is_drawing = root.value("creator").casefold().startswith(("yfiles", "yed"))
    for edge in edges:
        deciding = edge if edge.value("directed") else graph
        if deciding.value("directed").casefold() in _TRUE and not is_drawing:
            raise InputError(f"{deciding.place}: {_ONE_WAY}")
    drawn = [each for edge in edges for each in edge.named("graphics")]
    heads = {each.value(end) for each in drawn for end in ("sourcearrow", "targetarrow")}
    return GraphFile(
        [_gml_item(node, "node") for node in graph.named("node")],
        [_gml_item(edge, "edge") for edge in edges],
        graph.values,
        is_drawing and bool(heads - {"", "none"}),
    )


def _parse_gml(text: str) -> _GmlList:
    """The whole file as one list. GML is a series of keys, each followed by a value or a list."""
    path = [_GmlList("", "", [], [])]  # the lists that are open, outermost first
    key = None  # the key that awaits its value
    line = 1
    counted = 0  # the position up to which lines have been counted
    for match in _GML_TOKEN.finditer(text):
        token = match[0]
        line += text.count("\n", counted, match.start())
        counted = match.start()
        if token[0] == "#":
            continue
        if token == '"':
            raise InputError(f'line {line}: this " is never closed; close it')
        if key is None and token == "]" and len(path) > 1:
            path.pop()
        elif key is None and _GML_KEY.fullmatch(token):
            key = token
        elif key is None or token == "]":
            raise InputError(f"line {line}: {token[:30]} is out of place; GML has keys and values")
        elif token == "[":
            inner = _GmlList(key, f"line {line}", [], [])
            path[-1].lists.append(inner)
            path.append(inner)
            key = None
        else:
            path[-1].values.append((key, html.unescape(token.strip('"')).strip()))
            key = None
    if len(path) > 1:
        raise InputError(f"{path[-1].place}: this [ is never closed; the file may be cut short")
    return path[0]


def _gml_item(item: _GmlList, kind: str) -> Item:
    """The node or edge of a list. `kind` says which it is.

    GML's own keys are in lower case, so an `ID` beside an `id` is only an attribute.
    """
    structure: dict[str, str] = {}
    attributes = list(item.values)
    for key in _STRUCTURE[kind]:
        exact = [(name, value) for name, value in attributes if name == key]
        if len(set(exact)) > 1:
            raise InputError(f"{item.place}: the {kind} has two values of {key}; keep one")
        matching = exact or [(name, value) for name, value in attributes if name.casefold() == key]
        if matching:
            _, structure[key] = matching[0]
            attributes.remove(matching[0])
    for inner in item.lists:
        if not inner.key.casefold().endswith("graphics"):
            attributes += [(f"{inner.key}.{name}", value) for name, value in inner.values]
    return Item(item.place, structure, attributes)


def read_graphml(data: bytes) -> GraphFile:
    root = parse_xml(data)
    if root.tag != "graphml":
        raise root.error("this is not GraphML, which starts with <graphml>")
    graphs = _children(root, "graph")
    if len(graphs) != 1:
        raise InputError(f"it holds {len(graphs)} graphs; give one")
    keys = {key.required("id"): key for key in _children(root, "key")}
    is_drawing = any("yfiles.type" in key.attributes for key in keys.values())
    items: dict[str, list[Item]] = {"node": [], "edge": []}
    for graph in graphs:  # grows, as a node may hold a graph
        for element in graph.children:
            if element.tag == "hyperedge":
                mend = "write it as a node, with an edge to each end"
                raise element.error(f"it is not supported; {mend}")
            if element.tag == "edge" and _is_directed(element, graph) and not is_drawing:
                raise element.error(_ONE_WAY)
            if element.tag in items:
                items[element.tag].append(_graphml_item(element, keys))
                graphs += _children(element, "graph")
    arrows = [each for each in _descendants(root) if each.tag == "Arrows"] if is_drawing else []
    heads = {head for each in arrows for head in each.attributes.values()}
    of_graph = _graphml_data(graphs[0], keys)
    return GraphFile(items["node"], items["edge"], of_graph, bool(heads - {"none"}))


def _graphml_item(element: Element, keys: dict[str, Element]) -> Item:
    """The node or edge of an element. `keys` are the file's <key> declarations, by their ids."""
    stated = element.attributes
    structure = {key: stated[key] for key in _STRUCTURE[element.tag] if key in stated}
    attributes = [(name, value) for name, value in stated.items() if name not in structure]
    return Item(element.place, structure, attributes + _graphml_data(element, keys))


def _is_directed(edge: Element, graph: Element) -> bool:
    if "directed" in edge.attributes:
        return edge.attributes["directed"].casefold() in _TRUE
    return graph.attributes.get("edgedefault") == "directed"


def _graphml_data(element: Element, keys: dict[str, Element]) -> list[tuple[str, str]]:
    """The element's data under the names of their keys, with the keys' defaults for the rest."""
    values = {
        name: default.text
        for name, key in keys.items()
        if key.attributes.get("for", "all") in ("all", element.tag)
        for default in _children(key, "default")
    }
    labels: list[str] = []
    for datum in _children(element, "data"):
        values[datum.required("key")] = datum.text
        # yEd keeps a label among the graphics.
        labels += [
            each.text for each in _descendants(datum) if each.tag in ("NodeLabel", "EdgeLabel")
        ]
    named = [
        (keys[key].attributes.get("attr.name", key) if key in keys else key, text.strip())
        for key, text in values.items()
        if text.strip()
    ]
    has_label = any(name.casefold() == "label" for name, _ in named)
    drawn = [("label", text.strip()) for text in labels if text.strip() and not has_label]
    return named + drawn[:1]


def _children(element: Element, tag: str) -> list[Element]:
    return [child for child in element.children if child.tag == tag]


def _descendants(element: Element) -> Iterator[Element]:
    elements = list(element.children)
    for each in elements:  # grows, which gives a breadth-first walk
        elements += each.children
        yield each

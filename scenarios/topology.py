"""Read the topology of a network: an undirected multigraph whose vertices are called sites.

It comes from a table with a row for each link, from a GML or GraphML file, or from a list in the
scenario file. Each site has a key, which is its id in a graph file and otherwise its name as it was
typed. `mesh_circuit.py` turns a topology into a circuit.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..networks.errors import InputError, located, some_of
from ..networks.text import folded
from ..simulator.column_use import ColumnUse
from .column_names import ColumnNames
from .figure_columns import FigureColumns
from .files import read_bytes, read_text
from .graph_files import GraphFile, Item, read_gml, read_graphml
from .heading_words import TOTAL_LABELS, split_camel_case
from .headings import Vocabulary
from .lengths import great_circle, read_degrees
from .links import FIGURE_KEYS, Span, read_spans
from .lookalikes import LIKE_A_FIGURE, suggested_key
from .measures import Measures
from .switch_table import SWITCHES
from .table import TABLE_SUFFIXES, Row, Table, file_suffix, read_table_under

_ENDS = "from", "to"
_NODE_HEADINGS = {"label": "name", "lat": "latitude", "lon": "longitude, long, lng"}
"""The attributes that describe a node of a graph file, with their other names."""
_END_HEADINGS = {
    f"{end}_{key}": ", ".join(f"{end} {word}" for word in words.split(", "))
    for end in _ENDS
    for key, words in {**_NODE_HEADINGS, "label": "label", "name": "name"}.items()
}
"""The same for each end of a link in a table, as "from_lat" with the heading "From latitude"."""
_NODE_FIGURES = tuple(key for key in SWITCHES.keys if key != "site")
_LENGTH_UNIT_NAME = re.compile(r"((length|distance)[ _])?units?", re.IGNORECASE)
"""The name of a graph's attribute that gives the unit of all lengths: "units" or "LengthUnit"."""
_ARROWS = "Arrowheads are taken as part of the drawing: every link conducts both ways."

TOPOLOGY_KEYS = (*_ENDS, *_END_HEADINGS, *_NODE_HEADINGS, *FIGURE_KEYS)


class Site(NamedTuple):
    """A vertex of the graph."""

    label: str = ""
    figures: Mapping[str, Any] = {}
    """The figures of its switch, if the site itself can fail."""
    degrees: tuple[float, float] | None = None
    """Its latitude and longitude."""
    passed_over: Mapping[str, str] = {}
    """For some keys, the name of an unread attribute that may hold that figure."""


class Topology(NamedTuple):
    """The sites by their keys, and the links in the file's order."""

    sites: dict[str, Site]
    spans: list[Span]
    labels_first: bool = False
    """Whether a word that is one site's label and another's key means the former."""
    notes: tuple[str, ...] = ()
    """What was assumed, in sentences for the user."""
    columns: tuple[ColumnUse, ...] = ()
    """How the columns or attributes of the file were taken."""

    def km(self, span: Span) -> float | None:
        """The stated length, or else that of the great circle."""
        start, end = self.sites[span.one].degrees, self.sites[span.other].degrees
        if span.km is not None or start is None or end is None:
            return span.km
        return great_circle(start, end)


def read_topology(path: Path, measures: Measures, names: ColumnNames | None = None) -> Topology:
    suffix = file_suffix(path)
    names = names or ColumnNames()
    with located(path):
        if suffix in TABLE_SUFFIXES:
            return _from_table(path, measures, names)
        if suffix == ".gml":  # Latin-1 by its specification, though most programs write UTF-8
            return _from_graph(read_gml(read_text(path, "latin-1")), path.name, measures, names)
        if suffix in (".graphml", ".xml"):
            return _from_graph(read_graphml(read_bytes(path)), path.name, measures, names)
        raise InputError("its kind is not known; give links as .csv, .xlsx, .gml or .graphml")


def listed_topology(edges: list[list[str | int]]) -> Topology:
    """The topology of a scenario's own list, in which an edge is two sites and perhaps a name."""
    for edge in edges:
        if len(edge) not in (2, 3) or not str(edge[-1]).strip():
            raise InputError(
                f'{edge} is no edge; write two junctions and a switch: ["a", "b", "T1"]'
            )
    spelling, notes = _one_spelling(str(end) for edge in edges for end in edge[:2])
    spans = [
        Span(spelling[str(one)], spelling[str(other)], "".join(map(str, name)))
        for one, other, *name in edges
    ]
    return Topology({end: Site() for end in spelling.values()}, spans, notes=notes)


def _one_spelling(typed: Iterable[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The first spelling of each site, as York for york; and a note if any was typed two ways.

    Single letters stay apart, since a diagram may well have both a junction a and a junction A.
    """
    first: dict[str, str] = {}
    spelling: dict[str, str] = {}
    for site in typed:
        spelling[site] = first.setdefault(folded(site) if len(site) > 1 else site, site)
    merged = [f"{site!r} as {kept!r}" for site, kept in spelling.items() if site != kept]
    note = f"Sites that differ only in case or spacing are one: {some_of(merged)}."
    return spelling, (note,) if merged else ()


@dataclass(frozen=True)
class _AttributeTable(Table):
    """The nodes or the edges of a graph file, with a row for each and a column for each name."""

    places: tuple[str, ...] = ()
    """Where each row's node or edge stands in the file, such as "line 12"."""

    def place_of_row(self, row: Row) -> str:
        return "its attributes" if row is self.header else self.places[row.number]

    def place(self, row: Row, column: int) -> str:
        return self.place_of_row(row)


def _as_table(items: list[Item], shared: Sequence[tuple[str, str]] = ()) -> Table:
    """The attributes of nodes or edges as a table. An item takes those of `shared` that it lacks.

    Names that differ only in case share a column, unless one item gives them two values. So a
    column is known by its name in lower case and a count of the columns of that name before it.
    """
    headings: dict[tuple[str, int], str] = {}
    lines: list[dict[tuple[str, int], str]] = []
    for item in items:
        line: dict[tuple[str, int], str] = {}
        own = {name.casefold() for name, _ in item.attributes}
        inherited = [(name, value) for name, value in shared if name.casefold() not in own]
        for name, value in [*item.attributes, *inherited]:
            repeat = 0
            while line.setdefault((name.casefold(), repeat), value) != value:
                repeat += 1
            headings.setdefault((name.casefold(), repeat), name)
        lines.append(line)
    rows = [Row(at, [line.get(column, "") for column in headings]) for at, line in enumerate(lines)]
    places = tuple(item.place for item in items)
    return _AttributeTable(Row(0, list(headings.values())), rows, None, places)


def _required(item: Item, key: str) -> str:
    if not item.structure.get(key):
        raise InputError(f"{item.place}: it has no {key}; add one")
    return item.structure[key]


def _from_graph(graph: GraphFile, file: str, measures: Measures, names: ColumnNames) -> Topology:
    """The topology of a GML or GraphML file, whose name is `file`."""
    sites, node_columns = _graph_sites(graph.nodes, f"{file}, nodes", measures, names)
    ends = [(_required(edge, "source"), _required(edge, "target")) for edge in graph.edges]
    for edge, pair in zip(graph.edges, ends, strict=True):
        if unknown := [end for end in pair if end not in sites]:
            raise InputError(f"{edge.place}: no node has the id {unknown[0]}; add it")
    shared = _shared_attributes(graph, names)
    table = _as_table(graph.edges, shared)
    header = table.header.cells
    # Programs number the edges that they write, and such an id is no name for a link.
    numbering = [
        at for at, name in enumerate(header) if name.casefold() == "id" and not names.get(name)
    ]
    spans, taken = read_spans(table, ends, numbering, None, measures, names)

    lookalikes = _graph_lookalikes(graph, shared)
    spans = [span._replace(passed_over={**lookalikes, **span.passed_over}) for span in spans]
    headings = [*header, *(name for name in lookalikes.values() if name not in header)]
    edge_columns = ColumnUse.of(f"{file}, edges", headings, taken, names.ignored(header))
    return Topology(
        sites,
        spans,
        labels_first=True,
        notes=(_ARROWS,) if graph.has_arrows else (),
        columns=tuple(use for use in (node_columns, edge_columns) if use.headings),
    )


def _shared_attributes(graph: GraphFile, names: ColumnNames) -> list[tuple[str, str]]:
    """The graph's attributes that hold for each edge: a unit of length, and any the user named."""
    units: list[tuple[str, str]] = []
    named: list[tuple[str, str]] = []
    for name, value in graph.attributes:
        if _LENGTH_UNIT_NAME.fullmatch(split_camel_case(name)):
            units.append((name, value))
        elif names.get(name):
            named.append((name, value))
    return units + named


def _graph_lookalikes(graph: GraphFile, shared: list[tuple[str, str]]) -> dict[str, str]:
    """The names of the graph's other attributes that look like figures, by the key they suggest.

    Such a figure may be that of each link or of the whole network, so the user is asked.
    """
    lookalikes: dict[str, str] = {}
    for name, value in graph.attributes:
        key = suggested_key(name, FIGURE_KEYS)
        if key and (name, value) not in shared and LIKE_A_FIGURE.fullmatch(value):
            lookalikes[key] = name
    return lookalikes


def _graph_sites(
    nodes: list[Item], source: str, measures: Measures, names: ColumnNames
) -> tuple[dict[str, Site], ColumnUse]:
    """The site of each node by its id, and how the attributes were taken, as those of `source`."""
    table = _as_table(nodes)
    header = table.header.cells
    described = Vocabulary(_NODE_HEADINGS, _NODE_HEADINGS, names).ranked(header)
    places = [at for at, _ in described]
    columns = FigureColumns(table, Vocabulary(_NODE_FIGURES, names=names), measures, places)
    columns.check_units(None)
    sites: dict[str, Site] = {}
    for node, row in zip(nodes, table.rows, strict=True):
        key = _required(node, "id")
        if key in sites:
            raise InputError(f"{node.place}: two nodes have the id {key}; give each its own")
        # In reverse, so that the surest attribute that is filled has the last word.
        stated = {
            heading.key: row.cells[at] for at, heading in reversed(described) if row.cells[at]
        }
        degrees = read_degrees(stated.get("lat", ""), stated.get("lon", ""))
        label = stated.get("label", "")
        sites[key] = Site(label, columns.figures(row), degrees, columns.passed_over(row))
    taken = columns.taken() | {at: (heading.key, "") for at, heading in described}
    return sites, ColumnUse.of(source, header, taken, names.ignored(header))


def _from_table(path: Path, measures: Measures, names: ColumnNames) -> Topology:
    """The topology of a table with a row for each link."""
    vocabulary = Vocabulary((*_ENDS, *_END_HEADINGS), _END_HEADINGS, names)

    def header_lacks(cells: list[str]) -> str | None:
        missing = [key for key in _ENDS if key not in vocabulary.columns(cells)]
        if len(missing) == len(_ENDS):
            return None
        return f"no column is headed {missing[0]!r}" if missing else ""

    table = read_table_under(path, header_lacks, "from,to")
    header = table.header.cells
    places = {key: at for key, (at, _) in vocabulary.columns(header).items()}
    table.check_cells(table.rows, places.values())
    unit_row, rows, remarks = _link_rows(table, places["from"], places["to"])
    table = replace(table, rows=rows)

    typed = {end: [_site_key(table, row, places[end]) for row in rows] for end in _ENDS}
    pairs = list(zip(typed["from"], typed["to"], strict=True))
    spelling, notes = _one_spelling(key for pair in pairs for key in pair)
    ends = [(spelling[one], spelling[other]) for one, other in pairs]
    sites = _table_sites(rows, ends, places)

    spans, taken = read_spans(table, ends, places.values(), unit_row, measures, names, remarks)
    taken |= {at: (key, "") for key, at in places.items()}
    use = ColumnUse.of(path.name, header, taken, names.ignored(header))
    return Topology(sites, spans, notes=notes, columns=(use,))


def _table_sites(
    rows: list[Row], ends: list[tuple[str, str]], places: dict[str, int]
) -> dict[str, Site]:
    """The sites at the `ends` of the rows, each with the first label and coordinates given for it.

    `places` has the column of each key of `_END_HEADINGS` that the table holds.
    """
    sites: dict[str, Site] = {}
    blanks = dict.fromkeys(_END_HEADINGS, "")
    for row, pair in zip(rows, ends, strict=True):
        cells = blanks | {key: row.cells[at] for key, at in places.items()}
        for end, key in zip(_ENDS, pair, strict=True):
            known = sites.get(key, Site())
            label = known.label or cells[f"{end}_name"] or cells[f"{end}_label"]
            degrees = known.degrees or read_degrees(cells[f"{end}_lat"], cells[f"{end}_lon"])
            sites[key] = Site(label, degrees=degrees)
    return sites


def _site_key(table: Table, row: Row, column: int) -> str:
    """The site that a cell names. A spreadsheet's "7.0" is the site "7"."""
    if not row.cells[column]:
        raise table.fault(row, column, "it is empty; name the site")
    return re.sub(r"^(\d+)\.0$", r"\1", row.cells[column])


def _link_rows(table: Table, first: int, second: int) -> tuple[Row | None, list[Row], list[Row]]:
    """The row of units if there is one, the rows of the links, and the remarks below them.

    `first` and `second` are the columns of the two ends. Repeated headers are left out.
    """
    header = table.header.cells
    blanks = [""] * len(header)
    rows = [
        Row(number, [*cells, *blanks][: len(header)])
        for number, cells in table.rows
        if cells != header
    ]
    has_unit_row = rows and not any(rows[0].cells[end].strip("-–()") for end in (first, second))
    unit_row = rows.pop(0) if has_unit_row else None
    remarks: list[Row] = []
    while rows and not rows[-1].cells[second] and _is_remark(rows[-1], first):
        remarks.append(rows.pop())
    return unit_row, rows, remarks


def _is_remark(row: Row, first: int) -> bool:
    """Whether a row with no second end is a total or a footnote, and not an unfinished link."""
    cell = row.cells[first]
    is_total = cell.casefold().strip("`-") in ("", *TOTAL_LABELS)
    is_footnote = " " in cell and not any(row.cells[1:])
    return is_total or is_footnote

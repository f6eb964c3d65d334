"""The sites and links of a network, from a table, a graph file or a scenario's own list."""

import re
from collections.abc import Iterable, Mapping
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
from .heading_words import split_camel_case
from .headings import Vocabulary
from .lengths import great_circle, read_degrees
from .links import FIGURE_KEYS, Span, read_spans
from .lookalikes import LIKE_A_FIGURE, suggested_key
from .measures import Measures
from .switch_table import SWITCHES
from .table import TABLE_SUFFIXES, Row, Table, file_suffix, read_table_under

_ENDS = "from", "to"
_OF_A_NODE = {"label": "name", "lat": "latitude", "lon": "longitude, long, lng"}
_OF_AN_END = {
    f"{end}_{key}": ", ".join(f"{end} {word}" for word in words.split(", "))
    for end in _ENDS
    for key, words in {**_OF_A_NODE, "label": "label", "name": "name"}.items()
}
_NODE_FIGURES = tuple(key for key in SWITCHES.keys if key != "site")
_OF_LENGTHS = re.compile(r"((length|distance)[ _])?units?", re.IGNORECASE)
_ARROWS = "Arrowheads are taken as part of the drawing: every link conducts both ways."

TOPOLOGY_KEYS = (*_ENDS, *_OF_AN_END, *_OF_A_NODE, *FIGURE_KEYS)


class Site(NamedTuple):
    label: str = ""
    figures: Mapping[str, Any] = {}
    degrees: tuple[float, float] | None = None
    """Its latitude and longitude."""
    passed_over: Mapping[str, str] = {}


class Topology(NamedTuple):
    sites: dict[str, Site]
    spans: list[Span]
    labels_first: bool = False
    """Whether a word that is one site's label and another's key means the former."""
    notes: tuple[str, ...] = ()
    columns: tuple[ColumnUse, ...] = ()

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
    spelling = {
        site: first.setdefault(folded(site) if len(site) > 1 else site, site) for site in typed
    }
    merged = [f"{site!r} as {kept!r}" for site, kept in spelling.items() if site != kept]
    note = f"Sites that differ only in case or spacing are one: {some_of(merged)}."
    return spelling, (note,) if merged else ()


@dataclass(frozen=True)
class _Attributes(Table):
    """The nodes or the edges of a graph file, with a row for each and a column for each name."""

    places: tuple[str, ...] = ()

    def place_of_row(self, row: Row) -> str:
        return "its attributes" if row is self.header else self.places[row.number]

    def place(self, row: Row, column: int) -> str:
        return self.place_of_row(row)


def _as_table(items: list[Item], shared: Iterable[tuple[str, str]] = ()) -> Table:
    """Names that differ only in case share a column, unless one item gives them two values."""
    shared = list(shared)
    columns: dict[tuple[str, int], str] = {}
    lines: list[dict[tuple[str, int], str]] = []
    for item in items:
        line: dict[tuple[str, int], str] = {}
        own = {name.casefold() for name, _ in item.attributes}
        for name, value in [*item.attributes, *(x for x in shared if x[0].casefold() not in own)]:
            column = name.casefold(), 0
            while line.setdefault(column, value) != value:
                column = column[0], column[1] + 1
            columns.setdefault(column, name)
        lines.append(line)
    rows = [Row(at, [line.get(column, "") for column in columns]) for at, line in enumerate(lines)]
    places = tuple(item.place for item in items)
    return _Attributes(Row(0, list(columns.values())), rows, None, places)


def _required(item: Item, key: str) -> str:
    if not item.structure.get(key):
        raise InputError(f"{item.place}: it has no {key}; add one")
    return item.structure[key]


def _from_graph(graph: GraphFile, file: str, measures: Measures, names: ColumnNames) -> Topology:
    sites, of_nodes = _graph_sites(graph.nodes, f"{file}, nodes", measures, names)
    ends = [(_required(edge, "source"), _required(edge, "target")) for edge in graph.edges]
    for edge, pair in zip(graph.edges, ends, strict=True):
        if unknown := [end for end in pair if end not in sites]:
            raise InputError(f"{edge.place}: no node has the id {unknown[0]}; add it")
    units = [pair for pair in graph.attributes if _OF_LENGTHS.fullmatch(split_camel_case(pair[0]))]
    named = [pair for pair in graph.attributes if names.get(pair[0]) and pair not in units]
    table = _as_table(graph.edges, [*units, *named])
    header = table.header.cells
    # Programs number the edges that they write, and such an id is no name for a link.
    numbering = [at for at, x in enumerate(header) if x.casefold() == "id" and not names.get(x)]
    spans, taken = read_spans(table, ends, numbering, None, measures, names)
    # A figure of the graph may be that of each link or of the whole network, so the user is asked.
    of_graph = {
        key: name
        for name, value in graph.attributes
        if (name, value) not in (*units, *named)
        and LIKE_A_FIGURE.fullmatch(value)
        and (key := suggested_key(name, FIGURE_KEYS))
    }
    spans = [span._replace(passed_over={**of_graph, **span.passed_over}) for span in spans]
    headings = [*header, *(name for name in of_graph.values() if name not in header)]
    of_edges = ColumnUse.of(f"{file}, edges", headings, taken, names.ignored(header))
    uses = tuple(use for use in (of_nodes, of_edges) if use.headings)
    return Topology(sites, spans, True, (_ARROWS,) if graph.has_arrows else (), uses)


def _graph_sites(
    nodes: list[Item], source: str, measures: Measures, names: ColumnNames
) -> tuple[dict[str, Site], ColumnUse]:
    table = _as_table(nodes)
    header = table.header.cells
    described = Vocabulary(_OF_A_NODE, _OF_A_NODE, names).ranked(header)
    places = [at for at, _ in described]
    columns = FigureColumns(table, Vocabulary(_NODE_FIGURES, names=names), measures, places)
    columns.check_units(None)
    sites: dict[str, Site] = {}
    for node, row in zip(nodes, table.rows, strict=True):
        if (key := _required(node, "id")) in sites:
            raise InputError(f"{node.place}: two nodes have the id {key}; give each its own")
        said = {heading.key: row.cells[at] for at, heading in reversed(described) if row.cells[at]}
        degrees = read_degrees(said.get("lat", ""), said.get("lon", ""))
        label = said.get("label", "")
        sites[key] = Site(label, columns.figures(row), degrees, columns.passed_over(row))
    taken = columns.taken() | {at: (heading.key, "") for at, heading in described}
    return sites, ColumnUse.of(source, header, taken, names.ignored(header))


def _from_table(path: Path, measures: Measures, names: ColumnNames) -> Topology:
    vocabulary = Vocabulary((*_ENDS, *_OF_AN_END), _OF_AN_END, names)

    def lacking(cells: list[str]) -> str | None:
        missing = [key for key in _ENDS if key not in vocabulary.columns(cells)]
        return ("", f"no column is headed {some_of(map(repr, missing))}", None)[len(missing)]

    table = read_table_under(path, lacking, "from,to")
    header = table.header.cells
    places = {key: at for key, (at, _) in vocabulary.columns(header).items()}
    table.check_cells(table.rows, places.values())
    under, rows, remarks = _link_rows(table, places["from"], places["to"])
    table = replace(table, rows=rows)

    typed = {end: [_site_key(table, row, places[end]) for row in rows] for end in _ENDS}
    pairs = list(zip(typed["from"], typed["to"], strict=True))
    spelling, notes = _one_spelling(key for pair in pairs for key in pair)
    ends = [(spelling[one], spelling[other]) for one, other in pairs]
    sites: dict[str, Site] = {}
    for row, pair in zip(rows, ends, strict=True):
        said = dict.fromkeys(_OF_AN_END, "") | {key: row.cells[at] for key, at in places.items()}
        for end, key in zip(_ENDS, pair, strict=True):
            known = sites.get(key, Site())
            label = known.label or said[f"{end}_name"] or said[f"{end}_label"]
            degrees = known.degrees or read_degrees(said[f"{end}_lat"], said[f"{end}_lon"])
            sites[key] = Site(label, degrees=degrees)

    spans, taken = read_spans(table, ends, places.values(), under, measures, names, remarks)
    taken |= {at: (key, "") for key, at in places.items()}
    use = ColumnUse.of(path.name, header, taken, names.ignored(header))
    return Topology(sites, spans, notes=notes, columns=(use,))


def _site_key(table: Table, row: Row, column: int) -> str:
    if not row.cells[column]:
        raise table.fault(row, column, "it is empty; name the site")
    return re.sub(r"^(\d+)\.0$", r"\1", row.cells[column])


def _link_rows(table: Table, first: int, second: int) -> tuple[Row | None, list[Row], list[Row]]:
    """A row of units, if there is one; whole rows, less repeated headers; and last remarks."""
    header = table.header.cells
    blank = [""] * len(header)
    rows = [Row(n, [*cells, *blank][: len(header)]) for n, cells in table.rows if cells != header]
    is_units = rows and not any(rows[0].cells[end].strip("-–()") for end in (first, second))
    under = rows.pop(0) if is_units else None
    remarks: list[Row] = []
    while rows and not rows[-1].cells[second] and _is_remark(rows[-1], first):
        remarks.append(rows.pop())
    return under, rows, remarks


def _is_remark(row: Row, first: int) -> bool:
    """A total or a footnote: nothing like a link that lacks one end."""
    cell = row.cells[first]
    return cell.casefold().strip("`-") in ("", "total", "totals", "sum") or (
        " " in cell and not any(row.cells[1:])
    )

"""Assemble a `Scenario` from the keys of a scenario file, by calling the reader of each part.

The system under diagnosis is given in one of three ways: as a Polish expression (`network`), as a
graph with two terminals (`edges`), or as a file (`model`) that holds a fault tree, a D-matrix or a
saved plan. The figures of the switches, the field work and the settings of the simulation are then
joined to it. The readers of graphs, trees and matrices are imported only when they are needed, to
keep start-up short.
"""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..networks import InputError, parse_formula
from ..networks.errors import located, some_of
from ..simulator.column_use import ColumnUse
from ..simulator.parts import Part
from ..simulator.scenario import Scenario
from .column_names import ColumnNames
from .examples import procedure_paths
from .field_work import REPAIRS, SETUPS, TESTS, FieldWork
from .joining import network_scenario
from .matrix_layout import MATRIX_KEYS
from .measures import Measures
from .records import validated
from .saved_plan import load_plan
from .scenario_file import ScenarioFile
from .switch_table import SwitchTable, read_switch_table
from .table import TABLE_SUFFIXES, file_suffix
from .topology import TOPOLOGY_KEYS, Topology, listed_topology, read_topology
from .workbooks.sheets import without_sheet

FAULT_TREE_SUFFIXES = (".xml", ".dft")
_COLUMN_KEYS = dict.fromkeys(
    ("name", *TOPOLOGY_KEYS, *TESTS.keys, *REPAIRS.keys, *SETUPS.keys, *MATRIX_KEYS)
)
"""Every key to which the user may give a heading under `[columns]`."""
_MOST_NESTING = 6
"""How deep `_in_toml_types` looks. No scenario is deeper, and a dict may contain itself."""


class _Context(NamedTuple):
    """What the reader of each kind of system needs."""

    file: ScenarioFile
    folder: Path
    """Where the paths in `file` start."""
    switches: Any
    """The figures of the switches: a TOML table, the path of a table or a data frame."""
    work: FieldWork
    measures: Measures
    names: ColumnNames
    """What the user's own headings mean."""

    def switch_table(self) -> SwitchTable:
        return read_switch_table(self.switches, self.measures, self.file.defaults, self.names)

    def check_headings(self, columns: tuple[ColumnUse, ...]) -> None:
        """Refuse a heading under `[columns]` that neither `columns` nor the field work has."""
        uses = (*columns, *self.work.columns)
        self.names.check_headings([heading for use in uses for heading in use.headings])


def build_scenario(keys: Mapping[str, Any] | None = None, /, **more: Any) -> Scenario:
    """A scenario from the keys of a scenario file, given as keywords, as a dict or as both.

    `switches`, `tests`, `repairs` and `setups` may each be a dict by name, the path of a table or
    a data frame. `columns` says what any headings of your own mean, as in `load`. Paths
    start at the current folder.

    >>> scenario = build_scenario(
    ...     network="(AND card fibre)",
    ...     defaults={"cost": 5, "mttr": "30 min"},
    ...     switches={"card": {"fit": 1200}, "fibre": {"mtbf": "30 y"}},
    ... )
    >>> scenario.parts[1].mtbf
    262800.0
    """
    stated = _in_toml_types({**(keys or {}), **more})
    return assembled(validated(stated, ScenarioFile), Path(), "the scenario")


def _in_toml_types(value: Any, depth: int = _MOST_NESTING) -> Any:
    """`value` in the types of TOML, without numpy's numbers, paths or keys that are set to None."""
    if depth and isinstance(value, Mapping):
        return {
            str(key): _in_toml_types(each, depth - 1)
            for key, each in value.items()
            if each is not None
        }
    if depth and isinstance(value, list | tuple):
        return [_in_toml_types(each, depth - 1) for each in value]
    if isinstance(value, os.PathLike):
        return str(value)
    is_numpy_scalar = getattr(value, "shape", None) == ()
    return value.item() if is_numpy_scalar else value


def assembled(
    file: ScenarioFile,
    folder: Path,
    title: str | None,
    table_path: Path | None = None,
    shape_only: bool = False,
) -> Scenario:
    """The scenario of `file`, whose paths start at `folder`.

    `title` serves if `file` has none, and is None if the user gave a bare expression or model and
    no scenario file. `table_path` replaces the switches of `file`. With `shape_only`, every switch
    of a network gets p = ½ and cost 1.
    """
    measures = file.measures()
    names = ColumnNames(file.columns)
    names.check_keys(_COLUMN_KEYS)
    switches = table_path or _resolved(file.switches, folder)
    tests = _resolved(file.tests, folder)
    repairs = _resolved(file.repairs, folder)
    setups = _resolved(file.setups, folder)
    work = FieldWork(tests, repairs, setups, file.sites, measures, names)
    context = _Context(file, folder, switches, work, measures, names)
    if file.model is None:
        scenario = _from_network(context, title, shape_only)
    else:
        scenario = _from_model(context, file.model)
        context.check_headings(scenario.columns)
    settings = file.settings(measures)
    if scenario.saved_plan is None:
        scenario = work.joined(replace(scenario, units=measures.units)).described()

    columns = (*scenario.columns, *work.columns)
    column_notes = [note for use in columns for note in use.notes]
    scenario = replace(scenario, settings=settings, columns=columns)
    return replace(
        scenario,
        notes=(
            *column_notes,
            *scenario.notes,
            *scenario.unused_notes(),
            *scenario.unwatched_notes(),
        ),
        title=file.title or title or scenario.title,
        sources=tuple(dict.fromkeys((*scenario.sources, *_table_files(context)))),
        procedure=_procedure_path(file, folder),
    )


def _resolved(given: Any, folder: Path) -> Any:
    """The value of a key that may name a file: text becomes a path, and all else stays."""
    return folder / given if isinstance(given, str) else given


def _table_files(context: _Context) -> list[Path]:
    """The files from which switches, links and field work were read."""
    edges = _resolved(context.file.edges, context.folder)
    sources = [context.switches, edges, *(entries.path for entries in context.work.tables)]
    return [without_sheet(source)[0] for source in sources if isinstance(source, Path)]


def _procedure_path(file: ScenarioFile, folder: Path) -> Path | None:
    """The path of the written procedure. A copy of an example still finds the example's own."""
    path = _resolved(file.procedure, folder)
    if file.procedure and not without_sheet(path)[0].exists():
        return procedure_paths().get(file.procedure, path)
    return path


def _from_network(context: _Context, title: str | None, shape_only: bool) -> Scenario:
    """The scenario of an expression, or of a graph with two terminals."""
    file = context.file
    _refuse_mission_time(file)
    table = context.switch_table()
    columns = table.entries.columns
    notes: tuple[str, ...] = ()
    if file.edges is None:
        with located("network" if title else "the expression"):
            formula = parse_formula(file.network or "")
        if table.defaults:  # then a switch needs no entry of its own
            table = table.over({name: {} for name in formula.names})
    else:
        from .mesh_circuit import circuit_of

        topology = _topology(file.edges, context)
        columns = topology.columns + columns
        notes = topology.notes
        formula, table = circuit_of(file, topology, table, context.measures)
    context.check_headings(columns)
    placeholder = Part(p=0.5, cost=1, duration=0)
    parts = dict.fromkeys(formula.names, placeholder) if shape_only else table.parts
    # Without a scenario file, a mismatch between expression and table is put down to the table.
    with nullcontext() if title else located(table.path):
        scenario = network_scenario("the expression", formula, parts, context.work.switches_read)
    return replace(scenario, notes=notes + scenario.notes, columns=columns)


def _topology(edges: str | list[list[str | int]], context: _Context) -> Topology:
    if isinstance(edges, str):
        return read_topology(context.folder / edges, context.measures, context.names)
    with located("edges"):
        return listed_topology(edges)


def _from_model(context: _Context, model: str | list[str]) -> Scenario:
    """The scenario of a fault tree, a saved plan or a D-matrix, which the suffix tells apart."""
    file_names = [model] if isinstance(model, str) else model
    if not file_names:
        raise InputError("the model has no file; name one")
    paths, tops = zip(*(without_top(context.folder / name) for name in file_names), strict=True)
    path = paths[0]
    suffix = file_suffix(path)
    if suffix in FAULT_TREE_SUFFIXES:
        top_event = next(filter(None, tops), None)
        return _from_fault_tree(context, paths, top_event)
    if len(paths) > 1:
        raise InputError(
            f"{some_of(file_names)}: only a fault tree may come in several files; give one input, "
            "with an expression in quotes and a switch table after --switches"
        )
    with located(path):
        if suffix in (".gml", ".graphml"):
            raise InputError(_needs_terminals(path))
        if suffix not in (".json", *TABLE_SUFFIXES):
            cause = "its kind is not known" if os.path.exists(path) else "there is no such file"
            raise InputError(f"{cause}; give a .toml, .csv, .xlsx, .xml, .dft or .json file")
        _refuse_mission_time(context.file)
    return _from_saved_plan(context, path) if suffix == ".json" else _from_matrix(context, path)


def _from_fault_tree(context: _Context, paths: tuple[Path, ...], top_event: str | None) -> Scenario:
    from .fault_tree import read_fault_tree
    from .tree_model import Mission

    switches = context.switches
    if isinstance(switches, Path) and switches.suffix.casefold() in FAULT_TREE_SUFFIXES:
        # The figures of the basic events are in one more file of the tree, and not in a table.
        paths = (*paths, switches)
        context = context._replace(switches={})
    table = context.switch_table()
    is_restore_job = context.file.simulation.get("job") == "restore"
    mission = Mission(context.file.mission_time, context.measures.time, is_restore_job)
    scenario = read_fault_tree(paths, table, mission, top_event, context.work.switches_read)
    return replace(scenario, columns=table.entries.columns)


def _from_saved_plan(context: _Context, path: Path) -> Scenario:
    has_switches = not isinstance(context.switches, Mapping) or context.switches
    has_field_work = any(entries.figures for entries in context.work.tables)
    if context.file.defaults or has_switches or has_field_work:
        raise InputError(f"{path}: it holds its own figures; leave out the switch table")
    saved = load_plan(path)
    units = saved.problem.actions.units
    return Scenario(path.stem, saved.problem, sources=(path,), saved_plan=saved, units=units)


def _from_matrix(context: _Context, path: Path) -> Scenario:
    """The scenario of a D-matrix. A table of another kind is refused with advice on its use."""
    from .matrix_file import read_matrix

    try:
        matrix_work = read_matrix(path, context.measures, context.names)
    except InputError as error:
        if _is_link_table(path, context.measures):
            raise InputError(f"{path}: {_needs_terminals(path)}") from error
        if _is_switch_table(path):
            raise InputError(
                f"{path}: a switch table does not say how its switches are wired; give an "
                "expression and --switches, or name the table in a scenario (.toml)"
            ) from error
        raise
    table = context.switch_table()
    workbook, sheet = without_sheet(path)
    scenario = matrix_work.scenario(sheet or path.stem, context.work, table, context.measures)
    return replace(scenario, sources=(workbook,), columns=scenario.columns + table.entries.columns)


def _needs_terminals(path: Path) -> str:
    mend = f'name it in a scenario (.toml): edges = "{path.name}", with its terminals'
    return f"a graph does not say which two sites must stay joined; {mend}"


def _is_link_table(path: Path, measures: Measures) -> bool:
    try:
        return bool(read_topology(path, measures).spans)
    except InputError:
        return False


def _is_switch_table(path: Path) -> bool:
    try:
        return any(part.cost is not None for part in read_switch_table(path).parts.values())
    except InputError:
        return False


def without_top(path: Path) -> tuple[Path, str | None]:
    """Split "tree.xml:gate", which names the top event of a fault tree that has several."""
    file, _, top = str(path).rpartition(":")
    return (Path(file), top) if file.casefold().endswith(FAULT_TREE_SUFFIXES) else (path, None)


def _refuse_mission_time(file: ScenarioFile) -> None:
    if file.mission_time is not None:
        raise InputError("a mission time applies to fault trees only; leave it out")

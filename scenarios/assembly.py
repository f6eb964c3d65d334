"""From the keys of a scenario to the scenario itself."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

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
from .switch_table import read_switch_table
from .table import TABLE_SUFFIXES, file_suffix
from .topology import TOPOLOGY_KEYS, Topology, listed_topology, read_topology
from .workbooks.sheets import without_sheet

FAULT_TREE_SUFFIXES = (".xml", ".dft")
_COLUMN_KEYS = dict.fromkeys(
    ("name", *TOPOLOGY_KEYS, *TESTS.keys, *REPAIRS.keys, *SETUPS.keys, *MATRIX_KEYS)
)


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
    said = _plain({**(keys or {}), **more})
    return assembled(validated(said, ScenarioFile), Path(), "the scenario")


def _plain(value: Any, depth: int = 6) -> Any:
    """`value` in the types of TOML, without numpy's numbers, paths or keys that are set to None."""
    if depth and isinstance(value, Mapping):
        return {str(k): _plain(v, depth - 1) for k, v in value.items() if v is not None}
    if depth and isinstance(value, list | tuple):
        return [_plain(each, depth - 1) for each in value]
    if isinstance(value, os.PathLike):
        return str(value)
    return value.item() if getattr(value, "shape", None) == () else value


def assembled(
    file: ScenarioFile,
    folder: Path,
    title: str | None,
    table_path: Path | None = None,
    shape_only: bool = False,
) -> Scenario:
    """The scenario of `file`, whose paths start at `folder`. `table_path` replaces its switches."""

    def source(given: Any) -> Any:
        return folder / given if isinstance(given, str) else given

    measures = file.measures()
    names = ColumnNames(file.columns)
    names.check_keys(_COLUMN_KEYS)
    switches = table_path or source(file.switches)
    tests, repairs, setups = map(source, (file.tests, file.repairs, file.setups))
    work = FieldWork(tests, repairs, setups, file.sites, measures, names)
    if file.model is None:
        _refuse_mission_time(file)
        table = read_switch_table(switches, measures, file.defaults, names)
        columns, notes = table.entries.columns, ()
        if file.edges is None:
            with located("network" if title else "the expression"):
                formula = parse_formula(file.network or "")
            table = table.over({name: {} for name in formula.names}) if table.defaults else table
        else:
            from .mesh_circuit import circuit_of

            topology = _topology(file.edges, folder, measures, names)
            columns, notes = topology.columns + columns, topology.notes
            formula, table = circuit_of(file, topology, table, measures)
        _check_headings(names, columns, work)
        even = Part(p=0.5, cost=1, duration=0)
        parts = dict.fromkeys(formula.names, even) if shape_only else table.parts
        with nullcontext() if title else located(table.path):
            scenario = network_scenario("the expression", formula, parts, work.switches_read)
        scenario = replace(scenario, notes=notes + scenario.notes, columns=columns)
    else:
        scenario = _model(folder, file, switches, work, measures, names)
        _check_headings(names, scenario.columns, work)
    settings = file.settings(measures)
    if scenario.saved_plan is None:
        scenario = work.joined(replace(scenario, units=measures.units)).described()
    procedure = source(file.procedure)
    if file.procedure and not without_sheet(procedure)[0].exists():  # as in a copy of an example
        procedure = procedure_paths().get(file.procedure, procedure)
    tables = [switches, source(file.edges), *(entries.path for entries in work.tables)]
    files = [without_sheet(path)[0] for path in tables if isinstance(path, Path)]
    columns = (*scenario.columns, *work.columns)
    unused = [note for use in columns for note in use.notes]
    scenario = replace(scenario, settings=settings, columns=columns)
    return replace(
        scenario,
        notes=(*unused, *scenario.notes, *scenario.unused_notes(), *scenario.unwatched_notes()),
        title=file.title or title or scenario.title,
        sources=tuple(dict.fromkeys((*scenario.sources, *files))),
        procedure=procedure,
    )


def _topology(
    edges: str | list[list[str | int]], folder: Path, measures: Measures, names: ColumnNames
) -> Topology:
    if isinstance(edges, str):
        return read_topology(folder / edges, measures, names)
    with located("edges"):
        return listed_topology(edges)


def _check_headings(names: ColumnNames, columns: tuple[ColumnUse, ...], work: FieldWork) -> None:
    names.check_headings([heading for use in (*columns, *work.columns) for heading in use.headings])


def _model(
    folder: Path,
    file: ScenarioFile,
    switches: Any,
    work: FieldWork,
    measures: Measures,
    own_names: ColumnNames,
) -> Scenario:
    names = [file.model] if isinstance(file.model, str) else file.model
    if not names:
        raise InputError("the model has no file; name one")
    paths, tops = zip(*(without_top(folder / name) for name in names), strict=True)
    path, suffix = paths[0], file_suffix(paths[0])
    if suffix in FAULT_TREE_SUFFIXES:
        from .fault_tree import read_fault_tree
        from .tree_model import Mission

        if isinstance(switches, Path) and switches.suffix.casefold() in FAULT_TREE_SUFFIXES:
            paths, switches = (*paths, switches), {}
        table = read_switch_table(switches, measures, file.defaults, own_names)
        mission = Mission(file.mission_time, measures.time, file.simulation.get("job") == "restore")
        top = next(filter(None, tops), None)
        scenario = read_fault_tree(paths, table, mission, top, work.switches_read)
        return replace(scenario, columns=table.entries.columns)
    if len(paths) > 1:
        raise InputError(
            f"{some_of(names)}: only a fault tree may come in several files; give one input, "
            "with an expression in quotes and a switch table after --switches"
        )
    with located(path):
        if suffix in (".gml", ".graphml"):
            raise InputError(_needs_terminals(path))
        if suffix not in (".json", *TABLE_SUFFIXES):
            cause = "its kind is not known" if os.path.exists(path) else "there is no such file"
            raise InputError(f"{cause}; give a .toml, .csv, .xlsx, .xml, .dft or .json file")
        _refuse_mission_time(file)
        given = file.defaults or not isinstance(switches, Mapping) or switches
        if suffix == ".json" and (given or any(entries.figures for entries in work.tables)):
            raise InputError("it holds its own figures; leave out the switch table")
    if suffix == ".json":
        saved = load_plan(path)
        units = saved.problem.figure_units
        return Scenario(path.stem, saved.problem, sources=(path,), saved_plan=saved, units=units)
    from .matrix_file import read_matrix

    try:
        found = read_matrix(path, measures, own_names)
    except InputError as error:
        if _is_link_table(path, measures):
            raise InputError(f"{path}: {_needs_terminals(path)}") from error
        if _is_switch_table(path):
            raise InputError(
                f"{path}: a switch table does not say how its switches are wired; give an "
                "expression and --switches, or name the table in a scenario (.toml)"
            ) from error
        raise
    table = read_switch_table(switches, measures, file.defaults, own_names)
    workbook, sheet = without_sheet(path)
    scenario = found.scenario(sheet or path.stem, work, table, measures)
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

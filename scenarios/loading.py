"""Load a scenario from whatever the user names: an example, an expression or a file of any kind.

Each input is put in the form of a `ScenarioFile`, from which `assembly.py` builds the scenario.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..networks import InputError, parse_formula
from ..networks.errors import located, suggestion
from ..simulator.scenario import Scenario
from .assembly import FAULT_TREE_SUFFIXES, assembled, without_top
from .column_names import Columns, merged_columns
from .examples import example_paths
from .scenario_file import ScenarioFile, read_scenario_file
from .table import TABLE_SUFFIXES
from .workbooks.sheets import without_sheet


def load(
    source: str | Path | Iterable[str | Path],
    switches: str | Path | None = None,
    mission_time: float | str | None = None,
    *,
    columns: Columns | None = None,
    shape_only: bool = False,
) -> Scenario:
    """Read an example's name, a Polish expression, or a file of any supported kind.

    A fault tree may be a list of files. `switches` is a switch table, and replaces the one that a
    scenario file names. `mission_time`, such as "1 y", turns a fault tree's rates into
    probabilities. `columns` says what headings of your own mean, as in
    `{"mtbf": "Life (y)", "ignore": ["Weight"]}`, over any that a scenario file gives. With
    `shape_only`, for work in symbols, a network needs no figures and every switch gets p = ½ and
    cost 1.

    >>> load("banks").problem.names[:2]
    ('T1', 'T2')
    """
    if not isinstance(switches, str | os.PathLike | None):
        raise InputError("switches is the path of a table; build_scenario takes figures in code")
    table_path = None if switches is None else Path(switches)
    own_headings = merged_columns({}, columns)
    if not isinstance(source, str | os.PathLike):
        sources = list(source) if isinstance(source, Iterable) else [source]
        if not all(isinstance(each, str | os.PathLike) for each in sources):
            raise InputError("give a path, an example's name or an expression; see build_scenario")
        if len(sources) != 1:
            file = ScenarioFile(
                model=list(map(str, sources)), mission_time=mission_time, columns=own_headings
            )
            return assembled(file, Path(), None, table_path)
        [source] = sources
    path = example_paths().get(source) if isinstance(source, str) else None
    if path is None and isinstance(source, str) and _is_expression(source, table_path):
        if table_path is None and not shape_only:
            with located("the expression"):
                parse_formula(source)  # a fault in the expression is the first thing to mend
            raise InputError("the expression has no figures; add --switches with name,p,cost")
        file = ScenarioFile(network=source, columns=own_headings)
        return assembled(file, Path(), None, table_path, shape_only)

    path = path or Path(source)
    if not path.suffix and not os.path.exists(path):
        mend = suggestion(str(source), example_paths())
        raise InputError(f"{source}: there is no such file or example; {mend}")
    if path.suffix.casefold() != ".toml":
        file = ScenarioFile(model=str(path), mission_time=mission_time, columns=own_headings)
        return assembled(file, Path(), None, table_path)
    with located(source):
        file = read_scenario_file(path)
        file.mission_time = file.mission_time if mission_time is None else mission_time
        file.columns = merged_columns(file.columns, columns)
        scenario = assembled(file, path.parent, path.stem, table_path, shape_only)
    return replace(scenario, sources=(path, *scenario.sources))


def _is_expression(text: str, table_path: Path | None) -> bool:
    """Whether `text` is meant as an expression. A bare word is one only beside a switch table."""
    if os.path.exists(without_top(Path(text))[0]):
        return False
    file, _ = without_sheet(Path(text))
    suffixes = ".toml", ".json", *TABLE_SUFFIXES, *FAULT_TREE_SUFFIXES
    is_file_name = str(file).casefold().endswith(suffixes)
    return not is_file_name and (table_path is not None or "(" in text or ")" in text)

"""Read a fault tree as a scenario: a basic event is an open switch, the top event an open circuit.

`open_psa.py` and `galileo.py` parse the two formats. This module joins the tree's failure laws to
the user's switch table, which gives the costs of tests and may replace the tree's chances.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..networks.errors import InputError, LimitError, located, some_of
from ..simulator.scenario import Scenario
from .files import read_bytes, read_text
from .galileo import read_galileo
from .joining import network_scenario
from .names import matched
from .open_psa import read_open_psa
from .switch_table import CHANCE_KEYS, SwitchTable
from .tree_model import FaultTree, Mission, TimeNeededError

MAX_TREE_BYTES = 20_000_000


def read_fault_tree(
    paths: Sequence[Path],
    table: SwitchTable,
    mission: Mission,
    top: str | None = None,
    keep: Collection[str] = (),
) -> Scenario:
    """Read a model from Open-PSA `.xml` files, or from static Galileo `.dft` files.

    The switch table gives the costs of all tests, and its chances replace the tree's. `top` names
    the gate to take as the top event, where a model has several.
    """
    tree = read_tree(*paths, mission=mission, top=top)
    used = set(tree.formula.names)
    with located(table.path or "[switches]"):
        own = matched(tuple(tree.listed), table.entries.figures)
    with _in_model(paths):
        figures = {
            name: _figures(name, own.get(name, {}), table.defaults, tree, mission)
            for name in tree.listed
            if name in used
        }
    of_tree = {name: figures.get(name, {}) for name in tree.listed}
    rows = table.over(of_tree).parts
    notes = list(tree.notes)
    if lacking := [name for name in figures if rows[name].testable and rows[name].cost is None]:
        if any(row.cost is not None for row in rows.values()):
            place = table.path or "[switches]"
            raise InputError(f"{place}: it has no cost for {some_of(lacking)}; add them")
        rows = table.over({name: each | {"cost": 1} for name, each in of_tree.items()}).parts
        notes.append("A fault tree holds no test costs, so every test costs 1; see --switches.")
    if replaced := [name for name in figures if CHANCE_KEYS & {*own.get(name, ())}]:
        notes.append(f"The switch table's chances are used for {some_of(replaced)}.")
    if timed := [name for name in figures if "mtbf" in figures[name]]:
        notes.append(f"The chances of {some_of(timed)} are those of the long run, with repairs.")
    with _in_model(paths):
        parts = {name: row for name, row in rows.items() if name in used}
        scenario = network_scenario(paths[0].stem, tree.formula, parts, keep)
    return replace(scenario, notes=(*notes, *scenario.notes), sources=tuple(paths))


def read_tree(*paths: Path, mission: Mission | None = None, top: str | None = None) -> FaultTree:
    """The gates and probabilities of a model in one or more files, before any network is built."""
    suffix = paths[0].suffix.casefold()
    files: dict[str, Any] = {}
    for path in paths:
        with located(path):
            if path.suffix.casefold() != suffix:
                raise InputError(f"it is no {suffix} file, so it is not part of {paths[0]}")
            if path.is_file() and path.stat().st_size > MAX_TREE_BYTES:
                raise LimitError(f"it is over the limit of {MAX_TREE_BYTES // 10**6} MB; split it")
            files[str(path)] = read_bytes(path) if suffix == ".xml" else read_text(path)
    read = read_open_psa if suffix == ".xml" else read_galileo
    with _in_model(paths):
        return read(files, mission or Mission(), top)


def _in_model(paths: Sequence[Path]) -> AbstractContextManager[None]:
    """Put the model's file in front of errors. With several files, each error names its own."""
    return located(paths[0]) if len(set(paths)) == 1 else nullcontext()


def _figures(
    name: str, own: Any, defaults: Mapping[str, Any], tree: FaultTree, mission: Mission
) -> dict[str, float]:
    """What the tree adds to a basic event's `own` figures, which are from the switch table.

    That is its chance q at the mission time. It is its mean times instead if the mission has no
    end, or if q needs a mission time and none was given.
    """
    if not isinstance(own, Mapping) or own.keys() & {"p", "q"}:
        return {}
    if "mtbf" in own:
        times = {} if "mttr" in own else _mean_times(tree, name)
        return {"mttr": times["mttr"]} if "mttr" in times else {}
    if mission.is_endless:
        times = _mean_times(tree, name)
        if times:
            return times
    try:
        q = tree.probability(name)
    except TimeNeededError as place:
        times = _mean_times(tree, name)
        if times and "mttr" in {*times, *own, *defaults}:
            return times
        mend = "add --mission-time"
        if times:
            mend += f", or give {name!r} an mttr for the long run"
        raise InputError(f"{place}: its probability depends on time; {mend}") from None
    if q is None and not CHANCE_KEYS & defaults.keys():
        raise InputError(
            f"the basic event {name!r} has no probability; check its name, "
            "or name the file that holds its data too, or give one by --switches"
        )
    return {} if q is None else {"q": q}


def _mean_times(tree: FaultTree, name: str) -> dict[str, float]:
    """The keys of a switch that the law of a basic event gives. Empty if it has no mean life."""
    life = tree.life(name)
    if life is None:
        return {}
    return {key: value for key, value in life._asdict().items() if value is not None}

"""The strategies that a user names for a comparison, with any files among them opened."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from ..networks.errors import InputError
from ..simulator.lineup import Roster
from ..simulator.scenario import Scenario
from ..strategies.core.policy import AnyStrategy, Ready
from ..strategies.registry import name_of
from .planning import opened
from .workbooks.sheets import without_sheet

Entry: TypeAlias = AnyStrategy | Path

Strategies: TypeAlias = Entry | Iterable[Entry] | Mapping[str, Entry] | None
"""One, several, or a dict that names them. None asks for the usual ones."""


def named_entries(strategies: Strategies) -> dict[str, Entry] | None:
    if strategies is None:
        return None
    named: dict[str, Entry] = {}
    if isinstance(strategies, Mapping):
        named = {str(name): _tidied(entry) for name, entry in strategies.items()}
    else:
        if isinstance(strategies, str):
            strategies = strategies.split(",")
        elif isinstance(strategies, Ready) or not isinstance(strategies, Iterable):
            strategies = [strategies]
        for entry in map(_tidied, strategies):
            if entry != "" and entry not in named.values():
                named[_unused(name_of(entry), named)] = entry
    if not named:
        raise InputError("no strategy is named; write them like auto,listed")
    return named


def roster_of(scenario: Scenario, named: Mapping[str, Entry] | None) -> Roster:
    strategies = {name: opened(entry) for name, entry in named.items()} if named else None
    if (today := scenario.procedure) is None:
        return Roster(strategies)
    files = {name: file_of(entry) for name, entry in (named or {}).items()}
    same = (name for name, file in files.items() if file and file.resolve() == today.resolve())
    return Roster(strategies, (next(same, _unused(today.name, files)), opened(today)))


def file_of(entry: Entry) -> Path | None:
    """The file that an entry is read from, if any: `rule.py:function`, or a plan's."""
    if not isinstance(entry, str | Path):
        return None
    text = str(entry).strip()
    if ".py:" in text:
        return Path(text.rpartition(":")[0])
    file, _ = without_sheet(Path(text))
    return file if file.suffix[1:].isalpha() else None


def _tidied(entry: Entry) -> AnyStrategy:
    if not isinstance(entry, str | Path):
        return entry
    return str(entry).strip() if file_of(entry) else str(entry).strip().casefold()


def _unused(name: str, named: Mapping[str, object]) -> str:
    return f"{name} ({len(named) + 1})" if name in named else name

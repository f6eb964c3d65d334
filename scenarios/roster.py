"""The strategies that a user names for a comparison, with any files among them opened.

There are two steps. `named_entries` gives each strategy the name under which its results are shown.
`roster_of` then opens the files, and adds today's procedure. A sweep's checkpoint needs the entries
between the two, while they still name their files.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from ..networks.errors import InputError
from ..simulator.lineup import Roster
from ..simulator.scenario import Scenario
from ..strategies.core.policy import AnyStrategy, Ready
from ..strategies.registry import name_of
from .planning import open_strategy
from .workbooks.sheets import without_sheet

Entry: TypeAlias = AnyStrategy | Path
"""A strategy as the user gave it: a name, a function, a plan, or the path of a file."""

Strategies: TypeAlias = Entry | Iterable[Entry] | Mapping[str, Entry] | None
"""One, several, or a dict that names them. None asks for the usual ones."""


def named_entries(strategies: Strategies) -> dict[str, Entry] | None:
    """Each entry by the name to show for it. None if the usual strategies are asked for."""
    if strategies is None:
        return None
    named: dict[str, Entry] = {}
    if isinstance(strategies, Mapping):
        named = {str(name): _normalised(entry) for name, entry in strategies.items()}
    else:
        for entry in map(_normalised, _entries_in(strategies)):
            if entry != "" and entry not in named.values():
                named[_unique_name(name_of(entry), named)] = entry
    if not named:
        raise InputError("no strategy is named; write them like auto,listed")
    return named


def roster_of(scenario: Scenario, named: Mapping[str, Entry] | None) -> Roster:
    """The entries with their files opened, and the scenario's procedure if it has one."""
    strategies = None
    if named:
        strategies = {name: open_strategy(entry) for name, entry in named.items()}
    procedure = scenario.procedure
    if procedure is None:
        return Roster(strategies)
    name = _name_of_procedure(procedure, named or {})
    return Roster(strategies, (name, open_strategy(procedure)))


def file_of(entry: Entry) -> Path | None:
    """The file that an entry is read from, if any: that of `rule.py:function`, or of a plan."""
    if not isinstance(entry, str | Path):
        return None
    text = str(entry).strip()
    if ".py:" in text:
        file_name, _, _ = text.rpartition(":")
        return Path(file_name)
    file, _ = without_sheet(Path(text))
    has_file_suffix = file.suffix[1:].isalpha()  # a dot in a number does not make a file
    return file if has_file_suffix else None


def _entries_in(strategies: Entry | Iterable[Entry]) -> Iterable[Entry]:
    if isinstance(strategies, str):
        return strategies.split(",")
    # A plan can be iterated over, for its steps, but it is one entry.
    if isinstance(strategies, Ready) or not isinstance(strategies, Iterable):
        return [strategies]
    return strategies


def _normalised(entry: Entry) -> AnyStrategy:
    """A name or a path as text with no outer spaces. A name is put in lower case too."""
    if not isinstance(entry, str | Path):
        return entry
    text = str(entry).strip()
    return text if file_of(entry) else text.casefold()


def _name_of_procedure(procedure: Path, named: Mapping[str, Entry]) -> str:
    """The name of the entry that is read from the same file, so that it runs once; or a new one."""
    for name, entry in named.items():
        file = file_of(entry)
        if file and file.resolve() == procedure.resolve():
            return name
    return _unique_name(procedure.name, named)


def _unique_name(name: str, taken: Mapping[str, object]) -> str:
    """`name`, with its place in the list added if another entry has it already."""
    return f"{name} ({len(taken) + 1})" if name in taken else name

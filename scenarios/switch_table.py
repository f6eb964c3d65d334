"""The figures of the switches, from a table or from TOML, over their defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..networks.errors import InputError, located
from ..simulator.parts import CLOCK_KEYS, Part
from .column_names import ColumnNames
from .entries import Entries, EntryKind, read_entries
from .measures import RATE_KEYS, Measures
from .names import matched
from .records import validated

SWITCHES = EntryKind("switch", (*Part.__struct_fields__, *RATE_KEYS), "name,p,cost")

CHANCE_KEYS = {"p", "q", "mtbf"}
_RIVALS = CHANCE_KEYS, {"life_shape", "life_sigma"}, {"repair_shape", "repair_sigma"}
"""Keys that say the same in different ways. One of a switch's own puts aside the defaults."""


@dataclass(frozen=True)
class SwitchTable:
    entries: Entries = field(default_factory=lambda: Entries({}))
    defaults: Mapping[str, Any] = field(default_factory=dict[str, Any])

    @property
    def path(self) -> Path | None:
        return self.entries.path

    @cached_property
    def parts(self) -> dict[str, Part]:
        """In the file's order."""
        parts: dict[str, Part] = {}
        for name, own in self.entries.figures.items():
            try:
                parts[name] = validated(_layered(self.defaults, own), Part)
            except InputError as error:
                raise InputError(f"{self.entries.place('switch', name)}: {error}") from None
        return parts

    def over(self, beneath: Mapping[str, Mapping[str, Any]]) -> "SwitchTable":
        """A row for each switch of `beneath`, whose figures yield to the table, not to defaults."""
        own = matched(tuple(beneath), self.entries.figures)
        figures = {name: _layered(beneath[name], own.get(name, {})) for name in [*own, *beneath]}
        return replace(self, entries=self.entries._replace(figures=figures))


def read_switch_table(
    source: Any,
    measures: Measures | None = None,
    defaults: Mapping[str, Any] | None = None,
    names: ColumnNames | None = None,
) -> SwitchTable:
    """`source` is the path of a table, a data frame, or the figures by name."""
    measures = measures or Measures()
    entries = read_entries(source, SWITCHES, measures, names)
    with located("[defaults]"):
        figures = measures.figures(defaults or {})
        validated(_layered({} if "true_q" in figures else {"mtbf": 1}, figures), Part)
    entries.refuse_stand_ins("switch", figures)
    return SwitchTable(entries, figures)


def _layered(beneath: Mapping[str, Any], own: Any) -> Any:
    if not beneath or not isinstance(own, Mapping):
        return own
    aside = {key for rivals in _RIVALS if not rivals.isdisjoint(own) for key in rivals}
    if "mtbf" in own:
        aside.add("true_q")
    elif "mtbf" in aside:
        aside.update(CLOCK_KEYS)
    return {key: value for key, value in beneath.items() if key not in aside} | dict(own)

"""The switch table: the figures of each switch, from a table or from TOML, over their defaults."""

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
"""The three ways to say how likely a switch is to be open."""
_ALTERNATIVES = CHANCE_KEYS, {"life_shape", "life_sigma"}, {"repair_shape", "repair_sigma"}
"""Sets of keys that say one thing in different ways. A switch's own overrules its whole set."""


@dataclass(frozen=True)
class SwitchTable:
    """The figures that each switch states, and those of `[defaults]`, in the scenario's units."""

    entries: Entries = field(default_factory=lambda: Entries({}))
    defaults: Mapping[str, Any] = field(default_factory=dict[str, Any])

    @property
    def path(self) -> Path | None:
        return self.entries.path

    @cached_property
    def parts(self) -> dict[str, Part]:
        """Each switch with its defaults filled in and its figures checked, in the file's order."""
        parts: dict[str, Part] = {}
        for name, own in self.entries.figures.items():
            try:
                parts[name] = validated(_layered(self.defaults, own), Part)
            except InputError as error:
                raise InputError(f"{self.entries.place('switch', name)}: {error}") from None
        return parts

    def over(self, beneath: Mapping[str, Mapping[str, Any]]) -> "SwitchTable":
        """The table laid over the figures `beneath`, such as those of a graph file or a fault tree.

        The result has a row for each switch of `beneath`. A figure of the table counts first, then
        one of `beneath`, and last a default.
        """
        own = matched(tuple(beneath), self.entries.figures)
        figures = {name: _layered(beneath[name], own.get(name, {})) for name in [*own, *beneath]}
        return replace(self, entries=self.entries._replace(figures=figures))


def read_switch_table(
    source: Any,
    measures: Measures | None = None,
    defaults: Mapping[str, Any] | None = None,
    names: ColumnNames | None = None,
) -> SwitchTable:
    """The switch table in `source`: the path of a table, a data frame, or the figures by name."""
    measures = measures or Measures()
    entries = read_entries(source, SWITCHES, measures, names)
    with located("[defaults]"):
        figures = measures.figures(defaults or {})
        # Defaults such as life_shape are valid only beside an mtbf, which each switch may bring.
        stand_in = {} if "true_q" in figures else {"mtbf": 1}
        validated(_layered(stand_in, figures), Part)
    entries.refuse_stand_ins("switch", figures)
    return SwitchTable(entries, figures)


def _layered(beneath: Mapping[str, Any], own: Any) -> Any:
    """A switch's `own` figures, and those of `beneath` that do not conflict with them."""
    if not beneath or not isinstance(own, Mapping):
        return own
    overruled = {
        key
        for alternatives in _ALTERNATIVES
        if not alternatives.isdisjoint(own)
        for key in alternatives
    }
    if "mtbf" in own:
        overruled.add("true_q")
    elif "mtbf" in overruled:  # it has p or q, so the keys that need an mtbf do not apply
        overruled.update(CLOCK_KEYS)
    return {key: value for key, value in beneath.items() if key not in overruled} | dict(own)

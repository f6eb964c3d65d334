"""The keys of a scenario file, which is TOML, and the checks on how they go together."""

import re
from math import isclose
from pathlib import Path
from typing import Any

import msgspec
import rtoml

from ..networks import InputError
from ..networks.errors import located
from ..networks.units import HOURS
from ..simulator.settings import Settings
from .files import read_text
from .measures import Measures
from .records import refuse_unknown, validated

FORMAT_VERSION = 1
_YEAR_TOLERANCE = 0.005
"""How far a stated year may be from ours, so that 365 and 365.25 days both count as one."""
_LONGEST_QUOTE = 80
"""The most characters of a faulty line that a message shows."""


class ScenarioFile(msgspec.Struct, forbid_unknown_fields=True):
    """A scenario file as it was typed. It gives exactly one of `network`, `edges` and `model`."""

    format: int = FORMAT_VERSION
    title: str | None = None
    network: str | None = None
    """The circuit as a Polish expression."""
    terminals: tuple[str | int, str | int] | None = None
    """The two sites of `edges` that must stay joined."""
    edges: list[list[str | int]] | str | None = None
    """The links, or the path of a table, a GML file or a GraphML file of them."""
    nodes: dict[str, Any] = {}
    """Figures for every site of the edges, which then can fail."""
    per_km: dict[str, Any] = {}
    """What each kilometre adds to the figures of a link."""
    model: str | list[str] | None = None
    """The path of a D-matrix, or those of the files of a fault tree."""
    mission_time: float | str | None = None
    """The time at which the laws of a fault tree are turned into probabilities."""
    cost_unit: str | None = None
    time_unit: str | None = None
    procedure: str | None = None
    """The path of the written procedure that is in use today."""
    columns: dict[str, str | list[str]] = {}
    """The user's own headings for some keys, in any of the tables; and those to ignore."""
    defaults: dict[str, Any] = {}
    """The figures of every switch that does not state its own."""
    switches: Any = {}
    """Like `tests`, `repairs` and `setups`: figures by name, a table's path or a data frame."""
    tests: Any = {}
    repairs: Any = {}
    setups: Any = {}
    sites: dict[str, Any] = {}
    """The crew's base, and the routes between sites."""
    simulation: dict[str, Any] = {}
    """The keys of `Settings`."""

    def __post_init__(self) -> None:
        if self.format != FORMAT_VERSION:
            raise InputError(f"format {self.format} is not known here; upgrade switchdiag")
        if sum(part is not None for part in (self.network, self.edges, self.model)) != 1:
            raise InputError('give one of network, edges and model, as in network = "(AND a b)"')
        if (self.terminals is None) != (self.edges is None):
            raise InputError('edges and terminals go together, as in terminals = ["in", "out"]')
        if self.edges is None and (self.nodes or self.per_km):
            raise InputError(
                "[nodes] and [per_km] describe the sites and links of edges; add those"
            )

    def measures(self) -> Measures:
        """The scenario's units. Without a `time_unit`, a `year` of 365 says that times are days."""
        year = self.simulation.get("year")
        hours = HOURS["y"] / year if isinstance(year, int | float) and year else 1
        implied = (unit for unit in HOURS if isclose(HOURS[unit], hours, rel_tol=_YEAR_TOLERANCE))
        return Measures(self.cost_unit, self.time_unit or next(implied, "h"))

    def settings(self, measures: Measures) -> Settings:
        """The `[simulation]` table, checked and in the units of `measures`."""
        with located("[simulation]"):
            # The length of an hour follows from the unit of time, and is not the user's to set.
            known = [key for key in Settings.__struct_fields__ if key != "hour"]
            refuse_unknown(self.simulation, known)
            hour = 1 / measures.units.hours
            stated = {"hour": hour, "year": HOURS["y"] * hour} | measures.figures(self.simulation)
            causes = stated.get("common_causes")
            if isinstance(causes, list):
                with located("common_causes"):
                    stated["common_causes"] = list(map(measures.figures, causes))
            return validated(stated, Settings)


def read_scenario_file(path: Path) -> ScenarioFile:
    text = read_text(path)
    try:
        data = rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        line = ""
        if place := re.search(r"at line (\d+)", str(error)):
            faulty = text.split("\n")[int(place[1]) - 1]
            line = f", in {faulty.strip()[:_LONGEST_QUOTE]!r}"
        mend = 'write numbers like 0.9, and units or names with spaces or accents in "quotes"'
        raise InputError(f"it is not valid TOML: {error}{line}; {mend}") from None
    return validated(data, ScenarioFile)

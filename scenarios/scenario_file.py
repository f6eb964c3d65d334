"""The keys of a scenario file."""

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


class ScenarioFile(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT_VERSION
    title: str | None = None
    network: str | None = None
    terminals: tuple[str | int, str | int] | None = None
    edges: list[list[str | int]] | str | None = None
    """The links, or the path of a table, a GML file or a GraphML file of them."""
    nodes: dict[str, Any] = {}
    """Figures for every site of the edges, which then can fail."""
    per_km: dict[str, Any] = {}
    """What each kilometre adds to the figures of a link."""
    model: str | list[str] | None = None
    """The path of a D-matrix, or those of the files of a fault tree."""
    mission_time: float | str | None = None
    cost_unit: str | None = None
    time_unit: str | None = None
    procedure: str | None = None
    columns: dict[str, str | list[str]] = {}
    """The user's own headings for some keys, in any of the tables; and those to ignore."""
    defaults: dict[str, Any] = {}
    switches: Any = {}
    """Like `tests`, `repairs` and `setups`: figures by name, a table's path or a data frame."""
    tests: Any = {}
    repairs: Any = {}
    setups: Any = {}
    sites: dict[str, Any] = {}
    simulation: dict[str, Any] = {}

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
        """A `year` of 365 says that times are in days, as well as `time_unit` does."""
        year = self.simulation.get("year")
        hours = HOURS["y"] / year if isinstance(year, int | float) and year else 1
        implied = (unit for unit in HOURS if isclose(HOURS[unit], hours, rel_tol=0.005))
        return Measures(self.cost_unit, self.time_unit or next(implied, "h"))

    def settings(self, measures: Measures) -> Settings:
        with located("[simulation]"):
            refuse_unknown(self.simulation, [k for k in Settings.__struct_fields__ if k != "hour"])
            hour = 1 / measures.units.hours
            said = {"hour": hour, "year": HOURS["y"] * hour} | measures.figures(self.simulation)
            if isinstance(causes := said.get("common_causes"), list):
                with located("common_causes"):
                    said["common_causes"] = list(map(measures.figures, causes))
            return validated(said, Settings)


def read_scenario_file(path: Path) -> ScenarioFile:
    text = read_text(path)
    try:
        data = rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = f", in {text.split(chr(10))[int(place[1]) - 1].strip()[:80]!r}" if place else ""
        mend = 'write numbers like 0.9, and units or names with spaces or accents in "quotes"'
        raise InputError(f"it is not valid TOML: {error}{line}; {mend}") from None
    return validated(data, ScenarioFile)

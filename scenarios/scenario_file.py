"""The keys of a scenario file."""

import re
from pathlib import Path
from typing import Any

import msgspec
import rtoml

from ..networks import Formula, InputError, parse_formula
from ..networks.errors import located
from ..simulator.parts import Part
from .files import read_text
from .records import validated

FORMAT_VERSION = 1


class ScenarioFile(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT_VERSION
    title: str | None = None
    network: str | None = None
    terminals: tuple[str | int, str | int] | None = None
    edges: list[tuple[str | int, str | int, str]] | None = None
    model: str | None = None
    """The path of a D-matrix or a fault tree."""
    mission_time: float | None = None
    switches: dict[str, Any] | str = {}
    simulation: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.format != FORMAT_VERSION:
            raise InputError(f"format {self.format} is not known here; upgrade switchdiag")
        if sum(part is not None for part in (self.network, self.edges, self.model)) != 1:
            raise InputError('give one of network, edges and model, as in network = "(AND a b)"')
        if (self.terminals is None) != (self.edges is None):
            raise InputError('edges and terminals go together, as in terminals = ["in", "out"]')

    def formula(self) -> Formula:
        if self.edges is None or self.terminals is None:
            with located("network"):
                return parse_formula(self.network or "")
        from ..networks.general.circuit import circuit_formula

        with located("edges"):
            edges = [(str(one), str(other), switch) for one, other, switch in self.edges]
            return circuit_formula(edges, (str(self.terminals[0]), str(self.terminals[1])))

    def parts(self) -> dict[str, Part]:
        """The switches that stand in the file itself."""
        parts: dict[str, Part] = {}
        for name, figures in ({} if isinstance(self.switches, str) else self.switches).items():
            try:
                parts[name] = validated(figures, Part)
            except InputError as error:
                raise InputError(f"switch {name}: {error}") from None
        return parts


def read_scenario_file(path: Path) -> ScenarioFile:
    text = read_text(path)
    try:
        data = rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = f", in {text.split(chr(10))[int(place[1]) - 1].strip()[:80]!r}" if place else ""
        mend = 'write numbers like 0.9, and names with spaces or accents in "quotes"'
        raise InputError(f"it is not valid TOML: {error}{line}; {mend}") from None
    return validated(data, ScenarioFile)

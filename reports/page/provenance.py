"""What it takes to make a report again."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...networks.network import network_of
from ...scenarios import Scenario
from ...scenarios.files import read_bytes, read_text
from ...simulator.results import Comparison

_MOST_QUOTED_BYTES = 20_000
"""A longer input file is named with its hash, and its text is left out."""

_MOST_WORDS = 120
"""The network's expression is cut short after this many words."""


class Source(NamedTuple):
    name: str
    """Without its folder, which is of no use to a reader and may be private."""
    digest: str
    """Its SHA-256."""
    lines: list[str]
    """Empty if the file is long, or is not text."""


def sources(scenario: Scenario) -> list[Source]:
    """Each file that the scenario was read from, once."""
    return [_source(path) for path in dict.fromkeys(scenario.sources) if path.is_file()]


def _source(path: Path) -> Source:
    data = read_bytes(path)
    is_quoted = len(data) <= _MOST_QUOTED_BYTES and path.suffix.casefold() in (".toml", ".csv")
    lines = read_text(path).expandtabs().splitlines() if is_quoted else []
    return Source(path.name, sha256(data).hexdigest(), lines)


def run_facts(scenario: Scenario, comparison: Comparison) -> dict[str, str]:
    """The seed, the strategies, the settings and the network, by their labels on the page."""
    # These two are given even at their defaults, which `to_builtins` leaves out.
    settings = {"job": comparison.settings.job, "replications": comparison.settings.replications}
    settings |= msgspec.to_builtins(comparison.settings)
    facts = {
        "Seed": str(comparison.seed),
        "Strategies": ", ".join(result.name for result in comparison.strategies),
        "Simulation": ", ".join(
            f"{key} = {msgspec.json.encode(value).decode()}" for key, value in settings.items()
        ),
    }
    network = network_of(scenario.problem)
    if network is not None:
        facts["Network"] = network.in_brief(_MOST_WORDS)
    return facts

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
_MOST_WORDS = 120
"""Of the network's expression."""


class Source(NamedTuple):
    name: str
    """Without its folder, which is of no use to a reader and may be private."""
    digest: str
    """Its SHA-256."""
    lines: list[str]
    """Empty if the file is long, or is not text."""


def sources(scenario: Scenario) -> list[Source]:
    return [_source(path) for path in dict.fromkeys(scenario.sources) if path.is_file()]


def _source(path: Path) -> Source:
    data = read_bytes(path)
    is_quoted = len(data) <= _MOST_QUOTED_BYTES and path.suffix.casefold() in (".toml", ".csv")
    lines = read_text(path).expandtabs().splitlines() if is_quoted else []
    return Source(path.name, sha256(data).hexdigest(), lines)


def run_facts(scenario: Scenario, comparison: Comparison) -> dict[str, str]:
    """The seed, the strategies, the settings and the network, by their labels on the page."""
    settings = {"job": comparison.settings.job, "replications": comparison.settings.replications}
    settings |= msgspec.to_builtins(comparison.settings)
    facts = {
        "Seed": str(comparison.seed),
        "Strategies": ", ".join(result.name for result in comparison.strategies),
        "Simulation": ", ".join(
            f"{key} = {msgspec.json.encode(value).decode()}" for key, value in settings.items()
        ),
    }
    if (network := network_of(scenario.problem)) is not None:
        facts["Network"] = network.in_brief(_MOST_WORDS)
    return facts

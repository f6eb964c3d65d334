"""The event log of a simulation: one flat record for each thing that happens.

The experiments write events to a `Log`, and `replay.py` reads them back.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias


class Event(NamedTuple):
    """One row of the event log. A list of them drops into a data frame."""

    strategy: str
    replication: int
    circuit: int
    """Replications and circuits are numbered from 1."""
    job: int | None
    """The number of the check, incident or inspection in its history. None outside any of those."""
    time: float
    event: str
    """What happened, such as "test" or "repair". docs/simulator.md lists all the kinds."""
    switch: str = ""
    """The name of the switch or the action that it concerns, if any."""
    outcome: str = ""
    """What a test showed, or the verdict."""
    cost: float = 0.0


Log: TypeAlias = Callable[[Event], None]
"""A function that is called with each event."""

"""Best-first expansion of a flowchart: the outcome with the most at stake is followed next.

A *draft* is a flowchart under construction. An *arrival* is an outcome of one of its steps that
does not yet lead anywhere. What is *at stake* there is the chance of the path to it, times a weight
that the caller may give. So the expansion can be stopped at any size, and what it then lacks is the
part that matters least.

The callers, `flow.py` and `charts/builder.py`, take each arrival and decide where it leads:

    for arrival in draft.arrivals():
        step = draft.add_step(test, row)  # or a step that it has already, or an ending
        draft.expect(step, outcome, place, chance)  # for each outcome of a new step
        draft.connect(arrival, step)
"""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from ...networks.verdict import Verdict

START = -1
"""The `source` of the first arrival, which no step leads to."""


class Arrival(NamedTuple):
    """An outcome of a step that does not yet lead anywhere. Arrivals sort by their first fields."""

    rank: float
    """Minus what is at stake, so that a heap gives the most first."""
    ticket: int
    """A serial number, so that the oldest comes first among equal ranks."""
    chance: float
    """The chance of the one path from the start by which it was reached."""
    source: int
    """The step of which it is an outcome, or `START`."""
    outcome: int
    place: Any
    """Where the crew then is: a state, or a position in a plan."""


class Draft:
    def __init__(self, start: Any, verdicts: Iterable[Verdict] = ()) -> None:
        """`start` is the place of the first arrival.

        The given `verdicts` are numbered first. Any others are numbered as they are met.
        """
        self.tests: list[int] = []
        self.rows: list[list[int]] = []
        """The action and the children of each step, as in a `Diagram`."""
        self._verdicts = {verdict: number for number, verdict in enumerate(verdicts)}
        self._tickets = count(1)
        self._frontier = [Arrival(-1.0, 0, 1.0, START, 0, start)]

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(self._verdicts)

    def arrivals(self) -> Iterator[Arrival]:
        """Each arrival by rank, with those that `expect` adds meanwhile, until none is left."""
        while self._frontier:
            yield heappop(self._frontier)

    def add_step(self, test: int, row: list[int]) -> int:
        """Add a step that takes the action `test`, and return its number.

        `row` has a child for each outcome. `connect` overwrites those that are queued by `expect`,
        and the others stay as they are given.
        """
        self.tests.append(test)
        self.rows.append(row)
        return len(self.tests) - 1

    def ending(self, verdict: Verdict) -> int:
        """The child that stands for `verdict`: the bitwise complement of its number."""
        return ~self._verdicts.setdefault(verdict, len(self._verdicts))

    def expect(self, step: int, outcome: int, place: Any, chance: float, stake: float = 1) -> None:
        """Queue an outcome of `step`. It ranks by its `chance` times the `stake` there."""
        arrival = Arrival(-chance * stake, next(self._tickets), chance, step, outcome, place)
        heappush(self._frontier, arrival)

    def connect(self, arrival: Arrival, child: int) -> None:
        """Make the outcome of `arrival` lead to `child`, which is a step or an ending."""
        if arrival.source != START:
            self.rows[arrival.source][arrival.outcome] = child

"""Best-first expansion of a flowchart: the outcome with the most at stake is followed next.

Whatever is built this way can be stopped at any size, and what it then lacks is the part that
matters least. The caller takes each arrival and decides where it leads:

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
"""In place of the step that leads to the first."""


class Arrival(NamedTuple):
    """An outcome of a step that does not yet lead anywhere. Arrivals sort by their first fields."""

    rank: float
    """Minus what is at stake, so that a heap gives the most first."""
    ticket: int
    """Among equals, the oldest comes first."""
    chance: float
    """Of the way by which it was reached."""
    source: int
    outcome: int
    place: Any
    """Where the crew then is: a state, or a position in a plan."""


class Draft:
    def __init__(self, start: Any, verdicts: Iterable[Verdict] = ()) -> None:
        """`verdicts` are numbered first. Any others are numbered as they are met."""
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
        while self._frontier:
            yield heappop(self._frontier)

    def add_step(self, test: int, row: list[int]) -> int:
        """Returns the new step's number. `row` has the children of outcomes that never arrive."""
        self.tests.append(test)
        self.rows.append(row)
        return len(self.tests) - 1

    def ending(self, verdict: Verdict) -> int:
        """The child that stands for `verdict`."""
        return ~self._verdicts.setdefault(verdict, len(self._verdicts))

    def expect(self, step: int, outcome: int, place: Any, chance: float, stake: float = 1) -> None:
        """Queue an outcome of `step`. It ranks by its `chance` times the `stake` there."""
        arrival = Arrival(-chance * stake, next(self._tickets), chance, step, outcome, place)
        heappush(self._frontier, arrival)

    def connect(self, arrival: Arrival, child: int) -> None:
        if arrival.source != START:
            self.rows[arrival.source][arrival.outcome] = child

"""One search over one network: it runs the kernels in slices, under a meter."""

from math import inf

import numpy as np

from ...networks import CLOSED, OPEN, SeriesParallel
from ...networks.series_parallel import Live
from ..budget import Meter, Stop
from .layout import fit_stakes, joins_of
from .nodes import file_joins, plant
from .prover import prove
from .store import FIRST_SWITCH, NONE, TEST, make_room, new_store

WORK_PER_EFFORT = 4e8
SLICE = 0.05
"""The effort between two looks at the meter, and so at the clock and at Ctrl-C."""

STAKES = 32
FEW_STATES = 100
"""Up to this many states are sooner enumerated than bounded."""


class Search:
    """Bounds on a network's optimal cost, which `run` brings together."""

    def __init__(self, network: SeriesParallel, use_bounds: bool = True) -> None:
        count = len(network.names)
        self.network = network
        self.store = new_store(count, np.zeros((2, STAKES)))
        chances = np.column_stack((network.q, network.p))
        plant.sized(200 * count)(self.store, chances, network.costs, joins_of(network))
        self.root = int(self.store.tally[0].nodes) - 1
        states = float(self.store.nodes[self.root].states)
        self.use_bounds = use_bounds and states > FEW_STATES
        if self.use_bounds:
            fit_stakes(self.store)
            self.store.tally[0].table_states = min(FEW_STATES, 2e6 / count)
        self._prove = prove.compiled if self.use_bounds else prove.sized(1000 * states)

    @property
    def lower(self) -> float:
        return float(self.store.nodes[self.root].lower)

    @property
    def upper(self) -> float:
        return float(self.store.nodes[self.root].upper)

    def run(self, meter: Meter) -> Stop | None:
        """Search until the bounds meet. Says why, if it stops sooner."""
        try:
            while self.lower < self.upper:
                if stop := self._raise_lower(self._next_target(), meter):
                    return stop
        except KeyboardInterrupt:
            return "interrupt"
        except MemoryError:
            return "memory limit"
        return None

    def _next_target(self) -> float:
        gap = self.upper - self.lower
        if not self.use_bounds or gap < 0.002 * self.upper:
            return inf
        return self.lower + 0.25 * gap if self.lower else 5e-324

    def _raise_lower(self, target: float, meter: Meter) -> Stop | None:
        store, tally = self.store, self.store.tally[0]
        while not meter.stop:
            before = int(tally.work)
            tally.pause_at = before + 1 + min(SLICE, meter.effort - meter.spent) * WORK_PER_EFFORT
            reached = self._prove(store, self.root, target, self.use_bounds)
            meter.spend(int(tally.work - before) / WORK_PER_EFFORT, self.upper, self.lower)
            if reached:
                return None
            slots = len(store.slots)
            if not make_room(store, meter.budget.memory):
                return "memory limit"
            if len(store.slots) > slots:
                file_joins.sized(20 * tally.nodes)(store, FIRST_SWITCH + len(self.network.names))
        return meter.stop

    def choices(self) -> dict[Live, int]:
        """The best test found, in each state where the best plan found beats depth-first order."""
        nodes, moves = self.store.nodes, self.store.moves
        chosen: dict[Live, int] = {}
        pending: list[tuple[Live, int]] = [(self.network.start, self.root)]
        while pending:
            state, number = pending.pop()
            node = nodes[number]
            if number < FIRST_SWITCH or node["best"] == NONE or state in chosen:
                continue
            test = chosen[state] = int(node["best"]) - FIRST_SWITCH
            for move in moves[node["first_move"] : node["end_move"]].tolist():
                if move[TEST] == test + FIRST_SWITCH:
                    pending += [
                        (self.network.after(state, test, o), move[o]) for o in (OPEN, CLOSED)
                    ]
        return chosen

"""Searches of one problem, run a slice at a time under a meter."""

import numpy as np

from ....networks.network import OPEN
from ...search.budget import Meter
from ..problem import RestoreProblem
from .chart import Choices, chart_of
from .graph import grow, is_done
from .outset import first_terms
from .plant import TooLargeError, plant_of
from .stages import staging_of
from .tables import NONE, new_graph, new_store

FIRST_SLICE, SLICE = 50_000, 30_000_000
"""Counted nanoseconds between looks at the meter."""
IN_PYTHON, CELL_IN_PYTHON = 0.5, 1500
"""Microseconds before the kernels are compiled: for a counted nanosecond, and for a cell."""

BYTES_PER_EFFORT, LEAST_BYTES = 200e6, 600e6
EXACT_WIDTH, CELLS_PER_EFFORT, MOST_FIRST_CELLS = 10, 100_000, 150_000
"""Cells with many unsure switches are appraised roughly, so that the first bound comes soon."""


class Ground:
    """A problem made ready for searching. Raises TooLargeError if it does not fit."""

    def __init__(self, problem: RestoreProblem, meter: Meter, is_for_guesses: bool = False) -> None:
        """For guesses, each stage is charged the whole price of a mend that it shares."""
        if problem.may_stick or problem.replayed(problem.history) != problem.start:
            raise TooLargeError
        may_share = not (problem.alarm or problem.recovers)
        stages, hubs, left_out = staging_of(problem.inference, may_share)
        self.share = _share_without(problem, left_out)
        """Of the outages. In the others, a stage that is too wide is open."""
        if self.share <= 0 or not stages:
            raise TooLargeError
        self.lacks_witnesses = _lacks_witnesses(problem, left_out)
        """If so, only the first bound holds, as it shows the luck of each repair for nothing."""
        self.plant = plant_of(problem, stages, is_for_guesses)
        wanted = LEAST_BYTES + BYTES_PER_EFFORT * meter.left
        self.memory = int(min(meter.budget.memory * 0.6, wanted) / (1 + 2 * is_for_guesses))
        bits = min(8 + 2 * len(stages) // 3, 21, (self.memory // 500).bit_length())
        self.store = new_store(self.memory // 2, 1 << bits)
        widths = np.array([len(stage.switches) for stage in stages])
        cells = (3 ** np.minimum.outer(np.arange(EXACT_WIDTH + 1), widths)).sum(axis=1)
        affordable = min(CELLS_PER_EFFORT * meter.left, MOST_FIRST_CELLS)
        self.store.desk["exact_width"] = width = max(
            (cells <= affordable).sum() - 1, min(5, EXACT_WIDTH)
        )
        self.first_cells, self.slice = int(cells[width]), FIRST_SLICE
        self.terms = first_terms(problem, stages, hubs, self.store)
        site = problem.approaches(problem.origin.place).site
        given = (problem.numbered(*each) for each in problem.history)
        self.history = np.array([(len(self.terms), site), *given], np.int64)


def _share_without(problem: RestoreProblem, switches: list[int]) -> float:
    """No more than the chance that the stages of these switches are all closed."""
    if not switches or problem.history:
        return float(not switches)
    stages = np.setdiff1d(problem.inference.stage_of[switches], [NONE])
    opened = problem.prior.survey(problem.origin.knowledge).stages[stages, OPEN]
    return 1 - float(opened.sum()) - 1e-12


def _lacks_witnesses(problem: RestoreProblem, left_out: list[int]) -> bool:
    """Whether a switch that is left out could show the luck of a repair that mends others too."""
    inference, outside = problem.inference, set(left_out)
    mended = (inference.touched[repair] for repair in inference.chancy)
    return any(not outside.isdisjoint(each) and not outside.issuperset(each) for each in mended)


class Hunt:
    """One graph. See `graph.py` for `wariness`."""

    def __init__(self, ground: Ground, meter: Meter, wariness: float = 0) -> None:
        self.ground, count = ground, len(ground.terms)
        self.graph = new_graph(ground.memory // (8 if wariness else 2), ground.terms.shape[1])
        self.graph.head["wariness"] = wariness
        self.graph.terms[:count], self.graph.weights[:count] = ground.terms, 1
        self.root = NONE
        meter.spend(self._grow(0, 0))
        if self.root == NONE:
            raise TooLargeError

    def _grow(self, work: int, faintest: float) -> float:
        """Returns the effort that was spent."""
        plant, store = self.ground.plant, self.ground.store
        before = int(store.desk["work"][0])
        arrays = plant, store, self.graph, self.ground.history
        run = grow.sized(IN_PYTHON * work + CELL_IN_PYTHON * self.ground.first_cells * (not before))
        with np.errstate(all="ignore"):
            self.root = int(run(*arrays, self.root, before + work, float(faintest)))
        return (int(store.desk["work"][0]) - before) / 1e9

    def _figure(self, field: str) -> float:
        return float(self.graph.nodes[field][self.root])

    @property
    def value(self) -> float:
        return self._figure("value")

    @property
    def heaviest(self) -> float:
        return self._figure("heaviest")

    @property
    def unknown(self) -> float:
        return self._figure("unknown")

    @property
    def is_full(self) -> bool:
        return bool(self.graph.head["is_full"][0] or self.ground.store.desk["is_full"][0])

    def is_done(self, faintest: float) -> bool:
        return bool(is_done(self.graph, self.root, faintest))

    def advance(self, meter: Meter, faintest: float) -> bool:
        """One slice of work, if any is left to do on paths likelier than `faintest`."""
        if self.is_done(faintest) or self.is_full or meter.stop or self.ground.lacks_witnesses:
            return False
        work = int(min(self.ground.slice, (meter.effort - meter.spent) * 1e9 + 1))
        self.ground.slice = min(self.ground.slice * 3 // 2, SLICE)
        meter.spend(self._grow(work, faintest))
        return True

    def run(self, meter: Meter, faintest: float) -> None:
        while self.advance(meter, faintest):
            pass

    def grow_wary(self, wariness: float) -> None:
        """From now on values are no bounds."""
        head = self.graph.head[0]
        rise, head.wariness = wariness - head.wariness, wariness
        for table in self.graph.nodes[: head.nodes], self.graph.edges[: head.edges]:
            table["value"] += rise * table["doubt"]
        head.paused_node = NONE

    def freeze(self, thrift: float) -> None:
        """Keep every choice that is made. From now on values are no bounds.

        A new node seems dearer by the share `thrift`, so that paths join those that are known.
        """
        self.graph.head["is_frozen"], self.graph.head["thrift"] = True, thrift

    def chart(self) -> Choices:
        return chart_of(self.ground.plant, self.graph, self.root)

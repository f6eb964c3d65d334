"""Compiles the gates of one module into a binary decision diagram, with the OxiDD library.

The diagram is built bottom up, one if-then-else operation at a time. Its size depends on the order
of the switches, and no heuristic for that order suits every network. So several race each other
(an algorithm portfolio): the one that has made the fewest nodes takes the next step, and the first
to finish wins. The whole costs at most a few times what the best of them would alone.
"""

from __future__ import annotations

import heapq
import itertools
import os
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Ints
from ..errors import LimitError
from .bdd import FIRST_NODE
from .logic import Logic
from .ordering import deepest_first
from .tuning import DiagramTuning, Ordering

if TYPE_CHECKING:
    from oxidd.bdd import BDDFunction, BDDManager

MOST_LEVELS_ON_OWN_STACK = 1_000
"""OxiDD recurses once a level, so a deeper diagram gets a thread with a stack to match."""

_MEGABYTE = 1 << 20
_BASE_STACK_BYTES = 16 * _MEGABYTE
_LEVELS_PER_STACK_MEGABYTE = 1000
_OXIDD_BYTES_PER_NODE = 25
_OXIDD_CACHE_ENTRIES = 1 << 20


class ModuleDiagram(NamedTuple):
    """The decision diagram of one module, over its own switches."""

    order: list[int]
    """The module's switches, as nodes of its logic, from the top level down."""
    rows: Ints
    """Level, next row if open, and next row if closed. Rows 0 and 1 are the two verdicts."""
    root: int
    """The last row, or a verdict if the module is constant."""


class Compiler:
    """Compiles one module after another. `folder` is for a scratch file."""

    def __init__(self, folder: Path, tuning: DiagramTuning) -> None:
        self._file = folder / "module.dddmp"
        self._tuning = tuning
        self._managers: dict[Ordering, BDDManager] = {}
        """OxiDD's store of nodes for each ordering. All modules share them."""

    def diagram(self, logic: Logic) -> ModuleDiagram:
        if logic.first_gate < MOST_LEVELS_ON_OWN_STACK:
            return self._race(logic)
        extra_bytes = logic.first_gate // _LEVELS_PER_STACK_MEGABYTE * _MEGABYTE
        usual_size = threading.stack_size(_BASE_STACK_BYTES + extra_bytes)
        try:
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self._race, logic).result()
        finally:
            threading.stack_size(usual_size)

    def _race(self, logic: Logic) -> ModuleDiagram:
        tuning = self._tuning
        builds = [self._build(logic, ordering, tuning.most_nodes) for ordering in tuning.orderings]
        # Even an easy module takes a few nodes for each input of a gate.
        head_start = tuning.head_start + 4 * sum(map(len, logic.inputs))
        # The queue holds the nodes that each build has made, and the number of that build.
        queue = [(0 if number else -head_start, number) for number in range(len(builds))]
        steps_at_checkpoint = [0] * len(builds)
        checkpoint = tuning.checkpoint * tuning.most_nodes
        while queue:
            made, number = heapq.heappop(queue)
            if made > tuning.head_start:
                _check_memory(tuning.spare_bytes)
            try:
                made += next(builds[number])
            except StopIteration as finished:
                return finished.value
            except MemoryError:  # its manager is full, so it drops out
                continue
            if made <= checkpoint:
                steps_at_checkpoint[number] += 1
            if made <= tuning.most_nodes:
                heapq.heappush(queue, (made, number))
        # Free their memory for the last try.
        builds.clear()
        self._managers.clear()
        return self._last_try(logic, max(steps_at_checkpoint))

    def _last_try(self, logic: Logic, steps_to_beat: int) -> ModuleDiagram:
        """Try one more ordering, which gets more room if it leads at the checkpoint."""
        tuning = self._tuning
        build = self._build(logic, deepest_first, tuning.last_allowance * tuning.most_nodes)
        made = 0
        for steps in itertools.count():
            _check_memory(tuning.spare_bytes)
            try:
                made += next(build)
            except StopIteration as finished:
                return finished.value
            except MemoryError:
                break
            allowance = tuning.last_allowance if steps >= steps_to_beat else tuning.checkpoint
            if made > allowance * tuning.most_nodes:
                break
        raise tuning.too_large()

    def _build(
        self, logic: Logic, ordering: Ordering, room: int
    ) -> Generator[int, None, ModuleDiagram]:
        """Build the diagram in `room` nodes. Yields the number of new nodes after each step."""
        order = ordering(logic)
        manager = self._manager(ordering, room)
        manager.add_vars(max(0, len(order) - manager.num_vars()))
        functions = {node: manager.var(level) for level, node in enumerate(order)}
        count = manager.approx_num_inner_nodes()
        for gate in logic.gates():
            inputs = [
                ~functions[signal >> 1] if signal & 1 else functions[signal >> 1]
                for signal in logic.inputs[gate]
            ]
            for function in self._threshold_steps(manager, logic.needed[gate], inputs):
                functions[gate] = function
                before = count
                count = manager.approx_num_inner_nodes()
                yield max(count - before, 0)
        rows, root = self._exported(functions[logic.root >> 1])
        return ModuleDiagram(order, rows, root)

    def _manager(self, ordering: Ordering, room: int) -> BDDManager:
        """The manager of `ordering`, cleared of what earlier modules left if that is much."""
        if ordering not in self._managers:
            self._managers[ordering] = _new_manager(room, self._tuning.spare_bytes)
        manager = self._managers[ordering]
        if manager.approx_num_inner_nodes() > self._tuning.head_start:
            manager.gc()
        return manager

    def _threshold_steps(
        self, manager: BDDManager, needed: int, inputs: list[BDDFunction]
    ) -> Iterator[BDDFunction]:
        """Yield each step towards "at least `needed` of `inputs`". The last is the whole.

        With one more input x, at_least[j] becomes: if x then at_least[j - 1] else at_least[j].
        """
        if needed * (len(inputs) - needed + 1) > self._tuning.most_nodes:
            raise self._tuning.too_large()
        # From the lowest level up, so that each step adds to the top of what stands.
        inputs.sort(key=lambda function: function.node_level() or 0, reverse=True)
        at_least = [manager.true()] + [manager.false()] * needed
        for taken, function in enumerate(inputs, 1):
            fewest = max(needed - len(inputs) + taken, 1)  # from fewer, `needed` is out of reach
            for count in range(min(taken, needed), fewest - 1, -1):
                at_least[count] = function.ite(at_least[count - 1], at_least[count])
                yield at_least[count]

    def _exported(self, function: BDDFunction) -> tuple[Ints, int]:
        """The `rows` and `root` of a function, by way of a file in the DDDMP format.

        That is many times as fast as asking for each node. The header's `.ids` line has the level
        of each variable in use. Under `.nodes` stand the two terminals, in either order, and then
        each inner node as "id variable then else". Ids count from 1, and children come first.
        """
        if function.node_level() is None:
            return np.zeros((FIRST_NODE, 3), np.int32), int(function.valid())
        function.manager.export_dddmp(self._file, [function], ascii=True)
        header, _, body = self._file.read_bytes().partition(b".nodes\n")
        ids_line = header.partition(b"\n.ids ")[2].partition(b"\n")[0]
        levels = np.array(ids_line.split(), np.int32)
        first_terminal, second_terminal, inner = body.removesuffix(b".end\n").split(b"\n", 2)
        _, variables, highs, lows = np.fromstring(inner, np.int32, sep=" ").reshape(-1, 4).T

        row_count = FIRST_NODE + len(variables)
        row_of_id = np.arange(-1, row_count, dtype=np.int32)
        row_of_id[1] = b"T" in first_terminal
        row_of_id[2] = b"T" in second_terminal
        rows = np.zeros((row_count, 3), np.int32)
        rows[FIRST_NODE:] = np.column_stack((levels[variables], row_of_id[lows], row_of_id[highs]))
        return rows, row_count - 1


def _check_memory(wanted_bytes: int) -> None:
    """Refuse to go on without this much memory. OxiDD would abort the whole process."""
    try:
        np.empty(wanted_bytes, np.uint8)
    except MemoryError:
        raise LimitError("the decision diagram needs more memory; allow 2 GB") from None


def _new_manager(room: int, spare_bytes: int) -> BDDManager:
    """A manager with one thread, and space for an eighth more than `room` nodes."""
    from oxidd.bdd import BDDManager

    _check_memory(max(_OXIDD_BYTES_PER_NODE * room, spare_bytes))
    # OxiDD's idle worker would reserve a gigabyte, which fails under a memory cap.
    os.environ.setdefault("OXIDD_STACK_SIZE", str(_BASE_STACK_BYTES))
    return BDDManager(room * 9 // 8, _OXIDD_CACHE_ENTRIES, 1)

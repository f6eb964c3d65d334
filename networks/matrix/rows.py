"""A D-matrix reduced to what a search needs: its distinct rows, as arrays and as bit sets.

Faults with equal cells cannot be told apart, so they are merged into one *row*. A row's *answer* is
the set of units that its faults blame, and testing ends when all the rows left have one answer.
A test *surely parts* two rows if their cells differ and neither is unknown. Two rows that no test
surely parts are *lookalikes*.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints

Cells: TypeAlias = NDArray[np.uint8]

UNKNOWN = 255
"""The cell of a fault under which a test may have any of its outcomes."""

EVEN = 0.5
"""In a table of detection chances, a cell that is certain or whose outcomes are all as likely."""

HALF = float(np.nextafter(EVEN, 1))
"""In that table, a chance of detection of one half. It must differ from EVEN, because where a test
may be repeated a detection is drawn anew each time, and an unknown cell is not."""


class Rows(NamedTuple):
    """The distinct rows. Those with one answer are neighbours, and light answers come first."""

    columns: Cells
    """Indexed by test, then by row."""
    widths: Ints
    """How many outcomes each test has."""
    weights: Floats
    """Each row's prior: the sum of its faults'."""
    answers: Ints
    """Rows share a number if they point to the same units: no plan need part them."""
    distinct: Bools
    """Marks rows of which any two with different answers are surely parted by some test.

    Every plan ends differently for those, so lower bounds count them alone.
    """
    detection: Floats
    """Like `columns`: the chance of outcome 1 in unknown cells. No rows if all are even."""


def bits_of(flags: Bools) -> int:
    """The bit set in which bit i is `flags[i]`."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def indices_of(bits: int) -> Ints:
    """The members of a bit set, in ascending order."""
    packed = np.frombuffer(bits.to_bytes((bits.bit_length() + 7) // 8, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little").view(np.bool_))


def surely_differ(cells: Cells, others: Cells) -> Bools:
    return (cells != others) & (cells != UNKNOWN) & (others != UNKNOWN)


def merge_rows(
    cells: Cells, detection: Floats | None, widths: Ints, priors: Floats, units: Sequence[str]
) -> tuple[Rows, list[list[int]]]:
    """The distinct rows of `cells`, and the faults that share each.

    `cells` and `detection` are indexed by fault and then test, and `priors` and `units` by fault.
    """
    groups, answers = _groups_and_answers(cells, units)
    if detection is not None:
        groups, answers = _split_by_detection(groups, answers, detection)
    chances = priors.tolist()
    weights = np.array([sum(chances[fault] for fault in group) for group in groups])

    weight_of_answer = np.bincount(answers, weights)
    order = np.lexsort((answers, weight_of_answer[answers]))
    groups = [groups[row] for row in order]
    answers = answers[order]
    first_faults = [group[0] for group in groups]
    columns = np.ascontiguousarray(cells[first_faults].T)
    odds = np.empty((len(columns), 0)) if detection is None else detection[first_faults].T.copy()
    return Rows(columns, widths, weights[order], answers, _distinct(columns, answers), odds), groups


def _groups_and_answers(cells: Cells, units: Sequence[str]) -> tuple[list[list[int]], Ints]:
    """The groups of faults with equal cells, and the number of each group's answer."""
    faults_with: dict[bytes, list[int]] = defaultdict(list)
    for fault, row in enumerate(cells):
        faults_with[row.tobytes()].append(fault)
    groups = list(faults_with.values())
    numbers: dict[frozenset[str], int] = {}
    answers: list[int] = []
    for group in groups:
        blamed = frozenset(units[fault] for fault in group)
        answers.append(numbers.setdefault(blamed, len(numbers)))
    return groups, np.array(answers)


def _split_by_detection(
    groups: list[list[int]], answers: Ints, detection: Floats
) -> tuple[list[list[int]], Ints]:
    """Split the groups whose faults differ in their chances. The parts keep the group's answer."""
    parts: dict[tuple[int, bytes], list[int]] = defaultdict(list)
    for number, group in enumerate(groups):
        for fault in group:
            parts[number, detection[fault].tobytes()].append(fault)
    return list(parts.values()), answers[[number for number, _ in parts]]


def lookalikes(columns: Cells) -> Iterator[int]:
    """For each row, the bit set of rows that no test surely parts from it, itself included."""

    @cache
    def allowing(test: int, outcome: int) -> int:
        return bits_of((columns[test] == outcome) | (columns[test] == UNKNOWN))

    count = columns.shape[1]
    for row in range(count):
        alike = (1 << count) - 1
        alone = 1 << row
        for test, outcome in enumerate(columns[:, row].tolist()):
            if alike == alone:
                break
            if outcome != UNKNOWN:
                alike &= allowing(test, outcome)
        yield alike


def linked_rows(columns: Cells) -> list[int]:
    """The connected components of the graph that joins lookalikes, each as a bit set of rows."""
    alone: list[int] = []
    linked: list[int] = []
    for alike in lookalikes(columns):
        if alike.bit_count() == 1:
            alone.append(alike)
        else:
            joined = alike | sum(group for group in linked if group & alike)
            linked = [*(group for group in linked if not group & alike), joined]
    return alone + linked


def _distinct(columns: Cells, answers: Ints) -> Bools:
    """Choose `Rows.distinct` greedily, from the heaviest answer down.

    Each row that is kept strikes out its lookalikes that have another answer.
    """
    distinct = np.ones(len(answers), np.bool_)
    if (columns == UNKNOWN).any():
        for row, alike in reversed(list(enumerate(lookalikes(columns)))):
            if distinct[row] and alike.bit_count() > 1:
                others = indices_of(alike)
                distinct[others[answers[others] != answers[row]]] = False
    return distinct

"""The states of a D-matrix, as bit sets. With R rows and T tests, a state has these bits:

    row           the row is still possible
    R + test      the test was made, and its cell is unknown in a row that is still possible
    R + T + test  the test had outcome 1, and a row that is still possible has uneven odds for it

A test that was made and has no unknown cell left needs no bit: all possible rows agree on it, so it
is no longer useful, and it has not changed their odds. To forget it makes more states equal.
"""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .rows import EVEN, UNKNOWN, Rows, bits_of, indices_of, linked_rows


class RowSets:
    """Works out what the states of one matrix mean, and how outcomes change them."""

    def __init__(self, rows: Rows, row_faults: list[list[int]]) -> None:
        self.rows = rows
        self.row_faults = row_faults
        self.all_rows = (1 << len(row_faults)) - 1
        self.has_unknowns = bool((rows.columns == UNKNOWN).any())
        self._rows_by_cell: dict[tuple[int, int], int] = {}
        self._uneven_rows_by_test: dict[int, int] = {}

    def suspects(self, state: int) -> tuple[Ints, Floats]:
        """The rows that are still possible, and the chance of each together with what was seen."""
        members = indices_of(state & self.all_rows)
        weights = self.rows.weights[members]
        if state > self.all_rows:
            weights *= self.likelihoods(state, members)
        return members, weights

    def tests_made(self, state: int) -> list[int]:
        """The tests that `state` remembers. Others that were made no longer split the suspects."""
        beyond_rows = state >> len(self.row_faults)
        if not beyond_rows:
            return []
        all_tests = (1 << len(self.rows.widths)) - 1
        return indices_of(beyond_rows & all_tests).tolist()

    def splits(self, state: int, test: int) -> bool:
        """Whether `test` is not yet made, and its cells differ among the possible rows."""
        live = state & self.all_rows
        last_row = live.bit_length() - 1
        alike = self._rows_with(test, int(self.rows.columns[test, last_row]))
        return (live & alike) != live and not state & self._made_bit(test)

    def after(self, state: int, test: int, outcome: int) -> int | None:
        """The state after an outcome, or None if no possible row allows it."""
        live = state & self._rows_with(test, outcome)
        if not self.has_unknowns:
            return live or None
        live |= state & self._rows_with(test, UNKNOWN)
        made = {test, *self.tests_made(state)}
        remembered = 0
        for each in made:
            if live & self._rows_with(each, UNKNOWN):
                remembered |= self._made_bit(each)
        if self.rows.detection.size:
            detected = (state | self._detected_bit(test)) if outcome == 1 else state
            for each in made:
                if live & self._uneven_rows(each):
                    remembered |= detected & self._detected_bit(each)
        return (live | remembered) or None

    def faults_of(self, state: int) -> list[int]:
        rows = indices_of(state & self.all_rows).tolist()
        return sorted(fault for row in rows for fault in self.row_faults[row])

    def has_one_answer(self, state: int) -> bool:
        """Rows with one answer are neighbours, so it is enough to compare the first and last."""
        live = state & self.all_rows
        first_row = (live & -live).bit_length() - 1
        last_row = live.bit_length() - 1
        answers = self.rows.answers
        return bool(answers[first_row] == answers[last_row])

    def likelihoods(self, state: int, members: Ints) -> Floats:
        """For each of these rows, the chance of the outcomes that `state` remembers."""
        made = self.tests_made(state)
        chances = 1 / self.rows.widths[made, None]
        if self.rows.detection.size:
            odds = self.rows.detection[made][:, members]
            detected = np.array([[bool(state & self._detected_bit(test))] for test in made])
            chances = np.where(odds == EVEN, chances, np.where(detected, odds, 1 - odds))
        return np.where(self.rows.columns[made][:, members] == UNKNOWN, chances, 1).prod(axis=0)

    def ambiguity_groups(self) -> list[list[int]]:
        """With unknown cells, a group holds each fault that could be taken for another in it."""
        groups = self.row_faults
        if self.has_unknowns:
            groups = map(self.faults_of, linked_rows(self.rows.columns))
        return sorted(faults for faults in groups if len(faults) > 1)

    @cached_property
    def first_faults(self) -> Ints:
        """One fault of each row."""
        return np.array([faults[0] for faults in self.row_faults])

    @cached_property
    def row_of_fault(self) -> Ints:
        rows = np.empty(sum(map(len, self.row_faults)), np.int64)
        for row, faults in enumerate(self.row_faults):
            rows[faults] = row
        return rows

    def _rows_with(self, test: int, cell: int) -> int:
        rows = self._rows_by_cell.get((test, cell))
        if rows is None:
            rows = self._rows_by_cell[test, cell] = bits_of(self.rows.columns[test] == cell)
        return rows

    def _uneven_rows(self, test: int) -> int:
        rows = self._uneven_rows_by_test.get(test)
        if rows is None:
            rows = self._uneven_rows_by_test[test] = bits_of(self.rows.detection[test] != EVEN)
        return rows

    def _made_bit(self, test: int) -> int:
        return 1 << (len(self.row_faults) + int(test))

    def _detected_bit(self, test: int) -> int:
        return self._made_bit(test + len(self.rows.widths))

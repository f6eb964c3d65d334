"""Fault isolation on a D-matrix: exactly one fault is present, and tests rule the others out.

A state is a bit set, which `states.py` explains. `rows.py` explains rows and answers.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints, Worlds, read_only
from ..errors import InputError, some_of, suggestion
from ..guidance import Guidance
from ..labelled import in_order
from ..problem import PlainProblem
from ..verdict import Verdict
from ..wording import Belief, Way, Wording, ranked_beliefs
from .checks import checked_cells, checked_figures, checked_names, checked_outcomes
from .floors import huffman_floor
from .record import MatrixRecord, checked_record
from .rows import EVEN, HALF, UNKNOWN, indices_of, merge_rows
from .states import RowSets

_MOST_NAMES_IN_VERDICT = 6


class DMatrix(PlainProblem[int]):
    """`cells[fault][test]` is the number of the outcome that the test has under that fault.

    Priors are weights. Without them faults are equally likely, and without costs each test costs 1.
    A dict, a pandas Series or a data frame is taken by its labels.
    With `units`, one for each fault, testing stops once no test can change which unit is to blame.
    An `UNKNOWN` cell is any of its test's outcomes, each as likely, independently of other cells;
    making the test again would give the same outcome. A cell between 0 and 1 is the same with
    other odds: the chance of outcome 1, that a two-way test detects the fault. It is kept as
    `UNKNOWN` in `cells`, and `cell_chances` gives the odds of any cell.
    """

    kind = "a D-matrix"

    def __init__(
        self,
        faults: Sequence[str],
        tests: Sequence[str],
        cells: ArrayLike,
        priors: ArrayLike | None = None,
        costs: ArrayLike | None = None,
        units: Sequence[str] | None = None,
        outcomes: Sequence[Sequence[str]] | None = None,
    ) -> None:
        self.faults = checked_names(faults, "fault")
        self.names = checked_names(tests, "test")
        self.cells, self._detection = checked_cells(cells, self.faults, self.names)
        self._outcomes = checked_outcomes(
            in_order(self.names, "outcomes", outcomes), self.cells, self.names
        )
        self._set_costs(costs)
        self._weights = checked_figures(priors, self.faults, "prior")
        if not self._weights.any():
            raise InputError("every prior is 0; give at least one fault a prior above 0")
        self.priors = read_only(self._weights / self._weights.sum())
        units = in_order(self.faults, "unit", units)
        if units is not None and np.shape(units) != (len(self.faults),):
            raise InputError(f"there are {np.size(units)} units; give one for each fault")
        self.units = None if units is None else tuple(map(str, units))

        widths = np.array([len(words) for words in self._outcomes], np.int64)
        if self._detection is not None:
            is_too_wide = (self._detection != EVEN).any(axis=0) & (widths > 2)
            if is_too_wide.any():
                name = self.names[np.argmax(is_too_wide)]
                raise InputError(f"{name} has chances, so it must have two outcomes")
        self.rows, self.row_faults = merge_rows(
            self.cells, self._detection, widths, self.priors, self.units or self.faults
        )
        self.states = RowSets(self.rows, self.row_faults)
        self.start = self.states.all_rows
        self.has_unknowns = self.states.has_unknowns

    def __repr__(self) -> str:
        return f"<DMatrix of {len(self.faults)} faults by {len(self.names)} tests>"

    def outcomes(self, test: int) -> Sequence[str]:
        return self._outcomes[self.actions.number(test)]

    def cell_chances(self, fault: int, test: int) -> dict[int, Fraction]:
        """The outcomes that `test` can have under `fault`, each with its chance."""
        cell = int(self.cells[fault, test])
        if cell != UNKNOWN:
            return {cell: Fraction(1)}
        odds = EVEN if self._detection is None else float(self._detection[fault, test])
        if odds == EVEN:
            width = len(self._outcomes[test])
            return dict.fromkeys(range(width), Fraction(1, width))
        detected = Fraction(1, 2) if odds == HALF else Fraction(repr(odds))
        return {0: 1 - detected, 1: detected}

    @cached_property
    def detection_chances(self) -> list[tuple[int, int, float]]:
        """The fault, the test and the chance of outcome 1, for each cell of uneven odds."""
        if self._detection is None:
            return []
        uneven = np.argwhere(self._detection != EVEN).tolist()
        return [(fault, test, float(self._detection[fault, test])) for fault, test in uneven]

    def suspects(self, state: int) -> tuple[Ints, Floats]:
        """The rows that are still possible, and the chance of each together with what was seen."""
        return self.states.suspects(state)

    def tests_left(self, state: int) -> Ints:
        """All tests but those that `state` remembers as made, cheapest first."""
        if state <= self.start:  # it has no bits beyond those of the rows
            return self._by_cost
        left = np.ones(len(self.names), np.bool_)
        left[self.states.tests_made(state)] = False
        return self._by_cost[left[self._by_cost]]

    def useful_tests(self, state: int) -> Sequence[int]:
        if self.states.has_one_answer(state):
            return []
        block = self.cells[self.states.first_faults[indices_of(state & self.start)]]
        useful = block.min(axis=0) != block.max(axis=0)
        useful[self.states.tests_made(state)] = False
        return np.flatnonzero(useful).tolist()

    def is_useful(self, state: int, test: int) -> bool:
        test = self.test_named(test) if isinstance(test, str) else test
        if not 0 <= test < len(self.names) or self.states.has_one_answer(state):
            return False
        return self.states.splits(state, test)

    def chances(self, state: int, test: int) -> Sequence[float]:
        members, weights = self.suspects(state)
        test = self.actions.number(test)
        width = len(self._outcomes[test])
        cells = self.rows.columns[test, members]
        if not weights.any():  # only faults of prior 0 are left
            weights = np.ones(len(weights))
        masses = np.bincount(cells, weights, UNKNOWN + 1)
        # Rows with an unknown cell share their weight among the outcomes.
        if self._detection is not None and width == 2:
            odds = self.rows.detection[test, members]
            shared = np.array([1 - odds, odds]) @ np.where(cells == UNKNOWN, weights, 0)
        else:
            shared = masses[UNKNOWN] / width
        return ((masses[:width] + shared) / masses.sum()).tolist()

    def after(self, state: int, test: int, outcome: int) -> int | None:
        return self.states.after(state, *self.actions.numbered(test, outcome))

    def verdict(self, state: int) -> Verdict | None:
        # Some test parts any two answers, unless cells are unknown. Then the tests may run out.
        has_rivals = not self.states.has_one_answer(state)
        if has_rivals and (not self.has_unknowns or self.useful_tests(state)):
            return None
        faults = self.states.faults_of(state)
        blamed = dict.fromkeys((self.units or self.faults)[fault] for fault in faults)
        is_short = len(blamed) <= _MOST_NAMES_IN_VERDICT
        label = " or ".join(blamed) if is_short else f"one of {some_of(blamed)}"
        return Verdict(label, tuple(self.faults[fault] for fault in faults))

    def remainder(self, state: int) -> "DMatrix":
        return self.restricted(state, list(self.useful_tests(state)))

    def restricted(self, state: int, tests: list[int]) -> "DMatrix":
        """The matrix of these tests and the faults that `state` leaves, with their posteriors."""
        faults = self.states.faults_of(state)
        odds = 1.0
        if state > self.start:  # it remembers tests with unknown cells
            odds = self.states.likelihoods(state, self.states.row_of_fault[faults])
        return self.among(faults, tests, odds)

    def among(self, faults: list[int], tests: list[int], odds: Floats | float = 1.0) -> "DMatrix":
        """The matrix of these rows and columns, with each prior multiplied by its `odds`."""
        cells = self.cells[faults]
        weights = self._weights[faults] * odds
        if self._detection is not None:
            cells = np.where(self._detection[faults] == EVEN, cells, self._detection[faults])
        return DMatrix(
            [self.faults[fault] for fault in faults],
            [self.names[test] for test in tests],
            cells[:, tests],
            weights if weights.any() else None,
            self.costs[tests],
            [self.units[fault] for fault in faults] if self.units else None,
            [self._outcomes[test] for test in tests],
        )

    def with_costs(self, costs: Floats) -> Self:
        repriced = copy(self)
        repriced._set_costs(costs)
        return repriced

    def reweighted(self, fault: str, change: Callable[[float], float]) -> Self:
        if fault not in self.faults:
            raise InputError(f"there is no fault {fault!r}; {suggestion(fault, self.faults)}")
        record = self.to_record()
        at = self.faults.index(fault)
        record["priors"][at] = change(record["priors"][at])
        return self.from_record(record)

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        faults = rng.choice(len(self.faults), count, p=self.priors)
        worlds = self.cells[faults]
        if self.has_unknowns:
            incidents, tests = np.nonzero(worlds == UNKNOWN)
            worlds[incidents, tests] = rng.integers(self.rows.widths[tests])
            if self._detection is not None:
                odds = self._detection[faults[incidents], tests]
                drawn = rng.random(len(odds)) < odds
                worlds[incidents, tests] = np.where(odds == EVEN, worlds[incidents, tests], drawn)
        return worlds

    def every_world(self) -> Worlds:
        """Each fault's row, once with all its unknown cells 0 and once with them all 1."""
        sides = [np.where(self.cells == UNKNOWN, side, self.cells) for side in (0, 1)]
        return np.unique(np.vstack(sides).astype(np.uint8), axis=0)

    def cost_floor(self) -> float:
        """Huffman's length at the price of the cheapest tests."""
        members, weights = self.suspects(self.start)
        tests = self._by_cost
        width = int(self.rows.widths.max(initial=2))
        run = huffman_floor.sized(10 * len(members))
        return float(run(self.rows, members, weights, tests, self.costs, width, weights.copy()))

    @property
    def wording(self) -> Wording:
        return _MatrixWording(self)

    @property
    def guidance(self) -> Guidance:
        return _MatrixGuidance(self)

    @cached_property
    def ambiguity_groups(self) -> list[list[str]]:
        """Faults that no test surely parts, in the order of the file."""
        return [[self.faults[fault] for fault in group] for group in self.states.ambiguity_groups()]

    def to_record(self) -> dict[str, Any]:
        record = MatrixRecord(
            faults=list(self.faults),
            tests=list(self.names),
            cells=[row.tobytes().hex() for row in self.cells],
            outcomes=[list(words) for words in self._outcomes],
            priors=self._weights.tolist(),
            costs=self.costs.tolist(),
            units=list(self.units) if self.units else None,
            detection=self.detection_chances,
        )
        return msgspec.to_builtins(record)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        saved, cells = checked_record(record)
        return cls(
            saved.faults, saved.tests, cells, saved.priors, saved.costs, saved.units, saved.outcomes
        )

    def _set_costs(self, costs: ArrayLike | None) -> None:
        self.costs = checked_figures(costs, self.names, "cost")
        self._by_cost = np.argsort(self.costs, kind="stable")


class _MatrixWording(Wording):
    def __init__(self, matrix: DMatrix) -> None:
        self._matrix = matrix

    @property
    def purpose(self) -> str:
        return f"find which of {len(self._matrix.faults):,} faults it is"

    def example(self, state: int, way: Way) -> str:
        return f"the fault {self.beliefs(state)[0].label}"

    def summary(self) -> dict[str, object]:
        return {"ambiguity_groups": self._matrix.ambiguity_groups}

    def beliefs(self, state: int) -> list[Belief]:
        matrix = self._matrix
        rows, weights = matrix.suspects(state)
        faults: list[int] = []
        shares: list[float] = []
        for row, weight in zip(rows.tolist(), weights.tolist(), strict=True):
            # The faults of one row share its weight in proportion to their priors.
            row_prior = matrix.rows.weights[row]
            for fault in matrix.row_faults[row]:
                faults.append(fault)
                shares.append(weight * matrix.priors[fault] / row_prior if row_prior else 0.0)
        chances = np.array(shares) if any(shares) else np.ones(len(shares))
        return ranked_beliefs([matrix.faults[fault] for fault in faults], chances / chances.sum())


class _MatrixGuidance(Guidance[DMatrix]):
    def without(self, state: int, tests: frozenset[int]) -> DMatrix:
        kept = [test for test in self.problem.useful_tests(state) if test not in tests]
        return self.problem.restricted(state, kept)

    def needed(self, test: int) -> str:
        """A test is needed if faults of two units fall into one ambiguity group without it."""
        matrix = self.problem
        if matrix.verdict(matrix.start) is not None:
            return ""
        others = [other for other in range(len(matrix.names)) if other != test]
        if not others:
            return "it is the only test"
        unit_of = dict(zip(matrix.faults, matrix.units or matrix.faults, strict=True))
        for group in matrix.restricted(matrix.start, others).ambiguity_groups:
            spans_units = len({unit_of[fault] for fault in group}) > 1
            if spans_units and group not in matrix.ambiguity_groups:
                return f"nothing else tells apart {some_of(group)}"
        return ""

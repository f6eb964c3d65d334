"""Huffman's procedure, which is optimal when every question about the faults can be asked.

`huffman` is a strategy for a D-matrix (`kind.py`). A row's *answer* is the set of units that it
blames, and testing ends when one answer is left. A set of rows is a bit set, with bit r for row r.
A state is the set of rows that are still possible, and `problem.start` is the set of them all.

A *division* puts each answer into one of two sets, and n answers have 2ⁿ⁻¹ − 1 divisions. If there
is a test for each and all cost the same, every binary tree over the answers is a plan, and the
cheapest is the tree of Huffman's code.
"""

import heapq

import numpy as np

from ...networks.errors import UnfitError
from ...networks.matrix import DMatrix
from ...networks.matrix.rows import bits_of
from ..core.policy import Solution


def is_complete(problem: DMatrix) -> bool:
    """Whether, for every way to divide the answers in two, some test divides them so."""
    return len(_divisions(problem)) == 2 ** (len(_answers(problem)) - 1) - 1


def huffman(problem: DMatrix) -> Solution:
    """Merge the two least likely sets until one is left, and ask about the merges in reverse.

    Each merged set is a state of the plan. Its test is the one that divides the first of its two
    halves from all other rows, and so from the second half. Raises UnfitError if the procedure does
    not apply.
    """
    if cause := _obstacle(problem):
        raise UnfitError(
            "the strategy huffman needs a complete set of two-way tests of equal cost, "
            f"and {cause}; use optimal"
        )
    divisions = _divisions(problem)
    choices: dict[int, int] = {}
    heap = sorted((_weight(problem, rows), rows) for rows in _answers(problem))
    while len(heap) > 1:
        weight, rows = heapq.heappop(heap)
        other_weight, other_rows = heapq.heappop(heap)
        merged = rows | other_rows
        choices[merged] = divisions[_division_key(problem, rows)]
        heapq.heappush(heap, (weight + other_weight, merged))
    return Solution(choices.__getitem__, proven_optimal=True)


def _obstacle(problem: DMatrix) -> str | None:
    """Why the procedure does not apply to `problem`, or None if it does."""
    if problem.has_unknowns:
        return "some cells are unknown"
    if (problem.rows.widths > 2).any():
        return f"{problem.names[problem.rows.widths.argmax()]} has more than two outcomes"
    if len(set(problem.costs.tolist())) > 1:
        return "the costs differ"
    if not is_complete(problem):
        ways = f"2^{len(_answers(problem)) - 1} − 1"
        return f"the tests make only {len(_divisions(problem)):,} of the {ways} divisions"
    return None


def _answers(problem: DMatrix) -> list[int]:
    """The rows of each answer, as a bit set."""
    answers = problem.rows.answers
    return [bits_of(answers == answer) for answer in np.unique(answers)]


def _weight(problem: DMatrix, rows: int) -> float:
    """The prior chance of a set of rows."""
    _, weights = problem.suspects(rows)
    return weights.sum()


def _division_key(problem: DMatrix, rows: int) -> int:
    """One name for the division into `rows` and the rest: the lesser of the two bit sets."""
    return min(rows, problem.start ^ rows)


def _divisions(problem: DMatrix) -> dict[int, int]:
    """The first test that makes each division, by the division's key.

    A test makes a division if its cells are 0 and 1, and the rows of each answer agree on it.
    """
    rows = problem.rows
    same_answer = rows.answers[1:] == rows.answers[:-1]
    divisions: dict[int, int] = {}
    for test, column in enumerate(rows.columns):
        if column.max() != 1:
            continue
        # Rows of one answer are neighbours.
        splits_an_answer = (same_answer & (column[1:] != column[:-1])).any()
        if not splits_an_answer:
            divisions.setdefault(_division_key(problem, bits_of(column == 1)), test)
    divisions.pop(0, None)  # a column of all ones divides nothing
    return divisions

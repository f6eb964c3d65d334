"""Huffman's procedure, which is optimal when every question about the faults can be asked."""

import heapq

import numpy as np

from ...networks.errors import UnfitError
from ...networks.matrix import DMatrix
from ...networks.matrix.rows import bits_of
from ..policy import Solution


def is_complete(problem: DMatrix) -> bool:
    """Whether, for every way to divide the answers in two, some test divides them so."""
    return len(_divisions(problem)) == 2 ** (len(_answers(problem)) - 1) - 1


def huffman(problem: DMatrix) -> Solution:
    """Merge the two least likely sets until one is left, and ask about the merges in reverse."""
    if cause := _obstacle(problem):
        raise UnfitError(
            "the strategy huffman needs a complete set of two-way tests of equal cost, "
            f"and {cause}; use optimal"
        )
    divisions = _divisions(problem)
    choices: dict[int, int] = {}
    heap = sorted((problem.suspects(rows)[1].sum(), rows) for rows in _answers(problem))
    while len(heap) > 1:
        (light, some), (heavy, others) = heapq.heappop(heap), heapq.heappop(heap)
        choices[some | others] = divisions[min(some, problem.start ^ some)]
        heapq.heappush(heap, (light + heavy, some | others))
    return Solution(choices.__getitem__, proven_optimal=True)


def _obstacle(problem: DMatrix) -> str | None:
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


def _divisions(problem: DMatrix) -> dict[int, int]:
    """A test for each division in two that keeps every answer whole, by its lesser bit set."""
    rows = problem.rows
    same_answer = rows.answers[1:] == rows.answers[:-1]
    divisions: dict[int, int] = {}
    for test, column in enumerate(rows.columns):
        if column.max() == 1 and not (same_answer & (column[1:] != column[:-1])).any():
            ones = bits_of(column == 1)
            divisions.setdefault(min(ones, problem.start ^ ones), test)
    divisions.pop(0, None)
    return divisions

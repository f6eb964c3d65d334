"""The tables of a report on the problem itself: its D-matrix, and the merit and worth of tests."""

from statistics import mode
from typing import TypeVar

import numpy as np

from ...networks import Network, Problem, merit_factors
from ...networks.arrays import Floats
from ...networks.matrix import UNKNOWN, DMatrix
from ...networks.outcomes import TWO_WAY
from ...strategies.insight.worth import Worth
from ...strategies.isolation.information import most_informative
from ...strategies.ties import best_first, per_cost
from ..card import instruction
from ..ratings import best_rated
from ..wording import amount, percent, rough_percent, shortened, with_unit
from ..worth import worth_rows
from .pieces import Grid

_Item = TypeVar("_Item")

MOST_ROWS = 32
_SUMMARY_ROWS = 15
"""A table of more than `MOST_ROWS` shows only this many."""

_MOST_COLUMNS = 14
"""A D-matrix with more tests is shown without its cells."""

_OUTCOME_LETTERS, _CELL_LETTERS, _HEADING_LETTERS = 24, 12, 30
"""Where the user's words are cut short: a test's likeliest outcome, a cell of a D-matrix, and the
name of a test over its column."""


def merit_grid(network: Network) -> Grid:
    """The switches by the size of Banks's merit factor pΔP/C, which is pqH/C.

    p and q are a switch's chances of being closed and open, C is the cost of its test, and H is its
    Birnbaum importance: the chance that the circuit hangs on it.
    """
    factors = merit_factors(network)
    gains = network.p * network.q * np.abs(factors.birnbaum)
    by_merit: list[int] = best_first(per_cost(gains, network.costs)).tolist()
    ranked, note = _cut(by_merit, "switches of most merit")
    columns = factors.birnbaum, factors.delta_p, factors.delta_q, factors.smf, factors.pmf
    rows = [
        [
            network.names[switch],
            amount(factors.f5[switch], 3),
            percent(network.p[switch], network.q[switch]),
            amount(network.costs[switch]),
            *(amount(column[switch], 3) for column in columns),
        ]
        for switch in ranked
    ]
    unit = network.actions.units.cost
    per_unit = f"per {unit}" if unit else None
    merit, smf, pmf = (with_unit(name, per_unit) for name in ("pΔP/C", "SMF", "PMF"))
    header = ["switch", merit, "closed", with_unit("cost", unit), "H", "ΔP", "ΔQ", smf, pmf]
    return Grid(header, rows, note)


def information_grid(matrix: DMatrix) -> Grid:
    """The tests of a D-matrix by the information that each gives for its cost, at the start."""
    scores = _bits_per_cost(matrix)
    by_score: list[int] = best_first(scores).tolist()
    ranked, note = _cut(by_score, "tests of most merit")
    rows = []
    for test in ranked:
        chances = matrix.chances(matrix.start, test)
        usual = int(np.argmax(chances))
        word = shortened(matrix.outcomes(test)[usual], _OUTCOME_LETTERS)
        outcome = f"{word} ({percent(chances[usual])})"
        rows.append(
            [matrix.names[test], amount(matrix.costs[test]), outcome, amount(scores[test], 3)]
        )
    unit = matrix.actions.units.cost
    header = [
        "test",
        with_unit("cost", unit),
        "likeliest outcome",
        f"bits per {unit or 'unit cost'}",
    ]
    return Grid(header, rows, note)


def _bits_per_cost(matrix: DMatrix) -> Floats:
    """For each test, the mutual information between its outcome and the fault, over its cost."""
    tests = np.arange(len(matrix.names))
    scores = np.empty(len(tests))
    scratch = np.empty(UNKNOWN)  # room for every outcome, as all their codes are lower
    score_all = most_informative.sized(matrix.cells.size)
    score_all(matrix.rows, *matrix.suspects(matrix.start), tests, matrix.costs, scores, scratch)
    return scores.clip(0)  # a useless test scores below 0


def matrix_grid(matrix: DMatrix) -> Grid:
    """The whole matrix if it fits a page, or else its likeliest faults."""
    faults = list(range(len(matrix.faults)))
    note = ""
    if len(faults) > MOST_ROWS:
        faults, note = _cut(best_first(matrix.priors).tolist(), "likeliest faults")
    tests = range(len(matrix.names) if len(matrix.names) <= _MOST_COLUMNS else 0)
    chances = {(fault, test): amount(odds) for fault, test, odds in matrix.detection_chances}

    def cell(fault: int, test: int) -> str:
        outcome = int(matrix.cells[fault, test])
        if outcome == UNKNOWN:
            return chances.get((fault, test), "?")
        return shortened(matrix.outcomes(test)[outcome], _CELL_LETTERS)

    headings = [shortened(matrix.names[test], _HEADING_LETTERS) for test in tests]
    header = ["fault", "prior", *headings]
    rows = []
    for fault in faults:
        cells = [cell(fault, test) for test in tests]
        rows.append([matrix.faults[fault], percent(matrix.priors[fault]), *cells])

    # A pass is played down; or where a test has other outcomes, the commonest of them.
    usual = [""]  # for the column of priors
    for test in tests:
        words = matrix.outcomes(test)
        if words in TWO_WAY:
            usual.append(words[0])
        else:
            usual.append(mode(cell(fault, test) for fault in faults))
    return Grid(header, rows, note, usual=usual)


def rating_grid(problem: Problem) -> Grid | None:
    """The best first actions of a job that puts things right. None for any other job."""
    ratings = best_rated(problem.wording.ratings(problem.start))
    if not ratings:
        return None
    price = with_unit("price", problem.actions.units.cost)
    header = ["action", "is the cure, or points to it", price]
    rows = [
        [instruction(rating.action), rough_percent(rating.cure), amount(rating.price, 3)]
        for rating in ratings[:_SUMMARY_ROWS]
    ]
    note = ""
    if len(ratings) > _SUMMARY_ROWS:
        note = f"These are the first {_SUMMARY_ROWS} of {len(ratings):,} actions."
    return Grid(header, rows, note)


def worth_grid(worth: Worth) -> Grid:
    header, rows = worth_rows(worth)
    kept, note = _cut(rows, "tests of most worth")
    return Grid(header, kept, note)


def _cut(ranked: list[_Item], what: str) -> tuple[list[_Item], str]:
    """All the items if they fit; or else the first few, and a note that calls them `what`."""
    if len(ranked) <= MOST_ROWS:
        return ranked, ""
    return ranked[:_SUMMARY_ROWS], f"These are the {_SUMMARY_ROWS} {what}, of {len(ranked):,}."

"""The problem as a report shows it: its D-matrix, and the merit of each test."""

from statistics import mode

import numpy as np

from ...networks import Network, Problem, merit_factors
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

MOST_ROWS, _SUMMARY_ROWS = 32, 15
_MOST_COLUMNS = 14


def merit_grid(network: Network) -> Grid:
    factors = merit_factors(network)
    gains = network.p * network.q * np.abs(factors.birnbaum)
    ranked, note = _cut(
        best_first(per_cost(gains, network.costs)).tolist(), "switches of most merit"
    )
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
    unit = network.figure_units.cost
    merit, smf, pmf = (with_unit(name, unit and f"per {unit}") for name in ("pΔP/C", "SMF", "PMF"))
    header = ["switch", merit, "closed", with_unit("cost", unit), "H", "ΔP", "ΔQ", smf, pmf]
    return Grid(header, rows, note)


def information_grid(matrix: DMatrix) -> Grid:
    tests, scores = np.arange(len(matrix.names)), np.empty(len(matrix.names))
    score_all = most_informative.sized(matrix.cells.size)
    score_all(
        matrix.rows, *matrix.suspects(matrix.start), tests, matrix.costs, scores, np.empty(UNKNOWN)
    )
    scores = scores.clip(0)  # a useless test scores below 0
    ranked, note = _cut(best_first(scores).tolist(), "tests of most merit")
    rows = []
    for test in ranked:
        chances = matrix.chances(matrix.start, test)
        usual = int(np.argmax(chances))
        outcome = f"{shortened(matrix.outcomes(test)[usual], 24)} ({percent(chances[usual])})"
        rows.append(
            [matrix.names[test], amount(matrix.costs[test]), outcome, amount(scores[test], 3)]
        )
    unit = matrix.figure_units.cost
    header = [
        "test",
        with_unit("cost", unit),
        "likeliest outcome",
        f"bits per {unit or 'unit cost'}",
    ]
    return Grid(header, rows, note)


def matrix_grid(matrix: DMatrix) -> Grid:
    """The whole matrix if it fits a page, or else its likeliest faults."""
    faults, note = list(range(len(matrix.faults))), ""
    if len(faults) > MOST_ROWS:
        faults, note = _cut(best_first(matrix.priors).tolist(), "likeliest faults")
    chances = {(fault, test): amount(odds) for fault, test, odds in matrix.detection_chances}
    tests = range(len(matrix.names) if len(matrix.names) <= _MOST_COLUMNS else 0)
    rows = [
        [
            matrix.faults[fault],
            percent(matrix.priors[fault]),
            *(
                chances.get((fault, test), "?")
                if cell == UNKNOWN
                else shortened(matrix.outcomes(test)[int(cell)], 12)
                for test, cell in zip(tests, matrix.cells[fault].tolist(), strict=False)
            ),
        ]
        for fault in faults
    ]
    usual = [""]
    for test in tests:
        words = matrix.outcomes(test)
        usual.append(words[0] if words in TWO_WAY else mode(row[2 + test] for row in rows))
    header = ["fault", "prior", *(shortened(matrix.names[test], 30) for test in tests)]
    return Grid(header, rows, note, usual=usual)


def rating_grid(problem: Problem) -> Grid | None:
    """For a job that puts things right."""
    ratings, unit = best_rated(problem.merits(problem.start)), problem.figure_units.cost
    rows = [
        [instruction(each.action), rough_percent(each.cure), amount(each.price, 3)]
        for each in ratings
    ]
    header = ["action", "is the cure, or points to it", with_unit("price", unit)]
    note = f"These are the first {_SUMMARY_ROWS} of {len(rows):,} actions." * (
        len(rows) > _SUMMARY_ROWS
    )
    return Grid(header, rows[:_SUMMARY_ROWS], note) if rows else None


def worth_grid(worth: Worth) -> Grid:
    header, rows = worth_rows(worth)
    kept, note = _cut(list(range(len(rows))), "tests of most worth")
    return Grid(header, rows[: len(kept)], note)


def _cut(ranked: list[int], what: str) -> tuple[list[int], str]:
    if len(ranked) <= MOST_ROWS:
        return ranked, ""
    return ranked[:_SUMMARY_ROWS], f"These are the {_SUMMARY_ROWS} {what}, of {len(ranked):,}."

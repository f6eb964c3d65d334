"""The values that the larger sections of report.html show, with a record for each section.

A part that a report lacks is None. The template asks only whether a part is there, and never reads
the wording of a heading or a cell, which changes with units and names.
"""

from dataclasses import replace
from typing import NamedTuple

from ...networks import LimitError, Problem
from ...networks.matrix import DMatrix
from ...networks.network import network_of
from ...scenarios import Scenario
from ...simulator.results import Comparison
from ...strategies import Budget, Plan
from ...strategies.insight.worth import appraise
from ..comparison import comparison_rows, service_rows
from ..drawings import draw_circuit, draw_decision_diagram, draw_intervals, draw_spread
from ..drawings.cost_over_time import plot_cost_over_time
from ..drawings.regret import plot_regret
from ..tables import BLANK, Rows
from ..upkeep import breakdown_rows
from ..wording import amount, describe_strategy, one_line
from ..worth import worth_remarks
from .card import Card, card_of
from .pieces import Grid, Picture, picture
from .recommendation import is_shown_whole
from .subject import information_grid, matrix_grid, merit_grid, rating_grid, worth_grid

_CARD_EXCERPT = 25
"""The steps shown of a procedure that is too long to show whole."""

_WIDEST_INCHES = 10.5
_DRAWN_STEPS = 20, 12, 7, 3
"""Fewer steps are drawn until the diagram is narrow enough to read on a page."""

_WORTH_BUDGET = Budget(effort=10)
"""For all the searches that find what each test is worth."""


class SubjectSection(NamedTuple):
    """What is diagnosed, and where to look first. A user's own problem may have none of these."""

    ratings: Grid | None
    """The best first actions, if the job puts things right."""
    merits: Grid | None = None
    """The tests by their merit before any is made."""
    circuit: Picture | None = None
    matrix: DMatrix | None = None
    cells: Grid | None = None
    """The table of `matrix`."""


class ProcedureSection(NamedTuple):
    card: Card
    diagram: Picture


class WorthSection(NamedTuple):
    remarks: list[str]
    grid: Grid | None = None


class ResultsSection(NamedTuple):
    """The tables and the plots of the strategies. There are no plots if nothing was simulated."""

    costs: Grid | None
    has_expected_costs: bool
    """Whether `costs` has a column for the means that theory gives."""
    breakdown: Grid | None
    service: Grid | None
    glossary: dict[str, str]
    """What each built-in strategy does, by its name."""
    intervals: Picture | None = None
    over_time: Picture | None = None
    spread: Picture | None = None
    regret: Picture | None = None


def subject_section(scenario: Scenario, job: Problem, run: Comparison) -> SubjectSection:
    """The scenario's circuit or D-matrix. `job` is the problem that it poses to the crew."""
    ratings = rating_grid(job)
    network = network_of(scenario.problem)
    if network is not None:
        upkeep = run.best.upkeep
        drawing = draw_circuit(network, title="", shares=upkeep.outage_shares if upkeep else None)
        return SubjectSection(ratings, merit_grid(network), circuit=picture(drawing, "The circuit"))
    if isinstance(scenario.problem, DMatrix):
        matrix = scenario.problem
        merits = information_grid(matrix)
        return SubjectSection(ratings, merits, matrix=matrix, cells=matrix_grid(matrix))
    return SubjectSection(ratings)


def procedure_section(plan: Plan) -> ProcedureSection:
    """The card of the recommended plan, and as much of its flowchart as fits the page."""
    diagram = draw_decision_diagram(plan, title="", most=_DRAWN_STEPS[0])
    for fewer in _DRAWN_STEPS[1:]:
        inches = diagram.figure.bbox.width / diagram.figure.dpi
        if inches <= _WIDEST_INCHES:
            break
        diagram = draw_decision_diagram(plan, title="", most=fewer)
    card = card_of(plan, None if is_shown_whole(plan) else _CARD_EXCERPT)
    return ProcedureSection(card, picture(diagram, "The plan's decision diagram"))


def worth_section(problem: Problem, best: Plan | None, jobs_a_year: float | None) -> WorthSection:
    """What each test is worth. `best` is the best plan with every test, if it is known."""
    if all(map(problem.guidance.needed, range(len(problem.names)))):
        return WorthSection(["None can be dropped: the verdict may hang on any one."])
    try:
        worth = replace(appraise(problem, _WORTH_BUDGET, best), jobs_a_year=jobs_a_year)
    except LimitError as error:
        return WorthSection([f"It was not worked out: {error}."])
    return WorthSection(worth_remarks(worth), worth_grid(worth))


def results_section(comparison: Comparison) -> ResultsSection:
    best = comparison.best
    descriptions = {result.name: describe_strategy(result.name) for result in comparison.ranked}
    section = ResultsSection(
        costs=_strategy_grid(comparison_rows(comparison), best.name),
        has_expected_costs=any(amount(result.expected_cost) != BLANK for result in comparison),
        breakdown=_strategy_grid(breakdown_rows(comparison), best.name),
        service=_strategy_grid(service_rows(comparison), best.name),
        glossary={name: words for name, words in descriptions.items() if words},
    )
    if not best.checks:
        return section
    section = section._replace(
        intervals=picture(draw_intervals(comparison, marked=best.name), "Mean costs"),
        over_time=picture(plot_cost_over_time(comparison), "Running mean costs"),
        spread=picture(draw_spread(comparison), "The spread of single costs"),
    )
    if best.upkeep and best.upkeep.regret:
        return section._replace(regret=picture(plot_regret(comparison), "Regret over time"))
    return section


def _strategy_grid(table: Rows, best: str) -> Grid | None:
    """A table of strategies with the row of `best` marked. None if it has only their names."""
    header, rows = table
    if len(header) <= 1:
        return None
    return Grid(header, rows, marked=one_line(best))  # as a row writes the name

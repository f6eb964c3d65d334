"""A comparison as one page that works offline and prints well.

Each private function gathers the values that one section of report.html shows.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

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
from ..headline import headline
from ..upkeep import breakdown_rows
from ..wording import describe_strategy
from ..worth import worth_remarks
from .answer import answer
from .assumptions import assumptions
from .card import card_of
from .key_figures import key_figures
from .pieces import Grid, picture
from .provenance import run_facts, sources
from .recommendation import is_shown_whole, recommended
from .rendering import write_page
from .subject import information_grid, matrix_grid, merit_grid, rating_grid, worth_grid

_CARD_EXCERPT = 25
"""The steps shown of a procedure that is too long to show whole."""

_WIDEST_INCHES = 10.5
_DRAWN_STEPS = 20, 12, 7, 3
"""Fewer steps are drawn until the diagram is narrow enough to read on a page."""

_WORTH_BUDGET = Budget(effort=10)


def write_report(
    scenario: Scenario, comparison: Comparison, path: Path | str, command: str | None = None
) -> None:
    """Write the report of `comparison`. `command` is quoted as the way to run it again."""
    advice = recommended(scenario, comparison)
    problem = advice.searched.problem if advice.searched else scenario.posed()
    jobs_a_year = scenario.jobs_a_year(problem)
    upkeep = advice.evidence.best.upkeep
    if upkeep and upkeep.yearly_incidents:
        jobs_a_year = upkeep.yearly_incidents.value
    checks_a_year = None if upkeep else jobs_a_year  # the restore job reckons its own years
    write_page(
        path,
        "report.html",
        title=scenario.title,
        unit=comparison.unit,
        answer=answer(comparison, advice, checks_a_year),
        key_figures=key_figures(advice.evidence),
        assumed=assumptions(scenario, advice.evidence),
        notes=list(dict.fromkeys(scenario.notes + comparison.notes)),
        subject=_subject(scenario, problem, advice.evidence),
        procedure=_procedure(advice.plan) if advice.plan else None,
        worth=_worth(problem, advice.searched, jobs_a_year),
        verdict=" ".join(headline(comparison)),
        results=_results(comparison),
        facts=run_facts(scenario, comparison),
        sources=sources(scenario),
        command=command,
    )


def _subject(scenario: Scenario, posed: Problem, run: Comparison) -> dict[str, Any]:
    """The circuit or the D-matrix, and the tables of where to look first. `posed` is the job."""
    subject: dict[str, Any] = {"ratings": rating_grid(posed)}
    if (network := network_of(scenario.problem)) is not None:
        shares = run.best.upkeep.outage_shares if run.best.upkeep else None
        drawing = draw_circuit(network, title="", shares=shares)
        subject |= {"circuit": picture(drawing, "The circuit"), "merits": merit_grid(network)}
    elif isinstance(scenario.problem, DMatrix):
        matrix = scenario.problem
        subject |= {"matrix": matrix, "cells": matrix_grid(matrix)}
        subject["merits"] = information_grid(matrix)
    return subject


def _worth(problem: Problem, best: Plan | None, jobs_a_year: float | None) -> dict[str, Any]:
    """What each test is worth. `best` is the best plan with every test, if it is known."""
    if all(map(problem.guidance.needed, range(len(problem.names)))):
        return {"remarks": ["None can be dropped: the verdict may hang on any one."], "grid": None}
    try:
        worth = replace(appraise(problem, _WORTH_BUDGET, best), jobs_a_year=jobs_a_year)
    except LimitError as error:
        return {"remarks": [f"It was not worked out: {error}."], "grid": None}
    return {"remarks": worth_remarks(worth), "grid": worth_grid(worth)}


def _results(comparison: Comparison) -> dict[str, Any]:
    """The tables and the plots of the strategies. One that would be empty has no key."""
    best = comparison.best
    results: dict[str, Any] = {}
    tables = {
        "costs": comparison_rows(comparison),
        "breakdown": breakdown_rows(comparison),
        "service": service_rows(comparison),
    }
    for name, (header, rows) in tables.items():
        if len(header) > 1:
            results[name] = Grid(header, rows, marked=best.name)
    descriptions = {result.name: describe_strategy(result.name) for result in comparison.ranked}
    results["glossary"] = {name: words for name, words in descriptions.items() if words}
    if best.checks:
        results |= {
            "intervals": picture(draw_intervals(comparison, marked=best.name), "Mean costs"),
            "over_time": picture(plot_cost_over_time(comparison), "Running mean costs"),
            "spread": picture(draw_spread(comparison), "The spread of single costs"),
        }
        if best.upkeep and best.upkeep.regret:
            results["regret"] = picture(plot_regret(comparison), "Regret over time")
    return results


def _procedure(plan: Plan) -> dict[str, Any]:
    """The card of the recommended plan, and as much of its flowchart as fits the page."""
    diagram = draw_decision_diagram(plan, title="", most=_DRAWN_STEPS[0])
    for fewer in _DRAWN_STEPS[1:]:
        inches = diagram.figure.bbox.width / diagram.figure.dpi
        if inches <= _WIDEST_INCHES:
            break
        diagram = draw_decision_diagram(plan, title="", most=fewer)
    card = card_of(plan, None if is_shown_whole(plan) else _CARD_EXCERPT)
    return {"diagram": picture(diagram, "The plan's decision diagram"), "card": card}

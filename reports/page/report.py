"""A comparison as one page that works offline and prints well."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...networks import LimitError, Problem
from ...scenarios import Scenario
from ...simulator.results import Comparison, StrategyResult
from ...strategies import Budget, Plan
from ...strategies.insight.worth import appraise
from ..comparison import comparison_rows, service_rows
from ..drawings import draw_circuit, draw_decision_diagram, draw_intervals, draw_spread
from ..drawings.cost_over_time import plot_cost_over_time
from ..drawings.regret import plot_regret
from ..upkeep import breakdown_rows
from ..verdict import headline
from ..wording import describe_strategy
from ..worth import worth_remarks
from .answer import answer, key_figures
from .assumptions import assumptions
from .card import card_of
from .pieces import Grid, picture
from .provenance import run_facts, sources
from .recommendation import is_shown_whole, recommended
from .rendering import write_page
from .subject import information_grid, matrix_grid, merit_grid, rating_grid, worth_grid

_CARD_EXCERPT = 25
_DRAWN_STEPS, _WIDEST_INCHES = (20, 12, 7, 3), 10.5
"""Fewer steps are drawn until the diagram is narrow enough to read on a page."""

_WORTH_BUDGET = Budget(effort=10)


def write_report(
    scenario: Scenario, comparison: Comparison, path: Path | str, command: str | None = None
) -> None:
    """Write the report of `comparison`. `command` is quoted as the way to run it again."""
    advice = recommended(scenario, comparison)
    best = advice.searched
    problem = best.problem if best else scenario.posed()
    rate = scenario.jobs_a_year(problem)
    if (upkeep := advice.evidence.best.upkeep) and upkeep.yearly_incidents:
        rate = upkeep.yearly_incidents.value
    write_page(
        path,
        "report.html",
        title=scenario.title,
        unit=comparison.unit,
        answer=answer(comparison, advice, None if upkeep else rate),
        key_figures=key_figures(advice.evidence),
        assumed=assumptions(scenario, advice.evidence),
        notes=list(dict.fromkeys(scenario.notes + comparison.notes)),
        subject=_subject(scenario, problem, advice.evidence),
        procedure=advice.plan and _procedure(advice.plan),
        worth=_worth(problem, best, rate),
        verdict=" ".join(headline(comparison)),
        results=_results(comparison, comparison.best),
        facts=run_facts(scenario, comparison),
        sources=sources(scenario),
        command=command,
    )


def _subject(scenario: Scenario, posed: Problem, run: Comparison) -> dict[str, Any]:
    subject: dict[str, Any] = {"ratings": rating_grid(posed)}
    if (network := scenario.problem.switch_network) is not None:
        shares = run.best.upkeep and run.best.upkeep.outage_shares
        drawing = draw_circuit(network, title="", shares=shares)
        subject |= {"circuit": picture(drawing, "The circuit"), "merits": merit_grid(network)}
    elif (matrix := scenario.problem.fault_matrix) is not None:
        subject |= {"matrix": matrix, "cells": matrix_grid(matrix)}
        subject["merits"] = information_grid(matrix)
    return subject


def _worth(problem: Problem, best: Plan | None, rate: float | None) -> dict[str, Any]:
    if all(map(problem.needed, range(len(problem.names)))):
        return {"remarks": ["None can be dropped: the verdict may hang on any one."], "grid": None}
    try:
        worth = replace(appraise(problem, _WORTH_BUDGET, best), jobs_a_year=rate)
    except LimitError as error:
        return {"remarks": [f"It was not worked out: {error}."], "grid": None}
    return {"remarks": worth_remarks(worth), "grid": worth_grid(worth)}


def _results(comparison: Comparison, choice: StrategyResult) -> dict[str, Any]:
    tables = {"costs": comparison_rows, "breakdown": breakdown_rows, "service": service_rows}
    grids = {name: Grid(*rows(comparison), marked=choice.name) for name, rows in tables.items()}
    results: dict[str, Any] = {name: grid for name, grid in grids.items() if len(grid.header) > 1}
    described = ((result.name, describe_strategy(result.name)) for result in comparison.ranked)
    results["glossary"] = {name: description for name, description in described if description}
    if choice.checks:
        results |= {
            "intervals": picture(draw_intervals(comparison, marked=choice.name), "Mean costs"),
            "over_time": picture(plot_cost_over_time(comparison), "Running mean costs"),
            "spread": picture(draw_spread(comparison), "The spread of single costs"),
        }
        if choice.upkeep and choice.upkeep.regret:
            results["regret"] = picture(plot_regret(comparison), "Regret over time")
    return results


def _procedure(plan: Plan) -> dict[str, Any]:
    diagram = draw_decision_diagram(plan, title="", most=_DRAWN_STEPS[0])
    for most in _DRAWN_STEPS[1:]:
        if diagram.figure.bbox.width / diagram.figure.dpi > _WIDEST_INCHES:
            diagram = draw_decision_diagram(plan, title="", most=most)
    card = card_of(plan, None if is_shown_whole(plan) else _CARD_EXCERPT)
    return {"diagram": picture(diagram, "The plan's decision diagram"), "card": card}

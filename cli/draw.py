"""`switchdiag draw`: a picture of a network or of a plan."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .options import (
    DEFAULT_GIGABYTES,
    Column,
    Effort,
    Given,
    Input,
    MissionTime,
    Switches,
    known_outcomes,
    named_columns,
)


class DrawingKind(StrEnum):
    CIRCUIT = "circuit"
    TREE = "tree"
    DIAGRAM = "diagram"
    P_COST = "p-cost"


def draw(
    source: Input,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .png, .svg or .pdf file.")
    ],
    kind: Annotated[
        DrawingKind | None,
        typer.Option(help="What to draw.  [default: circuit; diagram for a D-matrix or a plan]"),
    ] = None,
    strategy: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose plan to draw.  [default: auto, or a saved plan]"),
    ] = None,
    most: Annotated[
        int | None,
        typer.Option(metavar="N", min=2, max=200, help="The most switches or steps to draw."),
    ] = None,
    given: Given = "",
    effort: Effort = None,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
) -> None:
    """Draw the circuit, its problem tree, a plan's decision diagram, or P against cost spent."""
    from ..networks import InputError
    from ..networks.network import network_of
    from ..reports import drawings
    from ..reports.paper import for_paper
    from ..scenarios import load, plan, problem_of
    from ..scenarios.files import check_outputs
    from .output import print_notes, search_budget

    drawings.check_figure_path(output)
    scenario = load(source, switches, mission_time, columns=named_columns(column))
    check_outputs([output], scenario.sources)
    print_notes(scenario.notes)
    saved = None if given or strategy else scenario.saved_plan
    if kind is None:
        is_circuit = network_of(scenario.problem) is not None and not saved and not strategy
        kind = DrawingKind.CIRCUIT if is_circuit else DrawingKind.DIAGRAM
    # A plan's diagram is for the scenario's job. The other pictures are of its bare network.
    problem = problem_of(scenario) if kind is DrawingKind.DIAGRAM else scenario.problem
    problem = problem.given(known_outcomes(given))
    network = network_of(problem)
    if kind is not DrawingKind.DIAGRAM and network is None:
        raise InputError(f"{source[0]}: --kind {kind} needs a switch network; use --kind diagram")

    title = scenario.title
    limit = {} if most is None else {"most": most}  # each picture has its own default
    if network is not None and kind is DrawingKind.CIRCUIT:
        shares = None if given else problem_of(scenario).wording.outage_shares()
        ax = drawings.draw_circuit(network, None, title=title, shares=shares, **limit)
    elif network is not None and kind is DrawingKind.TREE:
        ax = drawings.draw_problem_tree(network, None, title=title, **limit)
    else:
        with search_budget(effort, None, DEFAULT_GIGABYTES) as budget:
            chosen = saved or plan(problem, strategy or "auto", budget).uninterrupted()
        if kind is DrawingKind.DIAGRAM:
            if not (most or saved):
                chosen = for_paper(chosen).uninterrupted()
            ax = drawings.draw_decision_diagram(chosen, title=title, most=most)
        else:
            ax = drawings.draw_p_against_cost(chosen, title=title)
    drawings.save_figure(ax, output)

"""`switchdiag plan`: the options of the command. `plan_steps.py` does its work."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .options import (
    DEFAULT_GIGABYTES,
    All,
    Column,
    Down,
    Effort,
    Given,
    Input,
    Json,
    MemoryLimit,
    MissionTime,
    Switches,
    TimeLimit,
    named_columns,
)
from .symbol_options import Keep, Latex


def plan(
    source: Input,
    strategy: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A name, file.py:function, a saved plan or a procedure (.csv).  [default: auto]",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the plan: .json or .csv to load again, .txt or .html as a card, "
            ".dot, .png, .svg or .pdf as a diagram.",
        ),
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The best procedure of at most N steps.")
    ] = None,
    objective: Annotated[
        str,
        typer.Option(
            metavar="mean|worst|deadline",
            help="What to minimise: the mean cost, the worst case, or the chance of a miss.",
        ),
    ] = "mean",
    down: Down = False,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    given: Given = "",
    time_limit: TimeLimit = None,
    effort: Effort = None,
    memory_limit: MemoryLimit = DEFAULT_GIGABYTES,
    formula: Annotated[
        bool, typer.Option("--formula", help="Also give the expected cost as a formula.")
    ] = False,
    keep: Keep = None,
    latex: Latex = False,
    everything: All = False,
    json: Json = False,
) -> None:
    """Find the cheapest procedure."""
    from ..scenarios import load
    from .output import search_budget
    from .plan_steps import PlanOptions, run_plan

    scenario = load(source, switches, mission_time, columns=named_columns(column))
    options = PlanOptions(
        strategy=strategy,
        output=output,
        max_steps=max_steps,
        objective=objective,
        down=down,
        given=given,
        formula=formula,
        keep=keep,
        latex=latex,
        everything=everything,
        json=json,
    )
    run_plan(scenario, options, partial(search_budget, effort, time_limit, memory_limit))

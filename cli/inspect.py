"""`switchdiag inspect`: the figures of a problem, before any plan is made."""

from contextlib import suppress
from typing import Annotated

import typer

from .options import (
    All,
    Column,
    Given,
    Input,
    Json,
    MissionTime,
    Switches,
    known_outcomes,
    named_columns,
)
from .symbol_options import Keep, Latex, kept_figures

MOST_ROWS_SHOWN = 50
"""The switches or actions in a table, unless `--all` is given."""


def inspect(
    source: Input,
    symbolic: Annotated[
        bool, typer.Option("--symbolic", help="Give formulas. No figures are needed.")
    ] = False,
    given: Given = "",
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    keep: Keep = None,
    latex: Latex = False,
    everything: All = False,
    json: Json = False,
) -> None:
    """Show P, ΔP and the merit factors, a D-matrix's coverage, or the likely cures."""
    from ..networks import InputError
    from ..networks.text import one_line
    from ..reports.inspection import Symbols, inspection_json, inspection_text
    from ..scenarios import load
    from .output import print_json, print_notes, show

    wants_formulas = symbolic or latex or keep is not None
    symbols = Symbols(kept_figures(keep), latex) if wants_formulas else None
    shape_only = wants_formulas and keep is None  # every figure stays a symbol, so none is needed
    columns = named_columns(column)
    scenario = load(source, switches, mission_time, columns=columns, shape_only=shape_only)
    if shape_only and scenario.settings.job == "restore":
        # Which actions this job has depends on the figures, so read them if they are all there.
        with suppress(InputError):
            scenario = load(source, switches, mission_time, columns=columns)
    known = known_outcomes(given)
    notes = scenario.notes + scenario.plain_notes
    print_notes(notes)
    if json:
        uses = [use.as_json() for use in scenario.columns]
        print_json({**inspection_json(scenario, known, symbols), "columns": uses, "notes": notes})
        return
    show(inspection_text(scenario, known, symbols, None if everything else MOST_ROWS_SHOWN))
    # The notes have already named the columns that are not used.
    summaries = [one_line(use.summary) for use in scenario.columns if use.taken]
    if summaries and not wants_formulas:
        print("", *summaries, sep="\n")

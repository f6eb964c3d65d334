from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .options import (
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
    known_outcomes,
    named_columns,
)
from .symbol_options import Keep, Latex, kept_figures

CARD_SHARE, REVIEW_SHARE = 0.3, 0.15
"""Of a time limit: what the search leaves for cutting a card, and for editing today's procedure."""

PRINTING = 0.2
"""Seconds for the figures that are printed, once the time limit has passed."""

RARELY_OPEN = 1e-3
_RESTORE_HINT = (
    "This plan checks a circuit that is nearly always closed. To find and fix an outage,\n"
    'set job = "restore" under [simulation]; to find only its cause, add --down.'
)


def plan(
    context: typer.Context,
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
    memory_limit: MemoryLimit = 4,
    formula: Annotated[
        bool, typer.Option("--formula", help="Also give the expected cost as a formula.")
    ] = False,
    keep: Keep = None,
    latex: Latex = False,
    everything: All = False,
    json: Json = False,
) -> None:
    """Find the cheapest procedure."""
    from .. import scenarios
    from ..networks import stopping
    from ..reports.plan_summary import plan_json, plan_text
    from ..reports.review import review_json, review_lines
    from ..reports.service import service_notes
    from ..scenarios.files import check_outputs
    from ..scenarios.planning import opened
    from ..strategies.editing.review import review
    from ..strategies.plans import MOST_PRINTED
    from .output import print_json, print_notes, search_budget

    scenario = scenarios.load(source, switches, mission_time, columns=named_columns(column))
    is_saved = scenario.saved_plan is not None and not (strategy or given or down)
    is_saved &= objective == "mean"
    chosen = scenario.saved_plan if scenario.saved_plan and is_saved else opened(strategy or "auto")
    is_written = bool(strategy) and not isinstance(chosen, str)
    if output is not None:
        from ..reports.export import check_plan_path

        check_plan_path(output)
        written = [scenario.procedure, Path(strategy) if strategy and is_written else None]
        check_outputs([output], [*scenario.sources, *filter(None, written)])
    problem = scenario.posed(down).given(known_outcomes(given))
    wants_formula = formula or latex or keep is not None
    is_card = output is not None and output.suffix.casefold() != ".json"
    is_cut = is_card and not (everything or max_steps or wants_formula)
    context.with_resource(stopping.deferred_interrupt())
    today = None
    if scenario.procedure and not (is_written or given or down):
        with stopping.time_share(REVIEW_SHARE):
            today = scenarios.plan(scenario, scenario.procedure)  # a faulty one is refused at once
    share = 1 - CARD_SHARE * is_cut
    share -= REVIEW_SHARE * bool(today or is_written)
    with search_budget(effort, time_limit, memory_limit) as budget, stopping.time_share(share):
        subject = problem if given or down else scenario
        found = scenarios.plan(subject, chosen, budget, max_steps=max_steps, objective=objective)
        best = found
        if is_written:
            best = scenarios.plan(subject, "auto", budget, rivals=[found])
            today = found = found.bounded_by(best)
    in_symbols, shown = {}, found
    if wants_formula:
        from ..reports.formulas import cost_formula_json, cost_formula_text

        write = cost_formula_json if json and not latex else partial(cost_formula_text, latex=latex)
        in_symbols = {"formula": write(found, kept_figures(keep))}
    if output is not None:
        from ..reports.card import for_paper, priced_card
        from ..reports.export import export_plan

        with stopping.time_share(1 - REVIEW_SHARE * bool(today)):
            if is_cut:
                shown = for_paper(found) if given or down else priced_card(scenario, found)
        export_plan(shown, output, scenario.title, whole=True)
    if not (json or is_written):
        best = shown  # so that the saving is that of the card which is printed
    reviewed = review(today, best) if today and not stopping.is_interrupted() else None
    context.with_resource(stopping.overtime(PRINTING))
    print_notes(notes := [*scenario.notes, *service_notes(scenario)])
    if json:
        beside = {"procedure": review_json(reviewed)} if reviewed else {}
        print_json({**plan_json(found), **beside, **in_symbols, "notes": notes})
    else:
        most = None if everything or shown.unlimited else MOST_PRINTED
        print(plan_text(shown, most, ["", *review_lines(reviewed)] if reviewed else []))
        if in_symbols:
            print("\nExpected cost =", in_symbols["formula"])
        network = scenario.problem.switch_network
        is_check = scenario.settings.job == "check" and not (down or given)
        if network and is_check and 0 < network.odds.p_open < RARELY_OPEN:
            print(f"\n{_RESTORE_HINT}")

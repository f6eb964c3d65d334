"""`switchdiag sweep`: a comparison at each point of a grid of figures."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Column, Input, Json, MissionTime, Switches, named_columns
from .simulation_options import (
    Checks,
    Precision,
    Scheduler,
    Seed,
    Strategies,
    Workers,
    check_pictures,
    chosen_executor,
    file_option,
    strategy_files,
    strategy_names,
)

Vary = Annotated[
    list[str],
    typer.Option(
        metavar="KEY=VALUES",
        help="Such as rates=0.5,1,2 or crews=1,2,3 or line.cost=x0.5,x2 or inspect_every=1wk:4wk:4"
        " (from, to, count). Give it twice for a grid.",
    ),
]


def sweep(
    source: Input,
    vary: Vary,
    strategies: Strategies = None,
    checks: Checks = None,
    seed: Seed = 0,
    precision: Precision = None,
    plot: Annotated[Path | None, file_option("Draw where the winner changes.")] = None,
    checkpoint: Annotated[
        Path | None, file_option("Save each finished point here, and resume from it.")
    ] = None,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Vary some figures, and see whether the winner still wins."""
    from ..reports.sweep import sweep_json, sweep_text
    from ..scenarios import experiment, load
    from ..scenarios.files import check_outputs
    from .output import print_json, print_notes, progress_bar, show

    scenario = load(source, switches, mission_time, columns=named_columns(column))
    names = strategy_names(strategies)
    figures = _varied_figures(vary)
    check_outputs((plot, checkpoint), (*scenario.sources, *strategy_files(names)))
    check_pictures(plot)
    if plot:
        from ..reports.drawings.sweep import check_plottable

        check_plottable(len(figures))
    with progress_bar("Sweeping") as update:
        found = experiment.sweep(
            scenario,
            figures,
            names,
            checks=checks,
            seed=seed,
            precision=precision,
            executor=chosen_executor(workers, scheduler),
            checkpoint=checkpoint,
            on_progress=update,
        )
    if plot:
        from ..reports.drawings.style import save_figure
        from ..reports.drawings.sweep import plot_sweep

        save_figure(plot_sweep(found), plot)
    print_notes(found.notes)
    if json:
        print_json(sweep_json(found))
    else:
        show(sweep_text(found, scenario.title))


def _varied_figures(options: list[str]) -> dict[str, str]:
    """Read the values of `--vary`. Returns each key's values, still as text."""
    from ..networks.errors import InputError

    figures: dict[str, str] = {}
    for option in options:
        key, _, values = (part.strip() for part in option.rpartition("="))
        if not key:
            raise InputError(f"--vary {option}: it has no values; write it like crews=1,2,3")
        if key in figures:
            raise InputError(f"--vary: {key} is given twice; list all its values once")
        figures[key] = values
    return figures

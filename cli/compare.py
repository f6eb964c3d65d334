"""`switchdiag compare`: simulate some strategies on the same failures, and rank them."""

import shlex
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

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


def compare(
    source: Input,
    strategies: Strategies = None,
    checks: Checks = None,
    seed: Seed = 0,
    precision: Precision = None,
    plot: Annotated[Path | None, file_option("Draw cost over time: .png, .svg or .pdf.")] = None,
    report: Annotated[Path | None, file_option("Write one self-contained HTML page.")] = None,
    regret: Annotated[
        Path | None, file_option("Draw the regret of learning (restore job).")
    ] = None,
    log: Annotated[Path | None, file_option("Write every event as CSV.")] = None,
    switches: Switches = None,
    column: Column = None,
    mission_time: MissionTime = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Simulate what each strategy really costs over time."""
    from ..networks.errors import InputError
    from ..reports.comparison import comparison_json, comparison_text
    from ..reports.event_log import event_log
    from ..scenarios import experiment, load
    from ..scenarios.files import check_outputs
    from ..strategies.search.lineup import DEFAULT, with_yardstick
    from .output import print_json, print_notes, progress_bar, show

    scenario = load(source, switches, mission_time, columns=named_columns(column))
    names = strategy_names(strategies)
    check_outputs((plot, report, regret, log), (*scenario.sources, *strategy_files(names)))
    check_pictures(plot, regret)
    if regret:
        if scenario.settings.job != "restore":
            raise InputError('--regret needs the restore job; set job = "restore" in [simulation]')
        names = with_yardstick(names)
    if report and names and DEFAULT not in map(str.casefold, names):
        names = [*names, DEFAULT]  # the report recommends its card
    executor = chosen_executor(workers, scheduler)
    with event_log(log) if log else nullcontext() as write, progress_bar("Comparing") as update:
        comparison = experiment.compare(
            scenario,
            names,
            checks=checks,
            seed=seed,
            precision=precision,
            executor=executor,
            log=write,
            on_progress=update,
        )
    if plot:
        from ..reports.drawings.cost_over_time import plot_cost_over_time
        from ..reports.drawings.style import save_figure

        save_figure(plot_cost_over_time(comparison), plot)
    if regret:
        from ..reports.drawings.regret import plot_regret
        from ..reports.drawings.style import save_figure

        save_figure(plot_regret(comparison), regret)
    if report:
        from ..reports.page.report import write_report

        write_report(scenario, comparison, report, shlex.join(["switchdiag", *sys.argv[1:]]))
    print_notes(comparison.notes)
    if json:
        print_json(comparison_json(comparison))
    else:
        show(comparison_text(comparison, scenario.title))

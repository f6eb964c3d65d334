from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import Input, Json, MissionTime, Switches

if TYPE_CHECKING:
    from ..simulator.executors import Executor

Strategies = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Names, or file.py:function. By default, all that suit."),
]
Checks = Annotated[
    int | None,
    typer.Option(metavar="N", help="Checks or incidents in all, in place of the horizon."),
]
Seed = Annotated[int, typer.Option(metavar="S", help="The same seed gives the same output.")]
Precision = Annotated[
    float | None,
    typer.Option(metavar="SHARE", help="Add replications until intervals are this tight, as 0.01."),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Local processes. By default, as many as pay.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster.")]


def _file(purpose: str) -> object:
    return typer.Option(metavar="FILE", help=purpose)


def compare(
    source: Input,
    strategies: Strategies = None,
    checks: Checks = None,
    seed: Seed = 0,
    precision: Precision = None,
    plot: Annotated[Path | None, _file("Draw cost over time: .png, .svg or .pdf.")] = None,
    report: Annotated[Path | None, _file("Write one self-contained HTML page.")] = None,
    regret: Annotated[Path | None, _file("Draw the regret of learning (restore job).")] = None,
    log: Annotated[Path | None, _file("Write every event as CSV.")] = None,
    switches: Switches = None,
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
    from ..simulator.lineup import with_yardstick
    from .output import print_json, print_notes, progress_bar, show

    scenario = load(source, switches, mission_time)
    names = strategy_names(strategies)
    check_outputs((plot, report, regret, log), (*scenario.sources, *strategy_files(names)))
    check_pictures(plot, regret)
    if regret:
        if scenario.settings.job != "restore":
            raise InputError('--regret needs the restore job; set job = "restore" in [simulation]')
        names = with_yardstick(names)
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
        from ..reports.page import write_report

        write_report(scenario, comparison, report)
    print_notes(comparison.notes)
    if json:
        print_json(comparison_json(comparison))
    else:
        show(comparison_text(comparison, scenario.title))


def strategy_names(strategies: str | None) -> list[str] | None:
    return None if strategies is None else strategies.split(",")


def strategy_files(names: list[str] | None) -> list[Path]:
    return [Path(name.strip().rpartition(":")[0]) for name in names or () if ".py:" in name]


def check_pictures(*paths: Path | None) -> None:
    for path in filter(None, paths):
        from ..reports.drawings.style import check_figure_path

        check_figure_path(path)


def chosen_executor(workers: int | None, scheduler: str | None) -> "Executor | None":
    from ..networks.errors import InputError
    from ..simulator.executors import Cluster, Processes, Serial

    if scheduler is not None:
        if workers is not None:
            raise InputError("--workers counts local processes; leave it out with --scheduler")
        return Cluster(scheduler)
    if workers is None:
        return None
    return Serial() if workers == 1 else Processes(workers)

"""The options that `compare` and `sweep` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..simulator.executors import Executor

Strategies = Annotated[
    str | None,
    typer.Option(
        metavar="A,B",
        help="Names, procedures, saved plans or file.py:function. By default, all that suit.",
    ),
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


def file_option(purpose: str) -> object:
    return typer.Option(metavar="FILE", help=purpose)


def strategy_names(strategies: str | None) -> list[str] | None:
    return None if strategies is None else strategies.split(",")


def strategy_files(names: list[str] | None) -> list[Path]:
    """The files that the strategies are read from, which no output may overwrite."""
    from ..scenarios.roster import file_of

    files = [file_of(name) for name in names or ()]
    return [file for file in files if file]


def check_pictures(*paths: Path | None) -> None:
    """Refuse a picture's name of unknown format. matplotlib loads only if there is a picture."""
    for path in filter(None, paths):
        from ..reports.drawings.style import check_figure_path

        check_figure_path(path)


def chosen_executor(workers: int | None, scheduler: str | None) -> "Executor | None":
    """Where the replications run. None leaves the choice to the simulator."""
    from ..networks.errors import InputError
    from ..simulator.executors import Cluster, Processes, Serial

    if scheduler is not None:
        if workers is not None:
            raise InputError("--workers counts local processes; leave it out with --scheduler")
        return Cluster(scheduler)
    if workers is None:
        return None
    return Serial() if workers == 1 else Processes(workers)

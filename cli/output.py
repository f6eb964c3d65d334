"""Results go to standard output; notes and progress bars go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import msgspec

from ..networks.errors import InputError
from ..networks.text import one_line, printable, printable_json
from ..strategies.effort.budget import GIGABYTE, Budget, Progress

_PIPE_COLUMNS = 1000
"""The width of tables in a file or a pipe, at which no cell is wrapped."""

_MOST_GIGABYTES = 1e6
"""Stands for any larger memory limit, so that "inf" too gives a whole number of bytes."""


def print_json(data: Mapping[str, object]) -> None:
    """Strict JSON: a value that is not finite becomes null."""
    text = msgspec.json.encode(data, enc_hook=lambda array: array.tolist()).decode()
    print(printable_json(text))


def show(result: object) -> None:
    """Print text or a rich table. Square brackets in users' names are not markup."""
    if isinstance(result, str):
        print(printable(result))
        return
    from rich.console import Console

    width = None if sys.stdout.isatty() else _PIPE_COLUMNS
    Console(markup=False, emoji=False, highlight=False, width=width).print(result)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {one_line(note)}", file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, str], None]]:
    """A function that takes the fraction done and a remark. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda fraction, remark: None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    remarks = progress.TextColumn("{task.description}", markup=False)
    console = Console(stderr=True, markup=False)
    with progress.Progress(label, *columns, remarks, console=console, transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda fraction, remark: bar.update(
            task, completed=fraction, description=one_line(remark)
        )


@contextmanager
def search_budget(
    effort: float | None, time_limit: float | None, gigabytes: float
) -> Iterator[Budget]:
    """The budget that the options ask for, with a progress bar while it is spent."""
    if not gigabytes >= 0:
        raise InputError(f"the memory limit is {gigabytes:g}; give a number of 0 or more")
    with progress_bar("Searching") as update:

        def report(progress: Progress) -> None:
            figures = {"best": progress.best_cost, "bound": progress.lower_bound}
            known = [f"{label} {cost:.6g}" for label, cost in figures.items() if cost]
            update(progress.fraction, ", ".join(known))

        most_bytes = int(min(gigabytes, _MOST_GIGABYTES) * GIGABYTE)
        yield Budget(effort, time_limit, most_bytes, report)

"""The event log as a CSV file that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from ..networks.errors import InputError, located
from ..scenarios.files import written
from ..simulator.events import Event, Log
from .cells import inert

FORMAT_VERSION = 1

_COLUMNS = *Event._fields, "format"


@contextmanager
def event_log(path: Path | str) -> Iterator[Log]:
    """A function to pass as `log`. Rows go to disk as they come; the file appears once whole."""
    with written(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(_COLUMNS)
        as_text = cache(inert)

        def write(event: Event) -> None:
            cells = (as_text(cell) if isinstance(cell, str) else cell for cell in event)
            rows.writerow((*cells, FORMAT_VERSION))

        yield write


def read_event_log(path: Path | str) -> Iterator[Event]:
    """The events that `event_log` wrote, for `scenarios.experiment.replay`."""
    with located(path):
        try:
            with open(path, encoding="utf-8-sig", newline="") as file:
                rows = csv.reader(file)
                if tuple(next(rows, ())) != _COLUMNS:
                    raise InputError("it is not an event log; give a file that --log wrote")
                for row in filter(None, rows):
                    yield _event(row, rows.line_num)
        except (OSError, UnicodeError, csv.Error) as error:
            raise InputError(f"cannot read it ({error}); give a file that --log wrote") from None


def _event(row: list[str], line: int) -> Event:
    try:
        cells = (cell.removeprefix("'") for cell in row)  # which undoes `inert`
        strategy, replication, circuit, job, time, event, switch, outcome, cost, version = cells
        job_number = int(job) if job else None
        where_and_when = int(replication), int(circuit), job_number, float(time)
        if int(version) == FORMAT_VERSION:
            return Event(strategy, *where_and_when, event, switch, outcome, float(cost))
    except ValueError:
        raise InputError(f"line {line} is not an event; give the file as --log wrote it") from None
    raise InputError(f"format {version} is not known here; upgrade switchdiag")

"""`switchdiag estimate`: failure and repair times from a log of tickets."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Column, Json, named_columns


def estimate(
    log: Annotated[
        Path, typer.Argument(metavar="LOG", help="A table with the columns part, opened, closed.")
    ],
    start: Annotated[
        str, typer.Option("--from", metavar="DATE", help="The first day that the log covers.")
    ],
    end: Annotated[str, typer.Option("--to", metavar="DATE", help="Its last day.")],
    installed: Annotated[
        str,
        typer.Option(
            metavar="N",
            help="How many there are of each part, or a table with the columns part and installed.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Save a switch table, as .csv."),
    ] = None,
    dates: Annotated[
        str | None, typer.Option(metavar="dmy|mdy|ymd", help="The order in dates like 01/02/2024.")
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="The zone of times that state none: Europe/Berlin."),
    ] = None,
    column: Column = None,
    not_failure: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT", help="A resolution that means no part failed. May be repeated."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Estimate each part's MTBF and MTTR from a log of tickets."""
    from .. import scenarios
    from ..networks.errors import InputError
    from ..reports.rates import rates_csv, rates_json, rates_text
    from ..scenarios.files import check_outputs, write_text
    from ..scenarios.workbooks.sheets import without_sheet
    from .output import print_json, print_notes

    if output is not None and output.suffix.casefold() != ".csv":
        raise InputError(f"{output}: the table is saved as CSV; end its name in .csv")
    check_outputs([output], [without_sheet(path)[0] for path in (log, Path(installed))])
    try:
        counts = float(installed)
    except ValueError:  # it is not one count for every part, so it names a table
        counts = Path(installed)
    rates = scenarios.estimate(
        log,
        start,
        end,
        counts,
        dates,
        timezone=timezone,
        columns=named_columns(column),
        not_failures=not_failure or (),
    )
    if output is not None:
        write_text(output, rates_csv(rates))
    print_notes(rates.notes)
    if json:
        print_json(rates_json(rates))
    else:
        print(rates_text(rates))

"""The arguments and options that several commands share."""

import csv
from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer

DEFAULT_GIGABYTES = 4
"""The memory that a search may use, unless `--memory-limit` says otherwise."""
Input = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT",
        help="An example's name, a Polish expression in quotes, or a file: a scenario (.toml), "
        "a D-matrix (.csv, .xlsx), a fault tree (.xml, .dft; one file or several) "
        "or a saved plan (.json).",
    ),
]
Switches = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table with the columns name, p and cost.")
]
Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="KEY=HEADING",
        help="Say what a column of a table holds; ignore=HEADING leaves it out. May be repeated.",
    ),
]
MissionTime = Annotated[
    str | None, typer.Option(metavar="T", help="Turns a fault tree's rates into probabilities: 1y.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
All = Annotated[bool, typer.Option("--all", help="Print every line, however many.")]
Given = Annotated[
    str, typer.Option(metavar="T1=open,T4=closed", help="Outcomes that are already known.")
]
Down = Annotated[
    bool,
    typer.Option("--down", help="The circuit is known to be open: find the switches to blame."),
]


def _start_the_clock(context: typer.Context, seconds: float | None) -> float | None:
    """The limit is for the whole command, so it starts before anything is imported or read."""
    if seconds is not None:
        started = perf_counter()
        from ..networks.stopping import time_limit

        context.with_resource(time_limit(seconds - (perf_counter() - started)))
    return seconds


TimeLimit = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", callback=_start_the_clock, help="End after this long by the clock."
    ),
]
Effort = Annotated[
    float | None,
    typer.Option(metavar="UNITS", help="Counted work for a search; a unit is about a second."),
]
MemoryLimit = Annotated[float, typer.Option(metavar="GB", help="The most memory for a search.")]


def comma_separated(value: str) -> list[str]:
    """The items of an option, less blank ones. One that holds a comma goes in double quotes."""
    items = next(csv.reader([value], skipinitialspace=True), [])
    return [item for item in items if item.strip()]


def named_columns(pairs: list[str] | None) -> dict[str, list[str]]:
    """Read the values of `--column`. Returns the headings that were given for each key."""
    from ..networks.errors import InputError

    columns: dict[str, list[str]] = {}
    for pair in pairs or ():
        key, _, heading = (part.strip() for part in pair.partition("="))
        if not key or not heading:
            raise InputError(f"--column: {pair!r} is not KEY=HEADING; write it like name=Asset")
        columns.setdefault(key, []).append(heading)
    return columns


def known_outcomes(given: str) -> dict[str, str]:
    """Read the value of `--given`. Returns the outcome of each test, by the test's name."""
    from ..networks.errors import InputError

    known: dict[str, str] = {}
    for pair in comma_separated(given):
        name, equals, outcome = (part.strip() for part in pair.rpartition("="))
        if not equals or not name:
            raise InputError(f"--given: {pair!r} has no outcome; write it like T1=open")
        if known.setdefault(name, outcome).casefold() != outcome.casefold():
            raise InputError(f"--given: {name} has two outcomes; keep one")
    return known

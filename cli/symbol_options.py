"""The options of commands that print formulas."""

import csv
from typing import Annotated

import typer

Keep = Annotated[
    str | None,
    typer.Option(
        metavar="C_s3,p_s1",
        help='Keep only these figures as symbols, and fill in the rest. "" fills in all.',
    ),
]
Latex = Annotated[bool, typer.Option("--latex", help="Write formulas in LaTeX.")]


def kept_figures(keep: str | None) -> list[str] | None:
    """Read the value of `--keep`. A name that holds a comma goes in double quotes."""
    if keep is None:
        return None
    names = (name.strip() for name in next(csv.reader([keep], skipinitialspace=True), []))
    return sorted(set(filter(None, names)))

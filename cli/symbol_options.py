"""The options of commands that print formulas."""

from typing import Annotated

import typer

from .options import comma_separated

Keep = Annotated[
    str | None,
    typer.Option(
        metavar="C_s3,p_s1",
        help='Keep only these figures as symbols, and fill in the rest. "" fills in all.',
    ),
]
Latex = Annotated[bool, typer.Option("--latex", help="Write formulas in LaTeX.")]


def kept_figures(keep: str | None) -> list[str] | None:
    """Read the value of `--keep`."""
    return None if keep is None else sorted({name.strip() for name in comma_separated(keep)})

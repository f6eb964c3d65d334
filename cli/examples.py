"""`switchdiag examples`: the scenarios that come with the package."""

from typing import Annotated

import typer


def examples(name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None) -> None:
    """List the bundled examples, or print one to start from."""
    from ..scenarios import example_summaries, example_text

    if name is not None:
        print(example_text(name), end="")
        return
    summaries = example_summaries()
    width = max(map(len, summaries))
    for example, summary in summaries.items():
        print(f"{example:{width}}  {summary}")

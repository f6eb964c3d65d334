"""The numbers that tune the local search on flowcharts.

`python -m benchmarks.breadth` times the commands that use it. None of them can make a chart wrong.
"""

from typing import NamedTuple


class EditingTuning(NamedTuple):
    draws: int = 60_000
    """The incidents that are drawn for a table of trials."""
    most_worlds: int = 4000
    """The distinct ones that the table keeps."""
    most_cells: int = 20_000_000
    """Worlds times actions."""
    worlds_per_branch: int = 12
    """Ways to fill in the tests that a rare path does not make."""
    rare_weight: float = 1e-9
    """The weight of a world that is there only so that no edit forgets it."""


EDITING = EditingTuning()

"""The numbers that tune the local search on flowcharts.

`python -m benchmarks.breadth` times the commands that use it. None of them can make a chart wrong.
"""

from typing import NamedTuple


class EditingTuning(NamedTuple):
    # The table of trials: see `trials.py`.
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

    # The changes that are proposed for one edge: see `chart.py`.
    thinned_cases: int = 160
    """If more than twice this many cases take an edge, they are thinned to about this many."""
    most_targets: int = 150
    """An edge may be sent to any of this many of the busiest steps, or to an ending."""
    forced_redirects: int = 8
    """The targets that are proposed for an edge that has to go elsewhere."""
    proposed_redirects: int = 4
    """The most targets that are proposed to make an edge cheaper."""
    proposed_steps: int = 4
    """The most new steps that are proposed to make an edge cheaper."""

    # The search for a short chart: see `shrinking.py`.
    rounds: int = 6
    """The most times that the chart is grown and pruned again."""
    growth: float = 0.12
    """In each round it may grow past its limit by this share, and one step more."""
    busy_edges: int = 150
    """One pass of improvement looks at this many of the busiest edges."""
    least_step_saving: float = 2e-4
    """The share of the cost that a new step, or a whole round, must save."""
    least_redirect_saving: float = 1e-6
    """The same for a change that adds no step. Smaller differences count as ties."""
    loss_slack: float = 1.2
    """A step is removed if its loss is within this factor of the least one in the queue."""
    compared_redirects: int = 2
    """When a step is removed, each edge into it takes the best of this many sound redirects."""
    effort_per_edge: float = 2e-3
    """The effort to try the redirects of one edge. With new steps, it is twice this."""
    usual_actions: int = 100
    """With more actions than this, that effort grows with the square of their number."""


EDITING = EditingTuning()

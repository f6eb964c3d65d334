"""The numbers that tune the local search on flowcharts.

The search costs each chart on a fixed sample of incidents, the *trials*. An *edge* is one outcome
of a step, its *target* is the step or ending that it leads to, and a *redirect* changes that
target. A *case* is a trial as it stands when it takes an edge. A step's *loss* is the rise in cost
without it, for each step that is saved.

`python -m benchmarks.breadth` times the commands that use these numbers. None of them can make a
chart wrong, as what the search finds is checked and costed afterwards.
"""

from typing import NamedTuple


class EditingTuning(NamedTuple):
    # The table of trials: see `trials.py`.
    draws: int = 60_000
    """The incidents that are drawn for a table of trials."""
    most_worlds: int = 4000
    """The distinct ones that the table keeps."""
    most_cells: int = 20_000_000
    """The most worlds times actions in a table, which bounds its memory."""
    worlds_per_branch: int = 12
    """The worlds that are made up for each branch of a plan, so that rare branches have trials too.
    They differ in the tests that are not made on the way to it."""
    rare_weight: float = 1e-9
    """The weight of a world that is there only so that no edit forgets it."""

    # The changes that are proposed for one edge: see `chart.py`.
    passages_per_trial: int = 60
    """The record of the edges that trials take has this many rows for each trial. Any further
    passages are left out of the proposals, but not out of a chart's cost."""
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


DEFAULT_EDITING_TUNING = EditingTuning()

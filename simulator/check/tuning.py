"""The numbers that size a simulation of the check job.

`python -m benchmarks.simulator batch memory coverage horizon` measures what they give. Work is
counted in rough microseconds, and never timed. Windows and blocks decide the order of the random
draws, so a change to their sizes changes the figures of a seeded run.
"""

from typing import NamedTuple


class CheckSizingTuning(NamedTuple):
    usual_checks: int = 100_000
    """The checks in a whole run whose length is not stated, if time plays no part."""
    usual_work: float = 1e6
    """The most work for one strategy, in a run whose length is not stated."""
    usual_history_checks: int = 100
    """If time plays a part, such a run has a year in each history, or at least these checks."""
    fewest_history_checks: int = 10
    """However slow checks are, such a run is never cut below this many in each history."""
    fewest_queued_checks: int = 1000
    """The crews are followed through at least this many checks of each history."""
    window_checks: int = 20_000
    """The most checks in a window."""
    window_changes: int = 50_000
    """The most failures and repairs in a window."""
    block_work: float = 1e5
    """The most work for one strategy in a block of several histories."""
    block_lanes: int = 5000
    """The most circuits, and the most crews, in a block of several histories."""
    usual_rare_draws: int = 300
    """A history draws rare faults once for each of its checks, or at least this often."""
    most_rare_draws: int = 5000
    """It never draws them more often than this."""
    fewest_rare_draws: int = 10
    """It draws them this often even where that exceeds `usual_work`."""
    alike_share: float = 0.2
    """If less than this share of worlds are distinct, it pays to group the equal ones."""


DEFAULT_CHECK_TUNING = CheckSizingTuning()

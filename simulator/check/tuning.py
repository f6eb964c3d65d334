"""The numbers that tune a simulation of the check job.

`sizing.py` takes one of these records and hands it on. A *block* is some histories that are
simulated together, and a *window* is an interval of their time that is held in memory at once. A
*common cause* is a shock that opens several switches. Faults too rare for a run to meet are
measured by importance sampling, in `rare.py`.

`python -m benchmarks.simulator batch memory coverage horizon` measures what the numbers give. Work
is counted in rough microseconds, and never timed. Windows and blocks decide the order of the random
draws, so a change to their sizes changes the figures of a seeded run.
"""

from typing import NamedTuple


class CheckTuning(NamedTuple):
    # The length of a run.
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

    # Memory and batches.
    window_checks: int = 20_000
    """The most checks in a window."""
    window_changes: int = 50_000
    """The most failures and repairs in a window."""
    window_cells: int = 2_000_000
    """The most switch states, which is worlds times their width, in a window."""
    block_work: float = 1e5
    """The most work for one strategy in a block of several histories."""
    block_lanes: int = 5000
    """The most circuits, and the most crews, in a block of several histories."""
    alike_share: float = 0.2
    """If less than this share of worlds are distinct, it pays to group the equal ones."""
    trial_worlds: int = 40
    """The worlds that are drawn to estimate that share."""

    # Rare faults and rare outages.
    rare_chance: float = 0.005
    """A fault is rare if its chance is below this."""
    enough_sightings: float = 1000
    """Importance sampling is not needed if a run sees each rare fault this many separate times.

    That is ten times `enough_outages`, since it may take a second fault to tell two plans apart.
    """
    faults_at_once: float = 3
    """The mean number of rare faults in a draw from the most tilted of the distributions."""
    enough_outages: float = 100
    """The availability is measured, not calculated, if a run expects more outages than this."""
    often_down: float = 0.05
    """It is also measured if the circuit is open for more than this share of the time."""
    most_cause_sets: int = 256
    """The most sets of active common causes over which a calculated availability is summed."""
    usual_rare_draws: int = 300
    """Importance sampling draws a world for each check of a history, or at least this many."""
    most_rare_draws: int = 5000
    """It never draws more than this for one history."""
    fewest_rare_draws: int = 10
    """It draws this many for each history, even where that exceeds `usual_work`."""

    # What the results say.
    few_mistakes: float = 30
    """A run that expects fewer wrong verdicts than this widens the interval of its mean cost."""
    sampled_verdicts: int = 20_000
    """The checks from which the chance of a wrong verdict is estimated, where it is not exact."""
    sampled_verdicts_without_diagram: int = 300
    """The same for a plan with no diagram, which is much slower to follow."""
    overload: float = 1.001
    """Crews cannot keep up if the work that comes in exceeds their time by this factor."""


DEFAULT_CHECK_TUNING = CheckTuning()

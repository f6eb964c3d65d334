"""The numbers that size a simulation of the restore job.

`python -m benchmarks.simulator rare large` measures what they give: how often the intervals hold,
and how long a default run takes. Work is counted in rough microseconds, and never timed.
"""

from typing import NamedTuple


class RestoreSizingTuning(NamedTuple):
    usual_incidents: float = 20_000
    """The incidents in a whole run that is free to choose: enough to meet the rare, dear ones."""
    usual_work: float = 1e6
    """The work for each strategy in such a run."""
    usual_size: int = 20
    """The switches for which those two hold. They scale with the size, from half to double."""
    most_overtime: float = 10
    """A run may take this many times the usual work, to meet enough rare, dear faults."""
    incidents_per_skew: float = 10
    """The incidents that intervals need, for each unit of the squared skewness of their cost."""
    few_incidents: float = 20
    """If a circuit expects fewer within its horizon, histories are lengthened or pooled."""
    learning_incidents: float = 100
    """The incidents in a history whose length is not stated, where rates are misjudged."""
    settling_lives: float = 3
    """A circuit reaches its steady state in this many of its longest mean lives."""
    settling_failures: float = 500
    """Settling is cut short after this many failures, and two more for each switch."""
    warm_up_visits: float = 20
    """The crews' queue reaches its steady state in the time of this many visits."""
    rough_alarms: int = 250
    """The alarms in a round of `long_run`, for the first odds where settling is cut short."""
    most_afresh_incidents: int = 100_000
    """The incidents in a run that is free to choose, where each is drawn afresh."""


DEFAULT_RESTORE_TUNING = RestoreSizingTuning()

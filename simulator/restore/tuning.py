"""The numbers that tune the simulation of the restore job, in one record for each part of it.

`python -m benchmarks.simulator rare large` measures what the sizes give: how often the confidence
intervals hold, and how long a default run takes. An *incident* is an outage that a crew can end.
"""

from typing import NamedTuple

LARGE_NETWORK = 64
"""With more switches than this, it is too slow to work out all that a crew knows at each step.

Crews then deduce less (`playbook.py`), and the long run is found more roughly.
"""


class LongRunTuning(NamedTuple):
    """How closely `long_run.py` finds each switch's odds of lying open unseen.

    In a *round*, crews are watched at some sampled alarms, to learn which faults they mend. Then
    *sweeps* adjust every switch's odds, until its faults are mended as fast as they arise.
    """

    alarms: int = 300
    """The alarms that are sampled in each round."""
    most_rounds: int = 4
    settled_change: float = 0.02
    """The rounds end once one changes the chances of being open by no more than this share."""
    watching_share: float = 0.4
    """Under a time limit, the share of the time left for watching crews that follow `suspect`."""
    first_hidden_odds: float = 1e-3
    """The odds q : p from which the sweeps start, for a switch that fails unseen."""
    most_sweeps: int = 60
    sweep_tolerance: float = 1e-5
    """The sweeps end once one changes no switch's odds by more than this share."""
    largest_step: float = 3
    """One sweep changes the natural logarithm of a switch's odds by at most this."""
    damping_growth: float = 1.2
    """A step that was shortened after an overshoot grows back by this factor in each sweep."""


class RepricingTuning(NamedTuple):
    """How far `repricing.py` goes to price a plan at the alarms that it brings about itself."""

    long_run: LongRunTuning = LongRunTuning(alarms=1500)
    """How the odds at those alarms are found."""
    large_long_run: LongRunTuning = LongRunTuning(alarms=300)
    """The same, for a network with more than `LARGE_NETWORK` switches."""
    negligible_change: float = 0.02
    """A cost that changes by no more than this share stands, as the odds are no more exact."""
    hopeless_factor: float = 1.5
    """A rule that costs this many times as much as the search's plan is not priced again."""
    most_searches: int = 4
    """The searches in all, with the first. The last of them only gives a lower bound."""
    search_share: float = 0.6
    """Under a time limit, the share of the time left that each further search may take."""


class LearningTuning(NamedTuple):
    """How often `briefing.py` makes a new plan for a strategy whose failure rates change."""

    steps_to_double: int = 4
    """Rates are rounded to a logarithmic grid, with this many steps from a rate to its double."""
    faults_growth: float = 1.25
    """`learning` plans again once the number of faults that it has seen grows by this factor."""
    updates_per_memory: int = 4
    """If the scenario sets a `memory`, `learning` also plans again this often in that time."""
    most_remembered_plans: int = 64
    """The plans that are kept for each strategy, in case the same rounded rates come again."""


class RestoreSizingTuning(NamedTuple):
    """How long `run_length.py` and `sizing.py` make a run.

    A run is *free* if the user has asked for no number of incidents. *Settling* is the simulation
    of one circuit before time 0, to bring its hidden faults and ages to their steady state.
    """

    usual_incidents: float = 20_000
    """The incidents in the whole of a free run: enough to meet the rare, dear ones."""
    usual_work: float = 1e6
    """The work for each strategy in such a run."""
    usual_size: int = 20
    """The number of switches for which those two hold. They grow in proportion to that number."""
    least_scale: float = 0.5
    most_scale: float = 2
    """Whatever the number of switches, those two are scaled by a factor between these."""
    most_overtime: float = 10
    """A run may take this many times the usual work, to meet enough rare, dear faults."""
    incidents_per_skew: float = 10
    """The incidents that intervals need, for each unit of the squared skewness of their cost."""
    warning_share: float = 0.25
    """The user is warned if a run has less than this share of the incidents that intervals need."""
    few_incidents: float = 20
    """If a circuit expects fewer within its horizon, histories are lengthened or pooled."""
    learning_incidents: float = 100
    """The incidents in a history whose length is not stated, where rates are misjudged."""
    failures_per_incident: float = 10
    """Towards that number, this many failures count as one incident, as they too show rates."""
    settling_lives: float = 3
    """A circuit reaches its steady state in this many of its longest mean lives."""
    settling_failures: float = 500
    settling_failures_per_switch: float = 2
    """Settling is cut short after the first number of failures, plus the second for each switch."""
    warm_up_visits: float = 20
    """The crews' queue reaches its steady state in the time of this many visits."""
    warm_up_visits_per_circuit: float = 3
    """Where crews are shared, the warm-up also lets them visit every circuit this often."""
    warm_up_waits: float = 10
    """It also lasts this many mean waits for working hours, to span several nights or weekends."""
    rough_long_run: LongRunTuning = LongRunTuning(alarms=250)
    """Where settling is cut short, how the odds of the faults that it starts with are found."""
    most_afresh_incidents: int = 100_000
    """The incidents in a free run of `afresh.py`, which draws each one independently."""


DEFAULT_LONG_RUN_TUNING = LongRunTuning()
DEFAULT_REPRICING_TUNING = RepricingTuning()
DEFAULT_LEARNING_TUNING = LearningTuning()
DEFAULT_RESTORE_TUNING = RestoreSizingTuning()

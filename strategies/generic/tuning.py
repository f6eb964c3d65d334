"""The numbers that tune the generic solvers: LAO*, rollout and the search for short flowcharts.

They trade time against the quality of a plan or a bound, and none can make a bound wrong.
`python -m benchmarks.breadth` times the commands that use them. Effort is counted work, in
units of about a second, and *work* is the same in microseconds.
"""

from typing import NamedTuple


class GenericTuning(NamedTuple):
    # How `optimal` divides its budget.
    first_attempt_share: float = 0.25
    """The share of the budget for a first attempt at the optimum, which solves small problems."""
    rollout_share: float = 0.4
    """The share of what is then left for a rollout, in case the proof is never finished."""
    layout_work: float = 2e6
    """The work that laying one candidate policy out as a diagram may take."""

    # LAO*.
    first_threshold: float = 1e-3
    """At first, only states that the best actions reach with more than this chance are expanded."""
    threshold_divisor: float = 30
    """The threshold is divided by this whenever a pass over those states changes nothing."""

    # Rollout, which improves on a quick rule: its base policy.
    least_rollout_chance: float = 1e-12
    """A state that is reached with no more than this chance is left to the base policy."""
    least_horizon: int = 50
    """The base policy, which may loop, is followed for at most this many steps..."""
    horizon_per_action: int = 3
    """...and this many more for each action of the problem."""

    # Short flowcharts.
    charts_in_reserve: int = 10
    """The bisection of `short.py` goes on while the budget has room for this many more charts."""

    # What the meter is charged.
    steps_per_option: int = 2
    """Working out an action's outcomes in one state counts as this many steps of the problem."""
    option_bytes: int = 500
    """The memory that the result is taken to need, with its share of the states."""
    operation_effort: float = 8e-7
    """The effort of one small operation in a pass of LAO*."""
    operations_per_backup: int = 5
    """Updating one state's bound counts as this many of them..."""
    operations_per_option: int = 2
    """...and this many more for each of its actions."""
    base_choice_work: float = 20
    """The work of one choice by a base policy that does not state its own."""


DEFAULT_TUNING = GenericTuning()

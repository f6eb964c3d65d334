"""The numbers that tune the solvers for field work. `python -m benchmarks.breadth` measures them.

A flowchart of bounded size gives steps only to its likelier states. The others are *cut short*:
they guess the verdict, or replace the units in turn (`tails.py`).
"""

from typing import NamedTuple


class FieldTuning(NamedTuple):
    # The greedy rule of `merit.py`. The first value of each tuple is the usual one.
    sharings: tuple[float, ...] = (0.5, 1, 0)
    """An errand's price is divided by the number of actions that share it, to this power."""
    cautions: tuple[float, ...] = (0.5, 2, 0.1)
    """A plan guesses once no test seems worth more than this many times its price."""
    least_price: float = 1e-6
    """Where tests err, none counts as cheaper than this share of the cost of a wrong verdict, or
    else of all the actions."""

    # The search of `optimal.py`. Each share is of the budget that is left.
    relaxation_share: float = 0.3
    """For solving the plain problem that bounds the job's cost."""
    rules_share: float = 0.6
    """For costing the rules, to find the one to start from."""
    rollout_share: float = 0.8
    """For improving that rule by rollout. The exact search has the rest."""
    batch: int = 20
    """Rules whose flowcharts do not fit are compared on sampled incidents, so many at a time."""
    most_trials: int = 2000
    """The most incidents in all those batches."""

    # Flowcharts
    most_steps: int = 3000
    """The most steps that a chart gives to states before it cuts the others short."""
    remote: float = 1e-8
    """A large chart cuts a state short if its chance is below this. Where plans guess, it does so
    if its chance times the price of its guess is below this share of the chart's cost.
    """
    tolerable_cut: float = 1e-3
    """The share of the cost that may go on states that were cut short, in a large job."""
    least_false_blame: float = 0.02
    """Tests that check a unit before its swap are ranked by dividing by their chance of failing for
    another unit. This is added to that chance, so that the other factors count where it is 0.
    """
    states_per_step: int = 5
    """A short chart may keep the good plan's choice in so many states for each step that it may
    have, since steps with the same future are then merged.
    """
    room_to_finish: int = 500
    """How many more states it may have before merging, for the simple rule that finishes it."""
    rare_worlds: int = 500
    """How many worlds are drawn regardless of their chance, for trying edits to a procedure."""

    # The first plan
    steps_per_test: int = 20
    """The plain problem's tree is given up if it has more steps than this for each test."""
    attempts: int = 5
    """How often tests that err may seek the faulty unit, before every unit is replaced in turn."""


DEFAULT_TUNING = FieldTuning()

"""The numbers that tune the solver for field work. `python -m benchmarks.breadth` measures it."""

from typing import NamedTuple


class FieldTuning(NamedTuple):
    # The search: each share is of the budget that is left.
    relaxation_share: float = 0.3
    rules_share: float = 0.6
    rollout_share: float = 0.8
    batch: int = 20
    most_trials: int = 2000
    """Where rules have no diagrams, they meet batches of incidents up to this many in all."""

    # Flowcharts
    most_steps: int = 3000
    remote: float = 1e-8
    """A state with less than this share of the cost at stake gets no step in a large chart."""
    tolerable_cut: float = 1e-3
    """The share of the cost that may go on states that were cut short, in a large job."""
    least_false_blame: float = 0.02
    """Added to a guard's chance of failing for another unit, so that its price counts too."""
    states_per_step: int = 5
    room_to_finish: int = 500
    """Before merging, a short chart may have so many states for each step, and so many more."""
    rare_worlds: int = 500
    """For the trials of edits."""

    # The first plan
    steps_per_test: int = 20
    attempts: int = 5
    """At finding the faulty unit with tests that err, before every unit is replaced in turn."""


FIELD = FieldTuning()

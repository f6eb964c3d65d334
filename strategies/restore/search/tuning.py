"""The numbers that tune the restore search. `python -m benchmarks.restore` measures their effect.

They decide how soon good plans and bounds are found. No bound depends on them for its validity.
A "share" of the budget is a share of what is left when that phase begins.
"""

from typing import NamedTuple

from ...effort.slicer import SliceSizes
from .tables import MAX_STAGE_WIDTH


class WeightedRun(NamedTuple):
    """One weighted search, which looks for a plan and proves nothing."""

    heuristic_weight: float
    """The weight with which it begins."""
    budget_share: float


class RestoreSearchTuning(NamedTuple):
    # The phases of the search

    head_start_share: float = 0.05
    """The exact search runs first, on this share of the budget."""
    max_head_start: float = 2
    """The most effort for that first run."""
    weighted_runs: tuple[WeightedRun, ...] = (WeightedRun(1.0, 0.1), WeightedRun(0.2, 0.4))
    """The searches for a plan that follow, if the head start does not finish."""
    completion_divisor: float = 3
    """A weighted run's plan is extended on the run's own share, divided by this."""
    finishing_share: float = 0.3
    """For extending the best of those plans to its negligible paths. It is also the share of the
    exact search where some stages are too wide, so that it can give only a bound."""
    urgent_finishing_share: float = 0.95
    """Replaces `finishing_share` if the fallback adds over `urgent_fallback_share` to the cost."""
    proving_share: float = 0.8
    """For the second run of the exact search, which raises the bound."""
    settling_share: float = 0.7
    """For turning an unfinished exact search into a weighted one, which may give a better plan."""
    max_polishing_effort: float = 0.005
    """For a last try at expanding every path, so that the plan needs no fallback."""
    generic_max_switches: int = 16
    generic_min_effort: float = 10
    """A problem that does not fit the tables goes to the generic search if it has few switches or
    this much effort. Otherwise that search would find nothing."""

    # Weighted searches

    turns: int = 8
    """A weighted search runs in this many turns."""
    weight_growth: float = 1.5
    """The weight grows by this factor after each turn that leaves a likely path unexpanded."""
    max_heuristic_weight: float = 2.0
    stages_tried: int = 10
    """At each node, a weighted search tries the actions of only this many stages."""
    stages_tried_when_frozen: int = 5
    min_blame_share: float = 0.08
    """It tries no section test that leaves less of the blame than this on one side."""
    journey_share: float = 0.25
    """The share of the journey to a stage that counts when stages are ranked."""
    dead_end_penalty: float = 10
    """A node that cannot be expanded seems dearer by this share, times the heuristic weight."""
    new_node_penalty: float = 0.03
    """While a plan is extended, a new node seems dearer by this share, so that paths rejoin."""
    rare_new_node_penalty: float = 1.0
    """The same, while it is extended to paths that are less likely than `comparison_chance`."""

    # Chances of paths

    likely_chance: float = 0.01
    """A path with more chance than this is likely."""
    comparable_chance: float = 0.001
    """A plan with an unexpanded path of more chance than this is too unfinished to compare."""
    comparison_chance: float = 1e-5
    """Plans are compared once they are extended to all paths of more chance than this."""
    negligible_chance: float = 1e-15
    """The final plan may leave paths of no more chance than this to the fallback."""
    tip_chance_factor: float = 3000
    """Expanding down to some chance goes on until all that is left has this many times as much."""

    # Choosing between plans

    urgent_fallback_share: float = 0.03
    max_fallback_share: float = 0.2
    """A plan is refused if the fallback adds more than this share to its cost."""
    exact_cost_preference: float = 1e-3
    """A plan of estimated cost must save this share to replace one whose cost is exact."""

    # Stages and their bounds

    max_stage_width: int = MAX_STAGE_WIDTH
    """A stage of more switches is left out. The tables cannot hold more than the default."""
    max_hubs: int = 3
    """The most switches that may lie in several stages. Each doubles the first belief's terms."""
    max_unsplit_width: int = 8
    """With no section tests, stages of up to this many switches are not split at their hubs."""
    min_exact_width: int = 5
    max_exact_width: int = 10
    """A stage belief with more uncertain switches than the exact width gets only a rough bound,
    so that the first bound comes soon. The budget sets that width, between these two."""
    beliefs_per_effort: float = 100_000
    max_first_beliefs: float = 150_000
    """The first bound may evaluate this many stage beliefs for each unit of effort, and in all."""
    overtime: int = 600_000_000
    """The work past the end of a slice after which stage beliefs get only rough bounds."""
    mean_curve_factor: float = 1.02
    mean_curve_regret_share: float = 0.3
    """The bound uses a stage's mean curve if it is longer than this factor times the best-case
    curve, plus this share of the regret that only the best-case curve may count."""
    max_erring_tests: int = 60
    """A path is not expanded past this many tests that can err."""

    # Time and memory

    slices: SliceSizes = SliceSizes(first=50_000, longest=30e6, growth=1.5, work_per_effort=1e9)
    python_steps_per_work: float = 0.5
    python_steps_per_belief: float = 1500
    """Microseconds that the kernels take as plain Python, for a unit of work and for evaluating a
    stage belief. They decide when compiling pays."""
    base_bytes: float = 600e6
    bytes_per_effort: float = 200e6
    """The memory to reserve is the base, and this much for each unit of effort."""
    max_memory_share: float = 0.6
    """The most of the budget's memory for the exact search. The weighted ones need the rest."""


DEFAULT_TUNING = RestoreSearchTuning()

"""The numbers that tune the restore search. `python -m benchmarks.restore` measures their effect.

They decide how soon good plans and bounds are found. No bound depends on them for its validity. A
"share" of the budget is a share of what is left when that phase begins. `optimal.py` has the
phases, and these words are used:

- The *exact* search is AO* with a lower bound as its heuristic. A *weighted* search inflates that
  bound by a *heuristic weight*, to find a plan sooner. A *frozen* one keeps its choices, and only
  *extends* its plan to less likely paths. A *tip* is a node that has not been expanded.
- The *fallback* (`restore/fallback.py`) is a fixed procedure that restores the circuit from any
  state. A plan leaves to it the paths that the search has not expanded.
- A stage's *width* is its number of switches, and its *blame* is its share of the chance of being
  open. A *hub* (`stages.py`) is a switch that lies in several stages.
- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. The bound uses either its *mean curve*, or its *best-case curves* with their *regrets*.
  These are two ways to bound the price of ruling the stage out, and `curves.py` defines them.
- A *slice* is one run of the search's kernel, which counts its *work* in nanoseconds.
"""

from typing import NamedTuple

from ...effort.slicer import SliceSizes
from .tables import MAX_STAGE_WIDTH


class WeightedRun(NamedTuple):
    """One weighted search, which looks for a plan and proves nothing."""

    heuristic_weight: float
    """The weight with which it begins."""
    budget_share: float
    """Its share of the budget."""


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
    """The weight grows no further than this."""
    stages_tried: int = 10
    """At each node, a weighted search tries the actions of only this many stages."""
    stages_tried_when_frozen: int = 5
    """The same, for a frozen search."""
    min_blame_share: float = 0.08
    """Neither tries a section test that leaves less of the blame than this on one side."""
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
    harmless_chance_factor: float = 1000
    harmless_cost_divisor: float = 100
    """Paths may also be left that are up to this factor likelier, if the most that they can add to
    the cost is within the tolerance of a proof, divided by this divisor."""
    tip_chance_factor: float = 3000
    """A search that expands all paths above some chance also goes on until its tips together have
    no more than this many times that chance."""

    # Choosing between plans

    urgent_fallback_share: float = 0.03
    """If the fallback adds this share to a plan's cost, `urgent_finishing_share` applies."""
    max_fallback_share: float = 0.2
    """A plan is refused if the fallback adds more than this share to its cost."""
    exact_cost_factor: float = 10
    """A plan's cost is reported as exact if the fallback can add no more to it than this many times
    the tolerance of a proof."""
    exact_cost_preference: float = 1e-3
    """A plan of estimated cost must save this share to replace one whose cost is exact."""

    # Stages and their bounds

    max_stage_width: int = MAX_STAGE_WIDTH
    """A stage of more switches is left out. The tables cannot hold more than the default."""
    max_hubs: int = 3
    """The most switches that may lie in several stages. Each doubles the size of the prior."""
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
    plans_memory_divisor: float = 3
    """If the weighted searches need tables and a cache of their own, they reserve that memory
    divided by this, so as to fit beside the exact search."""
    cache_divisor: int = 2
    exact_graph_divisor: int = 2
    weighted_graph_divisor: int = 8
    """The cache of stage beliefs and each search's graph take the reserved memory, divided by
    these. A weighted search tries few actions, and so needs far fewer nodes."""
    min_memo_bits: int = 8
    stages_per_memo_bit: float = 1.5
    max_memo_bits: int = 21
    """The memo of `search_cost.py` has 2 to the power of some bits of records. It has the least
    number of bits, and one more for each so many stages, up to the most."""
    bytes_per_memo_record: int = 500
    """Nor has it more than one record for this many reserved bytes, rounded up to a power of two.
    That keeps it within a tenth of them."""


DEFAULT_TUNING = RestoreSearchTuning()

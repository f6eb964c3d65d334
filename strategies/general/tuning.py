"""The numbers that tune the general-network solver. They never change a proven optimum.

The fields use these words, which the files that they name explain in full:

- The *table of all states* is dynamic programming over every state. *Twins* are switches that act
  only as one series or one parallel, and a *group* of them takes one dimension of that table.
- The *best-first search* is AO*. To *expand* a state is to give it tests to choose from, and a
  *tip* is a state that has none yet. A *descent* goes down to the tips whose *weight*, their chance
  times their lower bound, is above a *threshold*. The choices found make an opening *book*.
- A *fast rule* chooses a test with no search, and a *rollout* improves on one by looking ahead.
- A *proof* is a set of switches whose outcomes give a verdict: a path or a cut. The *detour* of a
  switch is the price of the cheapest proof without it. A *surprise* is an unlikelier outcome.
- The *cheapest-proof rule* tests the switches of the cheapest proof in a fixed order. The *detour
  rule* tests first those whose failure would force the dearest detour.

Measure a change with `python -m benchmarks.meshes`, `python -m benchmarks.general` and
`python -m benchmarks.fault_trees`. Work is in counted microseconds, and effort in counted seconds.
"""

from typing import NamedTuple

from ..effort.slicer import SliceSizes


class GeneralTuning(NamedTuple):
    # The choice of a method (optimal.py)

    most_search_nodes: int = 300_000
    """A larger decision diagram is too slow to pass over after every test."""
    most_search_switches: int = 5_000
    """With more switches, one step of the best-first search would take too long."""
    most_twin_work: float = 1e6
    """The work that looking for twins may take. A network that needs more fits no table."""
    most_twin_groups: int = 24
    """The look for twins gives up beyond this many groups. Each at least triples the table."""
    quick_table_effort: float = 0.05
    """A table of all states that takes no more effort than this is filled at once."""
    share_before_table: float = 0.1
    """Before a slower table, the best-first search tries with this share of the table's effort."""
    most_rollout_effort: float = 10
    """What a rollout may take where no proof of optimality is in sight."""

    # The table of all states (table.py)

    cells_per_slice: int = 1 << 20
    """How many cells are filled between two looks at the budget."""

    # The best-first search (best_first.py, descent.py, expansion.py)

    slices: SliceSizes = SliceSizes(first=250, longest=30_000, growth=2, work_per_effort=1e6)
    """The slices of the search, in counted microseconds."""
    first_options: int = 6
    """How many tests that lead to new states a state gets when it is first expanded."""
    estimate_factor: float = 1.3
    """An unexpanded state is guessed to cost this times its lower bound."""
    threshold_share: float = 0.5
    """Once no tip is above the threshold, that falls to this share of the heaviest tip's weight.
    It must be below 1. A lower share makes fewer passes from the root, in a less exact order."""
    hysteresis: float = 0.03
    """A descent keeps to a test until it is dearer than the next by this share of the threshold."""
    check_spacing: float = 1.3
    """The effort grows by this factor between two checks that the plan has met the bound."""

    # The opening book of a search that has stopped early (best_first.py)

    least_book_share: float = 0.9
    """The book is preferred to a rollout if the expected cost of its own tests is this share of
    the lower bound or more, since little is then left to the fast rule that finishes it."""
    least_book_share_if_large: float = 0.8
    """The same for a large network, where a rollout seldom improves on its rule."""
    large_switch_count: int = 50
    """A network with more switches than this is large."""
    most_book_states: int = 5_000
    """The book keeps the likeliest states. Others are too unlikely to repay their room."""

    # Lower bounds and fast rules (lower_bounds.py, choice.py, rules.py, cheapest_proof_rule.py)

    most_detours: int = 64
    """Detours are worked out for at most this many switches of the cheapest proof."""
    least_regret: float = 0.02
    """The detour rule takes a failure on the cheapest proof to waste this share of that proof's
    price, besides what its detour adds."""
    longest_proof_for_detours: float = 48
    """The detour rule is used only if the shortest proof has at most this many switches."""
    least_surprises_for_detours: float = 0.5
    """The detour rule also needs more than this many surprises to be expected on that proof."""
    least_importance: float = 0.02
    """The cheapest-proof rule adds this to each Birnbaum importance. It ranks the switches only
    once, and one that hardly matters at the start may matter after a surprise."""

    # Following a fast rule through many incidents (cached_walk.py)

    most_cached_choices: int = 2_000_000
    """The size of the tree of choices that are remembered."""
    nodes_per_call: int = 5_000_000
    """The kernel returns after passing over this many nodes, so that Ctrl-C can be heard."""

    # The trial of fast rules on sampled incidents, where a rollout is too slow (rollout.py)

    trial_work: float = 1e6
    """The work that the whole trial may take."""
    most_trial_incidents: int = 2000
    """The largest sample, however quick the rules are."""
    trial_batches: int = 30
    """The clock is read between batches. There is no trial if each batch would be empty."""
    trial_seconds: float = 0.3
    """The time that the trial may take under a time limit."""


DEFAULT_TUNING = GeneralTuning()

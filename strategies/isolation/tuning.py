"""The numbers that tune the isolation solver. They change its speed, and never a proven optimum.

Measure a change with `python -m benchmarks.isolation`. A unit of effort is about a second.

- A *suspect* is a row of the D-matrix that is still possible.
- `splitting` is the greedy rule that makes the test of most information per unit cost. A *rollout*
  tries each test in a state, follows `splitting` after it, and keeps the cheapest.
- A *slice* is a short run of the compiled search, after which the budget is checked.
- *Iterative deepening* shows that no plan costs less than a *ceiling*, and then raises the ceiling
  by a *stride* (`incumbent.py`).
- The *pair bound* is a lower bound from the pairs of suspects that a plan must tell apart, plus a
  price for each bit of information (`pair_bound.py`). *Huffman's bound* is a quicker one, from the
  length of Huffman's code.
"""

from typing import NamedTuple

from ..effort.slicer import SliceSizes


class IsolationTuning(NamedTuple):
    slices: SliceSizes = SliceSizes(first=2e3, longest=2e7, growth=1.5, work_per_effort=5e8)
    """The slices of one branch-and-bound search, in loop steps."""
    visit_effort: float = 2e-4
    """The effort that is counted for starting one search from Python."""

    table_memory_share: float = 0.75
    """The share of a search's memory that its transposition table may take."""
    stack_memory_share: float = 0.125
    """The share of a search's memory that its stack may take."""
    rollout_memory_divisor: int = 4
    """A rollout's search gets the budget's memory divided by this, which is about what the table
    of the search for the optimum leaves."""

    first_attempt_share: float = 0.1
    """`optimal` gives this share of the budget to a first attempt at the optimum, which solves most
    matrices, and later the same share to a first attempt at the lower bound."""
    first_attempt_effort: float = 0.5
    """The most effort that either first attempt gets."""
    rollout_share: float = 0.7
    """The share of the remaining budget that `optimal` gives to a rollout."""
    plan_slices_per_bound_slice: int = 3
    """How `optimal` divides the rest between improving the plan and raising the bound."""
    rollout_bound_share: float = 0.1
    """The share of its effort that the strategy `rollout` keeps for a lower bound."""
    rollout_level_factor: float = 2
    """One level of the plan may take this many times its even share of a rollout's effort."""
    least_rollout_levels: float = 2.0
    """For that even share, the plan is taken to have at least this many levels."""

    first_stride_divisor: float = 500
    """Iterative deepening first raises its ceiling by the lower bound divided by this."""
    stride_factor: float = 2
    """The factor by which the stride grows or shrinks."""
    least_effort_growth: float = 1.5
    """The stride grows if an iteration took less than this times the effort of the one before."""
    most_effort_growth: float = 4
    """The stride shrinks if an iteration took more than this times the effort of the one before."""

    bit_price_share: float = 0.6
    """The pair bound's price of a bit, as a share of the least that a bit can cost. The bound is
    valid only if this is at most 1."""
    least_pair_strength: float = 0.95
    """Below a state where the pair bound is under this share of Huffman's, it is not tried."""
    most_pair_suspects: int = 1500
    """A state with more suspects goes without the pair bound."""
    most_pair_work: float = 4e8
    """A state also goes without it if suspects² × tests is above this."""
    buckets_per_suspect: int = 8
    """The pair bound sorts its pairs into this many buckets for each suspect."""

    cached_splitting_choices: int = 1 << 17
    """How many choices of `splitting` a plan remembers."""
    most_tie_work: float = 2e7
    """The counted microseconds that `splitting:best` and `splitting:worst` may spend on ties."""


DEFAULT_TUNING = IsolationTuning()

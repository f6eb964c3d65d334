"""The numbers that tune the isolation solver. They change its speed, and never a proven optimum.

Measure a change with `python -m benchmarks.isolation`. Effort is counted work, in units of about a
second.
"""

from typing import NamedTuple

from ..effort.slicer import SliceSizes


class IsolationTuning(NamedTuple):
    slices: SliceSizes = SliceSizes(first=2e3, longest=2e7, growth=1.5, work_per_effort=5e8)
    """The slices of one branch-and-bound search, in loop steps."""
    visit_effort: float = 2e-4
    """The effort that is counted for starting one search from Python."""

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

    first_stride_divisor: float = 500
    """Iterative deepening first raises its ceiling by the lower bound divided by this."""
    least_effort_growth: float = 1.5
    """The stride doubles if an iteration took less than this times the effort of the one before."""
    most_effort_growth: float = 4
    """The stride halves if an iteration took more than this times the effort of the one before."""

    bit_price_share: float = 0.6
    """The pair bound's price of a bit, as a share of the least that a bit can cost. The bound is
    valid only if this is at most 1."""
    least_pair_strength: float = 0.95
    """Below a state where the pair bound is under this share of Huffman's, it is not tried."""
    most_pair_suspects: int = 1500
    """A state with more suspects goes without the pair bound."""
    most_pair_work: float = 4e8
    """So does a state in which suspects² × tests is above this."""
    buckets_per_suspect: int = 8
    """How finely the pair bound sorts its pairs."""

    cached_splitting_choices: int = 1 << 17
    """How many choices of `splitting` a plan remembers."""
    most_tie_work: float = 2e7
    """The counted microseconds that `splitting:best` and `splitting:worst` may spend on ties."""


DEFAULT_TUNING = IsolationTuning()

"""The numbers that tune the series-parallel solvers.

They trade time and memory against the quality of a plan or a bound. None can make a bound or a
proof wrong. `python -m benchmarks.frontier` (also with `--shapes` and `--bounds`) measures the
exact search, and `python -m benchmarks.rules` measures the look-ahead, rollout and `auto`.

- A *gate* is a series or parallel group. *Berlekamp's rule* goes down the gates to the input with
  the best chance of settling its gate for its cost. The *depth-first* plan keeps to the order that
  this rule starts with.
- A *detour* is a test other than Berlekamp's, which rollout tries (`bead_choice.py`).
- A switch's *merit* is p·q·H/C, where H is the chance that it is pivotal and C is its test's cost.
- The exact search (`search/`) holds a state as a *join* of two *parts*, in series or in parallel.
  The *root* is the state to be solved, and a *move* is a test that may be made first in a state.
- A state's *gap* is the upper bound on its optimal cost less the lower bound. A *slack* is a gap
  that the search leaves alone for now.
- A part's *curve* is its optimal cost if one may quit for a penalty, as a function of that penalty,
  the *stake*. Lower bounds come from curves (`search/curves.py`), with a *surcharge* for tests that
  turn out to be wasted (`search/prices.py`).
"""

from typing import NamedTuple

from ..effort.slicer import SliceSizes


class Detours(NamedTuple):
    """Which tests a rollout tries instead of Berlekamp's. The default tries none."""

    reach: int = 0
    """The most better-ranked parts that may be skipped on the way from the root to a test."""
    margin: float = 0.0
    """The saving that a detour must promise, as a share of its own test's cost."""
    most_links: int = 10_000
    """One choice tries no more detours once it has linked this many entries into the lists of
    `beads.py`. That bounds its time on a deeply nested network."""


class BranchingTuning(NamedTuple):
    """The part of the tuning that the kernels of `search/branching.py` read."""

    stride: float = 0.03
    """The largest share of its gap that a state is asked to close in one visit. To solve it
    outright is a waste whenever another test then proves cheaper."""
    narrow_gap: float = 5e-3
    """A gap under this share of the upper bound may be closed in one visit."""
    optimism: float = 0.7
    """Where the optimum tends to lie: 0 is at the upper bound, and 1 at the lower."""
    part_gap: float = 0.05
    """A part is searched on its own until it causes only this share of its join's gap."""
    small_part_states: float = 1e8
    """A part with up to this many states is solved in one visit."""
    nearly_free_of_gap: float = 0.15
    """A test is nearly free, and may be searched in place of all the state's others, if it costs
    less than this share of the state's gap."""
    nearly_free_of_cost: float = 0.003
    """It must also cost less than this share of the state's upper bound."""


class SeriesParallelTuning(NamedTuple):
    # The exact search: how it runs.
    slices: SliceSizes = SliceSizes(first=2e5, longest=2e7, growth=3, work_per_effort=4e8)
    """The first slice is short, as a unit of work takes a microsecond until it is compiled."""
    branching: BranchingTuning = BranchingTuning()
    """How the search picks the next state to work on."""
    unbounded_states: float = 300
    """A network with up to this many states is enumerated, with no bounds."""
    enumerable_states: float = 1e7
    """A network with up to this many states is enumerated if bounds do not settle it soon.
    Enumeration is quicker where most plans tie."""
    effort_per_state: float = 1.5e-6
    """The effort to enumerate one state."""
    bounding_share: float = 0.25
    """Bounds are tried first for this share of the effort that enumeration would take."""
    least_bounding_effort: float = 0.01
    """This effort is added to that share."""
    effort_per_move: float = 4e-6
    """The effort to list one move and to bound both of its outcomes."""
    large_network: int = 300
    """With more switches than this, effort gains more in the first bound than in the search."""
    huge_network: int = 30_000
    """With more switches than this, the first bound is made coarser to save time and memory."""
    freeing_share: float = 0.25
    """When memory runs out, moves and curves are freed only if they take over this share of it."""
    least_bytes_to_free: int = 1 << 21
    """They must also take more bytes than this."""
    growth_between_freeings: float = 1.1
    """They are freed again only once the number of stored states has grown by this factor."""

    # The exact search: its bounds.
    stake_count: int = 64
    """The number of points at which a curve is sampled."""
    large_stake_count: int = 96
    """The same for a large network."""
    huge_stake_count: int = 48
    """The same for a huge network."""
    bend_range: tuple[float, float] = (-1, 1.3)
    """Stakes are put where curves bend. A curve is taken to bend over this range of natural
    logarithms, counted from that of its part's cost over the chance of paying the penalty."""
    bends_per_curve: int = 5
    """The number of evenly spaced points that stand for that range."""
    bend_bins: int = 256
    """The number of bins in the histogram of those points, to which the stakes are fitted."""
    exact_curve_states: float = 100
    """A part with up to this many states gets its curve by dynamic programming, not as a bound."""
    large_exact_curve_states: float = 3e6
    """For the first bound of a large network, that limit is this over the number of switches."""
    widest_gate: int = 32
    """The most branches of one gate that are sorted to find a state's depth-first cost."""
    most_subtrees: int = 64
    """The length of the queue from which the surcharge takes switches in order of merit."""

    # The exact search: its rounds, each of which raises the root's lower bound by one step.
    first_step: float = 0.005
    """The share of the root's gap that the first round closes."""
    least_step: float = 1e-4
    """The smallest such share in any round."""
    most_step: float = 0.5
    """The largest such share in any round."""
    step_factor: float = 1.5
    """The step is multiplied by this after a short round, and divided by it after a long one."""
    short_round: float = 0.2
    """A round is short if it takes less than this share of the effort that came before it."""
    round_slack: float = 0.2
    """A round leaves alone any state whose gap is under this share of the root's gap."""
    last_gap: float = 1e-5
    """Once the root's gap is under this share of its cost, one last round closes it."""
    improving_share: float = 0.2
    """The share of the effort that looks for a better plan, in case the proof is not finished."""
    improving_delay: float = 0.05
    """The effort that is spent on the proof before any goes to a better plan."""
    first_improving_slack: float = 0.25
    """The first look for a better plan ignores gaps under this share of the root's cost. Each
    later look halves the slack."""
    last_improving_slack: float = 1e-7
    """The looks end when their slack is down to this share of the root's cost."""

    # The plan that the exact search returns.
    search_share: float = 0.9
    """The share of a time limit that is spent searching. The rest is for writing out the plan."""
    most_diagram_nodes: int = 100_000
    """The largest diagram that a proven plan is unfolded into."""
    effort_per_diagram_node: float = 5e-5
    """The effort to unfold one node of that diagram."""
    unfolding_share: float = 0.25
    """After a stop, unfolding Berlekamp's plan may take this share of the search's effort."""
    least_diagram_nodes: int = 5000
    """It may unfold this many nodes beyond those that this share pays for."""
    found_diagram_factor: float = 2
    """The plan that the stopped search found may have this many times as many nodes."""

    # Rollout, and its place in `auto`.
    exact_switches: int = 14
    """A state with up to this many live switches is solved exactly."""
    detours: tuple[Detours, ...] = (
        Detours(reach=2, margin=0.1),
        Detours(reach=2, margin=0.3),
        Detours(reach=3, margin=0.0),
        Detours(reach=1, margin=1.0),
    )
    """The policies that rollout tries. Depth-first costs overstate the saving of a detour, the
    more so in a large network, so the best margin differs from one network to the next."""
    base_diagram_share: float = 0.1
    """The share of the remaining effort that may go to unfolding Berlekamp's plan."""
    detour_diagram_share: float = 0.2
    """The same for each policy of `detours`."""
    worlds_per_batch: int = 20
    """Where no diagram fits, the policies are compared on batches of this many random worlds."""
    pilot_worlds: int = 2
    """The size of the sample that first shows how many tests a world takes."""
    least_standard_errors: float = 1
    """A policy with detours wins only if its mean saving is above this many standard errors."""
    most_worlds: int = 20_000
    """The comparison ends after this many worlds."""
    rollout_share: float = 0.4
    """The share of its effort that `auto` keeps back for rollout."""
    most_rollout_effort: float = 3
    """The most effort that `auto` keeps back."""

    # The test-at-a-time look-ahead.
    look_ahead_width: int = 3
    """The most tests that are tried in one state."""
    look_ahead_least_merit: float = 0.4
    """A test is tried only if its merit is at least this share of the best."""


DEFAULT_TUNING = SeriesParallelTuning()

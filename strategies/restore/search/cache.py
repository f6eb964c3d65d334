"""The layout of `BeliefCache`: the memo of stage beliefs that all searches of a problem share.

Each distinct stage belief is stored once, with where its moves lead and what it adds to the lower
bound. The cache also holds the kernels' scratch space, since they cannot allocate.
"""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Ints, Records, record_type
from .hashing import FIRST_INDEX_SIZE, new_index
from .tables import MAX_STAGE_MOVES, MAX_STAGE_WIDTH, MAX_STAGES
from .tuning import RestoreSearchTuning

CURVE_PIECES = 4
"""The most straight pieces in a stored curve. `curves.py` explains curves and their options."""
MAX_HULL_PIECES = 12
"""The most pieces in a curve before it is simplified."""
MAX_OPTIONS = 3
BEST_CASE_CURVE, MEAN_CURVE = 0, MAX_OPTIONS
"""Rows of a stage belief's curves. The options come first, and the fastest of them is row 0."""
MAX_SEGMENTS = 40
"""The most segments in the table of intervals of `search_cost.py`."""

_CURVES = "f8", (MEAN_CURVE + 1, CURVE_PIECES)

STAGE_BELIEF = record_type(
    p_open="f8",  # the chance that the stage is open
    p_closed="f8",
    cure_cost="f8",  # a lower bound on the expected price of closing it, given that it is open
    regrets=("f8", MAX_OPTIONS),  # what starting with each option adds to `cure_cost`
    times=_CURVES,  # [curve, piece]: the price of the piece
    shares=_CURVES,  # [curve, piece]: the share of the stage's odds that the piece removes
    raised_flags="i8",  # what has been done to the stage: see `tables.py`
    first_entry="i8",  # its worlds and their chances are `entries[first_entry:end_entry]`
    end_entry="i8",
    first_link="i8",  # a move leads to `links[first_link + move.link_offset + outcome]`
    stage="i4",
    option_count="i4",
    maybe_open="i4",  # the bits of the switches that are open in some world
    surely_open="i4",  # of those that are open in every world
    open_with_stage="i4",  # of those that are open in every world in which the stage is open
    is_evaluated="?",  # whether `cure_costs.evaluate` has set its cure cost and its curves
    shares_mend="?",  # whether a mend with a premium can help it
    uses_mean_curve="?",  # whether the bound takes its mean curve, and not its options
)

FORGOTTEN = 0
"""The number of the stage belief that stands for any stage that is closed and of no more use."""

ENTRY = record_type(weight="f8", world="i8")

LINK = record_type(
    chance="f8",  # the chance of this outcome of the move
    belief="i8",  # the stage belief after it, or 0 if that has not been computed
)

SEARCH_COST = record_type(
    key="i8",  # the hash of a run of stage beliefs, and of the prices of the cuts between them
    single="f8",  # its search cost; for an interval, that of the worlds with one open stage
    multiple="f8",  # for an interval, the search cost of the worlds with several
)

_LINE_LENGTH = MAX_STAGES + 1
_FLOAT_PER_STAGE = "f8", _LINE_LENGTH
_INT_PER_STAGE = "i8", _LINE_LENGTH
_JOBS = "f8", (CURVE_PIECES * _LINE_LENGTH, 3)

SCRATCH = record_type(
    # The state of the cache
    work="i8",  # the work done so far by all searches
    beliefs_used="i8",
    entries_used="i8",
    links_used="i8",
    index_size="i8",
    is_full="?",  # whether a stage belief did not fit, so that no later result can be trusted
    # Settings
    exact_width="i8",  # a stage belief with more uncertain switches is evaluated roughly
    deadline="i8",  # once `work` passes this, nearly all are
    mean_curve_factor="f8",  # this and the next are copied from the tuning
    mean_curve_regret_share="f8",
    # For `stage_beliefs.py`
    world_weights=("f8", 1 << MAX_STAGE_WIDTH),  # by world; all 0 between calls
    worlds_seen=("i8", 1 << MAX_STAGE_WIDTH),  # a list of the worlds that have a weight
    # For `cure_costs.py` and `curves.py`
    stack=("i8", 4 * MAX_STAGE_MOVES),  # the stage beliefs that wait for their successors
    move_costs=("f8", MAX_STAGE_MOVES),  # the cost of a cure that begins with each move
    is_followed=("i8", MAX_STAGE_MOVES),  # whether each move's successors are evaluated
    points=("f8", (2 * MAX_STAGE_MOVES * (CURVE_PIECES + 1), 3)),  # the corners of curves
    pieces=("f8", (MAX_HULL_PIECES + 1, 2)),  # the pieces of the curve that is being built
    # For `beliefs.py` and `candidates.py`, by stage
    stage_marks=_INT_PER_STAGE,
    blame=_FLOAT_PER_STAGE,
    merits=_FLOAT_PER_STAGE,
    # For `search_cost.py`, by position in the line of stages
    line=_INT_PER_STAGE,  # the stage beliefs
    cut_prices=_FLOAT_PER_STAGE,  # the price of the cut before each, or inf if there is none
    odds=_FLOAT_PER_STAGE,  # p_open / p_closed
    p_closed=_FLOAT_PER_STAGE,  # taken as 1 after an alarm
    ranks=_FLOAT_PER_STAGE,  # time over odds, sorted within each segment
    order=_INT_PER_STAGE,  # the positions that those ranks belong to
    segment_starts=_INT_PER_STAGE,  # by segment: its first position
    segment_keys=_INT_PER_STAGE,  # by segment: the hash of its stage beliefs
    jobs=_JOBS,  # two lists of jobs
    other_jobs=_JOBS,
    intervals=("f8", (MAX_SEGMENTS, MAX_SEGMENTS, 4)),  # by first and last segment
)


class BeliefCache(NamedTuple):
    beliefs: Records
    """The STAGE_BELIEFs."""
    keys: Ints
    slots: Ints
    """These two are the hash index of `beliefs`."""
    entries: Records
    links: Records
    search_costs: Records
    """A direct-mapped memo of SEARCH_COSTs: a new result overwrites the one in its place."""
    scratch: Records
    """One SCRATCH."""


def new_cache(memory: int, memo_size: int, tuning: RestoreSearchTuning) -> BeliefCache:
    """An empty cache of about `memory` bytes. `memo_size` must be a power of two."""
    scratch = np.zeros(1, SCRATCH)
    scratch["index_size"] = FIRST_INDEX_SIZE
    scratch["mean_curve_factor"] = tuning.mean_curve_factor
    scratch["mean_curve_regret_share"] = tuning.mean_curve_regret_share
    # The beliefs get 30% of the memory, their entries 20% and their links 50%.
    belief_count = memory * 3 // 10 // STAGE_BELIEF.itemsize + 1
    keys, slots = new_index(belief_count)
    return BeliefCache(
        beliefs=np.zeros(belief_count, STAGE_BELIEF),
        keys=keys,
        slots=slots,
        entries=np.empty(memory // 5 // ENTRY.itemsize, ENTRY),
        links=np.zeros(memory // 2 // LINK.itemsize, LINK),
        search_costs=np.zeros(memo_size, SEARCH_COST),
        scratch=scratch,
    )

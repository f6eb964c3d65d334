"""The layout of `BeliefCache`: the memo of stage beliefs that all searches of a problem share.

`inputs.py` makes the cache. It also holds the kernels' scratch space, since they cannot allocate.

- A *world* of a stage is one state of its switches, as an integer with a bit set for each switch
  that is open. A *stage belief* is a probability distribution over those worlds. Each distinct one
  is stored once, with an *entry* for each possible world.
- A *move* (`tables.py`) is what one action does to one stage. A stage belief has a *link* for each
  outcome of each move, which says where that leads.
- The *cure cost* (`cure_costs.py`) is the least expected price of closing a stage that is open. A
  mend of several stages may have a *premium*: a part of its price that only an open stage pays.
- A *curve* (`curves.py`) is a lower bound on the price, or *time*, of lowering the odds
  p_open / p_closed of a stage that is in fact closed. It is made of straight *pieces*. The *mean*
  curve averages over the outcomes of moves, and a *best-case* curve takes the most helpful ones. An
  *option* is a best-case curve for a group of first moves, with the least that they add to the cure
  cost, which is their *regret*.
- The *search cost* (`search_cost.py`) bounds the price of finding the open stages in a *line* of
  stages. Section tests make *cuts* that divide the line into *segments*, and an *interval* is a run
  of segments. A *job* is a piece of a curve, seen as a task to schedule.

In a `record_type`, "f8" is a float, "i8" and "i4" are integers and "?" is a boolean.
"""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Ints, Records, record_type
from .hashing import FIRST_INDEX_SIZE, new_index
from .tables import MAX_STAGE_MOVES, MAX_STAGE_WIDTH, MAX_STAGES
from .tuning import RestoreSearchTuning

CURVE_PIECES = 4
"""The most straight pieces in a stored curve."""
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
    raised_flags="i8",  # bits for its set-ups made, repairs tried and tests that read open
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
_JOBS = "f8", (CURVE_PIECES * _LINE_LENGTH, 3)  # a job is a time, a weight and a segment

SCRATCH = record_type(
    # The state of the cache
    work="i8",  # the work done so far by all searches, in rough nanoseconds
    beliefs_used="i8",
    entries_used="i8",
    links_used="i8",
    index_size="i8",  # how many of the hash index's slots are in use
    is_full="?",  # whether a stage belief did not fit, so that no later result can be trusted
    # Settings
    exact_width="i8",  # a stage belief with more uncertain switches is evaluated roughly
    deadline="i8",  # once `work` passes this, nearly every stage belief is evaluated roughly
    mean_curve_factor="f8",  # this and the next are copied from the tuning
    mean_curve_regret_share="f8",
    # For `stage_beliefs.py`
    world_weights=("f8", 1 << MAX_STAGE_WIDTH),  # by world; all 0 between calls
    worlds_seen=("i8", 1 << MAX_STAGE_WIDTH),  # a list of the worlds that have a weight
    # For `cure_costs.py` and `curves.py`
    stack=("i8", 4 * MAX_STAGE_MOVES),  # the stage beliefs that wait for their successors
    move_costs=("f8", MAX_STAGE_MOVES),  # the cost of a cure that begins with each move
    is_followed=("i8", MAX_STAGE_MOVES),  # whether each move's successors are evaluated
    # The corners of the curves after both outcomes of each move, as (time, odds left, regret)
    points=("f8", (2 * MAX_STAGE_MOVES * (CURVE_PIECES + 1), 3)),
    # The pieces of the curve that is being built, as (time or slope, share)
    pieces=("f8", (MAX_HULL_PIECES + 1, 2)),
    # For `beliefs.py` and `candidates.py`, by stage
    stage_marks=_INT_PER_STAGE,  # a note on each stage, which lasts for one call
    blame=_FLOAT_PER_STAGE,  # its share of the chance of being open
    merits=_FLOAT_PER_STAGE,  # that chance for the price, by which stages are ranked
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
    intervals=("f8", (MAX_SEGMENTS, MAX_SEGMENTS, 4)),  # four figures, by first and last segment
)


class BeliefCache(NamedTuple):
    beliefs: Records
    """The STAGE_BELIEFs."""
    keys: Ints
    slots: Ints
    """These two are the hash index of `beliefs`."""
    entries: Records
    links: Records
    """The ENTRYs and the LINKs of all stage beliefs, one belief after another."""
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

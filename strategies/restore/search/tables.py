"""The layout of `StageTables`: a restore problem as arrays that the kernels read and never change.

`stage_tables.py` fills them in.

- A *world* of a stage is one state of its switches, as an integer with a bit set for each switch
  that is open. A *stage belief* (`cache.py`) is a probability distribution over those worlds. It
  has a *link* for each outcome of each move, which remembers where that leads.
- A *move* is what one action does to one stage. An action has a move for each stage that it
  touches, and the lower bound divides the action's price among them.
- An *unsure* repair may fail, on all its switches at once. A *section test* reads a function of
  several switches, which may lie in several stages.
- A stage's *flags* are bits that record what has been done to it. There is one for each set-up that
  only this stage needs, and one for each unsure repair, which is raised once it has been tried.
  There is also one for each switch whose erring test must read open before it may be replaced.
  Every other set-up is *shared*, and has a bit in a mask of its own.

In a `record_type`, "f8" is a float, "i8" and "i4" are integers and "?" is a boolean.
"""

from typing import NamedTuple

from ....networks.arrays import Floats, Ints, Records, record_type
from ....networks.kernels import kernel

lean_kernel = kernel(allocates=False)
"""Marks a kernel that keeps no reference counts, which would cost more than its own work. Such a
kernel cannot allocate, so every array is reserved beforehand. It takes memory only as it fills."""

NONE = -1
"""In place of an index."""
ALL_BITS = -1
"""The mask in which every bit is set."""

MAX_STAGES = 2048
MAX_STAGE_WIDTH = 16
"""The most switches in one stage."""
MAX_STAGE_MOVES = 128
MAX_STAGE_FLAGS = 62
"""The most flags of one stage, and also the most set-ups that stages share. Each is a bit of a
signed 64-bit integer, in which one more bit is kept for a flag that is never raised."""

RELATIVE_TIE = 1e-13
"""Two figures that differ by no more than this share count as equal."""
MIN_WEIGHT = 1e-100
"""The least weight of anything that can happen, so that only the impossible has the weight 0."""


class TooLargeError(Exception):
    """The problem does not fit the search's tables."""


ACTION = record_type(
    cost="f8",  # its own price, without journeys and set-ups
    success="f8",  # the chance that a repair works
    miss="f8",  # the chance that a test reads closed when the truth is open
    false_alarm="f8",  # the chance that it reads open when the truth is closed
    shared_setups="i8",  # a bit for each set-up that it needs and that several stages share
    site="i8",  # where it is done, or NONE for anywhere
    first_part="i8",  # its moves are numbered in `parts[first_part:end_part]`
    end_part="i8",
    is_test="?",
    is_allowed="?",
)

MOVE = record_type(
    price="f8",  # the part of the action's cost that the lower bound charges to this stage
    premium="f8",  # the part of `price` that is charged only if the stage is open
    success="f8",
    miss="f8",  # both errors are 0 unless the test reads this stage alone
    false_alarm="f8",
    stage="i8",
    link_offset="i8",  # where its two outcomes stand among the links of a stage belief
    switches="i8",  # the bits of the switches that a mend closes, or of the one that a test reads
    table="i8",  # a section test reads `worlds[table + world].is_open`; NONE for other moves
    setup_flags="i8",  # the stage's own set-ups that it needs
    raises_flags="i8",  # the flags that a mend raises, or that a test raises if it reads open
    clears_flags="i8",  # the open readings that a mend makes obsolete
    proof_flags="i8",  # if not 0, a mend waits for one of these, or for its switch to be sure
    twin="i8",  # the same test with no errors, or the same repair when it fails; else this move
    replacement="i8",  # for the test of one switch, the move that replaces it; else NONE
    action="i8",
    is_test="?",
    reads_whole_stage="?",  # whether the test reads just whether the stage is open
    is_allowed="?",  # False for a barred action, and for the moves that no plan can choose
)

READ_MOVE, KEEP_MOVE = 0, 1
"""Every stage's first two moves. One reads the whole stage without error. The other is a mend that
closes nothing, and so only normalises a stage belief."""

STAGE = record_type(
    cut_price="f8",  # the least charge for a test that tells it from the stage before, or inf
    price_ceiling="f8",  # the price of all actions and of its own set-ups together
    first_move="i8",  # its moves are `moves[first_move:end_move]`
    end_move="i8",
    table="i8",  # its worlds are described by `worlds[table + world]`
    shared_setups="i8",  # the shared set-ups that every one of its mends needs
    witnesses="i8",  # the switches that some test reads and some unsure repair mends
    is_read_in_part="?",  # whether some section test reads a function other than the whole stage
    is_read_with_others="?",  # whether such a test reads other stages too
)

WORLD = record_type(
    cure_cost="f8",  # the least price of closing the stage, for a crew that sees the world
    relevant="i4",  # the open switches that matter, given that all the others are closed
    is_open="?",
)


class StageTables(NamedTuple):
    """A restore problem as independent stages in series."""

    actions: Records
    """An ACTION for each action of the problem."""
    parts: Ints
    """The numbers of each action's moves, one action after another."""
    moves: Records
    """The MOVEs of each stage, one stage after another."""
    stages: Records
    """A STAGE for each stage, in the order of the circuit."""
    worlds: Records
    """Truth tables of WORLDs: one for each stage, and one for each move of a section test."""
    setup_prices: Floats
    """`[stage, bit]` is the price of a flag's set-up. An extra last row has the shared set-ups."""
    journeys: Floats
    """`[start, end]` is the price of going from one site to another."""
    journeys_to_mend: Floats
    """`[site, stage]` is the price of going to the nearest site where the stage can be mended."""
    has_alarm: bool
    """Whether the outage began with an alarm, so that exactly one stage is open."""

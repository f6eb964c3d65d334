"""The layout of `SearchGraph`: the AND/OR graph of one AO* search.

`ao_star.py` makes the graph, and `expansion.py` grows it.

- A *node* is a state, in which the crew chooses one *edge*, which is an action. The edge's
  *connector* leads to the nodes after both of its outcomes, OPEN and CLOSED. A *tip* is a node that
  has not been expanded.
- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open.
- A *belief* about the circuit (`beliefs.py`) is a weighted mixture of *terms*. A term has a stage
  belief for each stage, and a *conflict*: a set of stages of which at least one is open, or after
  an alarm exactly one. Apart from that, its stages are independent.
- A state's *error scale* (`lower_bound.py`) is a rough measure of how much its bound leaves out. A
  *weighted* search adds `heuristic_weight` times that to the bound. A *frozen* search keeps the
  choices that it has made, and only extends its plan.

In a `record_type`, "f8" is a float, "i8" and "i4" are integers and "?" is a boolean. NONE is −1.
"""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Floats, Ints, Records, record_type
from .hashing import FIRST_INDEX_SIZE, new_index
from .tables import MAX_STAGES, NONE
from .tuning import RestoreSearchTuning

MAX_TERMS = 24
"""A node whose belief has more terms is not expanded."""

IN_CONFLICT = 1
"""The lowest bit of an element of `terms`. The other bits, `element >> 1`, are a stage belief."""

NODE = record_type(
    value="f8",  # the expected cost to go: a lower bound, unless the search is weighted or frozen
    error_scale="f8",  # the scale of what the bound leaves out at the tips under the best edges
    likeliest_tip="f8",  # under the best edges, the chance of the likeliest path to expand
    tip_chance="f8",  # under the best edges, the chance of coming to any tip
    setups_made="i8",  # the bits of the shared set-ups that are made
    site="i4",  # where the crew stands
    erring_tests="i4",  # how many tests that can err were made; this keeps the graph acyclic
    first_term="i4",  # its belief is `term_count` rows of `terms`, from this one on
    term_count="i4",
    first_edge="i4",  # once it is expanded, its edges are `edges[first_edge:end_edge]`
    end_edge="i4",
    best_edge="i4",  # NONE for a tip
)

EDGE = record_type(
    value="f8",  # the action's price plus the mean value after it, when that was last computed
    error_scale="f8",  # the mean of the error scales after it
    action="i4",
    connector="i4",  # NONE until the edge is first the best, since most edges never are
)

CONNECTOR = record_type(
    price="f8",  # of the action, with its journey and set-ups
    error_scale="f8",
    chances=("f8", 2),  # by outcome; 0 if it is impossible, or restores the circuit
    nodes=("i4", 2),  # by outcome
)

HEADER = record_type(
    # The state of the graph
    nodes_used="i8",
    edges_used="i8",
    connectors_used="i8",
    terms_used="i8",
    index_size="i8",  # how many of the hash index's slots are in use
    expansions="i8",  # how many nodes have been expanded
    is_full="?",  # whether something did not fit, which ends the search
    # An expansion that was interrupted because the kernel's allowance of work ran out
    paused_node="i8",  # NONE if there is none
    paused_action="i8",  # the next action to try
    paused_edge="i8",  # the next edge to write
    # The mode of the search: see `expansion.py`
    heuristic_weight="f8",
    is_frozen="?",
    new_node_penalty="f8",  # the share by which a new node seems dearer
    # Before the root is made
    start_term_count="i8",  # how many terms of the first belief stand in the work area
    start_site="i8",
    # Copied from `tuning.py`, which explains them
    stages_tried="i8",
    stages_tried_when_frozen="i8",
    max_erring_tests="i8",
    overtime="i8",
    min_blame_share="f8",
    journey_share="f8",
    dead_end_penalty="f8",
    tip_chance_factor="f8",
    # Scratch space
    path=("i4", 8 * MAX_STAGES),  # the nodes from the root on; no plan goes any deeper
)


class SearchGraph(NamedTuple):
    nodes: Records
    keys: Ints
    slots: Ints
    """These two are the hash index of `nodes`."""
    edges: Records
    connectors: Records
    terms: Ints
    """`[row, stage]` is twice the number of a stage belief, plus IN_CONFLICT if the stage is in the
    term's conflict. The first rows are the *work area*, where a new belief is built."""
    weights: Floats
    """The weight of each row of `terms`."""
    term_keys: Ints
    """The hash of each row of the work area."""
    header: Records
    """One HEADER."""


def new_graph(memory: int, stage_count: int, tuning: RestoreSearchTuning) -> SearchGraph:
    """An empty graph of about `memory` bytes."""
    # An action splits a term by its two truths, and then into at most one term for each stage
    # and three more.
    work_rows = 2 * MAX_TERMS * (stage_count + 3)
    # The nodes get an eighth of the memory, their terms a quarter and their edges a half. Even
    # with no memory there is room for a few nodes, and for the terms of a root.
    node_count = memory // 8 // NODE.itemsize + 8
    bytes_per_term = 4 * stage_count + 8  # an int32 for each stage, and a float for its weight
    term_count = 2 * work_rows + memory // 4 // bytes_per_term
    keys, slots = new_index(node_count)
    return SearchGraph(
        nodes=np.empty(node_count, NODE),
        keys=keys,
        slots=slots,
        edges=np.empty(memory // 2 // EDGE.itemsize, EDGE),
        connectors=np.empty(node_count, CONNECTOR),
        terms=np.empty((term_count, stage_count), np.int32),
        weights=np.empty(term_count),
        term_keys=np.empty(work_rows, np.int64),
        header=_new_header(work_rows, tuning),
    )


def _new_header(work_rows: int, tuning: RestoreSearchTuning) -> Records:
    header = np.zeros(1, HEADER)
    header["terms_used"] = work_rows
    header["index_size"] = FIRST_INDEX_SIZE
    header["paused_node"] = NONE
    header["stages_tried"] = tuning.stages_tried
    header["stages_tried_when_frozen"] = tuning.stages_tried_when_frozen
    header["max_erring_tests"] = tuning.max_erring_tests
    header["overtime"] = tuning.overtime
    header["min_blame_share"] = tuning.min_blame_share
    header["journey_share"] = tuning.journey_share
    header["dead_end_penalty"] = tuning.dead_end_penalty
    header["tip_chance_factor"] = tuning.tip_chance_factor
    return header

"""The explicit AND/OR graph of the best-first search (AO*), in arrays, with a transposition table.

best_first.py owns the graph, and descent.py and expansion.py change it. A *state* is what is left
of the network after some tests, and is an OR node. Each of its *options*, the tests that it
considers, is an AND node with a child state for each outcome, 0 for open and 1 for closed. A *tip*
is a state that has not been expanded, and so has no options.

A state's decision diagram is not kept. It is known by its *fingerprint* alone (fingerprints.py), a
hash of its Boolean function in two parts, the *key* and the *check*. So tests that leave the same
function, in whatever order, lead to one state.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints, Records
from ...networks.general.bdd import FIRST_NODE
from ...networks.kernels import kernel
from .fingerprints import CHECK, POINT_COUNT, key_of, node_fingerprints

STATE = np.dtype(
    [
        ("key", np.int64),  # with `check`, the state's fingerprint
        ("check", np.int32),
        ("first_option", np.int32),  # its options are consecutive rows of `options`
        ("end_option", np.int32),  # one past its last option; 0 in a tip or a verdict
        ("choice", np.int32),  # the option of least estimate, which the plan takes
        ("deferred_bound", np.float64),  # a lower bound for all tests that are not yet options
        ("lower_bound", np.float64),  # on the optimal expected cost from here
        ("estimate", np.float64),  # a guess at what the plan found so far costs from here
        ("tip_weight", np.float64),  # see below
    ]
)
"""A state's `tip_weight` says how much is left to search below it. Follow the options of least
lower bound to the states that need expanding, and take the largest product of the chance of the
way and the lower bound at its end. A state is solved once its tip weight is 0."""

LEAST_TIP_WEIGHT = 1e-100
"""This is added to a tip's weight, so that a lower bound of 0 does not make it pass for solved."""

ROOT = FIRST_NODE
"""The number of the start. As in a decision diagram, states 0 and 1 are the verdicts."""

TEST = 2
"""An option is a row of three: the state after each of the outcomes 0 and 1, and then its TEST."""

STATES, OPTIONS = 0, 1
"""The places in `AndOrGraph.counts`."""

EMPTY_SLOT = -1

BYTES_PER_STATE = STATE.itemsize + 3 * 4 + 2 * 4
"""For each state the graph also has room for one option, of three int32, and two int32 slots."""


class AndOrGraph(NamedTuple):
    states: Records
    options: Ints
    slots: Ints
    """A hash table of the states' numbers, with linear probing. Its size is a power of two."""
    counts: Ints
    """How many STATES and OPTIONS are in use."""


class BestFirstInputs(NamedTuple):
    """The figures of the switches, and the tunings, as the search's kernels read them."""

    chances: Floats
    """Indexed by outcome, then by switch."""
    costs: Floats
    points: Ints
    """The random points of the fingerprints."""
    events: Ints
    """Each outcome of each test, as `2 * switch + outcome`, by falling chance per unit cost."""
    verdict: int
    """The lower bounds (lower_bounds.py) count what it costs to show this verdict."""
    most_detours: int
    """This field and those below are those of `GeneralTuning`."""
    first_options: int
    estimate_factor: float
    threshold_share: float
    hysteresis: float


def new_graph(start: Ints, points: Ints) -> AndOrGraph:
    """A graph of the two verdicts and the root, whose decision diagram is `start`.

    `points` are those of the fingerprints. The graph has no hash table and no room for options
    yet, so it must be `doubled` before it is used.
    """
    fingerprints = node_fingerprints.sized(POINT_COUNT * len(start))(start, points)
    states = np.zeros(4, STATE)  # the least power of two that holds three states
    # State 0, the verdict open, has a fingerprint of zeros already. State 1, the verdict closed, is
    # node 1 of the diagram, and the root is its last node.
    for state, node in (1, 1), (ROOT, len(start) - 1):
        states[state]["key"] = key_of(fingerprints, node)
        states[state]["check"] = fingerprints[node, CHECK]
    states[ROOT]["tip_weight"] = 1  # any weight above 0 marks it as unsolved
    no_room = np.zeros((0, 3), np.int32)
    return AndOrGraph(states, options=no_room, slots=no_room, counts=np.array([ROOT + 1, 0]))


def doubled(graph: AndOrGraph) -> AndOrGraph:
    """A copy with twice the room. States and options keep their numbers."""
    size = 2 * len(graph.states)
    states = np.zeros(size, STATE)
    # numpy copies bytes much faster than records.
    states.view(np.uint8)[: graph.states.nbytes] = graph.states.view(np.uint8)
    options = np.zeros((size, 3), np.int32)
    options[: len(graph.options)] = graph.options
    slots = np.full(2 * size, EMPTY_SLOT, np.int32)
    larger = AndOrGraph(states, options, slots, graph.counts)
    _fill_slots.sized(5 * graph.counts[STATES])(larger)  # about five loop steps a state
    return larger


@kernel
def has_room(graph: AndOrGraph, switches: int) -> bool:
    """Whether one more expansion is sure to fit: an option and two states for each switch."""
    states_fit = graph.counts[STATES] + 2 * switches <= len(graph.states)
    return states_fit and graph.counts[OPTIONS] + switches <= len(graph.options)


@kernel
def slot_of(graph: AndOrGraph, key: int, check: int) -> int:
    """The slot that holds the state with this fingerprint, or the empty one that would."""
    slot = key & (len(graph.slots) - 1)
    while graph.slots[slot] != EMPTY_SLOT:
        state = graph.states[graph.slots[slot]]
        if state["key"] == key and state["check"] == check:
            break
        slot = (slot + 1) & (len(graph.slots) - 1)
    return slot


@kernel
def _fill_slots(graph: AndOrGraph) -> None:
    """Enter every state in the hash table, which is empty."""
    for number in range(graph.counts[STATES]):
        state = graph.states[number]
        graph.slots[slot_of(graph, state["key"], state["check"])] = number

"""The decision diagram of a mesh, by the frontier method (Sekine, Imai and Tani, 1995).

Links are asked in a fixed order, one for each level of the diagram. The *frontier* is the junctions
that have both asked and unasked links. All that the answers so far can tell about the rest is which
of those junctions are joined, so each such partition is one *state*, and one node of its level.

A state is one integer. Each junction on the frontier has a *slot* of four bits in it, which holds
the *label* of the junction's group:

    SOURCE or SINK    if the group holds that terminal
    1 to SLOTS        otherwise: 1 + the slot of the member that stays on the frontier longest
    0                 if the junction has failed, or the slot is free

So equal partitions are equal integers, and no group needs a new label when a member leaves.
"""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..kernels import kernel
from .bdd import ASKS, FIRST_NODE, HIGH, LOW, cofactor, nothing_known
from .mesh import SOURCE_JUNCTION, Mesh, Neighbours
from .tuning import DiagramTuning

SLOT_BITS = 4
SLOT_MASK = 0b1111
SLOTS = 13
"""The widest frontier: four bits hold this many labels besides 0, SOURCE and SINK."""
SOURCE, SINK = 14, 15
LOWEST_BITS = int("1" * SLOTS, 16)
"""The lowest bit of every slot."""
ALL_SLOTS = -1


class _JunctionOrder(NamedTuple):
    """An order of the junctions. The least of these tuples is the best order."""

    estimated_states: int
    width: int
    """The most junctions that are on the frontier at once."""
    order: list[int]


class _Level(NamedTuple):
    """One level of the diagram. A shift is the position of a slot's lowest bit."""

    asks: int
    """The node of the link, or of the junction that can fail."""
    shift: int
    """The shift of that junction, or of one end of that link."""
    other_shift: int
    """The shift of the link's other end. For a junction it is minus the junction's label."""
    entering: int
    """The label, in its slot, of a junction that cannot fail and joins the frontier here."""
    kept: int
    """A mask of the slots that stay on the frontier afterwards."""


def mesh_diagram(mesh: Mesh, switches: int, tuning: DiagramTuning) -> tuple[Ints, Ints] | None:
    """The diagram and each switch's level, or None if the mesh is too wide."""
    sweep = _best_sweep(mesh, tuning)
    if sweep.width > SLOTS:
        return None
    leaves_at = np.zeros(SINK + 1, np.int64)
    states = np.zeros(1, np.int64)
    state_count = 0
    blocks: list[Ints] = []
    asked: list[int] = []
    for level in _levels_of(mesh, sweep.order, leaves_at):
        state_count += len(states)
        if state_count > tuning.most_states:
            return None
        rows, states = _advance.sized(12 * len(states))(states, leaves_at, state_count, *level)
        blocks.append(rows)
        asked.append(level.asks)

    # A diagram has its root last, so the levels go in backwards, after the reduced parts.
    parts = np.array(mesh.rows, np.int32).reshape(-1, 3)
    nodes = np.concatenate((parts, *blocks[::-1]))
    nodes[len(parts) :, LOW:] %= len(nodes)  # children were counted back from the end
    blocks.clear()  # to free their memory
    nodes, _ = cofactor.sized(4 * len(nodes))(nodes, nothing_known(switches))
    return nodes, _switch_levels(mesh.rows, asked, switches)


def _best_sweep(mesh: Mesh, tuning: DiagramTuning) -> _JunctionOrder:
    """The best of the sweeps from several junctions. A harder mesh is worth more of them."""
    junctions = [junction for junction, links in enumerate(mesh.neighbours) if links]
    stride = 1 + len(junctions) // tuning.most_sweeps
    best = _sweep(mesh.neighbours, SOURCE_JUNCTION)
    for sweeps, start in enumerate([mesh.sink, *junctions[::-stride]], 1):
        if best.estimated_states < sweeps * tuning.states_per_sweep * len(junctions):
            break
        best = min(best, _sweep(mesh.neighbours, start))
    return best


def _sweep(neighbours: Neighbours, start: int) -> _JunctionOrder:
    """Order the junctions greedily from `start`.

    The next is always the one that widens the frontier least, and of those the one with the most
    links to it. A frontier of w junctions is estimated to have 3 ** w states.
    """
    untaken_neighbours = list(map(len, neighbours))
    # How many junctions would leave the frontier if this one were taken: it is their last.
    releases = [0] * len(neighbours)
    taken: dict[int, None] = {}  # a set that keeps its order
    queue = [(0, 0, 0, start)]
    states = width = widest = 0
    while queue:
        junction = heapq.heappop(queue)[-1]
        if junction in taken:
            continue
        taken[junction] = None
        widest = max(widest, width + 1)
        width += (untaken_neighbours[junction] > 0) - releases[junction]
        states += 3 ** min(width, 2 * SLOTS)  # capped only to keep the number short

        candidates: list[int] = []
        on_frontier = [junction]
        for other in neighbours[junction]:
            untaken_neighbours[other] -= 1
            if other in taken:
                on_frontier.append(other)
            else:
                candidates.append(other)
        for other in on_frontier:
            if untaken_neighbours[other] == 1:
                [last] = neighbours[other].keys() - taken
                releases[last] += 1
                candidates.append(last)
        for other in candidates:
            growth = (untaken_neighbours[other] > 0) - releases[other]
            links_back = len(neighbours[other]) - untaken_neighbours[other]
            heapq.heappush(queue, (growth, -links_back, len(taken), other))
    return _JunctionOrder(states, widest, list(taken))


def _levels_of(mesh: Mesh, order: list[int], leaves_at: Ints) -> Iterator[_Level]:
    """Yield for each junction a level for itself, if it can fail, and one for each link back.

    As it goes, this keeps `leaves_at` up to date: for each label, a number that is higher if the
    label's junction leaves the frontier later. The terminals' labels rank above all others.
    """
    place = {junction: at for at, junction in enumerate(order)}
    unasked_links = list(map(len, mesh.neighbours))
    free_shifts = [SLOT_BITS * slot for slot in reversed(range(SLOTS))]
    terminal_labels = {SOURCE_JUNCTION: SOURCE, mesh.sink: SINK}
    shifts: dict[int, int] = {}
    entering = 0
    for junction in order:
        links = mesh.neighbours[junction]
        shift = shifts[junction] = free_shifts.pop()
        if junction in terminal_labels:
            label = terminal_labels[junction]
            last_place = len(order)
        else:
            label = shift // SLOT_BITS + 1
            last_place = max(place[junction], *map(place.__getitem__, links))
        # Of two junctions that leave with the same one, the later taken has the later link.
        leaves_at[label] = last_place * len(order) + place[junction]

        if junction in mesh.junction_nodes:
            yield _Level(mesh.junction_nodes[junction], shift, -label, entering, ALL_SLOTS)
            entering = 0
        else:
            entering |= label << shift
        for other in sorted(links.keys() & shifts, key=place.__getitem__):
            kept = ALL_SLOTS
            for end in other, junction:
                unasked_links[end] -= 1
                if not unasked_links[end]:
                    kept ^= SLOT_MASK << shifts[end]
                    free_shifts.append(shifts[end])
            yield _Level(links[other], shift, shifts[other], entering, kept)
            entering = 0


@kernel
def _advance(
    states: Ints,
    leaves_at: Ints,
    state_count: int,
    asks: int,
    shift: int,
    other_shift: int,
    entering: int,
    kept: int,
) -> tuple[Ints, Ints]:
    """Return the nodes of one level's `states`, last first, and the states of the next level.

    The last five arguments are a `_Level`, and `_levels_of` explains `leaves_at`. `state_count` is
    the number of states in this level and all above. A child that is no verdict is written `~n`,
    for the node that stands n places before the last one of the finished diagram.
    """
    asks_junction = other_shift < 0
    junction_label = -other_shift
    rows = np.empty((len(states), 3), np.int32)
    next_states = np.empty(2 * len(states), np.int64)
    numbers = {-1: 0}  # each next state's number; the entry that is no state tells numba the types
    for at in range(len(states)):
        state = int(states[at]) | entering
        row = len(states) - 1 - at
        rows[row, ASKS] = asks
        # An open switch changes no group, so LOW is done first, and HIGH may then change `state`.
        for side in range(LOW, HIGH + 1):
            if side == HIGH and asks_junction:
                state |= junction_label << shift
            elif side == HIGH:
                label = (state >> shift) & SLOT_MASK
                other_label = (state >> other_shift) & SLOT_MASK
                if label + other_label == SOURCE + SINK:
                    rows[row, side] = 1  # the terminals are joined
                    continue
                # The two groups merge, under the label that stays longer, unless an end has failed.
                if leaves_at[label] < leaves_at[other_label]:
                    label, other_label = other_label, label
                if label and other_label:
                    state ^= _slots_with(state, other_label) * (label ^ other_label)

            # The circuit is open if a terminal fails, or its whole group leaves the frontier.
            next_state = state & kept
            is_cut = side == LOW and junction_label >= SOURCE
            for terminal in range(SOURCE, SINK + 1):
                if _slots_with(state, terminal) and not _slots_with(next_state, terminal):
                    is_cut = True
            if is_cut:
                rows[row, side] = 0
                continue
            number = numbers.setdefault(next_state, len(numbers) - 1)
            next_states[number] = next_state
            rows[row, side] = ~(state_count + number)
    return rows, next_states[: len(numbers) - 1]


@kernel
def _slots_with(state: int, label: int) -> int:
    """The lowest bit of each slot that holds `label`, found for all slots at once."""
    differs = state ^ (label * LOWEST_BITS)
    # OR each slot's four bits into its lowest, which is then 0 only where the slot matched.
    differs |= differs >> 2
    differs |= differs >> 1
    return ~differs & LOWEST_BITS


def _switch_levels(rows: list[int], asked: list[int], switches: int) -> Ints:
    """Each switch's place when the `asked` nodes of a mesh's `rows` are spelled out in order.

    A switch that was dropped from the mesh gets -1.
    """
    levels = [-1] * switches
    level = 0
    pending = asked[::-1]
    while pending:
        node = pending.pop()
        if node >= FIRST_NODE + switches:
            # A reduced part asks its first member. One child is a verdict, the other is the rest.
            pending.append(max(rows[3 * node + LOW], rows[3 * node + HIGH]))
            pending.append(rows[3 * node + ASKS])
        elif node >= FIRST_NODE:
            levels[node - FIRST_NODE] = level
            level += 1
    return np.array(levels)

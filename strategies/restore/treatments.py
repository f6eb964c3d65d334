"""How to treat one stage of the top series, by a table of what may be known of its switches.

A treatment goes on until the stage is known to be closed. It has two expected prices: if the
stage is open, and if it is not. The best treatment depends on how likely a fault further on is.
The stage's switches are taken as independent, with chances fitted to their true odds.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ..jobs.outage.worlds import CircuitArrays
from ..knowledge.functions import IF_CLOSED, LEVEL, TRUE

WIDEST = 7
"""Suspects in one table."""

IF_FAULTY, IF_SOUND = 0, 1
_MEND, _SWAP, _TEST = range(3)


class Remedies(NamedTuple):
    """For each switch."""

    is_open: Floats
    q: Floats
    """Where the fitting starts."""
    test_prices: Floats
    swap_prices: Floats
    swaps: Ints
    """The cheapest action that closes it untested, at `swap_prices`."""
    mend_prices: Floats
    mends: Ints
    """The same, once it is known to be open."""


@kernel
def open_table(circuit: CircuitArrays, stage: int, switches: Ints) -> Floats:
    """1 for each set of open `switches`, as bits, that opens the stage when all else is closed."""
    table = np.ones(1 << len(switches))
    if len(switches) == 1:
        table[0] = 0.0
        return table
    for faults in range(len(table)):
        node = stage
        while node > TRUE:
            switch, column = circuit.switch_at[circuit.functions[node, LEVEL]], IF_CLOSED
            for place in range(len(switches)):
                if switches[place] == switch:
                    column -= faults >> place & 1
            node = int(circuit.functions[node, column])
        table[faults] = 1 - node
    return table


@kernel
def fitted(table: Floats, chance: float, switches: Ints, remedies: Remedies) -> Floats:
    """Chances of being open that give the true odds, once the stage is open with `chance`."""
    width = len(switches)
    q, weights, sums = np.empty(width), np.ones(len(table)), np.zeros((2, 2))
    for place in range(width):
        q[place] = min(max(remedies.q[switches[place]], 1e-9), 0.9) if width > 1 else 0.5
        for faults in range(len(table)):
            weights[faults] *= q[place] if faults >> place & 1 else 1 - q[place]
    for turn in range(3 * width if width > 1 else 0):
        place = turn % width
        sums[0, 0] = sums[0, 1] = sums[1, 0] = sums[1, 1] = 1e-300
        for faults in range(len(table)):
            sums[int(table[faults]), faults >> place & 1] += weights[faults]
        if_open = chance / (sums[1, 0] + sums[1, 1])
        if_closed = max(1 - chance, 0.0) / (sums[0, 0] + sums[0, 1])
        opened = if_open * sums[1, 1] + if_closed * sums[0, 1]
        closed = if_open * sums[1, 0] + if_closed * sums[0, 0]
        true = remedies.is_open[switches[place]]
        ratio = (true + 1e-12) * (closed + 1e-12) / ((1 - true + 1e-12) * (opened + 1e-12))
        odds = min(max(ratio * q[place] / (1 - q[place]), 1e-12), 1e9)
        new = odds / (1 + odds)
        for faults in range(len(table)):
            weights[faults] *= new / q[place] if faults >> place & 1 else (1 - new) / (1 - q[place])
        q[place] = new
    return q


@kernel
def states_of(table: Floats, q: Floats, switches: Ints, remedies: Remedies) -> Floats:
    """A row for each state, up to the present one. A state has a digit for each switch: closed (0),
    open (1) or unknown (2). Its row holds the chances that the stage is open and closed, then
    room for what is yet to be paid while it is open and while closed."""
    start, unit = 0, 1
    for switch in switches:
        start += unit * (1 if remedies.is_open[switch] >= 1 else 2)
        unit *= 3
    rows, digits = np.zeros((start + 1, 4)), np.zeros(len(switches) + 1, np.int64)
    for state in range(start + 1):
        _chances_in(state, digits, table, q, rows)
        _count_up(digits)
    return rows


@kernel
def treatment(
    rows: Floats, q: Floats, switches: Ints, remedies: Remedies, later: float, prices: Floats
) -> int:
    """The first action of the best treatment. Its two `prices` are filled in.

    `later` is the chance of a fault further on, over the chance that this stage is open.
    """
    digits, first = np.zeros(len(switches) + 1, np.int64), -1
    faulty, sound = max(rows[-1, 0], 1e-300), max(rows[-1, 1], rows[-1, 0] / 5, 1e-300)
    weight, offers = later * rows[-1, 0] / sound, np.empty((len(switches), 3))
    for place in range(len(switches)):
        offers[place, _MEND] = remedies.mend_prices[switches[place]]
        offers[place, _SWAP] = remedies.swap_prices[switches[place]]
        offers[place, _TEST] = remedies.test_prices[switches[place]]
    for state in range(len(rows)):
        if rows[state, 0] > 0:
            first = _best_in(state, digits, q, offers, weight, rows)
        _count_up(digits)
    prices[IF_FAULTY], prices[IF_SOUND] = rows[-1, 2] / faulty, rows[-1, 3] / sound
    if first < 0:
        return -1
    switch, way = switches[first // 3], first % 3
    mend = remedies.swaps[switch] if way == _SWAP else remedies.mends[switch]
    return int(switch if way == _TEST else mend)


@kernel(inline="always")
def _count_up(digits: Ints) -> None:
    place = 0
    while digits[place] == 2:
        digits[place] = 0
        place += 1
    digits[place] += 1


@kernel(inline="always")
def _chances_in(state: int, digits: Ints, table: Floats, q: Floats, rows: Floats) -> None:
    faults, unit = 0, 1
    for place in range(len(q)):
        if digits[place] == 2:
            for row in range(2):
                if_open, if_closed = rows[state - unit, row], rows[state - 2 * unit, row]
                rows[state, row] = q[place] * if_open + (1 - q[place]) * if_closed
            return
        faults += digits[place] << place
        unit *= 3
    rows[state, 0], rows[state, 1] = table[faults], 1 - table[faults]


@kernel(inline="always")
def _best_in(
    state: int, digits: Ints, q: Floats, offers: Floats, weight: float, rows: Floats
) -> int:
    """Three times the place of the best switch, and the way to treat it."""
    least, best, unit = np.inf, -1, 1
    for place in range(len(q)):
        closed = state - digits[place] * unit
        for turn in range(digits[place]):
            way, share = (_TEST, q[place]) if turn else (_MEND, 0.0)
            if not turn and digits[place] == 2 and rows[closed, 0] + weight > 0:
                way = _SWAP
            faulty = offers[place, way] * rows[state, 0] + (1 - share) * rows[closed, 2]
            sound = offers[place, way] * rows[state, 1] + (1 - share) * rows[closed, 3]
            faulty += share * rows[state - unit, 2]
            sound += share * rows[state - unit, 3]
            if faulty + weight * sound < least * (1 - 1e-9):
                least, best = faulty + weight * sound, 3 * place + way
                rows[state, 2], rows[state, 3] = faulty, sound
        unit *= 3
    return best

"""The best way to treat one stage, by dynamic programming over what is known of its switches.

`rounds.py` calls `open_table`, `fitted_q`, `state_rows` and `best_treatment`, in that order.

A *treatment* is a policy of tests and mends on the switches of one stage. It ends once the stage is
known to be closed. The crew stops sooner if the whole circuit closes, so what it would pay while
the stage is closed counts only if another fault lies further on. So a treatment has two prices:

    IF_FAULTY   the expected price paid while the stage is open,   over P(it is open at first)
    IF_SOUND    the expected price paid while the stage is closed, over P(it is closed at first)

The best one minimises IF_FAULTY + later × IF_SOUND, where `later` is the chance of a fault further
on, over the chance that this stage is open. The switches are taken as independent, with chances
that are fitted to their true odds. Errands are left to `rounds.py`.

In every kernel, `switches` are the stage's *suspects*: its switches that may be open and still
matter. A *place* is an index into them. A *world*, named `faults`, has a bit for each place, which
is set if that switch is open. A *state* is a number in base 3, whose digit at each place says
whether that switch is closed, open or unknown. `unit` is 3 to the power of the place. Every action
lowers a digit, so states can be solved in rising order.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ..jobs.outage.worlds import NONE, CircuitArrays
from ..knowledge.functions import IF_CLOSED, IF_OPEN, LEVEL, TRUE
from ..ties import TOLERANCE

IF_FAULTY, IF_SOUND = 0, 1
"""The two prices of a treatment."""

_CLOSED, _OPEN, _UNKNOWN = range(3)
"""The digits of a state."""

_COLUMNS = 4
_P_OPEN, _P_CLOSED, _PAID_OPEN, _PAID_CLOSED = range(_COLUMNS)
"""The columns of a state's row: the chances that the stage is open and closed in that state, and
the expected prices that are yet to be paid while it is open and while it is closed."""

_MOVES = 3
_MEND, _SWAP, _TEST = range(_MOVES)
"""What can be done to a switch: close it once it is known to be open, close it untested, or test
it. A *choice* is `_MOVES * place + move`."""

_MAX_OPEN_ODDS = 5
"""IF_SOUND divides by the chance that the stage is closed, which may be near 0. So that chance is
taken as no less than the chance that it is open, over this."""

_TINY = 1e-300
"""Keeps a divisor from being 0."""
_MIN_FIRST_Q, _MAX_FIRST_Q = 1e-9, 0.9
_MIN_ODDS, _MAX_ODDS = 1e-12, 1e9
_SMOOTHING = 1e-12
"""These keep the fitted chances away from 0 and 1, where odds cannot be rescaled."""


class Remedies(NamedTuple):
    """The odds of each switch of the circuit, and the prices of dealing with it."""

    is_open: Floats
    """The chance that it is open, given all that is known. It is 1 only where that is certain."""
    q: Floats
    """The chance that it is open, before anything is known. The fitting starts here."""
    test_prices: Floats
    swap_prices: Floats
    swaps: Ints
    """The cheapest action that closes it untested, at `swap_prices`."""
    mend_prices: Floats
    mends: Ints
    """The cheapest action that closes it once it is known to be open, at `mend_prices`."""


@kernel
def open_table(circuit: CircuitArrays, stage: int, switches: Ints) -> Floats:
    """The truth table of the function `stage`: 1 in each world where it is open, and else 0.

    `stage` is a node of the circuit's decision diagram, which is walked down to a leaf in each
    world. Every switch outside `switches` is taken as closed. A single switch stands for itself,
    and then `stage` is not read.
    """
    table = np.ones(1 << len(switches))
    if len(switches) == 1:
        table[0] = 0.0
        return table
    for faults in range(len(table)):
        node = stage
        while node > TRUE:
            switch = circuit.switch_at[circuit.functions[node, LEVEL]]
            column = IF_CLOSED
            for place in range(len(switches)):
                if switches[place] == switch and faults >> place & 1:
                    column = IF_OPEN
            node = int(circuit.functions[node, column])
        table[faults] = 1 - node  # the leaf is 0 for FALSE, which is open, or 1 for TRUE
    return table


@kernel
def fitted_q(
    table: Floats, chance: float, switches: Ints, remedies: Remedies, sweeps: int
) -> Floats:
    """A chance q for each place, by iterative proportional fitting to `remedies.is_open`.

    In the fitted model the switches are independent, and open with these q. Its worlds are then
    reweighed so that the stage, whose `open_table` is `table`, is open with `chance`. Each step
    multiplies q / (1 − q) at one place by that same ratio of the switch's true chances, over the
    ratio in the model. Each place has `sweeps` such steps.
    """
    width = len(switches)
    q = np.empty(width)
    if width == 1:
        q[0] = 0.5  # the reweighing alone sets this switch's odds
        return q
    weights = np.ones(len(table))
    for place in range(width):
        q[place] = min(max(remedies.q[switches[place]], _MIN_FIRST_Q), _MAX_FIRST_Q)
        _reweigh(weights, place, q[place], 1 - q[place])
    sums = np.empty((2, 2))
    for turn in range(sweeps * width):
        place = turn % width
        opened, closed = _model_chances(table, weights, chance, place, sums)
        true_q = remedies.is_open[switches[place]]
        # wanted / present is true_q / (1 − true_q), divided by opened / closed.
        wanted = (true_q + _SMOOTHING) * (closed + _SMOOTHING)
        present = (1 - true_q + _SMOOTHING) * (opened + _SMOOTHING)
        old = q[place]
        odds = min(max(wanted / present * old / (1 - old), _MIN_ODDS), _MAX_ODDS)
        new = odds / (1 + odds)
        _reweigh(weights, place, new / old, (1 - new) / (1 - old))
        q[place] = new
    return q


@kernel(inline="always")
def _reweigh(weights: Floats, place: int, if_open: float, if_closed: float) -> None:
    """Multiply each world's weight by `if_open` or `if_closed`, by its switch at `place`."""
    for faults in range(len(weights)):
        weights[faults] *= if_open if faults >> place & 1 else if_closed


@kernel(inline="always")
def _model_chances(
    table: Floats, weights: Floats, chance: float, place: int, sums: Floats
) -> tuple[float, float]:
    """The chances that the switch at `place` is open and closed, in the fitted model.

    `sums` is scratch space, for the weight of the worlds by [stage is open, switch is open].
    """
    sums[0, 0] = sums[0, 1] = sums[1, 0] = sums[1, 1] = _TINY
    for faults in range(len(table)):
        sums[int(table[faults]), faults >> place & 1] += weights[faults]
    faulty_scale = chance / (sums[1, 0] + sums[1, 1])
    sound_scale = max(1 - chance, 0.0) / (sums[0, 0] + sums[0, 1])
    opened = faulty_scale * sums[1, 1] + sound_scale * sums[0, 1]
    closed = faulty_scale * sums[1, 0] + sound_scale * sums[0, 0]
    return opened, closed


@kernel
def state_rows(table: Floats, q: Floats, switches: Ints, remedies: Remedies) -> Floats:
    """A row for each state, with its two chances filled in. The last is the present state."""
    present = 0
    unit = 1
    for switch in switches:
        present += unit * (_OPEN if remedies.is_open[switch] >= 1 else _UNKNOWN)
        unit *= 3
    rows = np.zeros((present + 1, _COLUMNS))
    digits = np.zeros(len(switches) + 1, np.int64)
    for state in range(present + 1):
        _fill_chances(state, digits, table, q, rows)
        _count_up(digits)
    return rows


@kernel(inline="always")
def _count_up(digits: Ints) -> None:
    """Turn the digits of a state into those of the next. A spare digit takes the last carry."""
    place = 0
    while digits[place] == _UNKNOWN:
        digits[place] = _CLOSED
        place += 1
    digits[place] += 1


@kernel(inline="always")
def _fill_chances(state: int, digits: Ints, table: Floats, q: Floats, rows: Floats) -> None:
    """Fill in the chances of `state`, by total probability over its first unknown switch."""
    faults = 0
    unit = 1
    for place in range(len(q)):
        if digits[place] == _UNKNOWN:
            for column in range(_P_OPEN, _P_CLOSED + 1):
                if_open = rows[state - unit, column]
                if_closed = rows[state - 2 * unit, column]
                rows[state, column] = q[place] * if_open + (1 - q[place]) * if_closed
            return
        faults += digits[place] << place  # the digit is 1 if the switch is open, and else 0
        unit *= 3
    # No switch is unknown, so the state is one world.
    rows[state, _P_OPEN] = table[faults]
    rows[state, _P_CLOSED] = 1 - table[faults]


@kernel
def best_treatment(
    rows: Floats, q: Floats, switches: Ints, remedies: Remedies, later: float, prices: Floats
) -> int:
    """The first action of the best treatment, or NONE if the stage cannot be open.

    Its two prices are written to `prices`. `rows` come from `state_rows`, and may be used again
    with another `later`, which is as in the module's formula.
    """
    move_prices = np.empty((len(switches), _MOVES))
    for place in range(len(switches)):
        move_prices[place, _MEND] = remedies.mend_prices[switches[place]]
        move_prices[place, _SWAP] = remedies.swap_prices[switches[place]]
        move_prices[place, _TEST] = remedies.test_prices[switches[place]]
    p_open = max(rows[-1, _P_OPEN], _TINY)
    p_closed = max(rows[-1, _P_CLOSED], rows[-1, _P_OPEN] / _MAX_OPEN_ODDS, _TINY)
    # The rows are not divided by these chances. Multiplied by p_open, the sum to minimise becomes
    # paid open + weight × paid closed.
    weight = later * rows[-1, _P_OPEN] / p_closed

    choice = NONE
    digits = np.zeros(len(switches) + 1, np.int64)
    for state in range(len(rows)):
        if rows[state, _P_OPEN] > 0:
            choice = _best_choice(state, digits, q, move_prices, weight, rows)
        _count_up(digits)
    prices[IF_FAULTY] = rows[-1, _PAID_OPEN] / p_open
    prices[IF_SOUND] = rows[-1, _PAID_CLOSED] / p_closed

    # The last state is the present one, so `choice` is now the choice for that state.
    if choice == NONE:
        return NONE
    switch = switches[choice // _MOVES]
    move = choice % _MOVES
    if move == _TEST:
        return int(switch)  # a switch's test has the number of the switch
    return int(remedies.swaps[switch] if move == _SWAP else remedies.mends[switch])


@kernel(inline="always")
def _best_choice(
    state: int, digits: Ints, q: Floats, move_prices: Floats, weight: float, rows: Floats
) -> int:
    """The Bellman step: the choice in `state` that minimises paid open + weight × paid closed.

    Those two are written to the state's row. A move adds its price times the chance that the stage
    is open, or closed, to the mean of the same column over the states that it leads to.
    """
    p_open = rows[state, _P_OPEN]
    p_closed = rows[state, _P_CLOSED]
    least = np.inf
    best = NONE
    unit = 1
    for place in range(len(q)):
        digit = digits[place]
        if_closed = state - digit * unit  # the state once this switch is closed
        if digit != _CLOSED:
            # Another fault may lie in this stage, or further on if `weight` is above 0. If neither
            # can be, the switch is open by elimination, and may be mended without a test.
            may_be_another = rows[if_closed, _P_OPEN] + weight > 0
            move = _SWAP if digit == _UNKNOWN and may_be_another else _MEND
            price = move_prices[place, move]
            paid_open = price * p_open + rows[if_closed, _PAID_OPEN]
            paid_closed = price * p_closed + rows[if_closed, _PAID_CLOSED]
            if paid_open + weight * paid_closed < least * (1 - TOLERANCE):
                least = paid_open + weight * paid_closed
                best = _MOVES * place + move
                rows[state, _PAID_OPEN] = paid_open
                rows[state, _PAID_CLOSED] = paid_closed
        if digit == _UNKNOWN:
            if_open = state - unit
            price = move_prices[place, _TEST]
            paid_open = price * p_open + (1 - q[place]) * rows[if_closed, _PAID_OPEN]
            paid_open += q[place] * rows[if_open, _PAID_OPEN]
            paid_closed = price * p_closed + (1 - q[place]) * rows[if_closed, _PAID_CLOSED]
            paid_closed += q[place] * rows[if_open, _PAID_CLOSED]
            if paid_open + weight * paid_closed < least * (1 - TOLERANCE):
                least = paid_open + weight * paid_closed
                best = _MOVES * place + _TEST
                rows[state, _PAID_OPEN] = paid_open
                rows[state, _PAID_CLOSED] = paid_closed
        unit *= 3
    return best

"""The least cost of an incident, where a crew may take any action that is allowed.

Nothing is left out for looking pointless: not a test of a switch that no longer matters, nor an
action that only moves the crew or makes a set-up. No test errs. `Incident` says what each action
does and costs; this file tabulates that, so that a compiled loop can try thousands of cases.

A world is a bit in a 64-bit set. A state is the worlds that are left, and the mends that were made.
"""

from functools import cache

import numba
import numpy as np

MOST_WORLDS = 63


def optimum(incident):
    belief = incident.belief()
    assert len(belief) <= MOST_WORLDS
    actions = list(incident.actions.values())
    mends = [at for at, action in enumerate(actions) if "mends" in action]
    bit = {name: 1 << at for at, name in enumerate(incident.names)}

    def bits(names):
        return sum(bit[name] for name in names)

    @cache
    def opens(circuit):
        faults = (frozenset(n for n in bit if bit[n] & each) for each in range(1 << len(bit)))
        return np.array([not incident.closed(circuit, each) for each in faults])

    def as_sets(rows):
        return rows @ (1 << np.arange(len(belief)))

    # The switches that are open in each world, after each set of mends.
    now = np.array([[bits(faults) for faults, _ in belief]])
    for at in mends:
        name = list(incident.actions)[at]
        closes = [0 if name in duds else bits(actions[at]["mends"]) for _, duds in belief]
        now = np.vstack((now, now & ~np.array(closes)))
    made = np.arange(len(now))
    shape = len(actions), len(now)
    reads_open, changes, allows = (np.zeros(shape, np.int64) for _ in range(3))
    marks = np.zeros(len(actions), np.int64)
    allows[:] = -1
    for at, action in enumerate(actions):
        if at not in mends:
            reads_open[at] = as_sets(opens(action["checks"])[now])
            continue
        marks[at] = 1 << mends.index(at)
        after = now[made | marks[at]]
        reads_open[at] = as_sets(opens(incident.case["network"])[after])
        changes[at] = as_sets(after != now)
        if action.get("proof"):
            allows[at] = as_sets(now & bits(action["mends"]) != 0)
    weights = np.array(list(belief.values()))
    memo = numba.typed.Dict.empty(numba.types.UniTuple(numba.int64, 2), numba.float64[::1])
    tables = weights, marks, reads_open, changes, allows, *_errands(incident)
    return _least((1 << len(belief)) - 1, 0, tables, memo)[0]


def _errands(incident):
    """For each action and each place, its price and the place after it. Place 0 is the start."""
    places, prices, ends = [incident.start_place], [], []
    for place in places:
        taken = [incident.take(place, name) for name in incident.actions]
        for _, end in taken:
            if end not in places:
                places.append(end)
        prices.append([price for price, _ in taken])
        ends.append([places.index(end) for _, end in taken])
    return np.array(prices, float).T.copy(), np.array(ends, np.int64).T.copy()


@numba.njit
def _least(left, made, tables, memo):
    """From each place, the least cost to go times the weight of the worlds that are `left`."""
    weights, marks, reads_open, changes, allows, prices, ends = tables
    if (left, made) in memo:
        return memo[left, made]
    places = prices.shape[1]
    if not left:
        return np.zeros(places)
    weight = 0.0
    for world in range(len(weights)):
        weight += weights[world] * (left >> world & 1)
    best = np.full(places, np.inf)
    idle = 0
    for action in range(len(marks)):
        if left & ~allows[action, made]:
            continue
        opened = left & reads_open[action, made]
        if marks[action] and left & changes[action, made]:
            if_open = _least(opened, made | marks[action], tables, memo)
            if_closed = np.zeros(places)
        elif not marks[action] and opened and opened != left:
            if_open = _least(opened, made, tables, memo)
            if_closed = _least(left & ~opened, made, tables, memo)
        else:
            idle |= 1 << action
            continue
        for place in range(places):
            end = ends[action, place]
            cost = weight * prices[action, place] + if_open[end] + if_closed[end]
            best[place] = min(best[place], cost)
    # An idle action changes only the place, so these are shortest paths among the places.
    is_settled = False
    while not is_settled:
        is_settled = True
        for action in range(len(marks)):
            for place in range(places if idle >> action & 1 else 0):
                cost = weight * prices[action, place] + best[ends[action, place]]
                if cost < best[place]:
                    best[place] = cost
                    is_settled = False
    memo[left, made] = best
    return best

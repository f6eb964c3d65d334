"""A round: the stages in order of merit, each with its treatment, and what that should cost.

A stage's merit is its chance of being open, over the price of clearing it if it is not. Stages at
one spot share the price of getting there. Short rounds are then polished, by moving one stage at
a time, since the last one needs no clearing.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ..jobs.outage.worlds import NONE, CircuitArrays
from ..jobs.tariff import PRICE, TariffArrays, errand_figure, run_errand
from .treatments import IF_FAULTY, IF_SOUND, Remedies, fitted, open_table, states_of, treatment

LATER = 0.0, 0.3, 1.0
"""The shares of all other faults that may lie further on, for which treatments are worked out."""
WAYS = len(LATER) + 1
"""The last is to test the stage as a section, and treat it only if that reads open."""
MOST_POLISHED, NEAR = 24, 3
"""Stops in a round that is polished; and how far one is moved, unless to an end."""


class Stops(NamedTuple):
    """What a round has to treat: stages, or the single switches on a path through a wide one."""

    chances: Floats
    functions: Ints
    starts: Ints
    switches: Ints
    """Stop `i` has the suspects `switches[starts[i] : starts[i + 1]]`."""
    sections: Ints
    section_prices: Floats
    """The cheapest test that reads just this stop, or NONE."""


class Treated(NamedTuple):
    chances: Floats
    firsts: Ints
    prices: Floats
    """For each stop and each way."""
    needs_proof: Ints
    """1 where a part may not be swapped. The first way then counts on elimination."""
    overlap: float
    """Scales `chances` to those of independent stops, before it is known that one is open."""


@kernel
def best_round(
    circuit: CircuitArrays, tariff: TariffArrays, spots: Ints, remedies: Remedies, stops: Stops
) -> tuple[float, Ints, Ints]:
    """Its cost, the first action at each stop, and that of each way to treat the first stop."""
    count, total = len(stops.chances), 0.0
    for stop in range(count):
        total += stops.chances[stop]
    firsts, prices = np.full((count, WAYS), NONE), np.zeros((count, WAYS, 2))
    needs_proof = np.zeros(count, np.int64)
    for stop in range(count):
        switches = stops.switches[stops.starts[stop] : stops.starts[stop + 1]]
        table, chance = open_table(circuit, stops.functions[stop], switches), stops.chances[stop]
        q, others = fitted(table, chance, switches, remedies), min(total - chance, 1 - chance)
        for switch in switches:
            needs_proof[stop] |= remedies.swap_prices[switch] > remedies.mend_prices[switch]
        has_section = stops.sections[stop] != NONE
        rows = states_of(table, q, switches, remedies)
        for way in range(len(LATER)):
            # In a long round, nearly every stop has most of the other faults further on.
            if count <= MOST_POLISHED or way == WAYS - 2 or (way == 0 and has_section):
                later = LATER[way] * max(others, 1e-12 * (count - 1)) / chance
                firsts[stop, way] = treatment(rows, q, switches, remedies, later, prices[stop, way])
        firsts[stop, -1], price = stops.sections[stop], stops.section_prices[stop]
        prices[stop, -1, IF_FAULTY] = prices[stop, 0, IF_FAULTY] + price
        prices[stop, -1, IF_SOUND] = price
    treated = Treated(stops.chances, firsts, prices, needs_proof, _overlap(stops.chances))
    order, actions = _by_merit(tariff, spots, treated), np.empty(count, np.int64)
    later, made = np.zeros(count + 1), np.empty(len(tariff.made), np.int64)
    least = _cost(tariff, treated, order, actions, later, made)
    for _ in range(3 if count <= MOST_POLISHED else 0):
        before = least
        for move in range(count * count):
            source, target = move // count, move % count
            if not (0 < abs(source - target) <= NEAR or target == 0 or target == count - 1):
                continue
            _move(order, source, target)
            cost = _cost(tariff, treated, order, actions, later, made)
            if cost < least * (1 - 1e-9):
                least = cost
            else:
                _move(order, target, source)
        if least == before:
            break
    return _cost(tariff, treated, order, actions, later, made), actions, firsts[order[0]]


@kernel
def _overlap(chances: Floats) -> float:
    low, high = 0.0, 1.0
    for _ in range(20):
        middle, some = (low + high) / 2, 0.0
        for chance in chances:
            some = chance + (1 - middle * chance) * some
        if some > 1:
            low = middle
        else:
            high = middle
    return low


@kernel(inline="always")
def _move(order: Ints, source: int, target: int) -> None:
    step = 1 if target > source else -1
    for place in range(source, target, step):
        order[place], order[place + step] = order[place + step], order[place]


@kernel
def _cost(
    tariff: TariffArrays, treated: Treated, order: Ints, actions: Ints, later: Floats, made: Ints
) -> float:
    """Fills in `actions`. `later` and `made` are room to work in."""
    chances, firsts, prices, needs_proof, overlap = treated
    for place in range(len(order) - 1, -1, -1):
        chance = chances[order[place]]
        later[place] = chance + (1 - overlap * chance) * later[place + 1]
    for setup in range(len(made)):
        made[setup] = tariff.made[setup]
    site, total = tariff.site, 0.0
    for place in range(len(order)):
        stop, least = order[place], np.inf
        faulty, sound = chances[stop], later[place] - chances[stop]
        # Only the last stop can count on elimination.
        for way in range(0 if place == len(order) - 1 else needs_proof[stop], WAYS):
            if firsts[stop, way] != NONE:
                cost = faulty * prices[stop, way, IF_FAULTY] + sound * prices[stop, way, IF_SOUND]
                cost += later[place] * errand_figure(tariff, site, made, firsts[stop, way], PRICE)
                if way == WAYS - 1:
                    cost += faulty * errand_figure(tariff, site, made, firsts[stop, 0], PRICE)
                if cost < least * (1 - 1e-9):
                    least, actions[place] = cost, firsts[stop, way]
        site, total = run_errand(tariff, site, made, actions[place]), total + least
    return total


@kernel
def _by_merit(tariff: TariffArrays, spots: Ints, treated: Treated) -> Ints:
    """Again and again, the few stops at one spot that have the most merit together."""
    chances, firsts, prices, _, _ = treated
    count, site, made = len(chances), tariff.site, tariff.made.copy()
    order, entries, clearing = np.arange(count), np.empty(count, np.int64), np.empty(count)
    for stop in range(count):
        way = WAYS - 2
        inside = prices[stop, way, IF_SOUND] + errand_figure(
            tariff, site, made, firsts[stop, way], PRICE
        )
        section = firsts[stop, -1]
        if section != NONE:
            way += (
                prices[stop, -1, IF_SOUND] + errand_figure(tariff, site, made, section, PRICE)
                < inside
            )
        entries[stop], clearing[stop] = firsts[stop, way], prices[stop, way, IF_SOUND] + 1e-100
        place = stop
        while place and chances[stop] * clearing[order[place - 1]] > (
            chances[order[place - 1]] * clearing[stop]
        ):
            place -= 1
        _move(order, stop, place)
    sums, done = np.zeros((len(spots), 2)), 0
    while done < count:
        for place in range(done, count):
            sums[spots[entries[order[place]]], 1] = 0
        most, last = -1.0, done
        for place in range(done, count):
            stop = order[place]
            spot = spots[entries[stop]]
            if sums[spot, 1] == 0:
                sums[spot, 0], sums[spot, 1] = (
                    0,
                    errand_figure(tariff, site, made, int(entries[stop]), PRICE),
                )
            sums[spot, 0] += chances[stop]
            sums[spot, 1] += clearing[stop]
            if sums[spot, 0] / sums[spot, 1] > most * (1 + 1e-9):
                most, last = sums[spot, 0] / sums[spot, 1], place
        entry = entries[order[last]]
        for place in range(done, last + 1):
            if spots[entries[order[place]]] == spots[entry]:
                _move(order, place, done)
                done += 1
        site = run_errand(tariff, site, made, entry)
    return order

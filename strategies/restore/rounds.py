"""The order in which to treat the stages: Smith's rule with set-up costs, and then local search.

`round_planner.py` calls `best_round`, whose result is an estimate and not a bound.

- A *stop* is a stage, or a part of a stage that has too many suspects. A *suspect* is a switch that
  may be open, and on which the circuit still depends.
- A *treatment* (`treatments.py`) is a policy of tests and mends on one stop, which ends once the
  stop is known to be closed. It has two expected prices: IF_FAULTY is paid if the stop is open at
  first, and IF_SOUND if it is closed and the fault lies further on.
- A *round* visits the stops in a fixed order, and gives each a treatment, until the circuit closes.
- A *spot* is a site with a list of set-ups. Actions at one spot have the same errand.

The crew comes to a stop only if it or a later one is open. Call the chance of that R, the stop's
*reach*, and let c be the chance that the stop itself is open. The round's estimated cost is the sum
over its stops of

    c × (price if faulty) + (R − c) × (price if sound) + R × (price of the errand).

Smith's rule puts first the stop with the most c for its price if sound, which is the price of
*clearing* it. Stops at one spot share an errand, and so are ranked in batches. The rule overlooks
that the best treatment depends on the order, and that the last stop needs no clearing. So a short
round is then polished, by moving one stop at a time.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ..jobs.outage.worlds import NONE, CircuitArrays
from ..jobs.tariff import PRICE, TariffArrays, errand_figure, run_errand
from ..ties import TOLERANCE
from .treatments import (
    IF_FAULTY,
    IF_SOUND,
    Remedies,
    best_treatment,
    fitted_q,
    open_table,
    state_rows,
)
from .tuning import RoundTuning

_WAYS = 4
_AS_LAST, _AS_MIDDLE, _AS_FIRST, _BY_SECTION = range(_WAYS)
"""The *ways* to treat a stop. Three are its best treatments if none, some or all of the other
faults lie further on. The fourth begins with a section test of the whole stop, and goes on as
_AS_LAST if that reads open."""

_LEAST_OTHER_CHANCE = 1e-12
"""Each other stop counts as this likely at least. So only _AS_LAST can rely on *elimination*, which
is to take a switch as proven open because nothing else could explain the outage."""
_LEAST_CLEARING_PRICE = 1e-100
"""Keeps the ratio of Smith's rule finite."""
_BISECTION_STEPS = 20
"""Twenty halvings give a chance to six decimal places."""


class Stops(NamedTuple):
    """What a round has to treat: stages, or the parts into which a wide stage is cut."""

    chances: Floats
    """The chance that each is open."""
    functions: Ints
    """The root of each in the circuit's decision diagram. It is not read for a single switch."""
    starts: Ints
    switches: Ints
    """Stop `i` has the suspects `switches[starts[i] : starts[i + 1]]`."""
    sections: Ints
    section_prices: Floats
    """The cheapest section test that reads just this stop, or NONE, and its price."""


class _TreatedStops(NamedTuple):
    """The stops with their ways worked out, which is all that it takes to cost any order."""

    chances: Floats
    """The chance that each is open."""
    firsts: Ints
    """`firsts[stop, way]` is the first action of that way, or NONE if the stop lacks it."""
    prices: Floats
    """`prices[stop, way]` holds its prices IF_FAULTY and IF_SOUND."""
    needs_proof: Ints
    """1 for a stop with a part that may not be swapped. _AS_LAST may then rely on elimination."""
    outage_chance: float
    """The chance that some stop is open, before it is known that one is."""


@kernel
def best_round(
    circuit: CircuitArrays,
    tariff: TariffArrays,
    spots: Ints,
    remedies: Remedies,
    stops: Stops,
    tuning: RoundTuning,
) -> tuple[float, Ints, Ints]:
    """A cheap round of `stops`, for a crew that stands where `tariff` says.

    `spots` is the spot of each action, and `remedies` has the odds and prices of each switch.
    Returns the round's estimated cost; the first action at each stop, in the order of the round;
    and the first action of each way to treat its first stop, or NONE for a way that it lacks.
    """
    count = len(stops.chances)
    treated = _treated(circuit, remedies, stops, tuning)
    order = _greedy_order(tariff, spots, treated)
    actions = np.empty(count, np.int64)
    reaches = np.zeros(count + 1)
    made = np.empty(len(tariff.made), np.int64)
    if count <= tuning.max_polished_stops:
        _polish(tariff, treated, order, actions, reaches, made, tuning)
    cost = _cost(tariff, treated, order, actions, reaches, made)
    return cost, actions, treated.firsts[order[0]]


# The ways to treat each stop


@kernel
def _treated(
    circuit: CircuitArrays, remedies: Remedies, stops: Stops, tuning: RoundTuning
) -> _TreatedStops:
    """Work out the first action and the two prices of each way to treat each stop."""
    count = len(stops.chances)
    total_chance = 0.0
    for stop in range(count):
        total_chance += stops.chances[stop]
    is_short = count <= tuning.max_polished_stops
    shares_further_on = 0.0, tuning.middle_share, 1.0  # of the other faults, by way
    firsts = np.full((count, _WAYS), NONE)
    prices = np.zeros((count, _WAYS, 2))
    needs_proof = np.zeros(count, np.int64)
    for stop in range(count):
        switches = stops.switches[stops.starts[stop] : stops.starts[stop + 1]]
        for switch in switches:
            # A swap that is not allowed has a penalty in its price.
            needs_proof[stop] |= remedies.swap_prices[switch] > remedies.mend_prices[switch]
        chance = stops.chances[stop]
        table = open_table(circuit, stops.functions[stop], switches)
        q = fitted_q(table, chance, switches, remedies, tuning.fitting_sweeps)
        rows = state_rows(table, q, switches, remedies)

        # Both are upper bounds on the chance that this stop is closed and another is open.
        elsewhere = min(total_chance - chance, 1 - chance)
        elsewhere = max(elsewhere, _LEAST_OTHER_CHANCE * (count - 1))
        has_section = stops.sections[stop] != NONE
        for way in range(_BY_SECTION):
            # In a long round, nearly every stop has most of the other faults further on.
            if is_short or way == _AS_FIRST or (way == _AS_LAST and has_section):
                # The chance of a fault further on, over the chance of one here.
                later = shares_further_on[way] * elsewhere / chance
                firsts[stop, way] = best_treatment(
                    rows, q, switches, remedies, later, prices[stop, way]
                )
        section_price = stops.section_prices[stop]
        firsts[stop, _BY_SECTION] = stops.sections[stop]
        prices[stop, _BY_SECTION, IF_FAULTY] = prices[stop, _AS_LAST, IF_FAULTY] + section_price
        prices[stop, _BY_SECTION, IF_SOUND] = section_price
    return _TreatedStops(stops.chances, firsts, prices, needs_proof, _outage_chance(stops.chances))


@kernel
def _outage_chance(chances: Floats) -> float:
    """The chance z that some stop is open, before it is known that one is.

    If the stops were independent then, each was open with z times its present chance c. So z solves
    (1 − Π(1 − z c)) / z = 1. The left side falls as z grows, and bisection finds the root.
    """
    low, high = 0.0, 1.0
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        left_side = 0.0  # built up a stop at a time, which avoids subtracting from 1
        for chance in chances:
            left_side = chance + (1 - middle * chance) * left_side
        if left_side > 1:
            low = middle
        else:
            high = middle
    return low


# The cost of an order


@kernel
def _cost(
    tariff: TariffArrays,
    treated: _TreatedStops,
    order: Ints,
    actions: Ints,
    reaches: Floats,
    made: Ints,
) -> float:
    """The cost of the round in this `order`, if each stop in turn takes its cheapest way.

    The first action at each stop is written to `actions`. `made` is scratch space for the crew's
    set-ups. `reaches` is scratch space for the R of each place, and ends in a 0. With z for the
    `outage_chance`, a stop was closed beforehand with the chance 1 − z c, and so

        R = c + (1 − z c) × the next stop's R.
    """
    chances, firsts, prices, needs_proof, outage_chance = treated
    last = len(order) - 1
    for place in range(last, -1, -1):
        chance = chances[order[place]]
        reaches[place] = chance + (1 - outage_chance * chance) * reaches[place + 1]
    for setup in range(len(made)):
        made[setup] = tariff.made[setup]
    site = tariff.site
    total = 0.0
    for place in range(len(order)):
        stop = order[place]
        faulty = chances[stop]
        sound = reaches[place] - faulty
        # Only the last stop can rely on elimination.
        first_way = _AS_MIDDLE if needs_proof[stop] and place < last else _AS_LAST
        least = np.inf
        for way in range(first_way, _WAYS):
            action = firsts[stop, way]
            if action == NONE:
                continue
            cost = faulty * prices[stop, way, IF_FAULTY] + sound * prices[stop, way, IF_SOUND]
            cost += reaches[place] * errand_figure(tariff, site, made, action, PRICE)
            if way == _BY_SECTION:  # the crew goes on to the stop itself only if it is faulty
                cost += faulty * errand_figure(tariff, site, made, firsts[stop, _AS_LAST], PRICE)
            if cost < least * (1 - TOLERANCE):
                least = cost
                actions[place] = action
        total += least
        site = run_errand(tariff, site, made, actions[place])
    return total


# Finding an order


@kernel
def _greedy_order(tariff: TariffArrays, spots: Ints, treated: _TreatedStops) -> Ints:
    """The stops by Smith's rule with set-up costs: again and again, the best batch comes next."""
    count = len(treated.chances)
    entries, clearing = _cheapest_clearings(tariff, treated)
    order = _by_smiths_rule(treated.chances, clearing)
    site = tariff.site
    made = tariff.made.copy()
    batch_chances = np.zeros(len(spots))
    batch_prices = np.zeros(len(spots))
    done = 0  # `order[:done]` is settled, and the rest is still in Smith's order
    while done < count:
        # A batch is the first few stops that are left at one spot. Its ratio is the sum of their
        # chances, over the price of the errand to that spot and of clearing them all.
        for place in range(done, count):
            batch_prices[spots[entries[order[place]]]] = 0
        best_ratio = -1.0  # below any ratio
        best_end = done  # the place of the best batch's last stop
        for place in range(done, count):
            stop = order[place]
            spot = spots[entries[stop]]
            if batch_prices[spot] == 0:  # this is the first stop there
                batch_chances[spot] = 0
                batch_prices[spot] = errand_figure(tariff, site, made, int(entries[stop]), PRICE)
            batch_chances[spot] += treated.chances[stop]
            batch_prices[spot] += clearing[stop]
            ratio = batch_chances[spot] / batch_prices[spot]
            if ratio > best_ratio * (1 + TOLERANCE):
                best_ratio = ratio
                best_end = place

        # Move the best batch to the front of the stops that are left, and take the crew there.
        entry = entries[order[best_end]]
        for place in range(done, best_end + 1):
            if spots[entries[order[place]]] == spots[entry]:
                _move(order, place, done)
                done += 1
        site = run_errand(tariff, site, made, entry)
    return order


@kernel
def _cheapest_clearings(tariff: TariffArrays, treated: _TreatedStops) -> tuple[Ints, Floats]:
    """For each stop, the first action of clearing it, and the price without the errand.

    A stop is cleared _AS_FIRST or _BY_SECTION, whichever is cheaper from where the crew stands.
    """
    firsts = treated.firsts
    prices = treated.prices
    site = tariff.site
    made = tariff.made
    entries = np.empty(len(firsts), np.int64)
    clearing = np.empty(len(firsts))
    for stop in range(len(firsts)):
        way = _AS_FIRST
        section = firsts[stop, _BY_SECTION]
        if section != NONE:
            by_switches = prices[stop, _AS_FIRST, IF_SOUND]
            by_switches += errand_figure(tariff, site, made, firsts[stop, _AS_FIRST], PRICE)
            by_section = prices[stop, _BY_SECTION, IF_SOUND]
            by_section += errand_figure(tariff, site, made, section, PRICE)
            if by_section < by_switches:
                way = _BY_SECTION
        entries[stop] = firsts[stop, way]
        clearing[stop] = prices[stop, way, IF_SOUND] + _LEAST_CLEARING_PRICE
    return entries, clearing


@kernel(inline="always")
def _by_smiths_rule(chances: Floats, clearing: Floats) -> Ints:
    """The stops from the highest chance / clearing price down, by a stable insertion sort."""
    order = np.arange(len(chances))
    for stop in range(len(chances)):
        place = stop
        while place:
            ahead = order[place - 1]
            if not chances[stop] * clearing[ahead] > chances[ahead] * clearing[stop]:
                break
            place -= 1
        _move(order, stop, place)
    return order


@kernel
def _polish(
    tariff: TariffArrays,
    treated: _TreatedStops,
    order: Ints,
    actions: Ints,
    reaches: Floats,
    made: Ints,
    tuning: RoundTuning,
) -> None:
    """Improve `order` by local search: move a stop nearby or to an end, wherever that saves.

    `actions`, `reaches` and `made` are scratch space for `_cost`.
    """
    count = len(order)
    least = _cost(tariff, treated, order, actions, reaches, made)
    for _ in range(tuning.polishing_passes):
        before = least
        for source in range(count):
            for target in range(count):
                is_near = abs(source - target) <= tuning.max_move
                is_end = target == 0 or target == count - 1
                if target == source or not (is_near or is_end):
                    continue
                _move(order, source, target)
                cost = _cost(tariff, treated, order, actions, reaches, made)
                if cost < least * (1 - TOLERANCE):
                    least = cost
                else:
                    _move(order, target, source)
        if least == before:
            break


@kernel(inline="always")
def _move(order: Ints, source: int, target: int) -> None:
    """Move the entry at `source` to `target`, and shift those between by one place."""
    step = 1 if target > source else -1
    for place in range(source, target, step):
        order[place], order[place + step] = order[place + step], order[place]

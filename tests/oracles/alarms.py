"""An incident by enumeration, in fractions. No code is shared with the product."""

from functools import cache

from .circuits import chance, is_closed, worlds


def alarms(circuit, p, rates):
    """Each way to an alarm, as (open switches, the one that failed last, its probability)."""
    ways = [
        (frozenset(n for n in p if not before[n]) | {last}, last, chance(before, p) * rates[last])
        for before in worlds(list(p))
        for last in p
        if before[last] and is_closed(circuit, before)
        if not is_closed(circuit, before | {last: 0})
    ]
    total = sum(weight for _, _, weight in ways)
    return [(faults, last, weight / total) for faults, last, weight in ways]


def works(circuit, names, faults):
    return is_closed(circuit, {name: name not in faults for name in names})


def least_cost(circuit, p, rates, costs, repairs):
    """The cheapest way to test and replace until the circuit closes.

    A test must be able to matter. A switch that alone would close the circuit is replaced untested.
    """
    names = frozenset(p)

    def matters(name, settled):
        free = sorted(names - settled - {name})
        fixed = dict.fromkeys(settled, 1)
        return any(
            is_closed(circuit, rest | fixed | {name: 1})
            != is_closed(circuit, rest | fixed | {name: 0})
            for rest in worlds(free)
        )

    @cache
    def best(cases, settled):
        if not cases:
            return 0
        mass, unsettled = sum(weight for _, weight in cases), names - settled
        if certain := [name for name in unsettled if works(circuit, names, unsettled - {name})]:
            return mass * min(repairs[name] for name in certain)
        options = []
        for name in filter(lambda name: matters(name, settled), unsettled):
            good = tuple(case for case in cases if name not in case[0])
            mended = [(faults - {name}, weight) for faults, weight in cases if name in faults]
            still = tuple(case for case in mended if not works(circuit, names, case[0]))
            now = mass * costs[name] + repairs[name] * sum(weight for _, weight in mended)
            options.append(now + best(good, settled | {name}) + best(still, settled | {name}))
        return min(options)

    cases = tuple((faults, weight) for faults, _, weight in alarms(circuit, p, rates))
    return best(cases, frozenset())

"""Slow, obvious answers in fractions, from truth tables. No code is shared with the product.

A circuit is a name, or a tuple such as ("AND", "a", ("OR", "b", "c")), ("NOT", "a") or
("ATLEAST", 2, "a", "b", "c"). Figures are dicts by name.
"""

from fractions import Fraction
from functools import cache
from itertools import count, product
from math import prod


def is_closed(circuit, world):
    if isinstance(circuit, str):
        return bool(world[circuit])
    operator, *inputs = circuit
    needed = inputs.pop(0) if operator == "ATLEAST" else {"AND": len(inputs)}.get(operator, 1)
    return (sum(is_closed(part, world) for part in inputs) >= needed) != (operator == "NOT")


def polish(circuit):
    return f"({' '.join(map(polish, circuit))})" if isinstance(circuit, tuple) else str(circuit)


def worlds(names):
    return [dict(zip(names, row, strict=True)) for row in product((0, 1), repeat=len(names))]


def chance(world, p):
    return prod(p[name] if closed else 1 - p[name] for name, closed in world.items())


def p_closed(circuit, p):
    return sum(chance(world, p) for world in worlds(list(p)) if is_closed(circuit, world))


def birnbaum(circuit, p, name):
    return p_closed(circuit, p | {name: 1}) - p_closed(circuit, p | {name: 0})


def optimum(circuit, p, costs):
    """The least expected cost over every adaptive order of tests."""

    @cache
    def best(names, table):
        if len(set(table)) == 1:
            return 0
        options = []
        for at, name in enumerate(names):
            rest, bit = names[:at] + names[at + 1 :], len(names) - 1 - at
            opened, closed = (
                best(rest, tuple(v for row, v in enumerate(table) if row >> bit & 1 == outcome))
                for outcome in (0, 1)
            )
            options.append(costs[name] + p[name] * closed + (1 - p[name]) * opened)
        return min(options)

    return best(tuple(p), tuple(is_closed(circuit, world) for world in worlds(list(p))))


def random_case(rng, size, extremes=False):
    """A series-parallel circuit, its p and its costs. Extremes are p = 0, p = 1 and cost 0."""
    numbers = count()

    def grow(leaves):
        if leaves == 1:
            return f"s{next(numbers)}"
        shares = [1] * rng.randint(2, min(3, leaves))
        while sum(shares) < leaves:
            shares[rng.randrange(len(shares))] += 1
        return (rng.choice(["AND", "OR"]), *map(grow, shares))

    def figure(usual, unusual):
        return Fraction(rng.choice(unusual) if extremes and rng.random() < 0.25 else usual)

    names = [f"s{number}" for number in range(size)]
    p = {name: figure(Fraction(rng.randint(1, 99), 100), [0, 1]) for name in names}
    return grow(size), p, {name: figure(rng.randint(1, 20), [0]) for name in names}

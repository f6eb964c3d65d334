"""The game behind the search's bound, played out over truth tables in fractions."""

from fractions import Fraction
from functools import cache

from .circuits import chance, is_closed, worlds


def least_total(circuit, p, costs, outcome, stake):
    """Test costs, plus `stake` on quitting before a verdict when `outcome` is the true one."""
    names = list(p)

    @cache
    def best(known):
        free = [name for name in names if name not in dict(known)]
        ends = [(world, is_closed(circuit, world | dict(known))) for world in worlds(free)]
        if len({closed for _, closed in ends}) == 1:
            return 0
        odds = {name: p[name] for name in free}
        at_risk = sum(chance(world, odds) for world, closed in ends if closed == outcome)
        tests = (
            costs[name]
            + p[name] * best(known | {(name, 1)})
            + (1 - p[name]) * best(known | {(name, 0)})
            for name in free
        )
        return min(Fraction(stake) * at_risk, *tests)

    return best(frozenset())

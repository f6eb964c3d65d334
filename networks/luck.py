"""A counter-based random number: the luck of one reading in one incident.

Plans are compared on common random numbers. So the luck of a test must depend only on the
incident, the test, and how often the test has been made, and not on the steps before it. It is a
hash of those three. The incident's share is a seed, which stands in the last bytes of its world.
"""

import numpy as np

from .arrays import Floats, Ints, Worlds
from .kernels import kernel

SEED_BYTES = 4

_PRIME = 2**31 - 1
"""Products of two numbers below it fit in 64 bits, so Python and numba give the same result."""


def draw_seeds(rng: np.random.Generator, count: int) -> Worlds:
    """The last columns of `count` worlds."""
    return rng.integers(256, size=(count, SEED_BYTES), dtype=np.uint8)


@kernel
def luck(world: Worlds, test: int, attempt: int) -> float:
    """A uniform number in [0, 1) for attempt number `attempt` at `test`, in one `world`.

    Each byte of the seed is mixed in by x → (x + byte × c)⁵ mod p. The fifth power permutes the
    numbers below p, because 5 does not divide p − 1. The multipliers are arbitrary.
    """
    mixed = (test * 1_258_291_709 + attempt * 741_457_031) % _PRIME
    for at in range(max(len(world) - SEED_BYTES, 0), len(world)):
        mixed = (mixed + int(world[at]) * 425_624_927) % _PRIME
        square = mixed * mixed % _PRIME
        mixed = square * square % _PRIME * mixed % _PRIME
    return mixed / _PRIME


def luck_of_each(worlds: Worlds, tests: Ints, attempts: Ints) -> Floats:
    """The `luck` of one test in each of the worlds."""
    seeds = np.ascontiguousarray(worlds[:, -SEED_BYTES:])
    run = _luck_of_each.sized(SEED_BYTES * len(worlds))
    return run(seeds, tests.astype(np.int64), attempts.astype(np.int64))


@kernel
def _luck_of_each(seeds: Worlds, tests: Ints, attempts: Ints) -> Floats:
    numbers = np.empty(len(seeds))
    for row in range(len(seeds)):
        numbers[row] = luck(seeds[row], int(tests[row]), int(attempts[row]))
    return numbers

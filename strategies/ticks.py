"""Fixed-point arithmetic for a limit on time or money, so that sums in any order are equal."""

TICKS = 10**12
"""In the whole limit."""

LAST_TICK = TICKS + TICKS // 10**9
"""The last that is within the limit, with the simulator's allowance for rounding."""


def ticks(amount: float, limit: float) -> int:
    """`amount` as a share of `limit`. Anything past twice the limit counts as twice."""
    if not limit:
        return 2 * TICKS if amount > 0 else 0
    return round(min(amount / limit, 2) * TICKS)

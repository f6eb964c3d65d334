"""Fixed-point arithmetic for a limit on time or money, so that sums in any order are equal.

An amount is counted in *ticks*, which are whole numbers. Floats would give sums that differ in
their last digit, and so would keep apart states that have used the same amount. `service.py` and
the searches in `objectives` count a deadline or a cap on cost in this way.
"""

TICKS = 10**12
"""The ticks in the whole limit."""

LAST_TICK = TICKS + TICKS // 10**9
"""The largest sum that counts as within the limit. It is over by one part in 10⁹, as the simulator
allows too, so that rounding cannot make an incident late that just meets its deadline."""


def ticks(amount: float, limit: float) -> int:
    """`amount` in ticks of `limit`, to the nearest one.

    Anything past twice the limit counts as twice, which is just as surely over and keeps the result
    finite. So does any amount above 0, if the limit is 0.
    """
    if not limit:
        return 2 * TICKS if amount > 0 else 0
    return round(min(amount / limit, 2) * TICKS)

"""Whether one more reading of an erring test may pay.

Let the test's truth be the less likely one with chance ε, and let there be a way to finish from any
state that costs at most D. A crew can skip the reading, draw it by lot as if the likelier truth
held, and follow an optimal plan from there. That saves the test's price, and goes wrong only with
chance ε. Let it give up and pay D once it has spent 150 D. By Markov's inequality an optimal plan
spends a further 3 D with a chance of at most a half, so where the lot was right it gives up with a
chance below 2⁻⁵⁰. Where the lot was wrong it pays at most 152 D. So the reading cannot pay if its
price is at least 152 D ε.
"""

MOST_LOSS = 152
"""Where the lot was wrong, in units of D."""

NEGLIGIBLE = 1e-15
"""A gain that is lost in rounding, in units of D."""


def may_pay_again(price: float, doubt: float, ceiling: float) -> bool:
    """`doubt` is the chance ε, and `ceiling` the cost D."""
    return MOST_LOSS * doubt * ceiling > max(price, NEGLIGIBLE * ceiling)

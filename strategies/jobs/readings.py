"""Tests that err, and so may be worth making again: how their readings count, and when to stop.

Given the truth, readings are independent. So the number of each outcome is a sufficient statistic,
and their order need not be kept.

A test is offered only so often, which keeps the states finite. `may_pay_again` says whether that
limit can have cost anything. Let the test's truth be the less likely one with chance ε, and let
there be a way to finish from any state that costs at most D. A crew can skip the reading, draw it
by lot as if the likelier truth held, and follow an optimal plan from there. That saves the test's
price, and goes wrong only with chance ε. Let the crew give up and pay D once it has spent 150 D. By
Markov's inequality an optimal plan spends a further 3 D with a chance of at most a half, so where
the lot was right the crew gives up with a chance below 2⁻⁵⁰. Where the lot was wrong it pays at
most 152 D. So the reading cannot pay if its price is at least 152 D ε.
"""

from typing import TypeAlias

from ...networks.action import Action

MOST_READINGS = 30
"""How often one test is offered, net of readings that cancel."""

MOST_LOSS = 152
"""What is paid where the lot was wrong, in units of D."""

NEGLIGIBLE_GAIN = 1e-15
"""A gain that is lost in rounding, in units of D."""

Counts: TypeAlias = tuple[int, ...]
"""How often a test has shown each outcome."""


def counted(counts: Counts, outcome: int, cancels: bool) -> Counts:
    """`counts` with one more reading.

    If the test's two errors are equally likely, opposite readings cancel in Bayes's rule. With
    `cancels` they are taken out in pairs, so that more states are equal.
    """
    more = list(counts)
    more[outcome] += 1
    if cancels:
        pairs = min(more[0], more[1])
        more[0] -= pairs
        more[1] -= pairs
    return tuple(more)


def reading_chances(test: Action, is_open: float, is_closed: float) -> tuple[float, float]:
    """The chances that `test` reads open and closed, from the chances of the two truths."""
    reads_open = is_open * (1 - test.miss) + is_closed * test.false_alarm
    reads_closed = is_open * test.miss + is_closed * (1 - test.false_alarm)
    return reads_open, reads_closed


def may_pay_again(price: float, doubt: float, ceiling: float) -> bool:
    """Whether one more reading at this `price` may pay. `doubt` is ε above, and `ceiling` is D."""
    return MOST_LOSS * doubt * ceiling > max(price, NEGLIGIBLE_GAIN * ceiling)

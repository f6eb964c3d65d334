"""Tests that err, and so may be worth making again: how their readings count, and when to stop.

The models of a job count readings here. A test's *truth* is what it would read if it never erred.
Given the truth, readings are independent. So the number of each outcome is a sufficient statistic,
and their order need not be kept.

A test is offered only so often, which keeps the states finite. `Job` asks `may_pay_again` whether
that limit can have cost anything. Let ε be the chance that the test's truth is not its likeliest
one, and let there be a way to finish from any state at an expected cost of at most D. Compare an
optimal plan that makes the reading with a crew that does as follows:

1. It skips the reading, and so saves its price. It draws an outcome by lot as if the likeliest
   truth held, and follows the optimal plan from there.
2. Once it has spent 150 D, it gives up that plan and finishes for D.

If the likeliest truth holds, the lot is as good as a reading. By Markov's inequality an optimal
plan spends a further 3 D with a chance of at most a half, so it reaches 50 × 3 D with a chance
below 2⁻⁵⁰, which is lost in rounding. Otherwise, with chance ε, the crew pays at most 152 D: the
150 D, up to D for the step that passes that mark, and D to finish. So the reading cannot pay if its
price is at least 152 D ε.
"""

from typing import TypeAlias

from ...networks.action import Action

MOST_READINGS = 30
"""How often one test is offered, net of readings that cancel."""

MOST_LOSS = 152
"""The most that the crew pays if the likeliest truth does not hold, in units of D."""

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

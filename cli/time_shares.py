"""How `plan` shares out its time limit among its stages.

The stages run in this order, and some are left out:

1. Costing today's procedure, which is the written procedure that crews follow now.
2. The search.
3. Cutting the plan to a card.
4. The review, which looks for edits to today's procedure. It has all the time that remains.
5. Printing, which has `PRINTING_SECONDS` even if the limit has passed.

A share is a fraction of the time that is left when its stage starts, so time that one stage does
not use goes to the later ones.
"""

from typing import NamedTuple

CARD_SHARE = 0.3
"""What the search leaves for cutting a card."""

REVIEW_SHARE = 0.15
"""What the search and the card each leave for the review. Costing today's procedure has as much."""

PRINTING_SECONDS = 0.2
"""For working out the figures that are printed, such as the worst case."""


class TimeShares(NamedTuple):
    """The shares of the first three stages, for `stopping.time_share`."""

    todays_procedure: float
    search: float
    card: float


def time_shares(cuts_card: bool, reviews: bool) -> TimeShares:
    """The shares for a command that will, or will not, cut a card and review a procedure."""
    for_card = CARD_SHARE if cuts_card else 0
    for_review = REVIEW_SHARE if reviews else 0
    return TimeShares(
        todays_procedure=REVIEW_SHARE, search=1 - for_card - for_review, card=1 - for_review
    )

"""The numbers that tune a review of a procedure, and the budget of a short card.

A *review* (`review.py`) says on which actions today's procedure loses to a better plan, and finds
edits that win that back. An *edge* is one outcome of a step, and its *target* is where it leads.
Both are *busy* if incidents often pass them. A *change* redirects an edge or puts a new step on it,
and a *chain* is a series of changes (`candidates.py`). The length of an edit in *lines* is the
number of its redirected edges or of its new steps, whichever is greater.

None of these numbers can make a result wrong, as each chart is checked and costed in full. No
benchmark measures a review. `python -m benchmarks.breadth max-steps` times short cards, whose local
search is tuned in `charts/tuning.py`.
"""

from typing import NamedTuple


class ReviewTuning(NamedTuple):
    # What a review shows.
    most_losses: int = 5
    """The most actions that are named as losing."""
    most_lines: int = 12
    """The most lines in all the edits together."""
    least_saving: float = 0.02
    """The share of the whole loss that a line must save, or that a named action must lose."""
    most_unexplored: float = 1e-4
    """If a plan's exact costing leaves out states of this total chance, its spending is sampled."""
    sampled_incidents: int = 500
    """The size of that sample."""

    # The candidates for one edit.
    most_candidates: int = 8
    """The most candidates that are costed in full."""
    length_exponent: float = 0.3
    """Candidates are ranked by saving / lines to this power, so brevity counts for a little."""
    busy_steps: int = 40
    """Runs of steps are exchanged only if they begin at one of this many busiest targets."""
    busy_edges: int = 40
    """A chain of changes may begin on any of this many busiest edges."""
    favourite_actions: int = 5
    """This many of the actions that the better plan takes most are its *favourites*."""
    favourite_edges: int = 4
    """Favourites are tried as new steps on this many busiest edges, whatever they promise."""
    chains: int = 16
    """The most promising changes that begin a chain, beside those for favourite actions."""
    chain_length: int = 4
    """The most changes in one chain."""
    follow_up_edges: int = 8
    """The most edges that are searched for the next change of a chain."""


class ShorteningTuning(NamedTuple):
    effort: float = 12
    """The effort of the search, where the budget states none."""
    search_share: float = 0.75
    """The search's share of the time that is left. The rest is for costing what it found."""


DEFAULT_REVIEW_TUNING = ReviewTuning()
DEFAULT_SHORTENING_TUNING = ShorteningTuning()

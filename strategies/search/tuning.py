"""The numbers that tune how a search is held against its *rivals*: rules and written procedures.

The best of their plans and the search's own is kept. These numbers decide how a time limit is
shared out among them, and how much evidence settles a comparison by sampling. None can make a cost
or a bound wrong. `python -m benchmarks.rules` measures `auto` against the rules, and `python -m
benchmarks.breadth plan` times the commands that use them.
"""

from typing import NamedTuple


class ScreeningTuning(NamedTuple):
    """The test of `screening.py`, which compares two plans on a growing common sample."""

    first_sample: int = 10
    """The incidents in the first sample. Each later one is twice as large."""
    largest_sample: int = 20_000
    """A sample of this many incidents is not doubled."""
    most_first_work: float = 3e6
    """No sample is drawn if the first would take more counted microseconds than this."""
    usual_work: float = 3e5
    """A sample that has taken more counted microseconds than this is not doubled."""
    time_share: float = 0.2
    """Under a time limit, a comparison may take this share of what is left..."""
    least_seconds: float = 0.1
    """...or this many seconds, if that is more."""

    sure: float = 3.5
    """A difference of this many standard errors ends the test. It is high because the test looks
    again at each doubling."""
    significant: float = 2.0
    """A plan whose own sample shows no clear saving must win by this many standard errors."""
    likely: float = 1.0
    """This many standard errors are enough to overrule the plans' own estimates."""
    long_sample: int = 1000
    """A cost that rests on fewer incidents is distrusted under a time limit. So many are 95% sure
    to include a kind of incident that has a chance of 0.3% or more, since 0.997¹⁰⁰⁰ ≈ 0.05."""


class RivalryTuning(NamedTuple):
    """The stages of `rivalry.py`. A share is of the time that is left when its stage starts."""

    small_problem: int = 40
    """With up to this many actions, every rule can still be costed after the search is stopped."""
    first_plan_share: float = 0.3
    """The share for a first complete plan of a larger problem."""
    procedure_share: float = 0.15
    """The share for each written procedure."""
    first_rules_share: float = 0.15
    """The share for all the rules that are costed before the search."""
    search_share: float = 0.75
    """The share for the search."""
    scoring_share: float = 0.6
    """The share for costing the search's plan. The other rules have the rest."""
    brief_search: float = 0.8
    """Seconds in which a search mostly beats every rule. Under a short limit the search gets them
    even if its share is less, but it may overrun the limit by no more than `WINDING_UP`
    (`networks/stopping.py`)."""
    short_limit: float = 1.6
    """A limit counts as short once fewer seconds than this are left."""
    screening: ScreeningTuning = ScreeningTuning()
    """How plans are compared where their costs are sampled."""


class BoundTuning(NamedTuple):
    """The search of `bound.py`."""

    effort: float = 2
    """What it may spend where the caller gives no budget."""


DEFAULT_TUNING = RivalryTuning()
DEFAULT_BOUND_TUNING = BoundTuning()

"""The numbers that tune a guided diagnosis. They trade its cost against the time of a reply.

The first two fields say when `replanner.py` makes a new plan. The others limit the work of
`cost_to_go.py`, which finds the expected cost of the rest of the plan, exactly or from a sample of
incidents. A *fast walk* is a strategy's own routine for following its plan in many incidents at
once.

`python -m benchmarks.diagnose` times the replies. None of the numbers can make a verdict wrong.
"""

from typing import NamedTuple

from ..effort.budget import Budget

QUICK = Budget(effort=0.5)
"""The budget for each plan of a session: one at the start, and one at each change of course."""


class SessionTuning(NamedTuple):
    few_tests_left: int = 10
    """With no more useful tests than this, a search that gave no proof is run again."""
    unlikely_reach: float = 1e-3
    """An unproven flowchart whose states share steps is made anew once the outcomes since its
    start had less than this chance."""
    pricing_work: float = 1e5
    """Counted microseconds for each attempt to find the cost to go."""
    drawing_work: float = 8
    """Counted microseconds to draw one outcome, where a sample goes step by step."""
    fewest_samples: int = 10
    """No cost to go is quoted from fewer incidents than this."""
    most_samples: int = 2000
    """No more incidents than this are drawn, however little work they are."""
    fast_walk_work: float = 2e5
    """Counted microseconds for a strategy's own fast walk. It is more than `pricing_work`, because
    each incident is charged for every test and seldom makes them all."""
    fewest_fast_walks: int = 20
    """A fast walk is given this many incidents, however much work they are."""


DEFAULT_TUNING = SessionTuning()

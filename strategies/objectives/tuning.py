"""The numbers that tune the searches for the deadline and the worst case.

Both searches run in phases, which `deadline.py` and `worst_case.py` list. LAO* is their exact
search, rollout improves a rule by one step of policy iteration, and *editing* is local search on
flowcharts. The *fast rule* is the problem's usual rule for the mean cost. The *hurried rule* is the
same with a price on time, and the *wary rules* are fixed orders with a low worst case (`rules.py`).
Each share is of the budget that is left when its phase begins.

None of these numbers can make a bound or a proof wrong. No benchmark measures these searches yet.
`tests/strategies/objectives` holds them to brute force, and to a gain on `village-link`.
"""

from typing import NamedTuple


class ObjectiveTuning(NamedTuple):
    # The budget.
    least_added_effort: float = 10
    """The default effort is twice that of the search for the mean, and at least this much more."""
    mean_share: float = 0.5
    """The share for the search for the least mean cost, which comes first."""
    short_share: float = 0.2
    """The share for LAO*'s first try; and in the worst case, for rollout and for its second try."""
    middle_share: float = 0.5
    """The share for the deadline's rollout, for choosing a wary rule, and for breaking ties."""
    long_share: float = 0.8
    """The share for editing charts, for the deadline's second LAO*, and for the last phases."""
    effort_per_scored_node: float = 5e-5
    """The effort to score a plan, for each of its steps in each state that reaches that step."""
    effort_per_sampled_plan: float = 0.5
    """The effort to score a plan that has no diagram."""
    least_overtime: float = 0.2
    """The seconds that writing out or scoring a plan may take, however little budget is left."""

    # Which phases are worth their effort.
    most_provable_actions: int = 60
    """With more actions, LAO* gets a second try at a deadline only if rollout is affordable."""
    rollout_work_factor: float = 5
    """Rollout's first step is taken to cost this many unfoldings of the plan for each action."""
    slight_saving: float = 1e-4
    """A large search for the mean is not pursued once its gap is under this share of the cost."""

    # Ranking.
    unexplored_factor: float = 1.1
    """A worst case that was not followed to the end is taken to be this much dearer."""
    least_gain: float = 1e-4
    """Short of a proof, a plan of twice the cost must lower the chance of a miss by this much."""

    # Rules.
    haste: float = 30
    """Where only the deadline counts, the hurried rule adds this multiple of time's usual price."""
    postponement: float = 100
    """The factor on the price of work on a part that cannot be mended in time."""
    heavy_penalty: float = 100
    """Where a search for the mean must heed a deadline, a miss costs this many usual incidents."""

    # Editing charts.
    edited_lengths: tuple[int, ...] = (4, 2, 1)
    """The lengths for which the local search is run, in steps for each action."""
    most_edited_steps: int = 400
    """The longest such chart. A problem with more actions than this is not edited."""

    # Writing out a plan.
    layout_work: float = 4e6
    """The most work, in microseconds, for the steps of a flowchart that follow the fast rule."""
    most_rule_steps: int = 5000
    """The most such steps."""
    most_guided_states: int = 1500
    """The states in which a plan for the worst case tries the fast rule's cheaper action."""
    most_safe_steps: int = 15_000
    """The further steps that such a plan may have, as its choices are mostly worked out."""


DEFAULT_TUNING = ObjectiveTuning()

"""The default for a series-parallel network: exact search, then rollout if nothing is proven.

`auto` is a strategy (`kind.py`). The exact search (`optimal.py`) gives a lower bound even when it
is stopped, but may not have improved on its first plan by then. So part of the effort is kept back
for rollout (`rollout.py`), which improves a plan by trying tests out, and proves nothing.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...networks.series_parallel import SeriesParallel
from ..core.policy import Solution
from ..effort.budget import Meter
from .optimal import optimal
from .rollout import rollout
from .tuning import DEFAULT_TUNING, SeriesParallelTuning


def auto(
    network: SeriesParallel, meter: Meter, tuning: SeriesParallelTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """Yield the search's plans, and then rollout's, which start from the search's last diagram.

    The driver asks for no more plans once one is proven optimal, so rollout then never runs.
    """
    rollout_effort = meter.share(tuning.rollout_share, tuning.most_rollout_effort).left
    effort_left = meter.left  # read once, as it falls with the clock
    search_share = 1 - rollout_effort / effort_left if effort_left else 1
    searched = None
    for searched in optimal(network, meter.share(search_share), tuning):
        yield searched
    if searched and not meter.stop:
        # Rollout's plan is no worse than any of the diagrams that it is given as `rivals`.
        rivals = [] if searched.diagram is None else [searched.diagram]
        for improved in rollout(network, meter.share(1, rollout_effort), rivals, tuning):
            # The plan is unproven because the search was stopped, so that cause is reported.
            yield replace(improved, stopped_by=searched.stopped_by)

"""An endgame solver: exact answers for the small networks that are left near the end of a plan.

`rollout.py` asks it for the best test once few switches are *live*, that is, untested and still
able to change the verdict. It points one exact search (`search/proof.py`) at each such state in
turn.
"""

from math import inf

from ...networks import SeriesParallel
from ...networks.series_parallel import Live
from ..effort.budget import Budget
from .berlekamp import berlekamp
from .optimal import best_found
from .search.proof import Proof
from .tuning import DEFAULT_TUNING, SeriesParallelTuning


class Remainders:
    """Solves states of one network on demand, with one search whose tables serve them all.

    It has no limit on its effort, so it is meant for states of up to about 25 live switches.
    """

    def __init__(
        self, network: SeriesParallel, tuning: SeriesParallelTuning = DEFAULT_TUNING
    ) -> None:
        self._search = Proof(network, tuning=tuning)
        # The policy reads the search's tables at each call, and falls back on Berlekamp's rule.
        self._policy = best_found(self._search, berlekamp(network))
        self._meter = Budget().start(inf)

    def best_test(self, state: Live) -> int:
        """A test that starts an optimal plan from `state`, or a good one if memory runs out."""
        has_room = self._search.move_to(state, self._meter.budget.memory)
        if has_room:
            self._search.run(self._meter)
        return self._policy(state)

"""Policy switching: the best of several plans for one network, changing plan where paths meet.

`rollout.py` blends the plans that it has tried. A state is a bit set of the *live* switches, which
are untested and can still matter. The blend is dynamic programming over the states of the plans'
diagrams, in which a state may take any test that one of the diagrams makes there:

    cost(state) = min over those tests of C + q·cost(state if open) + p·cost(state if closed).

C is the cost of the test. Each diagram's own test is among the choices in each of its states, so by
induction the blend costs no more than that diagram does.
"""

from collections.abc import Iterable

from ...networks.network import CLOSED, OPEN
from ...networks.series_parallel import Live, SeriesParallel
from ..core.diagram import Diagram
from ..core.policy import Policy
from ..ties import TOLERANCE


def blend(network: SeriesParallel, diagrams: Iterable[Diagram]) -> Policy:
    """A policy that costs no more than any of `diagrams`. Ties go to the earlier diagram."""
    tests_in: dict[int, dict[int, None]] = {}  # the inner dictionaries serve as ordered sets
    for diagram in diagrams:
        for state, test in zip(diagram.states(network), diagram.tests.tolist(), strict=True):
            tests_in.setdefault(state, {})[test] = None

    p, q, costs = (values.tolist() for values in network.figures)
    least_cost: dict[Live, float] = {}
    best_test: dict[Live, int] = {}
    # A test leaves fewer live switches, so what follows a state is already solved. Or else it is
    # a verdict, which is not in `least_cost` and costs 0.
    for state in sorted(tests_in, key=int.bit_count):
        for test in tests_in[state]:
            if_open = least_cost.get(network.after(state, test, OPEN), 0.0)
            if_closed = least_cost.get(network.after(state, test, CLOSED), 0.0)
            cost = costs[test] + q[test] * if_open + p[test] * if_closed
            if state not in least_cost or cost < least_cost[state] * (1 - TOLERANCE):
                least_cost[state] = cost
                best_test[state] = test
    return best_test.__getitem__

"""Anytime branch and bound for a D-matrix: the cheapest plan, or the best found and a bound.

`optimal` and `exhaustive` are strategies (`kind.py`). Each first yields the greedy rule
`splitting`, so that the driver has a plan however soon it must stop. The work is done by an
`Incumbent`, which holds the best plan so far. Each kind of work is a generator that runs one short
*slice* at a time, and `work_on` runs it for a share of the budget that is left.
"""

from collections.abc import Iterator
from itertools import chain

from ...networks.matrix import DMatrix
from ..core.policy import Solution
from ..effort.budget import Meter
from .incumbent import Incumbent
from .search import ResumableWork
from .splitting import splitting
from .tuning import DEFAULT_TUNING, IsolationTuning


def optimal(
    problem: DMatrix, meter: Meter, tuning: IsolationTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """Branch and bound in four stages. Once the plan is proven, the later stages do nothing.

    1. A short search for the optimum is enough for most matrices.
    2. A rollout gives a good plan: each state takes the test that is best with `splitting` after
       it.
    3. A short attempt raises the lower bound.
    4. For the rest of the budget, solving that plan's states, smallest first, takes turns with
       raising the bound.
    """
    yield Solution(splitting(problem))
    incumbent = Incumbent(problem, meter, tuning)
    incumbent.work_on(incumbent.solve(), tuning.first_attempt_share, tuning.first_attempt_effort)
    incumbent.work_on(incumbent.roll_out(tuning.rollout_share), tuning.rollout_share)
    bound_work = incumbent.raise_bound()
    incumbent.work_on(bound_work, tuning.first_attempt_share, tuning.first_attempt_effort)
    plan_work = incumbent.solve_upwards()
    incumbent.work_on(_in_turns(bound_work, plan_work, tuning.plan_slices_per_bound_slice))
    yield incumbent.solution()


def exhaustive(
    problem: DMatrix, meter: Meter, tuning: IsolationTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """The same search with no lower bounds: it drops a test only once it has cost too much."""
    yield Solution(splitting(problem))
    incumbent = Incumbent(problem, meter, tuning, use_bounds=False)
    incumbent.work_on(incumbent.solve_upwards())
    yield incumbent.solution()


def _in_turns(first: ResumableWork, second: ResumableWork, second_slices: int) -> ResumableWork:
    """Rounds of one slice of `first` and `second_slices` of `second`, until either ends."""
    turns = [first] + [second] * second_slices
    # A generator that stands in `turns` several times is advanced that many times in each round.
    rounds = zip(*turns, strict=False)
    return chain.from_iterable(rounds)

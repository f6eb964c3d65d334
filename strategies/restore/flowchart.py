"""Any policy as a complete flowchart of bounded size.

The likeliest states get steps of their own, and all others share one fallback.
"""

from dataclasses import replace
from heapq import heappop, heappush
from itertools import count

from ...networks.network import CLOSED, OPEN
from ..diagram import RULED_OUT, Diagram, assembled, merged
from ..policy import Policy
from ..search.budget import Meter
from .fallback import FALLBACK, VERDICTS, with_fallback
from .outage import Situation, State
from .problem import RestoreProblem

MOST_STEPS, FEW_STEPS = 5000, 300
REMOTE = 1e-12
"""Past a few steps, a state less likely than this gets none of its own."""


def flowchart(
    problem: RestoreProblem,
    policy: Policy,
    most_steps: float = MOST_STEPS,
    meter: Meter | None = None,
    bisects: bool = True,
) -> Diagram:
    """Follow `policy` until there are `most_steps` beside the fallback, or `meter` stops it.

    `bisects` allows the fallback to make section tests.
    """
    tests, rows, steps = list[int](), list[list[int]](), dict[State, int]()
    left: dict[tuple[int, int], Situation] = {}
    is_whole, tickets = True, count()
    frontier: list[tuple[float, int, State, int, int]] = [(-1.0, 0, problem.start, -1, 0)]
    while frontier:
        weight, _, state, source, way = heappop(frontier)
        if (verdict := problem.verdict(state)) is not None:
            step = ~VERDICTS.index(verdict)
            if source < 0:
                return assembled([], [], (verdict,))[0]
        elif tests and meter and meter.stop:  # with no time to see where it might join
            step, is_whole = FALLBACK, False
        elif (step := steps.get(essence := problem.essence(state), steps.get(state))) is None:
            assert isinstance(state, Situation)
            is_full = len(tests) >= min(most_steps, MOST_STEPS)
            if tests and (is_full or (len(tests) > FEW_STEPS and -weight < REMOTE)):
                step, left[source, way], is_whole = FALLBACK, state, False
            else:
                step = len(tests)
                tests.append(test := policy(state))
                # The states that share a step may differ in what a pointless action shows.
                is_sensible = problem.is_useful(essence, test)
                steps[essence if is_sensible else state] = step
                is_whole &= is_sensible
                rows.append([RULED_OUT if is_sensible else FALLBACK] * 2)
                for outcome, chance in zip(
                    (OPEN, CLOSED), problem.chances(state, test), strict=True
                ):
                    if (after := problem.after(state, test, outcome)) is not None:
                        heappush(frontier, (weight * chance, next(tickets), after, step, outcome))
        if source >= 0:
            rows[source][way] = step
    ways = ((step, way) for step, row in enumerate(rows) for way in (OPEN, CLOSED))
    states = [left.get(at) for at in ways if rows[at[0]][at[1]] == FALLBACK]
    chart = merged(with_fallback(problem, tests, rows, states, bisects))
    return replace(chart, names=problem.names, is_unfolded=is_whole)
